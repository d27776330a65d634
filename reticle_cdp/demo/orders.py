"""The shop's order book, with a bug. The demo runs a copy of this file from inside its project."""

import sqlite3
from contextlib import closing


def save_order(total: float) -> None:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table orders (amount)")
        database.execute("insert into orders (total) values (?)", (total,))
