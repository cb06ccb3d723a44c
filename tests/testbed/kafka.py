"""One Apache Kafka broker, with a plain listener and a SASL_SSL one."""

import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from confluent_kafka import (
    ConsumerGroupTopicPartitions,
    IsolationLevel,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewPartitions, NewTopic

from testbed.certificates import make_certificates
from testbed.jvm import java_command
from testbed.process import HOST, Server, free_port, is_listening
from testbed.waiting import poll

USER = "weir"
PASSWORD = "testbed-kafka-password"
TIMEOUT_SECONDS = 60

_SETTINGS = """\
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@{controller}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://{plain},SASL_SSL://{secure},CONTROLLER://{controller}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs={folder}/data
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.abort.timed.out.transaction.cleanup.interval.ms=500
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
background.threads=2
num.io.threads=2
num.network.threads=1
log.cleaner.backoff.ms=200
log.cleaner.dedupe.buffer.size=8388608
log.index.size.max.bytes=1048576
log.initial.task.delay.ms=0
log.retention.check.interval.ms=500
log.segment.delete.delay.ms=1000
ssl.keystore.type=PEM
ssl.keystore.location={folder}/server.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256
listener.name.sasl_ssl.plain.sasl.jaas.config=\
org.apache.kafka.common.security.plain.PlainLoginModule required user_{user}="{password}";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=\
org.apache.kafka.common.security.scram.ScramLoginModule required;
"""


class Kafka(Server):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.port = free_port()
        self.bootstrap_servers = f"{HOST}:{self.port}"
        self.sasl_ssl_servers = f"{HOST}:{free_port()}"
        self.ca_file = make_certificates(folder)
        self._settings = folder / "server.properties"
        self._settings.write_text(
            _SETTINGS.format(
                plain=self.bootstrap_servers,
                secure=self.sasl_ssl_servers,
                controller=f"{HOST}:{free_port()}",
                folder=folder,
                user=USER,
                password=PASSWORD,
            )
        )
        self._admin: AdminClient | None = None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_admin": None}

    def start(self) -> None:
        self._admin = None
        command = java_command("kafka", "Broker", heap_megabytes=512)
        self._launch([*command, self._settings, USER, PASSWORD], self._is_ready)

    @property
    def admin(self) -> AdminClient:
        if self._admin is None:
            self._admin = AdminClient(self.client_properties())
        return self._admin

    def client_properties(self) -> dict[str, Any]:
        return {"bootstrap.servers": self.bootstrap_servers, "log_level": 0}

    def sasl_ssl_properties(self, mechanism: str = "PLAIN") -> dict[str, str]:
        """What a client of `sasl_ssl_servers` needs. SCRAM-SHA-256 works too."""
        return {
            "security.protocol": "SASL_SSL",
            "sasl.mechanism": mechanism,
            "sasl.username": USER,
            "sasl.password": PASSWORD,
            "ssl.ca.location": str(self.ca_file),
        }

    def producer(self, properties: Mapping[str, Any] | None = None) -> Producer:
        return Producer(
            {**self.client_properties(), "enable.idempotence": True, **(properties or {})}
        )

    def create_topic(
        self, name: str | None = None, partitions: int = 1, config: Mapping[str, str] | None = None
    ) -> str:
        """Returns the name, a new one by default, once every partition has a leader."""
        name = name or f"topic-{uuid.uuid4().hex[:12]}"
        topic = NewTopic(name, partitions, 1, config=dict(config or {}))
        self.admin.create_topics([topic])[name].result(TIMEOUT_SECONDS)
        _wait_until(lambda: len(self.end_offsets(name)) == partitions)
        return name

    def delete_topic(self, name: str) -> None:
        self.admin.delete_topics([name])[name].result(TIMEOUT_SECONDS)
        _wait_until(lambda: name not in self.admin.list_topics(timeout=TIMEOUT_SECONDS).topics)

    def grow_topic(self, name: str, partitions: int) -> None:
        request = NewPartitions(name, partitions)
        self.admin.create_partitions([request])[name].result(TIMEOUT_SECONDS)
        _wait_until(lambda: len(self.end_offsets(name)) == partitions)

    def end_offsets(self, name: str, *, committed: bool = False) -> dict[int, int]:
        """If `committed`, a partition ends where its first open transaction begins."""
        level = IsolationLevel.READ_COMMITTED if committed else IsolationLevel.READ_UNCOMMITTED
        partitions = self.admin.list_topics(name, TIMEOUT_SECONDS).topics[name].partitions
        if not partitions:
            return {}
        wanted = {TopicPartition(name, partition): OffsetSpec.latest() for partition in partitions}
        return {
            key.partition: answer.result(TIMEOUT_SECONDS).offset
            for key, answer in self.admin.list_offsets(wanted, isolation_level=level).items()
        }

    def groups_of(self, topic: str) -> set[str]:
        """Those with an offset in it. The broker may first have to load its coordinator."""
        found: set[str] = set()

        def ask() -> bool:
            groups = self.admin.list_consumer_groups().result(TIMEOUT_SECONDS)
            for name in (group.group_id for group in groups.valid):
                asked = self.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(name)])
                offsets = asked[name].result(TIMEOUT_SECONDS).topic_partitions
                found.update(name for offset in offsets if offset.topic == topic)
            return not groups.errors

        _wait_until(ask)
        return found

    def _is_ready(self) -> bool:
        try:
            return is_listening(self.port) and bool(self.admin.list_topics(timeout=1).brokers)
        except KafkaException:
            return False


def _wait_until(condition: Callable[[], bool]) -> None:
    """The broker learns of a change a moment after the controller has confirmed it."""
    poll(condition, "the broker to apply a change", despite=KafkaException)
