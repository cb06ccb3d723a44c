"""The cases of single types, and of casts between them."""

from dataclasses import replace

from parity import Case
from parity_notation import (
    NUMBERS,
    STAMPS,
    TIMESTAMPS,
    UUID,
    avro_typed,
    casts,
    typed,
)

from support import Map, Required
from support.avro import logical, record

TYPES = [
    typed(
        "timestamp-precisions",
        **{f"at{p}": (f"timestamp({p})", STAMPS) for p in (0, 1, 4, 6)},
        **{f"tz{p}": (f"timestamptz({p})", STAMPS[:7]) for p in (2, 3, 9)},
        whole=("time(0)", ["12:00:00.9"]),
        fine=("time", ["12:00:00.125"]),
    ),
    typed(
        "timestamp-units",
        {"timestamp_units": {"s": "seconds", "ms": "millis", "us": "micros", "ns": "nanos"}},
        s=("timestamptz", [1772366400, -1, 1.5, "1772366400", STAMPS[2]]),
        ms=("timestamp(0)", [1772366400999, -1]),
        us=("timestamptz", [1772366400123456, -1, 0]),
        ns=("timestamp(9)", [1772366400123456789, -1]),
    ),
    typed("json-values", value=("json", [None, 12, True])),
    Case(
        "json-objects",
        {"value": "json"},
        ['{"value":{"a":[1,"b",null]}}', '{"value":[]}'],
    ),
    typed(
        "collections",
        numbers=(["int"], [[1, None], []]),
        grid=([["decimal(5,2)"]], [[[1.005, None], None, []]]),
        flags=(Map("boolean"), [{"a": True, "b": None}, {}]),
        stamps=(["timestamptz(3)"], [["2026-03-01T12:00:00.123456Z", None]]),
        people=([{"name": "string", "days": ["date"]}], [[{"days": ["2026-03-01"]}, None]]),
        places=(Map({"x": "double", "tiny": "tinyint"}), [{"p": {"x": 1.5, "tiny": 1}, "q": None}]),
    ),
    typed(
        "nested-structs",
        a=(
            {"id": "varchar(36)", "b": {"at": "timestamptz", "c": {"price": "decimal(4,1)"}}},
            [{"id": UUID, "b": {"at": STAMPS[2], "c": {"price": 1.25}}}, {"b": {}}, {}],
        ),
    ),
    Case(
        "required-at-every-level",
        {
            "id": "int!",
            "point": Required({"x": "decimal(4,1)!", "tags": Required(["string!"])}),
            "maybe": {"y": "long!"},
            "counts": Required(Map("int!")),
        },
        [
            {"id": 1, "point": {"x": 1, "tags": ["a"]}, "maybe": {"y": 2}, "counts": {"k": 3}},
            {"id": 2, "point": {"x": 2, "tags": []}, "counts": {}},
        ],
    ),
    avro_typed(
        "avro-nested",
        point=({"x": "int", "at": "timestamptz"}, record("P", x="int"), [{"x": 1}]),
        lines=(
            [{"sku": "string"}],
            {"type": "array", "items": record("L", sku="string")},
            [[{"sku": "a"}], []],
        ),
        counts=(Map("long"), {"type": "map", "values": ["null", "long"]}, [{"a": 1, "b": None}]),
        stamps=(
            ["timestamptz(3)"],
            {"type": "array", "items": logical("long", "timestamp-millis")},
            [[1, -1]],
        ),
    ),
    avro_typed(
        "avro-units",
        {"timestamp_units": {"counted": "seconds", "told": "millis"}},
        counted=("timestamptz", "long", [1772366400, -1]),
        told=("timestamptz", logical("long", "timestamp-millis"), [1772366400123]),
        nanos=("timestamp(9)", logical("long", "local-timestamp-nanos"), [1772366400123456789, -1]),
        clock=("time", logical("long", "time-micros"), [43_200_250_000]),
    ),
]

CASTS = [
    casts(
        "casts-from-text",
        whole=("string", [" 7 ", "-7.0", "1e2"], NUMBERS),
        part=("string", ["2.675", "-0.005"], ["float", "double", "decimal(5,2)"]),
        flag=("string", ["YES", " t", "0", "False"], ["boolean"]),
        id=("string", [UUID], ["varchar(36)"]),
        any=("string", ['{"a": "é"}', "1"], ["json", "binary"]),
    ),
    casts(
        "casts-from-text-to-times",
        stamp=("string", [*STAMPS, " 2026-03-01 "], ["date", "timestamp(3)", "timestamptz"]),
        clock=("string", ["12:00:00.2567"], ["time(0)", "time(3)"]),
    ),
    casts(
        "casts-between-numbers",
        flag=("boolean", [True, False], NUMBERS),
        large=("long", [-128, 0, 127], [*NUMBERS, "boolean"]),
        single=("float", [2.675, -2.5, 0.5], NUMBERS),
        twice=("double", [2.675, -2.5, 126.5, 0.0, 1e-9], NUMBERS),
        exact=("decimal(20,4)", ["2.675", "-2.5", "0.4999"], [*NUMBERS, "decimal(10,6)"]),
    ),
    casts(
        "casts-to-text",
        flag=("boolean", [True, False], ["string"]),
        large=("long", [-(2**63)], ["string"]),
        single=("float", [0.1, 1e10], ["string"]),
        twice=("double", [1e10, 0.001, 1e-4, "NaN", -0.0], ["string"]),
        exact=("decimal(20,10)", [12.5, 1e-9, 0], ["string"]),
        data=("binary", ["w6k="], ["string", "binary"]),
        id=("uuid", [UUID], ["string"]),
        value=("json", [12], ["string", "json"]),
        day=("date", ["0001-02-03"], ["string"]),
        clock=("time(3)", ["12:00:00.25"], ["string"]),
        whole=("time(0)", ["12:00:00"], ["string"]),
        local=("timestamp(0)", STAMPS, ["string"]),
        seen=("timestamptz", STAMPS, ["string"]),
    ),
    casts(
        "casts-between-times",
        day=("date", ["2026-03-01", "1969-12-31"], ["timestamp", "timestamptz(3)", "date"]),
        clock=("time(3)", ["12:00:00.256"], ["timestamp", "timestamptz(1)", "time(1)"]),
        local=("timestamp", STAMPS, [*TIMESTAMPS, "date", "time(3)"]),
        seen=("timestamptz", STAMPS, ["timestamp(1)", "date", "time(0)"]),
    ),
    casts(
        "casts-of-counts",
        {"timestamp_units": {"s": "seconds", "ms": "millis", "us": "micros", "part": "seconds"}},
        s=("int", [1772366400, -1], ["timestamptz"]),
        ms=("long", [1772366400123, -1], TIMESTAMPS),
        us=("long", [1772366400123456, -1], TIMESTAMPS),
        part=("double", [1772366400.125, -0.5], ["timestamptz"]),
    ),
    replace(
        typed(
            "widening",
            tiny=("tinyint", [-128]),
            medium=("int", [2**31 - 1]),
            single=("float", [0.1]),
            price=("decimal(4,2)", [99.99]),
            clock=("time(0)", ["12:00:00.5"]),
            seen=("timestamptz(3)", STAMPS),
        ),
        output={
            "tiny": "smallint",
            "medium": "long",
            "single": "double",
            "price": "decimal(30,2)",
            "clock": "time(3)",
            "seen": "timestamptz",
        },
    ),
]
