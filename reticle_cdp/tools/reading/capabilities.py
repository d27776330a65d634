"""reticle_capabilities."""

import asyncio

from ...browser.pictures.lens import app_documents, call_lens, unless_gone
from ...browser.stores import store_names
from ...engine.call import Call
from ...model.wire import Wire
from ...workspace.flows import flow_names
from ..operation import Needs, NoArguments, Operation

MOST_NAMES = 200


class Capabilities(Wire):
    testids: list[str]
    signals: list[str]
    """Those that the session has been heard to send."""
    stores: list[str]
    flows: list[str]
    note: str | None = None


async def capabilities(call: Call, args: NoArguments) -> Capabilities:
    tab = call.tab
    asked = [unless_gone(call_lens(document, "testids", MOST_NAMES + 1)) for document in await app_documents(tab)]
    found = (
        [testid for testids in await asyncio.gather(*asked) for testid in testids or ()],
        [signal.name for signal in tab.journal.signals.since(0)],
        await store_names(tab),
        await asyncio.to_thread(flow_names, call.workspace),
    )
    testids, signals, stores, flows = lists = [list(dict.fromkeys(names)) for names in found]
    note = f"Each list is cut at {MOST_NAMES}." if any(len(names) > MOST_NAMES for names in lists) else None
    return Capabilities(testids[:MOST_NAMES], signals[:MOST_NAMES], stores[:MOST_NAMES], flows[:MOST_NAMES], note)


OPERATIONS = [
    Operation(
        tool="capabilities",
        summary="What this app offers to write queries and predicates with: "
        "the page's test ids and stores, the signals heard so far, and the saved flows.",
        args=NoArguments,
        result=Capabilities,
        handler=capabilities,
        drives=False,
        needs=Needs.PAGE,
        among_thirty=True,
        costed=True,
    )
]
