"""Emulates another screen: its size, density and kind; its user's preferences and place; and being offline."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ...cdp.connection import Rejected, Session, all_of
from ...devtools import Emulation, Network, Page
from ...model.errors import bad_arguments
from ...model.wire import Wire
from ..dom.probe import probe_of
from ..input.mouse import NEXT_FRAME
from ..input.surface import Surface, is_in_device_mode
from ..tab import Tab
from ..utility import unless_gone
from .active import Override, Overrides, Replies, acknowledged

Side = Annotated[int, Meta(ge=50, le=8000)]
_MOTION: dict[object, str] = {
    True: "reduce",
    "reduce": "reduce",
    False: "no-preference",
    "no-preference": "no-preference",
}


class Screen(Wire):
    width: Side | None = None
    height: Side | None = None
    device_scale_factor: Annotated[float, Meta(ge=0.25, le=5)] | None = None
    mobile: bool | None = None
    color_scheme: Literal["light", "dark"] | None = None
    reduced_motion: bool | Literal["reduce", "no-preference"] | None = None
    locale: Annotated[str, Meta(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,6}$")] | None = None
    timezone: Annotated[str, Meta(min_length=1, max_length=100)] | None = None
    offline: bool | None = None

    @property
    def has_metrics(self) -> bool:
        return bool(self.width or self.height or self.device_scale_factor or self.mobile)


@dataclass(frozen=True)
class _Emulation(Override):
    tab: Tab
    screen: Screen
    zoom: float
    """The person's zoom, which the browser applies on top of our numbers."""

    def apply(self, session: Session) -> Replies:
        return self._show(session, self.screen)

    def suspend(self, session: Session) -> Replies:
        return self._show(session, Screen())

    undo = suspend

    def _show(self, session: Session, screen: Screen) -> Replies:
        if session in self.tab.recorder.workers:
            return []
        scheme = Emulation.MediaFeature(name="prefers-color-scheme", value=screen.color_scheme or "")
        motion = _MOTION.get(screen.reduced_motion, "")
        features = [scheme, Emulation.MediaFeature(name="prefers-reduced-motion", value=motion)]
        replies = [
            *_set_place(session, screen),
            session.send(Emulation.SetEmulatedMedia(features=features)),
        ]
        surface = self.tab.state(Surface)
        # Clearing what we never set would end the person's device mode.
        if not (screen.has_metrics or surface.emulated_by_us or session is not self.tab.session):
            return replies
        replies.append(session.send(Emulation.SetTouchEmulationEnabled(enabled=bool(screen.mobile))))
        if session is not self.tab.session:
            return replies
        surface.emulated_by_us = screen.has_metrics
        if not screen.has_metrics:
            return [*replies, session.send(Emulation.ClearDeviceMetricsOverride())]
        # Zero tells the browser to keep the real value.
        zoom = self.zoom
        metrics = Emulation.SetDeviceMetricsOverride(
            width=math.ceil((screen.width or 0) * zoom),
            height=math.ceil((screen.height or 0) * zoom),
            device_scale_factor=(screen.device_scale_factor or 0) / zoom,
            mobile=bool(screen.mobile),
        )
        return [*replies, session.send(metrics)]


def _set_place(session: Session, screen: Screen) -> Replies:
    return [
        session.send(Emulation.SetTimezoneOverride(timezone_id=screen.timezone or "")),
        session.send(Emulation.SetLocaleOverride(locale=screen.locale or "")),
        # An empty user agent keeps the real one. The language is what `navigator` and requests then state.
        session.send(Emulation.SetUserAgentOverride(user_agent="", accept_language=screen.locale or "")),
    ]


class _Offline(Override):
    # Or a request that the worker passes on would still reach the server.
    reaches_service_workers = True

    def apply(self, session: Session) -> Replies:
        return _set_offline(session, True)

    def undo(self, session: Session) -> Replies:
        return _set_offline(session, False)

    suspend = undo


def _set_offline(session: Session, offline: bool) -> Replies:
    rule = Network.NetworkConditions(
        url_pattern="", offline=True, latency=0, download_throughput=-1, upload_throughput=-1
    )
    requests = Network.EmulateNetworkConditionsByRule(
        matched_network_conditions=[rule] if offline else [], emulate_offline_service_worker=offline
    )
    state = Network.OverrideNetworkState(offline=offline, latency=0, download_throughput=-1, upload_throughput=-1)
    return [session.send(requests), session.send(state)]


async def _try_on_page(tab: Tab, screen: Screen) -> None:
    """Only the browser knows which zones and locales it has. If it refuses one, all is left as it was."""
    # It checks a zone only when none is in force.
    tab.session.send(Emulation.SetTimezoneOverride(timezone_id=""))
    try:
        await all_of(*_set_place(tab.session, screen), *(_set_offline(tab.session, True) if screen.offline else ()))
    except Rejected as error:
        before = current_screen(tab)
        await acknowledged([*_set_place(tab.session, before), *_set_offline(tab.session, bool(before.offline))])
        recovery = "Give a zone such as Europe/Berlin and a locale such as de-DE. `offline` needs a recent Chromium."
        raise bad_arguments(f"The browser refused the setting: {error!s:.200}.", recovery) from None


def current_screen(tab: Tab) -> Screen:
    emulation = tab.state(Overrides, tab).get(_Emulation)
    return emulation.screen if emulation else Screen()


async def set_screen(tab: Tab, screen: Screen) -> bool:
    """An empty `Screen` gives the real one back. True if this ended the person's device mode."""
    overrides, zoom = tab.state(Overrides, tab), 1.0
    displaces = screen.has_metrics and not tab.state(Surface).emulated_by_us and await is_in_device_mode(tab)
    if screen.locale or screen.timezone or screen.offline:
        await _try_on_page(tab, screen)
    await (overrides.put(_Offline()) if screen.offline else overrides.remove(_Offline))
    await (overrides.remove(_Emulation) if screen == Screen() else overrides.put(_Emulation(tab, screen, zoom)))
    await _await_redraw(tab)
    # An emulated phone hides the zoom, so it can be read only now.
    if screen.has_metrics and tab.main_frame.document:
        zoom = round((await tab.session.send(Page.GetLayoutMetrics())).css_visual_viewport.zoom or 1, 4)
    if zoom != 1:
        await overrides.put(_Emulation(tab, screen, zoom))
        await _await_redraw(tab)
    return displaces


async def _await_redraw(tab: Tab) -> None:
    """Resize and media listeners run with the next frame, and what they render shows in the one after."""
    if document := tab.main_frame.document:
        probe = await probe_of(document)
        for _ in range(2):
            await unless_gone(NEXT_FRAME(probe))
