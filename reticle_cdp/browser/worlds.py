"""Carries an element from the probe's world into the app's."""

from ..devtools import DOM, Runtime
from ..page.bridge import Handle
from .dom import Located


async def in_main_world(located: Located) -> Handle:
    """The caller releases the handle."""
    session, handle = located.document.session, await located.handle()
    node = (await session.send(DOM.DescribeNode(object_id=handle.object_id))).node
    session.send(Runtime.ReleaseObject(object_id=handle.object_id))
    resolve = DOM.ResolveNode(backend_node_id=node.backend_node_id, execution_context_id=located.document.context_id)
    return Handle((await session.send(resolve)).object.object_id or "")
