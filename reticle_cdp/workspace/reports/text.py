"""A run in plain text."""

from ...model.faults import Trial
from ...model.proof.verdicts import Verified
from ...model.support.printing import printable
from ..formats.runs import FlowReport, FlowStatus, Run

MOST_NAMED = 5
MARKS = {FlowStatus.PASS: "✓", FlowStatus.HEALED: "✓", FlowStatus.FAIL: "✗", FlowStatus.UNVERIFIABLE: "?"}


def duration(ms: int) -> str:
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s"


def flow_line(flow: FlowReport) -> str:
    note = duration(flow.duration_ms) if flow.status is FlowStatus.PASS else flow.status
    return f"{MARKS.get(flow.status, '-')} {printable(flow.name)} ({note})"


def trial_line(trial: Trial) -> str:
    seen = trial.because or trial.notice
    return f"{' '.join(filter(None, (trial.fault, trial.request)))}: {trial.outcome}" + (f" ({seen})" if seen else "")


def _trials(flow: FlowReport) -> list[str]:
    trials = [(step.step, trial) for step in flow.step_results for trial in step.faults or ()]
    return [f"step {step + 1}, {printable(trial_line(trial))}" for step, trial in trials]


def _not_run(flow: FlowReport) -> str:
    first = len(flow.step_results) + 1
    named = [did if n > flow.steps else f"step {n} ({did})" for n, did in enumerate(flow.not_run, first)]
    return ", ".join(named[:MOST_NAMED]) + (f" and {len(named) - MOST_NAMED} more" if named[MOST_NAMED:] else "")


def details(run: Run, flow: FlowReport) -> list[str]:
    """What is needed to mend a flow that did not pass."""
    packet = run.packet_of(flow)
    troubled = [step for step in flow.step_results if step.verified in (Verified.NO, Verified.UNKNOWN)]
    printed = [error for step in troubled for error in step.server_errors or ()]
    lines = [
        ("why", flow.failure_reason),
        ("expected", packet and packet.step is not None and packet.expected),
        *(("server", error) for error in printed if error.text not in (flow.failure_reason or "")),
        *(("fault", line) for line in _trials(flow)),
        ("source", packet and packet.source_location),
        ("not run", flow.step_results and _not_run(flow)),
        ("screenshot", flow.screenshot),
        ("next", flow.next_action),
    ]
    return [f"{label}: {printable(str(text))}" for label, text in lines if text]


def headline(run: Run) -> str:
    return f"{run.verdict.status.upper()}: {printable(run.summary)}, in {duration(run.duration_ms)}"


def text_report(run: Run, *, passes: bool = True) -> str:
    lines = []
    for flow in run.flows:
        if flow.status is not FlowStatus.PASS:
            lines += [flow_line(flow), *(f"    {line}" for line in details(run, flow))]
        elif passes:
            lines += [flow_line(flow), *(f"    fault: {line}" for line in _trials(flow))]
    return "\n".join([*lines, headline(run)])
