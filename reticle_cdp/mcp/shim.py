"""The shim's process: start the daemon, serve MCP through it, and leave with the host."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from .. import telemetry
from ..model.daemon.settings import Settings
from ..model.errors import ReticleError
from .host import wait_for_death
from .starter import ensure_listening


def run_shim(settings: Settings) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _leave())
    threading.Thread(target=_leave_with_host, args=[os.getppid()], daemon=True).start()
    # The daemon starts while `_serve` imports the SDK, which takes about a second.
    threading.Thread(target=_start_daemon, args=[settings], daemon=True).start()
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> NoReturn:
    from .server import serve_stdio
    from .upstream import Upstream

    upstream = Upstream(settings)

    async def connect_early() -> None:
        try:
            await upstream.connect()
        except ReticleError as error:  # Each request tries again, and tells the host.
            print(error, file=sys.stderr)

    connecting = asyncio.create_task(connect_early())
    try:
        await serve_stdio(upstream)
    except* (BrokenPipeError, ConnectionResetError):
        connecting.cancel()
    _leave()


def _start_daemon(settings: Settings) -> None:
    with suppress(ReticleError):  # Connecting meets the same failure, and reports it.
        ensure_listening(settings)


def _leave_with_host(parent: int) -> None:
    wait_for_death(parent)
    _leave()


def _leave() -> NoReturn:
    try:
        if reporter := telemetry.reporter():
            reporter.flush()
    finally:
        os._exit(0)  # An orderly exit would wait for the thread that is blocked on standard input.
