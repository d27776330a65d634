"""Sixteen journeys through the shop, as flows and as a Playwright script."""

from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from reticle_cdp.demo.catalogue import HEALTHY
from reticle_cdp.demo.journeys import SEARCH_ONCE
from reticle_cdp.demo.server import serving, shop_app
from reticle_cdp.model.daemon.settings import Settings

from ..chromium import chromium, connected
from ..contenders import PlaywrightLibrary, Reticle, lined_up
from ..corpus import BUGGY, READY_MS, Case, in_lanes
from ..findings import TIMING_HEADER, US, Bars, Findings, faster, medians, timing
from ..machine import at_rest
from ..measuring import in_turn, scaled, timed
from ..playwright_claims import fresh_script, play

ROUNDS = 5
FLOOR = "Bare CDP, loads alone"
# That one counts on keys that come faster than a debounce, which contexts opening beside it can spoil.
_JOURNEYS = {case.journey.name: case.journey for case in BUGGY if case.journey is not SEARCH_ONCE}
CASES = [Case(HEALTHY, replace(journey, durable=False)) for journey in _JOURNEYS.values()]
METHOD = f"""{len(CASES)} journeys through the healthy shop, with the same claims, each in a fresh context and
{Settings.max_contexts} at a time, on a browser that is already running. Ours is one `POST /verify`. The script is the
plain one of the detection section, which waits for no quiet. The first round is left out.

Bare CDP is the floor: it opens the same contexts, loads each first page and does nothing there. That is Chromium making
a profile, a window and a renderer for each flow, and both the suite and the script must pay it."""


def flow_of(case: Case) -> dict:
    steps = [
        {"tool": "reticle_act", "anchor": {"kind": "query", "query": step["target"]}, "action": step["action"]}
        | ({"args": step["args"]} if "args" in step else {})
        for step in (*case.journey.before, case.journey.action)
    ]
    steps[-1] |= {"expect": case.journey.until, "timeoutMs": READY_MS}
    return {"version": 3, "name": case.journey.name, "startPath": case.path, "steps": steps}


async def measure(scale: float) -> dict:
    async with serving(shop_app()) as origin, AsyncExitStack() as stack:
        ours, library = await stack.enter_async_context(lined_up([Reticle, PlaywrightLibrary], origin))
        endpoint = await stack.enter_async_context(chromium(origin))
        bare = [await stack.enter_async_context(connected(endpoint)) for _ in range(Settings.max_contexts)]

        async def journey(browser, case):
            async with fresh_script(browser, READY_MS) as script:
                await play(script, origin, case)

        suites = {
            ours.name: partial(ours.pass_flows, origin, [flow_of(case) for case in CASES]),
            library.name: partial(in_lanes, journey, [library.browser] * Settings.max_contexts, CASES),
            FLOOR: partial(in_lanes, lambda cdp, case: cdp.visit_afresh(origin + case.path), bare, CASES),
        }
        samples = {name: [] for name in suites}
        for name in in_turn(list(suites), 1 + scaled(ROUNDS, scale)):
            await at_rest()
            samples[name].append(await timed(suites[name]()))
    return {name: times[1:] for name, times in samples.items()}


def present(ms: dict) -> Findings:
    title = f"A suite of {len(CASES)} flows"
    return Findings(
        title,
        METHOD,
        [[(f"{len(ms[US])} runs each", *TIMING_HEADER), *((name, *timing(ms, name)) for name in ms)]],
        [faster(title, medians(ms), [PlaywrightLibrary.name], 1.5)],
        [Bars(title, "ms", medians(ms))],
    )
