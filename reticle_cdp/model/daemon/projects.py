"""Which folder is the project, for a command or a client that was started somewhere inside it."""

import json
import os
from contextlib import suppress
from pathlib import Path

from .editors import HOSTS, names_us

MOST_BYTES = 1_000_000


def chosen_project(given: Path | None) -> Path:
    return given.resolve() if given else nearest_project(Path.cwd())


def nearest_project(start: Path) -> Path:
    """The home folder holds the user's own client settings, and perhaps a repository of dotfiles: it is no project."""
    start, home = start.resolve(), Path(os.path.realpath(os.path.expanduser("~")))
    for folder in (start, *start.parents):
        if home.is_relative_to(folder):
            break
        if os.path.isdir(folder / ".reticle") or os.path.exists(folder / ".git") or is_initialized(folder):
            return folder
    return start


def repository_of(project: Path) -> Path | None:
    folder = os.fspath(project)  # Every verdict asks; Path is slow.
    while not os.path.exists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return Path(folder)


def is_initialized(folder: Path) -> bool:
    """Whether some client's settings in the folder name us."""
    return any(_names_us(folder / file) for host in HOSTS.values() for file in host.files)


def _names_us(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                saved = file.read(MOST_BYTES)
            return names_us(saved.decode(json.detect_encoding(saved), "replace"))
    return False
