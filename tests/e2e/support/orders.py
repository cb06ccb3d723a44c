"""Orders for the specification's complete contract, and the rows that it promises for them."""

import json
from decimal import Decimal


def produce_orders(topic, rng, count):
    """`count` in each partition. Some have no customer, no items, or items that lack a member."""
    for partition, end in topic.kafka.end_offsets(topic.name).items():
        orders = [_order(f"e-{partition}-{end + number}", rng) for number in range(count)]
        topic.produce(orders, partition=partition)


def order_items(topic):
    """One for each item of each order in the topic."""
    return [
        {
            "event_id": order["event_id"],
            "customer_id": (order["customer"] or {}).get("id"),
            "sku": item.get("sku"),
            "price": item.get("price") and item["price"].quantize(Decimal("0.01")),
            "kafka_offset": message.offset(),
        }
        for message in topic.messages()
        for order in [json.loads(message.value(), parse_float=Decimal)]
        for item in order["items"] or []
    ]


def _order(event_id, rng):
    items = [_item(rng) for _ in range(rng.randrange(1, 4))]
    customer = {"id": f"c-{rng.randrange(100)}"}
    return {
        "event_id": event_id,
        "customer": rng.choice([customer, customer, {}, None]),
        "items": rng.choice([items, items, items, [], None]),
    }


def _item(rng):
    item = {"sku": f"größe-{rng.randrange(1000)}", "price": rng.randrange(1, 10**8) / 100}
    return {name: value for name, value in item.items() if rng.random() < 0.9}
