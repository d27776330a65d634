"""Stores that a page registers, signals, and what a page with neither pays."""

import json

import pytest

from reticle_cdp import ReticleError
from tests.support.claims import all_of
from tests.support.waiting import eventually

LONG, SHORT = 20_000, 200
STORE = """
function offer(name, state) {
  const listeners = new Set();
  const store = {
    listeners,
    getState: () => state,
    subscribe: (listener) => (listeners.add(listener), () => listeners.delete(listener)),
    set(change) { state = {...state, ...change}; listeners.forEach((listener) => listener()); },
  };
  (window.__reticleStores ??= new Map()).set(name, store);
  return store;
}
"""


def state(path, **fields):
    return {"kind": "state", "path": path, **fields}


@pytest.fixture
def visit(reticle, site):
    def visit(script="", click="", **page):
        reticle.navigate(url=site.page(script=STORE + script, click=click, **page))

    return visit


@pytest.mark.parametrize(
    ("click", "claim", "reason"),
    [
        ("a.set({n: 2})", state("n", equals=2), "proved"),
        ("a.set({n: 3})", state("n", equals=2), "assertion_failed"),
        ("a.set({})", state("n", equals=1), "already_true"),
        ("a.set({n: 0})", state("n", satisfies={"property": "decreased"}), "proved"),
        ("a.set({fresh: 1})", state("fresh", satisfies={"property": "changed"}), "proved"),
        ("a.set({user: null})", state("user.name", equals="x"), "assertion_failed"),
        ("a.set({n: 2}); a.set({n: 1})", state("n", equals=2, transient=True), "proved"),
        ("a.set({n: 3}); a.set({n: 1})", state("n", equals=2, transient=True), "assertion_failed"),
        ("a.set({n: 2}); await sleep(30); a.set({n: 1})", state("n", equals=2), "contradicted"),
        ("loose.m = 2; loose.m = 1", state("m", equals=2, transient=True), "unclean_capture"),
        ("a.set({shared: 2})", state("shared", equals=2), "inconclusive"),
        ("a.set({shared: 2})", state("shared", store="a", equals=2), "proved"),
        ("a.set({shared: 2})", state("a.shared", equals=2), "proved"),
        ("a.set({n: 2})", state("elsewhere", equals=2), "capability_absent"),
        ("a.set({n: 2})", state("elsewhere", store="a", equals=2), "assertion_failed"),
        ("a.set({n: 2})", state("n", store="none", equals=2), "capability_absent"),
        ("a.set({n: Array(50000).fill(1)})", state("n.length", equals=50000), "proved"),
        ("a.set({n: Array(50000).fill(1)})", state("n", satisfies={"property": "unchanged"}), "unclean_capture"),
        ("a.set({n: new Map([['k.1', new Set([4])]])})", state("n.k.1[0]", equals=4), "proved"),
        ("a.set({n: {get x() { throw 1 }}})", state("n.x", equals=1), "unclean_capture"),
        ("offer('late', {z: 1})", state("z", equals=1), "proved"),
    ],
)
def test_claims(reticle, visit, click, claim, reason):
    stores = "const a = offer('a', {n: 1, shared: 1, user: {name: 'y'}}), loose = {m: 1, shared: 1};"
    visit(stores + "__reticleStores.set('loose', () => loose)", click)
    waits = reason in ("assertion_failed", "capability_absent", "unclean_capture")
    result = reticle.click(until=claim, timeout_ms=SHORT if waits else LONG)
    assert result["verifiedReason"] == reason, result


def test_looking_at_a_path(reticle, visit):
    visit("offer('a', {user: {name: 'Ada', pet: null}, n: 1}); offer('b', {n: 2, auth: {apiKey: {live: 'k-123'}}})")
    found = reticle.look(action="state", path="user.pet")
    assert (found["storeNames"], found["found"], found["value"]) == (["a", "b"], True, None)
    missed = reticle.state(path="user.age")
    assert (missed["found"], missed["availableKeys"]) == (False, ["name", "pet"])
    assert reticle.look(action="state", path="auth.apiKey.live")["value"] == "[REDACTED]"
    assert reticle.look(action="state", store="a", depth=1)["stores"] == {"a": {"user": "[Object(2)]", "n": 1}}
    assert reticle.look(action="state", store="c")["found"] is False
    with pytest.raises(ReticleError, match=r"2 stores \(a, b\)"):
        reticle.look(action="state", path="n")


def test_exotic_and_huge_values_are_bounded(reticle, visit):
    visit("""
      const odd = {when: new Date(0), tags: new Set(['a']), index: new Map([[1, 'x']]), node: document.body,
        big: 2n ** 70n, nan: NaN, act() {}, half: '\\ud83d', get broken() { throw new Error('no') }, top: window,
        gone: Proxy.revocable({}, {})};
      odd.self = odd; odd.gone.revoke(); odd.gone = odd.gone.proxy;
      offer('odd', odd);
      const row = (n) => ({n, text: 'x'.repeat(5000)}), endless = () => ({get next() { return endless() }});
      offer('huge', {rows: Array.from({length: 1e5}, (_, n) => row(n)), endless: endless(), last: 1});
    """)
    result = reticle.look(action="state")
    assert result["stores"]["odd"] == {
        "when": "1970-01-01T00:00:00.000Z", "tags": ["a"], "index": {"1": "x"}, "node": "[body]", "big": str(2**70),
        "nan": "NaN", "half": "?", "broken": "[Unreadable]", "top": "[Window]", "gone": "[Unreadable]",
        "self": "[Circular]",
    }  # fmt: skip
    assert result["stores"]["huge"]["last"] == 1 and result["truncated"] and result["cost"]["bytes"] < 20_000


def test_diffs_are_true_masked_and_short(reticle, visit, person, site):
    change = "a.set({rows: Array(900).fill(0), token: 'second-1', typed: $('input').value, essay: 'é'.repeat(900)})"
    html = "<button>Save</button><input type=password value=hunter22>"
    visit("const a = offer('a', {rows: Array(600).fill(0), token: 'first-1', typed: '', essay: ''})", change, html=html)
    diffs = reticle.click()["summary"]["stateDiffs"]
    assert [(diff["path"], diff["to"]) for diff in diffs[:3]] == [
        ("rows.length", 900), ("token", "[REDACTED]"), ("typed", "[REDACTED]"),
    ]  # fmt: skip
    assert "hunter22" not in json.dumps(reticle.look(action="state"))

    visit(
        "const a = offer('a', {n: 0})",
        "a.set({n: 1, ...Object.fromEntries([1, 2, 3].map(n => ['k'.repeat(150) + n, 'v'.repeat(99)]))})",
    )
    passed = reticle.click(until=state("n", equals=1), timeout_ms=LONG)
    assert passed["verified"] == "yes" and len(json.dumps(passed, separators=(",", ":"))) < 750
    tab = person.tab_at(site.origin)
    eventually(lambda: tab.evaluate("a.listeners.size") == 0, "the subscription to end")


def test_stores_across_frames_and_a_navigation(reticle, visit, site):
    inner = site.page("", STORE + "window.a = offer('a', {n: 0})", path="/inner")
    site.page("", STORE + "offer('a', {n: 9})", path="/next")
    visit(
        "offer('a', {n: 0})",
        "frames[0].a.set({n: 1})",
        html=f'<button>Save</button><a href=/next>Go</a><iframe src="{inner}"></iframe>',
    )
    assert reticle.look(action="state")["storeNames"] == ["a", "a@frame1"]
    assert reticle.click(until=state("n", store="a@frame1", equals=1), timeout_ms=LONG)["verified"] == "yes"
    rose = state("n", store="a", satisfies={"property": "increased"})
    assert reticle.act_and_wait(target={"text": "Go"}, action="click", until=rose, timeout_ms=LONG)["verified"] == "yes"


def test_a_changed_layout_is_not_available(reticle, visit):
    visit("""
      const hook = {queue: {getSnapshot: 1}, memoizedState: [1, 2, 3]}; hook.next = hook;
      const client = new Proxy(() => {}, {get: () => () => post('rpc')});
      const fiber = {type() {}, memoizedState: hook, memoizedProps: {store: {getState: 1}, client}};
      document.body.__reactContainer$x = {stateNode: {current: {child: fiber}}};
      Object.assign($('button'), {__reactFiber$x: {get return() { throw 1 }}, __svelte_meta: {loc: 3}});
      $('button').__vueParentComponent = {type: {__file: 4, name: 'Odd'}};
      $('p').__vue_app__ = {config: {globalProperties: {$pinia: {_s: [1]}}}};
      window.__VUE__ = true;
    """)
    assert reticle.look(action="state")["storeNames"] == []
    assert "source" not in reticle.look(action="find", role="button")["elements"][0]
    result = reticle.click(until=state("n", equals=1), timeout_ms=SHORT)
    assert result["verifiedReason"] == "capability_absent"
    assert reticle.observe(action="network", method="POST")["total"] == reticle.observe(action="console")["total"] == 0


@pytest.mark.parametrize(
    ("setup", "emit"),
    [("", "window.__reticle?.signal"), ("globalThis.__reticleInstance = {signal() {}}", "__reticleInstance.signal")],
    ids=["ours", "the SDK's"],
)
def test_signals(reticle, visit, setup, emit):
    visit(setup, f"{emit}('order:placed', {{order: {{id: 7}}}})")
    placed = {"kind": "signal", "name": "order:placed", "count": 1}
    assert reticle.assert_(predicate=placed)["verifiedReason"] == "capability_absent"
    passed = reticle.click(until=placed | {"dataMatches": {"order.id": 7}}, timeout_ms=LONG)
    assert (passed["verified"], passed["honesty"]["grade"]) == ("yes", "signal")
    assert reticle.click(until=placed | {"dataMatches": {"order.id": 8}}, timeout_ms=SHORT)["verified"] == "no"


def test_a_plain_page_pays_nothing(reticle, site, monkeypatch):
    sent = []
    reticle.navigate(url=site.page(click="await post('save'); say('Saved')"))
    connection = reticle.dispatcher.services.browser.connection
    monkeypatch.setattr(connection, "tap", lambda way, message: way == "sent" and sent.append(str(message)))
    assert reticle.click(until={"kind": "text", "contains": "Saved"}, timeout_ms=LONG)["verified"] == "yes"
    reticle.look(action="find", role="button")
    reticle.act(target={"role": "button"}, action="click")
    assert sent and not [line[:80] for line in sent if "Debugger." in line or "://stores.js" in line]


@pytest.mark.parametrize(
    ("message", "is_edit"),
    [
        ('{"type":"built","hash":"0","errors":[]}', False),
        ('{"type":"serverComponentChanges"}', True),
        ('{"type":"turbopack-message","data":[{"instruction":{"merged":[{"entries":{"[project]/a.js":{}}}]}}]}', True),
    ],
)
def test_a_development_servers_socket(reticle, visit, site, person, message, is_edit):
    visit(
        "const socket = new WebSocket('/ws'); const heard = new Promise(done => socket.onmessage = done)",
        "post('save')",
    )
    saved, tab = {"kind": "net", "method": "POST"}, person.tab_at(site.origin)
    assert reticle.click(until=saved, timeout_ms=LONG)["verified"] == "yes"
    eventually(lambda: tab.evaluate("socket.readyState"), "the socket")
    tab.evaluate(
        f"socket.send({message!r}); heard.then(() => console.log('[Fast Refresh] done in 9ms') || console.log('heard'))"
    )
    assert [log["text"] for log in eventually(lambda: reticle.observe(action="console")["logs"])] == ["heard"]
    assert reticle.observe(filters=["stream"], since=0)["events"] == []
    assert reticle.assert_(predicate=saved)["verified"] == ("unknown" if is_edit else "yes")


# What Prototype.js 1.6 and MooTools 1.2 do to the built-ins, and the names that apps most often take for their own.
ALTERED = {
    "own classes": "function Set() {} function Map() {} function Node() {} var URL = '/x', Request = {};",
    "array methods that we must not call": """
      for (const name of 'map filter find findLast some every forEach flat flatMap includes reverse sort'.split(' ')) {
        const original = Array.prototype[name];
        Array.prototype[name] = function (...given) {
          if (/stores[.]js/.test(new Error().stack.split('\\n')[2])) throw new Error(`${name} is the app's`);
          return original.apply(this, given);
        };
      }""",
    "old libraries": """
      const each = (list, visit) => { for (let index = 0; index < list.length; index++) visit(list[index], index) };
      Object.assign(Array.prototype, {
        map(change) { const all = []; each(this, (one, at) => all.push(change(one, at))); return all },
        filter(test) { const all = []; each(this, (one, at) => test(one, at) && all.push(one)); return all },
        find(test) { return this.filter(test)[0] },
        some(test) { return this.filter(test).length > 0 },
        every(test) { return this.filter(test).length === this.length },
        reduce() { return this.length > 1 ? this : this[0] },
        entries() { return this.slice() },
        toJSON() { return `[${this.join(', ')}]` },
      });
      Date.prototype.toJSON = function () { return `"${this.toISOString().slice(0, 19)}Z"` };
      Array.from = (item) => (Array.isArray(item) ? item : [item]);
      Object.keys = Object.values = Object.entries = () => [];
      window.JSON = {encode() {}, decode() {}};
      window.Event = function (event) { this.target = event.target.tagName.toLowerCase() };""",
}
SHOP = f"""<button>Save</button><input value=Ada><script>{STORE}
  const a = offer('a', {{n: 1, rows: [[1], [2]], when: new Date(0), tags: new Set(['x']), index: new Map([[1, 'y']])}});
  const stock = Object.assign(/native/.test(Node) ? {{}} : new Node(), {{left: 12}});
  const query = {{queryKey: ['stock', {{ids: [7]}}], state: {{data: stock}}}};
  const cache = {{getAll: () => [query], subscribe() {{}}}};
  const provider = {{type() {{}}, memoizedProps: {{client: {{getQueryCache: () => cache}}}}}};
  document.body.__reactContainer$x = {{stateNode: {{current: {{child: provider}}}}}};
</script>"""


@pytest.mark.parametrize("late", [False, True], ids=["attached first", "attached late"])
@pytest.mark.parametrize("name", ALTERED)
def test_a_page_that_has_altered_the_built_ins(name, late, make_reticle, person, site):
    click = "a.set({n: 2}); a.set({n: 3}); a.set({n: 4}); __reticle.signal('saved', a.getState())"
    url = site.page(SHOP, ALTERED[name], click=click)
    if late:
        person.open(url)
    reticle = make_reticle()
    if not late:
        reticle.navigate(url=url)
    epoch = "1970-01-01T00:00:00.000Z"
    assert reticle.look(action="state")["stores"] == {
        "a": {"n": 1, "rows": [[1], [2]], "when": epoch, "tags": ["x"], "index": {"1": "y"}},
        "query": {'stock/{"ids":[7]}': {"data": {"left": 12}}},
    }
    saved = {"kind": "signal", "name": "saved", "dataMatches": {"rows.1.0": 2, "when": epoch}}
    result = reticle.click(until=all_of(state("n", equals=3, transient=True), saved), timeout_ms=LONG)
    assert result["verified"] == "yes", result
