"""What servers send."""

import io
import json
import struct
from collections.abc import Iterator

import pyarrow as pa

from tools.fuzz.parts import SAMPLES, encode, join, message
from tools.fuzz.record_seeds import RECORD

_TRACE = """org.apache.flink.util.FlinkException: Could not execute
\tat org.apache.flink.Task.run(Task.java:1)
Caused by: java.io.IOException: Failed to deserialize consumer record
and its second line
\tSuppressed: java.lang.Error
\t... 3 more
Caused by: org.apache.kafka.clients.consumer.OffsetOutOfRangeException: Fetch position
"""


def fluss_batches() -> Iterator[bytes]:
    """Log batches with the columns of tests/fuzz/fluss_targets.cc, and no valid checksum."""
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
        _, batch = pa.ipc.MessageReader.open_stream(stream.getvalue())
        header = struct.pack("<IhBiqii", 0, 1, not changes, len(rows) - 1, -1, -1, len(rows))
        # The commit's time follows the magic, and from magic 1 on a leader's epoch.
        rest = bytes([magic]) + bytes(8 + 4 * magic) + header + changes
        rest += batch.serialize().to_pybytes()
        yield struct.pack("<qi", 0, len(rest)) + rest


def fluss_tables() -> Iterator[bytes]:
    text = {"type": "STRING"}
    row = {"type": "ROW", "fields": [{"name": "x", "field_id": 9, "field_type": text}]}
    types = {
        "id": {"type": "BIGINT", "nullable": False},
        "code": {"type": "BINARY", "length": 2},
        "price": {"type": "DECIMAL", "precision": 9, "scale": 2},
        "at": {"type": "TIMESTAMP_WITH_LOCAL_TIME_ZONE", "precision": 6},
        "rows": {
            "type": "MAP",
            "key_type": text,
            "value_type": {"type": "ARRAY", "element_type": row},
        },
    }
    columns = [{"name": name, "data_type": kind} for name, kind in types.items()]
    table = {"schema": {"columns": columns, "primary_key": ["id", "code"]}, "bucket_count": 3}
    compression = {"table.log.arrow.compression.zstd.level": "3", "table.kv.format": "indexed"}
    for properties in (compression, {"table.datalake.format": "iceberg"}):
        yield encode(table | {"partition_key": ["code"], "properties": properties})


def fluss_replies() -> Iterator[bytes]:
    """By the field numbers of FlussApi.proto."""
    yield message((1, 7), (2, "No such table"))
    yield message((1, message((1, 1016), (2, 0), (3, 1))))
    yield message((1, 7), (2, 1), (3, next(fluss_tables())), (4, 9))
    yield message((1, message((1, 7), (2, message((1, message((1, "a"), (2, "b"))))))))
    server, bucket = message((1, 0), (2, "a"), (3, 9123)), message((1, 0), (2, 0))
    yield message((1, server), (2, server), (3, message((2, 7), (5, bucket))))
    yield message((1, "s3"), (2, '{"access_key_id": "a"}'), (4, message((1, "fs.s3a.region"))))
    remote = message((1, "s3://a"), (3, message((1, "b"), (2, 0), (3, 9), (4, 99))), (4, 5))
    yield message((1, message((2, message((2, 0), (5, 9), (7, remote), (8, "batch"))))))


def _frame(kind: int, request: int, body: bytes) -> bytes:
    return struct.pack(">IBI", 5 + len(body), kind, request) + body


def fluss_streams() -> Iterator[bytes]:
    """The versions, then an answer or an error for each request, or a failure without an id."""
    offered = ((1, message((1, api), (2, 0), (3, 1))) for api in (1012, 1015, 1016))
    greeting = _frame(0, 0, message(*offered))
    error = message((1, 7), (2, "No such table"))
    yield greeting + _frame(0, 1, b"") + _frame(0, 3, b"third") + _frame(1, 2, error)
    yield greeting + struct.pack(">IB", 1 + len(error), 2) + error


def _script(*replies: object) -> bytes:
    """A reply is a body, or a status and a body."""
    pairs = (reply if isinstance(reply, tuple) else (200, reply) for reply in replies)
    return join(*(encode(status) + encode(body) for status, body in pairs))


def gateway_replies() -> Iterator[bytes]:
    session, operation = {"sessionHandle": "s"}, {"operationHandle": "o"}
    jobs = {"data": [{"fields": ["1", "job", "RUNNING", "2026-03-01T12:00:00.5"]}]}
    results = [{"resultType": "NOT_READY"}, {"resultType": "EOS", "results": jobs}, {}]
    latest = {"id": 3, "latest_ack_timestamp": 9, "external_path": "s3://a/chk-3"}
    cluster = [
        {"properties": {"rest.address": "localhost", "rest.port": "8081"}},
        {"vertices": [{"status": "RUNNING"}]},
        {"exceptionHistory": {"entries": [{"timestamp": 1, "stacktrace": "a"}]}},
        {"counts": {"completed": 1}, "latest": {"completed": latest, "savepoint": None}},
    ]
    yield _script(session, operation, *results, *cluster)
    yield _script(session, (500, {"errors": ["Internal server error.", _TRACE]}))
    yield encode(_TRACE)
    status = {
        "jobStatus": {"state": "FINISHED", "upgradeSavepointPath": "s3://a"},
        "reconciliationStatus": {"lastReconciledSpec": "{}", "state": "DEPLOYED"},
    }
    spec = {"job": {"state": "suspended"}, "flinkConfiguration": {"pipeline.name": "a"}}
    yield encode({"metadata": {"name": "a", "annotations": {}}, "spec": spec, "status": status})


def registry_replies() -> Iterator[bytes]:
    named = {"schema": json.dumps({"type": "fixed", "name": "a.F", "size": 1})}
    record = {"type": "record", "name": "R", "fields": [{"name": "f", "type": "a.F"}]}
    references = [{"name": "a.F", "subject": "f", "version": 1}]
    avro = {"id": 1, "schema": json.dumps(record), "references": references}
    yield _script(avro, named, {"version": 1}, (404, {"error_code": 40401}), {}, {"id": 2})
    proto = {"schemaType": "PROTOBUF", "schema": 'syntax = "proto3"; message A { bool b = 1; }'}
    yield _script(proto, proto, (409, {"message": "It is incompatible"}))


def catalog_replies() -> Iterator[bytes]:
    keys = {"s3.access-key-id": "a", "s3.secret-access-key": "secret"}
    keys["s3.session-token-expires-at-ms"] = "1900000000000"
    table = {
        "metadata": json.loads((SAMPLES / "metadata.json").read_text()),
        "config": {"token": "t"},
        "storage-credentials": [{"prefix": "s3://lake", "config": keys}],
    }
    config = {"defaults": {"prefix": "a/b"}, "overrides": {"namespace-separator": "%2E"}}
    missing = (404, {"error": {"message": "No such table"}})
    token = {"access_token": "t", "token_type": "bearer", "expires_in": 3600}
    yield _script(config, missing, missing, {}, table, (409, {}))
    yield _script(token, config, table, (401, {"error": "invalid_client"}), token, (204, ""))
    yield _script(
        {"endpoints": ["GET /v1/{prefix}/namespaces/{namespace}/tables/{table}"]}, missing
    )
