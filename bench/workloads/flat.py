"""The `flat` workload: records of 1.2 kB, with 50 columns of mixed types."""

import json
import random
from collections.abc import Callable, Iterator
from typing import Any

from bench.workloads import values
from bench.workloads.workload import Workload

type Draw = Callable[[random.Random, int], Any]

# For each sort of column: how many there are, their type, and a value for the nth record.
_SORTS: dict[str, tuple[int, str, Draw]] = {
    "serial": (1, "long", lambda _, n: n),
    "trace": (2, "string", lambda rng, _: values.token(rng, 16)),
    "status": (8, "string", lambda rng, _: values.word(rng, 12)),
    "city": (5, "string", lambda rng, _: values.word(rng)),
    "note": (3, "string", lambda rng, _: values.phrase(rng, 4)),
    "count": (8, "int", lambda rng, _: values.skewed(rng, 1000)),
    "account": (4, "long", lambda rng, _: rng.randrange(10**9)),
    "ratio": (6, "double", lambda rng, _: round(rng.gauss(50, 20), 3)),
    "amount": (4, "decimal(12,2)", lambda rng, _: values.money(rng)),
    "flag": (5, "boolean", lambda rng, _: rng.random() < 0.3),
    "seen_at": (3, "timestamptz", lambda rng, n: values.moment(7 * n + rng.randrange(5000))),
    "due_on": (1, "date", lambda rng, _: values.moment(rng.randrange(10**10))[:10]),
}
_COLUMNS = {
    f"{sort}_{number:02}": (kind, draw)
    for sort, (count, kind, draw) in _SORTS.items()
    for number in range(count)
}
_NULLABLE = list(_COLUMNS)[2::3]


def flat(records: int) -> Iterator[str]:
    rng = random.Random(records)
    for n in range(records):
        record = {name: draw(rng, n) for name, (_, draw) in _COLUMNS.items()}
        yield json.dumps(record | dict.fromkeys(rng.sample(_NULLABLE, 2)))


FLAT = Workload(
    "flat", {name: kind for name, (kind, _) in _COLUMNS.items()}, flat, records=500_000, passes=5
)
