"""Calls into `page/js/utility`, which prepares a page for a screenshot, scrolls lists and collects test ids."""

from collections.abc import Awaitable
from typing import Concatenate

from ..cdp.connection import Detached, Rejected
from ..devtools import DOM
from ..page.bridge import Bridge, Handle, P, PageCall, R
from .dom.probe import resolve
from .dom.refs import Located
from .frame import Document


async def utility_of(document: Document) -> Bridge:
    return await document.isolated("utility")


async def call_utility(document: Document, function: PageCall[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    return await function(await utility_of(document), *args, **kwargs)


async def node_of(located: Located) -> int:
    """The element's backend node id, which any world can resolve."""
    probe, handle = await located.probe(), await located.handle()
    described = probe.session.send(DOM.DescribeNode(object_id=handle.object_id))
    probe.release(handle)
    return (await described).node.backend_node_id


async def call_on_node(
    bridge: Bridge, node: int, function: PageCall[Concatenate[Handle, P], R], *args: P.args, **kwargs: P.kwargs
) -> R:
    """Call a function of any bundle, with the node as its first argument."""
    handle = await resolve(bridge, node)
    try:
        return await function(bridge, handle, *args, **kwargs)
    finally:
        bridge.release(handle)


async def unless_gone(pending: Awaitable[R]) -> R | None:
    """The result, or None if the frame or worker went away meanwhile."""
    try:
        return await pending
    except (Rejected, Detached):
        return None
