"""`weir show` on Iceberg tables that other engines have changed."""

import json
import struct
import zlib
from datetime import date
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import (
    BooleanType,
    DateType,
    DecimalType,
    LongType,
    NestedField,
    StringType,
    StructType,
)

from support import assert_rows, contract, iceberg, write_jsonl

FIELDS = {"id": "int!", "name": "string"}


@pytest.fixture
def land(weir, tmp_path):
    def run(table, ids):
        records = [{"id": number, "name": f"n{number}"} for number in ids]
        path = write_jsonl(tmp_path / f"input-{len(weir.started)}.jsonl", records)
        weir("run", contract(FIELDS, table), "--input", path, "--threads", 1)

    return run


def show(weir, table):
    lines = weir("show", contract(FIELDS, table), "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) for line in lines]


def read_avro(path):
    with Path(path).open("rb") as file:
        reader = fastavro.reader(file)
        metadata = {key: value for key, value in reader.metadata.items() if "avro." not in key}
        return json.loads(reader.metadata["avro.schema"]), metadata, list(reader)


def write_avro(path, schema, metadata, records, codec="deflate"):
    with Path(path).open("wb") as file:
        fastavro.writer(file, schema, records, codec, sync_interval=1, metadata=metadata)


def write_snappy_block(file, block, _level):
    checksum = struct.pack(">I", zlib.crc32(block))
    fastavro.schemaless_writer(file, "bytes", pa.compress(block, "snappy", asbytes=True) + checksum)


def write_zstandard_block(file, block, _level):
    fastavro.schemaless_writer(file, "bytes", pa.compress(block, "zstd", asbytes=True))


def add_manifest(table, **data_file):
    """Gives the current snapshot a manifest of one file, which is like its first but for these."""
    manifest_list = table.load().current_snapshot().manifest_list
    list_schema, list_metadata, manifests = read_avro(manifest_list)
    schema, metadata, (entry,) = read_avro(manifests[0]["manifest_path"])
    statistics = {name: None for name in entry["data_file"] if name.endswith(("counts", "bounds"))}
    entry["data_file"] |= statistics | {"split_offsets": None} | data_file
    deletes = entry["data_file"]["content"] != 0
    path = table.path / "metadata/added.avro"
    write_avro(path, schema, metadata | {"content": "deletes" if deletes else "data"}, [entry])
    added = {"manifest_path": str(path), "manifest_length": path.stat().st_size}
    manifests.append(manifests[0] | added | {"content": int(deletes)})
    write_avro(manifest_list, list_schema, list_metadata, manifests)


def test_rows_come_in_commit_order_under_the_current_schema(weir, land, table):
    land(table, [5, 3])
    iceberg.append(table, [{"id": 9, "name": "foreign"}])
    land(table, [1])
    with iceberg.writable(table).update_schema() as update:
        update.rename_column("name", "label").update_column("id", LongType())
    iceberg.writable(table).update_schema().add_column("name", StringType()).commit()
    iceberg.writable(table).delete("id = 9")
    iceberg.append(table, [{"id": 2**40, "label": "foreign", "name": "new"}])

    assert show(weir, table) == [
        {"id": 5, "label": "n5", "name": None},
        {"id": 3, "label": "n3", "name": None},
        {"id": 1, "label": "n1", "name": None},
        {"id": 2**40, "label": "foreign", "name": "new"},
    ]


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_manifests_are_read_by_field_id_in_every_codec(weir, land, local_table, monkeypatch, codec):
    # fastavro's own two need libraries that nothing else here does.
    monkeypatch.setitem(fastavro._write.BLOCK_WRITERS, "snappy", write_snappy_block)
    monkeypatch.setitem(fastavro._write.BLOCK_WRITERS, "zstandard", write_zstandard_block)
    land(local_table, [1])
    land(local_table, [2])
    path = local_table.load().current_snapshot().manifest_list
    schema, metadata, manifests = read_avro(path)
    for field in schema["fields"]:
        field["name"] = field["name"].upper()
    schema["fields"] = [{"name": "more", "type": "double"}, *reversed(schema["fields"])]
    renamed = [{key.upper(): value for key, value in each.items()} for each in manifests]
    write_avro(path, schema, metadata, [each | {"more": 0.5} for each in renamed], codec)

    assert [row["id"] for row in show(weir, local_table)] == [1, 2]


def test_position_deletes_are_applied(weir, land, local_table, java):
    count, deleted = 100_000, [0, 1, 7, 8191, 8192, 65_535, 65_536, 99_999]
    land(local_table, range(count))
    (file,) = iceberg.data_files(local_table)
    schema = pa.schema(
        pa.field(name, type, nullable=False, metadata={"PARQUET:field_id": id})
        for name, type, id in [
            ("file_path", "string", "2147483546"),
            ("pos", "int64", "2147483545"),
        ]
    )
    path = local_table.path / "data/deletes.parquet"
    pq.write_table(pa.table([[file.file_path] * len(deleted), deleted], schema=schema), path)
    sizes = {"record_count": len(deleted), "file_size_in_bytes": path.stat().st_size}
    add_manifest(local_table, content=1, file_path=str(path), **sizes)
    land(local_table, [count])

    expected = sorted(set(range(count + 1)) - set(deleted))
    assert [row["id"] for row in show(weir, local_table)] == expected
    assert sorted(row["id"] for row in java.rows(local_table)) == expected


def test_equality_deletes_remove_only_older_rows(weir, land, local_table, java):
    land(local_table, range(6))
    java.append(local_table, [{"id": 6}, {"id": 7, "name": ""}])
    java.delete(local_table, [{"id": 1}, {"id": 9}])
    java.delete(local_table, [{"id": 2, "name": "n2"}, {"id": 3, "name": "other"}])
    java.delete(local_table, [{"name": None}, {"name": "n4"}])
    land(local_table, [1, 4, 9])

    expected = [0, 3, 5, 7, 1, 4, 9]
    assert [row["id"] for row in show(weir, local_table)] == expected
    assert sorted(row["id"] for row in java.rows(local_table)) == sorted(expected)

    with iceberg.writable(local_table).update_schema() as update:
        update.delete_column("name").update_column("id", LongType())
    assert show(weir, local_table) == [{"id": number} for number in expected]


def test_equality_deletes_keep_to_their_partition(weir, local_table, java):
    schema = Schema(NestedField(1, "id", LongType()), NestedField(2, "name", StringType()))
    spec = PartitionSpec(PartitionField(2, 1000, IdentityTransform(), "name"))
    iceberg.create(local_table, schema, spec)
    java.append(local_table, [{"id": 1, "name": name} for name in ["a", "b", None]])
    java.delete(local_table, [{"id": 1, "name": "a"}])
    # Without the name, only the partition spares the other two.
    _, _, manifests = read_avro(local_table.load().current_snapshot().manifest_list)
    (path,) = (each["manifest_path"] for each in manifests if each["content"] == 1)
    avro_schema, metadata, (entry,) = read_avro(path)
    entry["data_file"]["equality_ids"] = [1]
    write_avro(path, avro_schema, metadata, [entry])

    assert_rows(show(weir, local_table), [{"id": 1, "name": "b"}, {"id": 1, "name": None}])


def test_a_column_that_is_only_in_the_partition_is_read_from_there(weir, local_table):
    inner = StructType(NestedField(6, "day", DateType()))
    schema = Schema(
        NestedField(1, "id", LongType()),
        NestedField(2, "name", StringType(), required=True),
        NestedField(3, "price", DecimalType(9, 2)),
        NestedField(4, "paid", BooleanType()),
        NestedField(5, "sent", inner),
    )
    fields = [PartitionField(id, 998 + id, IdentityTransform(), f"p{id}") for id in [2, 3, 4, 6]]
    iceberg.create(local_table, schema, PartitionSpec(*fields))
    first = {
        "name": "é",
        "price": Decimal("-1.28"),
        "paid": True,
        "sent": {"day": date(1969, 1, 2)},
    }
    second = {"name": "", "price": None, "paid": False, "sent": {"day": date(2024, 3, 1)}}
    iceberg.append(local_table, [{"id": 1} | first, {"id": 2} | second, {"id": 3} | first])
    whole = show(weir, local_table)
    for file in iceberg.data_files(local_table):
        pq.write_table(pq.ParquetFile(file.file_path).read(["id"]), file.file_path)

    assert show(weir, local_table) == whole
    assert sorted(row["name"] for row in whole) == ["", "é", "é"]


def test_a_file_that_is_not_parquet_is_refused(weir, land, local_table):
    land(local_table, [1])
    add_manifest(local_table, file_format="ORC")
    (error,) = weir.json("show", contract(FIELDS, local_table), expect=1).errors

    assert (error["code"], "orc file" in error["message"]) == ("not-supported", True)


def test_a_missing_table_is_named_and_not_created(weir, table):
    (error,) = weir.json("show", contract(FIELDS, table), expect=1).errors

    assert (error["code"], f"{table.database}.events" in error["message"]) == (
        "table-missing",
        True,
    )
    assert not table.exists()


@pytest.mark.parametrize("ending", ["v2.metadata.json", "-m0.avro"])
def test_a_file_that_is_cut_short_is_named(weir, land, local_table, ending):
    land(local_table, [1])
    (path,) = map(Path, iceberg.stored_files(local_table, ending))
    path.write_bytes(path.read_bytes()[:-20])
    (error,) = weir.json("show", contract(FIELDS, local_table), expect=3).errors

    assert (error["code"], path.name in error["message"]) == ("table-damaged", True)
