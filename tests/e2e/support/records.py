"""Records into files and topics, and rows compared with what is expected."""

import json
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition

from support.timing import PATIENCE_SECONDS
from testbed.kafka import Kafka

# An idempotent producer often waits half a second for its id.
_QUICK_AND_IN_ORDER = {"enable.idempotence": False, "max.in.flight": 1}


def encode(record):
    """Bytes, text and None (a tombstone) stay as they are; anything else becomes JSON."""
    if record is None or isinstance(record, bytes):
        return record
    return (record if isinstance(record, str) else json.dumps(record)).encode()


def write_jsonl(path, records, append=False):
    """Writes a line for each record, and returns `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab" if append else "wb") as out:
        out.writelines(encode(record) + b"\n" for record in records)
    return path


@dataclass(frozen=True)
class Topic:
    kafka: Kafka
    name: str

    def produce(self, records, partition=0, properties=None, **message):
        """Returns once the broker has them all.

        `properties` are the producer's. `message` may hold `key`, `headers` and `timestamp`.
        """
        producer = self.kafka.producer(_QUICK_AND_IN_ORDER | (properties or {}))
        outcomes = []
        for record in records:
            producer.produce(
                self.name,
                encode(record),
                partition=partition,
                on_delivery=lambda error, _: outcomes.append(error),
                **message,
            )
            while len(producer) > 10_000:
                producer.poll(0.1)
        assert producer.flush(PATIENCE_SECONDS) == 0
        assert not any(outcomes)

    def messages(self):
        """What a read-committed consumer gets now, partition by partition."""
        properties = {"group.id": "unused", "enable.auto.commit": False, "fetch.wait.max.ms": 10}
        properties |= {"enable.partition.eof": True, "isolation.level": "read_committed"}
        unread = set(self.kafka.end_offsets(self.name))
        found = []
        with closing(Consumer(self.kafka.client_properties() | properties)) as consumer:
            # Without the leaders at hand, it would wait half a second to ask for offsets again.
            consumer.list_topics(self.name, PATIENCE_SECONDS)
            consumer.assign([TopicPartition(self.name, each, OFFSET_BEGINNING) for each in unread])
            while unread:
                message = consumer.poll(PATIENCE_SECONDS)
                if not message.error():
                    found.append(message)
                    continue
                assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                unread.discard(message.partition())
        return sorted(found, key=lambda message: (message.partition(), message.offset()))

    def rows(self):
        """The values of those messages, which are JSON."""
        return [json.loads(message.value()) for message in self.messages()]

    def count(self):
        return len(self.messages())


def assert_rows(actual, expected):
    """The same rows, as often, in any order. Types, decimal scales and NaNs count."""
    __tracebackhide__ = True
    have, want = (Counter(repr(_canonical(row)) for row in rows) for rows in (actual, expected))
    missing, extra = list((want - have).elements()), list((have - want).elements())
    if missing or extra:
        lines = [f"{len(missing)} missing:", *missing[:10], f"{len(extra)} extra:", *extra[:10]]
        raise AssertionError("\n".join(lines))


def _canonical(value):
    match value:
        case dict():
            return {key: _canonical(value[key]) for key in sorted(value)}
        case list():
            return [_canonical(element) for element in value]
        case datetime() if value.tzinfo:
            return value.astimezone(UTC)
    return value
