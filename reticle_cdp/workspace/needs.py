"""Which flows must run before a flow, since it starts from the state in which they end."""

import hashlib
from collections.abc import Callable
from functools import cache

from .flows import entry_for
from .formats.flow import Flow
from .project import Workspace

MOST_DEPTH = 20
Lookup = Callable[[str], Flow | None]


def saved_flows(workspace: Workspace) -> Lookup:
    """It reads the disk, once for each name."""
    return cache(lambda name: entry_for(workspace, name).flow)


def with_needs(name: str, lookup: Lookup) -> list[str]:
    """That flow, and then all that it needs, however indirectly."""
    found = [name]
    for flow in map(lookup, found):
        found += [other for other in flow.needed if other not in found] if flow else []
    return found


def digest_with_needs(flow: Flow, lookup: Lookup) -> str:
    """A pass says nothing of the same flow behind another login."""
    needed = with_needs(flow.name, lambda name: flow if name == flow.name else lookup(name))[1:]
    digests = [flow.digest, *(other.digest if other else "" for other in map(lookup, needed))]
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16] if needed else flow.digest


def fault_in_needs(flow: Flow, lookup: Lookup) -> str | None:
    """A sentence, if its needs lead back to it or go on too long. A flow that only leads into a cycle has none."""
    chains, seen = [[flow.name]], {flow.name}
    for chain in chains:
        last = flow if len(chain) == 1 else lookup(chain[-1])
        for name in last.needed if last else ():
            if name == flow.name:
                return f"Its `needs` form a cycle: {' needs '.join([*chain, name])}."
            if len(chain) > MOST_DEPTH:
                return f"Its `needs` go more than {MOST_DEPTH} flows deep."
            if name not in seen:
                seen.add(name)
                chains.append([*chain, name])
    return None
