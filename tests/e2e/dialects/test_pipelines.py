"""Pipeline files: the schema object's spellings, inference, keys and flags."""

import json
import re
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from support import Map, Required, assert_rows, pipeline, schema_fields, write_jsonl

VISIT = {
    "page": "Utf8!",
    "small": "Int32",
    "large": "Int64!",
    "unsigned": "UInt32",
    "huge": "UInt64",
    "ratio": "F32",
    "score": "F64",
    "known": "Bool",
    "digest": "Bytes",
    "at": "DateTime",
    "millis": "UnixMillis",
    "micros": "UnixMicros",
    "nanos": "UnixNanos",
    "extra": "Json",
    "visitor": Required({"name": "Utf8!", "mail": "Utf8"}),
    "clicks": [Required({"target": "Utf8!", "times": "Int32!"})],
}
RECORD = {
    "page": "/",
    "small": -1,
    "large": 2**62,
    "unsigned": 2**32 - 1,
    "huge": 2**64 - 1,
    "ratio": 0.5,
    "score": 0.1,
    "known": True,
    "digest": "AP8=",
    "at": "2026-03-01T01:00:00.000001+01:00",
    "millis": 1_500,
    "micros": 1_500,
    "nanos": 2_000,
    "extra": [1],
    "visitor": {"name": "n"},
    "clicks": [{"target": "buy", "times": 2}],
}
ROW = RECORD | {
    "digest": b"\0\xff",
    "at": datetime(2026, 3, 1, 0, 0, 0, 1),
    "millis": datetime(1970, 1, 1, 0, 0, 1, 500_000),
    "micros": datetime(1970, 1, 1, 0, 0, 0, 1_500),
    "nanos": datetime(1970, 1, 1, 0, 0, 0, 2),
    "extra": "[1]",
    "visitor": {"name": "n", "mail": None},
}
CUSTOMER = {"id": "long!", "name": "string!"}
EVENTS = [
    {"op": "c", "after": {"id": 1, "name": "a"}},
    {"op": "u", "before": {"id": 1, "name": "a"}, "after": {"id": 1, "name": "b"}},
    {"op": "d", "before": {"id": 1}},
]


def documented():
    fields = schema_fields(VISIT)
    return {"format": {"json": {}}, "fields": fields, "bad_data": {"Drop": {}}}


def camel_case():
    text = json.dumps(documented()).replace("Utf8", "String").replace("Drop", "drop")
    return json.loads(re.sub(r"_(\w)", lambda found: found[1].upper(), text))


def tagged():
    return {
        "format": {"type": "json", "timestamp_format": "rfc3339", "compression": "uncompressed"},
        "fields": [tagged_field(field) for field in documented()["fields"]],
        "bad_data": {"behavior": "drop"},
        "framing": {"method": "newline"},
        "inferred": None,
    }


def tagged_field(field):
    units = {"DateTime": "micro", "UnixMillis": "milli", "UnixMicros": "micro", "UnixNanos": "nano"}
    names = {"F32": "float32", "F64": "float64", "Utf8": "string"}
    match field["field_type"]["type"]:
        case {"struct": {"fields": fields}}:
            kind = {"type": "struct", "fields": [tagged_field(each) for each in fields]}
        case {"list": element}:
            kind = {"type": "list", "items": tagged_field(element)}
        case {"primitive": name} if name in units:
            kind = {"type": "timestamp", "unit": units[name] + "second"}
        case {"primitive": name}:
            kind = {"type": names.get(name, name.lower())}
    return {"name": field["field_name"], **kind, "required": not field["nullable"]}


def lines(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


@pytest.mark.parametrize("spelling", [documented, camel_case, tagged])
def test_every_spelling_gives_the_same_rows(weir, tmp_path, parquet_folder, spelling):
    source = write_jsonl(tmp_path / "in.jsonl", [RECORD, RECORD | {"visitor": {}}])
    (tmp_path / "visit.json").write_text(json.dumps(spelling()))
    file = pipeline(None, source, parquet_folder, source_settings={"schema": "visit.json"})
    outcome = weir.json("run", file)
    assert (outcome.data["bad_records"], outcome.warnings) == (1, [])
    table = parquet_folder.arrow()
    assert [field.name for field in table.schema if not field.nullable] == [
        "page",
        "large",
        "visitor",
    ]
    assert table.schema.field("nanos").type == pa.timestamp("ns")
    assert table.to_pylist() == [ROW]


def test_the_added_types_and_odd_names_reach_a_table(weir, tmp_path, local_table):
    fields = {
        "unit price": "decimal(9,2)",
        "a.b": "Date32",
        "at": "timestamptz(3)",
        "m": Map("int"),
    }
    record = {"unit price": 1.5, "a.b": "2026-03-01", "at": 1000, "m": {"k": 1}}
    source = write_jsonl(tmp_path / "in.jsonl", [record])
    parquet = {"parquet": {"compression": "snappy"}}
    weir("run", pipeline(fields, source, local_table, sink_format=parquet))
    at = datetime.fromisoformat("1970-01-01T00:00:01Z")
    row = record | {"unit price": Decimal("1.50"), "a.b": date(2026, 3, 1), "at": at}
    assert_rows(local_table.rows(), [row])
    [file] = local_table.path.rglob("*.parquet")
    assert pq.read_metadata(file).row_group(0).column(0).compression == "SNAPPY"


def test_a_sink_is_inferred_from_the_mapping(weir, tmp_path):
    fields = {"id": "long!", "buyer": {"city": "string!"}, "lines": [{"sku": "string"}]}
    record = {"id": 1, "buyer": {"city": "Oslo"}, "lines": [{"sku": "a"}, {"sku": "b"}]}
    columns = [
        {"name": "to.city", "from": "buyer.city"},
        {"name": "at", "from": "n", "cast": "text"},
    ]
    file = pipeline(
        fields,
        write_jsonl(tmp_path / "in.jsonl", [record, {"id": 2, "lines": [None]}]),
        mapping={"explode": {"path": "lines", "as": "line"}, "columns": columns},
        source_settings={"metadata": [{"name": "n", "from": "offset"}]},
    )
    assert weir("run", file).stdout.splitlines() == [
        '{"id":1,"to":{"city":"Oslo"},"at":"0","sku":"a"}',
        '{"id":1,"to":{"city":"Oslo"},"at":"0","sku":"b"}',
        '{"id":2,"to":null,"at":"1","sku":null}',
    ]


def test_validate_infers_from_local_files_alone(weir, tmp_path, registry):
    wrong = {"columns": [{"name": "n", "from": "idd"}]}
    local = pipeline(None, "in.parquet", format={"parquet": {}}, mapping=wrong)
    assert [each["code"] for each in weir.json("validate", local).warnings] == ["not-checked"]
    pq.write_table(pa.table({"id": [1]}), tmp_path / "in.parquet")
    assert weir.json("validate", local, expect=1).errors[0]["hint"] == "did you mean 'id'?"

    remote = pipeline(
        None,
        {"kafka": {"bootstrap_servers": "127.0.0.1:1", "topic": "t"}},
        format={"avro": {"confluentSchemaRegistry": True}},
        source_settings={"registry": registry.settings()},
        mapping=wrong,
    )
    assert [each["code"] for each in weir.json("validate", remote).warnings] == ["not-checked"]
    assert not registry.requests


def test_a_changelog_is_inferred_from_the_registry_and_read_from_input(weir, tmp_path, registry):
    row = {"type": "record", "name": "Row", "fields": [{"name": "id", "type": "long"}]}
    fields = {"before": ["null", row], "after": ["null", "Row"], "op": "string"}
    fields = [{"name": name, "type": kind} for name, kind in fields.items()]
    registry.register("t-value", json.dumps({"type": "record", "name": "Event", "fields": fields}))
    file = pipeline(
        None,
        {"kafka": {"topic": "t"}},
        format={"avro": {"confluentSchemaRegistry": True}},
        primary_keys=["id"],
        source_settings={"registry": registry.settings(), "envelope": "debezium"},
    )
    events = write_jsonl(tmp_path / "in.jsonl", EVENTS)
    shown = lines(weir("preview", file, "--input", events, "--format=jsonl"))
    assert shown == [{"change": sign, "id": 1} for sign in ["+I", "-U", "+U", "-D"]]
    with registry.stopped():
        weir("preview", file, "--input", events, expect=3)


def test_a_changelog_goes_only_where_it_can_be_written(weir, tmp_path):
    def into(sink, **options):
        source = write_jsonl(tmp_path / "in.jsonl", EVENTS)
        debezium = {"json": {"debezium": True}}
        return pipeline(CUSTOMER, source, sink, format=debezium, primary_keys=["id"], **options)

    assert weir.json("run", into("out.jsonl"), expect=1).error_codes == ["not-supported"]
    renamed = {"columns": [{"name": "key", "from": "id"}]}
    file = into("out.jsonl", sink_settings={"envelope": "debezium"}, mapping=renamed)
    [plan] = weir.json("plan", file, "--dead-letter=dead").data["pipelines"]
    assert (plan["key"], plan["dead_letter"]) == ("key", "dead")
    assert plan["source_format"] == plan["target_format"] == "Debezium events in JSON"
    weir("run", file)
    written = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(each["op"], (each["before"] or each["after"])["key"]) for each in written] == [
        ("c", 1),
        ("u", 1),
        ("d", 1),
    ]


def test_flags_stand_in_for_both_ends(weir, tmp_path, local_table):
    kafka = {"kafka": {"bootstrap_servers": "127.0.0.1:1", "topic": "t"}}
    file = pipeline(CUSTOMER, kafka, kafka, format={"protobuf": {}}, name="events")
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": 1, "name": "a"}, {"id": 2}])
    flags = ["--input", source, "--warehouse", local_table.warehouse]
    weir("run", file, *flags, "--dead-letter=iceberg:db.events")
    assert lines(weir("show", file, *flags, "--format=jsonl")) == [{"id": 1, "name": "a"}]
    assert local_table.count() == 1


def test_the_console_keeps_its_place_and_its_output(weir, tmp_path):
    file = pipeline({"id": "long"}, write_jsonl(tmp_path / "in.jsonl", [{"id": 1}]), name="a/b")
    assert weir.json("run", file, expect=2).error_codes == ["usage"]
    assert [lines(weir("run", file)) for _ in range(2)] == [[{"id": 1}], []]
    assert [folder.name for folder in (tmp_path / ".weir").iterdir()] == ["a%2Fb"]
    assert lines(weir("run", file, "--state=elsewhere")) == [{"id": 1}]


def test_errors_point_into_both_files(weir, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job/row.yaml").write_text("format: json\nfields:\n  - {name: a, type: int46}\n")
    file = {"weir": 1, "name": "n", "source": {"file": {"path": "in"}, "schema": "row.yaml"}}
    (tmp_path / "job/p.json").write_text(json.dumps(file | {"sink": {"consol": {}}}))
    errors = weir.json("validate", "job/p.json", expect=1).errors
    assert [error["code"] for error in errors] == ["unknown-key", "bad-type"]
    assert errors[0]["location"].startswith("job/p.json:1:")
    assert errors[1]["location"] == "job/row.yaml:3:21"


def test_a_hint_names_the_real_file(weir, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": 1}])
    (tmp_path / "my job.yaml").write_text(yaml.safe_dump(pipeline({"id": "long"}, source, "out")))
    weir("run", "my job.yaml")
    write_jsonl(source, [{"id": 2}])
    assert "`weir reset 'my job.yaml' --" in weir("run", "my job.yaml", expect=1).stderr
