"""The command line while it runs: progress, terminals and signals."""

import os
import pty
import re
import select
import signal
import subprocess
import time

import pytest

from support import assert_rows, contract, eventually, write_jsonl

IDS = {"id": "long!"}


class Terminal:
    """A pseudo-terminal, and what has been written to it."""

    def __init__(self):
        self._master, self._slave = pty.openpty()
        self._written = b""

    def options(self, stdin=False, **env):
        """Arguments that put a weir's standard error on it."""
        name = os.ttyname(self._slave)
        script = f'exec "$0" "$@" 2>{name}' + (f" <{name}" if stdin else "")
        return {"wrapper": ["sh", "-c", script], "env": {"TERM": "xterm", "NO_COLOR": None} | env}

    def text(self):
        while select.select([self._master], [], [], 0)[0]:
            self._written += os.read(self._master, 65536)
        return self._written.decode()

    def until(self, pattern):
        eventually(lambda: re.search(pattern, self.text()))

    def lines(self):
        """What stays on the screen."""
        return [line.split("\r\x1b[K")[-1] for line in self.text().split("\r\n")]

    def type(self, text):
        os.write(self._master, text.encode())

    def close(self):
        os.close(self._master)
        os.close(self._slave)


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    opened.close()


def start_on_stdin(weir, table, *flags, **options):
    events = contract(IDS, table)
    return weir.start("run", events, "--input", "-", *flags, stdin=subprocess.PIPE, **options)


def feed(running, text):
    running.process.stdin.write(text.encode())
    running.process.stdin.flush()


def test_a_terminal_has_one_live_line_below_the_log(weir, local_table, terminal):
    flags = ["--bad-data", "drop", "--commit-interval", "100ms"]
    running = start_on_stdin(weir, local_table, *flags, **terminal.options())
    terminal.until("0 read .* no commit yet")
    feed(running, '{"id": 1}\n{"id": "two"}\n')
    terminal.until(r"records/s \| 2 read \| 1 bad \| last commit \d+s ago")
    running.process.stdin.close()
    running.wait()
    terminal.until("cut times")
    lines = terminal.lines()
    assert any(re.fullmatch(r"\S+Z warning: .*two.*", line) for line in lines)
    assert not any(" read | " in line for line in lines)
    assert lines[-4].startswith("1 row committed")


def test_a_pipe_gets_progress_as_log_lines(weir, local_table):
    running = start_on_stdin(weir, local_table)
    feed(running, '{"id": 1}\n')
    running.until(lambda: re.search(r"\dZ \d+ records/s \| 1 read \| 0 bad .*\n", running.stderr))
    assert "\x1b" not in running.stop().stderr


@pytest.mark.parametrize(("no_color", "coloured"), [(None, True), ("1", False)])
def test_colour_is_for_terminals_that_want_it(weir, terminal, no_color, coloured):
    weir("validate", "missing.yaml", expect=1, **terminal.options(NO_COLOR=no_color))
    terminal.until("missing.yaml.*\n")
    assert ("\x1b[" in terminal.text()) == coloured


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_commits_and_exits_with_success(weir, local_table, terminal, how):
    running = start_on_stdin(weir, local_table, "--commit-interval", "1h", **terminal.options())
    feed(running, '{"id": 1}\n{"id": 2}\n')
    terminal.until("2 read")
    running.stop(how, expect=0)
    assert_rows(local_table.rows(), [{"id": 1}, {"id": 2}])


def test_a_second_signal_ends_a_run_that_cannot_stop(weir, tmp_path):
    os.mkfifo(tmp_path / "slow.yaml")
    running = weir.start("run", "slow.yaml")
    # This opens once weir reads its contract, of which nothing ever comes.
    with (tmp_path / "slow.yaml").open("w"):
        running.process.send_signal(signal.SIGTERM)
        running.until_logged("a second signal")
        time.sleep(0.5)  # Signals closer together than 200 ms count as one.
        running.process.send_signal(signal.SIGTERM)
        assert running.process.wait(60) == -signal.SIGTERM
    weir.started.remove(running)


@pytest.mark.parametrize(("reply", "committed"), [("y\n", True), ("\n", False), (None, True)])
def test_reset_asks_first_on_a_terminal(weir, terminal, tmp_path, reply, committed):
    flags = [contract(IDS), "--input", write_jsonl(tmp_path / "in.jsonl", [{"id": 1}])]
    weir("run", *flags)
    reset = ["reset", *flags, "--to", "earliest", *([] if reply else ["--yes"])]
    running = weir.start(*reset, **terminal.options(stdin=True))
    if reply:
        terminal.until(r"in\.jsonl.*\n.*\[y/N\]")
        terminal.type(reply)
    running.wait()
    assert weir.json("run", *flags).data["rows"] == (1 if committed else 0)
