"""How much slower a busy React page runs while something is attached to it."""

import asyncio
import json
import subprocess
from collections import defaultdict
from contextlib import AsyncExitStack
from statistics import median

from aiohttp import web

from reticle_cdp.demo.server import fixed, serving

from ..app import bench_app
from ..chromium import DEADLINE, chromium
from ..contenders import DevTools, PlaywrightMcp, Reticle, lined_up
from ..findings import US, Findings, Target, number
from ..install import HOME
from ..measuring import in_turn, scaled

ROUNDS, WARM_UPS = 10, 2
BUILDS = ("production", "development")
ALONE, CONTROL = "Nothing attached", "Nothing attached, again"
METHOD = """A React table of 200 rows is updated and laid out 60 times (20 in the development build), with timers,
requests and console lines in between, and times itself. Each server has loaded the page and looked at it, and is then
idle. A slowdown is the median, over the rounds, of the ratio to a browser with nothing attached. A second such browser
shows the noise of the method."""
_BUNDLE = "process.stdout.write(require('esbuild').buildSync(JSON.parse(process.argv[1])).outputFiles[0].text)"


def _bundle(build: str) -> str:
    options = {"entryPoints": ["pages/busy.jsx"], "bundle": True, "write": False, "jsx": "automatic"}
    options |= {"jsxDev": build == "development", "define": {"process.env.NODE_ENV": json.dumps(build)}}
    return subprocess.run(
        ["node", "-e", _BUNDLE, json.dumps(options)], cwd=HOME, stdout=subprocess.PIPE, encoding="utf-8", check=True
    ).stdout


class Turns:
    """Tells each page when to work, over a socket of the page's own, and hears how long it took."""

    def __init__(self) -> None:
        self._sockets = defaultdict(asyncio.Future)
        self._times = asyncio.Queue()

    async def join(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._sockets[int(request.query["seat"])].set_result(socket)
        async for message in socket:
            self._times.put_nowait(float(message.data))
        return socket

    async def give(self, seat: int) -> float:
        async with asyncio.timeout(DEADLINE):
            await (await self._sockets[seat]).send_str("go")
            return await self._times.get()


async def _measure_build(build: str, rounds: int) -> dict:
    app, turns = bench_app(), Turns()
    html = b'<!doctype html><link rel="icon" href="data:,"><div id="root"></div><script src="/busy.js"></script>'
    script = fixed(_bundle(build).encode(), "text/javascript")
    app.add_routes(
        [web.get("/busy", fixed(html, "text/html")), web.get("/busy.js", script), web.get("/turns", turns.join)]
    )
    async with serving(app) as origin, AsyncExitStack() as stack:
        servers = await stack.enter_async_context(lined_up([Reticle, PlaywrightMcp, DevTools], f"{origin}/save.html"))
        names = [ALONE, CONTROL, *(server.name for server in servers)]
        for seat in (0, 1):
            await stack.enter_async_context(chromium(f"{origin}/busy?seat={seat}"))
        for seat, server in enumerate(servers, 2):
            await server.load(f"{origin}/busy?seat={seat}")
            await server.look()
        samples = {name: [] for name in names}
        for name in in_turn(names, WARM_UPS + rounds):
            samples[name].append(await turns.give(names.index(name)))
    return {name: times[WARM_UPS:] for name, times in samples.items()}


async def measure(scale: float) -> dict:
    return {build: await _measure_build(build, scaled(ROUNDS, scale)) for build in BUILDS}


def present(figures: dict) -> Findings:
    def slowdown(build: str, name: str) -> float:
        return median(own / alone for own, alone in zip(figures[build][name], figures[build][ALONE], strict=True)) - 1

    def cells(name: str) -> list[str]:
        return [cell for b in BUILDS for cell in (number(median(figures[b][name])), f"{slowdown(b, name):+.1%}")]

    first = figures[BUILDS[0]]
    return Findings(
        "A busy React page",
        METHOD,
        [
            [
                (f"{len(first[US])} rounds", "Production ms", "Slowdown", "Development ms", "Slowdown"),
                *((name, *cells(name)) for name in first),
            ]
        ],
        [
            Target(
                f"Slowdown of a busy React page, {build} build",
                f"{slowdown(build, US):+.1%}; with nothing attached, {slowdown(build, CONTROL):+.1%}",
                "under 3%",
                slowdown(build, US) < 0.03,
            )
            for build in BUILDS
        ],
    )
