"""Standard input and output for the SDK, whose own streams go to a worker thread and back three times a call."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator


async def incoming_lines() -> AsyncIterator[str]:
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()

    def read() -> None:
        try:
            with open(0, encoding="utf-8", errors="replace", closefd=False) as stream:
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
        finally:
            loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line


class Outgoing:
    """Takes standard output for the protocol alone: whatever else prints there goes to standard error."""

    def __init__(self) -> None:
        self._wire = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    async def write(self, text: str) -> None:
        self._wire.write(text.encode())

    async def flush(self) -> None:
        self._wire.flush()
