"""Waits for an action's element, brings it into reach and checks that it can be used. It sends no input."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import msgspec
from msgspec import Struct, structs

from ...cdp.connection import CdpError, Detached, Rejected, all_of
from ...model.errors import Code, ReticleError
from ...model.page.actions import ActionArgs
from ...model.page.query import Element, Query
from ...model.support.danger import needs_consent
from ...model.support.printing import clip
from ...model.wire import Json
from ...page.bridge import PageCall
from ..dom.anchors import Targets, best_targets, single_out, targets
from ..dom.frames import InFrame, Scope, query_wire, sweep
from ..dom.probe import informed_probe, probe_of
from ..dom.queries import hints, query_scope
from ..dom.refs import Located, Summary, element_from, require, stale
from ..dom.trees import survey
from ..tab import Tab

FIRST_PAUSE, LONGEST_PAUSE = 0.016, 0.1
# While one view replaces another, both may briefly hold the control.
AMBIGUITY_PATIENCE = 0.5
MOST_CANDIDATES = 6

Pointer = Literal["mouse", "touch"]
Check = Callable[[Located], Awaitable[str | None]]


class Needs(Struct, frozen=True):
    """What an action needs of its element."""

    control: str = "any"
    """A key of `CONTROLS` in the probe's aim.js. An action's own script may add one."""
    reach: Literal["present", "rendered", "uncovered", "pointer"] = "rendered"
    enabled: bool = True
    guard: Pointer | None = None
    """The action presses the element with this, so the probe is to swallow a press that lands elsewhere."""


class Point(Struct):
    x: float
    y: float


class _Reach(Struct, kw_only=True):
    point: Point | None = None
    problem: str | None = None


class _Aimed(_Reach, kw_only=True):
    element: Summary
    secret: bool
    pressed: str
    direct: bool
    checked: bool | None = None
    scrolled: bool | None = None
    emulated: bool = False
    frame: str | None = None
    """The frame that the element holds."""
    lasting: bool = False
    """Waiting will not cure the problem."""


class _Matches(Targets):
    aimed: _Aimed | None = None


class _Barred(InFrame):
    problem: str | None = None
    element: Summary | None = None


AIM_AT = PageCall[[int, Needs], _Aimed | None]("aimAt")
AIM_AT_QUERY = PageCall[[Json, Json, Needs, bool], _Matches]("aimAtQuery")
BARRED_TARGET = PageCall[[Json, Json], _Barred]("barredTarget")
POINT_THROUGH_FRAME = PageCall[[str, Point, bool, Pointer | None], _Reach]("pointThroughFrame")
SUMMARISE = PageCall[[int], Summary | None]("summarise")
EDITABLE_BODY = PageCall[[], int | None]("editableBody")
END_GUARD = PageCall[[bool], str]("endGuard")


@dataclass(frozen=True)
class Spot:
    """An element that is ready for an action."""

    located: Located
    element: Element
    point: Point | None
    """Where to press, in the tab's viewport."""
    secret: bool
    pressed: str
    """The name of the control that a press would set off."""
    checked: bool | None
    is_file_input: bool
    scrolled: bool
    """Its document was scrolled to bring it into view."""
    emulated: bool
    """It is in the top frame, which shows signs of DevTools' device mode."""


class NotYet(Exception):
    """A refusal that waiting may cure. Without an `error`, nothing matched."""

    def __init__(self, error: ReticleError | None = None) -> None:
        self.error = error


class _Ambiguous(NotYet):
    """Its refusal takes many readings to word, so that is left until it is given."""

    def __init__(self, query: Query, matches: list[Located], count: int) -> None:
        super().__init__()
        self.query, self.matches, self.count = query, matches, count


async def release_guards(located: Located) -> None:
    """Remove the guards that aiming set, when no press is to follow."""
    for frame in located.frame.lineage():
        if frame.document:
            with suppress(CdpError):  # A document that has gone took its guard with it.
                END_GUARD.notify(await probe_of(frame.document), False)


def not_actionable(element: Element, problem: str) -> ReticleError:
    name = f" {json.dumps(element.name, ensure_ascii=False)}" if element.name else ""
    return ReticleError(
        Code.NOT_ACTIONABLE,
        f"The {element.role}{name} ({element.ref}) {problem}.",
        "Deal with what the error names, or choose another control or value; reticle_look shows the page as it is.",
    )


def require_consent(args: ActionArgs, name: str) -> None:
    if not args.confirm_dangerous and needs_consent(name):
        raise ReticleError(
            Code.NEEDS_CONFIRMATION,
            f"The control {json.dumps(name, ensure_ascii=False)} looks destructive or costly, so it was not pressed.",
            "If you mean it, repeat the call with args.confirmDangerous: true.",
        )


async def wait_for(tab: Tab, named: Query | str, needs: Needs, deadline: float, check: Check | None = None) -> Spot:
    loop = asyncio.get_running_loop()
    pause, ambiguous_since = FIRST_PAUSE, None
    while True:
        try:
            return await try_aim(tab, named, needs, check)
        except NotYet as caught:
            waiting = caught
        now = loop.time()
        ambiguous_since = (ambiguous_since or now) if isinstance(waiting, _Ambiguous) else None
        if now >= deadline or (ambiguous_since and now - ambiguous_since > AMBIGUITY_PATIENCE):
            if isinstance(waiting, _Ambiguous):
                raise await _ambiguous(tab, waiting.query, waiting.matches, waiting.count)
            raise waiting.error or await _no_match(tab, named)
        await asyncio.sleep(min(pause, deadline - now))
        pause = min(pause * 1.5, LONGEST_PAUSE)


async def try_aim(tab: Tab, named: Query | str, needs: Needs, check: Check | None) -> Spot:
    if isinstance(named, str):
        return await _check(tab, *await _aim_at_ref(tab, named, needs), needs, check)
    scope = query_scope(tab, named)
    try:
        return await _check(tab, *await _aim_at_query(tab, named, scope, needs), needs, check)
    except ReticleError as error:
        if error.code is Code.STALE_REF and scope.element is None:
            raise NotYet from None  # The app replaced the match as we looked at it.
        raise


async def _aim_at_ref(tab: Tab, ref: str, needs: Needs) -> tuple[Located, _Aimed]:
    await tab.documents()
    located = require(tab, ref)
    if located.frame.parent:
        await survey(tab)
    return located, await located.call(AIM_AT, needs)


async def _aim_at_query(tab: Tab, query: Query, scope: Scope, needs: Needs) -> tuple[Located, _Aimed]:
    swept = await sweep(tab, [scope], AIM_AT_QUERY, query_wire(query), needs, len(tab.frames) == 1)
    top = swept.require_valid().replies[0]
    if aimed := top.value.aimed:
        return Located(top.frame, top.document, aimed.element.id), aimed
    matches, count = best_targets(swept.replies)
    if count <= (query.nth or 0):
        too_few = ReticleError(Code.NO_MATCH, f"The target has only {count} to choose from.", "`nth` counts from 0.")
        raise NotYet(too_few if count else None)
    if count > 1 and query.nth is None:
        raise _Ambiguous(query, matches, count)
    chosen = matches[query.nth or 0]
    return chosen, await chosen.call(AIM_AT, needs)


async def _editor_in(tab: Tab, frame_id: str) -> Located | None:
    frame = tab.frames.get(frame_id)
    with suppress(Rejected, Detached):
        if frame and frame.allowed and (document := frame.document):
            body = await EDITABLE_BODY(await probe_of(document))
            return Located(frame, document, body) if body else None
    return None


async def _check(tab: Tab, named: Located, aimed: _Aimed, needs: Needs, check: Check | None) -> Spot:
    if aimed.frame and needs.control in ("text", "keys") and (editor := await _editor_in(tab, aimed.frame)):
        named, aimed = await _aim_at_ref(tab, editor.ref, needs)
    located = replace(named, id=aimed.element.id)
    element = element_from(located.frame, located.document, aimed.element)
    point, problem = aimed.point, aimed.problem
    if point and not problem:
        point, problem = await point_in_tab(located, point, hit_test=True, guard=needs.guard)
    if check and not problem:
        problem = await check(located)
    if problem:
        await release_guards(located)
        error = not_actionable(element, problem)
        raise error if aimed.lasting else NotYet(error)
    scrolled = aimed.scrolled is not None
    return Spot(
        located, element, point, aimed.secret, aimed.pressed, aimed.checked, aimed.direct, scrolled, aimed.emulated
    )


async def point_in_tab(
    located: Located, point: Point, *, hit_test: bool = False, guard: Pointer | None = None
) -> tuple[Point, str | None]:
    """Turn a point in the element's frame into one in the tab, or say what is in the way."""
    for frame in located.frame.lineage():
        if frame.parent is None:
            break
        try:
            if frame.parent.document is None:
                raise stale(located.ref)
            probe = await informed_probe(frame.parent, frame.parent.document, [frame])
            outer = await POINT_THROUGH_FRAME(probe, frame.id, point, hit_test, guard)
        except (Rejected, Detached):
            raise stale(located.ref) from None
        if outer.point is None:
            return point, outer.problem
        point = outer.point
    return point, None


async def _ambiguous(tab: Tab, query: Query, matches: list[Located], count: int) -> ReticleError:
    async def describe(position: int, match: Located) -> str:
        summary, (around, narrowed) = await match.call(SUMMARISE), await single_out(tab, query, match, matches)
        by_name = structs.replace(query, role=summary.role, name=summary.name)
        if narrowed is None and summary.name and await targets(tab, by_name) == [match]:
            narrowed = by_name
        target = msgspec.json.encode(narrowed or structs.replace(query, nth=position)).decode()
        place = f" in {json.dumps(around, ensure_ascii=False)}" if around else ""
        return f"{summary.role} {json.dumps(summary.name, ensure_ascii=False)} (ref={match.ref}){place}: {target}"

    listed = await all_of(*(describe(*numbered) for numbered in enumerate(matches[:MOST_CANDIDATES])))
    return ReticleError(
        Code.AMBIGUOUS_TARGET,
        f"{count} elements match the target: {'; '.join(listed)}{'; …' if count > len(listed) else ''}.",
        "Repeat the call with one of these targets or refs, or with another `scope` of the same form.",
    )


async def _no_match(tab: Tab, query: Query | str) -> ReticleError:
    if isinstance(query, str):
        return stale(query)
    if query.role is not None:
        for reply in (await sweep(tab, [query_scope(tab, query)], BARRED_TARGET, query_wire(query))).replies:
            if (problem := reply.value.problem) and reply.value.element:
                return not_actionable(element_from(reply.frame, reply.document, reply.value.element), problem)
    error = f"Nothing matches the target {clip(msgspec.json.encode(query).decode(), 300)}."
    found = await hints(tab, query)
    if not found.scope_found:
        error += " Its scope matches nothing."
    if found.near_misses:
        error += f" Nearest: {', '.join(found.near_misses)}."
    elif query.testid is not None and found.testids:
        error += f" Test ids on the page: {json.dumps(found.testids[:15], ensure_ascii=False)}."
    return ReticleError(
        Code.NO_MATCH, error, "Use reticle_look to see what is on the page, then name the element again."
    )
