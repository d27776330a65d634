"""The frozen clock."""

import pytest

from tests.support import eventually


def text(contains):
    return {"kind": "text", "contains": contains}


@pytest.fixture
def frozen(reticle, site, person):
    """`frozen(**page)` opens a page, freezes its clock, and gives the person's view of it."""

    def start(**page):
        reticle.navigate(url=(url := site.page(**page)))
        assert reticle.clock(freeze=True)["frozen"]
        return person.tab_at(url)

    return start


def test_every_reading_of_the_time_stands_still_and_then_moves_together(reticle, frozen):
    tab = frozen()
    readings = """[Date.now(), +new Date(), performance.now(), new Event('x').timeStamp, +new (class extends Date {})(),
        Temporal.Now.instant().epochMilliseconds]"""
    before = tab.evaluate(readings)
    assert reticle.clock()["frozen"] and reticle.sessions()[0]["overrides"] == {"clock": "frozen"}
    assert tab.evaluate(readings) == before
    reticle.clock(advanceMs=(span := 400 * 86_400_000))
    assert tab.evaluate(readings) == [reading + span for reading in before]
    assert tab.evaluate("new Intl.DateTimeFormat('en').format() == new Date().toLocaleDateString('en')")
    assert tab.evaluate("[+new Date(5), new Date().constructor === Date, new Date() instanceof Date]") == [5, 1, 1]
    assert reticle.clock(reset=True) == {"frozen": False}
    date, _, monotonic, *_ = tab.evaluate(readings)
    assert date < before[0] + span and monotonic >= before[2] + span


def test_timers_fire_in_order_each_at_its_own_time(reticle, frozen):
    tab = frozen()
    tab.evaluate("""var log = [], start = Date.now(), note = name => log.push(`${name}@${Date.now() - start}`);
        setTimeout(note, 250, 'late');
        setTimeout(() => { throw new Error('boom') }, 10);
        clearTimeout(setTimeout(note, 20, 'cleared'));
        requestAnimationFrame(stamp => note(stamp == performance.now() ? 'frame' : 'skewed'));
        var ticker = setInterval(() => { note('tick'); if (log.length > 4) clearInterval(ticker) }, 100);
        (async () => { await sleep(120); await sleep(0); await sleep(30); note('chain') })(); 0""")
    reticle.clock(advanceMs=1000)
    assert tab.evaluate("log") == ["frame@16", "tick@100", "chain@150", "tick@200", "late@250", "tick@300"]
    assert "boom" in reticle.observe(action="console", level="error")["logs"][0]["text"]


def test_a_frozen_timer_holds_no_action_and_its_work_keeps_its_cause(reticle, site, frozen):
    frozen(click="await sleep(0); say('Queued'); await sleep(300); await post('save?delay=200'); say('Saved')")
    quiet = {"kind": "allOf", "predicates": [text("Queued"), {"kind": "net", "method": "POST", "count": 0}]}
    assert reticle.click(until=quiet, timeout_ms=20000)["verified"] == "yes"
    assert reticle.clock(advanceMs=299)["fired"] == 0 and not site.received
    assert reticle.clock(advanceMs=1)["fired"] == 1
    saved = {"kind": "allOf", "predicates": [text("Saved"), {"kind": "net", "method": "POST", "count": 1}]}
    assert reticle.assert_(predicate=saved)["verified"] == "yes"


def test_an_advance_follows_a_poll_through_its_requests(reticle, site, frozen):
    frozen(click="for (;;) { await sleep(5000); await (await get('poll')).json() }")
    reticle.click()
    reticle.clock(advanceMs=15_000)
    assert site.count("poll", "GET") == 3


def test_a_timer_from_before_the_freeze_keeps_its_remaining_time(reticle, frozen):
    tab = frozen(script="var done = sleep(3_600_000).then(() => say('Expired'))")
    reticle.clock(advanceMs=3_000_000)
    early = reticle.assert_(predicate=text("Expired"))
    assert not early["pass"] and "clock is frozen" in early["warning"]
    reticle.clock(advanceMs=600_000)
    assert reticle.assert_(predicate=text("Expired"))["pass"]
    tab.evaluate("var rest = sleep(600_050).then(() => 'resumed'); 0")
    reticle.clock(advanceMs=600_000)
    reticle.clock(reset=True)
    assert tab.evaluate("rest") == "resumed"


def test_the_clock_holds_from_the_first_script_of_a_reload_and_of_any_frame(reticle, site, frozen):
    script = (
        "const born = Date.now(); say(location.hostname + ' born ' + born); setTimeout(say, 1, location.host + '!')"
    )
    site.page("", script, "/inner")
    tab = frozen(html=f"<iframe src='{site.origin_as('localhost')}/inner'></iframe>", script=script)
    reticle.clock(advanceMs=86_400_000)
    now = tab.evaluate("Date.now()")
    reticle.navigate(reload=True)
    tree = reticle.look()["tree"]
    assert f"127.0.0.1 born {now}" in tree and f"localhost born {now}" in tree
    reticle.clock(advanceMs=1)
    assert reticle.look()["tree"].count("!") == 2
    reticle.clock(reset=True)
    reticle.navigate(reload=True)
    assert tab.evaluate("born") < now


def test_a_page_that_history_brings_back_is_frozen_at_the_present_date(reticle, site, frozen):
    tab = frozen()
    reticle.navigate(url=site.page(path="/two"))
    reticle.clock(advanceMs=10**9)
    now = tab.evaluate("Date.now()")
    reticle.navigate(history="back")
    eventually(lambda: tab.evaluate("Date.now()") == now, "the frozen date")


def test_an_advance_waits_for_the_page_that_a_timer_loads(reticle, site, frozen):
    site.page("Signed out", path="/login")
    frozen(script="setTimeout(() => location.assign('/login'), 900_000)")
    assert "note" not in reticle.clock(advanceMs=900_000)
    assert reticle.assert_(predicate=text("Signed out"))["pass"]


def test_endless_loops_do_not_hold_a_long_advance(reticle, frozen):
    tab = frozen(
        script="(function paint() { requestAnimationFrame(paint) })(); (function spin() { setTimeout(spin) })()"
    )
    before = tab.evaluate("Date.now()")
    reticle.clock(advanceMs=200)
    assert tab.evaluate("Date.now()") == before + 200


def test_the_page_thaws_when_the_daemon_is_killed(make_daemon, site, person):
    tab = person.open(site.page())
    daemon = make_daemon()
    eventually(daemon.sessions, "the session")
    daemon.clock(freeze=True)
    tab.evaluate("var woke = false; sleep(10).then(() => woke = true); 0")
    daemon.process.kill()
    assert not tab.evaluate("woke")
    eventually(lambda: tab.evaluate("woke"), "the timer", 40)
