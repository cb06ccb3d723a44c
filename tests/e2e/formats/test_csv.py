"""CSV in pipeline files, against Python's csv module and DuckDB in both directions."""

import csv
import gzip
import io
import json
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support import Map, assert_rows, pipeline, scale, write_jsonl

NOTES = {"id": "long!", "note": "string"}
# Each column's type in weir, in DuckDB and in Arrow.
TYPES = {
    "id": ("long!", "BIGINT", pa.int64()),
    "note": ("string", "VARCHAR", pa.string()),
    "flag": ("boolean", "BOOLEAN", pa.bool_()),
    "ratio": ("double", "DOUBLE", pa.float64()),
    "price": ("decimal(30,4)", "DECIMAL(30,4)", pa.decimal128(30, 4)),
    "day": ("date", "DATE", pa.date32()),
    "at": ("timestamp(6)", "TIMESTAMP", pa.timestamp("us")),
    "instant": ("timestamptz", "TIMESTAMPTZ", pa.timestamp("us", "UTC")),
}
FIELDS = {name: types[0] for name, types in TYPES.items()}
ARROW = pa.schema({name: types[2] for name, types in TYPES.items()})
NESTED = {
    "tags": ["string"],
    "counts": Map(["long"]),
    "place": {"city": "string", "zips": ["long"]},
    "blob": "binary",
}


def as_csv(**options):
    return {"csv": options}


def random_text(rng, least=0):
    pieces = ["a", "Z", "é", "😀", " ", ",", ";", "|", "\t", '"', '""', "\n", "\r\n", "\\", "'"]
    return "".join(rng.choices(pieces, k=rng.randint(least, 12)))


def random_rows(rng, count):
    def moment():
        micros = rng.choice([0, 500_000, rng.randrange(10**6)])
        return datetime(1900, 1, 1) + timedelta(0, rng.randrange(2**33), micros)

    makers = {
        "note": lambda: random_text(rng),
        "flag": lambda: rng.random() < 0.5,
        "ratio": lambda: rng.choice([rng.gauss() * 10.0 ** rng.randint(-30, 30), float("inf")]),
        "price": lambda: Decimal(f"{rng.randint(-(10**29), 10**29)}e-4"),
        "day": lambda: date.fromordinal(rng.randint(400_000, 3_000_000)),
        "at": moment,
        "instant": lambda: moment().replace(tzinfo=UTC),
    }
    return [
        {"id": number}
        | {name: None if rng.random() < 0.1 else make() for name, make in makers.items()}
        for number in range(count)
    ]


def written_by_python(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def read_by_python(data, **dialect):
    return list(csv.reader(io.StringIO(data.decode(), newline=""), strict=True, **dialect))


def printed(outcome):
    return [json.loads(line) for line in outcome.stdout.split("\n")[:-1]]


@pytest.mark.parametrize("delimiter", [",", "\t", "||"])
def test_duckdb_reads_what_is_written(weir, tmp_path, rng, delimiter):
    rows = random_rows(rng, scale(2_000, 200_000))
    pq.write_table(pa.Table.from_pylist(rows, ARROW), tmp_path / "in.parquet")
    written = as_csv(delimiter=delimiter, header=True)
    weir("run", pipeline(FIELDS, "in.parquet", "out", format={"parquet": {}}, sink_format=written))
    read = duckdb.read_csv(
        str(tmp_path / "out/*.csv"),
        sep=delimiter,
        header=True,
        columns={name: types[1] for name, types in TYPES.items()},
        auto_detect=False,
        quotechar='"',
        escapechar='"',
        allow_quoted_nulls=False,
    )
    assert_rows(pa.table(read).cast(ARROW).to_pylist(), rows)


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_reads_what_duckdb_writes(weir, tmp_path, rng, parquet_folder, delimiter):
    rows = random_rows(rng, scale(2_000, 200_000))
    relation = duckdb.from_arrow(pa.Table.from_pylist(rows, ARROW))
    relation.write_csv(str(tmp_path / "in.csv"), sep=delimiter, header=True)
    read = as_csv(delimiter=delimiter, header=True)
    weir("run", pipeline(FIELDS, "in.csv", parquet_folder, format=read))
    assert_rows(parquet_folder.rows(), rows)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_reads_what_python_writes_across_chunks(
    weir, tmp_path, rng, parquet_folder, quoting, line_end
):
    rows = random_rows(rng, scale(12_000, 300_000))
    for row in rows:
        row["note"] = random_text(rng, least=1)
    data = written_by_python(map(dict.values, rows), quoting=quoting, lineterminator=line_end)
    assert len(data) > 2**20
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf" + data, 1))
    weir("run", pipeline(FIELDS, "in.csv.gz", parquet_folder, format=as_csv(), threads=3))
    assert_rows(parquet_folder.rows(), rows)


def test_python_reads_a_single_file_and_so_does_show(weir, tmp_path, rng):
    notes = [None, "", "\r", "\ufeff", *(random_text(rng) for _ in range(scale(500, 50_000)))]
    rows = [{"note": note, "id": number} for number, note in enumerate(notes)]
    write_jsonl(tmp_path / "in", rows)
    job = pipeline({"note": "string", "id": "long"}, "in", "out.csv")
    weir("run", job)
    expected = [["note", "id"], *([row["note"] or "", str(row["id"])] for row in rows)]
    assert read_by_python((tmp_path / "out.csv").read_bytes()) == expected
    assert printed(weir("show", job, "--format", "jsonl")) == rows

    write_jsonl(tmp_path / "in", [])
    weir("run", job)
    assert (tmp_path / "out.csv").read_text() == "note,id\n"


def test_nested_values_have_seatunnels_separators(weir, tmp_path, parquet_folder):
    rows = [
        {
            "tags": ["a,b", None, "c"],
            "counts": {"x": [1, 2], "y": None},
            "place": {"city": None, "zips": [7, 8]},
            "blob": b"raw",
        },
        {"tags": [], "counts": {}, "place": None, "blob": None},
    ]
    data = b'"a,b\2\2c",x\0031\0032\2y\3,\0027\0038,raw\n"","",,\n'
    (tmp_path / "in").write_bytes(data)
    weir("run", pipeline(NESTED, "in", parquet_folder, format=as_csv()))
    assert_rows(parquet_folder.rows(), rows)
    weir("run", pipeline(NESTED, parquet_folder, "o.csv", format={"parquet": {}}))
    assert (tmp_path / "o.csv").read_bytes() == b"tags,counts,place,blob\n" + data


@pytest.mark.parametrize(
    ("row", "place", "reason"),
    [
        ({"tags": ["a", ""]}, "tags[1]", "read back as null"),
        ({"tags": [None]}, "tags", "without its element"),
        ({"place": {"city": "a\2b"}}, "place.city", "would split it"),
        ({"counts": {"a\3b": [1]}}, "counts[0]", "would split it"),
        ({"blob": "/w=="}, "blob", "UTF-8"),
    ],
)
def test_a_value_that_would_change_makes_its_record_bad(weir, tmp_path, row, place, reason):
    write_jsonl(tmp_path / "in", [{"tags": ["before"]}, row, {"tags": ["after"]}])
    job = pipeline(NESTED, "in", "out", sink_format=as_csv())
    (error,) = weir.json("run", job, expect=1).errors
    assert error["code"] == "bad-record"
    assert all(part in error["message"] for part in ("line 2", place, reason))
    weir("run", job, "--bad-data", "drop")
    written = [path.read_text() for path in sorted(tmp_path.glob("out/*.csv"))]
    assert written == ["before,,,\n", "after,,,\n"]


def test_a_header_finds_columns_by_name_in_each_file(weir, tmp_path):
    write_jsonl(tmp_path / "in/a", ['extra,"the\nnote",id', "x,one,1"])
    write_jsonl(tmp_path / "in/b", ["\ufeffid\r", "2\r"])
    names = {"source_names": {"note": "the\nnote"}}
    job = pipeline(NOTES, "in", format=as_csv(header=True), source_settings=names, threads=1)
    assert printed(weir("run", job)) == [{"id": 1, "note": "one"}, {"id": 2, "note": None}]


@pytest.mark.parametrize(
    ("data", "code", "reason"),
    [
        (b"1,one\n2,two\n", "input-schema", "lacks 'id'"),
        (b"id,note\r1,one\r", "input-damaged", "a lone CR"),
        (b"id,id\n1,2\n", "input-schema", "has 'id' twice"),
        (b'"id,note\n1,one\n', "input-damaged", "quote is left open"),
        (b'id,"note\n1,one\n', "input-damaged", "quote is left open"),
        ("id,note\n1,one\n".encode("utf-32"), "input-format", "UTF-32"),
    ],
)
def test_a_wrong_file_is_not_dropped_as_bad_records(weir, tmp_path, data, code, reason):
    (tmp_path / "in").write_bytes(data)
    job = pipeline(NOTES, "in", "out", format=as_csv(header=True), bad_data="drop")
    outcome = weir.json("run", job, expect=1)
    assert outcome.error_codes == [code]
    assert reason in outcome.errors[0]["message"]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b"2,a,b", "it has 3 values, and the header has 2"),
        (b"2", "it has 1 value, and the header has 2"),
        (b'2,"a"b', "value 2 has text after its closing quote"),
        (b",a", "required"),
        (b"2.5,a", "not a whole number"),
        (b"2,\xff", "not valid UTF-8"),
    ],
)
def test_a_bad_record_is_named_by_its_line(weir, tmp_path, line, reason):
    write_jsonl(tmp_path / "in", ["id,note", '1,"two\nlines"', "", line, '3,5" disk'])
    job = pipeline(NOTES, "in", format=as_csv(header=True))
    outcome = weir("run", job, expect=1)
    assert printed(outcome) == [{"id": 1, "note": "two\nlines"}]
    assert "line 5 (offset 1)" in outcome.stderr and reason in outcome.stderr
    assert printed(weir("run", job, "--bad-data", "drop")) == [{"id": 3, "note": '5" disk'}]


def test_a_growing_file_lands_each_record_once(weir, tmp_path):
    job = pipeline(NOTES, "in", format=as_csv(header=True), bad_data="drop")
    for growth, landed in [
        (b"\xef\xbb\xbfnote,", []),
        (b"id\r\n", []),
        (b'a,1\r\n"b\r\n', [(1, "a")]),
        (b'b"', []),
        (b",2", [(2, "b\r\nb")]),
        (b"\r\nc,3\r\n", [(3, "c")]),
        (b"", []),
    ]:
        with (tmp_path / "in").open("ab") as file:
            file.write(growth)
        assert [tuple(row.values()) for row in printed(weir("run", job))] == landed


def test_an_open_quote_cannot_swallow_a_file_in_silence(weir, tmp_path):
    (tmp_path / "in").write_bytes(b'1,a\n2,"b\n' + b"3,c\n" * (2**25 + 1))
    job = pipeline(NOTES, "in", format=as_csv(), bad_data="drop")
    outcome = weir("run", job, expect=1)
    assert printed(outcome) == [{"id": 1, "note": "a"}]
    assert "at byte 4" in outcome.stderr and "a quote may be left open" in outcome.stderr


def test_one_column_has_a_null_for_an_empty_line(weir):
    job = pipeline({"note": "string"}, "-", format=as_csv())
    notes = [row["note"] for row in printed(weir("run", job, stdin='a\n\n""\n b '))]
    assert notes == ["a", None, "", " b "]


def test_a_dead_letter_is_replayed_with_its_header(weir, tmp_path, parquet_folder):
    write_jsonl(tmp_path / "in", ["note,id", "a,1", f"b,{2**40}"])
    options = {"format": as_csv(header=True), "dead_letter": "letters"}
    weir(
        "run",
        pipeline(
            NOTES | {"id": "int"}, "in", parquet_folder, output=NOTES | {"id": "long"}, **options
        ),
    )
    weir("replay", pipeline(NOTES | {"id": "long"}, "in", parquet_folder, **options))
    assert_rows(parquet_folder.rows(), [{"id": 1, "note": "a"}, {"id": 2**40, "note": "b"}])


def test_a_folder_keeps_to_one_layout(weir, tmp_path):
    write_jsonl(tmp_path / "in", [{"id": 1}])
    weir("run", pipeline(NOTES, "in", "out", sink_format=as_csv()))
    for other in [as_csv(delimiter=";"), as_csv(header=True), {"json": {}}]:
        outcome = weir.json("run", pipeline(NOTES, "in", "out", sink_format=other), expect=1)
        assert outcome.error_codes == ["target-mismatch"]


def test_from_a_topic_to_a_topic_and_the_console(weir, new_topic, rng):
    source, sink = new_topic(), new_topic()
    rows = [[str(number), random_text(rng, least=1)] for number in range(200)]
    source.produce([b"", *(written_by_python([row]) for row in rows)])
    options = {"format": as_csv(), "sink_format": as_csv(delimiter=";")}
    weir("run", pipeline(NOTES, source, sink, **options), "--until-end")
    sent = [read_by_python(message.value(), delimiter=";") for message in sink.messages()]
    assert sent == [[row] for row in rows]

    topic = new_topic()
    topic.produce([b'1,"a\nb"', b"2,"])
    outcome = weir("run", pipeline(NOTES, topic, **options), "--until-end")
    assert outcome.stdout == '1;"a\nb"\n2;\n'


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": as_csv(delimiter="")}, "'delimiter' cannot be"),
        ({"format": as_csv(delimiter='"')}, "'delimiter' cannot be"),
        ({"format": as_csv(quote="'")}, "quote"),
        ({"sink_format": as_csv(header=True)}, "only a file has a header"),
        ({"format": as_csv(), "fields": None}, "no types to infer"),
        ({"format": as_csv(), "source_settings": {"envelope": "debezium"}}, "CSV cannot have"),
    ],
)
def test_wrong_options_are_refused(weir, changes, message):
    job = pipeline(**{"fields": NOTES, "source": "in"} | changes)
    (error,) = weir.json("validate", job, expect=1).errors
    assert message in error["message"]
