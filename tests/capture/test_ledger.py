"""The ledger takes a request's events in any order that Chromium sends them."""

from itertools import count

import pytest

from reticle_cdp.capture.ledger import Ledger
from reticle_cdp.devtools import Network
from reticle_cdp.model.proof.events import Ending, Request


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(("line", "refused"), [("sid=abc; SameSite=None", "sid"), ("sid=; Max-Age=0", None)])
def test_a_refused_cookie_is_noted_whenever_its_event_comes(place, line, refused):
    ledger = Ledger(count(2).__next__, lambda: 0.0)
    request = Request(seq=1, id="7", method="POST", url="http://localhost:3000/login")
    blocked = [Network.BlockedSetCookieWithReason(cookie_line=line)]
    extra = Network.ResponseReceivedExtraInfo(request_id="7", blocked_cookies=blocked, headers={}, status_code=200)
    events = [lambda: ledger.begin(request, None, ""), lambda: ledger.end("7", Ending.FINISHED)]
    events.insert(place, lambda: ledger.note_status(extra))
    for event in events:
        event()
    assert [one.refused_cookie for one in ledger.since(0)] == [refused]
