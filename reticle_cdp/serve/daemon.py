"""Run the daemon from its first request to its exit."""

import asyncio
import errno
import gc
import os
import signal
import socket
import sys
import threading
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any

import structlog

from ..dispatch import Dispatcher
from ..model.daemon.headers import HOST
from ..model.daemon.settings import Settings
from ..model.daemon.shims import Shims
from ..model.daemon.state_dir import forget_token, generate_token, token_file
from ..model.errors import Code, ReticleError
from ..model.version import VERSION
from .lifetime import Lifetime
from .logs import log_to_stderr
from .server import serving

EXIT_DEADLINE = 4.5
# A private browser should not outlive its agent for long. A connection to the user's own is worth keeping
# while an MCP host restarts, since they may have to approve the next one.
IDLE_WITH_PRIVATE_BROWSER = 3.0
IDLE = 60.0

log = structlog.get_logger()


def serve(settings: Settings, *, exit_when_idle: bool) -> None:
    assert settings.port
    with claim_port(settings.port) as listener:
        log_to_stderr()
        asyncio.run(run_daemon(settings, listener, exit_when_idle=exit_when_idle))


def claim_port(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port), backlog=128)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            recovery = f"Choose another with --port, or end a daemon there with `reticle-cdp stop --port {port}`."
            raise ReticleError(Code.PORT_TAKEN, f"Port {port} is already in use.", recovery) from None
        fault = f"Port {port} cannot be used: {os.strerror(error.errno or 0)}."
        raise ReticleError(Code.PORT_TAKEN, fault, "Choose another with --port.") from None


async def run_daemon(settings: Settings, listener: socket.socket, *, exit_when_idle: bool) -> None:
    port = listener.getsockname()[1]
    generated = {} if settings.token else {"token_file": str(token_file(port))}
    settings = replace(settings, port=port, token=settings.token or generate_token(port))
    dispatcher = Dispatcher(settings)

    def idle_after() -> float:
        return IDLE_WITH_PRIVATE_BROWSER if dispatcher.status()["browser"].get("launched") else IDLE

    shims = dispatcher.services.state(Shims)
    shims.started_the_daemon = exit_when_idle
    lifetime = Lifetime(idle_after if exit_when_idle else None, shims)
    asyncio.get_running_loop().set_exception_handler(_log_unhandled)
    _stop_on_signals(lifetime)
    async with AsyncExitStack() as dispatching:
        await dispatching.enter_async_context(dispatcher)
        dispatching.push(_log_fatal)
        async with serving(dispatcher, settings, lifetime, listener) as site:
            log.info("listening", url=f"http://{HOST}:{port}", version=VERSION, **generated)
            gc.freeze()  # What is loaded by now stays, so no collection need walk it during a call.
            await lifetime.stopping.wait()
            _exit_by_deadline()
            forget_token(port)  # Before the port is free for another daemon, whose token this file would then be.
            await site.stop()
            await lifetime.cancel_requests()
            await dispatching.aclose()
            lifetime.stopped.set()
    log.info("stopped", reason=lifetime.reason)


def _log_unhandled(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """In place of asyncio's own report, which quotes the message and the task's arguments."""
    error = context.get("exception")
    if isinstance(error, BrokenPipeError | ConnectionResetError):
        log.info("client_disconnected", exception=type(error).__name__)
    else:
        log.error("task_failed", exc_info=error)


def _log_fatal(kind: object, error: BaseException | None, traceback: object) -> None:
    """While the dispatcher is still open, so that its observers learn that this is no clean exit."""
    if isinstance(error, Exception):
        log.error("daemon_failed", exc_info=error)


def _stop_on_signals(lifetime: Lifetime) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        if sys.platform == "win32":
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(lifetime.stop, "signal"))
        else:
            loop.add_signal_handler(number, lifetime.stop, "signal")


def _exit_by_deadline() -> None:
    """A hung browser must not hold up the exit. Page scripts and a private browser clean up after us unaided."""
    timer = threading.Timer(EXIT_DEADLINE, os._exit, [0])
    timer.daemon = True
    timer.start()
