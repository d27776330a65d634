"""Keeps each app's chart up to date as calls pass."""

from dataclasses import dataclass, field
from pathlib import Path

from ...browser.origins import origin_of
from ...model.page.query import Query
from ...model.proof.verdicts import Verified
from ...model.support.recent import Recent
from ...model.wire import Json
from ..call import Call, CallRecord, Observer
from ..proving.proof import Proof
from .chart import Chart, Control, Move, Place, screen_of
from .shelves import route_of


@dataclass
class Atlas:
    """One chart for each app of each project."""

    charts: Recent[tuple[Path, str], Chart] = field(default_factory=Recent)
    passes: Recent[str, Control] = field(default_factory=lambda: Recent(200))
    """By action id, for a late correction."""


class Surveyor(Observer):
    def called(self, record: CallRecord) -> None:
        call, tab = record.call, record.call.session
        if tab is None or not tab.listed or record.error or record.halted or not tab.url:
            return
        self.note(record, self._place(call, tab.url))

    def note(self, record: CallRecord, here: Place) -> None:
        if record.call.proof:
            self._note_action(record.call, record.call.proof)

    def _place(self, call: Call, url: str) -> Place:
        app = call.workspace.root, origin_of(url) or ""
        return self.services.state(Atlas).charts.touch(app, Chart).visit(route_of(url))

    def _note_action(self, call: Call, proof: Proof) -> None:
        deed = proof.deed
        if not (deed and deed.element and deed.effect.dispatched):
            return
        element, at, to = deed.element, route_of(deed.url), route_of(call.tab.url)
        control = self._place(call, deed.url).control(element.role, element.name)
        control.pressed = True
        if proof.judgement.verified in (Verified.YES, Verified.NO):
            control.proved = proof.judgement.verified is Verified.YES
            self.services.state(Atlas).passes.put(deed.action_id, control)
        if screen_of(at) != screen_of(to) and origin_of(deed.url) == origin_of(call.tab.url):
            target = deed.gesture.target or deed.anchor or Query(role=element.role, name=element.name)
            control.move = Move(at=at, action=deed.gesture.action, target=target, to=to)

    async def decorate(self, record: CallRecord, result: Json) -> None:
        for revision in result.get("revised", ()):
            if control := self.services.state(Atlas).passes.get(revision["actionId"]):
                control.proved = False
