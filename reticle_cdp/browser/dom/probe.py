"""A document's probe, told of what only CDP can see: closed shadow roots, and which element holds which frame."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from ...cdp.connection import CdpError, Rejected
from ...model.support.secrets import SECRET_WORDS
from ...model.wire import Json
from ...page.bridge import Bridge, Handle
from ..development.frameworks import COMPONENT_EVENT
from ..frame import Document, Frame
from ..recorder import BINDING

PANEL = "reticle-cdp-panel"
# Chromium cannot serialise a reply that nests much deeper.
SCAN_DEPTH = 40
_CLOSED_ROOT = re.compile(rf'(<{PANEL}[^>]*>)?<template shadowrootmode="closed"')


@dataclass
class _Told:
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
    params = {"backendNodeId": backend_node_id, "executionContextId": probe.context_id}
    return Handle((await probe.session.send("DOM.resolveNode", params))["object"]["objectId"])


def has_new_roots(document: Document) -> bool:
    return document.closed_roots > document.state(_Told).attached


async def informed_probe(frame: Frame, document: Document, children: list[Frame]) -> Bridge:
    """It costs no round trip unless the document has gained a frame or a closed root."""
    probe, told = await probe_of(document), document.state(_Told)
    async with told.lock:
        if await _needs_scan(probe, frame, document, told):
            await _scan(probe, document, told)
        if strangers := [child.id for child in children if child.id not in told.frames]:
            await asyncio.gather(*(_adopt_frame(probe, frame_id, told) for frame_id in strangers))
    return probe


def warm_up(frame: Frame) -> None:
    """A page that has just been loaded is read next, and its probe can be made ready while the agent thinks."""

    async def prepare(document: Document) -> None:
        with suppress(CdpError):  # The first reading meets the same failure, and reports it.
            (await informed_probe(frame, document, [])).notify("findRoots")

    if frame.document:
        frame.document.state(_Told).warming = asyncio.create_task(prepare(frame.document))


async def _adopt_frame(probe: Bridge, frame_id: str, told: _Told) -> None:
    with suppress(Rejected):  # The frame has just gone.
        owner = await probe.session.send("DOM.getFrameOwner", {"frameId": frame_id})
        handle = await resolve(probe, owner["backendNodeId"])
        probe.notify("adoptFrame", frame_id, handle)
        probe.release(handle)
        told.frames.add(frame_id)


async def _needs_scan(probe: Bridge, frame: Frame, document: Document, told: _Told) -> bool:
    if has_new_roots(document) or (told.missing and await probe.call("hasGrown")):
        return True
    if told.markup_checked:
        return False
    # A root that was declared in markup, or attached before we came, was never counted.
    parsed = not frame.loading_since or await probe.call("isParsed")
    root = await _document_handle(probe)
    reply = await probe.session.send("DOM.getOuterHTML", {"objectId": root.object_id, "includeShadowDOM": True})
    probe.release(root)
    told.markup_checked = parsed
    markup: str = reply["outerHTML"]
    if 'shadowrootmode="closed"' not in markup:
        return False
    return sum(not match[1] for match in _CLOSED_ROOT.finditer(markup)) > len(told.roots)


async def _document_handle(probe: Bridge) -> Handle:
    handle = await probe.handle("document")
    if handle is None:
        raise Rejected("the document was replaced")
    return handle


async def _scan(probe: Bridge, document: Document, told: _Told) -> None:
    attached = document.closed_roots
    root = await _document_handle(probe)
    probe.notify("noteGrowth")
    fresh = await _closed_roots(probe, {"objectId": root.object_id}) - told.roots
    probe.release(root)
    resolved = await asyncio.gather(*(resolve(probe, node) for node in fresh), return_exceptions=True)
    handles = [handle for handle in resolved if isinstance(handle, Handle)]
    if handles:
        await probe.call("adoptRoots", *handles)
    for handle in handles:
        probe.release(handle)
    told.roots |= fresh
    told.missing = max(0, told.missing + attached - told.attached - len(fresh))
    told.attached = attached


async def _closed_roots(probe: Bridge, start: Json) -> set[int]:
    reply = await probe.session.send("DOM.describeNode", {**start, "depth": SCAN_DEPTH, "pierce": True})
    roots: set[int] = set()
    for node in _descendants(reply["node"]):
        if node.get("shadowRootType") == "closed":
            roots.add(node["backendNodeId"])
        if node.get("childNodeCount") and "children" not in node and node is not reply["node"]:
            with suppress(Rejected):  # The node has just gone.
                roots |= await _closed_roots(probe, {"backendNodeId": node["backendNodeId"]})
    return roots


def _descendants(top: Json) -> Iterator[Json]:
    """A frame's `contentDocument` is left to that frame's own probe."""
    stack = [top]
    while stack:
        node = stack.pop()
        if node.get("localName") != PANEL and node.get("shadowRootType") != "user-agent":
            yield node
            stack += node.get("children", ())
            stack += node.get("shadowRoots", ())
