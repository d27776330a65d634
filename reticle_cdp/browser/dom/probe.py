"""A document's probe, told of what only CDP can see: closed shadow roots, and which element holds which frame."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ...cdp.connection import CdpError, Rejected
from ...devtools import DOM
from ...model.support.secrets import SECRET_WORDS
from ...page.bridge import Bridge, Handle, PageCall
from ..development.frameworks import COMPONENT_EVENT
from ..frame import Document, Frame
from ..recorder import BINDING

PANEL = "reticle-cdp-panel"
# Chromium cannot serialise a reply that nests much deeper.
SCAN_DEPTH = 40
# Following the browser's APIs takes the page tens of milliseconds, which a look that comes at once should not wait for.
THINKING_SECONDS = 0.15
_CLOSED_ROOT = re.compile(rf'(<{PANEL}[^>]*>)?<template shadowrootmode="closed"')

DOCUMENT = PageCall[[], Handle | None]("document")
FIND_ROOTS = PageCall[[], None]("findRoots")
IS_PARSED = PageCall[[], bool]("isParsed")
NOTE_GROWTH = PageCall[[], None]("noteGrowth")
HAS_GROWN = PageCall[[], bool]("hasGrown")
ADOPT_FRAME = PageCall[[str, Handle], None]("adoptFrame")
ADOPT_ROOTS = PageCall[..., None]("adoptRoots")


@dataclass
class _Known:
    """What one document's probe already knows."""

    frames: set[str] = field(default_factory=set)
    roots: set[int] = field(default_factory=set)
    markup_checked: bool = False
    attached: int = 0
    """`Document.closed_roots` at the last scan."""
    missing: int = 0
    """Roots that were attached but not found: their hosts may join the document later."""
    warming: "asyncio.Task[None] | None" = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


async def probe_of(document: Document) -> Bridge:
    return await document.isolated(
        "probe", {"secretWords": SECRET_WORDS, "binding": BINDING, "componentEvent": COMPONENT_EVENT}
    )


async def resolve(probe: Bridge, backend_node_id: int) -> Handle:
    node = await probe.session.send(
        DOM.ResolveNode(backend_node_id=backend_node_id, execution_context_id=probe.context_id)
    )
    assert node.object.object_id is not None
    return Handle(node.object.object_id)


def has_new_roots(document: Document) -> bool:
    return document.closed_roots > document.state(_Known).attached


async def informed_probe(frame: Frame, document: Document, children: list[Frame]) -> Bridge:
    """It costs no round trip unless the document has gained a frame or a closed root."""
    probe, known = await probe_of(document), document.state(_Known)
    async with known.lock:
        if await _needs_scan(probe, frame, document, known):
            await _scan(probe, document, known)
        if new_frames := [child.id for child in children if child.id not in known.frames]:
            await asyncio.gather(*(_adopt_frame(probe, frame_id, known) for frame_id in new_frames))
    return probe


def warm_up(frame: Frame) -> None:
    """A page that has just been loaded is read and driven next. Our scripts can get ready while the agent thinks."""

    async def prepare(document: Document) -> None:
        with suppress(CdpError):  # The first reading meets the same failure, and reports it.
            FIND_ROOTS.notify(await informed_probe(frame, document, []))
            await asyncio.sleep(THINKING_SECONDS)
            await document.main()

    if frame.document:
        frame.document.state(_Known).warming = asyncio.create_task(prepare(frame.document))


async def _adopt_frame(probe: Bridge, frame_id: str, known: _Known) -> None:
    with suppress(Rejected):  # The frame has just gone.
        owner = await probe.session.send(DOM.GetFrameOwner(frame_id=frame_id))
        handle = await resolve(probe, owner.backend_node_id)
        ADOPT_FRAME.notify(probe, frame_id, handle)
        probe.release(handle)
        known.frames.add(frame_id)


async def _needs_scan(probe: Bridge, frame: Frame, document: Document, known: _Known) -> bool:
    if has_new_roots(document) or (known.missing and await HAS_GROWN(probe)):
        return True
    if known.markup_checked:
        return False
    # A root that was declared in markup, or attached before we came, was never counted.
    parsed = not frame.loading_since or await IS_PARSED(probe)
    root = await _document_handle(probe)
    reply = await probe.session.send(DOM.GetOuterHTML(object_id=root.object_id, include_shadow_dom=True))
    probe.release(root)
    known.markup_checked = parsed
    markup = reply.outer_html
    if 'shadowrootmode="closed"' not in markup:
        return False
    return sum(not match[1] for match in _CLOSED_ROOT.finditer(markup)) > len(known.roots)


async def _document_handle(probe: Bridge) -> Handle:
    if handle := await DOCUMENT(probe):
        return handle
    raise Rejected("the document was replaced")


async def _scan(probe: Bridge, document: Document, known: _Known) -> None:
    attached = document.closed_roots
    root = await _document_handle(probe)
    NOTE_GROWTH.notify(probe)
    fresh = await _closed_roots(probe, object_id=root.object_id) - known.roots
    probe.release(root)
    resolved = await asyncio.gather(*(_resolve_if_there(probe, node) for node in fresh))
    if handles := [handle for handle in resolved if handle]:
        await ADOPT_ROOTS(probe, *handles)
    for handle in handles:
        probe.release(handle)
    known.roots |= fresh
    known.missing = max(0, known.missing + attached - known.attached - len(fresh))
    known.attached = attached


async def _resolve_if_there(probe: Bridge, node: int) -> Handle | None:
    with suppress(Rejected):
        return await resolve(probe, node)
    return None


async def _closed_roots(probe: Bridge, *, object_id: str | None = None, node_id: int | None = None) -> set[int]:
    describe = DOM.DescribeNode(object_id=object_id, backend_node_id=node_id, depth=SCAN_DEPTH, pierce=True)
    top = (await probe.session.send(describe)).node
    roots: set[int] = set()
    for node in _descendants(top):
        if node.shadow_root_type == "closed":
            roots.add(node.backend_node_id)
        if node.child_node_count and node.children is None and node is not top:
            with suppress(Rejected):  # The node has just gone.
                roots |= await _closed_roots(probe, node_id=node.backend_node_id)
    return roots


def _descendants(top: DOM.Node) -> Iterator[DOM.Node]:
    """A frame's `contentDocument` is left to that frame's own probe."""
    stack = [top]
    while stack:
        node = stack.pop()
        if node.local_name != PANEL and node.shadow_root_type != "user-agent":
            yield node
            stack += (*(node.children or ()), *(node.shadow_roots or ()))
