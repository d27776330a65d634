"""When the daemon ends: on request, or once nobody has used it for a while."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..model.daemon.shims import Shims

FIRST_USE_GRACE = 20.0
# Nothing stays connected between two shell commands, and an agent may edit for a long while between them.
IDLE_AFTER_A_COMMAND = 900.0


class Lifetime:
    """`idle_after` gives the seconds that an unused daemon may live. With None it lives until told to stop."""

    def __init__(self, idle_after: Callable[[], float] | None, shims: Shims | None = None) -> None:
        self.shims = shims or Shims()
        self.stopping, self.stopped = asyncio.Event(), asyncio.Event()
        self.exits_when_idle = idle_after is not None
        self.reason = ""
        self._idle_after = idle_after
        self._kept_until = 0.0
        self._users: set[asyncio.Task[Any]] = set()
        self._idle_timer = self._stop_in(FIRST_USE_GRACE) if idle_after else None

    def stop(self, reason: str) -> None:
        self.reason = self.reason or reason
        self.stopping.set()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        task = asyncio.current_task()
        assert task
        self._users.add(task)
        if self._idle_timer:
            self._idle_timer.cancel()
        try:
            yield
        finally:
            self._users.discard(task)
            if self._idle_after and not self._users:
                self._idle_timer = self._stop_in(max(self._idle_after(), self._kept_until - time.monotonic()))

    def expect_another_command(self) -> None:
        self._kept_until = time.monotonic() + IDLE_AFTER_A_COMMAND

    async def cancel_requests(self) -> None:
        await asyncio.sleep(0)  # Requests that only wait for the stop end by themselves first.
        if users := list(self._users):
            for task in users:
                task.cancel()
            await asyncio.wait(users, timeout=1)

    def _stop_in(self, seconds: float) -> asyncio.TimerHandle:
        return asyncio.get_running_loop().call_later(seconds, self.stop, "idle")
