"""The hand-over and the way back, with real Kafka and Iceberg, and no Flink.

Iceberg's Java library makes the snapshots that a job would. `weir apply` hands over, and deploys
to a kubectl that keeps nothing. `weir run` submits to a gateway that starts nothing.
"""

import json
import shlex
import struct

import pytest
from confluent_kafka import TopicPartition
from hand_over import COMMITS, JOB, Gateway, Pipeline

from support import contract, eventually, write_jsonl
from support.flink import flink_parameters, for_flink
from support.numbered import LiveProducer, assert_holds, numbered
from support.timing import PATIENCE_SECONDS
from testbed.process import free_port
from testbed.proxy import Hold, HttpProxy, lose_reply
from testbed.s3 import BUCKET


@pytest.fixture
def gateway():
    with HttpProxy(free_port()) as proxy:
        yield Gateway(proxy)


@pytest.fixture
def new(weir, new_topic, rest_table, java):
    return Pipeline(weir, new_topic(partitions=2), rest_table, java)


@pytest.fixture
def landed(new):
    """weir has landed 0 to 2 from partition 0, and 3 and 4 from partition 1."""
    new.topic.produce(numbered(range(3)))
    new.topic.produce(numbered([3, 4]), partition=1)
    new.land()
    return new


@pytest.fixture
def flinks(landed):
    """Then Flink has landed 5 and 6 from partition 0, at checkpoint 7."""
    landed.hand_over()
    landed.topic.produce(numbered([5, 6]))
    landed.flink_commits(7, [5, 6])
    return landed


def test_every_partition_starts_where_weir_stands(landed, tmp_path):
    landed("run", "--input", write_jsonl(tmp_path / "archive.jsonl", numbered([9])))
    landed.topic.kafka.grow_topic(landed.topic.name, 3)
    landed.topic.produce(numbered([5]), partition=2)
    before = landed.table.load().metadata_location, landed.group_offsets()
    offsets = {"0": 3, "1": 2, "2": 0}

    assert landed.hand_over("--dry-run")["offsets"] == offsets
    assert (landed.table.load().metadata_location, landed.group_offsets()) == before

    assert landed.hand_over()["offsets"] == offsets
    assert landed.stored_offsets() == landed.group_offsets() == {0: 3, 1: 2, 2: 0}
    record = landed.record()
    assert (record["version"], record["owner"], record["finished"]["count"]) == (1, "flink", 1)
    (error,) = landed.land(expect=3).errors
    assert error["code"] == "positions-owned"
    assert "weir reset" in error["hint"]
    assert_holds(landed.table, [0, 1, 2, 3, 4, 9])


def test_a_new_table_starts_as_the_file_says_and_then_as_stored(new):
    new.topic.produce(numbered(range(3)))
    first = new.hand_over("--start", "latest")
    assert first["offsets"] == {"0": 3, "1": 0}
    assert "ignored" not in first["steps"][-1]
    before = new.table.load().metadata_location

    # A job has read on, and has failed before its first commit.
    new.topic.produce(numbered([3, 4]))
    new.flink_tells_group({0: 5})
    second = new.hand_over("--start", "latest")
    assert second["took_over"] is False
    assert "the start 'latest' is ignored" in second["steps"][-1]
    assert new.group_offsets() == {0: 3, 1: 0}
    assert new.table.load().metadata_location == before


def test_wins_against_a_writer_that_never_rests(weir, new):
    with LiveProducer(new.topic):
        running = weir.start("--output", "json", "run", new.document, "--commit-interval", "10ms")
        running.until(lambda: new.table.exists() and new.table.count() > 0)
        offsets = new.hand_over()["offsets"]
        assert running.wait(expect=3).error_codes == ["positions-owned"]

    offsets = {int(partition): offset for partition, offset in offsets.items()}
    assert new.stored_offsets() == new.group_offsets() == offsets
    passed = [each for each in new.topic.messages() if each.offset() < offsets[each.partition()]]
    assert_holds(new.table, [json.loads(each.value())["id"] for each in passed])


def test_takes_on_a_commit_that_overtakes_it(weir, landed, catalog_proxy):
    catalog_proxy.on(*COMMITS, hold := Hold())
    applying = weir.start("apply", landed.through(catalog_proxy), env=landed.env)
    applying.until(hold.arrived.is_set)
    with applying.paused():
        landed.topic.produce(numbered([5]))
        landed.land()
    hold.release()
    applying.wait()
    assert landed.stored_offsets() == landed.group_offsets() == {0: 4, 1: 2}


def test_a_lost_reply_is_settled(weir, landed, catalog_proxy):
    commits = catalog_proxy.on(*COMMITS, lose_reply())
    before = len(landed.table.load().snapshots())
    weir("apply", landed.through(catalog_proxy), env=landed.env)
    assert commits.hits == 1
    assert len(landed.table.load().snapshots()) == before + 1
    assert landed.record()["owner"] == "flink"


def tell_group_late(pipeline, applying):
    """Takes partition 0 back from offset 3, once the hand-over has set that."""
    with pipeline.consumer() as consumer:
        first = [TopicPartition(pipeline.topic.name, 0)]
        applying.until(lambda: consumer.committed(first, PATIENCE_SECONDS)[0].offset == 3)
        with applying.paused():
            consumer.commit(offsets=[TopicPartition(pipeline.topic.name, 0, 1)], asynchronous=False)
    applying.wait()


def test_an_older_offset_that_reaches_the_group_late_is_put_right(weir, landed):
    landed.flink_tells_group({0: 0})
    tell_group_late(landed, weir.start("apply", landed.document, env=landed.env))
    assert landed.group_offsets() == {0: 3, 1: 2}


def test_a_run_that_first_commits_during_the_hand_over_is_outwaited_too(weir, new, catalog_proxy):
    new.topic.produce(numbered(range(3)))
    catalog_proxy.on(*COMMITS, hold := Hold())
    applying = weir.start("apply", new.through(catalog_proxy), env=new.env)
    applying.until(hold.arrived.is_set)
    with applying.paused():
        new.land()
        new.flink_tells_group({0: 0})
    hold.release()
    tell_group_late(new, applying)
    assert new.group_offsets() == {0: 3, 1: 0}


def test_a_run_on_a_quiet_topic_stops_too(weir, landed):
    running = weir.start("--output", "json", "run", landed.document)
    running.until_logged("reading topic")
    landed.hand_over()
    assert running.wait(expect=3).error_codes == ["positions-owned"]


def test_a_group_with_members_is_refused(landed):
    with landed.consumer() as consumer:
        consumer.subscribe([landed.topic.name])
        eventually(lambda: (consumer.poll(0.05), consumer.assignment())[1])
        assert landed.refusal(expect=3)["code"] == "kafka-group-busy"


def test_records_that_retention_took_are_not_skipped(landed):
    landed.topic.produce(numbered([5, 6]))
    for answer in landed.topic.kafka.admin.delete_records(
        [TopicPartition(landed.topic.name, 0, 4)]
    ).values():
        answer.result(PATIENCE_SECONDS)
    assert landed.refusal()["code"] == "kafka-offsets-lost"


def test_a_renamed_contract_does_not_land_the_topic_again(landed):
    landed.document["id"] = "test.renamed"
    assert landed.refusal()["code"] == "source-held"


def test_a_recreated_topic_is_refused_with_or_without_a_savepoint(landed):
    def recreate():
        landed.topic.kafka.delete_topic(landed.topic.name)
        landed.topic.kafka.create_topic(landed.topic.name, partitions=2)

    landed.hand_over()
    recreate()
    assert landed.refusal()["code"] == "kafka-topic-replaced"
    landed.flink_commits(7, [5])
    checkpoint = f"s3://{BUCKET}/checkpoints/{JOB}/chk-7"
    assert landed.refusal("--from-savepoint", checkpoint)["code"] == "kafka-topic-replaced"


def test_after_a_commit_of_flinks_a_job_needs_the_newest_state(flinks, tmp_path):
    def savepoint(checkpoint):
        folder = tmp_path / f"savepoint-{JOB[:6]}-{checkpoint:012}"
        folder.mkdir()
        (folder / "_metadata").write_bytes(struct.pack(">IIq", 0x4960672D, 6, checkpoint))
        return folder.as_uri()

    error = flinks.refusal()
    assert error["code"] == "savepoint-needed"
    assert "--from-savepoint" in error["hint"]
    flinks.flink_commits(17)
    assert flinks.refusal("--from-savepoint", savepoint(6))["code"] == "savepoint-unfit"

    flinks.flink_tells_group({0: 5})
    restored = flinks("apply", "--from-savepoint", savepoint(7))
    assert restored.data["hand_over"]["offsets"] == {}
    assert "cannot check" not in restored.stdout + restored.stderr
    assert flinks.group_offsets()[0] == 5

    unread = flinks("apply", "--from-savepoint", f"s3://{BUCKET}/nowhere/savepoint")
    assert "cannot check" in unread.stdout + unread.stderr


def test_a_restored_job_finds_the_start_of_a_quiet_partition_that_kafka_has_forgotten(flinks):
    group = flink_parameters(flinks.document)["source"]["groupId"]
    flinks.topic.kafka.admin.delete_consumer_groups([group])[group].result(PATIENCE_SECONDS)
    flinks.flink_tells_group({0: 5})
    restore = ("--from-savepoint", f"s3://{BUCKET}/checkpoints/{JOB}/chk-7")

    (step,) = flinks.hand_over(*restore, "--dry-run")["steps"]
    assert "to 1:2 in topic" in step
    assert flinks.group_offsets() == {0: 5}
    flinks.hand_over(*restore)
    assert flinks.group_offsets() == {0: 5, 1: 2}
    assert flinks.hand_over(*restore)["steps"] == []


def test_a_refused_job_says_that_the_table_has_no_writer(landed, gateway):
    gateway.refuses_jobs = True
    (error,) = landed("run", *gateway.flags, expect=3).errors
    assert error["code"] == "flink-refused"
    assert "weir reset" in error["hint"]


def test_a_job_of_the_same_name_is_followed_only_if_the_table_is_flinks(landed, gateway):
    assert landed("run", *gateway.flags, "--detach").data["submitted"]
    assert not landed("run", *gateway.flags, "--detach").data["submitted"]
    landed("reset", "--to", "group")
    assert landed("run", *gateway.flags, "--detach", expect=1).error_codes == ["flink-job-stale"]


def test_the_command_that_resumes_a_job_keeps_the_flags_that_beat_the_file(weir, landed, gateway):
    landed.document["build"]["properties"]["parameters"]["weir"]["bad_data"] = "drop"
    flags = (*gateway.flags, "--bad-data", "fail")
    running = weir.start("--output", "json", "run", landed.document, *flags)
    running.until_logged("is RUNNING")
    _, *arguments = shlex.split(running.stop().data["resume"])
    assert weir.json(*arguments, "--detach").data["submitted"]


def test_a_job_that_was_started_by_hand_has_the_pipeline_too(landed):
    landed.flink_commits(7, [5])
    assert landed.land(expect=3).error_codes == ["positions-owned"]
    assert landed.refusal()["code"] == "savepoint-needed"

    # The record that now says so does not hide that commit.
    landed.hand_over("--from-savepoint", f"s3://{BUCKET}/checkpoints/{JOB}/chk-7")
    assert landed.record()["owner"] == "flink"
    assert landed.refusal()["code"] == "savepoint-needed"


def test_an_unrelated_flink_job_changes_nothing(landed):
    landed.flink_commits(7, [9], operator="0" * 32)
    landed.topic.produce(numbered([5]))
    assert landed.land().data["rows"] == 1
    assert landed.status()["owner"] == "native"
    assert landed.hand_over()["offsets"] == {"0": 4, "1": 2}


def test_another_engines_expiry_does_not_pass_for_silence(flinks, java):
    java.commit(flinks.table)
    java.expire(flinks.table)
    error = flinks.refusal()
    assert error["code"] == "savepoint-needed"
    assert "expired" in error["message"]
    assert flinks.status()["partitions"] == []


def test_a_reset_goes_on_where_flink_stopped(flinks):
    assert flinks("reset", "--to", "group", expect=1).error_codes == ["kafka-bad-start"]
    flinks.flink_tells_group({0: 5})
    (reset,) = flinks("reset", "--to", "group").data["pipelines"]
    told = "\n".join(reset["consequences"])
    assert "stop its job first" in told
    assert "cannot know" in told
    assert "may lack the job's last checkpoint" in told
    assert (flinks.record()["owner"], flinks.stored_offsets()) == ("native", {0: 5, 1: 2})

    flinks.topic.produce(numbered([7]))
    flinks.land()
    assert_holds(flinks.table, range(8))
    checkpoint = f"s3://{BUCKET}/checkpoints/{JOB}/chk-7"
    assert flinks.refusal("--from-savepoint", checkpoint)["code"] == "savepoint-unfit"

    flinks.flink_commits(8)
    assert flinks.land(expect=3).error_codes == ["positions-owned"]


def test_a_reset_before_flinks_first_commit_keeps_the_offsets(landed, tmp_path):
    landed.hand_over()
    archive = write_jsonl(tmp_path / "archive.jsonl", numbered([9]))
    refused = landed("reset", "--input", archive, "--to", "earliest", expect=1)
    assert refused.error_codes == ["positions-owned"]

    landed.topic.produce(numbered([5]))
    landed.flink_tells_group({0: 4})
    assert landed("reset", "--to", "group").data["pipelines"][0]["committed"]
    landed.land()
    assert_holds(landed.table, range(6))


def test_a_keyed_table_goes_on_after_equality_deletes(new, java):
    columns = [
        {"name": "id", "type": "long", "required": True, "tags": ["primary-key"]},
        {"name": "note", "type": "string"},
    ]
    fields = {"id": "long!", "note": "string"}
    new.document = for_flink(contract(fields, new.table, topic=new.topic, output=columns))
    new.topic.produce([{"id": key, "note": "first"} for key in range(3)])
    new.land()
    new.hand_over()
    new.topic.produce(numbered([1, 2]))
    java.delete(new.table, [{"id": 1}, {"id": 2}])
    new.flink_commits(1, [1, 2])
    new.flink_tells_group({0: 5})

    new("reset", "--to", "group")
    new.topic.produce(numbered([0, 1]))
    new.land()
    assert sorted(java.rows(new.table), key=lambda row: row["id"]) == numbered(range(3))


def test_show_and_maintain_leave_the_table_to_flink(weir, flinks):
    own = flinks.table.load().current_snapshot().snapshot_id
    flinks.document["build"]["properties"]["parameters"]["weir"]["iceberg"] = {
        "upkeep": {"min_snapshots": 1, "max_snapshot_age": "1ms"}
    }
    (tended,) = flinks("maintain").data["tables"]
    assert tended["compaction"]["data_files_added"] == 1
    assert tended["expiry"]["snapshots"] > 0

    assert flinks.table.load().snapshot_by_id(own)
    assert flinks.status()["flink"]["last_commit"]["checkpoint"] == 7
    assert flinks.land(expect=3).error_codes == ["positions-owned"]
    assert "record 6" in weir("show", flinks.document).stdout


def test_a_replay_leaves_the_table_to_flink(new):
    new.topic.produce([*numbered([0]), {"id": 1}])
    fields = {"id": "long!", "note": "string!"}
    output = {"id": "long!", "note": "string"}
    strict = contract(fields, new.table, topic=new.topic, output=output)
    new.weir("run", strict, "--until-end", "--dead-letter", "letters")
    new.hand_over()
    new.flink_commits(7, [2])

    new("replay", "--dead-letter", "letters")
    assert sorted(row["id"] for row in new.table.rows()) == [0, 1, 2]
    assert new.status()["flink"]["last_commit"]["checkpoint"] == 7


def test_status_shows_stored_offsets_only_while_they_hold(weir, landed):
    assert (landed.status()["owner"], landed.status()["flink"]) == ("native", None)
    landed.hand_over()
    landed.topic.produce(numbered([5]))
    found = landed.status()
    assert (found["owner"], found["lag_records"]) == ("flink", 1)
    assert found["flink"] == {"last_commit": None, "job": None}

    landed.flink_commits(7, [5])
    found = landed.status()
    assert (found["landed"], found["lag_records"], found["partitions"]) == (True, None, [])
    commit = {"job_id": JOB, "checkpoint": 7, "time": found["last_commit"]}
    assert found["flink"]["last_commit"] == commit
    assert "checkpoint 7" in weir("status", landed.document, env=landed.env).stdout

    # With no allow-lists, the operator is not asked.
    (warning,) = weir.json("status", landed.document).warnings
    assert warning["message"].startswith("the Flink job is unknown")


def test_status_warns_of_an_old_commit_and_of_no_other_flink_setting(landed):
    settings = flink_parameters(landed.document)
    settings["maxSnapshotAgeSeconds"] = 3600
    assert landed("status").warnings == []
    settings["maxSnapshotAgeSeconds"] = 1
    (warning,) = eventually(lambda: landed("status").warnings)
    assert warning["code"] == "snapshot-too-old"

    del settings["maxSnapshotAgeSeconds"]
    settings["deployment"]["image"] = "no digest"
    assert landed("status").warnings == []
