"""A browser that is too old to give right verdicts is refused."""

import json
import subprocess
import sys
import threading
import time

import pytest
from websockets.sync.server import serve

from reticle_cdp import ReticleError
from reticle_cdp.cdp.versions import BrowserTooOld, require_supported
from reticle_cdp.dispatch import dispatcher
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    "names",
    [
        ("Chrome/{}.0.1.2",),
        ("HeadlessChrome/{}.0.1.2",),
        ("Edg/{}.0.1.2",),
        ("Brave/1.80.1", "Mozilla/5.0 Chrome/{}.0.0.0 Safari/537.36"),
        ("Chrome/{}.0.1.2", "Pretending to be Chrome/99.0 or Chrome/999.0"),
    ],
)
def test_the_oldest_version(names):
    require_supported(*(name.format(141) for name in names))
    with pytest.raises(BrowserTooOld, match=r"Chromium 140.*141.*Update"):
        require_supported(*(name.format(140) for name in names))


@pytest.fixture
def old_browser():
    asked = []

    def answer(socket):
        for command in map(json.loads, socket):
            asked.append(command["method"])
            socket.send(json.dumps({"id": command["id"], "result": {"product": "Chrome/131.0.1.2", "userAgent": ""}}))

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/socket", asked


def test_it_is_asked_again_only_by_a_call(old_browser, make_reticle, monkeypatch):
    url, asked = old_browser
    monkeypatch.setattr(dispatcher, "RECONNECT_SECONDS", 0.01)
    reticle = make_reticle(cdp=url)
    eventually(lambda: asked, "the first attempt")
    time.sleep(0.3)
    assert asked == ["Browser.getVersion"]
    with pytest.raises(ReticleError, match="Chromium 131"):
        reticle.navigate(url="http://127.0.0.1:1/")
    assert set(asked) == {"Browser.getVersion"}


def test_doctor_shows_it(old_browser):
    command = [sys.executable, "-m", "reticle_cdp", "doctor", "--cdp", old_browser[0]]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "FAIL  browser  The browser is Chromium 131" in done.stdout
