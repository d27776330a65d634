"""Controls that take more than one plain input, on small pages. test_libraries.py has the real ones."""

import pytest

from reticle_cdp.model.errors import ReticleError
from tests.support.claims import element, text

OUT = "<p id=out></p>"


def verdict(reticle, action, target, until, /, **args):
    return reticle.act_and_wait(action=action, target=target, args=args, until=until, timeout_ms=2000)


def test_fill_replaces_the_text_of_an_edit_context_and_of_a_design_mode_frame(reticle, site):
    script = """f.editContext = new EditContext({text: 'old'});
        f.editContext.ontextupdate = () => say(`Model <${f.editContext.text}>`);
        const page = $('iframe').contentDocument; page.body.textContent = 'old'; page.designMode = 'on';
        page.addEventListener('input', () => say(`Frame <${page.body.textContent}>`))"""
    html = "<div id=f role=textbox tabindex=0 aria-label=Code>old</div><iframe title=Letter></iframe>"
    reticle.navigate(url=site.page(html + OUT, script))
    assert verdict(reticle, "fill", {"label": "Code"}, text("Model <new>"), value="new")["verified"] == "yes"
    assert verdict(reticle, "fill", {"css": "iframe"}, text("Frame <new>"), value="new")["verified"] == "yes"


def test_each_key_waits_for_the_focus_to_move_on_but_not_for_a_debounce_or_a_request(reticle, site):
    script = """const boxes = [...document.querySelectorAll('[maxlength]')];
        boxes.forEach((box, n) => box.oninput = () => {
          setTimeout(() => requestAnimationFrame(() => boxes[n + 1]?.focus()), 30);
          say('Got ' + boxes.map(one => one.value).join('')) });
        let timer; q.oninput = () => {
          get('hint?hang'); clearTimeout(timer); timer = setTimeout(() => post('search'), 900) }"""
    reticle.navigate(url=site.page("<input maxlength=1>" * 4 + "<input id=q>" + OUT, script))
    result = verdict(reticle, "type", {"role": "textbox", "nth": 0}, text("Got 4815"), text="4815")
    assert result["verified"] == "yes" and "note" not in result["effect"], result
    reticle.act(action="type", target={"css": "#q"}, args={"text": "fig"})
    assert site.count("search") <= 1


def test_the_effect_is_read_once_the_action_has_settled(reticle, site):
    script = "f.onclick = async e => { e.preventDefault(); await post('save?delay=100'); f.checked = true }"
    reticle.navigate(url=site.page("<input id=f type=checkbox>", script))
    result = verdict(reticle, "check", {"role": "checkbox"}, element(role="checkbox", state="checked"))
    assert result["effect"] == {"dispatched": True, "checked": True}


def test_select_on_a_listbox_and_on_a_combobox_that_only_a_click_opens(reticle, site):
    options = "<div role=option>Fig</div><div role=option aria-disabled=true>Plum</div>"
    html = f"""<div role=listbox aria-label=Shown>{options}</div><div id=c role=combobox aria-label=Shut>Pick</div>
        <div id=l role=listbox hidden>{options}</div><div role=combobox aria-label=Dead tabindex=0>Pick</div>"""
    script = """c.onclick = () => l.hidden = false; onkeydown = e => { if (e.key === 'Escape') l.hidden = true };
        onclick = e => { if (e.target.role !== 'option') return; say(`Chose in <${e.target.parentNode.id}>`);
          l.hidden = true }"""
    reticle.navigate(url=site.page(html + OUT, script))
    for name, said in (("Shown", "Chose in <>"), ("Shut", "Chose in <l>")):
        assert verdict(reticle, "select", {"label": name}, text(said), value="Fig")["verified"] == "yes"
    for name, value, why in (
        ("Shut", "Plum", "disabled"),
        ("Shut", ["Fig"] * 2, "exactly one"),
        ("Dead", "Fig", "no list"),
    ):
        with pytest.raises(ReticleError, match=why):
            reticle.act(action="select", target={"label": name}, args={"value": value})
        assert not reticle.look(css="#l")["elements"][0]["visible"]


def test_upload_takes_several_files_and_drops_them_where_there_is_no_input(reticle, site, project):
    html = "<input type=file id=one><input type=file id=many multiple><div id=zone>Drop</div><div id=wall>Wall</div>"
    script = """const tell = async (where, files) => say(where + await Promise.all([...files].map(f => f.text())));
        many.onchange = () => tell('Input ', many.files); zone.ondragover = e => e.preventDefault();
        zone.ondrop = e => tell('Zone ', e.dataTransfer.files); wall.onclick = () => say('Pressed')"""
    reticle.navigate(url=site.page(html + OUT, script))
    for name in "ab":
        (project / name).write_text(name.upper())
    for css, said, want in (
        ("#many", "Input A,B", "yes"),
        ("#zone", "Zone A,B", "yes"),
        ("#one", "Input", "unknown"),
        ("#wall", "Pressed", "unknown"),
    ):
        assert verdict(reticle, "upload", {"css": css}, text(said), path=["a", "b"])["verified"] == want, css
    made = verdict(reticle, "upload", {"css": "#zone"}, text("Zone made"), name="c.txt", content="made")
    assert made["verified"] == "yes"


@pytest.mark.parametrize("container", ["#list", None])
def test_scroll_to_turns_the_wheel_of_a_list_that_has_no_bar(reticle, site, container):
    html = "<div id=list role=listbox style='height: 200px; overflow: hidden'></div><div id=stuck>Row</div>"
    script = """let first = 0; const draw = () => list.innerHTML = Array.from({length: 5},
          (_, n) => `<div role=option style='height: 40px'>Row ${first + n}.</div>`).join(''); draw();
        list.onwheel = e => { first = Math.max(0, Math.min(15, first + Math.round(e.deltaY / 40))); draw() }"""
    reticle.navigate(url=site.page(html, script))
    assert all(reticle.scroll_to(text=row, container=container)["found"] for row in ("Row 17.", "Row 1."))
    assert reticle.scroll_to(text="Row 99.", container=container)["exhausted"]
    stuck = reticle.scroll_to(text="Row 99.", container="#stuck")
    assert not stuck["exhausted"] and "Nothing could be scrolled" in stuck["note"]


def test_what_a_person_could_not_do_is_not_done(reticle, site):
    html = """<form id=two><input><input></form><form id=one><input></form><input id=png type=file accept=".png">
        <div id=zone><input type=file accept="image/*" hidden>Drop</div>"""
    script = """onsubmit = onchange = e => { e.preventDefault(); say('Done ' + e.target.id) };
        zone.ondragover = e => e.preventDefault(); zone.ondrop = () => say('Done zone')"""
    reticle.navigate(url=site.page(html + OUT, script))
    for action, name, args, want in (
        ("submit", "two", {}, "unknown"),
        ("submit", "one", {}, "yes"),
        ("upload", "png", {"name": "a.csv"}, "unknown"),
        ("upload", "png", {"name": "A.PNG"}, "yes"),
        ("upload", "zone", {"name": "a.csv"}, "yes"),
    ):
        assert verdict(reticle, action, {"css": f"#{name}"}, text(f"Done {name}"), **args)["verified"] == want, name


def test_type_sets_a_date_that_is_in_the_fields_own_format(reticle, site):
    reticle.navigate(url=site.page("<input type=date oninput=say(this.value)>" + OUT))
    assert verdict(reticle, "type", {"css": "input"}, text("2024-05-06"), text="2024-05-06")["verified"] == "yes"


def test_a_forms_fields_may_be_named_after_its_properties(reticle, site):
    names = "id name action style title children parentNode parentElement childNodes nodeType nodeName matches role"
    fields = "".join(f"<input name={name}>" for name in names.split())
    reticle.navigate(
        url=site.page(
            f"<form>{fields}<button>Save</button></form>" + OUT, "onsubmit = e => { e.preventDefault(); say('Sent') }"
        )
    )
    assert "Save" in reticle.look()["tree"]
    assert verdict(reticle, "submit", {"css": "form"}, text("Sent"))["verified"] == "yes"


def test_select_on_a_list_that_a_library_has_shrunk_out_of_sight(reticle, site):
    shrunk = "position: absolute; width: 1px; height: 1px; padding: 0; border: 0; clip-path: inset(50%)"
    html = f"<div><select style='{shrunk}' onchange=say(this.value)><option>Fig<option>Plum</select><b>Fig</b></div>"
    reticle.navigate(url=site.page(html + OUT))
    assert verdict(reticle, "select", {"css": "select"}, text("Plum", scope="#out"), value="Plum")["verified"] == "yes"


def test_durable_never_sends_a_form_again(reticle, site):
    form = "<form method=post action='/api/order?type=text/html&body=Ordered'><button>Save</button></form>"
    reticle.navigate(url=site.page(form))
    result = reticle.click(until=text("Ordered"), durable=True)
    assert (result["verified"], site.count("order")) == ("unknown", 1) and "POST" in result["because"]
