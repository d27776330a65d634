"""Repeatable screenshots: fonts are loaded, the caret is hidden, animations are paused, and only the app shows."""

import asyncio
import math
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import pairwise

from ..cdp.connection import CdpError, Detached, Rejected
from ..devtools import DOM, Page
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.page.geometry import Region
from ..page.bridge import Handle, PageCall
from .dom.refs import Located, locate
from .frame import Document, Frame
from .input.surface import ENDED_DEVICE_MODE, WindowShape, window_shape
from .painting import painting
from .panel.link import panel_hidden
from .tab import Tab
from .utility import call_on_node, call_utility, node_of, unless_gone, utility_of

# Chromium's largest texture; past it a capture repeats itself or comes out blank.
LONGEST_SIDE = 16_384
MOST_PIXELS = 40_000_000
LOADING_MS = 3000
CAPTURE_SECONDS = 30.0

_STABILISE = PageCall[[int], bool]("stabilise")
_RESTORE = PageCall[[], None]("restore")
_HIDE = PageCall[[Handle], None]("hide")
_SAVE_SCROLL = PageCall[[Handle], None]("saveScroll")


@dataclass(frozen=True)
class Shot:
    png: bytes
    density: float
    """Image pixels to a CSS pixel."""
    notes: list[str]


class _CaptureLock(asyncio.Lock):
    pass


async def capture(tab: Tab, *, full_page: bool, ref: str | None, clip: Region | None) -> Shot:
    """`clip` is measured from the corner of the viewport, or with `full_page` of the page."""

    async def restore(document: Document) -> None:
        with suppress(CdpError):  # A page that does not answer restores itself after a while.
            await call_utility(document, _RESTORE)

    async with tab.state(_CaptureLock), panel_hidden(tab):
        documents = await tab.app_documents()
        try:
            element = await _scroll_into_view(await locate(tab, ref)) if ref is not None else None
            loaded = await asyncio.gather(*(unless_gone(call_utility(d, _STABILISE, LOADING_MS)) for d in documents))
            blanked = await _blank_foreign_frames(tab)
            shape = await window_shape(documents[0])
            metrics = await tab.session.send(Page.GetLayoutMetrics())
            box = await _box_of(*element) if element else clip
            area = _area(metrics, full_page, box, is_element=bool(element))
            on_screen = area is None or area.within(_seen(metrics)) == area
            png, density = await (_crop_screen if on_screen else _take_beyond_screen)(tab, metrics, shape, area)
            disturbed = not on_screen and await window_shape(documents[0]) != shape
        finally:
            await asyncio.gather(*map(restore, documents))
    if not documents[0].alive:
        raise Rejected("the page was replaced during the capture")
    notes = ["A font or an image was still loading."] * (False in loaded)
    notes += ["Frames on origins that are not allowed were left blank."] * blanked
    notes += [ENDED_DEVICE_MODE] * disturbed
    return Shot(png, density, notes)


async def _take(tab: Tab, command: Page.CaptureScreenshot) -> bytes:
    with painting(tab):
        return b64decode((await tab.session.send(command, timeout=CAPTURE_SECONDS)).data)


async def _crop_screen(
    tab: Tab, metrics: Page.GetLayoutMetricsResult, shape: WindowShape, area: Region | None
) -> tuple[bytes, float]:
    """The picture and its density. Asking the browser for a clip would end the person's device mode."""
    seen, view = _seen(metrics), metrics.css_visual_viewport
    # A phone zooms out on a wide page.
    density = shape.density * view.scale
    _check_size(seen, density)
    png = await _take(tab, Page.CaptureScreenshot())
    # The layout viewport also leaves out an empty `scrollbar-gutter`, which the visual one includes.
    scrollbar = shape.width - max(metrics.css_layout_viewport.client_width, view.client_width)
    measured = int.from_bytes(png[16:20]) / (view.client_width + scrollbar)
    # Under another client's emulation, the picture has the real screen's pixels.
    density = density if math.isclose(density, measured, rel_tol=0.005) else measured
    if area is None:
        return png, density
    return await asyncio.to_thread(_cropped, png, area.moved(-view.page_x, -view.page_y), density), density


def _cropped(png: bytes, area: Region, density: float) -> bytes:
    from PIL import Image

    left, top, width, height = (round(side * density) for side in (area.x, area.y, area.width, area.height))
    with Image.open(BytesIO(png)) as image:
        image.crop((left, top, left + max(width, 1), top + max(height, 1))).save(cropped := BytesIO(), "PNG")
    return cropped.getvalue()


async def _take_beyond_screen(
    tab: Tab, metrics: Page.GetLayoutMetricsResult, shape: WindowShape, area: Region | None
) -> tuple[bytes, float]:
    assert area
    _check_size(area, shape.density)
    # The browser measures a clip before its own zoom.
    zoom = metrics.css_visual_viewport.zoom or 1
    clip = Page.Viewport(x=area.x * zoom, y=area.y * zoom, width=area.width * zoom, height=area.height * zoom, scale=1)
    png = await _take(tab, Page.CaptureScreenshot(clip=clip, capture_beyond_viewport=True))
    return png, round(int.from_bytes(png[16:20]) / area.width, 2)


def _seen(metrics: Page.GetLayoutMetricsResult) -> Region:
    view = metrics.css_visual_viewport
    return Region(view.page_x, view.page_y, view.client_width, view.client_height)


def _area(
    metrics: Page.GetLayoutMetricsResult, full_page: bool, box: Region | None, *, is_element: bool
) -> Region | None:
    """What to capture, measured from the page's corner. None for the viewport."""
    if box is None and not full_page:
        return None
    content, view = metrics.css_content_size, metrics.css_layout_viewport
    page = Region(0, 0, max(content.width, view.client_width), max(content.height, view.client_height))
    area = (page if box is None else box if full_page else box.moved(view.page_x, view.page_y)).within(page)
    if area is None and is_element:
        raise ReticleError(Code.NOT_ACTIONABLE, "The element lies outside the page.", "Capture another element.")
    if area is None:
        raise bad_arguments(f"`clip` lies outside the page, which is {page.width:.0f}x{page.height:.0f}.")
    return area


def _check_size(area: Region, density: float) -> None:
    width, height = round(area.width * density), round(area.height * density)
    if max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise ReticleError(
            Code.CONFLICT,
            f"The picture would be too large: {width:,}x{height:,} pixels. "
            f"The limits are {LONGEST_SIDE:,} a side and {MOST_PIXELS:,} in all.",
            "Capture a part of it: give ref, or clip with fullPage.",
        )


async def _owner_of(frame: Frame) -> tuple[Document, int] | None:
    """The element that holds the frame, if that is in one of the app's documents."""
    if not (frame.parent and (document := frame.parent.document)):
        return None
    return document, (await document.session.send(DOM.GetFrameOwner(frame_id=frame.id))).backend_node_id


async def _blank_foreign_frames(tab: Tab) -> bool:
    """Hide the frames that we may not read, and return whether there were any."""
    blanked = False
    for frame in [frame for frame in tab.frames.values() if not frame.allowed]:
        with suppress(Rejected, Detached):  # The frame has just gone.
            if owner := await _owner_of(frame):
                blanked = True
                await call_on_node(await utility_of(owner[0]), owner[1], _HIDE)
    return blanked


async def _scroll_into_view(located: Located) -> tuple[Located, int]:
    """Returns the element with its node id. The page's `restore` undoes the scrolling."""
    node = await node_of(located)
    nodes = [(located.document, node), *filter(None, [await _owner_of(frame) for frame in located.frame.lineage()])]
    for document, one in nodes:
        await call_on_node(await utility_of(document), one, _SAVE_SCROLL)
    try:
        for document, one in reversed(nodes):
            await document.session.send(DOM.ScrollIntoViewIfNeeded(backend_node_id=one))
    except Rejected:
        raise _hidden_error(located) from None
    return located, node


def _hidden_error(located: Located) -> ReticleError:
    return ReticleError(
        Code.NOT_ACTIONABLE, f"The element {located.ref} is hidden or has no size.", "Show it, or capture another."
    )


async def _box_of(located: Located, node: int) -> Region:
    """Measured from the tab's viewport. CDP measures from a cross-site frame's own, so its offset is added."""
    try:
        quad = (await located.document.session.send(DOM.GetBoxModel(backend_node_id=node))).model.border
    except Rejected:
        raise _hidden_error(located) from None
    box = Region(min(quad[::2]), min(quad[1::2]), max(quad[::2]) - min(quad[::2]), max(quad[1::2]) - min(quad[1::2]))
    if not (box.width and box.height):
        raise _hidden_error(located)
    for frame, parent in pairwise(located.frame.lineage()):
        if frame.session is not parent.session and (owner := await _owner_of(frame)):
            model = (await parent.session.send(DOM.GetBoxModel(backend_node_id=owner[1]))).model
            box = box.moved(*model.content[:2])
    return box
