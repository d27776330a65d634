"""What a program can be written against. At a release, keep this module's output as fixtures/release-N/surface.json."""

import json

import typer.main

from reticle_cdp.cli import build_app
from reticle_cdp.dispatch.openapi import openapi
from reticle_cdp.tools.registry import registry


def surface():
    return {
        "commands": dict(_commands(typer.main.get_command(build_app()), "reticle-cdp")),
        "tools": sorted(registry().tools | registry().retired),
        "http": _without_prose(json.loads(json.dumps(openapi()))),
    }


def _commands(command, name):
    yield name, sorted(flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _without_prose(value):
    if isinstance(value, list):
        return list(map(_without_prose, value))
    if not isinstance(value, dict):
        return value
    prose = [key for key in ("description", "summary", "title") if isinstance(value.get(key), str)]
    return {key: _without_prose(item) for key, item in value.items() if key not in prose}


if __name__ == "__main__":
    print(json.dumps(surface(), separators=(",", ":")))
