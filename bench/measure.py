"""Runs one process, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass

WEIR = os.environ.get("WEIR_BINARY", "build/release/weir")


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    stdout: str


def measure(command: Sequence[str | os.PathLike[str]], cores: int) -> Measurement:
    """Confines the process to `cores` cores, so that helper threads get no free ride.

    A child's peak memory starts at its parent's, so this process must import nothing large.
    """
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            command,
            stdout=stdout,
            stderr=stderr,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode != 0:
            sys.exit(f"{command[0]} exited with {process.returncode}:\n{stderr.read()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measurement(seconds, cpu_seconds, usage.ru_maxrss / 1024, stdout.read())


def measure_weir(arguments: Sequence[str], cores: int, records: int) -> Measurement:
    """Measures a `weir run` that must read so many records."""
    result = measure([WEIR, "--output", "json", "run", *arguments], cores)
    read = json.loads(result.stdout)["data"]["records"]
    if read != records:
        sys.exit(f"weir read {read:,} of {records:,} records")
    return result


def judge(claim: str, met: bool) -> bool:
    print(f"{claim}: {'met' if met else 'MISSED'}", flush=True)
    return met
