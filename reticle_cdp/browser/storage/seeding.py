"""Cookies and web storage that a fresh context starts with, so that it is signed in."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from ...cdp.connection import Rejected, Session
from ...devtools import Network, Page, Runtime, Storage
from ...model.errors import Code, ReticleError
from ...model.support.hosts import endpoint_of
from ...model.wire import Json, Open
from ...page.bundles import bundle
from ..origins import origin_of
from ..tab import Tab
from .databases import read_databases, restoring_script
from .reading import READ_STORAGE

MOST_URLS = 200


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
    cookies: list[Network.CookieParam] = field(default_factory=list)
    storage: dict[str, dict[str, dict[str, str]]] = field(default_factory=dict)
    """The items, by origin and then by area: `local` or `session`."""
    databases: dict[str, str] = field(default_factory=dict)
    """What IndexedDB holds, by origin."""


def read_storage_state(file: Path) -> Seed:
    """Read a file in Playwright's `storageState` format."""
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
    return Seed(list(map(_settable, state.cookies or ())), storage)


def as_storage_state(seed: Seed) -> Json:
    """In Playwright's format, which has no place for session storage."""
    cookies = [
        {"name": one.name, "value": one.value, "domain": one.domain, "path": one.path, "expires": one.expires or -1}
        | {"httpOnly": bool(one.http_only), "secure": bool(one.secure), "sameSite": one.same_site or "Lax"}
        for one in seed.cookies
    ]
    origins = [
        {"origin": origin, "localStorage": [{"name": name, "value": value} for name, value in areas["local"].items()]}
        for origin, areas in seed.storage.items()
    ]
    return {"cookies": cookies, "origins": origins}


def _settable(cookie: _Cookie | Network.Cookie) -> Network.CookieParam:
    return Network.CookieParam(
        name=cookie.name,
        value=cookie.value,
        domain=cookie.domain,
        path=cookie.path,
        secure=cookie.secure,
        http_only=cookie.http_only,
        same_site=cookie.same_site,
        expires=cookie.expires if cookie.expires and cookie.expires > 0 else None,
        partition_key=cookie.partition_key if isinstance(cookie, Network.Cookie) else None,
    )


async def seed_from(tab: Tab) -> Seed:
    """Copy the tab's storage, and those of the profile's cookies that are for URLs that the app has used."""
    await tab.ready()
    frames = [frame for frame in await tab.documents() if origin_of(frame.url)]
    used = [endpoint_of(r.url) for r in reversed(tab.journal.ledger.since(0)) if not r.asset]
    urls = [url for url in dict.fromkeys([*(f.url for f in frames), *used]) if tab.origins.allows(url)]
    cookies = (await tab.session.send(Network.GetCookies(urls=urls[:MOST_URLS]))).cookies
    storage = dict[str, dict[str, dict[str, str]]]()
    for frame in frames:
        if frame.document and (origin := origin_of(frame.url) or "") not in storage:
            with suppress(Rejected):
                main = await frame.document.main()
                storage[origin] = {area: await READ_STORAGE(main, area) or {} for area in ("local", "session")}
    return Seed(list(map(_settable, cookies)), storage)


async def seed_from_context(tab: Tab, began_with: Seed | None) -> Seed:
    """All that a context of our own holds. An origin that the tab does not show now stays as it began."""
    # With no context named, the browser would give the whole of the person's profile.
    assert tab.context_id is not None
    everywhere = await tab.connection.root.send(Storage.GetCookies(browser_context_id=tab.context_id))
    shown, earlier = await seed_from(tab), began_with or Seed()
    databases = earlier.databases | await read_databases(tab)
    return Seed(list(map(_settable, everywhere.cookies)), earlier.storage | shown.storage, databases)


async def apply_seed(tab: Tab, seed: Seed) -> None:
    """The tab must be blank, and in a browser context of our own."""
    if seed.cookies:
        try:
            await tab.session.send(Network.SetCookies(cookies=seed.cookies))
        except Rejected as error:
            fault = f"The browser did not take the cookies to start with: {error!s:.100}."
            raise ReticleError(Code.BAD_FILE, fault, "Check the cookies' fields, or sign in afresh.") from None
    scripts: dict[str, str] = {}
    for origin, areas in seed.storage.items():
        databases = seed.databases.get(origin)
        if (any(areas.values()) or databases) and tab.origins.allows(origin):
            source = f"void ({bundle('seed')})({json.dumps({'origin': origin, **areas})});"
            source += restoring_script(origin, databases) if databases else ""
            scripts[origin] = (await tab.session.send(Page.AddScriptToEvaluateOnNewDocument(source=source))).identifier

    def remove_once_run(session: Session, event: Runtime.ExecutionContextCreated) -> None:
        # Seeding again on a later load would undo the app's own changes, such as a sign-out.
        if session is tab.session and (identifier := scripts.pop(event.context.origin, None)):
            session.send(Page.RemoveScriptToEvaluateOnNewDocument(identifier=identifier))

    if scripts:
        tab.listen(remove_once_run)
