"""One thing to add to one file. Each kind keeps what is there, or refuses with `Unsafe`."""

import json
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from ...model.daemon.editors import names_us
from ...model.support.files import write_whole
from ...model.wire import Json
from . import jsonc

NAME = "reticle"
MOST_BYTES = 5_000_000


class Unsafe(Exception):
    """Why a file cannot be edited, as words that follow its name."""


@dataclass(frozen=True)
class Addition:
    file: str
    what: str
    edit: Callable[[str], str | None]
    """From the file's text to its new text, or to None if it has this already."""

    @property
    def to_paste(self) -> str:
        return self.edit("") or ""

    def apply(self, root: Path) -> bool:
        """False if it was there already."""
        path = Path(os.path.realpath(root / self.file))
        if not path.is_relative_to(root):
            raise Unsafe("is a link that leads out of the project")
        try:
            exists = path.exists()
            if exists and not (path.is_file() and path.stat().st_size <= MOST_BYTES):
                raise Unsafe(f"is not a file of at most {MOST_BYTES:,} bytes")
            saved = path.read_bytes() if exists else b""
            # A byte order mark stays a character of the text, so that it is written back as it was.
            encoding = json.detect_encoding(saved).removesuffix("-sig")
            if encoding == "utf-16":
                encoding += "-le" if saved.startswith(b"\xff") else "-be"
            text = saved.decode(encoding)
            mark = "\ufeff" * text.startswith("\ufeff")
            edited = self.edit(text.removeprefix(mark))
            if edited is None:
                return False
            if exists and not path.stat().st_mode & 0o200:
                raise Unsafe("is read-only")
            write_whole(path, (mark + edited).encode(encoding), path.stat().st_mode if exists else None)
        except json.JSONDecodeError as error:
            raise Unsafe(f"is not valid JSON (line {error.lineno}: {error.msg})") from None
        except (tomllib.TOMLDecodeError, TOMLKitError) as error:
            raise Unsafe(f"is not valid TOML ({error})") from None
        except RecursionError:
            raise Unsafe("nests too deeply") from None
        except UnicodeError:
            raise Unsafe("is not UTF-8 or UTF-16 text") from None
        except OSError as error:
            raise Unsafe(f"cannot be edited ({error.strerror})") from None
        return True


def server(file: str, section: str, entry: Json) -> Addition:
    edit = _toml_with_server if file.endswith(".toml") else _json_with_server
    return Addition(file, f"`{NAME}`", lambda text: edit(text, section, entry))


def hook(file: str, event: str, entry: Json, required: Json | None = None) -> Addition:
    """`required` are top-level members without which the client ignores the file."""

    def edit(text: str) -> str | None:
        text, settings = _json_object(text, "hooks")
        hooks = settings.get("hooks", {})
        if not isinstance(hooks.get(event, []), list):
            raise Unsafe(f"has no list under `hooks.{event}`")
        if any(names_us(said) and "stop" in said for said in map(json.dumps, hooks.get(event, []))):
            return None
        for key, value in (required or {}).items():
            text = text if key in settings else jsonc.add(text, (), key, value)
        if "hooks" not in settings:
            return jsonc.add(text, (), "hooks", {event: [entry]})
        if event not in hooks:
            return jsonc.add(text, ("hooks",), event, [entry])
        return jsonc.add(text, ("hooks", event), None, entry)

    return Addition(file, "the stop hook", edit)


def whole_file(file: str, what: str, content: str) -> Addition:
    """One that exists is the user's, who may have reworded it."""
    return Addition(file, what, lambda text: None if text.strip() else content)


def paragraph(file: str, what: str, line: str) -> Addition:
    def edit(text: str) -> str | None:
        if names_us(text):
            return None
        newline = "\r\n" if "\r\n" in text else "\n"
        gap = "" if not text else newline if text.endswith("\n") else newline * 2
        return text + gap + line + newline

    return Addition(file, what, edit)


def _json_object(text: str, section: str) -> tuple[str, Json]:
    if jsonc.is_blank(text):
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    return text, _with_table(jsonc.parse(text), section)


def _with_table(settings: Any, section: str) -> Json:
    if not isinstance(settings, dict) or not isinstance(settings.get(section, {}), dict):
        raise Unsafe(f"is not an object with an object under `{section}`")
    return settings


def _has_server(servers: Json) -> bool:
    """Under any name, and perhaps with options of the user's."""

    def is_ours(entry: Any) -> bool:
        command = [entry.get("command"), entry.get("args")] if isinstance(entry, dict) else []
        return names_us(said := json.dumps(command, default=str)) and '"mcp"' in said

    if NAME in servers and not names_us(json.dumps(servers[NAME], default=str)):
        raise Unsafe(f"has another server named `{NAME}`")
    return NAME in servers or any(map(is_ours, servers.values()))


def _json_with_server(text: str, section: str, entry: Json) -> str | None:
    text, settings = _json_object(text, section)
    if section not in settings:
        return jsonc.add(text, (), section, {NAME: entry})
    return None if _has_server(settings[section]) else jsonc.add(text, (section,), NAME, entry)


def _toml_with_server(text: str, section: str, entry: Json) -> str | None:
    settings = _with_table(tomllib.loads(text, parse_float=str), section)
    if _has_server(settings.get(section, {})):
        return None
    document = tomlkit.parse(text)
    if isinstance(servers := document.get(section), InlineTable):
        servers[NAME] = entry
        edited = document.as_string()
    else:
        # A table at the end is valid however the other servers are spelt, and moves none of the user's lines.
        table = ("\n" if text.endswith("\n") else "\n\n") * bool(text) + tomlkit.dumps({section: {NAME: entry}})
        edited = text + (table.replace("\n", "\r\n") if "\r\n" in text else table)
    if tomllib.loads(edited, parse_float=str) != settings | {section: settings.get(section, {}) | {NAME: entry}}:
        raise Unsafe("would mean something else with the server in it")
    return edited
