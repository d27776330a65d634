"""What following a server's log costs a click, and what a flood of lines does to memory."""

import asyncio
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

from ..app import bench_app
from ..chromium import DEADLINE
from ..contenders import Reticle, lined_up
from ..findings import Findings, Target, medians, number, times
from ..install import HOME
from ..measuring import in_turn, scaled, timed

LINES_A_SECOND, SECONDS, PARTS = 10_000, 60, 6
LOADS, CLICKS_A_LOAD = 20, 10
REST_SECONDS = 0.03
NO_LOG, QUIET, BUSY = "No log", "A quiet log", f"{LINES_A_SECOND:,} lines a second"
METHOD = f"""A program prints {LINES_A_SECOND:,} lines a second under `reticle-cdp dev` throughout, so every case shares
the machine with it. *Clicks:* three daemons, each with its own project and browser, take turns to prove the click of
the first section over MCP. One load is a warm-up. Only one daemon follows that program's log. *Memory:* that one then
runs on, with no calls. The program prints one stack trace after the first of {PARTS} equal parts, and we look for it
after the last. Memory is the resident size after each part."""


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


def _on_project(case: str, project: Path) -> type[Reticle]:
    class OnProject(Reticle):
        name = case

        def command(self, endpoint):
            return [*super().command(endpoint), f"--project={project}"]

    return OnProject


async def _clicks(everyone: list[Reticle], url: str, scale: float) -> dict[str, list[float]]:
    samples = {contender.name: [] for contender in everyone}
    for _ in range(1 + scaled(LOADS, scale)):
        for contender in everyone:
            await contender.load(url)
        for nth in range(1, CLICKS_A_LOAD + 1):
            for contender in in_turn(everyone):
                await asyncio.sleep(REST_SECONDS)
                samples[contender.name].append(await timed(contender.prove_save(nth)))
    return {name: ms[CLICKS_A_LOAD:] for name, ms in samples.items()}


async def _latest_line(reticle: Reticle) -> int:
    logs = (await reticle.ask("observe", action="server", level="info", limit=2))["logs"]
    return int(re.search(r"/orders/(\d+)", logs[0]["text"])[1])


async def _flood(reticle: Reticle, dev: asyncio.subprocess.Process, seconds: float) -> dict:
    first, began, daemon, wrapper = await _latest_line(reticle), time.monotonic(), [], []
    for part in range(PARTS):
        await asyncio.sleep(seconds / PARTS)
        if part == 0:
            dev.stdin.write(b"\n")
        daemon.append(reticle.resident_megabytes())
        wrapper.append(psutil.Process(dev.pid).memory_info().rss / 1e6)
    lines, took = await _latest_line(reticle) - first, time.monotonic() - began
    errors = (await reticle.ask("observe", action="server", level="error"))["logs"]
    found = [error.get("source") for error in errors if error["text"].endswith("KeyError: 'price'")]
    figures = {"seconds": took, "lines": lines, "errors": len(errors), "found": found}
    return figures | {"daemon": daemon, "wrapper": wrapper}


async def measure(scale: float) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        projects = _projects(Path(folder))
        kinds = [_on_project(case, project) for case, project in projects.items()]
        async with (
            serving(bench_app()) as origin,
            _flooding(projects[BUSY]) as dev,
            lined_up(kinds, f"{origin}/save.html") as everyone,
        ):
            ms = await _clicks(everyone, f"{origin}/save.html", scale)
            return {"ms": ms} | await _flood(everyone[-1], dev, SECONDS * scale)


def present(figures: dict) -> Findings:
    typical, found = medians(figures["ms"]), figures["found"]
    ratios = {name: ms / typical[NO_LOG] for name, ms in typical.items()}
    memory = {"Daemon and shim": figures["daemon"], "`reticle-cdp dev`": figures["wrapper"]}
    growth = max(max(levels) / levels[0] - 1 for levels in memory.values())
    flood = f"{figures['lines']:,} lines in {figures['seconds']:.0f} s; MB after part"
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
