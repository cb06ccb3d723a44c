"""`weir status`."""

import re
import time
from datetime import datetime

import pytest

from support import contract, eventually, pipeline, write_jsonl
from support.fluss_reading import NUMBERED, land, reading
from support.monitoring import transact
from testbed.process import HOST, free_port

IDS = {"id": "long!"}


def ids(count):
    return [{"id": number} for number in range(count)]


def status(weir, *arguments, warns=False):
    outcome = weir.json("status", *arguments)
    assert bool(outcome.warnings) == warns, outcome.warnings
    (only,) = outcome.data["pipelines"]
    return only


def standings(found):
    """The stored offset and the lag, by partition."""
    return {each["partition"]: (each["stored_offset"], each["lag"]) for each in found["partitions"]}


def committed_at(found):
    return datetime.fromisoformat(found["last_commit"]).timestamp()


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.suffix != ".yaml")
    return {path: path.stat().st_mtime_ns for path in paths}


def test_positions_lag_and_files_of_an_iceberg_table(weir, kafka, new_topic, table):
    topic = new_topic(partitions=2)
    topic.produce(ids(5))
    file = contract(IDS, table, topic=topic, settings={"kafka": {"group_id": topic.name}})
    before = status(weir, file)
    assert (before["landed"], before["last_commit"], before["table"]) == (False, None, None)
    assert standings(before) == {"0": (None, 5), "1": (None, 0)}
    assert "nothing has landed yet" in weir("status", file).stdout
    assert status(weir, file, "--start", "latest")["lag_records"] == 0
    assert not table.exists()
    assert kafka.groups_of(topic.name) == set()

    for _ in range(2):
        land(weir, file)
        topic.produce(ids(3), partition=1)
    assert kafka.groups_of(topic.name) == {topic.name}
    found, loaded = status(weir, file), table.load()
    assert standings(found) == {"0": (5, 0), "1": (3, 3)}
    assert (found["landed"], found["lag_records"]) == (True, 3)
    assert round(committed_at(found) * 1000) == loaded.current_snapshot().timestamp_ms
    assert 0 <= found["last_commit_age_seconds"] <= time.time() - committed_at(found)
    files = [task.file for task in loaded.scan().plan_files()]
    assert found["table"] == {
        "snapshots": len(loaded.snapshots()),
        "manifests": len(loaded.current_snapshot().manifests(loaded.io)),
        "partitions": 1,
        "data_files": len(files),
        "delete_files": 0,
        "rows": 8,
        "deletes": 0,
        "bytes": sum(each.file_size_in_bytes for each in files),
    }
    text = weir("status", file).stdout
    assert re.search(r"^lag +3 records$", text, re.MULTILINE)
    assert re.search(rf"^{topic.name}\W+1\W+3\W+6\W+3$", text, re.MULTILINE)
    assert table.load().metadata == loaded.metadata


def test_markers_and_aborted_records_at_the_end_are_no_lag(weir, kafka, topic, local_table):
    def lag_once_it_ends_at(end):
        eventually(lambda: kafka.end_offsets(topic.name, committed=True) == {0: end})
        return status(weir, file)["lag_records"]

    file = contract(IDS, local_table, topic=topic)
    transact(topic, [b'{"id": 1}'] * 4, commit=True)
    assert lag_once_it_ends_at(5) == 4
    land(weir, file)
    transact(topic, [b"{}"] * 40, commit=False)
    assert lag_once_it_ends_at(46) == 0


@pytest.mark.parametrize("sink", ["landed", None], ids=["folder", "console"])
def test_files_into_other_sinks_and_nothing_is_changed(weir, tmp_path, sink):
    records = write_jsonl(tmp_path / "in.jsonl", ids(3))
    file = pipeline(IDS, records, sink, sink_format={"json": {}})
    before = contents(tmp_path)
    found = status(weir, file)
    assert (found["landed"], found["lag_bytes"]) == (False, records.stat().st_size)
    assert contents(tmp_path) == before

    began, size = time.time(), records.stat().st_size
    weir("run", file)
    write_jsonl(records, ids(1), append=True)
    before = contents(tmp_path)
    found = status(weir, file)
    assert found["files"] == [{"path": str(records), "records": 3, "bytes": size, "finished": True}]
    assert found["lag_bytes"] == records.stat().st_size - size
    assert began - 1 < committed_at(found) <= time.time()
    assert str(records) in weir("status", file).stdout
    assert contents(tmp_path) == before


def test_a_single_file_keeps_no_positions(weir, tmp_path):
    records = write_jsonl(tmp_path / "in.jsonl", ids(3))
    file = pipeline(IDS, records, "out.parquet", sink_format={"parquet": {}})
    weir("run", file)
    assert status(weir, file)["landed"] is None
    assert "keeps no positions" in weir("status", file).stdout


def test_a_running_kafka_sink_is_not_fenced(weir, new_topic):
    source, target = new_topic(), new_topic()
    file = pipeline(IDS, source, target, commit_interval="100ms")
    began = time.time()
    running = weir.start("run", file)
    for count in (2, 4):
        source.produce(ids(2))
        running.until(lambda count=count: standings(status(weir, file)) == {"0": (count, 0)})
    assert began < committed_at(status(weir, file)) < time.time()
    assert "stalled" not in running.stop().stderr
    assert target.count() == 4


def test_the_target_is_reported_without_its_source(weir, kafka, topic, local_table):
    topic.produce(ids(2))
    file = contract(IDS, local_table, topic=topic)
    land(weir, file)
    kafka.delete_topic(topic.name)
    kafka.create_topic(topic.name)
    for cause, sourceless in [("recreated", file), ("broker", contract(IDS, local_table))]:
        outcome = weir.json("status", sourceless)
        (warning,), (found,) = outcome.warnings, outcome.data["pipelines"]
        assert re.match(f"the lag is unknown: .*{cause}", warning["message"])
        assert (standings(found), found["lag_records"]) == ({"0": (2, None)}, None)
        assert found["table"]["rows"] == 2


def test_a_target_that_cannot_be_read_is_an_error(weir, tmp_path):
    (tmp_path / "landed").write_text("")
    records = write_jsonl(tmp_path / "in.jsonl", ids(1))
    file = pipeline(IDS, records, "landed", sink_format={"json": {}})
    assert weir.json("status", file, expect=1).error_codes == ["target-mismatch"]


def test_buckets_of_a_fluss_table_with_and_without_the_cluster(weir, fluss, local_table):
    columns = NUMBERED | {"region": "STRING"}
    table = fluss.create_table(columns, partitioned_by=["region"])
    table.create_partition({"region": "eu"})
    rows = [{"id": number, "note": "n", "region": "eu"} for number in range(4)]
    table.append(rows)
    file = reading(table, local_table)
    land(weir, file)
    table.append(rows[:3])
    assert standings(status(weir, file)) == {"eu/0": (4, 3)}

    file["source"]["fluss"]["bootstrap_servers"] = f"{HOST}:{free_port()}"
    found = status(weir, file, warns=True)
    assert (standings(found), found["table"]["rows"]) == ({"eu/0": (4, None)}, 4)


def test_a_fluss_sink(weir, fluss, tmp_path):
    table = fluss.create_table({"id": "BIGINT NOT NULL"})
    file = pipeline(IDS, write_jsonl(tmp_path / "in.jsonl", ids(3)), table)
    assert status(weir, file)["landed"] is False
    assert not (tmp_path / ".weir").exists()
    weir("run", file)
    found = status(weir, file)
    assert (found["files"][0]["records"], found["lag_bytes"]) == (3, 0)
    assert committed_at(found) <= time.time()
