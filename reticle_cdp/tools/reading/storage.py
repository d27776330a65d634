"""reticle_storage."""

import asyncio
from typing import Annotated, get_args

from msgspec import Meta

from ...browser.storage.reading import stored_items
from ...browser.storage.seeding import as_storage_state, seed_from
from ...engine.call import Call
from ...model.errors import bad_arguments
from ...model.proof.facts import StorageArea
from ...model.support.printing import clip
from ...model.support.secrets import REDACTED, is_secret_key
from ...model.wire import Wire
from ...workspace.exports import is_ignored, write_export
from . import read_operation

MOST_KEYS = 200
LISTED_CHARACTERS, MOST_CHARACTERS = 500, 15_000


class StorageArgs(Wire):
    area: StorageArea | None = None
    key: Annotated[str, Meta(max_length=2000)] | None = None
    export: Annotated[str, Meta(max_length=1000)] | None = None


class Stored(Wire, kw_only=True):
    local: dict[str, str] | None = None
    session: dict[str, str] | None = None
    cookies: dict[str, str] | None = None
    found: bool | None = None
    area: StorageArea | None = None
    value: str | None = None
    note: str | None = None
    path: str | None = None
    warning: str | None = None


@read_operation("storage")
async def storage(call: Call, args: StorageArgs) -> Stored:
    """Read local storage, session storage and cookies, or one `key`.

    HttpOnly cookies are listed too. Cookie values and secrets are masked; a storage predicate can match them.
    `export` instead writes the session's login to that path in the project, for --storage-state.
    """
    if args.export is not None:
        if args.area or args.key is not None:
            raise bad_arguments("`export` writes the whole state, so it takes no `area` or `key`.")
        return await _export(call, args.export)

    def shown(area: StorageArea, key: str, value: str, longest: int) -> str:
        if area == "cookies" or (value and is_secret_key(key)):
            return REDACTED
        # A known secret is masked before the cut, which could leave half of it unrecognisable.
        text = call.services.redactor.text(value[: longest + 1000])
        return text if len(text) <= longest and len(value) <= longest + 1000 else text[:longest] + "…"

    areas: tuple[StorageArea, ...] = (args.area,) if args.area else get_args(StorageArea)
    held = {area: await stored_items(call.tab, area) for area in areas}
    notes = [f"This page may not use {area} storage." for area, items in held.items() if items is None]
    if args.key is not None:
        for area, items in held.items():
            if items and args.key in items:
                note = f"The value was cut from {len(items[args.key]):,} characters."
                value = shown(area, args.key, items[args.key], MOST_CHARACTERS)
                return Stored(found=True, area=area, value=value, note=note if len(value) > MOST_CHARACTERS else None)
        return Stored(found=False, note=" ".join(notes) or None)
    maps = {
        area: {clip(key, 200): shown(area, key, items[key], LISTED_CHARACTERS) for key in sorted(items)[:MOST_KEYS]}
        for area, items in held.items()
        if items is not None
    }
    if any(len(items or ()) > MOST_KEYS for items in held.values()):
        notes.append(f"Only the first {MOST_KEYS} keys of an area are listed; ask for another by key.")
    if any(len(value) > LISTED_CHARACTERS for items in maps.values() for value in items.values()):
        notes.append("A value that ends in … was cut; ask for it by key.")
    return Stored(
        local=maps.get("local"), session=maps.get("session"), cookies=maps.get("cookies"), note=" ".join(notes) or None
    )


async def _export(call: Call, where: str) -> Stored:
    state = as_storage_state(await seed_from(call.tab))
    path = await asyncio.to_thread(write_export, call.workspace, where, state)
    items = sum(len(origin["localStorage"]) for origin in state["origins"])
    exported = Stored(path=path, note=f"Cookies: {len(state['cookies'])}. Items of local storage: {items}.")
    if not await asyncio.to_thread(is_ignored, call.workspace, path):
        exported.warning = f"git does not ignore {path}, which holds a login. Add it to .gitignore."
    return exported
