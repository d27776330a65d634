"""How the person's device mode changes pointer input: it may scale each point, and turn the mouse into a finger."""

from dataclasses import dataclass

from msgspec import Struct

from ...devtools import Input
from ...page.bridge import Bridge, PageCall
from ..dom.probe import probe_of
from ..frame import Document
from ..tab import Tab
from .aiming import Point, Spot

# Shares of the viewport that stay inside it at DevTools' smallest scale. A frame may lie under any of them.
_SOUNDED = ((0.2, 0.2), (0.01, 0.2), (0.2, 0.01))
_FAR = 0.9
_SLACK_PIXELS = 3
ENDED_DEVICE_MODE = "That ended the person's device mode, as Chromium keeps only one. They can toggle it in DevTools."


class _View(Struct):
    width: float
    height: float
    touch: bool


class WindowShape(Struct):
    """In CSS pixels, with any scrollbars."""

    width: int
    height: int
    density: float


_WINDOW_SHAPE = PageCall[[], WindowShape]("windowShape")
_LOOKS_EMULATED = PageCall[[], bool]("looksEmulated")
_BEGIN_SOUNDING = PageCall[[], _View]("beginSounding")
_END_SOUNDING = PageCall[[], Point | None]("endSounding")


@dataclass
class Surface:
    scale: float = 1
    """What a point of the page is multiplied by for input to land on it."""
    may_be_finger: bool = False
    finger: bool = False
    """Mouse input reaches the page as touches."""
    went_astray: bool = False
    """A press has landed away from its point, so each later one is measured first."""
    emulated_by_us: bool = False
    pressed: bool = False

    def place(self, point: Point) -> Point:
        return Point(point.x * self.scale, point.y * self.scale)


async def window_shape(document: Document) -> WindowShape:
    return await _WINDOW_SHAPE(await probe_of(document))


async def is_in_device_mode(tab: Tab) -> bool:
    top = tab.main_frame.document
    return top is not None and await _LOOKS_EMULATED(await probe_of(top))


async def measure(tab: Tab, spot: Spot) -> bool:
    """Bring the tab's `Surface` up to date. False if there is no sign of device mode, which costs nothing to learn."""
    surface, top = tab.state(Surface), tab.main_frame.document
    surface.scale, surface.may_be_finger, surface.finger = 1, False, False
    if top is None or (surface.emulated_by_us and not surface.went_astray):
        return False
    in_frame = spot.located.frame.parent is not None
    if not (surface.went_astray or spot.emulated or (in_frame and await is_in_device_mode(tab))):
        return False
    probe = await probe_of(top)
    for across, down in _SOUNDED:
        if await _sound(tab, probe, across, down):
            await _sound(tab, probe, across * _FAR / max(across, down), down * _FAR / max(across, down))
            break
    return True


async def _sound(tab: Tab, probe: Bridge, across: float, down: float) -> bool:
    surface, view = tab.state(Surface), await _BEGIN_SOUNDING(probe)
    sent = surface.place(Point(view.width * across, view.height * down))
    await tab.session.send(Input.DispatchMouseEvent(type="mouseWheel", x=sent.x, y=sent.y, delta_x=0.001, delta_y=0))
    if (scale := scale_between(sent, await _END_SOUNDING(probe))) is not None:
        surface.scale, surface.may_be_finger = scale, view.touch
    return scale is not None


def scale_between(sent: Point, heard: Point | None) -> float | None:
    """None unless one scale fits both axes. A page that is slow to draw may have heard an earlier sounding."""
    if heard is None:
        return None
    scale = (sent.x + sent.y) / (heard.x + heard.y)
    fits = abs(sent.x / scale - heard.x) <= _SLACK_PIXELS / min(scale, 1)
    # DevTools scales by whole percents.
    return round(scale, 2) if fits else None
