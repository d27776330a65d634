"""The panel's place in the dispatch: it stops drives, keeps the score, and carries the person's words to the agent."""

from dataclasses import dataclass
from functools import partial

from ...browser.tab import Tab
from ...model.errors import Code
from ...model.proof.verdicts import Verified
from ...model.support.printing import clip
from ...model.wire import Json
from ..call import Call, CallRecord, Halted, Observer, Services
from .desk import Desk, State
from .desks import Desks
from .transcript import deed_in_words, drive_in_words

LONGEST_REASON = 240
HINTS = {
    State.PAUSED: "The person has paused you. Read their guidance and adjust your plan, then call reticle_session "
    '{action: "resume"}, or wait until they press Resume. Reads and asserts still work.',
    State.ENDED: "The person has ended the session. Stop driving, and report what was and was not verified. "
    "Only they can resume it, from the panel.",
}
_JUDGES = ("reticle_act_and_wait", "reticle_assert")
# Their steps are experiments, some meant to fail, and say nothing of the app.
_UNSCORED = ("crawl", "heal", "mutate")
# A host or a status check calls these for itself, and no agent would read the guidance.
_OUTSIDE_SESSIONS = ("reticle_session", "reticle_tools")


@dataclass
class _Run:
    """An outer call."""

    action: str | None = None
    cut_short: bool = False


class Steering(Observer):
    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._desks = services.state(Desks)
        self._busy: dict[int, Desk] = {}
        """By the `id` of each call under way that needs the page's focus."""

    async def start(self) -> None:
        self.services.browser.on_tab.append(self._prepare)

    def _prepare(self, tab: Tab) -> None:
        """A panel that is ready before a page loads hears keys ahead of the app."""
        self._desks.open(tab, self.services)

    async def admit(self, record: CallRecord) -> None:
        call = record.call
        desk = self._desks.open(call.session, self.services) if call.session else None
        if desk:
            desk.used_by(call.caller.client)
            desk.marks.project = call.workspace.root
        if record.drives and self._desks:
            if call.outer is None:
                call.shared(_Run).action = record.action
            self._halt_if_stopped(call)
            if shown := self._desks.watching(call):
                shown.begin_drive()
            if desk:
                desk.panel.before_input = partial(self._halt_if_stopped, call)
        if desk and (record.drives or record.tool in _JUDGES):
            self._busy[id(call)] = desk
            desk.panel.begin_call()

    def _halt_if_stopped(self, call: Call) -> None:
        state = strictest(self._desks.stopping(call))
        if state is not State.ACTIVE:
            call.shared(_Run).cut_short = True
            why = "The person paused the run" if state is State.PAUSED else "The person ended the session"
            raise Halted(why, {state.value: True, "hint": HINTS[state]})

    def called(self, record: CallRecord) -> None:
        call = record.call
        if not self._desks:
            return
        if busy := self._busy.pop(id(call), None):
            busy.panel.end_call()
        if opened := self._desks.at(call.session):
            opened.used_by(call.caller.client)
        if not record.halted and record.args is not None and (desk := self._desks.watching(call)):
            self._transcribe(desk, record)

    def _transcribe(self, desk: Desk, record: CallRecord) -> None:
        proof, mask = record.call.proof, self.services.redactor.text
        run = record.call.shared(_Run)
        judges = record.tool in _JUDGES and run.action not in _UNSCORED
        if record.error:
            if judges and record.call.outer:
                # A flow fails when its control has gone; any other step that cannot run is unknown.
                drifted = run.action != "steps" and record.error.code in (Code.NO_MATCH, Code.AMBIGUOUS_TARGET)
                desk.count(Verified.NO if drifted else Verified.UNKNOWN)
            if record.drives or judges:
                desk.say("problem", clip(mask(record.error.error), LONGEST_REASON))
        elif proof is None:
            if record.drives and record.result is not None and record.action != "steps":
                desk.say("action", drive_in_words(record))
        else:
            if proof.deed:
                desk.say("action", deed_in_words(proof.deed, mask))
            verified = proof.judgement.verified
            if judges and (proof.predicate is not None or verified is not Verified.NO_FAULT):
                desk.count(verified, proof.deed.action_id if proof.deed else None)
                desk.say(verified.value, clip(mask(proof.judgement.because), LONGEST_REASON))

    async def decorate(self, record: CallRecord, result: Json) -> None:
        if not self._desks:
            return
        own, stopping = self._desks.at(record.call.session), self._desks.stopping(record.call)
        if own:
            for revision in result.get("revised", ()):
                own.revise(revision["actionId"], Verified(revision["now"]))
                own.say(revision["now"], "Corrected: " + revision["because"])
        if record.call.session is None and not record.drives and record.tool not in _OUTSIDE_SESSIONS:
            own = self._desks.watching(record.call)
        speaking = [own] if own and own not in stopping else []
        guidance = [text for desk in speaking + stopping for text in desk.take_messages()]
        state = strictest(stopping)
        if record.halted and result.get("paused"):
            result["guidance"] = guidance
        elif guidance or stopping:
            result["control"] = {"state": state.value, "guidance": guidance}
            if stopping and record.call.shared(_Run).cut_short:
                result |= {state.value: True, "hint": HINTS[state]}


def strictest(stopping: list[Desk]) -> State:
    states = {desk.state for desk in stopping}
    return next((state for state in (State.ENDED, State.PAUSED) if state in states), State.ACTIVE)
