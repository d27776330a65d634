"""The product in process, behind its dispatch, for synchronous tests."""

import asyncio
import json
from functools import partial

import msgspec

from reticle_cdp.model.daemon.settings import Caller

from .waiting import LoopThread


class Tools:
    """`tools.look(...)` is `tools.call("reticle_look", ...)`, and so on; `assert` is spelt `assert_`."""

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self.call, "reticle_" + name.removesuffix("_"))

    def click(self, name="Save", **args):
        return self.call("reticle_act_and_wait", target={"role": "button", "name": name}, action="click", **args)

    def sessions(self):
        return self.call("reticle_session", action="list")["sessions"]


class Reticle(Tools):
    """Arguments and results pass through JSON, as they would on the wire. A refusal raises `ReticleError`."""

    def __init__(self, settings):
        from reticle_cdp.dispatch import Dispatcher

        self.settings, self.project = settings, settings.project
        self._thread, self._leave = LoopThread(), asyncio.Event()
        entered = asyncio.Event()

        async def live():
            try:
                async with Dispatcher(settings) as self.dispatcher:
                    entered.set()
                    await self._leave.wait()
            finally:
                entered.set()

        self._life = self._thread.submit(live())
        self._thread.run(entered.wait())
        if self._life.done():
            self._life.result()

    def call(self, tool, /, **args):
        return self.begin(tool, **args).result(90)

    def call_as(self, caller, tool, /, **args):
        """Call as another client: `caller` is a `Caller`, or just its name."""
        return self._submit(tool, args, Caller(caller) if isinstance(caller, str) else caller).result(90)

    def begin(self, tool, /, **args):
        """Start a call and give its `concurrent.futures.Future`, so that the test can act while it runs."""
        return self._submit(tool, args, Caller())

    def post_verify(self, body):
        """What `POST /verify` answers."""
        return self.wait_on(_as_json(self.dispatcher.verify(json.loads(json.dumps(body)), Caller())))

    def status(self):
        async def read():
            return self.dispatcher.status()

        return self.wait_on(_as_json(read()))

    def wait_on(self, coroutine):
        """Run a coroutine on the dispatcher's loop."""
        return self._thread.run(coroutine)

    def close(self):
        if not self._life.done():
            self._thread.loop.call_soon_threadsafe(self._leave.set)
            try:
                self._life.result(20)
            finally:
                self._thread.close()

    def _submit(self, tool, args, caller):
        return self._thread.submit(_as_json(self.dispatcher.call(tool, json.loads(json.dumps(args)), caller=caller)))


async def _as_json(result):
    return msgspec.json.decode(msgspec.json.encode(await result))
