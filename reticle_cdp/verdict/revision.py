"""Judges a verdict again in the light of later work. Live actions, steps and replays all use this."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from ..claims.claim import leaves
from ..claims.requests import is_own, is_write, succeeded
from ..model.proof.events import Log, Request, Route, Signal
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.records import Attribution, Record
from ..model.proof.verdicts import Judgement, Reason, Verified
from ..predicates import Predicate
from ..predicates.net import NetClaim, selects
from ..protocols import identity
from .decide import decide
from .settling import HORIZON, LONG_POLL

R = TypeVar("R", bound=Record)

# Two sends this many seconds apart came from two firings of a timer, so they are no double submit.
SHORTEST_BEAT = 0.25
# But a send this close to the reply to the one before was waiting for that reply, and not for a timer.
AT_ONCE = 0.1
_SEVERITY = {Verified.YES: 0, Verified.NO_FAULT: 0, Verified.UNKNOWN: 1, Verified.NO: 2}


@dataclass(frozen=True, kw_only=True)
class Sequel:
    """A window's records as they stand now, with the work that has come since its verdict."""

    requests: tuple[Request, ...] = ()
    logs: tuple[Log, ...] = ()
    signals: tuple[Signal, ...] = ()
    routes: tuple[Route, ...] = ()
    traced: frozenset[int] = frozenset()
    """The records that the page's label ties to the window's actions."""
    next_input: float = float("inf")
    """The cursor of the first input, navigation or edit after the window's own."""
    writes_lost: bool = False
    skips: tuple[int, ...] = ()
    """The cursors at which a replay fired timers early."""
    final: bool = False
    """No later look will follow, so a write that is still open has never settled."""


def late_requests(predicate: Predicate | None, first: Evidence, sequel: Sequel) -> list[Request]:
    """The action's requests that were still open at its verdict, or were sent after it."""
    judged = {request.seq: request for request in first.requests}
    awaited = {identity(request) for request in first.requests if request.open}
    claims = [leaf for leaf in leaves(predicate) if isinstance(leaf, NetClaim)]

    def is_relevant(request: Request) -> bool:
        if request.seq in judged:
            return judged[request.seq].open
        traced = request.seq in sequel.traced
        if is_write(request, first, predicate) and is_own(request, predicate, first):
            return traced or (first.acted and request.seq < sequel.next_input)
        return traced and (any(selects(claim, request) for claim in claims) or identity(request) in awaited)

    return [
        request
        for request in sequel.requests
        if request.attribution is not Attribution.BACKGROUND and is_relevant(request)
    ]


def judge_again(
    predicate: Predicate | None, first: Evidence, sequel: Sequel, *, contradictions: bool = True
) -> tuple[Judgement, Evidence]:
    """The page is not read again: later work may well have changed it, and that says nothing against the claim."""
    late = late_requests(predicate, first, sequel)
    unfinished = [r for r in late if sequel.final and r.open and not r.streaming and is_write(r, first, predicate)]
    ended = [r for r in late if not r.open and not _is_beat(r, late, predicate, first, sequel.skips)]
    requests = {request.seq: request for request in (*first.requests, *ended, *unfinished)}

    def joined(known: tuple[R, ...], current: tuple[R, ...]) -> tuple[R, ...]:
        seen = {record.seq for record in known}
        return known + tuple(record for record in current if record.seq in sequel.traced and record.seq not in seen)

    # A redirect that comes hard on the reply to a read that we stopped waiting for is that read's doing.
    replies = [r.ended_at for r in ended if r.ended_at and not is_write(r, first, predicate)]
    redirects = [
        route
        for route in sequel.routes
        if route.seq < sequel.next_input and any(0 <= route.at - at < HORIZON for at in replies)
    ]
    evidence = replace(
        first,
        routes=(*first.routes, *(route for route in redirects if route not in first.routes)),
        requests=tuple(requests[seq] for seq in sorted(requests)),
        logs=joined(first.logs, sequel.logs),
        signals=joined(first.signals, sequel.signals),
        settled=first.settled and not unfinished,
        coverage=first.coverage | ({Channel.WRITES: Coverage.BUFFER_LOSS} if sequel.writes_lost else {}),
    )
    return decide(predicate, evidence, contradictions=contradictions), evidence


def overturns(judgement: Judgement, was: Verified) -> bool:
    return _SEVERITY[judgement.verified] > _SEVERITY[was] and not only_advised(judgement)


def only_advised(judgement: Judgement) -> bool:
    """Whether a verdict is `unknown` only because of advisories, on an action with no claim."""
    found = judgement.contradictions
    return judgement.reason is Reason.EVIDENCE_INCOMPLETE and bool(found) and all(one.advisory for one in found)


def _is_beat(
    request: Request, late: list[Request], predicate: Predicate | None, first: Evidence, skips: Sequence[int]
) -> bool:
    """Whether it is a healthy repeat of a heartbeat, which must not be reported as a double submit."""

    def is_healthy(beat: Request) -> bool:
        return succeeded(beat) and not beat.open

    def paused_after(earlier: Request) -> bool:
        skipped = any(earlier.seq <= skip < request.seq for skip in skips)
        awaited = earlier.ended_at is not None and abs(request.at - earlier.ended_at) < AT_ONCE
        return skipped or request.at - earlier.at >= (LONG_POLL if awaited else SHORTEST_BEAT)

    if not is_healthy(request) or any(
        isinstance(leaf, NetClaim) and selects(leaf, request) for leaf in leaves(predicate)
    ):
        return False
    # A success that follows a failure makes it good, and so must be judged with it.
    previous = next((r for r in reversed(late) if r.seq < request.seq and identity(r) == identity(request)), None)
    return (
        previous is not None
        and is_healthy(previous)
        and (request.attribution is Attribution.RENEWING or paused_after(previous))
    )
