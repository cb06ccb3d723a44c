"""The file source in every format, on files that other libraries wrote."""

import dataclasses
import gzip
import io
import json
import uuid
from datetime import UTC, date, datetime
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from google.protobuf import descriptor_pb2, message_factory, proto

from support import Map, Required, assert_rows, pipeline
from testbed.process import HOST, free_port
from testbed.proxy import refuse
from testbed.s3 import BUCKET

FIELDS = {"id": "long!", "name": "string"}
NAME_REQUIRED = {"id": "long!", "name": "string!"}
SCHEMA = {
    "type": "record",
    "name": "Event",
    "fields": [
        {"name": "id", "type": "long"},
        {"name": "name", "type": ["null", "string"], "default": None},
    ],
}
AVRO = {"avro": {}}
PARQUET = {"parquet": {}}


def events(start, stop):
    return [{"id": n, "name": f"name {n}"} for n in range(start, stop)]


def avro_bytes(records, schema=SCHEMA, **options):
    out = io.BytesIO()
    fastavro.writer(out, schema, records, **{"sync_interval": 500, **options})
    return out.getvalue()


def datum_bytes(records):
    out = io.BytesIO()
    for record in records:
        fastavro.schemaless_writer(out, SCHEMA, record)
    return out.getvalue()


def parquet_bytes(table, **options):
    out = io.BytesIO()
    table = pa.Table.from_pylist(table) if isinstance(table, list) else table
    pq.write_table(table, out, **options)
    return out.getvalue()


def _proto_file():
    file = descriptor_pb2.FileDescriptorProto(name="event.proto", package="shop", syntax="proto3")
    fields = file.message_type.add(name="Event").field
    fields.add(name="id", number=1, type="TYPE_INT64", label="LABEL_OPTIONAL")
    fields.add(name="name", number=2, type="TYPE_STRING", label="LABEL_OPTIONAL")
    return file


PROTO_FILE = _proto_file()
Event = message_factory.GetMessages([PROTO_FILE])["shop.Event"]


def protobuf(**options):
    compiled = list(descriptor_pb2.FileDescriptorSet(file=[PROTO_FILE]).SerializeToString())
    return {"protobuf": {"messageName": "shop.Event", "compiledSchema": compiled, **options}}


def delimited_bytes(records):
    out = io.BytesIO()
    for record in records:
        proto.serialize_length_prefixed(Event(**record), out)
    return out.getvalue()


def json_bytes(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


# Each format's options, and its writer.
FORMATS = {
    "json": ({"json": {}}, json_bytes),
    "avro": (AVRO, avro_bytes),
    "datums": ({"avro": {"rawDatums": True, "readerSchema": json.dumps(SCHEMA)}}, datum_bytes),
    "protobuf": (protobuf(lengthDelimited=True), delimited_bytes),
    "parquet": (PARQUET, lambda records: parquet_bytes(records, row_group_size=700)),
}


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def land(weir, inbox, parquet_folder):
    """Runs a pipeline from the inbox, or another source, to the Parquet folder."""

    def run(fields, format, *flags, source=inbox, expect=0, **settings):
        file = pipeline(fields, source, parquet_folder, format=format, **settings)
        return weir.json("run", file, *flags, expect=expect)

    return run


@dataclasses.dataclass
class Prefix:
    """A new prefix in the bucket."""

    s3: object
    path: str

    def put(self, name, data):
        files = self.s3.filesystem()
        with files.open_output_stream(f"{self.path}/{name}", compression=None) as out:
            out.write(data)

    def source(self, pattern="", endpoint=None):
        properties = self.s3.properties() | ({"s3.endpoint": endpoint} if endpoint else {})
        return {"file": {"path": f"s3://{self.path}{pattern}", "properties": properties}}


@pytest.fixture
def prefix(s3):
    return Prefix(s3, f"{BUCKET}/{uuid.uuid4()}")


@pytest.mark.parametrize("name", FORMATS)
def test_lands_each_record_once_through_a_rename_and_refuses_a_rewrite(
    name, land, inbox, parquet_folder
):
    format, write = FORMATS[name]
    (inbox / "a").write_bytes(write(events(0, 20_000)))
    land(FIELDS, format, "--threads", "3")
    (inbox / "a").rename(inbox / "z")
    (inbox / "b").write_bytes(write(events(20_000, 20_010)))
    land(FIELDS, format)
    land(FIELDS, format)
    (inbox / "b").write_bytes(write(events(30_000, 30_010)))
    assert land(FIELDS, format, expect=1).error_codes == ["input-rewritten"]
    assert_rows(parquet_folder.rows(), events(0, 20_010))


@pytest.mark.parametrize("name", ["avro", "datums", "parquet"])
def test_goes_on_at_a_bad_record_within_a_block_or_row_group(name, land, inbox, parquet_folder):
    format, write = FORMATS[name]
    records = events(0, 20_000)
    records[12_345]["name"] = None
    (inbox / "a").write_bytes(write(records))
    for _ in range(2):
        [error] = land(NAME_REQUIRED, format, "--threads", "3", expect=1).errors
        assert "12346 (offset 12345), field name" in error["message"]
        assert_rows(parquet_folder.rows(), records[:12_345])
    land(NAME_REQUIRED, format, "--bad-data", "drop")
    assert_rows(parquet_folder.rows(), records[:12_345] + records[12_346:])


@pytest.mark.parametrize("name", ["avro", "datums", "protobuf"])
def test_a_torn_end_waits_for_its_rest(name, land, inbox, parquet_folder):
    format, write = FORMATS[name]
    data = write(events(0, 300))
    (inbox / "a").write_bytes(data[:-3])
    assert "left for a later run" in land(FIELDS, format, "--bad-data", "drop").stderr
    assert 200 < parquet_folder.count() < 300
    (inbox / "a").write_bytes(data)
    land(FIELDS, format)
    assert_rows(parquet_folder.rows(), events(0, 300))


@pytest.mark.parametrize("name", ["avro", "datums", "protobuf"])
def test_reads_gzip_and_zstd(name, land, inbox, parquet_folder):
    format, write = FORMATS[name]
    (inbox / "a.gz").write_bytes(gzip.compress(write(events(0, 50))))
    (inbox / "b.zst").write_bytes(pa.compress(write(events(50, 100)), "zstd", asbytes=True))
    land(FIELDS, format)
    land(FIELDS, format)
    assert_rows(parquet_folder.rows(), events(0, 100))


@pytest.mark.parametrize("name", ["avro", "datums", "protobuf", "parquet"])
def test_infers_the_fields(name, land, inbox, parquet_folder):
    format, write = FORMATS[name]
    (inbox / "a").write_bytes(write(events(0, 5)))
    land(None, format)
    assert parquet_folder.arrow().schema.types == [pa.int64(), pa.string()]
    assert_rows(parquet_folder.rows(), events(0, 5))


@pytest.mark.parametrize(
    ("declared", "actual", "words"),
    [
        ("json", "avro", "is an Avro container file"),
        ("json", "parquet", "is a Parquet file"),
        ("avro", "parquet", "is a Parquet file"),
        ("avro", "json", "is not an Avro container file"),
        ("datums", "avro", "is an Avro container file"),
        ("parquet", "avro", "is an Avro container file"),
        ("parquet", "json", "is not a Parquet file"),
    ],
)
def test_a_file_of_another_format_is_not_dropped(declared, actual, words, land, inbox):
    (inbox / "a").write_bytes(FORMATS[actual][1](events(0, 5)))
    [error] = land(FIELDS, FORMATS[declared][0], "--bad-data", "drop", expect=1).errors
    assert error["code"] == "input-format"
    assert words in error["message"]


def test_avro_files_of_each_codec_and_of_two_schemas_share_a_folder(land, inbox, parquet_folder):
    for n, codec in enumerate(["null", "deflate", "snappy", "zstandard"]):
        (inbox / codec).write_bytes(avro_bytes(events(100 * n, 100 * n + 100), codec=codec))
    older = SCHEMA | {"fields": [{"name": "old", "type": "bytes"}, {"name": "id", "type": "int"}]}
    (inbox / "older").write_bytes(avro_bytes([{"old": b"x", "id": -1}], older))
    (inbox / "empty").write_bytes(avro_bytes([]))
    land(FIELDS, AVRO)
    assert_rows(parquet_folder.rows(), [*events(0, 400), {"id": -1, "name": None}])


def test_an_avro_file_that_was_appended_to_resumes(land, inbox, parquet_folder):
    (inbox / "a").write_bytes(avro_bytes(events(0, 100), codec="deflate"))
    land(FIELDS, AVRO)
    with (inbox / "a").open("a+b") as out:
        fastavro.writer(out, None, events(100, 200))
    land(FIELDS, AVRO)
    assert_rows(parquet_folder.rows(), events(0, 200))


def test_a_corrupt_avro_block_is_named_and_loses_nothing(land, inbox, parquet_folder):
    data = avro_bytes(events(0, 500), codec="snappy")
    blocks = list(fastavro.block_reader(io.BytesIO(data)))
    damaged = bytearray(data)
    damaged[blocks[3].offset + 40] ^= 0xFF
    (inbox / "a").write_bytes(damaged)
    [error] = land(FIELDS, AVRO, "--bad-data", "drop", expect=1).errors
    assert error["code"] == "input-damaged"
    assert f"block at byte {blocks[3].offset} " in error["message"]
    assert parquet_folder.count() == sum(block.num_records for block in blocks[:3])
    (inbox / "a").write_bytes(data)
    land(FIELDS, AVRO)
    assert_rows(parquet_folder.rows(), events(0, 500))


@pytest.mark.parametrize("name", ["avro", "parquet"])
def test_starts_at_an_offset(name, land, inbox, parquet_folder):
    format, write = FORMATS[name]
    (inbox / "a").write_bytes(write(events(0, 1000)))
    land(FIELDS, format, "--start", "0:777")
    assert_rows(parquet_folder.rows(), events(777, 1000))


def test_raw_datums_without_a_schema_have_that_of_the_fields(land, inbox, parquet_folder):
    (inbox / "a").write_bytes(datum_bytes(events(0, 100)))
    land(FIELDS, {"avro": {"rawDatums": True}})
    assert_rows(parquet_folder.rows(), events(0, 100))


@pytest.mark.parametrize("name", ["avro", "protobuf"])
def test_a_pipe_that_ends_inside_a_record_is_an_error(name, weir, parquet_folder):
    format, write = FORMATS[name]
    file = pipeline(FIELDS, "-", parquet_folder, format=format)
    outcome = weir.json("run", file, stdin=write(events(0, 300))[:-3], expect=1)
    assert outcome.error_codes == ["input-damaged"]
    assert 200 < parquet_folder.count() < 300


def test_a_protobuf_file_without_lengths_is_one_message(land, inbox, parquet_folder):
    for record in events(0, 3):
        (inbox / record["name"]).write_bytes(Event(**record).SerializeToString())
    land(FIELDS, protobuf())
    land(FIELDS, protobuf())
    assert_rows(parquet_folder.rows(), events(0, 3))


def test_a_raw_string_is_a_line_even_if_blank(land, inbox, parquet_folder):
    (inbox / "a").write_bytes(b"PAR1\n\n  \r\nlast")
    land({"value": "string"}, {"rawString": {}})
    (inbox / "a").write_bytes(b"PAR1\n\n  \r\nlast\nmore\n")
    land({"value": "string"}, {"rawString": {}})
    assert_rows(parquet_folder.rows(), [{"value": v} for v in ["PAR1", "", "  ", "last", "more"]])


def test_raw_bytes_are_a_whole_file(land, inbox, parquet_folder):
    packed = gzip.compress(b"one\ntwo\0")
    (inbox / "a.gz").write_bytes(packed)
    (inbox / "b.bin").write_bytes(packed)
    land({"value": "binary"}, {"rawBytes": {}})
    (inbox / "b.bin").write_bytes(packed + b"more")
    outcome = land({"value": "binary"}, {"rawBytes": {}}, expect=1)
    assert outcome.error_codes == ["input-rewritten"]
    assert_rows(parquet_folder.rows(), [{"value": b"one\ntwo\0"}, {"value": packed}])


def test_parquet_of_each_codec(land, inbox, parquet_folder):
    for n, codec in enumerate(["none", "snappy", "gzip", "zstd", "lz4", "brotli"]):
        (inbox / codec).write_bytes(parquet_bytes(events(10 * n, 10 * n + 10), compression=codec))
    (inbox / "empty").write_bytes(parquet_bytes(pa.table({"id": pa.array([], pa.int64())})))
    land(FIELDS, PARQUET)
    assert_rows(parquet_folder.rows(), events(0, 60))


def test_parquet_values_are_converted_to_the_declared_types(land, inbox, parquet_folder):
    moment = datetime(2026, 3, 1, 12, 0, 0, 123456, tzinfo=UTC)
    words = pa.dictionary(pa.int8(), pa.string())
    # The declared type, the file's, the value there, and the value that lands.
    cases = {
        "wider": ("long", pa.int8(), -7, -7),
        "narrower": ("int", pa.int64(), 2**31 - 1, 2**31 - 1),
        "unsigned": ("decimal(20,0)", pa.uint64(), 2**64 - 1, Decimal(2**64 - 1)),
        "rounded": ("decimal(6,2)", pa.decimal128(9, 3), Decimal("2.675"), Decimal("2.68")),
        "wide": ("decimal(9,3)", pa.decimal256(12, 1), Decimal("2.5"), Decimal("2.500")),
        "cut": (
            "timestamptz(3)",
            pa.timestamp("ns", "UTC"),
            moment,
            moment.replace(microsecond=123000),
        ),
        "seconds": (
            "timestamptz",
            pa.timestamp("s", "UTC"),
            60,
            datetime(1970, 1, 1, 0, 1, tzinfo=UTC),
        ),
        "day": ("date", pa.date64(), date(2026, 3, 1), date(2026, 3, 1)),
        "single": ("double", pa.float32(), 0.5, 0.5),
        "large": ("string", pa.large_string(), "é", "é"),
        "legacy": ("string", pa.binary(), b"text", "text"),
        "fixed": ("binary", pa.binary(16), b"0123456789abcdef", b"0123456789abcdef"),
        "word": ("string", words, "a", "a"),
        "words": (["string"], pa.large_list(words), ["a", None], ["a", None]),
        "counts": (Map("long"), pa.map_(pa.string(), pa.int16()), [("k", 1)], {"k": 1}),
        "nothing": ({"a": "long!"}, pa.null(), None, None),
    }
    columns = {name: pa.array([case[2]] * 2, case[1]) for name, case in cases.items()}
    (inbox / "a").write_bytes(parquet_bytes(pa.table(columns), row_group_size=1))
    outcome = land({name: case[0] for name, case in cases.items()}, PARQUET)
    assert_rows(parquet_folder.rows(), [{name: case[3] for name, case in cases.items()}] * 2)
    assert (outcome.data["rounded_values"], outcome.data["cut_times"]) == (2, 2)


@pytest.mark.parametrize(
    ("unit", "digits", "ticks"), [("ns", 9, 1_000_000_001), ("us", 6, 253 * 10**15)]
)
def test_int96_keeps_its_nanoseconds_or_its_far_years(
    unit, digits, ticks, land, inbox, parquet_folder
):
    table = pa.table({"at": pa.array([ticks, None], pa.timestamp(unit))})
    data = parquet_bytes(table, use_deprecated_int96_timestamps=True, store_schema=False)
    (inbox / "a").write_bytes(data)
    land({"at": f"timestamp({digits})"}, PARQUET)
    assert parquet_folder.arrow()["at"].cast(pa.int64()).to_pylist() == [ticks, None]


def test_parquet_rows_are_checked_at_every_depth(land, inbox, parquet_folder):
    fields = {"id": "int!", "who": {"name": "string!"}, "items": [Required({"n": "int!"})]}
    good = [
        {"id": 0, "who": {"name": "a"}, "items": [{"n": 1}, {"n": 2}]},
        {"id": 1, "who": None, "items": None},
    ]
    bad = {
        "id: required": {"id": None},
        "id: out of range for int; the value is 4294967296": {"id": 2**32},
        "who.name: required": {"id": 2, "who": {"name": None}},
        "items[1]: required": {"id": 3, "items": [{"n": 1}, None]},
        "items[0].n: required": {"id": 4, "items": [{"n": None}]},
        "items[1].n: not a whole number": {"id": 5, "items": [{"n": 1}, {"n": 1.5}]},
    }
    (inbox / "a").write_bytes(parquet_bytes([good[0], *bad.values(), good[1]]))
    log = land(fields, PARQUET, "--bad-data", "drop").stderr
    for offset, reason in enumerate(bad, 1):
        assert f"(offset {offset}), field {reason}" in log
    assert_rows(parquet_folder.rows(), good)


def test_parquet_columns_match_by_name_and_only_the_declared_are_read(land, inbox, parquet_folder):
    table = pa.Table.from_pylist([{"who": {"junk": "x" * 50, "age": 3}, "user-id": 7}])
    data = bytearray(parquet_bytes(table))
    junk = pq.read_metadata(io.BytesIO(data)).row_group(0).column(0)
    data[4 : 4 + junk.total_compressed_size] = b"\xff" * junk.total_compressed_size
    (inbox / "a").write_bytes(data)
    fields = {"user_id": "long!", "who": {"age": "int", "city": "string"}, "absent": ["long"]}
    land(fields, PARQUET, source_settings={"source_names": {"user_id": "user-id"}})
    expected = {"user_id": 7, "who": {"age": 3, "city": None}, "absent": None}
    assert_rows(parquet_folder.rows(), [expected])


def test_a_parquet_column_of_another_kind_stops_the_run(land, inbox):
    (inbox / "a").write_bytes(parquet_bytes([{"id": [1]}]))
    [error] = land(FIELDS, PARQUET, "--bad-data", "drop", expect=1).errors
    assert error["code"] == "input-schema"
    assert "field 'id' is array<" in error["message"]


def test_a_parquet_type_that_weir_lacks_is_named(weir, inbox):
    (inbox / "a").write_bytes(parquet_bytes(pa.table({"took": pa.array([1], pa.duration("s"))})))
    [error] = weir.json("preview", pipeline(None, inbox, format=PARQUET), expect=1).errors
    assert "'took'" in error["message"]
    assert "duration" in error["message"]


def test_a_truncated_parquet_file_stops_the_run_after_the_earlier_files(
    land, inbox, parquet_folder
):
    (inbox / "a").write_bytes(parquet_bytes(events(0, 5)))
    (inbox / "b").write_bytes(parquet_bytes(events(5, 9))[:-20])
    assert land(FIELDS, PARQUET, expect=1).error_codes == ["input-damaged"]
    assert_rows(parquet_folder.rows(), events(0, 5))
    (inbox / "b").write_bytes(parquet_bytes(events(5, 9)))
    land(FIELDS, PARQUET)
    assert_rows(parquet_folder.rows(), events(0, 9))


def test_a_parquet_row_is_replayed_from_its_dead_letter(weir, land, inbox, parquet_folder):
    table = pa.table({"id": pa.array([1, 2], pa.int8()), "name": [b"a", b"b"], "n": [1, 2**40]})
    (inbox / "a").write_bytes(parquet_bytes(table))
    land(FIELDS | {"n": "int"}, PARQUET, dead_letter="dead", output=FIELDS)
    mended = pipeline(FIELDS | {"n": "long"}, inbox, parquet_folder, format=PARQUET, output=FIELDS)
    weir("replay", mended, "--from", "dead")
    assert_rows(parquet_folder.rows(), [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}])


def test_previews_the_first_parquet_rows(weir, inbox):
    (inbox / "a").write_bytes(parquet_bytes(events(0, 5000)))
    shown = weir("preview", pipeline(FIELDS, inbox, format=PARQUET), "--limit", "2").stdout
    assert "name 1" in shown
    assert "name 2" not in shown


def test_reads_the_folder_of_its_own_sink(weir, land, inbox, tmp_path, parquet_folder):
    (inbox / "a").write_bytes(json_bytes(events(0, 5)))
    weir("run", pipeline(FIELDS, inbox, tmp_path / "between", sink_format=PARQUET))
    land(None, PARQUET, source=tmp_path / "between")
    assert_rows(parquet_folder.rows(), events(0, 5))


@pytest.mark.parametrize("name", FORMATS)
def test_reads_a_prefix_on_s3(name, land, prefix, parquet_folder):
    format, write = FORMATS[name]
    fields = FIELDS if name == "json" else None
    prefix.put("day=1/a", write(events(0, 1000)))
    prefix.put("_weir/1.json", b"no input")
    land(fields, format, source=prefix.source())
    prefix.s3.filesystem().move(f"{prefix.path}/day=1/a", f"{prefix.path}/moved")
    prefix.put("b", write(events(1000, 1010)))
    land(fields, format, source=prefix.source())
    prefix.put("b", write(events(2000, 2010)))
    outcome = land(fields, format, source=prefix.source(), expect=1)
    assert outcome.error_codes == ["input-rewritten"]
    assert_rows(parquet_folder.rows(), events(0, 1010))


def test_reads_an_object_or_a_glob_on_s3(land, prefix, parquet_folder):
    for n, name in enumerate(["a.json", "b.json.gz", "x/y/c.json", "x/_d.json", "e.txt"]):
        data = json_bytes(events(n, n + 1))
        prefix.put(name, gzip.compress(data) if name.endswith(".gz") else data)
    for pattern, count in [("/a.json", 1), ("/*.json*", 2), ("/**/*.json", 3)]:
        land(FIELDS, None, source=prefix.source(pattern))
        assert_rows(parquet_folder.rows(), events(0, count))
    for pattern in ["/a.jso", "/*.csv"]:
        outcome = land(FIELDS, None, source=prefix.source(pattern), expect=1)
        assert outcome.error_codes == ["input-missing"]


@pytest.mark.parametrize("name", ["json", "avro", "parquet"])
def test_waits_out_an_outage_of_s3(name, weir, prefix, s3_proxy, parquet_folder, rng):
    format, write = FORMATS[name]
    # More than one request fetches, so that the outage begins inside the file.
    records = [{"id": n, "name": rng.randbytes(1000).hex()} for n in range(3000)]
    prefix.put("a", write(records))
    passed = 3 if name == "parquet" else 1
    s3_proxy.on("GET", "/a$", lambda request, forward: forward(request), times=passed)
    outage = s3_proxy.on("GET", "/a$", refuse(503), times=None)
    source = prefix.source(endpoint=s3_proxy.url)
    run = weir.start("run", pipeline(FIELDS, source, parquet_folder, format=format))
    run.until_logged("stalled")
    outage.lift()
    run.wait(0)
    assert_rows(parquet_folder.rows(), records)


def test_names_an_s3_that_is_down_at_the_start(land, prefix):
    endpoint = f"http://{HOST}:{free_port()}"
    [error] = land(FIELDS, AVRO, source=prefix.source(endpoint=endpoint), expect=3).errors
    assert error["code"] == "s3-unavailable"
    assert endpoint in error["message"]
