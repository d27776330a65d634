"""Ten times the rows, events, flows or sessions."""

import asyncio
from contextlib import AsyncExitStack
from statistics import median
from uuid import uuid4

from reticle_cdp.demo.server import serving

from ..app import SAVE_BUTTON, bench_app, row_button, save_claim
from ..chromium import DEADLINE, chromium, connected
from ..contenders import Reticle
from ..findings import Findings, Target, number
from ..machine import at_rest
from ..measuring import in_turn, scaled, timed

ROUNDS = 5
PATIENT = {"timeout_ms": 50_000}
METHOD = """Ours alone, at a size and at ten times that size. *Rows*: a find and a look. *Events*: one proved click that
logs that many console lines. *Flows*: one `POST /verify` of one-step flows. *Sessions*: one proved click in each of
that many hidden tabs, each from rest. Flows and sessions share no cost, so even perfect scaling gives 10x."""


class Trials:
    """A method for each thing that grows. It sets up that many, and gives the time of the work."""

    def __init__(self, ours: Reticle, endpoint: str, origin: str) -> None:
        self.ours, self.endpoint, self.origin = ours, endpoint, origin
        self.lines_held = 0

    async def rows(self, count: int) -> float:
        await self.ours.load(f"{self.origin}/rows/{count}")
        await at_rest()
        return await timed(self.ours.find(row_button(count))) + await timed(self.ours.look())

    async def events(self, count: int) -> float:
        await self.ours.load(f"{self.origin}/save.html?lines={count}")
        ms = await timed(self.ours.prove_save(1, **PATIENT))
        held = await self.ours.ask("observe", action="console", since=0, limit=1)
        self.lines_held = max(self.lines_held, held["total"])
        return ms

    async def flows(self, count: int) -> float:
        step = {"tool": "reticle_act", "anchor": {"kind": "role", **SAVE_BUTTON}, "action": "click"}
        flow = {"version": 2, "startPath": "/save.html", "steps": [step | {"expect": save_claim("Saved 1.")}]}
        return await timed(self.ours.pass_flows(self.origin, [flow | {"name": f"save-{n}"} for n in range(count)]))

    async def sessions(self, count: int) -> float:
        url = f"{self.origin}/save.html?tabs={uuid4()}"
        async with connected(self.endpoint) as person, asyncio.timeout(DEADLINE):
            tabs = [await person.call("Target.createTarget", url=url, background=True) for _ in range(count)]
            ids = []
            while len(ids) < count:
                await at_rest()
                listed = (await self.ours.ask("session", action="list"))["sessions"]
                ids = [tab["sessionId"] for tab in listed if (tab["url"], tab["title"]) == (url, "Note")]
            ms = 0.0
            for session_id in ids:
                await at_rest()
                ms += await timed(self.ours.prove_save(1, sessionId=session_id, **PATIENT))
            for tab in tabs:
                await person.call("Target.closeTarget", **tab)
        return ms


SIZES = {"rows": 500, "events": 500, "flows": 4, "sessions": 1}


async def measure(scale: float) -> dict:
    figures = {}
    async with serving(bench_app()) as origin, chromium(f"{origin}/save.html") as endpoint, AsyncExitStack() as stack:
        ours = Reticle(stack)
        await ours.attach(endpoint)
        trials = Trials(ours, endpoint, origin)
        for thing, small in SIZES.items():
            trial, samples = getattr(trials, thing), {small: [], 10 * small: []}
            await trial(small)
            for size in in_turn(list(samples), scaled(ROUNDS, scale)):
                samples[size].append(await trial(size))
            figures[thing] = {"size": small, "small": samples[small], "large": samples[10 * small]}
    logged = SIZES["events"] * (1 + 11 * scaled(ROUNDS, scale))
    return {"trials": figures, "logged": logged, "held": trials.lines_held}


def present(figures: dict) -> Findings:
    rows, ratios = [("", "Sizes", "Small ms", "Large ms", "Ratio")], {}
    for thing, trial in figures["trials"].items():
        size, small, large = trial["size"], median(trial["small"]), median(trial["large"])
        ratios[thing] = large / small
        rows.append(
            (thing.title(), f"{size:,} and {10 * size:,}", number(small), number(large), f"{large / small:.1f}x")
        )
    logged, held = figures["logged"], figures["held"]
    return Findings(
        "Ten times the work",
        METHOD,
        [rows],
        [
            Target(
                "Time for ten times the work",
                ", ".join(f"{thing} {ratio:.1f}x" for thing, ratio in ratios.items()),
                "at most 10x",
                max(ratios.values()) <= 10,
            ),
            Target("Buffers", f"at most {held:,} of {logged:,} console lines held", "capped", held < logged),
        ],
    )
