"""An action just after a load waits for the page's first data, as a person would.

Otherwise that data could meet the claim, or come with the handlers that the action needs.
"""

from contextlib import suppress

from ...browser.tab import Tab
from ...capture.attribution import chain_of
from ...cdp.connection import CdpError
from ...claims.requests import awaited_reads, is_own
from ...model.proof.evidence import Evidence, ProjectConfig
from ...model.proof.records import LOAD_JOB
from ...verdict.settling import LONG_POLL
from .freshness import until_idle


async def await_first_data(tab: Tab, config: ProjectConfig, deadline: float) -> None:
    """A long poll looks the same, so the wait ends soon after the first read, and does not change the verdict."""
    journal, load = tab.journal, tab.journal.marks[-1]
    if load.job != LOAD_JOB:
        return
    # The page's scripts may have taken any time to come, so the load's own start says little.
    reads = (r for r in journal.ledger.since(journal.document_began) if r.resource_type in ("Fetch", "XHR"))
    deadline = min(deadline, max(load.at, next((read.at for read in reads), 0)) + LONG_POLL)

    def has_come() -> bool:
        page = Evidence(app_url=tab.url, config=config, requests=tuple(journal.ledger.since(journal.document_began)))
        return not any(not (read.asset or chain_of(read)) and is_own(read, None, page) for read in awaited_reads(page))

    while (left := deadline - journal.clock()) > 0 and not has_come():
        await tab.until(has_come, left)
        with suppress(CdpError):  # The action will find out what has become of the page.
            await until_idle(tab.main_frame.document)
