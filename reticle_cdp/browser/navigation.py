"""Loading a page in a tab."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ..cdp.connection import CdpError, NoReply, Session
from ..devtools import Browser, Emulation, Page, Runtime
from ..model.errors import Code, ReticleError
from ..model.proof.records import LOAD_JOB
from .tab import Tab

STUCK_SECONDS = 1.0
ERROR_PAGE_SECONDS = 2.0
_Progress = Page.FrameNavigated | Page.NavigatedWithinDocument | Page.LoadEventFired | Page.FrameStoppedLoading


@dataclass(frozen=True)
class Landing:
    loaded: bool
    """False if the document arrived but had not finished loading in time."""
    status: int | None


async def go_to(tab: Tab, url: str, timeout: float) -> Landing:
    tab.origins.require(url)
    return await _load(tab, Page.Navigate(url=url), timeout)


async def reload(tab: Tab, timeout: float, *, hard: bool = False) -> Landing:
    if not tab.main_frame.allowed and not tab.tree.failed_url:
        tab.require_present()
    return await _load(tab, Page.Reload(ignore_cache=hard), timeout)


def answers_a_form(tab: Tab) -> bool:
    """Whether the page is itself the reply to a POST, so that a reload would send that again."""
    journal = tab.journal
    loads = [r for r in journal.ledger.since(0) if r.resource_type == "Document" and r.seq < journal.document_began]
    return bool(loads) and loads[-1].method == "POST" and not {301, 302, 303}.intersection(loads[-1].hops)


async def traverse(tab: Tab, direction: Literal["back", "forward"], timeout: float) -> Landing:
    tab.require_ours()
    history = await tab.session.send(Page.GetNavigationHistory())
    index = history.current_index + (1 if direction == "forward" else -1)
    if not 0 <= index < len(history.entries) or history.entries[index].url == "about:blank":
        raise ReticleError(
            Code.NAVIGATION_FAILED, f"There is no page to go {direction} to.", "Navigate to a URL instead."
        )
    entry = history.entries[index]
    if not tab.origins.allows(entry.url):
        raise ReticleError(
            Code.ORIGIN_NOT_ALLOWED, f"The page {direction} in history is not the app's.", "Navigate to a URL instead."
        )
    return await _load(tab, Page.NavigateToHistoryEntry(entry_id=entry.id), timeout)


async def _stop_stuck_script(tab: Tab) -> None:
    """A script that never returns would block the navigation that is meant to get rid of it."""
    # While a navigation is pending the browser holds commands back, which is no sign of a stuck script.
    if not tab.main_frame.document or tab.main_frame.loading_since:
        return
    with suppress(CdpError):
        try:
            await tab.session.send(Runtime.GetIsolateId(), timeout=STUCK_SECONDS)
        except NoReply:
            await tab.session.send(Runtime.TerminateExecution(), timeout=STUCK_SECONDS)


async def _load(
    tab: Tab, command: Page.Navigate | Page.Reload | Page.NavigateToHistoryEntry, timeout: float
) -> Landing:
    journal, main = tab.journal, tab.main_frame
    committed = loaded = False
    was_discarded = tab.discarded

    def follow(session: Session, event: _Progress) -> None:
        nonlocal committed, loaded
        match event:
            case Page.FrameNavigated() if event.frame.id == main.id:
                committed, loaded = True, event.type == "BackForwardCacheRestore"
            case Page.NavigatedWithinDocument(frame_id=main.id) if not committed:
                # The old page may change its own URL while the new one is on its way.
                is_ours = isinstance(command, Page.Navigate) and event.url == command.url
                committed = loaded = is_ours or isinstance(command, Page.NavigateToHistoryEntry)
            case Page.LoadEventFired() | Page.FrameStoppedLoading(frame_id=main.id) if session is tab.session:
                loaded = loaded or committed

    tab.require_ours()
    with tab.custody.navigation(), tab.dialogs.answering():
        await _stop_stuck_script(tab)
        since, deadline = journal.mark(LOAD_JOB).since, journal.clock() + timeout
        with tab.listen(follow), suppress(NoReply):
            reply = await tab.session.send(command, timeout=timeout)
            if reply and (reason := reply.error_text):
                # The error page is still to come, and would abandon the request of a navigation begun meanwhile.
                await tab.until(lambda: committed or reason == "net::ERR_ABORTED", ERROR_PAGE_SECONDS)
                raise _failed("it is a download" if reply.is_download else reason)
            if reply and reply.loader_id is None:
                committed = loaded = True
            await tab.until(lambda: loaded or tab.closed, deadline - journal.clock())
    if tab.closed:
        tab.require_present()
    if not committed:
        tab.session.send(Page.StopLoading())
        raise _failed(f"no reply within {timeout * 1000:.0f} ms")
    if was_discarded:
        await _give_size(tab)
    documents = [r for r in journal.ledger.since(since) if r.resource_type == "Document"]
    if tab.tree.failed_url:
        errors = [r.error or f"status {r.status}" for r in documents]
        raise _failed(errors[-1] if errors else "the browser shows its error page")
    return Landing(loaded, next((r.status for r in reversed(documents) if r.seq < journal.document_began), None))


async def _give_size(tab: Tab) -> None:
    """A tab that was discarded has no size until the person shows it, so nothing in it could be seen."""
    window = (await tab.session.send(Browser.GetWindowForTarget())).bounds
    width, height = window.width or 0, window.height or 0
    # With no size to go back to, it keeps the emulated one.
    tab.session.send(
        Emulation.SetDeviceMetricsOverride(width=width, height=height, device_scale_factor=0, mobile=False)
    )
    await tab.session.send(Emulation.ClearDeviceMetricsOverride())


def _failed(reason: str) -> ReticleError:
    return ReticleError(
        Code.NAVIGATION_FAILED,
        f"The page did not load: {reason}.",
        "Check the URL, and that the app's server is running.",
    )
