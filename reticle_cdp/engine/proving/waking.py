"""A hidden tab fires no frames and slows its timers, so it is woken for the length of a drive."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count

from ...browser.tab import Tab
from ...cdp.connection import CdpError

WAKING_SECONDS = 1.0
_TERMS = {"sliceMs": WAKING_SECONDS * 1000, "cutoffMs": 0, "horizonMs": 100, "drain": False, "frames": True}
jobs = count(1)


@asynccontextmanager
async def awake(tab: Tab) -> AsyncIterator[None]:
    if not tab.hidden:
        yield
        return
    try:
        # Waking fires focus and visibility events, on which query libraries refetch. That work gets a job of its own.
        with suppress(CdpError, TimeoutError):
            async with asyncio.timeout(2 * WAKING_SECONDS):
                document = tab.main_frame.document
                main = await document.main() if document else None
                if main:
                    await main.call("arm", job := next(jobs))
                await tab.session.send("Emulation.setFocusEmulationEnabled", {"enabled": True})
                if main:
                    await main.call("settle", job, _TERMS)
        yield
    finally:
        tab.session.send("Emulation.setFocusEmulationEnabled", {"enabled": False})
        # The page says so too, but only after this drive has answered.
        tab.recorder.page_hidden = True
