"""Waits for a view to finish appearing, whoever began the work. Settling follows only an action's own."""

from contextlib import suppress

from ..audit.stuck_loading import Unfinished
from ..browser.dom.auditing import IS_IN_FLUX
from ..browser.dom.probe import probe_of
from ..browser.tab import Tab
from ..browser.utility import unless_gone
from ..claims.requests import is_ignored
from ..model.proof.evidence import Evidence, ProjectConfig
from ..page.bridge import NotInstalled, PageCall

POLL_SECONDS = 0.05
_UNFINISHED = PageCall[[], Unfinished]("unfinishedWork")


async def come_to_rest(tab: Tab, seconds: float, *, timers_ms: float | None = None) -> None:
    """Fonts, images and transitions move the layout. With `timers_ms`, timeouts up to that long are awaited too."""
    deadline = tab.journal.clock() + seconds
    while (asked := tab.journal.clock()) < deadline:
        timeouts = [delay for work in await _unfinished(tab) for delay in work.timeouts] if timers_ms else []
        probe = await probe_of((await tab.app_documents())[0])
        if all(delay > (timers_ms or 0) for delay in timeouts) and await unless_gone(IS_IN_FLUX(probe)) is False:
            return
        # A busy page wakes us at once, and must not be asked without a pause.
        while (left := asked + POLL_SECONDS - tab.journal.clock()) > 0:
            await tab.changed(left)


async def is_working(tab: Tab, config: ProjectConfig) -> bool:
    """Whether any request or timer is left that could change the page."""
    page = Evidence(app_url=tab.url, config=config)
    requests = tab.journal.ledger.since(tab.journal.document_began)
    return (
        any(request.open and not is_ignored(request, page) for request in requests)
        or bool(tab.recorder.workers)
        or any(work.may_end_a_wait for work in await _unfinished(tab))
    )


async def _unfinished(tab: Tab) -> list[Unfinished]:
    found = []
    for document in await tab.app_documents():
        with suppress(NotInstalled):  # A frame that may run no scripts has nothing pending.
            found.append(await unless_gone(_UNFINISHED(await document.main())) or Unfinished(others=True))
    return found
