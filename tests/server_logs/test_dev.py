"""`reticle-cdp dev` must be invisible, so most of these run it from an interactive shell on a real terminal."""

import os
import select
import shlex
import signal
import subprocess
import sys
import termios
from contextlib import suppress

import pytest

from tests.support.daemon import COMMAND, run_cli
from tests.support.waiting import eventually, is_running

pytestmark = pytest.mark.slow
DEV = (*COMMAND, "dev", "--")
PROMPT = "prompt> "
# It answers each line with its state, so that a test never waits for a time.
PROGRAM = """
import os, signal, sys, termios, tty
heard, sizes = [], []
def note(number, frame):
    heard.append(signal.Signals(number).name)
    size = os.get_terminal_size() if os.isatty(1) else (0, 0)
    sizes.append(tuple(size))
for number in (signal.SIGINT, signal.SIGWINCH, signal.SIGUSR1, signal.SIGCONT):
    signal.signal(number, note)
print("ready", os.getpid(), [os.isatty(fd) for fd in range(3)], flush=True)
for line in sys.stdin:
    print("answer:", eval(line), flush=True)
"""


class Terminal:
    def __init__(self, folder):
        self._master, slave = os.openpty()
        termios.tcsetwinsize(slave, (24, 100))
        login = "import os; os.login_tty(0); os.execvp('bash', ['bash', '--norc', '--noediting', '-i'])"
        env = os.environ | {"PS1": PROMPT, "HISTFILE": os.devnull, "TERM": "xterm"}
        self._shell = subprocess.Popen([sys.executable, "-c", login], stdin=slave, cwd=folder, env=env)
        os.close(slave)
        self._unread = ""
        self.expect(PROMPT)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def expect(self, text):
        """Gives what came before it."""
        while text not in self._unread:
            assert select.select([self._master], [], [], 30)[0], f"no {text!r} in {self._unread!r}"
            self._unread += os.read(self._master, 65536).decode()
        before, _, self._unread = self._unread.partition(text)
        return before

    def start(self, suffix=""):
        self.type(f"{shlex.join([*DEV, sys.executable, 'program.py'])}{suffix}\n")
        self.expect("ready ")
        self.pid = int(self.expect(" "))
        return self.expect("\r\n")

    def ask(self, expression):
        self.type(expression + "\n")
        self.expect("answer: ")
        return self.expect("\r\n")

    def status(self):
        self.expect(PROMPT)
        self.type("echo status=$?.\n")
        self.expect("\nstatus=")
        status = int(self.expect("."))
        self.expect(PROMPT)
        return status

    def resize(self, columns, rows):
        termios.tcsetwinsize(self._master, (rows, columns))

    def close(self):
        with suppress(OSError):
            os.close(self._master)
        self._master = -1
        self._shell.wait(10)


@pytest.fixture
def terminal(project):
    (project / "program.py").write_text(PROGRAM)
    (project / ".reticle").mkdir()
    opened = Terminal(project)
    yield opened
    opened.close()


def logged(project):
    return "".join(file.read_text() for file in (project / ".reticle/server").glob("*.log"))


def test_a_terminal_stays_a_terminal(terminal, project):
    assert terminal.start() == "[True, True, True]"
    assert terminal.ask("tuple(os.get_terminal_size())") == "(100, 24)"
    assert terminal.ask(r"'\033[31mred'") == "\x1b[31mred"
    assert terminal.ask("os.close(os.open('/dev/tty', os.O_RDWR))") == "None"

    terminal.resize(120, 40)
    eventually(lambda: terminal.ask("sizes[-1:]") == "[(120, 40)]", "a signal that comes after the new size")

    terminal.type("\x03")
    eventually(lambda: "SIGINT" in terminal.ask("heard"))
    # A signal for the wrapper alone is passed on after any second copy of the Ctrl-C would have been.
    terminal.ask("os.kill(os.getppid(), signal.SIGUSR1)")
    eventually(lambda: "SIGUSR1" in terminal.ask("heard"))
    assert terminal.ask("heard.count('SIGINT'), heard.count('SIGUSR1')") == "(1, 1)"

    terminal.type("sys.exit(7)\n")
    assert terminal.status() == 7
    assert "answer: \x1b[31mred\n" in logged(project)
    assert (project / ".reticle/server/.gitignore").read_text() == "*\n"


def test_ctrl_z_stops_the_job_and_fg_resumes_it(terminal):
    terminal.start()
    for _ in range(2):
        terminal.type("\x1a")
        terminal.expect("Stopped")
        assert terminal.status() == 128 + signal.SIGTSTP
        terminal.resize(90, 30)
        terminal.type("fg\n")
        terminal.expect("program.py\r\n")
        eventually(lambda: terminal.ask("tuple(os.get_terminal_size())") == "(90, 30)")
    terminal.ask("signal.signal(signal.SIGTSTP, signal.SIG_IGN) and 0")
    terminal.type("\x1a")
    assert terminal.ask("heard.count('SIGCONT')") == "2", "a command that ignores Ctrl-Z runs on"
    terminal.type("\x04")
    assert terminal.status() == 0


@pytest.mark.parametrize("fd", [0, 1], ids=["as Node does", "as curses does"])
def test_single_keys_reach_a_command_that_asks_for_them(terminal, fd):
    terminal.start()
    terminal.type(f"[tty.setcbreak({fd}), print('press' + '!', flush=True), os.read(0, 1)][-1]\n")
    terminal.expect("press!")
    terminal.type("r")
    assert terminal.expect("answer: b'r'").strip() == "", "the key is not echoed"


def test_ctrl_c_ends_it_and_what_it_left_running_can_still_print(terminal):
    late = "trap 'read line < go; echo good$line; exit' INT; echo up$((1))\nwhile :; do sleep 0.05; done"
    parent = (
        "import signal, subprocess, sys; signal.signal(2, signal.SIG_DFL); subprocess.run(['bash', '-c', sys.argv[1]])"
    )
    terminal.type(f"mkfifo go; {shlex.join([*DEV, sys.executable, '-c', parent, late.replace(chr(10), '; ')])}\n")
    terminal.expect("up1")
    terminal.type("\x03")
    assert terminal.status() == 128 + signal.SIGINT
    terminal.type("echo bye > go\n")
    terminal.expect("goodbye")


def test_output_that_is_piped_is_no_terminal_and_closing_the_terminal_ends_it(terminal):
    assert terminal.start(" | cat") == "[True, False, True]"
    terminal.close()
    eventually(lambda: not is_running(terminal.pid), "the command to end")


def test_pipes_carry_every_byte_and_the_two_outputs_stay_apart(project):
    data = bytes(range(256)) * 2000
    script = "cat; echo warning >&2; exit 3"
    done = subprocess.run([*DEV, "sh", "-c", script], cwd=project, input=data, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout == data, done.stderr) == (3, True, b"warning\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_wrapper_ends_the_command_and_is_its_status(project, number):
    with subprocess.Popen([*DEV, "sh", "-c", "echo $$; exec sleep 60"], cwd=project, stdout=subprocess.PIPE) as dev:
        pid = int(dev.stdout.readline())
        dev.send_signal(number)
        assert dev.wait(30) == -number
    eventually(lambda: not is_running(pid), "the command to end")


def test_a_reader_that_leaves_ends_the_command_as_it_would_have(project):
    with subprocess.Popen([*DEV, "yes"], cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as dev:
        assert dev.stdout.readline() == b"y\n"
        dev.stdout.close()
        assert (dev.wait(30), dev.stderr.read()) == (-signal.SIGPIPE, b"")


def test_a_missing_command_has_the_shells_status(project):
    done = run_cli("dev", "no-such-command", "--help", cwd=project)
    assert (done.returncode, done.stderr) == (127, "reticle-cdp: no-such-command: command not found\n")


def test_a_log_that_cannot_be_written_does_not_stop_the_command(project):
    (project / ".reticle").write_text("a file")
    done = run_cli("dev", "--project", ".", "--", "NAME=you", "sh", "-c", "echo hello $NAME", cwd=project)
    assert (done.returncode, done.stdout) == (0, "hello you\n") and "cannot be logged" in done.stderr
