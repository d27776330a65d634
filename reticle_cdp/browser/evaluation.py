"""Evaluates an expression in the app's own world, with V8 forbidding every side effect."""

import asyncio
import re
from typing import Any

from msgspec import Struct, convert

from ..cdp.connection import Rejected, all_of
from ..devtools import Runtime
from ..model.errors import ReticleError, bad_arguments
from ..model.support.printing import clip
from ..page.bridge import PAGE_DEADLINE
from ..page.bundles import bundle
from .dom.refs import Located
from .frame import Document
from .worlds import in_main_world

DEADLINE_MS = 1000
# V8 calls the last result in this group `$_`. It hands an object to `Runtime.evaluate`, which alone has a deadline.
_CONSOLE = "console"
_ONLY_READ = (
    "Use reticle_act to change the page. V8 also refuses some harmless methods: use querySelector or querySelectorAll "
    "for closest, matches and getElementById, and a property, as in localStorage.key, for getItem and getPropertyValue."
)
# V8 refuses the commonest read of all, but allows its equal.
_BY_ID = re.compile(r"""\.getElementById\((['"])([\w-]+)\1\)""")


class Evaluated(Struct):
    value: Any
    cut: bool


async def evaluate(document: Document, expression: str, element: Located | None) -> Evaluated:
    session = document.session

    def run(source: str, *, by_value: bool) -> "asyncio.Future[Runtime.EvaluateResult]":
        command = Runtime.Evaluate(
            expression=source,
            context_id=document.context_id,
            object_group=_CONSOLE,
            include_command_line_api=True,
            throw_on_side_effect=True,
            timeout=DEADLINE_MS,
            silent=True,
            return_by_value=by_value,
        )
        return session.send(command, timeout=PAGE_DEADLINE)

    expression = _BY_ID.sub(r""".querySelector('[id="\2"]')""", expression)
    # Braces would be read as a block, where an object is meant.
    source = f"({expression}\n)" if expression.lstrip().startswith("{") else expression
    if element:
        handle = await in_main_world(element)
        itself = "function () { return this }"
        session.send(
            Runtime.CallFunctionOn(function_declaration=itself, object_id=handle.object_id, object_group=_CONSOLE)
        )
        session.send(Runtime.ReleaseObject(object_id=handle.object_id))
    # The commands are written back to back, so no other call's value can come between them.
    binding = "const element = $_;" if element else ""
    replies = run(f"{{{binding}\n{source}\n}}", by_value=False), run(f"({bundle('evaluate')})($_)", by_value=True)
    session.send(Runtime.ReleaseObjectGroup(object_group=_CONSOLE))
    try:
        evaluated, described = await all_of(*replies)
    except Rejected as error:
        if "terminated" not in str(error):
            raise
        raise bad_arguments(f"The expression ran for over {DEADLINE_MS} ms, and was stopped.", "Read less.") from None
    if details := evaluated.exception_details or described.exception_details:
        raise _refusal(details)
    found = convert(described.result.value, Evaluated)
    return Evaluated(_with_objects(found.value), found.cut)


def _with_objects(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_objects(item) for key, item in value["entries"]}
    return list(map(_with_objects, value)) if isinstance(value, list) else value


def _refusal(details: Runtime.ExceptionDetails) -> ReticleError:
    thrown = details.exception
    said = str((thrown and (thrown.description or thrown.value)) or details.text).partition("\n    at ")[0]
    if said.startswith("EvalError: Possible side-effect"):
        return bad_arguments("The expression may have a side effect, so it was stopped before that.", _ONLY_READ)
    return bad_arguments(
        f"The expression threw {clip(said, 500)}.", "Correct it. With `ref`, `element` is that element."
    )
