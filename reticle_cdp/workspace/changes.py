"""Which files have changed, and which flows that concerns. These functions block."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..model.errors import Code, ReticleError, bad_arguments
from .flows import FOLDER, SUFFIX, Entry
from .formats.runs import FlowStatus
from .git import git
from .needs import digest_with_needs, saved_flows, with_needs
from .project import Workspace
from .runs import latest_results
from .server_side import may_run_on_server

MOST_NAMED = 5
_OURS, _FLOWS, _CONFIG = ".reticle", f".reticle/{FOLDER}/", ".reticle/config.json"


@dataclass(frozen=True)
class Selection:
    entries: list[Entry]
    uncovered: list[str]
    """The changed files that no flow is known to run."""
    files: list[str]
    on_server: list[str]
    """Those that a flow runs in the browser, and that any flow may run on the server."""
    concerning: dict[str, set[str]]
    """For each flow, the changed files that may bear on it."""


def changed_files(workspace: Workspace, files: list[str] | None, since: str | None) -> list[str]:
    """Relative to the project. With neither argument, what has changed since the last commit."""
    found = [_relative(workspace, file) for file in files or ()]
    if since is not None or files is None:
        found += _changed_since(workspace, "HEAD" if since is None else since)
    return sorted(set(found))


def _relative(workspace: Workspace, file: str) -> str:
    if not file.strip() or "\0" in file:
        raise bad_arguments(f"{file!r:.80} is not a file's path.", "Give paths relative to the project.")
    root = workspace.root.resolve()
    path = Path(os.path.realpath(root / file.strip().replace("\\", "/")))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _changed_since(workspace: Workspace, ref: str) -> list[str]:
    if git(workspace, "rev-parse", "--git-dir") is None:
        raise ReticleError(Code.CONFLICT, "The project is not in a git repository.", "Name the changed files instead.")
    usable = ref.isprintable() and not ref.startswith("-")
    commit = git(workspace, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}") if usable else None
    if commit is None:
        recovery = "Give a branch, tag or commit. In a shallow clone, fetch it first."
        raise bad_arguments(f"git knows no commit {ref!r:.80}.", recovery)
    # The whole repository, since a change to a sibling package can break this one.
    edited = git(workspace, "diff", "--name-only", "--no-renames", "--no-relative", "-z", commit.strip(), "--")
    added = git(workspace, "ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/")
    prefix = git(workspace, "rev-parse", "--show-prefix")
    if edited is None or added is None or prefix is None:
        raise ReticleError(Code.CONFLICT, "git could not list the changes.", "Name the changed files instead.")
    here = "/" + prefix.rstrip("\r\n")
    return [Path(os.path.relpath("/" + name, here)).as_posix() for name in (edited + added).split("\0") if name]


def select(workspace: Workspace, entries: list[Entry], changed: list[str]) -> Selection:
    """A flow with no record of what it runs is always chosen. A file that no record can speak for chooses all."""
    flows = {entry.name: entry.flow for entry in entries}
    entries = [entry for entry in entries if entry.flow is None or entry.flow.status == "active"]
    code = [file for file in changed if _OURS not in file.split("/")[:-1] or file == _CONFIG]
    covered = {file for entry in entries if entry.flow for file in entry.flow.files}
    uncovered = [file for file in code if file not in covered]
    on_server = may_run_on_server(workspace.root, [file for file in code if file in covered])
    edited_flows = {file[len(_FLOWS) : -len(SUFFIX)] for file in changed if file.startswith(_FLOWS)}
    chosen, concerning = [], {}
    for entry in entries:
        names, files = with_needs(entry.name, flows.get), {*uncovered, *on_server}
        for flow in map(flows.get, names):
            files |= set(code) & {*flow.files, *flow.may_run} if flow and flow.files else set(code)
        if files or edited_flows.intersection(names) or not (entry.flow and entry.flow.files):
            chosen.append(entry)
            concerning[entry.name] = files
    return Selection(chosen, uncovered, code, on_server, concerning)


def unproved(workspace: Workspace, selection: Selection) -> dict[str, str]:
    """The selected flows that have no passing run newer than the edits that concern them, each with the reason."""
    latest = latest_results(workspace, {entry.name for entry in selection.entries})
    edited_at = {file: _edited_ms(workspace.root / file) for file in set[str]().union(*selection.concerning.values())}
    found, saved = {}, saved_flows(workspace)
    for entry in selection.entries:
        flow, last = entry.flow, latest.get(entry.name)
        if flow is None:
            found[entry.name] = entry.fault.error if entry.fault else "It cannot be read."
        elif last is None:
            found[entry.name] = "No saved run has replayed it, or a later run's file cannot be read."
        elif last.digest != digest_with_needs(flow, saved):
            found[entry.name] = "It, or a flow that it needs, was edited after its latest run."
        elif last.status is not FlowStatus.PASS:
            found[entry.name] = f"Its latest run was not a pass: {last.status}."
        elif newer := sorted(file for file in selection.concerning[entry.name] if edited_at[file] >= last.began_ms):
            found[entry.name] = f"{newer[0]} was edited after its latest run began."
    return found


def _edited_ms(path: Path) -> int:
    """A file that is gone was deleted no later than its folder last changed."""
    existing = next(one for one in (path, *path.parents) if os.path.lexists(one)).lstat()
    # A rename, or a copy that keeps times, leaves mtime old.
    return max(existing.st_mtime_ns, existing.st_ctime_ns) // 1_000_000


def in_words(files: list[str]) -> str:
    return ", ".join(files[:MOST_NAMED]) + (f" and {len(files) - MOST_NAMED} more" if files[MOST_NAMED:] else "")
