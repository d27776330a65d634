"""The person at the browser: a second CDP client, on pychrome, that shares no code with the product."""

import socket
import warnings
from contextlib import suppress

import pychrome

from .waiting import eventually

TIMEOUT = 20


class _Channel:
    def __init__(self, url):
        self._tab = pychrome.Tab(webSocketDebuggerUrl=url)
        self._tab.start()

    def send(self, method, **params):
        """Raises `pychrome.CallMethodException` if the browser refuses."""
        with warnings.catch_warnings(action="ignore"):
            return self._tab.call_method(method, _timeout=TIMEOUT, **params)

    def on(self, event, listener):
        """Call `listener(**params)` on another thread at each `event`."""
        self._tab.set_listener(event, listener)

    def hang_up(self):
        # Tab.stop() waits a second for its own reader, which then fails on the closing frame.
        self._tab._stopped.set()
        if connection := self._tab._ws.sock:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self._tab._recv_th.join()
        self._tab._ws.shutdown()


class PersonTab(_Channel):
    def __init__(self, person, target):
        super().__init__(f"ws://127.0.0.1:{person.chromium.port}/devtools/page/{target}")
        self._person, self.target = person, target

    def evaluate(self, expression):
        reply = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")

    def goto(self, url):
        """Navigate, and wait for the load."""
        self.send("Page.navigate", url=url)

        def loaded():
            with suppress(pychrome.CallMethodException):  # The document is being replaced.
                return self.evaluate("document.readyState") == "complete"

        eventually(loaded, f"{url} to load")

    def click_at(self, x, y):
        self.send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ("mousePressed", "mouseReleased"):
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, selector):
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        self.click_at(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def close(self):
        self.hang_up()
        self._person.close_tab(self.target)


class Person(_Channel):
    """`send` goes to the browser; `open` and `tab_at` give tabs with a `send` and `evaluate` of their own."""

    tab_class = PersonTab

    def __init__(self, chromium):
        super().__init__(chromium.ws)
        self.chromium, self._held = chromium, []
        self._spare = eventually(self.tabs, "the first tab")[0]["targetId"]

    def tabs(self):
        """The `TargetInfo` of each tab, read without attaching."""
        return [info for info in self.send("Target.getTargets")["targetInfos"] if info["type"] == "page"]

    def open(self, url, **options):
        """Open a tab and wait for its load. `options` go to `Target.createTarget`."""
        tab = self.attach(self.send("Target.createTarget", url="about:blank", **options)["targetId"])
        tab.goto(url)
        return tab

    def attach(self, target):
        self._held.append(self.tab_class(self, target))
        return self._held[-1]

    def tab_at(self, prefix):
        """Wait for a tab whose URL starts with `prefix`."""
        matches = eventually(
            lambda: [tab for tab in self.tabs() if tab["url"].startswith(prefix)], f"a tab at {prefix}"
        )
        return self.attach(matches[0]["targetId"])

    def close_tab(self, target):
        with suppress(pychrome.CallMethodException):  # It is closing already.
            self.send("Target.closeTarget", targetId=target)
        eventually(lambda: all(tab["targetId"] != target for tab in self.tabs()), "the tab to close")

    def tidy(self):
        """Leave one blank tab, and no contexts or cookies. Storage is by origin, and no `Site` reuses a port."""
        self._release_tabs()
        for context in self.send("Target.getBrowserContexts")["browserContextIds"]:
            with suppress(pychrome.CallMethodException):  # It went with its owner.
                self.send("Target.disposeBrowserContext", browserContextId=context)
        if not any((tab["targetId"], tab["url"]) == (self._spare, "about:blank") for tab in self.tabs()):
            self._spare = self.send("Target.createTarget", url="about:blank")["targetId"]

        def only_the_spare():
            others = [tab["targetId"] for tab in self.tabs() if tab["targetId"] != self._spare]
            for target in others:
                with suppress(pychrome.CallMethodException):
                    self.send("Target.closeTarget", targetId=target)
            return not others

        eventually(only_the_spare, "the test's tabs to close", 20)
        self.send("Storage.clearCookies")

    def close(self):
        self._release_tabs()
        self.hang_up()

    def _release_tabs(self):
        while self._held:
            self._held.pop().hang_up()
