"""The page went to an address, and stayed there."""

import re
from typing import ClassVar
from urllib.parse import unquote

from ..claims.containing import in_url
from ..claims.events import EventClaim
from ..claims.outcome import Outcome, gap_in, undecided
from ..model.proof.evidence import Channel, Evidence
from ..model.proof.verdicts import Grade, Reason
from ..model.support.hosts import endpoint_of, host_of, path_of
from ..model.support.printing import clip

_ANY_SEGMENT = re.compile(r"\*|:\w+")
_PATH_IN_QUERY = re.compile(r"(?<==)(?:/|%2F|https?(?::|%3A))[^&#]*", re.IGNORECASE)


class RouteClaim(EventClaim, tag="route"):
    grammar = "{pathname|contains}"
    grade = Grade.STATE
    aliases: ClassVar[dict[str, str]] = {"path": "pathname", "url": "contains", "urlContains": "contains"}

    pathname: str | None = None
    contains: str | None = None

    def judge(self, evidence: Evidence, positive: bool = True) -> Outcome:
        """Where the page ended up decides: a route that was reached and then left is a redirect."""
        if gap := gap_in(evidence, (Channel.ROUTES,)):
            return gap
        routes = self.in_window(evidence.routes, evidence)
        if any(route.url != route.previous or not evidence.acted for route in routes):
            passed = [route.url for route in routes[-3:] if route.url != routes[-1].url]
            trail = " → ".join(clip(path_of(url)) for url in (*dict.fromkeys(passed), routes[-1].url))
            url = routes[-1].url
            # A bounce to the sign-in page keeps the path that was wanted in its query.
            if "=" not in (self.contains or "") and _is_at(self, url) and not _is_at(self, _PATH_IN_QUERY.sub("", url)):
                why = f"route {trail} holds that path only in its query"
                return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Claim the pathname.")
            # Under a hash router the document's own path never changes, so it says nothing of where the app went.
            stood_still = evidence.acted and url.partition("#")[0] == routes[0].previous.partition("#")[0]
            if stood_still and not self.contains and _is_at(self, url) and not _is_at(self, _routed(url)):
                why = f"route {trail} has that pathname only before its #"
                return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Claim the path after the #.")
            was = unmoved_from(evidence)
            if was and _is_at(self, was) and (self.pathname or self.contains) and not _names_whole(self, was):
                why = f"route {trail} held that before the action, and its path has not changed"
                return undecided(Reason.EVIDENCE_INCOMPLETE, why, advice="Claim the pathname.")
            return Outcome(_is_at(self, url), (f"route {trail}",))
        stayed = f"the route stayed at {clip(path_of(evidence.app_url))}"
        if not positive and (self.pathname or self.contains) and _is_at(self, evidence.app_url):
            return undecided(Reason.INCONCLUSIVE, f"{stayed}: it did not go there, but neither did it leave")
        if evidence.popups:
            why = f"{stayed}, and session {evidence.popups[0]} opened"
            return undecided(Reason.INCONCLUSIVE, why, advice="Assert in the new session.")
        # Staying is a consequence too, as after a form that is rejected.
        here = evidence.app_url
        return Outcome(_names_whole(self, here) and _is_at(self, _routed(here)), (stayed,))


def _names_whole(claim: RouteClaim, url: str) -> bool:
    """/orders/new fits both "/orders" and "/orders/:id", but is the form that was to lead there."""
    if claim.pathname:
        return not any(map(_ANY_SEGMENT.fullmatch, claim.pathname.split("/")))
    return bool(claim.contains) and _path(url).endswith(claim.contains or "")


def unmoved_from(evidence: Evidence) -> str | None:
    """The address before the action, if that has changed no more than its query or its anchor."""
    routes = [route for route in evidence.routes if route.seq > evidence.since]
    if not (routes and evidence.acted):
        return evidence.app_url if evidence.acted else None
    return routes[0].previous if _path(routes[0].previous) == _path(routes[-1].url) else None


def _path(url: str) -> str:
    return endpoint_of(_routed(url))


def _is_at(claim: RouteClaim, url: str) -> bool:
    """The origin is searched only if the claim names the host, or `/12` would be found in `//127.0.0.1`."""
    wanted, path = claim.contains or "", path_of(url)
    searched = url if host_of(url) in wanted or re.search(r":\d+/", wanted) else path
    pathnames = {endpoint_of(path), endpoint_of(path_of(_routed(url)))}
    spellings = {one.removesuffix("/") for one in (*pathnames, *map(unquote, pathnames))}
    # Every address contains "/", so that can only mean the home page.
    pathname = "/" if wanted == "/" and claim.pathname is None else claim.pathname
    return (pathname is None or any(_fits(pathname.removesuffix("/"), one) for one in spellings)) and in_url(
        wanted, searched
    )


def _fits(pathname: str, path: str) -> bool:
    """A segment such as `:id` or `*` stands for any one."""
    wanted, found = pathname.split("/"), path.split("/")
    pairs = zip(wanted, found, strict=False)
    return len(wanted) == len(found) and all(
        one == other or (other and _ANY_SEGMENT.fullmatch(one)) for one, other in pairs
    )


def _routed(url: str) -> str:
    """The address as a hash router reads it: `http://app/index.html#/orders` is `http://app/orders`."""
    return re.sub(r"^([^:]*://[^/#]*)[^#]*#!?(?=/)", r"\1", url)
