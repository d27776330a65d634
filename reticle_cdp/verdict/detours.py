"""Requests that got a good status without reaching what they were for: their handler, or their record."""

import re

from ..claims.claim import leaves
from ..model.proof.events import Request
from ..model.proof.evidence import Evidence
from ..model.support.hosts import endpoint_of, path_of
from ..predicates import Predicate
from ..predicates.element import ElementClaim
from ..predicates.net import needs_body
from ..predicates.text import TextClaim
from .asserting import claims_on, shows_a_failure

_APP_SHELL = re.compile(r"\s*<!doctype html.*<script\b[^<>]*\bsrc=", re.I | re.S)
_FORM_SIGNS = re.compile(
    r"""<input\b[^<>]*\btype\s*=\s*["']?password|<[a-z][^<>]*\baria-invalid\s*=\s*["']?true""", re.I
)
_UNSHOWN = re.compile(r"<(script|style|title|noscript)\b.*?</\1>|<!--.*?-->|<[^<>]*>", re.I | re.S)
SLIP_IN_PATH = re.compile(r"/(undefined|null|NaN|\[object%20Object\])(?:/|$)")
_SIGN_OUT = re.compile(r"(?:log|sign)[-_]?(?:out|off)", re.I)
ERROR_ADDRESS = re.compile(r"/error(?:[/?.]|$)|[?&]error=[^&]")
LONGEST_SHELL = 20_000


def detour_of(request: Request, predicate: Predicate | None, evidence: Evidence) -> str | None:
    """How it may have gone astray."""
    asked, answered = (endpoint_of(path_of(url)) for url in (request.url, request.final_url or request.url))
    if request.method == "POST" and request.hops[:1] == (301,) and asked.rstrip("/") == answered.rstrip("/"):
        return "was sent on as a GET, with no body"
    if request.may_write and (slip := SLIP_IN_PATH.search(asked)):
        return f"has {slip[1]} where a record's id belongs"
    if request.method in ("PATCH", "DELETE") and "=eq." in request.url and (request.body or "").strip() == "[]":
        return "changed no row, as when a policy forbids it"
    if request.may_write and (request.body or "").strip() == "false":
        is_meant = any(map(needs_body, claims_on(request, predicate))) or shows_a_failure(predicate, evidence)
        if not is_meant:
            return "answered false, which may be a refusal or a switch's new state"
    if request.refused_cookie and request.may_write:
        return f"set the cookie {request.refused_cookie}, which the browser refused"
    page = request.body or "" if "html" in request.content_type and request.resource_type != "Document" else ""
    # Libraries such as Turbo and htmx show the page that a request leads to. Then the claim speaks for it.
    quoted = any(
        isinstance(leaf, TextClaim) and not leaf.absent and leaf.contains in page for leaf in leaves(predicate)
    )
    is_here = answered == endpoint_of(path_of(evidence.app_url))
    if not page or (is_here and (request.hops or not request.may_write)):
        return None
    # A request that is redirected may well have been done first.
    if request.wants_json and _is_document(page) and not request.hops and not asked.endswith(".html"):
        return "was answered with a whole page, where the app wanted JSON"
    if quoted:
        return None
    if request.hops and is_form_page(request):
        return "was redirected to a sign-in page or a rejected form"
    finds = any(isinstance(leaf, ElementClaim) and leaf.needs_content(True) for leaf in leaves(predicate))
    if request.may_write and _is_document(page) and is_form_page(request) and not finds:
        return "was answered with a sign-in page or a rejected form"
    if request.hops and ERROR_ADDRESS.search(path_of(request.final_url or "")):
        return f"was redirected to {answered}"
    if request.may_write:
        is_shell = not request.hops and "json" in request.request_type and bool(_APP_SHELL.match(page))
    else:
        is_shell = not asked.endswith(("/", ".html")) and (_is_empty_document(page) or _choked_on_markup(evidence))
    return "was answered with a whole page, as an unknown path is" if is_shell else None


def is_form_page(request: Request) -> bool:
    """Whether it ended in a sign-in page or a rejected form. Signing out is meant to."""
    is_form = "html" in request.content_type and _FORM_SIGNS.search(request.body or "") is not None
    return is_form and not is_sign_out(request)


def is_sign_out(request: Request) -> bool:
    return _SIGN_OUT.search(endpoint_of(request.url)) is not None


def _choked_on_markup(evidence: Evidence) -> bool:
    return any("Unexpected token '<'" in log.text for log in evidence.logs if log.seq > evidence.since)


def _is_empty_document(page: str) -> bool:
    """A single-page app's own document has nothing to read until its scripts run."""
    return _is_document(page) and len(page) <= LONGEST_SHELL and not _UNSHOWN.sub("", page).strip()


def _is_document(page: str) -> bool:
    return page.lstrip()[:14].lower() == "<!doctype html"
