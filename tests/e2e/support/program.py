"""Runs the weir program as a user would."""

import itertools
import json
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from support.timing import PATIENCE_SECONDS, eventually
from testbed import s3
from testbed.process import paused, spawn

REPOSITORY = Path(__file__).parents[3]
BINARY = REPOSITORY / os.environ.get("WEIR_BINARY", "build/release/weir")
# Such a build is slow, and takes memory of its own.
SANITIZED = BINARY.parent.name in ("sanitize", "threads")
_SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|:\d+: runtime error: ")


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @cached_property
    def envelope(self):
        """What `--output json` printed."""
        return json.loads(self.stdout)

    @property
    def data(self):
        return self.envelope["data"]

    @property
    def errors(self):
        return self.envelope["errors"]

    @property
    def warnings(self):
        return self.envelope["warnings"]

    @property
    def error_codes(self):
        return [error["code"] for error in self.errors]


class Running:
    """One weir process. A sanitizer's report, or a signal that the test did not send, fails."""

    def __init__(self, command, logs, **options):
        self._stdout, self._stderr = logs.with_suffix(".out"), logs.with_suffix(".err")
        self._command = " ".join(map(str, command))
        self._killed = False
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = spawn(command, stdout=stdout, stderr=stderr, **options)

    @property
    def stdout(self):
        """So far."""
        return self._stdout.read_text(errors="replace")

    @property
    def stderr(self):
        """So far."""
        return self._stderr.read_text(errors="replace")

    @property
    def alive(self):
        return self.process.poll() is None

    def report(self):
        return f"$ {self._command}\n{self.stderr[-4000:]}"

    def until(self, check, timeout=PATIENCE_SECONDS):
        """Like `eventually`, but fails at once if weir ends first."""
        __tracebackhide__ = True

        def check_while_alive():
            was_alive = self.alive
            result = check()
            assert result or was_alive, f"exit {self.process.returncode}: {self.report()}"
            return result

        return eventually(check_while_alive, timeout)

    def until_logged(self, text):
        self.until(lambda: text in self.stderr)

    def paused(self):
        """A `with` block in which the process is frozen."""
        return paused(self.process)

    def wait(self, expect=0, timeout=PATIENCE_SECONDS):
        """Waits for the end. The exit status must be `expect`, unless that is None."""
        __tracebackhide__ = True
        code = self.process.wait(timeout)
        outcome = Outcome(code, self._stdout.read_text(errors="replace"), self.stderr)
        assert not _SANITIZER_REPORT.search(outcome.stderr), outcome.stderr
        assert code >= 0 or (self._killed and code == -signal.SIGKILL), (
            f"died of signal {-code}: {self.report()}"
        )
        assert expect in (code, None), f"exit {code}: {self.report()}\n{outcome.stdout[-2000:]}"
        return outcome

    def stop(self, how=signal.SIGTERM, expect=0):
        self.process.send_signal(how)
        return self.wait(expect)

    def kill(self):
        self._killed = True
        return self.stop(signal.SIGKILL, expect=None)


class Weir:
    """Starts weir in `folder`. An argument that is a dict is a contract, and becomes a file."""

    def __init__(self, folder, logs, command=(BINARY,)):
        self.folder = folder
        self._command = command
        self.started = []
        self._logs = logs
        self._numbers = itertools.count(1)

    def __call__(self, *arguments, expect=0, timeout=PATIENCE_SECONDS, **options):
        """Runs to the end, and returns an Outcome."""
        __tracebackhide__ = True
        return self.start(*arguments, **options).wait(expect, timeout)

    def json(self, *arguments, **options):
        """The same, with `--output json`."""
        __tracebackhide__ = True
        return self("--output", "json", *arguments, **options)

    def start(self, *arguments, stdin=b"", env=None, wrapper=()):
        """Runs in the background.

        stdin:   bytes, text, or subprocess.PIPE
        env:     variables to add; None removes one
        wrapper: a command that runs weir in its place, such as `prlimit`
        """
        name = f"weir-{next(self._numbers)}"
        command = [*wrapper, *self._command, *(self._argument(each, name) for each in arguments)]
        logs = self._logs / name
        # A killed run leaves its temporary files behind.
        env = {"TMPDIR": str(self._logs), **(env or {})}
        options = {"cwd": self.folder, "env": _environment(env)}
        if stdin == subprocess.PIPE:
            running = Running(command, logs, stdin=stdin, **options)
        else:
            file = logs.with_suffix(".in")
            file.write_bytes(stdin.encode() if isinstance(stdin, str) else stdin)
            with file.open("rb") as opened:
                running = Running(command, logs, stdin=opened, **options)
        self.started.append(running)
        return running

    def _argument(self, argument, name):
        if not isinstance(argument, dict):
            return str(argument)
        file = self.folder / f"{name}.yaml"
        file.write_text(yaml.safe_dump(argument, sort_keys=False))
        return file.name


def _environment(changes):
    """The user's own AWS settings and proxies never reach a test."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("AWS_") and not name.lower().endswith("_proxy")
    }
    no_profile = {"AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}
    merged = inherited | no_profile | s3.ENVIRONMENT | changes
    return {name: value for name, value in merged.items() if value is not None}
