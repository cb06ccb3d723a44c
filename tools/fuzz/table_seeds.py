"""What a target stores: Iceberg's metadata, position records and dead letters."""

import io
import json
import uuid
from collections.abc import Iterator
from typing import Any

import fastavro

from tools.fuzz.parts import FIXTURES, SAMPLES, encode, join


def positions() -> Iterator[bytes]:
    for pattern in ("*position-*.json", "*_state_v1/**/*.json", "**/_weir/1.json"):
        yield from map(encode, sorted(FIXTURES.glob(pattern)))


def letters() -> Iterator[bytes]:
    for file in FIXTURES.glob("dead_letters_v1/dead/*.jsonl"):
        letter = json.loads(file.read_text())
        yield encode(letter)
        yield encode(letter | {"key": "AA==", "headers": [{"name": "AQ==", "value": None}]})


def metadata() -> Iterator[bytes]:
    sample = json.loads((SAMPLES / "metadata.json").read_text())
    yield encode(sample)
    first_version = {key: sample[key] for key in ("location", "last-updated-ms", "last-column-id")}
    layout = {
        "schema": sample["schemas"][0],
        "partition-spec": sample["partition-specs"][1]["fields"],
    }
    yield encode(first_version | layout | {"format-version": 1})
    stored = json.loads((FIXTURES / "iceberg-positions-v1.metadata.json").read_text())
    anchors = (FIXTURES / "iceberg-anchors-v1.json").read_text()
    stored["properties"]["weir.anchors.shop.orders/land"] = json.dumps(json.loads(anchors))
    yield encode(stored)


class _Record:
    """An Avro record of a manifest: each field's id with its type and its value."""

    def __init__(self, fields: dict[int, tuple[Any, Any]]) -> None:
        self.value = {f"f{number}": value for number, (_, value) in fields.items()}
        self.type = {
            "type": "record",
            "name": f"r{next(iter(fields))}",
            "fields": [
                {"name": f"f{number}", "field-id": number, "type": kind}
                for number, (kind, _) in fields.items()
            ],
        }

    def one(self) -> tuple[Any, Any]:
        return self.type, self.value

    def list(self) -> tuple[Any, Any]:
        return ["null", {"type": "array", "items": self.type}], [self.value]


def manifests() -> Iterator[bytes]:
    """By the field ids of Iceberg's specification, for the table of samples/metadata.json."""
    summary = _Record({509: ("boolean", True), 518: ("boolean", False), 510: ("bytes", b"\1")})
    counts = dict.fromkeys((501, 502, 503, 504, 505, 506, 512, 515, 516, 517), ("long", 1))
    listed = _Record({500: ("string", "a.avro"), **counts, 507: summary.list()})
    price = {"type": "fixed", "name": "p", "size": 4, "logicalType": "decimal", "precision": 9}
    partition = {
        1000: ("int", 3),
        1001: (["null", {"type": "int", "logicalType": "date"}], 20513),
        1002: (price | {"scale": 2}, b"\0\0\0\1"),
        1003: ("string", "é"),
        1004: ({"type": "fixed", "name": "u", "size": 16}, uuid.UUID(int=7).bytes),
        1005: ("double", 0.5),
    }
    file = {
        134: ("int", 1),
        100: ("string", "a.parquet"),
        101: ("string", "PARQUET"),
        102: _Record(partition).one(),
        103: ("long", 2),
        104: ("long", 3),
        109: _Record({119: ("int", 1), 120: ("long", 2)}).list(),
        125: _Record({126: ("int", 2147483546), 127: ("bytes", b"b")}).list(),
        135: ({"type": "array", "items": "int"}, [1]),
    }
    entry = _Record({0: ("int", 1), 1: ("long", 10), 3: ("long", 1), 2: _Record(file).one()})
    for record in (listed, entry):
        datum = io.BytesIO()
        fastavro.schemaless_writer(datum, record.type, record.value)
        yield join(record.type, datum.getvalue())
