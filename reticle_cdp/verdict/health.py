"""Evidence that the page is not a working app, whatever the claim says of it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from .. import protocols
from ..claims.claim import Claim, signed_leaves
from ..claims.page import PageClaim
from ..claims.requests import describe, in_window, own_writes
from ..claims.values import show
from ..model.proof.events import Log, Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import OWN_WORK, Attribution
from ..model.proof.verdicts import ContradictionKind as Kind
from ..model.proof.verdicts import Grade
from ..model.support.hosts import endpoint_of, host_of, path_of, site_of
from ..model.support.printing import clip
from ..predicates import Predicate
from ..predicates.console import ConsoleClaim, describe_log
from ..predicates.route import RouteClaim
from ..predicates.text import TextClaim
from .asserting import claims_on, shows_a_failure, tells_of_failure
from .detours import SLIP_IN_PATH
from .reads import (
    detoured_reads,
    failed_reads,
    is_unexcused,
    named_refusals,
    own_reads,
    reads_behind_an_empty_state,
    refused_reads,
    runaway_read,
)
from .shape import claims_something_gone, declares_nothing
from .writes import Objection

MOST_ERROR_CHARACTERS = 400
_PROGRAM_ERROR = re.compile(r"\b(?:Type|Reference|Range|Syntax)?Error: ")


def health_objections(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    if evidence.build_error:
        yield Objection(Kind.BUILD_ERROR, f"the app did not build: {clip(evidence.build_error, MOST_ERROR_CHARACTERS)}")
    if declares_nothing(predicate):
        return
    arrived = _arrived(predicate, evidence)
    refused = refused_reads(predicate, evidence, arrived=arrived)
    faults = [
        *_page_faults(predicate, evidence, arrived),
        *_possible_crashes(predicate, evidence, arrived),
        *(Objection(Kind.READ_FAILED, describe(read, evidence), read.seq) for read in refused),
    ]
    found = _found_on_page(predicate, evidence) if faults else []
    if faults and not found:
        yield min(faults, key=lambda fault: fault.kind is not Kind.ARRIVED_BROKEN)
    for page in evidence.load_failures:
        is_error_page = page.resource_type == "Document" and any(fault.seq == page.seq for fault in faults)
        if is_error_page and found and all(_error_page_might_show(leaf, page, evidence) for leaf in found):
            yield Objection(Kind.LOAD_FAILED, describe(page, evidence), page.seq)
    named = named_refusals(predicate, evidence)
    if named and shows_a_failure(predicate, evidence):
        named = []
    if not arrived and (found or not faults):
        yield from _thrown_before_writing(predicate, evidence)
    for read in [*failed_reads(predicate, evidence), *named, *reads_behind_an_empty_state(predicate, evidence)][:1]:
        failures = protocols.reply_to(read).failures
        answer = f" answered {show(failures[0].fields)}" if read.ok and failures else ""
        yield Objection(Kind.READ_FAILED, describe(read, evidence) + answer, read.seq)
    if (runaway := runaway_read(evidence)) and not claims_on(runaway, predicate):
        yield Objection(
            Kind.NEVER_SETTLED, f"{describe(runaway, evidence)} is sent again and again, with no pause", runaway.seq
        )
    for read, detour in detoured_reads(predicate, evidence):
        yield Objection(Kind.READ_FAILED, f"{describe(read, evidence)} {detour}", read.seq)


def unfinished_reload(predicate: Predicate | None, evidence: Evidence) -> Request | None:
    """A list that is being fetched again lacks everything, so an absence says nothing until the reply has come."""
    reads = own_reads(predicate, evidence, lambda read: read.open and read.attribution is Attribution.ACTION)
    return reads[0] if reads and claims_something_gone(predicate) and not _found_on_page(predicate, evidence) else None


def _error_page_might_show(leaf: Claim, page: Request, evidence: Evidence) -> bool:
    """An error page keeps the site's navigation and echoes its address, and a debug page quotes the template."""
    if not isinstance(leaf, TextClaim):
        return (page.status or 0) >= 500
    if tells_of_failure(leaf.contains) or str(page.status) in leaf.contains:
        return False
    was_there = (
        evidence.before is not None
        and page.seq > evidence.since
        and leaf.judge_reading(evidence.before, evidence).truth
    )
    return (page.status or 0) >= 500 or bool(was_there) or leaf.contains.casefold() in path_of(page.url).casefold()


def _possible_crashes(predicate: Predicate | None, evidence: Evidence, arrived: bool) -> Iterator[Objection]:
    """A crash takes content away and leaves the address, so it can meet a claim of absence or of a route."""
    for log in evidence.logs if evidence.acted and (arrived or claims_something_gone(predicate)) else ():
        # An error boundary catches what was thrown, and only logs it.
        thrown = log.uncaught or (log.level == "error" and _PROGRAM_ERROR.search(log.text))
        if thrown and _is_own_surprise(log, predicate, evidence):
            yield Objection(Kind.MAY_HAVE_CRASHED, describe_log(log), log.seq)


def _thrown_before_writing(predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    """A handler that shows its message and then throws never gets as far as its write."""
    if not (evidence.threw_after_change and predicate and predicate.overall_grade() is Grade.PRESENCE):
        return
    thrown = [log for log in evidence.logs if log.uncaught and _is_own_surprise(log, predicate, evidence)]
    if thrown and evidence.acted and not own_writes(predicate, evidence) and not shows_a_failure(predicate, evidence):
        yield Objection(Kind.MAY_HAVE_CRASHED, f"{describe_log(thrown[0])}, with nothing written", thrown[0].seq)


def _page_faults(predicate: Predicate | None, evidence: Evidence, arrived: bool) -> Iterator[Objection]:
    """How the page that the window ends on failed to load or to start."""
    for failure in evidence.load_failures:
        if is_unexcused(failure, predicate, evidence):
            on_the_way = arrived and failure.seq > evidence.since
            yield Objection(
                Kind.ARRIVED_BROKEN if on_the_way else Kind.LOAD_FAILED, describe(failure, evidence), failure.seq
            )
    if not arrived:
        return
    if slip := SLIP_IN_PATH.search(endpoint_of(path_of(evidence.app_url))):
        yield Objection(Kind.LOAD_FAILED, f"the new page has {slip[1]} in its address")
    if evidence.error_heading:
        yield Objection(Kind.LOAD_FAILED, f"the new page says {show(evidence.error_heading)}")
    # A server that answers every path with the app's page does so for a missing script too.
    for script in in_window(evidence):
        if (
            script.resource_type == "Script"
            and "html" in script.content_type
            and is_unexcused(script, predicate, evidence)
        ):
            yield Objection(Kind.ARRIVED_BROKEN, f"{describe(script, evidence)} is a page, not a script", script.seq)
    # A client-side router fetches the new page from the address that it then shows.
    here = endpoint_of(evidence.app_url)
    fetched = [r for r in in_window(evidence) if r.method == "GET" and endpoint_of(r.url) == here and r.status]
    if fetched and not fetched[-1].ok and is_unexcused(fetched[-1], predicate, evidence):
        yield Objection(Kind.ARRIVED_BROKEN, describe(fetched[-1], evidence), fetched[-1].seq)
    for log in evidence.logs:
        if log.uncaught and _is_own_surprise(log, predicate, evidence):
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


def _is_own_surprise(log: Log, predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether the error came from the app's own code in this window, and the claim does not expect it."""
    if log.seq <= evidence.since or _is_expected(log, predicate):
        return False
    # Leaving a view cancels its requests, and a cancelled request has not failed.
    if log.attribution not in OWN_WORK or log.text.startswith("AbortError"):
        return False
    hosts = {site_of(host_of(site.url)) for site in log.stack if site.url.startswith("http")}
    return not hosts or site_of(host_of(evidence.app_url)) in hosts


def _is_expected(log: Log, predicate: Predicate | None) -> bool:
    return any(
        positive != leaf.absent and leaf.level in (None, "error") and (leaf.contains or "") in log.text
        for leaf, positive in signed_leaves(predicate)
        if isinstance(leaf, ConsoleClaim) and (leaf.level or leaf.contains)
    )


def _found_on_page(predicate: Predicate | None, evidence: Evidence) -> list[Claim]:
    """The parts of the claim that hold because of what the page shows or keeps now, and not for the lack of it."""
    now = replace(evidence, during=())
    return [
        leaf
        for leaf, positive in signed_leaves(predicate)
        if leaf.needs_content(positive)
        and not (isinstance(leaf, TextClaim) and leaf.is_an_old_label(evidence))
        and (replace(leaf, transient=False) if isinstance(leaf, PageClaim) else leaf).judge(now).truth is positive
    ]
