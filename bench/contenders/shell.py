"""The commands that an agent runs in a shell. Each is a new process, which talks to a daemon that is running."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from abc import abstractmethod
from pathlib import Path

from ..app import save_claim
from ..findings import US
from ..install import NODE_MODULES
from ..measuring import require
from .contender import Contender
from .servers import node_command, only
from .stdio import DEADLINE

OUR_COMMAND = Path(sysconfig.get_path("scripts"), "reticle-cdp")


async def output_of(*command: str | Path, cwd: Path, env: dict[str, str], given: str = "") -> str:
    """What a command prints. It must succeed."""
    options = {"cwd": cwd, "env": os.environ | env, "input": given, "timeout": DEADLINE}
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, encoding="utf-8", **options)
    require(done.returncode == 0, f"{command}: {done.stdout}{done.stderr}")
    return done.stdout


class Shell(Contender):
    """`printed` holds the output of each command, as a model would read it."""

    @abstractmethod
    async def start(self, endpoint: str) -> None: ...

    async def attach(self, endpoint):
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-")))
        self.program, self.env, self.printed = [], {}, []
        await self.start(endpoint)

    async def run(self, *words: str, given: str = "") -> str:
        self.printed.append(await output_of(*self.program, *words, cwd=self.folder, env=self.env, given=given))
        return self.printed[-1]


class ReticleShell(Shell):
    name = US

    async def start(self, endpoint):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.env = {"RETICLE_PORT": str(free.getsockname()[1])}
        # A user's commands must look their state directory up, so these do too.
        state = self.stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))
        self.env |= {"RETICLE_STATE_DIR": "", "XDG_STATE_HOME": state}
        self.program, self.endpoint = [OUR_COMMAND], endpoint
        await output_of("git", "init", cwd=self.folder, env={})
        (self.folder / "app.js").write_text("save();\n")
        require("app.js" in await self._ask_to_stop(), self.printed)
        self.stack.push_async_callback(self.run, "stop")

    async def load(self, url):
        await self.run("go", url, f"--cdp={self.endpoint}")

    async def look(self):
        return await self.run("look")

    async def find(self, button):
        self.button = button

    async def prove_save(self, nth):
        await self.run("click", self.button, "--until", json.dumps(save_claim(f"Saved {nth}.")))

    async def pass_stop_hook(self) -> None:
        """The edit to app.js, which it objected to at first, has been proved by now."""
        require(await self._ask_to_stop() == "{}\n", self.printed[-1])

    async def _ask_to_stop(self) -> str:
        return await self.run("hook", "stop", given=json.dumps({"cwd": str(self.folder)}))


class AgentBrowser(Shell):
    name = "agent-browser"

    async def start(self, endpoint):
        (config := self.folder / "config.json").write_text("{}")
        self.env = {"AGENT_BROWSER_SOCKET_DIR": str(self.folder), "AGENT_BROWSER_CONFIG": str(config)}
        # Its Node wrapper makes this platform's binary executable. A global install runs that binary directly.
        await output_of(*node_command("agent-browser", "agent-browser"), "--version", cwd=self.folder, env=self.env)
        binaries = (NODE_MODULES / "agent-browser" / "bin").glob(f"agent-browser-{sys.platform}-*")
        self.program = [next(binary for binary in binaries if os.access(binary, os.X_OK))]
        self.stack.push_async_callback(self.run, "close")
        await self.run("connect", endpoint)

    async def load(self, url):
        await self.run("open", url)
        await self.run("network", "requests", "--clear")

    async def look(self):
        return await self.run("snapshot")

    async def find(self, button):
        self.ref = only(rf'button "{button}".*ref=(\w+)', await self.look())

    async def run_all(self, commands: list[list[str]]) -> str:
        return "".join([await self.run(*command) for command in commands])

    async def prove_save(self, nth):
        reads = [["network", "requests"], ["console"], ["errors"]]
        seen = await self.run_all([["click", f"@{self.ref}"], ["wait", "--text", f"Saved {nth}."], *reads])
        require(seen.count("/api/save (Fetch) 200") == nth and "error" not in seen.lower(), seen)


class AgentBrowserBatch(AgentBrowser):
    name = "agent-browser, batch"

    async def run_all(self, commands):
        return await self.run("batch", "--bail", given=json.dumps(commands))


class PlaywrightCli(Shell):
    name = "Playwright CLI"

    async def start(self, endpoint):
        self.program = node_command("@playwright/cli", "playwright-cli")
        self.env = {
            "XDG_CACHE_HOME": str(self.folder),
            "PLAYWRIGHT_CLI_SESSION": self.folder.name,
            "PLAYWRIGHT_MCP_TIMEOUT_SETTLE": "0",
            "PLAYWRIGHT_MCP_CODEGEN": "none",
        }
        await self.run("attach", f"--cdp={endpoint}")
        self.stack.push_async_callback(self.run, "detach")

    async def load(self, url):
        await self.run("goto", url)

    async def look(self):
        return await self.run("snapshot")

    async def find(self, button):
        self.ref = only(rf'button "{button}".*\[ref=(\w+)\]', await self.look())

    async def prove_save(self, nth):
        await self.run("click", self.ref)
        await self.run("run-code", f"(page) => page.getByText('Saved {nth}.').waitFor()")
        requests, console = await self.run("requests"), await self.run("console", "error")
        require(requests.count("/api/save => [200]") == nth and "Errors: 0" in console, requests + console)
