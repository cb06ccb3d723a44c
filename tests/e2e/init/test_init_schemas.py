"""`weir init` from Avro, Protobuf and JSON Schema: in files, in a registry, and on a topic."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import pytest
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from support import assert_rows, write_jsonl
from support.avro import container, datum, enum, logical, record
from support.protobuf import compile_protos, delimited
from testbed.registry import PASSWORD, TOKEN, USER, Registry

MOMENT = datetime(2026, 3, 1, 12, 0, 0, 250_000, tzinfo=UTC)
AVRO = record(
    "Order",
    id=("long", {"doc": 'The order\'s "number":\nunique, as in ${ID}'}),
    ID="int",
    token=logical("string", "uuid"),
    at=logical("long", "timestamp-millis"),
    day=logical("int", "date"),
    clock=logical("long", "time-micros"),
    price=logical("bytes", "decimal", precision=9, scale=2),
    state=enum("NEW", "PAID"),
    note=["null", "string"],
    counts={"type": "map", "values": "double"},
    lines={"type": "array", "items": record("Line", sku="string", blob="bytes")},
)
ORDER = {
    "id": 1,
    "ID": 2,
    "token": UUID(int=7),
    "at": MOMENT,
    "day": date(2026, 3, 1),
    "clock": time(1, 2, 3, 4),
    "price": Decimal("12.50"),
    "state": "PAID",
    "note": None,
    "counts": {"a": 0.5},
    "lines": [{"sku": "a", "blob": b"\xff"}],
}
ORDER_ROW = {("ID_2" if key == "ID" else key): value for key, value in ORDER.items()}

PROTOS = {
    "parts/line.proto": """
        syntax = "proto3"; package parts;
        message Line { string sku = 1; uint32 id = 2; }""",
    "order.proto": """
        syntax = "proto3"; package shop;
        import "google/protobuf/timestamp.proto";
        import "parts/line.proto";
        message Buyer { string name = 1; }
        message Order {
          // The order's
          // number.
          uint64 id = 1;
          google.protobuf.Timestamp at = 2; Buyer buyer = 3; repeated parts.Line lines = 4;
        }""",
    "two.proto": """
        syntax = "proto3"; package shop;
        message Ping { int32 n = 1; } message Pong { string s = 1; }""",
}
PROTO_ORDER = {"id": 2**64 - 1, "at": MOMENT, "buyer": {"name": "x"}}
PROTO_LINES = [{"sku": "a", "id": 2**32 - 1}]
PROTO_ROW = PROTO_ORDER | {"id": Decimal(2**64 - 1), "lines": PROTO_LINES}

JSON_SCHEMA = {
    "title": "Visit",
    "type": "object",
    "properties": {
        "user-id": {"type": "integer", "description": "Who came"},
        "at": {"type": "string", "format": "date-time"},
    },
    "required": ["user-id"],
}


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    return compile_protos(tmp_path_factory.mktemp("protos"), PROTOS)


@pytest.fixture
def order(protos):
    return protos["shop.Order"](**PROTO_ORDER, lines=PROTO_LINES)


@pytest.fixture
def avsc(tmp_path):
    (tmp_path / "order.avsc").write_text(json.dumps(AVRO, indent="\t"))
    return "order.avsc"


def on(topic):
    return ["--topic", topic.name, "--brokers", topic.kafka.bootstrap_servers]


def produce(topic, serializer, *values):
    context = SerializationContext(topic.name, MessageField.VALUE)
    topic.produce([serializer(value, context) for value in values])


def avro_serializer(registry, schema):
    return AvroSerializer(registry.client(), json.dumps(schema))


def docs(made):
    return {field.name: field.doc for field in made.table.load().schema().fields if field.doc}


@pytest.fixture(params=["topic", "subject"])
def registered(request, topic, registry):
    """Each way to a topic whose schema is in the registry."""
    brokers = ["--brokers", topic.kafka.bootstrap_servers, "--registry", registry.url]
    if request.param == "topic":
        return ["--topic", topic.name, *brokers]
    return ["--subject", f"{topic.name}-value", *brokers]


def test_registered_avro_gives_a_contract(init, registered, topic, registry):
    produce(topic, avro_serializer(registry, AVRO), ORDER)
    made = init(*registered)
    assert made.kind == "contract"
    assert_rows(made.landed(), [ORDER_ROW])
    assert docs(made) == {"id": AVRO["fields"][0]["doc"]}


def test_registered_protobuf(init, registered, topic, registry, order):
    produce(topic, ProtobufSerializer(type(order), registry.client()), order)
    made = init(*registered)
    assert made.kind == "pipeline"
    assert_rows(made.landed(), [PROTO_ROW])


def test_registered_json_schema(init, registered, topic, registry):
    serializer = JSONSerializer(json.dumps(JSON_SCHEMA), registry.client())
    produce(topic, serializer, {"user-id": 7, "at": MOMENT.isoformat()})
    made = init(*registered)
    assert_rows(made.landed(), [{"user_id": 7, "at": MOMENT}])
    assert docs(made) == {"user_id": "Who came"}


def test_framed_records_need_the_registry(weir, topic, registry):
    produce(topic, avro_serializer(registry, AVRO), ORDER)
    assert "--registry URL" in weir("init", *on(topic), expect=2).stderr


def test_every_version_on_the_topic_lands(init, topic, registry):
    produce(topic, avro_serializer(registry, record(n="int", old="string")), {"n": 1, "old": "a"})
    newer = record(n="long", new=("int", {"default": 0}))
    produce(topic, avro_serializer(registry, newer), {"n": 2**40, "new": 5})
    registry.register(f"{topic.name}-value", record(n="long", unsent="boolean"))
    made = init(*on(topic), "--registry", registry.url)
    empty = dict.fromkeys(["old", "new", "unsent"])
    assert_rows(made.landed(), [empty | {"n": 1, "old": "a"}, empty | {"n": 2**40, "new": 5}])
    assert made.table.load().schema().find_field("n").required


@pytest.mark.parametrize(
    ("flags", "rows"), [([], [{"s": "a"}, {"s": "a"}]), (["--message", "Ping"], [{"n": 1}])]
)
def test_one_message_of_a_mixed_topic_lands(init, topic, registry, protos, flags, rows):
    pong = protos["shop.Pong"](s="a")
    for message in [protos["shop.Ping"](n=1), pong, pong]:
        produce(topic, ProtobufSerializer(type(message), registry.client()), message)
    made = init(*on(topic), "--registry", registry.url, *flags)
    assert [warning["code"] for warning in made.outcome.warnings] == ["bad-record"]
    assert made.landed() == rows


def test_an_empty_topic_goes_by_its_subject(init, topic, registry):
    registry.register(f"{topic.name}-value", AVRO)
    made = init(*on(topic), "--registry", registry.url)
    produce(topic, avro_serializer(registry, AVRO), ORDER)
    assert_rows(made.landed(), [ORDER_ROW])


def test_plain_json_has_no_use_for_a_registry(init, topic, registry):
    topic.produce([{"id": 1}])
    made = init(*on(topic), "--registry", registry.url)
    assert [warning["code"] for warning in made.outcome.warnings] == ["no-effect"]
    assert registry.url not in made.text


@pytest.mark.parametrize(
    ("kind", "schema"),
    [
        ("AVRO", record(n="int")),
        ("PROTOBUF", 'syntax = "proto3"; message M { int32 n = 1; }'),
        ("JSON", {"type": "object", "properties": {"n": {"type": "integer"}}}),
    ],
)
def test_a_subject_with_no_brokers_runs_on_lines(init, registry, tmp_path, kind, schema):
    registry.register("a/b-value", schema, kind)
    write_jsonl(tmp_path / "records.jsonl", [{"n": 1}])
    assert init("--subject", "a/b-value", "--registry", registry.url).landed() == [{"n": 1}]


def test_an_unknown_subject_is_named(weir, registry):
    outcome = weir.json("init", "--subject", "none", "--registry", registry.url, expect=1)
    assert outcome.error_codes == ["unknown-subject"]


@pytest.mark.parametrize("auth", ["basic", "bearer"])
def test_a_registry_secret_is_never_written(init, topic, tmp_path, auth):
    with Registry(auth=auth, tls_folder=tmp_path) as registry:
        produce(topic, avro_serializer(registry, record(n="int")), {"n": 1})
        flags = [f"--property=registry.ca_file={registry.ca_file.relative_to(tmp_path)}"]
        if auth == "basic":
            env = {"REGISTRY_PASSWORD": PASSWORD}
            flags += ["--registry", registry.url.replace("://", f"://{USER}:{PASSWORD}@")]
        else:
            env = {"REGISTRY_TOKEN": TOKEN}
            flags += ["--registry", registry.url, f"--property=registry.token={TOKEN}"]
        made = init(*on(topic), *flags, out="sub/new.yaml", env=env)
        [(variable, secret)] = env.items()
        assert made.outcome.data["variables"] == [variable]
        assert secret not in made.text + made.outcome.stdout + made.outcome.stderr
        assert made.landed() == [{"n": 1}]


def test_an_avro_schema_alone_reads_containers(init, avsc, tmp_path):
    made = init(avsc)
    (tmp_path / "order").mkdir()
    (tmp_path / "order/1.avro").write_bytes(container(AVRO, [ORDER]))
    assert_rows(made.landed(), [ORDER_ROW])
    assert docs(made) == {"id": AVRO["fields"][0]["doc"]}


def test_an_avro_schema_with_a_topic_reads_bare_datums(init, avsc, topic):
    topic.produce([datum(AVRO, ORDER)])
    assert_rows(init(avsc, *on(topic)).landed(), [ORDER_ROW])


def test_an_avro_schema_with_a_registry_gives_a_contract(init, avsc, topic, registry):
    produce(topic, avro_serializer(registry, AVRO), ORDER)
    made = init(avsc, *on(topic), "--registry", registry.url)
    assert made.kind == "contract"
    assert_rows(made.landed(), [ORDER_ROW])


@pytest.mark.parametrize("name", ["orders.avro", "part-0000"])
def test_a_container_is_its_own_source(init, tmp_path, name):
    (tmp_path / name).write_bytes(container(AVRO, [ORDER]))
    assert_rows(init(name, out="sub/new.yaml").landed(), [ORDER_ROW])


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.avsc", '{\n"type": ]', "a.avsc:2"),
        ("a.avsc", json.dumps(record(n="integer")), "integer"),
        ("a.proto", 'syntax = "proto3";\nimport "lost.proto";', "a.proto:2"),
        ("a.proto", 'syntax = "proto3";', "0 messages"),
        ("a.proto", PROTOS["two.proto"], "--message: shop.Ping, shop.Pong"),
    ],
)
def test_a_bad_schema_is_explained(weir, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    assert words in weir("init", name, expect=1).stderr


def test_a_proto_alone_reads_delimited_files(init, tmp_path, order):
    compile_protos(tmp_path / "protos", PROTOS)
    made = init("protos/order.proto", "--explode", "lines", out="sub/new.yaml")
    (tmp_path / "sub/order").mkdir()
    (tmp_path / "sub/order/1.binpb").write_bytes(delimited([order]))
    parent = {key: PROTO_ROW[key] for key in PROTO_ORDER}
    assert_rows(made.landed(), [parent | {"sku": "a", "line_id": 2**32 - 1}])
    assert docs(made) == {"id": "The order's number."}


@pytest.mark.parametrize("framed", [False, True])
def test_a_proto_with_a_topic(init, protos, topic, registry, framed):
    pong = protos["shop.Pong"](s="a")
    flags = [protos.folder / "two.proto", "--message", "Pong", *on(topic)]
    if framed:
        produce(topic, ProtobufSerializer(type(pong), registry.client()), pong)
        flags += ["--registry", registry.url]
    else:
        topic.produce([pong.SerializeToString()])
    assert init(*flags).landed() == [{"s": "a"}]


def test_a_descriptor_set_runs_on_lines(init, weir, protos, tmp_path):
    (tmp_path / "all.desc").write_bytes(protos.descriptor_set.read_bytes())
    made = init("all.desc", "--message", "shop.Ping")
    weir("run", made.path, "--input", "-", stdin='{"n": 3}\n')
    assert made.table.rows() == [{"n": 3}]
