"""The proved click as shell commands, and the stop hook."""

import asyncio
import sys
from functools import partial

from reticle_cdp.demo.server import serving

from ..app import bench_app
from ..contenders import lined_up
from ..contenders.shell import AgentBrowser, AgentBrowserBatch, PlaywrightCli, ReticleShell, output_of
from ..findings import TIMING_HEADER, US, Bars, Findings, medians, number, timing, within
from ..measuring import count_tokens, in_turn, scaled, timed
from .click import CLICKS_A_LOAD, REST_SECONDS

LOADS = 5
KINDS = (ReticleShell, AgentBrowser, AgentBrowserBatch, PlaywrightCli)
HOOK, FLOOR = "Our stop hook", "Python, doing nothing"
METHOD = """The same click and the same proof, by commands. Each command is a new process that talks to a daemon which
is already attached. The first click is a warm-up. Tokens are those printed for the first click after a load.

- **reticle-cdp** is one `reticle-cdp click Save --until CLAIM`.
- **agent-browser** takes `click`, `wait --text`, `network requests`, `console` and `errors`. It runs as the native
  binary, without its Node wrapper. **Batch** gives it the same five in one process.
- **Playwright CLI** takes `click`, a `run-code` that waits for the text, `requests` and `console`, with settling off.
- **Our stop hook** is `reticle-cdp hook stop` in a small repository with one edited file, which the click has proved.
- **Python, doing nothing** is the floor of any command of ours. The rest is importing the standard library's
  argument parser, JSON, paths and sockets, and then the click itself, or the hook's `git status`."""


async def measure(scale: float) -> dict:
    async with serving(bench_app()) as origin, lined_up(KINDS, f"{origin}/save.html") as everyone:
        ours = everyone[0]
        others = {
            HOOK: ours.pass_stop_hook,
            FLOOR: partial(output_of, sys.executable, "-c", "", cwd=ours.folder, env={}),
        }
        samples, first = {name: [] for name in (*(kind.name for kind in KINDS), *others)}, {}
        for load in range(scaled(LOADS, scale)):
            for shell in everyone:
                await shell.load(f"{origin}/save.html?load={load}")
                await shell.find("Save")
                shell.printed.clear()
            for nth in range(1, CLICKS_A_LOAD + 1):
                for shell in in_turn(everyone):
                    await asyncio.sleep(REST_SECONDS)
                    samples[shell.name].append(await timed(shell.prove_save(nth)))
                if nth == 1:
                    first = {shell.name: list(shell.printed) for shell in everyone}
                for name, work in others.items():
                    await asyncio.sleep(REST_SECONDS)
                    samples[name].append(await timed(work()))
    return {
        "ms": {name: times[1:] for name, times in samples.items()},
        "commands": {name: len(printed) for name, printed in first.items()},
        "read": count_tokens({name: "".join(printed) for name, printed in first.items()}),
    }


def present(figures: dict) -> Findings:
    ms, commands, read = figures["ms"], figures["commands"], figures["read"]
    typical, peer = medians(ms), [AgentBrowser.name]

    def row(name: str) -> tuple[str, ...]:
        costs = (number(commands[name]), number(read[name])) if name in commands else ("", "")
        return (name, *timing(ms, name), *costs)

    return Findings(
        "From the shell",
        METHOD,
        [[(f"{len(ms[US])} runs each", *TIMING_HEADER, "Commands", "Tokens"), *map(row, ms)]],
        [
            within("Click and prove from the shell, against five commands", typical, peer, 2.5),
            within("The stop hook, against the same five", typical | {US: typical[HOOK]}, peer, 2.5),
        ],
        [Bars("Click and prove from the shell", "ms", {name: typical[name] for name in commands})],
    )
