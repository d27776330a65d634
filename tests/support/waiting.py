"""Waiting on conditions, and running coroutines from synchronous tests."""

import asyncio
import socket
import threading
import time
from contextlib import ExitStack, suppress

import psutil

# These lie below the ports that the system hands out by itself, to any server or client that asks for port 0.
OWN_PORTS, BLOCK = range(20_000, 32_000), 100


def eventually(check, what="a condition", seconds=10):
    """Poll `check` and return its first truthy result."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what} after {seconds} s")
        time.sleep(0.01)
    return result


def _bound(port):
    with suppress(OSError):
        return socket.create_server(("127.0.0.1", port))


def _own_ports():
    """Each test process takes blocks of its own, and holds a block's first port to keep the others out."""
    with ExitStack() as held:
        for first in OWN_PORTS[::BLOCK]:
            if claim := _bound(first):
                held.enter_context(claim)
                for port in range(first + 1, first + BLOCK):
                    if trial := _bound(port):
                        trial.close()
                        yield port


_ports = _own_ports()


def free_port():
    """A port that stays free until the test uses it, however long that takes."""
    return next(_ports)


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
    """False for a zombie too, which is what an orphan becomes in a container with no init.

    A process shows as one once its first thread has ended, but it holds its sockets until its last has.
    """
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(int(pid))
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    return False
