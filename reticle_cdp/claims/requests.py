"""Which requests are the app's own writes, and how each went."""

from collections.abc import Iterable

from .. import protocols
from ..model.proof.events import READ_METHODS, Ending, Request
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.records import OWN_WORK, Attribution
from ..model.support.hosts import endpoint_of, host_of, is_loopback, short_url, site_of
from ..model.support.printing import clip
from .claim import Address, Claim, leaves
from .containing import in_url
from .ignoring import is_listed, singles_out


def is_ignored(request: Request, evidence: Evidence, predicate: Claim | None = None) -> bool:
    return is_listed(request, evidence) and not any(
        addresses(request, method, url_contains) and singles_out(url_contains, request, evidence)
        for method, url_contains in addresses_in(predicate)
    )


def is_write(request: Request, evidence: Evidence, predicate: Claim | None = None) -> bool:
    if request.resource_type in ("Ping", "CSPViolationReport"):
        # No app reads a beacon's reply, so it matters only where it went wrong and the claim names it.
        named = any(url and addresses(request, method, url) for method, url in addresses_in(predicate))
        return named and (failed(request) or (request.status or 0) >= 400)
    if not request.may_write:
        return False
    return protocols.writes(request) and not is_ignored(request, evidence, predicate)


def addresses_in(predicate: Claim | None) -> list[Address]:
    return [address for leaf in leaves(predicate) for address in leaf.requests()]


def channels_for(method: str | None) -> tuple[Channel, ...]:
    if not method:
        return Channel.WRITES, Channel.READS, Channel.ASSETS
    return (Channel.READS, Channel.ASSETS) if method.upper() in READ_METHODS else (Channel.WRITES,)


def picked_by(method: str | None, url_contains: str | None, since: int, evidence: Evidence) -> list[Request]:
    """The requests that a part of a claim is about. An ignored one is among them only if that part names it."""
    return [
        request
        for request in evidence.requests
        if request.seq > since
        and addresses(request, method, url_contains)
        and (singles_out(url_contains, request, evidence) or not is_listed(request, evidence))
    ]


def addresses(request: Request, method: str | None, url_contains: str | None) -> bool:
    if method and request.method != method.upper():
        return False
    return not url_contains or in_url(url_contains, request.url)


def is_own(request: Request, predicate: Claim | None, evidence: Evidence) -> bool:
    host = host_of(request.url)
    # A URL with no host is a mistake in the app's code.
    if request.authorized or not host or is_loopback(host) or site_of(host) == site_of(host_of(evidence.app_url)):
        return True
    if any(host_of(origin) == host for origin in evidence.config.own_origins):
        return True
    named = [url_contains for _, url_contains in addresses_in(predicate) if url_contains]
    return any(host_of(name) == host or name in endpoint_of(request.url) for name in named)


def in_window(evidence: Evidence, *attributions: Attribution) -> list[Request]:
    wanted = attributions or OWN_WORK
    return [r for r in evidence.requests if r.seq > evidence.since and r.attribution in wanted]


def own_writes(predicate: Claim | None, evidence: Evidence, *attributions: Attribution) -> list[Request]:
    return [
        r
        for r in in_window(evidence, *attributions)
        if is_write(r, evidence, predicate) and is_own(r, predicate, evidence)
    ]


def awaited_reads(evidence: Evidence) -> list[Request]:
    """Open requests on which the rest of the action may depend."""
    return [
        request
        for request in in_window(evidence)
        if request.open
        and request.resource_type in ("Fetch", "XHR", "Document", "Script", "Stylesheet")
        and not is_ignored(request, evidence)
    ]


def failed(request: Request) -> bool:
    return request.ending is Ending.FAILED or (request.status or 0) >= 500


def reports_failure(request: Request) -> bool:
    """Whether its reply, as far as that has been fetched, says that it failed."""
    return bool(protocols.reply_to(request).failures)


def succeeded(request: Request) -> bool:
    return request.ok and not reports_failure(request)


def is_unread(write: Request) -> bool:
    """Whether a reply that has ended may hold a failure that we could not see."""
    if not write.ok or write.open:
        return False
    return protocols.reply_to(write).unread or (write.endless and write.ending is Ending.ABANDONED)


def retries(request: Request, others: Iterable[Request]) -> list[Request]:
    """The same request, sent again after the app had learned how this one went."""
    if request.answered_seq is None:
        return []
    return [other for other in others if other.seq > request.answered_seq and protocols.repeats(other, request)]


def describe(request: Request, evidence: Evidence) -> str:
    if request.ending is Ending.FAILED:
        result = f"failed ({request.error})"
    elif request.status is not None:
        result = "→".join(map(str, (*request.hops, request.status)))
    else:
        result = request.ending or "still open"
    url = short_url(request.url, evidence.app_url)
    return f"{request.method} {clip(url, 120)} {result}" + (f" ({request.gist})" if request.gist else "")
