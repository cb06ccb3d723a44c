"""The files of a partitioned table: their folders, their sizes, and how many there are."""

import io
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import fastavro
import pyarrow.parquet as pq
import pytest
from partitioned import (
    folder_of,
    land,
    measuring_peak,
    partition_of,
    partitioned_contract,
    rows_by_file,
)
from pyiceberg import transforms, types
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema

from support import Map, assert_rows, iceberg, pipeline, scale, write_jsonl
from support.program import SANITIZED

FIELDS = {"id": "long!", "p": "int!", "noise": "string"}


def noisy_rows(rng, count, partition):
    """About 120 bytes each, of which half is left after compression."""
    for number in range(count):
        yield {"id": number, "p": partition(number), "noise": rng.randbytes(50).hex()}


def assert_each_row_is_in_its_partition(files, count):
    ids = []
    for file in files:
        held = pq.ParquetFile(file.file_path).read(["id", "p"], use_threads=False).to_pydict()
        assert {(value,) for value in held["p"]} == {partition_of(file)}
        assert held["id"] == sorted(held["id"])
        ids += held["id"]
    assert sorted(ids) == list(range(count))


def test_values_are_escaped_in_paths_and_raw_in_manifests(weir, table, java):
    long = ["語" * 300, "語" * 301, "x" * 3000]
    rows = [{"p": value} for value in ["x/y#1 ?", "../../up", "..", "%2F", "", *long]]
    land(weir, partitioned_contract({"p": "string"}, table, ["p"]), rows)

    folders = {partition_of(file)[0]: folder_of(file) for file in iceberg.data_files(table)}
    assert folders == {
        "x/y#1 ?": "p=x%2Fy%231+%3F",
        "../../up": "p=..%2F..%2Fup",
        "..": "p=..",
        "%2F": "p=%252F",
        "": "p=",
        long[0]: "p=" + "%E8%AA%9E" * 28,
        long[1]: "p=" + "%E8%AA%9E" * 28,
        long[2]: "p=" + "x" * 253,
    }
    assert_rows(table.rows(), rows)
    assert_rows(java.rows(table), rows)
    assert java.rows(table, rows[0]) == rows[:1]


def test_many_long_values_fit_a_key(weir, table, java):
    row = {name: name * 400 for name in "abcdefgh"}
    land(weir, partitioned_contract(dict.fromkeys(row, "string"), table, list(row)), [row])

    (file,) = iceberg.data_files(table)
    assert len(folder_of(file)) <= 640
    assert partition_of(file) == tuple(row.values())
    assert java.rows(table) == [row]


def test_odd_names_make_valid_manifests_and_stay_in_the_table(weir, local_table, java, tmp_path):
    row = {"a.b": 1, "1st": 2, "c": 3}
    path = write_jsonl(tmp_path / "in.jsonl", [row])
    document = pipeline(dict.fromkeys(row, "int"), path, local_table)
    document["sink"]["iceberg"]["partition_by"] = ["`a.b`", "1st", "c as ../.."]
    weir("run", document)

    loaded = local_table.load()
    assert [field.name for field in loaded.spec().fields] == ["a.b", "1st", "../.."]
    (manifest,) = loaded.current_snapshot().manifests(loaded.io)
    (entry,) = fastavro.reader(io.BytesIO(Path(manifest.manifest_path).read_bytes()))
    assert list(entry["data_file"]["partition"])[:2] == ["a_x2Eb", "_1st"]
    assert [folder_of(file) for file in iceberg.data_files(local_table)] == [
        "a.b=1/1st=2/..%2F..=3"
    ]
    assert java.rows(local_table, {"1st": 2}) == [row]


def test_appends_to_the_partitions_of_another_engines_table(weir, table, java):
    schema = Schema(
        types.NestedField(1, "unwritten", types.StringType()),
        types.NestedField(2, "at", types.TimestampType()),
        types.NestedField(3, "id", types.LongType()),
    )
    spec = PartitionSpec(
        PartitionField(2, 1000, transforms.DayTransform(), "when"),
        PartitionField(3, 1001, transforms.TruncateTransform(10), "tens"),
        PartitionField(1, 1002, transforms.IdentityTransform(), "unwritten"),
    )
    iceberg.create(table, schema, spec)
    start = datetime.fromisoformat("1969-12-31T12:00:00")
    rows = [{"id": n, "at": start + timedelta(hours=n % 2 * 24)} for n in range(-10, 10)]
    java.append(table, rows)
    theirs = {partition_of(file) for file in iceberg.data_files(table)}
    land(weir, partitioned_contract({"id": "int", "at": "timestamp"}, table, None), rows)

    found = Counter(map(partition_of, iceberg.data_files(table)))
    assert found == dict.fromkeys(theirs, 2)
    assert len(table.load().specs()) == 1
    assert_rows(table.rows(), [row | {"unwritten": None} for row in rows] * 2)
    assert java.rows(table, {"id": -1}) == [rows[9] | {"unwritten": None}] * 2


@pytest.mark.parametrize("partitions", [1, 2, 12])
def test_files_come_near_the_target_size(weir, local_table, rng, partitions):
    target, count = 100_000, 6_000 * partitions
    properties = {"write.target-file-size-bytes": str(target)}
    document = partitioned_contract(FIELDS, local_table, ["p"], properties)
    land(weir, document, noisy_rows(rng, count, lambda number: number % partitions))

    files = iceberg.data_files(local_table)
    sizes = sorted(file.file_size_in_bytes for file in files)
    assert sizes[-1] < 1.25 * target
    # The last file of each partition has what is left.
    assert sizes[partitions] > 0.7 * target
    assert_each_row_is_in_its_partition(files, count)


def test_a_few_partitions_need_no_temporary_folder(weir, local_table, rng, tmp_path):
    document = partitioned_contract(FIELDS, local_table, ["p"])
    rows = noisy_rows(rng, 200_000, lambda number: number % 3)
    land(weir, document, rows, "--memory-limit", "128MiB", env={"TMPDIR": str(tmp_path / "none")})

    files = iceberg.data_files(local_table)
    assert len(files) == 3
    assert_each_row_is_in_its_partition(files, 200_000)
    for file in files:
        footer = pq.read_metadata(file.file_path)
        assert all(footer.row_group(group).num_rows for group in range(footer.num_row_groups))


def test_a_failed_spill_commits_nothing(weir, local_table, rng, tmp_path):
    document = partitioned_contract(FIELDS, local_table, ["p"])
    rows = noisy_rows(rng, 50_000, lambda number: number % 50)
    missing = {"TMPDIR": str(tmp_path / "none")}
    outcome = land(weir, document, rows, "--memory-limit", "128MiB", env=missing, expect=3)

    assert "TMPDIR" in outcome.errors[0]["message"]
    assert local_table.count() == 0
    assert iceberg.stored_files(local_table, ".parquet") == []


def test_nested_rows_come_back_from_a_spill(weir, local_table, rng):
    fields = {"p": "int!", "box": {"tags": ["string"], "n": "int!"}, "by": Map("boolean")}
    rows = [
        {
            # One partition is too large for the memory, and shares its pile with small ones.
            "p": 0 if number % 4 else rng.randrange(200),
            "box": {"tags": [None, "x" * (number % 2000)], "n": number} if number % 7 else None,
            "by": {str(number): True} if number % 3 else None,
        }
        for number in range(20_000)
    ]
    land(weir, partitioned_contract(fields, local_table, ["p"]), rows, "--memory-limit", "128MiB")

    files = list(rows_by_file(local_table))
    assert len(files) == len({row["p"] for row in rows})
    assert all(partition_of(file) == (row["p"],) for file, held in files for row in held)
    assert_rows([row for _, held in files for row in held], rows)


@pytest.mark.parametrize("partitions", [2, 100])
def test_upserts_find_their_rows_in_any_partition(weir, local_table, java, rng, partitions):
    document = partitioned_contract(FIELDS, local_table, ["p"])
    document["exposes"][0]["contract"]["schema"][0]["tags"] = ["primary-key"]
    rows = noisy_rows(rng, 40_000, lambda _: rng.randrange(partitions))
    rows = [row | {"id": rng.randrange(5_000)} for row in rows]
    land(weir, document, rows, "--memory-limit", "128MiB")

    assert_rows(java.rows(local_table), {row["id"]: row for row in rows}.values())


def test_a_backfill_of_5000_partitions_stays_within_its_limits(weir, local_table, rng, tmp_path):
    partitions, count, limit_mib = 5_000, scale(200_000, 5_000_000), 128
    unused = {f"c{number}": "long" for number in range(10)}
    document = partitioned_contract(FIELDS | unused, local_table, ["p"])
    rows = noisy_rows(rng, count, lambda _: rng.randrange(partitions))
    spill, peak = tmp_path / "spill", tmp_path / "peak"
    spill.mkdir()
    wrapper = [*measuring_peak(peak), "prlimit", "--nofile=64"]
    options = {"wrapper": wrapper, "env": {"TMPDIR": str(spill)}, "timeout": scale(120, 600)}
    land(weir, document, rows, "--memory-limit", f"{limit_mib}MiB", **options)

    files = iceberg.data_files(local_table)
    assert len(files) == partitions
    assert_each_row_is_in_its_partition(files, count)
    assert list(spill.iterdir()) == []
    # The sanitizers take memory of their own.
    if not SANITIZED:
        assert int(peak.read_text()) <= limit_mib * 1024


def test_each_worker_adds_one_file_to_a_partition(weir, local_table, rng):
    rows = noisy_rows(rng, 60_000, lambda _: rng.randrange(40))
    land(weir, partitioned_contract(FIELDS, local_table, ["p"]), rows, threads=3)

    files = iceberg.data_files(local_table)
    assert max(Counter(map(partition_of, files)).values()) <= 3
    assert_each_row_is_in_its_partition(files, 60_000)


def test_too_many_partitions_end_a_commit_early(weir, local_table):
    rows = ({"p": number, "noise": "x" * 1000} for number in range(11_500))
    document = partitioned_contract({"p": "int", "noise": "string"}, local_table, ["p"])
    land(weir, document, rows, "--memory-limit", "128MiB")

    added = [int(each.summary["added-data-files"] or 0) for each in local_table.load().snapshots()]
    assert sum(added) == local_table.count() == 11_500
    assert 10_000 <= max(added) < 11_500
