"""The MCP servers, each driven with the fewest of its own calls that do the job."""

import json
import re
import secrets
import socket
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection

import aiohttp
import psutil

from ..app import SAVE_BUTTON, save_claim
from ..findings import US
from ..install import NODE_MODULES
from ..measuring import require
from .stdio import DEADLINE, McpServer


def node_command(package: str, program: str) -> list[str]:
    manifest = json.loads((NODE_MODULES / package / "package.json").read_bytes())
    return ["node", str(NODE_MODULES / package / manifest["bin"][program])]


def only(pattern: str, text: str) -> str:
    found = re.findall(pattern, text)
    require(len(found) == 1, text)
    return found[0]


class Reticle(McpServer):
    name = US

    def command(self, endpoint):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port, self.token = free.getsockname()[1], secrets.token_hex()
        options = [f"--cdp={endpoint}", f"--port={self.port}", f"--token={self.token}"]
        return [sys.executable, "-m", "reticle_cdp", "mcp", *options]

    def _family(self):
        """The daemon descends from nobody, so it is asked who it is."""
        family = super()._family()
        with suppress(ConnectionError), closing(HTTPConnection("127.0.0.1", self.port, timeout=DEADLINE)) as http:
            http.request("GET", "/status", headers={"x-reticle-token": self.token})
            family.append(psutil.Process(json.load(http.getresponse())["daemon"]["pid"]))
        return list(dict.fromkeys(family))

    async def ask(self, tool: str, /, **arguments: object) -> dict:
        return json.loads(await self.call(f"reticle_{tool}", **arguments))

    async def load(self, url):
        await self.call("reticle_navigate", url=url)

    async def look(self):
        return await self.call("reticle_look")

    async def find(self, button):
        found = await self.ask("look", action="find", role="button", name=button)
        require(found["count"] == 1, found)

    async def prove_save(self, nth, **more):
        until = save_claim(f"Saved {nth}.")
        result = await self.ask("act_and_wait", target=SAVE_BUTTON, action="click", until=until, **more)
        require(result["verified"] == "yes", result)

    async def pass_flows(self, origin: str, flows: list[dict]) -> None:
        body = {"project": {"previewUrl": origin}, "flows": flows}
        async with (
            aiohttp.ClientSession(headers={"x-reticle-token": self.token}) as http,
            http.post(f"http://127.0.0.1:{self.port}/verify", json=body) as reply,
        ):
            answer = await reply.json()
        require("run" in answer, answer)
        passed = [flow for flow in answer["run"]["flows"] if flow["status"] == "pass"]
        require(len(passed) == len(flows), [flow for flow in answer["run"]["flows"] if flow not in passed])


class PlaywrightMcp(McpServer):
    name = "Playwright MCP"
    options: tuple[str, ...] = ()

    def command(self, endpoint):
        return [*node_command("@playwright/mcp", "playwright-mcp"), f"--cdp-endpoint={endpoint}", *self.options]

    async def load(self, url):
        await self.call("browser_navigate", url=url)

    async def look(self):
        return await self.call("browser_snapshot")

    async def find(self, button):
        self.ref = only(rf'button "{button}".*\[ref=(\w+)\]', await self.call("browser_find", text=button))

    async def prove_save(self, nth):
        await self.call("browser_click", target=self.ref)
        await self.call("browser_wait_for", text=f"Saved {nth}.")
        requests = await self.call("browser_network_requests", static=False)
        console = await self.call("browser_console_messages", level="error")
        require(requests.count("/api/save => [200]") == nth and "Errors: 0" in console, requests + console)


class TunedPlaywrightMcp(PlaywrightMcp):
    name = "Playwright MCP, tuned"
    options = ("--timeout-settle=0", "--snapshot-mode=none", "--codegen=none")


class PlaywrightMcpScript(TunedPlaywrightMcp):
    name = "Playwright MCP, script"

    async def prove_save(self, nth):
        code = f"""async (page) => {{
  const posts = [], errors = [];
  page.on('response', (r) => posts.push(r.request().method() + r.status()));
  page.on('console', (m) => m.type() === 'error' && errors.push(m.text()));
  page.on('pageerror', (e) => errors.push(e.message));
  await page.getByRole('button', {{name: 'Save'}}).click();
  await page.getByText('Saved {nth}.').waitFor();
  return {{posts, errors}};
}}"""
        answer = await self.call("browser_run_code_unsafe", code=code)
        require('{"posts":["POST200"],"errors":[]}' in answer, answer)


class DevTools(McpServer):
    name = "DevTools MCP"
    options: tuple[str, ...] = ()
    page: tuple[tuple[str, int], ...] = (("pageId", 1),)

    def command(self, endpoint):
        private = ("--no-usage-statistics", "--no-performance-crux")
        return [
            *node_command("chrome-devtools-mcp", "chrome-devtools-mcp"),
            f"--wsEndpoint={endpoint}",
            *private,
            *self.options,
        ]

    async def call(self, tool, /, **arguments):
        return await super().call(tool, **dict(self.page), **arguments)

    async def load(self, url):
        await self.call("navigate_page", url=url)

    async def look(self):
        return await self.call("take_snapshot")

    async def find(self, button):
        self.uid = only(rf'uid=(\S+) button "{button}"', await self.look())

    async def prove_save(self, nth):
        page = await self.call("click", uid=self.uid, includeSnapshot=True)
        requests = await self.call("list_network_requests", resourceTypes=["fetch"])
        console = await self.call("list_console_messages", types=["error"])
        proved = f"Saved {nth}." in page and requests.count("/api/save [200]") == nth and "no console mess" in console
        require(proved, page + requests + console)


class TunedDevTools(DevTools):
    name = "DevTools MCP, tuned"
    options = (
        "--no-page-id-routing",
        "--no-source-maps",
        "--no-category-emulation",
        "--no-category-performance",
        "--no-category-memory",
    )
    page = ()
