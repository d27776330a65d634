"""Bugs caught, false alarms and unknowns, over the demo shop."""

from collections import Counter
from contextlib import AsyncExitStack
from functools import partial

from playwright.async_api import TimeoutError as WaitedInVain

from reticle_cdp.demo.catalogue import AREAS
from reticle_cdp.demo.server import serving, shop_app

from ..chromium import chromium, dispatcher
from ..contenders import PlaywrightLibrary, lined_up
from ..corpus import BUGGY, HEALTHY, LANES, LATE_MS, in_lanes, our_verdicts
from ..findings import US, Findings, Target
from ..playwright_claims import QUIET_SECONDS, fresh_script, play

TIMEOUT_MS = 3000
_BY_AREA = ", ".join(f"{len(bugs)} {area}" for area, bugs in AREAS.items())
METHOD = f"""The corpus is our own: we wrote the demo shop, its bugs and the claims, so it shows what the approach can
see, and is no independent test. There are {len(BUGGY)} bugs ({_BY_AREA}). Each has a healthy twin, where possible one
that resembles it: a write that is retried, a slow server, a late render. Some share one, which leaves {len(HEALTHY)}
healthy cases. A claim belongs to a journey and knows of no bug. Everyone gets the same claims, a fresh visit for each
case and {TIMEOUT_MS // 1000} s to wait.

**Playwright** checks each claim with locators and waiting assertions, and has hooks for the store, the signals and
layout shifts. **Playwright, thorough** then waits for {QUIET_SECONDS * 1000:.0f} ms of network quiet, checks every
claim again, and fails on a write whose status or body says that it failed. Only `no` counts as caught; an `unknown` is
not a pass either. Where our pass lists a pending timer of up to {LATE_MS // 1000} s, we call again after it, to
see whether the pass is taken back."""


async def measure(scale: float) -> dict:
    cases = [*BUGGY, *HEALTHY][:: max(1, round(1 / scale))]
    verdicts = {}
    async with serving(shop_app()) as origin:
        async with chromium() as endpoint, dispatcher(endpoint) as reticle:
            ours = await our_verdicts(reticle, origin, cases, TIMEOUT_MS)
        verdicts[US] = [result["verified"] for result in ours]

        async def verdict(script, case, thorough):
            try:
                await play(script, origin, case, thorough=thorough)
            except (AssertionError, WaitedInVain):
                return "no"
            return "yes"

        async with lined_up([PlaywrightLibrary], origin) as (library,), AsyncExitStack() as stack:
            scripts = [await stack.enter_async_context(fresh_script(library.browser, TIMEOUT_MS)) for _ in range(LANES)]
            verdicts["Playwright"] = await in_lanes(partial(verdict, thorough=False), scripts, cases)
            verdicts["Playwright, thorough"] = await in_lanes(partial(verdict, thorough=True), scripts, cases)
    return {
        "cases": [
            {
                "name": case.name,
                "right": "no" if case in BUGGY else "yes",
                "verdicts": {name: given[index] for name, given in verdicts.items()},
                "because": ours[index]["because"],
                "revised": [revision["now"] for revision in ours[index].get("revised", ())],
            }
            for index, case in enumerate(cases)
        ]
    }


def present(figures: dict) -> Findings:
    cases = figures["cases"]
    names = list(cases[0]["verdicts"])
    bugs = sum(case["right"] == "no" for case in cases)

    def tally(name: str) -> tuple[int, ...]:
        count = Counter((case["right"], case["verdicts"][name]) for case in cases)
        caught, missed = count["no", "no"], count["no", "yes"]
        passed, alarms = count["yes", "yes"], count["yes", "no"]
        return caught, bugs - caught - missed, missed, alarms, len(cases) - bugs - passed - alarms

    caught, unknown, missed, alarms, _ = tally(US)
    taken_back = Counter(case["right"] for case in cases if case["revised"])

    score = f"{caught} of {bugs}; {unknown} unknown; {missed} passed, of which {taken_back['no']} later taken back"
    alarms += taken_back["yes"]

    def cells(case: dict) -> list[str]:
        ours, *theirs = case["verdicts"].values()
        return [case["name"], case["right"], ", then ".join([ours, *case["revised"]]), *theirs]

    header = (f"{bugs} bugs, {len(cases) - bugs} twins", "Caught", "Unknown", "Missed", "False alarms", "Twins unknown")
    disputed = [case for case in cases if set(case["verdicts"].values()) != {case["right"]} or case["revised"]]
    return Findings(
        "Detection",
        METHOD,
        [
            [header, *((name, *map(str, tally(name))) for name in names)],
            [
                ("Cases that anyone got wrong", "Right", *names),
                *map(cells, disputed),
            ],
        ],
        [
            Target("Bugs caught", score, "all", caught == bugs),
            Target("False alarms", f"{alarms} in {len(cases) - bugs} healthy cases", "none", alarms == 0),
        ],
    )
