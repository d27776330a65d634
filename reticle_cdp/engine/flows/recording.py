"""Turns the calls that an agent makes into the steps of a flow."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from ...browser import dom
from ...browser.browser import Browser
from ...browser.dom.anchors import ANCHORS, Anchored, is_positional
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
from ...workspace.formats.flow import PLACEHOLDER, UNIQUE, describe_anchor
from ..arguments import ActAndWaitArgs, ActArgs, NavigateArgs, Navigated, NowArgs
from ..call import Call, CallRecord, Observer, Services
from ..proving.proof import ActionRecord, Anchoring, Proof
from .popups import Popups
from .secrets import TYPED, anchor_to_save, claim_to_save, holds_secret, query_to_save, url_to_save
from .unique import new_token, swapped

MOST_RECORDINGS = 50
_DEFAULT_TIMEOUTS = (0, 4000, 8000)
_REF_FIELDS = ("scope", "target")


@dataclass(eq=False)
class Part:
    """One person's share of a recording: a tab and its popups."""

    popups: Popups
    start_url: str | None = None
    opened_at: int = 0
    """How many steps there were when its page was loaded."""

    @property
    def tab(self) -> Tab:
        return self.popups.tabs[0]


@dataclass(frozen=True)
class Taken:
    step: Json
    part: Part
    tab: Tab
    cursor: int
    """Where its window opened."""


@dataclass(eq=False)
class Recording:
    name: str
    client: str
    unique: str
    """What `{{unique}}` stands for meanwhile."""
    active: bool = True
    intent: str | None = None
    parts: list[Part] = field(default_factory=list)
    steps: list[Taken] = field(default_factory=list)
    selectors: dict[str, str] = field(default_factory=dict)
    """CSS for the refs that its claims name."""
    typed: set[str] = field(default_factory=set)
    warnings: dict[str, None] = field(default_factory=dict)

    @property
    def tab(self) -> Tab | None:
        """That of its last step."""
        return self.steps[-1].tab if self.steps else self.parts[-1].tab if self.parts else None

    def part_in(self, tab: Tab) -> Part | None:
        return next((part for part in self.parts if tab in part.popups.tabs), None)

    def has_played(self, part: Part) -> bool:
        return any(taken.part is part for taken in self.steps)

    def follow(self, browser: Browser, tab: Tab) -> None:
        self.parts.append(Part(Popups(browser, tab)))

    def stop(self) -> None:
        self.active = False
        for part in self.parts:
            part.popups.close()
            for tab in part.popups.tabs:
                tab.state(Anchoring).wanted_by.pop(self, None)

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
    # Recordings that overlap hold the same calls, and so the same token.
    token = next((one.unique for one in held.values() if one.active and one.client == call.caller.client), new_token())
    recording = held[call.workspace.root, name] = Recording(name, call.caller.client, token)
    if call.session:
        recording.follow(call.services.browser, call.session)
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

    def start_path(part: Part | None) -> str:
        return url_to_save(path_of(part.start_url or part.tab.url) if part else "/", services.redactor)

    cast = list(dict.fromkeys(taken.part for taken in recording.steps)) or recording.parts[-1:]
    names = {part: f"actor-{number}" for number, part in enumerate(cast, 1) if len(cast) > 1}
    written = {
        "version": 2,
        "name": name,
        "createdAt": time.time_ns() // 1_000_000,
        "startPath": start_path(next(iter(cast), None)),
        "actors": {actor: {"startPath": start_path(part)} for part, actor in names.items()} or None,
        "intent": recording.intent,
        "steps": [({"actor": names[taken.part]} if names else {}) | taken.step for taken in recording.steps],
        "success": success,
    }
    return swapped({key: value for key, value in written.items() if value is not None}, recording.unique, UNIQUE)


class Recorder(Observer):
    def _active(self) -> list[Recording]:
        return [one for one in self.services.state(_Recordings).values() if one.active]

    def _following(self, record: CallRecord) -> list[tuple[Recording, Part]]:
        tab, call, active = record.call.session, record.call, self._active()
        if tab is None or not tab.listed or not isinstance(record.args, ActArgs | NowArgs | NavigateArgs):
            return []
        for recording in [one for one in active if one.client == call.caller.client and not one.part_in(tab)]:
            parts = [part for part in recording.parts if not part.tab.closed or recording.has_played(part)]
            is_another_person = all(part.tab.context_id != tab.context_id for part in parts)
            # A client may be making a recording in each of several leases.
            is_taken = any(other.parts and other.parts[0].tab is tab for other in active)
            if not parts or (is_another_person and not is_taken and len(parts) < flows.MOST_ACTORS):
                recording.follow(self.services.browser, tab)
            elif isinstance(record.args, ActArgs):
                recording.warn("Actions in other tabs were left out: a flow follows one tab, its popups, and leases.")
        return [(one, part) for one in active if (part := one.part_in(tab))]

    async def admit(self, record: CallRecord) -> None:
        own = [one for one in self._active() if one.client == record.call.caller.client]
        if own and (record.call.session or isinstance(record.args, NavigateArgs)):
            record.args = swapped(record.args, UNIQUE, own[0].unique)
        args = record.args
        claim = (
            args.until if isinstance(args, ActAndWaitArgs) else args.predicate if isinstance(args, NowArgs) else None
        )
        for recording, _ in self._following(record):
            record.call.tab.state(Anchoring).wanted_by[recording] = recording.unique
            if claim:
                await learn_selectors(recording, record.call.tab, msgspec.to_builtins(claim))

    def called(self, record: CallRecord) -> None:
        if record.error or record.halted or record.result is None:
            return
        for recording, part in self._following(record):
            if isinstance(record.args, NavigateArgs):
                self._navigated(recording, part, record.call.tab, record.args, record.result)
            elif isinstance(record.args, ActArgs | NowArgs) and record.call.proof:
                self._proved(recording, part, record.call.tab, record.args, record.call.proof)

    def _navigated(self, recording: Recording, part: Part, tab: Tab, args: NavigateArgs, result: Navigated) -> None:
        url, where = result.url, msgspec.to_builtins(args)
        where.pop("timeout_ms", None)
        if tab is part.tab and not recording.has_played(part):
            part.start_url, part.opened_at = url, len(recording.steps)
            return
        if "url" in where:
            same_app = origin_of(url) == origin_of(part.start_url or url)
            where = {"url": url_to_save(path_of(url) if same_app else url, self.services.redactor)}
        _append(recording, Taken({"tool": flows.NAVIGATE, "args": where}, part, tab, tab.journal.marks[-1].since))

    def _proved(self, recording: Recording, part: Part, tab: Tab, args: ActArgs | NowArgs, proof: Proof) -> None:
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
        part.start_url = part.start_url or (action.url if action else tab.url)
        if not action and not recording.has_played(part) and part.opened_at < len(recording.steps):
            self._open_early(recording, part)
        since = earliest_cursor(proof.predicate, since)
        if not action and since < tab.journal.marks[-1].since and recording.steps:
            later = (n for n, taken in enumerate(recording.steps) if taken.tab is tab and taken.cursor >= since)
            step["sinceStep"] = next(later, len(recording.steps))
        if args.timeout_ms not in _DEFAULT_TIMEOUTS:
            step["timeoutMs"] = args.timeout_ms
        if isinstance(args, ActAndWaitArgs) and args.durable:
            step["durable"] = True
        if action and action.element and action.element.source:
            step["source"] = msgspec.to_builtins(Source.parse(action.element.source))
        if isinstance(args, ActAndWaitArgs) and args.intent:
            recording.intent = self.services.redactor.text(args.intent)
        _append(recording, Taken(step, part, tab, proof.evidence.since))

    def _open_early(self, recording: Recording, part: Part) -> None:
        """A replay loads an actor's page at their first step. One who watched the others act must be there sooner."""
        for taken in recording.steps:
            if taken.step.get("sinceStep", -1) >= part.opened_at:
                taken.step["sinceStep"] += 1
        for other in recording.parts:
            other.opened_at += other.opened_at > part.opened_at
        url = url_to_save(path_of(part.start_url or "/"), self.services.redactor)
        recording.steps.insert(part.opened_at, Taken({"tool": flows.NAVIGATE, "args": {"url": url}}, part, part.tab, 0))

    def _action(self, recording: Recording, action: ActionRecord) -> Json:
        gesture = action.gesture
        args: Json = msgspec.to_builtins(gesture.args) or {}
        if args.pop("confirmDangerous", False):
            recording.warn("Consent is not saved: a step that needed confirmDangerous needs it at replay too.")
        if action.drop_anchor:
            args.pop("toRef", None)
            args["target"] = msgspec.to_builtins(action.drop_anchor.query)
        if "target" in args:
            args["target"] = query_to_save(args["target"], self.services.redactor)
        for key in args.keys() & TYPED:
            text = str(args[key])
            typed_in = action.secret and key in ("value", "text") and (not gesture.kind.names_key or len(text) == 1)
            if text and (typed_in or holds_secret(text, self.services.redactor)):
                recording.typed.add(text)
                args[key] = PLACEHOLDER
        anchor = action.anchor and anchor_to_save(anchor_for(action.anchor.query), self.services.redactor)
        step = {"tool": flows.ACT, "anchor": anchor, "action": str(gesture.action), "args": args}
        arounds = {"around": action.anchor, "dropAround": action.drop_anchor}
        return {key: value for key, value in step.items() if value} | {
            key: self._around(recording, one) for key, one in arounds.items() if one and one.around is not None
        }

    def _around(self, recording: Recording, anchored: Anchored) -> str:
        if is_positional(anchored.query):
            recording.warn(
                f"Only its position singles out {describe_anchor(anchor_for(anchored.query))}, so a replay stops if "
                "the text around it changes. Give it a name or a data-testid of its own."
            )
        return self.services.redactor.text(anchored.around or "")


def _append(recording: Recording, taken: Taken) -> None:
    if len(recording.steps) >= flows.MOST_STEPS:
        recording.warn(f"Only the first {flows.MOST_STEPS} steps were kept.")
    elif (number := taken.part.popups.tabs.index(taken.tab)) and not recording.has_played(taken.part):
        recording.warn("A popup that no recorded step opened was left out.")
    else:
        taken.step.update({"tab": number} if number else {})
        recording.steps.append(taken)
