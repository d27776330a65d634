"""The dispatch, on a thread of its own, for synchronous tests."""

import asyncio
import json
import os
import threading
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..actions.core.flow_steps import check_step
from ..browser.storage.seeding import read_storage_state
from ..dispatch import Dispatcher
from ..engine.flows.isolating import Logins
from ..engine.flows.suite import SuiteOptions
from ..model.daemon.settings import Settings
from ..model.errors import ReticleError
from ..model.wire import Json
from ..workspace.flows import entries
from ..workspace.formats.runs import Run
from ..workspace.project import Workspace

T = TypeVar("T")

FIXTURE_MS = 3_600_000


class Runner:
    def __init__(self, settings: Settings, url: str, storage_state: Path | None) -> None:
        self._login = read_storage_state(storage_state) if storage_state else None
        self._url = url
        # Each test is a call of its own, and a login's own test may come before those that need it.
        self._logins, workspace = Logins(), Workspace(settings.project, check_step)
        self._logins.learn(workspace, entries(workspace))
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="reticle-cdp", daemon=True)
        self._thread.start()
        self._dispatcher = Dispatcher(settings)
        self._wait(self._dispatcher.__aenter__())

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl+C or a test's time limit, this stops the call.

    def call(self, tool: str, args: Json) -> Json:
        sent = json.loads(msgspec.json.encode(args, enc_hook=os.fspath))
        result = self._wait(self._dispatcher.call(tool, sent, login=self._login))
        return msgspec.json.decode(msgspec.json.encode(result), type=Json)

    def verify(self, name: str, confirm_dangerous: bool, faults: bool) -> Run:
        body = {"names": [name], "project": {"previewUrl": self._url}, "profile": "dev", "trigger": {"kind": "pytest"}}
        asked = {"confirmDangerous": confirm_dangerous, "faults": faults}
        suite = self._dispatcher.run_suite(body | asked, SuiteOptions(logins=self._logins), self._login)
        return self._wait(suite).run

    @contextmanager
    def session(self) -> "Iterator[Session]":
        lease = self.call("reticle_lease", {"action": "acquire", "url": self._url, "ttlMs": FIXTURE_MS})["sessionId"]
        try:
            yield Session(self, lease)
        finally:
            with suppress(ReticleError):  # The test may have closed it.
                self.call("reticle_lease", {"action": "release", "sessionId": lease})

    def close(self) -> None:
        try:
            self._wait(self._dispatcher.__aexit__())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()


class Session:
    """What the `reticle` fixture gives."""

    def __init__(self, runner: Runner, session_id: str) -> None:
        self._runner, self._session_id = runner, session_id

    def call(self, tool: str, /, **args: Any) -> Json:
        """As `Client.call`: the result whatever its verdict, or `ReticleError`."""
        return self._runner.call(tool, {"sessionId": self._session_id} | args)
