"""Child processes that cannot outlive their parent, and the ports that they listen on."""

import ctypes
import random
import signal
import socket
import subprocess
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self

HOST = "127.0.0.1"
START_SECONDS = 180

# Below the range from which Linux gives ports to clients.
_PORTS = range(10_000, 32_000)
_PR_SET_PDEATHSIG = 1
_reservations: list[socket.socket] = []
# The parent-death signal comes when the thread that forked ends, so one lasting thread forks all.
_spawner = ThreadPoolExecutor(max_workers=1)


def free_port() -> int:
    """A TCP port that nothing listens on, and that no other testbed takes while this one lives."""
    for port in random.SystemRandom().sample(_PORTS, 200):
        # The UDP port of the same number is the reservation.
        reservation = socket.socket(type=socket.SOCK_DGRAM)
        try:
            reservation.bind((HOST, port))
            with socket.socket() as probe:
                probe.bind((HOST, port))
        except OSError:
            reservation.close()
            continue
        _reservations.append(reservation)
        return port
    raise RuntimeError("found no free port")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def spawn(command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
    """Like Popen, but the kernel kills the child when this process ends, however it ends."""
    guarded = ["setpriv", "--pdeathsig", "KILL", *command]
    return _spawner.submit(lambda: subprocess.Popen(guarded, **options)).result()


def end_with_parent() -> None:
    """The same for this process, if something else has started it."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextmanager
def paused(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Freezes a process: its connections stay open, and nothing answers on them."""
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


class LineProgram:
    """A program that answers each line with a line. It runs within a `with` block."""

    def __init__(self, command: Sequence[str | Path], log: Path | None = None) -> None:
        self._command, self._log = command, log
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        with self._log.open("ab") if self._log else nullcontext() as log:
            pipe = subprocess.PIPE
            self._process = spawn(self._command, stdin=pipe, stdout=pipe, stderr=log)
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def answer(self, request: str) -> bytes:
        """Empty if the program has ended."""
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        with self._lock:
            self._process.stdin.write(request.encode() + b"\n")
            self._process.stdin.flush()
            return bytes(self._process.stdout.readline())


class Server(ABC):
    """A server with its data and its log in `folder`. It runs within a `with` block."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.log = folder / "server.log"
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._end(signal.SIGKILL)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_process": None}

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    @abstractmethod
    def start(self) -> None:
        """Returns once the server answers."""

    def stop(self) -> None:
        """Shuts down in good order. `start` brings the same data back on the same ports."""
        self._end(signal.SIGTERM)

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.freeze()
        try:
            yield
        finally:
            self.thaw()

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, how: signal.Signals) -> None:
        assert self._process is not None
        self._process.send_signal(how)

    def _launch(
        self,
        command: Sequence[str | Path],
        is_ready: Callable[[], bool],
        env: Mapping[str, str] | None = None,
    ) -> None:
        with self.log.open("ab") as log:
            self._process = spawn(
                command, cwd=self.folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._end(signal.SIGKILL)
                log_end = self.log.read_text(errors="replace")[-4000:]
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log_end}")
            time.sleep(0.1)

    def _end(self, how: signal.Signals) -> None:
        if self._process is not None:
            self._process.send_signal(how)
            self._process.wait(START_SECONDS)
            self._process = None
