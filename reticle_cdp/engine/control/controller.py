"""The state behind one tab's panel: pause, tally, messages and marks. The daemon holds it, so it outlives the page."""

import time
from collections import Counter, deque
from enum import StrEnum

from ...browser.panel.link import Panel, PanelEvent
from ...browser.tab import Tab
from ...model.proof.verdicts import Verified
from ...model.support.printing import clip
from ...model.support.recent import Recent
from ...model.wire import Json
from ..call import Services
from .marks import Marks

LONGEST_TEXT = 1000
MOST_MESSAGES = 20
# Low enough that a full inbox, plus one message of the greatest length, fits in a result.
MOST_MESSAGE_BYTES = 5000
MOST_CLIENTS = 256
MOST_REVISABLE = 1000
ENDED_SECONDS = 8.0


class State(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    ENDED = "ended"


class PanelController:
    def __init__(self, tab: Tab, services: Services) -> None:
        self.tab, self._services = tab, services
        self.state = State.ACTIVE
        self.stops_drives = False
        """The person has pressed Pause or End. A session that the agent ended itself may be driven again."""
        self.clients: Recent[str, float] = Recent(MOST_CLIENTS)
        """When each client last used the tab."""
        self.marks = Marks(tab, services.settings.project, self.log)
        self._tally: Counter[Verified] = Counter()
        self._passes: deque[str] = deque(maxlen=MOST_REVISABLE)
        self._inbox: list[str] = []
        self._notice: Json | None = None
        self._summary, self._ended_at = "", 0.0
        self.panel = Panel(tab, self._view, self._on_event)

    def used_by(self, client: str) -> None:
        self.clients.put(client, time.monotonic())
        self.panel.appear()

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

    def take_messages(self) -> list[str]:
        was_full = not self._takes_messages
        messages, self._inbox = self._inbox, []
        if was_full:
            self.panel.show()
        return messages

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
        self._end(summary, by_person=self.state is State.ENDED and self.stops_drives)

    def resume_by_agent(self) -> None:
        if self.state is State.PAUSED:
            self.log("state", "The agent resumed")
        if not (self.state is State.ENDED and self.stops_drives):
            self._enter(State.ACTIVE)

    def _on_event(self, event: PanelEvent) -> None:
        text = event.text[:LONGEST_TEXT]
        match event.type:
            case "pause" if self.state is State.ACTIVE:
                self._enter(State.PAUSED, stops_drives=True)
            case "resume":
                self._enter(State.ACTIVE)
            case "end":
                self._end(None, by_person=True)
            case "message" if self._takes_messages:
                self._inbox.append(text)
                self.stop_waiting()
                self.log("person", f"🧑 you: {text}")
            case "pick" if self._services.settings.annotate:
                self.marks.pick(event.point)
            case "flag":
                self.marks.flag(text, event.point)
            case "heartbeat":
                self.marks.pin_again(event.detached_pins)

    def _view(self) -> Json:
        fades_in = self._ended_at + ENDED_SECONDS - time.monotonic() if self.state is State.ENDED else 0
        return {
            "state": self.state,
            "summary": self._summary,
            "fadesInMs": max(0, round(fades_in * 1000)),
            "tally": {kind.value: self._tally[kind] for kind in (Verified.YES, Verified.NO, Verified.UNKNOWN)},
            "notice": self._notice,
            "pins": self.marks.pins(),
            "annotate": self._services.settings.annotate,
            "longestText": LONGEST_TEXT,
            "takesMessages": self._takes_messages,
            "takesMarks": self.marks.has_room,
        }

    @property
    def _takes_messages(self) -> bool:
        return len(self._inbox) < MOST_MESSAGES and len("".join(self._inbox).encode()) < MOST_MESSAGE_BYTES

    def _masked(self, text: str) -> str:
        return clip(self._services.redactor.text(text), LONGEST_TEXT + 200)

    def _end(self, summary: str | None, *, by_person: bool) -> None:
        words = {Verified.YES: "passed", Verified.NO: "failed", Verified.UNKNOWN: "unknown"}
        score = ", ".join(f"{self._tally[kind]} {word}" for kind, word in words.items() if self._tally[kind])
        self._summary, self._ended_at = self._masked(summary or score or "nothing was verified"), time.monotonic()
        self.stop_waiting()
        self._enter(State.ENDED, stops_drives=by_person)

    def _enter(self, state: State, *, stops_drives: bool = False) -> None:
        self.state, self.stops_drives = state, stops_drives
        self.panel.show()
