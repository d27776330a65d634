"""One healthy checkout, then four that look the same on screen, each with its real verdict."""

import asyncio
import runpy
import sqlite3
import tempfile
import time
import traceback
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..dispatch import Dispatcher
from ..model.daemon.settings import Settings
from ..model.support.printing import printable
from ..model.wire import Json
from .catalogue import BUGS, HEALTHY
from .journeys import CHECKOUT
from .server import Handler, serving, shop_app

READING_SECONDS = 2.5
# A verdict comes as soon as the click's work is done. Only a machine that is very busy needs this long.
TIMEOUT_MS = 20_000
CRASHING = "toast-over-500"
_COLOURS = {"yes": "green", "no": "red"}


@dataclass(frozen=True)
class Scene:
    variant: str
    title: str
    right: str
    faults: bool = False


SCENES = (
    Scene(HEALTHY, "A healthy checkout", "yes"),
    *(Scene(name, BUGS[name].story, "no") for name in (CRASHING, "double-submit", "swallowed-error")),
    Scene("status-never-checked", "A checkout that works, tried with faults: true", "no", faults=True),
)


async def give_tour(settings: Settings, console: Console) -> bool:
    """Whether every verdict was the right one."""
    with tempfile.TemporaryDirectory(prefix="reticle-cdp-demo-") as project:
        async with (
            serving(_logging_shop(Path(project))) as origin,
            Dispatcher(replace(settings, project=Path(project))) as reticle,
        ):
            await reticle.services.browser.connect(may_launch=True)
            console.print(f'Clicking "Place order" in {len(SCENES)} versions of one shop. Each says "Order confirmed".')
            console.print("The claim: one successful POST /api/orders, that text, and no console error.\n")
            wrong = 0
            for scene in SCENES:
                result, seconds = await _play(reticle, origin, scene, settings.headed)
                wrong += result.get("verified") != scene.right
                console.print(_scene_table(scene, result, seconds), "")
                await asyncio.sleep(READING_SECONDS * settings.headed)
            await reticle.call("reticle_session", {"action": "end", "summary": "one healthy checkout, four bugs"})
            await asyncio.sleep(READING_SECONDS * settings.headed)
    if wrong:
        console.print(f"{wrong} of {len(SCENES)} verdicts were not the right ones.", style="bold red")
    else:
        console.print(f"All {len(SCENES)} verdicts are right.", style="bold")
        console.print("Next, in your project: `reticle-cdp init`, then `reticle-cdp open URL`.")
    return not wrong


def _logging_shop(project: Path) -> web.Application:
    """The shop as a project would have it: its 500 comes of a real exception, which only its log shows."""
    (project / ".reticle").mkdir()
    (project / ".reticle/config.json").write_text('{"serverLogs": ["server.log"]}')
    (project / "orders.py").write_bytes((files(__package__) / "orders.py").read_bytes())
    save_order = runpy.run_path(str(project / "orders.py"))["save_order"]

    @web.middleware
    async def crash(request: web.Request, handler: Handler) -> web.StreamResponse:
        if (request.path, request.headers.get("x-variant")) == ("/api/orders", CRASHING):
            try:
                save_order((await request.json())["total"])
            except sqlite3.Error:
                (project / "server.log").write_text(traceback.format_exc(), encoding="utf-8")
                raise web.HTTPInternalServerError(text="Internal Server Error") from None
        return await handler(request)

    app = shop_app()
    app.middlewares.insert(0, crash)
    return app


async def _play(reticle: Dispatcher, origin: str, scene: Scene, headed: bool) -> tuple[Json, float]:
    await reticle.call("reticle_navigate", {"url": f"{origin}{CHECKOUT.path}?variant={scene.variant}"})
    await reticle.call(
        "reticle_act", {"target": CHECKOUT.action["target"], "action": "hover", "timeout_ms": TIMEOUT_MS}
    )
    await _narrate(reticle, f"{scene.title}. I expect one successful POST, a confirmation and no error.", headed)
    began = time.perf_counter()
    proving = {"until": CHECKOUT.until, "faults": scene.faults, "timeout_ms": TIMEOUT_MS}
    result = await reticle.call("reticle_act_and_wait", CHECKOUT.action | proving)
    return result, time.perf_counter() - began


async def _narrate(reticle: Dispatcher, text: str, headed: bool) -> None:
    if headed:
        await reticle.call("reticle_session", {"action": "narrate", "text": text})
        await asyncio.sleep(READING_SECONDS)


def _trial_line(trial: Json) -> str:
    return f"{trial['fault']}: {trial['outcome']}" + (f', with "{trial["notice"]}"' if "notice" in trial else "")


def _scene_table(scene: Scene, result: Json, seconds: float) -> Table:
    # With no verdict, the person has paused or ended the session from the panel.
    verified, summary = result.get("verified", "stopped"), result.get("summary", {})
    table = Table.grid(padding=(0, 2))
    table.add_column(justify="right", style="dim", min_width=9, no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row(
        Text(f" {verified} ", style=f"not dim bold reverse {_COLOURS.get(verified, 'yellow')}"),
        Text.assemble((scene.title, "bold"), (f"  {seconds * 1000:.0f} ms", "dim")),
    )
    rows = {
        "because": [result.get("because", "The session was stopped from the panel.")],
        "network": summary.get("requests", []),
        "faults": list(map(_trial_line, result.get("faults", []))),
        "console": summary.get("consoleErrors", []),
        "server": [error["text"] for error in summary.get("serverErrors", [])],
        "source": [result["source"]] if "source" in result else [],
        "WRONG": [] if verified == scene.right else [f"The right verdict is {scene.right}."],
    }
    for label, lines in rows.items():
        if lines:
            table.add_row(label, Text("\n".join(map(printable, lines))))
    return table
