"""What becomes of other engines' entries when weir merges their manifests."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import fastavro
import pytest
from pyiceberg import types
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform

from support import assert_rows, contract, iceberg, write_jsonl

MERGING = {"commit.manifest.min-count-to-merge": "2"}
PARTITIONS = {
    "flag": (types.BooleanType(), [True, False]),
    "1st": (types.IntegerType(), [-1, 256]),
    "ratio": (types.FloatType(), [-1.5, 0.25]),
    "price": (types.DecimalType(4, 2), [Decimal("-1.29"), Decimal("1.28")]),
    "day": (types.DateType(), [date(1969, 12, 31), date(2024, 3, 1)]),
    "at": (types.TimeType(), [time(0, 0, 1), time(23, 59)]),
    "moment": (
        types.TimestamptzType(),
        [datetime(year, 1, 1, tzinfo=UTC) for year in (1960, 2030)],
    ),
    "a b": (types.StringType(), ["z", "é"]),
    "raw": (types.BinaryType(), [b"\x01", b"\xff"]),
}
# Java 1.12 cannot read such a partition, whoever wrote the manifest.
WITH_FIXED = PARTITIONS | {"code": (types.FixedType(2), [b"\x7f\x00", b"\x80\x00"])}


@pytest.fixture
def land(weir, tmp_path):
    def run(table, number):
        path = write_jsonl(tmp_path / f"{number}.jsonl", [{"id": number}])
        settings = {"iceberg": {"upkeep": {"enabled": True, "compaction": False}}}
        weir("run", contract({"id": "long"}, table, settings=settings), "--input", path)

    return run


def manifests(table):
    loaded = table.load()
    return loaded.current_snapshot().manifests(loaded.io)


def entries(table):
    """All that PyIceberg reads of each live file, but for whether it is new."""
    found = {}
    for manifest in manifests(table):
        for entry in manifest.fetch_manifest_entry(table.load().io):
            file = entry.data_file
            found[file.file_path] = (
                (entry.snapshot_id, entry.sequence_number, entry.file_sequence_number),
                (list(file.partition._data), file.record_count, file.file_size_in_bytes),
                (dict(file.column_sizes), dict(file.value_counts), dict(file.null_value_counts)),
                (dict(file.lower_bounds), dict(file.upper_bounds), file.split_offsets),
                (file.file_format, file.sort_order_id, file.key_metadata),
            )
    return found


def create_partitioned(table, columns=PARTITIONS, **properties):
    fields = [types.NestedField(1, "id", types.LongType())]
    fields += [
        types.NestedField(id, name, type) for id, (name, (type, _)) in enumerate(columns.items(), 2)
    ]
    spec = [
        PartitionField(f.field_id, 998 + f.field_id, IdentityTransform(), f.name) for f in fields
    ]
    iceberg.create(table, Schema(*fields), PartitionSpec(*spec[1:]), MERGING | properties)
    rows = [
        {"id": index} | {name: values[index] for name, (_, values) in columns.items()}
        for index in range(2)
    ]
    for row in rows:
        iceberg.append(table, [row])
    return rows


@pytest.mark.parametrize("version", ["1", "2"])
def test_entries_are_kept_whole(land, local_table, java, version):
    rows = create_partitioned(local_table, **{"format-version": version})
    if version == "1":
        with iceberg.writable(local_table).transaction() as transaction:
            transaction.upgrade_table_version(2)
    before = entries(local_table)
    land(local_table, 2)

    assert [each.existing_files_count for each in manifests(local_table)] == [0, 2]
    after = entries(local_table)
    assert {path: after[path] for path in before} == before
    assert_rows(java.rows(local_table), [*rows, {"id": 2} | dict.fromkeys(PARTITIONS)])
    for row in rows:
        for name in ["1st", "ratio", "a b"]:
            assert [each["id"] for each in java.rows(local_table, {name: row[name]})] == [row["id"]]


def test_the_ranges_of_merged_manifests_span_theirs(land, local_table):
    create_partitioned(local_table, WITH_FIXED)
    second, first = (each.partitions for each in manifests(local_table))
    land(local_table, 2)
    added, merged = (each.partitions for each in manifests(local_table))

    for name, low, high, both in zip(WITH_FIXED, first, second, merged, strict=True):
        if name == "flag":
            low, high = high, low
        assert (both.lower_bound, both.upper_bound) == (low.lower_bound, high.upper_bound), name
    assert {(each.contains_null, each.lower_bound) for each in added} == {(True, None)}


def test_values_of_a_promoted_column_are_written_in_its_new_type(land, local_table, java):
    rows = create_partitioned(local_table)
    with iceberg.writable(local_table).update_schema() as update:
        update.update_column("1st", types.LongType()).update_column("ratio", types.DoubleType())
        update.update_column("price", types.DecimalType(30, 2))
    land(local_table, 2)

    assert [each.existing_files_count for each in manifests(local_table)] == [0, 2]
    assert_rows(java.rows(local_table, {"1st": -1, "ratio": -1.5}), rows[:1])


def test_a_sort_order_and_key_metadata_are_kept(land, local_table):
    create_partitioned(local_table)
    path = Path(manifests(local_table)[0].manifest_path)
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        (entry,) = reader
    entry["data_file"] |= {"sort_order_id": 3, "key_metadata": b"\x00key"}
    with path.open("wb") as file:
        fastavro.writer(file, json.loads(reader.metadata["avro.schema"]), [entry])
    land(local_table, 2)

    assert [each.existing_files_count for each in manifests(local_table)] == [0, 2]
    assert entries(local_table)[entry["data_file"]["file_path"]][-1][1:] == (3, b"\x00key")


def test_merging_can_be_turned_off(land, local_table):
    create_partitioned(local_table, **{"commit.manifest-merge.enabled": "false"})
    land(local_table, 2)

    assert [each.added_files_count for each in manifests(local_table)] == [1, 1, 1]
