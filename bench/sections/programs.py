"""Wrong verdicts over generated programs."""

from collections import Counter

from ..chromium import chromium, dispatcher
from ..findings import Findings, Target
from ..measuring import scaled
from ..programs.generator import ENDINGS, LINKS, LONGEST_MS, MOST_LINKS, NOISE
from ..programs.running import OUTCOMES, run_programs

PROGRAMS, LANES = 1000, 8
METHOD = f"""Each program is a page made from a seed. Its button saves an order and says so at once. Then comes a chain
of 1 to {MOST_LINKS} links, each through one of {len(LINKS)} browser APIs and set to take up to {LONGEST_MS} ms, which
ends in a good write, a repeat of the order, or a write that gets 500. Up to two of {len(NOISE)} kinds of noise run
behind it, one of them a poll of the same URL. The claim is the text, and in some also that the order was sent once.
{LANES} programs run at a time, each in a context of its own.

The server's log is the truth. A `yes` that came before the last write counts as false even if that write was good, and
a late correction does not mend it. A program is void if the page timed one of its links at a second or more, as happens
on a busy machine, or if its chain never ended. We wrote the links (`bench/programs/links.js`) and mended what they
found, so new seeds give new chains, but no new APIs."""


async def measure(scale: float, seed: int = 0) -> dict:
    async with chromium() as endpoint, dispatcher(endpoint, max_contexts=LANES) as reticle:
        return {"programs": await run_programs(reticle, range(seed, seed + scaled(PROGRAMS, scale)), LANES)}


def present(figures: dict) -> Findings:
    programs = figures["programs"]
    counts = Counter((program["ending"], program["outcome"]) for program in programs)
    total = Counter(program["outcome"] for program in programs)
    judged = len(programs) - total["void"]
    header = (f"Seeds {programs[0]['seed']} to {programs[-1]['seed']}", *(name.capitalize() for name in OUTCOMES))
    rows = [(f"Ends in a {end} write", *(str(counts[end, name]) for name in OUTCOMES)) for end in ENDINGS]
    wrong = [(str(p["seed"]), p["outcome"], p["because"]) for p in programs if p["outcome"] not in ("right", "void")]

    def target(name: str, goal: str, most: float) -> Target:
        return Target(f"Generated programs: {name}", f"{total[name]} in {judged:,}", goal, total[name] <= most)

    return Findings(
        "Generated programs",
        METHOD,
        [[header, *rows], [("Seed", "Outcome", "Because"), *wrong]],
        [target("false yes", "none", 0), target("false no", "none", 0), target("unknown", "at most 2%", judged * 0.02)],
    )
