"""From a topic of JSON to rows in a table, in two commands."""

import pytest
import yaml

from support import assert_rows, scale, write_jsonl
from testbed.process import free_port


def from_topic(topic):
    return ["--topic", topic.name, "--brokers", topic.kafka.bootstrap_servers]


def test_two_commands_land_a_topic(init, kafka, new_topic):
    topic = new_topic(partitions=3)
    topic.produce([{"user-id": 1, "lines": [{"sku": "a"}, {"sku": "b"}]}, None], key=b"k")
    topic.produce([{"user-id": 2, "lines": [{"sku": "c"}], "gift": True}], partition=2)

    made = init(*from_topic(topic), "--explode", "lines")
    assert made.kind == "contract"
    assert made.outcome.data["records"] == 2
    assert made.outcome.data["next"] == "weir run new.yaml --until-end"
    assert kafka.groups_of(topic.name) == set()
    assert_rows(
        made.landed(),
        [
            {"user_id": 1, "gift": None, "sku": "a"},
            {"user_id": 1, "gift": None, "sku": "b"},
            {"user_id": 2, "gift": True, "sku": "c"},
        ],
    )


def test_a_limit_is_shared_by_both_ends_of_every_partition(init, new_topic):
    topic = new_topic(partitions=3)
    middle = [{"n": n} for n in range(scale(500, 100_000))]
    topic.produce([{"first_0": 1}, *middle, {"last_0": 1}])
    topic.produce([{"only_1": 1}], partition=1)
    topic.produce([{"first_2": 1}, *middle, {"last_2": 1}], partition=2)

    made = init(*from_topic(topic), "--limit", "21")
    assert made.outcome.data["records"] == 21
    made.run()
    assert made.table.count() == 2 * len(middle) + 5
    names = {"n", "first_0", "last_0", "only_1", "first_2", "last_2"}
    assert set(made.table.load().schema().column_names) == names


def test_aborted_records_are_not_sampled(init, kafka, topic):
    producer = kafka.producer({"transactional.id": topic.name})
    producer.init_transactions()
    for record, end in [
        (b'{"kept": 1}', producer.commit_transaction),
        (b'{"lost": 1}', producer.abort_transaction),
    ]:
        producer.begin_transaction()
        producer.produce(topic.name, record)
        producer.flush()
        end()
    assert init(*from_topic(topic)).landed() == [{"kept": 1}]


@pytest.mark.parametrize("records", [[], [None]], ids=["empty", "tombstones"])
def test_a_topic_with_no_record_ends_at_once(weir, topic, records):
    topic.produce(records, key=b"k")
    assert weir.json("init", *from_topic(topic), expect=1).error_codes == ["empty-sample"]


def test_a_missing_topic_is_named(weir, kafka):
    flags = ["--topic", "not-there", "--brokers", kafka.bootstrap_servers]
    assert weir.json("init", *flags, expect=None).error_codes == ["kafka-no-topic"]


def test_a_stray_record_becomes_a_dead_letter(init, topic, tmp_path):
    topic.produce([{"id": 1}, b"test", {"id": 2}])
    made = init(*from_topic(topic))
    [warning] = made.outcome.warnings
    assert "partition 0 offset 1" in warning["message"]
    assert_rows(made.landed(), [{"id": 1}, {"id": 2}])
    assert len(list(tmp_path.glob("dead/*.jsonl"))) == 1


def test_a_topic_of_another_format_is_refused(weir, topic):
    topic.produce([b"\x08\x01\x12\x01a"] * 3)
    stderr = weir("init", *from_topic(topic), expect=1).stderr
    assert "partition 0 offset 0" in stderr
    assert "looks like plain Protobuf" in stderr


def test_a_sample_describes_a_topic_that_is_still_empty(init, topic, tmp_path):
    write_jsonl(tmp_path / "sample.jsonl", [{"id": 1}])
    made = init("sample.jsonl", *from_topic(topic))
    topic.produce([{"id": 2}])
    assert made.landed() == [{"id": 2}]


def test_a_password_is_used_and_never_written(init, kafka, topic):
    topic.produce([{"id": 1}])
    properties = kafka.sasl_ssl_properties()
    password = properties["sasl.password"]
    made = init(
        *["--topic", topic.name, "--brokers", kafka.sasl_ssl_servers],
        *[f"--property={name}={value}" for name, value in properties.items()],
        env={"KAFKA_SASL_PASSWORD": password},
    )
    assert password not in made.text + made.outcome.stdout + made.outcome.stderr
    assert made.outcome.data["variables"] == ["KAFKA_SASL_PASSWORD"]
    assert [warning["code"] for warning in made.outcome.warnings] == ["secret-not-written"]
    assert made.landed() == [{"id": 1}]


@pytest.mark.parametrize(
    ("name", "value", "written"),
    [
        ("sasl.password", "abc", "{{ env.KAFKA_SASL_PASSWORD }}"),
        ("sasl.password", "orders", "{{ env.KAFKA_SASL_PASSWORD }}"),
        ("sasl.password", "${MY_OWN}", "${MY_OWN}"),
        ("ssl.key.pem", "line one\nline two", "{{ env.KAFKA_SSL_KEY_PEM }}"),
        ("client.id", "x://me:p@ss@there", "x://me:{{ env.KAFKA_CLIENT_ID_PASSWORD }}@there"),
    ],
)
def test_how_a_secret_is_written(weir, tmp_path, name, value, written):
    write_jsonl(tmp_path / "sample.jsonl", [{"id": 1}])
    flags = ["--topic=orders", f"--brokers=127.0.0.1:{free_port()}", f"--property={name}={value}"]
    text = weir("init", "sample.jsonl", *flags, env={"MY_OWN": "hidden"}).stdout
    properties = yaml.safe_load(text)["build"]["properties"]
    assert properties["parameters"]["weir"]["kafka"]["properties"] == {name: written}
    assert properties["stream"]["topic"] == "orders"
