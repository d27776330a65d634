"""Each action does what it reports, or says why it cannot."""

import json

import pytest

from reticle_cdp import ReticleError
from tests.support import eventually

FIELD = {"label": "Field"}
SAVE = {"role": "button", "name": "Save"}


def proves(reticle, text, **action):
    result = reticle.act_and_wait(until={"kind": "text", "contains": text}, **action)
    assert result["verified"] == "yes", result
    return result["effect"]


def effect_of(reticle, **action):
    return reticle.act(**action)["result"]["effect"]


def refusal(reticle, **action):
    with pytest.raises(ReticleError) as refused:
        reticle.act(**action)
    return refused.value


@pytest.mark.parametrize(
    ("control", "value"),
    [
        ("<input id=f aria-label=Field value=old>", 'naïve 😀 "x"'),
        ("<input id=f aria-label=Field value=old>", ""),
        ("<textarea id=f aria-label=Field>old</textarea>", "two\nlines"),
        ("<input id=f aria-label=Field type=date>", "2027-03-04"),
        ("<input id=f aria-label=Field type=number value=1>", "12.5"),
        ("<input id=f aria-label=Field type=range min=0 max=10>", "8"),
        ("<div id=f aria-label=Field contenteditable>old</div>", "rich"),
        ("<div aria-label=Field><input id=f></div>", "wrapped"),
    ],
)
def test_fill(reticle, site, control, value):
    reticle.navigate(url=site.page(control, "f.oninput = () => post('input', f.value ?? f.textContent)"))
    effect = effect_of(reticle, target=FIELD, action="fill", args={"value": value})
    assert effect == {"dispatched": True, "value": value}
    assert json.loads(eventually(lambda: site.received)[-1].body) == value


def test_fill_reports_what_the_field_made_of_it(reticle, site):
    html = "<input aria-label=Field maxlength=4><input type=password><input type=date value=2020-01-01>"
    reticle.navigate(url=site.page(html))
    effect = effect_of(reticle, target=FIELD, action="fill", args={"value": "abcdefgh"})
    assert effect["value"] == "abcd" and effect["note"]
    secret = effect_of(reticle, target={"css": "[type=password]"}, action="fill", args={"value": "hunter2"})
    assert secret == {"dispatched": True, "value": "[REDACTED]"}
    assert "YYYY-MM-DD" in refusal(reticle, target={"css": "[type=date]"}, action="fill", args={"value": "May"}).error


@pytest.mark.parametrize(
    ("html", "action", "said"),
    [
        ("<input aria-label=Field readonly>", "fill", "read-only"),
        ("<fieldset disabled><input aria-label=Field></fieldset>", "fill", "disabled"),
        ("<input aria-label=Field hidden>", "click", "hidden"),
        ("<input aria-label=Field><div style='position: fixed; inset: 0'><p>Cookies</p></div>", "fill", "Cookies"),
        ("<button aria-label=Field></button>", "fill", "not a text field"),
        ("<select aria-label=Field><option>Small</select>", "select", "Small"),
        ("<select aria-label=Field><option value=2>1<option value=3>2</select>", "select", "another's label"),
    ],
)
def test_a_control_that_cannot_be_used_is_refused(reticle, site, html, action, said):
    reticle.navigate(url=site.page(html))
    result = reticle.act_and_wait(target=FIELD, action=action, args={"value": "2"}, timeout_ms=100)
    assert not result["effect"]["dispatched"] and said in result["effect"]["cause"]


def test_a_control_behind_a_modal_dialog_is_covered(reticle, site):
    reticle.navigate(url=site.page("<button>Save</button><dialog id=ask>Sure?</dialog>", "ask.showModal()"))
    assert "Sure?" in reticle.click(timeout_ms=100)["effect"]["cause"]


def test_keys(reticle, site):
    html = "<form id=form><input id=f type=email aria-label=Field value=a@b></form>"
    script = "form.onsubmit = e => { e.preventDefault(); say('sent ' + f.value) }"
    reticle.navigate(url=site.page(html, script))
    assert effect_of(reticle, target=FIELD, action="type", args={"text": ".Cd"})["value"] == "a@b.Cd"
    proves(reticle, "sent a@b.Cd", action="press", args={"key": "Enter"})
    reticle.act(action="press", args={"key": "Control+A"})
    assert effect_of(reticle, target=FIELD, action="press", args={"key": "x"})["value"] == "x"
    assert "invalid" in effect_of(reticle, target=FIELD, action="submit")["note"]
    reticle.act(target=FIELD, action="type", args={"text": "@y"})
    proves(reticle, "sent x@y", target=FIELD, action="submit")
    assert refusal(reticle, action="press", args={"key": "Entr"}).code == "bad_arguments"


def test_select_and_check(reticle, site):
    html = """<select id=f aria-label=Field multiple><option value=s>Small<option value=l>Large</select>
        <label><input type=checkbox style='display: none'>Styled</label>
        <input type=checkbox aria-label=Stuck onclick='return false'>
        <label style='position: relative'><input type=checkbox>
        <span style='position: absolute; inset: 0'></span>Under</label>"""
    reticle.navigate(url=site.page(html, "f.onchange = () => say('got ' + f.selectedOptions.length)"))
    assert proves(reticle, "got 2", target=FIELD, action="select", args={"value": ["Large", "s"]})["value"] == "s, l"
    for label in ("Styled", "Under", "Under"):
        assert effect_of(reticle, target={"label": label}, action="check")["checked"] is True
    assert effect_of(reticle, target={"text": "Under"}, action="uncheck")["checked"] is False
    assert "still not checked" in effect_of(reticle, target={"label": "Stuck"}, action="check")["note"]


@pytest.mark.parametrize(
    ("action", "args", "event", "expected"),
    [
        ("click", {"modifiers": ["Shift"]}, "click", "true true"),
        ("click", {"button": "right"}, "contextmenu", "true false"),
        ("click", {"holdMs": 30}, "click", "true false"),
        ("dblclick", {}, "dblclick", "true false"),
        ("tap", {}, "click", "true false"),
        ("hover", {}, "mouseenter", "true false"),
        ("focus", {}, "focus", "true undefined"),
    ],
)
def test_pointer_input_is_trusted(reticle, site, action, args, event, expected):
    gap = "<div style='height: 3000px'></div>"
    bar = "<header style='position: fixed; inset: 0 0 40%; background: gray'></header>"
    script = f"on('button', '{event}', e => {{ e.preventDefault(); say(e.isTrusted + ' ' + e.shiftKey) }})"
    reticle.navigate(url=site.page(bar + gap + "<button>Save</button>" + gap, script))
    proves(reticle, expected, target=SAVE, action=action, args=args)


def test_a_press_never_lands_on_what_moved_under_it(reticle, site):
    html = "<button id=other hidden style='display: none'>Other</button><div><button id=save>Save</button></div>"
    script = """save.addEventListener('mouseover', () => other.style.display = 'block', {once: true});
        other.onmousedown = other.onclick = () => post('other');
        save.onclick = () => post('save').then(() => say('Saved'))"""
    reticle.navigate(url=site.page(html, script))
    proves(reticle, "Saved", target=SAVE, action="click")
    assert [request.name for request in site.received] == ["save"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_control_in_a_frame_below_the_fold(reticle, site, host):
    inner = "<div style='height: 900px'></div><input aria-label=Field id=f><button>Save</button>"
    site.page(inner, path="/in", click="say('Saved ' + f.value)")
    frame = (
        f"<iframe style='margin: 2000px 70px; border: 9px solid; padding: 5px' src={site.origin_as(host)}/in></iframe>"
    )
    reticle.navigate(url=site.page(frame))
    proves(reticle, "Saved", target=SAVE, action="click")
    reticle.act(target=FIELD, action="fill", args={"value": "tea"})
    proves(reticle, "Saved tea", target=SAVE, action="click")


def test_targets(reticle, site):
    html = (
        "<button hidden>Save</button><button>Save</button><button>Save all</button><button>Delete <b>all</b></button>"
    )
    reticle.navigate(url=site.page(html, "onclick = e => say('pressed ' + e.target.closest('button').innerText + '.')"))
    assert "Save all" in refusal(reticle, target={"text": "Sav"}, action="click").error
    assert refusal(reticle, target={"css": "b"}, action="click").code == "needs_confirmation"
    proves(reticle, "pressed Save.", target={"text": "Save"}, action="click")
    proves(reticle, "pressed Delete all.", target={"css": "b"}, action="click", args={"confirmDangerous": True})
    [button] = reticle.look(action="find", role="button", name="Save all")["elements"]
    reticle.navigate(reload=True)
    reticle.look()
    assert refusal(reticle, ref=button["ref"], action="click").code == "stale_ref"


def test_upload(reticle, site, project):
    (project / "note.txt").write_text("hello")
    (project.parent / "outside.txt").write_text("private")
    (project / "link.txt").symlink_to(project.parent / "outside.txt")
    script = "f.onchange = async () => say(f.files[0].name + ' ' + await f.files[0].text())"
    reticle.navigate(url=site.page("<button>Save</button><input id=f type=file hidden>", script, click="f.click()"))
    assert refusal(reticle, target=SAVE, action="upload", args={"path": "missing.txt"}).code == "not_found"
    assert refusal(reticle, target=SAVE, action="upload", args={"path": "link.txt"}).code == "outside_project"
    proves(reticle, "note.txt hello", target=SAVE, action="upload", args={"path": "note.txt"})
    proves(reticle, "a.csv 1,2", target={"css": "#f"}, action="upload", args={"name": "a.csv", "content": "1,2"})


@pytest.mark.parametrize(
    ("attribute", "script"),
    [
        ("draggable=true", "bin.ondragover = e => e.preventDefault(); bin.ondrop = () => say('dropped')"),
        ("", "card.onpointerdown = () => bin.onpointerup = () => say('dropped')"),
    ],
    ids=["native", "pointer"],
)
def test_drag(reticle, site, attribute, script):
    reticle.navigate(
        url=site.page(f"<p id=card {attribute}>Card</p><p id=bin style='margin-top: 2000px'>Done</p>", script)
    )
    proves(reticle, "dropped", target={"text": "Card"}, action="drag", args={"target": {"text": "Done"}})


def test_scroll(reticle, site):
    html = """<div id=list style='height: 100px; overflow: auto'><p style='height: 900px'>Rows</p></div>
        <p style='margin: 3000px 0'>End"""
    reticle.navigate(url=site.page(html))
    assert effect_of(reticle, target={"css": "#list"}, action="scroll", args={"y": 250})["value"] == {"x": 0, "y": 250}
    assert effect_of(reticle, action="scroll", args={"y": 40})["value"] == {"x": 0, "y": 40}
    claim = {"kind": "element", "query": {"text": "End"}, "state": "inViewport"}
    assert reticle.act_and_wait(target={"text": "End"}, action="scrollIntoView", until=claim)["verified"] == "yes"
