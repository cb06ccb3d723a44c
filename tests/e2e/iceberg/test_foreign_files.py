"""Files that another engine has listed twice, or imported without field ids."""

import json

import pyarrow as pa
import pyarrow.parquet
import pytest
from pyiceberg.schema import Schema
from pyiceberg.types import ListType, LongType, NestedField, StructType
from tended import appending, edit, live, upserting

from support import assert_rows, iceberg, write_jsonl
from support.upserts import FIELDS, PipedRun, create, keyed, row, update


@pytest.fixture
def land(weir, tmp_path, local_table):
    def run(records, expect=0, **options):
        source = write_jsonl(tmp_path / "in.jsonl", records, append=True)
        file = keyed(source, local_table, envelope=False, upkeep=False, **options)
        return weir.json("run", file, expect=expect)

    return run


def list_again(table, file):
    change = iceberg.writable(table).transaction()
    with change, change.update_snapshot().fast_append() as append:
        append.append_data_file(file)


def shown(weir, table):
    lines = weir("show", appending(table), "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) for line in lines]


def add_file(table, path, records):
    plain = pa.Table.from_pylist(records)
    required = pa.schema([field.with_nullable(False) for field in plain.schema])
    pyarrow.parquet.write_table(plain.cast(required), path)
    iceberg.writable(table).add_files([str(path)])


def rename(table, *pairs):
    for old, new in pairs:
        with iceberg.writable(table).update_schema() as change:
            change.rename_column(old, new)


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_compaction_keeps_the_rows_of_a_file_that_is_listed_twice(
    weir, land, java, local_table, deletes
):
    land([row(1), row(2), row(3)], deletes=deletes)
    (file,) = live(local_table)
    # This delete holds for the first entry alone, and the next for both.
    land([row(1, 1)], deletes=deletes)
    list_again(local_table, file)
    land([row(2, 1)], deletes=deletes)
    expected = [row(1), row(1, 1), row(2, 1), row(3), row(3)]
    assert_rows(java.rows(local_table), expected)

    (warning,) = weir.json("maintain", upserting(local_table, deletes=deletes)).warnings

    assert "more than once" in warning["message"]
    assert_rows(java.rows(local_table), expected)


def test_a_live_run_finds_the_row_that_a_second_entry_brings_back(weir, java, local_table):
    run = PipedRun(weir, local_table)
    run.commit([create(row(1)), create(row(2))])
    (file,) = live(local_table)
    run.commit([update(row(1, 1))])
    list_again(local_table, file)
    run.commit([update(row(1, 2))])
    run.end()
    assert_rows(java.rows(local_table), [row(1, 2), row(2), row(2)])


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_an_imported_key_is_found_under_its_former_name(weir, land, local_table, tmp_path, deletes):
    land([row(1)], deletes=deletes)
    add_file(local_table, tmp_path / "old.parquet", [row(10), row(11)])
    rename(local_table, ("id", "key"))
    fields = {"key": "long!", "p": FIELDS["p"], "v": FIELDS["v"]}

    land([{"key": 10, "p": "a", "v": 1}], fields=fields, key=["key"], deletes=deletes)

    expected = [{"key": key, "p": "a", "v": value} for key, value in [(1, 0), (10, 1), (11, 0)]]
    assert_rows(shown(weir, local_table), expected)
    if deletes == "position":
        assert_rows(local_table.rows(), expected)


def test_show_maps_names_at_every_depth(weir, local_table, tmp_path):
    point = StructType(NestedField(5, "x", LongType()))
    schema = Schema(
        NestedField(1, "a", LongType()),
        NestedField(2, "b", LongType()),
        NestedField(3, "points", ListType(4, point, element_required=False)),
    )
    iceberg.create(local_table, schema)
    add_file(local_table, tmp_path / "old.parquet", [{"a": 1, "b": 2, "points": [{"x": 3}]}])
    rename(local_table, ("points.element.x", "y"), ("points", "path"), ("a", "c"))
    assert shown(weir, local_table) == local_table.rows() == [{"c": 1, "b": 2, "path": [{"y": 3}]}]

    # Only the mapping counts: the file's `a` is now the field b, and its `b` is no field.
    mapping = json.dumps([{"field-id": 2, "names": ["a"]}])
    edit(local_table, lambda it: it["properties"].update({"schema.name-mapping.default": mapping}))
    assert shown(weir, local_table) == [{"c": None, "b": 1, "path": None}]


def test_a_file_without_its_key_stops_the_run(land, local_table, tmp_path):
    land([row(1)])
    add_file(local_table, tmp_path / "old.parquet", [row(10)])
    rename(local_table, ("id", "key"))
    edit(local_table, lambda it: it["properties"].pop("schema.name-mapping.default"))
    before = local_table.load().metadata.current_snapshot_id
    fields = {"key": "long!", "p": FIELDS["p"], "v": FIELDS["v"]}

    (error,) = land([{"key": 10, "p": "a", "v": 1}], expect=3, fields=fields, key=["key"]).errors

    assert error["code"] == "key-column-missing"
    assert "old.parquet lacks the key column 'key'" in error["message"]
    assert local_table.load().metadata.current_snapshot_id == before
