"""The action's own reads that went wrong. A page may do without a read, so none of this can give a `no`."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from math import inf

from .. import protocols
from ..claims.claim import leaves
from ..claims.requests import failed, in_window, is_ignored, is_own, is_write, own_writes, retries, succeeded
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.proof.records import Attribution
from ..model.support.hosts import endpoint_of
from ..predicates import Predicate
from ..predicates.download import DownloadClaim
from ..predicates.text import TextClaim
from .asserting import claims_on, is_asserted
from .detours import detour_of, is_sign_out
from .shape import claims_something_gone, declares_nothing

# An error reply is short. Fetching every long one would slow each action that loads data.
LONGEST_ERROR_REPLY = 2000
QUICK_REPLY, RUNAWAY_READS = 0.04, 15
_EMPTY = re.compile(r"(?:^|have )(?:no|0) \w|\b(?:nothing|empty)\b", re.IGNORECASE)


def own_reads(
    predicate: Predicate | None,
    evidence: Evidence,
    wanted: Callable[[Request], bool],
    kinds: tuple[str, ...] = ("Fetch", "XHR", "EventSource"),
) -> list[Request]:
    """Those that are `wanted`. That is asked first, since it is cheaper than telling a read from a write."""
    reads = [
        request
        for request in (in_window(evidence) if evidence.acted else ())
        if wanted(request)
        and request.resource_type in kinds
        and request.attribution is not Attribution.RENEWING
        and not is_write(request, evidence, predicate)
    ]
    return [] if reads and declares_nothing(predicate) else reads


def may_hide_failure(read: Request) -> bool:
    """Whether its body is worth fetching, to see if it reports a failure under a good status."""
    length = read.headers.get("content-length", "")
    is_short = length.isdecimal() and int(length) <= LONGEST_ERROR_REPLY
    is_telling = "json" in read.content_type and (is_short or read.method == "POST")
    return read.ok and (is_telling or "html" in read.content_type)


def failed_reads(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """Those that failed outright, and that were neither made good nor asserted."""
    # A 405 is how a write looks that lacks its method.
    reads = own_reads(predicate, evidence, lambda r: failed(r) or r.status == 405 or _answered_only_an_error(r))
    # The page's own document has rules of its own, so this finds those of its frames.
    reads += own_reads(predicate, evidence, lambda r: failed(r) and r.seq > evidence.document_began, ("Document",))
    return [read for read in reads if is_unexcused(read, predicate, evidence)]


def detoured_reads(predicate: Predicate | None, evidence: Evidence) -> Iterator[tuple[Request, str]]:
    """Those that got a page in place of their data, each with how. A claim of that type means it."""
    for read in own_reads(predicate, evidence, lambda read: read.ok and "html" in read.content_type):
        detour = detour_of(read, predicate, evidence)
        meant = detour and any(claim.content_type for claim in claims_on(read, predicate))
        if detour and not meant and is_unexcused(read, predicate, evidence):
            yield read, detour


def named_refusals(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """A `net` part with no status is met by a 404 too, which its author hardly meant."""
    return [read for read in _refused(predicate, evidence) if claims_on(read, predicate)]


def refused_reads(predicate: Predicate | None, evidence: Evidence, *, arrived: bool) -> list[Request]:
    """Apps expect many a 4xx, so one counts only where the claim may rest on what that read was to bring."""
    if not (refused := _refused(predicate, evidence)):
        return []
    downloads = any(isinstance(leaf, DownloadClaim) for leaf in leaves(predicate))
    needs_data = arrived or claims_something_gone(predicate)
    # A visitor gets these as a rule, but not one whose write has just been accepted.
    signed_in = not arrived and any(w.ok and not is_sign_out(w) for w in own_writes(predicate, evidence))
    return [read for read in refused if downloads or (needs_data and (signed_in or read.status not in (401, 403)))]


def reads_behind_an_empty_state(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """A list also says that it is empty when its read has gone wrong, even as the page loads."""
    return [
        read
        for read in in_window(evidence)
        if (failed(read) or read.status in (400, 422))
        and read.resource_type in ("Fetch", "XHR")
        and any(
            isinstance(leaf, TextClaim) and not leaf.absent and _EMPTY.search(leaf.contains)
            for leaf in leaves(predicate)
        )
        and not is_write(read, evidence, predicate)
        and is_unexcused(read, predicate, evidence)
    ]


def _refused(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    reads = own_reads(predicate, evidence, lambda read: (read.status or 0) >= 400)
    if not reads:
        return []
    # A record that has just been deleted is meant to be missing.
    deleted = {write.url for write in in_window(evidence) if write.method == "DELETE" and write.ok}
    reads = [r for r in reads if r.status not in (404, 410) or deleted.isdisjoint((r.url, endpoint_of(r.url)))]
    return [read for read in reads if is_unexcused(read, predicate, evidence)]


def runaway_read(evidence: Evidence) -> Request | None:
    """One that is sent again as soon as it is answered, as by an effect that depends on its own result.

    A poll has a timer between its reads, and a long poll a slow reply.
    """
    renewing = in_window(evidence, Attribution.RENEWING) if evidence.acted else []
    quick = [
        r
        for r in renewing
        if r.method == "GET" and r.cause and not r.cause.chain and (r.ended_at or inf) < r.at + QUICK_REPLY
    ]
    times = Counter(read.url for read in quick)
    return next((read for read in quick if times[read.url] >= RUNAWAY_READS), None)


def is_unexcused(failure: Request, predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether the failure is the app's own, and has been neither made good nor asserted."""
    return (
        is_own(failure, predicate, evidence)
        and not is_ignored(failure, evidence, predicate)
        and not any(map(succeeded, retries(failure, evidence.requests)))
        and not is_asserted(failure, predicate, evidence)
    )


def _answered_only_an_error(read: Request) -> bool:
    """This is how GraphQL and many JSON APIs say 500. Data beside errors is a partial answer, unless a flag says no."""
    if not (reply := protocols.reply_to(read)).failures:
        return False
    data = [view.get("data") for view in reply.views if isinstance(view, dict)]
    has_data = any(any(one.values()) if isinstance(one, dict) else one for one in data)
    sure = [failure for failure in reply.failures if not failure.suspected]
    flagged = any(value is False for failure in sure for value in failure.fields.values())
    return read.ok and bool(sure) and (flagged or not has_data)
