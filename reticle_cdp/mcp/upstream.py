"""The shim's daemon: found or started, checked, held, and brought back when it goes."""

import asyncio
import os
import secrets
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING
from urllib.parse import quote

import anyio

from .. import telemetry
from ..client.link import PROBE_TIMEOUT, Link, local_url, tool_route
from ..client.suiting import Status, decode_status, mismatch
from ..model.daemon.contract import Reach, not_a_daemon
from ..model.daemon.headers import CLIENT_HEADER, HOLD_ROUTE, IMAGES_HEADER, MCP_HEADER, PROJECT_HEADER
from ..model.daemon.settings import Settings
from ..model.daemon.shims import Outage
from ..model.errors import Code, ReticleError
from .starter import did_not_start, ensure_listening

if TYPE_CHECKING:
    from ..telemetry.outages import Outages

CONNECT_ATTEMPTS = 3
# The daemon stops an MCP call between steps at 55 s, so one that takes this long has hung.
CALL_TIMEOUT = 120.0


class Upstream:
    def __init__(self, settings: Settings) -> None:
        assert settings.port
        self._settings, self._port = settings, settings.port
        identity = {
            CLIENT_HEADER: f"mcp-{secrets.token_hex(6)}",
            PROJECT_HEADER: quote(os.fsencode(settings.project)),
            IMAGES_HEADER: "1",
            MCP_HEADER: "1",
        }
        self._link = Link(local_url(self._port), settings.token, identity)
        self._connecting = asyncio.Lock()
        self._holding: asyncio.Task[None] | None = None
        self._mismatch: ReticleError | None = None
        self._wanted, self._browser_may_change = Reach.of(settings), False
        self._attempts, self._outages = 0, _outages()

    async def tools(self) -> bytes:
        return await self._request(lambda: self._get("/tools"))

    async def call(self, tool: str, arguments: bytes) -> bytes:
        async def send() -> bytes:
            if self._browser_may_change:
                await self._compare_again()
            if self._mismatch:
                raise self._mismatch.with_traceback(None)
            return await self._post(tool, arguments)

        return await self._request(send)

    async def connect(self) -> None:
        async with self._connecting:
            if self._holding is None:
                try:
                    status = await self._reach_daemon()
                except ReticleError:
                    if self._outages:
                        self._outages.gave_up(self._attempts)
                    raise
                self._attempts = 0
                self._mismatch = mismatch(self._wanted, status)
                held = status.daemon.reach
                self._browser_may_change = bool(self._wanted.cdp and not held.cdp and not held.launch)
                if self._mismatch and not self._browser_may_change:
                    print(self._mismatch, file=sys.stderr)
                self._holding = asyncio.create_task(self._hold())

    async def _get(self, route: str) -> bytes:
        return await asyncio.to_thread(self._link.ask, route)

    async def _post(self, tool: str, arguments: bytes) -> bytes:
        with self._link.send(tool_route(tool), arguments, CALL_TIMEOUT) as exchange:
            async with asyncio.timeout(CALL_TIMEOUT):
                await anyio.wait_readable(exchange.fileno)
            return exchange.read()

    async def _compare_again(self) -> None:
        """We name a browser and the daemon takes whichever it finds, so they may be the same for now, or not."""
        status = await self._status()
        if status.browser.address is None:
            await self._post("reticle_session", b"{}")  # It looks for one, and launches none.
            status = await self._status()
        self._mismatch = mismatch(self._wanted, status)

    async def _status(self) -> Status:
        return decode_status(await self._get("/status"), self._link.url)

    async def _request(self, send: Callable[[], Awaitable[bytes]], *, may_resend: bool = True) -> bytes:
        await self.connect()
        try:
            return await send()
        except ReticleError as error:
            if error.code is Code.INTERRUPTED:  # It may have acted, so it is never sent again.
                self._lost(Outage.DROPPED_CALL)
            elif error.code is Code.PORT_TAKEN:
                self._lost(Outage.OTHER)
            elif error.code is Code.NO_DAEMON and may_resend:
                self._lost(Outage.REFUSED)
                return await self._request(send, may_resend=False)
            raise

    def _lost(self, reason: Outage) -> None:
        """Each outage passes here once. The next request reconnects, so a stopped daemon stays so until then."""
        if self._holding:
            self._holding.cancel()
            self._holding = None
            if self._outages:
                self._outages.lost(reason)
            print(f"Lost the daemon on port {self._port} ({reason}); the next call brings it back.", file=sys.stderr)

    async def _hold(self) -> None:
        """Keep the daemon from idling until it ends. It finishes the reply only if it ends in good order."""
        try:
            with self._link.send(HOLD_ROUTE, None, PROBE_TIMEOUT) as exchange:
                await anyio.wait_readable(exchange.fileno)
                if exchange.reply.status == 200:
                    await anyio.wait_readable(exchange.fileno)
                exchange.read()
        except ReticleError:
            self._lost(Outage.DIED)
        else:
            self._lost(Outage.STOPPED)

    async def _reach_daemon(self) -> Status:
        started = False
        # More than once, because a daemon that is on its way out can still hold the port.
        for _ in range(CONNECT_ATTEMPTS):
            self._attempts += 1
            started |= await asyncio.to_thread(ensure_listening, self._settings)
            try:
                await self._get("/health")  # Whatever else may listen there is not shown the token.
                return await self._status()
            except ReticleError as error:
                if error.code is not Code.NO_DAEMON:
                    raise
        raise did_not_start(self._port) if started else not_a_daemon(self._link.url)


def _outages() -> "Outages | None":
    if (reporter := telemetry.reporter()) is None:
        return None
    from ..telemetry.outages import Outages

    return Outages(reporter)
