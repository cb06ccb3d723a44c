"""`weir diff`: columns, keys and mappings, on each kind of target."""

import pytest
from diffs import BREAKING, COMPATIBLE, NEW_TABLE, compare, fluss, iceberg, kafka, verdicts

from support import Map, columns, contract, pipeline, write_jsonl

BASE = {"id": "long!", "n": "int", "note": "string"}
TARGETS = {
    "iceberg": {"sink": iceberg()},
    "folder": {"sink": "landed"},
    "json topic": {"sink": kafka("out")},
    "avro topic": {"sink": kafka("out"), "sink_format": {"avro": {"rawDatums": True}}},
    "protobuf topic": {"sink": kafka("out"), "sink_format": {"protobuf": {}}},
    "fluss": {"sink": fluss()},
    "file": {"sink": "out.jsonl"},
}
LETTERS = {"c": COMPATIBLE, "b": BREAKING, "N": NEW_TABLE}
# A letter for each of TARGETS.
CHANGES = [
    ("more added", BASE | {"more": "string"}, "cNcNccc"),
    ("first added", {"first": "string"} | BASE, "cNcNNNc"),
    ("must added", BASE | {"must": "string!"}, "NNbNbNc"),
    ("note removed", {"id": "long!", "n": "int"}, "bNbNbNb"),
    ("note moved", {"note": "string", "id": "long!", "n": "int"}, "cNcNNNc"),
    ("n widened", BASE | {"n": "long"}, "cNcNbNc"),
    ("id narrowed", BASE | {"id": "int!"}, "NNbNbbb"),
    ("n retyped", BASE | {"n": "string"}, "NNbNNNb"),
    ("id made-optional", BASE | {"id": "long"}, "bNbNbbb"),
    ("n made-required", BASE | {"n": "int!"}, "NNbNbcc"),
]


@pytest.mark.parametrize(("change", "fields", "letters"), CHANGES, ids=[c[0] for c in CHANGES])
def test_each_target_has_its_verdict(weir, change, fields, letters):
    for (name, target), letter in zip(TARGETS.items(), letters, strict=True):
        old, new = (pipeline(each, kafka(), **target) for each in (BASE, fields))
        found = verdicts(weir, old, new, below="columns")
        assert found == {f"columns.{change}": LETTERS[letter]}, name


def test_a_rename_is_known_by_its_source(weir):
    mapping = {"columns": [{"name": "remark", "from": "note"}]}
    for (name, target), letter in zip(TARGETS.items(), "bNbbbcb", strict=True):
        old = pipeline(BASE, kafka(), **target)
        found = verdicts(weir, old, old | {"mapping": mapping})
        assert found == {"columns.remark renamed": LETTERS[letter]}, name


def test_another_name_with_another_source_is_no_rename(weir):
    found = verdicts(weir, contract({"a": "int"}), contract({"b": "int"}), below="columns")
    assert found == {"columns.a removed": BREAKING, "columns.b added": COMPATIBLE}


def test_a_description_is_compatible(weir):
    described = [columns({"id": "long"})[0] | {"description": "The order"}]
    found = verdicts(weir, contract({"id": "long"}), contract(described))
    assert found == {"columns.id described": COMPATIBLE}


def test_nested_columns_have_paths(weir):
    old = {"at": {"x": "int", "y": "int"}, "lines": [{"sku": "string"}], "sums": Map("float")}
    new = {"at": {"x": "long"}, "lines": [{"sku": "int", "n": "int"}], "sums": Map("double")}
    assert verdicts(weir, contract(old), contract(new), below="columns") == {
        "columns.at.x widened": COMPATIBLE,
        "columns.at.y removed": BREAKING,
        "columns.lines.element.sku retyped": NEW_TABLE,
        "columns.lines.element.n added": COMPATIBLE,
        "columns.sums.value widened": COMPATIBLE,
    }


def test_nothing_is_listed_within_a_retyped_column(weir):
    old, new = (pipeline({"a": each}, kafka(), iceberg()) for each in ({"x": "int"}, ["int"]))
    assert verdicts(weir, old, new, below="columns") == {"columns.a retyped": NEW_TABLE}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("varchar(8)", "string"),
        ("string", "json"),
        ("timestamp(3)", "timestamp(6)"),
        ("timestamp(6)", "timestamp(9)"),
        ("smallint", "int"),
        ("int", "int!"),
    ],
)
def test_a_folder_is_refused_where_diff_says_so(weir, parquet_folder, tmp_path, old, new):
    before, after = (contract({"a": each}, parquet_folder) for each in (old, new))
    write_jsonl(tmp_path / "in.jsonl", [{"a": None}])
    weir("run", before, "--input", "in.jsonl")
    is_refused = weir.json("plan", after, "--input", "in.jsonl", expect=None).error_codes != []
    assert (compare(weir, before, after).data["verdict"] == NEW_TABLE) == is_refused


def test_source_fields_are_judged_by_the_records_that_they_take(weir):
    old = {"id": "long", "a": "int", "b": "long", "c": "int", "d": "int"}
    new = {"id": "long", "a": "long", "b": "int", "c": "int!", "e": "int", "f": "int!"}
    assert verdicts(weir, *(contract(each, output={"id": "long"}) for each in (old, new))) == {
        "source.fields.a widened": COMPATIBLE,
        "source.fields.b narrowed": BREAKING,
        "source.fields.c made-required": BREAKING,
        "source.fields.d removed": COMPATIBLE,
        "source.fields.e added": COMPATIBLE,
        "source.fields.f added": BREAKING,
    }


def test_a_unit_of_time(weir):
    plain, millis, micros = (
        contract({"at": "timestamp"}, settings=unit and {"timestamp_units": {"at": unit}})
        for unit in (None, "millis", "micros")
    )
    assert verdicts(weir, plain, millis) == {"source.fields.at unit-changed": COMPATIBLE}
    assert verdicts(weir, millis, micros) == {"source.fields.at unit-changed": BREAKING}


def mapped(output, *lines, **mapping):
    fields = {"a": "string", "b": "string", "xs": ["string"], "ys": ["string"]}
    return contract(fields, output=output, mapping={"columns": list(lines), **mapping})


def test_a_column_that_reads_another_field(weir):
    old, new = (mapped({"v": "string"}, {"name": "v", "from": each}) for each in "ab")
    (change,) = compare(weir, old, new).data["changes"]
    assert (change["kind"], change["old"], change["new"]) == ("source-changed", "a", "b")
    assert change["verdict"] == BREAKING


def test_a_cast(weir):
    narrow, wide = (
        mapped({"v": "long"}, {"name": "v", "from": "a", "cast": each}) for each in ("int", "long")
    )
    assert verdicts(weir, narrow, wide) == {"columns.v cast-changed": COMPATIBLE}
    assert verdicts(weir, wide, narrow) == {"columns.v cast-changed": BREAKING}


def test_explode_goes_by_its_array_and_not_its_alias(weir):
    def exploded(path, alias):
        line = {"name": "v", "from": alias}
        return mapped({"v": "string"}, line, explode={"path": path, "as": alias})

    old = exploded("xs", "x")
    assert verdicts(weir, old, exploded("xs", "each")) == {}
    assert verdicts(weir, old, exploded("ys", "x"))["explode changed"] == NEW_TABLE
    flat = mapped({"v": "string"}, {"name": "v", "from": "a"})
    assert verdicts(weir, old, flat)["explode removed"] == NEW_TABLE


def test_a_mapping_that_says_the_default_is_no_change(weir):
    spelled = contract(BASE, mapping={"columns": [{"name": "n", "from": "n"}]})
    assert verdicts(weir, contract(BASE), spelled) == {}


def test_a_key_in_the_record_is_the_source(weir):
    new = contract(BASE, settings={"source_names": {"note": "Note"}})
    assert verdicts(weir, contract(BASE), new, below="columns") == {
        "columns.note source-changed": BREAKING
    }


@pytest.mark.parametrize(
    ("sink", "expected"),
    [
        (fluss(), {"primary_key changed": NEW_TABLE}),
        ("landed", {"primary_key changed": BREAKING}),
        (kafka("out"), {"primary_key changed": BREAKING, "target.key.columns changed": NEW_TABLE}),
    ],
    ids=["fluss", "folder", "topic"],
)
def test_another_primary_key(weir, sink, expected):
    fields = {"a": "long!", "b": "long!"}
    old, new = (pipeline(fields, kafka(), sink, primary_keys=[each]) for each in "ab")
    assert verdicts(weir, old, new) == expected | {"source.primary_key changed": COMPATIBLE}


def test_a_record_key_with_other_bytes(weir):
    def keyed(kind):
        return pipeline({"id": kind}, kafka(), kafka("out"), primary_keys=["id"])

    old = keyed("int!")
    assert verdicts(weir, old, keyed("long!"))["columns.id widened"] == COMPATIBLE
    assert verdicts(weir, old, keyed("string!"))["columns.id retyped"] == NEW_TABLE
    keyless = pipeline({"id": "int!"}, kafka(), kafka("out"))
    assert verdicts(weir, keyless, old)["target.key.format added"] == NEW_TABLE


@pytest.mark.parametrize(
    ("target", "old", "new", "change", "verdict"),
    [
        ("avro", "timestamp(3)", "timestamp(6)", "a widened", NEW_TABLE),
        ("avro", "timestamp(0)", "timestamp(3)", "a widened", COMPATIBLE),
        ("avro", "Int16", "int", "a widened", COMPATIBLE),
        ("protobuf", "timestamp(6)", "timestamp(9)", "a widened", COMPATIBLE),
        ("protobuf", "decimal(9,2)", "decimal(12,2)", "a widened", COMPATIBLE),
        ("protobuf", "float", "double", "a widened", NEW_TABLE),
        ("protobuf", ["int!"], ["int"], "a.element made-optional", NEW_TABLE),
        ("protobuf", {"value": "int!"}, {"value": "int"}, "a.value made-optional", BREAKING),
        ("protobuf", {"x": "int", "y": "int"}, {"x": "int", "z": "int"}, "a.z added", NEW_TABLE),
    ],
)
def test_a_topic_goes_by_what_its_format_writes(weir, target, old, new, change, verdict):
    files = (pipeline({"a": each}, kafka(), **TARGETS[f"{target} topic"]) for each in (old, new))
    assert verdicts(weir, *files)[f"columns.{change}"] == verdict


@pytest.mark.parametrize(("header", "verdict"), [(True, COMPATIBLE), (False, BREAKING)])
def test_csv_is_read_by_position_unless_it_has_a_header(weir, header, verdict):
    files = (
        pipeline(each, "in.csv", format={"csv": {"header": header}}, output=BASE)
        for each in (BASE, {"first": "int"} | BASE)
    )
    assert verdicts(weir, *files) == {"source.fields.first added": verdict}
