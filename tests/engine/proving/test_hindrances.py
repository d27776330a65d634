"""A claim that fails for want of an event of ours, or of a person's answer, is not the app's fault."""

import pytest

from reticle_cdp.browser.input import mouse
from tests.support.bundling import bundled
from tests.support.claims import SAVED

FORM = "<form id=f><input id=b value=old></form><input id=other><p id=out></p>"
SHORT = 300


def edit(reticle, action="fill", value="x"):
    args = {} if action == "clear" else {"value": value}
    return reticle.act_and_wait(target={"css": "#b"}, action=action, args=args, until=SAVED, timeout_ms=SHORT)


def check(result, named):
    """`named` is what an `unknown` must name, or None where the app is to blame."""
    assert result["verified"] == ("unknown" if named else "no"), result
    assert not named or named in result["because"], result


@pytest.mark.parametrize(
    ("action", "script", "named"),
    [
        ("fill", "b.onchange = save", "change"),
        ("fill", "b.addEventListener('keyup', save)", "keyup"),
        ("clear", "b.onblur = save", "blur"),
        ("type", "f.addEventListener('focusout', save)", "focusout"),
        ("fill", "b.oninput = () => {}", None),
        ("fill", "other.onchange = save", None),
        ("fill", "b.addEventListener('change', save); b.removeEventListener('change', save)", None),
        ("fill", "b.onchange = () => {}; b.oninput = () => other.focus()", None),
        ("fill", "b.onchange = () => {}; b.oninput = () => b.remove()", None),
        ("type", "b.onkeyup = () => {}", None),
        ("clear", "b.onkeyup = () => {}", None),
    ],
)
def test_a_field_that_waits_for_an_event_that_we_did_not_send(reticle, site, action, script, named):
    reticle.navigate(url=site.page(FORM, f"const save = () => say('Saved'); {script}"))
    check(edit(reticle, action), named)


def test_a_date_field_has_had_its_change(reticle, site):
    reticle.navigate(url=site.page("<input id=b type=date>", "b.onchange = () => {}"))
    check(edit(reticle, value="2024-01-02"), None)


def test_the_advice_to_press_tab_works(reticle, site):
    reticle.navigate(url=site.page(FORM, "b.onchange = () => say('Saved')"))
    assert "press Tab" in edit(reticle)["advice"]
    assert reticle.act_and_wait(action="press", args={"text": "Tab"}, until=SAVED)["verified"] == "yes"


REACT = """
import { createElement } from "react"; import { createRoot } from "react-dom/client";
const field = createElement("input", { id: "b", [location.search.slice(1)]() {} });
createRoot(root).render(createElement("form", null, field));
"""
VUE = """
import { createApp, h, vModelText, withDirectives } from "vue";
const modifiers = { [location.search.slice(1)]: true }, props = { id: "b", "onUpdate:modelValue"() {} };
createApp(() => withDirectives(h("input", props), [[vModelText, "", undefined, modifiers]])).mount(root);
"""
SVELTE = """
import { delegated } from "svelte/internal/client";
root.innerHTML = "<input id=b>"; delegated(location.search.slice(1), b, () => {});
"""


@pytest.mark.parametrize(
    ("source", "cases"),
    [
        (REACT, {"onChange": None, "onBlur": "blur", "onKeyUp": "keyup"}),
        (VUE, {"plain": None, "lazy": "change"}),
        (SVELTE, {"input": None, "change": "change"}),
    ],
    ids=["react", "vue", "svelte"],
)
def test_a_frameworks_own_listeners_do_not_count(reticle, site, source, cases):
    site.file("/app.js", bundled(source))
    for variant, named in cases.items():
        reticle.navigate(url=site.page("<div id=root></div><script src=/app.js></script>") + f"?{variant}")
        check(edit(reticle), named)


FILE_INPUT = "Object.assign(document.createElement('input'), {type: 'file'})"


@pytest.mark.parametrize(
    ("click", "named"),
    [
        ("navigator.geolocation.getCurrentPosition(() => say('Saved'))", "Geolocation.getCurrentPosition"),
        ("if (await Notification.requestPermission() == 'granted') say('Saved')", "Notification.requestPermission"),
        ("await showSaveFilePicker(); say('Saved')", "showSaveFilePicker"),
        ("await navigator.clipboard.readText(); say('Saved')", "Clipboard.readText"),
        ("await navigator.mediaDevices.getUserMedia({video: true}); say('Saved')", "getUserMedia"),
        (f"{FILE_INPUT}.click()", "file picker"),
        (f"document.body.appendChild({FILE_INPUT}).click()", "file picker"),
        ("onbeforeunload = event => event.preventDefault(); location = '/next'", "beforeunload"),
        ("await crypto.subtle.digest('SHA-256', new Uint8Array(1))", None),
        ("await new ReadableStream().getReader().read()", None),
        ("await customElements.whenDefined('never-defined')", None),
        ("await fetch('/api/x', {signal: AbortSignal.abort()}).catch(() => {})", None),
        ("await navigator.locks.request('a', () => new Promise(() => {}))", None),
    ],
)
def test_a_prompt_that_nobody_answered(reticle, site, click, named):
    reticle.navigate(url=site.page(click=click))
    check(reticle.click(until=SAVED, timeout_ms=SHORT), named)


def test_an_earlier_actions_prompt_excuses_nothing(reticle, site):
    reticle.navigate(url=site.page(click="window.asked ??= Notification.requestPermission()"))
    check(reticle.click(until=SAVED, timeout_ms=SHORT), "Notification")
    check(reticle.click(until=SAVED, timeout_ms=SHORT), None)


def test_a_file_picker_that_upload_answered_excuses_nothing(reticle, site):
    reticle.navigate(url=site.page(click=f"(window.input = {FILE_INPUT}).click()"))
    target, args = {"role": "button", "name": "Save"}, {"name": "a.txt", "content": "a"}
    check(reticle.act_and_wait(target=target, action="upload", args=args, until=SAVED, timeout_ms=SHORT), None)


def test_a_press_that_time_ran_out_before_is_not_the_apps_fault(reticle, site, monkeypatch):
    async def never_routed(*args, **options):
        raise TimeoutError

    monkeypatch.setattr(mouse, "await_routing", never_routed)
    reticle.navigate(url=site.page(click="say('Saved')"))
    check(reticle.click(until=SAVED, timeout_ms=SHORT), "may not have reached the page")


@pytest.mark.parametrize(
    ("script", "action", "named"),
    [
        ("b.onkeyup = () => {}", "fill", "keyup"),
        ("b.onkeyup = () => {}", "type", None),
        ("b.onkeyup = b.oninput = () => {}", "fill", None),
        ("b.addEventListener('keyup', (event) => event.key === 'Enter')", "fill", None),
        ("", "fill", None),
    ],
)
def test_an_earlier_field_that_is_read_only_on_keyup(reticle, site, script, action, named):
    reticle.navigate(url=site.page(FORM + "<button>Save</button>", script))
    reticle.act(target={"css": "#b"}, action=action, args={"value": "x"})
    reticle.act(target={"css": "#other"}, action="fill", args={"value": "y"})
    check(reticle.click(until=SAVED, timeout_ms=SHORT), named)
    check(reticle.click(until=SAVED, timeout_ms=SHORT), None)


@pytest.mark.parametrize(
    ("read", "named"),
    [
        ("item.webkitGetAsEntry()", "webkitGetAsEntry"),
        ("item.webkitGetAsEntry() ?? item.getAsFile()", None),
        ("item.getAsFile(), item.webkitGetAsEntry()", None),
    ],
)
def test_a_drop_zone_that_reads_only_entries(reticle, site, read, named):
    script = f"out.ondragover = () => false; out.ondrop = ({{dataTransfer: {{items: [item]}}}}) => void ({read})"
    reticle.navigate(url=site.page("<p id=out>Drop here</p>", script))
    args = {"name": "a.txt", "content": "a"}
    check(reticle.act_and_wait(target={"css": "p"}, action="upload", args=args, until=SAVED, timeout_ms=SHORT), named)


def test_a_popup_whose_page_has_not_come(reticle, site):
    reticle.navigate(url=site.page(click="open('/api/receipt?hang&type=text/html&body=Saved')"))
    check(reticle.click(until=SAVED, timeout_ms=1500), "a new tab has opened")


def test_a_blank_popup_does_not_excuse_a_missing_write(reticle, site):
    reticle.navigate(url=site.page(click="open('').document.write('Receipt')"))
    check(reticle.click(until={"kind": "net", "method": "POST", "urlContains": "/api/save"}, timeout_ms=4000), None)


def test_a_brief_state_of_a_page_that_changes_faster_than_it_is_read(reticle, site):
    rows = "document.body.insertAdjacentHTML('beforeend', '<p>Row</p>'.repeat(5000))"
    steps = "for (let step = 0; step < 300; step++) { say(step == 290 ? 'Saving' : step); await null }"
    reticle.navigate(url=site.page(script=rows, click=steps))
    result = reticle.click(until={"kind": "text", "contains": "Saving", "transient": True}, timeout_ms=1500)
    check(result, "may have been missed")
