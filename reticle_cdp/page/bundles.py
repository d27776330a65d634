"""Joins each folder of page scripts into one function, so that users need no build step."""

from functools import cache
from importlib.resources import files

SCRIPT_SCHEME = "reticle-cdp://"


@cache
def bundle(name: str) -> str:
    """The source of `function (config)`, which runs the folder's files and returns the `api` of its `index.js`.

    The files share one scope. They run in name order, with `index.js` last.
    """
    scripts = [entry for entry in (files(__package__) / "js" / name).iterdir() if entry.name.endswith(".js")]
    scripts.sort(key=lambda entry: (entry.name == "index.js", entry.name))
    body = "\n".join(entry.read_text(encoding="utf-8") for entry in scripts)
    return f'function (config) {{\n"use strict";\n{body}\nreturn api;\n}}\n//# sourceURL={SCRIPT_SCHEME}{name}.js\n'
