"""weir as it runs in service, with its defaults: memory, latency, and a quiet topic."""

import itertools
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pyiceberg.manifest import ManifestEntryStatus

from bench.measure import ALL_CORES, WEIR, cpu_seconds, measure_weir
from bench.report import judge
from bench.rows import RowCheck, connect, local_copy
from bench.streams.commits import added_rows, snapshots
from bench.streams.site import PARTITIONS, PRODUCER, Site, Topic, send
from bench.workloads.workload import Workload
from testbed.process import spawn
from testbed.tables import RestTable
from testbed.waiting import poll

MEMORY_TARGET_MIB = 200
# What the allocator's luck may add to "the same" memory.
GROWTH_TARGET = 1.1
LATENCY_TARGET_SECONDS = 1.5
IDLE_TARGET = 0.01
RECORDS_A_SECOND = 50_000
SECONDS = 30


def _judge_memory(site: Site, orders: Workload) -> Iterator[bool]:
    peaks = []
    with Topic(site, orders) as topic:
        for passes in (1, 10):
            topic.fill_to(passes)
            table = site.new_table("weir")
            arguments = [topic.saved(topic.contract(table)), "--until-end", "--threads=2"]
            peaks.append(measure_weir(arguments, ALL_CORES, topic.records).peak_mib)
            RowCheck(orders).of_table(table.load(), passes, topic.records // PARTITIONS)
            claim = f"Peak memory at {topic.records:,} records is {peaks[-1]:.0f} MiB"
            yield judge(f"{claim}; target under {MEMORY_TARGET_MIB}", peaks[-1] < MEMORY_TARGET_MIB)
    growth = peaks[1] / peaks[0]
    claim = f"Ten times the input takes {growth:.2f}x the memory; target at most {GROWTH_TARGET}x"
    yield judge(claim, growth <= GROWTH_TARGET)


def _produce_steadily(topic: Topic, values: list[bytes]) -> None:
    producer = topic.site.kafka.producer(PRODUCER | {"delivery.report.only.error": True})
    start = time.monotonic()
    for number, value in zip(range(SECONDS * RECORDS_A_SECOND), itertools.cycle(values)):
        if number % 250 == 0:
            time.sleep(max(start + number / RECORDS_A_SECOND - time.monotonic(), 0))
        send(producer, topic.name, value, number % PARTITIONS)
    producer.flush()
    assert time.monotonic() - start < SECONDS + 1, "the producer could not keep its pace"


def _watch_commits(topic: Topic, table: RestTable) -> dict[int, float]:
    """When the catalog first showed each snapshot that added rows, under a steady producer."""
    seen: dict[int, float] = {}
    values = topic.values()
    with ThreadPoolExecutor() as threads:
        producing = threads.submit(_produce_steadily, topic, values)
        end = time.time() + SECONDS + 5
        while time.time() < end:
            for snapshot in filter(added_rows, snapshots(table)):
                seen.setdefault(snapshot["snapshot-id"], time.time())
            time.sleep(0.025)
        producing.result()
    return seen


def _judge_latency(table: RestTable, seen: dict[int, float]) -> bool:
    loaded, database = table.load(), connect()
    database.execute("CREATE TABLE waits (seconds DOUBLE)")
    waits = (
        "INSERT INTO waits SELECT ? - epoch(produced_at) "
        "FROM (SELECT DISTINCT event_id, produced_at FROM read_parquet(?))"
    )
    with tempfile.TemporaryDirectory() as folder:
        for snapshot in (each for each in loaded.snapshots() if each.snapshot_id in seen):
            manifests = snapshot.manifests(loaded.io)
            for manifest in (m for m in manifests if m.added_snapshot_id == snapshot.snapshot_id):
                for entry in manifest.fetch_manifest_entry(loaded.io):
                    if entry.status == ManifestEntryStatus.ADDED:
                        file = local_copy(loaded, entry.data_file.file_path, Path(folder))
                        database.execute(waits, [seen[snapshot.snapshot_id], file])
    summary = "SELECT count(*), median(seconds), quantile_cont(seconds, 0.99) FROM waits"
    [(count, middle, p99)] = database.execute(summary).fetchall()
    assert count == SECONDS * RECORDS_A_SECOND, f"{count:,} records landed"
    claim = f"From produce to readable, the median is {middle:.2f} s and p99 {p99:.2f} s"
    return judge(f"{claim}; target under {LATENCY_TARGET_SECONDS} s", p99 < LATENCY_TARGET_SECONDS)


def _judge_idleness(table: RestTable, pid: int) -> bool:
    commits, used = len(snapshots(table)), cpu_seconds([pid])
    time.sleep(SECONDS)
    commits, share = len(snapshots(table)) - commits, (cpu_seconds([pid]) - used) / SECONDS
    claim = f"Idle, it takes {share:.2%} of a core and makes {commits} commits"
    return judge(
        f"{claim}; target under {IDLE_TARGET:.0%} and none", share < IDLE_TARGET and not commits
    )


def _judge_live_run(site: Site, orders: Workload) -> Iterator[bool]:
    with Topic(site, orders) as topic:
        table = site.new_table("weir")
        contract = topic.contract(table)
        stream = contract["build"]["properties"]["stream"]
        stream["metadata"].append({"name": "produced_at", "from": "timestamp"})
        output = contract["exposes"][0]["contract"]["schema"]
        output.append({"name": "produced_at", "type": "timestamptz"})
        command = [WEIR, "run", topic.saved(contract), "--commit-interval=1s"]
        with spawn(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as weir:
            try:
                poll(table.exists, "weir's table")
                yield _judge_latency(table, _watch_commits(topic, table))
                yield _judge_idleness(table, weir.pid)
            finally:
                weir.terminate()


def run(orders: Workload, site: Site) -> list[bool]:
    print("\nIn service, on orders from Kafka", flush=True)
    return [*_judge_memory(site, orders), *_judge_live_run(site, orders)]
