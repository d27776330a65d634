"""A day's work in minutes: no wrong verdict, no leaked task, and memory that stays level."""

import asyncio
import gc
import sys
import tempfile
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import psutil

from reticle_cdp.browser.tab import Tab
from reticle_cdp.demo.server import serving
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings

from ..app import bench_app, save_claim
from ..chromium import DEADLINE, Cdp, chromium, connected
from ..findings import Findings, Target
from ..measuring import scaled

ACTIONS, TABS, LINES, IDLE_TABS = 10_000, 500, 1_000_000, 100
MOST_LINES_A_FLOOD = 5000
MIX = ("Save",) * 7 + ("Twice", "Fail", "Throw")
FLOODS = ("Flood", "Flood with an error")
HEALTHY = ("Save", "Flood")
METHOD = """One dispatcher, attached to one browser, with the idle tabs open throughout. The work is split into ten
equal parts. Three actions in ten have a bug (a double POST, a 500, a rejection), and every other flood of console lines
begins with an error, so each verdict has a known right answer; a late correction counts as wrong. Each tab is opened
from outside, proves one click and is closed. After each part, garbage is collected and the process is measured. It also
holds the page's small server. It takes about 25 minutes."""


class Soak:
    def __init__(self, reticle: Dispatcher, person: Cdp, origin: str, lines: int) -> None:
        self.reticle, self.person, self.page = reticle, person, f"{origin}/soak.html?lines={lines}"
        self.done, self.clicks, self.wrong = Counter(), Counter(), []

    async def open(self) -> tuple[str, str]:
        """Open a tab as a person would, and give its target and its session."""
        self.done["opened"] += 1
        url = f"{self.page}&tab={self.done['opened']}"
        target = (await self.person.call("Target.createTarget", url=url))["targetId"]
        async with asyncio.timeout(DEADLINE):
            while True:
                for session in (await self.reticle.call("reticle_session", {"action": "list"}))["sessions"]:
                    if (session["url"], session["title"]) == (url, "Soak"):
                        return target, session["sessionId"]
                await asyncio.sleep(0.02)

    async def click(self, session: str, button: str) -> None:
        self.clicks[session] += 1
        self.done["actions"] += 1
        action = {"sessionId": session, "action": "click", "target": {"role": "button", "name": button}}
        claim = {"until": save_claim(f"Saved {self.clicks[session]}."), "timeout_ms": 30_000}
        result = await self.reticle.call("reticle_act_and_wait", action | claim)
        if result["verified"] != ("yes" if button in HEALTHY else "no") or "revised" in result:
            self.done["wrong"] += 1
            self.wrong = [*self.wrong, {"button": button, "result": result}][:20]

    async def visit(self) -> None:
        target, session = await self.open()
        await self.click(session, "Save")
        await self.person.call("Target.closeTarget", targetId=target)
        del self.clicks[session]
        self.done["tabs"] += 1


async def _level() -> dict:
    # Tasks that tidy up after the last action are given time to end. A leaked one never does.
    await asyncio.sleep(2)
    gc.collect()
    tasks = Counter(task.get_coro().__qualname__ for task in asyncio.all_tasks())
    return {
        # The page's server has a task for each connection that the browser keeps open.
        "tasks": {name: count for name, count in tasks.items() if not name.startswith("RequestHandler")},
        "tabObjects": sum(type(thing) is Tab for thing in gc.get_objects()),
        "megabytes": psutil.Process().memory_info().rss / 1e6,
    }


async def measure(scale: float) -> dict:
    actions, tabs, lines = (scaled(count // 10, scale) for count in (ACTIONS, TABS, LINES))
    floods = max(len(FLOODS), -(-lines // MOST_LINES_A_FLOOD))
    lines_a_flood, idle, levels = -(-lines // floods), scaled(IDLE_TABS, scale), []
    with tempfile.TemporaryDirectory() as project:
        async with (
            serving(bench_app()) as origin,
            chromium() as endpoint,
            connected(endpoint) as person,
            Dispatcher(Settings(cdp=endpoint, project=Path(project))) as reticle,
        ):
            soak = Soak(reticle, person, origin, lines_a_flood)
            for _ in range(idle):
                await soak.open()
            target, session = await soak.open()
            await reticle.call("reticle_navigate", {"sessionId": session, "reload": True})
            for _ in range(10):
                for _ in range(tabs):
                    await soak.visit()
                await person.call("Target.activateTarget", targetId=target)
                for button in (*islice(cycle(MIX), actions), *islice(cycle(FLOODS), floods)):
                    await soak.click(session, button)
                soak.done["lines"] += floods * lines_a_flood
                levels.append(await _level() | soak.done)
                print(
                    f"{len(levels)}/10: {levels[-1]['megabytes']:.0f} MB, {soak.done['wrong']} wrong", file=sys.stderr
                )
    return {"idle": idle, "levels": levels, "wrong": soak.wrong}


def present(figures: dict) -> Findings:
    levels = figures["levels"]
    first, last = levels[0], levels[-1]
    leaked = (Counter(last["tasks"]) - Counter(first["tasks"])).total()
    kept = last["tabObjects"] - first["tabObjects"]
    drift = max((level["megabytes"] / first["megabytes"] - 1 for level in levels), key=abs)
    wrong = last.get("wrong", 0)

    def row(part: int) -> tuple[str, ...]:
        level = levels[part - 1]
        counts = (level["actions"], level["tabs"], level["lines"], level.get("wrong", 0), sum(level["tasks"].values()))
        return (f"{part} of 10", *(f"{count:,}" for count in counts), f"{level['megabytes']:.1f}")

    header = (f"{figures['idle']} idle tabs", "Actions", "Tabs closed", "Console lines", "Wrong", "Tasks", "Memory MB")
    return Findings(
        "Soak",
        METHOD,
        [[header, *map(row, (1, 2, 4, 6, 8, 10))]],
        [
            Target("Soak: wrong verdicts", f"{wrong} in {last['actions']:,}", "none", wrong == 0),
            Target("Soak: leaks", f"{leaked} tasks, {max(kept, 0)} closed tabs", "none", leaked == 0 and kept <= 0),
            Target("Soak: memory against the first tenth", f"{drift:+.1%} at worst", "within 20%", abs(drift) <= 0.2),
        ],
    )
