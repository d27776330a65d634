"""Finds the element that an anchor names, or the controls that a lost anchor may have become."""

import json
import re
from contextlib import suppress
from difflib import SequenceMatcher

from msgspec.structs import replace

from ...actions.core.registry import ACTIONS
from ...browser import dom
from ...browser.dom.anchors import anchor_of, is_positional, texts_around
from ...browser.input.aiming import Needs, wait_for
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.page.query import Query
from ...model.support.printing import clip
from ...verdict.settling import SLICE
from ...workspace.formats.anchors import (
    ComponentAnchor,
    ElementAnchor,
    SignalAnchor,
    Source,
    anchor_for,
    label_of,
    query_for,
)
from ...workspace.formats.flow import Step
from .. import sources
from ..arguments import ActAndWaitArgs
from ..call import Call
from ..controls import controls

MOST_CANDIDATES = 3
LEAST_LIKENESS = 0.55
_CONTROLS = "a[href], button, input, select, textarea, summary, [role], [tabindex], [contenteditable]"


class Moved(ReticleError):
    """The anchor finds a control, but not the one that was recorded."""


async def aimed_by(call: Call, step: Step, args: ActAndWaitArgs) -> ActAndWaitArgs:
    """The action, aimed at the step's control once that has the recorded text around it. Raises `Moved`."""
    deadline = call.tab.journal.clock() + call.seconds(args.timeout_ms)
    if step.drop_around is not None and args.args and (drop := args.args.target):
        ref = await _recognised(call, drop, step.drop_around, deadline)
        args = replace(args, args=replace(args.args, target=None, to_ref=ref)) if is_positional(drop) else args
    if step.anchor is None or isinstance(step.anchor, SignalAnchor):
        return args
    if step.around is not None:
        ref = await _recognised(call, query := query_for(step.anchor), step.around, deadline)
        # Another row may take its position at any moment, so the press goes to the very element that was checked.
        if is_positional(query):
            return replace(args, ref=ref)
    return await _aimed_at(call, step.anchor, args)


async def _recognised(call: Call, query: Query, around: str, deadline: float) -> str:
    """The element's ref. Its surroundings may still be loading, so other text is given until the deadline."""
    tab, found = call.tab, ""
    while True:
        located = (await wait_for(tab, query, Needs(reach="present", enabled=False), deadline)).located
        with suppress(ReticleError):  # It was drawn again just now.
            texts = await texts_around(located, query)
            if around in (*texts, *map(call.services.redactor.text, texts)):
                return located.ref
            found = texts[-1] or texts[0]
        if tab.journal.clock() >= deadline:
            now, then = (json.dumps(clip(text, 120), ensure_ascii=False) for text in (found, around))
            error = f"The text around the control is {now}, and was {then} when recorded, so nothing was pressed."
            raise Moved(Code.NO_MATCH, error, "Restore the data that the flow was recorded on, or record it again.")
        await tab.changed(SLICE)


async def _aimed_at(call: Call, anchor: ElementAnchor, args: ActAndWaitArgs) -> ActAndWaitArgs:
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
    """The controls that fit the action and resemble the anchor; or the only one that fits.

    Only the anchor's own scope is searched: the same button in another row is not the same control.
    """
    found: list[ElementAnchor] = []
    query = query_for(lost)
    within = query.scope if isinstance(query.scope, Query) else None
    with suppress(ReticleError, CdpError):  # The drift is reported even if no candidate can be read.
        roles = ACTIONS[action].roles if action else None
        present, _ = await controls(tab, within)
        fitting = [one for one in present if roles is None or one.role in roles]
        role, wanted = query.role, label_of(lost)
        scored = [(max(_likeness(wanted, one.name), _likeness(wanted, one.testid)), one) for one in fitting]
        scored.sort(key=lambda pair: (pair[0], pair[1].role == role), reverse=True)
        alike = [one for score, one in scored if score >= LEAST_LIKENESS]
        same_role = [one for one in fitting if role in (None, one.role)]
        for control in (alike or (same_role if len(same_role) == 1 else []))[:MOST_CANDIDATES]:
            named = await anchor_of(tab, control.located, within)
            # A claim such as "Deleted" holds for any row, so a trial cannot tell which one was meant.
            picks_a_row = named.scope != within and isinstance(named.scope, Query) and named.scope.text is not None
            if is_positional(query) or not (is_positional(named) or picks_a_row):
                found.append(anchor_for(named))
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
