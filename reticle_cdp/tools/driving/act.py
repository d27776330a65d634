"""reticle_act, with and without steps, and reticle_act_and_wait."""

from functools import partial
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, field
from msgspec.structs import asdict

from ...actions.core.registry import ActionName, Gesture
from ...engine import sources
from ...engine.arguments import ActAndWaitArgs, ActArgs
from ...engine.call import OUT_OF_TIME, Call, Halted
from ...engine.faults.proof import TriedProof
from ...engine.proving.actions import prove
from ...engine.proving.revising import MOST_PASSES, unreported_revisions, watch_pass
from ...engine.trail import TrailKeeper
from ...model.errors import Code, ReticleError
from ...model.page.actions import Effect
from ...model.proof.evidence import Evidence
from ...model.proof.verdicts import Contradiction, Reason, Verified, combined
from ...model.wire import Milliseconds, Wire
from ...predicates import Predicate
from ...verdict.revision import only_advised
from ...verdict.unclaimed import read_left_failed
from .. import grammar
from ..operation import Needs, Operation, Tool
from .verdict_results import Proved, proved

MOST_STEPS = MOST_PASSES
# With no claim to wait for, an action gets this long to settle.
SETTLE_MS = 2000
_ACT = f"Do one action on the element named by ref or target (a query). It proves nothing. {grammar.ACTION_ARGS}"
_STEPS = (
    "Give steps: [{ref|target,action,args,expect}] to do several in one call, such as a whole form; "
    "each expect is a predicate, and they give one verdict."
)
_ACT_AND_WAIT = (
    "Do one action (as reticle_act) and prove its consequence, `until`. Answers verified: yes (the only pass), no, "
    "unknown or no-fault, with the evidence. A failed write gives no even if the page looks right. "
    "durable reloads and checks again. faults:true first tries it unseen with its request failed or slow, to check "
    f"the error path; no write gets out. {grammar.PREDICATE}"
)
TOOLS = [Tool("act", f"{_ACT} {_STEPS}", among_ten=True), Tool("act_and_wait", _ACT_AND_WAIT, among_ten=True)]
OBSERVERS = [TrailKeeper]
_acting = partial(Operation, drives=True, needs=Needs.PAGE, among_thirty=True)


class Step(Gesture, kw_only=True):
    aliases: ClassVar[dict[str, str]] = {"until": "expect"}

    expect: Predicate | None = None


class StepsArgs(Wire):
    steps: Annotated[list[Step], Meta(min_length=1, max_length=MOST_STEPS)]
    on_deviation: Literal["halt", "continue"] = "halt"
    refuse_when_throttled: bool = False
    timeout_ms: Milliseconds = field(default=8000, name="timeout_ms")


class Outcome(Wire, kw_only=True):
    ref: str | None = None
    role: str | None = None
    name: str | None = None
    source: str | None = None
    effect: Effect


class Acted(Wire):
    since: int
    action_id: str
    dispatched: bool
    settled: bool
    result: Outcome


class StepResult(Wire):
    action: ActionName
    verified: Verified
    verified_reason: Reason | None = None
    because: str | None = None
    action_id: str | None = None
    effect: Effect | None = None
    observed: str | None = None
    contradictions: list[Contradiction] | None = None
    source: str | None = None
    code: Code | None = None
    recovery: str | None = None


class Sequence(Wire):
    verified: Verified
    verified_reason: Reason
    because: str
    since: int
    completed: int
    steps: list[StepResult]
    stopped_at: int | None = field(default=None, name="stopped_at")
    """The index of the step that deviated, or of the first that did not run."""


@_acting("act", default=True, summary=_ACT)
async def act(call: Call, args: ActArgs) -> Acted:
    proof = await prove(call, args, None, find_ms=args.timeout_ms, wait_ms=min(args.timeout_ms, SETTLE_MS))
    action = proof.action
    assert action is not None
    if action.effect.cause:
        raise ReticleError(
            Code.NOT_ACTIONABLE,
            action.effect.cause,
            "Deal with what the error names; reticle_look shows the page as it is.",
        )
    call.proof = proof
    outcome = Outcome(effect=action.effect)
    if element := action.element:
        source = await sources.of_control(call, action)
        outcome = Outcome(ref=element.ref, role=element.role, name=element.name, source=source, effect=action.effect)
    return Acted(proof.evidence.since, action.action_id, action.effect.dispatched, proof.evidence.settled, outcome)


@_acting("act", selected_by="steps", retired="act_sequence", summary=_STEPS)
async def act_in_steps(call: Call, args: StepsArgs) -> Sequence:
    since, completed, stopped_at = call.tab.journal.cursor, 0, None
    results: list[StepResult] = []
    by_action: dict[str, tuple[StepResult, Evidence]] = {}
    for index, step in enumerate(args.steps):
        try:
            if call.time_left <= 0:
                raise Halted(OUT_OF_TIME, {})
            result, may_go_on = await _step(call, step, args.timeout_ms, by_action)
        except Halted as halt:
            because = f"{halt.why}; {len(args.steps) - index} of {len(args.steps)} steps did not run."
            results.append(StepResult(step.action, Verified.UNKNOWN, Reason.INCONCLUSIVE, because))
            stopped_at = index
            break
        results.append(result)
        completed += result.code is None and (result.effect is None or result.effect.dispatched)
        if not may_go_on and args.on_deviation == "halt":
            stopped_at = index
            break
    requests = [request for _, evidence in by_action.values() for request in evidence.requests]
    for result, evidence in by_action.values():
        if result.verified_reason is None and (read := read_left_failed(evidence, requests)):
            result.verified, result.verified_reason = Verified.UNKNOWN, Reason.EVIDENCE_INCOMPLETE
            result.because = f"Nothing was declared, and the action met with {read}."
    # An earlier step's work may have gone wrong during a later one.
    for revision in await unreported_revisions(call.tab, call.caller.client):
        if revision.action_id in by_action:
            late, _ = by_action[revision.action_id]
            late.verified, late.because, late.action_id = revision.now, revision.because, revision.action_id
            late.verified_reason = Reason.CONTRADICTED if revision.now is Verified.NO else Reason.EVIDENCE_INCOMPLETE
    verified = combined([result.verified for result in results])
    matching = [(index, result) for index, result in enumerate(results) if result.verified is verified]
    index, deciding = matching[-1 if verified is Verified.YES else 0]
    # The last expect is what the steps were for, so an earlier one cannot carry it.
    declared = [(index, result) for index, result in enumerate(results) if result.verified_reason]
    if verified is Verified.YES and declared[-1][1].verified is Verified.NO_FAULT:
        verified, (index, deciding) = Verified.NO_FAULT, declared[-1]
    because = (
        f"Step {index}: {deciding.because}"
        if deciding.because
        else "Nothing went wrong, but no step declared an expect."
    )
    return Sequence(
        verified, deciding.verified_reason or Reason.NOTHING_DECLARED, because, since, completed, results, stopped_at
    )


async def _step(
    call: Call, step: Step, timeout_ms: int, by_action: dict[str, tuple[StepResult, Evidence]]
) -> tuple[StepResult, bool]:
    gesture = {name: value for name, value in asdict(step).items() if name != "expect"}
    args = ActAndWaitArgs(**gesture, until=step.expect, timeout_ms=timeout_ms)
    try:
        proof = await call.prove(args)
    except ReticleError as error:
        return StepResult(
            step.action, Verified.UNKNOWN, Reason.INCONCLUSIVE, error.error, code=error.code, recovery=error.recovery
        ), False
    judgement, action = proof.judgement, proof.action
    assert action is not None
    effect = None if action.effect == Effect(dispatched=True) else action.effect
    result = StepResult(step.action, judgement.verified, effect=effect)
    by_action[action.action_id] = result, proof.evidence
    if judgement.reason is Reason.NOTHING_DECLARED:
        # The sequence's pass rests on this step too.
        watch_pass(call, None, proof.evidence, frozenset({action.job}))
        return result, True
    result.verified_reason, result.because, result.observed = judgement.reason, judgement.because, judgement.observed
    result.action_id, result.source = action.action_id, proof.source
    result.contradictions = list(judgement.contradictions) or None
    return result, judgement.verified in (Verified.YES, Verified.NO_FAULT) or only_advised(judgement)


@_acting("act_and_wait", summary=_ACT_AND_WAIT)
async def act_and_wait(call: Call, args: ActAndWaitArgs) -> Proved:
    timeout = args.timeout_ms
    if args.faults:
        from ...engine.faults.proving import prove_with_trials

        call.proof = await prove_with_trials(call, args)
    else:
        call.proof = await prove(call, args, args.until, find_ms=timeout, wait_ms=timeout, durable=args.durable)
    result = proved(call.proof)
    if isinstance(call.proof, TriedProof):
        result.faults = call.proof.trials or None
    return result
