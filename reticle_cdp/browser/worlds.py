"""Carries an element from the probe's world into the app's."""

from ..devtools import DOM
from ..page.bridge import Handle
from .dom.refs import Located
from .utility import node_of


async def in_main_world(located: Located) -> Handle:
    """The caller releases the handle."""
    document = located.document
    resolve = DOM.ResolveNode(backend_node_id=await node_of(located), execution_context_id=document.context_id)
    return Handle((await document.session.send(resolve)).object.object_id or "")
