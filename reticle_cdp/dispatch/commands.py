"""A short command's call: the tool, its arguments, and the control that a bare word names."""

from contextlib import suppress

from ..browser import dom
from ..cdp.connection import CdpError
from ..engine.call import Services
from ..model.errors import ReticleError
from ..model.page.query import Element, Query
from ..model.wire import Json, decode

MOST_COMPARED = 50
_CONTROLS = {
    "button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "option",
    "treeitem", "textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider",
}  # fmt: skip


async def target_called(words: str, args: Json, services: Services, client: str) -> Json:
    """A label is nearly always its field's name too. Where `aria-label` says otherwise, the label still finds it."""
    clients, session_id = services.clients, args.get("sessionId")
    targets: list[Json] = [{field: words, **args.get("target", {})} for field in ("name", "label", "placeholder")]
    # Whatever goes wrong here goes wrong in the call too, which reports it.
    with suppress(ReticleError, CdpError):
        tab = clients.named(client, session_id) if isinstance(session_id, str) else clients.implied(client)
        tab.require_present()
        for target in targets:
            found = await dom.find(tab, decode(target, Query), MOST_COMPARED)
            if found.count:
                return target | (_role_meant(found.elements) if 1 < found.count <= MOST_COMPARED else {})
        # The tree calls a clickable `div` by its text. A part of a longer text is never taken for that.
        by_text = {"text": words, **args.get("target", {})}
        holders = (await dom.find(tab, decode(by_text, Query), MOST_COMPARED)).elements
        if any(holder.visible and holder.name == words for holder in holders):
            return by_text
    return targets[0]


def _role_meant(namesakes: list[Element]) -> Json:
    """A cell has the name of the button in it, and a heading often that of the button below it."""
    roles = {element.role for element in namesakes if element.visible}
    controls = roles & _CONTROLS
    return {"role": controls.pop()} if len(controls) == 1 and len(roles) > 1 else {}
