"""Which requests are the app's own writes, and how each went."""

from collections.abc import Iterable
from urllib.parse import unquote

from ..model.events import WRITE_METHODS, Ending, Request
from ..model.evidence import Evidence
from ..model.hosts import endpoint_of, host_of, is_loopback, short_url, site_of
from ..model.predicates import NetClaim, Predicate, leaves
from ..model.printing import clip
from ..model.records import OWN_WORK, Attribution
from .bodies import fingerprint, is_graphql_read

# Sentry's requests are told by this parameter even when the app tunnels them through its own host.
IGNORED_PARAMETER = "sentry_key="
# Sought in a URL's host and path. Its query may hold any address as data.
DEFAULT_IGNORED = (
    "google-analytics.com", "analytics.google.com", "googletagmanager.com", "doubleclick.net", "segment.io",
    "segment.com/v1", "mixpanel.com", "amplitude.com", "posthog.com", "plausible.io", "hotjar.", "clarity.ms",
    "fullstory.com", "heapanalytics.com", "sentry.io", "bugsnag.com", "datadoghq.", "nr-data.net",
    "facebook.com/tr", "/_vercel/insights", "/_vercel/speed-insights", "/cdn-cgi/rum", "/__vite", "/@vite/",
    "/@react-refresh", "/__nextjs", "/_next/webpack-hmr", "/_next/hmr", "/__webpack", ".hot-update.", "/sockjs-node",
    "/browser-sync/", "/livereload", "/__nuxt_devtools__", "/__open-in-editor", "/__reload__/",
)  # fmt: skip


def is_ignored(request: Request, evidence: Evidence) -> bool:
    endpoint, _, query = request.url.partition("#")[0].partition("?")
    return (
        any(entry in endpoint for entry in DEFAULT_IGNORED)
        or f"&{IGNORED_PARAMETER}" in f"&{query}"
        or any(entry in request.url for entry in evidence.config.ignore_requests if entry)
    )


def is_write(request: Request, evidence: Evidence) -> bool:
    if request.method not in WRITE_METHODS or request.resource_type in ("Ping", "CSPViolationReport"):
        return False
    return not is_ignored(request, evidence) and not is_graphql_read(request)


def addresses(request: Request, method: str | None, url_contains: str | None) -> bool:
    if method and request.method != method.upper():
        return False
    return not url_contains or url_contains in request.url or url_contains in unquote(request.url)


def is_own(request: Request, predicate: Predicate | None, evidence: Evidence) -> bool:
    host = host_of(request.url)
    if request.authorized or is_loopback(host) or site_of(host) == site_of(host_of(evidence.app_url)):
        return True
    if any(host_of(origin) == host for origin in evidence.config.own_origins):
        return True
    named = [leaf.url_contains for leaf in leaves(predicate) if isinstance(leaf, NetClaim) and leaf.url_contains]
    return any(host_of(name) == host or name in endpoint_of(request.url) for name in named)


def in_window(evidence: Evidence, *attributions: Attribution) -> list[Request]:
    wanted = attributions or OWN_WORK
    return [r for r in evidence.requests if r.seq > evidence.since and r.attribution in wanted]


def own_writes(predicate: Predicate | None, evidence: Evidence, *attributions: Attribution) -> list[Request]:
    return [r for r in in_window(evidence, *attributions) if is_write(r, evidence) and is_own(r, predicate, evidence)]


def awaited_reads(evidence: Evidence) -> list[Request]:
    """Open requests on which the rest of the action may depend."""
    return [
        request
        for request in in_window(evidence)
        if request.open
        and request.resource_type in ("Fetch", "XHR", "Document", "Script", "Stylesheet")
        and not is_ignored(request, evidence)
    ]


def failed(request: Request) -> bool:
    return request.ending is Ending.FAILED or (request.status or 0) >= 500


def retries(request: Request, others: Iterable[Request]) -> list[Request]:
    """The same request, sent again after the app had learned how this one went."""
    if request.answered_seq is None:
        return []
    mark = fingerprint(request)
    return [other for other in others if other.seq > request.answered_seq and fingerprint(other) == mark]


def describe(request: Request, evidence: Evidence) -> str:
    if request.ending is Ending.FAILED:
        result = f"failed ({request.error})"
    elif request.status is not None:
        result = "→".join(map(str, (*request.hops, request.status)))
    else:
        result = request.ending or "still open"
    url = short_url(request.url, evidence.app_url)
    return f"{request.method} {clip(url, 120)} {result}"
