"""The `upserts` workload: changes to accounts, four to a key on average, in no order of key."""

import random
from collections.abc import Iterator

from bench.workloads import values
from bench.workloads.workload import Workload


def upserts(records: int) -> Iterator[str]:
    rng = random.Random(records)
    for n in range(records):
        yield (
            f'{{"id":{rng.randrange(records // 4)},"version":{n},'
            f'"owner":"{values.phrase(rng, 2)}","plan":"{values.word(rng, 5)}",'
            f'"balance":{values.money(rng)},"changed_at":"{values.moment(7 * n)}"}}'
        )


UPSERTS = Workload(
    "upserts",
    {
        "id": "long",
        "version": "long",
        "owner": "string",
        "plan": "string",
        "balance": "decimal(12,2)",
        "changed_at": "timestamptz",
    },
    upserts,
    records=4_000_000,
    passes=3,
    key="id",
)
