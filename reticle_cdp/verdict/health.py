"""Evidence that the page is not a working app, whatever the claim says of it."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..claims.claim import signed_leaves
from ..claims.page import PageClaim
from ..claims.requests import describe, failed, in_window, is_ignored, is_own, is_write, retries
from ..model.proof.events import Log, Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import OWN_WORK, Attribution
from ..model.proof.verdicts import ContradictionKind as Kind
from ..model.support.hosts import endpoint_of, host_of, path_of, site_of
from ..model.support.printing import clip
from ..predicates import Predicate
from ..predicates.console import ConsoleClaim, describe_log
from ..predicates.net import judge_reply
from ..predicates.route import RouteClaim
from .shape import declares_nothing
from .writes import Objection, claims_on

MOST_ERROR_CHARACTERS = 400


def health_objections(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    if evidence.build_error:
        yield Objection(Kind.BUILD_ERROR, f"the app did not build: {clip(evidence.build_error, MOST_ERROR_CHARACTERS)}")
    if declares_nothing(predicate):
        return
    if (faults := list(_page_faults(predicate, evidence))) and not _finds_something(predicate, evidence):
        yield min(faults, key=lambda fault: fault.kind is not Kind.ARRIVED_BROKEN)
    for read in failed_reads(predicate, evidence)[:1]:
        yield Objection(Kind.READ_FAILED, describe(read, evidence), read.seq)


def failed_reads(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """The action's own reads that failed, and that were neither made good nor asserted."""
    if not evidence.acted or declares_nothing(predicate):
        return []
    return [
        request
        for request in in_window(evidence)
        if failed(request)
        and request.resource_type in ("Fetch", "XHR")
        and request.attribution is not Attribution.RENEWING
        and not is_write(request, evidence, predicate)
        and _is_unexcused(request, predicate, evidence)
    ]


def _is_unexcused(failure: Request, predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether the failure is the app's own, and has been neither made good nor asserted."""
    if is_ignored(failure, evidence, predicate) or not is_own(failure, predicate, evidence):
        return False
    if any(retry.ok for retry in retries(failure, evidence.requests)):
        return False
    return not any(
        (claim.ok is False or (claim.status or 0) >= 400) and judge_reply(claim, failure, evidence).truth
        for claim in claims_on(failure, predicate)
    )


def _page_faults(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    """How the page that the window ends on failed to load or to start."""
    arrived = _arrived(predicate, evidence)
    for failure in evidence.load_failures:
        if _is_unexcused(failure, predicate, evidence):
            on_the_way = arrived and failure.seq > evidence.since
            yield Objection(
                Kind.ARRIVED_BROKEN if on_the_way else Kind.LOAD_FAILED, describe(failure, evidence), failure.seq
            )
    if not arrived:
        return
    # A client-side router fetches the new page from the address that it then shows.
    here = endpoint_of(evidence.app_url)
    fetched = [r for r in in_window(evidence) if r.method == "GET" and endpoint_of(r.url) == here and r.status]
    if fetched and not fetched[-1].ok and _is_unexcused(fetched[-1], predicate, evidence):
        yield Objection(Kind.ARRIVED_BROKEN, describe(fetched[-1], evidence), fetched[-1].seq)
    for log in evidence.logs:
        if log.seq > evidence.since and _is_own_exception(log, evidence) and not _is_expected(log, predicate):
            yield Objection(Kind.ARRIVED_BROKEN, f"on the way there, {describe_log(log)}", log.seq)


def _arrived(predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether the claim is about going somewhere, or the action went to another page."""
    routes = [route for route in evidence.routes if route.seq > evidence.since]
    if not routes:
        return False
    if any(positive and isinstance(leaf, RouteClaim) for leaf, positive in signed_leaves(predicate)):
        return True
    moved = endpoint_of(path_of(routes[0].previous)) != endpoint_of(path_of(routes[-1].url))
    return evidence.acted and (moved or evidence.document_began > evidence.since)


def _is_own_exception(log: Log, evidence: Evidence) -> bool:
    # Leaving a view cancels its requests, and a cancelled request has not failed.
    if not log.uncaught or log.attribution not in OWN_WORK or log.text.startswith("AbortError"):
        return False
    hosts = {site_of(host_of(site.url)) for site in log.stack if site.url.startswith("http")}
    return not hosts or site_of(host_of(evidence.app_url)) in hosts


def _is_expected(log: Log, predicate: Predicate | None) -> bool:
    return any(
        positive != leaf.absent and leaf.level in (None, "error") and (leaf.contains or "") in log.text
        for leaf, positive in signed_leaves(predicate)
        if isinstance(leaf, ConsoleClaim) and (leaf.level or leaf.contains)
    )


def _finds_something(predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether a part of the claim holds because of what the page shows or keeps now, and not for the lack of it."""
    now = replace(evidence, during=())
    return any(
        (replace(leaf, transient=False) if isinstance(leaf, PageClaim) else leaf).judge(now).truth is positive
        for leaf, positive in signed_leaves(predicate)
        if leaf.needs_content(positive)
    )
