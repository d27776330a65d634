"""The daemon's process: claim the port at once, then load the rest."""

import gc
import signal
import sys
from typing import Any

from ..model.daemon.settings import Settings
from .logs import log_to_stderr
from .port import claim_port

# structlog and yarl load these if they can, for features that we do not use: 14 MB of a daemon that runs all day.
_UNWANTED = ("rich", "pydantic_core")


def serve(settings: Settings, *, exit_when_idle: bool) -> None:
    # Until the daemon has loaded and takes these over, there is nothing to close.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    assert settings.port
    with claim_port(settings.port) as listener:
        import asyncio

        gc.disable()  # Loading makes many objects and next to no garbage, and none of them need scanning later.
        modules: dict[str, Any] = sys.modules
        for package in _UNWANTED:
            modules.setdefault(package, None)
        log_to_stderr()
        from .daemon import run_daemon

        gc.freeze()
        gc.enable()
        asyncio.run(run_daemon(settings, listener, exit_when_idle=exit_when_idle))
