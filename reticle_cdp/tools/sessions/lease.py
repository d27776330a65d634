"""reticle_lease."""

from typing import Annotated

from msgspec import Meta

from ...engine import leases
from ...engine.call import Call
from ...model.wire import Wire
from ..operation import Needs, NoArguments, Operation, Tool


class AcquireArgs(Wire):
    url: Annotated[str, Meta(max_length=8000)]
    ttl_ms: Annotated[int, Meta(ge=100, le=3_600_000)] = 300_000


class Acquired(Wire):
    session_id: str
    url: str
    ttl_ms: int


class Released(Wire):
    session_id: str
    released: bool


@Operation("lease", "acquire", retired="lease_acquire", drives=True)
async def acquire(call: Call, args: AcquireArgs) -> Acquired:
    """Open url in an isolated context, as a session that ends once unused for ttlMs. Above the cap it queues."""
    tab = await leases.acquire(call, args.url.strip(), args.ttl_ms / 1000)
    return Acquired(tab.id, tab.url, args.ttl_ms)


@Operation("lease", "release", retired="lease_release", drives=True, needs=Needs.TAB)
async def release(call: Call, args: NoArguments) -> Released:
    """Close the lease named by sessionId."""
    await leases.release(call.services, call.tab)
    return Released(call.tab.id, True)


OBSERVERS = [leases.LeaseKeeper]
TOOLS = [Tool("lease", "Acquire or release a session with cookies and storage of its own, for work in parallel.")]
