"""A ref dies with its element; an anchor is a query that will find the element on another load."""

import msgspec

from ...model.page.query import Query
from ..tab import Tab
from .frames import Scope, sweep
from .refs import Located

_ANY_CONTROL = {"control": "any"}


async def anchor_of(tab: Tab, element: Located) -> Query:
    """The most durable query that is unique; failing that, the most durable one with its `nth`."""
    numbered: Query | None = None
    for wire in await element.call("anchors"):
        # A position among namesakes survives a change of markup, which a CSS path does not.
        if numbered and "css" in wire:
            break
        query = msgspec.convert(wire, Query)
        if await _targets(tab, wire) == [element]:
            return query
        if numbered is None and element in (rivals := await _targets(tab, {**wire, "nth": 0})):
            numbered = msgspec.structs.replace(query, nth=rivals.index(element))
    # A hidden element with a visible twin has no query of its own.
    return numbered or query


async def _targets(tab: Tab, wire: dict[str, object]) -> list[Located]:
    replies = (await sweep(tab, [Scope()], "targets", wire, _ANY_CONTROL)).require_valid().replies
    best = max(reply.value["rank"] for reply in replies)
    return [
        Located(reply.frame, reply.document, number)
        for reply in replies
        if reply.value["rank"] == best
        for number in reply.value["ids"]
    ]
