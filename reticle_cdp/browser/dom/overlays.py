"""What a development server's overlay says of the app."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...model.wire import Json
from ..tab import Tab
from .probe import probe_of


@dataclass(frozen=True)
class Overlay:
    build_error: str | None = None
    crashed: bool = False
    """It shows an exception that the app did not catch."""


def overlay_in(readings: Iterable[Json]) -> Overlay:
    troubled = [reading for reading in readings if "buildError" in reading or "crashed" in reading]
    return Overlay(troubled[0].get("buildError"), troubled[0].get("crashed", False)) if troubled else Overlay()


async def read_overlay(tab: Tab) -> Overlay:
    """For a claim that asks nothing else of the DOM. It spares the page the search for shadow roots."""
    document = (await tab.documents())[0].document
    return overlay_in([await (await probe_of(document)).call("overlay")] if document else [])
