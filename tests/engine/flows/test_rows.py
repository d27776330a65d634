"""A replay presses the control that was recorded, or none."""

import pytest

from .making import SAVED, saved

PRESS = "onclick=\"post('pick', this.dataset.of); say('Saved')\" data-of='{name}'"
ROWS = {
    "table": ("table", f"<tr><td>{{n}}<td>{{name}}<td><button {PRESS}>Pick</button>"),
    "cards": ("main", f"<div><h3>{{name}}</h3><button {PRESS}>Pick</button></div>"),
    "icons": ("ul", f"<li>{{name}} <button {PRESS}><svg width=9 height=9></svg></button>"),
    "flat": ("div", f"{{name}} <button {PRESS}>Pick</button><br>"),
    "delete": ("ul", f"<li>{{name}} <button {PRESS}>Delete</button>"),
}


def show(site, kind, *names):
    holder, row = ROWS[kind]
    rows = "".join(row.format(n=n, name=name) for n, name in enumerate(names, 1))
    return site.page(f"<{holder}>{rows}</{holder}><p id=out></p>")


def record_first(reticle, url):
    reticle.navigate(url=url)
    reticle.record(action="start")
    ref = reticle.look(action="find", role="button")["elements"][0]["ref"]
    reticle.act_and_wait(ref=ref, action="click", until=SAVED, args={"confirmDangerous": True}, timeout_ms=1000)
    return reticle.flow_save(flowName="pick").get("warning", "")


def replay(reticle):
    return reticle.flow_replay(flowName="pick", confirmDangerous=True)["status"]


@pytest.mark.parametrize("kind", ["table", "cards", "icons"])
def test_a_row_is_found_wherever_it_has_moved(reticle, site, project, kind):
    assert "position" not in record_first(reticle, show(site, kind, "Apple", "Fig", "Plum"))
    assert saved(project, "pick")["version"] == 4
    show(site, kind, "Plum", "Apple pie", "Apple")
    assert replay(reticle) == "ok"
    show(site, kind, "Apple pie", "Fig")
    assert replay(reticle) == "drift"
    assert [one.body for one in site.received] == ['"Apple"'] * 2


def test_a_position_draws_a_warning_and_is_checked(reticle, site):
    assert "position" in record_first(reticle, show(site, "flat", "Apple", "Fig"))
    assert replay(reticle) == "ok"
    show(site, "flat", "Fig", "Apple")
    assert replay(reticle) == "drift"
    assert [one.body for one in site.received] == ['"Apple"'] * 2


def test_a_heal_does_not_choose_among_rows(reticle, site):
    record_first(reticle, show(site, "table", "Apple"))
    show(site, "table", "Fig", "Apple")
    assert reticle.verify(action="heal", flowName="pick", apply=True)["status"] == "unhealable"
    assert site.count("pick") == 1


def test_neither_a_replay_nor_a_heal_deletes_another_row(reticle, site):
    record_first(reticle, show(site, "delete", "Apple"))
    show(site, "delete", "Fig")
    assert replay(reticle) == "drift"
    assert reticle.verify(action="heal", flowName="pick", apply=True, confirmDangerous=True)["status"] == "unhealable"
    assert site.count("pick") == 1
