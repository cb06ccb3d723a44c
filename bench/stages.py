"""Where weir's time goes on each workload's file, by perf, beside the time of parsing alone."""

import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench.files import weir_arguments
from bench.measure import WEIR, measure, measure_weir
from bench.workloads.workload import Workload

REPEATS = 3
# A sample belongs to the first stage that matches its library and function.
STAGES = {
    "find tokens": r"simdjson",
    "compress": r"libzstd",
    "encode": r"weir::pq::|libparquet|ChunkedWriter",
    "decode": r"weir::json::|Decoder|ColumnBuilder|weir::.*(Append|Parse|TwoDigits)|from_chars",
    "map": r"Mapper|Transform|weir::Gather|arrow::compute",
    "index keys": r"weir::.*Key|UpsertWriter|Delete",
    "read and hash": r"weir::file::|libxxhash|memchr",
    "kernel": r"\[k\]",
    "other": r"",
}


def _shares(command: Sequence[str], scratch: Path) -> dict[str, float]:
    samples = scratch / "perf.data"
    measure(["perf", "record", "-o", samples, *command], cores=1)
    report = ["perf", "report", "-i", str(samples), "--stdio", "--sort=dso,symbol", "-F", "sample"]
    lines = subprocess.run(report, capture_output=True, text=True, check=True).stdout
    counts: dict[str, int] = defaultdict(int)
    for count, place in re.findall(r"^ *(\d+) +(.*)", lines, re.MULTILINE):
        counts[next(name for name, sign in STAGES.items() if re.search(sign, place))] += int(count)
    return {stage: counts[stage] / sum(counts.values()) for stage in STAGES}


def run(workloads: Sequence[Workload], scratch: Path) -> None:
    if not shutil.which("perf"):
        sys.exit("The stages need Linux's perf on the PATH.")
    floor = Path(WEIR).with_name("parse_floor")
    warehouse = scratch / "warehouse"
    print("\nCPU nanoseconds a record, on one thread")
    for workload in (each for each in workloads if not each.avro):
        source = workload.file()
        arguments = weir_arguments(workload, source, scratch)
        arguments += [f"--warehouse={warehouse}", "--threads=1"]
        whole, parsing = [], []
        for _ in range(REPEATS):
            whole.append(measure_weir(arguments, 1, workload.records).cpu_seconds)
            shutil.rmtree(warehouse)
            parsing.append(float(measure([floor, source], 1).stdout))
        shares = _shares([WEIR, "run", *arguments], scratch)
        shutil.rmtree(warehouse)
        ours, least = (min(seconds) * 1e9 / workload.records for seconds in (whole, parsing))
        print(
            f"{workload.name}: {ours:.0f}, which is {ours / least:.1f}x the {least:.0f} of parsing"
        )
        print("  " + ", ".join(f"{stage} {share:.0%}" for stage, share in shares.items()))
