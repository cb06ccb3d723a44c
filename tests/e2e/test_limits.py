"""Up to each limit of docs/limits.md a record lands. Past it, it is refused under a memory cap."""

import gzip
import json
import re
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import columns, contract, pipeline, scale, write_jsonl
from support.avro import container, datum, record
from support.program import REPOSITORY, SANITIZED

MIB = 2**20


def _headline_limits():
    """The first table of the page, whose figures these tests expect in weir's messages."""
    first_table = (REPOSITORY / "docs/limits.md").read_text().split("\n## ")[0]
    return dict(re.findall(r"^\| (\w[^|]*) \| (\d[^|]*) \|", first_table, re.MULTILINE))


STATED = _headline_limits()
RECORD, NESTING, COLUMNS, EXPLODE, EXPANSION = STATED.values()


def number(figure):
    digits, _, unit = figure.partition(" ")
    return int(digits.replace(",", "")) * (MIB if unit == "MiB" else 1)


@pytest.fixture
def run(weir):
    """Runs a document with one thread and `cap` MiB of memory, and gives its standard error."""

    def run(document, *flags, cap, expect=0):
        # A sanitizer reserves terabytes, so only the release build can be capped.
        wrapper = [] if SANITIZED else ["prlimit", f"--data={cap * MIB}"]
        flags = ["--threads", 1, *flags]
        return weir("run", document, *flags, wrapper=wrapper, expect=expect, timeout=600).stderr

    return run


@pytest.fixture
def drop(run, parquet_folder):
    """Runs a source whose second record is bad and the other two land. Gives the reason."""

    def drop(fields, source, *, cap, **options):
        document = pipeline(fields, source, parquet_folder, bad_data="drop", **options)
        [reason] = re.findall(r"dropped bad record \d+ at (.*)", run(document, cap=cap))
        assert parquet_folder.arrow()["id"].to_pylist() == [1, 3]
        return reason

    return drop


def write_gzip(path, *lines):
    path.write_bytes(gzip.compress(b"\n".join(lines) + b"\n", compresslevel=1))
    return path


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def line_of(size, id=2):
    return f'{{"id":{id},"text":"'.encode().ljust(size - 2, b"x") + b'"}'


def test_the_page_states_the_five_limits():
    names = ["Record size", "Nesting", "Columns", "Rows from one explode", "Decompressed size"]
    assert list(STATED) == names


def test_the_largest_record_lands(run, tmp_path, parquet_folder):
    line = line_of(scale(16 * MIB, number(RECORD)))
    source = write_gzip(tmp_path / "in.gz", line)
    run(pipeline({"id": "long", "text": "string"}, source, parquet_folder), cap=scale(512, 2560))
    assert parquet_folder.rows() == [json.loads(line)]


@pytest.mark.parametrize("excess", [1, scale(200, 4000) * MIB])
def test_a_larger_record_is_bad_however_small_its_file(drop, tmp_path, excess):
    source = tmp_path / "in.gz"
    # Members of gzip may follow one another.
    count, rest = divmod(number(RECORD) + excess, MIB)
    filler = gzip.compress(b" " * MIB) * count
    last = gzip.compress(b"{" + b" " * (rest - 1) * (rest > 0) + b'\n{"id":3}\n')
    source.write_bytes(gzip.compress(b'{"id":1}\n') + filler + last)
    reason = drop({"id": "long"}, source, cap=768)
    assert reason == f"{source} line 2 (offset 1): larger than the limit of {RECORD}"


@pytest.mark.parametrize("opening", [b'[{"id":1},\n', b'{\n"id":1}\n'], ids=["array", "pretty"])
def test_a_larger_record_that_is_not_a_line_stops_the_run(run, tmp_path, parquet_folder, opening):
    filler = gzip.compress(b" " * MIB) * (number(RECORD) // MIB + scale(4, 4000))
    source = tmp_path / "in.gz"
    source.write_bytes(gzip.compress(opening + b'{"id":2') + filler + gzip.compress(b"}"))
    document = pipeline({"id": "long"}, source, parquet_folder, bad_data="drop")
    said = run(document, cap=768, expect=1)
    assert "input-damaged" in said
    assert f"it does not end within {RECORD}" in said


def nested(levels, innermost):
    return {"a": nested(levels - 1, innermost) if levels else innermost}


def test_columns_nest_to_the_limit(run, tmp_path, parquet_folder):
    levels = number(NESTING)
    write_jsonl(tmp_path / "in.jsonl", [nested(levels, 7)])
    run(contract(nested(levels, "long"), parquet_folder), "--input", "in.jsonl", cap=256)
    assert parquet_folder.rows() == [nested(levels, 7)]
    deeper = contract(nested(levels + 1, "long"), parquet_folder)
    said = run(deeper, "--input", "in.jsonl", cap=256, expect=1)
    assert f"nested deeper than the limit of {NESTING}" in said
    assert re.search(r"\.yaml:\d+:\d+", said)


def test_a_bad_record_of_any_depth_takes_memory_by_its_size(drop, tmp_path):
    levels = 3_000_000
    deep = b'{"id":"two","a":' + b'{"a":' * levels + b"0" + b"}" * (levels + 1)
    source = write_gzip(tmp_path / "in.gz", b'{"id":1}', deep, b'{"id":3}')
    assert "line 2 (offset 1), field id: not a valid" in drop({"id": "long"}, source, cap=400)


def wide_table(count):
    return pa.table({f"c{index}": [index, None] for index in range(count)})


def test_the_widest_table_lands(run, tmp_path, local_table):
    table = wide_table(scale(2_000, number(COLUMNS)))
    pq.write_table(table, tmp_path / "in.parquet")
    run(pipeline(None, "in.parquet", local_table, format={"parquet": {}}), cap=1024)
    [file] = local_table.path.glob("data/**/*.parquet")
    assert pq.ParquetFile(file).read().to_pydict() == table.to_pydict()


@pytest.mark.parametrize("kind", ["avro", "parquet"])
def test_one_more_column_is_refused(run, tmp_path, kind):
    count = number(COLUMNS) + 1
    if kind == "parquet":
        pq.write_table(wide_table(count), tmp_path / "in")
    else:
        schema = record(**{f"c{index}": "long" for index in range(count)})
        (tmp_path / "in").write_bytes(container(schema, []))
    said = run(pipeline(None, "in", format={kind: {}}), cap=512, expect=1)
    assert f"the source has {count:,} columns, more than the limit of {COLUMNS}" in said
    assert "too-many-columns" in said


def test_a_line_of_nothing_but_delimiters_is_bad(drop, tmp_path):
    source = write_gzip(tmp_path / "in.gz", b"1", b"," * 30 * MIB, b"3")
    reason = drop({"id": "long"}, source, format={"csv": {}}, cap=400)
    assert "line 2 (offset 1): it has more values than the limit of 1,000,000" in reason


EXPLODED = {"id": "long", "items": ["int"]}
EXPLODING = {"explode": {"path": "items", "as": "item"}}


def with_items(id, count):
    return b'{"id":%d,"items":[%s]}' % (id, b",".join([b"7"] * count))


def test_the_largest_explode_lands(run, tmp_path, parquet_folder):
    rows = scale(1_000_000, number(EXPLODE))
    source = write_gzip(tmp_path / "in.gz", with_items(1, 1), with_items(2, rows))
    run(pipeline(EXPLODED, source, parquet_folder, mapping=EXPLODING), cap=512)
    totals = parquet_folder.arrow().group_by("id").aggregate([("item", "sum")]).sort_by("id")
    assert totals["item_sum"].to_pylist() == [7, 7 * rows]


def test_a_larger_explode_is_bad(drop, tmp_path):
    rows = number(EXPLODE) + 1
    source = write_gzip(tmp_path / "in.gz", with_items(1, 1), with_items(2, rows), with_items(3, 1))
    assert drop(EXPLODED, source, mapping=EXPLODING, cap=512) == (
        f"{source} line 2 (offset 1), field items: it explodes into {rows:,} rows, "
        f"more than the limit of {EXPLODE}"
    )


SPARSE = {f"f{index}": "decimal(38,0)" for index in range(200)}
EXPANDS = f"as columns, its batch expands to more than the limit of {EXPANSION}"


def test_empty_elements_cannot_stand_for_gigabytes_of_nulls(drop, tmp_path):
    empties = b'{"id":2,"items":[%s]}' % b",".join([b"{}"] * 3_000_000)
    source = write_gzip(tmp_path / "in.gz", b'{"id":1}', empties, b'{"id":3,"items":[{}]}')
    reason = drop({"id": "long", "items": [SPARSE]}, source, cap=1536)
    assert reason == f"{source} line 2 (offset 1): {EXPANDS}"


def test_numbers_cannot_stand_for_gigabytes_of_symbols(drop, tmp_path):
    members = f"int64 id = 1; repeated E names = 2; enum E {{ {'A' * 500} = 0; }}"
    (tmp_path / "m.proto").write_text(f'syntax = "proto3"; message M {{ {members} }}')
    names = bytes(10_000_000)
    messages = [b"\x08\x01", b"\x08\x02\x12" + varint(len(names)) + names, b"\x08\x03"]
    (tmp_path / "in").write_bytes(b"".join(varint(len(each)) + each for each in messages))
    format = {"protobuf": {"compiledSchema": "m.proto", "lengthDelimited": True}}
    assert drop(None, "in", format=format, cap=1536).endswith(EXPANDS)


def test_the_rows_of_a_message_cannot_copy_gigabytes_of_its_key(run, topic, parquet_folder):
    schema = record(id="long")
    for id, rows, key in [(1, 1, b"a"), (2, 20_000, bytes(500_000)), (3, 1, b"c")]:
        topic.produce([container(schema, [{"id": id}] * rows)], key=key)
    key = {"format": "raw", "schema": columns({"key": "binary"})}
    options = {"format": {"avro": {}}, "source_settings": {"key": key}, "bad_data": "drop"}
    said = run(pipeline({"id": "long"}, topic, parquet_folder, **options), "--until-end", cap=1536)
    assert f"partition 0 offset 1: {EXPANDS}" in said
    assert parquet_folder.arrow()["id"].to_pylist() == [1, 3]


def test_a_kafka_batch_of_zstd_cannot_expand_without_end(run, topic, parquet_folder):
    large = {"message.max.bytes": 10**9, "compression.type": "zstd"}
    topic.produce([line_of(300 * MIB)], properties=large)
    document = pipeline({"id": "long"}, topic, parquet_folder, bad_data="drop")
    said = run(document, "--until-end", cap=1024, expect=3)
    assert "kafka-corrupt" in said and "partition 0 offset 0" in said


def avro_with_block(count, plain):
    head = container(record(id="long"), [], codec="deflate")
    packed = zlib.compress(plain, 1, wbits=-15)
    return head + datum("long", count) + datum("bytes", packed) + head[-16:]


@pytest.mark.parametrize(
    ("count", "problem"),
    [
        (128 * MIB + 1, "they hold more than 128 MiB"),
        (60_000_000, "a block has 60,000,000 records, more than the limit of 10,000,000"),
    ],
)
def test_an_avro_block_cannot_expand_without_end(run, tmp_path, count, problem):
    (tmp_path / "in.avro").write_bytes(avro_with_block(count, bytes(count)))
    said = run(pipeline(None, "in.avro", format={"avro": {}}), cap=640, expect=1)
    assert problem in said and re.search(r"the block at byte \d+ of in\.avro", said)


def test_avro_defaults_cannot_multiply_without_end(run, tmp_path):
    inner = record("R0", text=("string", {"default": "x" * 1000}))
    for level in range(1, 6):
        items = {"type": "array", "items": inner}
        inner = record(f"R{level}", items=(items, {"default": [{}] * 100}))
    (tmp_path / "in.avro").write_bytes(container(record("R5", id="long"), [{"id": 1}]))
    format = {"avro": {"readerSchema": json.dumps(inner), "intoUnstructuredJson": True}}
    said = run(pipeline(None, "in.avro", format=format), cap=256, expect=1)
    assert "the default of 'items'" in said


def test_a_schema_beside_a_record_has_a_limit(drop, tmp_path):
    schema = b'{"fields":' + b"[" * 5 * MIB + b"]" * 5 * MIB + b"}"
    lines = [b'{"schema":%s,"payload":{"id":%d}}' % each for each in [(b"null", 1), (schema, 2)]]
    source = write_gzip(tmp_path / "in.gz", *lines, b'{"payload":{"id":3}}')
    reason = drop({"id": "long"}, source, format={"json": {"includeSchema": True}}, cap=256)
    assert reason.endswith("line 2 (offset 1): its schema is larger than the limit of 8 MiB")


def test_a_huge_exponent_is_out_of_range(drop, tmp_path):
    lines = [b'{"id":1,"n":0e999999999999}', b'{"id":2,"n":1e999999999999}', b'{"id":3}']
    source = write_gzip(tmp_path / "in.gz", *lines)
    reason = drop({"id": "long", "n": "decimal(38,0)"}, source, cap=256)
    assert "line 2 (offset 1), field n: out of range for decimal(38,0)" in reason


@pytest.mark.parametrize("store_schema", [False, True])
def test_a_parquet_dictionary_is_spelled_out_in_parts(run, tmp_path, parquet_folder, store_schema):
    # The second batch would take 2 GiB.
    short, long = 9000, scale(600, 2000)
    indices = pa.array([0] * short + [1] * long, pa.int32())
    texts = pa.DictionaryArray.from_arrays(indices, ["a", "b" * MIB])
    table = pa.table({"id": range(short + long), "text": texts})
    options = {"store_schema": store_schema, "dictionary_pagesize_limit": 4 * MIB}
    pq.write_table(table, tmp_path / "in.parquet", compression="zstd", **options)
    fields, output = {"id": "long", "text": "string"}, {"id": "long"}
    document = pipeline(fields, "in.parquet", parquet_folder, format={"parquet": {}}, output=output)
    run(document, cap=1024)
    assert parquet_folder.arrow()["id"].to_pylist() == list(range(short + long))


def test_a_parquet_row_cannot_expand_without_end(run, tmp_path, parquet_folder):
    texts = pa.DictionaryArray.from_arrays(pa.array([0] * 5002, pa.int32()), ["b" * 500_000])
    table = pa.table(
        {"id": [1, 2, 3], "texts": pa.ListArray.from_arrays([0, 1, 5001, 5002], texts)}
    )
    pq.write_table(table, tmp_path / "in.parquet", store_schema=False)
    document = pipeline(None, "in.parquet", parquet_folder, format={"parquet": {}})
    said = run(document, cap=1024, expect=1)
    assert f"in.parquet: row 2 expands to more than the limit of {EXPANSION}" in said
    assert parquet_folder.arrow()["id"].to_pylist() == [1]
