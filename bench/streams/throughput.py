"""Lands each workload from one topic with weir, with Flink and, if it is flat, with Connect."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bench import chart
from bench.measure import ALL_CORES, measure_weir
from bench.report import Result, judge_bytes, judge_ratio, show
from bench.rows import RowCheck, landed_bytes
from bench.streams import flink_peer
from bench.streams.connect_peer import ConnectPeer
from bench.streams.peer import COMMIT_SECONDS, WARM_SECONDS, Peer, TooShortError
from bench.streams.site import PARTITIONS, TABLE_PROPERTIES, Site, Topic
from bench.workloads.flat import FLAT
from bench.workloads.orders import ORDERS
from bench.workloads.workload import Workload
from testbed.flink import SessionCluster
from testbed.tables import RestTable

FLINK_TARGET = 4
FLINK_TARGET_ON_ORDERS = 6
CONNECT_TARGET = 7
CHART = Path("build/performance.svg")


def _with_weir(topic: Topic, repeats: int) -> tuple[RestTable, Result]:
    runs = []
    for _ in range(repeats):
        table = topic.site.new_table("weir")
        flags = ["--until-end", "--threads=1", f"--commit-interval={COMMIT_SECONDS}s"]
        arguments = [topic.saved(topic.contract(table)), *flags]
        runs.append(measure_weir(arguments, ALL_CORES, topic.records))
    return table, Result.of_runs(runs, topic.records, landed_bytes(table.load()))


def _race(topic: Topic, peers: Sequence[Peer], rows: RowCheck, repeats: int) -> dict[str, Result]:
    ours, result = _with_weir(topic, repeats)
    tables, results = [ours], {"weir": result}
    added = topic.records if topic.workload.key else topic.passes * rows.rows
    for peer in peers:
        table = topic.site.new_table(peer.name.lower())
        topic.site.catalog.client().create_table(
            (table.database, table.table), ours.load().schema(), properties=TABLE_PROPERTIES
        )
        results[peer.name] = peer.measure(topic, table, added)
        tables.append(table)
    for table in tables:
        rows.of_table(table.load(), topic.passes, topic.records // PARTITIONS)
    return results


def _race_long_enough(topic: Topic, peers: Sequence[Peer], repeats: int) -> dict[str, Result]:
    rows = RowCheck(topic.workload)
    topic.fill_to(topic.workload.passes)
    while True:
        print(f"\n{topic.workload.name}: {topic.records:,} records", flush=True)
        try:
            return _race(topic, peers, rows, repeats)
        except TooShortError as short:
            print(f"A peer was warm for only {short.seconds:.0f} s, so the topic grows", flush=True)
            growth = (WARM_SECONDS + 4 * COMMIT_SECONDS) / (short.seconds + 2 * COMMIT_SECONDS)
            topic.fill_to(math.ceil(topic.passes * growth))


def _judge(workload: Workload, results: Mapping[str, Result]) -> Iterator[bool]:
    for name, result in results.items():
        show(name, result)
    ours = results["weir"]
    peers = {name: result for name, result in results.items() if name != "weir"}
    flink_target = FLINK_TARGET_ON_ORDERS if workload.name == ORDERS.name else FLINK_TARGET
    for name, theirs in peers.items():
        target = CONNECT_TARGET if name == ConnectPeer.name else flink_target
        yield judge_ratio(f"weir against {name}", ours.by_cpu, theirs.by_cpu, target)
    yield judge_bytes(ours, peers)


def run(workloads: Sequence[Workload], site: Site, repeats: int = 3) -> list[bool]:
    print("\nFrom Kafka, with one task for each engine")
    verdicts: list[bool] = []
    results = {}
    folder = site.scratch / "flink"
    with SessionCluster(folder, site.catalog.s3, task_managers=1, jvm=flink_peer.JVM) as cluster:
        flink = flink_peer.FlinkPeer(cluster)
        for workload in workloads:
            peers = [flink, ConnectPeer()] if workload.name == FLAT.name else [flink]
            with Topic(site, workload) as topic:
                results[workload.name] = _race_long_enough(topic, peers, repeats)
            verdicts += _judge(workload, results[workload.name])
    CHART.write_text(chart.draw(results))
    print(f"The chart is in {CHART}")
    return verdicts
