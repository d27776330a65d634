"""Find a browser's WebSocket URL. Nothing here opens a WebSocket, since the user may have to approve each one."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import aiohttp
import msgspec
from yarl import URL

from ..model.daemon.state_dir import lasting_profile
from ..model.errors import ReticleError, no_browser
from ..model.support.hosts import is_loopback
from .installs import usual_profiles

USUAL_ENDPOINT = "http://127.0.0.1:9222"
BROWSER_PATH = "/devtools/browser"
RESOLVE_TIMEOUT = 5.0
DISCOVER_TIMEOUT = 1.5
HOW_TO_START = (
    "Run `reticle-cdp open URL`, or turn on chrome://inspect/#remote-debugging, or start Chrome with "
    "--remote-debugging-port=9222 and a --user-data-dir of its own."
)

Candidate = str | Path
"""An endpoint's URL, or a profile directory that may hold `DevToolsActivePort`."""


class _Version(msgspec.Struct):
    socket: str = msgspec.field(name="webSocketDebuggerUrl")


async def resolve(url: str) -> str:
    """Turn an http, https, ws or wss endpoint into the browser's WebSocket URL."""
    endpoint = parse_endpoint(url)
    try:
        async with asyncio.timeout(RESOLVE_TIMEOUT):
            return str(await _resolve(endpoint))
    except aiohttp.ClientSSLError:
        raise no_browser(
            f"No trusted TLS connection could be made to {endpoint.origin()}.",
            "Use http:// for Chrome's own debugging port, or mend the endpoint's certificate.",
        ) from None
    except (OSError, aiohttp.ClientConnectorError):
        raise no_browser(f"No browser answers at {endpoint.origin()}.", HOW_TO_START) from None
    except aiohttp.ClientError:
        raise _not_a_browser(endpoint) from None


async def discover(candidates: Sequence[Candidate] | None = None) -> str | None:
    """The WebSocket URL of the first candidate at which a browser is running."""
    found = await asyncio.gather(*map(_probe, usual_candidates() if candidates is None else candidates))
    return next(filter(None, found), None)


def usual_candidates() -> list[Candidate]:
    return [USUAL_ENDPOINT, lasting_profile(), *usual_profiles()]


def parse_endpoint(url: str) -> URL:
    with suppress(ValueError):
        endpoint = URL(url.strip() if "://" in url else f"http://{url.strip()}")
        if endpoint.scheme in ("http", "https", "ws", "wss") and endpoint.host and not endpoint.host.isdigit():
            return endpoint
    raise no_browser("The browser endpoint is not an http, ws or wss URL.", f"Give one such as {USUAL_ENDPOINT}.")


def announced_by(profile: Path) -> URL | None:
    """What a profile's `DevToolsActivePort` says. The file outlives its browser, so this may be stale."""
    with suppress(OSError, ValueError):
        port, path = (profile / "DevToolsActivePort").read_text(encoding="utf-8").split()
        return URL.build(scheme="ws", host="127.0.0.1", port=int(port), path=path)
    return None


async def _probe(candidate: Candidate) -> str | None:
    with suppress(OSError, aiohttp.ClientError, ReticleError):
        async with asyncio.timeout(DISCOVER_TIMEOUT):
            if isinstance(candidate, str):
                return str(await _resolve(parse_endpoint(candidate)))
            if announced := announced_by(candidate):
                live = await _ask(announced.origin().with_scheme("http"), [announced])
                # Another path means that a different browser has taken the port since.
                return str(live) if live.path == announced.path else None
    return None


async def _resolve(endpoint: URL) -> URL:
    if endpoint.scheme == "wss":
        return endpoint
    if endpoint.scheme == "ws" and endpoint.path != "/":
        return await _by_address(endpoint) if endpoint.path.startswith("/devtools/") else endpoint
    local = [announced for profile in (lasting_profile(), *usual_profiles()) if (announced := announced_by(profile))]
    if endpoint.scheme == "https":
        return await _ask(endpoint, local)
    try:
        return await _ask(await _by_address(endpoint.with_scheme("http")), local)
    except ReticleError:
        if endpoint.scheme == "ws":  # A browser service whose socket is at its root.
            return endpoint
        return await _ask(endpoint, local)  # A proxy that routes by name.


async def _by_address(endpoint: URL) -> URL:
    """Chromium refuses a Host that is a name, so name the address that answers, in whichever IP family."""
    loop = asyncio.get_running_loop()
    assert endpoint.host and endpoint.port is not None
    transport, _ = await loop.create_connection(
        asyncio.Protocol, endpoint.host, endpoint.port, happy_eyeballs_delay=0.1
    )
    address = transport.get_extra_info("peername")[0]
    transport.close()
    return endpoint.with_host(address)


async def _ask(base: URL, announced: Sequence[URL]) -> URL:
    asked = base.with_path(base.path.rstrip("/").removesuffix("/json/version") + "/json/version", keep_query=True)
    async with aiohttp.ClientSession() as http, http.get(asked, allow_redirects=False) as reply:
        status, body = reply.status, await reply.read()
    socket = base.with_scheme("wss" if base.scheme == "https" else "ws")
    if status == 404:
        # The chrome://inspect switch serves a WebSocket and an empty 404 for all else.
        paths = [known.path for known in announced if known.port == base.port and is_loopback(base.host or "")]
        if paths or not body:
            return socket.with_path(paths[0] if paths else BROWSER_PATH)
    try:
        told = URL(msgspec.json.decode(body, type=_Version).socket)
    except ValueError:
        raise _not_a_browser(base) from None
    # A browser behind a tunnel or in a container tells its own address, which is not the one that we reach.
    return socket.with_path(told.path).with_query(told.query or base.query)


def _not_a_browser(endpoint: URL) -> ReticleError:
    return no_browser(
        f"What answers at {endpoint.origin()} is not a browser's debugging port.",
        "Give --cdp the port that Chrome's --remote-debugging-port names, not your app's.",
    )
