"""The stop hook, and the verdicts that the daemon keeps for it."""

import io
import json
import subprocess
import time

import pytest

from reticle_cdp.cli.hook import stop
from reticle_cdp.cli.hook.edits import is_app_file
from reticle_cdp.model.daemon.last_verdict import LastVerdict, keep_last_verdict, project_file, read_last_verdict
from tests.support import eventually

CLICK = {"target": {"role": "button"}, "action": "click"}
SAVED = {"kind": "text", "contains": "Saved"}
LATE = "get('go?hang').then(() => post('sync?status=500'))"


def commit(project, *paths):
    for command in (["add", *paths], ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"]):
        subprocess.run(["git", *command], cwd=project, check=True)


def edit(project, name="src/Cart.jsx"):
    """Returns once the file's time has moved, which takes a tick of a coarse clock."""
    file, began = project / name, time.time()
    eventually(lambda: file.write_text(str(time.time())) and file.stat().st_ctime > began)


@pytest.fixture
def repository(project):
    (project / "src").mkdir()
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    edit(project)
    commit(project, ".")
    return project


@pytest.fixture
def hook(repository, monkeypatch, capsys):
    def run(*words, sent=None, **fields):
        sent = json.dumps({"cwd": str(repository / "src")} | fields).encode() if sent is None else sent
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(sent)))
        capsys.readouterr()
        assert stop.run(["stop", *words]) == 0
        return json.loads(capsys.readouterr().out or "{}")

    return run


def test_only_the_apps_own_code_counts():
    code = "src/Cart.JSX app/docs/page.tsx src/settings/Page.vue api/latest.py templates/a.html Contest.java a.css"
    others = """README.md docs/demo.js package.json vite.config.ts .eslintrc.js .github/x.js src/Cart.test.tsx db.log
        tests/a.py shop/tests.py test_a.py a_test.go src/__tests__/a.js shop/settings.py node_modules/a/b.js"""
    assert [name for name in (code + " " + others).split() if is_app_file(name)] == code.split()


def test_it_objects_once_to_the_same_edits(hook, repository):
    assert hook() == {}
    edit(repository), edit(repository, "src/né w.js")
    assert "src/Cart.jsx, src/né w.js" in hook()["reason"] and hook() == {}
    commit(repository, "src/Cart.jsx")
    assert hook() == {}
    (repository / "src/Cart.jsx").unlink()
    assert "Cart.jsx" in hook()["reason"]
    edit(repository, "src/notes.md")
    assert hook() == {}


@pytest.mark.parametrize("verified", ["yes", "no", "unknown", "no-fault"])
def test_only_a_yes_that_began_after_the_edit_lets_it_stop(hook, repository, verified):
    edit(repository)
    keep_last_verdict(repository, LastVerdict(verified, "POST 500\n\x1b[2J", time.time()))
    reason = hook().get("reason")
    assert reason is None if verified == "yes" else "POST 500" in reason and reason.isprintable()
    edit(repository)
    assert "Nothing has been verified" in hook()["reason"]


@pytest.mark.parametrize(
    ("client", "keys"),
    [
        ("claude", {"decision", "reason", "hookSpecificOutput"}),
        ("codex", {"decision", "reason"}),
        ("gemini", {"decision", "reason"}),
        ("vscode", {"hookSpecificOutput"}),
        ("cursor", {"followup_message"}),
    ],
)
def test_it_answers_in_the_clients_form(hook, repository, client, keys):
    edit(repository)
    sent = json.dumps({"workspace_roots": [str(repository)], "status": "completed", "loop_count": 0})
    assert hook("--client", client, sent=sent.encode("utf-8-sig")).keys() == keys


def test_it_never_traps(hook, repository):
    edit(repository)
    assert hook(stop_hook_active=True) == hook(loop_count=1) == hook(status="aborted") == {}
    assert hook(sent=b"") == hook(sent=b"[]") == hook(cwd=7) == hook("--wrong") == hook("--client", "x") == {}
    (unwritable := project_file(repository, "objection")).mkdir(parents=True)
    assert hook() == {}
    unwritable.rmdir()
    assert hook()["decision"] == "block"


def test_steps_that_expect_nothing_are_no_verdict(repository, reticle, site):
    reticle.navigate(url=site.page(click="await post('save'); say('Saved')"))
    assert reticle.act_and_wait(**CLICK, until=SAVED)["verified"] == "yes"
    assert reticle.act(steps=[CLICK])["verified"] == "no-fault"
    assert read_last_verdict(repository).verified == "yes"


def test_a_pass_that_later_work_breaks_is_taken_back_with_no_further_call(hook, repository, reticle, site):
    edit(repository)
    reticle.navigate(url=site.page(click="await post('save'); say('Saved')", script=LATE))
    assert reticle.act_and_wait(**CLICK, until=SAVED)["verified"] == "yes" and hook() == {}
    site.release()
    eventually(lambda: read_last_verdict(repository).verified != "yes", "the pass to be taken back")
    assert "500" in hook()["reason"] and reticle.look()["revised"]
