"""A frozen clock. `clock.js` implements it; this module carries it into each new document and keeps it frozen."""

import asyncio
from contextlib import suppress
from weakref import WeakKeyDictionary

from msgspec import Struct

from ...cdp.connection import CdpError, Session, may_go_unawaited
from ...devtools import Page
from ...page.bridge import P, PageCall, R
from ..frame import Document
from ..tab import Tab
from ..utility import unless_gone
from .active import Override, Overrides, Replies, acknowledged

# The page thaws its clock if we stop renewing the freeze, so a dead daemon leaves no frozen page.
RENEWAL_SECONDS = 2.0
# The page stops firing timers one by one after this long, and waits this long for their last work.
STEPPING_SECONDS, SETTLING_SECONDS = 10.0, 4.0
REPLY_SECONDS = 10.0


class _Frozen(Struct):
    now: int
    late: bool


class Advanced(Struct):
    fired: int
    skipped: bool
    """Time ran out, so repeating timers fired once for the rest of the span."""
    settled: bool


_FREEZE = PageCall[[int | None], _Frozen]("holdClock")
_ADVANCE = PageCall[[int, float, float], Advanced]("advanceClock")
_THAW = PageCall[[], None]("thawClock")


class _Clock(Override):
    """It needs no suspending: on another site, its script finds no `startFrozen` to call."""

    def __init__(self, tab: Tab, now: int) -> None:
        self._tab, self.now = tab, now
        self._scripts = WeakKeyDictionary[Session, asyncio.Future[Page.AddScriptToEvaluateOnNewDocumentResult]]()
        self._renewing = asyncio.create_task(self._renew())
        self._renewing.add_done_callback(may_go_unawaited)

    def apply(self, session: Session) -> Replies:
        if session in self._tab.recorder.workers:
            return []
        # Add the new script before removing the old one, so that no load in between starts unfrozen.
        source = f"globalThis[Symbol.for('reticle-cdp')]?.startFrozen({self.now:d})"
        added = session.send(Page.AddScriptToEvaluateOnNewDocument(source=source))
        self._remove_script(session)
        self._scripts[session] = added
        return [added]

    def undo(self, session: Session) -> Replies:
        self._renewing.cancel()
        return self._remove_script(session)

    def _remove_script(self, session: Session) -> Replies:
        async def remove(added: asyncio.Future[Page.AddScriptToEvaluateOnNewDocumentResult]) -> None:
            with suppress(CdpError):  # The target has gone, and its scripts with it.
                await session.send(Page.RemoveScriptToEvaluateOnNewDocument(identifier=(await added).identifier))

        return [asyncio.create_task(remove(self._scripts.pop(session)))] if session in self._scripts else []

    async def _renew(self) -> None:
        """Also renews as soon as a document changes, because one from the back-forward cache runs no init script."""

        async def renew(document: Document) -> None:
            with suppress(CdpError):  # The next round tries again.
                await _call(RENEWAL_SECONDS, document, _FREEZE, self.now)

        while not self._tab.closed:
            await asyncio.gather(*map(renew, documents := _documents(self._tab)))
            await self._tab.until(lambda: self._tab.closed or _documents(self._tab) != documents, RENEWAL_SECONDS)


def _documents(tab: Tab) -> list[Document]:
    return [frame.document for frame in tab.frames.values() if frame.document]


async def _call(seconds: float, document: Document, function: PageCall[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    return await function.within(seconds, await document.main(), *args, **kwargs)


def frozen_at(tab: Tab) -> int | None:
    """What `Date.now()` gives in the page, if the clock is frozen."""
    clock = tab.state(Overrides, tab).get(_Clock)
    return clock.now if clock else None


async def freeze(tab: Tab) -> bool:
    """Returns whether the page loaded before we attached. Timers that it set then cannot be frozen."""
    top, *children = await tab.app_documents()
    frozen = await _call(REPLY_SECONDS, top, _FREEZE, frozen_at(tab))
    if frozen_at(tab) is None:
        await tab.state(Overrides, tab).put(_Clock(tab, frozen.now))
        await acknowledged(_call(REPLY_SECONDS, child, _FREEZE, frozen.now) for child in children)
    return frozen.late


async def advance(tab: Tab, milliseconds: int) -> Advanced:
    """Run the frozen clock forward in every frame, and wait for the work that this sets off."""
    clock = tab.state(Overrides, tab).get(_Clock)
    assert clock, "freeze the clock first"
    documents, began, since = _documents(tab), tab.journal.clock(), tab.journal.cursor
    # A timer may load another page, which then starts at the end of the span.
    clock.now += milliseconds
    await tab.state(Overrides, tab).put(clock)

    def is_loading() -> bool:
        frames = [frame for frame in tab.frames.values() if frame.allowed]
        return any(frame.asked_to_navigate >= began or (frame.loading_since or 0) > since for frame in frames)

    seconds = STEPPING_SECONDS + SETTLING_SECONDS + REPLY_SECONDS
    runs = [_call(seconds, d, _ADVANCE, clock.now, STEPPING_SECONDS * 1000, SETTLING_SECONDS * 1000) for d in documents]
    reports = [report for report in await asyncio.gather(*map(unless_gone, runs)) if report]
    loaded = await tab.until(lambda: tab.closed or not is_loading(), SETTLING_SECONDS)
    return Advanced(
        sum(report.fired for report in reports),
        any(report.skipped for report in reports),
        loaded and all(report.settled for report in reports),
    )


async def thaw(tab: Tab) -> None:
    await tab.state(Overrides, tab).remove(_Clock)
    await acknowledged(_call(REPLY_SECONDS, document, _THAW) for document in _documents(tab))
