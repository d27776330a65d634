"""Mocks beside a service worker, and the user's locale, zone, motion and connection."""

import pytest

from reticle_cdp.model.errors import ReticleError
from tests.support.claims import text

ANSWER = """event => { if (event.request.url.includes('/served/'))
    event.respondWith(new Response('worker')); else if (event.request.url.includes('/api/'))
    event.respondWith(fetch(event.request)) }"""
REGISTER = "navigator.serviceWorker.oncontrollerchange = () => say('Ready'); navigator.serviceWorker.register('/sw.js')"
READ = """const read = async (path, method) => (await fetch('/served/' + path, {method})).text();
    say([await read('a', 'GET'), await read('a', 'POST'), await read('b', 'GET')].join())"""


def load_worker(reticle, site, listen, click):
    site.file("/sw.js", f"onactivate = event => event.waitUntil(clients.claim()); {listen}")
    url = site.page(script=REGISTER, click=click)
    session = reticle.navigate(url=url)["sessionId"]
    assert reticle.assert_(action="wait", predicate=text("Ready"), timeout_ms=20_000)["pass"]
    return session


def says(reticle, words, **args):
    reticle.click(**args)
    return reticle.assert_(action="wait", predicate=text(words), **args)["pass"]


@pytest.mark.parametrize("listen", [f"onfetch = {ANSWER}", f"addEventListener('fetch', {ANSWER})"], ids=["on", "added"])
@pytest.mark.parametrize("early", [False, True])
def test_a_mock_takes_only_its_own_requests_from_the_worker(reticle, site, person, listen, early):
    mocks = [{"urlContains": "/served/a", "method": "get", "body": "mock"}]
    if early:
        reticle.navigate(url=site.page())
        reticle.network_mock(mocks=mocks)
    session = load_worker(reticle, site, listen, READ)
    if not early:
        reticle.network_mock(mocks=mocks)
    assert says(reticle, "mock,worker,worker")
    if early:
        other = person.open(site.origin + "/")
        assert other.evaluate("fetch('/served/a').then(reply => reply.text())") == "worker"
    reticle.network_mock(clear=True, sessionId=session)
    assert says(reticle, "worker,worker,worker", sessionId=session)


def test_offline_stops_what_a_worker_passes_on_too(reticle, site):
    click = "say(await get('ping').then(() => 'Reached', () => 'Failed') + ' ' + navigator.onLine)"
    load_worker(reticle, site, f"onfetch = {ANSWER}", click)
    reticle.viewport(offline=True)
    assert says(reticle, "Failed false") and not site.received
    assert "offline" in reticle.assert_(predicate=text("Reached"))["warning"]
    reticle.viewport(offline=False)
    assert says(reticle, "Reached true")


def test_locale_zone_and_motion_outlive_a_reload_until_reset(reticle, site):
    click = """say([navigator.language, (1.5).toLocaleString(), new Date(0).getHours(),
        matchMedia('(prefers-reduced-motion)').matches, navigator.userAgent.includes('Chrome')].join(' '))"""
    reticle.navigate(url=site.page(click=click))
    reticle.click()
    real = reticle.look(css="#out")["elements"][0]["name"]
    reticle.viewport(locale="de-DE", timezone="Asia/Tokyo", reducedMotion=True)
    with pytest.raises(ReticleError, match="refused"):
        reticle.viewport(locale="fr-FR", timezone="Mars/Olympus")
    assert says(reticle, "de-DE 1,5 9 true true")
    reticle.navigate(reload=True)
    assert says(reticle, "de-DE 1,5 9 true true")
    reticle.viewport(reset=True)
    assert says(reticle, real)
