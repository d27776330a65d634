"""JavaScript dialogs. One blocks its page, so during a drive it is answered at once; otherwise it is the person's."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..cdp.connection import Session
from ..model.page.actions import ActionArgs, Dialog
from ..model.support.printing import clip
from ..model.wire import Json
from .origins import Origins

MOST_REPORTED = 5


class Dialogs:
    def __init__(self, origins: Origins) -> None:
        self._origins = origins
        self.showing: tuple[Session, Json] | None = None
        self._drive: tuple[ActionArgs, bool, list[Dialog]] | None = None

    @contextmanager
    def answering(self, args: ActionArgs | None = None, *, leaving: bool = False) -> Iterator[list[Dialog]]:
        """Answer as `args` say, and collect what was asked. With `leaving`, agree to leave the page."""
        outer, seen = self._drive, list[Dialog]()
        self._drive = args or ActionArgs(), leaving, seen
        self._answer()
        try:
            yield seen
        finally:
            self._drive = outer

    def on_event(self, session: Session, method: str, params: Json) -> None:
        if method == "Page.javascriptDialogOpening":
            self.showing = session, params
            self._answer()
        elif method == "Page.javascriptDialogClosed":
            self.showing = None

    def _answer(self) -> None:
        if not self.showing or not self._drive:
            return
        (session, dialog), (args, leaving, seen) = self.showing, self._drive
        accept = args.dialog == "accept" or (leaving and dialog["type"] == "beforeunload")
        text = dialog.get("defaultPrompt", "") if args.prompt_text is None else args.prompt_text
        session.send("Page.handleJavaScriptDialog", {"accept": accept, "promptText": text})
        self.showing = None
        if len(seen) < MOST_REPORTED:
            private = dialog["url"].startswith("http") and not self._origins.allows(dialog["url"])
            message = "(from a frame that is not the app's)" if private else clip(dialog["message"], 300)
            seen.append(Dialog(dialog["type"], message, "accept" if accept else "dismiss"))
