"""Writes a storage state, which holds a login, to a place in the project that the caller names. This blocks."""

import json
import os
from contextlib import suppress
from pathlib import Path

from ..model.errors import Code, ReticleError, bad_arguments
from ..model.support.files import write_whole
from ..model.wire import Json
from .git import git
from .project import Workspace

MOST_BYTES = 100_000_000


def write_export(workspace: Workspace, where: str, state: Json) -> str:
    """Gives the path, relative to the project."""
    root = workspace.root.resolve()
    if not where.strip() or not where.isprintable():
        raise bad_arguments(f"{where!r:.80} is not a file's path.", "Give one such as .reticle/login.json.")
    path = Path(os.path.realpath(root / where))
    if not path.is_relative_to(root) or ".git" in (part.lower() for part in path.relative_to(root).parts):
        error = f"{where!r:.80} is not among the project's own files, or is a link that leads out of them."
        raise ReticleError(Code.OUTSIDE_PROJECT, error, "Give a path inside the project.")
    shown = workspace.shown(path)
    try:
        if os.path.lexists(path) and not _is_export(path):
            error = f"{shown} exists, and is not an earlier export."
            raise ReticleError(Code.CONFLICT, error, "Choose another path, or delete that file first.")
        write_whole(path, _spelt(state), 0o600)
    except OSError as error:
        fault = f"{shown} could not be written: {error.strerror}."
        raise ReticleError(Code.BAD_FILE, fault, "Check the path, and the folder's permissions.") from None
    return shown


def is_ignored(workspace: Workspace, path: str) -> bool:
    """False for a file that git tracks, and where there is no git."""
    with suppress(ReticleError):
        return git(workspace, "check-ignore", "--quiet", "--", f"./{path}") is not None
    return False


def _is_export(path: Path) -> bool:
    """The format has no room for a mark of ours, so an export is known by its fields and its exact layout."""
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        return False
    with suppress(ValueError, RecursionError):
        state = json.loads(content := path.read_bytes())
        return isinstance(state, dict) and list(state) == ["cookies", "origins"] and _spelt(state) == content
    return False


def _spelt(state: Json) -> bytes:
    return (json.dumps(state, indent=2) + "\n").encode()
