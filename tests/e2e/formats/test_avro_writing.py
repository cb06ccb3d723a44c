"""Writing Avro that fastavro and Confluent's deserializer read."""

import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import pytest
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import SerializationContext

from support import Map, assert_rows, pipeline, scale, write_jsonl
from support.avro import RandomSchemas, container, enum, framed, logical, read_container, record


@pytest.fixture
def write(weir, tmp_path):
    """Runs JSON records into Avro, by default the file out.avro."""

    def run(fields, records, options=None, sink="out.avro", *args, expect=0, **settings):
        source = write_jsonl(tmp_path / "in.jsonl", records)
        sink_format = {"avro": options or {}}
        file = pipeline(fields, source, sink, sink_format=sink_format, sink_settings=settings)
        return weir("run", file, *args, expect=expect)

    return run


def test_the_derived_schema(write, tmp_path):
    fields = {"id": "long!", "a.b": "UInt32", "1st": "UInt64!", "at": "timestamptz(3)!"}
    fields |= {"local": "timestamp!", "day": "date!", "price": "decimal(9,2)!", "blob": "binary!"}
    fields |= {"items": [{"sku": "string!"}], "tags": Map("double"), "any": "json"}
    row = {"id": -1, "a.b": 2**32 - 1, "1st": 2**64 - 1, "at": "1969-12-31T23:59:59.999Z"}
    row |= {"local": "2026-03-01T00:00:00.000001", "day": "0001-01-01", "price": -1.28}
    row |= {"blob": "AP8=", "items": [{"sku": "é"}, None], "tags": {"k": 0.5}, "any": [1]}
    write(fields, [row])
    reader = fastavro.reader(io.BytesIO((tmp_path / "out.avro").read_bytes()))
    expected = {
        "id": -1,
        "a__b": 2**32 - 1,
        "_1st": Decimal(2**64 - 1),
        "at": datetime(1969, 12, 31, 23, 59, 59, 999_000, UTC),
        "local": datetime(2026, 3, 1, microsecond=1),
        "day": date(1, 1, 1),
        "price": Decimal("-1.28"),
        "blob": b"\0\xff",
        "items": [{"sku": "é"}, None],
        "tags": {"k": 0.5},
        "any": "[1]",
    }
    assert_rows(list(reader), [expected])
    assert json.loads(reader.metadata["avro.schema"])["fields"][:2] == [
        {"name": "id", "type": "long"},
        {"name": "a__b", "type": ["null", "long"], "default": None},
    ]


@pytest.mark.parametrize("way", ["derived", "given", "unstructured"])
def test_random_schemas_pass_through(weir, tmp_path, rng, way):
    for _ in range(scale(2, 50)):
        schema, make = RandomSchemas(rng).record(fields=30)
        original = container(schema, [make() for _ in range(40)])
        (tmp_path / "in.avro").write_bytes(original)
        both = {"intoUnstructuredJson": way == "unstructured"}
        given = {} if way == "derived" else {"readerSchema": json.dumps(schema)}
        formats = {"format": {"avro": both}, "sink_format": {"avro": both | given}}
        weir("run", pipeline(None, "in.avro", "out.avro", **formats))
        assert_rows(read_container((tmp_path / "out.avro").read_bytes()), read_container(original))


@pytest.mark.parametrize("unstructured", [False, True])
def test_unions_and_recursion_pass_through(weir, tmp_path, unstructured):
    branches = ["null", "double", "long", "bytes", "string", record("A", a="int")]
    schema = record("Node", any=[*branches, record("B", b="int")], next=["null", "Node"])
    leaves = [{"any": value, "next": None} for value in [None, 0.5, "abcd", {"a": 1}, {"b": 2}]]
    rows = [*leaves, {"any": ("long", 2**60 + 1), "next": leaves[4]}]
    (tmp_path / "in.avro").write_bytes(original := container(schema, rows))
    both = {"intoUnstructuredJson": unstructured}
    sink_format = {"avro": both | {"readerSchema": json.dumps(schema)}}
    weir(
        "run", pipeline(None, "in.avro", "out.avro", format={"avro": both}, sink_format=sink_format)
    )
    assert_rows(read_container((tmp_path / "out.avro").read_bytes()), read_container(original))


GIVEN = record(
    source=("string", {"default": "weir"}),
    kind=enum("A", "B"),
    id="int",
    price=["null", logical("bytes", "decimal", precision=4, scale=1)],
    note=["null", "string"],
)
FIELDS = {"id": "long!", "kind": "string!", "price": "decimal(9,2)"}
WRITTEN = {"source": "weir", "kind": "B", "id": 1, "price": Decimal("1.3"), "note": None}


def test_a_given_schema_narrows_the_columns(write, tmp_path):
    good = {"id": 1, "kind": "B", "price": 1.25}
    records = [good | {"id": 2**31}, good, good | {"price": 1000}]
    write(FIELDS, records, {"readerSchema": json.dumps(GIVEN)}, "out.avro", "--bad-data", "drop")
    assert_rows(read_container((tmp_path / "out.avro").read_bytes()), [WRITTEN])


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        (FIELDS | {"extra": "int"}, "Avro's record R has no field for 'extra'"),
        (FIELDS | {"id": "long"}, "field 'id' may be null, and Avro's int may not"),
        (FIELDS | {"price": "date"}, "field 'price' is date, which does not fit"),
        ({"id": "long!"}, "'kind' has no default"),
        (FIELDS, "cannot write field 'kind': 'C' does not fit Avro's enum E"),
    ],
)
def test_what_a_given_schema_cannot_hold(write, tmp_path, fields, text):
    options = {"readerSchema": json.dumps(GIVEN)}
    assert text in write(fields, [{"id": 1, "kind": "C"}], options, expect=1).stderr
    assert not (tmp_path / "out.avro").exists()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ({"id": 1, "kind": "A", "extra": 1}, "Avro's record R has no field 'extra'"),
        ({"id": 1, "kind": "A", "price": 1.25}, "at 'price', 1.25 does not fit"),
        ({"kind": "A"}, "at 'id', it is missing"),
    ],
)
def test_json_is_not_changed_to_fit(write, value, text):
    options = {"readerSchema": json.dumps(GIVEN), "intoUnstructuredJson": True}
    assert text in write({"value": "json!"}, [{"value": value}], options, expect=1).stderr


def test_a_time_before_the_year_1_is_written_as_given(write, tmp_path):
    schema = record(at=logical("long", "timestamp-millis"))
    options = {"readerSchema": json.dumps(schema), "intoUnstructuredJson": True}
    write({"value": "json!"}, [{"value": {"at": "0000-12-31T00:00:00Z"}}], options)
    [block] = fastavro.block_reader(io.BytesIO((tmp_path / "out.avro").read_bytes()))
    year_1 = datetime(1, 1, 1, tzinfo=UTC).timestamp()
    assert fastavro.schemaless_reader(block.bytes_, "long") == (year_1 - 86_400) * 1000


def test_messages_are_containers_or_bare_datums(write, new_topic):
    rows = [{"id": 1, "note": "a"}, {"id": 2, "note": None}]
    fields = {"id": "long!", "note": "string"}
    write(fields, rows, {}, containers := new_topic())
    assert [read_container(each.value()) for each in containers.messages()] == [[r] for r in rows]
    write(fields, rows, {"rawDatums": True}, bare := new_topic())
    schema = record(id="long", note=["null", "string"])
    read = [fastavro.schemaless_reader(io.BytesIO(m.value()), schema) for m in bare.messages()]
    assert read == rows


def deserialize(registry, topic, data, part="value"):
    return AvroDeserializer(registry.client())(data, SerializationContext(topic.name, part))


def test_the_schemas_of_value_and_key_are_registered(write, topic, registry):
    row = {"id": 1, "tags": ["a"]}
    key = {"format": "avro-confluent", "columns": ["id"]}
    sink = {"kafka": {"bootstrap_servers": topic.kafka.bootstrap_servers, "topic": topic.name}}
    sink["kafka"]["key"] = key
    options = {"confluentSchemaRegistry": True}
    write({"id": "long!", "tags": ["string"]}, [row], options, sink, registry=registry.settings())
    [message] = topic.messages()
    assert set(registry.subjects) == {f"{topic.name}-value", f"{topic.name}-key"}
    assert deserialize(registry, topic, message.value()) == row
    assert deserialize(registry, topic, message.key(), "key") == {"id": 1}


def test_a_datum_of_nothing_but_bytes(write, topic, registry):
    options = {"confluentSchemaRegistry": True, "readerSchema": '"bytes"'}
    write({"value": "binary!"}, [{"value": "AP8="}], options, topic, registry=registry.settings())
    assert deserialize(registry, topic, topic.messages()[0].value()) == b"\0\xff"


def test_schema_id(write, topic, registry):
    schema_id = registry.register(f"{topic.name}-value", json.dumps(GIVEN))
    arguments = {"fields": FIELDS, "records": [{"id": 1, "kind": "B", "price": 1.25}]}
    arguments |= {"sink": topic, "registry": registry.settings()}
    options = {"confluentSchemaRegistry": True, "schemaId": 999}
    assert "no schema with id 999" in write(options=options, expect=1, **arguments).stderr
    write(options=options | {"schemaId": schema_id}, **arguments)
    [message] = topic.messages()
    assert message.value().startswith(framed(schema_id, b""))
    assert deserialize(registry, topic, message.value()) == WRITTEN


def test_change_events_as_bare_datums(weir, tmp_path):
    row = record("Value", id="long")
    schema = record(before=["null", row], after=["null", "Value"], op="string")
    events = [
        {"before": None, "after": {"id": 1}, "op": "c"},
        {"before": {"id": 1}, "after": None, "op": "d"},
    ]
    with (tmp_path / "in.bin").open("wb") as out:
        for event in events:
            fastavro.schemaless_writer(out, schema, event)
    envelope = {"envelope": "debezium"}
    file = pipeline(
        {"id": "long!"},
        "in.bin",
        "out.avro",
        format={"avro": {"rawDatums": True}},
        sink_format={"avro": {"readerSchema": json.dumps(schema)}},
        primary_keys=["id"],
        source_settings=envelope,
        sink_settings=envelope,
    )
    weir("run", file)
    assert read_container((tmp_path / "out.avro").read_bytes()) == events
