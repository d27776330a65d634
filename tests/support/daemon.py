"""The product from outside: its command, and a real `reticle-cdp serve`."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import closing, suppress
from typing import Any, NamedTuple

from reticle_cdp.model.errors import Code, ReticleError

from .driver import Tools
from .waiting import eventually, free_port

COMMAND = (sys.executable, "-m", "reticle_cdp")
TOKEN = "token-of-the-test-suite"


def run_cli(*args, cwd=None, env=None, stdin=""):
    """Run the command to its end. `env` adds to the environment."""
    return subprocess.run(
        [*COMMAND, *map(str, args)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any


def exchange(port, method, path, body=None, headers=None):
    """One HTTP request to a loopback port, whose answer must be JSON. A header set to None is left out."""
    sent = {name: value for name, value in (headers or {}).items() if value is not None}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, sent)
        reply = connection.getresponse()
        return Reply(reply.status, json.loads(reply.read().decode()), reply.headers)


def is_healthy(port):
    with suppress(ConnectionError):
        return exchange(port, "GET", "/health").status == 200
    return False


class Daemon(Tools):
    """`token=None` lets it generate one. `env` holds what a command needs to reach it."""

    def __init__(self, project, *options, env=None, token=TOKEN, port=None):
        self.project, self.token, self.port = project, token, port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {"RETICLE_PORT": str(self.port)} | ({"RETICLE_TOKEN": token} if token else {})
        self.log = project.parent / f"daemon-{self.port}.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", "--project", str(project), *map(str, options)],
                env=os.environ | self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            eventually(lambda: self.process.poll() is not None or is_healthy(self.port), "the daemon to start", 30)
            assert self.process.poll() is None, self.log.read_text()
        except AssertionError:
            self.close()
            raise

    def http(self, method, path, body=None, headers=None):
        usual = {"x-reticle-token": self.token, "content-type": "application/json"}
        return exchange(self.port, method, path, body, usual | (headers or {}))

    def call(self, tool, /, **args):
        status, body, _ = self.http("POST", f"/tools/{tool}", args)
        if status != 200:
            raise ReticleError(Code(body["code"]), body["error"], body["recovery"])
        return body

    def close(self):
        self.process.terminate()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
