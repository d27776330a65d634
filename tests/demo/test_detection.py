"""Our verdict on every bug of the demo shop, and on each healthy twin."""

import asyncio

import pytest

from bench.corpus import BUGGY, HEALTHY, our_verdicts
from reticle_cdp.demo.server import serving, shop_app
from reticle_cdp.dispatch import Dispatcher
from reticle_cdp.model.daemon.settings import Settings

# Where the verdict rule itself stops short of `no`: an open request, and a timer beyond the horizon.
LIMITS = {
    "order-hangs (checkout)": "window_closed_early",
    "duplicate-after-2s (checkout)": "proved",
}


@pytest.fixture
def judge(chromium, project):
    async def play(cases, timeout_ms):
        async with serving(shop_app()) as origin, Dispatcher(Settings(cdp=chromium.url, project=project)) as reticle:
            results = await our_verdicts(reticle, origin, cases, timeout_ms)
        return {case.name: result for case, result in zip(cases, results, strict=True)}

    return lambda cases, timeout_ms: asyncio.run(play(cases, timeout_ms))


def test_every_bug_is_caught_but_for_the_stated_limits(judge):
    found = judge(BUGGY, 4000)
    assert {name: result["verifiedReason"] for name, result in found.items() if result["verified"] != "no"} == LIMITS
    late = found["duplicate-after-2s (checkout)"]
    assert 2000 in late["honesty"]["pendingTimers"] and [one["now"] for one in late["revised"]] == ["no"]


def test_every_healthy_twin_passes(judge):
    found = judge(HEALTHY, 30_000)
    assert {name: result["because"] for name, result in found.items() if result["verified"] != "yes"} == {}
    assert [name for name, result in found.items() if result.get("revised")] == []
