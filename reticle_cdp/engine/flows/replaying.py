"""Replays one flow in one tab. Each step goes through the dispatch, and so is judged as a live action is."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from io import BytesIO
from urllib.parse import urljoin

from ...actions.core.flow_steps import describe_step
from ...actions.core.registry import AllArgs
from ...browser.dom.overlays import read_build_error
from ...browser.screenshots import capture
from ...browser.tab import Tab
from ...capture.window import Window
from ...cdp.connection import CdpError
from ...claims.claim import leaves
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.faults import Fault
from ...model.proof.verdicts import ContradictionKind as Kind
from ...model.proof.verdicts import Reason, Verified
from ...model.wire import decode
from ...predicates import AllOf, Predicate
from ...predicates.signal import SignalClaim
from ...verdict.decide import decide
from ...verdict.revision import only_advised
from ...verdict.shape import holds_only_absences, reads_page
from ...workspace.formats import flow as flows
from ...workspace.formats.anchors import ComponentAnchor, SignalAnchor
from ...workspace.formats.flow import Destination, Flow, Step
from .. import sources
from ..arguments import ActAndWaitArgs, WaitArgs
from ..call import OUT_OF_TIME, Call, Halted
from ..control.controllers import PanelControllers
from ..faults.proof import TriedProof
from ..loading import load
from ..proving.actions import check
from ..proving.explaining import of_failed_load
from ..proving.proof import Proof
from .late_work import finish_late_work
from .outcome import Replay, StepOutcome
from .resolving import ResolvedFlow
from .targets import aimed_at, candidates_for

STEP_MS = 8000
SCREENSHOT_MS = 15_000
RUN_LONGER = "Run fewer flows in one call, or use POST /verify or `reticle-cdp verify`, which have no time limit."
_CONFIRM = "If the flow may press it, replay with confirmDangerous, or put args.confirmDangerous in the step."
_HEAL = 'If the control was renamed, call reticle_verify {action: "heal", flowName, apply: true}; if not, restore it.'
# Contradictions about `success` itself. No step's own verdict has taken these into account.
_ABOUT_THE_CLAIM = (
    Kind.ANSWERED_BY_FORM, Kind.REVERTED, Kind.NO_EFFECT, Kind.PREDATES_EDIT, Kind.BUILD_ERROR, Kind.ARRIVED_BROKEN,
    Kind.LOAD_FAILED,
)  # fmt: skip


@dataclass(frozen=True)
class ReplayOptions:
    app_url: str
    confirm_dangerous: bool = False
    timeout_ms: int | None = None
    """For each load, and each step that gives none of its own."""
    contradictions: bool = True
    screenshot: bool = False
    before_step: Callable[[int], Awaitable[None]] | None = None
    faults: list[Fault] = field(default_factory=list)
    """Each step is first tried under these. That takes `contexts_for_trials` beside the flow's own."""


async def replay(call: Call, tab: Tab, flow: Flow, options: ReplayOptions) -> Replay:
    result = Replay(flow, began=tab.journal.clock(), app_url=options.app_url)
    resolved, since = ResolvedFlow(flow, call.services.redactor), tab.journal.cursor
    if resolved.missing:
        names = ", ".join(resolved.missing)
        result.obstacle = (
            f"The flow reads a secret from {names}, which is not set.",
            "Set it where reticle-cdp is started.",
        )
        return result
    try:
        with tab.dialogs.answering():  # Those that open between steps, too.
            await _Player(replace(call, session=tab), resolved.flow, options, result).play()
    except Halted as halt:
        result.obstacle, result.halted = (f"{halt.why}, so the flow did not finish.", "Run it again later."), True
    except ReticleError as error:
        result.obstacle = error.error, error.recovery
    except CdpError:
        result.obstacle = f"{tab.loss or 'The page does not answer'}.", "Run the flow again."
    resolved.qualify(result, contradictions=options.contradictions)
    for step in result.outcomes:  # Only now, so that a defect keeps no later step from being tried.
        step.heed_trials()
    result.seconds = tab.journal.clock() - result.began
    result.requests = [request for request in tab.journal.ledger.since(since) if not (request.asset and request.ok)]
    result.errors = tab.journal.errors.since(since)
    if options.screenshot and result.deciding and not tab.loss:
        with suppress(CdpError, ReticleError, TimeoutError):  # The verdict stands without its picture.
            async with asyncio.timeout(call.seconds(SCREENSHOT_MS)):
                shot = await capture(tab, full_page=False, ref=None, clip=None)
            result.screenshot = await asyncio.to_thread(_as_jpeg, shot.png)
    return result


def _as_jpeg(png: bytes) -> bytes:
    from PIL import Image

    Image.open(BytesIO(png)).convert("RGB").save(jpeg := BytesIO(), "JPEG", quality=70)
    return jpeg.getvalue()


class _Player:
    def __init__(self, call: Call, flow: Flow, options: ReplayOptions, result: Replay) -> None:
        self._call, self._tab, self._flow, self._options, self._result = call, call.tab, flow, options, result
        self._outcomes = result.outcomes
        self._step_ms = STEP_MS if options.timeout_ms is None else options.timeout_ms
        self._cursors: list[int] = []
        """Where each step's window opens."""
        self._status: int | None = None

    async def play(self) -> None:
        flow = self._flow
        await self._load(Destination(flow.start_path or self._options.app_url))
        held_at_start = await self._success_holds_already()
        going = True
        for index, step in enumerate(flow.steps):
            if self._options.before_step:
                await self._options.before_step(index)
            if not (going := await self._play(index, describe_step(step), step)):
                break
        if going and flow.success:
            await self._play(len(flow.steps), "success", None)
            *earlier, last = self._outcomes
            alone = not any(step.verified is Verified.YES for step in earlier)
            if held_at_start and alone and last.verified is Verified.YES:
                last.verified, last.because = Verified.NO_FAULT, "Its `success` held before the first step."
        if self._result.halted or self._tab.loss or any(step.verified is Verified.NO for step in self._outcomes):
            if self._tab.loss and not self._result.deciding:
                self._result.obstacle = f"{self._tab.loss} before the steps' work had ended.", "Run the flow again."
            return
        wait_ms = max([self._step_ms, *(step.timeout_ms or 0 for step in flow.steps)])
        await finish_late_work(self._call, self._outcomes, wait_ms, contradictions=self._options.contradictions)
        if self._call.time_left <= 0:
            self._result.obstacle = f"{OUT_OF_TIME} before the steps' work had ended.", RUN_LONGER

    async def _load(self, where: Destination) -> None:
        if where.url is not None:
            try:
                where.url = urljoin(self._options.app_url, where.url)
            except ValueError as error:
                raise bad_arguments(f"The flow goes to no valid URL: {error}.", "Mend the flow's file.") from None
        self._status = await load(self._call, where, self._options.timeout_ms, afresh=not self._cursors)
        if (self._status or 0) >= 400 and (claims := self._flow.claims) and all(map(holds_only_absences, claims)):
            fault = f"The page answered {self._status}, and the flow claims only absences, which an error page meets."
            fault += (await of_failed_load(self._call)).cause
            raise ReticleError(Code.NAVIGATION_FAILED, fault, "Mend the page, or the flow's address for it.")

    async def _success_holds_already(self) -> bool:
        """If `success` is the only claim that passes, it proves nothing unless the steps made it true."""
        flow = self._flow
        if not any(step.acts for step in flow.steps) or not any(map(reads_page, leaves(flow.success))):
            return False
        return (await check(self._call, flow.success, since=self._tab.journal.cursor, wait_ms=0)).judgement.held

    async def _play(self, index: int, did: str, step: Step | None) -> bool:
        """Whether the flow may go on."""
        began = self._tab.journal.clock()
        outcome = StepOutcome(index, did, Verified.NO_FAULT, "Nothing was declared.")
        self._cursors.append(self._tab.journal.cursor)
        try:
            if self._call.time_left > 0:
                await (self._step(step, outcome) if step else self._success(outcome))
        except Halted as halt:
            outcome.verified, outcome.because = Verified.UNKNOWN, f"{halt.why}, so it did not run."
            outcome.advice, self._result.halted = "Run it again once the person lets you go on.", True
        except ReticleError as error:
            await self._refused(error, step, outcome)
        # A wait that the deadline cut short says nothing of the app.
        if self._call.time_left <= 0 and outcome.verified is not Verified.YES:
            outcome.verified, outcome.because, outcome.advice = Verified.UNKNOWN, f"{OUT_OF_TIME}.", RUN_LONGER
            outcome.drift, outcome.judgement = False, None
        if step and not outcome.source:
            written = step.source or (step.anchor.source if isinstance(step.anchor, ComponentAnchor) else None)
            outcome.source = str(written) if written else None
        outcome.seconds = self._tab.journal.clock() - began
        self._outcomes.append(outcome)
        return outcome.verified in (Verified.YES, Verified.NO_FAULT) or _merely_advised(outcome)

    async def _refused(self, error: ReticleError, step: Step | None, outcome: StepOutcome) -> None:
        outcome.verified, outcome.because, outcome.advice = Verified.UNKNOWN, error.error, error.recovery
        if error.code is Code.NEEDS_CONFIRMATION:
            outcome.advice = _CONFIRM
        if error.code not in (Code.NO_MATCH, Code.AMBIGUOUS_TARGET) or step is None:
            return
        outcome.verified = Verified.NO
        if build_error := await read_build_error(self._tab):
            outcome.because, outcome.advice = f"The app did not build: {build_error}", error.recovery
            outcome.source = await sources.of_build_error(self._call, build_error)
        elif (self._status or 0) >= 400:
            cause, outcome.evidence, outcome.source = await of_failed_load(self._call)
            outcome.because = f"The page answered {self._status}, and lacks the control.{cause}"
            outcome.advice = "Mend the page, or the flow's startPath."
        elif step.anchor is None or isinstance(step.anchor, SignalAnchor):
            outcome.drift = True
        else:
            outcome.candidates = await candidates_for(self._tab, step.anchor, step.action)
            errors = [log for log in self._tab.journal.errors.since(self._tab.journal.document_began) if log.uncaught]
            if errors and not outcome.candidates:
                thrown = self._call.services.redactor.text(errors[-1].text).partition("\n")[0]
                outcome.because = f"The control is missing, and the page threw: {thrown:.200}"
                outcome.advice = "Mend that error first."
                return
            outcome.drift, outcome.advice = True, _HEAL
            if error.code is Code.NO_MATCH and outcome.candidates:
                lost, nearest = map(flows.describe_anchor, (step.anchor, outcome.candidates[0]))
                outcome.because = f"Nothing matches {lost}. Nearest: {nearest}."

    async def _step(self, step: Step, outcome: StepOutcome) -> None:
        wait_ms = self._step_ms if step.timeout_ms is None else step.timeout_ms
        claim = step.expect
        if isinstance(step.anchor, SignalAnchor):
            signal = SignalClaim(name=step.anchor.name)
            claim = AllOf([signal, claim]) if claim else signal
        elif step.tool == flows.NAVIGATE:
            await self._load(decode(step.args, Destination))
            if self._options.faults:
                from ..faults.proving import try_load

                outcome.trials, _ = await try_load(self._call, self._options.faults)
        elif step.acts:
            assert step.action is not None
            args = decode(step.args, AllArgs)
            args.confirm_dangerous |= self._options.confirm_dangerous
            act = ActAndWaitArgs(action=step.action, args=args, until=claim, durable=step.durable, timeout_ms=wait_ms)
            act.faults = self._options.faults
            act = await aimed_at(self._call, step.anchor, act) if step.anchor else act
            self._take(await self._call.prove(act), outcome)
            return
        if claim:
            named = self._cursors[step.since_step :] if step.since_step is not None else []
            await self._assert(claim, named[0] if named else None, wait_ms, outcome)

    async def _success(self, outcome: StepOutcome) -> None:
        """Events count from the first step. Failed writes were judged with their step, whose claim may expect them."""
        claim, acted = self._flow.success, any(step.acted for step in self._outcomes)
        assert claim is not None
        await self._assert(claim, self._cursors[0] if acted else None, self._step_ms, outcome)
        if not acted or not outcome.judgement or not outcome.evidence or outcome.verified is Verified.YES:
            return
        if not any(found.kind in _ABOUT_THE_CLAIM for found in outcome.judgement.contradictions):
            outcome.take(decide(claim, outcome.evidence, contradictions=False), outcome.evidence)
            self._overrule_advisory(outcome)

    async def _assert(self, claim: Predicate, since: int | None, timeout_ms: int, outcome: StepOutcome) -> None:
        # The dispatch lets an assert through a pause, but a replay stops before any step.
        if self._call.services.state(PanelControllers).stopping(self._call):
            raise Halted("The person stopped the run", {})
        self._take(await self._call.prove(WaitArgs(claim, since, timeout_ms)), outcome)
        self._overrule_advisory(outcome)

    def _overrule_advisory(self, outcome: StepOutcome) -> None:
        """If the step before had no claim and only an advisory, this step's pass clears that advisory."""
        if outcome.verified is Verified.YES and self._outcomes and _merely_advised(previous := self._outcomes[-1]):
            previous.verified = Verified.NO_FAULT

    def _take(self, proof: Proof, outcome: StepOutcome) -> None:
        if isinstance(proof, TriedProof):
            outcome.trials, proof = proof.trials, proof.real
        judgement, evidence, action = proof.judgement, proof.evidence, proof.action
        if not self._options.contradictions and judgement.reason is not Reason.INCONCLUSIVE:
            judgement = decide(proof.predicate, evidence, contradictions=False)
        outcome.take(judgement, evidence)
        outcome.claim, outcome.acted = proof.predicate, bool(action and action.effect.dispatched)
        outcome.jobs = frozenset({action.job}) if action else Window.starting_at(self._tab.journal, evidence.since).jobs
        outcome.source = proof.source or (action.element.source if action and action.element else None)


def _merely_advised(outcome: StepOutcome) -> bool:
    return outcome.verified is Verified.UNKNOWN and outcome.judgement is not None and only_advised(outcome.judgement)
