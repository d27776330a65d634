"""A real exception, through each framework's own development server, to the line that threw it."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from reticle_cdp.server_logs.project_log import ProjectLog
from reticle_cdp.server_logs.starting import answers
from tests.support.claims import all_of, net, text
from tests.support.daemon import COMMAND
from tests.support.waiting import eventually, free_port

from .pages import PATIENT_MS, open_ready
from .servers import SOURCE, START_SECONDS

QUIET = {"kind": "server", "absent": True}
IN_PYTHON = {"text": "KeyError: 'price'", "source": "pricing.py:2"}
IN_NODE = {"text": "TypeError: Cannot read properties of undefined (reading 'amount')", "source": "pricing.mjs:2"}
# The command, to which the port is added; the error; and whether the reply shows it too.
BACKENDS = {
    "django": ([sys.executable, "django_shop.py", "runserver"], IN_PYTHON, True),
    "flask": ([sys.executable, "-m", "flask", "--app", "flask_shop", "run", "--debug", "--port"], IN_PYTHON, True),
    "fastapi": ([sys.executable, "-m", "uvicorn", "fastapi_shop:app", "--port"], IN_PYTHON, False),
    "express": (["node", "express_shop.mjs"], IN_NODE, True),
}


@contextmanager
def running(project, command):
    shutil.copytree(SOURCE / "backends", project, dirs_exist_ok=True)
    (project / "node_modules").symlink_to(SOURCE / "node_modules")
    port = free_port()
    dev = [*COMMAND, "dev", "--project", ".", "--", *command, str(port)]
    with subprocess.Popen(dev, cwd=project, stdin=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            url = f"http://127.0.0.1:{port}/"
            eventually(lambda: process.poll() is not None or answers(url, 5), "the server", START_SECONDS)
            yield url
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("name", BACKENDS)
def test_an_exception_is_traced_to_its_line(reticle, project, monkeypatch, name):
    command, error, is_in_reply = BACKENDS[name]
    with running(project, command) as url:
        open_ready(reticle, url)
        fine = reticle.click("Fine", until=all_of(text("Sent /fine"), QUIET), timeout_ms=PATIENT_MS)
        assert fine["verified"] == "yes", fine

        crashed = reticle.click(
            until=all_of(text("Sent /crash"), {"kind": "server", "level": "error"}), timeout_ms=PATIENT_MS
        )
        assert (crashed["verified"], crashed["source"]) == ("no", error["source"]), crashed
        assert crashed["summary"]["serverErrors"] == [error]
        [entry] = reticle.observe(action="server", level="error", actionId=crashed["actionId"])["logs"]
        assert entry["source"] == error["source"] and error["text"] in entry["text"]

        swallowed = reticle.click("Swallow", until=all_of(text("Sent /swallow"), QUIET), timeout_ms=PATIENT_MS)
        assert (swallowed["verified"], swallowed["source"]) == ("no", error["source"]), swallowed

        if is_in_reply:
            monkeypatch.setattr(ProjectLog, "is_followed", False)
            unlogged = reticle.click(until=net("/crash"), timeout_ms=PATIENT_MS)
            assert unlogged["summary"]["requests"] == [f"POST /crash 500 ({error['text']})"]
            assert "serverErrors" not in unlogged["summary"]
            assert unlogged["source"] == error["source"]
