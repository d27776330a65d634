"""Queries, trees and page facts."""

import json

import msgspec
import pytest

from reticle_cdp import ReticleError
from reticle_cdp.browser import dom
from reticle_cdp.browser.dom.anchors import anchor_of

CLOSED = "host.attachShadow({mode: 'closed'}).innerHTML = '<button>Inside <slot></slot></button>'"


def names(reticle, **query):
    return [element["name"] for element in reticle.look(action="find", **query).get("elements", [])]


def holds_text(reticle, text, **rest):
    return reticle.assert_(predicate={"kind": "text", "contains": text, **rest})["verified"] == "yes"


def refusal(call, **args):
    with pytest.raises(ReticleError) as refused:
        call(**args)
    return refused.value


def test_the_tree_is_an_outline_with_stable_refs(reticle, site):
    html = """<h1>Shop</h1><p>Two <b>items</b></p><label>Email <input value=a@b></label>
        <input type=password value=hunter2><ul><li>Tea <button disabled>Add</button></ul><p hidden>Gone</p>
        <select aria-label=Size><option>S<option>L</select>"""
    reticle.navigate(url=site.page(html))
    tree = reticle.look()["tree"]
    [add] = reticle.look(action="find", role="button")["elements"]
    assert f'    - button "Add" (ref={add["ref"]}) [disabled]' in tree.splitlines()
    assert '- text "Two items"' in tree and '= "a@b"' in tree and '"S | L"' in tree
    assert "hunter2" not in tree and "Gone" not in tree
    assert reticle.look()["tree"] == tree
    assert "Two items" not in reticle.look(mode="interactive")["tree"]
    assert "Shop" not in reticle.look(scope="ul")["tree"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"role": "button", "name": "save"}, ["save"]),
        ({"role": "button", "name": " SAVE\u200b "}, ["Save", "save"]),
        ({"role": "button", "name": "Masked"}, []),
        ({"text": "Order placed"}, ["Order placed"]),
        ({"text": "LOUD"}, ["loud"]),
        ({"role": "button", "text": "ave"}, ["Save", "save"]),
        ({"role": "button", "nth": 1}, ["save"]),
        ({"label": "town"}, ["Town"]),
        ({"by": "placeholder", "value": "Where"}, ["Town"]),
        ({"role": "textbox", "value": "Oslo"}, ["Town"]),
        ({"role": "button", "scope": "#box"}, ["save"]),
        ({"scope": "#box", "self": True, "text": "save"}, ["save"]),
        ({"testid": 'a"b'}, ["Save"]),
    ],
    ids=str,
)
def test_queries(reticle, site, query, expected):
    html = """<button data-testid='a"b'>Save</button><div id=box><button>save</button></div>
        <div aria-hidden=true><button>Masked</button></div><div><p><b>Order</b>\n <i>pla</i>ced</p></div>
        <p style='text-transform: uppercase'>loud</p><label>Town <input placeholder=Where value=Oslo></label>"""
    reticle.navigate(url=site.page(html))
    assert names(reticle, **query) == expected


def test_text_that_nobody_can_see_is_not_found(reticle, site):
    unseen = [
        "<p hidden>%s</p>", "<p style='visibility: hidden'>%s</p>", "<div style='opacity: 0'><p>%s</p></div>",
        "<dialog>%s</dialog>", "<details><summary>s</summary>%s</details>", "<details><p>%s</p></details>",
        "<div style='height: 0; overflow: hidden'><p>%s</p></div>", "<p style='font-size: 0'>%s</p>",
        "<p style='position: absolute; left: -9999px'>%s</p>", "<textarea>%s</textarea>", "<input value='%s'>",
        "<p style='position: fixed; top: 0; transform: translateY(-200px)'>%s</p>",
        "<select><option>a<option>%s</select>",
        "<div style='opacity: 0'><p style='position: fixed; top: 0'>%s</p></div>", "<script>'%s'</script>",
        "<div><template shadowrootmode=open>no slot</template>%s</div>", "<iframe hidden srcdoc='%s'></iframe>",
    ]  # fmt: skip
    seen = [
        "<p style='display: contents'>%s</p>",
        "<div style='visibility: hidden'><p style='visibility: visible'>%s</p></div>",
        "<div style='height: 0; overflow: hidden'><p style='position: fixed; top: 9px'>%s</p></div>",
        "<input type=submit value='%s'>", "<select><option>%s</select>", "<p style='margin-top: 5000px'>%s</p>",
        "<div><template shadowrootmode=closed><b><slot></slot></b></template>%s</div>", "<iframe srcdoc='%s'></iframe>",
        "<svg height=30><text y=20>%s</text></svg>",
    ]  # fmt: skip
    cases = unseen + seen
    reticle.navigate(url=site.page("".join(case % f"word{n}." for n, case in enumerate(cases))))
    assert [case for n, case in enumerate(cases) if holds_text(reticle, f"word{n}.")] == seen


def test_text_joins_across_spans_but_not_across_blocks(reticle, site):
    reticle.navigate(url=site.page("<p>Sa<span hidden>x</span>ved</p><p>Un</p><p>done</p><p>one<br>two</p>"))
    assert holds_text(reticle, "Saved") and holds_text(reticle, "one two")
    assert not holds_text(reticle, "Undone") and not holds_text(reticle, "onetwo")
    assert not holds_text(reticle, "saved") and holds_text(reticle, "saved", ignoreCase=True)


def test_closed_roots_are_reached_whenever_they_come(reticle, site, person):
    reticle.navigate(url=site.page("<div>" * 200 + "<div id=host>one</div>", CLOSED))
    assert names(reticle, role="button") == ["Inside one"]
    tab = person.tab_at(site.origin)
    tab.evaluate(f"{{ const host = window.late = document.createElement('div'); host.append('two'); {CLOSED} }}")
    assert names(reticle, role="button") == ["Inside one"]
    tab.evaluate("document.body.append(late)")
    assert names(reticle, role="button") == ["Inside one", "Inside two"]


def test_frames_are_searched_and_scoped(reticle, site):
    site.file("/in.html", "<button>Framed</button>")
    frames = f"""<div id=box><iframe src={site.origin_as("localhost")}/in.html></iframe></div><p id=other>x</p>
        <iframe src={site.origin_as("mail.test")}/in.html></iframe>"""
    reticle.navigate(url=site.page(frames))
    assert names(reticle, role="button") == names(reticle, role="button", scope="#box") == ["Framed"]
    assert names(reticle, role="button", scope="#other") == []
    tree = reticle.look()["tree"]
    assert '\n  - button "Framed"' in tree and tree.count("Framed") == 1 and "origin not allowed" in tree
    absent = {"kind": "text", "contains": "Error", "absent": True}
    assert reticle.assert_(predicate=absent)["verified"] == "unknown"
    assert reticle.assert_(predicate=absent | {"scope": "#box"})["verified"] == "yes"


def test_the_panel_is_no_part_of_the_page(reticle, site):
    panel = "<reticle-cdp-panel id=host style='position: fixed; inset: 0'>light</reticle-cdp-panel>"
    reticle.navigate(url=site.page("<button>Save</button>" + panel, CLOSED, click="say('Saved')"))
    assert names(reticle, css="body *:not(script)") == ["Save"]
    assert "Inside" not in reticle.look()["tree"] and not holds_text(reticle, "light")
    assert reticle.click(until={"kind": "text", "contains": "Saved"})["verified"] == "yes"


def test_a_brief_state_is_caught(reticle, site):
    reticle.navigate(url=site.page(click="say('Saving'); await sleep(0); say('Done')"))
    assert reticle.click(until={"kind": "text", "contains": "Saving", "transient": True})["verified"] == "yes"


def test_a_miss_gives_hints_and_bad_queries_are_refused(reticle, site):
    reticle.navigate(url=site.page("<button data-testid=save>Save changes</button>"))
    hint = reticle.look(action="find", role="button", name="Save")["hint"]
    assert hint["presentTestids"] == ["save"] and "Save changes" in json.dumps(hint["nameNearMiss"])
    assert refusal(reticle.look, action="find", css="p[").code == "bad_arguments"
    assert refusal(reticle.look, action="find", role="button", scope="e999999").code == "stale_ref"
    assert refusal(reticle.look, scope="#nothing").code == "no_match"


def test_an_element_in_detail(reticle, site):
    html = """<style>:root { --brand: #f00 }</style><input type=password value=hunter2 style='color: var(--brand)'>
        <div data-testid=veil style='position: fixed; inset: 0'></div>"""
    reticle.navigate(url=site.page(html))
    [field] = reticle.look(action="find", css="input", attrs=["value", "type"])["elements"]
    assert field["attrs"] == {"value": "[REDACTED]", "type": "password"} and field["value"] == "[REDACTED]"
    detail = reticle.look(action="element", ref=field["ref"])
    assert (detail["tag"], detail["occluded"], detail["styles"]["color"]) == ("input", True, "rgb(255, 0, 0)")
    assert detail["theme"]["colorVariable"] == "--brand" and detail["box"]["width"] > 0


def test_a_diff_holds_only_the_change(reticle, site):
    reticle.navigate(url=site.page(click="say('Receipt')"))
    assert reticle.look(diff=True)["mode"] == "full"
    assert reticle.look(diff=True)["mode"] == "unchanged"
    reticle.click()
    assert reticle.look(diff=True)["delta"] == {"added": ['- text "Receipt"'], "removed": []}


def test_a_huge_page_stays_small(reticle, site):
    rows = "".join(
        f"<tr><td>Item {n}<td><a href=#{n}>Öffnen</a><td><button><b>Edit {n}</b></button>" for n in range(5000)
    )
    reticle.navigate(url=site.page(f"<table>{rows}</table>"))
    page = reticle.look()
    assert page["truncated"] and len(json.dumps(page)) < 20_000
    assert names(reticle, role="button", name="Edit 4321") == ["Edit 4321"]
    links = reticle.look(action="find", role="link")
    assert links["count"] == 5000 and links["truncated"] and len(json.dumps(links)) < 20_000


def test_an_anchor_is_the_most_durable_query_that_finds_the_element(reticle, site):
    html = """<button data-testid=go>Go</button><button>Save</button><button>Edit</button><button>Edit</button>
        <input name=q><b>Plain</b>"""
    reticle.navigate(url=site.page(html))
    [tab] = reticle.dispatcher.services.browser.sessions()
    elements = reticle.look(action="find", css="button, input, b")["elements"]
    located = [reticle.wait_on(dom.locate(tab, one["ref"])) for one in elements]
    assert [msgspec.to_builtins(reticle.wait_on(anchor_of(tab, one))) for one in located] == [
        {"testid": "go"},
        {"role": "button", "name": "Save"},
        {"role": "button", "name": "Edit", "nth": 0},
        {"role": "button", "name": "Edit", "nth": 1},
        {"css": 'input[name="q"]'},
        {"text": "Plain"},
    ]
