"""reticle_assert."""

from functools import partial

from ...capture.window import Window
from ...engine.arguments import NowArgs, WaitArgs
from ...engine.call import Call
from ...engine.proving.actions import wait_through_absences
from ...engine.proving.revising import watch_pass
from ...model.proof.verdicts import Verified
from ..operation import Needs, Operation, Tool
from .verdict_results import Asserted, asserted

_WINDOW = "Events count from the last action or navigation, or from the cursor `since`."
TOOLS = [Tool("assert", f"Judge a predicate (see reticle_act_and_wait) now, or wait for it. {_WINDOW}", among_ten=True)]
_assert = partial(Operation, "assert", drives=False, needs=Needs.TAB, among_thirty=True)


@_assert("now", default=True, summary=f"Judge a predicate now. {_WINDOW}")
@_assert("wait", retired="wait_for", summary=f"Wait for a predicate to hold. {_WINDOW}", args=WaitArgs)
async def assert_(call: Call, args: NowArgs) -> Asserted:
    call.proof = await wait_through_absences(call, args.predicate, since=args.since, wait_ms=args.timeout_ms)
    if (evidence := call.proof.evidence).acted and call.proof.judgement.verified is Verified.YES:
        watch_pass(call, args.predicate, evidence, Window.starting_at(call.tab.journal, evidence.since).jobs)
    return asserted(call.proof)
