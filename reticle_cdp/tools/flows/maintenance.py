"""reticle_verify: heal and mutate, which repair one flow and test its claims."""

from typing import Any, Literal

from msgspec import field

from ...engine.call import Call
from ...engine.flows.healing import Healing, heal
from ...engine.flows.mutating import Fate, mutate
from ...engine.flows.replaying import ReplayOptions
from ...engine.leases import login_for
from ...model.flows.anchors import anchor_json
from ...model.flows.runs import ReplayStatus
from ...model.wire import Wire
from ..operation import Needs, Operation
from .saved import ReplayArgs, saved_flow

HealStatus = Literal["healed", "proposed", "unhealable", "nothing_to_heal"]


class HealArgs(ReplayArgs):
    apply: bool = False


class Proposal(Wire):
    step: int
    old: dict[str, Any] = field(name="from")
    new: dict[str, Any] = field(name="to")


class Healed(Wire):
    status: HealStatus
    applied: bool
    proposals: list[Proposal]
    because: str


class Mutation(Wire):
    step: int
    write: str
    outcome: Fate


class Mutated(Wire):
    outcome: Fate
    because: str
    mutations: list[Mutation]
    advice: str | None = None


async def heal_flow(call: Call, args: HealArgs) -> Healed:
    flow = await saved_flow(call, args)
    options = ReplayOptions(call.app_url(), args.confirm_dangerous)
    healing = await heal(call, flow, options, await login_for(call, options.app_url), apply=args.apply)
    proposals = [
        Proposal(index, anchor_json(old), anchor_json(new))
        for index, new in sorted(healing.anchors.items())
        if (old := flow.steps[index].anchor)
    ]
    status, because = _explained(healing)
    call.flow_status = status
    return Healed(status, healing.applied, proposals, because)


def _explained(healing: Healing) -> tuple[HealStatus, str]:
    if healing.applied:
        return "healed", "The flow's claims hold with the new anchor, so its file was rewritten."
    if healing.why_not:
        return "unhealable", f"The file is unchanged. {healing.why_not}"
    if healing.anchors:
        return "proposed", "Not tried yet. With apply: true it is written if the flow's claims then hold."
    if healing.replay.status is ReplayStatus.OK:
        return "nothing_to_heal", "The flow passes as it is."
    lead = "No control resembles the lost one." if healing.replay.status is ReplayStatus.DRIFT else "No anchor is lost."
    return "unhealable", f"{lead} {healing.replay.what_changed}"


async def mutate_flow(call: Call, args: ReplayArgs) -> Mutated:
    flow = await saved_flow(call, args)
    options = ReplayOptions(call.app_url(), args.confirm_dangerous)
    mutants = await mutate(call, flow, options, await login_for(call, options.app_url))
    worst = min(mutants, key=lambda mutant: list(Fate).index(mutant.fate))
    advice = "Add a net claim with the write's status to that step." if worst.fate is Fate.SURVIVED else None
    mutations = [Mutation(one.step, one.write, one.fate) for one in mutants if one.step is not None and one.write]
    return Mutated(worst.fate, worst.because, mutations, advice)


OPERATIONS = [
    Operation(
        tool="verify",
        action="heal",
        retired="flow_heal",
        summary="Propose a new anchor for a renamed control. With apply, write it if the flow's claims then hold.",
        args=HealArgs,
        result=Healed,
        handler=heal_flow,
        drives=True,
        needs=Needs.MAYBE_TAB,
    ),
    Operation(
        tool="verify",
        action="mutate",
        retired="flow_mutate",
        summary="Fail the flow's own writes in the browser, and say whether its claims noticed.",
        args=ReplayArgs,
        result=Mutated,
        handler=mutate_flow,
        drives=True,
        needs=Needs.MAYBE_TAB,
    ),
]
