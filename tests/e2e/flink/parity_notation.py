"""Short ways to write the cases that both engines land, and values that several use."""

from dataclasses import replace

from parity import Case

from support import Map, Required
from support.avro import record

UUID = "123E4567-e89b-12d3-a456-426614174000"
STAMPS = [
    "2026-03-01T12:00:00Z",
    "2026-03-01 12:00:00.25",
    "2026-03-01T00:10:00.123456789+05:30",
    "2026-12-31T23:59:59.999999-00:30",
    "2026-03-01T12:00:00.000001+0530",
    "2026-03-01 12:00:00-08",
    "1969-12-31T23:59:59.987654Z",
    "1500-02-28T01:02:03.5Z",
    "9999-12-31T23:59:59.999999Z",
]
METADATA = {
    "topic": "topic",
    "partition": "partition",
    "offset": "offset",
    "timestamp": "timestamp",
    "timestamp_type": "timestamp-type",
    "headers": "headers",
    "epoch": "leader-epoch",
}
METADATA_COLUMNS = {
    "topic": "string!",
    "partition": "int!",
    "offset": "long!",
    "timestamp": "timestamptz(3)!",
    "timestamp_type": "string!",
    "headers": Required(Map("binary")),
    "epoch": "int",
}


def by_column(**values):
    """Records that hold each column's values in turn, and then one that holds none."""
    count = max(map(len, values.values()))
    return [
        {name: each[index] for name, each in values.items() if index < len(each)}
        for index in range(count + 1)
    ]


def typed(name, settings=None, **columns):
    """Each column is its type and its values."""
    fields = {column: kind for column, (kind, _) in columns.items()}
    records = by_column(**{column: values for column, (_, values) in columns.items()})
    # Flink cannot write a UUID.
    mapped = {column: (column, "string") for column, kind in fields.items() if kind == "uuid"}
    output = fields | dict.fromkeys(mapped, "string")
    return Case(name, fields, records, output=output, mapped=mapped, settings=settings or {})


def casts(name, settings=None, **columns):
    """Each column is its type, its values, and the types that it is cast to."""
    case = typed(name, settings, **{column: each[:2] for column, each in columns.items()})
    mapped = {
        f"{column}_{index}": (column, target)
        for column, (_, _, targets) in columns.items()
        for index, target in enumerate(targets)
    }
    return replace(case, mapped=mapped, output={name: to for name, (_, to) in mapped.items()})


def avro_typed(name, settings=None, **columns):
    """Each column is its type, the writer's type, and its values."""
    case = typed(name, settings, **{column: (a, c) for column, (a, _, c) in columns.items()})
    optional = {column: (["null", each[1]], {"default": None}) for column, each in columns.items()}
    return replace(case, avro=record(**optional))


def change(op, before=None, after=None):
    return {"op": op, "before": before, "after": after}


INTEGERS = ["tinyint", "smallint", "int", "long"]
NUMBERS = [*INTEGERS, "float", "double", "decimal(12,2)"]
TIMESTAMPS = ["timestamp(0)", "timestamp(3)", "timestamptz(4)", "timestamptz"]
