"""What following a server's log costs a click, and what a flood of lines does to memory."""

import asyncio
import gc
import re
import shutil
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil

from reticle_cdp.demo.server import serving
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings

from ..app import SAVE_BUTTON, bench_app, save_claim
from ..chromium import DEADLINE, chromium
from ..findings import Findings, Target, medians, number, times
from ..install import HOME
from ..measuring import in_turn, require, scaled, timed

LINES_A_SECOND, SECONDS, PARTS = 10_000, 60, 6
ROUNDS, WARM_UPS, CLICKS = 10, 3, 10
REST_SECONDS = 0.03
NO_LOG, QUIET, BUSY = "No log", "A quiet log", f"{LINES_A_SECOND:,} lines a second"
METHOD = f"""A program prints {LINES_A_SECOND:,} lines a second under `reticle-cdp dev` throughout, so every case shares
the machine with it. *Clicks:* dispatchers on three projects take turns to prove the click of the first section,
{CLICKS} times after {WARM_UPS} warm-ups. Only one of them follows that program's log. *Memory:* that one then runs on.
The program prints one stack trace after the first of {PARTS} equal parts, and we look for it after the last. Memory
is the resident size after each part."""


@asynccontextmanager
async def _flooding(project: Path) -> AsyncIterator[asyncio.subprocess.Process]:
    shutil.copy(HOME / "noisy_server.py", project)
    dev = [sys.executable, "-m", "reticle_cdp", "dev", "--project", str(project), "--"]
    command = [*dev, sys.executable, str(project / "noisy_server.py"), str(LINES_A_SECOND)]
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
    try:
        async with asyncio.timeout(DEADLINE):
            while not any(log.stat().st_size for log in project.glob(".reticle/server/*.log")):  # noqa: ASYNC110, ASYNC240
                await asyncio.sleep(0.05)
        yield process
    finally:
        process.terminate()
        await process.wait()


def _projects(folder: Path) -> dict[str, Path]:
    projects = {NO_LOG: folder / "none", QUIET: folder / "quiet", BUSY: folder / "busy"}
    for project in projects.values():
        (project / ".reticle").mkdir(parents=True)
    (projects[QUIET] / ".reticle/config.json").write_text('{"serverLogs": ["app.log"]}')
    (projects[QUIET] / "app.log").write_text("Listening\n")
    return projects


async def _clicks(reticle: Dispatcher, url: str) -> list[float]:
    async def click(nth: int) -> None:
        action = {"target": SAVE_BUTTON, "action": "click", "until": save_claim(f"Saved {nth}.")}
        result = await reticle.call("reticle_act_and_wait", action)
        require(result["verified"] == "yes", result)

    await reticle.call("reticle_navigate", {"url": url})
    samples = []
    for nth in range(1, WARM_UPS + CLICKS + 1):
        await asyncio.sleep(REST_SECONDS)
        samples.append(await timed(click(nth)))
    return samples[WARM_UPS:]


async def _latest_line(reticle: Dispatcher) -> int:
    logs = (await reticle.call("reticle_observe", {"action": "server", "level": "info", "limit": 2}))["logs"]
    return int(re.search(r"/orders/(\d+)", logs[0]["text"])[1])


async def _flood(reticle: Dispatcher, dev: asyncio.subprocess.Process, seconds: float) -> dict:
    first, began, cpu = await _latest_line(reticle), time.monotonic(), time.process_time()
    daemon, wrapper = [], []
    for part in range(PARTS):
        await asyncio.sleep(seconds / PARTS)
        if part == 0:
            dev.stdin.write(b"\n")
        gc.collect()
        daemon.append(psutil.Process().memory_info().rss / 1e6)
        wrapper.append(psutil.Process(dev.pid).memory_info().rss / 1e6)
    took, cpu, lines = time.monotonic() - began, time.process_time() - cpu, await _latest_line(reticle) - first
    errors = (await reticle.call("reticle_observe", {"action": "server", "level": "error"}))["logs"]
    found = [error.get("source") for error in errors if error["text"].endswith("KeyError: 'price'")]
    figures = {"seconds": took, "lines": lines, "cpu": cpu / took, "errors": len(errors), "found": found}
    return figures | {"daemon": daemon, "wrapper": wrapper}


async def measure(scale: float) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        projects = _projects(Path(folder))
        samples = {name: [] for name in projects}
        async with serving(bench_app()) as origin, _flooding(projects[BUSY]) as dev:
            url = f"{origin}/save.html"
            async with chromium(url) as endpoint:
                for name in in_turn(list(projects), scaled(ROUNDS, scale)):
                    async with Dispatcher(Settings(cdp=endpoint, project=projects[name])) as reticle:
                        samples[name] += await _clicks(reticle, url)
                async with Dispatcher(Settings(cdp=endpoint, project=projects[BUSY])) as reticle:
                    await reticle.call("reticle_navigate", {"url": url})
                    return {"ms": samples} | await _flood(reticle, dev, SECONDS * scale)


def present(figures: dict) -> Findings:
    typical, found = medians(figures["ms"]), figures["found"]
    ratios = {name: ms / typical[NO_LOG] for name, ms in typical.items()}
    memory = {"Daemon": figures["daemon"], "`reticle-cdp dev`": figures["wrapper"]}
    growth = max(max(levels) / levels[0] - 1 for levels in memory.values())
    flood = (
        f"{figures['lines']:,} lines in {figures['seconds']:.0f} s, at {figures['cpu']:.0%} of a core; MB after part"
    )
    return Findings(
        "A server's log",
        METHOD,
        [
            [
                (f"{len(figures['ms'][NO_LOG])} clicks each", "Median ms", "Against no log"),
                *((name, number(ms), times(ratios[name])) for name, ms in typical.items()),
            ],
            [(flood, *map(str, range(1, PARTS + 1))), *((name, *map(number, mb)) for name, mb in memory.items())],
        ],
        [
            Target(
                "A passing click with a log connected, against none",
                f"{times(ratios[QUIET])}; {times(ratios[BUSY])} in a flood",
                "no slower, within 5%",
                max(ratios.values()) <= 1.05,
            ),
            Target("Memory in a flood of server lines", f"{growth:+.1%} at worst", "within 5%", growth <= 0.05),
            Target(
                "The one error in that flood",
                f"{figures['errors']} reported, at {', '.join(map(str, found)) or 'no line'}",
                "found, with its line",
                figures["errors"] == len(found) == 1 and found[0] is not None,
            ),
        ],
    )
