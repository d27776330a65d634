"""The least MCP client, so that a time is the server's and not an SDK's."""

import asyncio
import json
import tempfile
from abc import abstractmethod
from contextlib import suppress
from itertools import count

import psutil

from ..measuring import require
from .contender import Contender

DEADLINE = 180
LONGEST_REPLY = 2**27


class McpServer(Contender):
    """`exchanges` holds the arguments and the result of each tool call, as a model would write and read them."""

    @abstractmethod
    def command(self, endpoint: str) -> list[str]: ...

    async def attach(self, endpoint):
        folder = self.stack.enter_context(tempfile.TemporaryDirectory(prefix="reticle-cdp-bench-"))
        self._ids, self.exchanges = count(1), []
        self._process = await asyncio.create_subprocess_exec(
            *self.command(endpoint),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=folder,
            limit=LONGEST_REPLY,
        )
        self.stack.push_async_callback(self._stop)
        client = {"name": "bench", "version": "1"}
        await self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._write(method="notifications/initialized")
        self.tools = (await self._request("tools/list"))["tools"]

    async def call(self, tool: str, /, **arguments: object) -> str:
        result = await self._request("tools/call", name=tool, arguments=arguments)
        text = "\n".join(part["text"] for part in result["content"] if part["type"] == "text")
        require(not result.get("isError"), f"{self.name}, {tool}: {text}")
        self.exchanges.append((tool + compact(arguments), text))
        return text

    def schemas(self) -> str:
        counted = ("name", "description", "inputSchema", "annotations")
        return compact([{key: tool[key] for key in counted if key in tool} for tool in self.tools])

    def resident_megabytes(self) -> float:
        return sum(process.memory_info().rss for process in self._family()) / 1e6

    def _family(self) -> list[psutil.Process]:
        server = psutil.Process(self._process.pid)
        return [server, *server.children(recursive=True)]

    def _write(self, **message: object) -> None:
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def _request(self, method: str, /, **params: object) -> dict:
        number = next(self._ids)
        self._write(id=number, method=method, params=params)
        async with asyncio.timeout(DEADLINE):
            while True:
                line = await self._process.stdout.readline()
                require(line, f"{self.name} exited")
                message = json.loads(line)
                if message.get("id") == number and "method" not in message:
                    require("result" in message, message)
                    return message["result"]

    async def _stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            family = self._family()
            for process in reversed(family):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        await self._process.communicate()


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
