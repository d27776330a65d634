"""The `lens` bundle of a document, and how an element reaches it."""

from collections.abc import Awaitable
from typing import Any

from ...cdp.connection import Detached, Rejected
from ...page.bridge import Bridge
from ..dom import Located
from ..dom.probe import resolve
from ..frame import Document
from ..tab import Tab


async def lens_of(document: Document) -> Bridge:
    return await document.isolated("lens")


async def node_of(located: Located) -> int:
    """The element's backend node id, which any world can resolve."""
    probe, handle = await located.probe(), await located.handle()
    described = probe.session.send("DOM.describeNode", {"objectId": handle.object_id})
    probe.release(handle)
    return int((await described)["node"]["backendNodeId"])


async def call_on_node(document: Document, method: str, node: int) -> Any:
    lens = await lens_of(document)
    handle = await resolve(lens, node)
    try:
        return await lens.call(method, handle)
    finally:
        lens.release(handle)


async def call_lens(document: Document, method: str, *args: Any) -> Any:
    return await (await lens_of(document)).call(method, *args)


async def unless_gone(pending: Awaitable[Any]) -> Any:
    """None if the frame went away meanwhile."""
    try:
        return await pending
    except (Rejected, Detached):
        return None


async def app_documents(tab: Tab) -> list[Document]:
    """Top first."""
    return [frame.document for frame in await tab.documents() if frame.document]
