"""Connects the panel to the dispatch: stops drives at a pause, keeps the tally, and delivers the person's messages."""

from dataclasses import dataclass
from functools import partial

from ...actions.core.registry import Gesture
from ...model.errors import Code, ReticleError
from ...model.proof.verdicts import Verified
from ...model.support.printing import clip
from ...model.wire import Json
from ..arguments import NavigateArgs
from ..call import Call, CallRecord, Halted, Observer, Services
from .controller import PanelController, State, strictest
from .controllers import PanelControllers
from .delivery import deliver
from .transcript import describe_action, describe_attempt, describe_drive, describe_refusal, describe_verdict, score_of

LONGEST_REASON = 240
MOST_SECONDS_FOR_TYPING = 20.0
HINTS = {
    State.PAUSED: "The person has paused you. Read their guidance and adjust your plan, then call reticle_session "
    '{action: "resume"}, or wait until they press Resume. Reads and asserts still work.',
    State.ENDED: "The person has ended the session. Stop driving, and report what was and was not verified. "
    "Only they can resume it, from the panel.",
}
_VERDICT_TOOLS = ("reticle_act_and_wait", "reticle_assert")
# The steps of these are experiments, some meant to fail, so they stay out of the tally.
_UNSCORED = ("crawl", "heal", "mutate")


@dataclass
class _Run:
    """What the steps of one outer call share."""

    action: str | None = None
    cut_short: bool = False
    """The person's stop has kept it from doing all that was asked."""
    refusal: ReticleError | None = None
    """The last one shown, which the outer call may pass on as its own."""


class PanelObserver(Observer):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._controllers = services.state(PanelControllers)
        self._busy: dict[int, PanelController] = {}
        """By the `id` of each call under way that needs the page's focus."""

    async def start(self) -> None:
        # Installed before the page loads, the panel's key listeners come ahead of the app's.
        self.services.browser.on_tab.append(partial(self._controllers.open, services=self.services))

    async def admit(self, record: CallRecord) -> None:
        call = record.call
        controller = self._controllers.open(call.session, self.services) if call.session else None
        if controller:
            controller.used_by(call.caller.client)
            controller.marks.project = call.workspace.root
        if record.drives and self._controllers:
            if call.outer is None:
                call.shared(_Run).action = record.action
            if self._opens_the_way_to_resume(record):
                call.shared(_Run).cut_short = True
                return
            self._halt_if_stopped(call)
            if shown := self._controllers.showing(call):
                shown.begin_drive()
            if controller:
                await self._wait_for_typing(call, controller)
                controller.panel.before_input = partial(self._halt_if_stopped, call)
        if controller and (record.drives or record.tool in _VERDICT_TOOLS):
            self._busy[id(call)] = controller
            controller.panel.begin_call()

    def _opens_the_way_to_resume(self, record: CallRecord) -> bool:
        """An End may outlive every panel that could lift it. Its client may then open a page."""
        call = record.call
        return (
            isinstance(record.args, NavigateArgs)
            and record.args.url is not None
            and call.outer is None
            and strictest(self._controllers.stopping(call)) is State.ENDED
            and not any(one.is_within_reach for one in self._controllers.used_by(call))
        )

    async def _wait_for_typing(self, call: Call, controller: PanelController) -> None:
        """A drive moves the focus. Keys meant for the panel can follow it there; those meant for the app cannot."""
        typing = controller.panel.typing
        stopped = await typing.pause(min(MOST_SECONDS_FOR_TYPING, call.time_left / 2))
        self._halt_if_stopped(call)
        if not stopped and not typing.in_panel:
            raise ReticleError(
                Code.CONFLICT, "The person is typing in this tab.", "Try again shortly, or work in a lease."
            )

    def _halt_if_stopped(self, call: Call) -> None:
        state = strictest(self._controllers.stopping(call))
        if state is not State.ACTIVE:
            call.shared(_Run).cut_short = True
            why = "The person paused the run" if state is State.PAUSED else "The person ended the session"
            raise Halted(why, {state.value: True, "hint": HINTS[state]})

    def called(self, record: CallRecord) -> None:
        call = record.call
        if not self._controllers:
            return
        if busy := self._busy.pop(id(call), None):
            busy.panel.end_call()
        if opened := self._controllers.at(call.session):
            opened.used_by(call.caller.client)
        if not record.halted and (controller := self._controllers.showing(call)):
            self._transcribe(controller, record)

    def _transcribe(self, controller: PanelController, record: CallRecord) -> None:
        proof, mask = record.call.proof, self.services.redactor.text
        run = record.call.shared(_Run)
        scored = run.action not in _UNSCORED
        if error := record.error:
            is_assert_step = record.call.outer is not None and record.tool in _VERDICT_TOOLS
            if error is run.refusal or not (record.drives or is_assert_step):
                return
            run.refusal, verified = error, Verified.NO if record.drives else Verified.UNKNOWN
            if isinstance(record.args, Gesture):
                controller.log("action", describe_attempt(record.args, mask))
            if scored:
                controller.count(verified)
            kind = "problem" if not scored else "refused" if record.drives else verified.value
            controller.log(kind, clip(describe_refusal(mask(error.error)), LONGEST_REASON))
        elif proof is None:
            if record.drives and record.result is not None and record.action != "steps":
                controller.log("action", describe_drive(record))
        else:
            if action := proof.action:
                controller.log("action", describe_action(action, mask))
            if scored and (score := score_of(proof, claims=record.tool in _VERDICT_TOOLS)):
                controller.count(score, action.action_id if action else None)
                kind = "refused" if action and action.effect.cause else score.value
                controller.log(kind, clip(describe_verdict(mask(proof.judgement.because)), LONGEST_REASON))

    async def decorate(self, record: CallRecord, result: Json) -> None:
        if own := self._controllers.at(record.call.session):
            for revision in record.revisions:
                own.revise(revision.action_id, revision.now)
                own.log(revision.now.value, "Corrected: " + revision.because)

    async def deliver(self, record: CallRecord) -> Json:
        if not self._controllers:
            return {}
        fields = await deliver(self._controllers, record)
        state = strictest(self._controllers.stopping(record.call))
        if state is not State.ACTIVE and record.error:
            fields["control"]["hint"] = HINTS[state]
        elif state is not State.ACTIVE and record.call.shared(_Run).cut_short:
            fields |= {state.value: True, "hint": HINTS[state]}
        return fields
