"""A request was sent, and was answered in a given way."""

from typing import Any, ClassVar

from .. import protocols
from ..claims.claim import Address, Count
from ..claims.containing import contains, mismatch_in
from ..claims.events import EventClaim, allowing_for_more, with_doubtful
from ..claims.outcome import Outcome, undecided
from ..claims.requests import addresses, channels_for, describe, in_window, is_write, picked_by, retries
from ..claims.values import count_fits, exceeds
from ..model.matchers import check_count, check_matcher
from ..model.proof.events import Ending, Request
from ..model.proof.evidence import Evidence
from ..model.proof.verdicts import Grade, Reason
from ..model.support.hosts import endpoint_of
from ..model.support.printing import clip


class NetClaim(EventClaim, tag="net"):
    grammar = "{method,urlContains,status,ok,count (exact),bodyContains,bodyMatches,requestBodyMatches:{'a.b':1}}"
    grade = Grade.NET
    aliases: ClassVar[dict[str, str]] = {"url": "urlContains"}

    method: str | None = None
    url_contains: str | None = None
    status: int | None = None
    ok: bool | None = None
    count: Count = None
    body_contains: str | None = None
    body_matches: dict[str, Any] | None = None
    request_body_contains: str | None = None
    request_body_matches: dict[str, Any] | None = None
    repeatable: bool = False
    content_type: str | None = None

    def __post_init__(self) -> None:
        check_count(self.count)
        check_matcher([*(self.body_matches or {}).values(), *(self.request_body_matches or {}).values()])

    def requests(self) -> list[Address]:
        return [(self.method, self.url_contains)]

    def bodies(self) -> list[Address]:
        return self.requests() if needs_body(self) else []

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        since = evidence.since if self.since is None else self.since
        named = picked_by(self.method, self.url_contains, since, evidence)
        outcome = with_doubtful(
            named, lambda requests: _judge(self, requests, evidence), lambda r: describe(r, evidence)
        )
        return allowing_for_more(outcome, evidence, channels_for(self.method), self.count)


def needs_body(claim: NetClaim) -> bool:
    return claim.body_contains is not None or claim.body_matches is not None


def needs_request_body(claim: NetClaim) -> bool:
    return claim.request_body_contains is not None or claim.request_body_matches is not None


def selects(claim: NetClaim, request: Request) -> bool:
    return addresses(request, claim.method, claim.url_contains) and _request_fault(claim, request) is None


def _judge(claim: NetClaim, named: list[Request], evidence: Evidence) -> Outcome:
    named = [request for request in named if _is_counted(request, claim, named, evidence)]
    unsure = [r for r in named if r.request_body_unread and needs_request_body(claim)]
    selected = [r for r in named if r not in unsure and _request_fault(claim, r) is None]
    replies = [judge_reply(claim, request, evidence) for request in selected]
    met = [reply for reply in replies if reply.truth]
    if claim.count is None and met:
        return met[0]
    witnesses = tuple(request.seq for request in selected)
    if claim.count is not None:
        lasting = [r for r in selected if r.status != 401 and (not r.open or is_write(r, evidence, claim))]
        # /api/orders is also in /api/orders/7/confirm, which its author may not have thought of.
        exact = [r for r in lasting if endpoint_of(r.url).endswith(claim.url_contains or "")]
        if exact and exceeds(len(lasting), claim.count) and count_fits(len(exact), claim.count):
            why = f"{_tally(selected, evidence)}, of which only {len(exact)} went to that very address"
            return undecided(Reason.INCONCLUSIVE, why, advice="Count them all, or narrow the claim by its body.")
        if exceeds(len(lasting), claim.count) and not any(r.open for r in lasting):
            return Outcome(False, (_tally(selected, evidence),), firm=True, witnesses=witnesses[::-1])
        for request, reply in zip(selected, replies, strict=True):
            if reply.truth is False and request in lasting:
                return reply
        if exceeds(len(lasting), claim.count):
            return Outcome(False, (_tally(selected, evidence),), witnesses=witnesses[::-1])
    if waiting := [reply for reply in replies if reply.truth is None]:
        return waiting[0]
    if unsure:
        return undecided(Reason.OUTCOME_UNREAD, f"the body sent with {describe(unsure[0], evidence)} could not be read")
    if len(met) < len(replies):
        return Outcome(False, next(r.said for r in reversed(replies) if not r.truth), witnesses=witnesses)
    if selected:
        return Outcome(count_fits(len(selected), claim.count), (_tally(selected, evidence),), witnesses=witnesses)
    return Outcome(
        count_fits(0, claim.count), (_nothing(claim, named, evidence),), witnesses=tuple(r.seq for r in named)
    )


def _is_counted(request: Request, claim: NetClaim, named: list[Request], evidence: Evidence) -> bool:
    if request.ending is Ending.ABORTED and not is_write(request, evidence, claim):
        return False
    if request.body and protocols.reply_to(request).handshake:
        return not retries(request, named)
    return request.status != 401 or not any(retry.ok for retry in retries(request, named))


def _request_fault(claim: NetClaim, request: Request) -> str | None:
    if not needs_request_body(claim):
        return None
    body, wanted, views = request.request_body or "", claim.request_body_contains, protocols.call_of(request).views
    if wanted is not None and not contains(wanted, body, request.request_type, views):
        return f"it sent {clip(body) or 'no body'}"
    fault = mismatch_in(views, claim.request_body_matches or {})
    return fault and f"in what it sent, {fault}"


def judge_reply(claim: NetClaim, request: Request, evidence: Evidence) -> Outcome:
    name = describe(request, evidence)

    def decided(fault: str | None) -> Outcome:
        said = f"{name}, but {fault}" if fault else name
        return Outcome(fault is None, (said,), firm=True, witnesses=(request.seq,))

    if request.open and (request.status is None or (needs_body(claim) and not _is_met_so_far(claim, request))):
        return undecided(
            Reason.WINDOW_CLOSED_EARLY, f"{name.removesuffix(' still open')} was still open at the deadline"
        )
    asks_of_reply = needs_body(claim) or (claim.status, claim.ok, claim.content_type) != (None, None, None)
    never_answered = request.ending is Ending.ABANDONED and request.status is None
    if never_answered and asks_of_reply and claim.status not in request.hops:
        return undecided(Reason.OUTCOME_UNREAD, f"{name}: its page went away before the reply")
    if claim.status is not None and claim.status not in (*request.hops, request.status):
        return decided(f"{claim.status} was expected")
    if claim.ok is not None and request.ok != claim.ok:
        return decided("a success was expected" if claim.ok else "a failure was expected")
    if claim.content_type is not None and claim.content_type.lower() not in request.content_type:
        return decided(f"its type is {request.content_type or 'missing'}")
    if not needs_body(claim):
        return decided(None)
    if request.body is None and request.status is not None:
        return undecided(Reason.OUTCOME_UNREAD, f"the reply to {name} could not be read")
    fault = _reply_fault(claim, request)
    if fault and claim.body_matches and request.body and protocols.reply_to(request).unread:
        return undecided(Reason.OUTCOME_UNREAD, f"the reply to {name} could not be decoded")
    if fault and request.ending is None:
        return undecided(Reason.WINDOW_CLOSED_EARLY, f"{name} was still streaming at the deadline")
    return decided(fault)


def _is_met_so_far(claim: NetClaim, request: Request) -> bool:
    return request.streaming and request.body is not None and _reply_fault(claim, request) is None


def _reply_fault(claim: NetClaim, request: Request) -> str | None:
    body, views = request.body or "", protocols.reply_to(request).views
    if claim.body_contains is not None and not contains(claim.body_contains, body, request.content_type, views):
        return f"its reply is {clip(body) or 'empty'}"
    fault = mismatch_in(views, claim.body_matches or {})
    return fault and f"in its reply, {fault}"


def _tally(requests: list[Request], evidence: Evidence) -> str:
    names = list(dict.fromkeys(describe(request, evidence) for request in requests))
    times = {1: "once", 2: "twice"}.get(len(requests), f"({len(requests)} times)")
    return f"{names[0]} {times}" if len(names) == 1 else f"{len(requests)} requests: {', '.join(names[:4])}"


def _nothing(claim: NetClaim, named: list[Request], evidence: Evidence) -> str:
    if named:
        return f"{describe(named[-1], evidence)}, but {_request_fault(claim, named[-1])}"
    said = f"no {claim.method.upper() if claim.method else 'request'} to {claim.url_contains or 'any URL'}"
    others = [describe(request, evidence) for request in in_window(evidence) if not request.asset][:3]
    return f"{said} (seen: {', '.join(others)})" if others and not count_fits(0, claim.count) else said
