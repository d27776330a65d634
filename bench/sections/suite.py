"""Sixteen journeys behind a login, by `reticle-cdp verify` and by Playwright Test."""

import json
import tempfile
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

from aiohttp import web

from reticle_cdp.demo.server import serving
from reticle_cdp.model.daemon.settings import Settings

from ..app import SAVE_BUTTON, bench_app, save_claim
from ..chromium import chromium, connected
from ..contenders.servers import node_command
from ..contenders.shell import OUR_COMMAND, output_of
from ..corpus import in_lanes
from ..findings import TIMING_HEADER, US, Bars, Findings, faster, medians, timing
from ..install import HOME
from ..machine import at_rest
from ..measuring import in_turn, require, scaled, timed

ROUNDS, WORKERS = 5, Settings.max_contexts
TITLES = [f"note-{n}" for n in range(1, 17)]
PEER, FLOOR = "Playwright Test", "Bare CDP, loads alone"
SIGN_IN = "/sign-in.html"
METHOD = f"""{len(TITLES)} journeys behind a login, each in a fresh context and {WORKERS} at a time. Each loads a form,
fills it, saves it, and checks one successful POST, the text and a clean console. The clock covers the whole command,
from the start of its process, on browsers that are already running. The first round is left out.

- **reticle-cdp** is `reticle-cdp verify` on saved flows. Each `needs` a sign-in flow, which runs once, within our time.
- **Playwright Test** starts from a `storageState` file that was saved beforehand. Each of its workers has a browser of
  its own, as is its habit.
- **Bare CDP** is the floor: it opens as many contexts, loads a page in each and does nothing there. That is Chromium
  making a profile, a window and a renderer for each flow, which both suites must pay for.

Most of a suite is Chromium's work. In one round on a loaded machine, the browsers took 15.6 s of CPU for us, 14.4 s for
Playwright Test and 7.3 s for the bare loads. Our own process took 2.5 s, and Playwright's 9.8 s. So where cores are the
limit, even a runner that cost nothing would be only about 1.6 times as fast as Playwright Test."""


def _app_behind_login(saved: list[str]) -> web.Application:
    @web.middleware
    async def gate(request: web.Request, handler) -> web.StreamResponse:
        if request.path == "/session":
            return web.Response(status=303, headers={"location": "/form.html", "set-cookie": "user=ada; HttpOnly"})
        if request.path != SIGN_IN and request.cookies.get("user") != "ada":
            raise web.HTTPSeeOther(SIGN_IN)
        if request.path == "/api/save":
            saved.append((await request.json())["title"])
        return await handler(request)

    app = bench_app()
    app.middlewares.append(gate)
    return app


def _form_flow(name: str, path: str, label: str, button: dict, claim: dict) -> dict:
    def step(query: dict, action: str, **more: object) -> dict:
        return {"tool": "reticle_act", "anchor": {"kind": "query", "query": query}, "action": action, **more}

    steps = [step({"label": label}, "fill", args={"value": name}), step(button, "click", expect=claim)]
    return {"version": 4, "name": name, "startPath": path, "steps": steps}


def _save_flows(project: Path) -> None:
    button, signed_in = {"role": "button", "name": "Sign in"}, {"kind": "text", "contains": "Not saved"}
    note = partial(_form_flow, path="/form.html", label="Title", button=SAVE_BUTTON, claim=save_claim("Saved."))
    flows = [_form_flow("sign-in", SIGN_IN, "Name", button, signed_in)]
    flows += [note(title) | {"needs": "sign-in"} for title in TITLES]
    (folder := project / ".reticle" / "flows").mkdir(parents=True)
    for flow in flows:
        (folder / f"{flow['name']}.json").write_text(json.dumps(flow))


async def measure(scale: float) -> dict:
    saved = []
    async with serving(_app_behind_login(saved)) as origin, AsyncExitStack() as stack:
        project = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="reticle-cdp-bench-")))
        _save_flows(project)
        ours, bare, *theirs = [await stack.enter_async_context(chromium()) for _ in range(2 + WORKERS)]
        lanes = [await stack.enter_async_context(connected(bare)) for _ in range(WORKERS)]
        cookie = {"name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/", "httpOnly": True}
        (login := project / "login.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
        given = {"origin": origin, "endpoints": theirs, "titles": TITLES, "login": login, "output": project / "out"}
        run = partial(output_of, cwd=project, env={"BENCH_SUITE": json.dumps(given, default=str)})
        playwright = node_command("@playwright/test", "playwright")
        suites = {
            US: partial(run, OUR_COMMAND, "verify", origin, f"--cdp={ours}", f"--parallel={WORKERS}"),
            PEER: partial(run, *playwright, "test", f"--config={HOME / 'playwright_test'}"),
            FLOOR: partial(in_lanes, lambda cdp, _: cdp.visit_afresh(origin + SIGN_IN), lanes, TITLES),
        }
        samples = {name: [] for name in suites}
        for name in in_turn(list(suites), 1 + scaled(ROUNDS, scale)):
            saved.clear()
            await at_rest()
            samples[name].append(await timed(suites[name]()))
            require(name == FLOOR or sorted(saved) == sorted(TITLES), f"{name} saved {saved}")
    return {name: times[1:] for name, times in samples.items()}


def present(ms: dict) -> Findings:
    title = f"A suite of {len(TITLES)} flows"
    return Findings(
        title,
        METHOD,
        [[(f"{len(ms[US])} runs each", *TIMING_HEADER), *((name, *timing(ms, name)) for name in ms)]],
        [faster(f"{title} behind a login", medians(ms), [PEER], 2)],
        [Bars(title, "ms", medians(ms))],
    )
