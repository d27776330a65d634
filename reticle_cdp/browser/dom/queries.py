"""Finds elements in all frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from ...model.page.query import Element, Query
from ...model.wire import Json
from ...page.bridge import PageCall
from ..tab import Tab
from .frames import VISIBLE, InFrame, Scope, is_searched, query_wire, sweep
from .refs import Summary, element_from


@dataclass(frozen=True)
class Found:
    count: int
    elements: list[Element]
    """The visible ones come first."""
    blind: bool = False
    """A visible frame could not be searched."""


@dataclass(frozen=True)
class Hints:
    testids: list[str]
    near_misses: list[str]
    scope_found: bool


class _Matches(InFrame):
    count: int = 0
    exact: bool = False
    shown: bool = False
    elements: Sequence[Summary] = ()


class _Hints(InFrame):
    testids: Sequence[str] = ()
    misses: Sequence[str] = ()
    scoped: bool = False


FIND = PageCall[[Json, Json, int, list[str] | None], _Matches]("find")
HINTS = PageCall[[Json, Json], _Hints]("hints")


def query_scope(tab: Tab, query: Query) -> Scope:
    bare = msgspec.to_builtins(query).keys() <= {"scope", "nth"}
    scope = Scope.parse(tab, query.scope, holds_frames=not (query.itself or bare))
    return replace(scope, by_component=True) if query.component is not None else scope


async def find(tab: Tab, query: Query, limit: int, attrs: list[str] | None = None) -> Found:
    wanted = limit if query.nth is None else query.nth + 1
    swept = (await sweep(tab, [query_scope(tab, query)], FIND, query_wire(query), wanted, attrs)).require_valid()
    replies = [reply for reply in swept.replies if reply.value.count]
    shown = any(reply.value.shown for reply in replies)
    if any(reply.value.exact and reply.value.shown == shown for reply in replies):
        replies = [reply for reply in replies if reply.value.exact]
    listed = [(reply, summary) for reply in replies for summary in reply.value.elements]
    listed.sort(key=lambda entry: not entry[1].visible)
    count = sum(reply.value.count for reply in replies)
    if query.nth is not None:
        listed = listed[query.nth : query.nth + 1]
        count = len(listed)
    blind = any(one.setting["sight"] == VISIBLE and is_searched(one.setting["scopes"][0]) for one in swept.unread)
    return Found(count, [element_from(reply.frame, reply.document, one) for reply, one in listed[:limit]], blind)


async def hints(tab: Tab, query: Query) -> Hints:
    """What is there instead, for a query that matched nothing."""
    swept = (await sweep(tab, [query_scope(tab, query)], HINTS, query_wire(query))).require_valid()
    values = [reply.value for reply in swept.replies]
    return Hints(
        testids=list(dict.fromkeys(testid for value in values for testid in value.testids))[:30],
        near_misses=[miss for value in values for miss in value.misses][:5],
        scope_found=any(value.scoped for value in values),
    )
