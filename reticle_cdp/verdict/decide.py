"""The verdict rule: an ordered list of clauses, of which the first that applies decides."""

from collections.abc import Iterator

from msgspec.structs import replace

from ..claims.claim import leaves
from ..claims.outcome import Outcome, gap_in, undecided
from ..claims.requests import awaited_reads, describe, in_window, is_unread, own_writes
from ..model.proof.events import Request, Route
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.facts import Reading
from ..model.proof.records import Attribution
from ..model.proof.verdicts import ContradictionKind, Grade, Judgement, Reason, Tier
from ..predicates import Predicate
from ..predicates.route import RouteClaim, unmoved_from
from ..predicates.text import TextQuestion
from .asserting import claims_on
from .contradictions import as_contradiction, authors_of, find_contradictions, had_effect, predates_edit
from .health import unfinished_reload
from .interference import ENTANGLED, advice_on, interruption, is_entangled
from .questions import earliest_cursor, questions
from .shape import cannot_fail, declares_nothing, reads_page
from .unclaimed import mishaps
from .writes import Objection, fault_of, judged_writes

MOST_CONTRADICTIONS = 6
_WHOLE = dict.fromkeys(Channel, Coverage.OBSERVED)
_NOT_TRACED = (Attribution.ADOPTED, Attribution.UNTRACED, Attribution.UNLABELLED)
_NEXT_STEP = {
    Reason.CAPABILITY_ABSENT: "Claim what the network or the page shows instead.",
    Reason.INCONCLUSIVE: "Look at the page, then correct the call.",
    Reason.OBSERVATION_LOST: "List the sessions, and navigate back to the app.",
    Reason.ASSERTION_FAILED: "Mend the app, or the claim if it is the wrong one.",
    Reason.WINDOW_CLOSED_EARLY: "Raise timeout_ms, or wait for it with reticle_assert.",
    Reason.OUTCOME_PENDING: "Claim status: 202, then wait for the finished result with reticle_assert.",
    Reason.EVIDENCE_INCOMPLETE: "Let the page come to rest, then repeat the action.",
    Reason.ABSENCE_BLIND_SPOT: "Give a scope that leaves that part out, or allow its origin.",
    Reason.UNCLEAN_CAPTURE: "Narrow the claim, or reload and repeat the action.",
    Reason.OUTCOME_UNREAD: "Check the result by another channel, such as a fresh read.",
    Reason.UNSETTLED: "Raise timeout_ms.",
    Reason.ALREADY_TRUE: "Claim something that only the action can bring about.",
    Reason.NOTHING_DECLARED: "Declare the consequence to prove it.",
    Reason.VACUOUS_GRADE: "Claim something that a broken app would not do.",
}
_Clause = tuple[Reason, str, Objection | None]
_PRESENCE_ADVICE = "This proves presence only; add a net or state part to prove the effect."


def decide(predicate: Predicate | None, evidence: Evidence, *, contradictions: bool = True) -> Judgement:
    """The verdict if the window closed now."""
    writes = judged_writes(predicate, evidence) if contradictions else []
    outcome = _outcome(predicate, writes, evidence)
    objections = find_contradictions(predicate, outcome, writes, evidence) if contradictions else []
    reason, why, objection = next(_clauses(predicate, evidence, outcome, writes, objections))
    grade, passed = predicate.overall_grade() if predicate else Grade.NONE, reason is Reason.PROVED
    found = tuple(dict.fromkeys((objection.kind, objection.counter) for objection in objections))[:MOST_CONTRADICTIONS]
    gap = _lost_requests(predicate, evidence)
    blamed = reason is Reason.ASSERTION_FAILED
    return Judgement(
        reason=reason,
        because=why.rstrip(".") + ".",
        held=outcome.truth is True
        and predicate is not None
        and reason not in (Reason.INCONCLUSIVE, Reason.OBSERVATION_LOST),
        evidence=outcome.said[:10],
        expected=None if passed or predicate is None else predicate.in_words(),
        observed="; ".join(outcome.said[:3]) if outcome.truth is False else None,
        contradictions=tuple(as_contradiction(Objection(*pair)) for pair in found),
        grade=grade,
        causal=not evidence.escaped and all(request.asset for request in in_window(evidence, *_NOT_TRACED)),
        unclean_loss=(outcome.loss or (gap and gap.loss) or Coverage.OTHER)
        if reason is Reason.UNCLEAN_CAPTURE
        else None,
        advice=(_PRESENCE_ADVICE if grade is Grade.PRESENCE else None)
        if passed
        else advice_on(evidence)
        if why == ENTANGLED
        else _advice(reason, objection, outcome),
        culprits=(*(outcome.witnesses if blamed else ()), *(f.seq for f in (objection, *objections) if f and f.seq)),
        final=(blamed and outcome.firm)
        or evidence.loss is not None
        or why == ENTANGLED
        or _unanswerable(outcome, evidence),
    )


def _unanswerable(outcome: Outcome, evidence: Evidence) -> bool:
    return evidence.obstacle is not None or (evidence.settled and Reason.INCONCLUSIVE in outcome.doubts)


def _advice(reason: Reason, objection: Objection | None, outcome: Outcome) -> str:
    return (
        as_contradiction(objection).detail
        if objection
        else (reason in outcome.doubts and outcome.advice) or _NEXT_STEP[reason]
    )


def _outcome(predicate: Predicate | None, writes: list[Request], evidence: Evidence) -> Outcome:
    if predicate is None:
        return Outcome(True, ())
    outcome = predicate.judge(evidence)
    if outcome.truth is not False or outcome.doubts:
        return outcome
    if outcome.witnesses and all(predates_edit((seq,), evidence) for seq in outcome.witnesses):
        return Outcome(None, outcome.said, witnesses=outcome.witnesses)
    if outcome.firm:
        return outcome
    if hindrance := evidence.hindrance or interruption(evidence):
        return undecided(
            Reason.EVIDENCE_INCOMPLETE, f"{outcome.said[0]}, but {hindrance.what}", advice=hindrance.advice
        )
    if evidence.popups and any(map(reads_page, leaves(predicate))):
        why = f"{outcome.said[0]}, and session {evidence.popups[0]} opened"
        return undecided(Reason.INCONCLUSIVE, why, advice="Assert in the new session.")
    # What has not happened yet may be waiting on a reply.
    if still_open := awaited_reads(evidence):
        return undecided(Reason.WINDOW_CLOSED_EARLY, f"{outcome.said[0]}, with {describe(still_open[0], evidence)}")
    if accepted := [write for write in writes if write.status == 202]:
        return undecided(
            Reason.OUTCOME_PENDING, f"{outcome.said[0]}, and {describe(accepted[0], evidence)} only accepted the work"
        )
    return outcome


def _clauses(
    predicate: Predicate | None,
    evidence: Evidence,
    outcome: Outcome,
    writes: list[Request],
    objections: list[Objection],
) -> Iterator[_Clause]:
    def doubt(reason: Reason) -> Iterator[_Clause]:
        if reason in outcome.doubts:
            yield reason, f"Could not tell: {outcome.doubts[reason]}", None

    def contradiction(tier: Tier, reason: Reason) -> Iterator[_Clause]:
        lead = "The claim held, but" if outcome.truth and outcome.said else "In the window,"
        return ((reason, f"{lead} {f.counter}", f) for f in objections if f.kind.tier is tier)

    # A page that is gone or was never driven leaves every question unanswered, which says nothing of the claim.
    if evidence.obstacle:
        yield Reason.INCONCLUSIVE, evidence.obstacle, None
    if evidence.error_page:
        yield from contradiction(Tier.NO, Reason.CONTRADICTED)
    if evidence.loss:
        yield Reason.OBSERVATION_LOST, evidence.loss, None
    # The page runs outdated code, so neither result counts. A build error is reported instead, as it says more.
    if evidence.outdated and not evidence.build_error:
        yield Reason.EVIDENCE_INCOMPLETE, evidence.outdated, None
    if is_entangled(predicate, evidence):
        yield Reason.EVIDENCE_INCOMPLETE, ENTANGLED, None
    yield from doubt(Reason.CAPABILITY_ABSENT)
    yield from doubt(Reason.INCONCLUSIVE)
    hard = [objection.counter for objection in objections if objection.kind.tier is Tier.NO]
    if evidence.cut_short and not hard and not (outcome.truth is False and outcome.firm):
        yield Reason.WINDOW_CLOSED_EARLY, evidence.cut_short, None
    if outcome.truth is False:
        beside = [counter for counter in hard[:1] if counter not in outcome.said[0]]
        yield Reason.ASSERTION_FAILED, "The claim failed: " + ", and ".join((outcome.said[0], *beside)), None
    yield from contradiction(Tier.NO, Reason.CONTRADICTED)
    yield from doubt(Reason.WINDOW_CLOSED_EARLY)
    if outcome.truth and (read := unfinished_reload(predicate, evidence)):
        yield Reason.WINDOW_CLOSED_EARLY, f"{outcome.said[0]}, but {describe(read, evidence)}", None
    yield from doubt(Reason.OUTCOME_PENDING)
    for write in writes:
        if write.status == 202 and not any(claim.status == 202 for claim in claims_on(write, predicate)):
            yield Reason.OUTCOME_PENDING, f"{describe(write, evidence)} only accepted the work", None
    yield from contradiction(Tier.UNKNOWN, Reason.EVIDENCE_INCOMPLETE)
    yield from doubt(Reason.EVIDENCE_INCOMPLETE)
    yield from _doubtful_failures(predicate, writes, evidence)
    yield from doubt(Reason.ABSENCE_BLIND_SPOT)
    yield from doubt(Reason.UNCLEAN_CAPTURE)
    # With no action, it is no loss to have missed the writes from before we attached.
    if (gap := _lost_requests(predicate, evidence)) and (evidence.acted or gap.loss is not Coverage.BLIND_SPOT):
        yield Reason.UNCLEAN_CAPTURE, f"Could not tell: {gap.said[0]}", None
    yield from doubt(Reason.OUTCOME_UNREAD)
    # A service worker's write as a rule relays one of the page's, whose reply is read.
    older = [write for write in own_writes(predicate, evidence, Attribution.DOUBTFUL) if not write.via_service_worker]
    for write in (*writes, *older):
        if is_unread(write):
            yield Reason.OUTCOME_UNREAD, f"The reply to {describe(write, evidence)} could not be read", None
    yield from doubt(Reason.UNSETTLED)
    if predicate is None or declares_nothing(predicate):
        if not evidence.settled:
            yield Reason.UNSETTLED, "The page was still working at the deadline", None
        # Only time ties the server's log to the action, so it casts no doubt on it.
        for clause in contradiction(Tier.ADVISORY, Reason.EVIDENCE_INCOMPLETE):
            if clause[2] and clause[2].kind is not ContradictionKind.SERVER_ERROR:
                yield clause
        for mishap in mishaps(evidence):
            yield Reason.EVIDENCE_INCOMPLETE, f"Nothing was declared, and the action met with {mishap.counter}", mishap
        yield Reason.NOTHING_DECLARED, "Nothing went wrong, but nothing was declared", None
    elif outcome.truth is None:
        yield Reason.INCONCLUSIVE, f"Could not tell: {outcome.said[0]}", None
    elif _already_true(predicate, evidence):
        yield Reason.ALREADY_TRUE, f"It was so before the action: {outcome.said[0]}", None
    elif cannot_fail(predicate):
        yield Reason.VACUOUS_GRADE, "No page could make this claim false", None
    elif evidence.before is not None and not evidence.settled:
        yield Reason.UNSETTLED, "The claim held, but the action was still working at the deadline", None
    else:
        yield Reason.PROVED, f"The claim held: {outcome.said[0]}", None


def _lost_requests(predicate: Predicate | None, evidence: Evidence) -> Outcome | None:
    """Any of them may have failed. Reads count only in an action's own window, since polls fill a longer one."""
    is_actions = evidence.before is not None and earliest_cursor(predicate, evidence.since) == evidence.since
    return gap_in(evidence, (Channel.WRITES, Channel.READS) if is_actions else (Channel.WRITES,))


def _doubtful_failures(predicate: Predicate | None, writes: list[Request], evidence: Evidence) -> Iterator[_Clause]:
    doubtful = own_writes(predicate, evidence, Attribution.DOUBTFUL)
    for write in doubtful:
        objection = fault_of(write, writes + doubtful, predicate, evidence)
        unanswered = not evidence.settled or (write.via_service_worker and write.status is None)
        if objection or (write.open and evidence.acted and unanswered):
            counter = objection.counter if objection else describe(write, evidence)
            sender = "a service or shared worker" if write.via_service_worker else "work that began before the action"
            yield Reason.EVIDENCE_INCOMPLETE, f"{counter}, sent by {sender}", None


def _already_true(predicate: Predicate, evidence: Evidence) -> bool:
    was = unmoved_from(evidence)
    at = any(isinstance(leaf, RouteClaim) and (leaf.pathname or leaf.contains) for leaf in leaves(predicate) if was)
    if evidence.before is None or not (at or any(map(reads_page, leaves(predicate)))):
        return False
    # What we could not see beforehand must not make the action look like the cause.
    idle = {key: question.when_idle for key, question in questions(predicate).items() if question.when_idle}
    seen = _without_blind_spots(evidence.before) | idle
    # A draft is not yet the comment that is to be posted, nor is the first toast the second.
    seen = {key: fact for key, fact in seen.items() if not (fact.draft or _is_shown_anew(key, predicate, evidence))}
    # If the action had an effect, `unchanged` is a real result. Leaving `before` out stops it from holding here.
    before = None if had_effect(evidence) else seen
    routes = (Route(seq=1, url=was),) if was and at else ()
    then = Evidence(coverage=_WHOLE, settled=True, quiet_ms=float("inf"), before=before, after=seen, routes=routes)
    outcome = predicate.judge(then)
    return outcome.truth is True or Reason.UNCLEAN_CAPTURE in outcome.doubts


def _is_shown_anew(key: str, predicate: Predicate, evidence: Evidence) -> bool:
    was, now = (evidence.before or {}).get(key), evidence.after.get(key)
    if not (was and now and was.found and now.found and isinstance(questions(predicate).get(key), TextQuestion)):
        return False
    # A toast that fades in has no author, so the action's own write speaks for it.
    authors = authors_of(key, evidence) or ({"action"} if own_writes(predicate, evidence) else set())
    by_action = authors == {"action"} or evidence.document_began > evidence.since
    return by_action and ((now.value or 0) > (was.value or 0) or (was.label and not now.label))


def claim_is_met(predicate: Predicate | None, evidence: Evidence) -> bool:
    """Whether there is nothing more to wait for: on what has been seen, the claim is true once the action settles."""
    if predicate is None:
        return True
    plain = replace(
        evidence,
        settled=True,
        quiet_ms=float("inf"),
        coverage=_WHOLE,
        requests=tuple(request for request in evidence.requests if request.attribution.counts),
        logs=tuple(log for log in evidence.logs if log.attribution.counts),
        after=_without_blind_spots(evidence.after),
    )
    return predicate.judge(plain).truth is True


def _without_blind_spots(reading: Reading) -> Reading:
    return {key: replace(fact, blind=False) for key, fact in reading.items()}
