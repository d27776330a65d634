"""The proved click of this checkout, against another's."""

import asyncio
from pathlib import Path

from reticle_cdp.demo.server import serving

from ..app import bench_app
from ..bundling import add_react_page, bundle
from ..contenders import Reticle, lined_up
from ..findings import Findings, Target, medians, number, times
from ..install import HOME
from ..measuring import in_turn, scaled, timed
from .click import CLICKS_A_LOAD, REST_SECONDS, THINKING_SECONDS

LOADS = 40
PAGES = {"Plain page": "save.html", "React page": "react"}
THIS, OTHER = "This checkout", "The other"
METHOD = f"""`--against` names another checkout, such as the last release's. Both serve MCP, each with a browser of its
own, and take turns at the proved click, on the plain page and on its twin in React. Each load is followed by
a pause of {THINKING_SECONDS} s and {CLICKS_A_LOAD} clicks, and the first load is a warm-up. The first click after a
load also has a row of its own. The last row is a load and a click with no pause between, as in a script. That click
pays for following the browser's asynchronous APIs in the new document, which is otherwise done during the pause."""


def _checkout(title: str, folder: Path) -> type[Reticle]:
    class Checkout(Reticle):
        name = title

        def command(self, endpoint):
            return ["env", f"PYTHONPATH={folder.resolve()}", *super().command(endpoint)]

    return Checkout


async def _load_and_click(checkout: Reticle, url: str) -> None:
    await checkout.load(url)
    await checkout.prove_save(1)


async def measure(scale: float, against: Path) -> dict:
    app, figures = bench_app(), {}
    add_react_page(app, "react", bundle("save.jsx", "production"))
    kinds = [_checkout(THIS, HOME.parent), _checkout(OTHER, against)]
    async with serving(app) as origin, lined_up(kinds, f"{origin}/save.html") as both:
        for page, path in PAGES.items():
            clicks, loads, hurried = ({THIS: [], OTHER: []} for _ in range(3))
            for load in range(1 + scaled(LOADS, scale)):
                for checkout in in_turn(both):
                    hurried[checkout.name].append(await timed(_load_and_click(checkout, f"{origin}/{path}?at={load}")))
                for checkout in in_turn(both):
                    loads[checkout.name].append(await timed(checkout.load(f"{origin}/{path}?load={load}")))
                    await checkout.find("Save")
                    await asyncio.sleep(THINKING_SECONDS)
                for nth in range(1, CLICKS_A_LOAD + 1):
                    for checkout in in_turn(both):
                        await asyncio.sleep(REST_SECONDS)
                        clicks[checkout.name].append(await timed(checkout.prove_save(nth)))
            figures[f"{page}, click"] = {name: ms[CLICKS_A_LOAD:] for name, ms in clicks.items()}
            figures[f"{page}, first after a load"] = {n: ms[CLICKS_A_LOAD::CLICKS_A_LOAD] for n, ms in clicks.items()}
            figures[f"{page}, load"] = {name: ms[1:] for name, ms in loads.items()}
            figures[f"{page}, load and click at once"] = {name: ms[1:] for name, ms in hurried.items()}
    return figures


def present(figures: dict) -> Findings:
    typical = {job: medians(samples) for job, samples in figures.items()}
    ratios = {job: ms[THIS] / ms[OTHER] for job, ms in typical.items()}
    rows = [(job, number(ms[THIS]), number(ms[OTHER]), times(ratios[job])) for job, ms in typical.items()]
    return Findings(
        "Against another checkout",
        METHOD,
        [[("Median ms", THIS, OTHER, "Ratio"), *rows]],
        [
            Target(f"{job}, against the other checkout", times(ratio), "at most 1.1x", ratio <= 1.1)
            for job, ratio in ratios.items()
            if job.endswith("click")
        ],
    )
