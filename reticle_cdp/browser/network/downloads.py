"""Downloads, which outlive the page that began them and may begin in a tab that is gone at once."""

from contextlib import suppress
from tempfile import TemporaryDirectory

from ...cdp.connection import CdpError, Rejected, Session
from ...devtools import Browser, Target
from ...model.proof.events import Download
from ..tab import Tab

DownloadEvent = Browser.DownloadWillBegin | Browser.DownloadProgress


async def enable_download_events(root: Session) -> None:
    """Events come only with a download behaviour, but then for every context. So it is set on one that we discard."""
    context_id = None
    with suppress(CdpError):
        with suppress(Rejected):  # Where policy forbids private contexts, the default one has to do.
            context_id = (await root.send(Target.CreateBrowserContext(dispose_on_detach=True))).browser_context_id
        root.send(Browser.SetDownloadBehavior(behavior="default", events_enabled=True, browser_context_id=context_id))
        if context_id:
            await root.send(Target.DisposeBrowserContext(browser_context_id=context_id))


def accept_downloads(root: Session, context_id: str) -> TemporaryDirectory[str]:
    """A private context asks where to save each file, or if headless cancels it. So each of ours gets a folder."""
    folder = TemporaryDirectory(prefix="reticle-cdp-downloads-", ignore_cleanup_errors=True)
    save = Browser.SetDownloadBehavior(
        behavior="allowAndName", download_path=folder.name, events_enabled=True, browser_context_id=context_id
    )
    root.send(save)
    return folder


def record_download(tab: Tab, event: DownloadEvent) -> None:
    """The browser reports the downloads of every tab. This records those of this tab and of its popups."""
    journal = tab.journal
    if isinstance(event, Browser.DownloadWillBegin):
        # A popup's top frame has the popup's id. One that shows another site has no session.
        frame, popup = tab.frames.get(event.frame_id), tab.opened.get(event.frame_id)
        if (frame and frame.allowed and tab.sessions) or (popup and (popup.loading or popup.session_id)):
            name = event.suggested_filename[:300]
            journal.add(journal.downloads, Download(seq=journal.tick(), name=name, id=event.guid), 300)
            tab.wake()
    elif download := next((one for one in journal.downloads.since(0) if one.id == event.guid), None):
        if event.state != "inProgress":
            download.state = "finished" if event.state == "completed" else "failed"
            download.is_page = _is_page(event.file_path)
        elif event.received_bytes and download.state == "begun":
            download.state = "arriving"
        tab.wake()


def _is_page(path: str | None) -> bool:
    """Chromium does not tell a download's type. The file is not here if the browser runs on another machine."""
    with suppress(OSError), open(path or "", "rb") as file:
        return file.read(100).lstrip().lower().startswith(b"<!doctype html")
    return False
