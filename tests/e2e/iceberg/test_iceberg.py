"""What weir writes to an Iceberg table, as PyIceberg and Iceberg's Java library read it."""

import base64
import dataclasses
import json
import shutil
import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pyarrow.parquet as pq
import pytest
from pyiceberg import types
from pyiceberg.conversions import from_bytes, to_bytes
from pyiceberg.io.pyarrow import pyarrow_to_schema
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table import StaticTable
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import NestedField

from support import Map, assert_rows, columns, contract, iceberg, write_jsonl
from testbed.tables import LocalTable

IDS = {"id": "long!"}
UUID_TEXT = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
# By column: its type, Iceberg's, a value as JSON, and that value as it is read back.
SCALARS = {
    "flag": ("boolean", "boolean", True, True),
    "tiny": ("tinyint", "int", -128, -128),
    "small": ("smallint", "int", 32767, 32767),
    "whole": ("int", "int", -(2**31), -(2**31)),
    "big": ("long", "long", 2**63 - 1, 2**63 - 1),
    "single": ("float", "float", 1.5, 1.5),
    "wide": ("double", "double", -2.25e300, -2.25e300),
    "cents": ("decimal(9,2)", "decimal(9, 2)", "-1.28", Decimal("-1.28")),
    "price": ("decimal(18,2)", "decimal(18, 2)", "1.28", Decimal("1.28")),
    "exact": ("decimal(38,9)", "decimal(38, 9)", "-" + "9" * 29, Decimal(f"-{'9' * 29}.{'0' * 9}")),
    "text": ("varchar(20)", "string", "crème", "crème"),
    "raw": ("binary", "binary", "AP8=", b"\x00\xff"),
    "key": ("uuid", "uuid", UUID_TEXT, UUID(UUID_TEXT)),
    "doc": ("json", "string", [1], "[1]"),
    "day": ("date", "date", "1969-12-31", date(1969, 12, 31)),
    "clock": ("time(9)", "time", "23:59:59.999999999", time(23, 59, 59, 999999)),
    "local": (
        "timestamp(3)",
        "timestamp",
        "2024-03-01 12:00:00.25",
        datetime.fromisoformat("2024-03-01T12:00:00.25"),
    ),
    "instant": (
        "timestamptz(9)",
        "timestamptz",
        "2024-03-01T05:30:00.123456789+05:30",
        datetime(2024, 3, 1, 0, 0, 0, 123456, UTC),
    ),
}
SCALAR_TYPES, STORED_TYPES, SCALAR_RECORD, SCALAR_ROW = (
    {name: facts[index] for name, facts in SCALARS.items()} for index in range(4)
)


@pytest.fixture
def land(weir, tmp_path):
    """Lands records from a new file, with one thread, so in one data file."""

    def run(fields, table, records, properties=None, expect=0, **settings):
        path = write_jsonl(tmp_path / f"input-{len(weir.started)}.jsonl", records)
        document = contract(fields, table, settings=with_properties(properties, **settings))
        return weir.json("run", document, "--input", path, "--threads", 1, expect=expect)

    return run


def with_properties(properties, **settings):
    settings |= {"table_properties": properties} if properties else {}
    return settings and {"iceberg": settings}


def statistics(table, name):
    """Those of a column in the table's only data file, with its bounds decoded by PyIceberg."""
    (file,) = iceberg.data_files(table)
    field = table.load().schema().find_field(name)
    found = {
        "values": file.value_counts.get(field.field_id),
        "nulls": file.null_value_counts.get(field.field_id),
        "nans": file.nan_value_counts.get(field.field_id),
    }
    for side, bounds in (("lower", file.lower_bounds), ("upper", file.upper_bounds)):
        if field.field_id in bounds:
            found[side] = from_bytes(field.field_type, bounds[field.field_id])
    return {key: value for key, value in found.items() if value is not None}


def footer(table, file):
    with table.load().io.new_input(file.file_path).open() as stream:
        return pq.read_metadata(stream)


def test_every_type_is_read_back(land, table, java):
    land(SCALAR_TYPES, table, [SCALAR_RECORD, {}])

    loaded = table.load()
    assert loaded.format_version == 2
    assert {field.name: str(field.field_type) for field in loaded.schema().fields} == STORED_TYPES
    assert_rows(table.rows(), [SCALAR_ROW, dict.fromkeys(SCALARS)])
    assert_rows(java.rows(table), [SCALAR_ROW, dict.fromkeys(SCALARS)])


def test_bounds_have_the_specified_encoding(land, local_table, java):
    land(SCALAR_TYPES, local_table, [SCALAR_RECORD, {}])

    (file,) = iceberg.data_files(local_table)
    for field in local_table.load().schema().fields:
        value, bounded = SCALAR_ROW[field.name], field.name != "key"
        expected = to_bytes(field.field_type, value) if bounded else None
        if field.name == "cents":
            expected = b"\x80"  # PyIceberg takes a byte more for -128 than the fewest.
        assert file.lower_bounds.get(field.field_id) == expected, field
        assert file.upper_bounds.get(field.field_id) == expected, field
        assert (file.value_counts[field.field_id], file.null_value_counts[field.field_id]) == (2, 1)
        assert java.files(local_table, {field.name: value}) == [file.file_path], field
    assert java.files(local_table, {"whole": 0}) == []


def test_parquet_has_the_ids_of_the_catalog_at_every_level(land, table, java):
    fields = {"s": {"xs": [{"k": "int"}], "m": Map({"v": "string!"})}, "z": "int"}
    record = {"s": {"xs": [{"k": 1}], "m": {"a": {"v": "b"}}}, "z": 2}
    land(fields, table, [record])

    (file,) = iceberg.data_files(table)
    written = pyarrow_to_schema(footer(table, file).schema.to_arrow_schema())
    assert written.as_struct() == table.load().schema().as_struct()
    assert_rows(table.rows(), [record])
    assert_rows(java.rows(table), [record])


def test_descriptions_become_docs(land, table):
    fields = columns({"at": {"x": "int"}})
    fields[0]["description"] = "Where it happened"
    fields[0]["fields"][0]["description"] = "Metres east"
    land(fields, table, [{}])

    schema = table.load().schema()
    assert schema.find_field("at").doc == "Where it happened"
    assert schema.find_field("at.x").doc == "Metres east"


def test_long_bounds_are_cut_at_a_whole_character(land, local_table, java):
    text, raw = "a" * 15 + "éz", b"\x01" + b"\xff" * 20
    record = {"text": text, "raw": base64.b64encode(raw).decode(), "last": "\U0010ffff" * 17}
    land({"text": "string", "raw": "binary", "last": "string"}, local_table, [record])

    counts = {"values": 1, "nulls": 0}
    bounds = {"lower": "a" * 15 + "é", "upper": "a" * 15 + "ê"}
    assert statistics(local_table, "text") == counts | bounds
    assert statistics(local_table, "raw") == counts | {"lower": raw[:16], "upper": b"\x02"}
    assert statistics(local_table, "last") == counts | {"lower": "\U0010ffff" * 16}
    assert len(java.rows(local_table, {"text": text, "raw": raw, "last": record["last"]})) == 1


def test_nan_is_counted_and_stays_out_of_the_bounds(land, local_table):
    records = [
        {"some": "NaN", "all": "NaN", "s": {"x": "NaN"}},
        {"some": 1.5, "all": "NaN", "s": None},
        {"some": -2.0, "all": "NaN", "s": {"x": 0}},
    ]
    land({"some": "double", "all": "float", "s": {"x": "double!"}}, local_table, records)

    counts = {"values": 3, "nulls": 0}
    assert statistics(local_table, "some") == counts | {"nans": 1, "lower": -2.0, "upper": 1.5}
    assert statistics(local_table, "all") == counts | {"nans": 3}
    nested = statistics(local_table, "s.x")
    assert (nested["values"], nested["nulls"], nested["nans"]) == (3, 1, 1)
    assert struct.pack("<d", nested["upper"]) == struct.pack("<d", 0.0)


def test_nested_fields_let_no_reader_prune_wrongly(land, local_table, java):
    fields = {"s": {"n": "int!"}, "xs": ["int"], "m": Map("double")}
    records = [{"s": {"n": 7}, "xs": [], "m": {"a": 1.0}}, {"s": None, "xs": [4], "m": None}]
    land(fields, local_table, records)

    assert statistics(local_table, "s.n") == {"values": 2, "nulls": 1, "lower": 7, "upper": 7}
    for name in ("xs.element", "m.key", "m.value"):
        assert statistics(local_table, name) == {}
    assert_rows(java.rows(local_table, {"s.n": 7}), records[:1])
    assert java.files(local_table, {"s.n": 0}) == []


def test_statistics_span_row_groups(land, local_table, rng):
    records = [
        {"n": rng.randrange(-(10**15), 10**15), "late": None, "long": "m"} for _ in range(30_000)
    ]
    # Parquet keeps no bounds for the row group of so long a value.
    records[-1] |= {"late": "-3.5", "long": "z" * 10_000}
    fields = {"n": "long", "late": "decimal(20,1)", "long": "string"}
    land(fields, local_table, records, {"write.parquet.row-group-size-bytes": "1000"})

    numbers, late = [record["n"] for record in records], Decimal("-3.5")
    counts = {"values": 30_000, "nulls": 0}
    assert statistics(local_table, "n") == counts | {"lower": min(numbers), "upper": max(numbers)}
    assert statistics(local_table, "late") == counts | {
        "nulls": 29_999,
        "lower": late,
        "upper": late,
    }
    assert statistics(local_table, "long") == counts

    (file,) = iceberg.data_files(local_table)
    metadata = footer(local_table, file)
    firsts = [metadata.row_group(group).column(0) for group in range(metadata.num_row_groups)]
    assert len(firsts) > 1
    assert file.split_offsets == [c.dictionary_page_offset or c.data_page_offset for c in firsts]
    assert file.column_sizes[1] == sum(chunk.total_compressed_size for chunk in firsts)
    assert file.file_size_in_bytes == Path(file.file_path).stat().st_size


def test_summaries_total_the_files_of_every_engine(land, table, java):
    land(IDS, table, [{"id": 1}, {"id": 2}])
    iceberg.append(table, [{"id": 3}])
    land(IDS, table, [{"id": 4}])

    summary = table.load().current_snapshot().summary
    size = sum(file.file_size_in_bytes for file in iceberg.data_files(table))
    assert (summary.operation.value, summary["added-records"]) == ("append", "1")
    assert (summary["total-records"], summary["total-data-files"]) == ("4", "3")
    assert summary["total-files-size"] == str(size)
    assert_rows(java.rows(table), [{"id": number} for number in (1, 2, 3, 4)])


@pytest.mark.parametrize("codec", ["uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli"])
def test_the_codec_is_honoured(land, local_table, codec):
    properties = {"write.parquet.compression-codec": codec, "write.parquet.compression-level": "5"}
    land(IDS, local_table, [{"id": 1}], properties)

    (file,) = iceberg.data_files(local_table)
    assert footer(local_table, file).row_group(0).column(0).compression.startswith(codec.upper())
    assert local_table.rows() == [{"id": 1}]


def test_paths_sizes_and_metrics_modes_are_honoured(land, local_table, java, tmp_path, rng):
    properties = {
        "write.data.path": str(tmp_path / "rows"),
        "write.metadata.path": str(tmp_path / "manifests"),
        "write.target-file-size-bytes": "1000",
        "write.metadata.metrics.default": "counts",
        "write.metadata.metrics.column.hidden": "none",
        "write.metadata.metrics.column.short": "truncate(2)",
    }
    records = [{"id": rng.getrandbits(60), "hidden": "x", "short": "abc"} for _ in range(20_000)]
    land({"id": "long", "hidden": "string", "short": "string"}, local_table, records, properties)

    files = iceberg.data_files(local_table)
    assert len(files) > 1
    for file in files:
        assert Path(file.file_path).parent == tmp_path / "rows"
        assert set(file.value_counts) == {1, 3}
        assert (dict(file.lower_bounds), dict(file.upper_bounds)) == ({3: b"ab"}, {3: b"ac"})
    assert (
        Path(local_table.load().current_snapshot().manifest_list).parent == tmp_path / "manifests"
    )
    assert_rows(java.rows(local_table), records)


def test_old_versions_of_the_metadata_are_removed(land, local_table, java):
    for number in range(4):
        land(IDS, local_table, [{"id": number}], {"write.metadata.previous-versions-max": "2"})

    kept = [Path(path).name for path in iceberg.stored_files(local_table, ".metadata.json")]
    log = [Path(entry.metadata_file).name for entry in local_table.load().metadata.metadata_log]
    assert kept == ["v3.metadata.json", "v4.metadata.json", "v5.metadata.json"]
    assert log == kept[:2]
    assert len(java.rows(local_table)) == 4


def test_plan_shows_the_properties_that_a_run_sets(weir, land, table):
    def changes(properties):
        document = contract(IDS, table, settings=with_properties(properties))
        return weir.json("plan", document).data["pipelines"][0]["changes"]

    first, second = {"owner": "shop", "tier": "1"}, {"owner": "shop", "tier": "2"}
    assert changes(first)[0] == "create the table, with 1 column"
    assert not table.exists()
    land(IDS, table, [{"id": 1}], first | {"format-version": "2"})
    assert changes(first) == []
    assert changes(second) == ["set table property tier to '2' (it is '1')"]
    assert table.load().properties["tier"] == "1"
    land(IDS, table, [], second)
    assert table.load().properties.items() >= second.items()


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [
        ("write.format.default", "orc", "not-supported"),
        ("write.object-storage.enabled", "true", "not-supported"),
        ("format-version", "3", "not-supported"),
        ("write.parquet.compression-codec", "lzo", "bad-setting"),
        ("write.parquet.compression-level", "99", "bad-setting"),
        ("write.target-file-size-bytes", "1GB", "bad-setting"),
        ("write.data.path", "relative", "bad-setting"),
        ("weir.positions.other", "{}", "bad-setting"),
    ],
)
def test_a_property_that_would_not_work_is_refused(land, local_table, name, value, code):
    (error,) = land(IDS, local_table, [{"id": 1}], {name: value}, expect=1).errors

    assert (error["code"], name in error["message"]) == (code, True)
    assert not local_table.exists()


def test_an_existing_table_may_be_wider_and_in_another_order(land, table, java):
    point = types.StructType(
        NestedField(11, "label", types.StringType()),
        NestedField(12, "y", types.DoubleType()),
        NestedField(13, "x", types.LongType(), required=True),
    )
    schema = Schema(
        NestedField(1, "note", types.FixedType(4)),
        NestedField(2, "points", types.ListType(10, point, element_required=False)),
        NestedField(3, "price", types.DecimalType(20, 2)),
        NestedField(4, "id", types.LongType()),
    )
    iceberg.create(table, schema)
    fields = {"id": "smallint!", "price": "decimal(4,2)", "points": [{"x": "int!", "y": "float"}]}
    land(fields, table, [{"id": 7, "price": 1.25, "points": [{"x": 1, "y": 0.5}]}])

    points = [{"label": None, "y": 0.5, "x": 1}]
    expected = [{"note": None, "points": points, "price": Decimal("1.25"), "id": 7}]
    assert_rows(table.rows(), expected)
    assert_rows(java.rows(table, {"id": 7, "price": Decimal("1.25")}), expected)


def test_without_evolution_every_way_in_which_a_table_does_not_fit_is_listed(weir, land, table):
    item = types.StructType(
        NestedField(11, "sku", types.IntegerType()),
        NestedField(12, "count", types.IntegerType(), required=True),
    )
    schema = Schema(
        NestedField(1, "id", types.IntegerType()),
        NestedField(2, "name", types.StringType(), required=True),
        NestedField(3, "items", types.ListType(10, item, element_required=True)),
        NestedField(4, "at", types.TimestampType()),
    )
    iceberg.create(table, schema)
    fields = {
        "id": "long",
        "name": "string",
        "items": [{"sku": "string", "colour": "string"}],
        "at": "timestamptz",
    }
    (error,) = land(fields, table, [{}], expect=1, evolve=False).errors

    assert error["code"] == "table-mismatch"
    assert error["message"].split("the output: ")[1].split("; ") == [
        "'id' is int in the table, which cannot hold long",
        "'name' is required in the table, but may be null",
        "'items.element' is required in the table, but may be null",
        "'items.element.sku' is int in the table, which cannot hold string",
        "'items.element.colour' is missing from the table",
        "'items.element.count' is required in the table, but is not written",
        "'at' is timestamp in the table, which cannot hold timestamptz",
    ]
    assert weir.json("plan", contract(fields, table), expect=1).error_codes == ["table-mismatch"]
    assert table.load().current_snapshot() is None


def test_a_table_of_format_version_1_is_refused(land, table):
    schema = Schema(NestedField(1, "id", types.LongType(), required=True))
    iceberg.create(table, schema, properties={"format-version": "1"})
    (error,) = land(IDS, table, [{"id": 1}], expect=1).errors

    assert (error["code"], "format version 1" in error["message"]) == ("not-supported", True)


def test_another_engines_partitions_are_written(land, table, java):
    by_id = PartitionSpec(PartitionField(1, 1000, IdentityTransform(), "id"))
    iceberg.create(table, Schema(NestedField(1, "id", types.LongType(), required=True)), by_id)
    land(IDS, table, [{"id": 1}, {"id": 2}])

    assert sorted(file.partition[0] for file in iceberg.data_files(table)) == [1, 2]
    assert java.rows(table, {"id": 2}) == [{"id": 2}]


def test_a_table_that_was_upgraded_and_lost_its_partitions_keeps_its_rows(land, rest_table, java):
    schema = Schema(NestedField(1, "id", types.LongType(), required=True))
    iceberg.create(rest_table, schema, properties={"format-version": "1"})
    iceberg.append(rest_table, [{"id": 1}])
    rest_table.load().transaction().upgrade_table_version(2).commit_transaction()
    rest_table.load().update_spec().add_identity("id").commit()
    iceberg.append(rest_table, [{"id": 2}])
    rest_table.load().update_spec().remove_field("id").commit()
    before = {each.manifest_path: each.partitions for each in manifests(rest_table)}
    land(IDS, rest_table, [{"id": 3}])

    after = {each.manifest_path: each.partitions for each in manifests(rest_table)}
    assert {path: after[path] for path in before} == before
    assert_rows(java.rows(rest_table), [{"id": 1}, {"id": 2}, {"id": 3}])
    assert java.rows(rest_table, {"id": 2}) == [{"id": 2}]


def manifests(table):
    loaded = table.load()
    return loaded.current_snapshot().manifests(loaded.io)


def test_a_local_path_may_hold_spaces_and_accents(land, tmp_path, java):
    table = LocalTable(tmp_path / "mon entrepôt", database="café 100%", table="été")
    land(IDS, table, [{"id": 1}])
    java.commit(table)
    land(IDS, table, [{"id": 2}])

    by_hint = StaticTable.from_metadata(str(table.path))
    assert_rows(by_hint.scan().to_arrow().to_pylist(), [{"id": 1}, {"id": 2}])
    assert_rows(java.rows(table), [{"id": 1}, {"id": 2}])


def test_a_java_table_with_compressed_metadata_is_continued(land, local_table, java):
    schema = Schema(NestedField(1, "id", types.LongType()))
    java.create(local_table, schema, {"write.metadata.compression-codec": "gzip"})
    land(IDS, local_table, [{"id": 1}])
    java.commit(local_table)
    land(IDS, local_table, [{"id": 2}])

    assert len(iceberg.stored_files(local_table, ".gz.metadata.json")) == 2
    assert_rows(java.rows(local_table), [{"id": 1}, {"id": 2}])


def test_a_local_commit_keeps_the_members_that_it_does_not_know(land, local_table):
    land(IDS, local_table, [{"id": 1}])
    metadata = iceberg.raw_metadata(local_table)
    metadata["from-a-later-engine"] = {"big": 2**63 - 1}
    metadata["refs"]["main"]["min-snapshots-to-keep"] = 5
    iceberg.publish(local_table, json.dumps(metadata))
    land(IDS, local_table, [{"id": 2}])

    metadata = iceberg.raw_metadata(local_table)
    assert metadata["from-a-later-engine"] == {"big": 2**63 - 1}
    assert metadata["refs"]["main"]["min-snapshots-to-keep"] == 5


def test_a_stale_hint_is_passed_over_and_mended(weir, local_table, tmp_path):
    run = ("run", contract(IDS, local_table), "--input", write_jsonl(tmp_path / "in", [{"id": 1}]))
    weir(*run)
    hint = local_table.path / "metadata/version-hint.text"
    hint.write_text("1")

    assert weir.json(*run).data["rows"] == 0
    assert hint.read_text() == "2"


@pytest.mark.parametrize("names", [{"database": ".."}, {"table": "../../outside"}])
def test_a_name_cannot_leave_the_warehouse(land, local_table, tmp_path, names):
    outcome = land(IDS, dataclasses.replace(local_table, **names), [{"id": 1}], expect=1)

    assert outcome.error_codes == ["bad-setting"]
    assert list(tmp_path.rglob("metadata")) == []


def test_a_warehouse_on_an_object_store_is_refused(weir):
    setting = "exposes[0].binding.location.warehouse=s3://lake"
    outcome = weir.json("run", contract(IDS), "--input", "-", "--set", setting, expect=1)

    assert outcome.error_codes == ["not-supported"]


def test_a_copied_table_does_not_write_to_the_original(land, local_table, tmp_path):
    land(IDS, local_table, [{"id": 1}])
    shutil.copytree(local_table.warehouse, tmp_path / "copy")
    before = iceberg.stored_files(local_table, "")

    assert land(IDS, LocalTable(tmp_path / "copy"), [{"id": 2}], expect=1).error_codes == [
        "table-moved"
    ]
    assert iceberg.stored_files(local_table, "") == before
