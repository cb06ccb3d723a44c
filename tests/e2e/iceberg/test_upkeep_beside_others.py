"""Upkeep while others commit, and while the catalog or S3 fails."""

import dataclasses
import json
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from pyiceberg.exceptions import CommitFailedException, ValidationException
from tended import (
    POSITION_DELETES,
    Stream,
    appending,
    assert_stores_what_it_reaches,
    fill,
    keeping,
    live,
    maintain,
    operations,
    roll_back,
    rows,
    snapshot_ids,
    upserting,
)

from support import assert_rows, eventually, iceberg, scale
from support.upserts import History, create, delete, update
from testbed.proxy import Hold, lose_reply, refuse

TABLE = "/tables/events$"


@pytest.fixture
def proxied(rest_table, catalog_proxy, s3_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url, s3_endpoint=s3_proxy.url)


def is_compaction(request):
    return b'"replace"' in request.body


def is_expiry(request):
    return b"remove-snapshots" in request.body


def once_for(proxy, matches, action):
    """Returns a list, which has the commit that `action` took once there was one."""
    taken = []

    def choose(request, forward):
        if taken or not matches(request):
            return forward(request)
        taken.append(json.loads(request.body))
        return action(request, forward)

    proxy.on("POST", TABLE, choose, times=None)
    return taken


class TestOvertaken:
    """Another writer commits between a compaction's rewrite and its commit."""

    @pytest.fixture
    def overtake(self, weir, rest_table, proxied, catalog_proxy):
        def run(meanwhile, deletes="position"):
            file = upserting(rest_table, deletes=deletes)
            commits = [map(create, rows(range(100, 130))), map(create, rows(range(30)))]
            fill(weir, file, rest_table, [*commits, [delete(1), delete(104)]])
            once_for(catalog_proxy, is_compaction, hold := Hold())
            running = weir.start("maintain", upserting(proxied))
            running.until(hold.arrived.is_set)
            meanwhile(file)
            hold.release()
            running.wait()
            return [key for key in [*range(30), *range(100, 130)] if key not in (1, 104)]

        return run

    @pytest.mark.parametrize("deletes", ["position", "equality"])
    def test_new_deletes_hold_for_the_new_file(self, weir, java, rest_table, overtake, deletes):
        changes = [[delete(0), delete(129)], [delete(105), update(rows([7], 1)[0])]]
        keys = overtake(lambda file: fill(weir, file, rest_table, changes), deletes)

        expected = rows(set(keys) - {0, 129, 105, 7}) + rows([7], 1)
        assert_rows(java.rows(rest_table), expected)
        assert sorted(each.record_count for each in live(rest_table)) == [1, 58]
        if deletes == "position":
            assert [each.record_count for each in live(rest_table, POSITION_DELETES)] == [4]
            assert_rows(rest_table.rows(), expected)
        assert_stores_what_it_reaches(rest_table)

    def test_it_is_dropped_if_its_inputs_are_gone(self, java, rest_table, overtake):
        keys = overtake(lambda _: java.compact(rest_table))
        assert len(live(rest_table)) == 1
        assert_rows(rest_table.rows(), rows(keys))
        assert_stores_what_it_reaches(rest_table)

    def test_a_rollback_brings_back_the_deleted_rows(self, rest_table, overtake):
        keys = overtake(lambda _: roll_back(rest_table, snapshot_ids(rest_table)[1]))
        assert_rows(rest_table.rows(), rows([*keys, 1, 104]))


@pytest.mark.parametrize("step", [is_compaction, is_expiry])
@pytest.mark.parametrize("fault", [lose_reply(504), lose_reply(409), refuse(503)], ids=range(3))
def test_a_commit_of_unknown_outcome_lands_once(weir, proxied, catalog_proxy, step, fault):
    file = appending(proxied, upkeep=keeping(1))
    fill(weir, file, proxied, [rows([key]) for key in range(3)])
    taken = once_for(catalog_proxy, step, fault)

    done = maintain(weir, file)

    assert taken
    assert (done["compaction"]["data_files_removed"], done["expiry"]["snapshots"]) == (3, 3)
    assert_rows(proxied.rows(), rows(range(3)))
    assert_stores_what_it_reaches(proxied)


@pytest.mark.parametrize("step", [is_compaction, is_expiry])
def test_no_file_is_removed_while_the_outcome_is_unknown(weir, proxied, catalog_proxy, step):
    def land_and_go_down(request, forward):
        catalog_proxy.on("GET", TABLE, refuse(503), times=None)
        return lose_reply(504)(request, forward)

    file = appending(proxied, upkeep=keeping(1))
    fill(weir, file, proxied, [rows([key]) for key in range(3)])
    once_for(catalog_proxy, step, land_and_go_down)

    weir("maintain", file, expect=3)

    assert len(iceberg.stored_files(proxied, ".parquet")) == 4
    assert_rows(proxied.rows(), rows(range(3)))


def test_a_run_goes_on_when_its_compaction_is_refused(weir, proxied, catalog_proxy):
    taken = once_for(catalog_proxy, is_compaction, refuse(400))
    stream = Stream(weir, appending(proxied), proxied)
    for key in range(8):
        stream.commit(rows([key]))
    stream.running.until_logged("is put off")
    stream.commit(rows([8]))
    stream.end()

    assert taken
    assert operations(proxied) == ["append"] * 9 + ["replace"]
    assert_stores_what_it_reaches(proxied)


def test_a_run_compacts_though_every_expiry_fails(weir, proxied, catalog_proxy):
    def choose(request, forward):
        return refuse(500)(request, forward) if is_expiry(request) else forward(request)

    file = appending(proxied, upkeep=keeping(1))
    fill(weir, file, proxied, [rows([key]) for key in range(8)])
    catalog_proxy.on("POST", TABLE, choose, times=None)

    assert "is put off" in Stream(weir, file, proxied).end().stderr

    assert operations(proxied) == ["append"] * 8 + ["replace"]


def test_each_update_removes_one_snapshot_as_older_catalogs_need(weir, proxied, catalog_proxy):
    file = appending(proxied, upkeep=keeping(1))
    fill(weir, file, proxied, [rows([key]) for key in range(3)])
    ids = snapshot_ids(proxied)
    taken = once_for(catalog_proxy, is_expiry, lambda request, forward: forward(request))

    maintain(weir, file)

    removals = [each for each in taken[0]["updates"] if each["action"] == "remove-snapshots"]
    assert [each["snapshot-ids"] for each in removals] == [[each] for each in ids]
    assert operations(proxied) == ["replace"]


def test_a_long_step_of_maintain_is_logged(weir, proxied, catalog_proxy):
    file = appending(proxied)
    fill(weir, file, proxied, [rows([key]) for key in range(2)])
    catalog_proxy.on("POST", TABLE, hold := Hold(), times=None)
    running = weir.start("maintain", file)
    running.until_logged("compacting, part 1 of 1")
    hold.release()
    assert "rewrote 2 data files as 1" in running.wait().stdout


def test_a_run_commits_while_it_compacts_and_a_signal_ends_both(weir, proxied, s3_proxy):
    stream = Stream(weir, appending(proxied), proxied)
    s3_proxy.on("GET", r"\.parquet", hold := Hold())
    for key in range(12):
        stream.commit(rows([key]))
    stream.running.until(hold.arrived.is_set)
    stream.running.process.terminate()
    stream.running.until_logged("stopping")
    hold.release()
    stream.running.wait()

    assert_rows(proxied.rows(), rows(range(12)))
    assert_stores_what_it_reaches(proxied)


def test_an_idle_run_leaves_the_catalog_alone(weir, proxied, catalog_proxy):
    stream = Stream(weir, appending(proxied), proxied)
    stream.commit(rows([0]))
    seen = len(catalog_proxy.requests)
    eventually(lambda: len(catalog_proxy.requests) > seen)
    # The next look is four times as far off as the first.
    with pytest.raises(AssertionError):
        eventually(lambda: len(catalog_proxy.requests) > seen + 1, timeout=1.5)
    assert catalog_proxy.requests[-1].method == "GET"


def lost_a_race(error):
    """To weir's commit or compaction, or to its expiry of the snapshot that was being read."""
    signs = ["CommitFailed", "NotFound", "NoSuchKey", "does not exist", "Cannot find snapshot"]
    # The second is the catalog's answer to an expiry of more snapshots than it has left.
    signs += ["ValidationException", "arraySize cannot be negative"]
    kinds = FileNotFoundError | CommitFailedException | ValidationException
    return isinstance(error, kinds) or any(sign in str(error) for sign in signs)


class OtherEngines:
    """Java and PyIceberg take turns to append, compact and expire."""

    def __init__(self, java, table):
        self.rows = []
        self._java, self._table = java, table

    def take_turn(self, turn):
        added = rows([-1 - turn])
        steps = [
            lambda: self._java.append(self._table, added),
            lambda: self._java.compact(self._table),
            lambda: self._java.expire(self._table, keep=3),
            lambda: iceberg.append(self._table, added),
            self._rewrite_with_pyiceberg,
            self._expire_with_pyiceberg,
        ]
        eventually(lambda: self._attempt(steps[turn % len(steps)]))
        self.rows += added if turn % 3 == 0 else []

    @staticmethod
    def _attempt(step):
        try:
            step()
        except Exception as error:
            if not lost_a_race(error):
                raise
            return False
        return True

    def _rewrite_with_pyiceberg(self):
        loaded = self._table.load()
        # It has no compaction, but an overwrite copies files. It knows no deletes.
        if not loaded.schema().identifier_field_ids:
            loaded.overwrite(pa.Table.from_pylist(self.rows, loaded.schema().as_arrow()), "id < 0")

    def _expire_with_pyiceberg(self):
        loaded = self._table.load()
        old = sorted(loaded.snapshots(), key=lambda each: each.sequence_number)[:-3]
        if old:
            loaded.maintenance.expire_snapshots().by_ids([s.snapshot_id for s in old]).commit()


@pytest.mark.parametrize("deletes", [None, "position", "equality"])
def test_other_engines_append_compact_and_expire_while_weir_writes(
    weir, java, rest_table, rng, deletes
):
    history, appended = History(rng, keys=200), []
    make = upserting if deletes else appending
    file = make(rest_table, upkeep=keeping(10), **({"deletes": deletes} if deletes else {}))
    others = OtherEngines(java, rest_table)

    def commit():
        added = rows(range(len(appended), len(appended) + 5))
        appended.extend(added)
        stream.commit([event for _, event in history.events(10)] if deletes else added)

    stream = Stream(weir, file, rest_table)
    commit()
    with ThreadPoolExecutor(1) as pool:
        for turn in range(scale(6, 240)):
            done = pool.submit(others.take_turn, turn)
            for _ in range(rng.randrange(2, 5)):
                commit()
            done.result()
    stream.end()

    expected = (history.rows() if deletes else appended) + others.rows
    assert_rows(java.rows(rest_table), expected)
    if deletes != "equality":
        assert_rows(rest_table.rows(), expected)


def test_maintain_is_safe_beside_a_running_weir(weir, java, local_table, rng):
    history = History(rng, keys=200)
    file = upserting(local_table, upkeep=keeping(1))
    stream = Stream(weir, file, local_table)
    stream.commit([event for _, event in history.events(20)])
    for _ in range(scale(3, 100)):
        running = weir.start("maintain", file, "--remove-orphans")
        for _ in range(15):
            stream.commit([event for _, event in history.events(20)])
        running.wait()
    stream.end()

    assert_rows(local_table.rows(), history.rows())
    assert_rows(java.rows(local_table), history.rows())
