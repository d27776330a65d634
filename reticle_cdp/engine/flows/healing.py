"""Rebinds a flow's lost anchors, on the word of the flow's own claims."""

import asyncio
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...browser.storage.seeding import Seed
from ...model.flows.anchors import Anchor, ElementAnchor
from ...model.flows.flow import Flow
from ...model.flows.parsing import written_steps
from ...model.flows.runs import ReplayStatus
from ...model.proof.verdicts import Verified
from ...model.wire import Json
from ...workspace.flows import amend_flow
from ..call import Call
from .outcome import Replay
from .replaying import ReplayOptions
from .secrets import anchor_to_save
from .suite import replay_afresh

MOST_TRIALS = 8


@dataclass
class Healing:
    replay: Replay
    """The last one."""
    anchors: dict[int, ElementAnchor] = field(default_factory=dict)
    """The new ones, by step."""
    applied: bool = False
    why_not: str | None = None


async def heal(call: Call, flow: Flow, options: ReplayOptions, seed: Seed | None, *, apply: bool) -> Healing:
    """Without `apply` no candidate is tried, since a trial presses it."""
    first = await replay_afresh(call, flow, options, seed)
    trials = _rebindings(flow, {}, first)
    proposal = Healing(first, trials[0] if trials else {})
    if not apply or not trials:
        return proposal
    for number in range(MOST_TRIALS):
        if not trials or proposal.replay.halted:
            break
        anchors = trials.pop(0)
        steps = [replace(step, anchor=anchors.get(index, step.anchor)) for index, step in enumerate(flow.steps)]
        result = await replay_afresh(call, replace(flow, steps=steps), options, seed)
        if result.status is ReplayStatus.OK:
            return await _write(call, flow, Healing(result, anchors))
        if number == 0 or result.halted or len(anchors) > len(proposal.anchors):
            proposal = Healing(result, anchors, why_not=result.what_changed)
        trials[:0] = _rebindings(flow, anchors, result)
    return proposal


def _rebindings(flow: Flow, known: dict[int, ElementAnchor], result: Replay) -> list[dict[int, ElementAnchor]]:
    step = result.deciding
    if step is None or not step.drift or step.index in known:
        return []
    lost: Anchor | None = flow.steps[step.index].anchor
    alike = [index for index in range(step.index, len(flow.steps)) if flow.steps[index].anchor == lost]
    return [known | dict.fromkeys(alike, candidate) for candidate in step.candidates]


async def _write(call: Call, flow: Flow, healing: Healing) -> Healing:
    def rebind(raw: Json) -> None:
        steps = written_steps(raw["steps"])
        for index, anchor in healing.anchors.items():
            steps[index][1]["anchor"] = anchor_to_save(anchor, call.services.redactor)

    last = max(healing.anchors)
    if not any(step.verified is Verified.YES for step in healing.replay.outcomes[last:]):
        healing.why_not = f"No claim at or after step {last} shows that the new control does the old one's job."
    elif await asyncio.to_thread(amend_flow, call.workspace, flow, rebind):
        healing.applied = True
    else:
        healing.why_not = "The flow's file was edited meanwhile."
    return healing
