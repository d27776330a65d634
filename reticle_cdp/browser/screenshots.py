"""Repeatable screenshots: fonts are loaded, the caret is hidden, animations are paused, and only the app shows."""

import asyncio
from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from ..cdp.connection import CdpError, Detached, Rejected
from ..devtools import DOM, Page
from ..model.errors import Code, ReticleError, bad_arguments
from ..model.page.geometry import Region
from ..page.bridge import Handle, PageCall
from .dom.refs import Located, locate
from .frame import Document, Frame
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
_PIXEL_RATIO = PageCall[[], float]("pixelRatio")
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
            density = await call_utility(documents[0], _PIXEL_RATIO)
            metrics = await tab.session.send(Page.GetLayoutMetrics())
            box = await _box_of(*element) if element else clip
            if box is None and not full_page:
                # A phone zooms out on a wide page, and only a picture of the viewport shows that.
                density *= metrics.css_visual_viewport.scale
            png = await _take(tab, _command(metrics, density, full_page, box, is_element=bool(element)))
        finally:
            await asyncio.gather(*map(restore, documents))
    if not documents[0].alive:
        raise Rejected("the page was replaced during the capture")
    notes = ["A font or an image was still loading."] * (False in loaded)
    notes += ["Frames on origins that are not allowed were left blank."] * blanked
    return Shot(png, density, notes)


async def _take(tab: Tab, command: Page.CaptureScreenshot) -> bytes:
    # A background tab often paints no frame, so the capture would wait for ever. A screencast makes it paint.
    tab.session.send(Page.StartScreencast(format="jpeg", max_width=1, max_height=1))
    try:
        return b64decode((await tab.session.send(command, timeout=CAPTURE_SECONDS)).data)
    finally:
        tab.session.send(Page.StopScreencast())


def _command(
    metrics: Page.GetLayoutMetricsResult, density: float, full_page: bool, box: Region | None, *, is_element: bool
) -> Page.CaptureScreenshot:
    content, view = metrics.css_content_size, metrics.css_layout_viewport
    seen = Region(view.page_x, view.page_y, view.client_width, view.client_height)
    page = Region(0, 0, max(content.width, seen.width), max(content.height, seen.height))
    if box is None and not full_page:
        _check_size(seen, density)
        return Page.CaptureScreenshot()
    area = (page if box is None else box if full_page else box.moved(seen.x, seen.y)).within(page)
    if area is None and is_element:
        raise ReticleError(Code.NOT_ACTIONABLE, "The element lies outside the page.", "Capture another element.")
    if area is None:
        raise bad_arguments(f"`clip` lies outside the page, which is {page.width:.0f}x{page.height:.0f}.")
    _check_size(area, density)
    clip = Page.Viewport(x=area.x, y=area.y, width=area.width, height=area.height, scale=1)
    return Page.CaptureScreenshot(clip=clip, capture_beyond_viewport=area.within(seen) != area)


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
