"""A bounded queue of events, emptied by a thread, so that no sink can delay or fail whoever emits."""

import sys
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple

from ..model.daemon.telemetry import Destination
from ..model.version import VERSION
from ..model.wire import Json
from .events import Common, Event, properties
from .machine import load_machine_id
from .sinks import deliver

MOST_QUEUED = 1000
FLUSH_SECONDS = 2.0


class _Queued(NamedTuple):
    event: Event
    session_id: str | None
    at: datetime
    arrived: "Future[bool]"


class Reporter:
    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._queue: deque[_Queued] = deque()
        self._changed, self._id_lock = threading.Condition(), threading.Lock()
        self._senders = self._lost = 0
        self._last_emitted = 0.0
        self._machine_id = ""
        self._warned = False

    def emit(self, event: Event, session_id: str | None = None) -> "Future[bool]":
        """Return at once. The future tells whether the event arrived."""
        queued = _Queued(event, session_id, datetime.now(UTC), Future())
        queued.arrived.set_running_or_notify_cancel()  # So that one who stops waiting does not cancel it.
        with self._changed:
            if len(self._queue) == MOST_QUEUED:
                self._settle([self._queue.popleft()], arrived=False)
            self._queue.append(queued)
            self._last_emitted = time.monotonic()
            if not self._senders:
                self._add_sender()
        return queued.arrived

    def flush(self) -> None:
        """Wait for what is queued, but never beyond `FLUSH_SECONDS` after the last event."""
        with self._changed:
            if self._queue and self._destination.url:
                self._add_sender()  # The last events must not wait behind a slow request.
            self._changed.wait_for(lambda: not self._senders, self._last_emitted + FLUSH_SECONDS - time.monotonic())

    def send(self, event: Event) -> bool:
        """For a command whose purpose is the event: wait, and tell whether it arrived."""
        arrived = self.emit(event)
        self.flush()
        return arrived.done() and arrived.result()

    def take_lost(self) -> int:
        """How many events were dropped or refused since this was last asked."""
        with self._changed:
            lost, self._lost = self._lost, 0
        return lost

    def _add_sender(self) -> None:
        with suppress(RuntimeError):  # With no thread to be had, events wait for the next try.
            threading.Thread(target=self._send_all, name="telemetry", daemon=True).start()
            self._senders += 1

    def _send_all(self) -> None:
        while batch := self._take():
            try:
                first_events = [_Queued(event, None, batch[0].at, Future()) for event in self._load_id()]
                deliver(self._destination, list(map(self._envelope, first_events + batch)))
            except Exception as error:
                self._warn(error)
                self._settle(batch, arrived=False)
            else:
                self._settle(batch, arrived=True)

    def _take(self) -> list[_Queued]:
        with self._changed:
            batch = list(self._queue)
            self._queue.clear()
            if not batch:
                self._senders -= 1
                self._changed.notify_all()
        return batch

    def _settle(self, batch: list[_Queued], *, arrived: bool) -> None:
        with self._changed:
            self._lost += 0 if arrived else len(batch)
        for queued in batch:
            queued.arrived.set_result(arrived)

    def _load_id(self) -> list[Event]:
        with self._id_lock:
            if self._machine_id:
                return []
            self._machine_id, first_events = load_machine_id()
            return first_events

    def _envelope(self, queued: _Queued) -> Json:
        common = Common(VERSION, time.localtime(queued.at.timestamp()).tm_gmtoff // 60, queued.session_id)
        return {
            "event": queued.event.name(),
            "distinct_id": self._machine_id,
            "timestamp": queued.at,
            "properties": properties(queued.event, common),
        }

    def _warn(self, error: Exception) -> None:
        """Once, and without the message, which may quote the URL."""
        if not self._warned:
            self._warned = True
            why = getattr(getattr(error, "reason", error), "strerror", None) or type(error).__name__
            with suppress(OSError, ValueError):
                sys.stderr.write(f"Telemetry is being lost ({why}); `reticle-cdp telemetry` shows where it goes.\n")


@cache
def reporter_for(destination: Destination) -> Reporter:
    return Reporter(destination)
