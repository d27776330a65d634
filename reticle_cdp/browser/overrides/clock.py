"""A frozen clock. The page keeps it (`clock.js`); here it is carried into each new document, and its lease renewed."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from ...cdp.connection import CdpError, Detached, Rejected, Session
from ...model.wire import Json
from ..frame import Document
from ..tab import Tab
from .desired import Sent, acknowledged, desired, is_worker

NAME = "clock"
RENEWAL_SECONDS = 2.0
# The page stops firing timers one by one after this long, and waits this long for their last work.
STEPPING_SECONDS, SETTLING_SECONDS = 10.0, 4.0
PATIENCE = 10.0


@dataclass(frozen=True)
class Advanced:
    fired: int
    skipped: bool
    """Time ran out, so repeating timers fired once for the rest of the span."""
    settled: bool


class _Clock:
    def __init__(self, tab: Tab, now: int) -> None:
        self._tab, self.now = tab, now
        self._scripts: WeakKeyDictionary[Session, asyncio.Future[Json]] = WeakKeyDictionary()
        self.renewing = asyncio.create_task(self._renew())

    def apply(self, session: Session) -> Sent:
        if is_worker(self._tab, session):
            return []
        # The newer script runs after the older, which can therefore go later, leaving no load uncovered.
        source = f"globalThis[Symbol.for('reticle-cdp')]?.startFrozen({self.now:d})"
        added = session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        self._drop_script(session)
        self._scripts[session] = added
        return [added]

    def suspend(self, session: Session) -> Sent:
        """The script finds nothing to call on another site."""
        return []

    def undo(self, session: Session) -> Sent:
        self.renewing.cancel()
        return self._drop_script(session)

    def _drop_script(self, session: Session) -> Sent:
        async def drop(added: "asyncio.Future[Json]") -> Json:
            try:
                return await session.send("Page.removeScriptToEvaluateOnNewDocument", await added)
            except CdpError:
                return {}  # The target has gone, and its scripts with it.

        return [asyncio.create_task(drop(self._scripts.pop(session)))] if session in self._scripts else []

    async def _renew(self) -> None:
        """A document that returns from the back-forward cache runs no init script, so a new one is told at once."""
        tab = self._tab
        while not tab.closed:
            told = _documents(tab)
            await asyncio.gather(*(_call(one, "holdClock", self.now) for one in told), return_exceptions=True)
            await tab.until(partial(_has_changed, tab, told), RENEWAL_SECONDS)


def _documents(tab: Tab) -> list[Document]:
    return [frame.document for frame in tab.frames.values() if frame.document]


def _has_changed(tab: Tab, documents: list[Document]) -> bool:
    return tab.closed or _documents(tab) != documents


async def _call(document: Document, method: str, *args: Any, timeout: float = RENEWAL_SECONDS) -> Any:
    return await (await document.main()).call(method, *args, timeout=timeout)


def frozen_at(tab: Tab) -> int | None:
    """What `Date.now()` gives in the page, if the clock is frozen."""
    clock: _Clock | None = desired(tab).get(NAME)
    return clock.now if clock else None


async def freeze(tab: Tab) -> bool:
    """Whether the page may hold timers that were set before we attached, and that therefore run on."""
    await tab.documents()
    top, *children = _documents(tab)
    held = await _call(top, "holdClock", frozen_at(tab), timeout=PATIENCE)
    if frozen_at(tab) is None:
        await desired(tab).put(NAME, _Clock(tab, held["now"]))
        await acknowledged(_call(child, "holdClock", held["now"], timeout=PATIENCE) for child in children)
    return bool(held["late"])


async def advance(tab: Tab, milliseconds: int) -> Advanced:
    """Run the frozen clock forward in every frame, and wait for the work that this sets off."""
    clock: _Clock = desired(tab).get(NAME)
    documents, began, since = _documents(tab), tab.journal.clock(), tab.journal.cursor
    # A timer may load another page, which then starts at the end of the span.
    clock.now += milliseconds
    await desired(tab).put(NAME, clock)
    budgets = STEPPING_SECONDS * 1000, SETTLING_SECONDS * 1000

    async def run(document: Document) -> Json | None:
        try:
            seconds = STEPPING_SECONDS + SETTLING_SECONDS + PATIENCE
            report: Json = await _call(document, "advanceClock", clock.now, *budgets, timeout=seconds)
        except (Rejected, Detached):
            return None  # A timer replaced the document.
        return report

    def is_loading() -> bool:
        frames = [frame for frame in tab.frames.values() if frame.allowed]
        return any(frame.asked_to_navigate >= began or (frame.loading_since or 0) > since for frame in frames)

    reports = [report for report in await asyncio.gather(*map(run, documents)) if report]
    loaded = await tab.until(lambda: tab.closed or not is_loading(), SETTLING_SECONDS)
    return Advanced(
        sum(report["fired"] for report in reports),
        any(report["skipped"] for report in reports),
        loaded and all(report["settled"] for report in reports),
    )


async def thaw(tab: Tab) -> None:
    await desired(tab).remove(NAME)
    await acknowledged(_call(document, "thawClock", timeout=PATIENCE) for document in _documents(tab))
