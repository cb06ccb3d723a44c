"""The Kafka sink, read back by a read-committed consumer."""

import json
import signal
import uuid
from types import SimpleNamespace

import pytest
from confluent_kafka import TopicCollection
from confluent_kafka.admin import ConfigResource

from support import FIXTURES, Topic, assert_rows, contract, eventually, scale, write_jsonl
from support.numbered import LiveProducer, numbered
from support.pipelines import pipeline
from support.timing import PATIENCE_SECONDS
from support.writers import Writers
from testbed.kafka import PASSWORD
from testbed.process import HOST, free_port
from testbed.relay import KafkaRelay

FIELDS = {"id": "long!", "note": "string"}
POSITIONS = "_weir_positions"
NOTE_KEY = {"format": "raw", "columns": ["note"]}

# Several of these hold a transaction open on POSITIONS, which would stall the others.
pytestmark = pytest.mark.xdist_group("kafka_sink")


def job(source, out, *, fields=FIELDS, kafka=None, commit_interval="100ms", **options):
    """`kafka` has more keys of the sink's connector."""
    address = {"bootstrap_servers": out.kafka.bootstrap_servers, "topic": out.name}
    sink = {"kafka": address | (kafka or {})}
    return pipeline(fields, source, sink, commit_interval=commit_interval, **options)


def land(weir, file, *options):
    return weir.json("run", file, "--until-end", *options).data["rows"]


def assert_holds(out, numbers):
    """A commit shows a moment after it is confirmed."""
    expected = numbered(numbers)
    eventually(lambda: out.count() >= len(expected))
    assert_rows(out.rows(), expected)


def stored(out):
    """The position records that were committed for a topic, oldest first."""
    # Another test's open transaction hides what was written after it began.
    end = out.kafka.end_offsets(POSITIONS)[0]
    eventually(lambda: out.kafka.end_offsets(POSITIONS, committed=True)[0] >= end)
    messages = Topic(out.kafka, POSITIONS).messages()
    return [json.loads(m.value()) for m in messages if m.key() == f"{out.name}/events".encode()]


def topic_names(kafka):
    return set(kafka.admin.list_topics(timeout=PATIENCE_SECONDS).topics)


@pytest.fixture
def out(new_topic):
    return new_topic()


@pytest.fixture
def relay(kafka):
    with KafkaRelay(kafka.port) as relay:
        yield relay


@pytest.fixture
def records(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", numbered(range(5)))


def test_plan_run_show_and_reset_from_topic_to_new_topic(weir, kafka, topic):
    out = Topic(kafka, f"new-{uuid.uuid4().hex}")
    file = job(topic, out)
    topic.produce(numbered(range(5)))
    planned = weir("plan", file).stdout
    assert "create the topic, with the brokers' defaults" in planned
    assert "exactly once" in planned
    assert weir.json("show", file, expect=3).error_codes == ["kafka-no-topic"]
    assert out.name not in topic_names(kafka)

    assert land(weir, file) == 5
    assert land(weir, file) == 0
    assert out.rows() == numbered(range(5))
    [settings] = kafka.admin.describe_configs([ConfigResource("topic", POSITIONS)]).values()
    assert settings.result()["cleanup.policy"].value == "compact"

    weir("reset", file, "--to", "0:3", "--yes")
    assert land(weir, file) == 2
    shown = weir("show", file, "--format", "jsonl").stdout
    assert list(map(json.loads, shown.splitlines())) == numbered([0, 1, 2, 3, 4, 3, 4])
    offsets = [record["sources"][0]["partitions"][0]["next_offset"] for record in stored(out)]
    assert offsets == [5, 3, 5]


def test_a_commit_far_larger_than_memory_and_the_queue_keeps_its_order(weir, new_topic, tmp_path):
    # Batches must also shrink to what the topic takes.
    out = new_topic(config={"max.message.bytes": "100000"})
    rows = [{"id": number, "note": f"{number:01000}"} for number in range(scale(30_000, 500_000))]
    small_queue = {"properties": {"queue.buffering.max.messages": "500"}}
    file = job(write_jsonl(tmp_path / "in.jsonl", rows), out, kafka=small_queue)
    assert land(weir, file, "--threads", 2, "--commit-interval", "1h") == len(rows)
    assert eventually(out.rows) == rows
    assert len(stored(out)) == 1


def test_keys_go_where_javas_partitioner_puts_them(weir, new_topic, tmp_path):
    # The hashes are those that Apache Kafka's own test of Utils.murmur2 expects.
    hashes = {
        "21": -973932308,
        "foobar": -790332482,
        "a-little-bit-long-string": -985981536,
        "a-little-bit-longer-string": -1486304829,
        "abc": 479470107,
    }
    out = new_topic(partitions=7)
    notes = [*hashes, None, ""] * 3
    rows = [{"id": number, "note": note} for number, note in enumerate(notes)]
    land(weir, job(write_jsonl(tmp_path / "in.jsonl", rows), out, kafka={"key": NOTE_KEY}))

    eventually(lambda: out.count() == len(rows))
    for message in out.messages():
        note = json.loads(message.value())["note"]
        assert message.key() == (None if note is None else note.encode())
        if note:
            assert message.partition() == (hashes[note] & 0x7FFFFFFF) % 7
    assert [row["id"] for row in out.rows() if row["note"] == "21"] == [0, 7, 14]


@pytest.mark.parametrize("envelope", [None, "debezium"])
def test_a_changelog(weir, new_topic, tmp_path, envelope):
    out = new_topic(config={"cleanup.policy": "compact"})
    old, new, other = {"id": 1, "note": "a"}, {"id": 1, "note": "b"}, {"id": 2, "note": "c"}
    events = [
        {"before": None, "after": old, "op": "c"},
        {"before": old, "after": new, "op": "u"},
        {"before": new, "after": None, "op": "d"},
        {"before": None, "after": other, "op": "c"},
    ]
    source = write_jsonl(tmp_path / "in.jsonl", events)
    options = {
        "primary_keys": ["id"],
        "source_settings": {"envelope": "debezium"},
        "sink_settings": {"envelope": envelope} if envelope else {},
    }
    file = job(source, out, **options)
    land(weir, file)

    values = [*events[:3], None, events[3]] if envelope else [old, new, None, other]
    keys = [{"id": 1}] * (len(values) - 1) + [{"id": 2}]
    messages = eventually(out.messages)
    assert [json.loads(message.key()) for message in messages] == keys
    assert [message.value() and json.loads(message.value()) for message in messages] == values
    shown = weir("show", file, "--format", "jsonl").stdout
    assert list(map(json.loads, shown.splitlines())) == [old, new, other]


def test_a_contracts_kafka_topic_binding(weir, kafka, topic, out):
    location = {"topic": out.name, "host": kafka.bootstrap_servers}
    binding = {"platform": "kafka", "format": "kafka_topic", "location": location}
    target = SimpleNamespace(binding=lambda: binding, settings=dict)
    topic.produce(numbered(range(3)))
    assert land(weir, contract(FIELDS, target, topic=topic)) == 3
    assert_holds(out, range(3))


def test_show_names_a_record_that_another_producer_wrote(weir, out, records):
    out.produce([*numbered([0]), "not JSON"])
    [error] = weir.json("show", job(records, out), expect=1).errors
    assert error["code"] == "kafka-foreign-record"
    assert "partition 0 offset 1" in error["message"]


def test_sasl_ssl_and_properties_of_each_role(weir, kafka, out, records):
    properties = kafka.sasl_ssl_properties("SCRAM-SHA-256")
    properties |= {"compression.type": "zstd", "acks": "-1", "fetch.min.bytes": "1"}
    secure = {"bootstrap_servers": kafka.sasl_ssl_servers, "properties": properties}
    outcome = weir("run", job(records, out, kafka=secure))
    assert_holds(out, range(5))
    assert "will be ignored" not in outcome.stderr

    properties["sasl.password"] = f"not-{PASSWORD}"
    outcome = weir.json("run", job(records, out, kafka=secure), expect=3)
    assert outcome.error_codes == ["kafka-denied"]
    assert PASSWORD not in outcome.stdout + outcome.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("transactional.id", "mine"),
        ("enable.idempotence", "false"),
        ("topic.request.required.acks", "1"),
        ("isolation.level", "read_uncommitted"),
        ("lingre.ms", "5"),
    ],
)
def test_properties_that_are_refused(weir, records, name, value):
    sink = {"bootstrap_servers": f"{HOST}:{free_port()}", "topic": "out"}
    file = pipeline(FIELDS, records, {"kafka": sink | {"properties": {name: value}}})
    [error] = weir.json("run", file, expect=1).errors
    assert error["code"] == "kafka-property"
    assert name in error["message"]


def test_topics_that_do_not_fit(weir, topic, new_topic):
    compacted = new_topic(config={"cleanup.policy": "compact"})
    for out in (topic, compacted, Topic(topic.kafka, POSITIONS)):
        outcome = weir.json("run", job(topic, out), "--until-end", expect=1)
        assert outcome.error_codes == ["kafka-unfit-topic"]


@pytest.mark.alone
def test_a_positions_topic_that_is_not_compacted_is_refused(weir, kafka, out, records):
    if POSITIONS in topic_names(kafka):
        kafka.delete_topic(POSITIONS)
    kafka.create_topic(POSITIONS, config={"cleanup.policy": "compact,delete"})
    try:
        assert weir.json("run", job(records, out), expect=3).error_codes == ["kafka-unfit-topic"]
    finally:
        kafka.delete_topic(POSITIONS)


def test_a_record_too_large_for_the_topic_loses_nothing(weir, out, tmp_path):
    rows = [*numbered(range(3)), {"id": 3, "note": "x" * 12_000_000}, *numbered([4])]
    source = write_jsonl(tmp_path / "in.jsonl", rows)
    [error] = weir.json("run", job(source, out, commit_interval="1h"), expect=3).errors
    assert error["code"] == "kafka-too-large"
    assert "12,000,018 bytes" in error["message"]
    assert out.rows() == []

    assert land(weir, job(source, out, kafka={"properties": {"compression.type": "zstd"}})) == 5
    eventually(lambda: out.count() == 5)
    assert out.rows() == rows


def test_resumes_from_the_stored_format(weir, kafka, new_topic, out, records):
    land(weir, job(records, out))
    source, target = new_topic(name="fixture-source"), new_topic(name="fixture-target")
    source.produce(numbered(range(5)))

    text = (FIXTURES / "kafka-position-v1.json").read_text()
    text = text.replace("CLUSTER_ID", kafka.admin.list_topics(timeout=PATIENCE_SECONDS).cluster_id)
    for mark, name in {"SOURCE_ID": source.name, "TARGET_ID": target.name}.items():
        found = kafka.admin.describe_topics(TopicCollection([name]))[name].result()
        text = text.replace(mark, str(found.topic_id).replace("+", "-").replace("/", "_"))
    fixture = json.loads(text)
    Topic(kafka, POSITIONS).produce([fixture["value"]], key=fixture["key"])

    assert land(weir, job(source, target)) == 2
    assert_holds(target, [3, 4])
    eventually(lambda: len(stored(target)) == 2)
    written = stored(target)[-1]
    fixture["value"]["sources"][0]["partitions"][0]["next_offset"] = 5
    assert written == fixture["value"] | {"commit": written["commit"], "sequence": 5}


def test_a_recreated_target_stops_the_run_and_then_starts_anew(weir, kafka, topic, out):
    topic.produce(numbered(range(3)))
    running = weir.start("--output", "json", "run", job(topic, out))
    running.until(lambda: out.count() == 3)
    kafka.delete_topic(out.name)
    kafka.create_topic(out.name)
    topic.produce(numbered([3]))
    assert running.wait(expect=3).error_codes == ["kafka-topic-replaced"]

    assert "starts anew" in weir("run", job(topic, out), "--until-end").stderr
    assert_holds(out, range(4))


def test_a_new_pipeline_name_does_not_land_the_source_again(weir, topic, out):
    topic.produce(numbered(range(3)))
    land(weir, job(topic, out))
    outcome = weir.json("run", job(topic, out, name="renamed"), "--until-end", expect=1)
    assert outcome.error_codes == ["source-held"]


@pytest.mark.parametrize("writer_count", [1, 2])
def test_kills_under_a_live_producer(weir, new_topic, rng, writer_count):
    topic, out = new_topic(partitions=3), new_topic(partitions=2)
    file = job(topic, out, kafka={"key": NOTE_KEY}, commit_interval="50ms")
    with LiveProducer(topic) as producer:
        writers = Writers(weir, file, out, rng, writer_count)
        for kill in range(scale(4, 50)):
            writers.kill_one(while_committing=kill % 3 != 0)
        writers.kill_all()
    land(weir, file)

    assert_holds(out, range(producer.sent))
    sequences = [record["sequence"] for record in stored(out)]
    assert sequences == list(range(1, len(sequences) + 1))


def test_only_a_new_writer_fences_the_old(weir, topic, out):
    file = job(topic, out)
    topic.produce(numbered(range(3)))
    old = weir.start("--output", "json", "run", file)
    old.until(lambda: out.count() == 3)
    weir("plan", file)
    weir("reset", file, "--to", "earliest", "--dry-run")
    weir("show", file)
    topic.produce(numbered([3]))
    old.until(lambda: out.count() == 4)
    assert "reloading" not in old.stderr

    with old.paused():
        topic.produce(numbered([4]))
        new = weir.start("run", file)
        new.until(lambda: out.count() == 5)
    assert old.wait(expect=3).error_codes == ["fenced"]
    topic.produce(numbered([5]))
    new.until(lambda: out.count() == 6)
    new.stop()
    assert_holds(out, range(6))


@pytest.mark.parametrize("delivered", [True, False])
def test_a_writer_is_killed_as_it_commits(weir, relay, out, records, delivered):
    with relay.silent_from_commit(delivered=delivered) as caught:
        relayed = {"bootstrap_servers": relay.bootstrap_servers}
        killed = weir.start("run", job(records, out, kafka=relayed))
        killed.until(caught.is_set)
        killed.kill()
        assert land(weir, job(records, out)) == (0 if delivered else 5)
    assert land(weir, job(records, out)) == 0
    assert_holds(out, range(5))


def test_outages_before_a_commit_and_before_its_reply(weir, relay, topic, out):
    topic.produce(numbered(range(3)))
    relayed = {"bootstrap_servers": relay.bootstrap_servers}
    with relay.silent_from_commit(delivered=True):
        running = weir.start("--output", "json", "run", job(topic, out, kafka=relayed))
        running.until_logged("stalled")
        assert_holds(out, range(3))
    running.until_logged("running again")

    with relay.down():
        topic.produce(numbered(range(3, 6)))
        running.until(lambda: running.stderr.count("stalled, and retrying") == 2)
    running.until(lambda: out.count() >= 6)
    assert running.stop().data["rows"] == 6
    assert_holds(out, range(6))


def test_a_transaction_that_times_out_is_sent_again(weir, relay, out, records):
    settings = {
        "bootstrap_servers": relay.bootstrap_servers,
        "properties": {"transaction.timeout.ms": "4000"},
    }
    with relay.silent_from_commit(delivered=False) as caught:
        running = weir.start("run", job(records, out, kafka=settings))
        running.until(caught.is_set)
        end = out.kafka.end_offsets(out.name)
        running.process.send_signal(signal.SIGSTOP)
        # The broker's mark of the abort.
        eventually(lambda: out.kafka.end_offsets(out.name) != end)
    running.process.send_signal(signal.SIGCONT)
    assert "longer than its limit" in running.wait().stderr
    assert_holds(out, range(5))


def test_positions_hidden_by_another_pipelines_transaction(weir, kafka, topic, out):
    topic.produce(numbered(range(3)))
    first = weir.start("run", job(topic, out))
    first.until(lambda: out.count() == 3)
    other = kafka.producer({"transactional.id": f"other-{out.name}"})
    other.init_transactions(PATIENCE_SECONDS)
    other.begin_transaction()
    try:
        other.produce(POSITIONS, "{}", key="elsewhere/other", partition=0)
        other.flush()
        topic.produce(numbered(range(3, 5)))
        first.until(lambda: out.count() == 5)
        first.stop()

        topic.produce(numbered([5]))
        second = weir.start("run", job(topic, out), "--until-end")
        second.until_logged("another pipeline's open transaction")
        assert out.count() == 5
    finally:
        other.abort_transaction(PATIENCE_SECONDS)
    second.wait()
    assert_holds(out, range(6))
