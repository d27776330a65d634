"""How much slower a busy React page runs while something is attached to it."""

import asyncio
from collections import defaultdict
from math import sqrt
from statistics import mean, median, stdev

from aiohttp import web

from reticle_cdp.demo.server import serving

from ..app import bench_app
from ..bundling import add_react_page, bundle
from ..chromium import DEADLINE
from ..contenders import BareCdp, DevTools, PlaywrightMcp, Reticle, lined_up
from ..contenders.scripts import Unattached
from ..findings import US, Findings, Target, number
from ..machine import at_rest
from ..measuring import in_turn, scaled

BLOCKS = 8
BUILDS = {"production": 160, "development": 40}
"""Each one's turns, of which the first quarter warm up."""
KINDS = (Unattached, Reticle, BareCdp, PlaywrightMcp, DevTools)
ALONE = Unattached.name
METHOD = """A React table of 200 rows is updated and laid out, though not painted, and times itself. Every 5th update
adds a timer, every 10th a console line and every 20th a request. Each contender has loaded the page and looked at it,
and is then idle. The pages take turns update by update, so that the machine's changes of speed reach all alike. One
browser process runs a little faster than the next, so each block starts new ones. Shown are the blocks' mean slowdown
against a browser with nothing attached, and twice its standard error.

Bare CDP has only turned on console and network events. Chromium then takes a detailed stack for each `Error`, and
React's development build makes one for each element. `Runtime.setMaxCallStackSizeToCapture` can stop that, but it takes
the stacks from requests and console lines too, and by those we tell an action's work from the background's.

In a sampled profile of the production page, our scripts and the calls that they wrap take 2% of the busy time."""


class Turns:
    """Tells each page when to work, over a socket of the page's own, and hears how long it took."""

    def __init__(self) -> None:
        self._sockets = defaultdict(asyncio.Future)
        self._times = asyncio.Queue()

    async def join(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        self._sockets[request.query["seat"]].set_result(socket)
        async for message in socket:
            self._times.put_nowait(float(message.data))
        return socket

    async def give(self, seat: str) -> float:
        async with asyncio.timeout(DEADLINE):
            await (await self._sockets[seat]).send_str("go")
            return await self._times.get()


async def _measure_block(scripts: dict[str, bytes]) -> dict:
    app, turns = bench_app(), Turns()
    for build, script in scripts.items():
        add_react_page(app, build, script)
    app.router.add_get("/turns", turns.join)
    figures = {}
    async with serving(app) as origin, lined_up(list(in_turn(KINDS)), f"{origin}/save.html") as everyone:
        for build, count in BUILDS.items():
            seats = {name: f"{build}-{n}" for n, name in enumerate(kind.name for kind in KINDS)}
            for contender in everyone:
                await contender.load(f"{origin}/{build}?seat={seats[contender.name]}")
                await contender.look()
            await at_rest()
            samples = {name: [] for name in seats}
            for name in in_turn(list(seats), count):
                samples[name].append(await turns.give(seats[name]))
            figures[build] = {name: mean(times[count // 4 :]) for name, times in samples.items()}
    return figures


async def measure(scale: float) -> dict:
    scripts = {build: bundle("busy.jsx", build) for build in BUILDS}
    return {"blocks": [await _measure_block(scripts) for _ in range(1 + scaled(BLOCKS - 1, scale))]}


def present(figures: dict) -> Findings:
    blocks = figures["blocks"]

    def slowdowns(build: str, name: str) -> list[float]:
        return [block[build][name] / block[build][ALONE] - 1 for block in blocks]

    def shown(build: str, name: str) -> str:
        found = slowdowns(build, name)
        return f"{mean(found):+.1%} ± {2 * stdev(found) / sqrt(len(found)):.1%}"

    def cells(build: str, name: str) -> tuple[str, str]:
        typical = median(block[build][name] for block in blocks)
        return number(typical), "" if name == ALONE else shown(build, name)

    rows = [(name, *(cell for build in BUILDS for cell in cells(build, name))) for name in blocks[0]["production"]]
    return Findings(
        "A busy React page",
        METHOD,
        [[(f"{len(blocks)} blocks", "Production ms", "Slowdown", "Development ms", "Slowdown"), *rows]],
        [
            Target(
                f"Slowdown of a busy React page, {build} build",
                f"{shown(build, US)}; {BareCdp.name} {shown(build, BareCdp.name)}",
                "within 3 points of bare CDP",
                mean(slowdowns(build, US)) - mean(slowdowns(build, BareCdp.name)) <= 0.03,
            )
            for build in BUILDS
        ],
    )
