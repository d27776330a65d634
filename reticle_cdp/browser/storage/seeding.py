"""Cookies and web storage that a fresh context starts with, so that it is signed in."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from ...cdp.connection import CdpError, Rejected, Session
from ...model.errors import Code, ReticleError
from ...model.support.hosts import endpoint_of
from ...model.wire import Json, Open
from ...page.bundles import bundle
from ..origins import origin_of
from ..tab import Tab

MOST_URLS = 200
_COOKIE_FIELDS = ("name", "value", "domain", "path", "secure", "httpOnly", "sameSite", "partitionKey")


class _Item(Open):
    name: str
    value: str


class _Cookie(_Item):
    domain: Annotated[str, Meta(min_length=1)]
    path: str
    expires: float = -1
    secure: bool = False
    http_only: bool = False
    same_site: str | None = None


class _Origin(Open):
    origin: str
    local_storage: tuple[_Item, ...] = ()


class _StorageState(Open):
    cookies: list[_Cookie] | None = None
    origins: list[_Origin] | None = None


@dataclass(frozen=True)
class Seed:
    cookies: list[Json] = field(default_factory=list)
    storage: dict[str, Json] = field(default_factory=dict)
    """By origin: `local` and `session`."""


def read_storage_state(file: Path) -> Seed:
    """Playwright's format."""
    try:
        state = msgspec.convert(json.loads(file.read_bytes()), _StorageState)
        if state.cookies is None and state.origins is None:
            raise ValueError("it has neither `cookies` nor `origins`")
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        fault = f"{file} is not a storage state: {getattr(error, 'strerror', None) or error}."
        raise ReticleError(Code.BAD_FILE, fault, "Give a file as Playwright's storageState() writes it.") from None
    storage = {
        origin_of(one.origin) or "": {"local": {item.name: item.value for item in one.local_storage}, "session": {}}
        for one in state.origins or ()
    }
    return Seed([_settable(msgspec.to_builtins(cookie)) for cookie in state.cookies or ()], storage)


def _settable(cookie: Json) -> Json:
    lasting = {"expires": cookie["expires"]} if cookie.get("expires", -1) > 0 else {}
    return {key: cookie[key] for key in _COOKIE_FIELDS if key in cookie} | lasting


async def seed_from(tab: Tab) -> Seed:
    """A copy of the session's own: of the profile's cookies, only those for URLs that the app has used."""
    await tab.ready()
    frames = [frame for frame in await tab.documents() if origin_of(frame.url)]
    used = [endpoint_of(r.url) for r in reversed(tab.journal.ledger.since(0)) if not r.asset]
    urls = [url for url in dict.fromkeys([*(f.url for f in frames), *used]) if tab.browser.origins.allows(url)]
    cookies = (await tab.session.send("Network.getCookies", {"urls": urls[:MOST_URLS]}))["cookies"]
    storage: dict[str, Json] = {}
    for frame in frames:
        if frame.document and (origin := origin_of(frame.url) or "") not in storage:
            with suppress(Rejected):
                main = await frame.document.main()
                storage[origin] = {area: await main.call("readStorage", area) or {} for area in ("local", "session")}
    return Seed(list(map(_settable, cookies)), storage)


async def plant(tab: Tab, seed: Seed) -> None:
    """For a blank tab in a context of our own."""
    if seed.cookies:
        try:
            await tab.session.send("Network.setCookies", {"cookies": seed.cookies})
        except CdpError as error:
            fault = f"The browser did not take the cookies to start with: {error!s:.100}."
            raise ReticleError(Code.BAD_FILE, fault, "Check the cookies' fields, or sign in afresh.") from None
    scripts: dict[str, str] = {}
    for origin, areas in seed.storage.items():
        if any(areas.values()) and tab.browser.origins.allows(origin):
            source = f"void ({bundle('seed')})({json.dumps({'origin': origin, **areas})})"
            reply = await tab.session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source})
            scripts[origin] = reply["identifier"]

    def run_once(session: Session, method: str, params: Json) -> None:
        # A later load must find what the app has made of the storage since, a sign-out included.
        began = method == "Runtime.executionContextCreated" and session is tab.session
        if began and (identifier := scripts.pop(params["context"]["origin"], None)):
            session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": identifier})

    if scripts:
        tab.listeners.append(run_once)
