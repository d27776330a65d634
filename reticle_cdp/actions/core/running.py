"""The steps that every action goes through: check its arguments, aim at its element, and perform it."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from ...browser.dom.anchors import Anchored, anchored
from ...browser.input.aiming import (
    Needs,
    NotYet,
    Spot,
    not_actionable,
    release_guards,
    require_consent,
    try_aim,
    wait_for,
)
from ...browser.input.fields import read_back
from ...browser.input.hovering import reveal_by_hover
from ...browser.input.mouse import Missed
from ...browser.input.pacing import announced
from ...browser.panel.link import panel_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError, Rejected
from ...model.errors import ReticleError, bad_arguments
from ...model.page.actions import Effect
from ...model.page.query import Element, Query
from ...model.proof.evidence import Hindrance
from ...page.bridge import PageCall
from .base import Action
from .registry import AllArgs, Gesture

ATTEMPTS = 5
REAIM_PATIENCE = 1.0
HOLD_STILL = PageCall[[int], None]("holdStill")


@dataclass
class Aim:
    """An action that is ready to be performed. No input has been sent yet."""

    action: Action
    named: Query | str
    spot: Spot | None
    secret: bool
    anchor: Anchored | None = None
    drop_anchor: Anchored | None = None

    @property
    def element(self) -> Element | None:
        return self.spot.element if self.spot else None


def _checked(gesture: Gesture, project: Path) -> tuple[Action, Query | str | None]:
    if gesture.ref is not None and gesture.target is not None:
        raise bad_arguments("Give `ref` or `target`, not both.")
    named = gesture.target or gesture.ref
    if named is None and not gesture.kind.element_optional:
        raise bad_arguments(f"{gesture.action} needs `ref` or `target`.")
    return gesture.kind(gesture.args or AllArgs(), project), named


async def aim(
    tab: Tab, gesture: Gesture, *, project: Path, deadline: float, recorded_with: Collection[str] = ()
) -> Aim:
    """`recorded_with` has the `{{unique}}` token of each recording that wants the action's anchors."""
    action, named = _checked(gesture, project)
    if named is None:
        return Aim(action, "", None, await action.aim_at_page(tab))
    if action.destination is not None:
        action.drop = (await wait_for(tab, action.destination, Needs(enabled=False), deadline)).located
    spot = await _with_consent(action, await _reach(tab, named, action, deadline))
    aimed = Aim(action, named, spot, spot.secret)
    if recorded_with:
        if action.drop:
            aimed.drop_anchor = await anchored(tab, action.drop, action.destination or "", fresh=recorded_with)
        aimed.anchor = await anchored(tab, spot.located, named, spot.pressed, recorded_with)
    return aimed


async def _reach(tab: Tab, named: Query | str, action: Action, deadline: float) -> Spot:
    if action.needs.reach == "pointer":
        with suppress(NotYet):
            return await try_aim(tab, named, action.needs, action.problem_with)
        await reveal_by_hover(tab, named)
    return await wait_for(tab, named, action.needs, deadline, action.problem_with)


async def aim_at_once(tab: Tab, gesture: Gesture, project: Path) -> Aim | None:
    """One try. None if `aim` would wait for the element or refuse it."""
    with suppress(NotYet, ReticleError, Rejected):
        action, named = _checked(gesture, project)
        if named is not None and action.destination is None:
            spot = await _with_consent(action, await try_aim(tab, named, action.needs, action.problem_with))
            return Aim(action, named, spot, spot.secret)
    return None


async def _with_consent(action: Action, spot: Spot) -> Spot:
    if action.sets_off_control:
        async with _releasing_on_refusal(spot):
            require_consent(action.args, spot.pressed)
    return spot


@asynccontextmanager
async def _releasing_on_refusal(spot: Spot | None) -> AsyncIterator[None]:
    try:
        yield
    except Exception:
        if spot:
            await release_guards(spot.located)
        raise


async def perform(tab: Tab, aimed: Aim) -> Effect:
    action, spot = aimed.action, aimed.spot
    if spot is None:
        async with _announced(tab, action, None):
            return await action.perform_on_page(tab)
    for attempt in range(ATTEMPTS):
        if attempt:
            with suppress(CdpError):  # The element's document may be what has changed.
                await HOLD_STILL(await spot.located.probe(), spot.located.id)
            deadline = asyncio.get_running_loop().time() + REAIM_PATIENCE
            spot = await _with_consent(
                action, await wait_for(tab, aimed.named, action.needs, deadline, action.problem_with)
            )
        with suppress(Missed):
            async with _announced(tab, action, spot):
                return await action.perform(tab, spot)
    raise not_actionable(spot.element, "keeps moving, or is covered as soon as the pointer reaches it")


@asynccontextmanager
async def _announced(tab: Tab, action: Action, spot: Spot | None) -> AsyncIterator[None]:
    if panel := panel_of(tab):
        async with _releasing_on_refusal(spot):
            panel.before_input()
    pointer = action.pointer or ("press" if action.needs.guard else None)
    async with announced(tab, point=spot.point if spot else None, pointer=pointer, chords=action.chords):
        yield


async def settled_effect(tab: Tab, aimed: Aim, effect: Effect) -> Effect:
    """The effect, with what the control holds now."""
    action = aimed.action
    if action.unfinished:
        effect = replace(effect, note=action.unfinished)
    if not (aimed.spot and action.expected and (read := await read_back(tab, aimed.spot, action.expected))):
        return effect
    if read.differs and action.expected.ours:
        action.hindrance = Hindrance("the editor does not show the text", "See whether it is read-only, or use type.")
    # Some comboboxes show their choice beside their own element, which stays empty.
    value = read.value or effect.value or read.value
    return replace(
        effect, value=value, checked=read.checked, note=action.expected.otherwise if read.differs else effect.note
    )
