"""Add up a file of events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from ..model.proof.verdicts import Verified
from ..model.wire import Json
from .events import BugFound, DaemonStarted, DaemonStopped, SessionProgress, ToolTiming, VerificationCompleted, block

MOST_TOOLS = 10


class _Line(msgspec.Struct):
    event: str
    properties: Json


# Only what is added up is read, so a file from another version, or a trimmed export, still counts.
class _Verdict(msgspec.Struct, rename=block("verification")):
    verified: Verified
    reason: str | None = None
    false_green_caught: bool = False


class _Bug(msgspec.Struct, rename=block("bug")):
    kind: str
    repeat: bool


class _Summary(msgspec.Struct, rename=block("session")):
    tool_counts: dict[str, int] = {}
    tool_timings: dict[str, ToolTiming] = {}


@dataclass
class Totals:
    events: int = 0
    unreadable: list[int] = field(default_factory=list)
    """Line numbers."""
    started: int = 0
    sessions: int = 0
    false_greens: int = 0
    verdicts: Counter[tuple[Verified, str]] = field(default_factory=Counter)
    distinct: Counter[str] = field(default_factory=Counter)
    instances: Counter[str] = field(default_factory=Counter)
    calls: Counter[str] = field(default_factory=Counter)
    timings: defaultdict[str, ToolTiming] = field(default_factory=lambda: defaultdict(ToolTiming))


def add_up(lines: Iterable[str]) -> Totals:
    totals = Totals()
    for number, text in enumerate(lines, 1):
        # Files that were joined end to end may each have had a byte order mark.
        if text := text.strip().removeprefix("\ufeff"):
            try:
                _add(totals, msgspec.json.decode(text, type=_Line))
                totals.events += 1
            except (ValueError, RecursionError):
                totals.unreadable.append(number)
    return totals


def _add(totals: Totals, line: _Line) -> None:
    if line.event == DaemonStarted.name():
        totals.started += 1
    elif line.event == VerificationCompleted.name():
        verdict = msgspec.convert(line.properties, _Verdict)
        totals.verdicts[verdict.verified, verdict.reason or "(flows)"] += 1
        totals.false_greens += verdict.false_green_caught
    elif line.event == BugFound.name():
        bug = msgspec.convert(line.properties, _Bug)
        totals.instances[bug.kind] += 1
        totals.distinct[bug.kind] += not bug.repeat
    elif line.event in (DaemonStopped.name(), SessionProgress.name()):
        summary = msgspec.convert(line.properties, _Summary)
        totals.sessions += line.event == DaemonStopped.name()
        totals.calls.update(summary.tool_counts)
        for tool, timing in summary.tool_timings.items():
            total = totals.timings[tool]
            total.total_ms, total.max_ms = total.total_ms + timing.total_ms, max(total.max_ms, timing.max_ms)


def describe(totals: Totals) -> Iterator[str]:
    verdicts, distinct, instances = totals.verdicts.total(), totals.distinct.total(), totals.instances.total()
    unfinished = totals.started - totals.sessions
    yield f"Sessions: {totals.sessions}" + (f", and {unfinished} still running or killed" if unfinished > 0 else "")
    yield ""
    yield f"Verdicts: {verdicts}, false greens caught: {totals.false_greens}"
    for (verified, reason), count in totals.verdicts.most_common():
        yield f"  {verified:<9} {reason:<22} {count:>6} {count / verdicts:>5.0%}"
    yield ""
    yield f"Defects: {distinct} distinct, {instances} instances"
    for kind, count in totals.instances.most_common():
        yield f"  {kind:<32} {totals.distinct[kind]:>6} distinct {count:>6} instances"
    if verdicts:
        yield f"Defects per verification: {distinct / verdicts:.2f} distinct, {instances / verdicts:.2f} instances"
    else:
        yield "Defects per verification: no verdicts yet"
    yield ""
    means = {
        tool: timing.total_ms / totals.calls[tool] for tool, timing in totals.timings.items() if totals.calls[tool]
    }
    yield "Slowest tools:" + ("" if means else " no summary yet; one comes every five minutes, and at exit")
    for tool in sorted(means, key=lambda tool: -means[tool])[:MOST_TOOLS]:
        longest = totals.timings[tool].max_ms
        yield f"  {tool:<32} {totals.calls[tool]:>6} calls {means[tool]:>9.1f} ms mean {longest:>9.1f} ms longest"
