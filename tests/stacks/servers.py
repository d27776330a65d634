"""The real stacks of this folder, each on a loopback port."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

from tests.support.daemon import COMMAND
from tests.support.waiting import eventually, free_port

SOURCE = Path(__file__).parent
START_SECONDS = 120


class _NodeServer:
    def _start(self, arguments, folder, wrapper=(), **environment):
        """The port is the last argument."""
        assert (SOURCE / "node_modules").is_dir(), "Run `make test`, or `npm install` in tests/stacks."
        port = free_port()
        self.origin = f"http://127.0.0.1:{port}"
        self._process = subprocess.Popen(
            [*wrapper, "node", *arguments, str(port)],
            cwd=folder,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )

        def listening():
            assert self._process.poll() is None, "The server ended."
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return True

        try:
            eventually(listening, "the server", START_SECONDS)
        except BaseException:
            self.close()
            raise

    def close(self):
        """Next has workers of its own, which are in the process group that we made for it."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


class Clients(_NodeServer):
    """Apollo Client and tRPC, with their back ends."""

    def __init__(self):
        self._start(["server.js"], SOURCE / "clients")


class NextApp(_NodeServer):
    """The app of next/ under `next dev`, with its log connected, from a copy in `root` that a test may edit.

    `/` says "Ready" once hydrated.
    """

    def __init__(self, root):
        self.root = root
        shutil.copytree(SOURCE / "next", root, dirs_exist_ok=True)
        # Turbopack follows no symbolic link out of the project.
        shutil.copytree(SOURCE / "node_modules", root / "node_modules", symlinks=True, copy_function=_link_or_copy)
        self._start(
            ["node_modules/next/dist/bin/next", "dev", "--hostname", "127.0.0.1", "--port"],
            root,
            wrapper=[*COMMAND, "dev", "--project", ".", "--"],
            NEXT_TELEMETRY_DISABLED="1",
            NODE_OPTIONS=f'--require "{SOURCE / "offline.cjs"}"',
        )
        try:
            for path in ("/", "/about"):  # Each is compiled when it is first asked for.
                urlopen(self.origin + path, timeout=START_SECONDS).close()
        except BaseException:
            self.close()
            raise

    def close(self):
        super().close()
        shutil.rmtree(self.root / "node_modules", ignore_errors=True)


def _link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
