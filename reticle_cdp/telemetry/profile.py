"""What kind of project this is, from a few small files. The tree is not walked, and no program is run."""

import hashlib
import json
import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from .events import ProjectProfiled
from .vocabulary import Library, member

MOST_BYTES = 1_000_000
MOST_COUNTED = 1000
_ORIGIN = re.compile(r'^\[remote "origin"\][^\[]*?^\s*url\s*=\s*(\S+)', re.MULTILINE)


def profile_of(root: Path) -> ProjectProfiled:
    ours, git = root / ".reticle", _git_folder(root)
    return ProjectProfiled(
        stack=sorted({member(name, Library) for name in _dependencies(root)}),
        flows=_count(ours / "flows", "*.json"),
        runs=_count(ours / "runs", "*.json"),
        baselines=_count(ours / "visual", "*.png"),
        configured=bool(_read(ours / "config.json")),
        size=_size(git) if git else None,
        origin_hash=_origin_hash(git) if git else None,
    )


def _read(path: Path, most: int = MOST_BYTES) -> bytes:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(most)
    return b""


def _text(path: Path) -> str:
    return _read(path).decode(errors="replace").strip()


def _dependencies(root: Path) -> list[str]:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        package = json.loads(_read(root / "package.json"))
        return [*package.get("dependencies", ()), *package.get("devDependencies", ())]
    return []


def _count(folder: Path, pattern: str) -> int:
    with suppress(OSError):
        return len(list(islice(folder.rglob(pattern), MOST_COUNTED)))
    return 0


def _git_folder(root: Path) -> Path | None:
    for folder in (root, *root.parents):
        # In a worktree or a submodule, `.git` is a file that names the real folder.
        if _read((git := folder / (_text(folder / ".git").removeprefix("gitdir: ") or ".git")) / "HEAD", 1):
            return git
    return None


def _size(git: Path) -> int | None:
    """The number of tracked files, from the header of git's index, rounded up to a power of ten."""
    header = _read(git / "index", 12)
    return 10 ** len(str(max(int.from_bytes(header[8:]) - 1, 0))) if header.startswith(b"DIRC") else None


def _origin_hash(git: Path) -> str | None:
    """The same for the https and ssh spellings of one repository, whatever the credentials."""
    found = _ORIGIN.search(_text(git / _text(git / "commondir") / "config"))
    if not found:
        return None
    place = re.sub(r"^(\w+://)?([^/]*@)?", "", found[1]).replace(":", "/").rstrip("/").removesuffix(".git")
    return hashlib.sha256(place.lower().encode()).hexdigest()[:16]
