"""reticle_network_mock, reticle_clock and reticle_viewport."""

from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from ...browser.input.surface import ENDED_DEVICE_MODE
from ...browser.overrides import Fail, Fulfil, Rule, clock, set_mocks
from ...browser.overrides.viewport import Screen, current_screen, set_screen
from ...browser.tab import Tab
from ...engine.call import Call, CallRecord, Observer
from ...engine.clients import Listing
from ...model.proof.verdicts import Verified
from ...model.wire import Json, Wire
from ..operation import Needs, Operation

MOST_MOCKS = 100
LONGEST_ADVANCE_MS = 10 * 366 * 86_400_000
LATEST_DATE_MS = 200_000_000_000_000
_LATE = "This page loaded before we attached, so timers that it set then still run. Reload to stop them too."
_SKIPPED = "Too many timers fell due to fire each, so the repeating ones fired once for the rest of the span."
_FROZEN = "The clock is frozen, so what waits on a timer happens only after reticle_clock {advanceMs}."
_OFFLINE = "The tab is offline, so its requests fail until reticle_viewport {offline: false}."
_UNSETTLED = "Work that the timers began is still under way."


class Mock(Wire):
    url_contains: Annotated[str, Meta(min_length=1, max_length=2000)]
    method: Annotated[str, Meta(pattern=r"^[A-Za-z-]{1,30}$")] | None = None
    status: Annotated[int, Meta(ge=200, le=599)] = 200
    body: Any = None
    content_type: Annotated[str, Meta(min_length=1, max_length=200)] = "application/json"
    delay_ms: Annotated[int, Meta(ge=0, le=600_000)] = 0
    abort: bool = False

    def __post_init__(self) -> None:
        if not (self.content_type.isascii() and self.content_type.isprintable()):
            raise ValueError("`contentType` must be one line of ASCII, such as application/json")
        if self.abort and (self.status != 200 or self.body is not None):
            raise ValueError("a mock with `abort` gives no reply, so it takes no `status` or `body`")

    def rule(self) -> Rule:
        method = self.method.upper() if self.method else None
        text = "" if self.body is None else self.body
        body = text.encode() if isinstance(text, str) else msgspec.json.encode(text)
        answer = Fail() if self.abort else Fulfil(self.status, body, self.content_type)
        delay = self.delay_ms / 1000
        return Rule(lambda request: method in (None, request.method), answer, delay, self.url_contains, method=method)


class MockArgs(Wire):
    mocks: Annotated[list[Mock], Meta(max_length=MOST_MOCKS)] | None = None
    clear: bool = False

    def __post_init__(self) -> None:
        if (self.mocks and self.clear) or (self.mocks is None and not self.clear):
            raise ValueError("give either `mocks` or `clear: true`")


class Mocked(Wire):
    applied: bool
    count: int


class ClockArgs(Wire):
    freeze: bool | None = None
    advance_ms: Annotated[int, Meta(ge=0, le=LONGEST_ADVANCE_MS)] | None = None
    reset: bool = False

    def __post_init__(self) -> None:
        if (self.reset or self.freeze is False) and (self.freeze or self.advance_ms is not None):
            raise ValueError("the clock cannot be released and frozen or advanced in one call")


class ClockState(Wire):
    frozen: bool
    now: str | None = None
    """The page's date, while it is frozen."""
    fired: int | None = None
    """How many timers and animation frames the advance ran."""
    note: str | None = None


class ViewportArgs(Screen):
    reset: bool = False

    def __post_init__(self) -> None:
        if self.reset == bool(self.changes()):
            raise ValueError("give `width` and `height`, another setting, or `reset: true` alone")
        if (self.width is None) != (self.height is None):
            raise ValueError("give both `width` and `height`")

    def changes(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Screen.__struct_fields__ if getattr(self, name) is not None}


class Emulated(Screen, kw_only=True):
    applied: bool
    note: str | None = None


def _show_in_listing(tab: Tab, name: str, shown: object) -> None:
    overrides = tab.state(Listing).overrides
    if shown:
        overrides[name] = shown
    else:
        overrides.pop(name, None)


@Operation("network_mock", drives=True, needs=Needs.TAB, among_thirty=True)
async def network_mock(call: Call, args: MockArgs) -> Mocked:
    """Answer matching requests in the server's place, to test errors, slow replies and empty states.

    `mocks` replaces the list, whose first match wins; `clear` removes it. `body` is text, or any other JSON; `abort` is
    a network error. Mocks outlive reloads, and a verdict over one says honesty.mocked.
    """
    mocks = args.mocks or []
    if mocks:
        call.tab.require_ours()
    _show_in_listing(call.tab, "mocks", len(mocks))
    await set_mocks(call.tab, [mock.rule() for mock in mocks])
    return Mocked(True, len(mocks))


@Operation("clock", drives=True, needs=Needs.TAB, among_thirty=True)
async def set_clock(call: Call, args: ClockArgs) -> ClockState:
    """Freeze the page's time, or skip ahead, to test timeouts, debounces and polls without waiting.

    It covers Date, timers, animation frames and performance.now, and outlives reloads. `advanceMs` freezes too, fires
    what falls due and waits for its work: follow it with reticle_assert. `reset` gives real time back.
    """
    tab, notes, fired = call.tab, [], None
    if args.reset or args.freeze is False:
        _show_in_listing(tab, "clock", None)
        await clock.thaw(tab)
    elif args.freeze or args.advance_ms is not None:
        tab.require_ours()
        was_frozen = clock.frozen_at(tab) is not None
        if await clock.freeze(tab) and not was_frozen:
            notes.append(_LATE)
        _show_in_listing(tab, "clock", "frozen")
    if args.advance_ms is not None:
        advanced = await clock.advance(tab, args.advance_ms)
        fired = advanced.fired
        notes += [_SKIPPED] * advanced.skipped + [_UNSETTLED] * (not advanced.settled)
    if (now := clock.frozen_at(tab)) is None:
        return ClockState(False)
    date = datetime.fromtimestamp(min(now, LATEST_DATE_MS) / 1000, UTC).isoformat(timespec="milliseconds")
    return ClockState(True, date, fired, " ".join(notes) or None)


@Operation("viewport", drives=True, needs=Needs.TAB)
async def viewport(call: Call, args: ViewportArgs) -> Emulated:
    """Emulate a screen size or density, touch, reduced motion, a colour scheme, locale, time zone or being offline.

    Settings add to the earlier ones and outlive reloads, until `reset`.
    """
    call.tab.require_ours()
    screen = Screen() if args.reset else msgspec.structs.replace(current_screen(call.tab), **args.changes())
    displaced = await set_screen(call.tab, screen)
    _show_in_listing(call.tab, "viewport", msgspec.to_builtins(screen))
    return Emulated(**msgspec.structs.asdict(screen), applied=True, note=ENDED_DEVICE_MODE if displaced else None)


class OverrideWarning(Observer):
    """Warns that a failed verdict may be due to the frozen clock or to being offline, and not to the app."""

    async def decorate(self, record: CallRecord, result: Json) -> None:
        tab, failed = record.call.session, result.get("verified") in (Verified.NO, Verified.UNKNOWN)
        if tab and failed:
            warnings = [_FROZEN] * ("clock" in tab.state(Listing).overrides) + [_OFFLINE] * bool(
                current_screen(tab).offline
            )
            if warnings:
                result["warning"] = " ".join(filter(None, [result.get("warning"), *warnings]))


OBSERVERS = [OverrideWarning]
