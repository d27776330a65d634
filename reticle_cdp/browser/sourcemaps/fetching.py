"""Fetches a script or its map from the app's own server."""

import aiohttp
from yarl import URL

from ...model.support.hosts import is_loopback
from ..origins import Origins

MOST_MAP_BYTES = 30_000_000
FETCH_SECONDS = 5.0


async def fetch(origins: Origins, url: str) -> bytes | None:
    """We fetch it ourselves, because the browser would follow redirects to any origin and show the app the request."""
    if not origins.allows(url):
        return None
    address = URL(url).with_user(None)
    local, headers = is_loopback(address.raw_host or ""), {"Host": address.raw_authority}
    if (address.raw_host or "").endswith(".localhost"):  # Browsers know these names; resolvers may not.
        address = address.with_host("localhost")
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(FETCH_SECONDS)) as client,
            # A local development server's certificate is self-signed.
            client.get(address, headers=headers, allow_redirects=False, ssl=not local) as reply,
        ):
            content = bytearray()
            async for chunk in reply.content.iter_any():
                content += chunk
                if len(content) > MOST_MAP_BYTES:
                    return None
            return bytes(content) if reply.status == 200 else None
    except (aiohttp.ClientError, TimeoutError):
        return None
