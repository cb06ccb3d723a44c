"""What an engine achieved on a workload, and the verdicts on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from bench.measure import Measurement

BYTES_TARGET = 1.05


@dataclass(frozen=True)
class Result:
    # Records a second of each sample: a whole run, or the time between two commits.
    by_cpu: Sequence[float]
    by_clock: Sequence[float]
    peak_mib: float
    written_bytes: int

    @classmethod
    def of_runs(cls, runs: Sequence[Measurement], records: int, written_bytes: int) -> Self:
        return cls(
            [records / run.cpu_seconds for run in runs],
            [records / run.seconds for run in runs],
            max(run.peak_mib for run in runs),
            written_bytes,
        )

    def __str__(self) -> str:
        return (
            f"{_spread(self.by_cpu)} a CPU-second, {_spread(self.by_clock)} a second; "
            f"{self.peak_mib:,.0f} MiB peak, {self.written_bytes / 2**20:,.1f} MiB written"
        )


def _spread(rates: Sequence[float]) -> str:
    low, middle, high = (rate / 1000 for rate in (min(rates), median(rates), max(rates)))
    return f"{middle:,.0f}k ({low:,.0f} to {high:,.0f})"


def show(engine: str, result: Result) -> None:
    print(f"  {engine:<20}{result}", flush=True)


def judge(claim: str, met: bool) -> bool:
    print(f"{claim}: {'met' if met else 'MISSED'}", flush=True)
    return met


def judge_ratio(what: str, ours: Sequence[float], theirs: Sequence[float], target: float) -> bool:
    ratio = median(ours) / median(theirs)
    return judge(f"{what} is {ratio:.2f}x; target {target}x", ratio >= target)


def judge_bytes(ours: Result, peers: Mapping[str, Result]) -> bool:
    best = min(peers, key=lambda name: peers[name].written_bytes)
    ratio = ours.written_bytes / peers[best].written_bytes
    claim = f"Bytes against {best} are {ratio:.3f}x; target at most {BYTES_TARGET}x"
    return judge(claim, ratio <= BYTES_TARGET)
