"""`fill` sends no keys, so it would get text into a field whose handlers let no person type or paste it."""

from dataclasses import asdict

from ...devtools import Runtime
from ...page.bridge import PAGE_DEADLINE, Handle, PageCall
from ...page.bundles import bundle
from ..frame import Document
from .keys import chord_for

KEY_HANDLERS = PageCall[[], Handle | None]("keyHandlers")


async def swallows_keys(document: Document, text: str) -> bool:
    """Whether the focused field cancels both the text's first key and the key that pastes, and does nothing else."""
    main = await document.main()
    if not text or not (found := await KEY_HANDLERS(main)):
        return False
    command = Runtime.CallFunctionOn(
        function_declaration=f"function (first) {{ return ({bundle('typing')})({{ focused: this, first }}) }}",
        object_id=found.object_id,
        arguments=[Runtime.CallArgument(value=asdict(chord_for(text[0]).key))],
        throw_on_side_effect=True,
        silent=True,
    )
    reply = main.session.send(command, timeout=PAGE_DEADLINE)
    main.release(found)
    return (await reply).result.value is True
