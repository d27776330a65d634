"""The React pages, as one script each."""

import json
import subprocess

from aiohttp import web

from reticle_cdp.demo.server import fixed

from .install import HOME

_BUNDLE = "process.stdout.write(require('esbuild').buildSync(JSON.parse(process.argv[1])).outputFiles[0].text)"


def bundle(page: str, build: str) -> bytes:
    options = {"entryPoints": [f"pages/{page}"], "bundle": True, "write": False, "jsx": "automatic"}
    options |= {"jsxDev": build == "development", "define": {"process.env.NODE_ENV": json.dumps(build)}}
    command = ["node", "-e", _BUNDLE, json.dumps(options)]
    return subprocess.run(command, cwd=HOME, stdout=subprocess.PIPE, check=True).stdout


def add_react_page(app: web.Application, name: str, script: bytes) -> None:
    html = f'<!doctype html><link rel="icon" href="data:,"><div id="root"></div><script src="{name}.js"></script>'
    app.router.add_get(f"/{name}", fixed(html.encode(), "text/html"))
    app.router.add_get(f"/{name}.js", fixed(script, "text/javascript"))
