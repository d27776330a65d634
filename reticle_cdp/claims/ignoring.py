"""Requests that are not the app's work: analytics, error reports and the development server's own."""

from functools import lru_cache

from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.support.hosts import endpoint_of, host_of, is_within, path_of

# Each with its subdomains, and with the start of the path where only a part of the host is meant.
THIRD_PARTIES = (
    "google-analytics.com", "analytics.google.com", "googletagmanager.com", "doubleclick.net", "segment.io",
    "segment.com/v1/", "mixpanel.com", "amplitude.com", "posthog.com", "plausible.io", "hotjar.com", "hotjar.io",
    "clarity.ms", "fullstory.com", "heapanalytics.com", "sentry.io", "bugsnag.com", "datadoghq.com", "datadoghq.eu",
    "browser-intake-datadoghq.com", "browser-intake-datadoghq.eu", "browser-intake-us3-datadoghq.com",
    "browser-intake-us5-datadoghq.com", "nr-data.net", "facebook.com/tr/",
)  # fmt: skip
# The starts of paths that tools serve on the app's own host.
TOOL_PATHS = (
    "/_vercel/insights/", "/_vercel/speed-insights/", "/cdn-cgi/rum/", "/__vite", "/@vite/", "/@react-refresh/",
    "/__nextjs", "/_next/webpack-hmr/", "/_next/hmr/", "/__webpack", "/sockjs-node/", "/browser-sync/", "/livereload/",
    "/livereload.js/", "/__nuxt_devtools__/", "/__open-in-editor/", "/__reload__/",
)  # fmt: skip
_HOT_UPDATES = (".hot-update.js", ".hot-update.json", ".hot-update.mjs")
# Sentry's requests are told by this parameter even when the app tunnels them through its own host.
_SENTRY_PARAMETER = "&sentry_key="
_SERVICES = tuple((domain, "/" + path) for domain, _, path in (entry.partition("/") for entry in THIRD_PARTIES))
_DOMAINS = tuple(domain for domain, _ in _SERVICES)


def is_listed(request: Request, evidence: Evidence) -> bool:
    return _is_listed(request.method, request.url, evidence.app_url, evidence.config.ignore_requests)


@lru_cache(maxsize=64)
def _is_listed(method: str, url: str, app_url: str, ignored: tuple[str, ...]) -> bool:
    endpoint, _, query = url.partition("#")[0].partition("?")
    host, path = host_of(endpoint), path_of(endpoint) + "/"
    third_party = (
        host.endswith(_DOMAINS)
        and host != host_of(app_url)
        and any(is_within(host, domain) and path.startswith(start) for domain, start in _SERVICES)
    )
    return (
        third_party
        or path.startswith(TOOL_PATHS)
        or (method == "GET" and endpoint.endswith(_HOT_UPDATES))
        or _SENTRY_PARAMETER in f"&{query}"
        or any(entry in url for entry in ignored if entry)
    )


def singles_out(url_contains: str | None, request: Request, evidence: Evidence) -> bool:
    """Whether a part of a URL that fits the request names it. The app's origin does not, nor does data in a query."""
    origin = "/".join(evidence.app_url.split("/", 3)[:3]) + "/"
    if not url_contains or url_contains in origin:
        return False
    return "=" in url_contains or endpoint_of(url_contains) in endpoint_of(request.url)
