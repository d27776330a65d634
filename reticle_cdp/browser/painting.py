"""Keeps a tab painting. One that nobody sees paints once a second or never, and input and pictures wait for that."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..devtools import Page
from .tab import Tab


class _Screencast:
    users = 0


@contextmanager
def painting(tab: Tab) -> Iterator[None]:
    """A screencast counts as a viewer. Its frames are one pixel each, and nothing reads them."""
    screencast = tab.state(_Screencast)
    if not screencast.users:
        tab.session.send(Page.StartScreencast(format="jpeg", max_width=1, max_height=1))
    screencast.users += 1
    try:
        yield
    finally:
        screencast.users -= 1
        if not screencast.users:
            tab.session.send(Page.StopScreencast())
