"""Whether the person is typing in a tab."""

import asyncio
from contextlib import suppress

# A longer gap between two keys is taken for the end of the typing.
QUIET_SECONDS = 1.0


class Typing:
    def __init__(self) -> None:
        self.in_panel = False
        """Where the last key went."""
        self._quiet = asyncio.Event()
        self._quiet.set()
        self._timer: asyncio.TimerHandle | None = None

    def note_key(self, *, in_panel: bool) -> None:
        if self._timer:
            self._timer.cancel()
        self.in_panel = in_panel
        self._quiet.clear()
        self._timer = asyncio.get_running_loop().call_later(QUIET_SECONDS, self.finish)

    def finish(self) -> None:
        self._quiet.set()

    async def pause(self, seconds: float) -> bool:
        """Wait for the person to stop. False if they are still at it after `seconds`."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._quiet.wait()
        return self._quiet.is_set()
