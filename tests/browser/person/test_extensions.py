"""A browser with an extension in it, which also stands in for Chrome's memory saver."""

import json
from contextlib import closing

import pytest

from tests.support import Chromium, Person, eventually
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("extensions")]
HERE = ["http://127.0.0.1/*"]
FILES = {
    "manifest.json": json.dumps({
        "manifest_version": 3, "name": "Passwords", "version": "1", "permissions": ["tabs"],
        "content_scripts": [{"matches": HERE, "js": ["own.js"]}, {"matches": HERE, "js": ["main.js"], "world": "MAIN"}],
        "web_accessible_resources": [{"resources": ["badge.html"], "matches": HERE}],
        "background": {"service_worker": "worker.js"},
    }),
    "main.js": """if (location.search == '?relay') {
        const original = fetch;
        fetch = async (...args) => { await new Promise(setTimeout); return original(...args) };
      } else addEventListener('click', () => {
        fetch('/api/stats?status=500', {method: 'POST'});
        console.error('no vault');
        throw new Error('the extension broke');
      }, true)""",
    "own.js": """addEventListener('click', () => fetch(origin + '/api/sync?status=500', {method: 'POST'}), true);
      const badge = Object.assign(document.createElement('iframe'), {src: chrome.runtime.getURL('badge.html')});
      badge.onload = () => document.body.append('Extension ready');
      document.body.append(badge)""",
    "worker.js": "setInterval(chrome.runtime.getPlatformInfo, 5000)",
    "badge.html": "<p>3 passwords</p>",
}  # fmt: skip
DISCARD = "chrome.tabs.query({url: 'http://127.0.0.1/*'}).then(([tab]) => chrome.tabs.discard(tab.id))"


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extension")
    for name, source in FILES.items():
        (folder / name).write_text(source)
    with closing(Chromium(extra=[f"--load-extension={folder}"])) as browser, closing(Person(browser)) as person:

        def workers():
            targets = person.send("Target.getTargets")["targetInfos"]
            return [target["targetId"] for target in targets if target["url"].endswith("/worker.js")]

        person.extension = eventually(workers, "the extension, which branded Chrome does not load", 30)[0]
        yield person


@pytest.fixture
def agent(owner, make_reticle):
    yield make_reticle(cdp=owner.chromium.url)
    owner.tidy()


def load(agent, url):
    session = agent.navigate(url=url)["sessionId"]
    assert agent.assert_(action="wait", predicate=text("Extension ready"), timeout_ms=20_000)["verified"] == "yes"
    return session


def test_an_extensions_errors_requests_and_frames_are_not_the_apps(agent, site):
    load(agent, site.page(click="await post('save'); say('Saved')"))
    result = agent.click(until=all_of(ONCE, SAVED, CLEAN, text("Could not save", absent=True)))
    assert result["verified"] == "yes", result["because"]
    eventually(lambda: site.count("sync") and site.count("stats"), "the extension's requests")


def test_a_request_that_an_extension_only_passes_on_is_still_the_apps(agent, site):
    load(agent, site.page(click="await post('save?status=500'); say('Saved')") + "?relay")
    assert agent.click(until=SAVED)["verified"] == "no"


def test_a_discarded_tab_is_listed_as_such_and_can_be_reloaded(agent, owner, site):
    session = load(agent, site.page(click="await post('save'); say('Saved')"))
    owner.open("about:blank")
    owner.attach(owner.extension).evaluate(DISCARD)
    eventually(lambda: [one.get("away") for one in agent.sessions()] == ["The browser has discarded the tab"], "that")
    assert agent.navigate(reload=True)["sessionId"] == session
    result = agent.click(until=all_of(ONCE, SAVED))
    assert result["verified"] == "yes", result["because"]
