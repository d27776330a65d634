"""The shop's bugs and their twins as cases, and our verdict on each. The project's tests use this too."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from reticle_cdp.demo.catalogue import BUGS
from reticle_cdp.demo.journeys import Journey
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Caller

L, T, R = TypeVar("L"), TypeVar("T"), TypeVar("R")
LANES = 4
READY_MS = 30_000
MOST_ASKS = 6
LATE_MS = 3000
"""A pass that leaves a timer of up to this long is asked for its late correction."""


@dataclass(frozen=True)
class Case:
    variant: str
    journey: Journey

    @property
    def name(self) -> str:
        return f"{self.variant} ({self.journey.name})"

    @property
    def path(self) -> str:
        return f"{self.journey.path}?variant={self.variant}"


BUGGY = [Case(bug.name, bug.journey) for bug in BUGS.values()]
HEALTHY = list({case.name: case for bug in BUGS.values() for case in [Case(bug.twin, bug.journey)]}.values())
"""Bugs that share a twin give one case, so that no healthy run is counted twice."""


async def in_lanes(work: Callable[[L, T], Awaitable[R]], lanes: Sequence[L], items: Sequence[T]) -> list[R]:
    """Give each item to the next lane that is free."""
    waiting, results = iter(enumerate(items)), {}

    async def run(lane: L) -> None:
        for index, item in waiting:
            results[index] = await work(lane, item)

    await asyncio.gather(*map(run, lanes))
    return [results[index] for index in range(len(items))]


async def our_verdicts(reticle: Dispatcher, origin: str, cases: Sequence[Case], timeout_ms: int) -> list[dict]:
    async def call(session: str, tool: str, args: dict) -> dict:
        """Each lane is a client of its own, since a late correction goes to its client's next call in any tab."""
        caller = Caller(client=session)
        return await reticle.call(tool, {"sessionId": session, "timeout_ms": READY_MS} | args, caller=caller)

    async def revisions(session: str) -> list[dict]:
        """On a busy machine a timer runs late, so one call may come before its work."""
        for _ in range(MOST_ASKS):
            later = await call(session, "reticle_assert", {"action": "wait", "predicate": {"kind": "settled"}})
            if revised := later.get("revised"):
                return revised
            await asyncio.sleep(0.5)
        return []

    async def judge(session: str, case: Case) -> dict:
        journey = case.journey
        await call(session, "reticle_navigate", {"url": origin + case.path})
        ready = {"kind": "element", "query": {"role": "heading"}}
        await call(session, "reticle_assert", {"action": "wait", "predicate": ready})
        for action in journey.before:
            await call(session, "reticle_act", action)
        judged = {"until": journey.until, "durable": journey.durable, "timeout_ms": timeout_ms}
        result = await call(session, "reticle_act_and_wait", journey.action | judged)
        timers = [ms for ms in result["honesty"].get("pendingTimers", ()) if ms <= LATE_MS]
        if result["verified"] == "yes" and timers:
            await asyncio.sleep(max(timers) / 1000)
            result["revised"] = await revisions(session)
        return result

    leases = [await reticle.call("reticle_lease", {"action": "acquire", "url": origin}) for _ in range(LANES)]
    sessions = [lease["sessionId"] for lease in leases]
    try:
        return await in_lanes(judge, sessions, cases)
    finally:
        for session in sessions:
            await reticle.call("reticle_lease", {"sessionId": session, "action": "release"})
