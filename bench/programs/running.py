"""Runs programs, several at once, and sets each verdict beside the server's log."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from reticle_cdp.demo.server import serving
from reticle_cdp.dispatch import Dispatcher

from ..corpus import in_lanes
from .generator import generate
from .server import Log, Server

TIMEOUT_MS = 15_000
WARM_UP_SECONDS = 1.2
"""How long the page is left alone before the click, as it would be while an agent thinks."""
LINK_LIMIT_MS = 1000
OUTCOMES = ("right", "false yes", "false no", "unknown", "void")


def outcome(verified: str, log: Log, ended_first: bool) -> str:
    """`void` is a program that broke its own terms: on a busy machine a link may take over a second."""
    if not log.ended.is_set() or log.longest_link_ms >= LINK_LIMIT_MS:
        return "void"
    if verified == "yes":
        # A pass that came before the last write was luck, even if that write was good.
        return "right" if log.healthy and ended_first else "false yes"
    if verified == "no":
        return "false no" if log.healthy else "right"
    return "unknown"


async def run_programs(reticle: Dispatcher, seeds: Sequence[int], lanes: int) -> list[dict]:
    server = Server()

    async def run(here: dict, seed: int) -> dict:
        program, log = generate(seed), server.logs[seed]
        await reticle.call("reticle_navigate", here | {"url": f"{origin}/program/{seed}"})
        await asyncio.sleep(WARM_UP_SECONDS)
        click = {"target": {"role": "button", "name": "Save"}, "action": "click", "until": program.claim}
        result = await reticle.call("reticle_act_and_wait", here | click)
        ended_first = log.ended.is_set()
        with suppress(TimeoutError):
            await asyncio.wait_for(log.ended.wait(), len(program.links) + 1)
        found = outcome(result["verified"], log, ended_first)
        return {"seed": seed, "ending": program.ending, "outcome": found, "because": result["because"]}

    async with serving(server.app) as origin:
        lease = {"action": "acquire", "url": f"{origin}/slow/data.txt?ms=0"}
        sessions = [{"sessionId": (await reticle.call("reticle_lease", lease))["sessionId"]} for _ in range(lanes)]
        try:
            return await in_lanes(run, [session | {"timeout_ms": TIMEOUT_MS} for session in sessions], seeds)
        finally:
            for session in sessions:
                await reticle.call("reticle_lease", session | {"action": "release"})
