"""One run that commits as fast as it can: what a commit costs early on, and at the end."""

import itertools
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from bench.measure import WEIR
from bench.report import judge

COMMITS = 5_000
EARLY = 200
# Each figure is of so many commits, up to the one that it is named for.
WINDOW = 100
GROWTH_TARGET = 2
FILES_TARGET = 100
PIPELINE = Path(__file__).with_name("upkeep.yaml")
# Each record fills a chunk, for which the reader of a pipe would otherwise hold up a commit.
PADDING = b" " * 2**20
RECORD_SECONDS = 0.002
RECORDS_A_LOOK = 20


@dataclass(frozen=True)
class Commit:
    millis: int
    data_files: int
    # These two are of the first version that it was seen in.
    metadata_bytes: int
    snapshots: int


def note_commits(folder: Path, commits: dict[int, Commit]) -> None:
    """By sequence number, without those of upkeep."""
    hint = folder / "version-hint.text"
    if not hint.exists():
        return
    text = (folder / f"v{hint.read_text()}.metadata.json").read_bytes()
    snapshots = json.loads(text)["snapshots"]
    for snapshot in snapshots:
        summary = snapshot["summary"]
        if summary["operation"] == "append":
            files = int(summary["total-data-files"])
            commit = Commit(snapshot["timestamp-ms"], files, len(text), len(snapshots))
            commits.setdefault(snapshot["sequence-number"], commit)


def measure_commits(warehouse: Path) -> list[Commit]:
    command = [WEIR, "run", str(PIPELINE), "--input=-", f"--warehouse={warehouse}"]
    commits: dict[int, Commit] = {}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet) as weir:
        assert weir.stdin is not None
        for number in itertools.takewhile(lambda _: len(commits) < COMMITS, itertools.count()):
            if weir.poll() is not None:
                sys.exit(f"weir exited with {weir.returncode}")
            weir.stdin.write(b'{"id": %d, "note": "n%d"}%s\n' % (number, number % 997, PADDING))
            weir.stdin.flush()
            time.sleep(RECORD_SECONDS)
            if number % RECORDS_A_LOOK == 0:
                note_commits(warehouse / "bench/upkeep/metadata", commits)
    return list(commits.values())[:COMMITS]


def describe(commits: list[Commit], last: int) -> tuple[float, float]:
    """Prints a line, and returns the mean time, in which upkeep has its share, and the size."""
    window = commits[last - WINDOW - 1 : last]
    gaps = [later.millis - earlier.millis for earlier, later in itertools.pairwise(window)]
    size = median(commit.metadata_bytes for commit in window)
    print(
        f"at {last:5,}: {mean(gaps):5.1f} ms a commit (median {median(gaps):.0f})"
        f"{size / 1024:6.0f} KiB of metadata; at most "
        f"{max(commit.snapshots for commit in window)} snapshots and "
        f"{max(commit.data_files for commit in window)} data files"
    )
    return mean(gaps), size


def run(scratch: Path) -> list[bool]:
    print(f"\nupkeep: {COMMITS:,} commits, one after another", flush=True)
    commits = measure_commits(scratch / "upkeep")
    early, late = describe(commits, EARLY), describe(commits, COMMITS)
    verdicts = [
        judge(
            f"{name} grew to {after / before:.2f} times; target {GROWTH_TARGET}",
            after <= GROWTH_TARGET * before,
        )
        for name, before, after in zip(["commit time", "metadata"], early, late, strict=True)
    ]
    files = max(commit.data_files for commit in commits)
    claim = f"at most {files} live data files; target under {FILES_TARGET}"
    return [*verdicts, judge(claim, files < FILES_TARGET)]
