"""reticle_navigate."""

from urllib.parse import urljoin, urlsplit

from ...browser import dom, navigation
from ...browser.origins import origin_of
from ...browser.tab import Tab
from ...engine.arguments import NavigateArgs, Navigated
from ...engine.call import Call
from ...engine.proving.explaining import of_failed_load
from ...model.errors import ReticleError, bad_arguments
from ..operation import Needs, Operation, Tool

SUMMARY = (
    "Load a URL (absolute or relative), reload, or go back or forward. With no session, an absolute URL opens a tab."
)
TOOLS = [Tool("navigate", SUMMARY, among_ten=True)]


@Operation("navigate", summary=SUMMARY, drives=True, needs=Needs.MAYBE_TAB, among_thirty=True)
async def navigate(call: Call, args: NavigateArgs) -> Navigated:
    url = _absolute(call, args.url) if args.url is not None else None
    # A step stays with its run's tab, and is refused there.
    taken = call.session is not None and call.session.custody.taken and call.outer is None
    opened = (call.session is None or taken) and url is not None
    if opened:
        call.session = await call.services.browser.open_tab()
    tab = call.session = call.implied_tab()
    try:
        landing = await _load(tab, url, args, call.seconds(args.timeout_ms))
    except ReticleError as error:
        # The browser shows a page of its own for a 500 with no body.
        cause = (await of_failed_load(call)).cause if "ERR_HTTP_RESPONSE_CODE_FAILURE" in error.error else ""
        if opened:
            await call.services.browser.close_tab(tab)
        raise ReticleError(error.code, error.error + cause, error.recovery) from None
    dom.warm_up(tab.main_frame)
    if call.outer is None:
        call.services.clients.use(call.caller.client, tab)
    # For a page that is not the app's, only the origin is reported.
    landed = tab.url if tab.main_frame.allowed else origin_of(tab.main_frame.url) or "a page that is not the app's"
    elsewhere = landed.rstrip("/") != (url or tab.url).rstrip("/")
    return Navigated(
        True, landing.loaded and not tab.loss, url or tab.url, landing.status, tab.id, landed if elsewhere else None
    )


def _absolute(call: Call, url: str) -> str:
    try:
        if not urlsplit(url := url.strip()).scheme:
            url = urljoin(call.implied_tab().url, url)
    except ValueError as error:
        raise bad_arguments(f"`url` is not a URL: {error}.") from None
    call.services.browser.origins.require(url)
    return url


async def _load(tab: Tab, url: str | None, args: NavigateArgs, seconds: float) -> navigation.Landing:
    if url is not None:
        return await navigation.go_to(tab, url, seconds)
    if args.history:
        return await navigation.traverse(tab, args.history, seconds)
    return await navigation.reload(tab, seconds, hard=args.hard)
