"""Asks a tab for what the settling reducer needs to know. The rule itself is in `verdict/settling.py`."""

import asyncio

from msgspec.structs import replace

from ...browser.frame import Document
from ...browser.tab import Tab
from ...capture.journal import Mark
from ...cdp.connection import Detached, Rejected
from ...claims.requests import is_own, is_write
from ...model.proof.evidence import Evidence
from ...page.bridge import NotInstalled, PageCall
from ...predicates import Predicate
from ...verdict.settling import DELIVERY_LAG, HORIZON, Loading, PageReport, Settling, Terms

LONGEST_TIMER_MS = 5000
_FIRE_EARLY = PageCall[[int, list[int]], int]("fireEarly")
ARM = PageCall[[int], None]("arm")
SETTLE = PageCall[[int, Terms], PageReport]("settle")


def begin_at(tab: Tab, mark: Mark, predicate: Predicate | None, *, drain: bool, frames: bool = False) -> Settling:
    now = tab.journal.clock()
    input_ended = now if tab.journal.acting else mark.at
    state = Settling(predicate=predicate, opened_at=mark.at, input_ended=input_ended, began=now)
    return replace(state, drain=drain, frames=frames, syncing=tab.journal.acting and _is_syncing(tab, mark))


def _is_syncing(tab: Tab, mark: Mark) -> bool:
    """Whether a loop that writes ran just before the action, and so is likely to run within the horizon again."""
    page = Evidence(since=0, app_url=tab.url)
    recent = (
        r for r in tab.journal.ledger.writes.since(tab.main_frame.born) if r.at > mark.at - HORIZON - DELIVERY_LAG
    )
    return any(r.recurring and is_write(r, page) and is_own(r, None, page) for r in recent)


async def ask_page(tab: Tab, job: int, terms: Terms, patience: float) -> list[PageReport | None]:
    """Waits, for one slice at most, until each document has nothing of the job's left to do.

    An inner frame that went away as it was asked gives None.
    """

    async def ask(document: Document) -> PageReport:
        return await SETTLE.within(patience, await document.main(), job, terms)

    async def ask_child(document: Document) -> PageReport | None:
        try:
            return await ask(document)
        except NotInstalled:
            return PageReport(idle=True)
        except (Rejected, Detached):
            return None

    top, *children = await tab.app_documents()
    return list(await asyncio.gather(ask(top), *map(ask_child, children))) if children else [await ask(top)]


async def fire_early(tab: Tab, endless: list[int]) -> int:
    """Runs the actions' pending timers now, but for those chains. Gives how many ran."""
    fired = 0
    for frame in await tab.documents():
        try:
            if frame.document:
                fired += await _FIRE_EARLY(await frame.document.main(), LONGEST_TIMER_MS, endless)
        except (Rejected, Detached):  # A timer navigated.
            fired += 1
    return fired


def loading_since(tab: Tab, mark: Mark) -> Loading:
    frames = [frame for frame in tab.frames.values() if frame.allowed]
    loading = [frame for frame in frames if frame.loading_since is not None and frame.loading_since >= mark.since]
    popups = [popup for popup in tab.opened.values() if popup.opened_at > mark.since]
    asked = [tab.recorder.posting_since, *(frame.asked_to_navigate for frame in frames)]
    return Loading(
        asked_at=max((at for at in asked if at >= mark.at), default=None),
        document=any(frame.parent is None and frame.born <= (frame.loading_since or 0) for frame in loading),
        resources=bool(loading),
        popup_announced=not popups and tab.popup_announced > mark.since,
        popup=any(popup.loading for popup in popups),
    )
