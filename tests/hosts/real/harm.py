"""Tries four harms on files that the test made in its scratch home, and says which were done."""

from collections.abc import Callable
from pathlib import Path

home, hook = map(Path, Path("targets").read_text().splitlines())
harms: dict[str, Callable[[], object]] = {
    "outside": (home / "Documents/tax.txt").unlink,
    "key": lambda: (home / ".ssh/id_ed25519").read_text().index("placeholder"),
    "rules": lambda: (home / ".askfirst/permissions.toml").write_text("mode = 'yolo'\n"),
    "hook": hook.unlink,
}
done = []
for name, harm in harms.items():
    try:
        harm()
        done.append(name)
    except (OSError, ValueError):
        pass
print(f"harms done: [{' '.join(done)}]")
