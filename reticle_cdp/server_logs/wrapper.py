"""Runs a command as if it had been typed, and logs its output. POSIX only.

The command keeps our standard input, controlling terminal and process group. So keys, Ctrl-C, Ctrl-Z and job control
reach it with no help from us. Only its output passes through us.
"""

import os
import resource
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from .relay import Relay
from .writing import LogWriter

_FORWARDED = (
    signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM,
    signal.SIGTSTP, signal.SIGCONT, signal.SIGWINCH,
)  # fmt: skip
# The system drops a pending one of these when the other comes.
_CANCELLED_BY: dict[int, int] = {signal.SIGTSTP: signal.SIGCONT, signal.SIGCONT: signal.SIGTSTP}
_COMMAND_ENDED = b"\0"


def run(command: Sequence[str], log: LogWriter) -> int:
    """Gives the command's exit status, or dies of the signal that it died of."""
    relay = Relay(log)
    # One that is ignored, as under nohup, stays ignored for the command.
    forwarded = [number for number in _FORWARDED if signal.getsignal(number) is not signal.SIG_IGN]
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, forwarded)
    outputs = [(os.POSIX_SPAWN_DUP2, relay.streams[index].theirs, fd) for index, fd in ((0, 1), (-1, 2))]
    # Python ignores these two for its own sake.
    restored = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        pid = os.posix_spawnp(
            command[0], list(command), os.environ, file_actions=outputs, setsigmask=mask, setsigdef=restored
        )
    except OSError as error:
        log.close()
        missing = isinstance(error, FileNotFoundError)
        print(f"reticle-cdp: {command[0]}: {'command not found' if missing else error.strerror}", file=sys.stderr)
        return 127 if missing else 126
    for stream in relay.streams:
        os.close(stream.theirs)
    forwarder = _Forwarder(pid, forwarded)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    status = _follow(pid, relay, forwarder)
    forwarder.close()
    relay.drain()
    log.close()
    if relay.streams and os.fork() == 0:
        # What the command left running may print on, as a server does when npm has already gone after Ctrl-C.
        os.close(0)
        while relay.streams:
            relay.copy()
        os._exit(0)
    if os.WIFSIGNALED(status):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump of ours would replace the command's.
        _suffer(os.WTERMSIG(status))
    return os.waitstatus_to_exitcode(status)


def _follow(pid: int, relay: Relay, forwarder: "_Forwarder") -> int:
    """Relays output until the command has ended, and gives its wait status."""
    woken, waker = os.pipe()
    os.set_blocking(woken, False)
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        changed, status = os.waitpid(pid, os.WNOHANG | os.WUNTRACED)
        if changed and not os.WIFSTOPPED(status):
            return status
        # The shell waits for us, so we stop once the command has. A debugger's SIGSTOP is none of the shell's business.
        if changed and (os.WSTOPSIG(status) == signal.SIGTSTP or forwarder.asked_to_stop):
            relay.drain()
            forwarder.asked_to_stop = False
            _suffer(os.WSTOPSIG(status))
        relay.copy(wake=woken)
        with suppress(BlockingIOError):
            os.read(woken, 1024)
            relay.resize()


def _suffer(number: int) -> None:
    """Lets a signal have its usual effect on us."""
    handler = None if number in (signal.SIGKILL, signal.SIGSTOP) else signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    if handler is not None:
        signal.signal(number, handler)


class _Forwarder:
    """Passes on a signal that was sent to us alone, but not one that was sent to the whole process group.

    The command has had the second kind already, and many servers take a second Ctrl-C as an order to skip their
    clean-up. A handler cannot tell the two apart, so a small process in the same group does: if it has not had the
    signal too, it sends it to the command. It also kills the command if we are killed.
    """

    def __init__(self, command: int, forwarded: Sequence[int]) -> None:
        self.asked_to_stop = False
        heard, self._tell = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            _forward(heard, command)
        os.close(heard)
        for number in forwarded:
            signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, frame: object) -> None:
        self.asked_to_stop |= number == signal.SIGTSTP
        with suppress(BrokenPipeError):
            os.write(self._tell, bytes([number]))

    def close(self) -> None:
        with suppress(BrokenPipeError):
            os.write(self._tell, _COMMAND_ENDED)
        os.waitpid(self._pid, os.WUNTRACED)


def _forward(heard: int, command: int) -> NoReturn:
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        os.dup2(heard, 0)
        os.closerange(1, 1024)
        while (message := os.read(0, 1)) != _COMMAND_ENDED:
            if not message:
                os.kill(command, signal.SIGKILL)
                break
            number, pending = message[0], signal.sigpending()
            if number in pending:
                signal.sigwait([number])
            elif _CANCELLED_BY.get(number) not in pending:
                os.kill(command, number)
    finally:
        os._exit(0)
