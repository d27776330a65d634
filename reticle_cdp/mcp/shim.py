"""The shim's process: start the daemon first, load only the server side of the SDK, and leave with the host."""

import asyncio
import gc
import importlib.util
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from .. import telemetry
from ..model.errors import ReticleError
from ..model.settings import Settings
from .starter import ensure_listening


def run_shim(settings: Settings) -> NoReturn:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: _leave())
    threading.Thread(target=_leave_with_host, args=[os.getppid()], daemon=True).start()
    # The daemon loads while we load the SDK.
    threading.Thread(target=_start_daemon, args=[settings], daemon=True).start()
    for package in ("mcp", "mcp.server"):
        _defer_init(package)
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> NoReturn:
    gc.disable()  # Loading the SDK makes a great many objects and next to no garbage.
    import pydantic

    # Of the SDK's hundreds of models a session uses a dozen, so each is built when first used.
    pydantic.BaseModel.model_config["defer_build"] = True
    from .server import serve_stdio
    from .upstream import Upstream

    gc.freeze()
    gc.enable()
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


def _defer_init(name: str) -> None:
    """Let a package's modules be imported without running its `__init__`, until something needs a name from that.

    The SDK's import its client, OAuth and high-level server: 12 MB and a fifth of the start-up time.
    """
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def load_for(attribute: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load_for
    sys.modules[name] = package


def _leave_with_host(host: int) -> None:
    """A host's death closes our standard input, unless another of its children inherited the pipe."""
    while os.getppid() == host:
        time.sleep(1)
    _leave()


def _leave() -> NoReturn:
    try:
        if reporter := telemetry.reporter():
            reporter.flush()
    finally:
        os._exit(0)  # An orderly exit would wait for the thread that is blocked on standard input.
