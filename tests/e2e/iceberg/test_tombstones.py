"""A keyed topic into a keyed table: the rules of docs/kafka.md on tombstones."""

import json

import pytest
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pool, message_factory

from support import assert_rows, columns, contract, pipeline, write_jsonl
from testbed.proto_text import compile_proto

FIELDS = {"id": "long!", "v": "string!"}
AVRO_KEY = {"type": "record", "name": "Key", "fields": [{"name": "id", "type": "long"}]}
PROTO_KEY = 'syntax = "proto3"; message Key { int64 id = 1; }'


def row(key, value):
    return {"id": key, "v": value}


def record_key(format="json", **fields):
    return {"format": format, "prefix": "key_", "schema": columns(fields or {"id": "long"})}


def keyed(fields, *key):
    tag = {"tags": ["primary-key"]}
    return [column | (tag if column["name"] in key else {}) for column in columns(fields)]


def produce(topic, *records):
    """Each is a key, which is bytes or else becomes JSON, and a value."""
    for key, value in records:
        topic.produce([value], key=json.dumps(key) if isinstance(key, dict) else key)


def run(weir, file, *flags, **options):
    __tracebackhide__ = True
    return weir.json("run", file, "--until-end", *flags, **options)


@pytest.fixture
def job(topic, local_table):
    def make(key, fields=FIELDS, settings=None, **more):
        settings = {"key": key} | (settings or {})
        options = {"primary_keys": ["id"], "source_settings": settings} | more
        file = pipeline(fields, topic, local_table, **options)
        file["sink"]["schema"] = {"fields": file["source"]["schema"]["fields"]}
        file["sink"]["schema"]["primary_keys"] = ["id"]
        return file

    return make


@pytest.mark.parametrize(
    "format", ["raw", "json", "avro-confluent", "protobuf", "protobuf-confluent"]
)
def test_a_tombstone_deletes_its_key(weir, job, topic, registry, local_table, format):
    pool = descriptor_pool.DescriptorPool()
    proto = compile_proto(PROTO_KEY, {})
    proto.name = "key.proto"
    pool.Add(proto)
    message = message_factory.GetMessageClass(pool.FindMessageTypeByName("Key"))
    context = SerializationContext(topic.name, MessageField.KEY)

    def key(number):
        match format:
            case "raw":
                return str(number)
            case "json":
                return {"id": number}
            case "avro-confluent":
                serialize = AvroSerializer(registry.client(), json.dumps(AVRO_KEY))
                return serialize({"id": number}, context)
            case "protobuf":
                return message(id=number).SerializeToString()
        return ProtobufSerializer(message, registry.client())(message(id=number), context)

    settings = {"registry": registry.settings()} if "confluent" in format else {}
    file = job(record_key(format, id="string" if format == "raw" else "long!"), settings=settings)
    produce(topic, *((key(n), row(n, "a")) for n in range(4)), (key(3), None))
    assert run(weir, file).warnings == []
    assert_rows(local_table.rows(), [row(n, "a") for n in range(3)])

    produce(topic, (key(0), None), (key(9), None), (key(1), None), (key(1), row(1, "b")))
    summary = run(weir, file).data
    assert (summary["records"], summary["tombstones"], summary["bad_records"]) == (4, 0, 0)
    assert_rows(local_table.rows(), [row(1, "b"), row(2, "a")])


def test_a_key_from_both_the_record_key_and_the_value(weir, topic, local_table):
    fields = {"shop": "string!", "v": "string!", "tags": ["string"]}
    file = contract(
        fields,
        local_table,
        topic=topic,
        key=record_key(id="string", shop="string"),
        metadata={"at": "offset"},
        mapping={"columns": [{"name": "n", "from": "key_id", "cast": "int"}]},
        output=keyed({"n": "int!", **fields, "at": "long!"}, "n", "shop"),
    )
    values = [{"shop": shop, "v": "a", "tags": ["t"]} for shop in "xy"]
    produce(topic, *(({"id": "1", "shop": value["shop"]}, value) for value in values))
    produce(topic, ({"id": "1", "shop": "x"}, None))
    [preview] = weir.json("preview", file).data["pipelines"]
    assert [each["change"] for each in preview["rows"]] == ["+U", "+U", "-D"]
    deleted = {"change": "-D", "n": 1, "shop": "x", "v": None, "tags": None, "at": 2}
    assert preview["rows"][2] == deleted
    run(weir, file)
    assert local_table.rows() == [{"n": 1, **values[1], "at": 1}]


def test_a_null_payload_is_a_tombstone(weir, job, topic, local_table):
    wrapped = [{"schema": None, "payload": each} for each in (row(1, "a"), row(2, "b"), None)]
    produce(topic, *zip([{"id": 1}, {"id": 2}, {"id": 1}], wrapped, strict=True))
    run(weir, job(record_key(), format={"json": {"includeSchema": True}}))
    assert local_table.rows() == [row(2, "b")]


def test_a_tombstone_with_no_sound_key_is_a_bad_record(weir, job, topic, local_table):
    bad = [None, b"{", {}, {"id": "one"}, {"id": "0.2"}]
    produce(topic, (None, row(0, "a")), *((key, None) for key in bad))
    file = job(record_key(id="string"))
    [error] = run(weir, file, expect=1).errors
    assert "key_id" in error["message"] and "a tombstone needs its key" in error["message"]
    assert run(weir, file, "--bad-data=drop").data["bad_records"] == len(bad)
    assert local_table.rows() == [row(0, "a")]


def test_the_letter_of_a_tombstone_replays_as_one(weir, job, topic, local_table):
    produce(topic, (None, row(1, "a")), (None, row(2, "b")), ({"ID": 1}, None), ({"ID": 2}, b""))
    run(weir, job(record_key()), "--dead-letter=dead")
    mended = job(record_key(), settings={"source_names": {"key_id": "ID"}})
    assert weir.json("replay", mended, "--from=dead", expect=1).error_codes == ["replay-keyed"]
    outcome = weir.json("replay", mended, "--from=dead", "--force", expect=1)
    assert "1 letter is still bad" in outcome.errors[0]["message"]
    assert local_table.rows() == [row(2, "b")]


def test_tombstones_that_cannot_delete_are_warned_of_and_counted(weir, job, topic, local_table):
    produce(topic, ({"other": 1}, row(1, "a")), ({"other": 1}, row(1, "b")), ({"other": 1}, None))
    file = job(record_key(other="long"))
    for command in ("validate", "plan"):
        [warning] = weir.json(command, file).warnings
        assert warning["code"] == "tombstones-skipped" and "no field 'id'" in warning["message"]
    assert run(weir, file).data["tombstones"] == 1
    assert local_table.rows() == [row(1, "b")]


def test_lines_stand_in_for_the_topic(weir, job, local_table, tmp_path):
    lines = write_jsonl(tmp_path / "in.jsonl", [row(1, "a"), row(1, "b")])
    assert weir.json("run", job(record_key()), "--input", lines).warnings == []
    assert local_table.rows() == [row(1, "b")]


def test_listed_fields_with_no_key_keep_every_row(weir, job, topic, local_table):
    produce(topic, ({"id": 1}, row(1, "a")), ({"id": 1}, row(1, "b")), ({"id": 1}, None))
    file = job(record_key())
    del file["sink"]["schema"]["primary_keys"]
    outcome = run(weir, file)
    assert [warning["code"] for warning in outcome.warnings] == ["keys-repeat"]
    assert outcome.data["tombstones"] == 1
    assert_rows(local_table.rows(), [row(1, "a"), row(1, "b")])


def test_into_fluss_only_a_keyed_table_deletes(weir, topic, fluss):
    sql = {"code": "BIGINT", "note": "STRING NOT NULL"}
    table, unreachable = (fluss.create_table(sql, primary_key=[key]) for key in sql)
    log = fluss.create_table(sql)
    produce(topic, ({"id": 1}, row(1, "a")), ({"id": 2}, row(2, "b")), ({"id": 1}, None))
    both = [{"code": 1, "note": "a"}, {"code": 2, "note": "b"}]
    for target, rows, warns in [(table, both[1:], 0), (unreachable, both, 1), (log, both, 0)]:
        file = pipeline(FIELDS, topic, target, output=FIELDS, source_settings={"key": record_key()})
        warnings = weir.json("plan", file).warnings
        assert [warning["code"] for warning in warnings] == ["tombstones-skipped"] * warns
        outcome = run(weir, file)
        assert outcome.stderr.count("tombstones will delete nothing") == warns
        assert outcome.data["tombstones"] == len(rows) - 1
        assert_rows(target.rows(), rows)
