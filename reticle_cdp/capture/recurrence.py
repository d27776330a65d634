"""Learns, between actions, what a page does by itself again and again."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..model.proof.records import LOAD_JOB, CallSite, Record
from ..model.support.recent import Recent

MOST_PATTERNS = 500
SHORTEST_PERIOD = 0.015


@dataclass
class _Pattern:
    sightings: int = 0
    seq: int = 0
    last: float = 0
    period: float = 0
    gaps: tuple[float, ...] = ()
    steady: bool = False
    stacks: tuple[tuple[CallSite, ...], ...] = ()


class Recurrence:
    def __init__(self) -> None:
        self._patterns: Recent[Hashable, _Pattern] = Recent(MOST_PATTERNS)

    def observe(self, record: Record, what: Hashable, *, at: float, job: int, acting: bool, last_input: int) -> bool:
        """Whether the record repeats a known pattern. Nothing is learned while `acting`: it may be the action's.

        `at` is in seconds on the browser's clock for a request, since we may hear of a steady beat unevenly.
        `last_input` is the cursor of a person's last press or key.
        """
        cause = record.cause
        on_time = not (cause and cause.caused) and self._is_periodic(record, what, at, acting, last_input)
        if cause is None or not cause.chain:
            return self._is_direct_repeat(record, what, acting) or on_time
        in_chain, at_site = (
            self._pattern((record.born, what, cause.chain)),
            self._pattern((record.born, what, record.stack[:4], "idle")),
        )
        # A poll is often run once as the page loads, and then handed to a timer.
        began = self._pattern((record.born, what, "load")).stacks
        restarted = any(record.stack and stack[: len(record.stack)] == record.stack for stack in began)
        known = in_chain.sightings >= 1 or at_site.sightings >= 2 or restarted
        if cause.idle and not acting:
            in_chain.sightings += 1
            at_site.sightings += 1
        return on_time or (known and cause.job != job)

    def _is_direct_repeat(self, record: Record, what: Hashable, acting: bool) -> bool:
        """For work with no timer behind it: whether it answers a feed, as it did before the action."""
        cause = record.cause
        if cause is None or cause.caused:
            return False
        if cause.job == LOAD_JOB and not acting:
            load = self._pattern((record.born, what, "load"))
            load.stacks = (*load.stacks[-3:], record.stack)
        pattern = self._pattern((record.born, what, record.stack[:4], "feed"))
        pattern.sightings += not acting
        return acting and not cause.adopted and pattern.sightings >= 2

    def _is_periodic(self, record: Record, what: Hashable, at: float, acting: bool, last_input: int) -> bool:
        """For work that we cannot trace, such as a worker's: whether its call site runs at a steady interval."""
        pattern = self._pattern((record.born, what, record.stack[:4]))
        # A person may press a button at a steady pace, and what that brings is no habit of the page's.
        prompted, pattern.seq = last_input > pattern.seq, record.seq
        if prompted and not pattern.steady:
            pattern.last = at
            return False
        gap = at - pattern.last
        on_time = pattern.period >= SHORTEST_PERIOD and pattern.period / 2 <= gap <= pattern.period * 2
        recurring = pattern.steady and (on_time or not acting)
        if not acting:
            gaps = pattern.gaps = (*pattern.gaps[-6:], gap) if pattern.sightings else ()
            # A stall and the burst after it cancel out in the mean. Two bursts with one pause are not steady.
            even = len(gaps) >= 5 and max(gaps) <= sum(gaps) / 2 and sum(gaps) / len(gaps) >= SHORTEST_PERIOD
            pattern.steady = on_time or even or (pattern.steady and pattern.sightings > 5)
            if even:
                pattern.period = sum(gaps) / len(gaps)
            elif not pattern.steady:
                pattern.period = gap if pattern.sightings else 0
            pattern.sightings += 1
        if not acting or pattern.steady:
            pattern.last = at
        # Timers run in bursts on a busy machine, so one odd gap does not undo a long steady run.
        return recurring or (
            pattern.steady and pattern.sightings > 5 and bool(record.stack) and gap <= pattern.period * 4
        )

    def _pattern(self, key: Hashable) -> _Pattern:
        return self._patterns.touch(key, _Pattern)
