"""The tabs in which a flow is replayed: one for each actor, and the popups that they open."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from ...browser.tab import Tab
from ...model.errors import Code, ReticleError
from ...model.proof.events import Log, Request
from ..call import Call
from .popups import Popups


@dataclass(eq=False)
class Seat:
    """One of the tabs."""

    call: Call
    actor: str | None
    since: int
    is_popup: bool = False
    asked: str | None = None
    """The URL that the flow last loaded in it."""
    status: int | None = None
    """What that was answered with."""
    cursors: dict[int, int] = field(default_factory=dict)
    """Where its journal stood as each step began, for the steps since it was loaded."""

    @property
    def tab(self) -> Tab:
        return self.call.tab


class Stage(ExitStack):
    def __init__(self, call: Call, tabs: dict[str | None, Tab]) -> None:
        super().__init__()
        self.seats = [Seat(replace(call, session=tab), actor, tab.journal.cursor) for actor, tab in tabs.items()]
        self.seat = self.seats[0]
        """Where the current step is played."""
        self._popups = {actor: Popups(call.services.browser, tab) for actor, tab in tabs.items()}
        self._steps = 0
        for popups in self._popups.values():
            self.callback(popups.close)
            self.enter_context(popups.tabs[0].dialogs.answering())  # Those that open between steps, too.

    def turn_to(self, actor: str | None) -> Seat:
        self.seat = next(seat for seat in self.seats if seat.actor == actor)
        return self.seat

    async def turn_to_popup(self, number: int, seconds: float) -> bool:
        """False if the current actor has not opened so many. Raises `ReticleError` if that cannot be told."""
        opener, tabs = self.seat, self._popups[self.seat.actor].tabs
        if not await opener.tab.until(lambda: number < len(tabs), seconds):
            if any(popup.session_id is None for tab in tabs for popup in tab.opened.values()):
                error = "A popup opened, but it does not show an allowed origin."
                raise ReticleError(Code.SESSION_AWAY, error, "Allow its origin, with --allow-origin.")
            return False
        if (seat := next((seat for seat in self.seats if seat.tab is tabs[number]), None)) is None:
            self.seats.append(seat := Seat(replace(opener.call, session=tabs[number]), opener.actor, 0, is_popup=True))
            self.enter_context(seat.tab.dialogs.answering())
            seat.asked, seat.cursors[self._steps - 1] = seat.tab.url, seat.tab.journal.cursor
        self.seat = seat
        return True

    def begin_step(self) -> None:
        for seat in self.seats:
            if seat.asked is not None:
                seat.cursors[self._steps] = seat.tab.journal.cursor
        self._steps += 1

    def cursor_at(self, step: int) -> int | None:
        """In the current tab: at that step, or at the first since then for which the tab was there."""
        return next((cursor for index, cursor in self.seat.cursors.items() if index >= step), None)

    def requests(self) -> list[Request]:
        sent = [request for seat in self.seats for request in seat.tab.journal.ledger.since(seat.since)]
        return sorted((one for one in sent if not (one.asset and one.ok)), key=lambda one: one.at)

    def errors(self) -> list[Log]:
        logged = [log for seat in self.seats for log in seat.tab.journal.errors.since(seat.since)]
        return sorted(logged, key=lambda log: log.at)
