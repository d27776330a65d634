"""Turns an anchor into the `ref` or `target` of an action."""

import msgspec
from msgspec.structs import replace

from ...browser import dom
from ...model.flows.anchors import ComponentAnchor, ElementAnchor, Source, query_for
from ...model.wire import Json
from ...verdict.settling import SLICE
from .. import sources
from ..call import Call

_CONTROLS = "a[href], button, input, select, textarea, summary, [role], [tabindex], [contenteditable]"


async def target_of(call: Call, anchor: ElementAnchor, timeout_ms: int) -> Json:
    query = query_for(anchor)
    if not isinstance(anchor, ComponentAnchor) or anchor.component is None:
        return {"target": msgspec.to_builtins(query)}
    tab = call.tab
    deadline = tab.journal.clock() + call.seconds(timeout_ms)
    while not (await dom.find(tab, query, 1)).count:
        if tab.journal.clock() >= deadline:
            return {"target": msgspec.to_builtins(query), "timeout_ms": 0}
        await tab.changed(SLICE)
    # A component draws many elements, and the source line says which is meant. If that has moved, its one control is.
    controls = replace(query, css=_CONTROLS)
    for among in (controls, replace(query, css="*")) if anchor.source else ():
        elements = (await dom.find(tab, among, sources.MOST_SOURCED)).elements
        await sources.add_to_elements(call, elements)
        exact = [one for one in elements if one.visible and one.source and Source.parse(one.source) == anchor.source]
        if len(exact) == 1:
            return {"ref": exact[0].ref}
    return {"target": msgspec.to_builtins(controls if (await dom.find(tab, controls, 1)).count else query)}
