"""Loading a page in a tab."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from ..cdp.connection import CdpError, NoReply, Session
from ..model.errors import Code, ReticleError
from ..model.proof.records import LOAD_JOB
from ..model.wire import Json
from .tab import Tab

STUCK_SECONDS = 1.0
ERROR_PAGE_SECONDS = 2.0


@dataclass(frozen=True)
class Landing:
    loaded: bool
    """False if the document arrived but had not finished loading in time."""
    status: int | None


async def go_to(tab: Tab, url: str, timeout: float) -> Landing:
    tab.browser.origins.require(url)
    return await _load(tab, "Page.navigate", {"url": url}, timeout)


async def reload(tab: Tab, timeout: float, *, hard: bool = False) -> Landing:
    if not tab.main_frame.allowed and not tab.tree.failed_url:
        tab.require_present()
    return await _load(tab, "Page.reload", {"ignoreCache": hard}, timeout)


async def traverse(tab: Tab, direction: Literal["back", "forward"], timeout: float) -> Landing:
    history = await tab.session.send("Page.getNavigationHistory")
    index = history["currentIndex"] + (1 if direction == "forward" else -1)
    if not 0 <= index < len(history["entries"]) or history["entries"][index]["url"] == "about:blank":
        raise ReticleError(
            Code.NAVIGATION_FAILED, f"There is no page to go {direction} to.", "Navigate to a URL instead."
        )
    entry = history["entries"][index]
    if not tab.browser.origins.allows(entry["url"]):
        raise ReticleError(
            Code.ORIGIN_NOT_ALLOWED, f"The page {direction} in history is not the app's.", "Navigate to a URL instead."
        )
    return await _load(tab, "Page.navigateToHistoryEntry", {"entryId": entry["id"]}, timeout)


async def _unstick(tab: Tab) -> None:
    """A script that never returns would block the navigation that is meant to get rid of it."""
    # While a navigation is pending the browser holds commands back, which is no sign of a stuck script.
    if not tab.main_frame.document or tab.main_frame.loading_since:
        return
    with suppress(CdpError):
        try:
            await tab.session.send("Runtime.getIsolateId", timeout=STUCK_SECONDS)
        except NoReply:
            await tab.session.send("Runtime.terminateExecution", timeout=STUCK_SECONDS)


async def _load(tab: Tab, command: str, arguments: Json, timeout: float) -> Landing:
    journal, main = tab.journal, tab.main_frame
    committed = loaded = False

    def follow(session: Session, method: str, params: Json) -> None:
        nonlocal committed, loaded
        if method == "Page.frameNavigated" and params["frame"]["id"] == main.id:
            committed, loaded = True, params.get("type") == "BackForwardCacheRestore"
        elif method == "Page.navigatedWithinDocument" and params["frameId"] == main.id and not committed:
            # The old page may change its own URL while the new one is on its way.
            committed = loaded = command != "Page.reload" and params["url"] == arguments.get("url", params["url"])
        elif method in ("Page.loadEventFired", "Page.frameStoppedLoading") and session is tab.session:
            loaded = loaded or (committed and params.get("frameId", main.id) == main.id)

    with tab.dialogs.answering(leaving=True):
        await _unstick(tab)
        since, deadline = journal.mark(LOAD_JOB).since, journal.clock() + timeout
        with tab.listen(follow), suppress(NoReply):
            reply = await tab.session.send(command, arguments, timeout=timeout)
            if reason := reply.get("errorText"):
                # The error page is still to come, and would abandon the request of a navigation begun meanwhile.
                await tab.until(lambda: committed or reason == "net::ERR_ABORTED", ERROR_PAGE_SECONDS)
                raise _failed("it is a download" if reply.get("isDownload") else reason)
            if command == "Page.navigate" and "loaderId" not in reply:
                committed = loaded = True
            await tab.until(lambda: loaded or tab.closed, deadline - journal.clock())
    if tab.closed:
        tab.require_present()
    if not committed:
        tab.session.send("Page.stopLoading")
        raise _failed(f"no reply within {timeout * 1000:.0f} ms")
    documents = [
        r for r in journal.ledger.since(since) if r.resource_type == "Document" and r.seq < journal.document_began
    ]
    if tab.tree.failed_url:
        errors = [r.error or f"status {r.status}" for r in journal.ledger.since(since) if r.resource_type == "Document"]
        raise _failed(errors[-1] if errors else "the browser shows its error page")
    return Landing(loaded, documents[-1].status if documents else None)


def _failed(reason: str) -> ReticleError:
    return ReticleError(
        Code.NAVIGATION_FAILED,
        f"The page did not load: {reason}.",
        "Check the URL, and that the app's server is running.",
    )
