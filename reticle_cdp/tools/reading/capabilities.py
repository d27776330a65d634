"""reticle_capabilities."""

import asyncio

from ...browser.stores.reading import read_stores
from ...browser.utility import call_utility, unless_gone
from ...engine.call import Call
from ...model.wire import Wire
from ...page.bridge import PageCall
from ...workspace.flows import flow_names
from ..operation import NoArguments
from . import read_operation

MOST_NAMES = 200
_TESTIDS = PageCall[[int], list[str]]("testids")


class Capabilities(Wire):
    testids: list[str]
    signals: list[str]
    """Those that the session has been heard to send."""
    stores: list[str]
    flows: list[str]
    note: str | None = None


@read_operation("capabilities")
async def capabilities(call: Call, args: NoArguments) -> Capabilities:
    """What this app offers to write queries and predicates with:
    the page's test ids and stores, the signals heard so far, and the saved flows.
    """
    tab = call.tab
    asked = [unless_gone(call_utility(one, _TESTIDS, MOST_NAMES + 1)) for one in await tab.app_documents()]
    found = (
        [testid for testids in await asyncio.gather(*asked) for testid in testids or ()],
        [signal.name for signal in tab.journal.signals.since(0)],
        (await read_stores(tab))[0],
        await asyncio.to_thread(flow_names, call.workspace),
    )
    testids, signals, stores, flows = lists = [list(dict.fromkeys(names)) for names in found]
    note = f"Each list is cut at {MOST_NAMES}." if any(len(names) > MOST_NAMES for names in lists) else None
    return Capabilities(testids[:MOST_NAMES], signals[:MOST_NAMES], stores[:MOST_NAMES], flows[:MOST_NAMES], note)
