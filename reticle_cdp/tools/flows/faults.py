"""reticle_verify's fault trials: of the current page's load, or of saved flows."""

import asyncio

from msgspec.structs import replace

from ...engine.arguments import Names, VerifyBody
from ...engine.call import Call
from ...engine.flows.suite import SuiteOptions, run_suite
from ...model.errors import bad_arguments
from ...model.faults import Fault, Faults, Trial, TrialOutcome, faults_in
from ...model.proof.verdicts import Verified
from ...model.wire import Wire
from ...verdict.trials import summing
from ...workspace.flows import entries
from ...workspace.formats.runs import Profile
from ..operation import Needs, Operation


class FaultsArgs(Wire):
    names: Names | None = None
    faults: Faults = True
    confirm_dangerous: bool = False


class Trials(Wire):
    verified: Verified
    because: str
    faults: list[Trial]
    advice: str | None = None
    run_id: str | None = None
    warning: str | None = None


@Operation("verify", "faults", drives=True, needs=Needs.MAYBE_TAB)
async def try_faults(call: Call, args: FaultsArgs) -> Trials:
    """Fail each data read of the page's load, or with names each request of those flows, and judge what users see."""
    if not (faults := faults_in(args.faults)):
        raise bad_arguments("`faults` names no fault.", f"Leave it out, or name some of: {', '.join(Fault)}.")
    return await (_of_load(call, faults) if args.names is None else _of_flows(call, args))


async def _of_load(call: Call, faults: list[Fault]) -> Trials:
    from ...engine.faults.proving import try_load

    call.session = call.implied_tab()
    trials, more = await try_load(call, faults)
    beyond = f" {more} more reads were not tried." if more else ""
    if trial := summing.deciding(trials):
        words = summing.in_words(trial)
        because = words[0].upper() + words[1:] + beyond
        return Trials(summing.verified_by(trial), because, trials, summing.advice_on(trial))
    if not trials:
        return Trials(Verified.NO_FAULT, "The page's load has no data read to try under these faults.", [])
    return Trials(Verified.YES, f"The page handled each fault.{beyond}", trials)


async def _of_flows(call: Call, args: FaultsArgs) -> Trials:
    chosen = await asyncio.to_thread(entries, call.workspace, args.names)
    body = VerifyBody(args.names, profile=Profile.DEV, confirm_dangerous=args.confirm_dangerous, faults=args.faults)
    run, _, warning = await run_suite(call, chosen, call.app_url(), body, SuiteOptions())
    call.flow_status = run.verdict.status
    trials = [
        replace(trial, flow=flow.name, step=step.step)
        for flow in run.flows
        for step in flow.step_results
        for trial in step.faults or ()
    ]
    # The answer is cut to size from its end.
    trials.sort(key=lambda trial: (not trial.outcome.is_defect, trial.outcome is TrialOutcome.HANDLED))
    tried = "Each fault was handled." if trials else "No step sends a request to try."
    because = f"{run.summary}. {next(iter(run.verdict.reasons), tried)}"
    return Trials(run.verdict.status.verified, because, trials, run_id=run.run_id, warning=warning)
