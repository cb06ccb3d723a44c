"""Flink SQL, with a job written for speed: typed columns, reused objects, and no shuffle."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from bench.streams.peer import COMMIT_SECONDS, CONSUMER, HEAP_MEGABYTES, JVM_OPTIONS, Peer
from bench.streams.site import Topic
from bench.workloads.notation import flink_columns
from bench.workloads.workload import OFFSET
from testbed.catalog import WAREHOUSE
from testbed.flink import Flink, SessionCluster
from testbed.flink_servers import JvmSettings
from testbed.tables import RestTable

JVM = JvmSettings(HEAP_MEGABYTES, JVM_OPTIONS)
_CONFIGURATION = {
    "execution.checkpointing.interval": f"{COMMIT_SECONDS}s",
    "parallelism.default": "1",
    "pipeline.object-reuse": "true",
    "table.exec.sink.not-null-enforcer": "ERROR",
    "table.exec.sink.upsert-materialize": "NONE",
    "table.local-time-zone": "UTC",
}


def _options(options: Mapping[str, str]) -> str:
    return ", ".join(f"'{name}' = '{value}'" for name, value in options.items())


def _statements(topic: Topic, table: RestTable) -> list[str]:
    site, workload = topic.site, topic.workload
    catalog = {
        "type": "iceberg",
        "catalog-type": "rest",
        "uri": site.catalog.uri,
        "warehouse": WAREHOUSE,
        **site.catalog.s3.properties(),
    }
    source = {
        "connector": "kafka",
        "topic": topic.name,
        "scan.startup.mode": "earliest-offset",
        "properties.bootstrap.servers": site.kafka.bootstrap_servers,
        **{f"properties.{name}": value for name, value in CONSUMER.items()},
    }
    if workload.avro:
        source |= {"format": "avro-confluent", "avro-confluent.url": site.registry.url}
    else:
        source |= {"format": "json", "json.timestamp-format.standard": "ISO-8601"}
    columns = flink_columns(workload.fields)
    if OFFSET in workload.output:
        columns += f", {OFFSET} BIGINT METADATA FROM 'offset' VIRTUAL"
    sink = {"upsert-enabled": "true" if workload.key else "false"}
    query = workload.reshaping.flink if workload.reshaping else "SELECT * FROM records"
    return [
        f"CREATE CATALOG lake WITH ({_options(catalog)})",
        f"CREATE TEMPORARY TABLE records ({columns}) WITH ({_options(source)})",
        f"INSERT INTO lake.{table.database}.{table.table} /*+ OPTIONS({_options(sink)}) */ {query}",
    ]


class FlinkPeer(Peer):
    name = "Flink"

    def __init__(self, cluster: SessionCluster) -> None:
        self._cluster = cluster

    @contextmanager
    def landing(self, topic: Topic, table: RestTable) -> Iterator[Sequence[int]]:
        with Flink(self._cluster) as flink:
            self._job = flink.submit(_statements(topic, table), _CONFIGURATION)
            yield self._cluster.working_pids()

    def check_alive(self) -> None:
        if thrown := self._job.exceptions():
            raise RuntimeError(thrown[-1])
