"""Refs. A probe numbers its own elements and holds them weakly; here those numbers get names unique to the daemon."""

from dataclasses import dataclass, field
from itertools import count
from typing import Concatenate

from msgspec import Struct

from ...cdp.connection import Detached, Rejected
from ...model.errors import Code, ReticleError
from ...model.page.query import Element
from ...model.page.query import is_ref as is_ref
from ...page.bridge import Bridge, Handle, P, PageCall, R
from ..frame import Document, Frame
from ..tab import Tab
from .probe import probe_of

ELEMENT = PageCall[[int], Handle | None]("element")
EXISTS = PageCall[[int], bool | None]("exists")
_numbers = count(1)


class Summary(Struct):
    """An `Element` as the probe describes it, with its id in place of a ref."""

    id: int
    role: str
    name: str
    visible: bool
    states: list[str]
    value: str | None = None
    attrs: dict[str, str | None] | None = None
    source: str | None = None


@dataclass
class _Refs:
    by_id: dict[int, str] = field(default_factory=dict)
    ids: dict[str, int] = field(default_factory=dict)


def stale(ref: str) -> ReticleError:
    return ReticleError(
        Code.STALE_REF,
        f"The ref {ref:.40} is stale: its element is not on this session's page.",
        "Get a fresh ref from reticle_look, or name the element by a `target` query.",
    )


@dataclass(frozen=True)
class Located:
    """An element, and the document that holds it."""

    frame: Frame
    document: Document
    id: int

    @property
    def ref(self) -> str:
        refs = self.document.state(_Refs)
        if self.id not in refs.by_id:
            ref = refs.by_id[self.id] = f"e{next(_numbers)}"
            refs.ids[ref] = self.id
        return refs.by_id[self.id]

    async def probe(self) -> Bridge:
        return await probe_of(self.document)

    async def call(self, function: PageCall[Concatenate[int, P], R | None], *args: P.args, **kwargs: P.kwargs) -> R:
        """Call an `onElement` function of the probe. It gives null only if the element is gone."""
        try:
            result = await function(await self.probe(), self.id, *args, **kwargs)
        except (Rejected, Detached) as error:
            if isinstance(error, Detached) and self.frame.parent is None:
                raise
            raise stale(self.ref) from None
        if result is None:
            raise stale(self.ref)
        return result

    async def handle(self) -> Handle:
        """The element in the probe's world. The caller releases it."""
        return await self.call(ELEMENT)


def lookup(tab: Tab, ref: str) -> Located | None:
    """Where the ref was given out, without asking the page whether its element is still there."""
    for frame in tab.frames.values():
        if frame.allowed and frame.document and (known := frame.document.state(_Refs).ids.get(ref)):
            return Located(frame, frame.document, known)
    return None


def require(tab: Tab, ref: str) -> Located:
    """Like `lookup`, but a ref that this page never gave out is refused."""
    if located := lookup(tab, ref):
        return located
    raise stale(ref)


async def locate(tab: Tab, ref: str) -> Located:
    await tab.documents()
    located = require(tab, ref)
    await located.call(EXISTS)
    return located


def element_from(frame: Frame, document: Document, one: Summary) -> Element:
    ref = Located(frame, document, one.id).ref
    return Element(ref, one.role, one.name, one.visible, one.states, one.value, one.attrs, one.source)
