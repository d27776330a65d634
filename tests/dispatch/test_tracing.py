"""`--trace` keeps what is needed to decide a verdict again, and nothing secret or private."""

import json

from reticle_cdp.verdict.decide import decide
from reticle_cdp.workspace.formats.traces import verdicts_in
from tests.support import eventually
from tests.support.claims import ONCE, SAVED, all_of

FORM = "<input type=password aria-label=Password><button>Save</button><p id=out></p>"


def test_a_trace_gives_the_same_verdicts_with_no_browser(make_reticle, site, tmp_path):
    reticle = make_reticle(trace=tmp_path / "traces")
    told = []
    for status in (200, 500, 422):
        reticle.navigate(url=site.page(click=f"await post('save?status={status}'); say('Saved')"))
        told.append(reticle.click(until=all_of(ONCE, SAVED)))
    reticle.close()  # Messages still come after the last verdict, and a line must not be read half written.
    [trace] = (tmp_path / "traces").iterdir()
    again = [decide(one.claim, one.evidence) for one in verdicts_in(trace)]
    assert [(one.verified, one.because) for one in again] == [(one["verified"], one["because"]) for one in told]
    assert [one["verified"] for one in told] == ["yes", "no", "unknown"]
    lines = list(map(json.loads, trace.read_text().splitlines()))
    assert any(line.get("received", {}).get("params", {}).get("response", {}).get("status") == 500 for line in lines)
    assert any(line.get("sent", {}).get("method") == "Input.dispatchMouseEvent" for line in lines)


def test_a_trace_holds_no_secret_and_nothing_of_another_site(make_reticle, site, person, tmp_path):
    reticle = make_reticle(trace=tmp_path)
    click = "await fetch('/api/save', {method: 'POST', body: $('input').value}); say('Saved')"
    reticle.navigate(url=site.page(FORM, click=click, headers={"Set-Cookie": "visitor=c00k1e-va1ue"}))
    reticle.act(target={"label": "Password"}, action="type", args={"text": "QZQZ-hunter2"})
    assert reticle.click(until=ONCE)["verified"] == "yes"
    site.page("", "console.log('dear diary'); get('mail')", path="/inbox", title="dear diary")
    person.open(site.origin_as("mail.test") + "/inbox")
    eventually(lambda: site.count("mail", "GET"), "the other site's page")
    reticle.sessions()
    written = next(tmp_path.glob("*.jsonl")).read_text()
    assert "/api/save" in written
    assert not [word for word in ("hunter2", "UVpRWi", '"Q"', "c00k1e", "diary", "mail.test") if word in written]
