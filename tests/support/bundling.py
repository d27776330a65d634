"""Real libraries from tests/frameworks/node_modules, as one script that a fixture page can load."""

import json
import subprocess

from .vite import SOURCE

# Vite's own bundler, without its server.
_BUNDLE = """
import { build } from "rolldown";
const source = { resolveId: (id) => (id === "app.jsx" ? id : null), load: (id) => (id === "app.jsx" ? process.argv[1] : null) };
const transform = { define: { "process.env.NODE_ENV": '"production"' } };
const { output } = await build({ input: "app.jsx", plugins: [source], transform, write: false, output: { format: "iife" } });
process.stdout.write(output[0].code);
"""  # noqa: E501


def bundled(source):
    """`source` is a module, which may hold JSX."""
    return _run(_BUNDLE, source)


_BUNDLE_APART = """
import { readFileSync } from "node:fs";
import { build } from "rolldown";
const addStyle = (css) => `document.head.appendChild(document.createElement("style")).textContent = ${JSON.stringify(css)}`;
const styles = { load: { filter: { id: /\\.css$/ }, handler: (id) => ({ code: addStyle(readFileSync(id, "utf8")), moduleType: "js" }) } };
const transform = { define: { "process.env.NODE_ENV": '"production"' } };
const { output } = await build({ input: process.argv[1], plugins: [styles], transform, write: false, logLevel: "silent" });
process.stdout.write(JSON.stringify(Object.fromEntries(output.map((chunk) => [chunk.fileName, chunk.code]))));
"""  # noqa: E501


def bundled_apart(entry):
    """The modules, by file name, for a file under tests/frameworks. What it imports lazily is a module of its own."""
    return json.loads(_run(_BUNDLE_APART, entry))


def _run(script, argument):
    command = ["node", "--input-type=module", "-e", script, argument]
    return subprocess.run(command, cwd=SOURCE, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
