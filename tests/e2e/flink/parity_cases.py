"""Contracts for which weir and Flink must land the same rows."""

from dataclasses import replace
from decimal import Decimal

from parity import Case, Message, key

from support import Map, Required
from support.avro import logical, record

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

SCALARS = typed(
    "json-scalars",
    flag=("boolean", [True, False, None]),
    tiny=("tinyint", [-128, 127, "7", 7.0]),
    small=("smallint", [-32768, 32767]),
    medium=("int", [-(2**31), 2**31 - 1, "12", 7e2]),
    large=("long", [-(2**63), 2**63 - 1, "9007199254740993"]),
    single=("float", [0.1, 16777217, "NaN", "-Infinity", 3.4e38]),
    twice=("double", [0.1, -0.0, "Infinity", 5e-324, "1.5"]),
    price=("decimal(18,2)", [1.005, "-1.005", 12, "9999999999999999.99", 1e-07, "1.5e2"]),
    wide=("decimal(38,10)", ["1234567890123456789012345678.0123456789", 0.1]),
    text=("string", ["", "é\n\"'`😀", 1.5, True, " padded "]),
    short=("varchar(3)", ["é😀x", ""]),
    data=("binary", ["AP8=", ""]),
    few=("varbinary(2)", ["AP8="]),
    id=("uuid", [UUID]),
    day=("date", ["2026-03-01", "0001-01-01", "1969-12-31"]),
    clock=("time(3)", ["12:00:00.25", "23:59:59.9999", "00:00:00"]),
    seen=("timestamptz", STAMPS),
    local=("timestamp(3)", STAMPS),
)

AVRO_SCALARS = avro_typed(
    "avro-scalars",
    flag=("boolean", "boolean", [True, False]),
    tiny=("tinyint", "int", [-128, 127]),
    small=("smallint", "int", [-32768]),
    medium=("int", "int", [2**31 - 1]),
    large=("long", "long", [-(2**63)]),
    promoted=("long", "int", [7]),
    single=("float", "float", [0.5, float("inf")]),
    twice=("double", "double", [0.1, float("nan")]),
    price=(
        "decimal(9,2)",
        logical("bytes", "decimal", precision=9, scale=2),
        [Decimal("-9999999.99"), Decimal("0.10")],
    ),
    text=("string", "string", ["é😀", ""]),
    data=("binary", "bytes", [b"\x00\xff"]),
    id=("uuid", logical("string", "uuid"), [UUID.lower()]),
    day=("date", logical("int", "date"), [-1, 20513]),
    clock=("time(3)", logical("int", "time-millis"), [86_399_999, 0]),
    seen=("timestamptz", logical("long", "timestamp-micros"), [1772366400123456, -1, 0]),
    coarse=("timestamptz(3)", logical("long", "timestamp-millis"), [1772366400123, -1]),
    local=("timestamp(3)", logical("long", "local-timestamp-millis"), [1772366400123]),
)

LINE = {"sku": "string", "price": "decimal(10,2)", "at": "timestamptz(3)", "size": {"w": "int"}}
ORDERS = Case(
    "wide-mapping",
    {
        "id": "long!",
        "customer": {"id": "int", "address": {"city": "string", "zip": "string"}},
        "attributes": Map("string"),
        "lines": [LINE],
    },
    [
        Message(
            {
                "id": 1,
                "customer": {"id": 7, "address": {"city": "Oslo", "zip": "0150"}},
                "attributes": {"channel": "web"},
                "lines": [
                    {"sku": "a", "price": 1.005, "at": STAMPS[2], "size": {"w": 1}},
                    None,
                    None,
                    {"sku": "b"},
                ],
            },
            key='{"shop": 9007199254740993}',
            headers=[("trace", b"old"), ("trace", b"\xff"), ("none", None)],
        ),
        Message({"id": 2, "customer": {"id": 8}, "lines": [{}]}, partition=1),
        Message(None, key='{"shop": 1}'),
        {"id": 3, "lines": []},
        {"id": 4},
    ],
    rows=5,
    key=key("json", {"shop": "long"}),
    metadata=METADATA,
    explode="lines",
    mapped={
        "channel": "attributes['channel']",
        "place.zip": ("customer.address.zip", "int"),
        "place.town": "customer.address.city",
        "line": "item",
        "cents": ("item.price", "long"),
    },
    output={
        "id": "long!",
        "key_shop": "long",
        "customer": {"id": "long"},
        "channel": "string",
        "place": {"town": "string", "zip": "int"},
        "line": LINE,
        "cents": "long",
        **METADATA_COLUMNS,
    },
)

CUSTOMER = {"id": "long!", "name": "string", "born": "date", "balance": "decimal(24,2)"}
CHANGES = Case(
    "debezium-json",
    CUSTOMER,
    [
        change("r", after={"id": 1, "name": "a", "born": -365}),
        change("c", after={"id": 2, "name": "b"}),
        change("c", after={"id": 3, "born": "1990-05-01", "balance": "123456789012345678.91"}),
        change("u", {"id": 1, "name": "a"}, {"id": 1, "name": "z", "born": -365, "balance": 1.005}),
        change("d", {"id": 2}),
        None,
        change("d", {"id": 9}),
    ],
    rows=2,
    primary_key=("id",),
    settings={"envelope": "debezium"},
)

# Those that `make test` runs.
WIDE = [SCALARS, AVRO_SCALARS, ORDERS, CHANGES]

_AVRO_ROW = record("Value", id="long", name=["null", "string"])
_AVRO_LINE = record("Line", sku="string", at=logical("long", "timestamp-micros"))
_PAIR = {"id": "long!", "name": "string"}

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

MAPPINGS = [
    Case(
        "map-look-ups",
        {"m": Map({"at": "timestamptz", "inner": Map("decimal(4,1)")}), "plain": Map("int")},
        [
            {"m": {"a b": {"at": STAMPS[2], "inner": {"é": 1.25}}}, "plain": {"k": 1, "k ": 2}},
            {"m": {"a b": None}, "plain": {}},
            {},
        ],
        mapped={"at": "m['a b'].at", "deep": "m['a b'].inner['é']", "k": "plain['k']"},
        output={"at": "timestamptz", "deep": "decimal(4,1)", "k": "long", "plain": Map("int")},
    ),
    Case(
        "built-structs",
        {"id": "int!", "a": {"x": "int!", "y": "string", "b": {"z": "int!", "w": "int"}}},
        [{"id": 1, "a": {"x": 1, "y": "y", "b": {"z": 2}}}, {"id": 2, "a": {"x": 3}}, {"id": 3}],
        mapped={"mixed.id": "id", "mixed.x": "a.x", "whole": "a.b"},
        output={
            "a": {"b": {"z": "long!"}, "x": "long!"},
            "mixed": Required({"id": "int!", "x": "int"}),
            "whole": {"z": "int!", "w": "int"},
        },
    ),
    Case(
        "explode-scalars",
        {"id": "int", "stamps": ["timestamptz"]},
        [{"id": 1, "stamps": [STAMPS[2], None, STAMPS[2]]}, {"id": 2, "stamps": []}, {"id": 3}],
        explode="stamps",
        mapped={"at": "item"},
        output={"id": "int", "at": "timestamptz"},
    ),
    Case(
        "explode-required-structs",
        {"order": {"lines": [Required({"sku": "string!", "id": "uuid", "size": {"w": "int"}})]}},
        [{"order": {"lines": [{"sku": "a", "id": UUID, "size": {"w": 1}}, {"sku": "b"}]}}, {}],
        explode="order.lines",
        mapped={"sku": "item.sku", "id": ("item.id", "string"), "w": "item.size.w"},
        output={"sku": "string!", "id": "string", "w": "int"},
    ),
    Case(
        "explode-structs-of-one-field",
        {"lines": [Required({"only": {"x": "int"}})]},
        [{"lines": [{"only": {"x": 1}}, {}]}],
        rows=2,
        explode="lines",
        mapped={"x": "item.only.x", "line": "item"},
        output={"x": "int", "line": {"only": {"x": "int"}}},
    ),
    Case(
        "explode-arrays-in-a-map",
        {"grids": Map([["decimal(4,1)"]])},
        [{"grids": {"g": [[1.25, None], None, []]}}, {"grids": {}}],
        rows=3,
        explode="grids['g']",
        mapped={"row": "item"},
        output={"row": ["decimal(4,1)"]},
    ),
    Case(
        "explode-and-keep",
        {"maps": [Map("int")]},
        [{"maps": [{"a": 1}, None, {}]}],
        rows=3,
        explode="maps",
        mapped={"a": "item['a']"},
        output={"a": "int", "maps": [Map("int")]},
    ),
    Case(
        "explode-avro",
        {"lines": [{"sku": "string", "at": "timestamptz"}]},
        [{"lines": [{"sku": "a", "at": 1772366400123456}, None]}, {"lines": []}],
        avro=record(lines={"type": "array", "items": ["null", _AVRO_LINE]}),
        explode="lines",
        mapped={"sku": "item.sku", "at": "item.at"},
        output={"sku": "string", "at": "timestamptz"},
    ),
    Case(
        "names-that-clash",
        {
            "select": "int",
            "src": {"src": "int", "select": "int"},
            "elem": {"value": "int", "select": "int"},
            "value": [Required({"select": "int", "elem": "int", "value": "int"})],
        },
        [
            {
                "select": 1,
                "src": {"src": 2, "select": 3},
                "elem": {"value": 4, "select": 5},
                "value": [{"select": 6, "elem": 7, "value": 8}],
            }
        ],
        explode="value",
        mapped={"from": "item.select", "table": "item.elem", "key": "item.value", "row": "src.src"},
        output=dict.fromkeys(["select", "from", "table", "key", "row"], "int")
        | {"elem": {"value": "int", "select": "int"}},
    ),
    Case(
        "source-names",
        {"user_id": "int", "odd": {"inner": "int"}, "list": [{"x": "int"}], "position": "int"},
        [
            Message(
                {"user-id": 1, "a`b'c; é": {"in.ner": 2}, "list": [{"X": 3}], "at": 4},
                key='{"shop-id": 5}',
            )
        ],
        key=key("json", {"shop": "int"}),
        metadata={"at": "offset"},
        settings={
            "source_names": {
                "user_id": "user-id",
                "odd": "a`b'c; é",
                "odd.inner": "in.ner",
                "list.x": "X",
                "position": "at",
                "key_shop": "shop-id",
            }
        },
        output={
            "user_id": "int",
            "odd": {"inner": "int"},
            "list": [{"x": "int"}],
            "position": "int",
            "at": "long",
            "key_shop": "int",
        },
    ),
    Case(
        "event-time",
        {"id": "int", "at": "timestamptz(3)"},
        [{"id": index, "at": stamp} for index, stamp in enumerate([*STAMPS[:6], None])],
        event_time={"column": "at", "delaySeconds": 90_000},
    ),
    Case(
        "own-sql",
        {"id": "uuid", "at": "timestamptz(3)", "price": "decimal(5,2)"},
        [{"id": UUID, "at": STAMPS[2], "price": 1.005}, {"at": STAMPS[0]}],
        mapped={"id": ("id", "string")},
        output={"id": "string", "at": "timestamptz(3)", "price": "decimal(5,2)"},
        event_time={"column": "at", "delaySeconds": 5},
        sql="SELECT id, `at`, price FROM TABLE(TUMBLE(TABLE source_events, DESCRIPTOR(`at`), "
        "INTERVAL '1' HOUR)) -- a window needs the event time",
    ),
]

KEYS = [
    Case(
        "raw-text-key",
        {"id": "int"},
        [Message({"id": 1}, "é"), Message({"id": 2}, ""), {"id": 3}],
        key=key("raw", {"name": "string"}, prefix=None),
        output={"id": "int", "name": "string"},
    ),
    Case(
        "raw-binary-key",
        {"id": "int"},
        [Message({"id": 1}, b"\x00\xff"), {"id": 2}],
        key=key("raw", {"id": "binary"}),
        output={"id": "int", "key_id": "binary"},
    ),
    Case(
        "json-key",
        {"id": "int"},
        [
            Message({"id": 1}, '{"id": "a", "on": true, "sum": 12345678901234567.891, "x": 0.1}'),
            Message({"id": 2}, f'{{"at": "{STAMPS[2]}", "day": "2026-03-01", "id": null}}'),
            Message({"id": 3}, ""),
            Message({"id": 4}, "null"),
            {"id": 5},
        ],
        key=key(
            "json",
            _KEY := {
                "id": "string",
                "on": "boolean",
                "sum": "decimal(20,2)",
                "x": "double",
                "at": "timestamptz",
                "day": "date",
            },
        ),
        output={"id": "int"} | {f"key_{name}": kind for name, kind in _KEY.items()},
    ),
    Case(
        "nested-json-key",
        {"key_like": "int"},
        [Message({"key_like": 1}, '{"shop": {"id": 7}, "tags": ["a"]}')],
        key=key("json", {"shop": {"id": "int"}, "tags": ["string"]}, prefix=None),
        output={"key_like": "int", "shop": {"id": "int"}, "tags": ["string"]},
    ),
    Case(
        "avro-key",
        _PAIR,
        [
            Message({"id": 1, "name": "a"}, {"id": 7, "shop": "s"}),
            Message(None, {"id": 8, "shop": ""}),
        ],
        rows=1,
        avro=_AVRO_ROW,
        key_avro=record("Key", id="long", shop="string"),
        key=key("avro-confluent", {"id": "long", "shop": "string"}),
        metadata=METADATA,
        output=_PAIR | {"key_shop": "string"} | METADATA_COLUMNS,
    ),
    Case(
        "unread-avro-key",
        _PAIR,
        [Message({"id": 1}, {"id": 7}), {"id": 2}],
        key_avro=record("Key", id="long"),
        key=key("avro-confluent", {"id": "long"}),
    ),
    Case(
        "header-look-up",
        {"id": "int"},
        [Message({"id": 1}, headers={"trace": "é".encode()}), {"id": 2}],
        metadata={"headers": "headers", "at": "timestamp"},
        mapped={"trace": ("headers['trace']", "string"), "day": ("at", "date")},
        output={"id": "int", "trace": "string", "day": "date"},
    ),
]

UPSERTS = [
    Case(
        "upserts",
        {"id": "long!", "shop": "string!", "name": "string"},
        [{"id": n % 3, "shop": "ab"[n % 2], "name": str(n)} for n in range(14)],
        rows=6,
        primary_key=("id", "shop"),
    ),
    Case(
        "upserts-by-the-key",
        {"name": "string"},
        [Message({"name": name}, at) for at, name in [("1", "a"), ("2", "b"), ("1", "c")]],
        rows=2,
        key=key("raw", {"id": "string"}),
        mapped={"id": ("key_id", "long")},
        output=_PAIR,
        primary_key=("id",),
    ),
    Case(
        "debezium-avro",
        _PAIR,
        [
            change("c", after={"id": 1, "name": "a"}),
            change("c", after={"id": 2, "name": "b"}),
            change("u", {"id": 1, "name": "a"}, {"id": 1, "name": "z"}),
            change("d", {"id": 2, "name": None}),
            None,
        ],
        rows=1,
        avro=record("Envelope", before=["null", _AVRO_ROW], after=["null", "Value"], op="string"),
        metadata={"offset": "offset"},
        mapped={"code": ("id", "string")},
        output={"code": "string!", "name": "string", "offset": "long"},
        primary_key=("code",),
        settings={"envelope": "debezium"},
    ),
]

ALL = [*WIDE, *TYPES, *CASTS, *MAPPINGS, *KEYS, *UPSERTS]
