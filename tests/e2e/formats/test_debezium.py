"""The rules of docs/debezium.md, over JSON, Avro and Protobuf."""

import base64
import json
import re

import fastavro
import pytest
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, json_format, message_factory

from support import pipeline, write_jsonl
from testbed.proto_text import compile_proto

FIELDS = {"id": "long!", "v": "string!"}
ENVELOPE = {"envelope": "debezium"}
UNAVAILABLE = "__debezium_unavailable_value"


def event(op, before=None, after=None):
    return {"before": before, "after": after, "op": op}


def row(key, value=None):
    return {"id": key, "v": value}


def events_in(topic):
    """Without the tombstone that follows each delete."""
    return [message.value() for message in topic.messages() if message.value() is not None]


# What is read, and the events that stand for the same changes.
HISTORY = [
    event("r", after=row(1, "a")),
    event("u", row(1, "a"), row(1, "b")),
    event("u", after=row(1, "c")),
    event("u", row(1), row(2, "c")),
    event("d", row(2)),
]
CHANGES = [
    event("c", after=row(1, "a")),
    *HISTORY[1:3],
    event("d", row(1)),
    event("c", after=row(2, "c")),
    HISTORY[4],
]


@pytest.fixture
def changelog(tmp_path):
    """A pipeline file from a changelog to events: by default JSON, which `landed` reads."""

    def make(source, fields=FIELDS, sink=tmp_path / "out", settings=None, **more):
        return pipeline(
            fields,
            source,
            sink,
            primary_keys=["id"],
            source_settings=ENVELOPE | (settings or {}),
            **{"sink_format": {"json": {}}, "sink_settings": ENVELOPE} | more,
        )

    return make


@pytest.fixture
def landed(tmp_path):
    def read():
        files = sorted((tmp_path / "out").glob("*.json*"))
        lines = [line for file in files for line in file.read_text().splitlines()]
        return [json.loads(line, parse_float=str) for line in lines]

    return read


def test_tombstones_and_a_null_before_are_no_faults(weir, topic, changelog, landed):
    wrapped = [{"schema": None, "payload": each} for each in HISTORY[:2]]
    topic.produce([*wrapped, *HISTORY[2:], b"null", {"schema": None, "payload": None}, None])
    summary = weir.json("run", changelog(topic), "--until-end").data
    assert landed() == CHANGES
    assert (summary["tombstones"], summary["bad_records"]) == (3, 0)
    assert weir.json("run", changelog(topic), "--until-end").data["records"] == 0


def test_the_console_shows_each_change(weir, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", HISTORY)
    file = pipeline(FIELDS, source, format={"json": {"debezium": True}}, primary_keys=["id"])
    shown = weir("run", file, "--until-end").stdout
    assert re.findall(r"[+-][IUD]", shown) == ["+I", "-U", "+U", "+U", "-D", "+I", "-D"]


def test_logical_types(weir, tmp_path, changelog, landed):
    def packed(number):
        return base64.b64encode(number.to_bytes(20, signed=True)).decode()

    cases = [
        ("time.Date", 19783, "date", "2024-03-01"),
        ("time.IsoDate", "2024-03-01Z", "date", "2024-03-01"),
        ("time.Timestamp", 1709251200000, "timestamp(3)", "2024-03-01T00:00:00.000"),
        ("time.MicroTimestamp", -1, "timestamp(6)", "1969-12-31T23:59:59.999999"),
        ("time.NanoTimestamp", 1, "timestamp(9)", "1970-01-01T00:00:00.000000001"),
        (
            "time.ZonedTimestamp",
            "2024-03-01T01:00:00+01:00",
            "timestamptz(0)",
            "2024-03-01T00:00:00Z",
        ),
        ("time.MicroTime", 3600000001, "string", "01:00:00.000001"),
        ("time.Timestamp", 5, "long", 5),
        ("data.Json", '{"a": 1}', "json", {"a": 1}),
        (
            "data.VariableScaleDecimal",
            {"scale": 1, "value": packed(-125)},
            "decimal(9,2)",
            "-12.50",
        ),
        (
            "data.VariableScaleDecimal",
            {"value": packed(10**45 // 3), "scale": 45},
            "decimal(9,2)",
            "0.33",
        ),
    ]
    names, values, types, expected = (
        {f"c{index}": part for index, part in enumerate(parts)}
        for parts in zip(*cases, strict=True)
    )
    described = [{"field": column, "name": f"io.debezium.{name}"} for column, name in names.items()]
    schema = {"fields": [{"field": side, "fields": described} for side in ("before", "after")]}
    sent = {"id": 1} | values
    source = write_jsonl(
        tmp_path / "in.jsonl", [{"schema": schema, "payload": event("u", sent, sent)}]
    )
    weir("run", changelog(source, {"id": "long!"} | types), "--until-end")
    assert landed() == [event("u", {"id": 1} | expected, {"id": 1} | expected)]


def test_without_a_schema_a_date_counts_days(weir, tmp_path, changelog, landed):
    records = [event("c", after={"id": 1, "d": d, "t": 0}) for d in (19783, 1709251200000)]
    file = changelog(
        write_jsonl(tmp_path / "in.jsonl", records),
        {"id": "long!", "d": "date", "t": "timestamp(0)"},
        format={"json": {"timestampFormat": "unix_millis"}},
    )
    weir("run", file, "--until-end")
    after = {"id": 1, "d": "2024-03-01", "t": "1970-01-01T00:00:00"}
    assert landed() == [event("c", after=after)] * 2


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("string", UNAVAILABLE),
        ("binary", base64.b64encode(UNAVAILABLE.encode()).decode()),
        (["string"], [UNAVAILABLE]),
    ],
)
def test_the_placeholder_of_a_large_value_never_lands(
    weir, tmp_path, changelog, landed, kind, value
):
    source = write_jsonl(tmp_path / "in.jsonl", [event("u", {"id": 1}, {"id": 1, "doc": value})])
    file = changelog(source, {"id": "long!", "doc": kind})
    assert "field after.doc" in weir("run", file, "--until-end", expect=1).stderr
    assert landed() == []


def test_faulty_events_are_bad_records(weir, tmp_path, changelog, landed):
    bad = [event("m"), event("x"), event("c", after=row(1)), event("d", {"v": "a"}), row(1, "a")]
    source = write_jsonl(tmp_path / "in.jsonl", [*bad, CHANGES[0]])
    summary = weir.json("run", changelog(source), "--until-end", "--bad-data=drop").data
    assert summary["bad_records"] == len(bad)
    assert landed() == CHANGES[:1]


def test_a_truncation_stops_the_run_until_a_reset(weir, topic, changelog, landed):
    topic.produce([CHANGES[0], event("t"), CHANGES[4]])
    file = changelog(topic)
    for _ in range(2):
        outcome = weir.json("run", file, "--until-end", "--bad-data=drop", expect=1)
        assert outcome.error_codes == ["truncate-event"]
        assert landed() == CHANGES[:1]
    weir("reset", file, "--to", re.search(r"weir reset \S+ --to (\d+:\d+)", outcome.stdout)[1])
    weir("run", file, "--until-end")
    assert landed() == [CHANGES[0], CHANGES[4]]


def test_plain_rows_are_written_as_creations(weir, tmp_path, landed):
    source = write_jsonl(tmp_path / "in.jsonl", [row(1, "a")])
    file = pipeline(FIELDS, source, tmp_path / "out", sink_format={"json": {"debezium": True}})
    weir("run", file, "--until-end")
    assert landed() == CHANGES[:1]


AVRO_ROW = {
    "type": "record",
    "name": "Value",
    "fields": [{"name": "id", "type": "long"}, {"name": "v", "type": ["null", "string"]}],
}
AVRO_ENVELOPE = {
    "type": "record",
    "name": "Envelope",
    "fields": [
        {"name": "before", "type": ["null", AVRO_ROW]},
        {"name": "after", "type": ["null", "Value"]},
        {"name": "op", "type": "string"},
        {"name": "ts_ms", "type": ["null", "long"], "default": None},
    ],
}


def test_over_avro_and_a_registry(weir, new_topic, registry, changelog):
    source, target = new_topic(), new_topic()
    serialize = AvroSerializer(registry.client(), json.dumps(AVRO_ENVELOPE))
    context = SerializationContext(source.name, MessageField.VALUE)
    source.produce([*(serialize(each, context) for each in HISTORY), None])
    framed = {"avro": {"confluentSchemaRegistry": True}}
    settings = {"registry": registry.settings()}
    file = changelog(source, None, target, settings, format=framed, sink_format=framed)
    weir("run", file, "--until-end")

    deserialize = AvroDeserializer(registry.client())
    context = SerializationContext(target.name, MessageField.VALUE)
    assert [deserialize(value, context) for value in events_in(target)] == CHANGES


def test_over_avro_container_files(weir, tmp_path, changelog):
    source, target = tmp_path / "in.avro", tmp_path / "out.avro"
    with source.open("wb") as out:
        fastavro.writer(out, AVRO_ENVELOPE, HISTORY)
    avro = {"avro": {}}
    weir("run", changelog(source, sink=target, format=avro, sink_format=avro), "--until-end")
    with target.open("rb") as written:
        assert list(fastavro.reader(written)) == CHANGES


PROTO = """
syntax = "proto3";
message Envelope {
  message Value {
    int32 id = 1;
    optional string v = 2;
  }
  Value before = 1;
  Value after = 2;
  string op = 3;
}
"""


def test_over_protobuf(weir, new_topic, tmp_path, changelog):
    pool = descriptor_pool.DescriptorPool()
    pool.Add(compile_proto(PROTO, {}))
    envelope = message_factory.GetMessageClass(pool.FindMessageTypeByName("Envelope"))

    def messages(events):
        return [json_format.ParseDict(each, envelope()) for each in events]

    source, target = new_topic(), new_topic()
    source.produce(message.SerializeToString() for message in messages(HISTORY))
    (tmp_path / "events.proto").write_text(PROTO)
    options = {"messageName": "Envelope", "compiledSchema": str(tmp_path / "events.proto")}
    proto = {"protobuf": options}
    file = changelog(source, FIELDS | {"id": "int!"}, target, format=proto, sink_format=proto)
    weir("run", file, "--until-end")
    assert [envelope.FromString(value) for value in events_in(target)] == messages(CHANGES)
