"""Records as people save them: other encodings and line ends, arrays, and pretty-printed."""

import gzip
import json
import subprocess

import pytest

from support import assert_rows, contract, pipeline, scale

FIELDS = {"id": "long!", "text": "string", "items": [{"id": "long"}]}
RECORDS = [
    {"id": 1, "text": 'é 😀 \u010a\u0a01 ]}, "[{" \\', "items": [{"id": 10}, {"id": 11}]},
    {"id": 2, "text": "two\r\nlines", "items": []},
    {"id": 3, "text": None, "items": [{"id": 30}]},
]


def dump(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def lines(records):
    return "".join(dump(record) + "\n" for record in records)


def pretty(records, indent=2):
    return "".join(dump(record, indent=indent) + "\n" for record in records)


LAYOUTS = {
    "lines": lines,
    "lone_returns": lambda records: lines(records).replace("\n", "\r"),
    "array": lambda records: dump(records) + "\n",
    "pretty_array": lambda records: dump(records, indent=2) + "\n",
    "array_of_lines": lambda records: "[" + ",\n".join(map(dump, records)) + "]\n",
    "two_arrays": lambda records: pretty([records[:1], [], records[1:]]),
    "pretty": pretty,
    "pretty_with_no_indent": lambda records: pretty(records, 0),
    "pretty_with_no_gap": lambda records: "".join(dump(each, indent="\t") for each in records),
    "wrapped": lambda records: lines(records).replace(', "items"', ',\n "items"'),
}
SAVINGS = {
    "plain": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank_lines": lambda text: ("\n \n" + text.replace("\n", "\n\n")).encode(),
    "no_final_newline": lambda text: text.rstrip().encode(),
    "notepad": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "big_endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "little_endian_with_no_mark": lambda text: text.encode("utf-16-le"),
    "big_endian_with_no_mark": lambda text: text.encode("utf-16-be"),
    "packed": lambda text: gzip.compress(text.encode("utf-16")),
}


def printed(outcome):
    return [json.loads(line) for line in outcome.stdout.split("\n")[:-1]]


@pytest.fixture
def land(weir, tmp_path, local_table):
    def run(data, *flags, expect=0):
        (tmp_path / "in.json").write_bytes(data.encode() if isinstance(data, str) else data)
        arguments = ["--input", "in.json", *flags]
        return weir.json("run", contract(FIELDS, local_table), *arguments, expect=expect)

    return run


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_saving_gives_the_same_rows(weir, tmp_path, local_table, java, layout):
    folder = tmp_path / "données brutes"
    folder.mkdir()
    for name, save in SAVINGS.items():
        (folder / f"{name} é.json").write_bytes(save(layout(RECORDS)))
    job = contract(FIELDS, local_table)
    for _ in range(2):
        weir("run", job, "--input", folder.name)
    assert_rows(java.rows(local_table), RECORDS * len(SAVINGS))


@pytest.mark.parametrize("layout", ["lines", "array", "pretty_array", "pretty"])
@pytest.mark.parametrize("saving", ["plain", "notepad"])
def test_a_file_that_is_saved_again_with_more_lands_only_that(land, local_table, layout, saving):
    count = scale(30_000, 300_000)
    records = [RECORDS[0] | {"id": number} for number in range(count)]
    for end in (1, count - 5, count):
        land(SAVINGS[saving](LAYOUTS[layout](records[:end])), "--threads", 3)
    landed = local_table.arrow()
    assert sorted(landed["id"].to_pylist()) == list(range(count))
    assert landed["text"].unique().to_pylist() == [RECORDS[0]["text"]]


def test_a_slow_pipe_of_pretty_records_lands_while_it_is_open(weir, local_table):
    arguments = ["--input", "-", "--commit-interval", "100ms"]
    run = weir.start("run", contract(FIELDS, local_table), *arguments, stdin=subprocess.PIPE)
    with run.process.stdin as pipe:
        for byte in pretty(RECORDS[:1]).rstrip().encode("utf-16"):
            pipe.write(bytes([byte]))
            pipe.flush()
        run.until(local_table.count)
    run.wait()
    assert_rows(local_table.rows(), RECORDS[:1])


def test_an_empty_array_has_no_record(land, local_table):
    land("[]\n")
    land(dump(RECORDS))
    assert local_table.count() == 3


def test_a_bad_element_is_named_by_its_line_and_can_be_dropped(land, local_table):
    text = '[\n{"id": 1},\n{"id":\n "x"},\n7, "]",\n{"id": 2 "text": ""},\n{"id": 3}]'
    assert "in.json line 3 (offset 1)" in land(text, expect=1).errors[0]["message"]
    land(text, "--bad-data", "drop")
    assert sorted(row["id"] for row in local_table.rows()) == [1, 3]


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("", "ends before its array is closed"),
        (',\n{"id": 2', "line 3 of in.json: the input ends inside it"),
        (',\n{"id": 2,\n{"id": 3}\n]', "line 3 of in.json: on line 5, its brackets do not match"),
        (',\n{"text": "a,\n"id": 2}]', "a quote is left open"),
        ("}]", "line 2 of in.json: a bracket closes nothing"),
        ("]\nok", "line 3 of in.json: there is text between the records"),
    ],
)
def test_where_records_cannot_be_told_apart_none_is_dropped(
    land, local_table, tmp_path, rest, reason
):
    beginning = '[\n{"id": 1}'
    for _ in range(2):
        (error,) = land(beginning + rest, "--bad-data", "drop", expect=1).errors
        assert error["code"] == "input-damaged"
        assert reason in error["message"].replace(f"{tmp_path}/", "")
    land(beginning + ', {"id": 2}]')
    assert sorted(row["id"] for row in local_table.rows()) == [1, 2]


@pytest.mark.parametrize(
    "first", ['{"id": 0,', '{"id": 0, "text": "cut', "{", '[{"id": 0}]', "[INFO] up"]
)
def test_a_broken_first_line_is_one_bad_record(land, local_table, first):
    land(f"{first}\n{lines(RECORDS)}", "--bad-data", "drop")
    assert local_table.count() == 3


def test_pretty_records_after_a_line_are_named_as_the_cause(land):
    outcome = land(lines(RECORDS[:1]) + pretty(RECORDS[1:]), expect=1)
    assert "line 2 may begin a pretty-printed record" in outcome.stderr + outcome.stdout


@pytest.mark.parametrize("tail", ["\ud83d", '\ude00"}\n'])
def test_half_a_character_is_a_bad_record(land, local_table, tail):
    text = '{"id": 1}\n{"id": 2, "text": "' + tail
    outcome = land(text.encode("utf-16", "surrogatepass"), expect=1)
    assert "line 2" in outcome.errors[0]["message"]
    assert local_table.count() == 1


@pytest.mark.parametrize("encoding", ["utf-32-le", "utf-32-be"])
def test_utf32_is_refused_and_not_dropped(land, encoding):
    outcome = land(("\ufeff" + lines(RECORDS)).encode(encoding), "--bad-data", "drop", expect=1)
    assert outcome.error_codes == ["input-format"]
    assert "UTF-32" in outcome.errors[0]["message"]


def test_csv_and_text_are_read_from_utf16_with_a_mark(weir, tmp_path):
    (tmp_path / "in").write_bytes("id,note\r\n1,é 😀\r\n".encode("utf-16"))
    as_csv = pipeline({"id": "long", "note": "string"}, "in", format={"csv": {"header": True}})
    assert printed(weir("run", as_csv)) == [{"id": 1, "note": "é 😀"}]
    as_text = pipeline({"value": "string"}, "in", format={"rawString": {}}, name="text")
    assert printed(weir("run", as_text)) == [{"value": "id,note"}, {"value": "1,é 😀"}]


@pytest.mark.parametrize("layout", ["array", "pretty"])
def test_init_infers_the_same_contract(weir, tmp_path, layout):
    def fields(data):
        (tmp_path / "sample.json").write_bytes(data)
        return weir("init", "sample.json").stdout

    assert fields(SAVINGS["notepad"](LAYOUTS[layout](RECORDS))) == fields(lines(RECORDS).encode())
