"""The page tells a person to wait, and nothing is left that could end the wait."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ..model.proof.findings import FindingKind
from .sighting import Sighting

# Longer timers are housekeeping, such as a cache's expiry or a development server's ping. Nobody would wait for one.
LONGEST_TIMEOUT_MS = 60_000
LONGEST_INTERVAL_MS = 10_000
_SIGNS = {"busy": "is marked busy", "progress": "shows progress", "spinner": "animates a wait", "words": "says to wait"}


class Unfinished(Struct):
    """What one document has pending. Timers are given by their delays."""

    timeouts: Sequence[float] = ()
    intervals: Sequence[float] = ()
    others: bool = False
    """A request, a task or an open feed; or we attached too late to know."""

    @property
    def may_end_a_wait(self) -> bool:
        timers = (self.timeouts, LONGEST_TIMEOUT_MS), (self.intervals, LONGEST_INTERVAL_MS)
        return self.others or any(delay <= longest for delays, longest in timers for delay in delays)


class StuckLoading(Sighting):
    """It is a fault only on a page with nothing `Unfinished`."""

    kind = FindingKind.STUCK_LOADING

    sign: Literal["busy", "progress", "spinner", "words"]
    is_sentinel: bool
    is_specimen: bool
    """It is shown as an example of a spinner."""

    def fault(self) -> str | None:
        return None if self.is_sentinel or self.is_specimen else f"{self.what} {_SIGNS[self.sign]}"
