"""An action runs on the app's current code, and on all of it."""

import os
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.claims import SAVED, text
from tests.support.vite import Vite
from tests.support.waiting import eventually

LONG = 30_000
PAGE = """<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="/live/look.css">
<div id="app"></div><script type="module" src="/live/main.jsx"></script>"""
SOURCES = {
    "live.html": PAGE,
    "live/look.css": "p { display: block }",
    "live/label.js": "export const label = 'Ready';",
    "live/main.jsx": """import { createRoot } from "react-dom/client"; import { App } from "./App.jsx";
        import { label } from "./label.js";
        createRoot(document.getElementById("app")).render(<><h1>{label}</h1><App /></>);""",
    "live/App.jsx": """import { useState } from "react";
        export function App() {
          const [said, say] = useState("");
          return <><button onClick={() => say("Saved")}>Save</button><p>{said}</p></>;
        }""",
    "live/unused.js": "export const unused = 1;",
    "live/App.test.jsx": "// 1",
    "backend/live/App.jsx": "// 1",
    "backend/app.py": "# 1",
    "README.md": "1",
}
# Vite's client listens for the end of its socket, and would reload the page.
DEAF = """<script>
  WebSocket.prototype.addEventListener = function (type, ...rest) {
    window.channel = this;
    if (type !== "close") EventTarget.prototype.addEventListener.call(this, type, ...rest);
  }</script>"""


@pytest.fixture(scope="module")
def vite(tmp_path_factory):
    with closing(Vite(tmp_path_factory.mktemp("app"))) as started:
        yield started


class Live:
    """Each test has files of its own, so that no update of an earlier one can reach it."""

    def __init__(self, vite, reticle, name):
        self.reticle, self._root, self._name = reticle, vite.root, name
        self.url = f"{vite.origin}/{name}.html"
        for file, source in SOURCES.items():
            self.path(file).parent.mkdir(parents=True, exist_ok=True)
            self.path(file).write_text(source.replace("/live/", f"/{name}/"))

    def path(self, file):
        return self._root / file.replace("live", self._name)

    def open(self):
        self.reticle.navigate(url=self.url, timeout_ms=LONG)
        assert self.reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=LONG)["verified"] == "yes"

    def edit(self, file, old, new, save=Path.write_text):
        source = self.path(file).read_text()
        assert old in source
        save(self.path(file), source.replace(old, new))

    def click(self, claim):
        return self.reticle.click(until=claim, timeout_ms=LONG)


@pytest.fixture
def live(vite, make_reticle, tmp_path):
    return Live(vite, make_reticle(project=vite.root), tmp_path.name)


def save_atomically(path, source):
    path.with_suffix(".tmp").write_text(source)
    os.replace(path.with_suffix(".tmp"), path)


@pytest.mark.parametrize("save", [Path.write_text, save_atomically])
def test_a_click_just_after_an_edit_runs_the_new_code(live, save):
    live.open()
    live.edit("live/App.jsx", '"Saved"', '"Stored"', save)
    assert live.click(text("Stored"))["verified"] == "yes"


def test_an_edit_that_reloads_the_page(live):
    live.open()
    live.edit("live/label.js", "Ready", "Steady")
    assert live.click({"kind": "allOf", "predicates": [text("Steady"), SAVED]})["verified"] == "yes"


def test_an_assert_just_after_an_edit_to_a_style_sheet(live):
    live.open()
    assert live.click(SAVED)["verified"] == "yes"
    live.edit("live/look.css", "block", "none")
    assert live.reticle.assert_(predicate=text("Saved", visible=True), timeout_ms=2000)["verified"] == "no"


@pytest.mark.parametrize(
    ("broken", "verdict"),
    [("<<>; export", "no"), ("absent.field; export", "unknown")],
    ids=["does not build, under an overlay", "throws"],
)
def test_an_edit_that_cannot_be_applied_until_it_is_mended(live, broken, verdict):
    live.open()
    live.edit("live/App.jsx", "export", broken)
    assert live.reticle.assert_(predicate=text("Ready"), timeout_ms=LONG)["verified"] == verdict
    live.edit("live/App.jsx", broken, "export")
    assert live.click(SAVED)["verified"] == "yes"


def test_an_update_that_an_older_vite_could_not_apply(live, person):
    live.open()
    # Vite 5 tags this line [hmr], and later versions tag it [vite].
    retag = "const say = console.error; console.error = (tag, line) => say(`${tag.replace('vite', 'hmr')} ${line}`)"
    person.tab_at(live.url).evaluate(retag + "; 1")
    live.edit("live/App.jsx", "export", "absent.field; export")
    assert live.click(SAVED)["verified"] == "unknown"


def test_a_page_whose_socket_is_dead(live, person):
    live.edit("live.html", '<div id="app">', DEAF + '<div id="app">')
    live.open()
    person.tab_at(live.url).evaluate("new Promise(closed => { channel.onclose = () => closed(); channel.close() })")
    # An edit that is dated before the socket's end reads as one that restarted the server. So let the end be heard of,
    # and let the coarse clock that dates files pass it.
    assert live.reticle.assert_(predicate=text("Ready"), timeout_ms=LONG)["verified"] == "yes"
    time.sleep(0.05)
    live.edit("live/App.jsx", "Saved", "Saved")
    for file in ("live/unused.js", "live/App.test.jsx", "backend/live/App.jsx", "backend/app.py", "README.md"):
        live.edit(file, "1", "2")
    assert live.reticle.assert_(predicate=text("Ready"), timeout_ms=0)["verified"] == "yes"

    live.edit("live/App.jsx", '"Saved"', '"Stored"')
    for _ in range(2):
        result = live.click(SAVED)
        assert result["verified"] == "unknown" and "App.jsx" in result["because"]
    live.open()
    assert live.click(text("Stored"))["verified"] == "yes"


def test_a_page_that_loaded_before_we_attached(vite, make_reticle, person, tmp_path):
    live = Live(vite, None, tmp_path.name)
    person.open(live.url)
    live.reticle = make_reticle(project=vite.root)
    eventually(live.reticle.sessions, "the session")
    assert live.reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=LONG)["verified"] == "yes"
    live.edit("live/App.jsx", '"Saved"', '"Stored"')
    assert live.click(text("Stored"))["verified"] == "yes"


def script(source, when="delay=400"):
    return f"/api/code?{when}&type=text/javascript&body={quote(source, safe='')}"


WIRING = "on('button', 'click', () => say('Saved'))"


def test_a_click_waits_for_a_chain_of_imports(reticle, site):
    first = script(f'import("{script(WIRING)}")')
    reticle.navigate(url=site.page(script=f'import("{first}")'))
    assert reticle.click(until=SAVED, timeout_ms=LONG)["verified"] == "yes"


def test_a_script_that_is_still_loading_at_the_deadline(reticle, site):
    reticle.navigate(url=site.page(script=f'import("{script(WIRING, "hang")}")'))
    result = reticle.click(until=SAVED, timeout_ms=500)
    assert result["verified"] == "unknown" and "/api/code" in result["because"]
    site.release()
    assert reticle.click(until=SAVED, timeout_ms=LONG)["verified"] == "yes"


@pytest.mark.parametrize("kind", ["", "defer", "async", "type=module"])
def test_a_script_that_was_asked_for_before_we_attached(make_reticle, person, site, kind):
    wiring = script("document.querySelector('button').onclick = () => document.body.append('Saved')", "hang")
    advert = f'<script async src="{site.origin_as("ads.test")}/api/advert?delay=60000"></script>'
    site.file("/late", f'<!doctype html><button>Save</button>{advert}<script {kind} src="{wiring}"></script>')
    person.open(site.page()).evaluate("location = '/late'")
    eventually(lambda: site.count("code", "GET"), "the script to be asked for")
    reticle = make_reticle()
    eventually(reticle.sessions, "the session")
    result = reticle.click(until=SAVED, timeout_ms=500)
    assert result["verified"] == "unknown" and "/api/code" in result["because"]
    site.release()
    assert reticle.click(until=SAVED, timeout_ms=LONG)["verified"] == "yes"


def test_the_first_data_is_waited_for_after_a_slow_load(reticle, site):
    wiring = script(f"get('config?delay=700').then(() => {WIRING})", "delay=2200")
    reticle.navigate(url=site.page(f'<button>Save</button><p id=out></p><script defer src="{wiring}"></script>'))
    assert reticle.click(until=SAVED, timeout_ms=LONG)["verified"] == "yes"


def test_a_third_party_script_that_hangs_holds_nothing(reticle, site):
    hanging = site.origin_as("ads.test") + script("", "hang")
    reticle.navigate(url=site.page(script=f'import("{hanging}"); {WIRING}'))
    assert reticle.click(until=SAVED, timeout_ms=LONG)["verified"] == "yes"
