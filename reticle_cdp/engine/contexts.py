"""Shares out the `max_contexts` isolated contexts, in the order in which they are asked for."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ..model.errors import Code, ReticleError
from .call import Call


@dataclass(eq=False)
class _Ticket:
    count: int
    is_flow: bool
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class Allowance:
    def __init__(self, most: int) -> None:
        self._most = most
        self._held: set[_Ticket] = set()
        self._queue: deque[_Ticket] = deque()

    @property
    def _free(self) -> int:
        return self._most - sum(ticket.count for ticket in self._held)

    @property
    def has_spare(self) -> bool:
        return self._free > 0 and not self._queue

    async def take(self, count: int, *, is_flow: bool = False) -> Callable[[], None]:
        """All at once, so that no two callers each hold a part of what they need. Returns what gives them back."""
        self._queue.append(ticket := _Ticket(count, is_flow))

        def give_back() -> None:
            self._held.discard(ticket)
            if ticket in self._queue:
                self._queue.remove(ticket)
            self._grant()

        self._grant()
        try:
            await ticket.granted.wait()
        except asyncio.CancelledError:
            give_back()
            raise
        return give_back

    def _grant(self) -> None:
        while self._queue and self._free > 0:
            # A flow that is alone may go over the cap: no other will end and make room for it.
            if self._queue[0].count > self._free and any(ticket.is_flow for ticket in self._held):
                return
            self._held.add(ticket := self._queue.popleft())
            ticket.granted.set()


_reserved = ContextVar[Allowance | None]("reserved", default=None)
"""That of the flow which this task, or the task that started it, replays."""


def _shared(call: Call) -> Allowance:
    return call.services.state(Allowance, call.services.settings.max_contexts)


async def _take(call: Call, allowance: Allowance, count: int, *, is_flow: bool = False) -> Callable[[], None]:
    try:
        async with asyncio.timeout_at(None if math.isinf(call.deadline) else call.deadline):
            return await allowance.take(count, is_flow=is_flow)
    except TimeoutError:
        raise ReticleError(
            Code.CONFLICT,
            f"All {call.services.settings.max_contexts} contexts stayed in use.",
            "Release a lease, try again later, or restart the daemon with a higher RETICLE_MAX_CONTEXTS.",
        ) from None


async def take_context(call: Call) -> Callable[[], None]:
    """A flow uses those that it reserved. Beyond them it takes only what nobody is waiting for."""
    own, shared = _reserved.get(), _shared(call)
    return await _take(call, own if own and (own.has_spare or not shared.has_spare) else shared, 1)


@asynccontextmanager
async def reserving(call: Call, count: int) -> AsyncIterator[None]:
    """For a flow: the block can always have this many contexts at once."""
    give_back = await _take(call, _shared(call), count, is_flow=True)
    token = _reserved.set(Allowance(count))
    try:
        yield
    finally:
        _reserved.reset(token)
        give_back()
