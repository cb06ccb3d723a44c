"""Messages, their schemas, and files of them."""

import gzip
import io
import json
import uuid
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import fastavro

from tools.fuzz.parts import SAMPLES, encode, join, message

AVRO_SCHEMA = json.loads((SAMPLES / "sample.avsc").read_text())
RECORD: dict[str, Any] = {
    "id": 7,
    "text": "é\n",
    "flag": True,
    "ratio": 0.5,
    "blob": b"",
    "state": "OFF",
    "price": Decimal("1.25"),
    "key": uuid.UUID(int=7),
    "day": date(2026, 3, 1),
    "clock": time(12),
    "at": datetime(2026, 3, 1, tzinfo=UTC),
    "either": None,
    "counts": {"a": [1, None]},
    "tree": {"nothing": [None], "branches": [{"nothing": [], "branches": []}]},
}
PROTOBUF_MESSAGE = message((1, 7), (3, message((1, "x"))))


def _datum(schema: Any, record: Any) -> bytes:
    datum = io.BytesIO()
    fastavro.schemaless_writer(datum, schema, record)
    return datum.getvalue()


def json_messages() -> Iterator[bytes]:
    row = RECORD | {"blob": "AA==", "price": "0123"}
    day = {"field": "day", "type": "int32", "name": "io.debezium.time.Date"}
    schema = {"type": "struct", "fields": [day]}
    change = {"op": "u", "before": {"id": 6}, "after": row | {"day": 9}}
    change_schema = {"type": "struct", "fields": [schema | {"field": "after"}]}
    yield encode(row)
    yield encode({"schema": schema, "payload": row | {"day": 9}})
    yield encode({"schema": change_schema, "payload": change})
    yield encode(change)


def avro_messages() -> Iterator[bytes]:
    yield _datum(AVRO_SCHEMA, RECORD)
    for codec in ("null", "deflate", "snappy", "zstandard"):
        container = io.BytesIO()
        fastavro.writer(container, AVRO_SCHEMA, [RECORD, RECORD], codec)
        yield container.getvalue()


def protobuf_messages() -> Iterator[bytes]:
    """The fuzzer finds the rest by itself, since almost any bytes are a message."""
    yield PROTOBUF_MESSAGE
    yield bytes([len(PROTOBUF_MESSAGE)]) + PROTOBUF_MESSAGE


def csv_messages() -> Iterator[bytes]:
    row = "a\x021\x032"
    values = ["7", '"é""\n"', "true", "1.25", "2026-03-01 12:00:00Z", "[1]", "k\x031\x02l", row]
    yield from map(encode, (",".join(values), "||".join(values), row))


def json_values() -> Iterator[bytes]:
    """Of sample.avsc, and of sample.proto."""
    yield encode(RECORD | {"blob": "AA==", "price": 1.25})
    item = {"name": "x", "sizes": [-1], "weight": "7"}
    yield encode({"id": "7", "state": "OFF", "items": [item], "byName": {"a": item}, "blob": "AA"})
    yield encode({"flags": {"1": True}, "tree": {"branches": [{"ratio": "NaN"}]}, "wrapped": 0.5})
    yield encode({"at": "2026-03-01T12:00:00.5Z", "span": "-1.5s", "mask": "a.bC,d"})
    anything = {"@type": "type.googleapis.com/fuzz.Sample.Item", "name": "x"}
    yield encode({"extra": {"a": [1, None, {"b": "c"}]}, "anything": anything})


def avro_schemas() -> Iterator[bytes]:
    yield join(AVRO_SCHEMA, "", _datum(AVRO_SCHEMA, RECORD))
    old = {"type": "record", "name": "a.Old", "fields": [{"name": "n", "type": "int"}]}
    clock = {"type": "long", "connect.name": "io.debezium.time.MicroTime"}
    fields = [
        {"name": "m", "aliases": ["n"], "type": ["null", "double"], "doc": "x"},
        {"name": "e", "type": {"type": "enum", "name": "E", "symbols": ["A"]}, "default": "A"},
        {"name": "l", "type": {"type": "array", "items": "bytes"}, "default": ["\u00ff"]},
        {"name": "t", "type": clock, "default": 1},
    ]
    new = {"type": "record", "name": "New", "aliases": ["a.Old"], "fields": fields}
    yield join(new, old, _datum(old, {"n": 7}))
    fixed = {"type": "fixed", "name": "F", "size": 2, "logicalType": "decimal", "precision": 4}
    yield join(fixed, "", b"\1\2")


def proto_schemas() -> Iterator[bytes]:
    yield join(SAMPLES / "sample.proto", PROTOBUF_MESSAGE)
    yield join(
        """syntax = "proto2"; package fuzz; import "confluent/type/decimal.proto";
        import "confluent/meta.proto"; import "google/type/date.proto";
        message Sample {
          required sint64 id = 1 [default = 3];  // Its id.
          repeated group Part = 2 { optional bytes name = 1; }
          optional confluent.type.Decimal price = 3 [(confluent.field_meta) = {
            params: [{key: "precision", value: "9"}, {key: "scale", value: "2"}]}];
          optional google.type.Date day = 4;
        }""",
        message((1, 7)),
    )
    field = message((1, "id"), (3, 1), (4, 1), (5, 3))
    file = message((1, "a.proto"), (2, "fuzz"), (4, message((1, "Sample"), (2, field))))
    yield message((1, file))


def json_schemas() -> Iterator[bytes]:
    decimal = "org.apache.kafka.connect.data.Decimal"
    properties = {
        "id": {"type": ["integer", "null"], "connect.type": "int32"},
        "at": {"oneOf": [{"type": "null"}, {"type": "string", "format": "date-time"}]},
        "price": {"title": decimal, "connect.parameters": {"scale": "2"}},
        "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
        "counts": {"type": "object", "additionalProperties": {"type": "number"}},
        "part": {"$ref": "#/$defs/part"},
    }
    part = {"allOf": [{"type": "object", "properties": {"next": {"$ref": "#"}}}]}
    schema = {"type": "object", "properties": properties, "required": ["id"]}
    yield join(schema | {"$defs": {"part": part}}, {"id": 1, "tags": ["a"], "part": {}})
    price = {"type": "bytes", "name": decimal, "parameters": {"scale": "2"}}
    prices = {"field": "a", "type": "map", "values": {"type": "array", "items": price}}
    yield encode({"type": "struct", "fields": [prices]})


def samples() -> Iterator[bytes]:
    row = RECORD | {"blob": "AA==", "price": 1.25, "user-id": 1, "User_ID": "2"}
    yield b"\n".join(map(encode, (row, {"id": 1e30, "tree": {"nothing": [{"a": 1}]}})))
    yield b"\n".join(encode({"by_id": {str(1000 + n): {"n": n}}}) for n in range(5))


def files() -> Iterator[bytes]:
    lines = '{"a": "]\\""}\r\n\n{"a": ["é"]}\n{"b": 3}'
    array = json.dumps([{"a": "}\U0001f600"}, {"a": [1]}, {"b": 3}], indent=1, ensure_ascii=False)
    for text in (lines, array, '{\n "a": 1\n}\n{\n "a": 2\n}{"a": 3}\n', 'a,b\r\n"1\n""",2\n3||4'):
        yield from (text.encode(), text.encode("utf-8-sig"), text.encode("utf-16"))
    yield gzip.compress(lines.encode(), mtime=0)
    yield 3 * (bytes([len(PROTOBUF_MESSAGE)]) + PROTOBUF_MESSAGE)
    yield 3 * _datum(AVRO_SCHEMA, RECORD)
    container = io.BytesIO()
    fastavro.writer(container, ["null", "string"], ["a", None, "bcd", "e"], sync_interval=3)
    yield container.getvalue()
