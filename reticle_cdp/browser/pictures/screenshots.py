"""Steady pictures of a tab: fonts loaded, caret hidden, animations still, and nothing that is not the app."""

import asyncio
from base64 import b64decode
from dataclasses import dataclass, field
from itertools import pairwise

from ...cdp.connection import CdpError, Rejected
from ...model.errors import Code, ReticleError, bad_arguments
from ...model.page.geometry import Region
from ...model.wire import Json
from ..dom import Located, locate
from ..frame import Document, Frame
from ..panel.link import panel_hidden
from ..tab import Tab
from .lens import app_documents, call_lens, call_on_node, node_of, unless_gone

# Chromium's largest texture; past it a capture repeats itself or comes out blank.
LONGEST_SIDE = 16_384
MOST_PIXELS = 40_000_000
LOADING_MS = 3000
CAPTURE_SECONDS = 30.0


@dataclass(frozen=True)
class Shot:
    png: bytes
    density: float
    """Image pixels to a CSS pixel."""
    notes: list[str]


@dataclass
class _Camera:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


async def capture(tab: Tab, *, full_page: bool, ref: str | None, clip: Region | None) -> Shot:
    """`clip` is measured from the corner of the viewport, or with `full_page` of the page."""
    async with tab.state(_Camera).lock, panel_hidden(tab):
        documents = await app_documents(tab)
        try:
            element = await _revealed(await locate(tab, ref)) if ref is not None else None
            loaded = await asyncio.gather(*(unless_gone(call_lens(one, "steady", LOADING_MS)) for one in documents))
            concealed = await _conceal_strangers(tab)
            density = await call_lens(documents[0], "density")
            metrics = await tab.session.send("Page.getLayoutMetrics")
            box = await _box_of(*element) if element else clip
            if box is None and not full_page:
                # A phone zooms out on a wide page, and only a picture of the viewport shows that.
                density *= metrics["cssVisualViewport"]["scale"]
            params = _framing(metrics, density, full_page, box, is_element=bool(element))
            png = await _photograph(tab, params)
        finally:
            await asyncio.gather(*(call_lens(one, "release") for one in documents), return_exceptions=True)
    if not documents[0].alive:
        raise Rejected("the page was replaced during the capture")
    notes = ["A font or an image was still loading."] * (False in loaded)
    notes += ["Frames on origins that are not allowed were left blank."] * concealed
    return Shot(png, density, notes)


async def _photograph(tab: Tab, params: Json) -> bytes:
    # In a background tab, even a woken one, a capture often waits for ever for a frame. A screencast makes them come.
    tab.session.send("Page.startScreencast", {"format": "jpeg", "maxWidth": 1, "maxHeight": 1})
    try:
        return b64decode((await tab.session.send("Page.captureScreenshot", params, timeout=CAPTURE_SECONDS))["data"])
    finally:
        tab.session.send("Page.stopScreencast")


def _framing(metrics: Json, density: float, full_page: bool, box: Region | None, *, is_element: bool) -> Json:
    content, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
    seen = Region(view["pageX"], view["pageY"], view["clientWidth"], view["clientHeight"])
    page = Region(0, 0, max(content["width"], seen.width), max(content["height"], seen.height))
    if box is None and not full_page:
        _require_sane(seen, density)
        return {}
    area = (page if box is None else box if full_page else box.moved(seen.x, seen.y)).within(page)
    if area is None and is_element:
        raise ReticleError(Code.NOT_ACTIONABLE, "The element lies outside the page.", "Capture another element.")
    if area is None:
        raise bad_arguments(f"`clip` lies outside the page, which is {page.width:.0f}x{page.height:.0f}.")
    _require_sane(area, density)
    clip = {"x": area.x, "y": area.y, "width": area.width, "height": area.height, "scale": 1}
    return {"clip": clip, "captureBeyondViewport": area.within(seen) != area}


def _require_sane(area: Region, density: float) -> None:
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
    return document, (await document.session.send("DOM.getFrameOwner", {"frameId": frame.id}))["backendNodeId"]


async def _conceal_strangers(tab: Tab) -> bool:
    """A frame that may not be read may not be photographed either."""
    concealed = False
    for frame in [frame for frame in tab.frames.values() if not frame.allowed]:
        if owner := await unless_gone(_owner_of(frame)):
            await unless_gone(call_on_node(owner[0], "conceal", owner[1]))
            concealed = True
    return concealed


async def _revealed(located: Located) -> tuple[Located, int]:
    """Scroll the element out from under its scrollers, which `release` puts back."""
    node = await node_of(located)
    await call_on_node(located.document, "noteScrolls", node)
    owners = [owner for frame in located.frame.lineage() if (owner := await _owner_of(frame))]
    for document, holder in owners:
        await call_on_node(document, "noteScrolls", holder)
    try:
        for document, holder in [*reversed(owners), (located.document, node)]:
            await document.session.send("DOM.scrollIntoViewIfNeeded", {"backendNodeId": holder})
    except Rejected:
        raise _unseen(located) from None
    return located, node


def _unseen(located: Located) -> ReticleError:
    return ReticleError(
        Code.NOT_ACTIONABLE, f"The element {located.ref} is hidden or has no size.", "Show it, or capture another."
    )


async def _box_of(located: Located, node: int) -> Region:
    """From the corner of the tab's viewport. Each cross-site frame measures from its own."""
    try:
        quad = (await located.document.session.send("DOM.getBoxModel", {"backendNodeId": node}))["model"]["border"]
    except CdpError:
        raise _unseen(located) from None
    box = Region(min(quad[::2]), min(quad[1::2]), max(quad[::2]) - min(quad[::2]), max(quad[1::2]) - min(quad[1::2]))
    if not (box.width and box.height):
        raise _unseen(located)
    for frame, parent in pairwise(located.frame.lineage()):
        if frame.session is not parent.session and (owner := await _owner_of(frame)):
            model = (await parent.session.send("DOM.getBoxModel", {"backendNodeId": owner[1]}))["model"]
            box = box.moved(*model["content"][:2])
    return box
