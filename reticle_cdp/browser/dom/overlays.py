"""What a development server's overlay says of the app."""

from ..tab import Tab
from .probe import probe_of


async def read_build_error(tab: Tab) -> str | None:
    """For a claim that asks nothing else of the DOM. It spares the page the search for shadow roots."""
    document = (await tab.documents())[0].document
    error: str | None = await (await probe_of(document)).call("buildError") if document else None
    return error
