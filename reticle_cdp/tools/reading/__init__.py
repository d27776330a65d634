"""Tools that read the page."""

from functools import partial

from ..operation import Needs, Operation

read_operation = partial(Operation, drives=False, needs=Needs.PAGE, among_thirty=True, costed=True)
