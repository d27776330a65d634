"""reticle_session: the list."""

import asyncio
from typing import Any

from ...browser.input.surface import Surface
from ...browser.tab import Tab
from ...engine.call import Call, CallRecord, Observer
from ...engine.clients import OPEN_THE_APP, Listing
from ...model.errors import ReticleError
from ...model.support.printing import clip
from ...model.wire import Json, Wire
from ..operation import NoArguments, Operation, Tool

ATTACH_PATIENCE = 0.5
TAKES_FOCUS = "Each press gives Chrome the desktop's focus. To spare the person that, run with --launch."
STAND_IN = (
    "No browser was open for debugging, so a private one was started, with no logins. "
    "`reticle-cdp open URL` takes over from it."
)


class Session(Wire):
    session_id: str
    url: str
    title: str
    hidden: bool
    throttled: bool
    leased: bool
    pending_marks: int
    away: str | None = None
    """Why it cannot be read or driven just now."""
    overrides: dict[str, Any] | None = None


class Sessions(Wire):
    sessions: list[Session]
    why: str | None = None
    next: str | None = None


def describe_session(tab: Tab) -> Session:
    listing, hidden = tab.state(Listing), tab.hidden
    facts = tab.id, clip(tab.url, 500), clip(tab.title, 200), hidden, hidden, tab.leased
    return Session(*facts, listing.pending_marks, tab.loss, listing.overrides or None)


@Operation("session", "list", default=True, retired="sessions", drives=False, among_thirty=True)
async def list_sessions(call: Call, args: NoArguments) -> Sessions:
    """List the tabs that are sessions."""
    browser = call.services.browser
    call.services.clients.forget_closed(call.caller.client)
    try:
        await browser.connect(may_launch=False)
    except ReticleError as error:
        return Sessions([], error.error, error.recovery)
    await browser.refresh()
    # Whether a tab is hidden is known once it is attached; one that is asleep is not waited for.
    if attaching := [task for tab in browser.sessions() if tab.attached and not (task := tab.start_attaching()).done()]:
        await asyncio.wait(attaching, timeout=ATTACH_PATIENCE)
    if sessions := list(map(describe_session, browser.sessions())):
        return Sessions(sessions)
    why = (
        "No tab is open on an allowed origin." if browser.connected else "No browser with remote debugging is running."
    )
    return Sessions([], why, OPEN_THE_APP)


def _has_pressed(record: CallRecord) -> bool:
    """A suite's tabs have closed by the time that it answers."""
    tab = record.call.session
    return record.call.flow_status is not None or (tab is not None and tab.state(Surface).pressed)


class BrowserNotices(Observer):
    """Says once what the person cannot be spared, and that a private browser was started though nobody asked."""

    _stand_in: object = None
    _told_of_focus = False

    async def decorate(self, record: CallRecord, result: Json) -> None:
        browser, notice = self.services.browser, None
        if browser.chooser.standing_in and browser.chooser.launched is not self._stand_in:
            self._stand_in, notice = browser.chooser.launched, STAND_IN
        elif browser.shared and not self._told_of_focus and _has_pressed(record):
            self._told_of_focus, notice = True, TAKES_FOCUS
        if notice:
            result["warning"] = " ".join(filter(None, [result.get("warning"), notice]))


OBSERVERS = [BrowserNotices]
TOOLS = [
    Tool(
        "session",
        "List the tabs, or work with the person watching. messages, narrate {text}, yield {mode,note}, "
        "review {resolve} the bugs they flagged, resume after a pause, end {summary}. "
        "feedback {kind,text} is kept locally, and goes to the user's telemetry if that is on.",
        among_ten=True,
        among_thirty=True,
    )
]
