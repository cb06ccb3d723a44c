"""Measures a peer while it is warm: from its second commit to its last full one."""

import itertools
import sys
import time
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Sequence
from contextlib import AbstractContextManager

from bench.measure import cpu_seconds, take_peak_mib
from bench.report import Result
from bench.rows import landed_bytes
from bench.streams.commits import Snapshot, added_rows, snapshots
from bench.streams.site import Topic
from testbed.tables import RestTable

COMMIT_SECONDS = 5
WARM_SECONDS = 30
PATIENCE_SECONDS = 180

# For Java's Kafka consumer. Like weir, it reads committed records and verifies checksums.
CONSUMER = {
    "isolation.level": "read_committed",
    "max.poll.records": "5000",
    "max.partition.fetch.bytes": str(4 << 20),
    "receive.buffer.bytes": "-1",
}
# These undo the testbed's quick start. The serial collector takes the least CPU time.
JVM_OPTIONS = ["-XX:TieredStopAtLevel=4", "-Xms2g", "-Xmn1g", "-XX:+UseTransparentHugePages"]
HEAP_MEGABYTES = 2048


class TooShortError(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Peer(ABC):
    name: str

    @abstractmethod
    def landing(self, topic: Topic, table: RestTable) -> AbstractContextManager[Sequence[int]]:
        """Runs its job within a `with` block, and gives the ids of its processes."""

    @abstractmethod
    def check_alive(self) -> None: ...

    def measure(self, topic: Topic, table: RestTable, rows: int) -> Result:
        """The job is done when it has added so many rows."""
        with self.landing(topic, table) as pids:
            take_peak_mib(pids)
            times, used, commits = self._follow(table, rows, pids)
            peak_mib = take_peak_mib(pids)
        warm = commits[1:-1]
        moments = [commit["timestamp-ms"] / 1000 for commit in warm]
        if not warm or moments[-1] - moments[0] < WARM_SECONDS:
            raise TooShortError(moments[-1] - moments[0] if warm else 0)
        cpu = [used[bisect(times, moment) - 1] for moment in moments]
        records = [added_rows(commit) * topic.records / rows for commit in warm[1:]]

        def rates(clock: Sequence[float]) -> list[float]:
            steps = (after - before for before, after in itertools.pairwise(clock))
            return [count / step for count, step in zip(records, steps, strict=True)]

        return Result(rates(cpu), rates(moments), peak_mib, landed_bytes(table.load()))

    def _follow(
        self, table: RestTable, rows: int, pids: Sequence[int]
    ) -> tuple[list[float], list[float], list[Snapshot]]:
        times, used = [time.time()], [cpu_seconds(pids)]
        commits: list[Snapshot] = []
        while sum(map(added_rows, commits)) < rows:
            for _ in range(20):
                time.sleep(0.05)
                times.append(time.time())
                used.append(cpu_seconds(pids))
            self.check_alive()
            commits = [commit for commit in snapshots(table) if added_rows(commit)]
            progressed = commits[-1]["timestamp-ms"] / 1000 if commits else times[0]
            if times[-1] - progressed > PATIENCE_SECONDS:
                sys.exit(f"{self.name} has stopped at {sum(map(added_rows, commits)):,} rows")
        return times, used, commits
