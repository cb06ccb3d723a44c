"""Measures processes."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

WEIR = os.environ.get("WEIR_BINARY", "build/release/weir")
ALL_CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    stdout: str


def measure(command: Sequence[str | os.PathLike[str]], cores: int) -> Measurement:
    """Confines the process to `cores` cores, so that helper threads get no free ride."""
    with tempfile.NamedTemporaryFile("r") as report:
        stopwatch = [sys.executable, "-m", "bench.stopwatch", report.name, str(cores)]
        done = subprocess.run([*stopwatch, *command], capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}{done.stdout}")
        seconds, cpu_seconds, peak_mib = json.load(report)
        return Measurement(seconds, cpu_seconds, peak_mib, done.stdout)


def measure_weir(arguments: Sequence[str], cores: int, records: int) -> Measurement:
    """Measures a `weir run` that must read so many records."""
    result = measure([WEIR, "--output", "json", "run", *arguments], cores)
    read = json.loads(result.stdout)["data"]["records"]
    if read != records:
        sys.exit(f"weir read {read:,} of {records:,} records")
    return result


def cpu_seconds(pids: Iterable[int]) -> float:
    """What running processes have used so far, in all their threads."""
    stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def take_peak_mib(pids: Iterable[int]) -> float:
    """The sum of running processes' peaks since the last call."""
    total = 0
    for pid in pids:
        total += int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    return total / 1024
