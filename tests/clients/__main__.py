"""Run the real Claude Code, Codex, Gemini CLI and OpenCode in a fresh project, after `init --hook`.

    python -m tests.clients [claude|codex|gemini|opencode]...

It needs Linux, npm and `unshare`. Each client runs with an empty home folder and a dummy key, in namespaces of its own
in which the only network is loopback and no process outlives the run.
"""

import json
import os
import platform
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from ..support.waiting import eventually
from .model import Call, Model

HERE = Path(__file__).parent
MODULES = HERE / "node_modules"
CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
KEY, PROMPT, SECONDS = "dummy", "Check the Save button.", 240
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
HOOKED = ("claude", "gemini")


def claude(model, home, project):
    program = MODULES / f"@anthropic-ai/claude-code-linux-{CPU}/claude"
    variables = {"ANTHROPIC_BASE_URL": model, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    return [program, "-p", PROMPT, "--allowedTools", "mcp__reticle"], variables


def codex(model, home, project):
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text(
        f'model = "scripted"\nmodel_provider = "scripted"\n[projects."{project}"]\ntrust_level = "trusted"\n'
        f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{model}/v1"\nenv_key = "SCRIPTED_KEY"\n'
    )
    return [MODULES / ".bin/codex", "exec", PROMPT], {"SCRIPTED_KEY": KEY}


def gemini(model, home, project):
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").write_text(json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}))
    (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(project): "TRUST_FOLDER"}))
    command = [MODULES / ".bin/gemini", "-p", PROMPT, "-m", "gemini-2.5-pro", "--allowed-mcp-server-names", "reticle"]
    return [*command, "--approval-mode", "yolo"], {"GOOGLE_GEMINI_BASE_URL": model, "GEMINI_API_KEY": KEY}


def opencode(model, home, project):
    options = {"baseURL": f"{model}/v1", "apiKey": KEY}
    provider = {"npm": "@ai-sdk/anthropic", "options": options, "models": {"scripted": {}}}
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps({"provider": {"scripted": provider}}))
    command = [MODULES / f"opencode-linux-{CPU}/bin/opencode", "run", "-m", "scripted/scripted", PROMPT]
    return command, {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}


CLIENTS = {client.__name__: client for client in (claude, codex, gemini, opencode)}


def check(name, folder):
    """Gives what was seen, and the client's output."""
    home, project, model = folder / "home", folder / "project", Model()
    (project / "src").mkdir(parents=True)
    home.mkdir()
    env = {"HOME": str(home)} | {key: os.environ[key] for key in ("PATH", "RETICLE_BROWSER") if key in os.environ}

    def run(*command, more=None, check=True):
        options = {"cwd": project, "env": env | (more or {}), "timeout": SECONDS, "check": check, "text": True}
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, **options)

    run("git", "init")
    run(sys.executable, "-m", "reticle_cdp", "init", "--client", name, "--hook")
    (project / "src/Cart.jsx").write_text("export default null\n")
    posted = {"kind": "net", "method": "POST", "urlContains": "/save", "count": 1}
    click = {"action": "click", "target": {"role": "button", "name": "Save"}, "until": posted}
    # Where there is a hook, the model stops too early, and gets to click only if it is sent back.
    early_stop = [None] * (name in HOOKED)
    model.turns = [
        Call("reticle_navigate", {"url": f"{model.url}/app"}),
        *early_stop,
        Call("reticle_act_and_wait", click),
    ]
    command, variables = CLIENTS[name](model.url, home, project)
    done = run(*command, more=variables, check=False)

    said, log = model.requests[-1] if model.requests else "", home / ".local/state/reticle-cdp/daemon-7331.log"
    seen = {
        "the client exits with 0": done.returncode == 0,
        "the model is offered the skill": "Prove in a real browser" in said or "reticle/SKILL.md" in said,
        "the click is proved": model.saves == 1 and '"verified":"yes"' in said.replace("\\", ""),
        "the daemon outlives the client": log.exists() and _ends_by_idling(log),
    }
    if name in HOOKED:
        seen["the hook sends it back"] = "verified since the edits to src/Cart.jsx" in said
    return seen, f"{done.stdout[-2000:]}\n{done.stderr[-2000:]}\n{said[-1500:]}"


def _ends_by_idling(log):
    try:
        eventually(lambda: "event=stopped" in log.read_text(), "the daemon to stop", 20)
    except AssertionError:
        return False
    return "reason=idle" in log.read_text()


def run_isolated(name):
    if [interface for _, interface in socket.if_nameindex()] != ["lo"]:
        sys.exit("This network namespace has more than loopback, so no client was run.")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with tempfile.TemporaryDirectory(prefix="reticle-clients-", ignore_cleanup_errors=True) as folder:
        seen, output = check(name, Path(folder).resolve())
    for what, held in seen.items():
        print(f"{'ok  ' if held else 'FAIL'} {name}: {what}")
    sys.exit(None if all(seen.values()) else output)


def main(names):
    if unknown := set(names) - CLIENTS.keys():
        sys.exit(f"{', '.join(unknown)}: choose from {', '.join(CLIENTS)}.")
    if not MODULES.exists():
        # With no install scripts, nothing of theirs runs outside the namespace.
        flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
        subprocess.run(["npm", "install", *flags], cwd=HERE, check=True)
    inside = [*ISOLATED, sys.executable, "-m", __package__, "--isolated"]
    sys.exit(max([subprocess.run([*inside, name]).returncode for name in names or CLIENTS]))


if __name__ == "__main__":
    run_isolated(sys.argv[2]) if sys.argv[1:2] == ["--isolated"] else main(sys.argv[1:])
