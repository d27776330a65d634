"""This machine's random id, and the events that its first run and an upgrade give."""

import re
import sys
from uuid import UUID, uuid4

import msgspec
from filelock import FileLock

from ..model.daemon.state_dir import make_state_dir
from ..model.errors import ReticleError
from ..model.version import VERSION
from .events import Event, ReticleInstalled, VersionChanged
from .vocabulary import OTHER, Platform, member

LOCK_SECONDS = 1.0
_VERSION = re.compile(r"\d+(\.\d+)*(\.?(a|b|rc|post|dev)\d+)*")


class _Machine(msgspec.Struct):
    id: UUID
    version: str


def load_machine_id() -> tuple[str, list[Event]]:
    """The id, and an event if this is a first run or an upgrade. If it cannot be saved, it lasts for this process."""
    try:
        directory = make_state_dir()
        # A shim and its daemon start together, and must agree.
        with FileLock(directory / "telemetry.lock", timeout=LOCK_SECONDS):
            path = directory / "telemetry.json"
            try:
                known = msgspec.json.decode(path.read_bytes(), type=_Machine)
            except (FileNotFoundError, ValueError):
                known = None
            now = _Machine(known.id if known else uuid4(), VERSION)
            if now != known:
                path.write_bytes(msgspec.json.encode(now))
    except (OSError, ReticleError):
        return str(uuid4()), []
    return str(now.id), [] if now == known else [_install_event(known)]


def this_platform() -> Platform:
    return member(sys.platform, Platform)


def _install_event(known: _Machine | None) -> Event:
    if known is None:
        return ReticleInstalled(this_platform(), f"{sys.version_info.major}.{sys.version_info.minor}")
    return VersionChanged(known.version if _VERSION.fullmatch(known.version) else OTHER, VERSION)
