"""A ref dies with its element; an anchor is a query that will find the element on another load."""

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ...model.page.query import Query
from ...model.wire import Json
from ...page.bridge import PageCall
from ..tab import Tab
from .frames import InFrame, Reply, query_wire, sweep
from .queries import query_scope
from .refs import Located


class Targets(InFrame):
    """The elements of one frame that an action would choose among. A higher `rank` is a better match."""

    rank: int = 0
    ids: Sequence[int] = ()
    count: int = 0


class _Surroundings(Struct):
    text: str
    scopes: list[Query]


T = TypeVar("T", bound=Targets)
TARGETS = PageCall[[Json, Json], Targets]("targets")
ANCHORS = PageCall[[int], list[Query] | None]("anchors")
SURROUNDINGS = PageCall[[int, list[int]], _Surroundings | None]("surroundings")


async def anchor_of(tab: Tab, element: Located) -> Query:
    """The most durable query that is unique; failing that, the most durable one with its `nth`."""
    numbered: Query | None = None
    for query in await element.call(ANCHORS):
        # A position among elements of the same name survives a change of markup, which a CSS path does not.
        if numbered and query.css is not None:
            break
        if await targets(tab, query) == [element]:
            return query
        if numbered is None and element in (rivals := await targets(tab, replace(query, nth=0))):
            numbered = replace(query, nth=rivals.index(element))
    # A hidden element with a visible twin has no query of its own.
    return numbered or query


async def targets(tab: Tab, query: Query) -> list[Located]:
    swept = await sweep(tab, [query_scope(tab, query)], TARGETS, query_wire(query))
    return best_targets(swept.require_valid().replies)[0]


async def single_out(tab: Tab, query: Query, element: Located, rivals: Sequence[Located]) -> tuple[str, Query | None]:
    """The text around one of a query's matches, and the query with a scope that leaves only that one, if any does."""
    around = await element.call(SURROUNDINGS, [rival.id for rival in rivals if rival.document is element.document])
    for scope in around.scopes:
        for within in (None, query.scope) if query.scope else (None,):
            narrowed = replace(query, scope=replace(scope, scope=within))
            if await targets(tab, narrowed) == [element]:
                return around.text, narrowed
    return around.text, None


def best_targets(replies: Sequence[Reply[T]]) -> tuple[list[Located], int]:
    """The matches in the frames that rank highest, and their count, which may be more than are listed."""
    rank = max(reply.value.rank for reply in replies)
    best = [reply for reply in replies if reply.value.rank == rank]
    listed = [Located(reply.frame, reply.document, number) for reply in best for number in reply.value.ids]
    return listed, sum(reply.value.count for reply in best)
