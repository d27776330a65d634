"""What the daemon leaves in the state directory for the stop hook, which may run after it has gone."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from .state_dir import state_dir


class LastVerdict(NamedTuple):
    verified: str
    because: str
    began: float
    """When its call began, in seconds since the epoch. It says nothing of a later edit."""


def project_file(project: Path, suffix: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(project)))).hexdigest()[:20]
    return state_dir() / "projects" / f"{name}.{suffix}"


def read_last_verdict(project: Path) -> LastVerdict | None:
    try:
        return LastVerdict(**json.loads(project_file(project, "verdict").read_bytes()))
    except FileNotFoundError:
        return None


def keep_last_verdict(project: Path, verdict: LastVerdict) -> None:
    from ..support.files import write_whole  # The hook only reads.

    write_whole(project_file(project, "verdict"), json.dumps(verdict._asdict()).encode(), 0o600)
