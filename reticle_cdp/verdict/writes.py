"""Contradictions that turn on the action's writes."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from .. import protocols
from ..claims.claim import signed_leaves
from ..claims.requests import describe, failed, own_writes, reports_failure, retries, succeeded
from ..claims.values import show
from ..model.proof.events import Ending, Request
from ..model.proof.evidence import Evidence
from ..model.proof.verdicts import ContradictionKind as Kind
from ..predicates import Predicate
from ..predicates.signal import SignalClaim
from .asserting import claims_on, is_asserted, shows_a_failure
from .detours import detour_of, is_form_page
from .shape import holds_on_any_page

_OFFLINE = "net::ERR_INTERNET_DISCONNECTED"
_RENEWAL = re.compile(
    r"/(?:(?:auth|token|jwt|session)/refresh|refresh[-_]?token|auth/session)/?(?:\?|$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Objection:
    """A contradiction before it is worded: `counter` is what was seen, and `seq` the record that shows it."""

    kind: Kind
    counter: str
    seq: int | None = None


def judged_writes(predicate: Predicate | None, evidence: Evidence) -> list[Request]:
    """A load routinely gets a 401 or sends a thing twice; so with no action, only failed and named writes count."""
    writes = own_writes(predicate, evidence)
    if evidence.acted:
        signed_out = all(_is_a_visitors_renewal(write, evidence) for write in writes)
        return [write for write in writes if not signed_out or claims_on(write, predicate)]
    urls = {
        write.url
        for write in writes
        if failed(write) or (write.ok and reports_failure(write)) or claims_on(write, predicate)
    }
    return [write for write in writes if write.url in urls]


def _is_a_visitors_renewal(write: Request, evidence: Evidence) -> bool:
    """Following a link is a load too, and the new page may begin by asking whether anyone is signed in."""
    return (
        write.status == 401
        and write.born > evidence.since
        and not write.authorized
        and bool(_RENEWAL.search(write.url))
    )


def write_objections(writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    claimed_signals = {
        leaf.name for leaf, positive in signed_leaves(predicate) if positive and isinstance(leaf, SignalClaim)
    }
    fired = [s.name for s in evidence.signals if s.seq > evidence.since and claimed_signals & {None, s.name}]
    for write in writes:
        objection = fault_of(write, writes, predicate, evidence)
        if objection:
            yield objection
            if fired and objection.kind in (Kind.REQUEST_FAILED, Kind.FAILURE_IN_OK_RESPONSE):
                yield Objection(
                    Kind.SIGNAL_CONTRADICTED, f"signal {show(fired[0])} fired, but {objection.counter}", write.seq
                )
        elif write.open and not (write.streaming and write.status is not None):
            yield Objection(Kind.NEVER_SETTLED, f"{describe(write, evidence)} at the deadline", write.seq)
        elif write.ok and is_form_page(write) and holds_on_any_page(predicate):
            yield Objection(
                Kind.ANSWERED_BY_FORM,
                f"{describe(write, evidence)} ended in a sign-in page or a rejected form",
                write.seq,
            )
    if len(writes) > 1 or (writes and len(protocols.call_of(writes[0]).parts) > 1):
        yield from _duplicates(writes, predicate, evidence)
        yield from _twins(writes, predicate, evidence)


def fault_of(
    write: Request, writes: list[Request], predicate: Predicate | None, evidence: Evidence
) -> Objection | None:
    """How the write went wrong, unless the claim asserts that or a later write made it good."""
    name = describe(write, evidence)
    if failed(write):
        # Where the caller staged the failure and claims its message, the app has done nothing wrong.
        staged = (write.mocked or write.error == _OFFLINE) and shows_a_failure(predicate, evidence)
        objection = Objection(Kind.UNSIGNALLED if staged else Kind.REQUEST_FAILED, name, write.seq)
    elif write.ok and (failures := protocols.reply_to(write).failures):
        failure = min(failures, key=lambda one: one.suspected)
        # An app may put the rejection in words of its own.
        in_doubt = failure.suspected or shows_a_failure(predicate, evidence) or _was_typed_on(write, writes)
        kind = Kind.UNSIGNALLED if in_doubt else Kind.FAILURE_IN_OK_RESPONSE
        objection = Objection(kind, f"{name} answered {show(failure.fields)}", write.seq)
    elif write.ok and (detour := detour_of(write, predicate, evidence)):
        objection = Objection(Kind.UNSIGNALLED, f"{name} {detour}", write.seq)
    elif not write.ok and (write.status is not None or write.ending is not None):
        objection = Objection(
            Kind.NEVER_SETTLED if write.ending is Ending.ABANDONED else Kind.UNSIGNALLED, name, write.seq
        )
    else:
        return None
    if is_asserted(write, predicate, evidence):
        return None
    if not _is_made_good(write, writes, evidence):
        return objection
    differences = [protocols.doubtful_difference(retry, write) for retry in retries(write, writes)]
    if differences and all(differences):
        counter = f"{objection.counter}, and what was sent next has another {show(differences[0])}"
        return Objection(Kind.UNSIGNALLED, counter, write.seq)
    return None


def _was_typed_on(write: Request, writes: list[Request]) -> bool:
    """A check at each key rejects the half-typed value, and then accepts the whole."""
    return any(later.seq > write.seq and succeeded(later) and protocols.continues(later, write) for later in writes)


def _is_made_good(write: Request, writes: list[Request], evidence: Evidence) -> bool:
    if write.ending is Ending.ABORTED:
        # The page dropped it for a newer one, as a search box or an autosave does.
        successors = [other for other in writes if other.seq > write.seq and protocols.supersedes(other, write)]
    else:
        successors = retries(write, writes)
    if successors and protocols.reply_to(write).handshake:
        return True
    # While a retry is open the outcome is not known yet, and that retry is itself judged.
    if any(other.open or succeeded(other) for other in successors):
        return True
    # Sent again with its text, a persisted operation may prove to have been a query all along.
    return not all(map(protocols.writes, retries(write, (r for r in evidence.requests if r.method == write.method))))


def _duplicates(writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    marks: dict[int, list[Hashable]] = {}
    latest: dict[Hashable, Request] = {}
    for write in filter(succeeded, writes):
        # A reply can give state to the next request of its operation, so compare with the previous one only.
        before = latest.get(operation := protocols.operation_of(write))
        marks[write.seq] = (
            marks[before.seq] if before and protocols.repeats(write, before) else protocols.written_by(write)
        )
        latest[operation] = write
    times = Counter(mark for written in marks.values() for mark in written)
    repeated = {mark: write for write in writes for mark in marks.get(write.seq, ()) if times[mark] > 1}
    for mark, write in repeated.items():
        # A count is of requests, so it says nothing of a repeat inside one batch.
        counted = marks[write.seq].count(mark) == 1
        if not any((counted and claim.count is not None) or claim.repeatable for claim in claims_on(write, predicate)):
            counter = f"{describe(write, evidence)} was sent {times[mark]} times with the same body"
            yield Objection(Kind.DUPLICATE_REQUEST, counter, write.seq)


def _twins(writes: list[Request], predicate: Predicate | None, evidence: Evidence) -> Iterator[Objection]:
    """A double submit in which the page makes up an id each time, or has cleared the form by the second."""
    first: dict[Hashable, Request] = {}
    previous = None
    for write in filter(succeeded, writes):
        twin = first.setdefault(protocols.identity_but_for_fresh_ids(write, evidence.draws), write)
        declared = any(claim.count is not None or claim.repeatable for claim in claims_on(write, predicate))
        blank = previous and write.method == "POST" and protocols.is_blank_copy(write, previous)
        if (blank or protocols.identity(twin) != protocols.identity(write)) and not declared:
            counter = (
                f"{describe(write, evidence)} was sent again with only {'a field emptied' if blank else 'a new id'}"
            )
            yield Objection(Kind.DUPLICATE_REQUEST, counter, write.seq)
            return
        previous = write
