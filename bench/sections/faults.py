"""What the fault trials of one write cost, against a plain replay of the way there."""

import json

from reticle_cdp.demo.server import serving

from ..app import SAVE_BUTTON, bench_app, save_claim
from ..chromium import chromium, dispatcher
from ..findings import TIMING_HEADER, US, Findings, Target, medians, timing, within
from ..machine import at_rest
from ..measuring import count_tokens, in_turn, require, scaled, timed

ROUNDS, MOST_TOKENS = 15, 150
REPLAY = "A plain replay"
METHOD = """A form is loaded and filled in, and its Save button sends one POST and handles each failure. Ours is that
click with `faults: true`: three trials and the real action. The replay is one `POST /verify` of a flow that loads,
fills and clicks, in a fresh context. The first round is left out. Tokens are those that `faults` adds to the answer."""
_TITLE, _TYPED = {"label": "Title"}, {"value": "Groceries"}
_CLICK = {"target": SAVE_BUTTON, "action": "click", "until": save_claim("Saved.")}
_STEPS = [
    {"tool": "reticle_act", "anchor": {"kind": "query", "query": _TITLE}, "action": "fill", "args": _TYPED},
    {"tool": "reticle_act", "anchor": {"kind": "query", "query": SAVE_BUTTON}, "action": "click"}
    | {"expect": _CLICK["until"]},
]


async def measure(scale: float) -> dict:
    samples, answer = {US: [], REPLAY: []}, {}
    async with (
        serving(bench_app()) as origin,
        chromium(origin + "/form.html") as endpoint,
        dispatcher(endpoint) as ours,
    ):
        flow = {"version": 3, "name": "save", "startPath": "/form.html", "steps": _STEPS}

        async def replay():
            run = (await ours.verify({"project": {"previewUrl": origin}, "flows": [flow]}))["run"]
            require(run["verdict"]["status"] == "pass", run)

        async def try_faults():
            answer.update(await ours.call("reticle_act_and_wait", _CLICK | {"faults": True}))
            require(answer["verified"] == "yes" and len(answer["faults"]) == 3, answer)

        for name in in_turn(list(samples), 1 + scaled(ROUNDS, scale)):
            await ours.call("reticle_navigate", {"url": origin + "/form.html"})
            await ours.call("reticle_act", {"target": _TITLE, "action": "fill", "args": _TYPED})
            await at_rest()
            samples[name].append(await timed(try_faults() if name == US else replay()))
    plain = {key: value for key, value in answer.items() if key != "faults"}
    texts = {name: json.dumps(one, separators=(",", ":")) for name, one in (("tried", answer), ("plain", plain))}
    tokens = count_tokens(texts)
    return {"ms": {name: times[1:] for name, times in samples.items()}, "tokens": tokens["tried"] - tokens["plain"]}


def present(figures: dict) -> Findings:
    ms, tokens = figures["ms"], figures["tokens"]
    return Findings(
        "Fault trials",
        METHOD,
        [[(f"{len(ms[US])} runs each", *TIMING_HEADER), *((name, *timing(ms, name)) for name in ms)]],
        [
            within("The fault trials of one write", medians(ms), [REPLAY], 4),
            Target(
                "Tokens that three handled trials add", str(tokens), f"at most {MOST_TOKENS}", tokens <= MOST_TOKENS
            ),
        ],
    )
