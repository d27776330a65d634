"""Finds the project file that a script or a map refers to. These functions read the disk, so call them in a thread."""

import os
import re
import time
from collections import defaultdict
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from .decoding import is_library

MOST_FILE_BYTES = 2_000_000
MOST_INDEXED = 30_000
MOST_SAME_NAMED = 200
MOST_LINES_COMPARED = 2000
INDEX_SECONDS = 10
_NOT_SOURCE = frozenset({"node_modules", "__pycache__", "dist", "build", "out", "target", "vendor", "venv"})
# What bundlers put before a path: a scheme and host, a layer such as (ssr), Turbopack's root, Vite's /@fs.
_PREFIX = re.compile(r"^(?:[a-z][\w+.-]+://[^/]*)?(?:/\([\w-]+\)(?=/\.)|/?\[project\]|/@fs)?", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")


def lines_of(text: str) -> list[str]:
    return _LINE_END.split(text.removeprefix("\ufeff").rstrip())


def read(path: Path) -> str | None:
    """The text with its line ends unchanged, or None if the file is too large or unreadable."""
    try:
        return path.read_bytes().decode("utf-8-sig", "replace") if path.stat().st_size <= MOST_FILE_BYTES else None
    except OSError:
        return None


def named_by(root: Path, url: str) -> list[Path]:
    """The file at exactly the URL's path, or else every file whose path ends with it."""
    path = _path_in(url)
    parts = _parts(path)
    if not parts or is_library(path):
        return []
    for direct in (Path(re.sub(r"^/(?=[A-Za-z]:)", "", path)), root.joinpath(*parts)):
        if direct.is_absolute() and (inside := _inside(root, direct)):
            return [inside]
    return [file for file in with_same_name(root, url) if file.parts[-len(parts) :] == parts]


def with_same_name(root: Path, url: str) -> list[Path]:
    index = _index(root, int(time.monotonic() / INDEX_SECONDS))
    files = [file for name in _parts(_path_in(url))[-1:] for file in index.get(name, ())]
    return [inside for file in files[:MOST_SAME_NAMED] if (inside := _inside(root, file))]


def find(root: Path, url: str, content: str | None) -> Path | None:
    """The one file that is meant. Where the path leaves doubt, as in a monorepo or a container, the content decides."""
    named = named_by(root, url)
    if content is None:
        return named[0] if len(named) == 1 else None
    wanted = lines_of(content)

    def identical(files: list[Path]) -> list[Path]:
        return [file for file in files if lines_of(read(file) or "") == wanted]

    found = identical(named) or identical(with_same_name(root, url)) or named
    return found[0] if len(found) == 1 else None


def line_now(file: Path, content: str | None, line: int) -> int | None:
    """Where a line of `content`, which the file once held, is in it now. None if that line has been edited."""
    now = lines_of(read(file) or "")
    then = now if content is None else lines_of(content)
    if line >= len(then):
        return None
    if then[: line + 1] == now[: line + 1]:
        return line
    if len(then) - len(now) <= line and then[line:] == now[line - len(then) :]:
        return line + len(now) - len(then)
    if max(len(then), len(now)) > MOST_LINES_COMPARED or not then.count(then[line]) == now.count(then[line]) == 1:
        return None
    return now.index(then[line]) if SequenceMatcher(None, then, now).quick_ratio() > 0.5 else None


def shown(root: Path, file: Path, line: int | None = None) -> str:
    name = file.relative_to(os.path.realpath(root)).as_posix()
    return name if line is None else f"{name}:{line + 1}"


def _path_in(url: str) -> str:
    return _PREFIX.sub("", unquote(re.split(r"[?#]", url)[0]).replace("\\", "/"))


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in path.split("/") if part not in ("", ".", ".."))


def _inside(root: Path, file: Path) -> Path | None:
    # On Windows, merely looking at //host/share would reach out to that host.
    if file.drive.startswith("\\\\") and file.drive != root.drive:
        return None
    try:
        real, home = Path(os.path.realpath(file)), os.path.realpath(root)
        return real if real.is_relative_to(home) and real.is_file() else None
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=2)
def _index(root: Path, period: int) -> dict[str, list[Path]]:
    files, seen = defaultdict(list), 0
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if name not in _NOT_SOURCE and not name.startswith("."))
        for name in names:
            files[name].append(Path(folder, name))
        if (seen := seen + 1 + len(names)) > MOST_INDEXED:
            break
    return files
