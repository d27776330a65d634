"""The real HTTP server over a dispatch that only echoes, for tests of the transport alone."""

import asyncio
from contextlib import AsyncExitStack

from reticle_cdp.model.daemon.settings import Settings
from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.serve.daemon import claim_port
from reticle_cdp.serve.lifetime import Lifetime
from reticle_cdp.serve.server import serving

from .daemon import TOKEN, exchange
from .waiting import LoopThread


class EchoDispatch:
    """`echo` gives its arguments and caller, `give` its arguments alone; `hang`, `crash` and `half` misbehave."""

    def __init__(self):
        self.calls, self.cancelled = [], 0

    async def call(self, name, raw_args, caller):
        self.calls.append(name)
        match name:
            case "echo":
                return {
                    "args": raw_args,
                    "client": caller.client,
                    "project": str(caller.project),
                    "sees": caller.images,
                }
            case "give":
                return raw_args
            case "half":
                return {"text": "a\ud83d"}
            case "crash":
                raise KeyError(raw_args)
            case "hang":
                try:
                    await asyncio.Event().wait()
                finally:
                    self.cancelled += 1
        raise ReticleError(Code.UNKNOWN_TOOL, f"No tool is named {name}.", "List the tools.")

    async def verify(self, raw_body, caller):
        return {"run": raw_body}

    def tools(self):
        return [{"name": "echo", "description": "Echoes.", "inputSchema": {"type": "object"}}]

    def status(self):
        return {"browser": {"connected": False}, "sessions": []}

    def openapi(self):
        return {"openapi": "3.1.0"}


class EchoServer:
    def __init__(self, port=0, token=TOKEN, idle_after=None, **settings):
        listener = claim_port(port)
        self.port, self.token, self.dispatch = listener.getsockname()[1], token, EchoDispatch()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {"RETICLE_PORT": str(self.port), "RETICLE_TOKEN": token}
        self._stack, self._thread = AsyncExitStack(), LoopThread()

        async def start():
            self.lifetime = Lifetime(idle_after)
            chosen = Settings(port=self.port, token=token, **settings)
            await self._stack.enter_async_context(serving(self.dispatch, chosen, self.lifetime, listener))

        self._thread.run(start())

    def http(self, method, path, body=None, headers=None):
        usual = {"x-reticle-token": self.token, "content-type": "application/json"}
        return exchange(self.port, method, path, body, usual | (headers or {}))

    def close(self):
        if not self._thread.loop.is_closed():
            self._thread.run(self._stack.aclose())
            self._thread.close()
