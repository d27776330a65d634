"""`init`: add the server to the project's MCP settings."""

import json
import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

import typer

from .. import telemetry
from ..model.daemon.editors import HOSTS, Editor, Host, names_us
from ..model.errors import Code, ReticleError
from ..model.support.files import write_whole
from . import jsonc, options

NAME = "reticle"


def init(project: options.Project = None) -> None:
    """Add the server to this project's Claude Code, Cursor or VS Code settings, keeping what is there."""
    root = (project or Path.cwd()).resolve()
    in_use = [host for host in HOSTS if any(os.path.lexists(root / sign) for sign in host.signs)]
    added: list[Editor] = []
    present: list[Editor] = []
    failed: list[Editor] = []
    for host in in_use or HOSTS[:1]:
        try:
            if _add_server(root, host):
                print(f"Added `{NAME}` to {host.file}. Restart {host.name} to load it.")
                added.append(host.name)
            else:
                print(f"{host.file} already has `{NAME}`.")
                present.append(host.name)
        except ReticleError as error:
            print(error, file=sys.stderr)
            failed.append(host.name)
    if reporter := telemetry.reporter():
        from ..telemetry.events import InitCompleted

        reporter.emit(InitCompleted(not failed, added, present, failed))
    raise typer.Exit(1 if failed else 0)


def _add_server(root: Path, host: Host) -> bool:
    """False if it was there already."""
    path = Path(os.path.realpath(root / host.file))
    if not path.is_relative_to(root):
        raise _left_alone(host, "is a link that leads out of the project", "Replace the link with a file")
    try:
        saved = path.read_bytes() if path.exists() else b""
        encoding = json.detect_encoding(saved)
        edited = _with_server(saved.decode(encoding), host)
        if edited is None:
            return False
        write_whole(path, edited.encode(encoding), path.stat().st_mode if path.exists() else None)
    except json.JSONDecodeError as error:
        raise _left_alone(host, f"is not valid JSON (line {error.lineno}: {error.msg})", "Mend it") from None
    except UnicodeError:
        raise _left_alone(host, "is not UTF-8 or UTF-16 text", "Save it as UTF-8") from None
    except OSError as error:
        raise _left_alone(host, f"cannot be edited ({error.strerror})", "Make it a file that you can write") from None
    return True


def _with_server(text: str, host: Host) -> str | None:
    """The edited text, or None if the server is there already, perhaps with options of the user's."""
    if jsonc.is_blank(text):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    settings = jsonc.parse(text)
    if not isinstance(settings, dict) or not isinstance(settings.get(host.section, {}), dict):
        raise _left_alone(host, f"is not an object with an object under `{host.section}`", "Mend it")
    if host.section not in settings:
        return jsonc.add_member(text, None, host.section, {NAME: _entry()})
    if NAME not in settings[host.section]:
        return jsonc.add_member(text, host.section, NAME, _entry())
    if not names_us(json.dumps(settings[host.section][NAME])):
        raise _left_alone(host, f"has another server named `{NAME}`", "Rename or remove that one")
    return None


def _entry() -> dict[str, Any]:
    """An editor does not activate a virtual environment, so a command that lives only in one is named in full."""
    scripts = sysconfig.get_path("scripts")
    only_here = scripts if sys.prefix != sys.base_prefix else None
    search = os.pathsep.join(folder for folder in os.get_exec_path() if folder != only_here)
    if shutil.which("reticle-cdp", path=search):
        command = ["reticle-cdp"]
    elif installed := shutil.which("reticle-cdp", path=scripts):
        command = [installed]
    else:
        command = [sys.executable, "-P", "-m", "reticle_cdp"]
    return {"type": "stdio", "command": command[0], "args": [*command[1:], "mcp"]}


def _left_alone(host: Host, problem: str, remedy: str) -> ReticleError:
    return ReticleError(
        Code.BAD_FILE,
        f"{host.file} {problem}, so it was left as it is.",
        f"{remedy}, and run `reticle-cdp init` again.",
    )
