"""Learns, between actions, what a page does by itself again and again."""

from collections.abc import Hashable
from dataclasses import dataclass

from ..model.proof.records import LOAD_JOB, CallSite, Record
from ..model.support.recent import Recent

MOST_HABITS = 500
SHORTEST_PERIOD = 0.015


@dataclass
class _Habit:
    sightings: int = 0
    last: float = 0
    period: float = 0
    gaps: tuple[float, ...] = ()
    steady: bool = False
    stacks: tuple[tuple[CallSite, ...], ...] = ()


class Recurrence:
    def __init__(self) -> None:
        self._habits: Recent[Hashable, _Habit] = Recent(MOST_HABITS)

    def observe(self, record: Record, what: Hashable, *, job: int, acting: bool) -> bool:
        """Whether the record repeats a known habit. Nothing is learned while `acting`: it may be the action's."""
        cause = record.cause
        on_beat = not (cause and cause.caused) and self._keeps_time(record, what, acting)
        if cause is None or not cause.chain:
            return self._is_direct_repeat(record, what, acting) or on_beat
        in_chain, at_site = (
            self._habit((record.born, what, cause.chain)),
            self._habit((record.born, what, record.stack[:4], "idle")),
        )
        # A poll is often run once as the page loads, and then handed to a timer.
        began = self._habit((record.born, what, "load")).stacks
        restarted = any(record.stack and stack[: len(record.stack)] == record.stack for stack in began)
        known = in_chain.sightings >= 1 or at_site.sightings >= 2 or restarted
        if cause.idle and not acting:
            in_chain.sightings += 1
            at_site.sightings += 1
        return on_beat or (known and cause.job != job)

    def _is_direct_repeat(self, record: Record, what: Hashable, acting: bool) -> bool:
        """For work with no timer behind it: an answer to a feed that the action never touched, as it was before."""
        cause = record.cause
        if cause is None or cause.caused:
            return False
        if cause.job == LOAD_JOB and not acting:
            load = self._habit((record.born, what, "load"))
            load.stacks = (*load.stacks[-3:], record.stack)
        habit = self._habit((record.born, what, record.stack[:4], "feed"))
        habit.sightings += not acting
        return acting and not cause.adopted and habit.sightings >= 2

    def _keeps_time(self, record: Record, what: Hashable, acting: bool) -> bool:
        """For work that we cannot trace (a worker's, a timer's from before we attached): one call site, one beat."""
        habit = self._habit((record.born, what, record.stack[:4]))
        gap = record.at - habit.last
        on_beat = habit.period >= SHORTEST_PERIOD and habit.period / 2 <= gap <= habit.period * 2
        recurring = habit.steady and (on_beat or not acting)
        if not acting:
            gaps = habit.gaps = (*habit.gaps[-6:], gap) if habit.sightings else ()
            # A stall and the burst after it cancel out in the mean. One pause between two bursts is no beat.
            even = len(gaps) >= 5 and max(gaps) <= sum(gaps) / 2 and sum(gaps) / len(gaps) >= SHORTEST_PERIOD
            habit.steady = on_beat or even or (habit.steady and habit.sightings > 5)
            if even:
                habit.period = sum(gaps) / len(gaps)
            elif not habit.steady:
                habit.period = gap if habit.sightings else 0
            habit.sightings += 1
        if not acting or habit.steady:
            habit.last = record.at
        # Delivery is bursty on a busy machine, so a long-kept beat outweighs one odd gap.
        return recurring or (habit.steady and habit.sightings > 5 and bool(record.stack) and gap <= habit.period * 4)

    def _habit(self, key: Hashable) -> _Habit:
        return self._habits.touch(key, _Habit)
