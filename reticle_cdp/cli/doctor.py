"""`doctor`: check what the daemon needs, and say how to mend what is wrong."""

import os
from collections.abc import Callable
from urllib.parse import urlsplit

import typer

from ..model.daemon.contract import address_of
from ..model.daemon.settings import Settings
from ..model.errors import Code, ReticleError
from ..model.support.printing import printable
from . import options
from .remote import ask_daemon


def doctor(
    cdp: options.Cdp = None, browser: options.Browser = None, port: options.Port = None, token: options.Token = None
) -> None:
    """Check the browser, the daemon and the state directory. Exits 1 if something is wrong."""
    settings = options.settings_from(daemon=True, cdp=cdp, browser=browser, port=port, token=token)
    checks: dict[str, Callable[[Settings], str]] = {"browser": _browser, "daemon": _daemon, "state": _state}
    healthy = True
    for name, check in checks.items():
        try:
            print(printable(f"ok    {name:8} {check(settings)}"))
        except ReticleError as error:
            print(printable(f"FAIL  {name:8} {error}"))
            healthy = False
    raise typer.Exit(0 if healthy else 1)


def _browser(settings: Settings) -> str:
    import asyncio

    from ..cdp.endpoint import discover, resolve
    from ..cdp.launch import find_browser, launch

    if settings.cdp:
        return _probe(asyncio.run(resolve(settings.cdp)))
    if settings.browser:
        find_browser(settings.browser)
    if found := asyncio.run(discover()):
        return _probe(found)

    launched = asyncio.run(launch(settings.browser, headed=False))
    try:
        product = _product_over_websocket(launched.url)
    finally:
        asyncio.run(launched.close())
    return (
        f"None is open for debugging, so a private {find_browser(settings.browser)} will be started; that works "
        f"({product}). To watch the agent, run `reticle-cdp open URL` first."
    )


def _probe(socket: str) -> str:
    """Ask over HTTP who is there. Only an endpoint that has no HTTP and asks for no approval gets a WebSocket."""
    import pychrome

    from ..cdp.endpoint import BROWSER_PATH
    from ..cdp.versions import require_supported

    os.environ["no_proxy"] = "*"  # pychrome has no setting for it.
    parts, where = urlsplit(socket), address_of(socket)
    if parts.scheme != "ws" or not parts.path.startswith(BROWSER_PATH):
        return f"{_product_over_websocket(socket)} answers at {where}."
    try:
        version = pychrome.Browser(f"http://{parts.netloc}").version(timeout=5)
        product, current = version["Browser"], urlsplit(version["webSocketDebuggerUrl"]).path
    except (ValueError, KeyError, TypeError):
        return f"{where} serves only a WebSocket, as chrome://inspect does; allow the connection when Chrome asks."
    except OSError:
        raise _unusable(where) from None
    if parts.path != current:
        raise ReticleError(
            Code.NO_BROWSER,
            f"That WebSocket URL is from an earlier run of the browser at {where}.",
            f"Use http://{where}, which stays the same.",
        )
    require_supported(str(product), str(version.get("User-Agent", "")))
    return f"{product} answers at {where}."


def _product_over_websocket(socket: str) -> str:
    import asyncio

    from websockets.exceptions import WebSocketException

    from ..cdp.connection import CdpError, Connection
    from ..cdp.versions import supported_version

    # pychrome would wait for ever on a handshake that never ends.
    async def ask() -> str:
        connection = await Connection.open(socket)
        try:
            return (await supported_version(connection)).product
        finally:
            await connection.close()

    try:
        return asyncio.run(ask())
    except (OSError, WebSocketException, CdpError):
        raise _unusable(address_of(socket)) from None


def _unusable(where: str) -> ReticleError:
    return ReticleError(
        Code.NO_BROWSER, f"No browser answers at {where}.", "Check that it is running, and the URL and its credentials."
    )


def _daemon(settings: Settings) -> str:
    from ..serve.daemon import claim_port

    assert settings.port
    try:
        ask_daemon(settings.port, settings.token, lambda link: link.ask("/health"))
    except ReticleError as error:
        if error.code is not Code.NO_DAEMON:
            raise
        claim_port(settings.port).close()
        return f"None is running, and port {settings.port} is free for `reticle-cdp serve` or `mcp`."
    state = ask_daemon(settings.port, settings.token, lambda link: link.ask("/status"))
    if approval := state["browser"].get("approval"):
        from ..cdp.choosing import approval_refused, awaiting_approval

        raise awaiting_approval() if approval == "waiting" else approval_refused()
    daemon, sessions = state["daemon"], len(state["sessions"])
    return f"Version {daemon['version']} runs on port {settings.port} with {sessions} session{'s' * (sessions != 1)}."


def _state(settings: Settings) -> str:
    from ..model.daemon.state_dir import make_state_dir

    return f"{make_state_dir()} is writable."
