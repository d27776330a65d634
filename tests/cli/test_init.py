"""`init` for each client, and the project that every command finds."""

import json
import os
import shlex
import sys
import tomllib
from itertools import combinations

import pytest
from typer.testing import CliRunner

from reticle_cdp.cli import build_app
from reticle_cdp.cli.setup import command, jsonc
from reticle_cdp.model.daemon.editors import HOSTS
from reticle_cdp.model.daemon.projects import nearest_project

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "cursor": ".cursor/hooks.json",
    "vscode": ".github/hooks/reticle.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}
SKILL_FOLDERS = {"claude": {".claude"}, "codex": {".agents"}, "gemini": {".agents"}}


@pytest.fixture
def init(project):
    def run(*clients):
        named = [word for client in clients for word in ("--client", client)]
        words = ["init", "--hook", "--project", str(project), *named]
        return CliRunner().invoke(build_app(), words, catch_exceptions=False)

    return run


def put(project, name, content):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return project / name


def files(project):
    return {path.relative_to(project).as_posix(): path.read_bytes() for path in project.rglob("*") if path.is_file()}


@pytest.mark.parametrize("clients", [*combinations(HOSTS, 1), ("cursor", "vscode"), tuple(HOSTS)], ids="+".join)
def test_each_client_gets_the_server_a_skill_and_one_hook(init, project, clients):
    assert init(*clients).exit_code == 0
    written = files(project)
    skills = {name.partition("/")[0] for name in written if name.endswith("skills/reticle/SKILL.md")}
    for client in clients:
        host = HOSTS[client]
        settings = (tomllib.loads if client == "codex" else json.loads)(written[host.files[0]].decode())
        assert '"mcp"' in json.dumps(settings[host.section]["reticle"])
        assert skills & SKILL_FOLDERS.get(client, {".claude", ".agents"})
        has_own = client != "opencode" and not (client in ("cursor", "vscode") and "claude" in clients)
        assert (f"hook stop --client {client}".encode() in written.get(HOOK_FILES.get(client), b"")) == has_own
    assert init(*clients).exit_code == init().exit_code == 0 and files(project) == written


def test_a_client_that_runs_claude_codes_hook_gets_no_second_one(init, project):
    assert init("claude").exit_code == init("cursor").exit_code == 0
    assert not {".cursor/hooks.json", ".agents/skills/reticle/SKILL.md"} & files(project).keys()


@pytest.mark.parametrize(
    "before",
    [
        '{"hooks": {"Stop": [{"hooks": [{"command": "say ]"}]}, // mine\n]}}',
        '{"hooks": {"Stop": []}, "Stop": {"hooks": {}}}',
        '{"x": {"hooks": {"Stop": []}},\r\n\t"hooks": {"PreToolUse": [{"Stop": []}]}}',
    ],
)
def test_the_hook_joins_those_that_are_there(init, project, before):
    file, expected = put(project, HOOK_FILES["claude"], before), jsonc.parse(before)
    assert init("claude").exit_code == 0
    after = jsonc.parse(file.read_bytes().decode())
    expected["hooks"].setdefault("Stop", []).append(ours := after["hooks"]["Stop"][-1])
    assert after == expected and "hook stop" in ours["hooks"][0]["command"]


@pytest.mark.parametrize(
    "before",
    [
        '# mine\nmodel = "x" # why',
        '\ufeffn = nan\r\n[mcp_servers.a]\r\ncommand = "a"\r\n\r\n[tui]\r\nb = 1\r\n',
        'mcp_servers.a.command = "a"\n',
        'mcp_servers = { a = { command = "a" } }\n',
        "[mcp_servers]\n",
    ],
)
def test_toml_keeps_what_is_there(init, project, before):
    file = put(project, ".codex/config.toml", before)
    assert init("codex").exit_code == 0
    after = file.read_bytes().decode()
    rest = iter(after)
    assert all(character in rest for character in before) and after.count("\r\n") in (0, after.count("\n"))
    assert tomllib.loads(after.removeprefix("\ufeff"))["mcp_servers"]["reticle"]["args"][-1] == "mcp"


@pytest.mark.parametrize(
    ("client", "name", "saved", "cause"),
    [
        ("codex", ".codex/config.toml", "model = \n", "line 1"),
        ("codex", ".codex/config.toml", "[[mcp_servers]]\n", "not an object"),
        ("codex", ".codex/config.toml", '[mcp_servers.reticle]\ncommand = "npx"\n', "another server"),
        ("claude", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "no list"),
        ("opencode", "opencode.jsonc", "[" * 100_000, "too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_edited_is_left_with_the_text_to_paste(init, project, client, name, saved, cause):
    file = put(project, name, saved)
    done = init(client)
    assert done.exit_code == 1 and cause in done.stderr and file.read_text() == saved
    assert (tomllib.loads if client == "codex" else json.loads)(done.stderr.partition("add this:")[2])


def test_a_reworded_skill_and_a_renamed_server_stay(init, project):
    put(project, ".claude/skills/reticle/SKILL.md", "Mine.")
    put(project, ".mcp.json", '{"mcpServers": {"proof": {"command": "reticle-cdp", "args": ["mcp"]}}}')
    before = files(project)
    assert init().exit_code == 0 and before.items() <= files(project).items()


def test_an_unknown_client_is_wrong_usage(init, project):
    assert init("claude", "emacs").exit_code == 2 and not files(project)


def test_the_command_is_found_with_no_environment_active(tmp_path, monkeypatch):
    installed, other = (put(tmp_path, f"{folder}/reticle-cdp", "") for folder in ("my env/bin", "older"))
    for program in (installed, other):
        program.chmod(0o755)
    (link := tmp_path / "reticle-cdp").symlink_to(installed)
    monkeypatch.setattr(command.sysconfig, "get_path", lambda _: str(installed.parent))
    for on_path, expected in ((installed, installed), (link, link), (other, installed)):
        monkeypatch.setenv("PATH", str(on_path.parent))
        assert shlex.split(command.for_a_shell(command.our_command())) == [str(expected)]
    installed.unlink()
    assert command.our_command()[0] == sys.executable


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ([], "home/work/app/src"),
        (["home/work/.git"], "home/work"),
        (["home/work/.git", "home/work/app/.reticle/config.json"], "home/work/app"),
        (["home/work/.git", "home/work/app/.codex/config.toml"], "home/work/app"),
        (["home/.git", "home/.cursor/mcp.json", ".reticle/config.json"], "home/work/app/src"),
    ],
)
def test_the_project_is_the_nearest_marked_folder_below_home(tmp_path, monkeypatch, marks, expected):
    start = put(tmp_path, "home/work/app/src/.mcp.json", '{"mcpServers": {"other": {}}}').parent
    for mark in marks:
        put(tmp_path, mark, "reticle-cdp".encode("utf-16"))
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path / "home"))
    assert nearest_project(start) == tmp_path / expected
