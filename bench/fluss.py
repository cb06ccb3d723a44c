"""Appends the `sales` workload to Fluss and scans it, with weir and with the Java client."""

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from bench.measure import measure_weir
from bench.report import judge
from testbed.fluss import Fluss
from testbed.fluss_java import OPEN_NIO
from testbed.fluss_table import FlussTable
from testbed.jvm import class_path
from testbed.process import LineProgram

TARGET = 3
WARM_UP_TURNS = 2
CORES = 2
COLUMNS = {
    "id": "BIGINT",
    "customer": "INT",
    "sku": "STRING",
    "amount": "DOUBLE",
    "sold_at": "TIMESTAMP(3)",
}
CODECS = {
    "zstd 3": {
        "table.log.arrow.compression.type": "zstd",
        "table.log.arrow.compression.zstd.level": "3",
    },
    "no compression": {"table.log.arrow.compression.type": "none"},
}
# Both clients read from the server, and not from remote storage.
NO_TIERING = {"remote.log.task-interval-duration": "0s"}

JVM_OPTIONS = [
    "-XX:+UseSerialGC",
    "-Xms2g",
    "-Xmx2g",
    "-Darrow.enable_unsafe_memory_access=true",
    "-Darrow.enable_null_check_for_get=false",
]
JAVA_SETTINGS = ["netty.client.num-network-threads=1"]
_HERE = Path(__file__).parent


class JavaPeer(LineProgram):
    """One JVM for all turns, so that its code is compiled."""

    def __init__(self, cluster: Fluss, workload: Path) -> None:
        command = [
            "java",
            *JVM_OPTIONS,
            OPEN_NIO,
            f"-Djava.io.tmpdir={workload}",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            *("-cp", class_path(f"fluss/{cluster.version}")),
            *(str(_HERE / "FlussPeer.java"), str(workload)),
            f"bootstrap.servers={cluster.bootstrap_servers}",
            *JAVA_SETTINGS,
        ]
        super().__init__(command)

    def cpu_seconds(self, action: str, table: FlussTable) -> float:
        answer = self.answer(f"{action} {table.database} {table.name}")
        return float(answer or sys.exit(f"Java's {action} failed"))


def run_job(job: str, cluster: Fluss, table: FlussTable, path: Path, rows: int) -> float:
    """Returns the CPU-seconds of the whole process."""
    variables = {
        "servers": cluster.bootstrap_servers,
        "database": table.database,
        "table": table.name,
        "path": path,
    }
    flags = [word for name, value in variables.items() for word in ("-i", f"{name}={value}")]
    return measure_weir([str(_HERE / f"fluss_{job}.conf"), *flags], CORES, rows).cpu_seconds


def sales(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "bench.sales", *map(str, arguments)], check=True)


def take_turn(
    cluster: Fluss, java: JavaPeer, codec: str, workload: Path, rows: int, last: bool
) -> dict[tuple[str, str], float]:
    """Each appends to a table of its own, and both scan the one that Java wrote."""
    ours, theirs = (cluster.create_table(COLUMNS, properties=CODECS[codec]) for _ in range(2))
    seconds = {
        ("append", "weir"): run_job("append", cluster, ours, workload / "sales.parquet", rows),
        ("append", "Java"): java.cpu_seconds("append", theirs),
        ("scan", "weir"): run_job("scan", cluster, theirs, workload, rows),
        ("scan", "Java"): java.cpu_seconds("scan", theirs),
    }
    if not ours.end_offsets() == theirs.end_offsets() == {0: rows}:
        sys.exit(f"a table does not hold {rows:,} rows")
    if last:
        java.cpu_seconds("check", ours)
        with tempfile.TemporaryDirectory(dir=workload) as folder:
            landed = Path(folder) / "landed"
            run_job("export", cluster, theirs, landed, rows)
            sales("check", workload, landed)
        print(f"Each read the {rows:,} rows that the other had written, and all were right.")
        for engine, table in (("weir", ours), ("Java", theirs)):
            written = sum(file.stat().st_size for file in table.log_files())
            print(f"{engine} wrote {written / 2**20:.1f} MiB")
    for table in (ours, theirs):
        table.drop()
    return seconds


def compare(cluster: Fluss, codec: str, workload: Path, records: int, repeats: int) -> list[bool]:
    print(f"\n{codec}", flush=True)
    runs: dict[tuple[str, str], list[float]] = defaultdict(list)
    with JavaPeer(cluster, workload) as java:
        for turn in range(-WARM_UP_TURNS, repeats):
            seconds = take_turn(cluster, java, codec, workload, records, last=turn == repeats - 1)
            for key in seconds if turn >= 0 else ():
                runs[key].append(seconds[key])
    for (action, engine), measured in runs.items():
        print(
            f"{f'{engine}, {action}':<15}{median(measured):6.2f} CPU-s "
            f"({min(measured):.2f} to {max(measured):.2f})"
            f"{records / median(measured):12,.0f} rows a CPU-second"
        )

    def judge_speed(action: str) -> bool:
        ratio = median(runs[action, "Java"]) / median(runs[action, "weir"])
        return judge(f"weir's {action} is {ratio:.2f}x Java's; target {TARGET}x", ratio >= TARGET)

    return [judge_speed("append"), judge_speed("scan")]


def run(scratch: Path, records: int = 20_000_000, repeats: int = 5) -> list[bool]:
    print(f"\nsales: {records:,} rows, beside Fluss's Java client; medians of {repeats} runs")
    workload = scratch / "sales"
    workload.mkdir()
    sales("write", records, workload)
    with Fluss(scratch / "fluss", settings=NO_TIERING) as cluster:
        return [
            met for codec in CODECS for met in compare(cluster, codec, workload, records, repeats)
        ]
