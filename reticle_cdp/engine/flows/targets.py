"""Finds the element that an anchor names, or the controls that a lost anchor may have become."""

import re
from contextlib import suppress
from difflib import SequenceMatcher

from msgspec.structs import replace

from ...actions.core.registry import ACTIONS
from ...browser import dom
from ...browser.dom.anchors import anchor_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import ReticleError
from ...verdict.settling import SLICE
from ...workspace.formats.anchors import ComponentAnchor, ElementAnchor, Source, anchor_for, label_of, query_for
from .. import sources
from ..arguments import ActAndWaitArgs
from ..call import Call
from ..controls import controls

MOST_CANDIDATES = 3
LEAST_LIKENESS = 0.55
_CONTROLS = "a[href], button, input, select, textarea, summary, [role], [tabindex], [contenteditable]"


async def aimed_at(call: Call, anchor: ElementAnchor, args: ActAndWaitArgs) -> ActAndWaitArgs:
    """The action, with the `ref` or `target` of the anchor's element."""
    query = query_for(anchor)
    if not isinstance(anchor, ComponentAnchor) or anchor.component is None:
        return replace(args, target=query)
    tab = call.tab
    deadline = tab.journal.clock() + call.seconds(args.timeout_ms)
    while not (await dom.find(tab, query, 1)).count:
        if tab.journal.clock() >= deadline:
            return replace(args, target=query, timeout_ms=0)
        await tab.changed(SLICE)
    # A component draws many elements, and the source line says which is meant. If the line moved, use its control.
    interactive = replace(query, css=_CONTROLS)
    for among in (interactive, replace(query, css="*")) if anchor.source else ():
        elements = (await dom.find(tab, among, sources.MOST_SOURCED)).elements
        await sources.add_to_elements(call, elements)
        exact = [one for one in elements if one.visible and one.source and Source.parse(one.source) == anchor.source]
        if len(exact) == 1:
            return replace(args, ref=exact[0].ref)
    return replace(args, target=interactive if (await dom.find(tab, interactive, 1)).count else query)


async def candidates_for(tab: Tab, lost: ElementAnchor, action: str | None) -> list[ElementAnchor]:
    """The controls that fit the action and resemble the anchor; or the only one that fits."""
    found: list[ElementAnchor] = []
    with suppress(ReticleError, CdpError):  # The drift is reported even if no candidate can be read.
        roles = ACTIONS[action].roles if action else None
        present, _ = await controls(tab)
        fitting = [one for one in present if roles is None or one.role in roles]
        role, wanted = query_for(lost).role, label_of(lost)
        scored = [(max(_likeness(wanted, one.name), _likeness(wanted, one.testid)), one) for one in fitting]
        scored.sort(key=lambda pair: (pair[0], pair[1].role == role), reverse=True)
        alike = [one for score, one in scored if score >= LEAST_LIKENESS]
        same_role = [one for one in fitting if role in (None, one.role)]
        for control in (alike or (same_role if len(same_role) == 1 else []))[:MOST_CANDIDATES]:
            found.append(anchor_for(await anchor_of(tab, control.located)))
    return [anchor for anchor in found if anchor != lost]


def _likeness(old: str, new: str) -> float:
    before, after = _words(old), _words(new)
    if not before or not after:
        return 0
    spelling = SequenceMatcher(None, " ".join(before), " ".join(after)).ratio()
    contained = set(before) <= set(after) or set(after) <= set(before)
    return 0.6 + 0.4 * spelling if contained else spelling


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).lower())
