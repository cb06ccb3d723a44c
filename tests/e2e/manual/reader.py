"""Types a page's commands into a shell, as its reader would."""

import os
import re
import secrets
import shutil
import string
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

from manual.pages import blocks_of, commands_of, is_run
from support.program import BINARY, REPOSITORY
from support.timing import eventually
from testbed.process import HOST, free_port

# Where the manual has each server.
_PORTS = {"kafka": 9092, "registry": 8081, "catalog": 8181, "s3": 9000, "fluss": 9123}
_GATEWAY_PORT = 8083
_LEFT_BY_RUNS = shutil.ignore_patterns("warehouse", "landed", "dead", ".weir")
_WITH_ADDRESSES = {".yaml", ".yml", ".conf"}
_OTHER_HOST = re.compile(rf"https?://(?!{HOST}:)|(?<![\w.-])(?!{HOST}:)[a-z0-9][\w.-]*:9\d\d\d\b")
# Times and sizes, which differ from run to run.
_UNSTEADY = re.compile(
    r"^\d{4}-\S+Z(?= )|\S+Z, \S+ ago|read in \S+ \(\S+ records/s\)|[\d.]+ KiB", re.MULTILINE
)


@contextmanager
def following(weir, page, **options):
    """Gives a Reader. The commands that the `with` block leaves are run after it."""
    reader = Reader(weir, commands_of(page), **options)
    if page.startswith("examples/"):
        reader.copy(Path(page).parent, ".")
    for block in blocks_of(page):
        if block.file:
            reader.write(block.file, block.text)
    yield reader
    reader.finish()


def follow(weir, page):
    """For a page that takes nothing for granted."""
    __tracebackhide__ = True
    with following(weir, page):
        pass


def is_as_shown(actual, shown):
    """`...` stands for any text."""
    actual, shown = (_UNSTEADY.sub("*", text.replace("\r\n", "\n")) for text in (actual, shown))
    pattern = ".*".join(map(re.escape, re.split(r"\.\.\.\n?", shown)))
    return re.fullmatch(pattern, actual, re.DOTALL) is not None


class Reader:
    """Works in the test's folder.

    The documented address of each of `servers` leads to it, and any other to a closed port.
    """

    def __init__(self, weir, commands, *, env=None, flink=None, **servers):
        self.folder = weir.folder
        self._weir = weir
        self._waiting = [command for command in commands if is_run(command)]
        self._ports = defaultdict(free_port)
        self._ports.update({_PORTS[name]: server.port for name, server in servers.items()})
        if flink:
            self._ports[_GATEWAY_PORT] = flink.gateway_port
        self._kafka = servers.get("kafka")
        self._names = {}
        self._exports = []
        self._unsent = []
        (programs := self.folder / ".bin").mkdir()
        (programs / "weir").symlink_to(BINARY)
        self._env = {"PATH": os.environ["PATH"], **(env or {})}
        self._env["PATH"] = f"{programs}{os.pathsep}{self._env['PATH']}"

    def copy(self, source, name):
        """A file or a folder of the repository."""
        if (REPOSITORY / source).is_file():
            self.write(name, (REPOSITORY / source).read_text())
            return
        target = self.folder / name
        shutil.copytree(REPOSITORY / source, target, ignore=_LEFT_BY_RUNS, dirs_exist_ok=True)
        self._unsent += [path for path in target.rglob("*") if path.suffix in _WITH_ADDRESSES]

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        self._unsent.append(file)

    def own(self, kind, name):
        """Gives a topic, a group or a database a name that no other test has on the shared servers.

        It has the same length, so that output keeps its alignment.
        """
        new = "".join(secrets.choice(string.ascii_lowercase) for _ in name)
        return self._names.setdefault((kind, name), new)

    def type(self, line, expect=0):
        """Runs a command that the page takes for granted."""
        __tracebackhide__ = True
        return self._start(line).wait(expect)

    def run_to(self, beginning):
        """Runs the commands before the next that begins so."""
        __tracebackhide__ = True
        while not self._waiting[0].line.startswith(beginning):
            self._run(self._waiting.pop(0))

    def start(self, beginning):
        """Then starts that one, which runs until it is stopped."""
        __tracebackhide__ = True
        self.run_to(beginning)
        return self._start(f"exec {self._waiting.pop(0).line}")

    def finish(self):
        __tracebackhide__ = True
        while self._waiting:
            self._run(self._waiting.pop(0))

    def _run(self, command):
        __tracebackhide__ = True
        if command.line.startswith("export "):
            self._exports.append(command.line)
            return
        printed = self.type(command.line, expect=1 if "error[" in command.output else 0).stderr
        eventually(self._has_no_open_transaction)
        for (_, documented), own in self._names.items():
            printed = printed.replace(own, documented)
        for documented, port in self._ports.items():
            printed = printed.replace(f"{HOST}:{port}", f"localhost:{documented}")
        if command.output:
            assert is_as_shown(printed, command.output), f"$ {command.line}\n{printed}"

    def _has_no_open_transaction(self):
        """A broker shows a transaction's records a moment after it has confirmed the commit."""
        topics = [own for (kind, _), own in self._names.items() if kind == "topic"]
        return all(
            self._kafka.end_offsets(topic, committed=True) == self._kafka.end_offsets(topic)
            for topic in topics
        )

    def _start(self, line):
        while self._unsent:
            file = self._unsent.pop()
            file.write_text(self._redirected(file.read_text()))
        # As on a terminal, both streams are one.
        script = self._redirected("\n".join(["exec >&2", *self._exports, line]))
        shell = ["bash", "-o", "pipefail", "-c", script]
        return self._weir.start(wrapper=shell, env=self._env)

    def _redirected(self, text):
        for (kind, documented), own in self._names.items():
            text = re.sub(rf'({kind}[:= ]+"?){re.escape(documented)}(?![\w.])', rf"\1{own}", text)
        text = re.sub(r"localhost:(\d+)", lambda at: f"{HOST}:{self._ports[int(at[1])]}", text)
        text = text.replace("localhost", HOST)
        assert not _OTHER_HOST.search(text), f"this names a host that is not the tests': {text}"
        return text
