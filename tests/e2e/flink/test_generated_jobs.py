"""What `weir generate flink` writes, run on Flink."""

from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal

import mmh3
import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, TopicPartition

from support import Map, Required, assert_rows, columns, contract, scale
from support.flink import flink_parameters, for_flink
from testbed.flink_servers import SECRETS
from testbed.gates import GlueStandIn, catalog_error
from testbed.s3 import ACCESS_KEY, SECRET_KEY

HOSTILE = "it's `a` \"b\"; -- /* c */ \\ \\0041 ${ U&'d' é\U0001f600\ttab\r\nDROP TABLE x;\n"
ID = {"id": "long!"}


def script_of(weir, document, *flags):
    weir("generate", "flink", document, "--out", "out", *flags)
    return (weir.folder / "out/data/events.sql").read_text()


def land(weir, flink, document, table, count, *flags):
    job = flink.submit(script_of(weir, document, *flags))
    job.until(lambda: table.count() >= count)
    return job


def under_soak(*cases):
    """Parametrizes a test that has no case outside soak, and is then not collected."""

    def mark(test):
        test.__test__ = scale(False, True)
        return pytest.mark.parametrize("case", cases)(test)

    return mark


def hostile_contract(table, topic):
    fields = columns(
        {
            "select": "long!",
            "from": "string",
            "table": Required({"order": "decimal(9,2)!", "row": ["int"]}),
            "group": Map("boolean"),
            "year": "date",
            "value": "double",
            "user": "timestamp",
        }
    )
    fields[1]["description"] = HOSTILE
    fields[3]["description"] = "it's; -- plain \\"
    iceberg = {
        "partition_by": ["from"],
        "table_properties": {
            "note": HOSTILE,
            "a'b;`c` */ é": "'",
            "write.metadata.metrics.default": "full",
        },
    }
    document = contract(fields, table, topic=topic, settings={"iceberg": iceberg})
    return for_flink(document, source={"groupId": f"{table.database}'; -- `é` */"})


def description_of(table):
    loaded = table.load()
    properties = {
        name: value
        for name, value in loaded.properties.items()
        if not name.startswith(("weir.positions.", "weir.anchors.", "created-at"))
    }
    return loaded.format_version, loaded.schema().model_dump(), loaded.spec(), properties


@pytest.mark.parametrize("entry", scale(["gateway"], ["gateway", "driver"]))
def test_hostile_text_stays_data_and_the_table_is_as_weir_makes_it(
    weir, flink, topic, rest_table, entry
):
    record = {"select": 1, "from": "a'b", "table": {"order": 1.25, "row": [1, None]}}
    topic.produce([record])
    ours = replace(rest_table, table="native")
    database = f"{rest_table.database}it's;`a`--"
    theirs = replace(rest_table, database=database, table='se`lect\';--/*é*/"a"')
    weir("run", hostile_contract(ours, topic), "--until-end")

    script = script_of(weir, hostile_contract(theirs, topic))
    if entry == "gateway":
        flink.submit(script).until(theirs.count)
    else:
        arguments = ["--scriptUri", (weir.folder / "out/data/events.sql").as_uri()]
        with flink.run_application(arguments, {}) as application:
            application.job().until(theirs.count)

    assert description_of(theirs) == description_of(ours)
    assert theirs.load().schema().find_field("from").doc == HOSTILE
    assert theirs.load().properties["note"] == HOSTILE
    absent = dict.fromkeys(("group", "year", "value", "user"))
    table = {"order": Decimal("1.25"), "row": [1, None]}
    assert_rows(theirs.rows(), [record | absent | {"table": table}])


def test_upserts_keep_each_keys_order_over_several_writers(
    weir, flink, new_topic, rest_table, java
):
    topic = new_topic(partitions=2)
    for partition in (0, 1):
        keys = range(partition, 20, 2)
        topic.produce([{"id": key, "n": n} for n in range(50) for key in keys], partition)
    fields = columns({"id": "long!", "n": "int"})
    fields[0]["tags"] = ["primary-key"]
    document = for_flink(contract(fields, rest_table, topic=topic), deployment={"parallelism": 2})

    def has_version(n):
        rows = java.rows(rest_table) if rest_table.count() else []
        return sorted((row["id"], row["n"]) for row in rows) == [(key, n) for key in range(20)]

    job = flink.submit(script_of(weir, document))
    job.until(lambda: has_version(49))
    savepoint = job.stop()

    # The state is found again at another parallelism, so no record is read twice.
    written = rest_table.count()
    for partition in (0, 1):
        topic.produce([{"id": key, "n": 50} for key in range(partition, 20, 2)], partition)
    flink_parameters(document)["deployment"]["parallelism"] = 1
    restore = {"execution.state-recovery.path": savepoint}
    flink.submit(script_of(weir, document, "--start", "earliest"), restore).until(
        lambda: has_version(50)
    )

    assert rest_table.count() == written + 20
    assert rest_table.load().schema().identifier_field_names() == {"id"}
    uid = "weir:test.events/land"
    operator = mmh3.hash_bytes(f"{uid}: Sink pre-commit aggregator: {uid}").hex()
    assert {each.summary["flink.operator-id"] for each in rest_table.load().snapshots()} == {
        operator
    }


@under_soak("earliest", "latest", "group", "2026-01-02T00:00:00Z", "0:1")
def test_the_job_starts_as_it_is_told(weir, flink, new_topic, rest_table, case):
    topic = new_topic(config={"retention.ms": "-1"})
    for day in (1, 2, 3):
        topic.produce(
            [{"id": day}], timestamp=int(datetime(2026, 1, day, tzinfo=UTC).timestamp() * 1000)
        )
    document = for_flink(contract(ID, rest_table, topic=topic))
    group = flink_parameters(document)["source"]["groupId"]
    offsets = ConsumerGroupTopicPartitions(group, [TopicPartition(topic.name, 0, 2)])
    topic.kafka.admin.alter_consumer_group_offsets([offsets])[group].result()
    first = {"earliest": 1, "latest": 4, "group": 3}.get(case, 2)

    job = flink.submit(script_of(weir, document, "--start", case))
    job.wait_for_checkpoint()
    topic.produce([{"id": 4}])
    job.until(lambda: {"id": 4} in rest_table.rows())

    assert_rows(rest_table.rows(), [{"id": number} for number in range(first, 5)])


@under_soak("aborted")
def test_only_committed_records_are_read(weir, flink, topic, rest_table, case):
    producer = topic.kafka.producer({"transactional.id": f"{case}-{topic.name}"})
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(topic.name, b'{"id": 1}')
    producer.flush()
    producer.abort_transaction()
    topic.produce([{"id": 2}])

    land(weir, flink, for_flink(contract(ID, rest_table, topic=topic)), rest_table, 1)

    assert rest_table.rows() == [{"id": 2}]


@under_soak(("PLAIN", "ssl.ca.location"), ("SCRAM-SHA-256", "ssl.ca.pem"))
def test_sasl_over_tls_with_the_password_by_reference(weir, flink, kafka, topic, rest_table, case):
    mechanism, authority = case
    topic.produce([{"id": 1}])
    properties = kafka.sasl_ssl_properties(mechanism)
    properties |= {"sasl.password": "{{ env.TEST_KAFKA_PASSWORD }}", "fetch.wait.max.ms": "50"}
    if authority == "ssl.ca.pem":
        del properties["ssl.ca.location"]
        properties[authority] = kafka.ca_file.read_text()
    document = contract(ID, rest_table, topic=topic, settings={"kafka": {"properties": properties}})
    document = for_flink(document, source={"bootstrapServers": kafka.sasl_ssl_servers})

    land(weir, flink, document, rest_table, 1)

    assert rest_table.rows() == [{"id": 1}]


@under_soak("TEST_CATALOG_TOKEN")
def test_a_catalog_token_by_reference(weir, flink, topic, rest_table, catalog_proxy, case):
    def admit(request, forward):
        is_known = request.header("Authorization") == f"Bearer {SECRETS[case]}"
        return forward(request) if is_known else catalog_error(401, "who are you?")

    rule = catalog_proxy.on(".*", "", admit, times=None)
    topic.produce([{"id": 1}])
    document = contract(ID, replace(rest_table, uri=catalog_proxy.url), topic=topic)
    document = for_flink(document, catalogAuth={"type": "bearer", "tokenEnv": case})

    land(weir, flink, document, rest_table, 1).cancel()

    assert rule.hits > 0
    assert rest_table.rows() == [{"id": 1}]


@under_soak("glue")
def test_a_catalog_that_wants_signatures(weir, flink, topic, rest_table, catalog_proxy, case):
    catalog_proxy.on(".*", "", GlueStandIn({ACCESS_KEY: SECRET_KEY}), times=None)
    topic.produce([{"id": 1}])
    folder = f"s3://warehouse/glue/{rest_table.database}"
    document = contract(ID, rest_table, topic=topic, settings={"iceberg": {"location": folder}})
    location = document["exposes"][0]["binding"]["location"]
    del location["warehouse"]
    location.update(catalog=case, uri=f"{catalog_proxy.url}/iceberg")
    location.update(region=GlueStandIn.REGION, account=GlueStandIn.ACCOUNT)

    land(weir, flink, for_flink(document), rest_table, 1).cancel()

    assert rest_table.load().location() == folder
    assert rest_table.rows() == [{"id": 1}]


@under_soak("shop.orders")
def test_dots_part_a_databases_levels(weir, flink, topic, rest_table, catalog, case):
    topic.produce([{"id": 1}])
    levels = (rest_table.database, *case.split("."))
    document = contract(ID, replace(rest_table, database=".".join(levels)), topic=topic)

    job = flink.submit(script_of(weir, for_flink(document)))

    job.until(lambda: catalog.client().load_table((*levels, "events")).current_snapshot())
    assert catalog.client().list_tables(levels) == [(*levels, "events")]
