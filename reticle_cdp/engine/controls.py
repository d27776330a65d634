"""The controls on a page."""

import json
from dataclasses import dataclass

from ..browser.dom.frames import HIDDEN, Scope, sweep
from ..browser.dom.refs import Located
from ..browser.dom.trees import OUTLINE
from ..browser.tab import Tab
from ..model.errors import Code, ReticleError
from ..model.page.query import Query

MOST_CONTROLS = 1000
_CONTAINERS = ("dialog", "alertdialog", "alert", "iframe")


@dataclass(frozen=True)
class Control:
    located: Located
    role: str
    name: str
    testid: str
    states: list[str]

    def __str__(self) -> str:
        return f"{self.role} {json.dumps(self.name, ensure_ascii=False)}"


async def controls(tab: Tab, scope: str | Query | None = None) -> tuple[list[Control], bool]:
    """The controls, and whether the page has more than were read."""
    swept = await sweep(tab, [Scope.parse(tab, scope)], OUTLINE, True, MOST_CONTROLS, 400 * MOST_CONTROLS)
    if not any(reply.value.scoped for reply in swept.require_valid().replies):
        raise ReticleError(Code.NO_MATCH, "The `scope` matches no element.", "Give CSS that matches, or no scope.")
    found = []
    for reply in swept.replies:
        for line in reply.value.lines if reply.setting["sight"] != HIDDEN else ():
            if line.id is not None and line.role not in _CONTAINERS:
                states = line.states
                testid = next((state[7:].strip('"') for state in states if state.startswith("testid=")), "")
                located = Located(reply.frame, reply.document, line.id)
                found.append(Control(located, line.role, line.name, testid, list(states)))
    return found, any(reply.value.truncated for reply in swept.replies)
