"""The flows in `.reticle/flows/`. These functions read the disk: on the event loop, call them in a thread."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..model.errors import Code, ReticleError, bad_arguments
from ..model.wire import Json
from .formats.flow import Flow
from .formats.parsing import parse_flow
from .project import Workspace

FOLDER, SUFFIX = "flows", ".json"
_RESERVED_BY_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """A flow, or why there is none by this name."""

    name: str
    flow: Flow | None = None
    fault: ReticleError | None = None
    saved: bool = True


def flow_path(workspace: Workspace, name: str) -> Path:
    return workspace.path(FOLDER, name, SUFFIX)


def flow_names(workspace: Workspace) -> list[str]:
    """Sorted. Files that are broken or badly named are listed too, so that none is passed over in silence."""
    home = workspace.inside(Path(FOLDER))
    names = []

    def unreadable(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            fault = f"{workspace.shown(Path(error.filename))} could not be read: {error.strerror}."
            raise ReticleError(Code.BAD_FILE, fault, "Check the folder's permissions.")

    for folder, folders, files in os.walk(home, onerror=unreadable):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found = [name[: -len(SUFFIX)] for name in files if name.lower().endswith(SUFFIX) and not name.startswith(".")]
        found += [name for name in folders if Path(folder, name).is_symlink()]
        names += [Path(folder, name).relative_to(home).as_posix() for name in found]
    return sorted(set(names))


def require_portable_name(workspace: Workspace, name: str) -> None:
    """A new flow's file must survive a checkout on macOS and Windows."""
    if name in (names := flow_names(workspace)):
        return
    if reserved := next(filter(_RESERVED_BY_WINDOWS.fullmatch, name.split("/")), None):
        raise bad_arguments(f"Windows reserves the name {reserved}.", "Choose another name for the flow.")
    for other in names:
        for ours, theirs in zip(f"{name}{SUFFIX}".split("/"), f"{other}{SUFFIX}".split("/"), strict=False):
            if ours != theirs:
                if ours.lower() == theirs.lower():
                    error = f"{name} differs only by case from the flow {other}, or from its folder."
                    raise bad_arguments(error, "Spell it the same, or choose another name.")
                break


def _existing(workspace: Workspace, name: str) -> Path:
    path = flow_path(workspace, name)
    if os.path.isfile(path):
        return path
    for other in path.parent.glob(f"{path.stem}.[jJ][sS][oO][nN]"):
        if other.is_file() and not other.is_symlink():
            return other
    if len(filed := _filed_by_project(workspace, name)) == 1:
        return filed[0]
    if os.path.islink(path.with_suffix("")):
        raise workspace.broken(path.with_suffix(""), "it is a link to a folder, and those are not followed")
    raise ReticleError(Code.NOT_FOUND, f"There is no flow {name}.", "List the flows with reticle_flow.")


def _filed_by_project(workspace: Workspace, name: str) -> list[Path]:
    """Reticle keeps a project's flows in a folder named for it, and knows them by their names inside that."""
    found = []
    for path in workspace.inside(Path(FOLDER)).glob(f"*/{name}{SUFFIX}"):
        folder = path.parents[name.count("/")].name
        with suppress(ReticleError):  # A broken file is reported under its full name.
            raw = workspace.read_json(flow_path(workspace, f"{folder}/{name}"))
            if folder in (workspace.root.resolve().name, isinstance(raw, dict) and raw.get("projectId")):
                found.append(path)
    return found


def read_flow(workspace: Workspace, name: str) -> tuple[Flow, Json]:
    """The flow, and the file's own JSON."""
    path = _existing(workspace, name)
    raw = workspace.read_json(path)
    try:
        return parse_flow(raw, name, workspace.check_step), raw
    except ValueError as error:
        raise workspace.broken(path, str(error)) from None


def entry_for(workspace: Workspace, name: str) -> Entry:
    try:
        return Entry(name, read_flow(workspace, name)[0])
    except ReticleError as error:
        if error.code is not Code.BAD_ARGUMENTS:
            return Entry(name, fault=error)
        shown = os.fsencode(name).decode(errors="replace")
        fault = f".reticle/{FOLDER}/{shown}{SUFFIX} is not named as a flow must be."
        return Entry(shown, fault=ReticleError(Code.BAD_FILE, fault, error.recovery))


def entries(workspace: Workspace, names: list[str] | None = None) -> list[Entry]:
    """The named flows, or all of them."""
    for name in names or ():
        flow_path(workspace, name)
    return [entry_for(workspace, name) for name in dict.fromkeys(names or flow_names(workspace))]


def write_flow(workspace: Workspace, name: str, raw: Json) -> Path:
    path = flow_path(workspace, name)
    workspace.write(path, _spelt(raw))
    return path


def amend_flow(workspace: Workspace, flow: Flow, amend: Callable[[Json], None]) -> bool:
    """Change a flow's file in place, unless it has been edited since `flow` was read."""
    current, raw = read_flow(workspace, flow.name)
    if current.digest != flow.digest:
        return False
    amend(raw)
    workspace.write(_existing(workspace, flow.name), _spelt(raw))
    return True


def delete_flow(workspace: Workspace, name: str) -> None:
    path = _existing(workspace, name)
    try:
        path.unlink()
    except OSError as error:
        fault = f"{workspace.shown(path)} could not be deleted: {error.strerror}."
        raise ReticleError(Code.BAD_FILE, fault, "Check the folder's permissions.") from None


def _spelt(raw: Json) -> bytes:
    return (json.dumps(raw, indent=2, ensure_ascii=False) + "\n").encode()
