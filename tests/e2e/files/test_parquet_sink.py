"""The local Parquet binding: a folder that is exactly once, and a file that is replaced whole."""

import json
import shutil
import subprocess
import time
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import FIXTURES, Map, assert_rows, contract, scale, write_jsonl
from testbed.tables import ParquetFolder

FIELDS = {"id": "long!"}
OFTEN = ("--commit-interval", "1ms")


def ids(*bounds):
    return [{"id": number} for number in range(*bounds)]


def write_ids(path, first, end, append=False):
    write_jsonl(path, (f'{{"id":{number}}}' for number in range(first, end)), append)


def landed_prefix(folder):
    """How many rows DuckDB sees anywhere below the folder. Their ids must be 0, 1, 2 and so on."""
    if not any(folder.path.glob("**/*.parquet")):
        return 0
    query = f"select count(*), count(distinct id), max(id) + 1 from '{folder.path}/**/*.parquet'"
    ((count, distinct, end),) = duckdb.sql(query).fetchall()
    assert count == distinct == end
    return count


def log_names(folder):
    return {path.name for path in folder.path.glob("_weir/*")}


def head(folder):
    return max((int(path.stem) for path in folder.path.glob("_weir/*.json")), default=0)


def shown(weir, job):
    lines = weir("show", job, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture
def events(parquet_folder):
    return contract(FIELDS, parquet_folder)


@pytest.fixture
def single(tmp_path):
    return ParquetFolder(tmp_path / "out/orders.parquet")


def test_other_engines_read_every_type_and_a_second_run_fits(weir, tmp_path, parquet_folder):
    fields = {
        "id": "uuid!",
        "small": "smallint",
        "code": "varchar(3)",
        "price": "decimal(18,2)",
        "day": "date",
        "at": "timestamptz",
        "items": [{"sku": "string!", "notes": Map("long")}],
    }
    items = [{"sku": "é", "notes": {"n": 1}}, None]
    uuid = "0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0"
    plain = {"small": -3, "code": "abc", "items": items}
    record = {**plain, "id": uuid, "price": 1.5, "day": "2026-02-03", "at": "2026-02-03T04:05:06Z"}
    job = contract(fields, parquet_folder)
    for _ in range(2):
        write_jsonl(tmp_path / "a", [record], append=True)
        weir("run", job, "--input", "a")

    row = {**plain, "id": UUID(uuid), "price": Decimal("1.50"), "day": date(2026, 2, 3)}
    at = datetime(2026, 2, 3, 4, 5, 6, tzinfo=UTC)
    assert_rows(parquet_folder.rows(), [{**row, "at": at}] * 2)
    query = f"select {', '.join(row)}, epoch(\"at\") from '{parquet_folder.path}/*.parquet'"
    assert duckdb.sql(query).fetchall() == [(*row.values(), at.timestamp())] * 2
    assert [(each["id"], each["items"]) for each in shown(weir, job)] == [(uuid, items)] * 2


def test_a_second_run_adds_nothing(weir, tmp_path, events, parquet_folder):
    write_ids(tmp_path / "a", 0, 10)
    weir("run", events, "--input", "a")
    before = sorted(parquet_folder.path.rglob("*"))
    weir("run", events, "--input", "a")
    assert sorted(parquet_folder.path.rglob("*")) == before


def test_a_folder_of_another_schema_is_refused(weir, tmp_path, parquet_folder):
    parquet_folder.path.mkdir()
    theirs = pa.table({"id": ["7"], "at": [{"x": 1, "y": 2}]})
    pq.write_table(theirs, parquet_folder.path / "theirs.parquet")
    write_ids(tmp_path / "a", 0, 1)
    job = contract({"id": "long", "at": {"x": "long", "z": "long"}}, parquet_folder)

    (error,) = weir.json("run", job, "--input", "a", expect=1).errors

    assert error["code"] == "target-mismatch"
    for phrase in ["theirs.parquet", "'id' is string there", "'at.z' is not", "'at.y' is not"]:
        assert phrase in error["message"]
    assert [path.name for path in parquet_folder.path.iterdir()] == ["theirs.parquet"]


def test_resumes_from_a_version_1_log(weir, tmp_path, events, parquet_folder):
    """Its newest commit is not yet published, and its stage also holds a file never committed."""
    shutil.copytree(FIXTURES / "parquet_folder_v1", parquet_folder.path)
    assert_rows(parquet_folder.rows(), ids(2))
    assert_rows(shown(weir, events), ids(3))

    # The stored path is gone, so these are the same bytes under a new name.
    write_ids(tmp_path / "a", 0, 5)
    weir("run", events, "--input", "a")

    assert landed_prefix(parquet_folder) == 5
    assert all(name.endswith(".json") for name in log_names(parquet_folder))


def test_kills_lose_and_repeat_nothing(weir, tmp_path, events, parquet_folder, rng):
    written = 0
    for _ in range(scale(12, 100)):
        write_ids(tmp_path / "a", written, written + 100_000, append=True)
        written += 100_000
        before = head(parquet_folder)
        run = weir.start("run", events, "--input", "a", *OFTEN, "--threads", rng.choice([1, 2, 4]))
        while run.alive and head(parquet_folder) == before:
            time.sleep(0.001)
        time.sleep(rng.random() * 0.02)
        run.kill()
    weir("run", events, "--input", "a")
    assert landed_prefix(parquet_folder) == written
    assert all(name.endswith(".json") for name in log_names(parquet_folder))
    assert len(log_names(parquet_folder)) <= 10


def test_two_writers_of_one_pipeline_land_each_row_once(weir, tmp_path, events, parquet_folder):
    for end in range(200_000, 200_000 * scale(4, 20), 200_000):
        write_ids(tmp_path / "a", end - 200_000, end, append=True)
        rivals = [weir.start("run", events, "--input", "a", *OFTEN) for _ in range(2)]
        assert sorted(rival.wait(expect=None).code for rival in rivals) in ([0, 0], [0, 3])
        assert landed_prefix(parquet_folder) == end


def test_two_pipelines_share_a_folder(weir, tmp_path, parquet_folder):
    write_ids(tmp_path / "a", 0, 200_000)
    write_ids(tmp_path / "b", 200_000, 400_000)
    for _ in range(2):
        runs = [
            weir.start("run", contract(FIELDS, parquet_folder, id=name), "--input", name, *OFTEN)
            for name in "ab"
        ]
        for run in runs:
            run.wait()
        assert landed_prefix(parquet_folder) == 400_000


def file_size_limit(size):
    return ["prlimit", f"--fsize={size}"]


def test_a_full_disk_leaves_the_folder_readable(weir, tmp_path, events, parquet_folder):
    write_ids(tmp_path / "a", 0, 10)
    weir("run", events, "--input", "a")
    write_ids(tmp_path / "a", 10, 200_000, append=True)

    failed = weir("run", events, "--input", "a", wrapper=file_size_limit(8192), expect=3)

    assert "File too large" in failed.stderr
    assert landed_prefix(parquet_folder) == 10
    assert log_names(parquet_folder) == {"1.json"}
    weir("run", events, "--input", "a")
    assert landed_prefix(parquet_folder) == 200_000


@pytest.mark.parametrize("count", [0, 50_000])
def test_a_single_file_is_replaced_whole(weir, tmp_path, single, count):
    job = contract(FIELDS, single)
    write_ids(tmp_path / "a", 7, 9)
    weir("run", job, "--input", "a")
    write_ids(tmp_path / "a", 0, count)
    weir("run", job, "--input", "a", *OFTEN, "--threads", 4)

    assert single.rows() == shown(weir, job) == ids(count)
    assert duckdb.sql(f"select count(id) from '{single.path}'").fetchall() == [(count,)]
    assert list(single.path.parent.iterdir()) == [single.path]


def test_a_single_file_outlives_every_unfinished_run(weir, tmp_path, single):
    job = contract(FIELDS, single)
    write_ids(tmp_path / "good", 0, 3)
    weir("run", job, "--input", "good")
    before = single.path.read_bytes()

    write_jsonl(tmp_path / "bad", [{"id": 5}, "{"])
    assert "is kept as it was" in weir("run", job, "--input", "bad", expect=1).stderr
    write_ids(tmp_path / "large", 0, 200_000)
    weir("run", job, "--input", "large", wrapper=file_size_limit(8192), expect=3)
    run = weir.start("run", job, "--input", "-", stdin=subprocess.PIPE)
    with run.process.stdin as pipe:
        pipe.write(b'{"id": 5}\n')
        pipe.flush()
        run.until(lambda: any(single.path.parent.glob(".*/*")))
        run.kill()
    assert single.path.read_bytes() == before

    weir("run", job, "--input", "good")
    assert list(single.path.parent.iterdir()) == [single.path]
