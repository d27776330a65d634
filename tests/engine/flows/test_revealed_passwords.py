"""A field that was ever a password field stays secret."""

import json

import pytest

TYPED = "Zq1fr9x7Kw2"
FIELD = "<input id=p type=password aria-label=Mot>"
SHADOW = f"window.p = $('div').attachShadow({{mode: 'open'}}); p.innerHTML = '{FIELD}'; p = p.firstChild;"


@pytest.mark.parametrize(
    ("html", "script", "click"),
    [
        (FIELD, "", "p.type = 'text'"),
        (FIELD, "p.removeAttribute('type')", ""),
        (FIELD, "", "p.outerHTML = '<input id=p aria-label=Mot>'"),
        ("<div></div>", SHADOW + "p.type = 'text'", ""),
    ],
    ids=["by a button", "at load", "by another field", "in a shadow root"],
)
def test_revealed_before_anything_is_typed(reticle, site, project, html, script, click):
    reticle.record(action="start", recordingName="f")
    reticle.navigate(url=site.page(f"<button>Save</button>{html}<input aria-label=Town>", script, click=click))
    reticle.click()
    said = [reticle.act(target={"label": "Mot"}, action="fill", args={"value": TYPED})]
    reticle.act(target={"label": "Town"}, action="fill", args={"value": "Lyon"})
    said += [reticle.look(), reticle.record(action="stop", recordingName="f"), reticle.flow_save(flowName="f")]
    saved = (project / ".reticle/flows/f.json").read_text()
    assert TYPED not in json.dumps(said) + saved and "Lyon" in saved
