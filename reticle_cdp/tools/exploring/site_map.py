"""The screens of one app, their controls, and which control leads where."""

import re
from collections import deque
from dataclasses import dataclass, field

from ...model.page.query import Query
from ...model.support.recent import Recent
from ...model.wire import Wire
from .labels import control_name

MOST_SCREENS, MOST_CONTROLS = 200, 200
_RECORD_ID = re.compile(r"(?<=/)(?:\d+|(?=[a-f-]*\d)[0-9a-f-]{16,})(?=[/#]|$)", re.IGNORECASE)


def screen_of(route: str) -> str:
    """`/orders/7` and `/orders/8` are one screen."""
    return _RECORD_ID.sub(":id", route).rstrip("/") or "/"


class Move(Wire, kw_only=True):
    """One step of a path. `action` and `target` are as reticle_act takes them."""

    at: str
    action: str
    target: Query
    to: str


@dataclass
class Control:
    pressed: bool = False
    proved: bool = False
    move: Move | None = None


@dataclass
class Screen:
    route: str
    """As it was last seen."""
    looked_at: bool = False
    controls: Recent[str, Control] = field(default_factory=lambda: Recent(MOST_CONTROLS))

    def control(self, role: str, name: str) -> Control:
        return self.controls.touch(control_name(role, name), Control)


@dataclass
class SiteMap:
    screens: Recent[str, Screen] = field(default_factory=lambda: Recent(MOST_SCREENS))

    def visit(self, route: str) -> Screen:
        screen = self.screens.touch(screen_of(route), lambda: Screen(route))
        screen.route = route
        return screen

    def path(self, start: str, goal: str) -> list[Move] | None:
        """The fewest moves that have been seen to lead there."""
        start, goal = screen_of(start), screen_of(goal)
        paths: dict[str, list[Move]] = {start: []} if start in self.screens else {}
        queue = deque(paths)
        while queue and goal not in paths:
            screen = queue.popleft()
            for control in self.screens[screen].controls.values():
                if control.move and (there := screen_of(control.move.to)) not in paths and there in self.screens:
                    paths[there] = [*paths[screen], control.move]
                    queue.append(there)
        return paths.get(goal)
