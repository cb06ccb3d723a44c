"""Fluss's Java client, in one JVM that answers requests."""

import json
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from testbed.jvm import java_command
from testbed.process import START_SECONDS, spawn

OPEN_NIO = "--add-opens=java.base/java.nio=ALL-UNNAMED"

_ATTEMPTS = 4
_NOT_SENT = "Cannot send request to server"
# These are many requests, of which some may have been sent.
_WRITES = ("append", "upsert", "delete")


class FlussError(RuntimeError):
    """Holds the stack trace of the Java client."""


def fluss_command(version: str, main: str, heap_megabytes: int, folder: Path) -> list[str]:
    # A killed JVM leaves the native libraries that it has unpacked.
    options = [OPEN_NIO, f"-Djava.io.tmpdir={folder}"]
    return java_command(f"fluss/{version}", main, heap_megabytes, options)


class FlussJava:
    """Runs within a `with` block."""

    def __init__(self, version: str, bootstrap_servers: str, folder: Path) -> None:
        self.bootstrap_servers = bootstrap_servers
        self._command = fluss_command(version, "FlussTool", 1024, folder)
        self._log = folder / "client.log"
        self._lock = threading.Lock()
        self._client = {
            "bootstrap.servers": bootstrap_servers,
            "client.lookup.batch-timeout": "5ms",
            "client.scanner.log.fetch.wait-max-time": "50ms",
            "netty.client.num-network-threads": "1",
        }

    def __enter__(self) -> Self:
        with self._log.open("ab") as log:
            pipe = subprocess.PIPE
            self._process = spawn(self._command, stdin=pipe, stdout=pipe, stderr=log)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def ask(self, action: str, seconds: int = START_SECONDS, **arguments: Any) -> Any:
        """FlussTool.java has the actions. `client` adds to the client's settings."""
        client = self._client | arguments.pop("client", {})
        request = {"action": action, "seconds": seconds, "client": client, **arguments}
        # On a busy machine, the client of 0.7 can lose a connection as it opens it.
        for _ in range(_ATTEMPTS):
            reply = self._exchange(request)
            if action in _WRITES or _NOT_SENT not in reply.get("error", ""):
                break
        if "error" in reply:
            raise FlussError(reply["error"])
        return reply["result"]

    def ask_until_answered(self, action: str, **arguments: Any) -> Any:
        """For what fails while a server starts, or a leader is being chosen."""
        answers = []

        def is_answered() -> bool:
            answers.append(self.ask(action, seconds=20, **arguments))
            return True

        wait_until(is_answered)
        return answers[0]

    def _exchange(self, request: dict[str, Any]) -> Any:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with self._lock:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline() or '{"error": "the JVM has ended"}')


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + START_SECONDS
    failure = None
    while time.monotonic() < deadline:
        try:
            if condition():
                return
        except FlussError as error:
            failure = error
        time.sleep(0.1)
    raise TimeoutError("the Fluss cluster did not get there") from failure
