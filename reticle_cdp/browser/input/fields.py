"""Actions on form controls, each followed by reading the control back."""

from ...cdp.connection import CdpError
from ...model.errors import bad_arguments
from ...model.page.actions import Action, Effect
from ..tab import Tab
from .aiming import Spot, not_actionable, stand_down
from .keys import DELETE, chord_for, send_chord
from .mouse import delivered, press, unless_navigating
from .plans import Plan

_FORMATS = {
    "color": "#rrggbb", "date": "YYYY-MM-DD", "datetime-local": "YYYY-MM-DDThh:mm", "month": "YYYY-MM",
    "number": "a number", "range": "a number", "time": "hh:mm", "week": "YYYY-Www",
}  # fmt: skip
_NO_FOCUS = "did not take the focus"


async def read_back(tab: Tab, spot: Spot, expected: str | bool | None, differs: str = "") -> Effect:
    try:
        probe = await spot.located.probe()
        read = await unless_navigating(tab, probe.call("readBack", spot.located.id, expected))
    except CdpError:
        read = None
    if read is None:
        return Effect(dispatched=True)  # The app has replaced the control, or the page.
    return Effect(True, value=read.get("value"), checked=read.get("checked"), note=differs if read["differs"] else None)


async def fill(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    [value] = plan.values
    begun = await spot.located.call("beginFill", value)
    if kind := begun.get("malformed"):
        raise bad_arguments(f"A {kind} input takes {_FORMATS[kind]}.", "Give `args.value` in that form.")
    if begun.get("unfocused"):
        raise not_actionable(spot.element, _NO_FOCUS)
    if not begun["done"]:
        session = tab.session
        await delivered([session.send("Input.insertText", {"text": value})] if value else send_chord(session, DELETE))
    return await read_back(
        tab, spot, value, "The field does not hold the value as given: it has limited or reformatted it."
    )


async def type_text(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    [text] = plan.values
    if not await spot.located.call("beginTyping"):
        raise not_actionable(spot.element, _NO_FOCUS)
    for character in text.replace("\r\n", "\n"):
        # As a key, a tab would leave the field; and a key event cannot carry every character.
        if character == "\t" or ord(character) > 0xFFFF:
            await delivered([tab.session.send("Input.insertText", {"text": character})])
        else:
            await delivered(send_chord(tab.session, chord_for(character)))
    effect = await read_back(tab, spot, None)
    whole = isinstance(effect.value, str) and not spot.secret and not effect.value.endswith("…")
    if whole and "\n" not in text and not effect.value.rstrip().endswith(text.rstrip()):
        effect.note = "The field does not end with the text as typed: it has limited or reformatted it."
    return effect


async def select(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    chosen = await spot.located.call("chooseOptions", plan.values)
    if problem := chosen.get("problem"):
        raise not_actionable(spot.element, problem)
    return await read_back(tab, spot, chosen["expected"], "The app changed the selection again.")


async def toggle(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    wanted = plan.action is Action.CHECK
    word = "checked" if wanted else "unchecked"
    if spot.checked is wanted:
        await stand_down(spot.located)
        return Effect(dispatched=True, checked=wanted, note=f"It was already {word}, so it was not pressed.")
    if not wanted and spot.element.role in ("radio", "menuitemradio"):
        await stand_down(spot.located)
        raise not_actionable(spot.element, "cannot be unchecked; check another in its group")
    await press(tab, plan, spot)
    # A box that was partly checked may pass through the other state first.
    if spot.checked is None and (await read_back(tab, spot, None)).checked is (not wanted):
        await press(tab, plan, spot)
    return await read_back(tab, spot, wanted, f"It was pressed, but is still not {word}.")


async def submit(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    result = await spot.located.call("submit")
    if problem := result.get("problem"):
        raise not_actionable(spot.element, problem)
    return Effect(dispatched=True, note=result.get("note"))


async def focus(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    if not await spot.located.call("focus"):
        raise not_actionable(spot.element, _NO_FOCUS)
    return Effect(dispatched=True)


async def blur(tab: Tab, plan: Plan, spot: Spot) -> Effect:
    return Effect(dispatched=True, note=None if await spot.located.call("blur") else "It did not have the focus.")
