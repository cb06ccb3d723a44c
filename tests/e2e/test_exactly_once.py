"""No row is lost and none lands twice, whatever becomes of the writer or the table."""

import json
import signal
from contextlib import closing
from dataclasses import replace

import pytest
from confluent_kafka import Consumer, TopicPartition

from support import assert_rows, scale, write_jsonl
from support.numbered import LiveProducer, assert_holds, numbered, numbered_contract
from support.writers import Writers
from testbed.proxy import Hold
from testbed.tables import IcebergTable

KILLS = scale(5, 50)
SUMMARY_KEY = "weir.positions.test.events/land"


def land(weir, job, *options):
    """Runs to the end of the source, and returns how many rows that added."""
    return weir.json("run", job, "--until-end", *options).data["rows"]


def stored_offsets(table):
    """The next offset of each partition, as each commit stored it, oldest first."""
    snapshots = sorted(table.load().snapshots(), key=lambda snapshot: snapshot.sequence_number)
    commits = [each for each in snapshots if each.summary.operation.value != "replace"]
    records = [json.loads(commit.summary[SUMMARY_KEY]) for commit in commits]
    return [
        {entry["partition"]: entry["next_offset"] for entry in record["sources"][0]["partitions"]}
        for record in records
    ]


@pytest.mark.parametrize("writer_count", [1, 2])
def test_kills_under_a_live_producer(weir, new_topic, target, java, rng, writer_count):
    topic = new_topic(partitions=3)
    job = numbered_contract(target, topic, commit_interval="50ms")
    with LiveProducer(topic) as producer:
        writers = Writers(weir, job, target, rng, writer_count)
        for kill in range(KILLS):
            writers.kill_one(while_committing=kill % 3 != 0)
        writers.kill_all()
    land(weir, job)

    assert_holds(target, range(producer.sent))
    if isinstance(target, IcebergTable):
        assert_rows(java.rows(target), numbered(range(producer.sent)))
        history = stored_offsets(target)
        assert history[-1] == topic.kafka.end_offsets(topic.name)
        for partition in history[-1]:
            offsets = [stored.get(partition, 0) for stored in history]
            assert offsets == sorted(offsets)


def test_a_commit_that_arrives_after_a_takeover_is_refused(weir, topic, rest_table, catalog_proxy):
    commits = catalog_proxy.on("POST", "/tables/events$", hold := Hold())
    topic.produce(numbered(range(3)))
    stalled = weir.start(
        "run", numbered_contract(replace(rest_table, uri=catalog_proxy.url), topic)
    )
    stalled.until(hold.arrived.is_set)

    with stalled.paused():
        topic.produce(numbered(range(3, 5)))
        assert land(weir, numbered_contract(rest_table, topic)) == 5
    hold.release()

    # It had not committed yet, so it goes on from the other writer's positions.
    stalled.until_logged("reloading")
    assert_holds(rest_table, range(5))
    topic.produce(numbered([5]))
    stalled.until(lambda: rest_table.count() > 5)
    stalled.stop()
    assert commits.hits == 1
    assert_holds(rest_table, range(6))
    assert stored_offsets(rest_table) == [{0: 5}, {0: 6}]


def test_a_writer_that_wakes_after_a_takeover_stops(weir, kafka, topic, target):
    job = numbered_contract(target, topic, kafka={"group_id": topic.name})
    topic.produce(numbered(range(3)))
    sleeper = weir.start("--output", "json", "run", job)
    # The group's offset moves only after a commit is over, so the sleeper holds no lock.
    with closing(Consumer({**kafka.client_properties(), "group.id": topic.name})) as group:
        sleeper.until(lambda: group.committed([TopicPartition(topic.name, 0)], 60)[0].offset == 3)

    with sleeper.paused():
        topic.produce(numbered(range(3, 5)))
        assert land(weir, job) == 2

    assert sleeper.wait(expect=3).error_codes == ["fenced"]
    assert_holds(target, range(5))
    assert land(weir, job) == 0


def test_a_rollback_by_another_engine_lands_the_lost_range_again(weir, topic, table, java):
    job = numbered_contract(table, topic)
    topic.produce(numbered(range(3)))
    land(weir, job)
    kept = table.load().current_snapshot().snapshot_id
    topic.produce(numbered(range(3, 8)))
    land(weir, job)

    java.rollback(table, kept)
    assert_holds(table, range(3))
    assert land(weir, job) == 5
    assert_holds(table, range(8))
    assert_rows(java.rows(table), numbered(range(8)))


def test_a_rollback_under_a_running_writer_leaves_no_gap(weir, topic, rest_table, java):
    job = numbered_contract(rest_table, topic)
    topic.produce(numbered(range(3)))
    land(weir, job)
    kept = rest_table.load().current_snapshot().snapshot_id
    topic.produce(numbered(range(3, 6)))
    running = weir.start("--output", "json", "run", job)
    running.until(lambda: rest_table.count() == 6)

    java.rollback(rest_table, kept)
    topic.produce(numbered([6]))
    assert running.wait(expect=3).error_codes == ["fenced"]
    assert land(weir, job) == 4
    assert_holds(rest_table, range(7))


def test_a_run_resumes_after_a_foreign_commit_and_an_expiry(weir, topic, table, java):
    job = numbered_contract(table, topic)
    topic.produce(numbered(range(3)))
    land(weir, job)
    java.commit(table)
    java.expire(table)
    assert len(table.load().snapshots()) == 1

    topic.produce(numbered(range(3, 5)))
    assert land(weir, job) == 2
    assert_holds(table, range(5))


def test_a_running_writer_commits_on_top_of_foreign_commits(weir, topic, table, java):
    running = weir.start("run", numbered_contract(table, topic))
    for number in range(3):
        topic.produce(numbered([number]))
        running.until(lambda count=number + 1: table.count() == count)
        java.commit(table)
        java.expire(table)
    running.stop()
    assert_holds(table, range(3))


def test_a_file_backfill_and_a_topic_share_a_target(weir, topic, target, tmp_path):
    job = numbered_contract(target, topic)
    backfill = write_jsonl(tmp_path / "backfill.jsonl", numbered(range(4)))
    topic.produce(numbered(range(4, 7)))
    assert land(weir, job, "--input", backfill) == 4
    assert land(weir, job) == 3
    assert land(weir, job, "--input", backfill) == 0

    write_jsonl(backfill, numbered(range(7, 9)), append=True)
    topic.produce(numbered([9]))
    assert land(weir, job, "--input", backfill) == 2
    assert land(weir, job) == 1
    assert_holds(target, range(10))


def test_sigint_and_sigterm_commit_what_was_read(weir, topic, local_table):
    topic.produce(numbered(range(500)))
    # Side by side, because a log reports progress only every ten seconds.
    tables = {how: replace(local_table, table=how.name) for how in (signal.SIGINT, signal.SIGTERM)}
    runs = {
        how: weir.start("run", numbered_contract(table, topic, commit_interval="1h"))
        for how, table in tables.items()
    }
    for how, run in runs.items():
        run.until_logged(" 500 read")
        assert_holds(tables[how], [])
        run.stop(how, expect=0)
        assert_holds(tables[how], range(500))
