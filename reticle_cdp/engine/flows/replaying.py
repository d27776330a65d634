"""Replays one flow. Each step goes through the dispatch, and so is judged as a live action is."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from urllib.parse import urljoin

from msgspec import structs

from ...actions.core.flow_steps import describe_step
from ...actions.core.registry import AllArgs
from ...browser.dom.overlays import read_build_error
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
from ...workspace.formats.anchors import ComponentAnchor, SignalAnchor, label_of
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
from .causes import find_cause
from .late_work import finish_late_work
from .outcome import Cause, Replay, StepOutcome
from .pictures import picture
from .resolving import ResolvedFlow
from .signing_in import advice_on_signing_in, is_front_door, sent_to_sign_in, signs_in
from .stage import Seat, Stage
from .targets import Moved, aimed_by, candidates_for

STEP_MS = 8000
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
    """Of the page where it stops, if it does not pass."""
    picture_steps: bool = False
    before_step: Callable[[int], Awaitable[None]] | None = None
    faults: list[Fault] = field(default_factory=list)
    """Each step is first tried under these. That takes `contexts_for_trials` beside the flow's own."""


async def replay(call: Call, tabs: dict[str | None, Tab], flow: Flow, options: ReplayOptions) -> Replay:
    """`tabs` has one for each of the flow's cast."""
    resolved, clock = ResolvedFlow(flow, call.services.redactor), tabs[flow.last_actor].journal.clock
    result = Replay(flow, began=clock(), app_url=options.app_url, unique=resolved.unique)
    if resolved.missing:
        names = ", ".join(resolved.missing)
        result.obstacle = (
            f"The flow reads a secret from {names}, which is not set.",
            "Set it where reticle-cdp is started.",
        )
        return result
    stage = Stage(call, tabs)
    try:
        with stage:
            await _Player(stage, resolved.flow, options, result).play()
    except Halted as halt:
        result.obstacle, result.halted = (f"{halt.why}, so the flow did not finish.", "Run it again later."), True
    except ReticleError as error:
        result.obstacle = error.error, error.recovery
    except CdpError:
        result.obstacle = f"{stage.seat.tab.loss or 'The page does not answer'}.", "Run the flow again."
    resolved.qualify(result, contradictions=options.contradictions)
    for step in result.outcomes:  # Only now, so that a defect keeps no later step from being tried.
        step.heed_trials()
    result.seconds, result.requests, result.errors = clock() - result.began, stage.requests(), stage.errors()
    if (deciding := result.deciding) and deciding.tab:
        await find_cause(there := replace(call, session=deciding.tab), deciding)
        result.screenshot = await picture(there) if options.screenshot else None
    return result


class _Player:
    def __init__(self, stage: Stage, flow: Flow, options: ReplayOptions, result: Replay) -> None:
        self._stage, self._flow, self._options, self._result = stage, flow, options, result
        self._outcomes = result.outcomes
        self._step_ms = STEP_MS if options.timeout_ms is None else options.timeout_ms
        self._held_at_start: Seat | None = None
        """Where `success` held before anything was done there."""

    @property
    def _call(self) -> Call:
        return self._stage.seat.call

    @property
    def _tab(self) -> Tab:
        return self._stage.seat.tab

    async def play(self) -> None:
        flow, going = self._flow, True
        for index, step in enumerate(flow.steps):
            await self._turn_to(step.actor)
            if self._options.before_step:
                await self._options.before_step(index)
            if not (going := await self._play(index, describe_step(step), step)):
                break
        if going and flow.success:
            if not flow.steps or self._tab.closed:
                await self._turn_to(flow.last_actor)
            await self._play(len(flow.steps), "success", None)
            *earlier, last = self._outcomes
            alone = not any(step.verified is Verified.YES for step in earlier)
            if self._held_at_start is self._stage.seat and alone and last.verified is Verified.YES:
                last.verified, last.because = Verified.NO_FAULT, "Its `success` held before the first step."
        if not self._result.halted and not any(step.verified is Verified.NO for step in self._outcomes):
            await self._finish()

    async def _finish(self) -> None:
        wait_ms = max([self._step_ms, *(step.timeout_ms or 0 for step in self._flow.steps)])
        for seat in self._stage.seats:
            if not seat.tab.loss:
                own = [step for step in self._outcomes if step.tab is seat.tab]
                await finish_late_work(seat.call, own, wait_ms, contradictions=self._options.contradictions)
            elif not self._result.deciding and not (seat.is_popup and seat.tab.closed):
                self._result.obstacle = f"{seat.tab.loss} before the steps' work had ended.", "Run the flow again."
        if self._call.time_left <= 0:
            self._result.obstacle = f"{OUT_OF_TIME} before the steps' work had ended.", RUN_LONGER

    async def _turn_to(self, actor: str | None) -> None:
        """An actor's page is loaded only when their turn first comes, so that it shows what the others have done."""
        if (seat := self._stage.turn_to(actor)).asked is None:
            await self._load(Destination(self._flow.cast[actor].start_path or self._options.app_url))
            if actor == self._flow.last_actor and await self._success_holds_already():
                self._held_at_start = seat

    async def _load(self, where: Destination) -> None:
        if where.url is not None:
            try:
                where.url = urljoin(self._options.app_url, where.url)
            except ValueError as error:
                raise bad_arguments(f"The flow goes to no valid URL: {error}.", "Mend the flow's file.") from None
        seat, claims = self._stage.seat, self._flow.claims
        seat.status = await load(self._call, where, self._options.timeout_ms, afresh=seat.asked is None)
        seat.asked = where.url or seat.asked or self._tab.url
        if not claims or not all(map(holds_only_absences, claims)):
            return
        if not is_front_door(seat.asked) and (page := await self._sign_in_page(in_place=False)):
            fault = f"It was sent to the sign-in page {page:.120}, and claims only absences, which that page meets."
            raise ReticleError(Code.NAVIGATION_FAILED, fault, advice_on_signing_in(self._flow.cast[seat.actor].needs))
        if (seat.status or 0) >= 400:
            fault = f"The page answered {seat.status}, and the flow claims only absences, which an error page meets."
            fault += (await of_failed_load(self._call)).cause
            raise ReticleError(Code.NAVIGATION_FAILED, fault, "Mend the page, or the flow's address for it.")

    async def _sign_in_page(self, *, in_place: bool) -> str | None:
        seat = self._stage.seat
        # As written, since a typed secret is known by its placeholder.
        written = [step for step in self._result.flow.steps if step.actor == seat.actor]
        return await sent_to_sign_in(seat.tab, seat.asked or seat.tab.url, written, in_place=in_place)

    async def _note_lost_login(self, outcome: StepOutcome) -> None:
        # Many a page has a sign-in form beside its content, where a control may simply have been renamed.
        in_place = outcome.drift and all(signs_in(label_of(other)) for other in outcome.candidates)
        if not (page := await self._sign_in_page(in_place=in_place)):
            return
        needs = self._flow.cast[self._stage.seat.actor].needs
        sent = f"It was sent to the sign-in page {page:.120}"
        outcome.because = f"{sent}, which lacks the control." if outcome.drift else f"{sent}. {outcome.because}"
        outcome.advice, outcome.drift, outcome.cause = advice_on_signing_in(needs), False, Cause(sent)
        # An app is right to turn away a visitor who never signed in.
        if not needs and not any(step.acted for step in (*self._outcomes, outcome) if step.tab is self._tab):
            outcome.verified = Verified.UNKNOWN

    async def _success_holds_already(self) -> bool:
        """If `success` is the only claim that passes, it proves nothing unless the steps made it true."""
        flow = self._flow
        if not any(step.acts for step in flow.steps) or not any(map(reads_page, leaves(flow.success))):
            return False
        return (await check(self._call, flow.success, since=self._tab.journal.cursor, wait_ms=0)).judgement.held

    async def _play(self, index: int, did: str, step: Step | None) -> bool:
        """Whether the flow may go on."""
        began = self._tab.journal.clock()
        outcome = StepOutcome(index, did, Verified.NO_FAULT, "Nothing was declared.", began=began)
        self._stage.begin_step()
        try:
            if self._call.time_left > 0:
                await (self._step(step, outcome) if step else self._success(outcome))
        except Halted as halt:
            outcome.verified, outcome.because = Verified.UNKNOWN, f"{halt.why}, so it did not run."
            outcome.advice, self._result.halted = "Run it again once the person lets you go on.", True
        except ReticleError as error:
            await self._refused(error, step, outcome)
        outcome.tab = self._tab
        # A wait that the deadline cut short says nothing of the app.
        if self._call.time_left <= 0 and outcome.verified is not Verified.YES:
            outcome.verified, outcome.because, outcome.advice = Verified.UNKNOWN, f"{OUT_OF_TIME}.", RUN_LONGER
            outcome.drift, outcome.judgement = False, None
        if outcome.verified is Verified.NO:
            await self._note_lost_login(outcome)
        if step and not outcome.source:
            written = step.source or (step.anchor.source if isinstance(step.anchor, ComponentAnchor) else None)
            outcome.source = str(written) if written else None
        outcome.seconds = self._tab.journal.clock() - began
        self._outcomes.append(outcome)
        going = outcome.verified in (Verified.YES, Verified.NO_FAULT) or _merely_advised(outcome)
        if going and self._options.picture_steps:
            outcome.picture = await picture(self._call)
        return going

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
        elif (status := self._stage.seat.status or 0) >= 400:
            cause, outcome.evidence, outcome.source = await of_failed_load(self._call)
            outcome.because = f"The page answered {status}, and lacks the control.{cause}"
            outcome.advice = "Mend the page, or the flow's startPath."
        elif isinstance(error, Moved) or step.anchor is None or isinstance(step.anchor, SignalAnchor):
            outcome.drift = True
        else:
            outcome.candidates = await candidates_for(self._tab, step.anchor, step.action)
            errors = [log for log in self._tab.journal.errors.since(self._tab.journal.document_began) if log.uncaught]
            if errors and not outcome.candidates:
                thrown = self._call.services.redactor.text(errors[-1].text).partition("\n")[0]
                outcome.because = f"The control is missing, and the page threw: {thrown:.200}"
                outcome.advice, outcome.cause = "Mend that error first.", Cause("The page threw", f"{thrown:.200}")
                outcome.source = (await sources.of_records(self._call, errors[-1:]))[0]
                return
            outcome.drift, outcome.advice = True, _HEAL
            if error.code is Code.NO_MATCH and outcome.candidates:
                lost, nearest = map(flows.describe_anchor, (step.anchor, outcome.candidates[0]))
                outcome.because = f"Nothing matches {lost}. Nearest: {nearest}."

    async def _step(self, step: Step, outcome: StepOutcome) -> None:
        wait_ms = self._step_ms if step.timeout_ms is None else step.timeout_ms
        if step.tab and not await self._stage.turn_to_popup(step.tab, self._call.seconds(wait_ms)):
            outcome.verified, outcome.because = Verified.NO, f"Popup {step.tab} did not open."
            outcome.advice = "Mend the control that should open it, or the step's `tab`."
            return
        if step.tab:
            self._excuse_opener()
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
            self._take(await self._call.prove(await aimed_by(self._call, step, act)), outcome)
            outcome.closed_its_popup = bool(step.tab and outcome.acted and not claim) and self._tab.closed
            return
        if claim:
            since = None if step.since_step is None else self._stage.cursor_at(step.since_step)
            await self._assert(claim, since, wait_ms, outcome)

    def _excuse_opener(self) -> None:
        """That a step's effect may lie in a popup is no doubt, once the flow has followed it there."""
        for step in filter(_merely_advised, self._outcomes):
            if step.evidence and self._tab.id in step.evidence.popups:
                evidence = structs.replace(step.evidence, popups=())
                step.take(decide(None, evidence), evidence)

    async def _success(self, outcome: StepOutcome) -> None:
        """Events count from the first step. Failed writes were judged with their step, whose claim may expect them."""
        claim, acted = self._flow.success, any(step.acted for step in self._outcomes if step.tab is self._tab)
        assert claim is not None
        await self._assert(claim, self._stage.cursor_at(0) if acted else None, self._step_ms, outcome)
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
    """Such a step does not stop the flow, and the next one's claim can speak for it."""
    if outcome.verified is not Verified.UNKNOWN or (judgement := outcome.judgement) is None:
        return False
    # A popup often closes itself when its work is done.
    harmless = outcome.closed_its_popup and all(found.advisory for found in judgement.contradictions)
    return harmless or only_advised(judgement)
