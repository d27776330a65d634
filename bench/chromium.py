"""One private Chromium, and the least CDP client that can drive its first tab."""

import asyncio
import json
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect

from reticle_cdp.cdp.launch import launch
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings

OFFLINE = ("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server")
DEADLINE = 60


class Cdp:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._ids = socket, count(1)
        self._session: dict[str, str] = {}
        self.events: list[dict] = []

    async def post(self, method: str, **params: object) -> int:
        number = next(self._ids)
        await self._socket.send(json.dumps({"id": number, "method": method, "params": params, **self._session}))
        return number

    async def call(self, method: str, **params: object) -> dict:
        number = await self.post(method, **params)
        reply = await self.until(lambda message: message.get("id") == number)
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    async def until(self, wanted: Callable[[dict], bool]) -> dict:
        async with asyncio.timeout(DEADLINE):
            while True:
                message = json.loads(await self._socket.recv())
                if "method" in message:
                    self.events.append(message)
                if wanted(message):
                    return message

    async def evaluate(self, expression: str):
        reply = await self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        return reply["result"].get("value")

    async def attach(self) -> None:
        while not (pages := [t for t in (await self.call("Target.getTargets"))["targetInfos"] if t["type"] == "page"]):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        self._session = await self.call("Target.attachToTarget", targetId=pages[0]["targetId"], flatten=True)
        await self.call("Page.enable")

    async def visit_afresh(self, url: str) -> None:
        """Load the page in a context of its own, and throw that away."""
        context = await self.call("Target.createBrowserContext")
        target = await self.call("Target.createTarget", url="about:blank", **context)
        self._session = await self.call("Target.attachToTarget", flatten=True, **target)
        await self.call("Page.enable")
        await self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        await self.load(url)
        self._session = {}
        await self.call("Target.disposeBrowserContext", **context)

    async def load(self, url: str) -> None:
        await self.call("Page.navigate", url=url)
        await self.until(lambda message: message.get("method") == "Page.loadEventFired")


@asynccontextmanager
async def connected(endpoint: str) -> AsyncIterator[Cdp]:
    async with connect(endpoint, max_size=None, compression=None, ping_interval=None, proxy=None) as socket:
        yield Cdp(socket)


@asynccontextmanager
async def chromium(url: str | None = None) -> AsyncIterator[str]:
    """Give the endpoint of a browser that shows `url`, with nothing attached to it."""
    browser = await launch(os.environ.get("RETICLE_BROWSER"), headed=False, extra=OFFLINE)
    try:
        if url:
            async with connected(browser.url) as cdp:
                await cdp.attach()
                await cdp.load(url)
        yield browser.url
    finally:
        await browser.close()


@asynccontextmanager
async def dispatcher(endpoint: str, **settings: object) -> AsyncIterator[Dispatcher]:
    """The product in this process, with an empty project."""
    with tempfile.TemporaryDirectory() as project:
        async with Dispatcher(Settings(cdp=endpoint, project=Path(project), **settings)) as reticle:
            yield reticle
