"""What a daemon knows of its MCP shims, and a shim of losing its daemon."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum


@dataclass
class Shims:
    attached: int = 0
    started_the_daemon: bool = False
    on_attach: list[Callable[[], object]] = field(default_factory=list)


class Outage(StrEnum):
    """How the shim learnt that its daemon was gone."""

    STOPPED = "stopped"
    DIED = "died"
    REFUSED = "refused"
    DROPPED_CALL = "dropped_call"
    OTHER = "other"
