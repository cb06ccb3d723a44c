"""Long seeded histories, with kills and compactions between, against a plain dict."""

import time

import pytest

from support import assert_rows, scale, write_jsonl
from support.upserts import KAFKA_PARTITIONS, History, head, keyed

ROUNDS = scale(3, 20)
EVENTS_A_ROUND = scale(6_000, 50_000)
KEYS = scale(5_000, 200_000)
# Rows move between these. The small files make a commit roll its own.
LAYOUT = {"partition_by": ["p"], "table_properties": {"write.target-file-size-bytes": "65536"}}
OFTEN = ["--commit-interval", "10ms"]


def compact(weir, java, table, file, turn):
    if turn % 2:
        java.compact(table)
    else:
        weir("maintain", file)


def check(table, java, history, deletes):
    operations = {each.summary.operation.value for each in table.load().snapshots()}
    assert {"overwrite", "replace"} <= operations
    assert_rows(java.rows(table), history.rows())
    # PyIceberg reads no equality deletes.
    if deletes == "position":
        assert_rows(table.rows(), history.rows())


def kill_after_a_commit(running, table, before, rng):
    running.until(lambda: not running.alive or head(table) != before)
    time.sleep(rng.random() * 0.03)
    running.kill()


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_files_of_events_leave_what_a_dict_holds(weir, java, table, tmp_path, rng, deletes):
    history = History(rng, KEYS)
    file = keyed(tmp_path / "in", table, deletes=deletes, **LAYOUT)
    for turn in range(ROUNDS):
        # A commit can come between any two files.
        for part in range(10):
            events = [event for _, event in history.events(EVENTS_A_ROUND // 10)]
            write_jsonl(tmp_path / "in" / f"{turn:02}-{part}.jsonl", events)
        before = head(table)
        kill_after_a_commit(weir.start("run", file, *OFTEN), table, before, rng)
        if turn < ROUNDS - 1:
            compact(weir, java, table, file, turn)
    weir("run", file)
    check(table, java, history, deletes)


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_a_topic_of_events_leaves_what_a_dict_holds(weir, java, table, new_topic, rng, deletes):
    history = History(rng, KEYS)
    topic = new_topic(partitions=KAFKA_PARTITIONS)
    file = keyed(topic, table, deletes=deletes, **LAYOUT)

    def produce():
        events = list(history.events(EVENTS_A_ROUND // 2))
        for number in range(KAFKA_PARTITIONS):
            topic.produce([event for to, event in events if to == number], partition=number)

    def last_commit():
        snapshots = table.load().snapshots() if table.exists() else []
        own = [each for each in snapshots if each.summary["weir.positions.events"]]
        return max((each.sequence_number for each in own), default=0)

    def produce_and_await_a_commit(running):
        before = last_commit()
        produce()
        running.until(lambda: last_commit() > before)

    for turn in range(ROUNDS):
        running = weir.start("run", file, "--threads", "2", *OFTEN)
        produce_and_await_a_commit(running)
        # Under the live run, whose index must follow.
        compact(weir, java, table, file, turn)
        produce_and_await_a_commit(running)
        running.kill()
    weir("run", file, "--until-end")
    check(table, java, history, deletes)
