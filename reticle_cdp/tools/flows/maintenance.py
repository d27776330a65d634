"""reticle_verify: heal and mutate, which repair one flow and test its claims."""

from ...engine.call import Call
from ...engine.flows.healing import Healed, heal
from ...engine.flows.mutating import Mutated, mutate
from ...engine.flows.replaying import ReplayOptions
from ...engine.leases import adopt_login
from ..operation import Needs, Operation
from .saved import ReplayArgs, saved_flow


class HealArgs(ReplayArgs):
    apply: bool = False


async def _options(call: Call, args: ReplayArgs) -> ReplayOptions:
    await adopt_login(call, app_url := call.app_url())
    return ReplayOptions(app_url, args.confirm_dangerous)


async def heal_flow(call: Call, args: HealArgs) -> Healed:
    healed = await heal(call, await saved_flow(call, args), await _options(call, args), apply=args.apply)
    call.flow_status = healed.status
    return healed


async def mutate_flow(call: Call, args: ReplayArgs) -> Mutated:
    return await mutate(call, await saved_flow(call, args), await _options(call, args))


OPERATIONS = [
    Operation(
        tool="verify",
        action="heal",
        retired="flow_heal",
        summary="Propose a new anchor for a renamed control. With apply, write it if the flow's claims then hold.",
        handler=heal_flow,
        drives=True,
        needs=Needs.MAYBE_TAB,
    ),
    Operation(
        tool="verify",
        action="mutate",
        retired="flow_mutate",
        summary="Fail the flow's own writes in the browser, and say whether its claims noticed.",
        handler=mutate_flow,
        drives=True,
        needs=Needs.MAYBE_TAB,
    ),
]
