"""The servers that several processes share. One process keeps them, and the others ask it."""

import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import Any, cast

from testbed.catalog import Catalog
from testbed.iceberg_java import iceberg_jvm
from testbed.kafka import Kafka
from testbed.process import HOST, free_port
from testbed.s3 import S3

# A port, and the key that it asks for.
type Address = tuple[int, bytes]


class Keeper:
    """Starts each server on first use, below `folder`. One that fails is not tried again."""

    def __init__(self, folder: Path) -> None:
        self._makers: dict[str, Callable[[], AbstractContextManager[Any]]] = {
            "kafka": lambda: Kafka(folder / "kafka"),
            "s3": lambda: S3(folder / "s3"),
            "catalog": lambda: Catalog(folder / "catalog", self.server("s3")),
            "java": lambda: iceberg_jvm(folder / "java.log"),
        }
        self._starter = ThreadPoolExecutor(len(self._makers))
        self._started: dict[str, Future[Any]] = {}
        self._lock = threading.Lock()
        self._running = ExitStack()

    def server(self, name: str) -> Any:
        """Another process gets a copy, which has the server's addresses but not its process."""
        with self._lock:
            if name not in self._started:
                self._started[name] = self._starter.submit(self._start, name)
        return self._started[name].result()

    def call(self, name: str, method: str, *arguments: Any) -> Any:
        return getattr(self.server(name), method)(*arguments)

    def close(self) -> None:
        self._starter.shutdown()
        self._running.close()

    def _start(self, name: str) -> Any:
        return self._running.enter_context(self._makers[name]())


class _Manager(BaseManager):
    keeper: Callable[[], Any]


def serve(keeper: Keeper) -> Address:
    """Answers other processes for as long as this one lives."""
    port, key = free_port(), secrets.token_bytes(16)
    _Manager.register("keeper", lambda: keeper)
    server = _Manager((HOST, port), key).get_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return port, key


def connect(address: Address) -> Keeper:
    port, key = address
    _Manager.register("keeper")
    manager = _Manager((HOST, port), key)
    manager.connect()
    return cast(Keeper, manager.keeper())


class SharedServer:
    """One test's view of a keeper's server. It may disturb that only if it has it `alone`."""

    def __init__(self, keeper: Keeper, name: str, *, alone: bool) -> None:
        self._keeper, self._name, self._alone = keeper, name, alone
        self._server = keeper.server(name)

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._server, attribute)

    def stopped(self) -> AbstractContextManager[None]:
        return self._disturbed("stop", "start")

    def paused(self) -> AbstractContextManager[None]:
        return self._disturbed("freeze", "thaw")

    @contextmanager
    def _disturbed(self, begin: str, end: str) -> Iterator[None]:
        assert self._alone, f"other tests are using {self._name}: mark this one `alone`"
        self._keeper.call(self._name, begin)
        try:
            yield
        finally:
            self._keeper.call(self._name, end)
