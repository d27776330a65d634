"""Emulates another screen: its size, density, kind and colour scheme."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ...cdp.connection import Session
from ...devtools import Emulation
from ...model.wire import Wire
from ..dom.probe import probe_of
from ..input.mouse import NEXT_FRAME
from ..tab import Tab
from ..utility import unless_gone
from .active import Overrides, Replies

Side = Annotated[int, Meta(ge=50, le=8000)]


class Screen(Wire):
    width: Side | None = None
    height: Side | None = None
    device_scale_factor: Annotated[float, Meta(ge=0.25, le=5)] | None = None
    mobile: bool | None = None
    color_scheme: Literal["light", "dark"] | None = None


@dataclass(frozen=True)
class _Emulation:
    tab: Tab
    screen: Screen

    def apply(self, session: Session) -> Replies:
        return self._show(session, self.screen)

    def suspend(self, session: Session) -> Replies:
        return self._show(session, Screen())

    undo = suspend

    def _show(self, session: Session, screen: Screen) -> Replies:
        if session in self.tab.recorder.workers:
            return []
        scheme = Emulation.MediaFeature(name="prefers-color-scheme", value=screen.color_scheme or "")
        replies = [
            session.send(Emulation.SetEmulatedMedia(features=[scheme])),
            session.send(Emulation.SetTouchEmulationEnabled(enabled=bool(screen.mobile))),
        ]
        if session is not self.tab.session:
            return replies
        if not (screen.width or screen.height or screen.device_scale_factor or screen.mobile):
            return [*replies, session.send(Emulation.ClearDeviceMetricsOverride())]
        # Zero tells the browser to keep the real value.
        width, height, scale = screen.width or 0, screen.height or 0, screen.device_scale_factor or 0
        metrics = Emulation.SetDeviceMetricsOverride(
            width=width, height=height, device_scale_factor=scale, mobile=bool(screen.mobile)
        )
        return [*replies, session.send(metrics)]


def current_screen(tab: Tab) -> Screen:
    emulation = tab.state(Overrides, tab).get(_Emulation)
    return emulation.screen if emulation else Screen()


async def set_screen(tab: Tab, screen: Screen) -> None:
    """An empty `Screen` gives the real one back."""
    overrides = tab.state(Overrides, tab)
    await (overrides.remove(_Emulation) if screen == Screen() else overrides.put(_Emulation(tab, screen)))
    if document := tab.main_frame.document:
        # Resize and media listeners run with the next frame, and what they render shows in the one after.
        probe = await probe_of(document)
        for _ in range(2):
            await unless_gone(NEXT_FRAME(probe))
