"""The daemon that a shim starts. Its settings come on standard input, where no other user can see the token."""

import pickle
import sys

from ..model.errors import ReticleError
from .daemon import serve

if __name__ == "__main__":
    try:
        serve(pickle.load(sys.stdin.buffer), exit_when_idle=True)
    except ReticleError as error:
        sys.exit(str(error))
