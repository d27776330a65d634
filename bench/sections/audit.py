"""Audit a page of 5,000 rows, and run axe-core on it."""

import json

from aiohttp import web

from reticle_cdp.demo.server import serving
from reticle_cdp.model.daemon.settings import Caller

from ..app import bench_app
from ..chromium import chromium, connected, dispatcher
from ..findings import TIMING_HEADER, US, Findings, Target, faster, medians, number, timing
from ..install import NODE_MODULES
from ..machine import at_rest
from ..measuring import count_tokens, in_turn, require, scaled, timed

ROWS, ROUNDS, MOST_TOKENS = 5000, 3, 1500
AXE = "axe-core"
_RUN_AXE = "axe.run(document, {resultTypes: ['violations']}).then((result) => result.violations.length)"
_FAULTS = (
    "Total: $undefined",
    "<span style='color: #fff'>Declined</span>",
    "<input>",
    "<img alt=Photo width=20 height=20 src='data:image/png,no'>",
    "<button style='opacity: 0'>Edit</button>",
    "<div style='width: 30px; overflow: hidden'>Instructions</div>",
)
METHOD = f"""The table of {ROWS:,} rows, freshly loaded for each round, in a browser for each contender. axe-core runs
its default rules and details only violations; loading it is not timed, while sending our script is. The two do not look
for the same things. For the tokens, each row has one of {len(_FAULTS)} faults, under a class of its own so that none is
counted as a repeat."""


async def _faulty(request: web.Request) -> web.Response:
    names = ["".join(chr(ord("a") + int(digit)) for digit in str(row)) for row in range(int(request.query["rows"]))]
    rows = "".join(f"<tr class={name}><td>{_FAULTS[row % len(_FAULTS)]}" for row, name in enumerate(names))
    return web.Response(text=f"<!doctype html><title>Orders</title><table>{rows}</table>", content_type="text/html")


async def measure(scale: float) -> dict:
    app, rows, samples = bench_app(), scaled(ROWS, scale), {US: [], AXE: []}
    app.router.add_get("/faulty", _faulty)
    async with (
        serving(app) as origin,
        chromium() as ours,
        chromium() as theirs,
        dispatcher(ours) as reticle,
        connected(theirs) as cdp,
    ):

        async def audit(verdict: str) -> dict:
            result = await reticle.call("reticle_verify", {"action": "audit"}, caller=Caller())
            require(result["verified"] == verdict, result)
            return result

        async def run_axe() -> None:
            require(await cdp.evaluate(_RUN_AXE) > 0, "axe-core missed that the page has no `lang`")

        await cdp.attach()
        for name in in_turn([US, AXE], scaled(ROUNDS, scale)):
            if name == US:
                await reticle.call("reticle_navigate", {"url": f"{origin}/rows/{rows}"}, caller=Caller())
            else:
                await cdp.load(f"{origin}/rows/{rows}")
                await cdp.evaluate((NODE_MODULES / "axe-core/axe.min.js").read_text(encoding="utf-8") + ";0")
            await at_rest()
            samples[name].append(await timed(audit("yes") if name == US else run_axe()))
        await reticle.call("reticle_navigate", {"url": f"{origin}/faulty?rows={rows}"}, caller=Caller())
        answer = json.dumps(await audit("no"), ensure_ascii=False)
    return {"audit": samples, "tokens": count_tokens({US: answer})[US]}


def present(figures: dict) -> Findings:
    samples, tokens = figures["audit"], figures["tokens"]
    header = (f"Audit, {len(samples[US])} rounds", *TIMING_HEADER)
    return Findings(
        "An audit of 5,000 rows",
        METHOD,
        [[header, *((name, *timing(samples, name)) for name in samples)]],
        [
            faster("Audit 5,000 rows", medians(samples), [AXE], 5),
            Target("Tokens for an audit with a fault in each row", number(tokens), "under 1,500", tokens < MOST_TOKENS),
        ],
    )
