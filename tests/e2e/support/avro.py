"""Avro as fastavro writes and reads it, random schemas, and fastavro's own test files."""

import base64
import io
import json
import math
import struct
from datetime import UTC, date, datetime, time, timedelta
from decimal import Context, Decimal
from uuid import UUID

import fastavro

from testbed.packages import FASTAVRO


def record(name="R", /, **fields):
    """A record's schema. A field is its type, or a pair of that and its other attributes."""
    pairs = {key: each if isinstance(each, tuple) else (each, {}) for key, each in fields.items()}
    members = [{"name": key, "type": kind, **more} for key, (kind, more) in pairs.items()]
    return {"type": "record", "name": name, "fields": members}


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


def enum(*symbols, name="E", **more):
    return {"type": "enum", "name": name, "symbols": list(symbols), **more}


def datum(schema, value):
    out = io.BytesIO()
    fastavro.schemaless_writer(out, schema, value)
    return out.getvalue()


def framed(schema_id, body):
    return struct.pack(">bI", 0, schema_id) + body


def container(schema, values, **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, values, **options)
    return out.getvalue()


def read_container(data, reader_schema=None):
    return list(fastavro.reader(io.BytesIO(data), reader_schema))


def public_files():
    """The Avro files of fastavro's source archive, by name."""
    return {file.name: file.read_bytes() for file in sorted(FASTAVRO.folder().rglob("*.avro"))}


def same_as_json(text, value):
    """Whether JSON holds what fastavro read, in the forms of docs/avro.md."""
    return _same(json.loads(text, parse_float=Decimal), value)


def _same(found, value):
    match value:
        case dict():
            return found.keys() == value.keys() and all(_same(found[k], value[k]) for k in value)
        case list():
            return len(found) == len(value) and all(map(_same, found, value))
        case bytes():
            return base64.b64decode(found) == value
        case float() if math.isnan(value):
            return found == "NaN"
        case float():
            # A float is written in its own shortest digits, and fastavro widens it.
            return float(found) == value or _narrowed(float(found)) == value
        case date() | time():
            return type(value).fromisoformat(found) == value
        case UUID():
            return found == str(value)
    return found == value and isinstance(found, bool) == isinstance(value, bool)


def _narrowed(number):
    return struct.unpack("f", struct.pack("f", number))[0]


class RandomSchemas:
    """Each type comes with a function that makes a value of it."""

    def __init__(self, rng):
        self._rng = rng
        self._names = 0

    def record(self, fields, depth=0):
        types = {f"f{index}": self._any(depth + 1) for index in range(fields)}
        schema = record(self._name(), **{name: kind for name, (kind, _) in types.items()})
        return schema, lambda: {name: make() for name, (_, make) in types.items()}

    def _name(self):
        self._names += 1
        return f"space{self._names % 3}.T{self._names}"

    def _any(self, depth):
        rng = self._rng
        kind, make = self._nested(depth) if depth < 4 and rng.random() < 0.4 else self._scalar()
        if rng.random() < 0.6:
            return kind, make
        return rng.sample(["null", kind], 2), lambda: make() if rng.random() < 0.7 else None

    def _nested(self, depth):
        rng = self._rng
        shape = rng.choice(["record", "array", "map"])
        if shape == "record":
            return self.record(rng.randint(1, 4), depth)
        kind, make = self._any(depth + 1)
        if shape == "array":
            return {"type": shape, "items": kind}, lambda: [make() for _ in self._few()]
        return {"type": shape, "values": kind}, lambda: {self._text(): make() for _ in self._few()}

    def _scalar(self):
        rng = self._rng
        precision = rng.randint(1, 38)
        digits = {"precision": precision, "scale": rng.randint(0, precision)}
        fixed = {"type": "fixed", "name": self._name()}

        def decimal():
            unscaled = rng.choice([-1, 1]) * rng.randrange(10 ** rng.randint(1, precision))
            return Decimal(unscaled).scaleb(-digits["scale"], Context(prec=38))

        def moment(unit):
            return datetime(1970, 1, 1) + timedelta(**{unit: self._signed(42)})

        return rng.choice(
            [
                ("boolean", lambda: rng.random() < 0.5),
                ("int", lambda: self._signed(32)),
                ("long", lambda: self._signed(64)),
                ("float", lambda: _narrowed(rng.uniform(-1e9, 1e9))),
                ("double", lambda: rng.uniform(-1, 1) * 10.0 ** rng.randint(-30, 30)),
                ("string", self._text),
                ("bytes", lambda: rng.randbytes(rng.randrange(5))),
                (fixed | {"size": 3}, lambda: rng.randbytes(3)),
                (enum("A", "B", "C", name=self._name()), lambda: rng.choice("ABC")),
                (logical("bytes", "decimal", **digits), decimal),
                (fixed | {"size": 17, "logicalType": "decimal"} | digits, decimal),
                (logical("string", "uuid"), lambda: UUID(bytes=rng.randbytes(16))),
                (logical("int", "date"), lambda: moment("milliseconds").date()),
                (logical("int", "time-millis"), lambda: moment("milliseconds").time()),
                (logical("long", "time-micros"), lambda: moment("microseconds").time()),
                (logical("long", "local-timestamp-millis"), lambda: moment("milliseconds")),
                (
                    logical("long", "timestamp-micros"),
                    lambda: moment("microseconds").replace(tzinfo=UTC),
                ),
            ]
        )

    def _few(self):
        return range(self._rng.randrange(4))

    def _signed(self, bits):
        half = 2 ** self._rng.choice([bits - 1, self._rng.randrange(bits)])
        return self._rng.randrange(-half, half)

    def _text(self):
        return "".join(self._rng.choices('abc "\\\n\0é€😀', k=self._rng.choice([0, 1, 9, 70])))
