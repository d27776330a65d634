"""The server's side of a verdict, with a log that the test itself writes."""

import json
import threading
from urllib.parse import quote

import pytest

from reticle_cdp.engine import server
from tests.support.claims import SAVED, all_of, net
from tests.support.waiting import eventually

QUIET = {"kind": "server", "level": "error", "absent": True}
ERROR = {"text": "KeyError: 'price'", "source": "shop.py:2"}


@pytest.fixture
def printed(project):
    """Call it to print a line, or with nothing to print a trace."""
    (project / ".reticle").mkdir()
    (project / ".reticle/config.json").write_text('{"serverLogs": ["app.log"]}')
    (project / "shop.py").write_text("def total(order):\n    return order['price']\n")
    (project / "decoder.py").write_text("\n" * 9)
    trace = f"""Traceback (most recent call last):
  File "{project}/shop.py", line 2, in total
  File "/usr/lib/python3/json/decoder.py", line 3, in decode
KeyError: 'price'"""
    with (project / "app.log").open("w", buffering=1) as log:
        yield lambda text=trace: print(text, file=log)


def click_while(reticle, site, printing, until):
    """The server prints while it holds the request."""
    reticle.navigate(url=site.page(click="await post('save?hang=1'); say('Saved')"))
    click = {"target": {"role": "button", "name": "Save"}, "action": "click", "timeout_ms": 30_000}
    result = reticle.begin("reticle_act_and_wait", **click, **({"until": until} if until else {}))
    eventually(lambda: site.count("save"))
    printing()
    site.release()
    return result.result(60)


def test_a_swallowed_exception_is_advice_on_a_pass(printed, reticle, site):
    result = click_while(reticle, site, printed, SAVED)
    assert (result["verified"], result["summary"]["serverErrors"]) == ("yes", [ERROR])
    assert [(one["kind"], one["advisory"]) for one in result["contradictions"]] == [("server-error-logged", True)]
    failed = reticle.assert_(predicate=QUIET)
    assert (failed["verified"], failed["source"]) == ("no", "shop.py:2")
    expected = reticle.assert_(predicate={"kind": "server", "contains": "KeyError"})
    assert expected["verified"] == "yes" and "contradictions" not in expected


def test_an_error_that_is_printed_after_the_reply_is_waited_for(printed, reticle, site, monkeypatch):
    """It is printed only once the wait has begun."""
    waits = server.await_quiet

    async def print_late(*args, **options):
        threading.Timer(0, printed).start()
        await waits(*args, **options)

    monkeypatch.setattr(server, "await_quiet", print_late)
    monkeypatch.setattr(server, "QUIET", 20)
    monkeypatch.setattr(server, "LONGEST_WAIT", 20)
    reticle.navigate(url=site.page(click="await post('save?status=500'); say('Saved')"))
    result = reticle.click(until=SAVED, timeout_ms=30_000)
    assert (result["verified"], result["summary"]["serverErrors"], result["source"]) == ("no", [ERROR], "shop.py:2")


def test_a_pass_waits_for_nothing_and_an_earlier_error_is_not_its_own(printed, reticle, site, monkeypatch):
    reticle.navigate(url=site.page(click="await post('save'); say('Saved')"))
    printed()
    with monkeypatch.context() as patch:
        patch.delattr(server, "await_quiet")
        result = reticle.click(until=SAVED)
    assert result["verified"] == "yes" and "serverErrors" not in result["summary"]
    assert reticle.assert_(predicate=QUIET)["verified"] == "yes"

    printed("\x1b[32mchecked, 0 errors\x1b[0m password=made-up-9f31c")
    since_click = reticle.observe(action="server", actionId=result["actionId"])
    assert since_click["total"] == 1 and since_click["logs"][0]["text"].startswith("checked, 0 errors")
    everything = reticle.observe(action="server")
    assert [(log["level"], log.get("source")) for log in everything["logs"]] == [("error", "shop.py:2"), ("log", None)]
    assert "9f31c" not in json.dumps(everything) and "hint" not in everything


def test_with_no_log_nothing_is_claimed_of_the_server(reticle, site):
    reticle.navigate(url=site.page(click="say('Saved')"))
    result = reticle.click(until=all_of(SAVED, QUIET), timeout_ms=120_000)
    assert (result["verified"], result["verifiedReason"]) == ("unknown", "capability_absent")
    assert "reticle-cdp dev" in result["advice"] and "reticle-cdp dev" in reticle.observe(action="server")["hint"]


@pytest.mark.parametrize("method", ["post", "get"])
def test_a_failed_reply_gives_its_gist_masked_and_only_in_a_failure(reticle, site, method):
    body = quote(json.dumps({"error": "no such column; password=made-up-9f31c"}))
    site.file("/where.js", f"const where = 'save?status=500&body={body}'")
    html = '<script src="/where.js"></script><button>Save</button><p id="out"></p>'
    reticle.navigate(url=site.page(html, click=f"await {method}(where); say('Saved')"))
    result = reticle.click(until=SAVED)
    assert result["verified"] != "yes" and "500 (no such column; password=" in result["because"]
    assert "9f31c" not in result["because"].partition("500 (")[2]
    assert "500 (" not in json.dumps(reticle.click(until=net(method=method.upper(), status=500)))
