"""JavaScript dialogs. A dialog blocks its page, so we answer it while we drive, and otherwise leave it to the user."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..cdp.connection import Session
from ..devtools import Page
from ..model.page.actions import ActionArgs, Dialog
from ..model.support.printing import clip
from .custody import Custody
from .frame_tree import FrameTree
from .origins import Origins

MOST_REPORTED = 5


class Dialogs:
    def __init__(self, origins: Origins, tree: FrameTree, custody: Custody) -> None:
        self._origins, self._tree, self._custody = origins, tree, custody
        self.showing: tuple[Session, Page.JavascriptDialogOpening] | None = None
        self._drive: tuple[ActionArgs, list[Dialog]] | None = None

    @contextmanager
    def answering(self, args: ActionArgs | None = None) -> Iterator[list[Dialog]]:
        """Answer as `args` say, and collect what was asked. A navigation of ours agrees to leave the page."""
        outer, seen = self._drive, list[Dialog]()
        self._drive = args or ActionArgs(), seen
        self._answer()
        try:
            yield seen
        finally:
            self._drive = outer

    def on_event(self, session: Session, event: Page.JavascriptDialogOpening | Page.JavascriptDialogClosed) -> None:
        self.showing = (session, event) if isinstance(event, Page.JavascriptDialogOpening) else None
        self._answer()

    def _answer(self) -> None:
        leaving = self._custody.navigating
        # Another site's dialog is answered only to bring back a tab that an action took there.
        if not self.showing or not self._drive or not (self._tree.main.allowed or leaving):
            return
        (session, dialog), (args, seen) = self.showing, self._drive
        accept = args.dialog == "accept" or (leaving and dialog.type == "beforeunload")
        text = (dialog.default_prompt or "") if args.prompt_text is None else args.prompt_text
        session.send(Page.HandleJavaScriptDialog(accept=accept, prompt_text=text))
        self.showing = None
        if len(seen) < MOST_REPORTED:
            private = self._origins.is_foreign(dialog.url)
            message = "(from a frame that is not the app's)" if private else clip(dialog.message, 300)
            seen.append(Dialog(dialog.type, message, "accept" if accept else "dismiss"))
