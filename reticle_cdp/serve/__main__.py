"""The daemon that a shim starts. It loads no command line, and its settings come where no other user sees them."""

import pickle
import sys

from ..model.errors import ReticleError
from .process import serve

if __name__ == "__main__":
    try:
        serve(pickle.load(sys.stdin.buffer), exit_when_idle=True)
    except ReticleError as error:
        sys.exit(str(error))
