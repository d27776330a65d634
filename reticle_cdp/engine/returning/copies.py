"""Opens a sealed copy of a session, and takes it along one way after another until it shows the same."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from msgspec import structs

from ...browser import dom, navigation
from ...browser.dom.screens import read_screen, route_of
from ...browser.overrides.viewport import set_screen
from ...browser.sealing.seal import Seal
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.page.query import Query
from ...model.support.printing import clip
from ...verdict.settling import SLICE
from ...verdict.trials.likeness import entries, share_shown
from ..call import Call
from ..leases import fresh_tab
from ..loading import LOAD_MS, SETTLE_MS
from ..proving.actions import check, prove
from .standing import Retraced, Standing, Way

FIND_MS = 1500
LONGEST_FIND_SECONDS = 15.0
# A way whose page shows this much of the session's is taken at once. Failing any, the best above the least is.
SURE_SHARE, LEAST_SHARE = 0.8, 0.5


class CannotReturn(Exception):
    """Its text is a sentence that says why."""


@dataclass(frozen=True)
class Copy:
    call: Call
    """Its session is the hidden tab."""
    seal: Seal

    @property
    def tab(self) -> Tab:
        return self.call.tab

    def unseal(self) -> None:
        """From here on, writes reach the server."""
        self.seal.lift()

    async def open(self, url: str) -> None:
        await navigation.go_to(self.tab, url, self.call.seconds(LOAD_MS))
        self.tab.require_present()


@asynccontextmanager
async def blank_copy(call: Call, standing: Standing) -> AsyncIterator[Copy]:
    """A hidden tab with the session's cookies and storage, from which no write gets out."""
    browser = call.services.browser
    seal = Seal(browser, standing.tape, standing.addresses)
    async with seal.proxy, fresh_tab(replace(call, login=standing.seed), proxy=seal.proxy.rules) as tab:
        browser.on_target.append(seal.note_target)
        try:
            await seal.apply(tab)
            await set_screen(tab, standing.viewport)
            with tab.dialogs.answering():
                yield Copy(replace(call, session=tab), seal)
        finally:
            # First, so that nothing that the closing page sends has a way out.
            seal.proxy.close()
            browser.on_target.remove(seal.note_target)


@asynccontextmanager
async def return_to(call: Call, standing: Standing, control: Query | None = None) -> AsyncIterator[Copy]:
    """A copy that shows what the session does, and `control` among it. Raises `CannotReturn`."""
    ways, best, why = list(standing.ways), dict[int, float](), ""
    order = list(range(len(ways)))
    for turn, index in enumerate(order):
        async with blank_copy(call, standing) as copy:
            try:
                share, same_entries = await _follow(copy, ways[index], standing, control)
            except CannotReturn as failure:
                why = str(failure)
            else:
                best[index] = share + same_entries
                is_best = turn >= len(ways) - 1 and best[index] == max(best.values())
                if is_best or turn >= len(ways) or (same_entries and share >= SURE_SHARE):
                    standing.ways = [ways[index]]
                    yield copy
                    return
        if turn == len(ways) - 1 and best:
            order.append(max(best, key=best.__getitem__))
    raise CannotReturn(why)


async def _follow(copy: Copy, way: Way, standing: Standing, control: Query | None) -> tuple[float, bool]:
    """How much of the session's screen the copy then shows, and whether its fields hold the same."""
    tab = copy.tab
    try:
        await copy.open(way.url)
        await check(copy.call, None, since=None, wait_ms=SETTLE_MS)
        for step in way.steps:
            await _repeat(copy.call, step)
        began = tab.journal.clock()
        while True:
            screen = (await read_screen(tab, copy.call.services.redactor)).screen
            share = share_shown(standing.screen, screen)
            found = control is None or any(one.visible for one in (await dom.find(tab, control, 20)).elements)
            if (found and share >= SURE_SHARE) or not _may_yet_come(tab, began):
                break
            await tab.changed(SLICE)
    except ReticleError as error:
        raise CannotReturn(f"A hidden copy of the session could not follow it: {error.error}") from None
    except CdpError:
        raise CannotReturn(f"{tab.loss or 'The page did not answer'} in a hidden copy of the session.") from None
    if route_of(tab.url) != route_of(standing.url):
        raise CannotReturn(f"A hidden copy of the session ended on {clip(route_of(tab.url), 100)} instead.")
    if not found or share < LEAST_SHARE:
        lacking = "the control" if not found else "the same view"
        raise CannotReturn(f"Loading the page and repeating the session's actions did not bring back {lacking}.")
    if control and entries(screen).total() < entries(standing.screen).total():
        raise CannotReturn("The page's fields hold something that the session's own actions did not enter.")
    return share, entries(screen) == entries(standing.screen)


async def _repeat(call: Call, step: Retraced) -> None:
    """A step whose element is missing is passed over: it may have closed a banner, or deleted a row, for good."""
    gesture, began = step.gesture, call.tab.journal.clock()
    while _may_yet_come(call.tab, began) and (step.queries or not gesture.ref):
        if step.queries:
            unique = [query for query in step.queries if (await dom.find(call.tab, query, 1)).count == 1]
            gesture = structs.replace(gesture, ref=None, target=(unique or step.queries)[0])
        try:
            action = (await prove(call, gesture, None, find_ms=FIND_MS, wait_ms=SETTLE_MS)).action
        except ReticleError as error:
            if error.code is Code.STALE_REF:
                return
            if error.code not in (Code.NO_MATCH, Code.AMBIGUOUS_TARGET):
                raise
        else:
            if action and action.effect.dispatched:
                return


def _may_yet_come(tab: Tab, began: float) -> bool:
    """An element is waited for a little, and for longer while the page is still fetching things."""
    now, requests = tab.journal.clock(), tab.journal.ledger.since(0)
    fetched = [one.ended_at or (now if one.asset else one.at) for one in requests if not one.recurring]
    return now < min(max([began, *fetched]) + FIND_MS / 1000, began + LONGEST_FIND_SECONDS)
