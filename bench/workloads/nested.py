"""The `nested` workload: shipments of structs, lists and a map, six levels deep, landed whole."""

import json
import random
from collections.abc import Iterator
from typing import Any

from bench.workloads import values
from bench.workloads.notation import Fields, Map
from bench.workloads.workload import Workload

_PLACE: Fields = {"city": "string", "point": {"lat": "double", "lon": "double"}}
_CONTENT: Fields = {"sku": "string", "price": "decimal(12,2)", "tags": ["string"]}
_FIELDS: Fields = {
    "id": "string",
    "sent_at": "timestamptz",
    "sender": {"account": "long", "contact": {"name": "string", "place": _PLACE}},
    "parcels": [{"grams": "int", "fragile": "boolean", "contents": [_CONTENT]}],
    "scans": [{"status": "string", "place": _PLACE}],
    "labels": Map("string"),
}


def _place(rng: random.Random) -> dict[str, Any]:
    point = {"lat": round(rng.uniform(35, 60), 4), "lon": round(rng.uniform(-10, 30), 4)}
    return {"city": values.word(rng), "point": point if rng.random() < 0.9 else None}


def _parcel(rng: random.Random) -> dict[str, Any]:
    contents = [
        {
            "sku": f"SKU-{values.skewed(rng, 20_000):05}",
            "price": values.money(rng),
            "tags": [values.word(rng, 40) for _ in range(rng.randint(0, 3))],
        }
        for _ in range(rng.randint(1, 3))
    ]
    return {"grams": rng.randrange(30_000), "fragile": rng.random() < 0.1, "contents": contents}


def nested(records: int) -> Iterator[str]:
    rng = random.Random(records)
    for n in range(records):
        contact = {"name": values.phrase(rng, 2), "place": _place(rng)}
        scans = rng.randint(0, 4)
        shipment = {
            "id": values.token(rng, 24),
            "sent_at": values.moment(7 * n),
            "sender": {"account": rng.randrange(10**6), "contact": contact},
            "parcels": [_parcel(rng) for _ in range(rng.randint(1, 3))],
            "scans": [{"status": values.word(rng, 6), "place": _place(rng)} for _ in range(scans)],
            "labels": {values.word(rng, 20): values.word(rng, 200) for _ in range(3)},
        }
        yield json.dumps(shipment, separators=(",", ":"))


NESTED = Workload("nested", _FIELDS, nested, records=600_000, passes=5)
