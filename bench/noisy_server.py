"""Prints the given number of lines a second, and a stack trace for each line on its input."""

import sys
import threading
import time
import traceback
from itertools import count

BATCH = 50


def fail_on_request() -> None:
    for _ in sys.stdin:
        try:
            {}["price"]
        except KeyError:
            traceback.print_exc()


threading.Thread(target=fail_on_request, daemon=True).start()
began = time.monotonic()
for first in count(0, BATCH):
    time.sleep(max(0, began + first / int(sys.argv[1]) - time.monotonic()))
    lines = (
        f'INFO:     127.0.0.1:50000 - "GET /orders/{n} HTTP/1.1" \x1b[32m200\x1b[0m\n'
        for n in range(first, first + BATCH)
    )
    print("".join(lines), end="", flush=True)
