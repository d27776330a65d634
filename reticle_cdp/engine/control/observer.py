"""Connects the panel to the dispatch: stops drives at a pause, keeps the tally, and delivers the person's messages."""

from dataclasses import dataclass
from functools import partial

from ...model.errors import Code
from ...model.proof.verdicts import Verified
from ...model.support.printing import clip
from ...model.wire import Json
from ..call import Call, CallRecord, Halted, Observer, Services
from .controller import PanelController, State
from .controllers import PanelControllers
from .transcript import describe_action, describe_drive

LONGEST_REASON = 240
HINTS = {
    State.PAUSED: "The person has paused you. Read their guidance and adjust your plan, then call reticle_session "
    '{action: "resume"}, or wait until they press Resume. Reads and asserts still work.',
    State.ENDED: "The person has ended the session. Stop driving, and report what was and was not verified. "
    "Only they can resume it, from the panel.",
}
_VERDICT_TOOLS = ("reticle_act_and_wait", "reticle_assert")
# The steps of these are experiments, some meant to fail, so they stay out of the tally.
_UNSCORED = ("crawl", "heal", "mutate")
# An MCP host or a status check may call these, so guidance attached to them might never reach the agent.
_OUTSIDE_SESSIONS = ("reticle_session", "reticle_tools")


@dataclass
class _Run:
    """What the steps of one outer call share."""

    action: str | None = None
    cut_short: bool = False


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
            self._halt_if_stopped(call)
            if shown := self._controllers.showing(call):
                shown.begin_drive()
            if controller:
                controller.panel.before_input = partial(self._halt_if_stopped, call)
        if controller and (record.drives or record.tool in _VERDICT_TOOLS):
            self._busy[id(call)] = controller
            controller.panel.begin_call()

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
        if not record.halted and record.args is not None and (controller := self._controllers.showing(call)):
            self._transcribe(controller, record)

    def _transcribe(self, controller: PanelController, record: CallRecord) -> None:
        proof, mask = record.call.proof, self.services.redactor.text
        run = record.call.shared(_Run)
        judges = record.tool in _VERDICT_TOOLS and run.action not in _UNSCORED
        if record.error:
            if judges and record.call.outer:
                # A flow fails when its control has gone; any other step that cannot run is unknown.
                drifted = run.action != "steps" and record.error.code in (Code.NO_MATCH, Code.AMBIGUOUS_TARGET)
                controller.count(Verified.NO if drifted else Verified.UNKNOWN)
            if record.drives or judges:
                controller.log("problem", clip(mask(record.error.error), LONGEST_REASON))
        elif proof is None:
            if record.drives and record.result is not None and record.action != "steps":
                controller.log("action", describe_drive(record))
        else:
            if proof.action:
                controller.log("action", describe_action(proof.action, mask))
            verified = proof.judgement.verified
            if judges and (proof.predicate is not None or verified is not Verified.NO_FAULT):
                controller.count(verified, proof.action.action_id if proof.action else None)
                controller.log(verified.value, clip(mask(proof.judgement.because), LONGEST_REASON))

    async def decorate(self, record: CallRecord, result: Json) -> None:
        if not self._controllers:
            return
        own, stopping = self._controllers.at(record.call.session), self._controllers.stopping(record.call)
        if own:
            for revision in record.revisions:
                own.revise(revision.action_id, revision.now)
                own.log(revision.now.value, "Corrected: " + revision.because)
        if record.call.session is None and not record.drives and record.tool not in _OUTSIDE_SESSIONS:
            own = self._controllers.showing(record.call)
        others = [own] if own and own not in stopping else []
        guidance = [text for controller in others + stopping for text in controller.take_messages()]
        state = strictest(stopping)
        if record.halted and result.get("paused"):
            result["guidance"] = guidance
        elif guidance or stopping:
            result["control"] = {"state": state.value, "guidance": guidance}
            if stopping and record.call.shared(_Run).cut_short:
                result |= {state.value: True, "hint": HINTS[state]}


def strictest(stopping: list[PanelController]) -> State:
    states = {controller.state for controller in stopping}
    return next((state for state in (State.ENDED, State.PAUSED) if state in states), State.ACTIVE)
