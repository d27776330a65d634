"""reticle_look's `evaluate`."""

import re
from typing import Annotated, Any, get_args

from msgspec import Meta

from ...browser import dom
from ...browser.dom.frames import InFrame, sweep
from ...browser.evaluation import evaluate
from ...browser.storage.reading import stored_items
from ...capture.redact import Redactor
from ...engine.call import Call
from ...model.errors import ReticleError
from ...model.proof.facts import StorageArea
from ...model.support.secrets import is_secret_key, mask_under
from ...model.wire import Json, Wire
from ...page.bridge import PageCall
from ..operation import Needs, Operation


class EvaluateArgs(Wire):
    expression: Annotated[str, Meta(min_length=1, max_length=10_000)]
    ref: str | None = None


class Value(Wire):
    value: Any
    truncated: bool = False


class _Secrets(InFrame):
    values: tuple[str, ...] = ()


_SECRET_VALUES = PageCall[[Json], _Secrets]("secretValues")
# As in `.token`, `["token"]` and `get("token")`, but not in the selector `("#token")`.
_LAST_NAME = re.compile(r"""(?:(?<![\w$])[\w$]++|['"`][\w$-]++['"`][\])])(?=[\s;]*+\Z)""")


@Operation("look", "evaluate", drives=False, needs=Needs.PAGE, costed=True)
async def read_expression(call: Call, args: EvaluateArgs) -> Value:
    """The value of a JavaScript expression that has no side effect. `element` is the element of `ref`."""
    element = await dom.locate(call.tab, args.ref) if args.ref else None
    document = element.document if element else (await call.tab.app_documents())[0]
    secrets = await _page_secrets(call)
    try:
        evaluated = await evaluate(document, args.expression, element)
    except ReticleError as error:
        raise ReticleError(error.code, secrets.text(error.error), error.recovery) from None
    # The value of `user.token` leaves apart from its key, by which it would be masked within `user`.
    name = _LAST_NAME.search(args.expression)
    return Value(secrets.value(mask_under(name[0] if name else "", evaluated.value)), evaluated.cut)


async def _page_secrets(call: Call) -> Redactor:
    """Other reads mask these by where they stand. An expression takes them from there, so they are masked by value."""
    redactor = Redactor()
    for area in get_args(StorageArea):
        for key, value in (await stored_items(call.tab, area) or {}).items():
            if is_secret_key(key):
                redactor.remember(value)
            if area == "cookies":
                redactor.remember_cookie(key, value)
    for reply in (await sweep(call.tab, [], _SECRET_VALUES)).replies:
        for value in reply.value.values:
            redactor.remember(value)
    return redactor
