"""Cold start to a first answer from a page."""

from contextlib import AsyncExitStack

from reticle_cdp.demo.server import serving

from ..app import bench_app
from ..chromium import chromium
from ..contenders import MCP_PEERS, Reticle
from ..findings import TIMING_HEADER, US, Bars, Findings, medians, timing
from ..machine import at_rest
from ..measuring import in_turn, require, scaled, timed

ROUNDS = 5
METHOD = """The browser is running and shows the page. The clock runs from starting the server's process, through
`initialize` and `tools/list`, to its first view of that page. Ours starts both the shim and the daemon. The first
round, which fills the disk cache, is left out."""


async def _first_answer(server, endpoint: str) -> None:
    await server.attach(endpoint)
    view = await server.look()
    require("Not saved" in view, view)


async def measure(scale: float) -> dict:
    kinds = (Reticle, *MCP_PEERS)
    samples = {kind.name: [] for kind in kinds}
    async with serving(bench_app()) as origin, AsyncExitStack() as browsers:
        endpoints = {kind: await browsers.enter_async_context(chromium(f"{origin}/save.html")) for kind in kinds}
        for kind in in_turn(kinds, 1 + scaled(ROUNDS, scale)):
            await at_rest()
            async with AsyncExitStack() as stack:
                samples[kind.name].append(await timed(_first_answer(kind(stack), endpoints[kind])))
    return {name: times[1:] for name, times in samples.items()}


def present(ms: dict) -> Findings:
    return Findings(
        "Cold start",
        METHOD,
        [[(f"{len(ms[US])} starts each", *TIMING_HEADER), *((name, *timing(ms, name)) for name in ms)]],
        [],
        [Bars("Cold start to a first answer", "ms", medians(ms))],
    )
