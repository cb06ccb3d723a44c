"""`weir maintain`: compaction and the merging of manifests."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import FixedType, ListType, NestedField, StringType
from tended import (
    EQUALITY_DELETES,
    POSITION_DELETES,
    SCHEMA,
    Folder,
    appending,
    assert_stores_what_it_reaches,
    contents,
    fill,
    keeping,
    live,
    maintain,
    operations,
    rows,
    upserting,
)

from support import assert_rows, iceberg, pipeline
from support.upserts import FIELDS, History, create, delete


def test_small_files_become_one_for_each_partition(weir, java, table):
    file = appending(table, partition_by=["p"], upkeep=keeping(1))
    fill(weir, file, table, [rows(range(at, at + 4)) for at in (0, 4, 8)])

    done = maintain(weir, file)

    assert (done["compaction"]["data_files_removed"], done["expiry"]["snapshots"]) == (6, 3)
    assert sorted(each.partition[0] for each in live(table)) == ["a", "b"]
    assert operations(table) == ["replace"]
    assert_rows(table.rows(), rows(range(12)))
    assert_rows(java.rows(table, {"p": "a"}), rows(range(0, 12, 2)))
    assert_stores_what_it_reaches(table)
    assert "nothing to do" in weir("maintain", file).stdout


def test_a_dry_run_says_the_same_and_changes_nothing(weir, local_table):
    file = appending(local_table)
    fill(weir, file, local_table, [rows([key]) for key in range(3)])
    before = contents(local_table.path)

    assert "would rewrite 3 data files as 1" in weir("maintain", file, "--dry-run").stdout
    foreseen = maintain(weir, file, "--dry-run")

    assert contents(local_table.path) == before
    assert maintain(weir, file) == foreseen
    assert local_table.rows() == rows(range(3)), "the rows keep their order"


def test_a_dry_run_claims_no_number_that_deletes_may_lower(weir, local_table):
    file = upserting(local_table, partition_by=["p"])
    fill(weir, file, local_table, [map(create, rows([0, 1, 2])), [delete(1)], [delete(2)]])

    assert "2 data files as at most 2" in weir("maintain", file, "--dry-run").stdout
    assert maintain(weir, file, "--dry-run")["compaction"]["data_files_added"] is None
    assert maintain(weir, file)["compaction"]["data_files_added"] == 1


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_deletes_are_applied_and_dropped(weir, java, local_table, rng, deletes):
    history = History(rng, keys=60)
    file = upserting(local_table, deletes=deletes, partition_by=["p"])
    fill(weir, file, local_table, [[e for _, e in history.events(20)] for _ in range(6)])
    assert live(local_table, POSITION_DELETES if deletes == "position" else EQUALITY_DELETES)

    maintain(weir, file)

    assert live(local_table, POSITION_DELETES) == live(local_table, EQUALITY_DELETES) == []
    assert_rows(local_table.rows(), history.rows())
    assert_rows(java.rows(local_table), history.rows())


def test_another_engines_table_keeps_what_the_file_does_not_name(weir, java, local_table):
    tags = NestedField(4, "tags", ListType(5, StringType(), element_required=False))
    by_p = PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "p"))
    iceberg.create(local_table, Schema(*SCHEMA.fields, tags), by_p)
    records = [each | {"tags": ["x", None]} for each in rows(range(8))]
    iceberg.append(local_table, records[:4])
    with iceberg.writable(local_table).update_schema() as schema:
        schema.rename_column("tags", "labels")
    records = [{"labels": each.pop("tags")} | each for each in records]
    iceberg.append(local_table, records[4:])
    java.delete(local_table, [{"id": 2, "p": "a"}])
    before = local_table.load()
    file = pipeline({"other": "string"}, "unused", local_table)
    file["sink"]["iceberg"] |= {"partition_by": [], "table_properties": {"note": "new"}}

    maintain(weir, file)

    after = local_table.load()
    assert len(live(local_table)) == 2
    assert_rows(local_table.rows(), records[:2] + records[3:])
    assert (after.schema(), after.spec()) == (before.schema(), before.spec())
    assert after.properties == before.properties


def test_files_stay_within_the_target_size(weir, local_table):
    file = appending(local_table)
    fill(weir, file, local_table, [rows([key]) for key in range(7)])
    size = max(each.file_size_in_bytes for each in live(local_table))

    maintain(weir, appending(local_table, upkeep={"target_file_size": str(3 * size)}))

    assert sorted(each.record_count for each in live(local_table)) == [1, 3, 3]


def test_manifests_are_merged_without_compaction(weir, java, local_table):
    file = appending(local_table, upkeep={"compaction": False})
    fill(weir, file, local_table, [rows([key]) for key in range(3)])

    assert maintain(weir, file)["merged_manifests"] == 3

    loaded = local_table.load()
    assert len(loaded.current_snapshot().manifests(loaded.io)) == 1
    assert len(live(local_table)) == 3
    assert_rows(java.rows(local_table), rows(range(3)))
    assert maintain(weir, file)["merged_manifests"] == 0


def test_a_type_that_weir_cannot_write_is_left_alone(weir, local_table):
    iceberg.create(local_table, Schema(*SCHEMA.fields, NestedField(4, "mac", FixedType(2))))
    for key in range(2):
        iceberg.append(local_table, [rows([key])[0] | {"mac": b"ab"}])

    (warning,) = weir.json("maintain", appending(local_table)).warnings

    assert warning["code"] == "upkeep-skipped"
    assert "fixed[2] of column 'mac'" in warning["message"]
    assert len(live(local_table)) == 2


def test_an_imported_file_is_left_alone(weir, local_table, tmp_path):
    iceberg.create(local_table, SCHEMA)
    plain = pa.schema([field.remove_metadata() for field in SCHEMA.as_arrow()])
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows([9]), plain), tmp_path / "old.parquet")
    iceberg.writable(local_table).add_files([str(tmp_path / "old.parquet")])
    for key in range(2):
        iceberg.append(local_table, rows([key]))

    (warning,) = weir.json("maintain", appending(local_table)).warnings

    assert "no field ids" in warning["message"]
    assert sorted(each.record_count for each in live(local_table)) == [1, 2]
    assert_rows(local_table.rows(), rows([0, 1, 9]))


def test_a_damaged_file_does_not_hold_up_the_others(weir, local_table):
    file = appending(local_table)
    fill(weir, file, local_table, [rows([key]) for key in range(4)])
    damaged = Path(live(local_table)[0].file_path)
    whole = damaged.read_bytes()
    damaged.write_bytes(whole[:-9])

    (warning,) = weir.json("maintain", file).warnings

    assert damaged.name in warning["message"]
    damaged.write_bytes(whole)
    assert len(live(local_table)) == 2
    assert_rows(local_table.rows(), rows(range(4)))
    assert_stores_what_it_reaches(local_table)


def test_the_table_of_dead_letters_is_tended_too(weir, local_table):
    folder = Folder(weir, local_table)
    folder.file["dead_letter"] = "iceberg:db.dead"
    for key in range(2):
        folder.land([*rows([key]), "not JSON"])

    tables = weir.json("maintain", folder.file).data["tables"]

    assert [each["compaction"]["data_files_removed"] for each in tables] == [2, 2]
    assert "db.dead" in tables[1]["target"]


def test_it_needs_a_table_that_exists(weir, local_table, tmp_path):
    assert weir.json("maintain", appending(local_table), expect=1).error_codes == ["table-missing"]
    assert not local_table.path.exists()
    to_folder = pipeline(FIELDS, "unused", tmp_path / "out")
    assert weir.json("maintain", to_folder, expect=1).error_codes == ["not-supported"]


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("write.delete.granularity", "file", "not-supported"),
        ("write.delete.format.default", "avro", "not-supported"),
        ("write.delete.parquet.compression-codec", "gzip", "not-supported"),
        ("write.merge.mode", "eager", "bad-setting"),
        ("weir.anchors.events", "{}", "bad-setting"),
    ],
)
def test_a_property_that_weir_would_go_against_is_refused(weir, local_table, name, value, code):
    (error,) = Folder(weir, local_table, table_properties={name: value}).land([], expect=1).errors
    assert (error["code"], name in json.dumps(error)) == (code, True)
    assert not local_table.exists()


def test_the_properties_of_other_engines_statements_are_stored(weir, local_table):
    properties = {"write.delete.mode": "merge-on-read", "commit.retry.num-retries": "9"}
    Folder(weir, local_table, table_properties=properties).land(rows([1]))
    assert local_table.load().properties.items() >= properties.items()
