"""What a flood of timers costs a page while an action is being proved."""

from reticle_cdp.demo.server import serving

from ..app import SAVE_BUTTON, bench_app
from ..chromium import Cdp, chromium, connected, dispatcher
from ..findings import US, Findings, medians, number, times, within
from ..measuring import in_turn, require, scaled

TIMERS, ROUNDS = 20_000, 25
ALONE = "Nothing attached"
METHOD = f"""A click sets {TIMERS:,} timers, and the page says when the last has run. Shown is the CPU time of its
main thread, by the browser's own count, from before the click until we have proved it. The other browser has only that
count turned on."""


async def _cpu_ms(cdp: Cdp) -> float:
    metrics = (await cdp.call("Performance.getMetrics"))["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime") * 1000


async def measure(scale: float) -> dict:
    samples = {US: [], ALONE: []}
    async with serving(bench_app()) as origin:
        url = f"{origin}/timers.html?count={TIMERS}"
        async with (
            chromium(url) as ours,
            chromium(url) as other,
            dispatcher(ours) as reticle,
            connected(ours) as watched,
            connected(other) as alone,
        ):
            for cdp in (watched, alone):
                await cdp.attach()
                await cdp.call("Performance.enable", timeDomain="threadTicks")
            await reticle.call("reticle_look", {})
            click = {"target": SAVE_BUTTON, "action": "click", "until": {"kind": "text", "contains": "Done"}}
            for name in in_turn(list(samples), scaled(ROUNDS, scale)):
                cdp = watched if name == US else alone
                await (reticle.call("reticle_navigate", {"url": url}) if name == US else cdp.load(url))
                before = await _cpu_ms(cdp)
                if name == US:
                    result = await reticle.call("reticle_act_and_wait", click | {"timeout_ms": 30_000})
                    require(result["verified"] == "yes", result)
                else:
                    await cdp.evaluate("flood()")
                samples[name].append(await _cpu_ms(cdp) - before)
    return {"ms": samples}


def present(figures: dict) -> Findings:
    typical = medians(figures["ms"])
    rows = [(name, number(ms), times(ms / typical[ALONE])) for name, ms in typical.items()]
    header = (f"{len(figures['ms'][US])} rounds", "Median CPU ms", "Against nothing attached")
    return Findings("A flood of timers", METHOD, [[header, *rows]], [within(f"{TIMERS:,} timers", typical, [ALONE], 2)])
