"""Maps a position in a running script to the project's file and line. When in doubt, it gives no line."""

from .coverage import files_that_ran
from .lines import Declared, declared_source, parse_stack, source_of
from .scripts import forget_maps, is_server_frame, server_sites, url_of

__all__ = [
    "Declared",
    "declared_source",
    "files_that_ran",
    "forget_maps",
    "is_server_frame",
    "parse_stack",
    "server_sites",
    "source_of",
    "url_of",
]
