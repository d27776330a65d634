from ..frame import Document  # TEMPORARY: remove this folder
from ..tab import Tab


async def app_documents(tab: Tab) -> list[Document]:
    return await tab.app_documents()
