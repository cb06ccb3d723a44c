"""`--input`: files, folders, globs and pipes, and where a second run goes on."""

import gzip
import json
import os
import re
import shlex
import subprocess

import pyarrow as pa
import pytest

from support import assert_rows, contract, write_jsonl

FIELDS = {"id": "long!"}


def ids(*bounds):
    return [{"id": number} for number in range(*bounds)]


def text(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


@pytest.fixture
def events(local_table):
    return contract(FIELDS, local_table)


def test_offsets_count_each_files_records(weir, tmp_path, local_table):
    write_jsonl(tmp_path / "in/a.jsonl", [b'\xef\xbb\xbf{"id": 0}\r', b"", b" \r", {"id": 1}])
    write_jsonl(tmp_path / "in/_SUCCESS", ["not a record"])
    (tmp_path / "in/b.jsonl.gz").write_bytes(gzip.compress(text(ids(2, 3))) * 2)
    (tmp_path / "in/deep").mkdir()
    (tmp_path / "in/deep/c").write_bytes(zstd(text(ids(3, 4))) + zstd(b'{"id": 4}'))
    output = {**FIELDS, "n": "long", "part": "int"}
    metadata = {"n": "offset", "part": "partition"}

    weir("run", contract(FIELDS, local_table, output=output, metadata=metadata), "--input", "in")

    pairs = [(0, 0), (1, 1), (2, 0), (2, 1), (3, 0), (4, 1)]
    assert_rows(local_table.rows(), [{"id": id, "n": n, "part": 0} for id, n in pairs])


def test_a_glob_reads_only_what_it_matches(weir, tmp_path, events, local_table):
    write_jsonl(tmp_path / "in/1.jsonl", ids(0, 2))
    write_jsonl(tmp_path / "in/day/2.jsonl", ids(2, 4))
    write_jsonl(tmp_path / "in/day/3.bak", ids(4, 6))
    weir("run", events, "--input", "in/**/*.jsonl")
    assert_rows(local_table.rows(), ids(4))


@pytest.mark.parametrize("missing", ["absent.jsonl", "*.jsonl"])
def test_a_missing_input_is_named(weir, events, missing):
    (error,) = weir.json("run", events, "--input", missing, expect=1).errors
    assert error["code"] == "input-missing"
    assert missing in error["message"]


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_has_no_positions(weir, events, local_table, name):
    weir("run", events, "--input", name, stdin=text(ids(3)))
    weir("run", events, "--input", name, stdin=gzip.compress(text(ids(3))))
    assert_rows(local_table.rows(), ids(3) * 2)


def test_a_slow_pipe_lands_while_it_is_open(weir, events, local_table):
    arguments = ["--input", "-", "--commit-interval", "100ms", "--threads", 3]
    run = weir.start("run", events, *arguments, stdin=subprocess.PIPE)
    with run.process.stdin as pipe:
        pipe.write(b'{"id": 0}\n{"id"')
        pipe.flush()
        run.until(local_table.rows)
        pipe.write(b": 1}")
    run.wait()
    assert_rows(local_table.rows(), ids(2))


def test_a_named_pipe_can_be_stopped_before_it_ends(weir, tmp_path, events, local_table):
    os.mkfifo(tmp_path / "pipe")
    run = weir.start("run", events, "--input", "pipe", "--commit-interval", "100ms")
    with (tmp_path / "pipe").open("r+b", buffering=0) as pipe:
        pipe.write(text(ids(5)))
        run.until(local_table.rows)
        run.stop()
    assert_rows(local_table.rows(), ids(5))


@pytest.mark.parametrize("threads", [1, 4])
def test_a_bad_line_commits_exactly_what_came_before(weir, tmp_path, events, local_table, threads):
    write_jsonl(tmp_path / "in/a", ["", *ids(30_000), '{"id": "x"}', *ids(30_001, 60_000)])
    write_jsonl(tmp_path / "in/b", ids(60_000, 60_010))
    failed = weir("run", events, "--input", "in", "--threads", threads, expect=1)
    assert "in/a line 30002 (offset 30000)" in failed.stderr
    assert_rows(local_table.rows(), ids(30_000))

    write_jsonl(tmp_path / "in/a", ["", *ids(60_000)])
    weir("run", events, "--input", "in", "--threads", threads)
    assert_rows(local_table.rows(), ids(60_010))


def test_a_half_written_line_is_never_dropped(weir, tmp_path, events, local_table):
    write_jsonl(tmp_path / "in/b", ids(2, 4))
    (tmp_path / "in/a").write_bytes(b'{"id": 0}\n{"id')
    weir("run", events, "--input", "in", "--threads", 4, expect=1)
    assert_rows(local_table.rows(), ids(1))
    weir("run", events, "--input", "in", "--bad-data", "drop")
    assert_rows(local_table.rows(), ids(1) + ids(2, 4))

    write_jsonl(tmp_path / "in/a", ['": 1}'], append=True)
    weir("run", events, "--input", "in", "--bad-data", "drop")
    assert_rows(local_table.rows(), ids(4))


@pytest.mark.parametrize("compress", [gzip.compress, zstd])
def test_a_truncated_archive_loses_nothing(weir, tmp_path, events, local_table, compress):
    whole = compress(text(ids(50_000)))
    (tmp_path / "a").write_bytes(whole[: len(whole) * 3 // 4])
    assert weir.json("run", events, "--input", "a", expect=1).error_codes == ["input-damaged"]
    (tmp_path / "a").write_bytes(whole)
    weir("run", events, "--input", "a")
    assert_rows(local_table.rows(), ids(50_000))


def test_log_rotation_lands_each_record_once(weir, tmp_path, events, local_table, rng):
    logs, written = tmp_path / "logs", 0
    for _ in range(10):
        count = rng.randrange(1, 5)
        live = write_jsonl(logs / "app.jsonl", ids(written, written + count), append=True)
        written += count
        if rng.random() < 0.6:
            for age in range(10, 0, -1):
                if (old := logs / f"app.{age}.jsonl.gz").exists():
                    old.rename(logs / f"app.{age + 1}.jsonl.gz")
            (logs / "app.1.jsonl.gz").write_bytes(gzip.compress(live.read_bytes()))
            live.write_bytes(b"")
        weir("run", events, "--input", "logs")
    assert_rows(local_table.rows(), ids(written))


def test_a_rewritten_file_names_the_reset_that_goes_on(weir, tmp_path, events, local_table):
    write_jsonl(tmp_path / "in/a b", ids(3))
    write_jsonl(tmp_path / "in/other", ids(3, 5))
    weir("run", events, "--input", "in")
    write_jsonl(tmp_path / "in/a b", ids(5, 9))

    stopped = weir("run", events, "--input", "in", expect=1)
    assert_rows(local_table.rows(), ids(5))
    weir(*shlex.split(re.search(r"`weir (reset .*?)`", stopped.stderr)[1]))
    weir("run", events, "--input", "in")
    assert_rows(local_table.rows(), ids(9))


@pytest.mark.parametrize(("start", "first"), [("latest", 5), ("0:2", 2), ("group", 0)])
def test_a_start_applies_only_once(weir, tmp_path, events, local_table, start, first):
    for bounds in [(0, 5), (5, 8)]:
        write_jsonl(tmp_path / "a", ids(*bounds), append=True)
        weir("run", events, "--input", "a", "--start", start)
    assert_rows(local_table.rows(), ids(first, 8))
