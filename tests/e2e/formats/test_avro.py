"""Reading Avro that fastavro and Confluent's serializer wrote."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import SerializationContext

from support import Map, assert_rows, contract, pipeline, scale
from support.avro import (
    RandomSchemas,
    container,
    datum,
    enum,
    framed,
    logical,
    public_files,
    read_container,
    record,
    same_as_json,
)

CONFLUENT = {"confluentSchemaRegistry": True}


@pytest.fixture
def land(weir, tmp_path_factory):
    """Runs a topic, or files of these bytes. Gives the rows, and "field: reason" of the rest."""

    def run(source, fields=None, options=None, **settings):
        folder = tmp_path_factory.mktemp("avro")
        if isinstance(source, list):
            (folder / "in").mkdir()
            for number, data in enumerate(source):
                (folder / "in" / f"{number:03}").write_bytes(data)
            source = folder / "in"
        file = pipeline(
            fields,
            source,
            folder / "out",
            format={"avro": options or {}},
            sink_format={"parquet": {}},
            source_settings=settings,
            dead_letter=str(folder / "dead"),
        )
        # One thread keeps the order of the records.
        run.outcome = weir("run", file, "--until-end", "--threads", "1")
        tables = [pq.read_table(path) for path in (folder / "out").glob("*.parquet")]
        letters = [
            json.loads(line)
            for path in (folder / "dead").glob("*.jsonl")
            for line in path.read_text().splitlines()
        ]
        letters.sort(key=lambda letter: (letter["source"], letter["offset"]))
        return (
            [row for table in tables for row in table.to_pylist(maps_as_pydicts="strict")],
            [f"{letter['field'] or ''}: {letter['reason']}" for letter in letters],
        )

    return run


def assert_reasons(actual, expected):
    assert len(actual) == len(expected), actual
    for reason, start in zip(actual, expected, strict=True):
        assert reason.startswith(start)


def test_containers_of_each_codec(land):
    schema = record(id="long", note=["null", "string"])
    rows = [{"id": n, "note": f"note {n}" if n % 3 else None} for n in range(2000)]
    codecs = ["null", "deflate", "snappy", "zstandard"]
    files = [container(schema, rows, codec=codec, sync_interval=4000) for codec in codecs]
    assert_rows(land(files)[0], rows * 4)


def test_random_schemas(land, rng):
    for _ in range(scale(3, 100)):
        schema, make = RandomSchemas(rng).record(fields=30)
        file = container(schema, [make() for _ in range(40)])
        expected = read_container(file)
        assert_rows(land([file])[0], expected)
        rows, _ = land([file], options={"intoUnstructuredJson": True})
        for row, value in zip(rows, expected, strict=True):
            assert same_as_json(row["value"], value)


def test_public_files_as_json(land):
    files = public_files()
    assert len(files) == 36
    assert "recursive.avro" in files
    expected = [(name, value) for name, file in files.items() for value in read_container(file)]
    rows, bad = land(
        list(files.values()),
        options={"intoUnstructuredJson": True},
    )
    assert bad == []
    for row, (name, value) in zip(rows, expected, strict=True):
        assert same_as_json(row["value"], value), name


def test_public_files_as_columns(land):
    # One has no fields, and the other a field that becomes JSON.
    reshaped = {"no-fields.avro", "recursive.avro"}
    for name, file in public_files().items():
        values = read_container(file)
        if name not in reshaped:
            expected = [value if isinstance(value, dict) else {"value": value} for value in values]
            assert_rows(land([file])[0], expected)


def test_a_recursive_type_and_a_union_are_inferred(land):
    point = record("Point", x="int")
    schema = record("Node", next=["null", "Node"], any=["null", "long", "string", point])
    leaf = {"next": None, "any": {"x": 1}}
    rows, _ = land([container(schema, [{"next": leaf, "any": "s"}, leaf, leaf | {"any": None}])])
    assert json.loads(rows[0]["next"]) == leaf
    assert [row["any"] for row in rows] == [
        {"long": None, "string": "s", "Point": None},
        {"long": None, "string": None, "Point": {"x": 1}},
        None,
    ]


def test_known_faults(land, topic, registry):
    def message(schema, body):
        return framed(registry.register(f"s{len(registry.subjects)}", json.dumps(schema)), body)

    messages = [
        message(record(note=(["string", "null"], {"default": "x"})), b"\x02"),
        message(record(at=logical("long", "timestamp-millis")), b"\xd0\x0f"),
        message(record(kind=enum("A", "B")), b"\x02"),
        message(record(kind=enum("B", "A")), b"\x00"),
        message(record(qty="int"), b"\x02"),
        message(record(count=("int", {"aliases": ["qty"]})), b"\x04"),
    ]
    fields = {"note": "string", "at": "timestamp", "kind": "string", "qty": "int"}
    topic.produce(messages)
    rows, _ = land(topic, fields, CONFLUENT, registry=registry.settings())
    found = [{}, {"at": datetime(1970, 1, 1, 0, 0, 1)}, {"kind": "B"}, {"kind": "B"}]
    found += [{"qty": 1}, {"qty": 2}]
    assert_rows(rows, [dict.fromkeys(fields) | each for each in found])


OLD = record(
    "old.Before",
    dropped={"type": "array", "items": record("Gone", text="string")},
    small="int",
    ratio="float",
    whole="long",
    text="bytes",
    was="string",
    kind=enum("B", "Z", "A"),
    bare="int",
    either=["int", "null"],
    note=["null", "string"],
)
NEW = {"aliases": ["old.Before"]} | record(
    "After",
    kind=enum("A", "B", "OTHER", default="OTHER"),
    small="long",
    ratio="double",
    whole="double",
    text="string",
    now=("string", {"aliases": ["was"]}),
    bare=["null", "long"],
    either=["null", "double"],
    note=(["string", "null"], {"default": "x"}),
    number=("int", {"default": 7}),
    nothing=(["null", "string"], {"default": None}),
    inner=(record("Inner", a="long", b="string"), {"default": {"a": 1, "b": "é"}}),
    tags=({"type": "map", "values": {"type": "array", "items": "int"}}, {"default": {"k": [1]}}),
)


def test_reader_schema_resolves_as_fastavro_does(land):
    same = {"dropped": [{"text": "t"}], "small": -3, "ratio": 0.1, "whole": 2**40, "bare": 4}
    same |= {"text": "é".encode(), "was": "w"}
    old = [same | {"kind": kind, "either": 1, "note": None} for kind in "AZ"]
    file = container(OLD, [*old, same | {"kind": "B", "either": None, "note": "n"}])
    expected = read_container(file, NEW)
    options = {"readerSchema": json.dumps(NEW)}
    assert_rows(land([file], options=options)[0], expected)
    rows, _ = land([file], options=options | {"intoUnstructuredJson": True})
    assert [json.loads(row["value"]) for row in rows] == expected


def test_logical_types_resolve_by_the_writers_unit(land):
    price = logical("bytes", "decimal", precision=9, scale=2)
    writer = record(at=logical("long", "timestamp-millis"), day="int")
    reader = record(
        at=logical("long", "timestamp-micros"),
        day=logical("int", "date"),
        price=(price, {"default": "\u00ff\u0000"}),
    )
    file = container(writer, [{"at": 1500, "day": 1}])
    rows, _ = land([file], options={"readerSchema": json.dumps(reader)})
    at = datetime(1970, 1, 1, 0, 0, 1, 500_000, UTC)
    assert_rows(rows, [{"at": at, "day": date(1970, 1, 2), "price": Decimal("-2.56")}])


def test_what_does_not_resolve_is_a_bad_record(land):
    reader = record(id="int", kind=enum("A"))
    files = [
        container(record(id="long", kind=enum("A")), [{"id": 1, "kind": "A"}]),
        container(record(id="int"), [{"id": 2}]),
        container(record("Other", id="int", kind=enum("A")), [{"id": 3, "kind": "A"}]),
        container(record(id="int", kind=enum("B", "A")), [{"id": 4, "kind": k} for k in "BA"]),
    ]
    rows, bad = land(files, options={"readerSchema": json.dumps(reader)})
    assert rows == [{"id": 4, "kind": "A"}]
    assert bad == [
        "id: the writer's long does not resolve to readerSchema's int",
        ": the writer's record R lacks a field of readerSchema, and 'kind' has no default",
        ": the writer's record Other does not resolve to readerSchema's record R",
        "kind: readerSchema's enum E has neither this symbol nor a default",
    ]


def test_values_follow_the_rules_of_their_columns(land):
    fields = {"n": "int", "u": "UInt64", "price": "decimal(5,2)", "at": "timestamp", "s": "string"}
    fields |= {"items": [{"id": "long!"}], "tags": Map("int"), "any": "json", "renamed": "long"}
    money = logical("bytes", "decimal", precision=50, scale=3)
    items = {"type": "array", "items": record("Item", id=["null", "long"])}
    cases = [
        ("n", "long", 2**31 - 1, 2**31 - 1),
        ("n", "long", 2**31, "out of range for int"),
        ("n", "double", 7.0, 7),
        ("n", "double", 7.5, "not a whole number"),
        ("n", ["boolean", "string"], "12", 12),
        ("n", ["boolean", "string"], True, "expected int, found Avro's boolean"),
        ("u", "long", -1, "out of range"),
        ("price", money, Decimal("-1.005"), Decimal("-1.01")),
        ("price", money, Decimal("999.995"), "out of range for decimal(5,2)"),
        ("price", money, Decimal(10**44), "out of range for decimal(5,2)"),
        ("price", "double", 2.675, Decimal("2.68")),
        ("price", "int", 3, Decimal("3.00")),
        ("at", "long", -1, datetime(1969, 12, 31, 23, 59, 59)),
        ("at", "long", 2**62, "out of range"),
        ("at", logical("long", "timestamp-nanos"), 1999, datetime(1970, 1, 1, microsecond=1)),
        ("at", "string", "2026-03-01T01:00:00+01:00", datetime(2026, 3, 1)),
        ("s", "bytes", b"\xff", "not valid UTF-8"),
        ("tags", {"type": "map", "values": "long"}, {"a": 1}, {"a": 1}),
        ("items", items, [{"id": 1}, {"id": None}], "[1].id: required, but null"),
        ("items", "string", "x", "expected array<"),
    ]
    files = [container(record(**{name: kind}), [{name: value}]) for name, kind, value, _ in cases]
    files.append(container(record(any=money, key="long"), [{"any": Decimal("1.500"), "key": 1}]))
    settings = {"timestamp_units": {"at": "seconds"}, "source_names": {"renamed": "key"}}
    rows, bad = land(files, fields, **settings)
    good = [{name: result} for name, *_, result in cases if not isinstance(result, str)]
    good.append({"any": "1.500", "renamed": 1})
    assert_rows(rows, [dict.fromkeys(fields) | row for row in good])
    reasons = [f"{name}: {result}" for name, *_, result in cases if isinstance(result, str)]
    assert_reasons(bad, [reason.replace(": [", "[") for reason in reasons])
    assert "2 rounded values, 1 cut time" in land.outcome.stderr


def test_debezium_events_and_their_types(land):
    def named(kind, name, **more):
        return {"type": kind, "connect.name": name, **more}

    exact = record("V", scale="int", value="bytes")
    row = record(
        "Value",
        day=named("int", "io.debezium.time.Date"),
        clock=named("long", "io.debezium.time.MicroTime"),
        at=named("long", "io.debezium.time.MicroTimestamp"),
        zoned=named("string", "io.debezium.time.ZonedTimestamp"),
        connect=named("long", "org.apache.kafka.connect.data.Timestamp"),
        price=named("bytes", "org.apache.kafka.connect.data.Decimal")
        | {"connect.parameters": {"scale": "2"}},
        exact=exact | {"connect.name": "io.debezium.data.VariableScaleDecimal"},
    )
    value = {"day": -1, "clock": 1_000_001, "at": 1, "zoned": "2026-03-01T01:00:00+01:00"}
    value |= {"connect": 1000, "price": b"\x01\x00", "exact": {"scale": 3, "value": b"\xff"}}
    expected = {
        "day": date(1969, 12, 31),
        "clock": time(0, 0, 1, 1),
        "at": datetime(1970, 1, 1, microsecond=1),
        "zoned": datetime(2026, 3, 1, tzinfo=UTC),
        "connect": datetime(1970, 1, 1, 0, 0, 1, tzinfo=UTC),
        "price": Decimal("2.56"),
        "exact": "-0.001",
    }
    assert_rows(land([container(row, [value])])[0], [expected])


@pytest.mark.parametrize("given", [True, False])
def test_raw_datums(land, given):
    schema = record(id="long", note=["null", "string"])
    rows = [{"id": 1, "note": None}, {"id": -2, "note": "two"}]
    options = {"rawDatums": True} | ({"readerSchema": json.dumps(schema)} if given else {})
    fields = None if given else {"id": "long!", "note": "string"}
    assert_rows(land([b"".join(datum(schema, row) for row in rows)], fields, options)[0], rows)


def test_containers_as_messages(land, topic):
    schema = record(id="long")
    good = container(schema, [{"id": 1}, {"id": 2}], codec="snappy", sync_interval=1)
    late_fault = container(record(id=["long", "null"]), [{"id": 3}, {"id": None}])
    bzip2 = container(schema, [], codec="bzip2")
    topic.produce([good, good[:-1], late_fault, container(schema, []), bzip2, {"id": 4}, good])
    rows, bad = land(topic, {"id": "long!"})
    assert_rows(rows, [{"id": 1}, {"id": 2}] * 2)
    expected = [": not valid Avro: a block is cut off", "id: required, but null"]
    expected += [": not valid Avro: the Avro codec 'bzip2'", ": not valid Avro: it does not start"]
    assert_reasons(bad, expected)
    assert "looks like JSON" in bad[-1]


def serialize(registry, topic, schema, value, part="value"):
    serializer = AvroSerializer(registry.client(), json.dumps(schema))
    return serializer(value, SerializationContext(topic.name, part))


def test_versions_mixed_in_a_topic_are_inferred_from_the_newest(land, topic, registry):
    first = record(id="int")
    second = record(id="long", note=(["null", "string"], {"default": None}))
    versions = [(first, {"id": 1}), (second, {"id": 2**40, "note": "new"})]
    topic.produce([serialize(registry, topic, *version) for version in versions] * 50)
    rows, _ = land(topic, None, CONFLUENT, registry=registry.settings())
    assert_rows(rows, [{"id": 1, "note": None}, {"id": 2**40, "note": "new"}] * 50)


def test_references_and_bad_framing(land, topic, registry):
    registry.register("shop.Money", json.dumps(record("shop.Money", cents="long")))
    known = registry.register("o", record(total="shop.Money"), references=["shop.Money"])
    other = registry.register("j", '{"type": "object"}', kind="JSON")
    messages = [framed(known, body) for body in [b"\x0e", b"", b"\x0e\x00"]]
    topic.produce([*messages, framed(other, b"{}"), b"\x0e", *[framed(999, b"\x0e")] * 200])
    rows, bad = land(topic, {"total": {"cents": "long"}}, CONFLUENT, registry=registry.settings())
    assert rows == [{"total": {"cents": 7}}]
    expected = [
        ": not valid Avro: it is cut off",
        ": not valid Avro: the datum is followed by 1 more byte",
        f": the registry's schema {other} is for JSON, not Avro",
        ": not valid Avro: it does not start with a zero byte",
    ]
    assert_reasons(bad, expected + [": the registry has no schema with id 999"] * 200)
    assert sum("/ids/999" in str(request) for request in registry.requests) < 5


def test_a_registry_that_is_down_makes_no_bad_record(weir, topic, registry, local_table):
    schemas = [record(id="int"), record(id="long")]
    messages = [serialize(registry, topic, schema, {"id": n}) for n, schema in enumerate(schemas)]
    file = pipeline(
        {"id": "long"},
        topic,
        local_table,
        format={"avro": CONFLUENT},
        source_settings={"registry": registry.settings()},
    )
    topic.produce(messages[:1])
    run = weir.start("run", file, "--bad-data", "drop", "--commit-interval", "100ms")
    run.until(lambda: local_table.exists() and local_table.count() == 1)
    with registry.stopped():
        topic.produce(messages[1:])
        run.until_logged("cannot reach")
    run.until(lambda: local_table.count() == 2)
    run.stop()


@pytest.mark.parametrize(
    ("key_schema", "key"),
    [(record("Key", region="string"), {"region": "eu"}), ("string", "eu"), ("bytes", b"eu")],
)
def test_fluid_value_and_key(weir, topic, registry, local_table, key_schema, key):
    value = serialize(
        registry, topic, record(id="long", skipped="string"), {"id": 7, "skipped": ""}
    )
    topic.produce([value], key=serialize(registry, topic, key_schema, key, "key"))
    file = contract(
        {"id": "long!"},
        local_table,
        topic=topic,
        key={"format": "avro-confluent", "schema": [{"name": "region", "type": "string"}]},
        output={"id": "long!", "region": "string"},
        settings={"registry": registry.settings()},
    )
    file["build"]["properties"]["stream"]["format"] = "avro-confluent"
    weir("run", file, "--until-end")
    assert local_table.rows() == [{"id": 7, "region": "eu"}]


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        ('{"type": "nope"}', "does not define the type 'nope'"),
        (json.dumps(record(other="int")), "field 'id': required, but missing"),
        (json.dumps(record(id="boolean")), "field 'id': expected long, found Avro's boolean"),
    ],
)
def test_a_wrong_reader_schema_stops_the_run(weir, tmp_path, reader, text):
    (tmp_path / "in.avro").write_bytes(container(record(id="long"), [{"id": 1}]))
    file = pipeline({"id": "long!"}, "in.avro", format={"avro": {"readerSchema": reader}})
    assert text in weir("run", file, "--bad-data", "drop", expect=1).stderr
