"""Claims about the console, routes, signals, streams, animations and downloads."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar
from urllib.parse import unquote

from ..model.predicates import (
    AnimationClaim,
    ConsoleClaim,
    DownloadClaim,
    EventClaim,
    RouteClaim,
    SignalClaim,
    StreamClaim,
)
from ..model.proof.events import Animation, Log, Message, Signal
from ..model.proof.evidence import Channel, Coverage, Evidence
from ..model.proof.records import Record
from ..model.proof.verdicts import Reason
from ..model.support.hosts import endpoint_of, host_of, path_of
from ..model.support.printing import clip
from .net_claims import with_doubtful
from .outcome import Outcome, gap_in, once_settled, undecided
from .requests import addresses
from .values import count_fits, exceeds, is_capped, mismatch, show

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class _Search(Generic[R]):
    """Counts the records that fit. `fits` gives None for one that was cut too short to tell."""

    records: Sequence[R]
    channels: tuple[Channel, ...]
    fits: Callable[[R], bool | None]
    name: Callable[[R], str]
    nothing: str
    count: Any = None

    def judge(self, evidence: Evidence) -> Outcome:
        candidates = [record for record in self.records if self.fits(record) is not False]
        outcome = with_doubtful(candidates, self._count, self.name)
        if outcome.firm:
            return outcome
        return gap_in(evidence, self.channels) or (
            once_settled(outcome, evidence) if is_capped(self.count) else outcome
        )

    def _count(self, candidates: list[R]) -> Outcome:
        found = [record for record in candidates if self.fits(record)]
        truth = count_fits(len(found), self.count)
        firm = exceeds(len(found), self.count) or (truth and not is_capped(self.count))
        if not firm and len(found) < len(candidates):
            return undecided(Reason.UNCLEAN_CAPTURE, "a record that may match was not kept whole", Coverage.OTHER)
        said = self.name(found[0]) + (f" ({len(found)} times)" if len(found) > 1 else "") if found else self.nothing
        return Outcome(truth, (said,), firm=firm, witnesses=tuple(record.seq for record in found[:20]))


def _window(records: Iterable[R], claim: EventClaim, evidence: Evidence) -> list[R]:
    since = evidence.since if claim.since is None else claim.since
    return [record for record in records if record.seq > since]


def _holds(text: str, wanted: str | None, cut: bool) -> bool | None:
    return True if wanted is None or wanted in text else None if cut else False


def judge_console(claim: ConsoleClaim, evidence: Evidence) -> Outcome:
    # A bare "absent" asks for a clean console, which ordinary logging does not spoil.
    level = claim.level or ("error" if claim.absent and claim.contains is None else None)
    channels = {None: (Channel.ERRORS, Channel.LOGS), "error": (Channel.ERRORS,)}.get(level, (Channel.LOGS,))
    holding = f" holding {show(claim.contains)}" if claim.contains else ""
    logs = _window(evidence.logs, claim, evidence)
    outcome = _Search[Log](
        logs,
        channels,
        lambda log: level in (None, log.level) and _holds(log.text, claim.contains, log.cut),
        describe_log,
        f"no console {level or 'line'}{holding}",
        0 if claim.absent else None,
    ).judge(evidence)
    # An app that awaits two promises in turn handles the second one's rejection late.
    lasting = any(log.seq in outcome.witnesses and log.rejection is None for log in logs)
    return outcome if lasting or evidence.settled else replace(outcome, firm=False)


def describe_log(log: Log) -> str:
    return f"{'uncaught' if log.uncaught else 'console ' + log.level} {show(log.text)}"


def judge_signal(claim: SignalClaim, evidence: Evidence) -> Outcome:
    def fits(signal: Signal) -> bool | None:
        if claim.name not in (None, signal.name):
            return False
        return None if claim.data_matches and signal.cut else mismatch(signal.data, claim.data_matches or {}) is None

    signals = _window(evidence.signals, claim, evidence)
    seen = ", ".join(f"{signal.name} {show(signal.data, limit=80)}" for signal in signals[-3:])
    nothing = f"no matching signal {claim.name or ''}".strip() + (f" (seen: {seen})" if seen else "")
    search = _Search[Signal](
        signals, (Channel.SIGNALS,), fits, lambda s: f"signal {clip(s.name)}", nothing, claim.count
    )
    return search.judge(evidence)


def judge_stream(claim: StreamClaim, evidence: Evidence) -> Outcome:
    def fits(message: Message) -> bool | None:
        holds = message.direction == claim.direction and _holds(message.text, claim.contains, message.cut)
        return (
            holds
            if holds is False or not claim.url_contains
            else _holds(message.url, claim.url_contains, not message.url) and holds
        )

    outcome = _Search[Message](
        _window(evidence.messages, claim, evidence),
        (Channel.MESSAGES,),
        fits,
        lambda message: f"{message.direction} {show(message.text)}",
        f"no matching message was {claim.direction}",
        claim.count,
    ).judge(evidence)
    # The browser reports no frames for a stream that the app parses itself.
    hidden = [r for r in evidence.requests if r.endless and r.resource_type != "EventSource"]
    if not outcome.firm and any(addresses(request, None, claim.url_contains) for request in hidden):
        return undecided(Reason.UNCLEAN_CAPTURE, "a stream read through fetch shows no messages", Coverage.BLIND_SPOT)
    return outcome


def judge_animation(claim: AnimationClaim, evidence: Evidence) -> Outcome:
    def fits(animation: Animation) -> bool:
        named = claim.name in (None, animation.name) and (claim.target is None or claim.target in animation.targets)
        return named and (animation.completed or not claim.completed)

    def name(animation: Animation) -> str:
        return f"animation {clip(animation.name)} {'completed' if animation.completed else 'started'}"

    animations = _window(evidence.animations, claim, evidence)
    seen = ", ".join(map(name, animations[-3:]))
    nothing = "no matching animation" + (f" (seen: {seen})" if seen else "")
    ended = [animation for animation in animations if animation.completed and fits(animation)]
    if claim.completed is False and ended:
        return Outcome(False, (name(ended[0]),), firm=True)
    return _Search[Animation](animations, (Channel.ANIMATIONS,), fits, name, nothing).judge(evidence)


def judge_download(claim: DownloadClaim, evidence: Evidence) -> Outcome:
    downloads = _window(evidence.downloads, claim, evidence)
    seen = ", ".join(f"{show(download.name)} {download.state}" for download in downloads[-3:])
    named = [download for download in downloads if _holds(download.name, claim.name_contains, False)]
    outcome = _Search(
        named,
        (Channel.DOWNLOADS,),
        lambda download: download.state == "finished",
        lambda download: f"downloaded {show(download.name)}",
        f"no matching download (seen: {seen})" if seen else "no download",
    ).judge(evidence)
    if outcome.truth is False and (arriving := [one for one in named if one.state in ("begun", "arriving")]):
        return undecided(Reason.WINDOW_CLOSED_EARLY, f"{show(arriving[0].name)} was still downloading at the deadline")
    return outcome


def judge_route(claim: RouteClaim, evidence: Evidence, positive: bool) -> Outcome:
    """Where the page ended up decides: a route that was reached and then left is a redirect."""
    if gap := gap_in(evidence, (Channel.ROUTES,)):
        return gap
    routes = _window(evidence.routes, claim, evidence)
    if any(route.url != route.previous or not evidence.acted for route in routes):
        passed = [route.url for route in routes[-3:] if route.url != routes[-1].url]
        trail = " → ".join(clip(path_of(url)) for url in (*dict.fromkeys(passed), routes[-1].url))
        return Outcome(_is_at(claim, routes[-1].url), (f"route {trail}",))
    stayed = f"the route stayed at {clip(path_of(evidence.app_url))}"
    if not positive and (claim.pathname or claim.contains) and _is_at(claim, evidence.app_url):
        return undecided(Reason.INCONCLUSIVE, f"{stayed}: it did not go there, but neither did it leave")
    return Outcome(False, (stayed,))


def _is_at(claim: RouteClaim, url: str) -> bool:
    """The origin is searched only if the claim names the host, or `/12` would be found in `//127.0.0.1`."""
    wanted, path = claim.contains or "", path_of(url)
    searched = url if host_of(url) in wanted or re.search(r":\d+/", wanted) else path
    return any(
        claim.pathname in (None, decode(endpoint_of(path))) and wanted in decode(searched) for decode in (str, unquote)
    )
