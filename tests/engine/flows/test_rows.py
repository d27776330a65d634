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


def table(*rows, caption="Delete"):
    cells = [
        f"<tr><td>{row.replace('|', '<td>')}<td><button {PRESS.format(name=row)}>{caption}</button>" for row in rows
    ]
    return f"<table>{''.join(cells)}</table><p id=out></p>"


@pytest.mark.parametrize(
    ("recorded", "later", "pressed"),
    [
        (["Paid|Apple", "Open|Fig"], ["Paid|Fig", "Open|Apple"], "Open|Apple"),
        (["2 min ago|Apple", "1 hour ago|Fig"], ["2 min ago|Fig", "5 min ago|Apple"], "5 min ago|Apple"),
        (["1001|Pending", "1002|Done"], ["1002|Pending", "1001|Done"], "1001|Done"),
        (["Ann|Apple|3 items", "Ann|Fig|1 item"], ["Ann|Fig|3 items", "Ann|Apple|4 items"], "Ann|Apple|4 items"),
        (["Ann|Apple", "Ann|Fig"], ["Bob|Apple", "Ann|Fig"], None),
        (["Apple|2 min ago", "Apple|5 min ago"], ["Fig|2 min ago", "Apple|5 min ago"], None),
        (["1|Apple", "2|Apple"], ["1|Fig", "2|Apple"], None),
        (["Apple", "Fig"], ["Apple", "Apple"], None),
        (["Ann|Bob", "Cy|Bob"], ["Zed|Ann", "Cy|Bob"], None),
        (["Ann|Bob", "Cy|Bob"], ["Cy|Bob", "Ann|Zed"], "Ann|Zed"),
    ],
)
def test_a_row_is_not_known_by_a_text_that_another_may_take(reticle, site, recorded, later, pressed):
    record_first(reticle, site.page(table(*recorded)))
    assert replay(reticle) == "ok"
    site.page(table(*later))
    assert replay(reticle) == ("ok" if pressed else "drift")
    assert [one.body.strip('"') for one in site.received] == [recorded[0]] * 2 + ([pressed] if pressed else [])


@pytest.mark.parametrize("others", [[], ["Bob|Plum"]])
def test_a_row_of_fresh_data_is_known_by_its_token(reticle, site, others):
    fill = "document.querySelector('td + td').textContent = this.value"
    field = f'<input aria-label=Title oninput="{fill}">'
    reticle.navigate(url=site.page(field + table("Ann|new", *others, caption="Pick")))
    reticle.record(action="start")
    reticle.act(target={"label": "Title"}, action="fill", args={"value": "Fig {{unique}}"})
    ref = reticle.look(action="find", role="button")["elements"][0]["ref"]
    reticle.act_and_wait(ref=ref, action="click", until=SAVED, timeout_ms=1000)
    reticle.flow_save(flowName="pick")
    site.page(field + table("Ann|new", "Ann|Fig bcdfghjk", *others, caption="Pick"))
    assert replay(reticle) == "ok"
    assert [one.body for one in site.received] == ['"Ann|new"'] * 2
