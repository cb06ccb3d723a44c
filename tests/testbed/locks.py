"""Locks between processes, which the kernel releases when their holder dies."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, shared: bool = False) -> Iterator[None]:
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


@contextmanager
def locked_in_turn(path: Path, *, shared: bool) -> Iterator[None]:
    """Sharers that come later wait behind one who wants it alone, or they would starve that one."""
    with ExitStack() as held:
        with locked(path.with_suffix(".queue")):
            held.enter_context(locked(path, shared=shared))
        yield
