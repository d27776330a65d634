"""The person at the panel, who has only what is on the screen, a mouse and a keyboard."""

import base64

from .waiting import eventually

MESSAGE = "Message to the agent"
_KEYS = {"Enter": (13, "\r"), "Tab": (9, ""), "Escape": (27, ""), "Backspace": (8, ""), "R": (82, "")}
_KEYS |= {"ArrowLeft": (37, ""), "ArrowUp": (38, "")}
ALT, CONTROL, SHIFT = 1, 2, 8


class Watcher:
    """Reads the accessibility tree, which reaches into the panel's closed root. `tab` is a `PersonTab`."""

    def __init__(self, tab):
        self.tab = tab

    def _nodes(self):
        return self.tab.send("Accessibility.getFullAXTree")["nodes"]

    def text(self):
        nodes = self._nodes()
        by_id = {node["nodeId"]: node for node in nodes}

        def read(node):
            if not node["ignored"] and node["role"]["value"] == "StaticText":
                return [node["name"]["value"]]
            return [text for child in node.get("childIds", ()) if child in by_id for text in read(by_id[child])]

        return " ".join(" ".join(read(nodes[0])).split())

    def sees(self, text):
        try:
            eventually(lambda: text in self.text(), repr(text), 20)
        except AssertionError as error:
            raise AssertionError(f"{error}; the screen says {self.text()!r}") from None

    def stops_seeing(self, text):
        eventually(lambda: text not in self.text(), f"{text!r} to go", 30)

    def control(self, role, name):
        shown = (node for node in self._nodes() if not node["ignored"])
        return next((n for n in shown if (n["role"]["value"], n.get("name", {}).get("value")) == (role, name)), None)

    def focused(self):
        """The name of the control that has the focus."""
        nodes = [n for n in self._nodes() if any(p["name"] == "focused" for p in n.get("properties", ()))]
        return nodes[-1]["name"]["value"] if nodes else None

    def box(self, role, name):
        """Left, top, right and bottom."""

        def quads():
            node = self.control(role, name)
            return node and self.tab.send("DOM.getContentQuads", backendNodeId=node["backendDOMNodeId"])["quads"]

        quad = eventually(quads, f"{role} {name!r}", 20)[0]
        return quad[0], quad[1], quad[4], quad[5]

    def press(self, name, role="button"):
        left, top, right, bottom = self.box(role, name)
        self.tab.click_at((left + right) / 2, (top + bottom) / 2)

    def mouse(self, kind, point, count=1):
        held = {"button": "left", "buttons": int(kind != "mouseReleased"), "clickCount": count}
        self.tab.send("Input.dispatchMouseEvent", type=kind, x=point[0], y=point[1], **held)

    def drag(self, start, end):
        for kind, point in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
            self.mouse(kind, point)

    def resize(self, width, height, scale=1):
        size = {"width": width, "height": height, "deviceScaleFactor": scale}
        self.tab.send("Emulation.setDeviceMetricsOverride", mobile=False, **size)
        eventually(lambda: self.tab.evaluate("[innerWidth, innerHeight]") == [width, height], "the window's size")

    def type(self, text):
        for letter in text:
            self.tab.send("Input.dispatchKeyEvent", type="keyDown", key=letter, text=letter)
            self.tab.send("Input.dispatchKeyEvent", type="keyUp", key=letter)

    def key(self, name, modifiers=0):
        number, text = _KEYS[name]
        key = {"key": name, "code": name, "windowsVirtualKeyCode": number, "modifiers": modifiers}
        self.tab.send("Input.dispatchKeyEvent", type="keyDown", text="" if modifiers else text, **key)
        self.tab.send("Input.dispatchKeyEvent", type="keyUp", **key)

    def summon(self):
        self.key("R", ALT | SHIFT)
        self.sees("Esc: back to the page")

    def tab_to(self, name, modifiers=0):
        for _ in range(12):
            self.key("Tab", modifiers)
            if self.focused() == name:
                return
        raise AssertionError(f"Tab never reaches {name}")

    def begin_message(self, text):
        self.press(MESSAGE, "textbox")
        self.type(text)

    def tell(self, text):
        self.begin_message(text)
        self.key("Enter")
        self.sees(f"you: {text}")

    def pause(self):
        self.press("Pause")
        self.sees("PAUSED")

    def note(self, text):
        """Write and send the note for the element that has been picked."""
        self.box("textbox", "What is wrong?")
        self.type(text)
        self.key("Enter", CONTROL)
        self.sees(f": {text}")

    def screenshot(self):
        return base64.b64decode(self.tab.send("Page.captureScreenshot")["data"])


def watch(reticle, person, url):
    """Have the agent open a page, and give the person who then sees its panel."""
    reticle.navigate(url=url)
    watcher = Watcher(person.tab_at(url))
    watcher.box("region", "Reticle")
    return watcher
