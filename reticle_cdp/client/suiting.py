"""Whether a running daemon holds the browser and the origins that a caller names."""

import msgspec

from ..model.daemon.contract import DaemonFacts, Reach, not_a_daemon
from ..model.errors import Code, ReticleError


class _Browser(msgspec.Struct):
    address: str | None = None


class Status(msgspec.Struct):
    daemon: DaemonFacts
    browser: _Browser


def decode_status(reply: bytes, url: str) -> Status:
    try:
        return msgspec.json.decode(reply, type=Status)
    except msgspec.DecodeError:
        raise not_a_daemon(url) from None


def mismatch(wanted: Reach, status: Status) -> ReticleError | None:
    """A caller that names no browser, or no origins, takes the daemon's."""
    daemon, held, address = status.daemon, status.daemon.reach, status.browser.address
    if not _suits(wanted, held, address):
        difference = f"holds another browser ({_browser_of(held, address)}, not {_browser_of(wanted)})"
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


def _suits(wanted: Reach, held: Reach, address: str | None) -> bool:
    if wanted.launch:
        return held.launch and (held.headed or not wanted.headed) and wanted.program in (None, held.program)
    return wanted.cdp in (None, held.cdp, address)


def _browser_of(reach: Reach, address: str | None = None) -> str:
    if reach.launch:
        return f"a private {'visible' if reach.headed else 'headless'} {reach.program or 'one'}"
    return f"the one at {reach.cdp or address}" if reach.cdp or address else "whichever it finds"
