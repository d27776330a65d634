"""The state behind one tab's panel: pause, tally, messages and marks. The daemon holds it, so it outlives the page."""

import time
from collections import Counter, deque
from collections.abc import Callable
from enum import StrEnum

import msgspec

from ...browser.panel.link import Panel, PanelEvent
from ...browser.tab import Tab
from ...model.proof.verdicts import Verified
from ...model.support.printing import clip
from ...model.support.recent import Recent
from ...model.wire import Json
from ..call import Services
from .inbox import Inbox
from .marks import Mark, Marks

LONGEST_TEXT = 1000
MOST_CLIENTS = 256
MOST_REVISABLE = 1000
ENDED_SECONDS = 8.0


class State(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    ENDED = "ended"


def strictest(stopping: list["PanelController"]) -> State:
    states = {controller.state for controller in stopping}
    return next((state for state in (State.ENDED, State.PAUSED) if state in states), State.ACTIVE)


class PanelController:
    def __init__(
        self, tab: Tab, services: Services, peers: Callable[["PanelController"], list["PanelController"]]
    ) -> None:
        """`peers` gives the controllers that share a client with this one, itself included."""
        self.tab, self._services, self._peers = tab, services, peers
        self.state = State.ACTIVE
        """What was set in this tab. Its panel also shows a pause or an End from a peer."""
        self.clients: Recent[str, float] = Recent(MOST_CLIENTS)
        """When each client last used the tab."""
        self.panel = Panel(tab, self._view, self._on_event)
        self.marks = Marks(tab, services.settings.project, self._flagged, self._fixed)
        self.inbox = Inbox(self.panel.show)
        self._by_person = False
        self._shown_state = State.ACTIVE
        self._tally: Counter[Verified] = Counter()
        self._passes: deque[str] = deque(maxlen=MOST_REVISABLE)
        self._notice: Json | None = None
        self._summary, self._ended_at = "", 0.0

    @property
    def stops_drives(self) -> bool:
        """The person has pressed Pause or End. A session that the agent ended itself may be driven again."""
        return self._by_person and (self.state is State.ENDED or not self.tab.closed)

    @property
    def outlives_tab(self) -> bool:
        return self.stops_drives or bool(self.inbox.unread) or self.marks.is_adding

    @property
    def is_within_reach(self) -> bool:
        """Whether the person could press this panel's Resume."""
        return not (self.tab.closed or self.tab.leased or self.tab.loss)

    def used_by(self, client: str) -> None:
        self.clients.put(client, time.monotonic())
        self.panel.appear()
        self._show_any_new_state()

    def log(self, kind: str, text: str) -> None:
        """Add a line to the transcript."""
        self.panel.write(kind, self._masked(text))

    def count(self, verified: Verified, action_id: str | None = None) -> None:
        self._tally[verified] += 1
        if verified is Verified.YES and action_id:
            self._passes.append(action_id)

    def revise(self, action_id: str, now: Verified) -> None:
        if action_id in self._passes:
            self._passes.remove(action_id)
            self._tally[Verified.YES] -= 1
            self._tally[now] += 1

    def wait(self, note: str | None, *, asks: bool) -> None:
        """The agent has handed the turn to the person."""
        heading = "The agent asks" if asks and note else "The agent is waiting for you"
        self._notice = {"asks": asks, "text": self._masked(f"{heading}: {note}" if note else f"{heading}.")}
        self.panel.show()

    def begin_drive(self) -> None:
        if self.state is State.ENDED:
            self._tally.clear()
            self._passes.clear()
            self.panel.clear()
            self._enter(State.ACTIVE)
        self.stop_waiting()

    def stop_waiting(self) -> None:
        if self._notice:
            notice, self._notice = self._notice, None
            if notice["asks"]:
                self.log("agent", notice["text"])
            self.panel.show()

    def end_by_agent(self, summary: str | None) -> None:
        self._end(summary, by_person=self.state is State.ENDED and self._by_person)

    def resume_by_agent(self) -> None:
        if self.state is State.PAUSED:
            self.log("state", "The agent resumed")
        if not (self.state is State.ENDED and self._by_person):
            self._enter(State.ACTIVE)

    def _on_event(self, event: PanelEvent) -> None:
        text = event.text[:LONGEST_TEXT]
        match event.type:
            case "pause" if self.state is State.ACTIVE:
                self._enter(State.PAUSED, by_person=True)
            case "resume":
                for controller in {self, *self._stops()}:
                    controller._enter(State.ACTIVE)
            case "end":
                self._end(None, by_person=True)
            case "message":
                self.stop_waiting()
                self.panel.write("person", f"you: {text}", letter=self.inbox.add(text))
            case "pick" if self._services.settings.annotate:
                self.marks.pick(event.point)
            case "flag":
                self.marks.flag(text, event.point)
            case "heartbeat":
                self.marks.pin_again(event.detached_pins)
                self._show_any_new_state()

    def _flagged(self, mark: Mark) -> None:
        facts = {"id": mark.id, "label": mark.label, "source": mark.source, "sessionId": self.tab.id}
        flag = self._services.redactor.value(msgspec.to_builtins({key: one for key, one in facts.items() if one}))
        line = f"Flag {mark.id[1:]} · {self._masked(mark.label)}: {mark.note}"
        self.panel.write("flag", line, letter=self.inbox.add(mark.note, flag))

    def _fixed(self, mark: Mark) -> None:
        self.panel.write("fixed", f"✓ fixed: {mark.note}")

    def _stops(self) -> list["PanelController"]:
        return [one for one in self._peers(self) if one.stops_drives]

    def _state_to_show(self) -> State:
        return strictest(self._stops() or [self])

    def _show_any_new_state(self) -> None:
        if self.clients and not self.tab.closed and self._state_to_show() is not self._shown_state:
            self.panel.show()

    def _view(self) -> Json:
        state = self._shown_state = self._state_to_show()
        ended = self if self.state is State.ENDED else next((s for s in self._stops() if s.state is state), self)
        outcome = next((kind for kind in (Verified.NO, Verified.UNKNOWN, Verified.YES) if ended._tally[kind]), None)
        # An ending stays in view if something went wrong, or if it was not made here.
        fades = self.state is state is State.ENDED and outcome in (Verified.YES, None)
        return {
            "state": state,
            "summary": ended._summary,
            "outcome": outcome,
            "fadesInMs": max(0, round((self._ended_at + ENDED_SECONDS - time.monotonic()) * 1000)) if fades else None,
            "readAt": self.inbox.receipts(),
            "tally": {kind.value: self._tally[kind] for kind in (Verified.YES, Verified.NO, Verified.UNKNOWN)},
            "notice": self._notice,
            "pins": self.marks.pins(),
            "annotate": self._services.settings.annotate,
            "longestText": LONGEST_TEXT,
            "takesMessages": self.inbox.has_room,
            "takesMarks": self.marks.has_room,
        }

    def _masked(self, text: str) -> str:
        return clip(self._services.redactor.text(text), LONGEST_TEXT + 200)

    def _end(self, summary: str | None, *, by_person: bool) -> None:
        words = {Verified.YES: "passed", Verified.NO: "failed", Verified.UNKNOWN: "unknown"}
        score = ", ".join(f"{self._tally[kind]} {word}" for kind, word in words.items() if self._tally[kind])
        # The agent's summary never hides a failure.
        went_wrong = self._tally[Verified.NO] or self._tally[Verified.UNKNOWN]
        parts = [summary and self._masked(summary), score if went_wrong or not summary else None]
        self._summary, self._ended_at = " · ".join(filter(None, parts)) or "nothing was verified", time.monotonic()
        self.stop_waiting()
        self._enter(State.ENDED, by_person=by_person)

    def _enter(self, state: State, *, by_person: bool = False) -> None:
        self.state, self._by_person = state, by_person
        self.panel.show()
        for peer in self._peers(self):
            peer._show_any_new_state()
