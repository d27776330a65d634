"""Waiting on conditions, and running coroutines from synchronous tests."""

import asyncio
import socket
import subprocess
import threading
import time


def eventually(check, what="a condition", seconds=10):
    """Poll `check` and return its first truthy result."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what} after {seconds} s")
        time.sleep(0.01)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


class LoopThread:
    """An event loop on a thread of its own."""

    def __init__(self):
        ready = threading.Event()

        async def live():
            self.loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
            ready.set()
            await self._stop.wait()

        self._thread = threading.Thread(target=lambda: asyncio.run(live()), daemon=True)
        self._thread.start()
        ready.wait()

    def submit(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop)

    def run(self, coroutine, seconds=90):
        return self.submit(coroutine).result(seconds)

    def close(self):
        self.loop.call_soon_threadsafe(self._stop.set)
        self._thread.join(10)


def is_running(pid):
    """False for a zombie too, which is what an orphan becomes in a container with no init."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")
