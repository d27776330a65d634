"""Click, then prove one POST, the text and a clean console. Also what that costs in tokens and memory."""

import asyncio

from reticle_cdp.demo.server import serving

from ..app import bench_app
from ..contenders import EVERYONE, MCP_PEER_NAMES, BareCdp, lined_up
from ..contenders.servers import TunedDevTools, TunedPlaywrightMcp
from ..contenders.stdio import McpServer
from ..findings import TIMING_HEADER, US, Bars, Findings, Target, faster, medians, number, timing, within
from ..measuring import count_tokens, in_turn, scaled, timed

LOADS, CLICKS_A_LOAD = 10, 5
# What one contender's browser still has to paint should not fall in the next one's time.
REST_SECONDS = 0.03
# An agent takes seconds to choose its first action. Nor should one's work after a load fall in another's click.
THINKING_SECONDS = 0.3
METHOD = f"""Each contender loads a small page and finds its Save button, untimed. After a pause it clicks
{CLICKS_A_LOAD} times, and proves each time that exactly one POST succeeded, that the new text shows and that no error
was logged. One load is a warm-up. Tokens are those of the first click after a load, when the peers' request lists are
shortest. Memory is the resident size of a server's processes after the last click (ours: shim and daemon), without the
browser.

- **Bare CDP** is the floor. It knows the page's ids, checks nothing before it clicks and stops when the text shows.
- **Playwright library, tuned** finds the button by its tag and text, and so computes no roles or names.
- **Playwright MCP, tuned** runs with `{" ".join(TunedPlaywrightMcp.options)}`. With settling off it would not wait for
  a second POST.
- **Playwright MCP, script** is the tuned server given Playwright code through `browser_run_code_unsafe`. That is the
  library behind an MCP call, so it is shown, and the targets for MCP peers leave it out.
- **DevTools MCP, tuned** runs with `{" ".join(TunedDevTools.options)}`.

Our click sends 9 CDP commands to bare CDP's 5. The others read the page beforehand, wait for the action's work and
fetch the reply. By each process's CPU time on a loaded machine, the click is about 43% renderer, 28% browser, 24%
daemon and 5% shim. The first two alone come to 1.5 times bare CDP's, which is our floor."""


async def measure(scale: float) -> dict:
    async with serving(bench_app()) as origin, lined_up(EVERYONE, f"{origin}/save.html") as everyone:
        servers = [contender for contender in everyone if isinstance(contender, McpServer)]
        samples, first = {contender.name: [] for contender in everyone}, {}
        for load in range(1 + scaled(LOADS, scale)):
            for contender in everyone:
                await contender.load(f"{origin}/save.html?load={load}")
                await contender.find("Save")
            for server in servers:
                server.exchanges.clear()
            await asyncio.sleep(THINKING_SECONDS)
            for nth in range(1, CLICKS_A_LOAD + 1):
                for contender in in_turn(everyone):
                    await asyncio.sleep(REST_SECONDS)
                    samples[contender.name].append(await timed(contender.prove_save(nth)))
                if nth == 1:
                    first = {server.name: list(server.exchanges) for server in servers}
        megabytes = {server.name: server.resident_megabytes() for server in servers}
    return {
        "ms": {name: times[CLICKS_A_LOAD:] for name, times in samples.items()},
        "calls": {name: len(calls) for name, calls in first.items()},
        "written": count_tokens({name: "\n".join(asked for asked, _ in calls) for name, calls in first.items()}),
        "read": count_tokens({name: "\n".join(answer for _, answer in calls) for name, calls in first.items()}),
        "schemas": count_tokens({server.name: server.schemas() for server in servers}),
        "megabytes": megabytes,
    }


def present(figures: dict) -> Findings:
    ms, calls, read, schemas, megabytes = (figures[key] for key in ("ms", "calls", "read", "schemas", "megabytes"))
    typical = medians(ms)
    costs = ("calls", "read", "written", "schemas", "megabytes")
    return Findings(
        "Click and prove",
        METHOD,
        [
            [(f"{len(ms[US])} clicks each", *TIMING_HEADER), *((name, *timing(ms, name)) for name in ms)],
            [
                ("Over MCP", "Calls", "Result tokens", "Argument tokens", "Schema tokens", "Memory MB"),
                *((name, *(number(figures[cost][name]) for cost in costs)) for name in calls),
            ],
        ],
        [
            within("Click and prove, against bare CDP", typical, [BareCdp.name], 2),
            faster("Click and prove, against the fastest MCP peer", typical, MCP_PEER_NAMES, 3),
            Target(
                "Result tokens for that",
                f"{read[US]} in {calls[US]} call",
                "at most 120, in one call",
                read[US] <= 120 and calls[US] == 1,
            ),
            Target("Schema tokens", number(schemas[US]), "at most 2,300", schemas[US] <= 2300),
        ],
        [
            Bars("Click and prove", "ms", typical),
            Bars("Results of one proved click", "tokens", read),
            Bars("Tool schemas", "tokens", schemas),
            Bars("Memory", "MB", megabytes),
        ],
    )
