"""The short commands: their words, their output, what they load, and the skill's examples."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from reticle_cdp.cli import short
from reticle_cdp.cli.setup.clients import skill
from reticle_cdp.cli.short import running
from reticle_cdp.cli.short.arguments import parse
from reticle_cdp.model.wire import decode
from reticle_cdp.serve.plain_text import Command, of_result
from reticle_cdp.tools.registry import registry
from tests.support import free_port, run_cli
from tests.support.stranger import Stranger

CART = """<html lang=en><meta name=viewport content="width=device-width"><h1>Cart</h1>
<label>Email <input id=email></label><button>Place order</button><p id=out role=status></p>"""
ORDER = """const button = event.target; button.disabled = true;
try { say((await post('orders')).ok ? 'Order placed' : 'Error: the order failed.'); }
catch { say('Error: the order failed.'); } finally { button.disabled = false; }"""
HEAVY = {"typer", "click", "aiohttp", "msgspec", "rich", "asyncio", "structlog", "http.client", "ssl", "dataclasses"}
HEAVY |= {"platformdirs", "shutil", "tempfile"}


def body_of(line):
    command, *words = shlex.split(line)
    return parse(command, words)[1]


@pytest.fixture
def shell(capsys, project, monkeypatch):
    """Runs a short command in this process, and gives its status and all that it printed."""
    monkeypatch.chdir(project)

    def run(line):
        command, *words = shlex.split(line)
        return running.run(command, words), "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("line", "args"),
    [
        ("go localhost:3000/cart?to=http://a", {"url": "http://localhost:3000/cart?to=http://a"}),
        ("go /cart --session s2", {"url": "/cart", "sessionId": "s2"}),
        ("look --in Fig", {"action": "page", "scope": {"text": "Fig"}}),
        ("fill e4 -- -x", {"action": "fill", "ref": "e4", "args": {"value": "-x"}}),
        ("fill e4 ''", {"action": "fill", "ref": "e4", "args": {"value": ""}}),
        ("select e4 a b", {"action": "select", "ref": "e4", "args": {"value": ["a", "b"]}}),
        ("press Enter", {"action": "press", "args": {"text": "Enter"}}),
        ("press e4 --faults Enter", {"action": "press", "ref": "e4", "args": {"text": "Enter"}, "faults": True}),
        ("""hover '{"css": "a"}' --in Fig""", {"action": "hover", "target": {"css": "a", "scope": {"text": "Fig"}}}),
        ("audit --width 375", {"action": "audit", "widths": [375], "wcag": False}),
    ],
)
def test_a_command_spells_a_call_that_its_tool_takes(line, args):
    body = body_of(line)
    assert body["args"] == args
    operation, rest = registry().find(body["tool"]).select(args | {"sessionId": None})
    decode(rest, operation.args)


def test_claims_add_up():
    claims = """--request 'post /api/a' --text A --no-text B --route /c --until '{"kind": "settled"}'"""
    assert body_of(f"expect {claims}")["args"]["predicate"]["predicates"] == [
        {"kind": "net", "method": "POST", "urlContains": "/api/a", "count": 1, "ok": True},
        {"kind": "text", "contains": "A"},
        {"kind": "text", "contains": "B", "absent": True},
        {"kind": "route", "pathname": "/c"},
        {"kind": "settled"},
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("expect", "give a claim"),
        ("fill Email", "VALUE"),
        ("click Save --tex Saved", "--tex"),
        ("click Save --text ''", "empty"),
        ("click Save --request POST", "POST /api/orders"),
        ("click {role", "not valid JSON"),
        ("click e4 --in Fig", "--in needs"),
        ("look --port 0", "65535"),
    ],
)
def test_wrong_usage_names_its_cause(line, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        body_of(line)
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("args", "result", "status"),
    [
        ({}, {"verified": "no-fault", "effect": {"dispatched": True}}, 0),
        ({"until": {}}, {"verified": "no-fault", "effect": {"dispatched": True}}, 1),
        ({}, {"verified": "no-fault", "effect": {"dispatched": True}, "contradictions": [{"counter": "threw"}]}, 1),
        ({}, {"verified": "unknown"}, 1),
        ({}, {"paused": True}, 1),
        ({}, {"confirmed": True, "status": 500, "url": "/", "sessionId": "s1"}, 1),
    ],
)
def test_only_proof_or_a_clean_run_exits_0(args, result, status):
    assert of_result(Command("tool", args), {"because": ""} | result).status == status


def test_the_persons_words_and_corrections_are_printed_and_the_page_cannot_forge_a_line():
    revised = [{"actionId": "a1", "was": "yes", "now": "no", "because": "POST 500"}]
    result = {"verified": "no", "because": "x\nyes: \x1b[2J", "revised": revised, "control": {"guidance": ["Stop"]}}
    assert of_result(Command("tool", {}), result).out.splitlines() == [
        "no: x yes:  [2J",
        "revised: a1 was yes, now no: POST 500",
        "the person says: Stop",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("words", [["click", "e1", "--text", "Saved"], ["hook", "stop"]], ids=" ".join)
def test_they_load_nothing_heavy(echo, project, words):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    (project / "app.js").touch()
    script = (
        "import atexit, sys; from reticle_cdp.cli import main; atexit.register(lambda: print(*sys.modules)); main()"
    )
    # As users run it, with the usual state directory.
    env = os.environ | echo.env | {"RETICLE_STATE_DIR": "", "HOME": str(project.parent), "XDG_STATE_HOME": ""}
    done = subprocess.run(
        [sys.executable, "-c", script, *words], cwd=project, env=env, input="{}", capture_output=True, text=True
    )
    assert echo.dispatch.calls == ["reticle_act_and_wait"] or "app.js" in done.stdout
    assert "reticle_cdp.cli" in (loaded := set(done.stdout.splitlines()[-1].split())) and not HEAVY & loaded


@pytest.mark.slow
def test_they_are_in_the_help():
    listed = re.findall(r"^  (\w+) ", run_cli("--help").stdout, re.MULTILINE)
    assert {*short.COMMANDS, "hook"} <= set(listed) and "--request" in run_cli("click", "--help").stdout


def test_a_stranger_on_the_port_is_not_shown_the_token(shell):
    with Stranger(200, b"{}") as other:
        status, said = shell(f"look --port {other.port} --token secret-token")
        assert status == 1 and "another port" in said and "secret-token" not in str(other.requests)


def test_controls_are_found_by_name_label_or_row(make_daemon, site, shell, monkeypatch, tmp_path):
    for name, value in make_daemon().env.items():
        monkeypatch.setenv(name, value)
    rows = "".join(f"<tr><td>{one}<td><button onclick=\"say('{one} gone')\">Delete</button>" for one in ("Fig", "Kiwi"))
    form = "<h1>Email</h1><label>Email <input></label><label>Town <input aria-label=City></label>"
    form += "<div onclick=\"say('Opened')\" style=cursor:pointer>Card</div>"
    assert shell(f"go {site.page(f'{form}<table>{rows}</table>')}")[0] == 0
    assert shell("fill Email ada@example.com")[0] == shell("fill Town Oslo")[0] == 0
    assert shell("click Card --text Opened")[0] == 0 and shell("click Car --timeout-ms 0")[0] == 1
    assert re.search(r"City.*Oslo", shell("look")[1])
    for line, hint in (("click Delete", "--in TEXT"), ("click Delete --in Kiwi", "--confirm-dangerous")):
        status, said = shell(line)
        assert status == 1 and hint in said
    status, said = shell("click Delete --in Kiwi --confirm-dangerous --text 'Kiwi gone' --json")
    assert (status, json.loads(said)["verified"]) == (0, "yes")
    status, said = shell("go / --launch")
    assert status == 1 and "another browser" in said


def test_the_skills_examples_run_from_nothing(chromium, site, project):
    text, env = skill(["reticle-cdp"]), {"RETICLE_PORT": str(free_port()), "RETICLE_CDP_URL": chromium.url}
    assert len(text) < 3000, "about 800 tokens, which leaves room for the line that gives the command's path"
    site.page(CART, path="/cart", click=ORDER)
    examples = re.findall(
        r"^ +reticle-cdp (.*)", text.replace("localhost:3000", f"127.0.0.1:{site.port}"), re.MULTILINE
    )
    try:
        for line in examples:
            done = run_cli(*shlex.split(line), cwd=project, env=env)
            assert done.returncode == 0, (line, done.stdout, done.stderr)
            print(line, done.stdout)
    finally:
        run_cli("stop", env=env)
    assert json.loads(done.stdout)["passed"] == 1 and site.count("orders") == 4
