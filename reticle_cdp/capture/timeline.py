"""Places a moment among a journal's cursors, for what is tied to a tab by time alone."""

import math
from bisect import bisect_left
from itertools import accumulate

from .journal import Journal


class Timeline:
    """It covers the journal from the mark at or before `since`. Anything earlier is placed at that mark."""

    def __init__(self, journal: Journal, since: int) -> None:
        start = next((mark.since for mark in reversed(journal.marks) if mark.since <= since), 0)
        rings = (journal.ledger, journal.errors, journal.logs, journal.routes, journal.signals, journal.messages)
        points = [(record.seq, record.at) for ring in rings for record in ring.since(start)]
        points = sorted([*points, *((mark.since, mark.at) for mark in journal.marks if mark.since >= start)])
        if points[0][0] > since:  # That mark has been forgotten.
            points.insert(0, (0, -math.inf))
        self._cursors = [*(cursor for cursor, _ in points), journal.cursor + 1]
        # A load that we did not cause is marked once it has arrived, with the cursor at which it was asked for.
        self._times = list(accumulate((at for _, at in reversed(points)), min))[::-1]

    @property
    def began(self) -> float:
        return self._times[0]

    def cursor_after(self, time: float) -> int:
        """That of the first thing to happen from then on. So it is greater than `since` only inside that window."""
        return self._cursors[bisect_left(self._times, time)]
