"""Each option of docs/json.md, in both directions."""

import base64
import gzip
import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import jsonschema
import pytest
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import timestamp_pb2

from support import Map, assert_rows, contract, pipeline, write_jsonl

MOMENT = datetime(2024, 3, 1, 0, 0, 0, 123000, tzinfo=UTC)
MILLIS = 1709251200123
CONNECT = "org.apache.kafka.connect.data."


def packed(unscaled, length):
    return base64.b64encode(unscaled.to_bytes(length, signed=True)).decode()


@pytest.fixture
def read(weir, parquet_folder, tmp_path):
    """Lands records with these JSON options, dropping the bad; gives the rows and the outcome."""

    def run(records, fields, options=None, **more):
        source = write_jsonl(tmp_path / "in.jsonl", records)
        file = pipeline(fields, source, parquet_folder, format={"json": options or {}}, **more)
        outcome = weir.json("run", file, "--until-end", "--bad-data=drop")
        return parquet_folder.rows(), outcome

    return run


@pytest.fixture
def write(weir, tmp_path):
    """Writes plain records with these JSON options; gives the messages and the summary."""

    def run(records, fields, options):
        source = write_jsonl(tmp_path / "in.jsonl", records)
        target = tmp_path / "out.jsonl"
        file = pipeline(fields, source, target, sink_format={"json": options})
        summary = weir.json("run", file, "--until-end").data
        lines = target.read_text().splitlines()
        return [json.loads(line, parse_float=Decimal) for line in lines], summary

    return run


def test_reads_unix_millis(read):
    rows, outcome = read(
        [
            {"t": MILLIS, "d": MILLIS - 123, "own": 1},
            {"t": "2024-03-01T00:00:00.123Z", "d": "2024-03-01", "own": 1},
            {"d": 19783},
        ],
        {"t": "timestamptz", "d": "date", "own": "timestamptz"},
        {"timestampFormat": "unix_millis"},
        source_settings={"timestamp_units": {"own": "seconds"}},
    )
    own = datetime.fromtimestamp(1, UTC)
    assert_rows(rows, [{"t": MOMENT, "d": date(2024, 3, 1), "own": own}] * 2)
    assert "only at midnight" in outcome.stderr


@pytest.mark.parametrize(
    ("name", "expected", "cut"),
    [
        ("rfc3339", {"t": "1969-12-31T23:59:59.999500Z", "d": "2024-03-01"}, 0),
        ("unix_millis", {"t": -1, "d": MILLIS - 123}, 1),
    ],
)
def test_writes_timestamps(write, name, expected, cut):
    record = {"t": "1969-12-31T23:59:59.9995Z", "d": "2024-03-01"}
    fields = {"t": "timestamptz", "d": "date"}
    messages, summary = write([record], fields, {"timestampFormat": name})
    assert messages == [expected]
    assert summary["cut_times"] == cut


def test_reads_decimals_as_bytes_of_any_length(read, rng):
    numbers = [0, -1, 127, 128, -128, 10**38 - 1, 1 - 10**38]
    numbers += [rng.randrange(-(10**digits), 10**digits) for digits in range(1, 38)]
    records = [
        {"v": packed(n, n.bit_length() // 8 + 1 + padding)} for n in numbers for padding in (0, 20)
    ]
    bad = [{"v": packed(10**38, 17)}, {"v": ""}, {"v": "12.5"}]
    rows, outcome = read(records + bad, {"v": "decimal(38,4)"}, {"decimalEncoding": "bytes"})
    assert_rows(rows, [{"v": Decimal(f"{n}E-4")} for n in numbers] * 2)
    assert outcome.data["bad_records"] == len(bad)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("number", Decimal("-12.50")), ("string", "-12.50"), ("bytes", packed(-1250, 16))],
)
def test_writes_decimals(write, name, expected):
    messages, _ = write([{"v": [-12.5, None]}], {"v": ["decimal(9,2)"]}, {"decimalEncoding": name})
    assert messages == [{"v": [expected, None]}]


def test_unstructured_keeps_any_valid_value(weir, tmp_path):
    values = ['{"a": [1, 2.50, "\\u00e9"]}', "7", '"text"', "null"]
    source = write_jsonl(tmp_path / "in.jsonl", [*values, '{"a":}', "1 2"])
    whole = {"json": {"unstructured": True}}
    file = pipeline(None, source, tmp_path / "out.jsonl", format=whole, sink_format=whole)
    assert weir.json("run", file, "--until-end", "--bad-data=drop").data["bad_records"] == 2
    assert (tmp_path / "out.jsonl").read_text().splitlines() == values


def test_reads_connects_wrapper(read):
    decimal = {"type": "bytes", "name": CONNECT + "Decimal", "parameters": {"scale": "3"}}
    schema = {
        "type": "struct",
        "fields": [
            {"field": "t", "type": "int64", "name": CONNECT + "Timestamp"},
            {"field": "d", "type": "int32", "name": CONNECT + "Date"},
            {"field": "clock", "type": "int32", "name": CONNECT + "Time"},
            {"field": "prices", "type": "array", "items": decimal},
            {"field": "note", "type": "string", "optional": True, "default": "x"},
        ],
    }
    payload = {"t": MILLIS, "d": 19783, "clock": 1500, "prices": [packed(-1255, 2), 2.5]}
    rows, outcome = read(
        [
            {"schema": schema, "payload": payload},
            {"payload": payload, "schema": schema},
            {"schema": None, "payload": None},
            payload,
        ],
        {
            "t": "timestamptz",
            "d": "date",
            "clock": "string",
            "prices": ["decimal(9,2)"],
            "note": "string",
        },
        {"includeSchema": True},
    )
    prices = [Decimal("-1.26"), Decimal("2.50")]
    row = {"t": MOMENT, "d": date(2024, 3, 1), "clock": "00:00:01.500", "prices": prices}
    assert_rows(rows, [row | {"note": None}] * 2)
    assert [outcome.data[n] for n in ("tombstones", "bad_records", "rounded_values")] == [1, 1, 2]
    assert "no `payload`" in outcome.stderr


def as_connect_reads(schema, value):
    """The value that a schema and a payload stand for, by the rules of Connect's JsonConverter."""
    if value is None:
        assert schema["optional"]
        return None
    match schema["type"], schema.get("name", "").removeprefix(CONNECT), value:
        case "bytes", "Decimal", str():
            unscaled = int.from_bytes(base64.b64decode(value, validate=True), signed=True)
            return Decimal(f"{unscaled}E-{schema['parameters']['scale']}")
        case "bytes", "Decimal", int() | Decimal():
            return Decimal(value)
        case "int32", "Date", int():
            return date.fromordinal(date(1970, 1, 1).toordinal() + value)
        case "int64", "Timestamp", int():
            return datetime.fromtimestamp(value / 1000, UTC)
        case "bytes", "", str():
            return base64.b64decode(value, validate=True)
        case "struct", _, dict():
            return {f["field"]: as_connect_reads(f, value[f["field"]]) for f in schema["fields"]}
        case "array", _, list():
            return [as_connect_reads(schema["items"], item) for item in value]
        case "map", _, dict() if schema["keys"]["type"] == "string":
            return {key: as_connect_reads(schema["values"], item) for key, item in value.items()}
        case ("int32" | "int64", "", int()) | ("double", "", Decimal()) | ("boolean", "", bool()):
            return value
        case "string", "" | "io.debezium.data.Json", str():
            return value
    raise AssertionError(f"{value!r} is no {schema}")


FIELDS = {
    "id": "int!",
    "big": "UInt64",
    "ok": "boolean",
    "ratio": "double",
    "price": "decimal(9,2)",
    "blob": "binary",
    "t": "timestamptz(3)",
    "d": "date",
    "doc": "json",
    "lines": [{"sku": "string!"}],
    "counts": Map("long"),
}
RECORD = {
    "id": 1,
    "big": 2**64 - 1,
    "ok": True,
    "ratio": 0.5,
    "price": 12.5,
    "blob": "AP8=",
    "t": "2024-03-01T00:00:00.123Z",
    "d": "2024-03-01",
    "doc": {"a": 1},
    "lines": [{"sku": 'a"\n'}],
    "counts": {"x": 2},
}
SPARSE = dict.fromkeys(FIELDS) | {"id": 2}


@pytest.mark.parametrize(
    ("options", "differences"),
    [
        ({}, {}),
        ({"decimalEncoding": "string"}, {"price": "12.50"}),
        (
            {"decimalEncoding": "bytes", "timestampFormat": "unix_millis"},
            {"t": MOMENT, "d": date(2024, 3, 1)},
        ),
    ],
)
def test_writes_connects_wrapper(write, options, differences):
    messages, _ = write([RECORD, SPARSE], FIELDS, {"includeSchema": True, **options})
    assert all(list(message) == ["schema", "payload"] for message in messages)
    assert [as_connect_reads(m["schema"], m["payload"]) for m in messages] == [
        RECORD | {"blob": b"\0\xff", "doc": '{"a": 1}'} | differences,
        SPARSE,
    ]


FRAMED = {"json": {"confluentSchemaRegistry": True}}


def test_confluents_deserializer_reads_what_is_written(weir, topic, registry, tmp_path):
    records = [RECORD, SPARSE, SPARSE | {"ratio": "NaN"}]
    source = write_jsonl(tmp_path / "in.jsonl", records)
    settings = {"registry": registry.settings()}
    file = pipeline(FIELDS, source, topic, sink_format=FRAMED, sink_settings=settings)
    weir("run", file, "--until-end")

    text = registry.latest(f"{topic.name}-value").text
    jsonschema.Draft7Validator.check_schema(json.loads(text))
    for wrong in [{"id": None}, {"id": 1, "ratio": "x"}, {"id": 1, "lines": [{}]}]:
        assert not jsonschema.Draft7Validator(json.loads(text)).is_valid(wrong)
    deserialize = JSONDeserializer(text, schema_registry_client=registry.client())
    context = SerializationContext(topic.name, MessageField.VALUE)
    assert [deserialize(message.value(), context) for message in topic.messages()] == records


def test_schema_id_frames_and_is_checked(weir, topic, registry, tmp_path):
    registry.register("other", {"type": "string"}, "JSON")
    fitting = registry.register("a", {"type": "object", "required": ["id"]}, "JSON")
    demanding = registry.register("b", {"type": "object", "required": ["name"]}, "JSON")

    def run(schema_id, expect):
        file = pipeline(
            {"id": "long"},
            write_jsonl(tmp_path / "in.jsonl", [{"id": 7}]),
            topic,
            sink_format={"json": FRAMED["json"] | {"schemaId": schema_id}},
            sink_settings={"registry": registry.settings()},
        )
        return weir("run", file, "--until-end", expect=expect).stderr

    assert "requires the property 'name'" in run(demanding, 1)
    assert "has no schema 99" in run(99, 1)
    run(fitting, 0)
    assert [m.value() for m in topic.messages()] == [b"\0" + fitting.to_bytes(4) + b'{"id":7}']
    assert f"{topic.name}-value" not in registry.subjects


def test_infers_and_reads_what_confluents_serializer_writes(weir, topic, registry, parquet_folder):
    schema = {
        "title": "Visit",
        "type": "object",
        "required": ["id", "ratio"],
        "properties": {
            "id": {"type": "integer"},
            "ratio": {"type": ["number", "null"]},
            "at": {"oneOf": [{"type": "null"}, {"type": "string", "format": "date-time"}]},
            "kind": {"enum": ["a", "b"]},
            "either": {"type": ["string", "integer"]},
            "tree": {"$ref": "#/definitions/tree"},
            "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
        },
        "definitions": {
            "tree": {
                "type": "object",
                "properties": {"below": {"type": "array", "items": {"$ref": "#/definitions/tree"}}},
            }
        },
    }
    record = {"id": 1, "ratio": None, "at": MOMENT.isoformat(), "kind": "a", "either": 5}
    record |= {"tree": {"below": [{}]}, "counts": {"x": 1}}
    serialize = JSONSerializer(json.dumps(schema), registry.client())
    message = serialize(record, SerializationContext(topic.name, MessageField.VALUE))
    topic.produce([message, record])

    settings = {"registry": registry.settings()}
    file = pipeline(None, topic, parquet_folder, format=FRAMED, source_settings=settings)
    outcome = weir("run", file, "--until-end", "--bad-data=drop")
    assert "it looks like plain JSON" in outcome.stderr
    landed = record | {"at": MOMENT, "either": "5", "tree": {"below": ["{}"]}}
    assert_rows(parquet_folder.rows(), [landed])
    assert [field.name for field in parquet_folder.arrow().schema if not field.nullable] == ["id"]


def test_plain_json_cannot_be_inferred(weir, topic):
    outcome = weir("run", pipeline(None, topic), "--until-end", expect=1)
    assert "registry" in outcome.stderr


@pytest.mark.parametrize(("name", "bad"), [("rawString", [b"\xff\0"]), ("rawBytes", [])])
def test_raw_messages_pass_unchanged(weir, new_topic, name, bad):
    source, target = new_topic(), new_topic()
    values = ["é\n".encode(), b"", b"\xff\0"]
    source.produce([*values, None])
    file = pipeline(None, source, target, format={name: {}}, sink_format={name: {}})
    summary = weir.json("run", file, "--until-end", "--bad-data=drop").data
    assert [message.value() for message in target.messages()] == [v for v in values if v not in bad]
    assert (summary["bad_records"], summary["tombstones"]) == (len(bad), 1)


def test_a_null_is_an_empty_raw_message(weir, topic, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"value": None}])
    file = pipeline({"value": "string"}, source, topic, sink_format={"rawString": {}})
    weir("run", file, "--until-end")
    assert [message.value() for message in topic.messages()] == [b""]


def test_a_wrong_format_is_named(weir, topic, parquet_folder):
    container = io.BytesIO()
    fastavro.writer(container, "long", [1])
    protobuf = timestamp_pb2.Timestamp(seconds=1709251200, nanos=5000).SerializeToString()
    cases = {
        container.getvalue(): "an Avro container file",
        b"\0\0\0\0\x07\x02": "the Confluent wire format, with schema id 7",
        gzip.compress(b'{"id":1}'): "gzip data",
        '{"id":1}'.encode("utf-16"): "UTF-16 text",
        b"PAR1\x15\x04": "a Parquet file",
        protobuf: "plain Protobuf",
        bytes([len(protobuf)]) + protobuf: "length-delimited Protobuf",
        b'{"schema":{},"payload":{"id":1}}': "Kafka Connect's wrapper",
        b'{"schema":{},"payload":{"op":"c","after":{"id":1}}}': "a Debezium change event",
    }
    topic.produce(cases)
    topic.produce([{"id": 1}], key=gzip.compress(b"{}"))
    key = {"format": "json", "schema": [{"name": "k", "type": "long"}]}
    file = contract({"id": "long!"}, parquet_folder, topic=topic, key=key)
    stderr = weir("run", file, "--until-end", "--bad-data=drop").stderr
    *values, of_key = [line for line in stderr.splitlines() if "dropped bad record" in line]
    for line, name in zip(values, cases.values(), strict=True):
        assert f"it looks like {name}" in line
    assert "in the key" in of_key
    assert "it looks like gzip data" in of_key


def test_unsigned_values_keep_their_range_through_casts(weir, local_table, tmp_path):
    top = 2**64 - 1
    good = [{"n": 2**32 - 1, "big": top, "small": 2**63 - 1}, {"n": "-0", "big": "1e19"}]
    bad = [{"n": 2**32}, {"n": -1}, {"big": top + 1}, {"big": 0.5}, {"small": 2**63}]
    casts = {
        "text": ("big", "string"),
        "near": ("big", "double"),
        "truth": ("n", "boolean"),
        "signed": ("small", "long"),
    }
    file = pipeline(
        {"n": "UInt32", "big": "UInt64", "small": "UInt64"},
        write_jsonl(tmp_path / "in.jsonl", good + bad),
        local_table,
        output={"n": "UInt32", "big": "UInt64"} | {name: to for name, (_, to) in casts.items()},
        mapping={"columns": [{"name": k, "from": f, "cast": to} for k, (f, to) in casts.items()]},
    )
    summary = weir.json("run", file, "--until-end", "--bad-data=drop").data
    assert (summary["bad_records"], summary["rounded_values"]) == (len(bad), 1)
    first = {"n": 2**32 - 1, "big": Decimal(top), "text": str(top), "near": float(top)}
    second = {"n": 0, "big": Decimal(10**19), "text": str(10**19), "near": 1e19}
    assert_rows(
        local_table.rows(),
        [first | {"truth": True, "signed": 2**63 - 1}, second | {"truth": False, "signed": None}],
    )
