"""Real libraries from tests/frameworks/node_modules, as one script that a fixture page can load."""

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
    command = ["node", "--input-type=module", "-e", _BUNDLE, source]
    return subprocess.run(command, cwd=SOURCE, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
