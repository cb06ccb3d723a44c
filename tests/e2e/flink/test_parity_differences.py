"""Each difference of docs/flink-differences.md, on a real cluster."""

from dataclasses import replace
from datetime import UTC, datetime, time
from decimal import Decimal

import pytest
from parity import Case, Engines, Message, key
from parity_notation import UUID, avro_typed, casts, change, typed

from support import Required, assert_rows, scale
from support.avro import enum, logical, record

DEBEZIUM = {"primary_key": ("id",), "settings": {"envelope": "debezium"}}
PAIR = {"id": "long!", "name": "string"}


@pytest.fixture
def engines(weir, flink, registry, topic, rest_table):
    return Engines(weir, flink, registry, topic, rest_table)


def name_of(each):
    return each.name if isinstance(each, Case) else ""


def values(rows):
    """Without the nulls, and the rows that have nothing else."""
    rows = [{name: value for name, value in row.items() if value is not None} for row in rows]
    return [row for row in rows if row]


# Each is a case, weir's rows, and Flink's.
OTHER_ROWS = [
    (
        Case(
            "json",
            {"any": "json", "clock": "time", "clocks": ["time(3)"], "twice": "int"},
            [
                '{"any": "text"}',
                '{"any": {"a": 1.50}}',
                '{"clock": "12:00:00.123456"}',
                '{"clocks": ["12:00:00.5"]}',
                '{"twice": 1, "twice": 2, "twice": 3, "twice": 4, "twice": 5}',
            ],
        ),
        [
            {"any": '"text"'},
            {"any": '{"a": 1.50}'},
            {"clock": time(12, 0, 0, 123456)},
            {"clocks": [time(12, 0, 0, 500000)]},
            {"twice": 5},
        ],
        [
            {"any": "text"},
            {"any": '{"a":1.5}'},
            {"clock": time(12, 0, 0, 123000)},
            {"clocks": [time(12)]},
            {"twice": 4},
        ],
    ),
    (
        Case(
            "avro",
            {"at": "timestamptz", "price": "decimal(9,2)", "old": "int"},
            [{"at": 1_000, "price": Decimal("1.500"), "new": 1}],
            avro=record(
                at=logical("long", "timestamp-millis"),
                price=logical("bytes", "decimal", precision=9, scale=3),
                new=("int", {"aliases": ["old"]}),
            ),
        ),
        [{"at": datetime(1970, 1, 1, 0, 0, 1, tzinfo=UTC), "price": Decimal("1.50"), "old": 1}],
        [{"at": datetime(1970, 1, 1, 0, 0, 0, 1000, tzinfo=UTC), "price": Decimal("15.00")}],
    ),
    (
        Case(
            "no-avro-key",
            {"id": "int"},
            [Message({"id": 1}, {"shop": 7}), {"id": 2}],
            key_avro=record("Key", shop="int"),
            key=key("avro-confluent", {"shop": "int"}),
            output={"id": "int", "key_shop": "int"},
        ),
        [{"id": 1, "key_shop": 7}, {"id": 2}],
        [{"id": 1, "key_shop": 7}],
    ),
    (
        Case(
            "tombstone",
            PAIR,
            [Message({"id": 1}, "1"), Message({"id": 2}, "2"), Message(None, "1")],
            key=key("raw", {"id": "string"}),
            primary_key=("id",),
        ),
        [{"id": 2}],
        [{"id": 1}, {"id": 2}],
    ),
    (
        Case(
            "debezium",
            PAIR,
            [
                change("c", after={"id": 1}),
                change("u", {"id": 1}, {"id": 2}),
                '{"op": "c", "after": {"id": 3, "name": 1.50}}',
            ],
            **DEBEZIUM,
        ),
        [{"id": 2}, {"id": 3, "name": "1.50"}],
        [{"id": 1}, {"id": 2}, {"id": 3, "name": "1.5"}],
    ),
]

# Each is a case whose records are all bad, and the rows that Flink makes of them.
LET_THROUGH = [
    (
        Case(
            "json",
            {
                "must": "int!",
                "whole": "int",
                "flag": "boolean",
                "real": "double",
                "text": "string",
                "at": "timestamp",
                "tiny": ["tinyint"],
                "short": ["varchar(1)"],
            },
            [
                {"whole": 1},
                {"must": 0, "whole": 7.5},
                {"must": 0, "flag": "yes"},
                '{"must": 0, "real": 1e999}',
                {"must": 0, "text": {"a": 1}},
                {"must": 0, "at": "2026-02-30T00:00:00"},
                {"must": 0, "at": "2026-03-01"},
                {"must": 0, "tiny": [300]},
                {"must": 0, "short": ["ab"]},
                [{"must": 0, "whole": 2}, {"must": 0, "whole": 3}],
            ],
            output={
                "whole": "int",
                "flag": "boolean",
                "real": "double",
                "text": "string",
                "at": "timestamp",
                "tiny": ["tinyint"],
                "short": ["varchar(1)"],
            },
        ),
        [
            *({"whole": number} for number in (1, 7, 2, 3)),
            {"flag": True},
            {"real": float("inf")},
            {"text": '{"a":1}'},
            {"at": datetime(2026, 2, 28)},
            {"at": datetime(2026, 3, 1)},
            {"tiny": [300]},
            {"short": ["ab"]},
        ],
    ),
    (
        Case(
            "null-element",
            {"lines": [Required({"x": "int", "y": "int"})]},
            [{"lines": [None, {"x": 1}]}],
            explode="lines",
            mapped={"x": "item.x"},
            output={"x": "int"},
        ),
        [{"x": 1}],
    ),
    (
        Case(
            "debezium",
            PAIR | {"prices": ["decimal(2,1)"]},
            [
                change("c", after={"id": 1, "name": "__debezium_unavailable_value"}),
                change("c", after={"id": 2, "prices": [100]}),
            ],
            **DEBEZIUM,
        ),
        [{"id": 1, "name": "__debezium_unavailable_value"}, {"id": 2, "prices": [None]}],
    ),
]

# Each is a case that weir lands, and a part of the cause for which the job fails.
ONLY_FLINK_FAILS = [
    (typed("base64", data=("binary", ["_w"])), "data"),
    (typed("quoted-whole-number", whole=("int", ["7.0"])), "whole"),
    (typed("lower-case-timestamp", at=("timestamptz", ["2026-03-01t12:00:00z"])), "be parsed"),
    (typed("enclosed-offset", stamps=(["timestamptz"], [["2026-03-01T12:00:00+01:00"]])), "stamps"),
    (avro_typed("avro-enum", color=("string", enum("RED"), ["RED"])), "Found E"),
    (
        avro_typed(
            "avro-fixed", data=("binary", {"type": "fixed", "name": "F", "size": 1}, [b"a"])
        ),
        "Found F",
    ),
    (avro_typed("avro-narrowing", whole=("int", "long", [1])), "Found long"),
    (
        Case(
            "avro-scalar-key",
            {"id": "int"},
            [Message({"id": 1}, "a")],
            key_avro={"type": "string"},
            key=key("avro-confluent", {"shop": "string"}),
            output={"key_shop": "string"},
        ),
        "Found string",
    ),
    (Case("no-before", PAIR, [change("u", after={"id": 1})], **DEBEZIUM), "REPLICA IDENTITY"),
    (
        Case(
            "bare-delete",
            {"id": "long!", "name": "string!"},
            [change("c", after={"id": 1, "name": "a"}), change("d", {"id": 2})],
            **DEBEZIUM,
        ),
        "NOT NULL",
    ),
    (
        Case(
            "wrapper", PAIR, [{"schema": None, "payload": change("c", after={"id": 1})}], **DEBEZIUM
        ),
        "NullPointerException",
    ),
]

# Flink's formats and bare casts would change each of these in silence.
BOTH_FAIL = [
    (casts("narrowing", large=("long", [2**31], ["int"])), "large is out of range: 2147483648"),
    (typed("decimal", price=("decimal(4,2)", [100])), "Overflow"),
    (typed("enclosed-decimal", prices=(["decimal(4,2)"], [[100]])), "Overflow"),
    (typed("boolean", flag=("boolean", ["maybe"])), "maybe"),
    (typed("length", short=("varchar(2)", ["abc"])), "short is too long: abc"),
    (typed("uuid", id=("uuid", [UUID[:-1]])), "id is not a UUID"),
    (
        typed("years", {"timestamp_units": {"at": "seconds"}}, at=("timestamp", [10**12])),
        "at is beyond the years",
    ),
    (avro_typed("avro-tinyint", tiny=("tinyint", "int", [128])), "tiny is out of range: 128"),
    (
        avro_typed(
            "avro-decimal",
            price=(
                "decimal(4,2)",
                logical("bytes", "decimal", precision=9, scale=2),
                [Decimal(100)],
            ),
        ),
        "price is out of range: 100.00",
    ),
    (casts("fraction", text=("string", ["7.5"], ["int"])), "text is not a whole number: 7.5"),
    (casts("not-a-number", real=("double", ["NaN"], ["long"])), "NumberFormatException"),
    (casts("float", real=("double", [1e300], ["float"])), "real is out of range"),
    (casts("not-json", text=("string", ["{"], ["json"])), "text is not JSON"),
    (Case("required", PAIR, [{"name": "a"}]), "NOT NULL"),
    (Case("required-field", {"point": {"x": "int!"}}, [{"point": {}}]), "NullPointerException"),
    (Case("required-element", {"xs": ["int!"]}, [{"xs": [None]}]), "NullPointerException"),
    (
        Case(
            "json-key",
            {"id": "int"},
            [Message({"id": 1}, "{")],
            key=key("json", {"id": "int"}),
            output={"key_id": "int"},
        ),
        "the key is not a JSON object",
    ),
]

# Each is a case, the job's outcome natively, and the cause on Flink.
FAILURES = [(case, 1, cause) for case, cause in BOTH_FAIL]
FAILURES += [(case, 0, cause) for case, cause in ONLY_FLINK_FAILS]
# Each is a case, whether weir drops all its records as bad, weir's rows, and Flink's.
LANDINGS = [(case, False, native, other) for case, native, other in OTHER_ROWS]
LANDINGS += [(replace(case, name=f"bad-{case.name}"), True, [], rows) for case, rows in LET_THROUGH]


@pytest.mark.parametrize(
    ("case", "is_bad", "native", "on_flink"), scale(LANDINGS[:1], LANDINGS), ids=name_of
)
def test_flink_lands_other_rows(engines, java, case, is_bad, native, on_flink):
    engines.produce(case)

    dropping = replace(case, settings=case.settings | {"bad_data": "drop"})
    engines.run_natively(dropping if is_bad else case)
    engines.run_on_flink(case)

    read = java.rows if case.primary_key else lambda table: table.rows()
    assert_rows(values(read(engines.native_table)), native)
    assert_rows(values(read(engines.flink_table)), on_flink)


@pytest.mark.parametrize(
    ("case", "native_code", "cause"), scale(FAILURES[:1], FAILURES), ids=name_of
)
def test_the_job_fails(engines, case, native_code, cause):
    engines.produce(case)

    engines.run_natively(case, expect=native_code)
    outcome = engines.run_on_flink(case, expect=None)

    assert outcome.code != 0
    assert cause in outcome.errors[0]["message"]
    assert engines.flink_table.rows() == []
