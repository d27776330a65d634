"""Real builds, with nothing added to them. Each test pins a private layout that the page scripts read."""

import json
from contextlib import ExitStack, closing
from functools import cache

import pytest

from reticle_cdp import ReticleError
from reticle_cdp.browser.sourcemaps import files_that_ran
from reticle_cdp.devtools import Profiler
from tests.support.vite import Vite
from tests.support.waiting import eventually

LONG, SHORT = 30_000, 200
CLEAN = {"kind": "console", "absent": True}
BUILDS = {
    "development": {},
    "production": {"built": True},
    "react18-development": {"older": True},
    "react18-production": {"older": True, "built": True},
}
every_react = pytest.mark.parametrize("build", BUILDS)
both_builds = pytest.mark.parametrize("build", ["development", "production"])


def state(path, **fields):
    return {"kind": "state", "path": path, **fields}


def text(words):
    return {"kind": "text", "contains": words}


@pytest.fixture(scope="module")
def serve(tmp_path_factory):
    with ExitStack() as stack:
        yield cache(lambda build: stack.enter_context(closing(Vite(tmp_path_factory.mktemp("app"), **BUILDS[build]))))


@pytest.fixture
def show(serve, make_reticle):
    def show(app, build="development"):
        vite = serve(build)
        reticle = make_reticle(project=vite.root)
        reticle.navigate(url=f"{vite.origin}/{app}.html", timeout_ms=LONG)
        assert reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=LONG)["pass"]
        return reticle, vite

    return show


def button(reticle, name):
    return reticle.look(action="find", role="button", name=name)["elements"][0]


def verdict(reticle, name, claim, timeout_ms=LONG):
    return reticle.click(name, until=claim, timeout_ms=timeout_ms)["verified"]


@every_react
def test_the_stores_of_a_react_app(show, build):
    reticle, vite = show("react", build)
    bag, likes = ("zustand:goods,busy", "atom1") if vite.built else ("useBagStore", "likesAtom")
    stores = reticle.look(action="state")["stores"]
    assert stores["redux"] == {"member": {"tier": "basic", "sessionToken": "[REDACTED]"}}
    assert stores["query"]["stock/7"]["data"] == {"left": 12}
    assert (stores[bag], stores["jotai"]) == ({"goods": [], "busy": False}, {likes: 0})
    assert len(stores) == (4 if vite.built else 5)

    put = reticle.click("Put", until=state("goods.length", store=bag, equals=1), timeout_ms=LONG)
    assert put["verified"] == "yes" and len(json.dumps(put, separators=(",", ":"))) < 750
    assert put["summary"]["stateDiffs"] == [{"store": bag, "path": "goods.length", "from": 0, "to": 1}]
    assert verdict(reticle, "Pretend", state("goods.length", equals=2), SHORT) == "no"
    assert verdict(reticle, "Like", state(likes, satisfies={"property": "increased"})) == "yes"
    assert verdict(reticle, "Blink", state("busy", equals=True, transient=True)) == "yes"
    promoted = reticle.click("Promote", until=state("member.sessionToken", equals="tk-1111-second"), timeout_ms=LONG)
    assert promoted["verified"] == "yes" and "tk-0000" not in json.dumps(promoted)
    assert promoted["summary"]["stateDiffs"][0] == {
        "store": "redux",
        "path": "member.tier",
        "from": "basic",
        "to": "gold",
    }
    # No component subscribes to this store, so only a development build's module scope shows it.
    kept = verdict(reticle, "Keep draft", state("draft", equals="kept"), SHORT if vite.built else LONG)
    assert kept == ("unknown" if vite.built else "yes")

    own = reticle.look(action="state", ref=button(reticle, "Put")["ref"])["stores"]
    assert list(own.values()) == [{"state": [1], "props": {"owner": "guest"}}]


@every_react
def test_the_lines_of_a_react_app(show, person, build):
    reticle, vite = show("react", build)
    fiber = "Object.values(document.querySelector('button')).find(value => value?.stateNode)"
    layout = person.tab_at(vite.origin).evaluate(f"['_debugSource', '_debugStack'].filter(key => key in {fiber})")
    assert layout == {"development": ["_debugStack"], "react18-development": ["_debugSource"]}.get(build, [])

    handler_or_element = "function send" if vite.built else ">Send<"
    assert button(reticle, "Send")["source"] == vite.line("src/Member.jsx", handler_or_element)
    thrown = vite.line("src/Member.jsx", "absent.field")
    assert reticle.click("Fail", until=CLEAN, timeout_ms=LONG)["source"] == thrown
    assert reticle.observe(action="console", level="error")["logs"][0]["source"] == thrown
    sent, fetched = reticle.click("Send", timeout_ms=LONG), vite.line("src/Member.jsx", "/api/broken")
    assert (sent["verified"], sent["source"]) == ("no", fetched)
    assert reticle.observe(action="network", method="POST")["calls"][0]["source"] == fetched
    # The control is gone by the time of the verdict.
    dismissed = reticle.click("Dismiss", until=text("Never shown"), timeout_ms=SHORT)
    assert dismissed["source"] == vite.line("src/Member.jsx", ">Dismiss<")
    acted = reticle.act(target={"role": "button", "name": "Pretend"}, action="click")
    assert acted["result"]["source"] == vite.line("src/Bag.jsx", ">Pretend<")
    padded = eventually(lambda: reticle.look(action="find", text="Padded")["elements"])[0]
    assert padded.get("source") == (None if vite.built else vite.line("src/Bag.jsx", "Padded<"))


@pytest.mark.parametrize("build", ["development", "react18-production"])
def test_a_tab_that_loaded_before_we_attached(serve, person, make_reticle, build):
    vite = serve(build)
    tab = person.open(f"{vite.origin}/react.html")
    eventually(lambda: "Ready" in tab.evaluate("document.body.innerText"), "the app", 30)
    reticle = make_reticle(project=vite.root)
    eventually(reticle.sessions, "the session")
    put = reticle.click("Put", until=text("Holding 1"), timeout_ms=LONG)
    assert put["summary"]["stateDiffs"][0]["path"] == "goods.length"
    assert verdict(reticle, "Put", state("goods.length", equals=2)) == "yes"
    assert verdict(reticle, "Put", {"kind": "perf", "metric": "renders", "max": 1}) == "yes"
    assert reticle.assert_(predicate={"kind": "perf", "metric": "renders", "max": 0})["observed"] == "renders is 1"
    assert button(reticle, "Put")["source"] == vite.line("src/Bag.jsx", ">Put<")
    reticle.close()
    root = "Object.values(document.getElementById('app')).find(value => value?.stateNode).stateNode"
    assert tab.evaluate(f"Object.getOwnPropertyDescriptor({root}, 'current').writable")


@both_builds
def test_vue_and_pinia(show, build):
    reticle, vite = show("vue", build)
    put = reticle.click("Put", until=state("goods.0", store="shelf", equals="pear"), timeout_ms=LONG)
    assert put["summary"]["stateDiffs"] == [{"store": "shelf", "path": "goods.length", "from": 0, "to": 1}]
    assert (put["verified"], verdict(reticle, "Put", state("weight", equals=6))) == ("yes", "yes")
    assert verdict(reticle, "Put", {"kind": "perf", "metric": "renders", "max": 9}, SHORT) == "unknown"
    found = reticle.look(action="find", component="Shelf", role="button", name="Put")["elements"][0]
    assert found["source"] == vite.line("src/Shelf.vue", ">Put<")
    own = reticle.look(action="state", ref=found["ref"])["stores"]
    assert own == {"Shelf": {"state": {} if vite.built else {"note": "local"}, "props": {}}}
    assert reticle.look(action="find", css="p")["elements"][0].get("source") == (
        None if vite.built else "src/Shelf.vue"
    )
    assert reticle.click("Fail", until=CLEAN, timeout_ms=LONG)["source"] == vite.line("src/Shelf.vue", "absent.field")


@both_builds
def test_svelte(show, build):
    reticle, vite = show("svelte", build)
    assert button(reticle, "Fail")["source"] == vite.line(
        "src/Tally.svelte", "function fail" if vite.built else ">Fail<"
    )
    assert reticle.click("Fail", until=CLEAN, timeout_ms=LONG)["source"] == vite.line(
        "src/Tally.svelte", "absent.field"
    )
    if not vite.built:
        assert reticle.look(action="find", component="Tally", role="button")["count"] == 2


def test_queries_by_component(show):
    reticle, vite = show("react")
    (bag,) = reticle.look(action="find", component="Bag")["elements"]
    assert (bag["name"], bag["source"]) == ("Bag of guest", vite.line("src/Bag.jsx", "<section"))
    assert reticle.look(action="element", ref=bag["ref"])["component"]["componentStack"][0] == "Bag"
    assert reticle.look(action="find", component="Member", role="button")["count"] == 5
    assert reticle.look(action="find", component="Member", text="Holding")["count"] == 0
    dismiss = {"component": "Member", "text": "Dismiss"}
    gone = {"kind": "element", "query": dismiss, "absent": True}
    assert reticle.act_and_wait(target=dismiss, action="click", until=gone, timeout_ms=LONG)["verified"] == "yes"


def test_minified_names_prove_no_absence(show):
    reticle, _ = show("react", "production")
    assert reticle.assert_(predicate={"kind": "element", "component": "Bag", "absent": True})["verified"] == "unknown"
    with pytest.raises(ReticleError, match="no component names"):
        reticle.look(action="find", component="Bag")


@both_builds
def test_coverage_names_the_files_whose_functions_ran(show, build):
    reticle, vite = show("react", build)
    (tab,) = reticle.dispatcher.services.browser.tabs.values()

    async def send(command):
        return await tab.session.send(command)

    reticle.wait_on(send(Profiler.Enable()))
    reticle.wait_on(send(Profiler.StartPreciseCoverage()))
    reticle.navigate(reload=True, timeout_ms=LONG)
    assert verdict(reticle, "Put", text("Holding 1")) == "yes"
    coverage = reticle.wait_on(send(Profiler.TakePreciseCoverage())).result
    assert reticle.wait_on(files_that_ran(tab, vite.root, coverage)) == {
        "src/Bag.jsx",
        "src/Member.jsx",
        "src/stores.js",
    }


def test_a_hot_update(show):
    reticle, vite = show("react")
    assert reticle.assert_(predicate={"kind": "stream"})["verified"] == "no"
    assert "[vite]" not in json.dumps(reticle.observe(action="console"))
    failed = {"kind": "net", "urlContains": "/api/broken", "status": 500}
    assert verdict(reticle, "Send", failed) == reticle.assert_(predicate=failed)["verified"] == "yes"

    file = vite.root / "src/Member.jsx"
    original = file.read_text()
    file.write_text("// Two lines\n// more.\n" + original.replace("Ready:", "Ready again:"))
    try:
        eventually(lambda: reticle.look(action="find", text="Ready again")["count"], "the update", 30)
        stale = reticle.assert_(predicate=failed)
        assert (stale["verified"], stale["contradictions"][0]["kind"]) == ("unknown", "evidence-predates-edit")
        assert button(reticle, "Send")["source"] == vite.line("src/Member.jsx", ">Send<")
        assert reticle.click("Fail", until=CLEAN, timeout_ms=LONG)["source"] == vite.line(
            "src/Member.jsx", "absent.field"
        )
        assert verdict(reticle, "Send", failed) == reticle.assert_(predicate=failed)["verified"] == "yes"
    finally:
        file.write_text(original)
