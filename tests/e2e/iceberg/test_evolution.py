"""The rules of docs/evolution.md, with old and new files read together by PyIceberg and Java."""

import json
from decimal import Decimal

import pytest
from evolving import Lander, assert_both_read, identifiers, partition_fields, version
from pyiceberg import types
from pyiceberg.schema import Schema
from pyiceberg.types import NestedField

from support import Map, assert_rows, columns, iceberg

IDS = {"id": "long!"}
NOTES = {"id": "long!", "note": "string"}


@pytest.fixture
def land(weir, table, tmp_path):
    return Lander(weir, table, tmp_path / "input.jsonl")


@pytest.fixture
def local(weir, local_table, tmp_path):
    return Lander(weir, local_table, tmp_path / "input.jsonl")


def test_plan_shows_the_changes_that_a_run_then_makes_in_one_commit(land, table, java):
    old = {"id": "int!", "f": "float", "d": "decimal(9,2)", "n": "int!", "gone": "int!"}
    new = {"extra": "varbinary(4)", "id": "long!", "f": "double", "d": "decimal(20,2)", "n": "int"}
    land(old, [{"id": -1, "f": 0.5, "d": "-1.25", "n": 1, "gone": 1}])
    before = table.load().metadata_location
    changes = land.plan(new, partition_by=["extra"])["changes"]

    assert changes == [
        "add the optional column 'extra' (binary)",
        "widen 'id' from int to long",
        "widen 'f' from float to double",
        "widen 'd' from decimal(9, 2) to decimal(20, 2)",
        "make 'n' optional",
        "make 'gone' optional, since it is not written",
        "change the partitions of new files from none to (extra)",
    ]
    assert table.load().metadata_location == before
    told = land(new, [], partition_by=["extra"]).stderr
    assert [change for change in changes if change not in told] == []
    assert table.load().metadata.metadata_log[-1].metadata_file == before
    assert land.plan(new, partition_by=["extra"])["changes"] == []

    large = Decimal("123456789012345678.25")
    land(new, [{"id": 2**40, "f": 0.1, "d": str(large), "extra": "AP8="}])
    first = {"id": -1, "f": 0.5, "d": Decimal("-1.25"), "n": 1, "gone": 1, "extra": None}
    second = {"id": 2**40, "f": 0.1, "d": large, "n": None, "gone": None, "extra": b"\x00\xff"}
    assert_both_read(table, java, [first, second])
    assert java.rows(table, {"id": -1, "d": first["d"]}) == [first]


def test_columns_are_added_at_every_depth(land, table, java):
    old = {"s": {"a": "int"}, "xs": [{"k": "int"}], "m": Map({"v": "int!"}), "ns": ["int!"]}
    new = {
        "s": {"a": "int", "t": {"must": "int!", "ys": ["string"]}},
        "xs": [{"j": "string", "k": "long"}],
        "m": Map({"v": "int", "w": Map("int")}),
        "ns": ["long"],
    }
    land(old, [{"s": {"a": 1}, "xs": [{"k": 2}], "m": {"x": {"v": 3}}, "ns": [4]}])
    record = {
        "s": {"a": 5, "t": {"must": 6, "ys": ["y"]}},
        "xs": [{"k": 2**40, "j": "j"}],
        "m": {"x": {"v": None, "w": {"z": 7}}},
        "ns": [None, 2**40],
    }
    land(new, [record])

    first = {
        "s": {"a": 1, "t": None},
        "xs": [{"k": 2, "j": None}],
        "m": {"x": {"v": 3, "w": None}},
        "ns": [4],
    }
    assert_both_read(table, java, [first, record])
    assert table.load().schema().find_field("s.t.must").required


def test_a_nested_field_is_added_while_its_parent_is_null(local, local_table, java):
    local({"s": {"a": "int"}}, [{"s": {"a": 1}}])
    local({"s": {"a": "int", "b": "int"}}, [{"s": None}])

    assert local_table.load().schema().find_field("s.b").optional
    assert_both_read(local_table, java, [{"s": {"a": 1, "b": None}}, {"s": None}])


def test_another_engines_columns_stay_and_a_dropped_id_is_not_used_again(land, table, java):
    schema = Schema(
        NestedField(1, "id", types.LongType()),
        NestedField(2, "hash", types.FixedType(2), doc="Theirs"),
        NestedField(3, "note", types.StringType()),
    )
    iceberg.create(table, schema)
    iceberg.append(table, [{"id": 1, "hash": b"ab", "note": "dropped"}])
    iceberg.writable(table).update_schema().delete_column("note").commit()
    land(NOTES, [{"id": 2, "note": "new"}])

    added = NestedField(4, "note", types.StringType())
    assert table.load().schema().fields == (*schema.fields[:2], added)
    rows = [{"id": 1, "hash": b"ab", "note": None}, {"id": 2, "hash": None, "note": "new"}]
    assert_both_read(table, java, rows)


def test_an_older_version_runs_on_and_changes_nothing(local, local_table, java):
    old = {"id": "int!"}
    local({"id": "long", "note": "string"}, [{"id": 2**40, "note": "a"}])

    assert local.plan(old)["changes"] == []
    local(old, [{"id": 1}])
    assert len(local_table.load().schemas()) == 1
    assert_both_read(local_table, java, [{"id": 2**40, "note": "a"}, {"id": 1, "note": None}])


def test_a_description_is_set_and_never_removed(local, local_table):
    described = [columns(IDS)[0] | {"description": "The order"}]
    local(IDS, [{"id": 1}])

    assert local.plan(described, evolve=False)["changes"] == []
    assert local.plan(described)["changes"] == ["set the description of 'id'"]
    local(described, [])
    local(IDS, [{"id": 2}])
    assert local_table.load().schema().find_field("id").doc == "The order"


def test_every_refusal_is_listed_and_nothing_allowed_is_done(local, local_table):
    old = {"id": "int!", "d": "decimal(9,2)", "s": {"a": "int"}, "note": "string", "t": "date"}
    new = {"id": "long!", "d": "decimal(12,3)", "s": {"a": "int", "b": "int!"}, "Note": "string"}
    new |= {"t": "timestamp", "id_bucket": "int", "fine": "int", "m": Map("int")}
    local(old, [{"id": 1}], partition_by=["bucket(4, id)"])
    by_number = types.MapType(1, types.IntegerType(), 2, types.IntegerType(), value_required=False)
    iceberg.writable(local_table).update_schema().add_column("m", by_number).commit()

    assert local.refusals(new) == [
        "'d' is decimal(9, 2) in the table, which cannot become decimal(12, 3)",
        "'s.b' is missing from the table, and a new column must be optional",
        "'Note' differs only in case from the table's 'note'",
        "'t' is date in the table, which cannot become timestamp",
        "'m.key' is int in the table, which cannot hold string, and a map's key cannot change",
        "the new column 'id_bucket' has the name of a partition field of the table",
    ]


def test_with_evolution_off_only_what_fits_runs(local, local_table):
    local({"id": "int!", "n": "long"}, [{"id": 1}])

    assert local.refusals(NOTES, evolve=False, partition_by=["id"]) == [
        "'id' is int in the table, which cannot hold long",
        "'note' is missing from the table",
        "the table's partitions are none, not (id)",
    ]
    local({"id": "int!", "n": "int"}, [{"id": 1, "n": 2}], "id", evolve=False)
    assert local_table.rows() == [{"id": 1, "n": 2}]
    assert len(local_table.load().schemas()) == 1


def test_specs_change_and_equal_fields_keep_their_ids_and_names(land, table, java):
    by_note, by_4 = (1000, "kind", "identity"), (1001, "id_bucket", "bucket[4]")
    steps = [
        (["note as kind", "bucket(4, id)"], [by_note, by_4]),
        (["bucket(8, id)", "note"], [(1002, "id_bucket_8", "bucket[8]"), by_note]),
        ([], []),
        (["note", "bucket(4, id)"], [by_note, by_4]),
    ]
    rows = [{"id": number, "note": "ab"[number % 2]} for number in range(len(steps) + 1)]
    for row, (terms, expected) in zip(rows, steps, strict=False):
        land(NOTES, [row], partition_by=terms)
        assert partition_fields(table) == expected
    assert land.plan(NOTES)["partitions"] == ["note as kind", "bucket(4, id)"]
    land(NOTES, rows[-1:])

    assert sorted(file.spec_id for file in iceberg.data_files(table)) == [0, 0, 0, 1, 2]
    assert_both_read(table, java, rows)
    assert_rows(java.rows(table, {"note": "b"}), rows[1::2])


def test_a_partition_name_that_is_taken_is_refused(local):
    local(NOTES | {"old": "int"}, [{"id": 1}], partition_by=["bucket(4, id) as b"])

    refusals = local.refusals(NOTES, partition_by=["bucket(8, id) as b", "note as old"])
    assert [each.split("'")[1] for each in refusals] == ["b", "old"]


def test_a_partition_source_that_is_no_longer_written_is_null(local, local_table, java):
    local(NOTES, [{"id": 1, "note": "a"}], partition_by=["note"])
    local(IDS, [{"id": 2}])

    assert {file.partition[0] for file in iceberg.data_files(local_table)} == {"a", None}
    assert_both_read(local_table, java, [{"id": 1, "note": "a"}, {"id": 2, "note": None}])


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_a_key_and_partition_sources_are_widened(local, local_table, java, deletes):
    settings = {"partition_by": ["bucket(4, id)", "truncate(10, n)", "d", "f"], "deletes": deletes}
    old = {"id": "int!", "n": "int", "d": "decimal(9,2)", "f": "float"}
    new = {"id": "long!", "n": "long", "d": "decimal(20,2)", "f": "double"}

    def row(key, n):
        return {"id": key, "n": n, "d": Decimal("-1.25"), "f": 0.5}

    def records(*rows):
        return [each | {"d": str(each["d"])} for each in rows]

    local(old, records(row(-1, -11), row(2, 25), row(3, 25), row(3, 26)), "id", **settings)
    local(new, records(row(-1, 2**40), row(2, 27), row(2**40, 25)), "id", **settings)

    expected = [row(-1, 2**40), row(2, 27), row(3, 26), row(2**40, 25)]
    assert_rows(java.rows(local_table), expected)
    for each in expected:
        assert java.rows(local_table, each) == [each]
    if deletes == "position":
        assert_rows(local_table.rows(), expected)


def test_a_new_key_replaces_every_earlier_row_of_it(land, table, java):
    land(NOTES, [{"id": 1, "note": "a"}, {"id": 1, "note": "b"}, {"id": 2, "note": "c"}])

    assert land.plan(NOTES, "id")["changes"] == ["set the identifier fields to (id)"]
    land(NOTES, [{"id": 1, "note": "d"}], "id")
    assert identifiers(table) == {"id"}
    assert_both_read(table, java, [{"id": 1, "note": "d"}, {"id": 2, "note": "c"}])


def test_a_key_on_an_optional_column_sets_no_identifier_fields(local, local_table, java):
    local({"id": "long", "note": "string"}, [{"id": 1, "note": "a"}, {"note": "b"}])
    local(NOTES, [{"id": 1, "note": "c"}], "id")

    assert identifiers(local_table) == set()
    assert_both_read(local_table, java, [{"id": 1, "note": "c"}, {"id": None, "note": "b"}])


def test_a_key_changes_only_while_the_table_is_empty(local, local_table):
    fields = {"a": "int!", "b": "int!"}
    local(fields, [], "a")
    local(fields, [{"a": 1, "b": 2}], "b")

    assert identifiers(local_table) == {"b"}
    has = "the table has the identifier fields (b), but the output"
    assert local.refusals(fields, "a") == [has + "'s key is (a)"]
    assert local.refusals(fields, "a", "b") == [has + "'s key is (a, b)"]
    assert local.refusals(fields) == [has + " has no key, and appending could repeat one"]


def test_a_new_table_has_all_that_plan_says(weir, land, table):
    settings = {"partition_by": ["truncate(2, note)"], "deletes": "equality"}
    plan = land.plan(NOTES, "id", **settings)
    text = weir("plan", version(table, NOTES, ["id"], **settings)).stdout
    land(NOTES, [], "id", **settings)

    said = [plan[name] for name in ("key", "deletes", "partitions", "upkeep")]
    assert said == ["id", "equality", ["truncate(2, note)"], True]
    lines = [
        "key        id",
        "deletes    equality",
        "partitions truncate(2, note)",
        "upkeep     on",
    ]
    assert "\n".join(lines) in text
    assert identifiers(table) == {"id"}
    assert partition_fields(table) == [(1000, "note_trunc", "truncate[2]")]
    assert [len(spec.fields) for spec in table.load().specs().values()] == [1, 0]
    assert land.plan(NOTES, "id", **settings) == plan | {"target_exists": True, "changes": []}


def test_plan_says_that_another_engines_table_gets_upkeep_only_if_asked(local, local_table):
    iceberg.create(local_table, Schema(NestedField(1, "id", types.LongType())))

    plan = local.plan(IDS)
    assert (plan["upkeep"], plan["deletes"], plan["partitions"]) == (False, None, [])
    assert local.plan(IDS, upkeep=True)["upkeep"] is True


def test_an_unknown_transform_is_refused_by_name(local, local_table):
    local(IDS, [], partition_by=["bucket(4, id)"])
    metadata = iceberg.raw_metadata(local_table)
    metadata["partition-specs"][0]["fields"][0]["transform"] = "zorder"
    iceberg.publish(local_table, json.dumps(metadata))
    (error,) = local(IDS, [{"id": 1}], expect=1).errors

    assert (error["code"], "'zorder'" in error["message"]) == ("not-supported", True)
    assert iceberg.stored_files(local_table, ".parquet") == []
