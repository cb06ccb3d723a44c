"""The schema registry client, against a test server that Confluent's serializers also use."""

import io
import json
import socket
import time

import fastavro
import pytest
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from support import Topic, assert_rows, eventually, write_jsonl
from support.numbered import assert_holds, numbered
from support.pipelines import pipeline
from testbed.process import HOST, free_port
from testbed.proxy import HttpProxy, Reply, refuse
from testbed.registry import PASSWORD, TOKEN, Registry

FIELDS = {"id": "long!", "note": "string"}
AVRO = {"avro": {"confluentSchemaRegistry": True}}
SCHEMA = {
    "type": "record",
    "name": "Event",
    "fields": [{"name": "id", "type": "long"}, {"name": "note", "type": ["null", "string"]}],
}


def produce(topic, registry, numbers, schema=SCHEMA):
    serialize = AvroSerializer(registry.client(), json.dumps(schema))
    context = SerializationContext(topic.name, MessageField.VALUE)
    topic.produce([serialize(record, context) for record in numbered(numbers)])


def reading(topic, target, settings, fields=FIELDS, **options):
    options |= {"source_settings": {"registry": settings}, "commit_interval": "100ms"}
    return pipeline(fields, topic, target, format=AVRO, **options)


def writing(tmp_path, out, registry, **connector):
    source = write_jsonl(tmp_path / "in.jsonl", numbered(range(3)))
    sink = {"bootstrap_servers": out.kafka.bootstrap_servers, "topic": out.name, **connector}
    settings = {"registry": registry.settings()}
    return pipeline(FIELDS, source, {"kafka": sink}, sink_format=AVRO, sink_settings=settings)


def test_each_schema_is_fetched_once(weir, new_topic, registry, parquet_folder):
    topic = new_topic(partitions=2)
    produce(topic, registry, range(100))
    topic.produce([message.value() for message in topic.messages()], partition=1)
    registry.requests.clear()
    weir("run", reading(topic, parquet_folder, registry.settings()), "--until-end", "--threads", 2)
    assert_holds(parquet_folder, [*range(100), *range(100)])
    assert [request.path for request in registry.requests].count("/schemas/ids/1") == 1


def test_a_reference_that_goes_by_its_short_name(weir, topic, registry, parquet_folder):
    inner = {**SCHEMA, "namespace": "shop"}
    outer = {**inner, "name": "Outer", "fields": [{"name": "event", "type": "Event"}]}
    registry.register("shop.Event", inner)
    number = registry.register(f"{topic.name}-value", outer, references=["shop.Event"])
    datum = io.BytesIO()
    fastavro.schemaless_writer(datum, inner, {"id": 7, "note": "seven"})
    topic.produce([b"\0" + number.to_bytes(4) + datum.getvalue()])

    file = reading(topic, parquet_folder, registry.settings(), {"event": FIELDS})
    weir("run", file, "--until-end")
    assert_rows(parquet_folder.rows(), [{"event": {"id": 7, "note": "seven"}}])


@pytest.mark.parametrize(("auth", "secret"), [("basic", "password"), ("bearer", "token")])
def test_credentials_over_tls(weir, topic, parquet_folder, tmp_path, auth, secret):
    with Registry(auth=auth, tls_folder=tmp_path) as registry:
        produce(topic, registry, range(3))
        right = registry.settings()
        wrong = right | {secret: f"not-{right[secret]}"}
        untrusted = {name: value for name, value in right.items() if name != "ca_file"}
        for settings, codes in [
            (wrong, ["registry-denied"]),
            (untrusted, ["http-untrusted"]),
            (right, []),
        ]:
            file = reading(topic, parquet_folder, settings)
            outcome = weir.json("run", file, "--until-end", expect=3 if codes else 0)
            assert outcome.error_codes == codes
            assert PASSWORD not in outcome.stdout + outcome.stderr
            assert TOKEN not in outcome.stdout + outcome.stderr
    assert_holds(parquet_folder, range(3))


def test_secrets_that_come_back_or_are_in_the_url_are_masked(weir, topic, registry):
    def echo(request, _forward):
        return Reply(401, request.headers["Authorization"].encode())

    with HttpProxy(registry.port) as proxy:
        proxy.on("GET", "", echo, times=None)
        url = proxy.url.replace("//", f"//weir:{PASSWORD}@")
        outcome = weir("run", reading(topic, None, {"url": url, "token": TOKEN}), expect=3)
    assert f"***@{HOST}" in outcome.stderr
    assert "Bearer ***" in outcome.stderr
    assert "testbed-registry" not in outcome.stderr


@pytest.mark.parametrize("status", [403, 404])
def test_a_user_who_may_read_only_real_schemas(weir, topic, registry, parquet_folder, status):
    produce(topic, registry, range(3))
    with HttpProxy(registry.port) as proxy:
        file = reading(topic, parquet_folder, {"url": proxy.url})
        everything = proxy.on("GET", "", refuse(status), times=None)
        weir("run", file, "--until-end", "--bad-data", "drop", expect=3)
        everything.lift()
        proxy.on("GET", "/ids/0$", refuse(status), times=None)
        weir("run", file, "--until-end")
    assert_holds(parquet_folder, range(3))


def test_an_id_that_the_registry_does_not_have_is_a_bad_record(weir, topic, registry):
    topic.produce([b"\0" + (99).to_bytes(4) + b"\2\0"])
    outcome = weir("run", reading(topic, None, registry.settings()), "--until-end", expect=1)
    assert "99" in outcome.stderr


def test_writing_registers_the_value_and_the_key_once(weir, topic, registry, tmp_path):
    file = writing(tmp_path, topic, registry, key={"format": "avro-confluent", "columns": ["id"]})
    assert f"subject '{topic.name}-key'" in weir("plan", file).stdout
    assert registry.subjects == {}

    weir("run", file)
    assert registry.subjects == {f"{topic.name}-value": [1], f"{topic.name}-key": [2]}
    deserialize = AvroDeserializer(registry.client())
    key, value = (SerializationContext(topic.name, part) for part in ("key", "value"))
    assert [
        (deserialize(message.key(), key), deserialize(message.value(), value))
        for message in eventually(topic.messages)
    ] == [({"id": record["id"]}, record) for record in numbered(range(3))]

    registry.requests.clear()
    weir("run", file)
    shown = weir("show", file, "--format", "jsonl").stdout
    assert list(map(json.loads, shown.splitlines())) == numbered(range(3))
    assert not [request for request in registry.requests if request.path.endswith("/versions")]


def test_an_incompatible_schema_is_refused_before_any_topic_is_made(
    weir, kafka, registry, tmp_path
):
    registry.frozen.add("never-made-value")
    file = writing(tmp_path, Topic(kafka, "never-made"), registry)
    [error] = weir.json("run", file, expect=1).errors
    assert error["code"] == "registry-refused"
    assert "incompatible" in error["message"]
    assert "never-made" not in kafka.admin.list_topics().topics


def test_a_registry_that_is_unreachable_at_the_start_is_named(weir, topic):
    with socket.create_server((HOST, free_port())) as silent:
        urls = [f"http://{HOST}:{port}" for port in (free_port(), silent.getsockname()[1])]
        began = time.monotonic()
        runs = [weir.start("run", reading(topic, None, {"url": url})) for url in urls]
        for url, run in zip(urls, runs, strict=True):
            assert f"schema registry at {url}" in run.wait(expect=3).stderr
        assert time.monotonic() - began < 15


def test_an_outage_is_a_stall_and_never_a_bad_record(weir, topic, registry, parquet_folder):
    produce(topic, registry, range(3))
    with HttpProxy(registry.port) as proxy:
        file = reading(topic, parquet_folder, {"url": proxy.url})
        running = weir.start("--output", "json", "run", file, "--bad-data", "drop")
        running.until(lambda: parquet_folder.count() == 3)

        failing = proxy.on("GET", "", refuse(503), times=None)
        produce(topic, registry, range(3, 6), {**SCHEMA, "doc": "a second version"})
        running.until_logged("stalled")
        with registry.stopped():
            failing.lift()
            seen = len(proxy.requests)
            running.until(lambda: len(proxy.requests) > seen)
            assert parquet_folder.count() == 3
        running.until(lambda: parquet_folder.count() == 6)
        assert running.stop().data["bad_records"] == 0
    assert_holds(parquet_folder, range(6))
