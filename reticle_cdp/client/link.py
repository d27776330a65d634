"""A kept-alive HTTP connection to one daemon. Replies stay as JSON bytes, and every failure is a `ReticleError`."""

import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from urllib.parse import quote, urlsplit

import aiohttp
import msgspec

from ..model.daemon import HOLD_ROUTE, HOST, SERVER_NAME, TOKEN_HEADER, not_a_daemon
from ..model.errors import Code, ErrorBody, ReticleError
from ..model.hosts import host_of, is_loopback
from ..model.state import kept_token

# The daemon stops a call between steps at 55 s, so one that takes this long has hung.
CALL_TIMEOUT = 120.0
PROBE_TIMEOUT = 10.0


def local_url(port: int) -> str:
    return f"http://{HOST}:{port}"


class Link:
    """With no `token`, it uses the one that a daemon on this machine generated. Proxy settings are ignored."""

    def __init__(self, url: str, token: str | None, headers: Mapping[str, str] | None = None) -> None:
        self.url = url.rstrip("/")
        self._given_token = token
        self._token = token or self._kept_token()
        self._http = aiohttp.ClientSession(
            headers={"content-type": "application/json", **(headers or {})},
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=600),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def __aenter__(self) -> "Link":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.close()

    async def call(self, tool: str, arguments: bytes) -> bytes:
        return await self.post(f"/tools/{quote(os.fsencode(tool), safe='')}", arguments, CALL_TIMEOUT)

    async def post(self, path: str, body: bytes, timeout: float = PROBE_TIMEOUT) -> bytes:
        """Raises `no_daemon` only if the daemon cannot have acted, and `interrupted` if it may have."""
        try:
            async with self._request("POST", path, body, timeout) as reply:
                return await reply.read()
        except (aiohttp.ClientError, OSError) as error:
            lost = f"gave no answer in {timeout:.0f} s" if isinstance(error, TimeoutError) else "went away"
            raise ReticleError(
                Code.INTERRUPTED,
                f"The daemon {lost} during the call, which may or may not have taken effect.",
                "Look at the page before you repeat an action; earlier refs and cursors may be void.",
            ) from None

    async def get(self, path: str) -> bytes:
        try:
            async with self._request("GET", path, None, PROBE_TIMEOUT) as reply:
                return await reply.read()
        except TimeoutError:
            raise not_a_daemon(self.url) from None
        except (aiohttp.ClientError, OSError):
            raise self._no_daemon() from None

    async def hold(self) -> bool:
        """Keep the daemon from idling until it ends, then tell whether it ended in good order."""
        try:
            async with self._request("GET", HOLD_ROUTE, None, None) as reply:
                await reply.read()
        except (aiohttp.ClientError, OSError, ReticleError):
            return False
        return True

    @asynccontextmanager
    async def _request(
        self, method: str, path: str, body: bytes | None, timeout: float | None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        reply = await self._send(method, path, body, timeout)
        # A daemon that was restarted has generated a new token. It refused the request, so nothing is repeated.
        if reply.status == 401 and not self._given_token and (kept := self._kept_token()):
            reply.release()
            self._token = kept
            reply = await self._send(method, path, body, timeout)
        async with reply:
            if reply.headers.get("Server") != SERVER_NAME:
                raise not_a_daemon(self.url)
            if reply.status != 200:
                refusal = msgspec.json.decode(await reply.read(), type=ErrorBody)
                raise ReticleError(refusal.code, refusal.error, refusal.recovery)
            yield reply

    async def _send(self, method: str, path: str, body: bytes | None, timeout: float | None) -> aiohttp.ClientResponse:
        try:
            return await self._http.request(
                method,
                self.url + path,
                data=body,
                headers={TOKEN_HEADER: self._token} if self._token and path != "/health" else None,
                timeout=aiohttp.ClientTimeout(total=timeout),
                allow_redirects=False,
            )
        except aiohttp.ClientConnectorError:
            raise self._no_daemon() from None
        except aiohttp.ClientResponseError:
            raise not_a_daemon(self.url) from None

    def _kept_token(self) -> str | None:
        return kept_token(urlsplit(self.url).port or 80) if is_loopback(host_of(self.url)) else None

    def _no_daemon(self) -> ReticleError:
        return ReticleError(
            Code.NO_DAEMON,
            f"No daemon is running at {self.url}.",
            "Start one with `reticle-cdp serve`, or name its port with --port or RETICLE_PORT.",
        )
