"""No app breaks our page scripts, and they break no app."""

import pytest

from reticle_cdp.model.errors import ReticleError
from reticle_cdp.page.bundles import BUILTINS
from tests.engine.proving.pages import PATIENT_MS, SAVE, Page, name_of
from tests.support import eventually
from tests.support.bundling import bundled
from tests.support.claims import CLEAN, ONCE, SAVED, all_of, text

PROOF = all_of(ONCE, SAVED, CLEAN)
# It passes through a timer, a frame, a promise of the platform's, an animation, storage and a signal.
BUSY_SAVE = """await new window.Wait(go => setTimeout(go, 5)); await new window.Wait(requestAnimationFrame);
await navigator.storage.estimate(); await $('#out').animate({opacity: [0, 1]}, 20).finished;
localStorage.draft = 1; __reticle.signal('saved', {ids: [1]});
await fetch('/api/save', {method: 'POST'}); say('Saved')"""
BUSY_PROOF = all_of(
    PROOF,
    {"kind": "storage", "area": "local", "key": "draft"},
    {"kind": "signal", "name": "saved", "dataMatches": {"ids.0": 1}},
    {"kind": "state", "path": "items.length", "equals": 2},
)
APP = "<script>Wait = Promise; Oops = Error</script>"
STORE = "<script>__reticleStores = new Map([['cart', () => ({items: [1, 2]})]])</script>"
NAMES = [name for name in BUILTINS if name[0].isupper()] + ["Request", "Worker", "Response", "Image", "Animation"]
HOSTILE = {
    "top-level constants": "const " + ", ".join(f"{name} = 'mine'" for name in NAMES) + ", performance = 1;",
    "top-level functions": " ".join(f"function {name}() {{ throw new window.Oops() }}" for name in NAMES),
    "replaced statics": """for (const owner of [Array, Object, JSON, Math, Reflect, Number, Promise])
        for (const key of 'from isArray keys entries assign stringify max apply resolve all'.split(' '))
          owner[key] = () => { throw new window.Oops() }""",
    "subclasses": "for (const name of ['WebSocket', 'EventSource', 'Animation']) window[name] = class extends window[name] {}",  # noqa: E501
    "old libraries": """Array.prototype.toJSON = () => '[]'; Array.prototype.reduce = function () { return this[0] };
        Array.prototype.entries = function () { return this }; Function.prototype.bind = () => () => {};
        Object.prototype.get = Object.prototype.has = Object.prototype.value = function () { throw new window.Oops() };
        Set.prototype.add = Map.prototype.set = WeakMap.prototype.get = () => { throw new window.Oops() }""",
}


@pytest.mark.parametrize("name", HOSTILE)
def test_an_app_may_own_any_global(name, reticle, site):
    Page(name, "yes/proved", BUSY_SAVE, BUSY_PROOF, load=HOSTILE[name], extra=APP + STORE).check(reticle, site)


def test_the_tracker_uses_none_of_the_apps_array_methods(reticle, site):
    load = """for (const key of Object.getOwnPropertyNames(Array.prototype))
        if (key !== 'length' && key !== 'constructor') Array.prototype[key] = () => { throw new window.Oops() }"""
    Page("", "yes/proved", BUSY_SAVE, PROOF, load=load, extra=APP).check(reticle, site)


def test_a_page_that_replaced_globals_before_we_attached(make_reticle, person, site):
    person.open(
        site.page(script="var URL = '/x', Symbol = 'ACME'; function Set() {} Array.from = () => []", click=SAVE)
    )
    assert make_reticle().click(until=PROOF, timeout_ms=PATIENT_MS)["verified"] == "yes"


def says(name, expression, wanted, load=""):
    return Page(name, "yes/proved", f"say('Got ' + await ({expression}) + '.')", text(f"Got {wanted}."), load=load)


BORROW = """const frame = document.head.appendChild(document.createElement('iframe')), other = frame.contentWindow;
const [clean, wait, show] = [other.fetch.bind(window), other.setTimeout.bind(window), other.Function.prototype.toString];
frame.remove();"""  # noqa: E501
AS_IF_ALONE = [
    says(
        "wrappers read as native",
        "[fetch, setTimeout, addEventListener, Function.prototype.toString, navigator.storage.estimate, WebSocket]"
        ".every(f => [f + '', show.call(f)].every(s => s === `function ${f.name}() { [native code] }`))",
        "true",
        BORROW,
    ),
    says(
        "a settled read wins its race",
        "Promise.race([new ReadableStream({start(c) { c.enqueue(1) }}).getReader().read().then(() => 'read'),"
        "Promise.resolve().then(() => 'other')])",
        "read",
    ),
    says(
        "so does a refusal",
        "Promise.race([fetch('/', {signal: AbortSignal.abort()}).catch(() => 'refusal'),"
        "Promise.resolve().then(() => 'other')])",
        "refusal",
    ),
    says("a getter gives one promise", "document.fonts.ready === document.fonts.ready", "true"),
    says(
        "the browser's own error",
        "(async () => { try { setTimeout() } catch (error) { return error.name } })()",
        "TypeError",
    ),
    says(
        "an unhandled rejection is reported",
        "new Promise(go => { onunhandledrejection = e => go(e.reason.name); fetch('about:nothing') })",
        "TypeError",
    ),
    Page("a handled one is not", "yes/proved", "await new Response('{').json().catch(() => {});" + SAVE, PROOF),
    Page(
        "functions from a removed frame",
        "no/contradicted",
        "say('Saved'); wait(() => clean('/api/save?status=500', {method: 'POST'}), 700)",
        SAVED,
        load=BORROW,
    ),
]


@pytest.mark.parametrize("page", AS_IF_ALONE, ids=name_of)
def test_the_app_behaves_as_if_alone(page, reticle, site):
    page.check(reticle, site)


def test_an_error_of_ours_is_neither_the_apps_nor_a_pass(reticle, site):
    # Our hook on `animate` reads the animation's id.
    load = "Object.defineProperty(Animation.prototype, 'id', {get() { throw new Error('unreadable') }})"
    reticle.navigate(url=site.page(script=load, click="out.animate([], 1);" + SAVE))
    with pytest.raises(ReticleError) as raised:
        reticle.click(until=SAVED, timeout_ms=PATIENT_MS)
    assert raised.value.code == "internal"
    eventually(lambda: site.count("save") == 1, "the app's write")


@pytest.fixture(scope="module")
def sentry():
    return bundled("import { init } from '@sentry/browser'; init({dsn: `http://key@${location.host}/1`})")


@pytest.mark.parametrize("healthy", [True, False], ids=["healthy", "broken"])
def test_stock_sentry_reports_while_we_are_attached(healthy, sentry, reticle, site):
    click = (
        f"setTimeout(() => {{ throw new Error('for Sentry') }}); await post('save?status={200 if healthy else 500}')"
    )
    page = Page("", "yes" if healthy else "no", click + "; say('Saved')", all_of(ONCE, SAVED), load=sentry)
    page.check(reticle, site)
    eventually(lambda: any("for Sentry" in request.body for request in site.received), "Sentry's report")
