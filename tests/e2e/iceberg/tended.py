"""Tables with many commits, and what their files and snapshots come to."""

import json
import re
import subprocess
import time
from pathlib import Path

from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField, StringType

from support import iceberg, pipeline, write_jsonl
from support.records import encode
from support.timing import PATIENCE_SECONDS
from support.upserts import FIELDS, keyed, row
from testbed.tables import LocalTable

SCHEMA = Schema(
    NestedField(1, "id", LongType(), required=True),
    NestedField(2, "p", StringType(), required=True),
    NestedField(3, "v", LongType(), required=True),
)
HOUR_MILLIS = 3_600_000
DATA, POSITION_DELETES, EQUALITY_DELETES = range(3)
_VERSION = re.compile(r"v\d+\.metadata\.json")


def keeping(snapshots, **more):
    return {"min_snapshots": snapshots, "max_snapshot_age": "1ms", **more}


def rows(ids, value=0):
    return [row(key, value, "ab"[key % 2]) for key in ids]


def appending(table, source="unused", name="events", **settings):
    file = pipeline(FIELDS, source, table, name=name)
    file["sink"]["iceberg"] |= settings
    return file


def upserting(table, source="unused", **settings):
    return keyed(source, table, **settings)


class Folder:
    """A pipeline that lands a folder, with one run for each file."""

    def __init__(self, weir, table, name="events", **settings):
        self.path = weir.folder / name
        self.file = appending(table, self.path, name, **settings)
        self._weir = weir

    def land(self, records, expect=0):
        self.path.mkdir(exist_ok=True)
        write_jsonl(self.path / f"{len(list(self.path.iterdir())):04}.jsonl", records)
        return self.run(expect)

    def run(self, expect=0):
        return self._weir.json("run", self.file, "--threads", 1, expect=expect)


class Stream:
    """A run that reads a pipe, and makes one commit for each call."""

    def __init__(self, weir, file, table):
        flags = ["--input", "-", "--commit-interval", "2ms", "--threads", 1]
        self.running = weir.start("run", file, *flags, stdin=subprocess.PIPE)
        self._key = f"weir.positions.{file['name']}"
        self._table = table

    def send(self, records):
        self.running.process.stdin.write(b"".join(encode(each) + b"\n" for each in records))
        self.running.process.stdin.flush()

    def commit(self, records):
        """They must be few, so that they reach weir together."""
        before = self._record()
        self.send(records)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._record() == before:
            assert self.running.alive, self.running.report()
            assert time.monotonic() < deadline, self.running.report()
            time.sleep(0.003)

    def end(self):
        self.running.process.stdin.close()
        return self.running.wait()

    def _record(self):
        return metadata(self._table).get("properties", {}).get(self._key)


def fill(weir, file, table, commits):
    """Lands each list of records in a commit of its own, with no upkeep."""
    sink = file["sink"] | {"iceberg": file["sink"]["iceberg"] | {"upkeep": False}}
    stream = Stream(weir, file | {"sink": sink}, table)
    for records in commits:
        stream.commit(records)
    stream.end()


def maintain(weir, file, *flags):
    """What it says of the file's one table."""
    (done,) = weir.json("maintain", file, *flags).data["tables"]
    return done


def newest_version(table):
    folder = table.path / "metadata"
    names = [path.name for path in folder.iterdir()] if folder.exists() else []
    numbers = [int(name.split(".")[0][1:]) for name in names if _VERSION.fullmatch(name)]
    return folder / f"v{max(numbers)}.metadata.json" if numbers else None


def metadata(table):
    """As plain JSON, which is quick to poll; empty if there is no table."""
    if isinstance(table, LocalTable):
        path = newest_version(table)
        return json.loads(path.read_text()) if path else {}
    return json.loads(table.load().metadata.model_dump_json()) if table.exists() else {}


def snapshots(table):
    return sorted(metadata(table)["snapshots"], key=lambda each: each["sequence-number"])


def snapshot_ids(table):
    return [each["snapshot-id"] for each in snapshots(table)]


def operations(table):
    return [each["summary"]["operation"] for each in snapshots(table)]


def edit(table, change):
    """Publishes a local table's metadata as `change` leaves it."""
    document = metadata(table)
    change(document)
    iceberg.publish(table, json.dumps(document))


def age(table, millis):
    """Makes every snapshot so much older."""

    def change(document):
        for entry in document["snapshots"] + document["snapshot-log"]:
            entry["timestamp-ms"] -= millis

    edit(table, change)


def roll_back(table, snapshot_id):
    iceberg.writable(table).manage_snapshots().set_current_snapshot(snapshot_id).commit()


def tag(table, name, snapshot_id):
    iceberg.writable(table).manage_snapshots().create_tag(snapshot_id, name).commit()


def live(table, content=DATA):
    """The current snapshot's files, by PyIceberg."""
    loaded = table.load()
    manifests = loaded.current_snapshot().manifests(loaded.io)
    entries = [entry for each in manifests for entry in each.fetch_manifest_entry(loaded.io)]
    return [entry.data_file for entry in entries if entry.data_file.content == content]


def assert_stores_what_it_reaches(table):
    """Every file of every snapshot is there, and no other."""
    loaded = table.load()
    reached = {each.manifest_list for each in loaded.snapshots()}
    manifests = {m.manifest_path: m for s in loaded.snapshots() for m in s.manifests(loaded.io)}
    for path, manifest in manifests.items():
        reached |= {
            path,
            *(e.data_file.file_path for e in manifest.fetch_manifest_entry(loaded.io)),
        }
    stored = iceberg.stored_files(table, ".avro") + iceberg.stored_files(table, ".parquet")
    assert {Path(each).name for each in stored} == {Path(each).name for each in reached}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
