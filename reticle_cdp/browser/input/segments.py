"""Fills a date or time field that is made of one spin button for each part."""

import re
from dataclasses import replace

from msgspec import Struct

from ...model.errors import bad_arguments
from ...page.bridge import PageCall
from ..tab import Tab
from .aiming import Spot, not_actionable
from .fields import FOCUS, NO_FOCUS
from .keys import parse_chord
from .pacing import KEY, catch_up, press, type_text

_PART = re.compile(r"\d+|[^\W\d_]+")
_ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:[T ]|$)")
_BACKSPACE = parse_chord("Backspace", 0)
LONGEST_MONTH = 31


class Segment(Struct):
    id: int
    name: str
    text: str
    now: int | None = None
    most: int | None = None
    fixed: bool = False

    @property
    def is_day(self) -> bool:
        """Its highest value is that of the month which the field holds for now."""
        return 28 <= (self.most or 0) <= LONGEST_MONTH

    def shows(self, part: str) -> bool:
        if part.isdecimal():
            return int(part) == (int(self.text) if self.text.isdecimal() else self.now)
        return self.text.casefold() == part.casefold() if part else self.now is None and not self.text.isdecimal()


class _Field(Struct):
    segments: list[Segment]
    shown: str


_READ = PageCall[[int], _Field | None]("readSegments")


def parts_for(value: str, segments: list[Segment], shown: str) -> list[str]:
    """What to type into each segment. An ISO date is put in the field's own order, where its limits tell that."""
    parts = _PART.findall(value) if value.strip() else [""] * len(segments)
    if iso := _ISO_DATE.match(value):
        units = [
            1 if (one.most or 0) > 999 else 3 if one.is_day else 2 if one.most == 12 else 0 for one in segments[:3]
        ]
        if sorted(units) == [1, 2, 3]:
            parts = [*(iso[unit] for unit in units), *_PART.findall(value[iso.end() :])]
    fits = len(parts) == len(segments) and all(
        not part.isdecimal() or one.most is None or int(part[:9]) <= (LONGEST_MONTH if one.is_day else one.most)
        for part, one in zip(parts, segments, strict=True)
    )
    if not fits:
        names = ", ".join(one.name for one in segments)
        raise bad_arguments(f"The field has the parts {names}, and reads {shown}.", "Give `args.value` in that form.")
    return parts


async def fill_segments(tab: Tab, spot: Spot, value: str) -> bool:
    """Whether the field then shows the value."""
    field, document = await spot.located.call(_READ), spot.located.document
    # A target that is one segment takes one part by itself.
    alone = [n for n, one in enumerate(field.segments) if one.id == spot.located.id and len(_PART.findall(value)) < 2]
    places = alone or range(len(field.segments))
    wanted = dict(zip(places, parts_for(value, [field.segments[n] for n in places], field.shown), strict=True))
    if any(field.segments[place].fixed and not field.segments[place].shows(part) for place, part in wanted.items()):
        raise not_actionable(spot.element, "is read-only")
    # The month that is still there may refuse a day, so a second round types what the first did not get in.
    for place, part in [*wanted.items()] * 2:
        if (segment := field.segments[place]).shows(part):
            continue
        if not await replace(spot.located, id=segment.id).call(FOCUS):
            raise not_actionable(spot.element, NO_FOCUS)
        await catch_up(tab, document, KEY)
        # A word is complete as soon as its first letters tell it, and the focus then moves on.
        for keys in [part] if part.isdecimal() else part or [""] * len(segment.text):
            await (type_text(tab, document, keys) if keys else press(tab, document, _BACKSPACE))
            await catch_up(tab, document, KEY)
            field = await spot.located.call(_READ)
            if len(field.segments) <= max(places) or field.segments[place].shows(part):
                break
        if len(field.segments) <= max(places):
            return False
    return all(field.segments[place].shows(part) for place, part in wanted.items())
