"""From weir to a real Flink job and back, with every record landed once."""

import json
import random
import uuid

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import assert_rows, eventually, scale
from support.flink import flink_parameters, for_flink
from support.numbered import BackgroundProducer, assert_holds, numbered, numbered_contract
from support.records import encode
from support.timing import PATIENCE_SECONDS
from testbed.proxy import HttpProxy

PARTITIONS = 4
THRIFTY = {"upkeep": {"min_snapshots": 1, "max_snapshot_age": "1ms"}}


class TransactionalProducer(BackgroundProducer):
    """Commits numbered records, and aborts others."""

    def __init__(self, topic, seed):
        super().__init__(topic)
        self.committed = 0
        self.aborted = 0
        self._rng = random.Random(seed)

    def _send(self):
        producer = self._topic.kafka.producer({"transactional.id": uuid.uuid4().hex})
        producer.init_transactions(PATIENCE_SECONDS)
        producer.list_topics(self._topic.name, PATIENCE_SECONDS)
        while not self._stop.is_set():
            size, aborts = self._rng.randint(1, 20), self._rng.random() < 0.3
            producer.begin_transaction()
            # An aborted record has the number of one that follows, so it would show as a repeat.
            for record in numbered(range(self.committed, self.committed + size)):
                partition = self._rng.randrange(PARTITIONS)
                producer.produce(self._topic.name, encode(record), partition=partition)
            producer.flush(PATIENCE_SECONDS)
            self._stop.wait(self._rng.uniform(0, 0.1))
            if aborts:
                producer.abort_transaction(PATIENCE_SECONDS)
                self.aborted += size
            else:
                producer.commit_transaction(PATIENCE_SECONDS)
                self.committed += size


def submit(weir, document, gateway, *flags, expect=0):
    engine = ("--engine", "flink", "--gateway", gateway, "--detach")
    return weir.json("run", document, *engine, *flags, expect=expect, timeout=3 * PATIENCE_SECONDS)


def await_more_rows(job, table):
    before = table.count()
    job.until(lambda: table.count() > before)


def group_has_reached(document, topic, ends):
    group = flink_parameters(document)["source"]["groupId"]
    asked = ConsumerGroupTopicPartitions(group, [TopicPartition(topic.name, each) for each in ends])
    found = topic.kafka.admin.list_consumer_group_offsets([asked])[group].result(PATIENCE_SECONDS)
    return all(each.offset >= ends[each.partition] for each in found.topic_partitions)


def flinks_snapshots(table):
    return [each for each in table.load().snapshots() if each.summary["flink.job-id"]]


@pytest.mark.parametrize("_round", range(scale(1, 8)))
def test_native_then_flink_then_native_under_a_live_producer(
    weir, flink, new_topic, rest_table, java, rng, _round
):
    topic = new_topic(partitions=PARTITIONS)
    plain = numbered_contract(rest_table, topic)
    document = for_flink(plain, deployment={"parallelism": 2})
    maintained = numbered_contract(rest_table, topic, iceberg=THRIFTY)
    gateway = flink.gateway_url

    with TransactionalProducer(topic, rng.random()) as producer:
        interval = f"{rng.randint(50, 300)}ms"
        native = weir.start("--output", "json", "run", document, "--commit-interval", interval)
        enough = rng.randint(20, 200)
        native.until(lambda: rest_table.exists() and rest_table.count() > enough)

        job = flink.job(submit(weir, document, gateway).data["job_id"])
        assert native.wait(expect=3).error_codes == ["positions-owned"]
        await_more_rows(job, rest_table)
        (status,) = weir.json("status", document, "--gateway", gateway).data["pipelines"]
        assert (status["owner"], status["partitions"]) == ("flink", [])
        assert status["flink"]["job"]["id"] == status["flink"]["last_commit"]["job_id"] == job.id

        older = job.wait_for_checkpoint()
        job.wait_for_checkpoint()
        await_more_rows(job, rest_table)
        savepoint = job.stop()
        assert submit(weir, document, gateway, expect=1).error_codes == ["savepoint-needed"]
        stale = submit(weir, document, gateway, "--from-savepoint", older, expect=1)
        assert stale.error_codes == ["savepoint-unfit"]

        weir("maintain", maintained)
        assert len(flinks_snapshots(rest_table)) == 1
        restored = submit(weir, document, gateway, "--from-savepoint", savepoint)
        assert "cannot check" not in restored.stderr
        job = flink.job(restored.data["job_id"])
        await_more_rows(job, rest_table)

    # The group misses the offsets of a job's last checkpoint, so that one must land nothing.
    sent = producer.committed
    job.until(lambda: rest_table.count() >= sent)
    ends = {each.partition(): each.offset() + 1 for each in topic.messages()}
    job.until(lambda: group_has_reached(document, topic, ends))
    job.stop()

    with producer:
        weir("reset", document, "--to", "group")
        eventually(lambda: producer.committed > sent and producer.aborted)
    assert weir.json("run", document, "--until-end").data["rows"] > 0

    assert_holds(rest_table, range(producer.committed))
    assert_rows(java.rows(rest_table), numbered(range(producer.committed)))


def test_a_job_fails_rather_than_skip_what_retention_took(weir, flink, topic, rest_table):
    document = for_flink(numbered_contract(rest_table, topic))
    topic.produce(numbered(range(3)))
    weir("run", document, "--until-end")
    topic.produce(numbered(range(3, 8)))

    def delete_before_the_insert(request, forward):
        if json.loads(request.body)["statement"].startswith("INSERT"):
            doomed = [TopicPartition(topic.name, 0, 5)]
            for answer in topic.kafka.admin.delete_records(doomed).values():
                answer.result(PATIENCE_SECONDS)
        return forward(request)

    with HttpProxy(flink.gateway_port) as proxy:
        proxy.on("POST", "/statements$", delete_before_the_insert, times=None)
        outcome = weir.json("run", document, "--engine", "flink", "--gateway", proxy.url, expect=3)

    assert outcome.error_codes == ["kafka-offsets-lost"]
    assert "OffsetOutOfRangeException" in outcome.errors[0]["message"]
    assert flink.job(outcome.data["job_id"]).state() == "CANCELED"
    assert_holds(rest_table, range(3))
