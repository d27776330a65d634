"""Where a crawl starts, and whom it blames."""

import pytest

from tests.support.waiting import eventually

PANEL = "<button onclick=\"this.outerHTML = '<button>Dead</button>'\">Open</button>"


def test_it_starts_where_the_session_stands(reticle, site):
    reticle.navigate(url=site.page(PANEL))
    reticle.click("Open")
    assert [one["desc"] for one in reticle.verify(action="crawl")["anomalies"]] == ['button "Dead" did nothing.']


def test_it_says_so_if_it_lands_elsewhere(reticle, site):
    reticle.navigate(url=site.page(PANEL, path="/orders"))
    site.page("<button>Sign in</button>", path="/login")
    site.page("", "location = '/login'", path="/orders")
    result = reticle.verify(action="crawl")
    assert result["pressed"] == 0 and "/login" in result["stopped"]


def test_it_waits_for_the_view_and_blames_no_control_for_the_pages_own_errors(reticle, site):
    script = """console.error('On each load');
        setTimeout(() => document.body.insertAdjacentHTML('beforeend', '<a href="/?again">Again</a>'), 1100)"""
    reticle.navigate(url=site.page("<h1>Orders</h1>", script))
    assert reticle.verify(action="crawl") == {"pressed": 1, "anomalies": []}


def test_it_says_why_it_pressed_nothing(reticle, site):
    reticle.navigate(url=site.page("<button disabled>Off</button>"))
    assert "no enabled button" in reticle.verify(action="crawl")["stopped"]


@pytest.mark.parametrize("allow_writes", [False, True])
def test_with_no_session_it_starts_from_the_apps_address(make_reticle, site, person, allow_writes):
    script = "post('hello').catch(() => {}).then(() => $('button').hidden = false)"
    site.page(
        "<h1>Orders</h1><button hidden>Save</button>", script, path="/home", click="await post('save'); say('Ok')"
    )
    site.page("", "location = '/home'")
    reticle = make_reticle(drive=site.origin)
    eventually(lambda: any(one["url"].endswith("/home") for one in reticle.sessions()), "the app to open")
    person.tab_at(site.origin).close()
    eventually(lambda: not reticle.sessions(), "the session to end")
    result = reticle.verify(action="crawl", allowWrites=allow_writes)
    assert (result["pressed"], result["anomalies"]) == (1, []), result
    assert "/home" in result["note"] and site.count("save") == allow_writes
