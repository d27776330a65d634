"""Turns an anchor into the `ref` or `target` of an action."""

import msgspec

from ...model.flows import ComponentAnchor, ElementAnchor, Source, query_for
from ...model.wire import Json
from ..call import Call
from ..settling import SLICE

MOST_MATCHES = 100


async def target_of(call: Call, anchor: ElementAnchor, timeout_ms: int) -> Json:
    query = msgspec.to_builtins(query_for(anchor))
    if not isinstance(anchor, ComponentAnchor) or anchor.component is None or anchor.source is None:
        return {"target": query}
    # A component draws many elements, and the anchor's source line says which is meant.
    clock = call.tab.journal.clock
    deadline = clock() + call.seconds(timeout_ms)
    while True:
        inside = {"action": "find", "limit": MOST_MATCHES, **query}
        elements = (await call.invoke("reticle_look", inside)).result.elements or []
        if elements or clock() >= deadline:
            break
        await call.tab.changed(SLICE)
    exact = [one for one in elements if one.visible and one.source and Source.parse(one.source) == anchor.source]
    return {"ref": exact[0].ref} if len(exact) == 1 else {"target": query} | ({} if elements else {"timeout_ms": 0})
