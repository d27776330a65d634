"""An MCP host that reads the shim's output line by line, so that one stray byte fails the test."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from .daemon import COMMAND


class Host:
    def __init__(self, project, *options, env=None):
        self.process = subprocess.Popen(
            [*COMMAND, "mcp", *map(str, options)],
            cwd=project,
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._ids, self._reader = count(1), ThreadPoolExecutor(1)

    def greet(self):
        me = {"name": "tests", "version": "0"}
        self.hello = self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)["result"]
        self.tell(method="notifications/initialized")
        return self

    def tell(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def begin(self, method, **params):
        self.tell(id=(number := next(self._ids)), method=method, params=params)
        return number

    def answer_to(self, number):
        while True:
            message = json.loads(self._reader.submit(self.process.stdout.readline).result(60).decode())
            if message.get("id") == number:
                return message

    def ask(self, method, **params):
        return self.answer_to(self.begin(method, **params))

    def begin_call(self, tool, /, **args):
        return self.begin("tools/call", name=tool, arguments=args)

    def outcome_of(self, number):
        """The call's JSON, with MCP's `isError` added to it."""
        result = self.answer_to(number)["result"]
        return json.loads(result["content"][0]["text"]) | {"isError": result["isError"]}

    def call(self, tool, /, **args):
        return self.outcome_of(self.begin_call(tool, **args))

    def close(self):
        self.process.stdin.close()
        try:
            return self.process.wait(10)
        finally:
            self.process.kill()
            self._reader.shutdown()
            self.process.stdout.close()
