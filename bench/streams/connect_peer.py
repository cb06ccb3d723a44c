"""Apache Iceberg's sink for Kafka Connect, in a standalone worker."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from bench.streams.peer import COMMIT_SECONDS, CONSUMER, HEAP_MEGABYTES, JVM_OPTIONS, Peer
from bench.streams.site import Topic
from testbed.catalog import WAREHOUSE
from testbed.jvm import jars_of, jvm_command
from testbed.process import HOST, Server, free_port, is_listening
from testbed.tables import RestTable


def _saved(path: Path, properties: Mapping[str, object]) -> Path:
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    return path


class _Worker(Server):
    def __init__(self, topic: Topic, table: RestTable) -> None:
        site = topic.site
        super().__init__(site.scratch / table.table)
        self._port = free_port()
        worker = {
            "bootstrap.servers": site.kafka.bootstrap_servers,
            "listeners": f"HTTP://{HOST}:{self._port}",
            "plugin.discovery": "service_load",
            "offset.storage.file.filename": self.folder / "offsets",
            "key.converter": "org.apache.kafka.connect.converters.ByteArrayConverter",
            "value.converter": "org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable": "false",
            **{f"consumer.{name}": value for name, value in CONSUMER.items()},
        }
        catalog = {"type": "rest", "uri": site.catalog.uri, "warehouse": WAREHOUSE}
        catalog |= site.catalog.s3.properties()
        sink = {
            "name": table.table,
            "connector.class": "org.apache.iceberg.connect.IcebergSinkConnector",
            "tasks.max": 1,
            "topics": topic.name,
            "iceberg.tables": f"{table.database}.{table.table}",
            "iceberg.control.topic": site.kafka.create_topic(),
            "iceberg.control.commit.interval-ms": COMMIT_SECONDS * 1000,
            "iceberg.kafka.bootstrap.servers": site.kafka.bootstrap_servers,
            **{f"iceberg.catalog.{name}": value for name, value in catalog.items()},
        }
        self._files = [
            _saved(self.folder / "worker.properties", worker),
            _saved(self.folder / "sink.properties", sink),
        ]

    def start(self) -> None:
        main = "org.apache.kafka.connect.cli.ConnectStandalone"
        command = jvm_command(f"{jars_of('connect')}/*", main, HEAP_MEGABYTES, JVM_OPTIONS)
        self._launch([*command, *self._files], lambda: is_listening(self._port))


class ConnectPeer(Peer):
    name = "Connect"

    @contextmanager
    def landing(self, topic: Topic, table: RestTable) -> Iterator[Sequence[int]]:
        with _Worker(topic, table) as worker:
            self._log = worker.log
            yield [worker.pid]

    def check_alive(self) -> None:
        log = self._log.read_text(errors="replace")
        if " ERROR " in log:
            raise RuntimeError(log[log.index(" ERROR ") :][:4000])
