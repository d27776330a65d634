"""Waits for an action's element, brings it into reach and checks that it can be used. It sends no input."""

import asyncio
import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ...cdp.connection import CdpError, Detached, Rejected
from ...model.errors import Code, ReticleError
from ...model.page.actions import Action, Gesture
from ...model.page.query import Element, Query
from ...model.support.printing import clip
from ...model.wire import Json
from ..dom.anchors import anchor_of
from ..dom.frames import Scope, sweep
from ..dom.probe import informed_probe, probe_of
from ..dom.queries import hints, query_scope, query_wire
from ..dom.refs import Located, element_from, lookup, stale
from ..dom.trees import survey
from ..tab import Tab
from .plans import DROP_NEEDS, Needs, Plan, Pointer, plan_for

FIRST_PAUSE, LONGEST_PAUSE = 0.016, 0.1
# While one view replaces another, both may briefly hold the control.
AMBIGUITY_PATIENCE = 0.5
_DANGEROUS = re.compile(r"\b(delete|remove|revoke|pay|buy|deploy|destroy|erase)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Spot:
    """An element that is ready for an action."""

    located: Located
    element: Element
    point: Json | None
    """Where to press, in the tab's viewport."""
    secret: bool
    pressed: str
    """The name of the control that a press would set off."""
    checked: bool | None
    is_file_input: bool
    scrolled: bool
    """Its document was scrolled to bring it into view."""


@dataclass(frozen=True)
class Aim:
    plan: Plan
    spot: Spot | None
    secret: bool
    drop: Located | None = None
    anchor: Query | None = None
    drop_anchor: Query | None = None

    @property
    def element(self) -> Element | None:
        return self.spot.element if self.spot else None


class _NotYet(Exception):
    """A refusal that waiting may cure. Without an `error`, nothing matched."""

    def __init__(self, error: ReticleError | None = None) -> None:
        self.error = error


async def aim(tab: Tab, gesture: Gesture, *, project: Path, deadline: float, want_anchor: bool = False) -> Aim:
    plan = plan_for(gesture, project)
    if gesture.ref is None and gesture.target is None:
        return await _aim_at_focus(tab, plan)
    drop = None
    if plan.action is Action.DRAG:
        drop = (await _wait_for(tab, plan.args.to_ref or plan.args.target or "", DROP_NEEDS, [], deadline)).located
    spot = await find_spot(tab, plan, deadline)
    aimed = Aim(plan, spot, spot.secret, drop)
    if not want_anchor:
        return aimed
    drop_anchor = await anchor_of(tab, drop) if drop else None
    return replace(aimed, anchor=await anchor_of(tab, spot.located), drop_anchor=drop_anchor)


async def aim_at_once(tab: Tab, gesture: Gesture, project: Path) -> Aim | None:
    """One try, at a control that is pressed and nothing more. None if `aim` would wait for it or refuse it."""
    with suppress(_NotYet, ReticleError, Rejected):
        plan = plan_for(gesture, project)
        spot = await _try(tab, gesture.target or gesture.ref or "", plan.needs, plan.values)
        return Aim(plan, await _with_consent(plan, spot), spot.secret)
    return None


async def find_spot(tab: Tab, plan: Plan, deadline: float) -> Spot:
    named = plan.gesture.target or plan.gesture.ref or ""
    return await _with_consent(plan, await _wait_for(tab, named, plan.needs, plan.values, deadline))


async def _with_consent(plan: Plan, spot: Spot) -> Spot:
    try:
        _require_consent(plan, spot.pressed)
    except ReticleError:
        await stand_down(spot.located)
        raise
    return spot


async def stand_down(located: Located) -> None:
    """Lift the guards that aiming set, when no press is to follow."""
    for frame in located.frame.lineage():
        if frame.document:
            with suppress(CdpError):  # A document that has gone took its guard with it.
                (await probe_of(frame.document)).notify("endGuard", False)


def not_actionable(element: Element, problem: str) -> ReticleError:
    name = f" {json.dumps(element.name, ensure_ascii=False)}" if element.name else ""
    return ReticleError(
        Code.NOT_ACTIONABLE,
        f"The {element.role}{name} ({element.ref}) {problem}.",
        "Deal with what the error names, or choose another control or value; reticle_look shows the page as it is.",
    )


def _require_consent(plan: Plan, name: str) -> None:
    if plan.sets_off_control and not plan.args.confirm_dangerous and _DANGEROUS.search(name):
        raise ReticleError(
            Code.NEEDS_CONFIRMATION,
            f"The control {json.dumps(name, ensure_ascii=False)} looks destructive or costly, so it was not pressed.",
            "If you mean it, repeat the call with args.confirmDangerous: true.",
        )


async def _aim_at_focus(tab: Tab, plan: Plan) -> Aim:
    if plan.action is not Action.PRESS:
        await tab.documents()
        return Aim(plan, None, secret=False)
    focused = [reply.value for reply in (await sweep(tab, [], "keyboardTarget")).replies]
    for one in focused:
        _require_consent(plan, one["pressed"])
    if {one.get("frame") for one in focused} & {key for key, f in tab.frames.items() if not f.allowed}:
        raise ReticleError(
            Code.NOT_ACTIONABLE,
            "The focus is in a frame on an origin that is not allowed.",
            "Name the element that is to get the key, by `ref` or `target`.",
        )
    return Aim(plan, None, secret=any(one["secret"] for one in focused))


async def _wait_for(tab: Tab, named: Query | str, needs: Needs, values: list[str], deadline: float) -> Spot:
    loop = asyncio.get_running_loop()
    pause, ambiguous_since = FIRST_PAUSE, None
    while True:
        try:
            return await _try(tab, named, needs, values)
        except _NotYet as waiting:
            error = waiting.error
        now = loop.time()
        ambiguous_since = (ambiguous_since or now) if error and error.code is Code.AMBIGUOUS_TARGET else None
        if now >= deadline or (ambiguous_since and now - ambiguous_since > AMBIGUITY_PATIENCE):
            raise error or await _no_match(tab, named)
        await asyncio.sleep(min(pause, deadline - now))
        pause = min(pause * 1.5, LONGEST_PAUSE)


async def _try(tab: Tab, named: Query | str, needs: Needs, values: list[str]) -> Spot:
    if isinstance(named, str):
        return await _check(*await _aim_at_ref(tab, named, needs), needs, values)
    scope = query_scope(tab, named)
    try:
        return await _check(*await _aim_at_query(tab, named, scope, needs), needs, values)
    except ReticleError as error:
        if error.code is Code.STALE_REF and scope.element is None:
            raise _NotYet from None  # The app replaced the match as we looked at it.
        raise


async def _aim_at_ref(tab: Tab, ref: str, needs: Needs) -> tuple[Located, Json]:
    await tab.documents()
    located = lookup(tab, ref)
    if located is None:
        raise stale(ref)
    if located.frame.parent:
        await survey(tab)
    return located, await located.call("aimAt", needs.wire)


async def _aim_at_query(tab: Tab, query: Query, scope: Scope, needs: Needs) -> tuple[Located, Json]:
    swept = await sweep(tab, [scope], "aimAtQuery", query_wire(query), needs.wire, len(tab.frames) == 1)
    top = swept.require_valid().replies[0]
    if aimed := top.value.get("aimed"):
        return Located(top.frame, top.document, aimed["element"]["id"]), aimed
    replies = [reply for reply in swept.replies if "rank" in reply.value]
    best = max(reply.value["rank"] for reply in replies)
    replies = [reply for reply in replies if reply.value["rank"] == best]
    matches = [Located(reply.frame, reply.document, number) for reply in replies for number in reply.value["ids"]]
    count = sum(reply.value["count"] for reply in replies)
    if count <= (query.nth or 0):
        raise _NotYet(_too_few(count) if count else None)
    if count > 1 and query.nth is None:
        raise _NotYet(await _ambiguous(matches, count))
    chosen = matches[query.nth or 0]
    return chosen, await chosen.call("aimAt", needs.wire)


async def _check(named: Located, aimed: Json, needs: Needs, values: list[str]) -> Spot:
    located = replace(named, id=aimed["element"]["id"])
    element = element_from(located.frame, located.document, aimed["element"])
    point, problem = aimed.get("point"), aimed.get("problem")
    if point and not problem:
        point, problem = await carry_out(located, point, check=True, guard=needs.guard)
    if needs.control == "select" and not problem:
        problem = await located.call("optionProblem", values)
    if problem:
        await stand_down(located)
        error = not_actionable(element, problem)
        raise error if aimed.get("lasting") else _NotYet(error)
    facts = aimed["secret"], aimed["pressed"], aimed.get("checked"), aimed["direct"], "scrolled" in aimed
    return Spot(located, element, point, *facts)


async def carry_out(located: Located, point: Json, *, check: bool, guard: Pointer | None) -> tuple[Json, str | None]:
    """Turn a point in the element's frame into one in the tab, or say what is in the way."""
    for frame in located.frame.lineage():
        if frame.parent is None:
            break
        try:
            if frame.parent.document is None:
                raise stale(located.ref)
            probe = await informed_probe(frame.parent, frame.parent.document, [frame])
            outer = await probe.call("pointThroughFrame", frame.id, point, check, guard)
        except (Rejected, Detached):
            raise stale(located.ref) from None
        if "problem" in outer:
            return point, outer["problem"]
        point = outer["point"]
    return point, None


def _too_few(count: int) -> ReticleError:
    return ReticleError(Code.NO_MATCH, f"The target has only {count} to choose from.", "`nth` counts from 0.")


async def _ambiguous(matches: list[Located], count: int) -> ReticleError:
    shown = matches[:6]
    summaries = await asyncio.gather(*(match.call("summarise") for match in shown))
    listed = ", ".join(
        f"{summary['role']} {json.dumps(summary['name'], ensure_ascii=False)} (ref={match.ref})"
        for match, summary in zip(shown, summaries, strict=True)
    )
    return ReticleError(
        Code.AMBIGUOUS_TARGET,
        f"{count} elements match the target: {listed}{', …' if count > len(shown) else ''}.",
        "Pass one of these refs, or narrow the target with `role`, `name`, `scope` or `nth`.",
    )


async def _no_match(tab: Tab, query: Query | str) -> ReticleError:
    if isinstance(query, str):
        return stale(query)
    if query.role is not None:
        for reply in (await sweep(tab, [query_scope(tab, query)], "barredTarget", query_wire(query))).replies:
            if problem := reply.value.get("problem"):
                return not_actionable(element_from(reply.frame, reply.document, reply.value["element"]), problem)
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
