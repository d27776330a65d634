"""How one daemon is configured, and who is calling it."""

import math
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Settings:
    project: Path = field(default_factory=Path.cwd)
    port: int | None = None
    """The daemon's own port, which is never an app. None when the dispatch runs with no server."""
    token: str | None = None
    cdp: str | None = None
    launch: bool = False
    headed: bool = False
    browser: str | None = None
    drive: str | None = None
    allow_origins: tuple[str, ...] = ()
    deny_origins: tuple[str, ...] = ()
    present: bool | None = None
    annotate: bool = True
    max_contexts: int = 4
    advertise_all: bool = False
    trace: Path | None = None
    """The folder in which to write a trace."""
    adopt_tabs: bool = True
    """Whether tabs that we did not open become sessions. A one-off run leaves them alone."""


@dataclass(frozen=True)
class Caller:
    client: str = ""
    project: Path | None = None
    """The caller's working directory, where it differs from the daemon's."""
    images: bool = False
    """Whether the caller can show an image, so that a result may carry one."""
    seconds: float = math.inf
    """How long the caller will wait for an answer."""
