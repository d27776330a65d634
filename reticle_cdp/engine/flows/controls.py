"""The controls on a page, and which of them a lost anchor may have become."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

from ...browser.dom.anchors import anchor_of
from ...browser.dom.frames import HIDDEN, Scope, sweep
from ...browser.dom.refs import Located
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.flows.anchors import ElementAnchor, anchor_for, label_of, query_for
from ...model.page.actions import Action

MOST_CONTROLS = 1000
MOST_CANDIDATES = 3
LEAST_LIKENESS = 0.55
FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "slider", "listbox"})
TOGGLES = frozenset({"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"})
_CONTAINERS = ("dialog", "alertdialog", "alert", "iframe")
_ROLES_FOR = {
    **dict.fromkeys((Action.FILL, Action.TYPE, Action.CLEAR, Action.SELECT), FIELDS),
    **dict.fromkeys((Action.CHECK, Action.UNCHECK), TOGGLES),
}


@dataclass(frozen=True)
class Control:
    located: Located
    role: str
    name: str
    testid: str
    states: list[str]

    def __str__(self) -> str:
        return f"{self.role} {json.dumps(self.name, ensure_ascii=False)}"


async def controls(tab: Tab, scope: str | None = None) -> tuple[list[Control], bool]:
    """The controls, and whether the page has more than were read."""
    swept = await sweep(tab, [Scope.parse(tab, scope)], "outline", True, MOST_CONTROLS, 400 * MOST_CONTROLS)
    if not any(reply.value["scoped"] for reply in swept.require_valid().replies):
        raise ReticleError(Code.NO_MATCH, "The `scope` matches no element.", "Give CSS that matches, or no scope.")
    found = []
    for reply in swept.replies:
        for line in reply.value["lines"] if reply.setting["sight"] != HIDDEN else ():
            if "id" in line and line["role"] not in _CONTAINERS:
                states = line["states"]
                testid = next((state[7:].strip('"') for state in states if state.startswith("testid=")), "")
                located = Located(reply.frame, reply.document, line["id"])
                found.append(Control(located, line["role"], line["name"], testid, states))
    return found, any(reply.value["truncated"] for reply in swept.replies)


async def candidates_for(tab: Tab, lost: ElementAnchor, action: Action | None) -> list[ElementAnchor]:
    """The controls that fit the action and resemble the anchor; or the only one that fits."""
    found: list[ElementAnchor] = []
    with suppress(ReticleError, CdpError):  # A suggestion is a courtesy; the drift stands without it.
        roles = _ROLES_FOR.get(action) if action else None
        present, _ = await controls(tab)
        fitting = [one for one in present if roles is None or one.role in roles]
        role, wanted = query_for(lost).role, label_of(lost)
        scored = [(max(_likeness(wanted, one.name), _likeness(wanted, one.testid)), one) for one in fitting]
        scored.sort(key=lambda pair: (pair[0], pair[1].role == role), reverse=True)
        alike = [one for score, one in scored if score >= LEAST_LIKENESS]
        kin = [one for one in fitting if role in (None, one.role)]
        for control in (alike or (kin if len(kin) == 1 else []))[:MOST_CANDIDATES]:
            found.append(anchor_for(await anchor_of(tab, control.located)))
    return [anchor for anchor in found if anchor != lost]


def _likeness(old: str, new: str) -> float:
    before, after = _words(old), _words(new)
    if not before or not after:
        return 0
    spelling = SequenceMatcher(None, " ".join(before), " ".join(after)).ratio()
    contained = set(before) <= set(after) or set(after) <= set(before)
    return 0.6 + 0.4 * spelling if contained else spelling


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).lower())
