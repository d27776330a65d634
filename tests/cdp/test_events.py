"""How events reach their listeners, with no browser."""

import pytest
from msgspec import Raw

from reticle_cdp.cdp.connection import Session
from reticle_cdp.cdp.events import Listeners
from reticle_cdp.devtools import Page

STARTED, STOPPED = Page.FrameStartedLoading.METHOD, Page.FrameStoppedLoading.METHOD


class Bench:
    def __init__(self):
        self.listeners, self.session, self.heard, self.bugs = Listeners(), Session(None, "s"), [], []
        self.session.on_bug = lambda: self.bugs.append(True)

    def hear(self, session, event: Page.FrameStartedLoading | Page.FrameStoppedLoading):
        self.heard.append(type(event).METHOD)

    def emit(self, method, params=b'{"frameId": "f"}'):
        self.listeners.dispatch(self.session, method, Raw(params))


@pytest.fixture
def bench():
    return Bench()


def test_a_listener_hears_what_it_is_annotated_with_until_it_is_cancelled(bench):
    with bench.listeners.add(bench.hear):
        for method in (STARTED, "Page.frameResized", STOPPED):
            bench.emit(method)
    bench.emit(STARTED, b"never decoded, since nobody listens")
    assert bench.heard == [STARTED, STOPPED] and not bench.bugs


def test_a_listener_may_cancel_itself_and_raise_without_harming_the_next(bench):
    def once(session, event: Page.FrameStartedLoading):
        subscription.cancel()
        raise KeyError

    subscription = bench.listeners.add(once)
    bench.listeners.add(bench.hear)
    bench.emit(STARTED)
    bench.emit(STARTED)
    assert bench.heard == [STARTED, STARTED] and len(bench.bugs) == 1


def test_an_event_that_does_not_decode_is_reported(bench):
    bench.listeners.add(bench.hear)
    bench.emit(STARTED, b"[]")
    assert not bench.heard and len(bench.bugs) == 1
