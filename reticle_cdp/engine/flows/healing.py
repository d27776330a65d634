"""Replaces a flow's lost anchors, if the flow's claims hold with the new ones."""

import asyncio
from typing import Any, Literal

from msgspec import field
from msgspec.structs import replace

from ...model.proof.verdicts import Verified
from ...model.wire import Json, Wire
from ...workspace.flows import amend_flow
from ...workspace.formats.anchors import Anchor, ElementAnchor, anchor_json
from ...workspace.formats.flow import UNIQUE, Flow
from ...workspace.formats.parsing import parse_flow, written_steps
from ...workspace.formats.runs import ReplayStatus
from ..call import Call
from .isolating import Replayer
from .outcome import Replay
from .secrets import anchor_to_save
from .unique import swapped

MOST_TRIALS = 8
HealStatus = Literal["healed", "proposed", "unhealable", "nothing_to_heal"]
Rebinding = dict[int, ElementAnchor]
"""New anchors, by step."""


class Proposal(Wire):
    step: int
    old: dict[str, Any] = field(name="from")
    new: dict[str, Any] = field(name="to")


class Healed(Wire):
    status: HealStatus
    applied: bool
    proposals: list[Proposal]
    because: str


async def heal(replayer: Replayer, flow: Flow, *, apply: bool) -> Healed:
    """Without `apply` no candidate is tried, since a trial presses it."""
    first = await replayer.replay(flow)
    if first.status is ReplayStatus.OK:
        return Healed("nothing_to_heal", False, [], "The flow passes as it is.")
    if not (trials := _rebindings(flow, {}, first)):
        lead = "No control resembles the lost one." if first.status is ReplayStatus.DRIFT else "No anchor is lost."
        return Healed("unhealable", False, [], f"{lead} {first.what_changed}")
    if not apply:
        because = "Not tried yet. With apply: true it is written if the flow's claims then hold."
        return Healed("proposed", False, _proposals(flow, trials[0]), because)
    anchors, why_not = await _try_each(replayer, flow, trials)
    if why_not:
        return Healed("unhealable", False, _proposals(flow, anchors), f"The file is unchanged. {why_not}")
    because = "The flow's claims hold with the new anchor, so its file was rewritten."
    return Healed("healed", True, _proposals(flow, anchors), because)


def _proposals(flow: Flow, anchors: Rebinding) -> list[Proposal]:
    changes = ((index, flow.steps[index].anchor, new) for index, new in sorted(anchors.items()))
    return [Proposal(index, anchor_json(old), anchor_json(new)) for index, old, new in changes if old]


async def _try_each(replayer: Replayer, flow: Flow, trials: list[Rebinding]) -> tuple[Rebinding, str]:
    """Writes the first that passes. Otherwise gives the one that got furthest, and why it was not written."""
    best, why_not = trials[0], ""
    for number in range(MOST_TRIALS):
        anchors = trials.pop(0)
        steps = [replace(step, anchor=anchors.get(index, step.anchor)) for index, step in enumerate(flow.steps)]
        result = await replayer.replay(replace(flow, steps=steps))
        if result.status is ReplayStatus.OK:
            return anchors, await _write(replayer.call, flow, anchors, result)
        if number == 0 or result.halted or len(anchors) > len(best):
            best, why_not = anchors, result.what_changed
        trials[:0] = _rebindings(flow, anchors, result)
        if not trials or result.halted:
            break
    return best, why_not


def _rebindings(flow: Flow, known: Rebinding, result: Replay) -> list[Rebinding]:
    step = result.deciding
    if step is None or not step.drift or step.index in known:
        return []
    lost: Anchor | None = flow.steps[step.index].anchor
    alike = [index for index in range(step.index, len(flow.steps)) if flow.steps[index].anchor == lost]
    return [known | dict.fromkeys(alike, one) for one in swapped(step.candidates, result.unique, UNIQUE)]


async def _write(call: Call, flow: Flow, anchors: Rebinding, passed: Replay) -> str:
    """Gives the reason if it cannot."""

    def rebind(raw: Json) -> None:
        steps = written_steps(raw["steps"])
        for index, anchor in anchors.items():
            steps[index][1]["anchor"] = anchor_to_save(anchor, call.services.redactor)
        if parse_flow(raw, flow.name).version_needed == 4 and flow.version > 1:
            raw["version"] = 4

    last = max(anchors)
    if not any(step.verified is Verified.YES for step in passed.outcomes[last:]):
        return f"No claim at or after step {last + 1} shows that the new control does the old one's job."
    written = await asyncio.to_thread(amend_flow, call.workspace, flow, rebind)
    return "" if written else "The flow's file was edited meanwhile."
