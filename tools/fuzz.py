"""Runs the fuzzers of build/fuzz side by side: `python -m tools.fuzz SECONDS`."""

import io
import json
import struct
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro
import pyarrow as pa

BUILD = Path("build/fuzz")
RECORD: dict[str, Any] = {
    "id": 7,
    "text": "é\n",
    "flag": True,
    "ratio": 0.5,
    "blob": b"",
    "state": "OFF",
    "price": Decimal("1.25"),
    "key": uuid.UUID(int=7),
    "day": date(2026, 3, 1),
    "clock": time(12),
    "at": datetime(2026, 3, 1, tzinfo=UTC),
    "either": None,
    "counts": {"a": [1, None]},
    "tree": {"nothing": [None], "branches": [{"nothing": [], "branches": []}]},
}


def json_seeds() -> Iterator[bytes]:
    row = RECORD | {"blob": "AA==", "price": "0123"}
    day = {"field": "day", "type": "int32", "name": "io.debezium.time.Date"}
    schema = {"type": "struct", "fields": [day]}
    change = {"op": "u", "before": {"id": 6}, "after": row | {"day": 9}}
    change_schema = {"type": "struct", "fields": [schema | {"field": "after"}]}
    for message in (
        row,
        {"schema": schema, "payload": row | {"day": 9}},
        {"schema": change_schema, "payload": change},
        change,
    ):
        yield json.dumps(message, default=str).encode()


def avro_seeds() -> Iterator[bytes]:
    schema = json.loads(Path("tests/fuzz/sample.avsc").read_text())
    datum = io.BytesIO()
    fastavro.schemaless_writer(datum, schema, RECORD)
    yield datum.getvalue()
    for codec in ("null", "deflate", "snappy", "zstandard"):
        container = io.BytesIO()
        fastavro.writer(container, schema, [RECORD, RECORD], codec)
        yield container.getvalue()


def protobuf_seeds() -> Iterator[bytes]:
    """The fuzzer finds the rest by itself, since almost any bytes are a message."""
    item = bytes.fromhex("0807 1a03 0a0178")
    yield item
    yield bytes([len(item)]) + item


def csv_seeds() -> Iterator[bytes]:
    row = "a\x021\x032"
    values = ["7", '"é""\n"', "true", "1.25", "2026-03-01 12:00:00Z", "[1]", "k\x031\x02l", row]
    for record in (",".join(values), "||".join(values), row):
        yield record.encode()


def hocon_seeds() -> Iterator[bytes]:
    for job in sorted(Path("examples/seatunnel").glob("*.conf")):
        yield job.read_bytes()
    yield b'a { b = [1] }, a->b += ${v}, c = ${a} { d = """${w:x}""" ${?e} "\\u00e9" }, a = ${a}'


def sql_seeds() -> Iterator[bytes]:
    """For the stream and the output of tests/fuzz/sql_fuzzer.cc."""
    yield b"INSERT INTO db.out (a, b) SELECT CAST(o.id AS DECIMAL(9, 2)), m['k'] AS `b` FROM t o;"
    yield b"SELECT t.*, u.* FROM t CROSS JOIN UNNEST(t.items) AS u (x, y) -- all"
    yield b"WITH w (a) AS (TABLE t) SELECT a, EXTRACT(DAY FROM /* x */ b) FROM w, (t) WHERE 'a''b'"


def fluss_seeds() -> Iterator[bytes]:
    """Log batches with the columns of tests/fuzz/fluss_fuzzer.cc, and no valid checksum."""
    point = pa.struct({"flag": pa.bool_(), "code": pa.binary(2)})
    rows = pa.record_batch(
        {
            "price": pa.array([RECORD["price"], None], pa.decimal128(9, 2)),
            "clock": pa.array([None, RECORD["clock"]], pa.time32("s")),
            "at": pa.array([RECORD["at"], None], pa.timestamp("ms")),
            "points": pa.array([[{"flag": True, "code": b"ab"}, None], None], pa.list_(point)),
            "blobs": pa.array([[], [(1, b"x"), (2, None)]], pa.map_(pa.int32(), pa.binary())),
        }
    )
    for codec, magic, changes in ((None, 0, b""), ("lz4", 1, b"\2\3"), ("zstd", 0, b"\1\4")):
        stream = io.BytesIO()
        options = pa.ipc.IpcWriteOptions(compression=codec)
        with pa.ipc.new_stream(stream, rows.schema, options=options) as writer:
            writer.write_batch(rows)
        _, message = pa.ipc.MessageReader.open_stream(stream.getvalue())
        header = struct.pack("<IhBiqii", 0, 1, not changes, len(rows) - 1, -1, -1, len(rows))
        # The commit's time follows the magic, and from magic 1 on a leader's epoch.
        rest = bytes([magic]) + bytes(8 + 4 * magic) + header + changes
        rest += message.serialize().to_pybytes()
        yield struct.pack("<qi", 0, len(rest)) + rest


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "json": json_seeds,
    "avro": avro_seeds,
    "protobuf": protobuf_seeds,
    "hocon": hocon_seeds,
    "sql": sql_seeds,
    "fluss": fluss_seeds,
    "csv": csv_seeds,
}


def start(name: str, seconds: str) -> subprocess.Popen[bytes]:
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]()):
        for options in range(5):
            (corpus / f"seed-{number}-{options}").write_bytes(bytes([options]) + seed)
    flags = [f"-max_total_time={seconds}", "-timeout=30", f"-artifact_prefix={BUILD}/{name}-"]
    with (BUILD / f"{name}.log").open("wb") as log:
        return subprocess.Popen([str(BUILD / f"{name}_fuzzer"), *flags, str(corpus)], stderr=log)


def main(seconds: str) -> None:
    fuzzers = {name: start(name, seconds) for name in SEEDS}
    for name, fuzzer in fuzzers.items():
        shown = 60 if fuzzer.wait() else 2
        lines = (BUILD / f"{name}.log").read_text(errors="replace").splitlines()
        print(f"{name}:", *lines[-shown:], sep="\n  ")
    sys.exit(any(fuzzer.returncode for fuzzer in fuzzers.values()))


if __name__ == "__main__":
    main(sys.argv[1])
