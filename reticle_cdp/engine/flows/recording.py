"""Turns the calls that an agent makes into the steps of a flow."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ...browser import dom
from ...browser.dom.anchors import ANCHORS
from ...browser.origins import origin_of
from ...browser.tab import Tab
from ...cdp.connection import CdpError
from ...model.errors import Code, ReticleError
from ...model.page.query import Query
from ...model.proof.verdicts import Verified
from ...model.support.hosts import path_of
from ...model.wire import Json
from ...predicates import Predicate
from ...verdict.questions import earliest_cursor
from ...workspace.formats import flow as flows
from ...workspace.formats.anchors import Source, anchor_for
from ...workspace.formats.flow import PLACEHOLDER
from ..arguments import ActAndWaitArgs, ActArgs, NavigateArgs, Navigated, NowArgs
from ..call import Call, CallRecord, Observer, Services
from ..proving.proof import ActionRecord, Anchoring, Proof
from .secrets import TYPED, anchor_to_save, claim_to_save, holds_secret, query_to_save, url_to_save

MOST_RECORDINGS = 50
_DEFAULT_TIMEOUTS = (0, 4000, 8000)
_REF_FIELDS = ("scope", "target")


@dataclass(eq=False)
class Recording:
    name: str
    client: str
    tab: Tab | None = None
    active: bool = True
    start_url: str | None = None
    intent: str | None = None
    steps: list[Json] = field(default_factory=list)
    cursors: list[int] = field(default_factory=list)
    """Where each step's window opened."""
    selectors: dict[str, str] = field(default_factory=dict)
    """CSS for the refs that its claims name."""
    typed: set[str] = field(default_factory=set)
    warnings: dict[str, None] = field(default_factory=dict)

    def follow(self, tab: Tab) -> None:
        self.tab = tab
        tab.state(Anchoring).wanted_by.add(self)

    def stop(self) -> None:
        self.active = False
        if self.tab:
            self.tab.state(Anchoring).wanted_by.discard(self)

    def warn(self, warning: str) -> None:
        self.warnings[warning] = None


class _Recordings(dict[tuple[Path, str], Recording]):
    """By project and name."""


class StaleRef(Exception):
    """A claim names a ref whose element was gone before a selector could be found for it."""


def start(call: Call, name: str) -> Recording:
    """Starting a name again begins it afresh."""
    held = call.services.state(_Recordings)
    if old := held.pop((call.workspace.root, name), None):
        old.stop()
    if len(held) >= MOST_RECORDINGS:
        held.pop(min(held, key=lambda key: held[key].active)).stop()
    recording = held[call.workspace.root, name] = Recording(name, call.caller.client)
    if call.session:
        recording.follow(call.session)
    return recording


def find(call: Call, name: str | None) -> Recording:
    """With no name, the caller's latest."""
    held = {key[1]: one for key, one in call.services.state(_Recordings).items() if key[0] == call.workspace.root}
    own = [one for one in held.values() if one.client == call.caller.client]
    if found := held.get(name) if name else next(reversed([one for one in own if one.active] or own), None):
        return found
    error = f"There is no recording{f' {name!r:.80}' if name else ''}."
    raise ReticleError(
        Code.NOT_FOUND,
        error + (f" There are: {', '.join(list(held)[-10:])}." if held else ""),
        'Begin with reticle_record {action: "start", recordingName}; to save under another name, give recordingName.',
    )


async def learn_selectors(recording: Recording, tab: Tab, claim: Any) -> None:
    """A ref does not outlive its page, so find CSS for each ref in a claim's JSON while its element exists."""
    for key, value in claim.items() if isinstance(claim, dict) else enumerate(claim):
        if isinstance(value, dict | list | tuple):
            await learn_selectors(recording, tab, value)
        elif key in _REF_FIELDS and isinstance(value, str) and dom.refs.is_ref(value):
            with suppress(ReticleError, CdpError):
                anchors = await (await dom.locate(tab, value)).call(ANCHORS)
                testid = anchors[0].testid
                by_testid = testid and f"[data-testid={json.dumps(testid, ensure_ascii=False)}]"
                unique = by_testid and (await dom.find(tab, Query(css=by_testid), 1)).count == 1
                recording.selectors[value] = (by_testid if unique else anchors[-1].css) or ""


def lasting_claim(recording: Recording, claim: Predicate, services: Services) -> Any:
    """The claim's JSON with no cursor, ref or secret. Raises `StaleRef`."""

    def lasting(node: Any) -> Any:
        if isinstance(node, list | tuple):
            return list(map(lasting, node))
        if not isinstance(node, dict):
            return node
        kept = {key: value for key, value in node.items() if key != "since"}
        for key, value in kept.items():
            if key in ("predicate", "predicates", "query", "left", "right", "scope") and not isinstance(value, str):
                kept[key] = lasting(value)
            elif key in _REF_FIELDS and dom.refs.is_ref(value):
                if value not in recording.selectors:
                    raise StaleRef
                kept[key] = recording.selectors[value]
        return kept

    return claim_to_save(lasting(msgspec.to_builtins(claim)), services.redactor, recording.typed, recording.warn)


def as_file(recording: Recording, name: str, success: Json | None, services: Services) -> Json:
    """The fields that a recording decides."""
    start_url = recording.start_url or (recording.tab.url if recording.tab else "/")
    written = {
        "version": 2,
        "name": name,
        "createdAt": time.time_ns() // 1_000_000,
        "startPath": url_to_save(path_of(start_url), services.redactor),
        "intent": recording.intent,
        "steps": recording.steps,
        "success": success,
    }
    return {key: value for key, value in written.items() if value is not None}


class Recorder(Observer):
    def _following(self, record: CallRecord) -> list[Recording]:
        tab, call = record.call.session, record.call
        if tab is None or not tab.listed or not isinstance(record.args, ActArgs | NowArgs | NavigateArgs):
            return []
        active = [one for one in self.services.state(_Recordings).values() if one.active]
        for recording in [one for one in active if one.client == call.caller.client and one.tab is not tab]:
            if recording.tab is None or (recording.tab.closed and not recording.steps):
                recording.follow(tab)
            elif isinstance(record.args, ActArgs):
                recording.warn("Actions in other tabs were left out: a flow runs in one tab.")
        return [one for one in active if one.tab is tab]

    async def admit(self, record: CallRecord) -> None:
        args = record.args
        claim = (
            args.until if isinstance(args, ActAndWaitArgs) else args.predicate if isinstance(args, NowArgs) else None
        )
        for recording in self._following(record):
            if claim:
                await learn_selectors(recording, record.call.tab, msgspec.to_builtins(claim))

    def called(self, record: CallRecord) -> None:
        if record.error or record.halted or record.result is None:
            return
        for recording in self._following(record):
            if isinstance(record.args, NavigateArgs):
                self._navigated(recording, record.call.tab, record.args, record.result)
            elif isinstance(record.args, ActArgs | NowArgs) and record.call.proof:
                self._proved(recording, record.call.tab, record.args, record.call.proof)

    def _navigated(self, recording: Recording, tab: Tab, args: NavigateArgs, result: Navigated) -> None:
        url, where = result.url, msgspec.to_builtins(args)
        where.pop("timeout_ms", None)
        if not recording.steps:
            recording.start_url = url
            return
        if "url" in where:
            same_app = origin_of(url) == origin_of(recording.start_url or url)
            where = {"url": url_to_save(path_of(url) if same_app else url, self.services.redactor)}
        _append(recording, {"tool": flows.NAVIGATE, "args": where}, tab.journal.marks[-1].since)

    def _proved(self, recording: Recording, tab: Tab, args: ActArgs | NowArgs, proof: Proof) -> None:
        action, since = proof.action, proof.evidence.since
        # A failed assert was only the agent looking around. An action is recorded whatever its verdict.
        if not (action.effect.dispatched if action else proof.judgement.verified is Verified.YES):
            return
        step: Json = self._action(recording, action) if action else {"tool": flows.ASSERT}
        if proof.predicate:
            try:
                step["expect"] = lasting_claim(recording, proof.predicate, self.services)
            except StaleRef:
                recording.warn("A claim that names a stale ref was left out.")
                if not action:
                    return
        since = earliest_cursor(proof.predicate, since)
        if not action and since < tab.journal.marks[-1].since and recording.steps:
            step["sinceStep"] = next((n for n, at in enumerate(recording.cursors) if at >= since), len(recording.steps))
        if args.timeout_ms not in _DEFAULT_TIMEOUTS:
            step["timeoutMs"] = args.timeout_ms
        if isinstance(args, ActAndWaitArgs) and args.durable:
            step["durable"] = True
        if action and action.element and action.element.source:
            step["source"] = msgspec.to_builtins(Source.parse(action.element.source))
        if isinstance(args, ActAndWaitArgs) and args.intent:
            recording.intent = self.services.redactor.text(args.intent)
        recording.start_url = recording.start_url or (action.url if action else tab.url)
        _append(recording, step, proof.evidence.since)

    def _action(self, recording: Recording, action: ActionRecord) -> Json:
        gesture = action.gesture
        args: Json = msgspec.to_builtins(gesture.args) or {}
        if args.pop("confirmDangerous", False):
            recording.warn("Consent is not saved: a step that needed confirmDangerous needs it at replay too.")
        if action.drop_anchor:
            args.pop("toRef", None)
            args["target"] = msgspec.to_builtins(action.drop_anchor)
        if "target" in args:
            args["target"] = query_to_save(args["target"], self.services.redactor)
        for key in args.keys() & TYPED:
            text = str(args[key])
            typed_in = action.secret and key in ("value", "text") and (not gesture.kind.names_key or len(text) == 1)
            if text and (typed_in or holds_secret(text, self.services.redactor)):
                recording.typed.add(text)
                args[key] = PLACEHOLDER
        anchor = action.anchor and anchor_to_save(anchor_for(action.anchor), self.services.redactor)
        step = {"tool": flows.ACT, "anchor": anchor, "action": str(gesture.action), "args": args}
        return {key: value for key, value in step.items() if value}


def _append(recording: Recording, step: Json, cursor: int) -> None:
    if len(recording.steps) >= flows.MOST_STEPS:
        recording.warn(f"Only the first {flows.MOST_STEPS} steps were kept.")
        return
    recording.steps.append(step)
    recording.cursors.append(cursor)
