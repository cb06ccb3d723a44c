"""Exactly once in an Iceberg table, whatever becomes of a commit or of the table's history."""

import dataclasses
import json
import shutil
import subprocess

import pytest
from pyiceberg.schema import Schema
from pyiceberg.types import LongType, NestedField, StringType

from support import contract, iceberg, write_jsonl
from testbed.proxy import Hold, lose_reply, refuse
from testbed.tables import LocalTable

FIELDS = {"id": "long!", "note": "string"}
SCHEMA = Schema(
    NestedField(1, "id", LongType(), required=True), NestedField(2, "note", StringType())
)
KEY = "weir.positions.test.events/land"
TABLE = "/tables/events$"


class Feed:
    """A folder of files, and the runs that land it."""

    def __init__(self, weir, folder):
        self.folder = folder
        self._weir = weir

    def add(self, name, *ids):
        write_jsonl(self.folder / name, [{"id": number} for number in ids], append=True)

    def arguments(self, command, table, **options):
        return (command, contract(FIELDS, table, **options), "--input", self.folder, "--threads", 1)

    def land(self, table, expect=0, **options):
        return self._weir.json(*self.arguments("run", table, **options), expect=expect)

    def start(self, table):
        return self._weir.start(*self.arguments("run", table))

    def reset(self, table, to, **options):
        self._weir(*self.arguments("reset", table, **options), "--to", to)


@pytest.fixture
def feed(weir, tmp_path):
    return Feed(weir, tmp_path / "feed")


@pytest.fixture
def proxied(rest_table, catalog_proxy, s3_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url, s3_endpoint=s3_proxy.url)


def ids(table):
    return sorted(row["id"] for row in table.rows())


def head(table):
    return table.load().current_snapshot().snapshot_id


def move_head(table, snapshot_id):
    iceberg.writable(table).manage_snapshots().set_current_snapshot(snapshot_id).commit()


def expire_with_pyiceberg(table):
    loaded = iceberg.writable(table)
    kept = {ref.snapshot_id for ref in loaded.refs().values()}
    old = [each.snapshot_id for each in loaded.snapshots() if each.snapshot_id not in kept]
    loaded.maintenance.expire_snapshots().by_ids(old).commit()


def replace(table, rows):
    """As REPLACE TABLE does: a new first snapshot, with the old ones and the properties kept."""
    metadata = iceberg.raw_metadata(table) | {"current-snapshot-id": -1, "refs": {}}
    iceberg.publish(table, json.dumps(metadata))
    iceberg.append(table, rows)


def assert_no_orphans(table):
    loaded = table.load()
    lists = sorted(snapshot.manifest_list for snapshot in loaded.snapshots())
    manifests = [each.manifest_path for each in loaded.current_snapshot().manifests(loaded.io)]
    assert iceberg.stored_files(table, ".avro") == sorted(lists + manifests)
    live = sorted(file.file_path for file in iceberg.data_files(table))
    assert iceberg.stored_files(table, ".parquet") == live


def test_the_record_is_in_the_summary_and_the_property(feed, table):
    feed.add("a", 1, 2)
    feed.land(table)
    feed.add("a", 3)
    feed.land(table)

    loaded = table.load()
    snapshot = loaded.current_snapshot()
    summary, stored = json.loads(snapshot.summary[KEY]), json.loads(loaded.properties[KEY])
    files = stored["finished"].pop("files")
    assert stored.items() >= summary.items()
    assert (summary["version"], summary["sequence"], summary["owner"]) == (1, 2, "native")
    assert (summary["sources"], summary["finished"]["count"]) == ([], 1)
    assert stored["snapshot_id"] == str(snapshot.snapshot_id)
    assert [(f["records"], f["since"], f.get("until")) for f in files] == [(2, 1, 2), (3, 2, None)]
    assert feed.land(table).data["commits"] == 0
    assert ids(table) == [1, 2, 3]


@pytest.mark.parametrize("status", [504, 409, 400, None])
def test_a_commit_whose_reply_is_lost_lands_once(feed, proxied, catalog_proxy, status):
    rule = catalog_proxy.on("POST", TABLE, lose_reply(status))
    feed.add("a", 1, 2, 3)

    assert feed.land(proxied).data["rows"] == 3
    assert (rule.hits, ids(proxied), len(proxied.load().snapshots())) == (1, [1, 2, 3], 1)
    assert_no_orphans(proxied)


def test_a_lost_reply_is_settled_behind_a_foreign_commit_and_an_expiry(
    feed, proxied, rest_table, catalog_proxy, java
):
    def land_and_bury(request, forward):
        reply = lose_reply(409)(request, forward)
        java.commit(rest_table)
        java.expire(rest_table)
        return reply

    catalog_proxy.on("POST", TABLE, land_and_bury)
    feed.add("a", 1, 2, 3)
    feed.land(proxied)

    assert (ids(proxied), len(proxied.load().snapshots())) == ([1, 2, 3], 1)


@pytest.mark.parametrize("status", [504, 409])
def test_nothing_is_deleted_when_the_reloads_fail_too(feed, proxied, catalog_proxy, java, status):
    outages = []

    def land_and_go_down(request, forward):
        outages.append(catalog_proxy.on(".*", "", refuse(503), times=None))
        return lose_reply(status)(request, forward)

    catalog_proxy.on("POST", TABLE, land_and_go_down)
    feed.add("a", 1, 2, 3)
    running = feed.start(proxied)
    running.until_logged("stalled")
    running.stop(expect=3)
    outages[0].lift()

    assert feed.land(proxied).data["rows"] == 0
    assert len(java.rows(proxied)) == 3


def test_a_request_that_lands_after_weir_has_stopped_finds_its_files(feed, proxied, catalog_proxy):
    delayed = []

    def keep_for_later(request, forward):
        delayed.append(lambda: forward(request))
        return refuse(504)(request, forward)

    rule = catalog_proxy.on("POST", TABLE, keep_for_later, times=None)
    feed.add("a", 1, 2, 3)
    running = feed.start(proxied)
    running.until_logged("stalled")
    running.stop(expect=3)
    rule.lift()

    assert [send().status for send in delayed[:2]] == [200, 409]
    assert feed.land(proxied).data["rows"] == 0
    assert ids(proxied) == [1, 2, 3]


def test_retries_reuse_their_files(
    weir, feed, proxied, rest_table, catalog_proxy, s3_proxy, tmp_path
):
    def lose_to_a_foreign_commit(request, forward):
        iceberg.append(rest_table, [{"id": 9}])
        return forward(request)

    catalog_proxy.on("POST", TABLE, refuse(503))
    catalog_proxy.on("POST", TABLE, lose_to_a_foreign_commit)
    feed.add("a", 1, 2, 3)
    (spool := tmp_path / "spool").mkdir()
    weir(*feed.arguments("run", proxied), env={"TMPDIR": str(spool)})

    uploads = [request.path for request in s3_proxy.requests if request.method == "PUT"]
    counts = [sum(part in path for path in uploads) for part in (".parquet", "-m0.avro", "/snap-")]
    assert counts == [1, 1, 2]
    assert ids(proxied) == [1, 2, 3, 9]
    assert_no_orphans(proxied)
    assert list(spool.iterdir()) == []


def test_the_loser_of_two_writers_removes_its_files(feed, proxied, rest_table, catalog_proxy):
    catalog_proxy.on("POST", TABLE, hold := Hold())
    feed.add("a", 1, 2, 3)
    loser = feed.start(proxied)
    loser.until(hold.arrived.is_set)
    with loser.paused():
        feed.land(rest_table)
        hold.release()
    loser.wait()

    assert ids(rest_table) == [1, 2, 3]
    assert_no_orphans(rest_table)


def test_pipelines_that_share_a_table_all_land(weir, table):
    options = ("--input", "-", "--commit-interval", "10ms", "--threads", 1)
    writers = [
        weir.start("run", contract(FIELDS, table, id=f"test.p{n}"), *options, stdin=subprocess.PIPE)
        for n in range(3)
    ]
    for turn in range(4):
        for index, writer in enumerate(writers):
            send(writer, turn * 3 + index)
        writers[0].until(lambda turn=turn: len(ids(table)) == 3 * (turn + 1))
    for writer in writers:
        writer.process.stdin.close()
        writer.wait()

    assert ids(table) == list(range(12))


def test_a_foreign_commit_and_javas_expiry_lose_no_position(feed, table, java):
    feed.add("a", 1, 2)
    feed.land(table)
    java.commit(table)
    java.expire(table)
    feed.add("b", 3)
    feed.land(table)

    assert ids(table) == [1, 2, 3]


@pytest.mark.parametrize("tagged", [False, True])
def test_a_foreign_commit_and_pyicebergs_expiry_lose_no_position(feed, local_table, tagged):
    feed.add("a", 1, 2)
    feed.land(local_table)
    if tagged:
        iceberg.writable(local_table).manage_snapshots().create_tag(head(local_table), "t").commit()
    iceberg.append(local_table, [{"id": 8}])
    iceberg.append(local_table, [{"id": 9}])
    expire_with_pyiceberg(local_table)
    assert local_table.load().current_snapshot().parent_snapshot_id is None
    feed.add("b", 3)
    feed.land(local_table)

    assert ids(local_table) == [1, 2, 3, 8, 9]


def test_a_rollback_to_any_snapshot_lands_exactly_what_it_lacks(feed, table, java):
    snapshots = []
    for name, number in [("a", 1), ("a", 2), ("b", 3), ("a", 4)]:
        feed.add(name, number)
        feed.land(table)
        snapshots.append(head(table))
    (feed.folder / "b").rename(feed.folder / "renamed")

    java.rollback(table, snapshots[0])
    assert feed.land(table).data["rows"] == 3
    # These are no longer ancestors of the head.
    for index in (2, 1, 3):
        move_head(table, snapshots[index])
        assert feed.land(table).data["rows"] == 3 - index
        assert ids(table) == [1, 2, 3, 4]


def test_a_rollback_to_before_the_first_commit_starts_from_nothing(feed, table, java):
    iceberg.create(table, SCHEMA)
    iceberg.append(table, [{"id": 8}])
    iceberg.append(table, [{"id": 9}])
    before = head(table)
    feed.add("a", 1, 2)
    feed.land(table)
    java.rollback(table, before)
    java.expire(table)
    feed.land(table)

    assert ids(table) == [1, 2, 8, 9]


def test_a_rollback_past_what_has_expired_stops_until_a_reset(feed, table, java):
    feed.add("a", 1)
    feed.land(table)
    java.commit(table)
    foreign = head(table)
    feed.add("a", 2)
    feed.land(table)
    java.rollback(table, foreign)
    java.expire(table)

    (error,) = feed.land(table, expect=1).errors
    assert (error["code"], "weir reset" in error["hint"]) == ("positions-unreconciled", True)
    feed.reset(table, "latest")
    feed.add("a", 3)
    feed.land(table)
    assert ids(table) == [1, 3]


@pytest.mark.parametrize("expired", [False, True])
def test_a_replaced_table_is_not_taken_for_an_expiry(feed, local_table, expired):
    feed.add("a", 1, 2)
    feed.land(local_table)
    replace(local_table, [{"id": 9}])
    if expired:
        expire_with_pyiceberg(local_table)

    assert feed.land(local_table, expect=1).error_codes == ["positions-unreconciled"]
    feed.reset(local_table, "earliest")
    feed.land(local_table)
    assert ids(local_table) == [1, 2, 9]


def test_finished_files_that_the_property_has_lost_stop_the_run(feed, table):
    feed.add("a", 1)
    feed.land(table)
    iceberg.writable(table).transaction().remove_properties(KEY).commit_transaction()

    assert feed.land(table, expect=1).error_codes == ["positions-unreconciled"]
    assert ids(table) == [1]


@pytest.mark.parametrize(
    ("change", "code", "status"),
    [
        ({"version": 2}, "positions-version", 1),
        ({"finished": None}, "positions-damaged", 1),
        ({"owner": "flink"}, "positions-owned", 3),
    ],
)
def test_a_record_that_is_not_ours_to_continue_stops_the_run(
    feed, table, java, change, code, status
):
    feed.add("a", 1)
    feed.land(table)
    java.commit(table)
    java.expire(table)
    changed = json.dumps(json.loads(table.load().properties[KEY]) | change)
    iceberg.writable(table).transaction().set_properties({KEY: changed}).commit_transaction()
    feed.add("a", 2)

    assert feed.land(table, expect=status).error_codes == [code]
    assert ids(table) == [1]


def test_a_second_pipeline_id_needs_a_source_of_its_own(weir, feed, table, tmp_path):
    feed.add("a", 1)
    feed.land(table)
    assert feed.land(table, id="test.renamed", expect=1).error_codes == ["source-held"]

    other = Feed(weir, tmp_path / "other")
    other.add("b", 2)
    other.land(table, id="test.other")
    feed.add("a", 3)
    feed.land(table)
    assert ids(table) == [1, 2, 3]


def send(running, number):
    running.process.stdin.write(json.dumps({"id": number}).encode() + b"\n")
    running.process.stdin.flush()


@pytest.fixture
def running(weir, table):
    """A run that has landed the ids 1 and 2, a commit each, and waits for more."""
    options = ("--input", "-", "--commit-interval", "10ms")
    started = weir.start("run", contract(FIELDS, table), *options, stdin=subprocess.PIPE)
    for number in (1, 2):
        send(started, number)
        started.until(lambda number=number: number in ids(table))
    yield started
    started.process.stdin.close()


def test_a_rollback_fences_a_running_writer(running, table, java):
    java.rollback(table, table.load().current_snapshot().parent_snapshot_id)
    send(running, 3)

    assert "rolled back" in running.wait(expect=3).stderr
    assert ids(table) == [1]
    assert len(iceberg.stored_files(table, ".parquet")) == 2


def test_a_table_that_is_dropped_and_made_again_stops_a_running_writer(running, table):
    if isinstance(table, LocalTable):
        shutil.rmtree(table.path)
    else:
        table.catalog.client().drop_table((table.database, table.table))
    iceberg.create(table, SCHEMA)
    send(running, 3)

    assert "error[table-changed]" in running.wait(expect=3).stderr
    assert ids(table) == []


def test_a_schema_change_is_checked_before_the_next_commit(running, table):
    iceberg.writable(table).update_schema().add_column("added", LongType()).commit()
    send(running, 3)
    running.until(lambda: 3 in ids(table))
    iceberg.writable(table).update_schema().delete_column("note").commit()
    send(running, 4)

    assert "'note' is missing from the table" in running.wait(expect=1).stderr
    assert ids(table) == [1, 2, 3]


def test_a_column_that_is_dropped_and_added_again_stops_a_running_writer(running, table):
    iceberg.writable(table).update_schema().delete_column("note").commit()
    iceberg.writable(table).update_schema().add_column("note", StringType()).commit()
    send(running, 3)

    assert "error[table-changed]" in running.wait(expect=3).stderr
    assert ids(table) == [1, 2]
