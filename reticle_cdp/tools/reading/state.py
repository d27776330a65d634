"""reticle_look {action: "state"}, and the listeners that stores and source lines need in every tab."""

from typing import Annotated, Any

from msgspec import UNSET, Meta

from ...browser import dom
from ...browser.development.dev_servers import follow_dev_server
from ...browser.development.frameworks import follow_frameworks
from ...browser.development.logged_errors import follow_logged_errors
from ...browser.stores.answers import WHOLE_PATH, Ambiguous, best_store
from ...browser.stores.reading import read_component, read_stores
from ...engine.call import Call, Observer
from ...engine.proving.freshness import ProjectWatching
from ...model.errors import bad_arguments
from ...model.support.secrets import mask_under
from ...model.wire import Wire
from . import read_operation

_NO_STORE = "No store was found. The app can offer one: (window.__reticleStores ??= new Map()).set(name, store)."
_NO_COMPONENT = "No React or Vue component holds that element."
_CUT = "Parts in [brackets] are not shown. Narrow with store and path, or raise depth."


class StateArgs(Wire):
    store: Annotated[str, Meta(max_length=200)] | None = None
    path: Annotated[str, Meta(max_length=1000)] | None = None
    depth: Annotated[int, Meta(ge=0, le=20)] = 6
    ref: str | None = None

    def __post_init__(self) -> None:
        if self.ref is not None and self.store is not None:
            raise ValueError("give `store` or `ref`, not both")


class State(Wire):
    store_names: list[str]
    stores: dict[str, Any] | None = None
    store: str | None = None
    """The one that the path was read from."""
    found: bool | None = None
    value: Any = UNSET
    available_keys: list[str] | None = None
    truncated: str | None = None
    note: str | None = None


@read_operation("look", "state", retired="state")
async def state(call: Call, args: StateArgs) -> State:
    """The app's stores, or the value at a dotted path; with ref, that element's component's own state."""
    path = args.path or ""
    if args.ref is None:
        names, answers = await read_stores(call.tab, args.store, path, args.depth)
    else:
        names, answers = await read_component(await dom.locate(call.tab, args.ref), path, args.depth)
    if not answers:
        note = "No store has that name." if names else _NO_COMPONENT if args.ref else _NO_STORE
        return State(names, None if path else {}, found=False if path or args.store else None, note=note)
    if not path:
        cut = any(answer.cut for answer in answers.values())
        values = {name: answer.value for name, answer in answers.items()}
        return State(names, values, truncated=_CUT if cut else None)
    try:
        store = best_store([answers], named=len(answers) == 1)
    except Ambiguous as ambiguous:
        raise bad_arguments(f"Cannot tell which is meant: {ambiguous}.", "Repeat the call with `store`.") from None
    if store is None:
        keys = [key for answer in answers.values() for key in answer.keys]
        return State(names, found=False, available_keys=list(dict.fromkeys(keys))[:60])
    answer = answers[store]
    if answer.fit < WHOLE_PATH:
        return State(names, store=store, found=False, available_keys=answer.keys)
    value = mask_under(f"{store} {path}", answer.value)
    return State(names, store=store, found=True, value=value, truncated=_CUT if answer.cut else None)


class _DevelopmentListeners(Observer):
    async def start(self) -> None:
        self.services.browser.on_tab += [follow_frameworks, follow_dev_server, follow_logged_errors]


OBSERVERS = [_DevelopmentListeners, ProjectWatching]
