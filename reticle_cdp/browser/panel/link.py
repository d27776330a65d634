"""The panel in a tab's top document: what is sent to it, what it says, and keeping it out of the agent's way."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from ...cdp.connection import CdpError, Session, parse
from ...model.wire import Json
from ...page.bridge import Bridge
from ...page.bundles import bundle
from ..frame import Document
from ..tab import Tab

BINDING = "__reticleCdpPanel"
WORLD = "reticle-cdp-panel"
MOST_LINES = 200
# Input that the page has not acknowledged may still be on its way.
LATE_INPUT_MS = 500
# Steps come faster than anyone reads, and drawing each would take the page's time from the next.
BETWEEN_VIEWS = 0.12


class Presenter(Protocol):
    def view(self) -> Json:
        """All of the page script's `View` that does not depend on the document."""

    def hear(self, news: Json) -> None:
        """What the person did. It runs in the reader, so it must not wait."""


class Panel:
    """It listens from the moment that it is made, and appears at the first `show`."""

    def __init__(self, tab: Tab, presenter: Presenter) -> None:
        self.before_input: Callable[[], None] = lambda: None
        """The last chance to stop an action whose element was waited for: it may raise."""
        self._tab, self._presenter = tab, presenter
        self._config = {"binding": BINDING, **tab.browser.origins.for_page()}
        self._lines: deque[Json] = deque(maxlen=MOST_LINES)
        self._unsent = 0
        self._kept: Json = {
            "minimised": False, "offset": {"x": 0, "y": 0}, "message": "", "note": "", "noteAt": None, "typingIn": None,
        }  # fmt: skip
        self._shown_in: tuple[Document, Bridge] | None = None
        self._prepared = self._wanted = self._stale = self._in_input = False
        self._hiders = self._busy = 0
        self._sending: asyncio.Task[None] | None = None
        tab.state(_Slot).panel = self
        tab.listeners.append(self._on_event)
        tab.on_detach.append(self._remove)

    @property
    def bridge(self) -> Bridge | None:
        """None until the current document has been sent a view."""
        return self._shown_in[1] if self._shown_in and self._shown_in[0].alive else None

    def write(self, line: Json) -> None:
        self._lines.append(line)
        self._unsent = min(self._unsent + 1, len(self._lines))

    def clear(self) -> None:
        self._lines.clear()
        self._unsent = 0
        self._notify("clearTranscript")

    def show(self) -> None:
        """Bring the page up to date, soon. Nothing waits for it."""
        self._wanted = self._stale = True
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_views())

    def appear(self) -> None:
        if not self._wanted:
            self._prepare()
            self.show()

    def begin_call(self) -> None:
        """The app gets back the focus that the person's typing took, ahead of whatever the call asks of the page."""
        self._busy += 1
        self._notify("setBusy", True)

    def end_call(self) -> None:
        self._busy -= 1
        if not self._busy:
            self._notify("setBusy", False)

    @asynccontextmanager
    async def aside(self, agent_input: Json) -> AsyncIterator[None]:
        """Announce the agent's input. Input can overtake a script call, so this one is awaited."""
        bridge, self._in_input, late_ms = self.bridge, True, LATE_INPUT_MS
        try:
            if bridge:
                with suppress(CdpError):  # The action finds out for itself what is wrong with the page.
                    await bridge.call("beginInput", agent_input)
            yield
            late_ms = 0
        finally:
            self._in_input = False
            if bridge:
                bridge.notify("endInput", late_ms)
            if self._stale:
                self.show()

    @asynccontextmanager
    async def hidden(self) -> AsyncIterator[None]:
        self._hiders += 1
        try:
            if bridge := self.bridge:
                with suppress(CdpError):
                    await bridge.call("setUnseen", True)
            yield
        finally:
            self._hiders -= 1
            self._notify("setUnseen", bool(self._hiders))

    def _notify(self, method: str, *args: object) -> None:
        if bridge := self.bridge:
            bridge.notify(method, *args)

    def _prepare(self) -> None:
        if self._prepared or not self._tab.sessions:
            return
        self._prepared, session = True, self._tab.session
        source = f"void ({bundle('panel')})({json.dumps(self._config)})"
        session.send("Runtime.addBinding", {"name": BINDING, "executionContextName": WORLD})
        session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source, "worldName": WORLD})

    async def _send_views(self) -> None:
        while self._stale and self._wanted and (document := self._tab.main_frame.document):
            self._stale = False
            with suppress(CdpError):  # The next document, or this one's next pulse, asks again.
                bridge = await document.isolated("panel", self._config)
                if self._in_input and not self.bridge:
                    self._stale = True  # It would appear with no notice of the input that is under way.
                    return
                await self._send_view(document, bridge)
                await asyncio.sleep(BETWEEN_VIEWS)

    async def _send_view(self, document: Document, bridge: Bridge) -> None:
        is_first, self._shown_in = self.bridge is None, (document, bridge)
        lines = list(islice(self._lines, 0 if is_first else len(self._lines) - self._unsent, None))
        self._unsent = 0
        start = {"kept": self._kept, "unseen": bool(self._hiders), "busy": bool(self._busy)} if is_first else None
        if not await bridge.call("show", self._presenter.view() | {"lines": lines}, start):
            self._shown_in, self._stale = None, True

    def _on_event(self, session: Session, method: str, params: Json) -> None:
        if session is not self._tab.session:
            return
        if method == "Runtime.bindingCalled" and params["name"] == BINDING:
            self._hear(params["executionContextId"], parse(params["payload"]))
        elif method in ("Runtime.executionContextCreated", "Page.frameNavigated", "Page.navigatedWithinDocument"):
            self._prepare()
            if self._wanted and (self.bridge is None or method == "Page.navigatedWithinDocument"):
                self.show()

    def _hear(self, context_id: int, news: Json) -> None:
        bridge = self.bridge
        if news["type"] == "pulse":
            answer = {"expression": "globalThis[Symbol.for('reticle-cdp-panel')].answer()", "contextId": context_id}
            self._tab.session.send("Runtime.evaluate", answer)
            if self._wanted and not (bridge and news["shown"]):
                self.show()
        if bridge is None or bridge.context_id != context_id:
            return
        if news["type"] == "keep":
            self._kept = news["kept"]
        else:
            self._presenter.hear(news)

    async def _remove(self) -> None:
        self._wanted = False
        if self._sending:
            self._sending.cancel()
        self._tab.listeners.remove(self._on_event)
        if self._prepared and (document := self._tab.main_frame.document):
            await (await document.isolated("panel", self._config)).call("standDown")


@dataclass
class _Slot:
    panel: Panel | None = None


def panel_of(tab: Tab) -> Panel | None:
    return tab.state(_Slot).panel


@asynccontextmanager
async def panel_hidden(tab: Tab) -> AsyncIterator[None]:
    """For a screenshot: the panel, with its cursor, border and markers, is invisible inside the block."""
    if panel := panel_of(tab):
        async with panel.hidden():
            yield
    else:
        yield
