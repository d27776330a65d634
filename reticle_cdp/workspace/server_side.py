"""Which of a project's files may run on its server, where the browser's coverage sees nothing. This reads the disk."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# Packages that run the app's own sources on a server. A name that ends in `/` stands for its whole scope.
_SERVERS = (
    "next", "nuxt", "nuxt3", "@sveltejs/kit", "@react-router/", "@remix-run/dev", "@remix-run/node", "astro", "gatsby",
    "@tanstack/react-start", "@tanstack/solid-start", "@tanstack/start", "@solidjs/start", "solid-start", "vike",
    "@builder.io/qwik-city", "@qwik.dev/router", "@angular/ssr", "@angular/platform-server", "@analogjs/", "waku",
    "@redwoodjs/", "rwsdk", "blitz", "@marko/run", "@quasar/app-vite", "vinxi", "nitro", "nitropack",
    "@vitejs/plugin-rsc", "vite-plugin-ssr", "express", "fastify", "koa", "hono", "h3", "elysia", "polka", "@hapi/hapi",
    "@nestjs/", "@adonisjs/", "@trpc/server", "@apollo/server", "graphql-yoga", "socket.io", "convex", "wrangler",
    "firebase-functions", "@netlify/functions", "@vercel/node",
)  # fmt: skip
# These keep a module out of the server's build if it is named `*.client.*`.
_HONOUR_CLIENT_SUFFIX = ("@react-router/dev", "@remix-run/dev")
_RUNS_A_SERVER = re.compile(r"(?:^|[\s\"'&;|])(?:node|nodemon|tsx|ts-node(?:-dev)?|vite-node|deno|bun --\w+)\s|--ssr\b")
_RUNS_WITH_BUN = re.compile(r"\bbun (?:run )?\S+\.[cm]?[jt]sx?\b")
_DENO_CONFIGS = ("deno.json", "deno.jsonc")
_SERVING_SCRIPT = re.compile(r"dev|start|serve|api|backend|ssr")
_SERVED_AS_THEY_ARE = ("public", "static")


def may_run_on_server(root: Path, files: list[str]) -> list[str]:
    """None of them if the project shows no server that runs its sources. Otherwise all that are not known not to."""
    servers = {name for manifest in _manifests(root, files) for name in _servers_in(manifest)}
    # Deno needs no package.json, and `npm start` needs no script to run server.js.
    servers |= {name for name in (*_DENO_CONFIGS, "server.js") if (root / name).is_file()}
    by_suffix = not servers.isdisjoint(_HONOUR_CLIENT_SUFFIX) and all(
        name.startswith(("@react-router/", "@remix-run/")) for name in servers
    )

    def is_browser_only(path: PurePosixPath) -> bool:
        named_so = ".client" in path.suffixes[-2:-1] or ".client" in path.parts
        return path.parts[0] in _SERVED_AS_THEY_ARE or (by_suffix and named_so)

    return [file for file in files if servers and not is_browser_only(PurePosixPath(file))]


def _manifests(root: Path, files: list[str]) -> set[Path]:
    """The project's own or the nearest above it, those of its packages, and those above each changed file."""
    nearest = [folder for folder in (root, *root.resolve().parents) if (folder / "package.json").is_file()][:1]
    packages = [path.parent for pattern in ("*", "*/*") for path in root.glob(f"{pattern}/package.json")]
    ours = [one for one in packages if not re.search(r"(^|/)(\.|node_modules)", one.relative_to(root).as_posix())]
    above = [root / folder for file in files for folder in PurePosixPath(file).parents]
    return {manifest for folder in {*nearest, *ours, *above} if (manifest := folder / "package.json").is_file()}


def _servers_in(manifest: Path) -> Iterator[str]:
    try:
        fields = json.loads(manifest.read_bytes())
        packages = {**fields.get("dependencies", {}), **fields.get("devDependencies", {})}
        scripts = [str(command) for name, command in fields.get("scripts", {}).items() if _SERVING_SCRIPT.search(name)]
    except (OSError, ValueError, TypeError, AttributeError, RecursionError):
        yield manifest.name  # It may name any server.
        return
    yield from (name for name in packages if name in _SERVERS or name.partition("/")[0] + "/" in _SERVERS)
    yield from (script for script in scripts if _RUNS_A_SERVER.search(script) or _RUNS_WITH_BUN.search(script))
