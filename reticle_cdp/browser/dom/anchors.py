"""A ref dies with its element; an anchor is a query that will find the element on another load."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ...model.page.query import Query
from ...model.support.danger import needs_consent
from ...model.wire import Json
from ...page.bridge import PageCall
from ..tab import Tab
from .frames import InFrame, Reply, query_wire, sweep
from .queries import query_scope
from .refs import Located
from .rows import Row, is_fresh


class Targets(InFrame):
    """The elements of one frame that an action would choose among. A higher `rank` is a better match."""

    rank: int = 0
    ids: Sequence[int] = ()
    count: int = 0


class _Surroundings(Struct):
    text: str
    scopes: list[Query]


@dataclass(frozen=True)
class Anchored:
    """How a flow is to name an element."""

    query: Query
    around: str | None = None
    """What must be among `texts_around` at a replay, where the query alone could find the wrong element."""


# A number in a selector is a position, or an id that may stand for one.
_COUNTED = re.compile(r":(nth|first|last)-|[#=][^\s>\]]*\d")
T = TypeVar("T", bound=Targets)
TARGETS = PageCall[[Json, Json], Targets]("targets")
ANCHORS = PageCall[[int], list[Query] | None]("anchors")
SURROUNDINGS = PageCall[[int, list[int]], _Surroundings | None]("surroundings")
AROUND = PageCall[[int, str | None], str | None]("around")
KINDS = PageCall[[int], list[Query] | None]("kinds")
ROW = PageCall[[int], Row | None]("row")


def is_positional(query: Query) -> bool:
    return query.nth is not None or _COUNTED.search(query.css or "") is not None


async def anchor_of(tab: Tab, element: Located, within: Query | None = None) -> Query:
    """The most durable query that is unique: by itself, or in the surroundings that single it out. Position is last.

    `within` is a scope to keep, if it will do.
    """
    *named, path = await element.call(ANCHORS)
    for query in [replace(query, scope=within) for query in named if within] + named:
        if await targets(tab, query) == [element]:
            return query
    by_markup = not is_positional(path) and await targets(tab, path) == [element]
    numbered: Query | None = None
    for query in named + ([] if by_markup else await element.call(KINDS)):
        if element in (rivals := await targets(tab, replace(query, nth=0))) and len(rivals) > 1:
            if narrowed := (await single_out(tab, query, element, rivals))[1]:
                return narrowed
            # A position among elements of the same name survives a change of markup, which a CSS path does not.
            numbered = numbered or (replace(query, nth=rivals.index(element)) if query in named else None)
    # A hidden element with a visible twin has no query of its own.
    return path if by_markup else numbered or path


async def anchored(
    tab: Tab, element: Located, named: Query | str, pressed: str = "", fresh: Collection[str] = ()
) -> Anchored:
    """`named` is how the caller named the element, and `pressed` is the name of the control that it sets off.

    `fresh` has the tokens that `{{unique}}` stands for.
    """
    within = named.scope if isinstance(named, Query) and _lasts(named.scope) else None
    assert not isinstance(within, str)
    query = await anchor_of(tab, element, within)
    if is_positional(query):
        return Anchored(query, await element.call(AROUND, None))
    if within and query.scope == within:
        # A caller who gives only part of a text leaves the rest free to change.
        is_whole = within.text is not None and await element.call(AROUND, within.text) == within.text
        return Anchored(query, within.text if is_whole else None)
    row = await element.call(ROW)
    # The only Delete button of today may be another row's tomorrow, and each replay adds a row of fresh data.
    wants_row = _scope_text(query) is not None or (query.scope is None and needs_consent(pressed))
    for scope in row.best_scopes(fresh):
        wanted = wants_row or (query.scope is None and is_fresh(scope.text or "", fresh))
        if wanted and await targets(tab, scoped := replace(query, scope=scope)) == [element]:
            query = scoped
            break
    if (text := _scope_text(query)) is None:
        return Anchored(query)
    whole = await element.call(AROUND, text)
    return Anchored(query, whole if is_fresh(text, fresh) else row.as_name(text, whole) or row.wording(text))


async def texts_around(element: Located, query: Query) -> list[str]:
    """The text beside an element that is found by position; otherwise all that its scope quotes, and its row's."""
    if is_positional(query) or (text := _scope_text(query)) is None:
        return [await element.call(AROUND, None)]
    whole, row = await element.call(AROUND, text), await element.call(ROW)
    return [whole, *filter(None, [row.as_name(text, whole)]), row.wording(text)]


def _scope_text(query: Query) -> str | None:
    return query.scope.text if isinstance(query.scope, Query) else None


def _lasts(scope: str | Query | None) -> bool:
    return isinstance(scope, Query) and not is_positional(scope) and (scope.scope is None or _lasts(scope.scope))


def _wordiest_first(scopes: list[Query]) -> list[Query]:
    """A bare number may be only the row's position, or a date."""
    return sorted(scopes, key=lambda scope: scope.text is not None and not any(map(str.isalpha, scope.text)))


async def targets(tab: Tab, query: Query) -> list[Located]:
    swept = await sweep(tab, [query_scope(tab, query)], TARGETS, query_wire(query))
    return best_targets(swept.require_valid().replies)[0]


async def single_out(tab: Tab, query: Query, element: Located, rivals: Sequence[Located]) -> tuple[str, Query | None]:
    """The text around one of a query's matches, and the query with a scope that leaves only that one, if any does."""
    around = await element.call(SURROUNDINGS, [rival.id for rival in rivals if rival.document is element.document])
    for scope in _wordiest_first(around.scopes):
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
