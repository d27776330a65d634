"""Downloads, which outlive the page that began them and may begin in a tab that is gone at once."""

from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ...cdp.connection import CdpError, Session
from ...model.wire import Json

if TYPE_CHECKING:
    from ..browser import Browser


async def hear_downloads(root: Session) -> None:
    """Events come only with a download behaviour, but then for every context. So it is set on one that we discard."""
    # Where policy forbids private contexts, a tab's own events still tell of the downloads that begin in it.
    with suppress(CdpError):
        context = await root.send("Target.createBrowserContext", {"disposeOnDetach": True})
        where = {"browserContextId": context["browserContextId"]}
        root.send("Browser.setDownloadBehavior", {"behavior": "default", "eventsEnabled": True, **where})
        await root.send("Target.disposeBrowserContext", where)


def accept_downloads(root: Session, context_id: str) -> TemporaryDirectory[str]:
    """A private context asks where to save each file, or if headless cancels it. So each of ours gets a folder."""
    folder = TemporaryDirectory(prefix="reticle-cdp-downloads-", ignore_cleanup_errors=True)
    behaviour = {"behavior": "allowAndName", "downloadPath": folder.name, "eventsEnabled": True}
    root.send("Browser.setDownloadBehavior", {**behaviour, "browserContextId": context_id})
    return folder


def on_download_event(browser: "Browser", method: str, params: Json) -> None:
    for tab in browser.tabs.values():
        if method == "Browser.downloadProgress":
            changed = tab.recorder.note_download_progress(params)
        else:
            # A tab's top frame has the tab's id. One that shows another site is none of our business.
            popup = params["frameId"]
            changed = popup in tab.popups and (browser.is_loading_popup(popup) or popup in browser.tabs)
            if changed:
                tab.recorder.note_download(params)
        if changed:
            tab.wake()
