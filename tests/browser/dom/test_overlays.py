"""Development overlays, in the markup of Vite 7, Next.js 16 and webpack-dev-server 5."""

import pytest

from reticle_cdp.engine.proving.readings import Readings
from reticle_cdp.model.errors import ReticleError
from tests.support.claims import CLEAN, any_of, element, text

FRAME = "<pre>7 | Weekly summary</pre><button>Dismiss</button>"


def shadowed(tag, inner):
    return f"<{tag}><template shadowrootmode=open>{inner}{FRAME}</template></{tag}>"


def next_dialog(label):
    return shadowed(
        "nextjs-portal",
        f"<span id=nextjs__container_errors_label>{label}</span><p id=nextjs__container_errors_desc>Bad token</p>"
        "<div data-nextjs-codeframe>./app/[id]/page.js (7:3)</div>",
    )


def webpack(inner):
    body = f"<div id=webpack-dev-server-client-overlay-div>{inner}{FRAME}</div>"
    return f"<iframe id=webpack-dev-server-client-overlay srcdoc='{body}'></iframe>"


VITE = shadowed("vite-error-overlay", "<p class=message-body>Bad token</p><p class=file>/src/App.jsx:7:3</p>")
OVERLAYS = {
    "vite": (VITE, "/src/App.jsx:7: Bad token"),
    "next": (next_dialog("Build Error"), "./app/[id]/page.js:7: Bad token"),
    "next, crashed": (next_dialog("Runtime TypeError"), None),
    "next, a logged error": (next_dialog("Console Error"), None),
    "next's badge": (shadowed("nextjs-portal", ""), None),
    "webpack": (webpack("Compiled with problems:<p>ERROR in ./a.js 7:3</p>"), "./a.js:7: ERROR in ./a.js 7:3"),
    "webpack, a warning": (webpack("Compiled with problems:<p>WARNING in ./a.js</p>"), None),
    "webpack, crashed": (webpack("Uncaught runtime errors:<p>ERROR</p>"), None),
}


@pytest.mark.parametrize(("html", "build_error"), OVERLAYS.values(), ids=OVERLAYS)
def test_an_overlay_meets_no_claim_and_is_reported(reticle, site, monkeypatch, html, build_error):
    readings, take = [], Readings.take

    async def noted(self):
        readings.append(await take(self))
        return readings[-1]

    monkeypatch.setattr(Readings, "take", noted)
    reticle.navigate(url=site.page(f"<p>App</p>{html}"))
    inside = any_of(text("Weekly summary"), text("Weekly", visible=False), element(role="button", state="present"))
    assert reticle.assert_(predicate=inside, timeout_ms=0)["verified"] != "yes"
    reticle.assert_(predicate=CLEAN, timeout_ms=0)
    assert not any(fact.found for taken in readings for fact in taken.now.values())
    assert {taken.build_error for taken in readings} == {build_error}
    assert "Dismiss" in str(reticle.look())


def test_a_build_error_is_the_cause_of_a_refusal_and_gives_its_line(reticle, site, project):
    (project / "src").mkdir()
    (project / "src/App.jsx").write_text("line\n" * 9)
    cover = "<div style='position: fixed; inset: 0'></div>"
    reticle.navigate(url=site.page(f"<button>Save</button>{cover}{VITE}"))
    cause = "The app did not build: /src/App.jsx:7: Bad token"
    covered = reticle.click(until=text("Saved"), timeout_ms=0)
    assert (covered["because"], covered["source"]) == (cause + ".", "src/App.jsx:7")
    with pytest.raises(ReticleError) as refusal:
        reticle.click("Publish", timeout_ms=0)
    assert refusal.value.error == cause
    failed = reticle.assert_(predicate=text("Saved"))
    assert (failed["verified"], failed["source"]) == ("no", "src/App.jsx:7") and "Bad token" in failed["because"]
    assert cause.endswith(reticle.look()["status"]["buildError"])
