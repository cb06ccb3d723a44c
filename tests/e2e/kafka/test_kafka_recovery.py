"""Gaps, losses and outages in a topic: each is passed rightly or stops the run, never skipped."""

import json
import os
import re
import time

import pytest
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition

from support import assert_rows, contract, eventually
from testbed.tables import LocalTable

FAST = ("--commit-interval", "100ms")


def ids(numbers):
    return [{"id": number} for number in numbers]


def job(table, topic, **kafka):
    return contract({"id": "long!"}, table, topic=topic, settings=kafka and {"kafka": kafka})


def has_rows(table, count):
    return lambda: table.exists() and len(table.rows()) >= count


def stored(table):
    """The first partition's position."""
    record = json.loads(table.load().properties["weir.positions.test.events/land"])
    return record["sources"][0]["partitions"][0]


def refusal(weir, file, code):
    """The message that stops a run, and the start of the reset that its hint gives."""
    outcome = weir.json("run", file, "--until-end", expect=1)
    assert outcome.error_codes == [code]
    error = outcome.errors[0]
    return error["message"], re.search(r"`weir reset \S+ --to (\S+)`", error["hint"])[1]


def go_on(weir, file, start):
    weir("reset", file, "--to", start)
    weir("run", file, "--until-end")


def delete_before(topic, offset, partition=0):
    answers = topic.kafka.admin.delete_records([TopicPartition(topic.name, partition, offset)])
    for answer in answers.values():
        answer.result(60)


def recreate(topic):
    topic.kafka.delete_topic(topic.name)
    topic.kafka.create_topic(topic.name)


def segment(topic):
    return topic.kafka.folder / "data" / f"{topic.name}-0" / f"{0:020}.log"


def offsets_in(topic):
    properties = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
    consumer = Consumer(topic.kafka.client_properties() | properties)
    consumer.assign([TopicPartition(topic.name, 0, OFFSET_BEGINNING)])
    offsets = []
    while not (message := consumer.poll(60)).error():
        offsets.append(message.offset())
    assert message.error().code() == KafkaError._PARTITION_EOF
    consumer.close()
    return offsets


class Transactions:
    def __init__(self, topic):
        self._topic = topic
        self._producer = topic.kafka.producer({"transactional.id": topic.name})
        self._producer.init_transactions(60)

    def begin(self, number):
        self._producer.begin_transaction()
        self._producer.produce(self._topic.name, json.dumps({"id": number}), partition=0)
        assert self._producer.flush(60) == 0

    def end(self, commit):
        """Returns once the marker is in the log, which the broker writes after answering."""
        end = self._topic.kafka.end_offsets(self._topic.name)[0]
        (self._producer.commit_transaction if commit else self._producer.abort_transaction)(60)
        eventually(lambda: self._topic.kafka.end_offsets(self._topic.name)[0] > end)

    def write(self, number, commit):
        self.begin(number)
        self.end(commit)


def test_markers_and_aborted_records_are_passed_and_the_run_ends(weir, topic, local_table):
    transactions = Transactions(topic)
    transactions.write(0, commit=True)
    transactions.write(2, commit=False)
    weir("run", job(local_table, topic), "--until-end")
    assert local_table.rows() == ids([0])
    assert stored(local_table) == {"partition": 0, "next_offset": 4, "leader_epoch": 0}

    running = weir.start("run", job(local_table, topic), *FAST)
    transactions.write(4, commit=False)
    running.until(lambda: stored(local_table)["next_offset"] == 6)
    snapshots = len(local_table.load().snapshots())
    time.sleep(0.5)
    running.stop()
    assert len(local_table.load().snapshots()) == snapshots
    assert local_table.rows() == ids([0])


def test_until_end_stops_before_an_open_transaction(weir, topic, local_table):
    topic.produce(ids([0]))
    transactions = Transactions(topic)
    transactions.begin(1)
    topic.produce(ids([2]))
    weir("run", job(local_table, topic), "--until-end")
    assert local_table.rows() == ids([0])
    transactions.end(commit=True)
    weir("run", job(local_table, topic), "--until-end")
    assert_rows(local_table.rows(), ids(range(3)))


def test_compaction_gaps_raise_no_alarm(weir, new_topic, local_table):
    eager = {"cleanup.policy": "compact", "segment.ms": "100", "min.cleanable.dirty.ratio": "0"}
    topic = new_topic(config=eager)
    topic.produce(ids([0]), key=b"a")
    weir("run", job(local_table, topic), "--until-end")
    topic.produce(ids(range(1, 5)), key=b"b")
    topic.produce(ids(range(5, 10)), key=b"c")
    time.sleep(0.2)
    topic.produce(ids([10]), key=b"starts the next segment")
    eventually(lambda: offsets_in(topic) == [0, 4, 9, 10])
    assert "warning" not in weir("run", job(local_table, topic), "--until-end").stderr
    assert_rows(local_table.rows(), ids([0, 4, 9, 10]))


def test_offsets_lost_to_retention_stop_the_run(weir, kafka, topic, local_table):
    file = job(local_table, topic)
    topic.produce(ids(range(3)))
    weir("run", file, "--until-end")
    topic.produce(ids(range(3, 9)))
    delete_before(topic, 7)
    kafka.grow_topic(topic.name, 2)
    topic.produce(ids(range(100, 103)), partition=1)
    delete_before(topic, 2, partition=1)

    message, start = refusal(weir, file, "kafka-offsets-lost")
    assert "offsets 3-6 of partition 0, offsets 0-1 of partition 1" in message
    go_on(weir, file, start)
    assert_rows(local_table.rows(), ids([0, 1, 2, 7, 8, 102]))


def test_retention_that_overtakes_a_run_stops_it(weir, topic, local_table):
    topic.produce(ids(range(3)))
    running = weir.start("run", job(local_table, topic), *FAST)
    running.until(has_rows(local_table, 3))
    with running.paused():
        time.sleep(1)  # The fetch that was under way ends empty.
        topic.produce(ids(range(3, 9)))
        delete_before(topic, 7)
    assert "offsets 3-6 of partition 0" in running.wait(expect=1).stderr
    assert_rows(local_table.rows(), ids(range(3)))


def test_a_recreated_topic_stops_the_next_run(weir, topic, local_table):
    file = job(local_table, topic)
    topic.produce(ids(range(5)))
    weir("run", file, "--until-end")
    recreate(topic)
    topic.produce(ids(range(100, 108)))

    message, start = refusal(weir, file, "kafka-topic-replaced")
    assert "recreated" in message
    assert_rows(local_table.rows(), ids(range(5)))
    go_on(weir, file, start)
    assert_rows(local_table.rows(), ids([*range(5), *range(100, 108)]))


def test_a_topic_recreated_under_a_run_stops_it(weir, topic, local_table):
    topic.produce(ids(range(5)))
    running = weir.start("run", job(local_table, topic), *FAST)
    running.until(has_rows(local_table, 5))
    with running.paused():
        recreate(topic)
        topic.produce(ids(range(100, 108)))
    assert "kafka-topic-replaced" in running.wait(expect=1).stderr
    assert_rows(local_table.rows(), ids(range(5)))


def test_an_empty_topic_recreated_under_a_run_stops_it(weir, kafka, topic, local_table):
    running = weir.start("run", job(local_table, topic))
    running.until_logged("reading topic")
    kafka.delete_topic(topic.name)
    running.until_logged("has no topic")
    kafka.create_topic(topic.name)
    assert "kafka-topic-replaced" in running.wait(expect=1).stderr


def test_a_corrupt_batch_stops_the_run(weir, topic, local_table):
    for number in (111, 222, 333):
        topic.produce(ids([number]))
    with segment(topic).open("r+b") as log:
        log.seek(log.read().index(b'"id": 222'))
        log.write(b'"id": 999')

    file = job(local_table, topic)
    outcome = weir.json("run", file, "--until-end", "--bad-data", "drop", expect=3)
    assert outcome.error_codes == ["kafka-corrupt"]
    assert "partition 0 offset 1" in outcome.errors[0]["message"]
    assert local_table.rows() == ids([111])
    go_on(weir, file, "0:2")
    assert_rows(local_table.rows(), ids([111, 333]))


@pytest.mark.alone
def test_a_truncated_log_stops_the_run_however_far_it_has_grown_again(
    weir, kafka, new_topic, tmp_path
):
    # By the number of records written after the cut, which leaves 3 of 6.
    cases = {count: (new_topic(), LocalTable(tmp_path / str(count))) for count in (0, 2, 5)}
    sizes = {}
    for topic, table in cases.values():
        topic.produce(ids(range(3)))
        sizes[segment(topic)] = segment(topic).stat().st_size
        topic.produce(ids(range(3, 6)))
        weir("run", job(table, topic), "--until-end")
    with kafka.stopped():
        for path, size in sizes.items():
            os.truncate(path, size)

    for count, (topic, table) in cases.items():
        topic.produce(ids(range(100, 100 + count)))
        _, start = refusal(weir, job(table, topic), "kafka-log-truncated")
        assert start == "0:3"
        go_on(weir, job(table, topic), start)
        assert_rows(table.rows(), ids([*range(6), *range(100, 100 + count)]))


@pytest.mark.alone
def test_a_run_outlasts_a_broker_that_restarts(weir, kafka, topic, local_table, parquet_folder):
    topic.produce(ids([0]))
    lasting, leaving = (
        weir.start("run", job(target, topic, group_id=topic.name), *FAST)
        for target in (local_table, parquet_folder)
    )
    lasting.until(has_rows(local_table, 1))
    leaving.until(has_rows(parquet_folder, 1))
    with kafka.stopped():
        lasting.until_logged("stalled")
        assert f"Kafka at {kafka.bootstrap_servers}" in lasting.stderr
        leaving.stop()
    lasting.until_logged("running again")
    topic.produce(ids([1]))
    lasting.until(has_rows(local_table, 2))
    assert lasting.stop().stderr.count("kafka:") < 5

    # The restart began a new leader epoch, which is no truncation.
    topic.produce(ids([2]))
    for target in (local_table, parquet_folder):
        weir("run", job(target, topic), "--until-end")
        assert_rows(target.rows(), ids(range(3)))


@pytest.mark.alone
def test_a_broker_that_hangs_is_an_outage(weir, kafka, topic, local_table):
    running = weir.start("run", job(local_table, topic), *FAST)
    running.until_logged("reading topic")
    with kafka.paused():
        running.until_logged("stalled")
    running.until_logged("running again")
    topic.produce(ids([0]))
    running.until(has_rows(local_table, 1))
    running.stop()
