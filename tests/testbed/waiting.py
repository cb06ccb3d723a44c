"""Waiting for a server to get somewhere."""

import time
from collections.abc import Callable

from testbed.process import START_SECONDS


def poll[T](
    check: Callable[[], T | None], what: str, despite: type[Exception] | tuple[()] = ()
) -> T:
    """Calls `check` until it returns something true, also if it raises `despite` meanwhile."""
    deadline = time.monotonic() + START_SECONDS
    pause, failure = 0.02, None
    while time.monotonic() < deadline:
        try:
            if result := check():
                return result
        except despite as error:
            failure = error
        time.sleep(pause)
        pause = min(pause * 1.5, 0.4)
    raise TimeoutError(f"waited in vain for {what}") from failure
