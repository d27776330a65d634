"""A visible Chromium on an X display of its own, and a person at it with a real mouse and keyboard."""

import os
import subprocess
import tempfile
from contextlib import ExitStack

import pytest

from .person import Person, PersonTab
from .waiting import eventually

WIDTH, HEIGHT = 1280, 900
PATIENCE = 30
# Where the page's corner is on the screen, learnt from where it hears the pointer, since toolbars vary.
_LISTEN = """self.corner = null;
addEventListener('mousemove', self.listener ??= event => {
  const zoom = devicePixelRatio;
  self.corner = [event.screenX - event.clientX * zoom, event.screenY - event.clientY * zoom, zoom];
}, true)"""


class Desktop:
    """Xvfb and a window manager. A Chromium started with `flags` opens on it."""

    def __init__(self):
        with ExitStack() as stack:
            # Xvfb picks a free display, and writes its number once it is ready.
            screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]
            server = _start(stack, ["Xvfb", "-displayfd", "1", *screen], stdout=subprocess.PIPE)
            self.display = f":{int(server.stdout.readline())}"
            self._env = os.environ | {"DISPLAY": self.display}
            home = stack.enter_context(tempfile.TemporaryDirectory())
            _start(
                stack, ["openbox", "--sm-disable"], env=self._env | {"XDG_CONFIG_HOME": home, "XDG_CACHE_HOME": home}
            )
            eventually(lambda: self.ask("get_num_desktops"), "the window manager", PATIENCE)
            self._started = stack.pop_all()
        self.flags = (f"--display={self.display}", "--ozone-platform=x11", "--start-maximized")

    def ask(self, *words):
        """What xdotool prints, or None if it fails."""
        done = subprocess.run(["xdotool", *map(str, words)], env=self._env, capture_output=True, timeout=PATIENCE)
        return None if done.returncode else done.stdout.decode().strip()

    def do(self, *words):
        assert self.ask(*words) is not None, f"xdotool {words} failed"

    def type(self, text):
        """Keys go wherever the desktop's focus is, as a person's do."""
        self.do("type", "--delay", 15, "--", text)

    def keys(self, *chords):
        """Chords by xdotool's names, such as `ctrl+Return`."""
        self.do("key", *chords)

    def active_title(self):
        return self.ask("getactivewindow", "getwindowname") or ""

    def close(self):
        self._started.close()


def _start(stack, command, stdout=subprocess.DEVNULL, **options):
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.DEVNULL, **options
        )
    except FileNotFoundError:
        pytest.skip("A visible browser is tested under X11, with Xvfb, openbox and xdotool.")
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


class DesktopTab(PersonTab):
    """A tab whose `click`, `click_at` and `move_to` use the real mouse."""

    def move_to(self, x, y):
        """Bring the tab to the front, and put the pointer at a point of its viewport."""
        self.send("Page.bringToFront")
        left, top, zoom = self._corner()
        self._person.desktop.do("mousemove", round(left + x * zoom), round(top + y * zoom))

    def click_at(self, x, y, times=1):
        self.move_to(x, y)
        self._person.desktop.do("click", "--repeat", times, "--delay", 60 if times > 1 else 0, 1)

    def press(self, role, name, times=1):
        """Click a control by its accessible name, which reaches into closed shadow roots too."""

        def middle():
            for node in self.send("Accessibility.getFullAXTree")["nodes"]:
                if (node.get("role", {}).get("value"), node.get("name", {}).get("value")) == (role, name):
                    quad = self.send("DOM.getContentQuads", backendNodeId=node["backendDOMNodeId"])["quads"][0]
                    return sum(quad[0::2]) / 4, sum(quad[1::2]) / 4
            return None

        self.send("Page.bringToFront")
        self.click_at(*eventually(middle, f"{role} {name!r}", PATIENCE), times)

    def _corner(self):
        frame = self.send("Page.getFrameTree")["frameTree"]["frame"]["id"]
        world = self.send("Page.createIsolatedWorld", frameId=frame, worldName="desktop")["executionContextId"]

        def run(source):
            return self.send("Runtime.evaluate", expression=source, contextId=world, returnByValue=True)["result"]

        def heard():
            self._person.desktop.do("mousemove", WIDTH // 2 + 3, HEIGHT // 2, "mousemove", WIDTH // 2, HEIGHT // 2)
            return run("self.corner").get("value")

        run(_LISTEN)
        return eventually(heard, "the page to hear the mouse", PATIENCE)


class DesktopPerson(Person):
    """`desktop` has the keyboard, and `chromium` is the visible browser."""

    tab_class = DesktopTab

    def __init__(self, chromium, desktop):
        super().__init__(chromium)
        self.desktop = desktop
        eventually(desktop.active_title, "the browser's window", PATIENCE)
