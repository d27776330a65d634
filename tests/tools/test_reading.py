"""What a look must never lose, and `evaluate`."""

import json

import pytest

from reticle_cdp.model.errors import ReticleError

ROWS = "".join(f"<p><button>Edit {n}</button>" for n in range(30))
MODAL = "<div role=dialog aria-modal=true aria-label=Rename><button>Apply</button></div>"


def test_a_modal_comes_first_even_from_a_frame(reticle, site):
    framed = f"<iframe src={site.page(MODAL, path='/inner')}></iframe>"
    for modal in (MODAL, framed):
        reticle.navigate(url=site.page(ROWS + modal))
        assert reticle.look(limit=5)["tree"].startswith('- dialog "Rename"')
        assert reticle.look(mode="interactive")["tree"].count("Apply") == 1


def test_every_mode_keeps_alerts_and_live_regions(reticle, site):
    regions = "<div role=alert><p>One</p></div><output>Two</output><span aria-live=polite>Three</span><p>Plain</p>"
    reticle.navigate(url=site.page(ROWS + regions))
    short = reticle.look(mode="interactive")
    assert all(word in short["tree"] for word in ("One", "Two", "Three")) and "Plain" not in short["tree"]
    assert "alerts" not in short["status"]
    for cut in ({"mode": "status"}, {"limit": 5}):
        assert reticle.look(**cut)["status"]["alerts"] == ["One", "Two", "Three"]


def test_evaluate_reads_what_the_app_holds(reticle, site):
    script = "var app = {items: new Map([['a', 1]]), when: new Date(0)}; app.self = app; localStorage.theme = 'dark'"
    headers = {"Content-Security-Policy": "script-src 'self'"}
    reticle.navigate(url=site.page("<button id=save>Save</button>", script, headers=headers))
    ref = reticle.look(role="button")["elements"][0]["ref"]
    for expression, value in {
        "app": {"items": [["a", 1]], "when": "1970-01-01T00:00:00.000Z", "self": "[circular]"},
        "{tag: element.localName, found: document.querySelectorAll('button')}": {
            "tag": "button",
            "found": ['<button id="save">'],
        },
        "const box = element.getBoundingClientRect(); box.width > 0 // wide": True,
        "getComputedStyle(element).display": "inline-block",
        "document.getElementById('save').textContent": "Save",
        "[undefined, 0 / 0, 10n]": [None, "NaN", "10"],
        "undefined": None,
        "/Sa.e/.test(element.textContent)": True,
    }.items():
        assert reticle.look(expression=expression, ref=ref)["value"] == value, expression
    huge = reticle.look(expression="Array.from({length: 5000}, () => 'x'.repeat(1000))")
    assert huge["truncated"] and len(json.dumps(huge)) < 20_000


def test_evaluate_changes_nothing_and_shows_no_secret(reticle, site):
    script = """var trap = {get sly() { say('Saved') }}, endless = {get on() { for (;;); }};
        var user = {token: 'made-up-held', name: 'Ada'};
        localStorage.accessToken = 'made-up-stored'; document.cookie = 'session=made-up-cookie'"""
    reticle.navigate(url=site.page("<input type=password value=made-up-typed><p id=out></p>", script))
    for expression, why in {
        "out.textContent = 'Saved'": "side effect",
        "post('save')": "side effect",
        "setTimeout(() => say('Saved'))": "side effect",
        "}; say('Saved'); {": "side effect",
        "trap": "side effect",
        "endless": "was stopped",
        "nothing.here": "ReferenceError",
    }.items():
        with pytest.raises(ReticleError, match=why):
            reticle.look(action="evaluate", expression=expression)
    assert "Saved" not in reticle.look()["tree"] and not site.received
    for secret in ("document.querySelector('input').value", "localStorage.accessToken", "document.cookie"):
        assert "[REDACTED]" in reticle.look(expression=secret)["value"], secret
    for held in ("user.token", "user['token'];", "new Map(Object.entries(user)).get('token')"):
        assert reticle.look(expression=held)["value"] == "[REDACTED]", held
    assert reticle.look(expression="user.token && user.name")["value"] == "Ada"
    assert reticle.look(expression="document.querySelectorAll('input, .token')")["value"] == ["<input>"]
    with pytest.raises(ReticleError) as thrown:
        reticle.look(expression="throw document.querySelector('input').value")
    assert "made-up" not in thrown.value.error


def test_an_error_keeps_its_stack_as_source_lines(reticle, site, project):
    source = "function total() {\n  missing.price;\n}\n$('button').onclick = () => {\n  total();\n};\n"
    (project / "cart.js").write_text(source)
    site.file("/cart.js", source)
    reticle.navigate(url=site.page("<button>Save</button><script src=/cart.js></script>"))
    reticle.click()
    [error] = reticle.observe(level="error")["logs"]
    assert error["stack"] == ["cart.js:2", "cart.js:5"]
