"""The servers that all engines share, and a workload's topic and tables on them."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from confluent_kafka import Producer

from bench.workloads import transcode
from bench.workloads.workload import Workload
from testbed.catalog import Catalog
from testbed.kafka import Kafka
from testbed.registry import Registry
from testbed.s3 import S3
from testbed.tables import RestTable

PARTITIONS = 4
DATABASE = "bench"
TABLE_PROPERTIES = {
    "write.parquet.compression-codec": "zstd",
    "write.parquet.compression-level": "1",
}
PRODUCER = {"compression.type": "lz4", "linger.ms": 20, "batch.size": 256 * 1024}


@dataclass(frozen=True)
class Site:
    scratch: Path
    kafka: Kafka
    catalog: Catalog
    registry: Registry

    def new_table(self, engine: str) -> RestTable:
        return RestTable(self.catalog, DATABASE, f"{engine}_{uuid.uuid4().hex[:8]}")


@contextmanager
def running_site(scratch: Path) -> Iterator[Site]:
    with ExitStack() as running:
        kafka = running.enter_context(Kafka(scratch / "kafka"))
        s3 = running.enter_context(S3(scratch / "s3"))
        catalog = running.enter_context(Catalog(scratch / "catalog", s3))
        yield Site(scratch, kafka, catalog, running.enter_context(Registry()))


def send(producer: Producer, topic: str, value: bytes, partition: int) -> None:
    while True:
        try:
            return producer.produce(topic, value, partition=partition)
        except BufferError:
            producer.poll(0.01)


class Topic:
    """Holds a workload's file, any number of times over. It lasts for a `with` block."""

    def __init__(self, site: Site, workload: Workload) -> None:
        self.site, self.workload = site, workload
        self.name = site.kafka.create_topic(partitions=PARTITIONS)
        self.passes = 0

    def __enter__(self) -> "Topic":
        return self

    def __exit__(self, *_: object) -> None:
        self.site.kafka.delete_topic(self.name)

    @property
    def records(self) -> int:
        return self.passes * self.workload.records

    def fill_to(self, passes: int) -> None:
        values = self.values()
        numbers: Sequence[int] = range(len(values))
        if self.workload.key:
            numbers = [int(value[value.index(b":") + 1 : value.index(b",")]) for value in values]
        # With no report for each message, Python keeps up with the broker.
        producer = self.site.kafka.producer(PRODUCER | {"delivery.report.only.error": True})
        for _ in range(self.passes, passes):
            for value, number in zip(values, numbers, strict=True):
                send(producer, self.name, value, number % PARTITIONS)
        producer.flush()
        self.passes = max(self.passes, passes)
        assert sum(self.site.kafka.end_offsets(self.name).values()) == self.records

    def values(self) -> list[bytes]:
        if self.workload.avro is None:
            return self.workload.file().read_bytes().splitlines()
        schema_id = self.site.registry.register(f"{self.name}-value", self.workload.avro)
        header = b"\0" + schema_id.to_bytes(4)
        return [header + datum for datum in transcode.avro_datums(self.workload.file())]

    def contract(self, table: RestTable) -> dict[str, Any]:
        settings = table.settings()
        settings["iceberg"]["table_properties"] = TABLE_PROPERTIES
        if self.workload.avro:
            settings["registry"] = self.site.registry.settings()
        document = self.workload.contract(table.binding(), settings)
        properties = document["build"]["properties"]
        format_ = "avro-confluent" if self.workload.avro else "json"
        properties["stream"] |= {"topic": self.name, "format": format_}
        source = {"bootstrapServers": self.site.kafka.bootstrap_servers}
        properties["parameters"]["flink"]["source"] = source
        return document

    def saved(self, contract: dict[str, Any]) -> str:
        path = self.site.scratch / "contract.json"
        path.write_text(json.dumps(contract))
        return str(path)
