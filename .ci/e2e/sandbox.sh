#!/usr/bin/env bash
# Runs cargo, npm, pip and pytest through `askfirst exec`, as this user and, from root, as nobody.
set -euo pipefail

downloads=$PWD/target/e2e/sandbox
mkdir -p "$downloads"
/usr/bin/python3 -c 'import ensurepip' || { apt-get update -q && apt-get install -qy python3-venv; }
[ -f "$downloads/is-number-7.0.0.tgz" ] || npm pack --silent --pack-destination "$downloads" is-number@7.0.0
[ -f "$downloads/wheels/pytest-8.3.5-py3-none-any.whl" ] ||
    python3 -m pip download --quiet --no-deps --dest "$downloads/wheels" \
        iniconfig==2.1.0 packaging==25.0 pluggy==1.6.0 pytest==8.3.5

# The toolchain and the checkout may lie in a home that nobody cannot enter.
tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
chmod 755 "$tools"
sysroot=$(rustc --print sysroot)
cp -al "$sysroot"/{bin,lib} "$tools" 2>/dev/null || cp -a "$sysroot"/{bin,lib} "$tools"
cp -r "$downloads"/. "$tools"

ASKFIRST_E2E_TOOLS=$tools cargo test --test exec -- --ignored
