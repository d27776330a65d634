"""heal, mutate, crawl, coverage, affected, change and gate."""

import subprocess

import pytest

from reticle_cdp.model.errors import Code, ReticleError
from tests.support import run_cli

from .making import BROKEN, HEALTHY, ONCE, PROOF, SAVED, SHORT, click, flow, keep, saved


def test_heal_writes_only_what_the_claims_confirm(reticle, site, project):
    page = "<button>Save changes</button><button>Save draft</button>"
    path = keep(project, flow("save", click(expect=PROOF, timeoutMs=5000, note="kept")))
    before = path.read_bytes()
    reticle.navigate(url=site.page(page, click=BROKEN))
    assert reticle.verify(action="heal", flowName="save")["status"] == "proposed" and not site.received
    assert reticle.verify(action="heal", flowName="save", apply=True)["status"] == "unhealable"
    assert path.read_bytes() == before
    site.page(page, click=HEALTHY)
    assert reticle.verify(action="heal", flowName="save", apply=True)["applied"]
    [step] = saved(project, "save")["steps"]
    assert (step["anchor"]["name"], step["note"]) == ("Save changes", "kept")


def test_heal_needs_a_claim_after_the_healed_step(reticle, site, project):
    keep(project, flow("save", click(expect=PROOF), click("Close", timeoutMs=SHORT)))
    reticle.navigate(url=site.page("<button>Save</button><button>Close it</button>", click=HEALTHY))
    result = reticle.verify(action="heal", flowName="save", apply=True)
    assert not result["applied"] and result["proposals"][0]["to"]["name"] == "Close it"


def test_mutate_fails_each_write_in_turn(reticle, site, project):
    note = "<button onclick=\"post('note').then(() => say('Noted'))\">Note</button>"
    site.page(path="/broken", click=BROKEN)
    reticle.navigate(url=site.page("<button>Save</button>" + note, click=HEALTHY))
    keep(
        project, flow("both", click(expect=PROOF, timeoutMs=5000), click("Note", {"kind": "text", "contains": "Noted"}))
    )
    keep(project, flow("broken", click(expect=SAVED), start="/broken"))
    result = reticle.verify(action="mutate", flowName="both")
    assert (result["outcome"], [one["outcome"] for one in result["mutations"]]) == ("survived", ["killed", "survived"])
    assert reticle.verify(action="mutate", flowName="broken")["outcome"] == "inconclusive"


def test_crawl_blames_only_what_is_broken(reticle, site):
    html = """<button onclick="say('a')">One</button><button onclick="say('a')">Same</button><button>Dead</button>
        <button onclick="nope()">Throws</button><button onclick="get('x?status=500')">Reads</button>
        <button onclick="post('save')">Writes</button><a href=/api/logout>Leave</a>
        <a href="http://mail.test/">Mail</a>
        <form><input required><button>Send</button></form>
        <form method=post action=/api/form><button>Post</button></form>
        <input type=radio checked aria-label=Chosen><button disabled>Off</button>"""
    reticle.navigate(url=site.page(html))
    result = reticle.verify(action="crawl")
    found = [(one["kind"], one["desc"].split('"')[1]) for one in result["anomalies"]]
    assert found == [("dead-control", "Dead"), ("console-error", "Throws"), ("failed-request", "Reads")]
    assert [request.name for request in site.received] == ["x"] and result["heldWrites"] == 2
    assert reticle.verify(action="crawl", maxSteps=1)["pressed"] == 1


def test_coverage_counts_what_was_used_across_a_reload(reticle, site):
    reticle.navigate(url=site.page("<button>Save</button><a href=/x>Help</a><input aria-label=Name>", click=HEALTHY))
    reticle.click()
    reticle.navigate(reload=True)
    result = reticle.verify(action="coverage")
    assert (result["total"], result["exercised"]) == (3, 1)
    assert [one["name"] for one in result["untouched"]] == ["Help", "Name"]


def git(project, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)


def test_a_change_selects_the_flows_that_ran_it_and_the_gate_wants_them_run(reticle, site, project):
    scripts = {
        "save.js": f"async function save() {{ {HEALTHY} }}",
        "leave.js": "function leave() { location = '/next' }",
        "next.js": "function greet() { say('Arrived') }\ngreet()",
    }
    for name, text in scripts.items():
        (project / name).write_text(text)
        site.file(f"/{name}", text)
    site.page("<script src=/next.js></script>", path="/next")
    buttons = "<button onclick=save()>Save</button><button onclick=leave()>Leave</button>"
    reticle.navigate(url=site.page(buttons + "<script src=/save.js></script><script src=/leave.js></script>"))
    keep(project, flow("save", click(expect=ONCE)))
    keep(project, flow("leave", click("Leave", {"kind": "text", "contains": "Arrived"})))

    def affected(**args):
        return reticle.verify(action="affected", **args)["flows"]

    assert affected(files=["save.js"]) == ["leave", "save"]
    assert reticle.verify(action="flows")["verified"] == "yes"
    assert saved(project, "leave")["files"] == ["next.js"]
    assert saved(project, "leave")["mayRun"] == ["leave.js", "save.js"]
    assert affected(files=["next.js"]) == ["leave"]
    assert affected(files=[".\\save.js"]) == affected(files=[str(project / "save.js")]) == ["leave", "save"]
    server = reticle.verify(action="change", files=["api.py"])
    assert (server["verified"], server["passed"]) == ("unknown", 2) and "api.py" in server["summary"]

    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "-m", "First")
    (project / "save.js").write_text(scripts["save.js"] + "\n")
    site.file("/save.js", scripts["save.js"] + "\n")
    assert affected(since="HEAD") == ["leave", "save"]
    stale = run_cli("gate", "--since", "HEAD", cwd=project)
    assert stale.returncode == 1 and "save.js was edited" in stale.stdout
    assert reticle.verify(action="change", since="HEAD")["verified"] == "yes"
    assert run_cli("gate", "--since", "HEAD", cwd=project).returncode == 0
    with pytest.raises(ReticleError) as refusal:
        affected(since="no-such-branch")
    assert refusal.value.code is Code.BAD_ARGUMENTS


def test_a_crawl_of_an_error_page_is_not_clean(reticle, site):
    reticle.navigate(url=site.origin + "/gone")
    [anomaly] = reticle.verify(action="crawl")["anomalies"]
    assert anomaly["kind"] == "failed-request" and "404" in anomaly["desc"]


def test_coverage_says_when_it_did_not_count_every_control(reticle, site):
    reticle.navigate(url=site.page("<button>Add</button>" * 1005))
    assert "more controls" in reticle.verify(action="coverage")["truncated"]
