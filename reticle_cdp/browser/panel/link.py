"""The connection to the panel in a tab's top document: sends it views, and passes on what the person does."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from itertools import islice

from msgspec import Struct

from ...cdp.connection import CdpError, Session, may_go_unawaited
from ...cdp.decoding import decode
from ...devtools import Page, Runtime
from ...model.wire import Json
from ...page.bridge import Bridge, P, PageCall
from ...page.bundles import bundle
from ..frame import Document
from ..tab import Tab
from .keystrokes import Typing

BINDING = "__reticleCdpPanel"
WORLD = "reticle-cdp-panel"
MOST_LINES = 200
# Input that the page has not acknowledged may still be on its way.
LATE_INPUT_MS = 500
# Views are throttled: steps come faster than anyone reads, and drawing each one would slow the page.
SECONDS_BETWEEN_VIEWS = 0.12

# `panel/types.d.ts` describes the JSON arguments.
_SHOW = PageCall[[Json, Json | None], bool]("show")
_CLEAR = PageCall[[], None]("clearTranscript")
_SET_BUSY = PageCall[[bool], None]("setBusy")
_SET_INVISIBLE = PageCall[[bool], None]("setInvisible")
_BEGIN_INPUT = PageCall[[Json], None]("beginInput")
_END_INPUT = PageCall[[int], None]("endInput")
_SUMMON = PageCall[[], None]("summon")
_UNINSTALL = PageCall[[], None]("uninstall")
_PageChange = Runtime.ExecutionContextCreated | Page.FrameNavigated | Page.NavigatedWithinDocument


class PanelEvent(Struct, rename="camel"):
    """Something that the person did, or the panel's heartbeat. Each `type` uses only some of the fields."""

    type: str
    text: str = ""
    point: dict[str, float] = {}
    shown: bool = False
    in_panel: bool = False
    detached_pins: list[str] = []
    saved: Json | None = None


class Panel:
    """It listens from the moment that it is made, and appears at the first `show`."""

    def __init__(self, tab: Tab, view: Callable[[], Json], on_event: Callable[[PanelEvent], None]) -> None:
        """`view` gives what to show, but for the transcript. `on_event` runs in the CDP reader, so it must not wait."""
        self.before_input: Callable[[], None] = lambda: None
        """Called just before an action's input is sent. It raises to stop the action."""
        self.typing = Typing()
        self._tab, self._view, self._on_event = tab, view, on_event
        self._config = {"binding": BINDING, **tab.origins.for_page()}
        self._lines: deque[Json] = deque(maxlen=MOST_LINES)
        self._saved: Json | None = None
        """The person's drafts and layout, for the next document."""
        self._shown_in: tuple[Document, Bridge] | None = None
        self._installed = self._wanted = self._stale = False
        self._unsent = self._hiders = self._busy = self._inputs = 0
        self._sending: asyncio.Task[None] | None = None
        self._subscriptions = tab.listen(self._on_binding), tab.listen(self._on_page_change)
        tab.state(_Slot).panel = self
        tab.on_detach.append(self._remove)

    @property
    def bridge(self) -> Bridge | None:
        """None until the current document has been sent a view."""
        return self._shown_in[1] if self._shown_in and self._shown_in[0].alive else None

    def write(self, kind: str, text: str, letter: int | None = None) -> None:
        """A line with the number of a `letter` says whether the agent has read it."""
        self._lines.append({"kind": kind, "text": text, "letter": letter})
        self._unsent = min(self._unsent + 1, len(self._lines))
        self.show()

    def clear(self) -> None:
        self._lines.clear()
        self._unsent = 0
        self._notify(_CLEAR)

    def show(self) -> None:
        """Bring the page up to date in the background."""
        self._wanted = self._stale = True
        if self._sending is None or self._sending.done():
            self._sending = asyncio.create_task(self._send_views())
            self._sending.add_done_callback(may_go_unawaited)

    def appear(self) -> None:
        if not self._wanted:
            self._install()
            self.show()

    def begin_call(self) -> None:
        """If the person is typing in the panel, the focus goes back to the app before the call reads the page."""
        self._busy += 1
        self._notify(_SET_BUSY, True)

    def end_call(self) -> None:
        self._busy -= 1
        if not self._busy:
            self._notify(_SET_BUSY, False)

    @asynccontextmanager
    async def letting_through(self, agent_input: Json) -> AsyncIterator[None]:
        """Let the agent's input past the panel. The announcement is awaited, or the input could overtake it.

        An action's inputs nest inside its own announcement, and the agent keeps the focus until that one ends.
        """
        bridge, late_ms = self.bridge, LATE_INPUT_MS
        self._inputs += 1
        try:
            if bridge:
                with suppress(CdpError):  # The action meets the same failure, and reports it.
                    await _BEGIN_INPUT(bridge, agent_input)
            yield
            late_ms = 0
        finally:
            self._inputs -= 1
            if bridge and not self._inputs:
                _END_INPUT.notify(bridge, late_ms)
            if self._stale:
                self.show()

    @asynccontextmanager
    async def hidden(self) -> AsyncIterator[None]:
        self._hiders += 1
        try:
            if bridge := self.bridge:
                with suppress(CdpError):  # The screenshot meets the same failure, and reports it.
                    await _SET_INVISIBLE(bridge, True)
            yield
        finally:
            self._hiders -= 1
            self._notify(_SET_INVISIBLE, bool(self._hiders))

    def _notify(self, function: PageCall[P, None], *args: P.args, **kwargs: P.kwargs) -> None:
        if bridge := self.bridge:
            function.notify(bridge, *args, **kwargs)

    def _install(self) -> None:
        if self._installed or not self._tab.sessions:
            return
        self._installed, session = True, self._tab.session
        source = f"void ({bundle('panel')})({json.dumps(self._config)})"
        session.send(Runtime.AddBinding(name=BINDING, execution_context_name=WORLD))
        session.send(Page.AddScriptToEvaluateOnNewDocument(source=source, world_name=WORLD, run_immediately=True))

    async def _send_views(self) -> None:
        while self._stale and self._wanted and (document := self._tab.main_frame.document):
            self._stale = False
            with suppress(CdpError):  # The next document, or this one's next heartbeat, asks again.
                bridge = await document.isolated("panel", self._config)
                if self._inputs and not self.bridge:
                    self._stale = True  # A new panel would not know of the input under way, and could block it.
                    return
                await self._send_view(document, bridge)
                await asyncio.sleep(SECONDS_BETWEEN_VIEWS)

    async def _send_view(self, document: Document, bridge: Bridge) -> None:
        is_first, self._shown_in = self.bridge is None, (document, bridge)
        lines = list(islice(self._lines, 0 if is_first else len(self._lines) - self._unsent, None))
        self._unsent = 0
        start = {"saved": self._saved, "invisible": bool(self._hiders), "busy": bool(self._busy)} if is_first else None
        if not await _SHOW(bridge, self._view() | {"lines": lines}, start):
            self._shown_in, self._stale = None, True

    def _on_page_change(self, session: Session, event: _PageChange) -> None:
        if session is self._tab.session:
            self._install()
            if self._wanted and (self.bridge is None or isinstance(event, Page.NavigatedWithinDocument)):
                self.show()

    def _on_binding(self, session: Session, event: Runtime.BindingCalled) -> None:
        if session is not self._tab.session or event.name != BINDING:
            return
        sent, bridge = decode(event.payload, PanelEvent), self.bridge
        if sent.type == "heartbeat":
            answer = "globalThis[Symbol.for('reticle-cdp-panel')].answer()"
            session.send(Runtime.Evaluate(expression=answer, context_id=event.execution_context_id))
            if self._wanted and not (bridge and sent.shown):
                self.show()
        is_panel = bridge is not None and bridge.context_id == event.execution_context_id
        # Only the panel is told which keys are the agent's. A frame, or a page with no panel yet, reports them all.
        if is_panel or not self._inputs:
            if sent.type == "typing":
                self.typing.note_key(in_panel=sent.in_panel)
            if sent.type == "summon":
                self._notify(_SUMMON)
        if sent.type in ("message", "flag", "pause"):
            self.typing.finish()
        if is_panel:
            self._saved = sent.saved or self._saved
            self._on_event(sent)

    async def _remove(self) -> None:
        self._wanted = False
        if self._sending:
            self._sending.cancel()
        for subscription in self._subscriptions:
            subscription.cancel()
        if self._installed and (document := self._tab.main_frame.document):
            await _UNINSTALL(await document.isolated("panel", self._config))


class _Slot:
    panel: Panel | None = None


def panel_of(tab: Tab) -> Panel | None:
    return tab.state(_Slot).panel


def panel_hidden(tab: Tab) -> AbstractAsyncContextManager[None]:
    """For a screenshot: the panel, with its cursor, border and markers, is invisible inside the block."""
    return panel.hidden() if (panel := panel_of(tab)) else nullcontext()
