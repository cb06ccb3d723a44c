"""File sinks in every format, on a disk and on S3, read back by other implementations."""

import io
import json
import subprocess
import sys
import uuid
from dataclasses import replace

import fastavro
import pyarrow.parquet as pq
import pytest
from google.protobuf import descriptor_pb2, message_factory, proto
from pyarrow.fs import LocalFileSystem

from support import assert_rows, pipeline, scale, write_jsonl
from support.numbered import LiveProducer, numbered
from support.writers import Writers
from support.written import Folder
from testbed.proxy import Hold, lose_reply, refuse
from testbed.s3 import BUCKET

FIELDS = {"id": "long!", "note": "string"}
JSON = {"json": {}}
ENTRY = r"/_weir/\d+\.json"
AVRO_SCHEMA = {
    "type": "record",
    "name": "Event",
    "fields": [{"name": "id", "type": "long"}, {"name": "note", "type": ["null", "string"]}],
}
PROTO = 'syntax = "proto3"; message Event { int64 id = 1; optional string note = 2; }'


@pytest.fixture
def local_folder(tmp_path):
    return Folder(LocalFileSystem(), str(tmp_path / "out"), str(tmp_path / "out"))


@pytest.fixture
def s3_folder(s3):
    path = f"{BUCKET}/{uuid.uuid4().hex} é"
    return Folder(s3.filesystem(), path, f"s3://{path}", s3.properties())


@pytest.fixture(params=["local_folder", pytest.param("s3_folder", marks=pytest.mark.server)])
def folder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxied(s3_folder, s3_proxy):
    return replace(s3_folder, properties=s3_folder.properties | {"s3.endpoint": s3_proxy.url})


@pytest.fixture(scope="module")
def event(tmp_path_factory):
    """The format's options, and Google's class of the message."""
    where = tmp_path_factory.mktemp("proto")
    (where / "event.proto").write_text(PROTO)
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "-oevent.desc", "event.proto"]
    subprocess.run(protoc, cwd=where, check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString((where / "event.desc").read_bytes()).file
    options = {"messageName": "Event", "compiledSchema": str(where / "event.desc")}
    return options, message_factory.GetMessages(files)["Event"]


def land(weir, sink, sink_format, records, fields=FIELDS, expect=0, **settings):
    """Adds the records to the input, and runs. Returns the pipeline and the outcome."""
    write_jsonl(weir.folder / "in.jsonl", records, append=True)
    job = pipeline(fields, "in.jsonl", sink, sink_format=sink_format, **settings)
    return job, weir.json("run", job, expect=expect)


def shown(weir, job):
    return [json.loads(line) for line in weir("show", job, "--format", "jsonl").stdout.splitlines()]


def read_all(content, read_one):
    stream = io.BytesIO(content)
    rows = []
    while stream.tell() < len(content):
        rows.append(read_one(stream))
    return rows


def as_row(message):
    return {"id": message.id, "note": message.note if message.HasField("note") else None}


@pytest.fixture(params=["parquet", "json", "avro", "datums", "protobuf"])
def written(request):
    """A format, its folders' extension, and a reader of its files."""
    match request.param:
        case "parquet":
            return {"parquet": {}}, ".parquet", lambda b: pq.read_table(io.BytesIO(b)).to_pylist()
        case "json":
            return JSON, ".jsonl", lambda b: [json.loads(line) for line in b.splitlines()]
        case "avro":
            return {"avro": {}}, ".avro", lambda b: list(fastavro.reader(io.BytesIO(b)))
        case "datums":
            datums = {"avro": {"rawDatums": True, "readerSchema": json.dumps(AVRO_SCHEMA)}}
            schema = fastavro.parse_schema(AVRO_SCHEMA)
            return (
                datums,
                ".avro",
                lambda b: read_all(b, lambda stream: fastavro.schemaless_reader(stream, schema)),
            )
    options, message = request.getfixturevalue("event")
    return (
        {"protobuf": options | {"lengthDelimited": True}},
        ".binpb",
        lambda b: read_all(b, lambda stream: as_row(proto.parse_length_prefixed(message, stream))),
    )


def test_a_folder_takes_each_row_once(weir, folder, written):
    sink_format, extension, read = written
    rows = [*numbered(range(20_000)), {"id": -1, "note": None}, {"id": 0, "note": 'é\n"'}]
    for part in (rows[:-2], rows[-2:], []):
        job, _ = land(weir, folder.sink(), sink_format, part, threads=1)

    assert [name.endswith(extension) for name in folder.data_names()] == [True, True]
    assert [row for content in folder.contents() for row in read(content)] == rows
    assert shown(weir, job) == rows
    assert folder.staged_names() == []


def test_a_single_file_is_replaced_whole(weir, folder, written):
    sink_format, extension, read = written
    name = "all" + extension
    for part, rows in [([], []), (numbered(range(3)),) * 2, (numbered([3]), numbered(range(4)))]:
        job, _ = land(weir, folder.sink(name), sink_format, part)
        assert read(folder.read(name)) == rows
    assert shown(weir, job) == rows
    assert folder.names() == [name]


def test_an_unfinished_run_creates_a_single_file_and_never_replaces_it(weir, folder):
    land(weir, folder.sink("a.ndjson"), JSON, [*numbered([1]), "{"], expect=1)
    write_jsonl(weir.folder / "in.jsonl", numbered([2]))
    _, refused = land(weir, folder.sink("a.ndjson"), JSON, ["{"], expect=1)
    assert "is kept as it was" in refused.stdout + refused.stderr
    assert folder.rows() == numbered([1])


@pytest.mark.parametrize("codec", ["uncompressed", "snappy", "gzip", "zstd", "lz4"])
def test_parquet_codecs(weir, local_folder, codec):
    land(weir, local_folder.sink(), {"parquet": {"compression": codec}}, numbered(range(100)))
    file = pq.ParquetFile(io.BytesIO(*local_folder.contents()))
    assert file.metadata.row_group(0).column(1).compression.removesuffix("_RAW") == codec.upper()
    assert file.read().to_pylist() == numbered(range(100))


@pytest.mark.parametrize("target", [50_000, 1_000_000])
def test_parquet_row_groups_have_about_the_size_asked_for(weir, local_folder, rng, target):
    rows = [{"id": number, "note": rng.randbytes(50).hex()} for number in range(40_000)]
    options = {"compression": "uncompressed", "rowGroupBytes": target}
    land(weir, local_folder.sink("a.parquet"), {"parquet": options}, rows)

    file = pq.ParquetFile(io.BytesIO(*local_folder.contents()))
    *sizes, _ = (file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups))
    assert target / 2 < min(sizes) <= max(sizes) < target * 1.5
    assert file.read().to_pylist() == rows


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstd"])
def test_avro_codecs(weir, local_folder, codec):
    rows = numbered(range(30_000))
    land(weir, local_folder.sink("a.avro"), {"avro": {"compression": codec}}, rows)
    reader = fastavro.block_reader(io.BytesIO(*local_folder.contents()))
    blocks = [list(block) for block in reader]
    assert reader.codec == codec.replace("zstd", "zstandard")
    assert len(blocks) > 1
    assert [row for block in blocks for row in block] == rows


def test_datums_are_bound_to_the_schema_that_wrote_them(weir, local_folder):
    job, _ = land(weir, local_folder.sink(), {"avro": {"rawDatums": True}}, numbered([1]))
    assert shown(weir, job) == numbered([1])

    reordered = json.dumps(AVRO_SCHEMA | {"fields": AVRO_SCHEMA["fields"][::-1]})
    other = {"avro": {"rawDatums": True, "readerSchema": reordered}}
    _, refused = land(weir, local_folder.sink(), other, numbered([2]), expect=1)
    assert "readerSchema" in refused.errors[0]["message"]


def test_protobuf_without_delimiters_is_one_message(weir, local_folder, event):
    options, message = event
    bare = {"protobuf": options}
    land(weir, local_folder.sink("a.pb"), bare, numbered([7]))
    for sink in (local_folder.sink("a.pb"), local_folder.sink()):
        _, refused = land(weir, sink, bare, numbered([8]), expect=1)
        assert "lengthDelimited" in refused.errors[0]["message"]
    assert [as_row(message.FromString(each)) for each in local_folder.contents()] == numbered([7])


def test_raw_strings_are_lines(weir, folder):
    fields, text = {"value": "string!"}, {"rawString": {}}
    rows = [{"value": value} for value in ("é", " {not json", "\ttab")]
    job, _ = land(weir, folder.sink(), text, rows, fields)
    assert folder.contents() == ["é\n {not json\n\ttab\n".encode()]
    assert shown(weir, job) == rows

    _, refused = land(weir, folder.sink(), text, [{"value": "two\nlines"}], fields, expect=1)
    assert refused.error_codes == ["line-break"]
    assert r"'two\nlines'" in refused.errors[0]["message"]
    assert weir.json("run", job, expect=1).error_codes == ["line-break"]
    assert folder.count() == 1


def test_raw_bytes_are_a_file_each_or_one_after_another(weir, folder):
    fields, binary = {"value": "binary!"}, {"rawBytes": {}}
    # The first begins as gzip does.
    rows = [{"value": value} for value in ("H4sI", "AAo=", "/w==")]
    job, _ = land(weir, folder.sink(), binary, rows, fields)
    assert folder.contents() == [b"\x1f\x8b\x08", b"\0\n", b"\xff"]
    assert shown(weir, job) == rows
    land(weir, folder.sink("all.bin"), binary, [], fields)
    assert folder.read("all.bin") == b"\x1f\x8b\x08\0\n\xff"


def test_a_changelog_keeps_its_envelope(weir, local_folder):
    old, new = {"id": 1, "note": "old"}, {"id": 1, "note": "new"}
    events = [
        {"before": None, "after": old, "op": "c"},
        {"before": old, "after": new, "op": "u"},
        {"before": new, "after": None, "op": "d"},
    ]
    envelope = {"envelope": "debezium"}
    options = {"primary_keys": ["id"], "source_settings": envelope}
    land(weir, local_folder.sink("a.avro"), {"avro": {}}, events, sink_settings=envelope, **options)
    assert list(fastavro.reader(io.BytesIO(local_folder.read("a.avro")))) == events

    land(weir, local_folder.sink("a.jsonl"), JSON, [], expect=1, **options)
    assert local_folder.names() == ["a.avro"]


def test_another_format_or_schema_is_refused(weir, folder):
    land(weir, folder.sink(), JSON, numbered([1]))
    before = folder.names()
    for sink_format, fields, how in [
        ({"parquet": {}}, FIELDS, "it is JSON, and the output is Parquet"),
        ({"json": {"includeSchema": True}}, FIELDS, "and the output is JSON, includeSchema"),
        (JSON, {"id": "int!"}, "'id' is long there, and int in the output; 'note' is not in"),
    ]:
        _, refused = land(weir, folder.sink(), sink_format, numbered([2]), fields, expect=1)
        assert refused.error_codes == ["target-mismatch"]
        assert how in refused.errors[0]["message"]
    assert folder.names() == before


@pytest.mark.parametrize("writer_count", [1, 2])
def test_kills_under_a_live_producer(weir, new_topic, folder, rng, writer_count):
    topic = new_topic(partitions=3)
    job = pipeline(FIELDS, topic, folder.sink(), sink_format=JSON, commit_interval="20ms")
    with LiveProducer(topic) as producer:
        writers = Writers(weir, job, folder, rng, writer_count)
        for kill in range(scale(4, 50)):
            writers.kill_one(while_committing=kill % 3 != 0)
        writers.kill_all()
    topic.produce(numbered([producer.sent]))
    weir("run", job, "--until-end")

    assert_rows(folder.rows(), numbered(range(producer.sent + 1)))
    assert folder.staged_names() == []


@pytest.mark.parametrize(
    ("method", "path"),
    [("PUT", ENTRY), ("PUT", "/stage-"), ("PUT", "/weir-0"), ("DELETE", "/stage-")],
    ids=["entry", "upload", "copy", "removal"],
)
def test_lost_replies_land_the_commit_once(weir, proxied, s3_proxy, method, path):
    lost = s3_proxy.on(method, path, lose_reply(None), times=3)
    land(weir, proxied.sink(), JSON, numbered(range(3)))
    assert lost.hits > 0
    assert proxied.rows() == numbered(range(3))
    assert proxied.names("/_weir") == ["_weir/1.json", "_weir/probe"]


def start_on(weir, folder, records):
    write_jsonl(weir.folder / "in.jsonl", records, append=True)
    job = pipeline(FIELDS, "in.jsonl", folder.sink(), sink_format=JSON)
    return job, weir.start("run", job)


def test_a_restart_publishes_what_a_killed_run_committed(weir, proxied, s3_proxy):
    outage = s3_proxy.on("PUT", "/weir-0", refuse(503), times=None)
    job, run = start_on(weir, proxied, numbered(range(3)))
    run.until_logged("stalled")
    run.kill()
    outage.lift()

    assert proxied.rows() == []
    assert shown(weir, job) == numbered(range(3))
    assert weir.json("run", job).data["rows"] == 0
    assert proxied.rows() == numbered(range(3))


@pytest.mark.parametrize("commits", [1, 11])
def test_a_late_entry_commits_nothing_even_if_its_number_was_pruned(
    weir, proxied, s3_folder, s3_proxy, commits
):
    s3_proxy.on("PUT", ENTRY, hold := Hold())
    _, late = start_on(weir, proxied, numbered([0]))
    late.until(hold.arrived.is_set)
    with late.paused():
        for number in range(1, commits + 1):
            land(weir, s3_folder.sink(), JSON, numbered([number]))
        assert ("_weir/1.json" in s3_folder.names()) == (commits == 1)
    hold.release()

    assert "reloading" in late.wait().stderr
    assert s3_folder.rows() == numbered(range(commits + 1))
    assert s3_folder.staged_names() == []


def test_another_pipeline_leaves_a_waiting_upload_alone(weir, proxied, s3_folder, s3_proxy):
    others = range(1, scale(2, 12))
    s3_proxy.on("PUT", ENTRY, hold := Hold())
    _, waiting = start_on(weir, proxied, numbered([0]))
    waiting.until(hold.arrived.is_set)
    with waiting.paused():
        other = pipeline(FIELDS, "other", s3_folder.sink(), sink_format=JSON, name="other")
        for number in others:
            write_jsonl(weir.folder / "other", numbered([number]), append=True)
            weir("run", other)
    hold.release()

    waiting.wait()
    assert s3_folder.rows() == numbered([*others, 0])


def test_a_store_that_ignores_the_condition_is_refused(weir, proxied, s3_proxy):
    def ignore_condition(request, forward):
        proxied.filesystem.delete_dir_contents(proxied.path, missing_dir_ok=True)
        return forward(request)

    s3_proxy.on("PUT", "/_weir/", ignore_condition, times=None)
    _, refused = land(weir, proxied.sink(), JSON, numbered([1]), expect=3)
    assert refused.error_codes == ["s3-unconditional"]
    assert proxied.rows() == []


def test_an_outage_in_the_middle_of_a_read_is_named(weir, proxied, s3_proxy):
    job, _ = land(weir, proxied.sink(), {"parquet": {}}, numbered([1]))
    s3_proxy.on("GET", r"\.parquet", refuse(503), times=None)
    assert weir.json("show", job, expect=3).error_codes == ["s3-unavailable"]
