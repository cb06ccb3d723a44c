"""Contracts for which weir and Flink must land the same rows."""

from decimal import Decimal

from parity import Case, Message, key
from parity_notation import METADATA, METADATA_COLUMNS, STAMPS, UUID, avro_typed, change, typed
from parity_values import CASTS, TYPES

from support import Map, Required
from support.avro import logical, record

_AVRO_ROW = record("Value", id="long", name=["null", "string"])
_AVRO_LINE = record("Line", sku="string", at=logical("long", "timestamp-micros"))
_PAIR = {"id": "long!", "name": "string"}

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
