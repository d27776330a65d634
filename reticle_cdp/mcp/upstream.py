"""The shim's daemon: found or started, checked, held, and brought back when it goes."""

import asyncio
import os
import secrets
import sys
from collections.abc import Awaitable, Callable
from enum import StrEnum
from urllib.parse import quote

import msgspec

from ..client.link import Link, local_url
from ..model.daemon import CLIENT_HEADER, IMAGES_HEADER, PROJECT_HEADER, DaemonFacts, Reach, not_a_daemon
from ..model.errors import Code, ReticleError
from ..model.settings import Settings
from .starter import did_not_start, ensure_listening

CONNECT_ATTEMPTS = 3


class Outage(StrEnum):
    """How the shim learnt that its daemon was gone."""

    STOPPED = "stopped"
    DIED = "died"
    REFUSED = "refused"
    DROPPED_CALL = "dropped_call"
    OTHER = "other"


class _Status(msgspec.Struct):
    daemon: DaemonFacts


class Upstream:
    def __init__(self, settings: Settings) -> None:
        assert settings.port
        self._settings, self._port = settings, settings.port
        identity = {
            CLIENT_HEADER: f"mcp-{secrets.token_hex(6)}",
            PROJECT_HEADER: quote(os.fsencode(settings.project)),
            IMAGES_HEADER: "1",
        }
        self._link = Link(local_url(self._port), settings.token, identity)
        self._connecting = asyncio.Lock()
        self._holding: asyncio.Task[None] | None = None
        self._mismatch: ReticleError | None = None

    async def tools(self) -> bytes:
        return await self._request(lambda: self._link.get("/tools"))

    async def call(self, tool: str, arguments: bytes) -> bytes:
        async def send() -> bytes:
            if self._mismatch:
                raise self._mismatch.with_traceback(None)
            return await self._link.call(tool, arguments)

        return await self._request(send)

    async def connect(self) -> None:
        async with self._connecting:
            if self._holding is None:
                facts = await self._reach_daemon()
                self._mismatch = mismatch(Reach.of(self._settings), facts)
                if self._mismatch:
                    print(self._mismatch, file=sys.stderr)
                self._holding = asyncio.create_task(self._hold())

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
            print(f"Lost the daemon on port {self._port} ({reason}); the next call brings it back.", file=sys.stderr)

    async def _hold(self) -> None:
        self._lost(Outage.STOPPED if await self._link.hold() else Outage.DIED)

    async def _reach_daemon(self) -> DaemonFacts:
        started = False
        # More than once, because a daemon that is on its way out can still hold the port.
        for _ in range(CONNECT_ATTEMPTS):
            started |= await asyncio.to_thread(ensure_listening, self._settings)
            try:
                await self._link.get("/health")  # Whatever else may listen there is not shown the token.
                return msgspec.json.decode(await self._link.get("/status"), type=_Status).daemon
            except msgspec.DecodeError:
                raise not_a_daemon(self._link.url) from None
            except ReticleError as error:
                if error.code is not Code.NO_DAEMON:
                    raise
        raise did_not_start(self._port) if started else not_a_daemon(self._link.url)


def mismatch(wanted: Reach, daemon: DaemonFacts) -> ReticleError | None:
    """A shim that names no browser, or no origins, takes the daemon's."""
    held = daemon.reach
    if not _suits(wanted, held):
        difference = f"holds another browser ({_browser_of(held)}, not {_browser_of(wanted)})"
    elif wanted.allow_origins and wanted.allow_origins != held.allow_origins:
        difference = f"allows other origins ({', '.join(held.allow_origins) or 'only loopback'})"
    elif wanted.deny_origins and wanted.deny_origins != held.deny_origins:
        difference = f"denies other origins ({', '.join(held.deny_origins) or 'none'})"
    else:
        return None
    return ReticleError(
        Code.CONFLICT,
        f"The daemon on port {daemon.port} {difference}.",
        "Ask the user to give this MCP server another port with --port, "
        f"or to end that daemon with `reticle-cdp stop --port {daemon.port}`.",
    )


def _suits(wanted: Reach, held: Reach) -> bool:
    if wanted.launch:
        return held.launch and (held.headed or not wanted.headed) and wanted.program in (None, held.program)
    return wanted.cdp in (None, held.cdp)


def _browser_of(reach: Reach) -> str:
    if reach.launch:
        return f"a private {'visible' if reach.headed else 'headless'} {reach.program or 'one'}"
    return f"the one at {reach.cdp}" if reach.cdp else "whichever it finds"
