"""Whether an edit has reached the page, from what real dev servers say."""

from pathlib import Path

import pytest

from reticle_cdp.browser.development.built_sources import Built
from reticle_cdp.browser.development.dev_servers import HotUpdates
from reticle_cdp.engine.proving.hot_edits import Delivery, delivery_of
from reticle_cdp.workspace.edits import Edit

LOADED, SAVED = 10, 100
BUILDING = '{"type":"building"}'
BUILT = '{"type":"built","hash":"1","errors":[],"warnings":[]}'
FAILED = '{"type":"built","hash":"6","errors":[{"message":"Expected"}]}'
REFRESH = '{"type":"serverComponentChanges","hmrVersion":"1"}'
PAGE, SERVER, PERHAPS = Built.INTO_PAGE, Built.ON_SERVER, Built.PERHAPS
SETTLED, AWAITED, MISSED, BROKEN = Delivery


def after(seconds, built, said=(), connected=LOADED, changed=True, lost_at=0):
    server = HotUpdates(connected={"socket": connected} if connected else {}, lost_at=lost_at)
    for message in said:
        server.hear(message, SAVED + 0.05)
    return delivery_of(Edit(Path("a.js"), "a.js", SAVED, SAVED * changed), built, None, server, LOADED, SAVED + seconds)


@pytest.mark.parametrize(
    ("seconds", "built", "said", "expected"),
    [
        (0, Built.NO, [BUILDING], SETTLED),
        (0.1, SERVER, [REFRESH], SETTLED),
        (0.1, SERVER, [BUILT], AWAITED),
        (1.1, SERVER, [BUILT], SETTLED),
        (1.1, SERVER, [], AWAITED),
        (3, SERVER, [], SETTLED),
        (1.1, PERHAPS, [], SETTLED),
        (3, PAGE, [], AWAITED),
        (6, PAGE, [], MISSED),
        (20, PAGE, [BUILDING], AWAITED),
        (20, PAGE, ['{"type":"invalid"}'], AWAITED),
        (20, PAGE, ['{"name":"","action":"building"}'], AWAITED),
        (0.1, PAGE, [BUILDING, FAILED], BROKEN),
        (0.1, PAGE, ['{"type":"invalid"}', '{"type":"errors","data":[]}'], BROKEN),
    ],
)
def test_with_a_live_channel(seconds, built, said, expected):
    assert after(seconds, built, said) is expected


@pytest.mark.parametrize(("built", "expected"), [(PAGE, MISSED), (SERVER, MISSED), (PERHAPS, SETTLED)])
def test_with_a_channel_that_was_dead_at_the_time(built, expected):
    assert after(1.1, built, connected=None) is expected
    assert after(9, built, [REFRESH], connected=SAVED + 5) is expected


@pytest.mark.parametrize(
    ("lost_at", "soon", "later"),
    [(SAVED - 0.001, SETTLED, SETTLED), (SAVED + 0.001, AWAITED, MISSED), (SAVED + 3, SETTLED, SETTLED)],
    ids=["before it", "just after it", "long after it"],
)
def test_only_a_channel_that_ends_just_after_an_edit_means_a_restart(lost_at, soon, later):
    assert [after(seconds, PERHAPS, connected=None, lost_at=lost_at) for seconds in (4, 6)] == [soon, later]


@pytest.mark.parametrize("built", Built)
@pytest.mark.parametrize("connected", [LOADED, None])
def test_a_save_with_no_change_costs_one_short_wait(built, connected):
    assert after(1.1, built, connected=connected, changed=False) is SETTLED
