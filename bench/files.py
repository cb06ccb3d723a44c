"""Lands the workloads from files, with weir and with DuckDB, on one thread and on two."""

import json
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Protocol

from pyiceberg.table import StaticTable

from bench.measure import Measurement, measure, measure_weir
from bench.report import Result, judge, judge_bytes, judge_ratio, show
from bench.rows import RowCheck
from bench.workloads import transcode
from bench.workloads.orders import ORDERS
from bench.workloads.workload import Workload

ORDERS_TARGET = 2
SCALING_TARGET = 1.8
BAD_RECORDS_TARGET = 0.9
MEMORY_TARGET_MIB = 256
THREAD_COUNTS = (1, 2)
LONG_RUN_COPIES = 10

_LOCATION = {"catalog": "hadoop", "warehouse": "warehouse", "database": "bench", "table": "rows"}
_BINDING = {"platform": "local", "format": "iceberg", "location": _LOCATION}


class Engine(Protocol):
    def run(self, output: Path, threads: int) -> Measurement: ...

    def check(self, output: Path) -> None: ...


@dataclass
class Weir:
    arguments: Sequence[str]
    records: int
    rows: RowCheck
    has_every_offset: bool = True

    def run(self, output: Path, threads: int) -> Measurement:
        flags = [f"--warehouse={output}", f"--threads={threads}"]
        return measure_weir([*self.arguments, *flags], threads, self.records)

    def check(self, output: Path) -> None:
        table = StaticTable.from_metadata(str(output / "bench/rows"))
        self.rows.of_table(table, offsets=self.records if self.has_every_offset else None)


@dataclass
class DuckDb:
    workload: Workload
    rows: RowCheck

    def run(self, output: Path, threads: int) -> Measurement:
        peer = [sys.executable, "-m", "bench.duckdb_peer", self.workload.duckdb_query()]
        result = measure([*peer, self.workload.file(), output, str(threads)], threads)
        seconds, cpu_seconds = map(float, result.stdout.split())
        return replace(result, seconds=seconds, cpu_seconds=cpu_seconds)

    def check(self, output: Path) -> None:
        self.rows.of_folder(output)


def weir_arguments(workload: Workload, source: Path, scratch: Path) -> list[str]:
    contract = scratch / f"{workload.name}.json"
    contract.write_text(json.dumps(workload.contract(_BINDING, {})))
    return [str(contract), f"--input={source}"]


def _in_binary(source: Path, format_: Mapping[str, object]) -> list[str]:
    settings = [f"source.file.path={source}", f"source.schema.format={json.dumps(format_)}"]
    return [str(transcode.PIPELINE), *(f"--set={setting}" for setting in settings)]


def _with_bad_records(orders: Workload, scratch: Path) -> Weir:
    """One record in a hundred is cut off, lacks its id, or has a price that is no number."""
    spoil = [
        lambda line: line[: len(line) // 2] + b"\n",
        lambda line: line.replace(b'"event_id"', b'"event"'),
        lambda line: line.replace(b'"price":', b'"price":"free","was":'),
    ]
    mixed, good = scratch / "mixed.jsonl", scratch / "good.jsonl"
    with orders.file().open("rb") as lines, mixed.open("wb") as out, good.open("wb") as kept:
        for number, line in enumerate(lines):
            is_bad = number % 100 == 50
            out.write(spoil[number % len(spoil)](line) if is_bad else line)
            kept.write(b"" if is_bad else line)
    rows = RowCheck(orders, good)
    good.unlink()
    arguments = [*weir_arguments(orders, mixed, scratch), "--bad-data=drop"]
    return Weir(arguments, orders.records, rows, has_every_offset=False)


def _engines(workload: Workload, scratch: Path) -> dict[str, Engine]:
    source, records, rows = workload.file(), workload.records, RowCheck(workload)
    engines: dict[str, Engine] = {
        "weir": Weir(weir_arguments(workload, source, scratch), records, rows),
        "DuckDB": DuckDb(workload, rows),
    }
    if workload.name != ORDERS.name:
        return engines
    proto = {"compiledSchema": str(transcode.PROTO), "lengthDelimited": True}
    avro = _in_binary(transcode.avro_file(source), {"avro": {}})
    protobuf = _in_binary(transcode.protobuf_file(source), {"protobuf": proto})
    return engines | {
        "Avro": Weir(avro, records, rows),
        "Protobuf": Weir(protobuf, records, rows),
        "1% bad": _with_bad_records(workload, scratch),
    }


def _race(workload: Workload, scratch: Path, repeats: int) -> dict[tuple[str, int], Result]:
    engines = _engines(workload, scratch)
    runs: dict[tuple[str, int], list[Measurement]] = {
        (name, threads): [] for threads in THREAD_COUNTS for name in engines
    }
    written = {}
    output = scratch / "output"
    # They take turns, so that a change in the machine's load falls on all.
    for turn in range(repeats):
        for (name, threads), measured in runs.items():
            measured.append(engines[name].run(output, threads))
            if turn == 0:
                engines[name].check(output)
                sizes = (file.stat().st_size for file in output.rglob("*.parquet"))
                written[name, threads] = sum(sizes)
            shutil.rmtree(output)
    return {each: Result.of_runs(runs[each], workload.records, written[each]) for each in runs}


def _judge_orders(results: Mapping[str, Result]) -> Iterator[bool]:
    for name, target in (("Avro", 1), ("Protobuf", 1), ("1% bad", BAD_RECORDS_TARGET)):
        speeds = results[name].by_clock, results["weir"].by_clock
        yield judge_ratio(f"{name} against clean JSON", *speeds, target)


def _judge_long_run(orders: Workload, scratch: Path) -> bool:
    copies = scratch / "copies"
    copies.mkdir()
    for index in range(LONG_RUN_COPIES):
        (copies / f"{index}.jsonl").hardlink_to(orders.file())
    total, threads = orders.records * LONG_RUN_COPIES, THREAD_COUNTS[-1]
    flags = [f"--warehouse={copies}.out", f"--threads={threads}"]
    peak = measure_weir([*weir_arguments(orders, copies, scratch), *flags], threads, total).peak_mib
    claim = f"Peak memory at {total:,} records is {peak:.0f} MiB; target under {MEMORY_TARGET_MIB}"
    return judge(claim, peak < MEMORY_TARGET_MIB)


def _compare(workload: Workload, scratch: Path, repeats: int) -> Iterator[bool]:
    size = workload.file().stat().st_size / workload.records
    print(f"\n{workload.name}: {workload.records:,} records of {size:.0f} bytes", flush=True)
    raced = _race(workload, scratch, repeats)
    is_orders = workload.name == ORDERS.name
    for threads in THREAD_COUNTS:
        results = {name: result for (name, count), result in raced.items() if count == threads}
        for name, result in results.items():
            show(f"{name}, {threads} thread{'s' * (threads > 1)}", result)
        speeds = results["weir"].by_clock, results["DuckDB"].by_clock
        yield judge_ratio("weir against DuckDB", *speeds, ORDERS_TARGET if is_orders else 1)
        # Of a key's changes DuckDB writes only the last, since it has all of the file before it.
        if not workload.key:
            yield judge_bytes(results["weir"], {"DuckDB": results["DuckDB"]})
        if is_orders:
            yield from _judge_orders(results)
    one, two = (raced["weir", threads].by_clock for threads in THREAD_COUNTS)
    if workload.key:
        print(
            f"Two threads against one is {median(two) / median(one):.2f}x; one worker keeps order"
        )
    else:
        yield judge_ratio("Two threads against one", two, one, SCALING_TARGET)
    if is_orders:
        yield _judge_long_run(workload, scratch)


def run(workloads: Sequence[Workload], scratch: Path, repeats: int = 5) -> list[bool]:
    print(f"From files, beside DuckDB {version('duckdb')}; medians of {repeats} runs")
    in_json = (workload for workload in workloads if not workload.avro)
    return [met for workload in in_json for met in _compare(workload, scratch, repeats)]
