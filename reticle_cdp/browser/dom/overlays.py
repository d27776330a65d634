"""What a development server's overlay says of the app."""

from ...page.bridge import PageCall
from ..tab import Tab
from .probe import probe_of

BUILD_ERROR = PageCall[[], str | None]("buildError")


async def read_build_error(tab: Tab) -> str | None:
    """For a claim that asks nothing else of the DOM. It spares the page the search for shadow roots."""
    document = (await tab.documents())[0].document
    return await BUILD_ERROR(await probe_of(document)) if document else None
