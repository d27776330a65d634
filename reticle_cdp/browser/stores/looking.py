"""What the stores, or one component, hold now."""

from dataclasses import dataclass

from ...model.wire import Json
from ...page.bridge import Bridge
from ..development.frameworks import stores_bundle
from ..dom import Located
from ..frame import Document
from ..tab import Tab
from ..worlds import in_main_world
from .answers import Answers
from .asking import ask_frames, name_in_frame

SHOWN_CHARACTERS = 12_000


@dataclass(frozen=True)
class Seen:
    names: list[str]
    answers: Answers


async def look(tab: Tab, store: str | None, path: str, depth: int) -> Seen:
    async def ask(document: Document, bridge: Bridge) -> Json:
        question = {"store": name_in_frame(store, tab, document), "path": path}
        reply: Json = await bridge.call("look", question, depth, SHOWN_CHARACTERS)
        return reply

    replies = await ask_frames(tab, ask, everywhere=True)
    names = [name + suffix for suffix, reply in replies for name in reply["names"]]
    answers = {name + suffix: one for suffix, reply in replies for name, one in reply["answers"].items()}
    return Seen(names, {store: answers[store]} if store and store in answers else answers)


async def look_at_component(element: Located, path: str, depth: int) -> Seen:
    bridge, handle = await stores_bundle(element.document), await in_main_world(element)
    try:
        reply = await bridge.call("lookAtComponent", handle, path, depth, SHOWN_CHARACTERS)
    finally:
        bridge.release(handle)
    return Seen(reply["names"], reply["answers"])


async def store_names(tab: Tab) -> list[str]:
    return (await look(tab, None, "", 0)).names
