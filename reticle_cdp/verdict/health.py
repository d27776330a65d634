"""Evidence that the page is not a working app, whatever the claim says of it."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..model import predicates as p
from ..model.proof.events import Log, Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import OWN_WORK, Attribution
from ..model.proof.verdicts import ContradictionKind as Kind
from ..model.support.hosts import endpoint_of, host_of, path_of, site_of
from ..model.support.printing import clip
from .evaluate import evaluate
from .event_claims import describe_log
from .net_claims import judge_reply
from .requests import describe, failed, in_window, is_ignored, is_own, is_write, retries
from .shape import declares_nothing
from .values import count_fits
from .writes import Finding, claims_on

MOST_ERROR_CHARACTERS = 400


def health_findings(predicate: p.Predicate | None, evidence: Evidence) -> Iterator[Finding]:
    if evidence.build_error:
        yield Finding(Kind.BUILD_ERROR, f"the app did not build: {clip(evidence.build_error, MOST_ERROR_CHARACTERS)}")
    if declares_nothing(predicate):
        return
    if (faults := list(_page_faults(predicate, evidence))) and not _finds_something(predicate, evidence):
        yield min(faults, key=lambda fault: fault.kind is not Kind.ARRIVED_BROKEN)
    for read in failed_reads(predicate, evidence)[:1]:
        yield Finding(Kind.READ_FAILED, describe(read, evidence), read.seq)


def failed_reads(predicate: p.Predicate | None, evidence: Evidence) -> list[Request]:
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
        and _stands(request, predicate, evidence)
    ]


def _stands(failure: Request, predicate: p.Predicate | None, evidence: Evidence) -> bool:
    """Whether the failure is the app's own, and has been neither made good nor asserted."""
    if is_ignored(failure, evidence, predicate) or not is_own(failure, predicate, evidence):
        return False
    if any(retry.ok for retry in retries(failure, evidence.requests)):
        return False
    return not any(
        (claim.ok is False or (claim.status or 0) >= 400) and judge_reply(claim, failure, evidence).truth
        for claim in claims_on(failure, predicate)
    )


def _page_faults(predicate: p.Predicate | None, evidence: Evidence) -> Iterator[Finding]:
    """How the page that the window ends on failed to load or to start."""
    arrived = _arrived(predicate, evidence)
    for failure in evidence.load_failures:
        if _stands(failure, predicate, evidence):
            on_the_way = arrived and failure.seq > evidence.since
            yield Finding(
                Kind.ARRIVED_BROKEN if on_the_way else Kind.LOAD_FAILED, describe(failure, evidence), failure.seq
            )
    if not arrived:
        return
    # A client-side router fetches the new page from the address that it then shows.
    here = endpoint_of(evidence.app_url)
    fetched = [r for r in in_window(evidence) if r.method == "GET" and endpoint_of(r.url) == here and r.status]
    if fetched and not fetched[-1].ok and _stands(fetched[-1], predicate, evidence):
        yield Finding(Kind.ARRIVED_BROKEN, describe(fetched[-1], evidence), fetched[-1].seq)
    for log in evidence.logs:
        if log.seq > evidence.since and _is_own_exception(log, evidence) and not _is_expected(log, predicate):
            yield Finding(Kind.ARRIVED_BROKEN, f"on the way there, {describe_log(log)}", log.seq)


def _arrived(predicate: p.Predicate | None, evidence: Evidence) -> bool:
    """Whether the claim is about going somewhere, or the action went to another page."""
    routes = [route for route in evidence.routes if route.seq > evidence.since]
    if not routes:
        return False
    if any(positive and isinstance(leaf, p.RouteClaim) for leaf, positive in p.signed_leaves(predicate)):
        return True
    moved = endpoint_of(path_of(routes[0].previous)) != endpoint_of(path_of(routes[-1].url))
    return evidence.acted and (moved or evidence.document_began > evidence.since)


def _is_own_exception(log: Log, evidence: Evidence) -> bool:
    # Leaving a view cancels its requests, and a cancelled request has not failed.
    if not log.uncaught or log.attribution not in OWN_WORK or log.text.startswith("AbortError"):
        return False
    hosts = {site_of(host_of(site.url)) for site in log.stack if site.url.startswith("http")}
    return not hosts or site_of(host_of(evidence.app_url)) in hosts


def _is_expected(log: Log, predicate: p.Predicate | None) -> bool:
    return any(
        positive != leaf.absent and leaf.level in (None, "error") and (leaf.contains or "") in log.text
        for leaf, positive in p.signed_leaves(predicate)
        if isinstance(leaf, p.ConsoleClaim) and (leaf.level or leaf.contains)
    )


def _finds_something(predicate: p.Predicate | None, evidence: Evidence) -> bool:
    """Whether a part of the claim holds because of what the page shows or keeps now, and not for the lack of it."""

    def finds(leaf: p.Leaf, positive: bool) -> bool:
        if isinstance(leaf, p.CompareClaim):
            wants_presence = positive and any(isinstance(s, p.TextSide | p.StateSide) for s in (leaf.left, leaf.right))
        elif isinstance(leaf, p.ElementClaim):
            wants_presence = positive != (leaf.absent or count_fits(0, leaf.count))
        elif isinstance(leaf, p.TextClaim):
            wants_presence = positive != leaf.absent
        elif isinstance(leaf, p.StateClaim):
            wants_presence = positive
        else:
            return False
        return wants_presence and evaluate(replace(leaf, transient=False), now).truth is positive

    now = replace(evidence, during=())
    return any(finds(leaf, positive) for leaf, positive in p.signed_leaves(predicate))
