"""The rules of docs/upserts.md that hold while weir is the only writer."""

import dataclasses
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pytest
from pyiceberg.manifest import DataFileContent

from support import assert_rows, contract, scale, write_jsonl
from support.iceberg import data_files
from support.program import SANITIZED
from support.upserts import FIELDS, PipedRun, create, delete, keyed, row, update
from testbed.proxy import lose_reply

both_modes = pytest.mark.parametrize("deletes", ["position", "equality"])


@pytest.fixture
def land(weir, tmp_path, local_table):
    """Adds events to a file, and lands them in a run of their own."""

    def run(events, *flags, table=local_table, expect=0, **options):
        source = write_jsonl(tmp_path / "in.jsonl", events, append=True)
        file = keyed(source, table, **{"upkeep": False} | options)
        return weir.json("run", file, *flags, expect=expect)

    return run


@pytest.fixture
def holds(java, local_table):
    def check(rows, deletes="position", table=local_table):
        assert_rows(java.rows(table), rows)
        # PyIceberg reads no equality deletes.
        if deletes == "position":
            assert_rows(table.rows(), rows)

    return check


def delete_files(table):
    loaded = table.load()
    manifests = loaded.current_snapshot().manifests(loaded.io)
    files = [
        entry.data_file for each in manifests for entry in each.fetch_manifest_entry(loaded.io)
    ]
    return [file for file in files if file.content != DataFileContent.DATA]


def operations(table):
    snapshots = sorted(table.load().snapshots(), key=lambda each: each.sequence_number)
    return [each.summary.operation.value for each in snapshots]


def test_records_without_an_envelope_are_upserts(land, holds, local_table):
    land([row(1), row(2)], envelope=False)
    land([row(2, 1), row(3)], envelope=False)
    holds([row(1), row(2, 1), row(3)])
    assert local_table.load().schema().identifier_field_names() == {"id"}
    assert operations(local_table) == ["append", "overwrite"]
    deletes = [(file.content, file.record_count) for file in delete_files(local_table)]
    assert deletes == [(DataFileContent.POSITION_DELETES, 1)]


@both_modes
def test_an_update_needs_no_before_and_a_delete_only_its_key(land, holds, deletes):
    land([create(row(1, 1)), create(row(2))], deletes=deletes)
    land([update(row(1, 2))], deletes=deletes)
    holds([row(1, 2), row(2)], deletes)
    assert land([delete(1), "null", delete(7)], deletes=deletes).data["bad_records"] == 0
    holds([row(2)], deletes)


def test_a_row_that_its_own_batch_supersedes_is_not_written(land, holds, local_table):
    land([create(row(1)), create(row(2)), update(row(1, 1), row(1)), delete(2), update(row(1, 2))])
    holds([row(1, 2)])
    assert (local_table.count(), delete_files(local_table)) == (1, [])


@both_modes
def test_a_key_changes_several_times_in_a_commit_that_rolls_its_files(
    land, holds, local_table, deletes
):
    def filler(start):
        return [row(key) for key in range(start, start + 9000)]

    land(
        [
            *[create(row(1)), create(row(2)), delete(3), *map(create, filler(10_000))],
            *[update(row(1, 1)), delete(2), create(row(3)), *map(create, filler(20_000))],
            update(row(1, 2)),
        ],
        "--commit-interval",
        "1h",
        deletes=deletes,
        table_properties={"write.target-file-size-bytes": "1"},
    )
    (snapshot,) = local_table.load().snapshots()
    assert int(snapshot.summary["added-data-files"]) >= 3
    holds([row(1, 2), row(3), *filler(10_000), *filler(20_000)], deletes)


@both_modes
def test_a_key_that_two_workers_write_has_one_row(weir, java, new_topic, local_table, deletes):
    topic = new_topic(partitions=2)
    for number in range(2):
        topic.produce([create(row(key, number)) for key in range(100)], partition=number)
    weir("run", keyed(topic, local_table, deletes=deletes), "--until-end", "--threads", "2")
    assert sorted(each["id"] for each in java.rows(local_table)) == list(range(100))


@both_modes
def test_a_row_moves_between_partitions_and_specs(land, holds, deletes):
    land([create(row(key)) for key in range(4)], partition_by=["p"], deletes=deletes)
    land([update(row(0, 1, "b"))], partition_by=["p"], deletes=deletes)
    holds([row(0, 1, "b"), row(1), row(2), row(3)], deletes)
    land([update(row(1, 1, "c")), delete(0)], partition_by=["bucket(4, v)"], deletes=deletes)
    holds([row(1, 1, "c"), row(2), row(3)], deletes)
    land([update(row(1, 2)), update(row(2, 2))], partition_by=[], deletes=deletes)
    holds([row(1, 2), row(2, 2), row(3)], deletes)


@both_modes
def test_an_update_changes_the_key(land, holds, deletes):
    land([create(row(1)), create(row(2)), create(row(3))], deletes=deletes)
    land([update(row(9, 1), row(1)), update(row(3, 1), row(2))], deletes=deletes)
    holds([row(9, 1), row(3, 1)], deletes)


def test_a_table_switches_between_the_modes(land, holds, local_table):
    rows = {key: row(key) for key in range(8)}
    land(map(create, rows.values()), partition_by=["p"])
    for turn, deletes in enumerate(["position", "equality", "position", "equality"], 1):
        changed = {key: row(key, turn, "abc"[turn % 3]) for key in (0, turn - 1, turn + 3)}
        land([*map(update, changed.values()), delete(turn)], deletes=deletes)
        rows |= changed
        del rows[turn]
        holds(rows.values(), "equality")
    kinds = {file.content for file in delete_files(local_table)}
    assert kinds == {DataFileContent.POSITION_DELETES, DataFileContent.EQUALITY_DELETES}


def test_a_null_in_the_key_is_a_bad_record(land, holds):
    options = {"fields": FIELDS | {"id": "long"}, "envelope": False}
    (error,) = land([row(1), row(None), row(2)], expect=1, **options).errors
    assert error["code"] == "bad-record"
    assert "id" in error["message"]
    assert "null" in error["message"]
    holds([row(1)])
    assert land([], "--bad-data", "drop", **options).data["bad_records"] == 1
    holds([row(1), row(2)])


# A type, and two values as they are written and as they are read.
KEY_PARTS = [
    ("boolean", [True, False], None),
    ("int", [0, -1], None),
    ("long", [1, 2**32 + 1], None),
    ("decimal(38,2)", ["0.01", f"{2**64}.01"], Decimal),
    ("string", ["ab", "a"], None),
    ("string", ["", "b"], None),
    ("binary", ["", "AA=="], {"": b"", "AA==": b"\0"}.get),
    ("uuid", [str(UUID(int=1)), str(UUID(int=2**127 + 1))], UUID),
    ("date", ["1969-12-31", "2024-03-01"], date.fromisoformat),
    ("time", ["00:00:00", "00:00:00.000001"], time.fromisoformat),
    (
        "timestamptz",
        ["2024-03-01T00:00:00Z", "2024-03-01T00:00:00.000001Z"],
        lambda text: datetime.fromisoformat(text).astimezone(UTC),
    ),
]


@both_modes
def test_every_part_of_a_key_counts_whatever_its_type(weir, tmp_path, holds, local_table, deletes):
    key = [
        {"name": f"k{i}", "type": kind, "required": True, "tags": ["primary-key"]}
        for i, (kind, _, _) in enumerate(KEY_PARTS)
    ]
    settings = {"iceberg": {"deletes": deletes, "upkeep": False}}
    file = contract([*key, {"name": "v", "type": "int"}], local_table, settings=settings)
    # The last has the same text as the first in its two strings together.
    choices = [set(), *({i} for i in range(len(KEY_PARTS))), {4, 5}]

    def record(choice, value, as_read=False):
        made = {"v": value}
        for i, (_, values, read) in enumerate(KEY_PARTS):
            written = values[i in choice]
            made[f"k{i}"] = read(written) if as_read and read else written
        return made

    for value in range(2):
        records = [record(choice, value) for choice in choices]
        weir("run", file, "--input", write_jsonl(tmp_path / f"{value}.jsonl", records))
    holds([record(choice, 1, as_read=True) for choice in choices], deletes)


@both_modes
def test_a_key_is_found_after_its_columns_are_widened(land, holds, deletes):
    options = {"key": ["id", "d"], "envelope": False, "deletes": deletes}
    narrow = {"id": "int!", "d": "decimal(5,2)!", "v": "int"}
    land([{"id": key, "d": "-1.5", "v": 0} for key in (-1, 2)], fields=narrow, **options)
    wide = narrow | {"id": "long!", "d": "decimal(30,2)!"}
    land([{"id": -1, "d": "-1.5", "v": 1}], fields=wide, **options)
    holds([{"id": key, "d": Decimal("-1.50"), "v": v} for key, v in [(-1, 1), (2, 0)]], deletes)


@pytest.mark.parametrize("status", [504, 409])
def test_the_index_takes_a_commit_whose_reply_was_lost(
    weir, holds, rest_table, catalog_proxy, status
):
    run = PipedRun(weir, dataclasses.replace(rest_table, uri=catalog_proxy.url))
    run.commit([create(row(1)), create(row(2))])
    rule = catalog_proxy.on("POST", "/tables/events$", lose_reply(status))
    run.commit([update(row(1, 1)), create(row(3))])
    run.commit([update(row(1, 2)), delete(3)])
    run.end()
    assert rule.hits == 1
    holds([row(1, 2), row(2)], table=rest_table)
    assert sum(file.record_count for file in delete_files(rest_table)) == 3


def numbered(count):
    return (f'{{"id":{key},"p":"a","v":0}}' for key in range(count))


def test_more_keys_than_the_limit_holds_stop_the_run_and_lose_nothing(land, java, local_table):
    count = 300_000
    flags = ["--memory-limit", "138MiB", "--commit-interval", "1h"]
    (error,) = land(numbered(count), *flags, envelope=False, expect=2).errors
    assert error["code"] == "too-many-keys"
    assert "deletes: equality" in str(error)
    assert local_table.count() <= 10 * 2**20 / 48

    land([], *flags, envelope=False, deletes="equality")
    assert local_table.count() == count
    assert len(local_table.load().snapshots()) > 1, "a full log of keys brings a commit forward"
    assert_rows(java.rows(local_table, {"id": count - 1}), [row(count - 1)])
    # At the start too.
    assert land([row(1, 1)], *flags, envelope=False, expect=2).error_codes == ["too-many-keys"]


def test_the_process_takes_at_most_48_bytes_for_a_key(weir, land, local_table):
    def peak_bytes_of_a_start():
        run = PipedRun(weir, local_table)
        run.commit([update(row(1, 1))])
        status = Path(f"/proc/{run.running.process.pid}/status").read_text()
        run.end()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    # Both starts read files of the same size, so they differ only in the index.
    few, many = 500_000, scale(1_500_000, 10_000_000)
    keys = numbered(many)
    land((next(keys) for _ in range(few)), envelope=False)
    before = peak_bytes_of_a_start()
    land(keys, envelope=False)
    bytes_for_a_key = (peak_bytes_of_a_start() - before) / (many - few)
    assert SANITIZED or 16 < bytes_for_a_key <= 48
    assert sum(file.record_count for file in data_files(local_table)) == many + 2
