"""Fluss's Java client, in one JVM that answers requests."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from testbed.jvm import java_command
from testbed.process import START_SECONDS, LineProgram
from testbed.waiting import poll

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


class FlussJava(LineProgram):
    def __init__(self, version: str, bootstrap_servers: str, folder: Path) -> None:
        super().__init__(fluss_command(version, "FlussTool", 1024, folder), folder / "client.log")
        self.bootstrap_servers = bootstrap_servers
        self._client = {
            "bootstrap.servers": bootstrap_servers,
            "client.lookup.batch-timeout": "5ms",
            "client.scanner.log.fetch.wait-max-time": "50ms",
            "netty.client.num-network-threads": "1",
        }

    def ask(self, action: str, seconds: int = START_SECONDS, **arguments: Any) -> Any:
        """FlussTool.java has the actions. `client` adds to the client's settings."""
        client = self._client | arguments.pop("client", {})
        request = {"action": action, "seconds": seconds, "client": client, **arguments}
        # On a busy machine, the client of 0.7 can lose a connection as it opens it.
        for _ in range(_ATTEMPTS):
            answer = self.answer(json.dumps(request))
            reply = json.loads(answer) if answer else {"error": "the JVM has ended"}
            if action in _WRITES or _NOT_SENT not in reply.get("error", ""):
                break
        if "error" in reply:
            raise FlussError(reply["error"])
        return reply["result"]

    def ask_until_answered(self, action: str, **arguments: Any) -> Any:
        """For what fails while a server starts, or a leader is being chosen."""
        # In a list, since an empty answer is one too.
        return wait_until(lambda: [self.ask(action, seconds=20, **arguments)])[0]


def wait_until[T](check: Callable[[], T]) -> T:
    return poll(check, "the Fluss cluster", despite=FlussError)
