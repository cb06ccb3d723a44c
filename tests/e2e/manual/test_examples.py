"""The commands of each example's README, and what they leave, by an independent reader."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro

from manual.reader import follow, following
from support import Topic, assert_rows
from support.program import REPOSITORY
from testbed.tables import LocalTable, ParquetFolder


def records(example):
    lines = (REPOSITORY / "examples" / example).read_text().splitlines()
    return [json.loads(line) for line in lines]


def table(weir, database, name):
    return LocalTable(weir.folder / "warehouse", database, name)


def assert_has_the_order_lines(weir):
    landed = table(weir, "shop", "order_lines").rows()
    assert_rows(
        [{name: row[name] for name in ("order_id", "sku", "price")} for row in landed],
        [
            {"order_id": order["order_id"], "sku": line["sku"], "price": cents(line["price"])}
            for order in records("orders/orders.jsonl")
            for line in order["lines"]
        ],
    )


def cents(text):
    return Decimal(text).quantize(Decimal("0.01"))


def test_orders(weir, kafka):
    with following(weir, "examples/orders/README.md", kafka=kafka) as reader:
        topic = Topic(kafka, reader.own("topic", "shop.orders"))
        reader.run_to("weir run produce.yaml")
        assert_has_the_order_lines(weir)
    assert topic.rows() == records("orders/orders.jsonl")
    assert_has_the_order_lines(weir)


def test_csv_to_parquet(weir):
    follow(weir, "examples/csv-to-parquet/README.md")
    assert [tuple(row.values()) for row in ParquetFolder(weir.folder / "landed").rows()] == [
        ("KETTLE-1L", date(2026, 3, 1), Decimal("34.90")),
        ("MUG;BLUE", date(2026, 3, 1), Decimal("6.50")),
        ("TEA-GREEN", date(2026, 4, 1), None),
    ]


def test_avro_files(weir):
    follow(weir, "examples/avro-files/README.md")
    [file] = (weir.folder / "landed").glob("*.avro")
    with file.open("rb") as opened:
        landed = [(row["station"], row["celsius"]) for row in fastavro.reader(opened)]
    assert landed == [("harbour", Decimal("4.5")), ("summit", Decimal("-11.2")), ("harbour", None)]


def test_debezium(weir):
    follow(weir, "examples/debezium/README.md")
    assert weir("run", "pipeline.yaml").stdout == ""


def test_upserts(weir):
    follow(weir, "examples/upserts/README.md")
    rows = table(weir, "logistics", "parcels").rows()
    assert sorted(tuple(row.values()) for row in rows) == [
        (1, "south", "in transit"),
        (3, "south", "booked"),
    ]


def test_dead_letters(weir):
    follow(weir, "examples/dead-letters/README.md")
    assert_rows(table(weir, "web", "views").rows(), records("dead-letters/views.jsonl"))


def test_ci(weir):
    follow(weir, "examples/ci/README.md")


def test_avro_with_a_registry(weir, kafka, registry):
    with following(
        weir, "examples/avro-registry/README.md", kafka=kafka, registry=registry
    ) as reader:
        topic = reader.own("topic", "payments")
    assert list(registry.subjects) == [f"{topic}-value"]
    assert_rows(
        table(weir, "bank", "payments").rows(),
        [
            {"id": it["id"], "amount": cents(it["amount"]), "currency": it["account"]["currency"]}
            for it in records("avro-registry/payments.jsonl")
        ],
    )


def test_protobuf_with_a_registry(weir, kafka, registry):
    with following(
        weir, "examples/protobuf-registry/README.md", kafka=kafka, registry=registry
    ) as reader:
        reader.own("topic", "bikes.rides")
    assert_rows(
        table(weir, "bikes", "rides").rows(),
        [
            ride | {"started_at": datetime.fromisoformat(ride["started_at"]).astimezone(UTC)}
            for ride in records("protobuf-registry/rides.jsonl")
        ],
    )


def test_kafka_to_kafka(weir, kafka):
    with following(weir, "examples/kafka-to-kafka/README.md", kafka=kafka) as reader:
        reader.own("topic", "signups.raw")
        clean = Topic(kafka, reader.own("topic", "signups.clean"))
    assert [(each.key(), json.loads(each.value())) for each in clean.messages()] == [
        (b"u1", {"user_id": "u1", "plan": "free"}),
        (b"u2", {"user_id": "u2", "plan": "team"}),
    ]


def test_fluss(weir, fluss):
    with following(weir, "examples/fluss/README.md", fluss=fluss) as reader:
        database = reader.own("database", "retail")
        customers = fluss.create_table(
            {"id": "BIGINT", "tier": "STRING"},
            database=database,
            name="customers",
            primary_key=["id"],
        )
    newest = [{"id": 1, "tier": "gold"}, {"id": 2, "tier": "basic"}]
    assert_rows(customers.rows(), newest)
    assert_rows(table(weir, database, "customers").rows(), newest)


def test_seatunnel(weir, fluss):
    with following(weir, "examples/seatunnel/README.md", fluss=fluss) as reader:
        database = reader.own("database", "shop")
        names = ("orders", "refunds")
        for number, name in enumerate(names):
            source = fluss.create_table({"id": "INT"}, database=database, name=name)
            source.append([{"id": number}])
    assert [table(weir, database, name).rows() for name in names] == [[{"id": 0}], [{"id": 1}]]


def test_streamt(weir):
    follow(weir, "examples/streamt/README.md")
