"""A bug of ours, where no call is waiting to be told, makes the verdict `unknown`."""

import pytest

from reticle_cdp.devtools import Network
from reticle_cdp.devtools.base import Event
from reticle_cdp.page.bridge import PageCall

SAVED = {"kind": "text", "contains": "Saved"}


class ChangedEvent(Event):
    METHOD = "Network.dataReceived"
    field_that_the_browser_dropped: str


def raising_listener(tab, main):
    def listener(session, event: Network.ResponseReceived):
        raise KeyError

    return listener


def undecodable_event(tab, main):
    def listener(session, event: ChangedEvent):
        return event.field_that_the_browser_dropped

    return listener


def throwing_page_call(tab, main):
    def listener(session, event: Network.RequestWillBeSent):
        PageCall[[], None]("noSuchFunction").notify(main)

    return listener


def bug_on_the_browsers_session(tab, main):
    def listener(session, event: Network.RequestWillBeSent):
        tab.connection.root.listener(tab.connection.root, "Target.targetDestroyed", b"{}")

    return listener


@pytest.mark.parametrize("bug", [raising_listener, undecodable_event, throwing_page_call, bug_on_the_browsers_session])
def test_it_spoils_its_own_window_and_no_later_one(reticle, site, bug):
    reticle.navigate(url=site.page(click="await (await fetch('/api/a?body=hello')).text(); say('Saved')"))
    [tab] = reticle.dispatcher.services.browser.sessions()
    with tab.listen(bug(tab, reticle.wait_on(tab.main_frame.document.main()))):
        spoilt = reticle.click(until=SAVED, timeout_ms=20_000)
    assert spoilt["verified"] == "unknown" and tab.journal.last_bug
    reticle.navigate(reload=True)
    assert reticle.click(until=SAVED, timeout_ms=20_000)["verified"] == "yes"
