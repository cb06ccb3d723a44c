"""Reading a topic: what lands, where a run starts, and how it connects."""

import json
import time
import uuid
from datetime import UTC, datetime

import pytest
from confluent_kafka import Consumer, TopicPartition

from support import Map, assert_rows, contract
from testbed.process import HOST, free_port

ID = {"id": "long!"}
NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)
NOON_MILLIS = 1_772_366_400_000
KEEP_FOREVER = {"retention.ms": "-1"}


def ids(*numbers):
    return [{"id": number} for number in numbers]


def job(table, topic, **kafka):
    return contract(ID, table, topic=topic, settings=kafka and {"kafka": kafka})


def secure_job(table, topic, properties):
    file = job(table, topic, properties=properties)
    source = file["build"]["properties"]["parameters"]["flink"]["source"]
    source["bootstrapServers"] = topic.kafka.sasl_ssl_servers
    return file


@pytest.fixture
def group(kafka):
    """A consumer of a new group, to write and read its offsets with."""

    class Group(Consumer):
        id = f"group-{uuid.uuid4().hex[:12]}"

        def offset(self, topic, partition=0):
            return self.committed([TopicPartition(topic.name, partition)], timeout=60)[0].offset

    consumer = Group({**kafka.client_properties(), "group.id": Group.id})
    yield consumer
    consumer.close()


def test_every_codec_lands_on_any_number_of_threads(weir, new_topic, local_table):
    codecs = ["none", "gzip", "snappy", "lz4", "zstd"]
    topic = new_topic(partitions=len(codecs))
    records = []
    for partition, codec in enumerate(codecs):
        batch = [{"id": number, "codec": codec} for number in range(10_000)]
        topic.produce(batch, partition, {"compression.type": codec})
        records += batch
    file = contract({**ID, "codec": "string"}, local_table, topic=topic)
    weir("run", file, "--until-end", "--threads", 2)
    topic.produce([{"id": -1, "codec": "none"}], partition=3)
    weir("run", file, "--until-end", "--threads", 7)
    assert_rows(local_table.rows(), [*records, {"id": -1, "codec": "none"}])


@pytest.mark.parametrize(
    ("key", "sent", "landed"),
    [
        ({"format": "raw", "schema": [{"name": "x", "type": "string"}]}, "é".encode(), "é"),
        ({"format": "raw", "schema": [{"name": "x", "type": "binary"}]}, b"\0\xff", b"\0\xff"),
        ({"format": "json", "schema": [{"name": "x", "type": "long"}]}, b'{"x": 7}', 7),
    ],
    ids=["raw-string", "raw-binary", "json"],
)
def test_a_key_lands_under_its_prefix(weir, topic, local_table, key, sent, landed):
    topic.produce(ids(1), key=sent)
    topic.produce(ids(2))
    output = {**ID, "key_x": key["schema"][0]["type"]}
    file = contract(ID, local_table, topic=topic, key=key | {"prefix": "key_"}, output=output)
    weir("run", file, "--until-end")
    assert_rows(local_table.rows(), [{"id": 1, "key_x": landed}, {"id": 2, "key_x": None}])


def test_all_seven_metadata_columns(weir, new_topic, local_table):
    topic = new_topic(partitions=2, config=KEEP_FOREVER)
    headers = [("trace", b"\0\1"), ("empty", b""), ("null", None)]
    topic.produce(ids(1), partition=1, timestamp=NOON_MILLIS)
    topic.produce(ids(2), partition=1, timestamp=NOON_MILLIS + 123, headers=headers)
    types = {
        "topic": "string",
        "partition": "int",
        "offset": "long",
        "timestamp": "timestamptz(3)",
        "timestamp_type": "string",
        "headers": Map("binary"),
        "leader_epoch": "int",
    }
    metadata = {name: name.replace("_", "-") for name in types}
    file = contract(ID, local_table, topic=topic, metadata=metadata, output=ID | types)
    weir("run", file, "--until-end")

    both = {"topic": topic.name, "partition": 1, "timestamp_type": "CreateTime", "leader_epoch": 0}
    later = NOON.replace(microsecond=123_000)
    assert_rows(
        local_table.rows(),
        [
            both | {"id": 1, "offset": 0, "timestamp": NOON, "headers": {}},
            both | {"id": 2, "offset": 1, "timestamp": later, "headers": dict(headers)},
        ],
    )


def test_the_brokers_own_timestamps_are_named_so(weir, new_topic, local_table):
    topic = new_topic(config={"message.timestamp.type": "LogAppendTime"})
    topic.produce(ids(1))
    metadata, output = {"kind": "timestamp-type"}, {"kind": "string"}
    weir(
        "run",
        contract(ID, local_table, topic=topic, metadata=metadata, output=output),
        "--until-end",
    )
    assert local_table.rows() == [{"kind": "LogAppendTime"}]


def test_a_null_value_is_a_tombstone_and_an_empty_one_is_a_bad_record(weir, topic, local_table):
    topic.produce([{"id": 1}, None, b"", {"id": 2}, None], key=b"k")
    summary = weir.json("run", job(local_table, topic), "--until-end", "--bad-data", "drop").data
    assert (summary["rows"], summary["tombstones"], summary["bad_records"]) == (2, 2, 1)
    assert weir.json("run", job(local_table, topic), "--until-end").data["records"] == 0


def test_a_bad_record_stops_the_run_and_no_partition_loses_anything(weir, new_topic, local_table):
    topic = new_topic(partitions=2)
    topic.produce([{"id": 1}, {"id": "two"}, {"id": 3}], partition=0)
    topic.produce(ids(4, 5), partition=1)
    run = ("run", job(local_table, topic), "--until-end", "--threads", 1)
    for _ in range(2):
        assert f"{topic.name} partition 0 offset 1" in weir(*run, expect=1).stderr
        assert {"id": 1} in local_table.rows()
        assert {"id": 3} not in local_table.rows()
    weir(*run, "--bad-data", "drop")
    assert_rows(local_table.rows(), ids(1, 3, 4, 5))


@pytest.fixture
def timeline(new_topic):
    """Records 0 to 2 in partition 0, a second apart from noon, and record 10 in partition 1."""
    topic = new_topic(partitions=2, config=KEEP_FOREVER)
    for number in range(3):
        topic.produce(ids(number), timestamp=NOON_MILLIS + 1000 * number)
    topic.produce(ids(10), partition=1, timestamp=NOON_MILLIS)
    return topic


@pytest.mark.parametrize(
    ("start", "landed"),
    [
        ("earliest", [0, 1, 2, 10]),
        ("latest", []),
        ("2026-03-01T12:00:00.5Z", [1, 2]),
        ("0:2", [2, 10]),
        ("0:3,1:1", []),
    ],
)
def test_a_start_applies_only_while_nothing_is_stored(weir, timeline, local_table, start, landed):
    file = job(local_table, timeline)
    weir("run", file, "--until-end", "--start", start)
    assert_rows(local_table.rows(), ids(*landed))
    timeline.produce(ids(11), partition=1)
    assert "is ignored" in weir("run", file, "--until-end", "--start", "latest").stderr
    assert_rows(local_table.rows(), ids(*landed, 11))


@pytest.mark.parametrize(
    ("start", "complaint"),
    [("0:4", "offset 4"), ("2:0", "partition 2"), ("group", "group"), ("eu/0:0", "Fluss")],
)
def test_a_start_that_the_topic_lacks_is_refused(weir, timeline, local_table, start, complaint):
    outcome = weir.json("run", job(local_table, timeline), "--start", start, expect=1)
    assert outcome.error_codes == ["kafka-bad-start"]
    assert complaint in outcome.errors[0]["message"]
    assert not local_table.exists()


def test_a_groups_offsets_are_started_from_unless_weir_wrote_them(
    weir, timeline, local_table, parquet_folder, group
):
    group.commit(offsets=[TopicPartition(timeline.name, 0, 2)], asynchronous=False)
    weir("run", job(local_table, timeline, group_id=group.id, start="group"), "--until-end")
    assert_rows(local_table.rows(), ids(2, 10))
    assert [group.offset(timeline, partition) for partition in range(2)] == [3, 1]

    weir("run", job(parquet_folder, timeline, group_id=group.id, start="group"), "--until-end")
    assert_rows(parquet_folder.rows(), ids(0, 1, 2, 10))


def test_group_offsets_follow_a_run_and_a_reset_but_no_stand_in(weir, topic, local_table, group):
    topic.produce(ids(1, 2))
    group.commit(offsets=[TopicPartition(topic.name, 0, 0)], asynchronous=False)
    file = job(local_table, topic, group_id=group.id)
    weir("run", file, "--until-end", "--warehouse", "trial")
    weir("preview", file)
    assert group.offset(topic) == 0

    running = weir.start("run", file, "--commit-interval", "100ms")
    running.until(lambda: group.offset(topic) == 2)
    running.stop()
    weir("reset", file, "--to", "0:1")
    assert group.offset(topic) == 1


def test_new_partitions_are_read_from_their_beginning(weir, kafka, topic, local_table):
    file = job(local_table, topic, start="latest")
    running = weir.start("run", file, "--commit-interval", "100ms", "--threads", 2)
    running.until_logged("reading topic")
    topic.produce(ids(0))
    kafka.grow_topic(topic.name, 3)
    topic.produce(ids(1), partition=1)
    topic.produce(ids(2), partition=2)
    running.until(lambda: local_table.exists() and len(local_table.rows()) >= 3)
    running.stop()

    kafka.grow_topic(topic.name, 4)
    topic.produce(ids(3), partition=3)
    weir("run", file, "--until-end")
    assert_rows(local_table.rows(), ids(0, 1, 2, 3))


def test_reset_says_what_it_skips_and_repeats(weir, timeline, local_table):
    file = job(local_table, timeline)
    weir("run", file, "--until-end")
    timeline.produce(ids(11, 12, 13), partition=1)
    assert "2 offsets will be repeated" in weir("reset", file, "--to", "0:1").stdout
    assert "2 offsets will be skipped" in weir("reset", file, "--to", "1:3").stdout
    weir("run", file, "--until-end")
    assert_rows(local_table.rows(), ids(0, 1, 2, 10, 1, 2, 13))
    assert "already" in weir("reset", file, "--to", "latest").stdout


def test_preview_shows_the_first_records_and_ends(weir, topic, local_table):
    preview = ("preview", job(local_table, topic), "--format", "jsonl")
    assert weir(*preview).stdout == ""
    topic.produce(ids(1, 2, 3))
    assert [json.loads(row) for row in weir(*preview, "--limit", 2).stdout.splitlines()] == ids(
        1, 2
    )
    assert not local_table.exists()


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_sasl_ssl(weir, kafka, topic, local_table, mechanism):
    topic.produce(ids(1))
    file = secure_job(local_table, topic, kafka.sasl_ssl_properties(mechanism))
    weir("run", file, "--until-end")
    assert local_table.rows() == ids(1)


def test_a_wrong_password_is_named_but_not_printed(weir, kafka, topic, local_table):
    properties = kafka.sasl_ssl_properties() | {"sasl.password": "not-the-password"}
    outcome = weir.json("run", secure_job(local_table, topic, properties), expect=3)
    assert outcome.error_codes == ["kafka-denied"]
    assert "Authentication failed" in outcome.errors[0]["message"]
    assert "not-the-password" not in outcome.stdout + outcome.stderr


def test_tls_trusts_only_the_systems_authorities_by_default(weir, kafka, topic, local_table):
    properties = kafka.sasl_ssl_properties()
    del properties["ssl.ca.location"]
    run = ("run", secure_job(local_table, topic, properties), "--until-end")
    outcome = weir.json(*run, expect=3, env={"SSL_CERT_FILE": None, "SSL_CERT_DIR": None})
    assert outcome.error_codes == ["kafka-denied"]
    assert "certificate" in outcome.errors[0]["message"]
    weir(*run, env={"SSL_CERT_FILE": str(kafka.ca_file)})


@pytest.mark.parametrize("name", ["topic.auto.offset.reset", "isolation.level", "no.such.thing"])
def test_a_fixed_or_unknown_property_is_refused(weir, topic, local_table, name):
    outcome = weir.json("run", job(local_table, topic, properties={name: "latest"}), expect=1)
    assert outcome.error_codes == ["kafka-property"]
    assert name in outcome.errors[0]["message"]


def test_a_misspelt_topic_gets_a_suggestion(weir, kafka, topic, local_table):
    file = job(local_table, topic)
    file["build"]["properties"]["stream"]["topic"] = topic.name + "x"
    outcome = weir.json("run", file, expect=3)
    assert outcome.error_codes == ["kafka-no-topic"]
    assert outcome.errors[0]["hint"] == f"did you mean '{topic.name}'?"


def test_an_unreachable_broker_is_named_within_15_seconds(weir, local_table):
    address = f"{HOST}:{free_port()}"
    brokers = f"build.properties.parameters.flink.source.bootstrapServers={address}"
    began = time.monotonic()
    outcome = weir.json("run", contract(ID, local_table), "--set", brokers, expect=3)
    assert time.monotonic() - began < 15
    assert outcome.error_codes == ["kafka-unreachable"]
    assert address in outcome.errors[0]["message"]
    assert "refused" in outcome.errors[0]["message"]
    assert outcome.stderr.count("refused") <= 2
