"""What a daemon and its clients agree on: the daemon's facts, and how addresses are spelt."""

from urllib.parse import urlsplit

from msgspec import Struct

from ..errors import Code, ReticleError
from ..support.hosts import host_of, is_loopback
from .settings import Settings

MCP_CALL_SECONDS = 55.0
"""MCP clients give up on a call after a minute."""

_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}


class Reach(Struct, rename="camel", omit_defaults=True):
    """The browser and origins that some settings name, spelt so that they compare. It holds no credentials."""

    cdp: str | None = None
    launch: bool = False
    headed: bool = False
    program: str | None = None
    allow_origins: list[str] = []
    deny_origins: list[str] = []

    @classmethod
    def of(cls, settings: Settings) -> "Reach":
        allowed = [*settings.allow_origins, *filter(None, [settings.drive])]
        return cls(
            cdp=address_of(settings.cdp) if settings.cdp else None,
            launch=settings.launch,
            headed=settings.headed,
            program=settings.browser,
            allow_origins=sorted({origin_of(url) for url in allowed if not is_loopback(host_of(url))}),
            deny_origins=sorted({origin_of(url) for url in settings.deny_origins}),
        )


class DaemonFacts(Struct, rename="camel"):
    """The `daemon` part of `GET /status`."""

    version: str
    pid: int
    port: int
    project: str
    uptime_ms: int
    shims: int
    exits_when_idle: bool
    reach: Reach


def address_of(endpoint: str) -> str:
    """`host:port`, with one name for every spelling of this machine. Raises ValueError if it is no endpoint."""
    parts = urlsplit(endpoint if "://" in endpoint else f"http://{endpoint}")
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.hostname.isdigit():
        raise ValueError("not an http, https, ws or wss URL")
    host = "localhost" if is_loopback(parts.hostname) else parts.hostname
    return f"{host}:{parts.port or _DEFAULT_PORTS[parts.scheme]}"


def origin_of(url: str) -> str:
    """Raises ValueError if `url` is no absolute http(s) URL."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("not an http or https URL")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def not_a_daemon(where: str) -> ReticleError:
    return ReticleError(
        Code.PORT_TAKEN,
        f"What listens at {where} does not answer as a reticle-cdp daemon.",
        "Stop that program, or choose another port with --port or RETICLE_PORT.",
    )


def too_large() -> ReticleError:
    return ReticleError(Code.TOO_LARGE, "The body is over 1 MB.", "Send less; upload a large file by its `path`.")
