"""Trials from end to end. tests/verdict/test_trial_outcomes.py covers the rule itself."""

import json
from urllib.parse import quote
from urllib.request import urlopen

import pytest

from reticle_cdp.model.errors import Code, ReticleError

from .pages import ADDED, FORM, HEALTHY, SENT, form_page, guarded, open_form, outcomes

BLIND = "await post('plants', {name: plant.value}).catch(() => {}); say('Added')"
STEPS = [
    {"tool": "reticle_act", "anchor": {"kind": "query", "label": "Plant"}, "action": "fill", "args": {"value": "Ivy"}},
    {"tool": "reticle_act", "anchor": {"kind": "role", "role": "button", "name": "Add"}, "action": "click"},
]


def test_a_toast_after_retries_is_seen_and_the_server_hears_one_write(reticle, site):
    retried = f"""for (let ms = 2000; ; ms *= 2)
      try {{ {SENT} break }} catch (error) {{ if (ms > 8000) throw error; await sleep(ms) }}"""
    open_form(reticle, site, guarded(retried + "say('Added')", "say('Gave up'); setTimeout(say, 1000, '')"))
    result = reticle.click("Add", until=ADDED, faults=True)
    assert result["verified"] == "yes", result
    handled = {"request": "POST /api/plants", "outcome": "handled"}
    assert result["faults"] == [
        {"fault": "server-error", **handled, "notice": "Gave up"},
        {"fault": "offline", **handled, "notice": "Gave up"},
        {"fault": "slow", **handled},
    ]
    assert (site.count("plants"), len(reticle.sessions())) == (1, 1)


def test_a_pass_names_the_write_that_was_not_tried(reticle, site):
    open_form(reticle, site, guarded(SENT + "await post('charge'); say('Added')", "say('Gave up')"))
    result = reticle.click("Add", until=ADDED, faults=["server-error"])
    assert result["verified"] == "yes" and result["because"].endswith("No fault was tried on POST /api/charge.")


def test_a_toast_that_shows_while_a_read_is_open_is_seen(reticle, site):
    toast = "say('Gave up'); setTimeout(say, 2000, ''); get('status?delay=300')"
    open_form(reticle, site, guarded(SENT + "say('Added')", toast))
    assert reticle.click("Add", until=ADDED, faults=["server-error"])["faults"][0]["notice"] == "Gave up"


@pytest.mark.parametrize(("size", "outcome"), [("100%", "silent-failure"), ("40%", "handled")])
def test_a_message_is_no_notice_behind_a_dialog(reticle, site, size, outcome):
    style = f"width: {size}; height: {size}; max-width: none; max-height: none"
    html = f'<p id=out></p><dialog style="{style}"><button>Add</button></dialog>'
    click = "if ((await post('plants?status=200')).ok) { $('dialog').close(); say('Added') } else say('No luck')"
    reticle.navigate(url=site.page(html, "$('dialog').showModal()", click=click))
    assert outcomes(reticle.click("Add", until=ADDED, faults=["server-error"])) == {"server-error": outcome}


def test_a_defect_turns_the_pass_and_comes_with_its_picture(reticle, site, project):
    """The reload takes "Added" away, so the screen of success must be read before it."""
    open_form(reticle, site, BLIND + "; localStorage.count = 1")
    (project / "script.js").write_bytes(urlopen(site.origin + "/script.js").read())
    until = {"kind": "storage", "area": "local", "key": "count"}
    result = reticle.click("Add", until=until, durable=True, faults=["server-error", "slow"])
    assert (result["verified"], result["verifiedReason"]) == ("no", "fault_mishandled"), result
    assert result["because"] == 'The claim held, but when POST /api/plants fails the page still says "Added".'
    assert outcomes(result) == {"server-error": "false-success", "slow": "double-submit"}
    assert result["faults"][0]["source"] == "script.js:1"
    assert (project / result["faults"][0]["screenshot"]).read_bytes().startswith(b"\x89PNG")


def test_the_way_there_repeats_refs_and_gets_the_sessions_replies(reticle, site):
    html = '<button id="begin">Begin</button>' + FORM.replace("<form", "<form hidden")
    load = "begin.onclick = async () => { $('form').hidden = !(await (await post('draft')).json()).ok; begin.remove() }"
    reticle.navigate(url=form_page(site, html=html, load=load))

    def ref(name):
        return reticle.look(action="find", role="button", name=name)["elements"][0]["ref"]

    reticle.act(ref=ref("Begin"), action="click")
    result = reticle.act_and_wait(ref=ref("Add"), action="click", until=ADDED, faults=["offline"])
    assert (result["verified"], outcomes(result)) == ("yes", {"offline": "handled"}), result
    assert (site.count("draft"), site.count("plants")) == (1, 1)


def test_a_write_over_a_socket_is_untried(reticle, site):
    load = "const socket = new WebSocket(`ws://${location.host}/ws`); socket.onmessage = () => say('Added')"
    open_form(reticle, site, "socket.send(plant.value)", load=load)
    result = reticle.click("Add", until=ADDED, faults=["offline"])
    assert (result["verifiedReason"], outcomes(result)) == ("faults_untried", {"offline": "untried"}), result


def test_a_load_that_draws_a_failure_as_no_data(reticle, site):
    rows = quote(json.dumps({"plants": ["Fern"], "total": 1}))
    script = f"""get('plants?body={rows}&' + Date.now()).then(reply => reply.json()).catch(() => ({{plants: []}}))
      .then(({{plants}}) => say(plants.join() || 'Nothing grows here'))"""
    reticle.navigate(url=site.page('<h1>Plants</h1><p id="out">Loading</p>', script))
    reticle.assert_(action="wait", predicate={"kind": "text", "contains": "Fern"})
    result = reticle.verify(action="faults", faults=["offline"])
    assert (result["verified"], outcomes(result)) == ("no", {"offline": "shown-as-empty"}), result
    assert result["because"].endswith('the page looks as if there were no data: "Nothing grows here".')


def test_an_older_reply_that_wins(reticle, site):
    script = "q.oninput = async () => say(await (await get('find?body=' + JSON.stringify('For ' + q.value))).json())"
    reticle.navigate(url=site.page('<input id="q" aria-label="Search"><p id="out"></p>', script))
    typing = {"target": {"label": "Search"}, "action": "type", "args": {"text": "ivy"}}
    result = reticle.act_and_wait(**typing, faults=["reorder"])
    assert outcomes(result) == {"reorder": "stale-response"}, result


def test_a_defect_in_a_step_with_no_claim_fails_its_flow(make_reticle, site):
    flow = {"version": 3, "name": "add", "startPath": "/", "steps": STEPS, "success": ADDED}
    body = {"project": {"previewUrl": form_page(site, BLIND)}, "flows": [flow], "faults": ["offline"]}
    (report,) = make_reticle(max_contexts=2).post_verify(body)["run"]["flows"]
    assert report["status"] == "fail" and "false-success" in report["failureReason"], report
    assert [len(step.get("faults", [])) for step in report["stepResults"]] == [0, 1, 0]
    assert site.count("plants") == 1


def test_what_cannot_run_is_refused_before_any_trial(make_reticle, site):
    reticle = make_reticle(max_contexts=1)
    url = form_page(site, HEALTHY)
    reticle.navigate(url=url)
    flows = [{"version": 3, "name": "add", "steps": STEPS}]
    for refused, code in (
        (lambda: reticle.click("Prune", faults=True, timeout_ms=0), Code.NO_MATCH),
        (lambda: reticle.click("Add", faults=["flood"]), Code.BAD_ARGUMENTS),
        (lambda: reticle.verify(action="faults", faults=[]), Code.BAD_ARGUMENTS),
    ):
        with pytest.raises(ReticleError) as refusal:
            refused()
        assert refusal.value.code is code
    # A flow that is alone goes over the cap, so as to have a context for its trials.
    run = reticle.post_verify({"project": {"previewUrl": url}, "flows": flows, "faults": ["offline"]})["run"]
    assert [trial["outcome"] for step in run["flows"][0]["stepResults"] for trial in step.get("faults", ())] == [
        "handled"
    ]
