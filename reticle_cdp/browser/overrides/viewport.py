"""Another screen: its size, density, kind and colour scheme."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ...cdp.connection import Session
from ...model.wire import Wire
from ..dom.probe import probe_of
from ..tab import Tab
from .desired import Sent, acknowledged, desired, is_worker

NAME = "viewport"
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

    def apply(self, session: Session) -> Sent:
        return self._show(session, self.screen)

    def suspend(self, session: Session) -> Sent:
        return self._show(session, Screen())

    undo = suspend

    def _show(self, session: Session, screen: Screen) -> Sent:
        if is_worker(self.tab, session):
            return []
        scheme = {"name": "prefers-color-scheme", "value": screen.color_scheme or ""}
        sent = [
            session.send("Emulation.setEmulatedMedia", {"features": [scheme]}),
            session.send("Emulation.setTouchEmulationEnabled", {"enabled": bool(screen.mobile)}),
        ]
        if session is not self.tab.session:
            return sent
        # To the browser, zero means "as it is".
        metrics = {
            "width": screen.width or 0,
            "height": screen.height or 0,
            "deviceScaleFactor": screen.device_scale_factor or 0,
            "mobile": bool(screen.mobile),
        }
        if any(metrics.values()):
            return [*sent, session.send("Emulation.setDeviceMetricsOverride", metrics)]
        return [*sent, session.send("Emulation.clearDeviceMetricsOverride")]


def current_screen(tab: Tab) -> Screen:
    emulation: _Emulation | None = desired(tab).get(NAME)
    return emulation.screen if emulation else Screen()


async def set_screen(tab: Tab, screen: Screen) -> None:
    """An empty `Screen` gives the real one back."""
    await (desired(tab).remove(NAME) if screen == Screen() else desired(tab).put(NAME, _Emulation(tab, screen)))
    if document := tab.main_frame.document:
        # Resize and media listeners run with the next frame, and what they render shows in the one after.
        probe = await probe_of(document)
        for _ in range(2):
            await acknowledged([probe.call("nextFrame")])
