"""Copies a command's output both to a log and to where it would have gone. POSIX only."""

import os
import select
import signal
import termios
import tty
from contextlib import suppress

from .writing import LogWriter

CHUNK = 65_536
# More than a pipe or a terminal can hold, so only a process that is still printing is cut short by it.
MOST_CHUNKS_DRAINED = 64


class Stream:
    """Stands in for one of our own outputs: a terminal for a terminal, and a pipe for anything else."""

    def __init__(self, target: int) -> None:
        self.target, self.is_terminal = target, os.isatty(target)
        self.ours, self.theirs = os.openpty() if self.is_terminal else os.pipe()
        if self.is_terminal:
            modes = termios.tcgetattr(target)
            modes[tty.OFLAG] &= ~termios.OPOST  # The real terminal turns line ends into its own.
            termios.tcsetattr(self.theirs, termios.TCSANOW, modes)
            self._modes = termios.tcgetattr(self.ours)
            self.copy_size()

    def copy_size(self) -> bool:
        """Whether the size had changed."""
        with suppress(termios.error):  # The terminal may have been closed.
            if self.is_terminal and (size := termios.tcgetwinsize(self.target)) != termios.tcgetwinsize(self.ours):
                termios.tcsetwinsize(self.ours, size)
                return True
        return False

    def copy_modes(self) -> None:
        """curses sets the keyboard's modes through its output, so they have to reach the real terminal."""
        with suppress(termios.error):
            if self.is_terminal and (modes := termios.tcgetattr(self.ours)) != self._modes:
                self._modes, real = modes, termios.tcgetattr(self.target)
                for part in (tty.IFLAG, tty.LFLAG, tty.CC):
                    real[part] = modes[part]
                termios.tcsetattr(self.target, termios.TCSANOW, real)


class Relay:
    def __init__(self, log: LogWriter) -> None:
        self._log = log
        # Two outputs that go to one place share one stream, which keeps their order.
        shared = os.path.sameopenfile(1, 2)
        self.streams = [Stream(1)] if shared else [Stream(1), Stream(2)]

    def resize(self) -> None:
        """The command heard of the new size before its own terminal had it, so it is told again."""
        if [stream for stream in self.streams if stream.copy_size()]:
            os.killpg(0, signal.SIGWINCH)

    def copy(self, timeout: float | None = None, *, wake: int | None = None) -> bool:
        """Waits for output, or for `wake` to be readable. Gives whether any stream had something to say."""
        waited_on = [stream.ours for stream in self.streams] + ([] if wake is None else [wake])
        ready = select.select(waited_on, [], [], timeout)[0]
        speaking = [stream for stream in self.streams if stream.ours in ready]
        for stream in speaking:
            if not self._copy_from(stream):
                # If it is the reader that has gone, the command now learns so, as it would have without us.
                self.streams.remove(stream)
                os.close(stream.ours)
        return bool(speaking)

    def drain(self) -> None:
        for _ in range(MOST_CHUNKS_DRAINED):
            if not self.copy(0):
                return

    def _copy_from(self, stream: Stream) -> bool:
        """False once either end has closed."""
        stream.copy_modes()
        try:
            output = os.read(stream.ours, CHUNK)
            if not output:
                return False
            self._log.write(output, stream.target)
            while output:
                select.select([], [stream.target], [])  # Another program may have made it non-blocking.
                with suppress(BlockingIOError):
                    output = output[os.write(stream.target, output) :]
        except OSError:
            return False
        return True
