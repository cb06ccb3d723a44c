"""Debezium's events into a keyed table, and a plain dict that is told the same."""

import json
import subprocess

from support.pipelines import pipeline
from support.records import encode

FIELDS = {"id": "long!", "p": "string!", "v": "long!"}
KAFKA_PARTITIONS = 3


def row(key, value=0, partition="a"):
    return {"id": key, "p": partition, "v": value}


def create(after):
    return {"op": "c", "before": None, "after": after}


def update(after, before=None):
    return {"op": "u", "before": before, "after": after}


def delete(key):
    return {"op": "d", "before": {"id": key}, "after": None}


def keyed(source, table, fields=FIELDS, key=("id",), envelope=True, **iceberg):
    """A pipeline file. `iceberg` has more keys of the sink, such as `deletes`."""
    settings = {"envelope": "debezium"} if envelope else None
    file = pipeline(fields, source, table, primary_keys=list(key), source_settings=settings)
    file["sink"]["iceberg"] |= iceberg
    return file


def head(table):
    """The id of the current snapshot, if there is one."""
    return table.load().metadata.current_snapshot_id if table.exists() else None


class PipedRun:
    """A run that stays up, and so keeps its index, while a test feeds it and changes its table."""

    def __init__(self, weir, table, name="events", **options):
        file = keyed("unused", table, **{"upkeep": False} | options) | {"name": name}
        flags = ["--input", "-", "--commit-interval", "50ms"]
        self.running = weir.start("run", file, *flags, stdin=subprocess.PIPE)
        self._table = table

    def send(self, events):
        """They are few, so they reach weir together."""
        self.running.process.stdin.write(b"".join(encode(event) + b"\n" for event in events))
        self.running.process.stdin.flush()

    def commit(self, events):
        before = head(self._table)
        self.send(events)
        self.running.until(lambda: head(self._table) != before)

    def end(self):
        self.running.process.stdin.close()
        return self.running.wait()


class History:
    """Seeded inserts, updates and deletes, of which a third go to a few hot keys."""

    def __init__(self, rng, keys):
        self._rng = rng
        self._keys = keys
        self._rows = {}
        self._count = 0

    def rows(self):
        return list(self._rows.values())

    def events(self, count):
        """Pairs of the Kafka partition that the key belongs to, and an event as JSON."""
        for _ in range(count):
            key = self._rng.randrange(self._rng.choice([30, self._keys, self._keys]))
            yield key % KAFKA_PARTITIONS, json.dumps(self._change(key))

    def _change(self, key):
        self._count += 1
        before = self._rows.pop(key, None)
        after = row(key, self._count, self._rng.choice("abcd"))
        luck = self._rng.random()
        # Also of a key that is not there.
        if luck < 0.2:
            return delete(key)
        if before and luck < 0.25:
            after["id"] += KAFKA_PARTITIONS
        self._rows[after["id"]] = after
        if not before:
            return create(after)
        return update(after, before if luck < 0.6 else None)
