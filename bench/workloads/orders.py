"""The `orders` workload: seeded JSON records of about 340 bytes."""

import random
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bench.workloads import values
from bench.workloads.workload import OFFSET, Reshaping, Workload

COUNTRIES = ("BR", "DE", "FR", "GB", "IN", "JP", "NG", "US")
CHANNELS = ("web", "android", "ios", "store", "partner")
CAMPAIGNS = ("none", "spring-sale", "newsletter-weekly", "loyalty-gold", "back-to-school")


def _item(rng: random.Random) -> str:
    cents = rng.randrange(50, 50_000)
    return (
        f'{{"sku":"SKU-{rng.randrange(20_000):05}","quantity":{rng.randint(1, 9)},'
        f'"price":{cents // 100}.{cents % 100:02}}}'
    )


def _record(rng: random.Random, index: int) -> str:
    items = ",".join(_item(rng) for _ in range(rng.randint(1, 5)))
    return (
        f'{{"event_id":"{values.token(rng, 32)}",'
        f'"event_time":"{values.moment(7 * index)}",'
        f'"customer":{{"id":"C-{rng.randrange(200_000):06}",'
        f'"country":"{rng.choice(COUNTRIES)}"}},'
        f'"attributes":{{"channel":"{rng.choice(CHANNELS)}",'
        f'"campaign":"{rng.choice(CAMPAIGNS)}"}},'
        f'"items":[{items}]}}'
    )


def orders(records: int) -> Iterator[str]:
    rng = random.Random(records)
    return (_record(rng, index) for index in range(records))


def _avro_record(name: str, /, **fields: Any) -> dict[str, Any]:
    members = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": members}


_AVRO_PRICE = {"type": "bytes", "logicalType": "decimal", "precision": 18, "scale": 2}
AVRO_SCHEMA = _avro_record(
    "Order",
    event_id="string",
    event_time={"type": "long", "logicalType": "timestamp-millis"},
    customer=["null", _avro_record("Customer", id="string", country="string")],
    attributes={"type": "map", "values": "string"},
    items={
        "type": "array",
        "items": _avro_record("Item", sku="string", quantity="int", price=_AVRO_PRICE),
    },
)

ORDERS = Workload(
    "orders",
    {
        "event_id": "string",
        "customer": {"id": "string"},
        "items": [{"sku": "string", "price": "decimal(18,2)"}],
    },
    orders,
    records=2_000_000,
    passes=4,
    required=["event_id"],
    reshaping=Reshaping(
        output={
            "event_id": "string",
            "customer_id": "string",
            "sku": "string",
            "price": "decimal(18,2)",
            OFFSET: "long",
        },
        contract={
            "explode": {"path": "items", "as": "item"},
            "columns": [
                {"name": "customer_id", "from": "customer.id"},
                {"name": "sku", "from": "item.sku"},
                {"name": "price", "from": "item.price"},
            ],
        },
        duckdb="SELECT event_id, customer_id, item.sku AS sku, item.price AS price FROM "
        "(SELECT event_id, customer.id AS customer_id, unnest(items) AS item FROM records)",
        flink=f"SELECT event_id, records.customer.id, sku, price, {OFFSET} "
        "FROM records CROSS JOIN UNNEST(items) AS item (sku, price)",
    ),
)
ORDERS_AVRO = replace(ORDERS, name="orders_avro", avro=AVRO_SCHEMA, passes=5)
