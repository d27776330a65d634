"""Joins each folder of page scripts into one function, so that users need no build step."""

import json
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files

SCRIPT_SCHEME = "reticle-cdp://"
# `Symbol` is reached through a symbol, since the app may have a global of that name.
MAIN_API = "globalThis[({}).constructor.getOwnPropertySymbols([].__proto__)[0].constructor.for('reticle-cdp')]"
"""An expression for the `api` of the main bundle, once that is installed."""
# Every global that the bundles in the app's own world use by name. There, each name means our copy.
BUILTINS = [
    "Array", "ArrayBuffer", "Blob", "Boolean", "DataView", "Date", "Document", "Element", "Error", "Event",
    "EventTarget", "HTMLFormElement", "HTMLInputElement", "JSON", "Map", "Math", "MessageChannel", "MessagePort",
    "MutationObserver", "Node", "Number", "Object", "PerformanceObserver", "Promise", "Proxy", "Reflect", "RegExp",
    "Set", "ShadowRoot", "String", "Symbol", "TypeError", "URL", "WeakMap", "WeakRef", "WeakSet", "listOf",
    "performance",
]  # fmt: skip
_IN_THE_APPS_WORLD = ("main", "stores")


@cache
def bundle(name: str) -> str:
    """The source of `function (config)`, which runs the folder's files and returns the `api` of its `index.js`.

    The files share one scope. They run in name order, with `index.js` last.
    """
    body = f"{_joined(name)}\nreturn api;"
    if name == "probe":
        body = f"{_joined(name)}\napi.lend = () => ({_borrowed()});\nreturn api;"
    if name == "audit":
        # Its `config` is the probe's `api`. So it has the probe's functions, and only an audited page is sent it.
        body = f"const {_borrowed()} = config.lend();\n{body}"
    if name in _IN_THE_APPS_WORLD:
        copies = f"const builtins = {MAIN_API}?.builtins ?? copyBuiltins({json.dumps(BUILTINS)});"
        body = f"{_joined('builtins')}\n{copies}\n{{\nconst {{ {', '.join(BUILTINS)} }} = builtins;\n{body}\n}}"
    return f'function (config) {{\n"use strict";\n{body}\n}}\n{_identity(name)}'


def _identity(name: str) -> str:
    """Its URL, and a source map that puts it on DevTools' ignore list, so that a console line names the app's code."""
    url = f"{SCRIPT_SCHEME}{name}.js"
    source_map = json.dumps({"version": 3, "sources": [url], "names": [], "mappings": "AAAA", "ignoreList": [0]})
    inline = "data:application/json;base64," + b64encode(source_map.encode()).decode()
    return f"//# sourceURL={url}\n//# sourceMappingURL={inline}\n"


@cache
def _borrowed() -> str:
    """The probe's functions and constants that the audit names, as an object literal. No `let` can be lent."""
    declared = re.findall(r"^(?:async )?(?:function\*?|const|class) (\w+)", _joined("probe"), re.MULTILINE)
    named = set(re.findall(r"\w+", _joined("audit")))
    return "{ " + ", ".join(name for name in declared if name in named) + " }"


def _joined(folder: str) -> str:
    scripts = [entry for entry in (files(__package__) / "js" / folder).iterdir() if entry.name.endswith(".js")]
    scripts.sort(key=lambda entry: (entry.name == "index.js", entry.name))
    return "\n".join(entry.read_text(encoding="utf-8") for entry in scripts)
