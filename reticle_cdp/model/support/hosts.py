"""Which hosts are this machine, and which belong together."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

_SECOND_LEVELS = frozenset({"ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"})


@lru_cache(maxsize=64)
def host_of(url: str) -> str:
    try:
        return urlsplit(url if "//" in url else "//" + url).hostname or ""
    except ValueError:
        return ""


@lru_cache(maxsize=256)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def site_of(host: str) -> str:
    """The registrable domain, near enough: erring wide makes a failed write count rather than pass unseen."""
    labels = host.split(".")
    if labels[-1].isdigit():
        return host
    return ".".join(labels[-3:] if len(labels) > 2 and labels[-2] in _SECOND_LEVELS else labels[-2:])


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith("." + domain)


def path_of(url: str) -> str:
    """The URL without its scheme and host."""
    parts = url.split("/", 3)
    return url if len(parts) < 3 or parts[1] else "/" + "".join(parts[3:])


def endpoint_of(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]


def short_url(url: str, app_url: str) -> str:
    """As a person would name it: with no origin if that is the app's."""
    return path_of(url) if url.split("/", 3)[:3] == app_url.split("/", 3)[:3] else url
