"""Runs `page/js/audit` in each frame. It is sent for each audit, so a page that is not audited never has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from ...audit import SIGHTINGS
from ...audit.sighting import Sighting
from ...audit.wcag import Violation
from ...devtools import Runtime
from ...model.errors import Code, ReticleError
from ...model.proof.findings import FindingKind
from ...model.wire import Json
from ...page.bridge import Bridge, Handle, P, PageCall, R, ScriptError
from ...page.bundles import bundle
from ..frame import Document
from ..tab import Tab
from .frames import VISIBLE, InFrame, Reply, Scope, sweep
from .probe import probe_of
from .refs import Located

AUDIT_SECONDS = 30.0
AXE_SECONDS = 45.0


class AuditCall(PageCall[P, R]):
    """A function that the audit adds to the probe's `api`."""

    async def within(self, seconds: float, bridge: Bridge, /, *args: P.args, **kwargs: P.kwargs) -> R:
        audit = await Bridge.returned_by(bridge.session, bridge.context_id, bundle("audit"), Handle(bridge.object_id))
        audit.release(Handle(audit.object_id))
        return await super().within(max(seconds, AUDIT_SECONDS), bridge, *args, **kwargs)


class _Tally(msgspec.Struct):
    seen: list[Json]
    cut: bool


class _Survey(InFrame):
    scoped: bool = False
    blank: bool = False
    sightings: dict[FindingKind, _Tally] = msgspec.field(default_factory=dict)


_AUDIT = AuditCall[[Json, list[FindingKind]], _Survey]("audit")
_WCAG = AuditCall[[Json], list[Violation]]("wcag")
IS_IN_FLUX = AuditCall[[], bool]("isInFlux")
SWAP_SCROLL = AuditCall[[list[float] | None], list[float]]("swapScroll")


@dataclass(frozen=True)
class Seen:
    sighting: Sighting
    element: Located


@dataclass(frozen=True)
class Survey:
    seen: list[Seen]
    scoped: bool
    """The scope matches something."""
    gaps: list[str]
    """Why a fault may have been missed."""
    frames: Sequence[Reply[Any]]


async def survey(tab: Tab, scope: Scope, kinds: list[FindingKind]) -> Survey:
    swept = (await sweep(tab, [scope], _AUDIT, kinds)).require_valid()
    seen, gaps = [], []
    for reply in swept.replies:
        for kind, tally in reply.value.sightings.items():
            seen += [_seen(reply, _decoded(facts, SIGHTINGS[kind])) for facts in tally.seen]
            gaps += [f"the page has too many suspects of the kind {kind}; give a `scope`"] * tally.cut
    gaps += ["the page is blank"] * (scope == Scope() and swept.replies[0].value.blank)
    # A frame that is not allowed is not the app's, and no more its author's to mend than a third party's request.
    missed = [one for one in swept.unread if one.frame.allowed and one.setting["sight"] == VISIBLE]
    gaps += ["one of the app's frames did not answer"] * any(one.setting["scopes"][0] is None for one in missed)
    return Survey(seen, any(reply.value.scoped for reply in swept.replies), gaps, swept.replies)


async def violations(frames: Sequence[Reply[Any]], axe: str) -> list[Seen]:
    """`axe` is the source of axe-core. It is run in the probe's world, where the app cannot see it."""
    found = []
    for reply in frames:
        if reply.setting["sight"] == VISIBLE:
            probe = await _with_axe(reply.document, axe)
            found += [_seen(reply, one) for one in await _WCAG.within(AXE_SECONDS, probe, reply.setting)]
    return found


async def paints_nothing(tab: Tab, control: Located) -> bool:
    found = await survey(tab, Scope(element=control), [FindingKind.INVISIBLE])
    return any(one.sighting.fault() for one in found.seen)


async def _with_axe(document: Document, source: str) -> Bridge:
    probe = await probe_of(document)
    load = f"function () {{ if (!globalThis.axe?.run) {{\n{source}\n}} return Boolean(globalThis.axe?.run) }}"
    command = Runtime.CallFunctionOn(function_declaration=load, execution_context_id=probe.context_id)
    if (await probe.session.send(command, timeout=AUDIT_SECONDS)).result.value is not True:
        raise ReticleError(Code.BAD_ARGUMENTS, "The project's axe-core does not load.", "Install axe-core again.")
    return probe


def _seen(reply: Reply[Any], sighting: Sighting) -> Seen:
    return Seen(sighting, Located(reply.frame, reply.document, sighting.id))


def _decoded(facts: Json, kind: type[Sighting]) -> Sighting:
    try:
        return msgspec.convert(facts, kind)
    except msgspec.ValidationError as error:
        raise ScriptError(f"the facts for {kind.kind} are not what it declares: {error}") from None
