"""Short labels for routes, controls and actions."""

from urllib.parse import urlsplit

import msgspec

from ...actions.core.registry import Gesture
from ...model.page.query import Element
from ...model.support.printing import clip


def route_of(url: str) -> str:
    """The path, and the fragment if the app routes by it. A query string is state, and often a secret."""
    parts = urlsplit(url)
    routed = parts.fragment.startswith(("/", "!/"))
    return ((parts.path or "/") + ("#" + parts.fragment.partition("?")[0] if routed else ""))[:200]


def control_name(role: str, name: str) -> str:
    return f'{role} "{clip(name, 80)}"' if name else role


def describe_action(gesture: Gesture, element: Element | None) -> str:
    """It leaves out what was typed, which may be a secret."""
    target = clip(msgspec.json.encode(gesture.target).decode(), 120) if gesture.target else gesture.ref
    return f"{gesture.action} {control_name(element.role, element.name) if element else target or ''}".strip()
