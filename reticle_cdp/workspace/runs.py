"""The runs in `.reticle/runs/`. These functions read the disk: on the event loop, call them in a thread."""

import json
import re
import secrets
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec

from ..model.errors import Code, ReticleError
from .formats.runs import FlowStatus, Run
from .project import Workspace

FOLDER = "runs"
MOST_RUNS = 1000
_OURS = re.compile(r"\d{8}-\d{9}-[0-9a-f]{4}")


@dataclass(frozen=True)
class Latest:
    status: FlowStatus
    digest: str
    began_ms: int


def new_run_id(created_at_ms: int) -> str:
    """Ids sort by time."""
    moment = datetime.fromtimestamp(created_at_ms // 1000, UTC)
    return f"{moment:%Y%m%d-%H%M%S}{created_at_ms % 1000:03}-{secrets.token_hex(2)}"


def run_ids(workspace: Workspace) -> list[str]:
    """Newest first."""
    found = (path.stem for path in workspace.inside(Path(FOLDER)).glob("*.json"))
    return sorted(filter(_OURS.fullmatch, found), reverse=True)


def screenshot_name(run_id: str, position: int, step: int | None = None) -> str:
    """`position` is the flow's, in the run."""
    return f".reticle/{FOLDER}/{run_id}-{position}{'' if step is None else f'-{step}'}.jpg"


def _screenshot_path(workspace: Workspace, name: str) -> Path:
    return workspace.path(FOLDER, Path(name).stem, ".jpg")


def save_run(workspace: Workspace, run: Run, screenshots: dict[str, bytes]) -> None:
    """`screenshots` are by the names that the run gives them."""
    for name, image in screenshots.items():
        workspace.write(_screenshot_path(workspace, name), image)
    path = workspace.path(FOLDER, run.run_id, ".json")
    workspace.write(path, msgspec.json.format(msgspec.json.encode(run)) + b"\n")
    for old in run_ids(workspace)[MOST_RUNS:]:
        for file in path.parent.glob(f"{old}*"):
            with suppress(OSError):
                file.unlink()


def load_run(workspace: Workspace, run_id: str | None = None) -> Run:
    """The latest, if none is named."""
    run_id = next(iter(run_ids(workspace)), "none") if run_id is None else run_id
    path = workspace.path(FOLDER, run_id, ".json")
    if not path.is_file():
        recovery = 'Make one with reticle_verify {action: "flows"}, or leave out runId for the latest.'
        raise ReticleError(Code.NOT_FOUND, "There is no such run.", recovery)
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Run)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise workspace.broken(path, str(error)) from None


def load_screenshots(workspace: Workspace, run: Run) -> dict[str, bytes]:
    found = {}
    for flow in run.flows:
        for name in filter(None, (flow.screenshot, *(step.screenshot for step in flow.step_results))):
            with suppress(OSError, ReticleError):  # A run may have been copied without them.
                found[name] = _screenshot_path(workspace, name).read_bytes()
    return found


def latest_results(workspace: Workspace, names: Set[str]) -> dict[str, Latest]:
    """How each of these saved flows fared when it was last replayed in a run."""
    found: dict[str, Latest] = {}
    for run_id in run_ids(workspace):
        if len(found) == len(names):
            break
        try:
            results = _results(workspace, run_id, workspace.path(FOLDER, run_id, ".json").stat().st_mtime_ns)
        except (ReticleError, OSError):
            break  # The unreadable run may have failed any flow, so older passes cannot be trusted.
        found = {name: results[name] for name in names & results.keys()} | found
    return found


@lru_cache(maxsize=MOST_RUNS)
def _results(workspace: Workspace, run_id: str, version: int) -> dict[str, Latest]:
    run = load_run(workspace, run_id)
    return {flow.name: Latest(flow.status, flow.digest, run.created_at) for flow in run.flows if flow.digest}
