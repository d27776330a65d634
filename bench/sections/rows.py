"""Find one button among 5,000 rows, and look at that page."""

from reticle_cdp.demo.server import serving

from ..app import bench_app, row_button
from ..contenders import LIBRARIES, BareCdp, PlaywrightLibrary, Reticle, lined_up
from ..contenders.servers import DevTools, PlaywrightMcp, TunedPlaywrightMcp
from ..findings import TIMING_HEADER, US, Bars, Findings, Target, faster, medians, number, timing
from ..machine import at_rest
from ..measuring import count_tokens, in_turn, require, scaled, timed

ROWS, ROUNDS = 5000, 5
# Tuning DevTools MCP changes nothing about its snapshot, which is all that it does here.
KINDS = (Reticle, BareCdp, *LIBRARIES, PlaywrightMcp, TunedPlaywrightMcp, DevTools)
# Nor does tuning change how Playwright looks.
LOOKERS = (Reticle, BareCdp, PlaywrightLibrary, PlaywrightMcp, DevTools)
METHOD = f"""A table of {ROWS:,} rows, each with a button, freshly loaded for each round and left to come to rest. Our
navigation readies its page script in that pause; a find that came at once would wait for that, about twice its own
time. *Find* gets hold of one button near the end by its role and name. The tuned library and bare CDP go by tag and
text instead. DevTools MCP has no such tool, so its one snapshot counts for both jobs. *Look* follows, and is each one's
default view of the page, which no tuning changes; bare CDP's is `innerText`. Ours is cut to a budget, says so and says
how to narrow it, while the peers give the whole page."""


async def measure(scale: float) -> dict:
    find, look, views = {kind.name: [] for kind in KINDS}, {kind.name: [] for kind in LOOKERS}, {}

    async def view(contender):
        views[contender.name] = await contender.look()

    async with serving(bench_app()) as origin, lined_up(KINDS, f"{origin}/rows/100") as everyone:
        for contender in everyone:
            await contender.find(row_button(100))
        for contender in in_turn(everyone, scaled(ROUNDS, scale)):
            name = contender.name
            await contender.load(f"{origin}/rows/{ROWS}")
            await at_rest()
            find[name].append(await timed(contender.find(row_button(ROWS))))
            if isinstance(contender, DevTools):
                look[name], views[name] = find[name], contender.exchanges[-1][1]
            elif name in look:
                look[name].append(await timed(view(contender)))
    for text in views.values():
        require("Edit order 00001" in text, text)
    return {"find": find, "look": look, "tokens": count_tokens(views)}


def present(figures: dict) -> Findings:
    find, look, tokens = figures["find"], figures["look"], figures["tokens"]
    return Findings(
        "A page of 5,000 rows",
        METHOD,
        [
            [(f"Find, {len(find[US])} rounds", *TIMING_HEADER), *((name, *timing(find, name)) for name in find)],
            [("Look", *TIMING_HEADER, "Tokens"), *((name, *timing(look, name), number(tokens[name])) for name in look)],
        ],
        [
            faster("Find one button among 5,000 rows", medians(find), [kind.name for kind in LIBRARIES], 4),
            faster("Look at that page", medians(look), [kind.name for kind in LOOKERS[2:]], 10),
            Target("Tokens for that look", number(tokens[US]), "under 6,000", tokens[US] < 6000),
        ],
        [Bars("Find a button in 5,000 rows", "ms", medians(find)), Bars("Look at that page", "ms", medians(look))],
    )
