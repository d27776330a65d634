import json
from urllib.parse import urlsplit

import pytest
from PIL import Image

from reticle_cdp.browser.storage.seeding import read_storage_state
from reticle_cdp.engine.flows.suite import SuiteOptions
from reticle_cdp.model.errors import Code, ReticleError
from tests.support import eventually

from .making import BROKEN, HEALTHY, ONCE, PROOF, SAVED, SHORT, click, contexts, flow, keep, run, statuses

TWO = "<button>Save</button><button onclick=\"this.textContent = 'Done'\">Next</button>"
DONE = {"kind": "text", "contains": "Done"}
LATE = "say('Saved'); setTimeout(() => {}, 4000)"


def later(work):
    return LATE.replace("{}", work)


def test_only_a_proved_flow_passes(reticle, site):
    failing, text = {"kind": "net", "status": 500}, {"kind": "text", "contains": "Save"}
    quiet = {"tool": "reticle_assert", "expect": {"kind": "console", "level": "error", "absent": True}}
    signal = {"anchor": {"kind": "signal", "name": "saved"}}
    cases = {
        "healthy": ("pass", HEALTHY, [click(expect=PROOF)], {}),
        "success-alone": ("pass", HEALTHY, [click(), click("Next")], {"success": PROOF}),
        "declared-failure": ("pass", BROKEN, [click(expect=failing)], {"success": SAVED}),
        "signal": ("pass", "await sleep(50); __reticle.signal('saved')", [click(), signal], {}),
        "silent-write": ("pass", "await post('save')", [click()], {"success": ONCE}),
        "error-page": ("unverifiable", "", [quiet], {"start": "/gone"}),
        "toast-over-500": ("fail", BROKEN, [click()], {"success": SAVED}),
        "no-claim": ("unverifiable", HEALTHY, [click()], {}),
        "already-true": ("unverifiable", "", [click(expect=text)], {}),
        "success-already-true": ("unverifiable", "", [click("Next")], {"success": text}),
        "both-already-true": ("unverifiable", "", [click("Next", text)], {"success": text}),
        "later-error-page": ("unverifiable", "", [{"tool": "reticle_navigate", "args": {"url": "/gone"}}, quiet], {}),
        "unknown-step": ("unverifiable", "await post('save?status=202')", [click(), click("Next", DONE)], {}),
    }
    for name, (_, handler, _, _) in cases.items():
        site.page(TWO, path=f"/{name}", click=handler)
    result = run(
        reticle, site, *(flow(name, *case[2], **{"start": f"/{name}"} | case[3]) for name, case in cases.items())
    )
    assert statuses(result) == {name: case[0] for name, case in cases.items()}


def test_flows_of_one_name_all_run(reticle, site):
    site.page(click=HEALTHY)
    site.page(click=BROKEN, path="/bad")
    result = run(reticle, site, flow("a"), flow("a-2", start="/bad"), flow("a"))
    assert [one["status"] for one in result["flows"]] == ["pass", "fail", "pass"]


def test_a_failure_is_pictured_without_the_panel_or_a_private_frame(make_reticle, site, project):
    reticle = make_reticle(present=True)
    site.page("<body style='background: black'>", path="/mail")
    frame = f"<iframe src='{site.origin_as('mail.test')}/mail' style='border: 0; width: 90vw; height: 70vh'></iframe>"
    reticle.navigate(url=site.page("<button>Save</button><span id=out></span><br>" + frame, click=BROKEN))
    [failed] = run(reticle, site, flow())["flows"]
    with Image.open(project / failed["screenshot"]) as picture:
        below_the_button = picture.convert("L").crop((0, picture.height // 2, picture.width, picture.height))
        assert picture.format == "JPEG"
        assert below_the_button.getextrema()[0] > 200


def test_late_work_is_seen_out(reticle, site):
    beat = "const beat = () => setTimeout(() => post('beat').then(beat), 3000); beat(); say('Saved')"
    cases = {
        "toast": ("pass", later("alert('Gone')"), [click(expect=SAVED)]),
        "heartbeat": ("pass", beat, [click(expect=SAVED)]),
        "twice-at-once": ("unverifiable", later("[post('save'), post('save')]"), [click(expect=SAVED)]),
        "write": ("fail", later("post('save?status=500')"), [click(expect=SAVED)]),
        "slow-write": ("fail", later("post('save?status=500&delay=300')"), [click(expect=SAVED), click("Next", DONE)]),
        "bare-step": ("fail", later("post('save?status=500')"), [click(), click("Next", DONE)]),
        "chain": ("fail", later("get('a').then(() => sleep(3000)).then(() => post('x?drop'))"), [click(expect=SAVED)]),
        "double": ("fail", "await post('save');" + later("post('save')"), [click(expect=ONCE), click("Next", DONE)]),
        "countdown": (
            "fail",
            "say('Saved'); for (let n = 8; n; n--) await sleep(900); post('x?drop')",
            [click(expect=SAVED)],
        ),
        "clock": ("pass", "say('Saved'); setInterval(() => get('time'), 1000)", [click(expect=SAVED)]),
        "open": ("unverifiable", later("post('save?hang')"), [click(expect=SAVED)]),
    }
    for name, (_, handler, _) in cases.items():
        site.page(TWO, path=f"/{name}", click=handler)
    result = run(reticle, site, *(flow(name, *case[2], start=f"/{name}") for name, case in cases.items()))
    assert statuses(result) == {name: case[0] for name, case in cases.items()}
    assert {packet["step"] for packet in result["repair"]["failurePackets"]} == {0}


def test_a_replay_starts_from_a_fresh_load_even_at_a_fragment(reticle, site, project):
    reticle.navigate(url=site.page(click="say('Saved')") + "#/cart")
    keep(project, flow("save", click(expect=SAVED), start="/#/cart"))
    assert [reticle.flow_replay(flowName="save")["status"] for _ in range(2)] == ["ok", "ok"]


def test_drift_is_told_from_a_broken_feature(reticle, site, project):
    site.page("<button>Save changes</button>", path="/renamed", click=HEALTHY)
    site.page("", "null.render()", path="/crashed")
    reticle.navigate(url=site.page(click=BROKEN))
    for name in ("renamed", "crashed", "missing"):
        keep(project, flow(name, click(expect=PROOF, timeoutMs=SHORT), start=f"/{name}"))
    keep(project, flow("broken", click(expect=SAVED, source="src/Save.jsx:12")))
    keep(project, b"{", "torn")
    found = {one["flow"]: one for one in reticle.verify(action="flows")["failures"]}
    assert [name for name, one in found.items() if one["verdict"] == "drift"] == ["renamed"] and len(found) == 5
    assert "Save changes" in found["renamed"]["whatChanged"] and "404" in found["missing"]["whatChanged"]
    assert "500" in found["broken"]["whatChanged"] and found["broken"]["whereInSource"] == "src/Save.jsx:12"
    assert "✗ broken" in reticle.run_export(format="report")["report"]
    assert "data:image/jpeg" in (project / reticle.run_export(format="html")["path"]).read_text(encoding="utf-8")


def test_a_suite_starts_signed_in_and_its_pass_is_short(reticle, site, project, person):
    signed_in = "localStorage.user == 'ada' && sessionStorage.tab == '1' && document.cookie.includes('sid=7')"
    site.page(click=f"if ({signed_in}) {{ localStorage.clear(); await post('save'); location.reload() }}", path="/a",
              script="say(localStorage.user ?? 'Signed out')")  # fmt: skip
    login = "localStorage.user = 'ada'; sessionStorage.tab = 1; document.cookie = 'sid=7; max-age=60'"
    reticle.navigate(url=site.page(script=login))
    out = {"kind": "text", "contains": "Signed out"}
    for number in range(4):
        keep(project, flow(f"a-long-name-{number}", click(expect=out), start="/a", labels=["smoke"]))
    keep(project, flow("flaky", status="quarantined", labels=["smoke"]))
    keep(project, flow("other"))
    suite = reticle.verify(action="flows", labels=["smoke"], parallel=2)
    assert (suite["verified"], suite["total"], site.count("save")) == ("yes", 4, 4) and len(json.dumps(suite)) < 300
    assert reticle.assert_(predicate={"kind": "storage", "area": "local", "key": "user"})["pass"]
    assert reticle.verify(action="flows", names=["a-long-name-0", "typo"])["verified"] == "unknown"
    assert len(reticle.sessions()) == 1 and not contexts(person)


def test_a_preview_run_leaves_out_source_state_and_secrets(reticle, site, project, monkeypatch):
    monkeypatch.setenv("RETICLE_SECRET_PW", "fail")
    script = "(window.__reticleStores ??= new Map()).set('cart', () => ({owner: 'private-state'}))"
    site.page("<button>Save</button><input type=password data-testid=pw>", script, click="get('x?token=s3cret-1')")
    fill = {"anchor": {"testid": "pw"}, "action": "fill", "args": {"value": "<redacted: supply at replay>"}}
    claim = {"kind": "state", "path": "owner", "equals": "ada"}
    one = flow("cart", fill, click(expect=claim, source="src/Cart.jsx:3", timeoutMs=SHORT))
    for profile, shown in (("prod-preview", False), ("dev", True)):
        text = (project / f".reticle/runs/{run(reticle, site, one, profile=profile)['runId']}.json").read_text()
        assert json.loads(text)["verdict"]["status"] == "fail" and "s3cret" not in text
        assert ("private-state" in text, "Cart.jsx" in text) == (shown, shown)


def test_bad_requests_are_refused_before_anything_runs(reticle, site):
    for body, code in (
        ({"flows": [flow(), {"steps": 3}]}, Code.BAD_ARGUMENTS),
        ({"names": ["../x"]}, Code.BAD_ARGUMENTS),
        ({"project": {"previewURL": site.origin}}, Code.BAD_ARGUMENTS),
        ({"project": {"previewUrl": site.origin_as("mail.test")}}, Code.ORIGIN_NOT_ALLOWED),
        ({"project": {}}, Code.NO_SESSION),
    ):
        with pytest.raises(ReticleError) as refusal:
            run(reticle, site, **body)
        assert refusal.value.code is code
    assert run(reticle, site, flow(start=site.origin_as("mail.test")))["verdict"]["status"] == "unknown"


def test_a_caller_that_hangs_up_leaves_no_context(reticle, site, project, person):
    reticle.navigate(url=site.page(click="await post('save?hang')"))
    keep(project, flow())
    running = reticle.begin("reticle_verify", action="flows")
    eventually(lambda: site.count("save"), "the flow's write")
    running.cancel()
    eventually(lambda: not contexts(person), "the context to go")


def test_leases_queue_above_the_cap_and_expire(make_reticle, site, person):
    reticle, url = (
        make_reticle(max_contexts=1),
        site.page(script="say(localStorage.seen ?? 'New'); localStorage.seen = 1"),
    )
    with pytest.raises(ReticleError):
        reticle.lease(action="acquire", url=site.origin + "/api/x?drop")
    first = reticle.lease(action="acquire", url=url)["sessionId"]
    queued = reticle.begin("reticle_lease_acquire", url=url)
    assert [(one["sessionId"], one["leased"]) for one in reticle.sessions()] == [(first, True)] and not queued.done()
    reticle.lease(action="release", sessionId=first)
    second = queued.result(60)["sessionId"]
    assert "New" in reticle.look(sessionId=second)["tree"]
    person.close_tab(
        next(tab for tab in person.send("Target.getTargets")["targetInfos"] if tab["url"] == url)["targetId"]
    )
    reticle.lease(action="acquire", url=url, ttlMs=100)
    eventually(lambda: not contexts(person), "the lease to expire")
    with pytest.raises(ReticleError) as refusal:
        reticle.lease(action="release", sessionId=reticle.navigate(url=url)["sessionId"])
    assert refusal.value.code is Code.CONFLICT


def test_an_idle_callback_is_not_left_to_starve(reticle, site):
    site.page(click="requestIdleCallback(() => say('Saved'))")
    flows = [flow(f"idle{n}", click(expect={"kind": "text", "contains": "Saved"})) for n in range(4)]
    assert set(statuses(run(reticle, site, *flows)).values()) == {"pass"}


def test_a_flows_window_is_as_good_as_a_visible_one(reticle, site):
    """A minimised one is cheaper to open, but paints once a second."""
    seen = "await new Promise(done => new IntersectionObserver(done).observe(document.body))"
    frames = "for (let n = 0; n < 30; n++) { out.textContent = n; await new Promise(requestAnimationFrame) }"
    told = "say(`${document.visibilityState} ${document.hasFocus()} ${innerWidth > 1000}`)"
    site.page(click=f"{seen}; {frames}; {told}")
    shown = {"kind": "text", "contains": "visible true true"}
    assert statuses(run(reticle, site, flow("seen", click(expect=shown)))) == {"seen": "pass"}


def test_a_suites_login_and_options_end_with_its_run(reticle, site, project, tmp_path):
    site.page(script="say(document.cookie || 'Signed out')", path="/a")
    for name in ("smoke", "other"):
        signed_in = {"tool": "reticle_assert", "expect": {"kind": "text", "contains": "sid=7"}, "timeoutMs": SHORT}
        keep(project, flow(name, signed_in, start="/a", labels=[name]))
    cookie = {"name": "sid", "value": "7", "domain": urlsplit(site.origin).hostname, "path": "/"}
    (state := tmp_path / "state.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    ended = []
    options = SuiteOptions(labels=["smoke"], on_flow=ended.append)
    body = {"project": {"previewUrl": site.origin}}
    first = reticle.wait_on(reticle.dispatcher.run_suite(body, options, read_storage_state(state))).run
    assert [(one.name, one.status) for one in first.flows] == [("smoke", "pass")]
    assert statuses(run(reticle, site)) == {"smoke": "fail", "other": "fail"} and ended == first.flows
