#!/usr/bin/env python3
"""Builds the wheel and the npm package around one askfirst binary, for the platform that it was built for.

It needs Python 3.11, and `npm install` to have been run in packages/npm.
"""

import argparse
import base64
import hashlib
import json
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import tomllib

PACKAGES = Path(__file__).resolve().parent
ROOT = PACKAGES.parent
LICENSES = sorted(ROOT.glob("LICENSE-*"))
README = ROOT / "docs" / "embedding.md"

MANIFEST = tomllib.loads((ROOT / "Cargo.toml").read_text())
VERSION: str = MANIFEST["workspace"]["package"]["version"]
LICENSE: str = MANIFEST["workspace"]["package"]["license"]
SUMMARY: str = MANIFEST["package"]["description"]


class Platform(NamedTuple):
    os: str
    cpu: str
    wheel_tag: str


def platform_of(binary: bytes) -> Platform:
    if binary.startswith(b"\x7fELF"):
        cpu, machine = {62: ("x64", "x86_64"), 183: ("arm64", "aarch64")}[binary[18]]
        minors = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)(?=\0)", binary)]
        # One that names no glibc is static, and runs on any Linux.
        systems = [f"manylinux_2_{max(minors)}"] if minors else ["manylinux_2_17", "musllinux_1_1"]
        return Platform("linux", cpu, ".".join(f"{system}_{machine}" for system in systems))
    if binary.startswith(b"\xcf\xfa\xed\xfe"):
        cpu, tag = {7: ("x64", "macosx_10_12_x86_64"), 12: ("arm64", "macosx_11_0_arm64")}[binary[4]]
        return Platform("darwin", cpu, tag)
    raise SystemExit("that is no program for Linux or macOS")


def build_wheel(binary: bytes, platform: Platform, folder: Path) -> Path:
    name, source = f"askfirst-{VERSION}", PACKAGES / "python"
    script = f"{name}.data/scripts/askfirst"
    modules = [*sorted(source.glob("askfirst/*.py")), source / "askfirst" / "py.typed"]
    metadata = [
        "Metadata-Version: 2.4",
        "Name: askfirst",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {file.name}" for file in LICENSES),
        "Requires-Python: >=3.10",
        "Description-Content-Type: text/markdown",
        "",
        README.read_text(),
    ]
    tags = [f"Tag: py3-none-{tag}" for tag in platform.wheel_tag.split(".")]
    about = ["Wheel-Version: 1.0", "Generator: askfirst", "Root-Is-Purelib: false", *tags, ""]
    files = {
        **{file.relative_to(source).as_posix(): file.read_bytes() for file in modules},
        script: binary,
        **{f"{name}.dist-info/licenses/{file.name}": file.read_bytes() for file in LICENSES},
        f"{name}.dist-info/METADATA": "\n".join(metadata).encode(),
        f"{name}.dist-info/WHEEL": "\n".join(about).encode(),
    }
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={digest(data)},{len(data)}\n" for path, data in files.items()]
    files[record] = "".join([*rows, f"{record},,\n"]).encode()

    wheel = folder / f"{name}-py3-none-{platform.wheel_tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path == script else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def build_npm_package(binary: bytes, platform: Platform, folder: Path) -> Path:
    source = PACKAGES / "npm"
    manifest = json.loads((source / "package.json").read_text())
    del manifest["devDependencies"]
    manifest.update(version=VERSION, description=SUMMARY, license=LICENSE, os=[platform.os], cpu=[platform.cpu])
    with tempfile.TemporaryDirectory() as temporary:
        stage = Path(temporary)
        subprocess.run([source / "node_modules/.bin/tsc", "--project", source, "--outDir", stage / "dist"], check=True)
        (stage / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
        program = stage / manifest["bin"]["askfirst"]
        program.parent.mkdir()
        program.write_bytes(binary)
        program.chmod(0o755)
        shutil.copy(README, stage / "README.md")
        for file in LICENSES:
            shutil.copy(file, stage)
        subprocess.run(["npm", "pack", "--loglevel=error"], cwd=stage, check=True, stdout=subprocess.DEVNULL)
        package = folder / f"askfirst-{VERSION}-{platform.os}-{platform.cpu}.tgz"
        shutil.move(stage / f"askfirst-{VERSION}.tgz", package)
    return package


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("folder", type=Path, help="where to put the two files")
    arguments = parser.parse_args()
    binary = arguments.binary.read_bytes()
    platform = platform_of(binary)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for build in (build_wheel, build_npm_package):
        print(build(binary, platform, arguments.folder))


if __name__ == "__main__":
    main()
