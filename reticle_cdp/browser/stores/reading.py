"""What the stores, or one component, hold now."""

from ...model.wire import Json
from ...page.bridge import Bridge, Handle, PageCall
from ..development.frameworks import stores_bundle
from ..dom.refs import Located
from ..frame import Document
from ..tab import Tab
from ..utility import call_on_node, node_of
from .answers import Answers, narrowed
from .frames import Reply, ask_frames, question_for

SHOWN_CHARACTERS = 12_000


class _Read(Reply):
    answers: Answers


_READ_STORES = PageCall[[Json, int, int], _Read]("readStores")
_READ_COMPONENT = PageCall[[Handle, str, int, int], _Read]("readComponent")


async def read_stores(tab: Tab, store: str | None = None, path: str = "", depth: int = 0) -> tuple[list[str], Answers]:
    """The names of all stores, and the answers of those that `store` may mean."""

    async def ask(document: Document, bridge: Bridge, index: int) -> _Read:
        return await _READ_STORES(bridge, question_for(index, store, path), depth, SHOWN_CHARACTERS)

    replies = (await ask_frames(tab, ask, everywhere=True)).items()
    answers = {name + suffix: one for suffix, reply in replies for name, one in reply.answers.items()}
    return [name + suffix for suffix, reply in replies for name in reply.names], narrowed(answers, store)


async def read_component(element: Located, path: str, depth: int) -> tuple[list[str], Answers]:
    bridge = await stores_bundle(element.document)
    reply = await call_on_node(bridge, await node_of(element), _READ_COMPONENT, path, depth, SHOWN_CHARACTERS)
    return reply.names, reply.answers
