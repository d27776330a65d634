"""A hidden tab fires no frames and slows its timers, so it is woken while we act on it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from itertools import count

from ...browser.painting import painting
from ...browser.tab import Tab
from ...cdp.connection import CdpError, may_go_unawaited
from ...devtools import Emulation
from ...page.bridge import PageCall
from ...verdict.settling import Terms
from .settling import ARM, SETTLE

WAKING_SECONDS = 1.0
_TERMS = Terms(slice_ms=WAKING_SECONDS * 1000, cutoff_ms=0, horizon_ms=100, frames=True)
_REPORT_IF_SHOWN = PageCall[[], None]("reportIfShown")
_confirming: set["asyncio.Task[None]"] = set()
jobs = count(1)


@asynccontextmanager
async def awake(tab: Tab) -> AsyncIterator[None]:
    if not tab.hidden or tab.custody.taken:
        yield
        return
    try:
        with ExitStack() as stack:
            # Waking fires focus and visibility events, on which query libraries refetch. That work is its own job.
            with suppress(CdpError, TimeoutError):
                async with asyncio.timeout(2 * WAKING_SECONDS):
                    document = tab.main_frame.document
                    main = await document.main() if document else None
                    if main:
                        await ARM(main, job := next(jobs))
                    stack.enter_context(painting(tab))
                    await tab.session.send(Emulation.SetFocusEmulationEnabled(enabled=True))
                    if main:
                        await SETTLE(main, job, _TERMS)
            yield
    finally:
        released = tab.session.send(Emulation.SetFocusEmulationEnabled(enabled=False))
        # The page says so too, but only after this drive has answered.
        tab.recorder.page_hidden = True
        _confirming.add(task := asyncio.create_task(_confirm_hidden(tab, released)))
        task.add_done_callback(_confirming.discard)
        task.add_done_callback(may_go_unawaited)


async def _confirm_hidden(tab: Tab, released: "asyncio.Future[None]") -> None:
    """If the person switched to the tab while it was awake, it was visible throughout, so no event says so."""
    await released
    if document := tab.main_frame.document:
        _REPORT_IF_SHOWN.notify(await document.main())
