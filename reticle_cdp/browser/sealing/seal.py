"""What becomes of each request of a sealed context, unless a trial takes it first."""

from base64 import b64decode
from collections.abc import Callable, Mapping
from contextlib import suppress

from ...cdp.connection import CdpError, Session
from ...devtools import Target
from ..browser import Browser
from ..tab import Tab
from .intercepting import Intercepted, Interceptor
from .proxy import Proxy
from .replies import Tape, answer_as


class Seal:
    """Reads pass. A write gets the reply that the session got, or else is held open."""

    interceptor: Interceptor

    def __init__(self, browser: Browser, tape: Tape, addresses: Mapping[str, str | None]) -> None:
        self.proxy = Proxy(addresses, self._is_intercepted)
        self.takes: Callable[[Intercepted], bool] = lambda one: False
        """It sees each request first, and answers or holds those for which it gives True."""
        self.held: list[Intercepted] = []
        self._writes: list[Intercepted] = []
        """Those that `takes` holds too."""
        self._browser, self._tape = browser, tape
        self._tab: Tab | None = None
        self._has_strangers = False

    async def apply(self, tab: Tab) -> None:
        """The tab must be blank, and its context must use `proxy`."""
        self._tab, self.interceptor = tab, Interceptor(tab, self._decide)
        tab.listen(self._on_child)
        await self.interceptor.start()

    def lift(self) -> None:
        """What is held stays so."""
        self.proxy.sealed = False

    def pass_on(self, read: Intercepted) -> None:
        entries = read.paused.event.request.post_data_entries or ()
        if body := b"".join(b64decode(entry.bytes or "") for entry in entries):
            self.proxy.reads.add(body)
        read.paused.pass_on()

    async def _decide(self, one: Intercepted) -> None:
        if not self.proxy.sealed:
            one.paused.pass_on()
            return
        if one.writes:
            self._writes.append(one)
        if self.takes(one):
            return
        if one.writes and one.request.resource_type in ("Document", "Ping", "CSPViolationReport"):
            # No script awaits these, and a navigation that is held open would keep us from reading the page.
            one.fulfil(204, {})
        elif earlier := await self._tape.reply_to(one.request, mocked_only=not one.writes):
            answer_as(one, earlier)
        elif one.writes:
            self.held.append(one)
        else:
            self.pass_on(one)

    def note_target(self, info: Target.TargetInfo) -> None:
        """A popup or a shared worker runs before we can attach to it."""
        if (tab := self._tab) and info.browser_context_id == tab.context_id and info.target_id != tab.target_id:
            self._has_strangers = True

    def _on_child(self, session: Session, event: Target.AttachedToTarget | Target.DetachedFromTarget) -> None:
        if isinstance(event, Target.DetachedFromTarget):
            # The browser sends what was held for a frame or a worker that has gone.
            self._has_strangers |= any(not (one.answered or one.paused.session.open) for one in self._writes)
        elif event.target_info.type == "service_worker":
            self._has_strangers |= not self._browser.origins.allows(event.target_info.url)

    async def _is_intercepted(self) -> bool:
        """The round trip brings the news of any target that could have sent what the proxy has just read."""
        with suppress(CdpError):
            if self._tab:
                await self._tab.connection.root.send(Target.GetBrowserContexts())
                return not self._has_strangers and not self._tab.closed
        return False
