"""Replays one flow in one tab. Each step goes through the dispatch, and so is judged as a live action is."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from urllib.parse import urljoin

import msgspec

from ...browser.pictures.screenshots import capture
from ...browser.tab import Tab
from ...capture.window import Window
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.flows import flow as flows
from ...model.flows.anchors import SignalAnchor
from ...model.flows.flow import Flow, Step
from ...model.predicates import AllOf, Predicate, SignalClaim, leaves
from ...model.proof.verdicts import ContradictionKind as Kind
from ...model.proof.verdicts import Reason, Verified
from ...model.wire import Json
from ...verdict.decide import decide
from ...verdict.revision import only_advised
from ...verdict.shape import holds_only_absences, reads_page
from ..call import Call, Halted, Reply
from ..control.desks import Desks
from ..proving.actions import check
from .controls import candidates_for
from .late_work import finish_late_work
from .loading import load
from .outcome import Played, Replay
from .supply import Supply
from .targets import target_of

STEP_MS = 8000
SCREENSHOT_MS = 15_000
OUT_OF_TIME = "The call's time ran out"
RUN_LONGER = "Run fewer flows in one call, or use POST /verify or `reticle-cdp verify`, which have no time limit."
_CONFIRM = "If the flow may press it, replay with confirmDangerous, or put args.confirmDangerous in the step."
_HEAL = 'If the control was renamed, call reticle_verify {action: "heal", flowName, apply: true}; if not, restore it.'
# These are about the claim itself, so no step's own verdict has weighed them.
_ABOUT_THE_CLAIM = (
    Kind.ANSWERED_BY_FORM, Kind.REVERTED, Kind.NO_EFFECT, Kind.PREDATES_EDIT, Kind.BUILD_ERROR, Kind.ARRIVED_BROKEN,
    Kind.LOAD_FAILED,
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Terms:
    app_url: str
    confirm_dangerous: bool = False
    timeout_ms: int | None = None
    """For each load, and each step that gives none of its own."""
    contradictions: bool = True
    screenshot: bool = False
    before_step: Callable[[int], None] | None = None


async def replay(call: Call, tab: Tab, flow: Flow, terms: Terms) -> Replay:
    result = Replay(flow, began=tab.journal.clock(), app_url=terms.app_url)
    supply, since = Supply(flow, call.services.redactor), tab.journal.cursor
    if supply.missing:
        names = ", ".join(supply.missing)
        result.obstacle = (
            f"The flow reads a secret from {names}, which is not set.",
            "Set it where reticle-cdp is started.",
        )
        return result
    try:
        with tab.dialogs.answering():  # Those that open between steps, too.
            await _Player(replace(call, session=tab), supply.flow, terms, result).play()
    except Halted as halt:
        result.obstacle, result.halted = (f"{halt.why}, so the flow did not finish.", "Run it again later."), True
    except ReticleError as error:
        result.obstacle = error.error, error.recovery
    except CdpError:
        result.obstacle = f"{tab.loss or 'The page does not answer'}.", "Run the flow again."
    supply.qualify(result, contradictions=terms.contradictions)
    result.seconds = tab.journal.clock() - result.began
    result.requests = [request for request in tab.journal.ledger.since(since) if not (request.asset and request.ok)]
    result.errors = tab.journal.errors.since(since)
    if terms.screenshot and result.deciding and not tab.loss:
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
    def __init__(self, call: Call, flow: Flow, terms: Terms, result: Replay) -> None:
        self._call, self._tab, self._flow, self._terms, self._result = call, call.tab, flow, terms, result
        self._played = result.played
        self._step_ms = STEP_MS if terms.timeout_ms is None else terms.timeout_ms
        self._cursors: list[int] = []
        """Where each step's window opens."""
        self._status: int | None = None

    async def play(self) -> None:
        flow = self._flow
        await self._load({"url": flow.start_path or self._terms.app_url})
        held_at_start = await self._success_holds_already()
        going = True
        for index, step in enumerate(flow.steps):
            if self._terms.before_step:
                self._terms.before_step(index)
            if not (going := await self._play(index, flows.describe_step(step), step)):
                break
        if going and flow.success:
            await self._play(len(flow.steps), "success", None)
            *earlier, last = self._played
            alone = not any(step.verified is Verified.YES for step in earlier)
            if held_at_start and alone and last.verified is Verified.YES:
                last.verified, last.because = Verified.NO_FAULT, "Its `success` held before the first step."
        if self._result.halted or self._tab.loss or any(step.verified is Verified.NO for step in self._played):
            if self._tab.loss and not self._result.deciding:
                self._result.obstacle = f"{self._tab.loss} before the steps' work had ended.", "Run the flow again."
            return
        wait_ms = max([self._step_ms, *(step.timeout_ms or 0 for step in flow.steps)])
        await finish_late_work(self._call, self._played, wait_ms, contradictions=self._terms.contradictions)
        if self._call.time_left <= 0:
            self._result.obstacle = f"{OUT_OF_TIME} before the steps' work had ended.", RUN_LONGER

    async def _load(self, where: Json) -> None:
        if "url" in where:
            try:
                where = where | {"url": urljoin(self._terms.app_url, where["url"])}
            except ValueError as error:
                raise bad_arguments(f"The flow goes to no valid URL: {error}.", "Mend the flow's file.") from None
        self._status = await load(self._call, where, self._terms.timeout_ms, afresh=not self._cursors)
        if (self._status or 0) >= 400 and (claims := self._flow.claims) and all(map(holds_only_absences, claims)):
            fault = f"The page answered {self._status}, and the flow claims only absences, which an error page meets."
            raise ReticleError(Code.NAVIGATION_FAILED, fault, "Mend the page, or the flow's address for it.")

    async def _success_holds_already(self) -> bool:
        """The steps' claims may prove nothing, and the pass would then rest on `success` alone."""
        flow = self._flow
        if not any(step.acts for step in flow.steps) or not any(map(reads_page, leaves(flow.success))):
            return False
        return (await check(self._call, flow.success, since=self._tab.journal.cursor, wait_ms=0)).judgement.held

    async def _play(self, index: int, did: str, step: Step | None) -> bool:
        """Whether the flow may go on."""
        began = self._tab.journal.clock()
        played = Played(index, did, Verified.NO_FAULT, "Nothing was declared.")
        self._cursors.append(self._tab.journal.cursor)
        try:
            if self._call.time_left > 0:
                await (self._step(step, played) if step else self._success(played))
        except Halted as halt:
            played.verified, played.because = Verified.UNKNOWN, f"{halt.why}, so it did not run."
            played.advice, self._result.halted = "Run it again once the person lets you go on.", True
        except ReticleError as error:
            await self._refused(error, step, played)
        # A wait that the deadline cut short says nothing of the app.
        if self._call.time_left <= 0 and played.verified is not Verified.YES:
            played.verified, played.because, played.advice = Verified.UNKNOWN, f"{OUT_OF_TIME}.", RUN_LONGER
            played.drift, played.judgement = False, None
        if step and not played.source:
            written = step.source or getattr(step.anchor, "source", None)
            played.source = str(written) if written else None
        played.seconds = self._tab.journal.clock() - began
        self._played.append(played)
        return played.verified in (Verified.YES, Verified.NO_FAULT) or _merely_advised(played)

    async def _refused(self, error: ReticleError, step: Step | None, played: Played) -> None:
        played.verified, played.because, played.advice = Verified.UNKNOWN, error.error, error.recovery
        if error.code is Code.NEEDS_CONFIRMATION:
            played.advice = _CONFIRM
        if error.code not in (Code.NO_MATCH, Code.AMBIGUOUS_TARGET) or step is None:
            return
        played.verified = Verified.NO
        if (self._status or 0) >= 400:
            played.because = f"The page answered {self._status}, and lacks the control."
            played.advice = "Mend the page, or the flow's startPath."
        elif step.anchor is None or isinstance(step.anchor, SignalAnchor):
            played.drift = True
        else:
            played.candidates = await candidates_for(self._tab, step.anchor, step.action)
            errors = [log for log in self._tab.journal.errors.since(self._tab.journal.document_began) if log.uncaught]
            if errors and not played.candidates:
                thrown = self._call.services.redactor.text(errors[-1].text).partition("\n")[0]
                played.because = f"The control is missing, and the page threw: {thrown:.200}"
                played.advice = "Mend that error first."
                return
            played.drift, played.advice = True, _HEAL
            if error.code is Code.NO_MATCH and played.candidates:
                lost, nearest = map(flows.describe_anchor, (step.anchor, played.candidates[0]))
                played.because = f"Nothing matches {lost}. Nearest: {nearest}."

    async def _step(self, step: Step, played: Played) -> None:
        timeout_ms = self._step_ms if step.timeout_ms is None else step.timeout_ms
        claim = step.expect
        if isinstance(step.anchor, SignalAnchor):
            signal = SignalClaim(name=step.anchor.name)
            claim = AllOf([signal, claim]) if claim else signal
        elif step.tool == flows.NAVIGATE:
            await self._load(step.args)
        elif step.acts:
            args = step.args | ({"confirmDangerous": True} if self._terms.confirm_dangerous else {})
            gesture = {"action": step.action, "args": args, "durable": step.durable, "timeout_ms": timeout_ms}
            gesture |= await target_of(self._call, step.anchor, timeout_ms) if step.anchor else {}
            reply = await self._call.invoke("reticle_act_and_wait", gesture | {"until": msgspec.to_builtins(claim)})
            self._take(reply, played)
            return
        if claim:
            named = self._cursors[step.since_step :] if step.since_step is not None else []
            await self._assert(claim, named[0] if named else None, timeout_ms, played)

    async def _success(self, played: Played) -> None:
        """Its events count from the first step. The steps have answered for their own writes, which they may excuse."""
        claim, acted = self._flow.success, any(step.acted for step in self._played)
        assert claim is not None
        await self._assert(claim, self._cursors[0] if acted else None, self._step_ms, played)
        if not acted or not played.judgement or not played.evidence or played.verified is Verified.YES:
            return
        if not any(found.kind in _ABOUT_THE_CLAIM for found in played.judgement.contradictions):
            played.take(decide(claim, played.evidence, contradictions=False), played.evidence)
            self._overrule_advisory(played)

    async def _assert(self, claim: Predicate, since: int | None, timeout_ms: int, played: Played) -> None:
        # The dispatch lets an assert through a pause, but a replay stops before any step.
        if self._call.services.state(Desks).stopping(self._call):
            raise Halted("The person stopped the run", {})
        args = {"action": "wait", "predicate": msgspec.to_builtins(claim), "since": since, "timeout_ms": timeout_ms}
        self._take(await self._call.invoke("reticle_assert", args), played)
        self._overrule_advisory(played)

    def _overrule_advisory(self, played: Played) -> None:
        """An action that declared nothing has its claim in what follows it, and an advisory overrules no claim."""
        if played.verified is Verified.YES and self._played and _merely_advised(previous := self._played[-1]):
            previous.verified = Verified.NO_FAULT

    def _take(self, reply: Reply, played: Played) -> None:
        proof = reply.proof
        assert proof is not None
        judgement, evidence, deed = proof.judgement, proof.evidence, proof.deed
        if not self._terms.contradictions and judgement.reason is not Reason.INCONCLUSIVE:
            judgement = decide(proof.predicate, evidence, contradictions=False)
        played.take(judgement, evidence)
        played.claim, played.acted = proof.predicate, bool(deed and deed.effect.dispatched)
        played.jobs = frozenset({deed.job}) if deed else Window.starting_at(self._tab.journal, evidence.since).jobs
        played.source = reply.result.source or (deed.element.source if deed and deed.element else None)


def _merely_advised(played: Played) -> bool:
    return played.verified is Verified.UNKNOWN and played.judgement is not None and only_advised(played.judgement)
