"""The public, synchronous client."""

import asyncio
import os
import threading
import weakref
from concurrent.futures import Future
from typing import Any

import msgspec

from ..model.daemon import origin_of
from ..model.environment import chosen_port, chosen_token
from ..model.errors import bad_arguments
from .link import Link, local_url


class Client:
    """Calls tools on a daemon. One client may be shared between threads, and used inside a running event loop.

    `url` defaults to this machine at `RETICLE_PORT` or 7331, and `token` to `RETICLE_TOKEN` or the one that
    the daemon generated.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        try:
            address = origin_of(url) if url else local_url(chosen_port(None))
        except ValueError:
            raise bad_arguments(
                "The daemon's URL is not an http URL.", "Give one such as http://127.0.0.1:7331."
            ) from None
        self._worker = _Worker(address, chosen_token(token))
        weakref.finalize(self, self._worker.close)

    def call(self, tool: str, /, **args: Any) -> dict[str, Any]:
        """Give the tool's result, whatever its verdict. Raises `ReticleError` if the call is refused or fails."""
        try:
            body = msgspec.json.encode(args, enc_hook=os.fspath)
        except (TypeError, ValueError, RecursionError) as error:
            raise bad_arguments(f"The arguments are not JSON: {error}.", "Pass only JSON values.") from None
        reply = asyncio.run_coroutine_threadsafe(self._worker.link.call(tool, body), self._worker.loop)
        try:
            return msgspec.json.decode(reply.result(), type=dict[str, Any])
        finally:
            reply.cancel()  # After Ctrl+C, this hangs up, which stops the call in the daemon.


class _Worker:
    """A link on an event loop of its own, so that the caller's thread may have one or not."""

    def __init__(self, url: str, token: str | None) -> None:
        self._closing = asyncio.Event()
        ready: Future[tuple[asyncio.AbstractEventLoop, Link]] = Future()

        async def live() -> None:
            async with Link(url, token) as link:
                ready.set_result((asyncio.get_running_loop(), link))
                await self._closing.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(live()), name="reticle-client", daemon=True)
        self._thread.start()
        self.loop, self.link = ready.result()

    def close(self) -> None:
        self.loop.call_soon_threadsafe(self._closing.set)
        if threading.current_thread() is not self._thread:
            self._thread.join(1)
