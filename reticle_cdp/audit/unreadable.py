"""Text can hardly be told from what is behind it."""

from collections.abc import Hashable

from ..claims.values import show
from ..model.proof.findings import FindingKind
from .sighting import Sighting

LEAST_CONTRAST = 1.5
# Down to this opacity, a text has been dimmed to show that it does not apply, as the days of another month are.
LEAST_DIMMING = 0.25
MOST_BACKGROUNDS = 64
Colour = tuple[float, float, float, float]
"""Red, green and blue up to 255, and alpha up to 1."""


class Unreadable(Sighting):
    kind = FindingKind.UNREADABLE

    text: str
    ink: Colour
    fade: float
    """Its opacity."""
    layers: list[list[Colour]]
    """From the top down to an opaque one. A gradient has a colour for each stop."""
    is_disabled: bool
    has_effects: bool
    """A shadow, a filter or a pseudo-element may set it off."""

    def fault(self) -> str | None:
        grounds = set(self.layers[-1])
        for layer in reversed(self.layers[:-1]):
            grounds = {over(stop, ground) for stop in layer for ground in grounds}
            if len(grounds) > MOST_BACKGROUNDS:
                return None
        ink = self.ink if self.fade >= LEAST_DIMMING else (*self.ink[:3], self.ink[3] * self.fade)
        # We do not know which part of a gradient is behind the text, so it has the benefit of the best.
        ratio, ground = max((contrast(over(ink, ground), ground), ground) for ground in grounds)
        if ratio >= LEAST_CONTRAST or self.is_disabled or self.has_effects:
            return None
        return f"{show(self.text)} has a contrast of {ratio:.2f}: {_hex(over(ink, ground))} on {_hex(ground)}"

    def identity(self) -> Hashable:
        return self.ink, str(self.layers)


def over(colour: Colour, ground: Colour) -> Colour:
    red, green, blue = (
        top * colour[3] + below * (1 - colour[3]) for top, below in zip(colour[:3], ground[:3], strict=True)
    )
    return red, green, blue, 1


def contrast(one: Colour, other: Colour) -> float:
    """As WCAG 2 defines it, from 1 to 21."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Colour) -> float:
    shares = [part / 255 for part in colour[:3]]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _hex(colour: Colour) -> str:
    return "#" + "".join(f"{round(part):02x}" for part in colour[:3])
