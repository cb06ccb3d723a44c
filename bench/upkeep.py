"""One run of many small commits: what a commit costs early on, and at the end."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from bench.measure import WEIR, judge

COMMITS = 5_000
EARLY = 200
# Each figure is of so many commits, up to the one that it is named for.
WINDOW = 100
ROWS_A_COMMIT = 100
GROWTH_TARGET = 2
FILES_TARGET = 100
PIPELINE = Path(__file__).with_name("upkeep.yaml")


@dataclass(frozen=True)
class Commit:
    seconds: float
    metadata_bytes: int
    snapshots: int
    data_files: int


class Table:
    def __init__(self, path: Path) -> None:
        self._folder = path / "metadata"
        self._version = ""

    def await_rows(self, rows: int, since: float, weir: subprocess.Popen[bytes]) -> Commit:
        """Passes over the versions that upkeep makes meanwhile."""
        hint = self._folder / "version-hint.text"
        while weir.poll() is None:
            version = hint.read_text() if hint.exists() else ""
            seconds = time.perf_counter() - since
            if version == self._version:
                time.sleep(0.0002)
                continue
            self._version = version
            text = (self._folder / f"v{version}.metadata.json").read_bytes()
            snapshots = json.loads(text)["snapshots"]
            totals = snapshots[-1]["summary"] if snapshots else {"total-records": 0}
            if int(totals["total-records"]) == rows:
                files = int(totals["total-data-files"])
                return Commit(seconds, len(text), len(snapshots), files)
        sys.exit(f"weir exited with {weir.returncode}")


def measure_commits(warehouse: Path, count: int) -> list[Commit]:
    command = [WEIR, "run", str(PIPELINE), "--input=-", f"--warehouse={warehouse}"]
    table = Table(warehouse / "bench/upkeep")
    commits = []
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as weir:
        assert weir.stdin is not None
        for first in range(0, count * ROWS_A_COMMIT, ROWS_A_COMMIT):
            ids = range(first, first + ROWS_A_COMMIT)
            # Under 4 KiB, which a pipe passes on whole.
            records = "".join(f'{{"id":{number},"note":"n{number % 997}"}}\n' for number in ids)
            since = time.perf_counter()
            weir.stdin.write(records.encode())
            weir.stdin.flush()
            commits.append(table.await_rows(ids.stop, since, weir))
    return commits


def describe(commits: list[Commit], last: int) -> tuple[float, float]:
    """Prints a line, and returns the median time and size."""
    window = commits[last - WINDOW : last]
    seconds = [commit.seconds for commit in window]
    size = median(commit.metadata_bytes for commit in window)
    print(
        f"at {last:5,}: {median(seconds) * 1000:5.1f} ms a commit (mean {mean(seconds) * 1000:.1f})"
        f"{size / 1024:6.0f} KiB of metadata; at most "
        f"{max(commit.snapshots for commit in window)} snapshots and "
        f"{max(commit.data_files for commit in window)} data files"
    )
    return median(seconds), size


def run(scratch: Path, count: int = COMMITS) -> list[bool]:
    print(f"\nupkeep: {count:,} commits of {ROWS_A_COMMIT} rows", flush=True)
    commits = measure_commits(scratch / "upkeep", count)
    early, late = describe(commits, EARLY), describe(commits, count)
    verdicts = [
        judge(f"{name} grew {after / before:.2f} times; target 2", after <= GROWTH_TARGET * before)
        for name, before, after in zip(["commit time", "metadata"], early, late, strict=True)
    ]
    files = max(commit.data_files for commit in commits)
    claim = f"at most {files} live data files; target under {FILES_TARGET}"
    return [*verdicts, judge(claim, files < FILES_TARGET)]
