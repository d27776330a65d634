"""The apps of tests/frameworks/, served by Vite from a copy that a test may edit."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

from .waiting import eventually, free_port

SOURCE = Path(__file__).parent.parent / "frameworks"
START_SECONDS = 120


class Vite:
    """`older` swaps in React 18 and Zustand 4. `built` serves a production build, with its maps."""

    def __init__(self, root, *, older=False, built=False):
        assert (SOURCE / "node_modules").is_dir(), "Run `make test`, or `npm install` in tests/frameworks."
        self.root, self.built, port = root, built, free_port()
        self.origin = f"http://127.0.0.1:{port}"
        shutil.copytree(SOURCE, root, ignore=shutil.ignore_patterns("node_modules", "react18"), dirs_exist_ok=True)
        (root / "node_modules").symlink_to(SOURCE / "node_modules", target_is_directory=True)
        options = ["--configLoader", "native", "--logLevel", "error", *(["--mode", "react18"] if older else [])]
        vite = ["node", SOURCE / "node_modules/vite/bin/vite.js"]
        environment = os.environ | {"NODE_ENV": "production" if built else "development"}
        if built:
            subprocess.run([*vite, "build", *options], cwd=root, env=environment, check=True, timeout=START_SECONDS)
        serve = ["preview" if built else "dev", "--host", "127.0.0.1", "--port", str(port), "--strictPort"]
        self._process = subprocess.Popen([*vite, *serve, *options], cwd=root, env=environment, stdin=subprocess.PIPE)

        def ready():
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                # Until its libraries are bundled, Vite may reload the page.
                return built or any(root.glob(".vite/node_modules/deps/_metadata.json"))

        try:
            eventually(ready, "Vite", START_SECONDS)
        except BaseException:
            self.close()
            raise

    def line(self, file, holding):
        """`file:line` of the first line that holds the text."""
        lines = (self.root / file).read_text().splitlines()
        return f"{file}:{next(number for number, line in enumerate(lines, 1) if holding in line)}"

    def close(self):
        self._process.terminate()
        self._process.communicate()
