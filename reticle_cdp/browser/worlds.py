"""Carries an element from the probe's world into the app's."""

from ..page.bridge import Handle
from .dom import Located


async def in_main_world(located: Located) -> Handle:
    """The caller releases the handle."""
    session, handle = located.document.session, await located.handle()
    described = await session.send("DOM.describeNode", {"objectId": handle.object_id})
    session.send("Runtime.releaseObject", {"objectId": handle.object_id})
    where = {"backendNodeId": described["node"]["backendNodeId"], "executionContextId": located.document.context_id}
    return Handle((await session.send("DOM.resolveNode", where))["object"]["objectId"])
