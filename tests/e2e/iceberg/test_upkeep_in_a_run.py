"""What `weir run` does for its table, and when."""

import json
import time

import pytest
from tended import (
    EQUALITY_DELETES,
    HOUR_MILLIS,
    POSITION_DELETES,
    SCHEMA,
    Folder,
    Stream,
    age,
    appending,
    assert_stores_what_it_reaches,
    fill,
    keeping,
    live,
    metadata,
    newest_version,
    operations,
    rows,
    snapshots,
    upserting,
)

from support import assert_rows, iceberg, scale, write_jsonl
from support.upserts import History, create, update


def test_metadata_and_files_stay_level_over_many_commits(weir, java, local_table):
    commits = scale(300, 5_000)
    stream = Stream(weir, appending(local_table, upkeep=keeping(100)), local_table)
    sent, seen = 0, {}
    while len(seen) < commits:
        # A record that fills a chunk spares the commit the reader's wait for more.
        stream.send([json.dumps(rows([sent])[0]) + " " * 2**20])
        sent += 1
        version = newest_version(local_table)
        text = version.read_text() if version else "{}"
        for snapshot in json.loads(text).get("snapshots", []):
            if snapshot["summary"]["operation"] == "append":
                files = int(snapshot["summary"]["total-data-files"])
                seen.setdefault(snapshot["snapshot-id"], (len(text), files))
    assert "warning" not in stream.end().stderr

    sizes, counts = zip(*seen.values(), strict=True)
    assert max(sizes[200:]) < 2 * sizes[199]
    assert max(counts) < 100
    loaded = local_table.load()
    assert len(loaded.snapshots()) == len(loaded.metadata.metadata_log) == 100
    assert len(loaded.current_snapshot().manifests(loaded.io)) < 100
    assert len(iceberg.stored_files(local_table, ".metadata.json")) == 101
    assert_rows(local_table.rows(), rows(range(sent)))
    assert_rows(java.rows(local_table), rows(range(sent)))
    assert_stores_what_it_reaches(local_table)


@pytest.mark.parametrize("deletes", ["position", "equality"])
def test_a_stream_of_upserts_does_not_starve_compaction(weir, java, local_table, rng, deletes):
    history = History(rng, keys=scale(1_000, 20_000))
    file = upserting(local_table, deletes=deletes, partition_by=["p"], upkeep=keeping(20))
    stream = Stream(weir, file, local_table)
    most = 0
    for _ in range(scale(60, 2_000)):
        stream.commit([event for _, event in history.events(20)])
        summary = snapshots(local_table)[-1]["summary"]
        most = max(most, int(summary["total-data-files"]) + int(summary["total-delete-files"]))
    assert "warning" not in stream.end().stderr

    assert most < 4 * scale(50, 75), "in four partitions"
    assert_rows(java.rows(local_table), history.rows())
    if deletes == "position":
        assert_rows(local_table.rows(), history.rows())
    assert_stores_what_it_reaches(local_table)


@pytest.mark.parametrize(
    ("deletes", "content"), [("position", POSITION_DELETES), ("equality", EQUALITY_DELETES)]
)
def test_a_large_file_is_spared_while_its_few_deletes_are_merged(
    weir, java, local_table, tmp_path, deletes, content
):
    file = upserting(local_table, deletes=deletes)
    first = write_jsonl(tmp_path / "first.jsonl", map(create, rows(range(2000))))
    weir("run", file, "--input", first)
    (large,) = live(local_table)
    stream = Stream(weir, file, local_table)
    for key in range(20):
        stream.commit([update(rows([key], 1)[0])])
    stream.end()

    assert large.file_path in [each.file_path for each in live(local_table)]
    assert len(live(local_table, content)) < 10
    assert_rows(java.rows(local_table), rows(range(20), 1) + rows(range(20, 2000)))


def test_a_short_run_makes_no_commit_of_upkeep(weir, local_table):
    stream = Stream(weir, appending(local_table), local_table)
    for key in range(5):
        stream.commit(rows([key]))
    stream.end()
    assert operations(local_table) == ["append"] * 5
    assert newest_version(local_table).name == "v6.metadata.json"


def test_repeated_bounded_runs_keep_the_table_tidy(weir, local_table):
    folder = Folder(weir, local_table, upkeep=keeping(3))
    for key in range(17):
        assert folder.land(rows([key])).data["records"] == 1
    assert (len(live(local_table)), len(snapshots(local_table))) == (3, 3)
    assert_rows(local_table.rows(), rows(range(17)))
    assert_stores_what_it_reaches(local_table)


@pytest.mark.parametrize(
    ("by_weir", "settings", "tended"),
    [(True, {"upkeep": False}, False), (False, {}, False), (False, {"upkeep": True}, True)],
)
def test_only_weirs_own_tables_are_tended_unasked(weir, local_table, by_weir, settings, tended):
    if not by_weir:
        iceberg.create(local_table, SCHEMA)
    stream = Stream(weir, appending(local_table, **settings), local_table)
    for key in range(9):
        stream.commit(rows([key]))
    stream.end()
    assert ("replace" in operations(local_table)) == tended


@pytest.mark.parametrize(
    ("upkeep", "warnings"),
    [({"min_snapshots": 1}, 1), ({"min_snapshots": 1, "enabled": False}, 0), ({}, 0)],
)
def test_settings_that_a_run_ignores_get_a_warning(weir, local_table, upkeep, warnings):
    iceberg.create(local_table, SCHEMA)
    outcome = Folder(weir, local_table, upkeep=upkeep).land(rows([1]))
    assert outcome.stderr.count("`upkeep: true`") == warnings


def test_a_partition_that_has_gone_cold_is_compacted(weir, local_table):
    file = appending(local_table, partition_by=["p"])
    fill(weir, file, local_table, [rows([0, 1]), rows([2, 3])])
    age(local_table, HOUR_MILLIS)

    Folder(weir, local_table, name="later").land(rows([5]))

    assert sorted(each.partition[0] for each in live(local_table)) == ["a", "b", "b", "b"]
    assert_rows(local_table.rows(), rows([0, 1, 2, 3, 5]))


def test_an_idle_run_converges(weir, local_table):
    file = appending(local_table, upkeep=keeping(1))
    fill(weir, file, local_table, [rows([key]) for key in range(9)])
    stream = Stream(weir, file, local_table)
    stream.running.until(lambda: operations(local_table) == ["replace"])
    settled = metadata(local_table)
    time.sleep(1)
    stream.commit(rows([9]))
    stream.running.stop()

    assert len(metadata(local_table)["metadata-log"]) == len(settled["metadata-log"]) + 1
    assert_rows(local_table.rows(), rows(range(10)))
