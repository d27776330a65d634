"""One run's counters. A flush empties the window, but not what the session has seen."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..model.errors import Code
from .events import DaemonStopped, ErrorCount, SessionProgress, ToolTiming

_NO_APP = (Code.NO_SESSION, Code.AMBIGUOUS_SESSION, Code.SESSION_GONE, Code.NO_BROWSER)


@dataclass
class Window:
    began: float = field(default_factory=time.monotonic, compare=False)
    calls: Counter[str] = field(default_factory=Counter)
    errors: Counter[tuple[str, Code]] = field(default_factory=Counter)
    timings: defaultdict[str, ToolTiming] = field(default_factory=lambda: defaultdict(ToolTiming))
    actions: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    arguments: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    repeats: dict[str, int] = field(default_factory=dict)
    steps: int = 0
    app_connects: int = 0
    crashes: int = 0


class Counters:
    def __init__(self) -> None:
        self.window = Window()
        self.unproved_actions = 0
        """Since the last verdict."""
        self._kinds_seen: set[str] = set()
        self._last_tool, self._run = "", 0

    @property
    def idle(self) -> bool:
        return self.window == Window()

    def count(self, tool: str, action: str | None, names: Iterable[str], seconds: float, error: Code | None) -> None:
        window = self.window
        window.calls[tool] += 1
        timing, ms = window.timings[tool], round(seconds * 1000, 1)
        timing.total_ms, timing.max_ms = round(timing.total_ms + ms, 1), max(timing.max_ms, ms)
        if action:
            window.actions[tool][action] += 1
        for name in names:
            window.arguments[tool][name] += 1
        if error:
            window.errors[tool, error] += 1
        self._last_tool, self._run = tool, self._run + 1 if tool == self._last_tool else 1
        if self._run > window.repeats.get(tool, 1):
            window.repeats[tool] = self._run

    def is_repeat(self, kind: str) -> bool:
        """Note a defect, and tell whether its kind was seen before."""
        seen = kind in self._kinds_seen
        self._kinds_seen.add(kind)
        return seen

    def flush(self, *, final: bool, lost_events: int) -> DaemonStopped | SessionProgress:
        window, self.window = self.window, Window()
        return (DaemonStopped if final else SessionProgress)(
            final=final,
            duration_ms=round((time.monotonic() - window.began) * 1000),
            tool_counts=dict(window.calls),
            errors=[ErrorCount(tool, code, count) for (tool, code), count in window.errors.most_common()],
            tool_timings=dict(window.timings),
            tool_actions={tool: dict(counts) for tool, counts in window.actions.items()},
            tool_arguments={tool: dict(counts) for tool, counts in window.arguments.items()},
            consecutive_repeats=window.repeats,
            steps=window.steps,
            no_session_errors=sum(count for (_, code), count in window.errors.items() if code in _NO_APP),
            # Until the end, a verdict may yet follow.
            abandoned_actions=self.unproved_actions if final else 0,
            app_connects=window.app_connects,
            crashes=window.crashes,
            lost_events=lost_events,
        )
