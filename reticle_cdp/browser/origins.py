"""Which origins are the app. Everything else is the user's private business."""

from dataclasses import dataclass, field
from functools import lru_cache

from yarl import URL

from ..model.daemon.settings import Settings
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.support.hosts import endpoint_of, is_loopback
from ..model.wire import Json


@lru_cache(maxsize=512)
def _parse(url: str) -> URL | None:
    """None unless it is an http(s) URL whose host a browser would read as we do."""
    authority = url.partition("://")[2].partition("/")[0]
    if "\\" in authority or any(character <= " " for character in authority):
        return None
    try:
        parsed = URL(url)
        return parsed.origin() if parsed.scheme in ("http", "https") and parsed.raw_host and parsed.port else None
    except ValueError:
        return None


def _origin(url: str) -> URL | None:
    # Only the front of a URL decides, and paths would crowd the cache.
    return _parse("/".join(endpoint_of(url).split("/", 3)[:3]))


def origin_of(url: str) -> str | None:
    origin = _origin(url)
    return None if origin is None else str(origin.with_port(None) if origin.is_default_port() else origin)


def _given(url: str) -> str:
    if (origin := origin_of(url)) is None:
        raise bad_arguments(f"{url!r:.200} is not an http(s) origin.", "Write it as https://host or http://host:port.")
    return origin


@dataclass
class Origins:
    allow: frozenset[str]
    deny: frozenset[str]
    own_ports: set[int] = field(default_factory=set)
    """The daemon's port and the browser's debugging port."""

    @classmethod
    def of(cls, settings: Settings) -> "Origins":
        allowed = (*settings.allow_origins, *filter(None, [settings.drive]))
        ports = {settings.port} if settings.port else set()
        return cls(frozenset(map(_given, allowed)), frozenset(map(_given, settings.deny_origins)), ports)

    def allows(self, url: str) -> bool:
        parsed, origin = _origin(url), origin_of(url)
        if parsed is None or origin in self.deny:
            return False
        if is_loopback(parsed.raw_host or ""):
            return parsed.port not in self.own_ports
        return origin in self.allow

    def is_foreign(self, url: str) -> bool:
        """A web URL that is not the app's. One such as `about:blank` is neither allowed nor foreign."""
        return url.startswith("http") and not self.allows(url)

    def require(self, url: str) -> None:
        if not self.allows(url):
            raise ReticleError(
                Code.ORIGIN_NOT_ALLOWED,
                f"{origin_of(url) or repr(url[:80])} is not an allowed origin.",
                "Use an http(s) URL of the app on loopback, or restart the daemon with --allow-origin ORIGIN.",
            )

    def for_page(self) -> Json:
        return {"allow": sorted(self.allow), "deny": sorted(self.deny), "ownPorts": sorted(self.own_ports)}
