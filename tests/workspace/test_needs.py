import json
import stat
import subprocess

import pytest

from reticle_cdp.model.errors import Code, ReticleError
from reticle_cdp.workspace.changes import select
from reticle_cdp.workspace.exports import is_ignored, write_export
from reticle_cdp.workspace.flows import entries, require_portable_name
from reticle_cdp.workspace.formats.parsing import parse_flow
from reticle_cdp.workspace.needs import digest_with_needs, fault_in_needs
from reticle_cdp.workspace.project import Workspace
from tests.engine.flows.making import SAVED, click, flow, keep

STATE = {"cookies": [], "origins": []}


def chosen(project, *changed):
    return [entry.name for entry in select(Workspace(project), entries(Workspace(project)), list(changed)).entries]


@pytest.mark.parametrize(
    ("where", "manifest", "file", "selects_all"),
    [
        ("", {"devDependencies": {"vite": "7", "react-router": "7"}, "scripts": {"dev": "vite"}}, "lib/a.js", False),
        ("", {"dependencies": {"next": "16"}}, "lib/a.js", True),
        ("", {"dependencies": {"next": "16"}}, "lib/a.client.js", True),
        ("", {"dependencies": {"next": "16"}}, "public/a.js", False),
        ("", {"devDependencies": {"@sveltejs/kit": "2"}}, "src/a.js", True),
        ("", {"devDependencies": {"@react-router/dev": "7"}}, "app/a.ts", True),
        ("", {"devDependencies": {"@react-router/dev": "7"}}, "app/a.client.ts", False),
        ("", {"scripts": {"dev": "node server.js"}}, "lib/a.js", True),
        ("", {"scripts": {"dev": "bun run src/index.ts"}}, "lib/a.js", True),
        ("", {"scripts": {"dev": "bun run vite"}}, "lib/a.js", False),
        ("apps/api", {"dependencies": {"express": "5"}}, "shared/a.js", True),
        ("node_modules/x", {"dependencies": {"express": "5"}}, "lib/a.js", False),
        ("", ["not", "a", "manifest"], "lib/a.js", True),
    ],
)
def test_a_file_that_a_server_may_run_selects_every_flow(project, where, manifest, file, selects_all):
    (project / where).mkdir(parents=True, exist_ok=True)
    (project / where / "package.json").write_text(json.dumps(manifest), encoding="utf-8-sig")
    keep(project, flow("form", files=[file]))
    keep(project, flow("login", files=["login.js"]))
    assert chosen(project, file) == (["form", "login"] if selects_all else ["form"])


@pytest.mark.parametrize("sign", ["deno.json", "deno.jsonc", "server.js"])
def test_a_server_that_no_manifest_names_selects_every_flow(project, sign):
    (project / sign).write_text("{}")
    keep(project, flow("form", files=["lib/a.js"]))
    keep(project, flow("login", files=["login.js"]))
    assert chosen(project, "lib/a.js") == ["form", "login"]


def test_a_change_to_a_login_selects_the_flows_that_need_it(project):
    keep(project, flow("login", files=["login.js"], status="draft"))
    keep(project, flow("add", files=["add.js"], needs="login"))
    keep(project, flow("edit", files=["edit.js"], needs="add"))
    keep(project, flow("help", files=["help.js"]))
    assert chosen(project, "add.js") == chosen(project, ".reticle/flows/login.json") == ["add", "edit"]
    assert chosen(project, "edit.js") == ["edit"]


def test_a_digest_covers_the_flows_that_are_needed():
    add, login, other = map(parse_flow, (flow("add", needs="in"), flow("in"), flow("in", start="/elsewhere")))
    assert digest_with_needs(add, lambda _: login) != digest_with_needs(add, lambda _: other)
    assert digest_with_needs(login, lambda _: None) == login.digest


def test_cycles_and_endless_chains_are_found():
    needs = {"hen": "egg", "egg": "hen", "self": "self", "cook": "egg"} | {f"n{n}": f"n{n + 1}" for n in range(30)}
    flows = {name: parse_flow(flow(name, needs=other)) for name, other in needs.items()}
    assert "hen needs egg needs hen" in fault_in_needs(flows["hen"], flows.get)
    assert "cycle" in fault_in_needs(flows["self"], flows.get) and "deep" in fault_in_needs(flows["n0"], flows.get)
    assert fault_in_needs(flows["cook"], flows.get) is fault_in_needs(flows["n20"], flows.get) is None


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (flow(needs=["a"]), "needs"),
        (flow(needs="../a"), "needs"),
        (flow(actors=["a"]), "actors"),
        (flow(actors={"ann": {"need": "a"}}), "actors.ann"),
        (flow(actors={"ann": {"needs": 3}}), "actors.ann"),
        (flow("a", click(), click(actor="bob"), actors={"ann": {}}), "steps[1].actor"),
        (flow("a", click(), click(tab=0)), "steps[1].tab"),
        (flow("a", click(tab=1)), "steps[0].tab"),
        (flow("a", {"steps": [click()], "actor": "ann"}, actors={"ann": {}}), "steps[0].actor"),
    ],
)
def test_a_malformed_new_field_is_named(content, place):
    with pytest.raises(ValueError, match=place.replace("[", r"\[")):
        parse_flow(content)


def test_only_a_flow_that_uses_something_new_is_version_4():
    in_row = {"kind": "role", "role": "button", "name": "Go", "scope": {"role": "row", "text": "Fig"}}
    new = [
        flow(needs="a"),
        flow("a", click(), click(tab=1)),
        flow("a", click(around="")),
        flow("a", click(anchor=in_row)),
        flow(success=SAVED | {"contains": "{{unique}}"}),
    ]
    assert {parse_flow(one).version_needed for one in new} == {4}
    assert parse_flow(flow(success=SAVED | {"scope": "table"})).version_needed == 2


def test_a_new_name_must_survive_any_checkout(project):
    for name in ("shop/cart", "aux"):
        keep(project, flow(name))
    for name in ("Shop/pay", "shop/Cart", "CON", "nul/a", "a/com1"):
        with pytest.raises(ReticleError, match=r"case|Windows"):
            require_portable_name(Workspace(project), name)
    for name in ("shop/cart", "shop/pay", "Shop", "aux", "console", "Cart"):
        require_portable_name(Workspace(project), name)


def test_an_export_stays_in_the_project_and_replaces_only_an_export(project):
    workspace = Workspace(project)
    (project / "out").symlink_to(project.parent)
    (project / "theirs.json").write_text(json.dumps(STATE))
    refused = dict.fromkeys(("../a.json", "out/a.json", ".git/a"), Code.OUTSIDE_PROJECT)
    for where, code in (refused | {"theirs.json": Code.CONFLICT, ".": Code.CONFLICT, "": Code.BAD_ARGUMENTS}).items():
        with pytest.raises(ReticleError) as refusal:
            write_export(workspace, where, STATE)
        assert refusal.value.code is code, where
    assert [write_export(workspace, "auth/a.json", STATE) for _ in range(2)] == ["auth/a.json"] * 2
    assert stat.S_IMODE((project / "auth/a.json").stat().st_mode) == 0o600
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    assert not is_ignored(workspace, "auth/a.json")
    (project / ".gitignore").write_text("auth/\n")
    assert is_ignored(workspace, "auth/a.json")
