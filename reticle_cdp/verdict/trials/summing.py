"""What a set of trials comes to, and what it does to a verdict."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...model.faults import Fault, Trial, TrialOutcome
from ...model.proof.verdicts import Judgement, Reason, Verified

_WHEN = {
    Fault.SERVER_ERROR: "when {} fails",
    Fault.OFFLINE: "when {} gets no connection",
    Fault.SLOW: "while {} is slow",
    Fault.REORDER: "when the replies to {} come out of order",
}
_ADVICE = {
    TrialOutcome.CRASH: "Catch the failure, and show an error in its place.",
    TrialOutcome.DOUBLE_SUBMIT: "Disable the control while the request is open, or send an idempotency key.",
    TrialOutcome.STALE_RESPONSE: "Abort the older request, or ignore its reply.",
    TrialOutcome.STUCK: "End the waiting state on failure too, and show an error.",
    TrialOutcome.INPUT_LOST: "Clear the form only once the request has succeeded.",
    TrialOutcome.FALSE_SUCCESS: "Check the reply's status before showing success, and show an error otherwise.",
    TrialOutcome.SHOWN_AS_EMPTY: "Show an error that differs from the empty state.",
    TrialOutcome.SILENT_FAILURE: "Tell the user that it failed.",
    TrialOutcome.UNTRIED: "Load the page and reach this state by actions of this session, or leave out `faults`.",
}


def deciding(trials: Sequence[Trial]) -> Trial | None:
    """The first defect, or else the first trial that was not tried."""
    defects = [trial for trial in trials if trial.outcome.is_defect]
    return next(iter(defects or [trial for trial in trials if trial.outcome is TrialOutcome.UNTRIED]), None)


def verified_by(trial: Trial) -> Verified:
    return Verified.NO if trial.outcome.is_defect else Verified.UNKNOWN


def advice_on(trial: Trial) -> str:
    return _ADVICE[trial.outcome]


def in_words(trial: Trial) -> str:
    """A deciding trial, as a sentence that begins in lower case."""
    because = trial.because or ""
    if trial.outcome is TrialOutcome.UNTRIED:
        return f"{trial.request or 'its request'} could not be tried under {trial.fault}. {because}"
    return f"{_WHEN[trial.fault].format(trial.request)} {because[:1].lower()}{because[1:]}"


def with_trials(judgement: Judgement, trials: Sequence[Trial], other_writes: Sequence[str] = ()) -> Judgement:
    """Only a `yes` is changed. One write is tried, so it names the others, of which it says nothing."""
    if judgement.verified is not Verified.YES:
        return judgement
    if not (trial := deciding(trials)):
        limit = f" No fault was tried on {', '.join(other_writes[:3])}." if other_writes else ""
        return replace(judgement, because=judgement.because + limit)
    reason = Reason.FAULT_MISHANDLED if trial.outcome.is_defect else Reason.FAULTS_UNTRIED
    return replace(judgement, reason=reason, because=f"The claim held, but {in_words(trial)}", advice=advice_on(trial))
