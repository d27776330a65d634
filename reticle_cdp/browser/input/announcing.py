"""Tells the panel what input is coming, so that it can let it by and tell it from a person's."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...model.page.actions import Action
from ...model.wire import Json
from ..panel.link import panel_of
from ..tab import Tab
from .aiming import Spot, stand_down
from .keys import DELETE, chord_for, keys_down
from .plans import Plan

_POINTERS = {Action.HOVER: "hover", Action.DRAG: "anywhere", Action.SCROLL: "anywhere"}


@asynccontextmanager
async def announced(tab: Tab, plan: Plan, spot: Spot | None) -> AsyncIterator[None]:
    panel = panel_of(tab)
    if panel is None:
        yield
        return
    try:
        panel.before_input()
    except Exception:
        if spot:
            await stand_down(spot.located)
        raise
    async with panel.aside(_agent_input(plan, spot)):
        yield


def _agent_input(plan: Plan, spot: Spot | None) -> Json:
    if plan.chord:
        chords = [plan.chord]
    elif plan.action is Action.TYPE:
        chords = list(map(chord_for, plan.values[0]))
    else:
        chords = [DELETE] if plan.values == [""] else []
    return {
        "point": spot.point if spot else None,
        "pointer": _POINTERS.get(plan.action, "press" if plan.needs.guard else None),
        "keys": [key for chord in chords for key in keys_down(chord)],
    }
