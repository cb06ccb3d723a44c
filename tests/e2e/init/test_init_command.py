"""`weir init` on files of JSON lines: its input, its output, its flags and `--explode`."""

import gzip
import json
import subprocess

import pyarrow as pa
import pytest
import yaml

from support import assert_rows, write_jsonl
from testbed.process import free_port

RECORDS = [{"id": 1, "tags": ["new"]}, {"id": 2, "tags": None}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()


@pytest.fixture
def sample(tmp_path):
    def write(records, name="orders.jsonl"):
        write_jsonl(tmp_path / name, records)
        return name

    return write


def test_stdout_has_the_contract_and_stderr_the_next_command(weir, sample, tmp_path):
    outcome = weir("init", sample(RECORDS))
    assert "weir run contract.yaml --input orders.jsonl" in outcome.stderr
    contract = yaml.safe_load(outcome.stdout)
    assert contract["fluidVersion"] == "0.7.7"
    assert contract["build"]["properties"]["parameters"] == {"flink": {"management": "none"}}
    assert contract["exposes"][0]["binding"]["location"]["warehouse"] == "./warehouse"
    assert [path.name for path in tmp_path.iterdir()] == ["orders.jsonl"]

    assert weir("init", "orders.jsonl", "--out", "c.yaml").stdout == ""
    assert (tmp_path / "c.yaml").read_text() == outcome.stdout


def test_the_envelope_says_what_was_written(weir, sample):
    data = weir.json("init", sample(RECORDS)).data
    assert data.pop("text") == weir("init", "orders.jsonl").stdout
    assert data == {
        "kind": "contract",
        "file": None,
        "records": 2,
        "columns": 2,
        "target": "./warehouse/default/orders",
        "variables": [],
        "next": "weir run contract.yaml --input orders.jsonl",
    }


@pytest.mark.parametrize(
    ("path", "given", "table"),
    [
        ("a.jsonl.gz", "a.jsonl.gz", "a"),
        ("b.jsonl.zst", "b.jsonl.zst", "b"),
        ("Day One/x.json", "Day One", "day_one"),
        ("2026/x.jsonl", "2026/*.jsonl", "_2026"),
        ("no", "no", "no"),
    ],
)
def test_takes_what_input_takes(init, tmp_path, path, given, table):
    packed = {".gz": gzip.compress(LINES), ".zst": pa.compress(LINES, "zstd", asbytes=True)}
    file = tmp_path / path
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(packed.get(file.suffix, LINES))
    made = init(given, out="in/a/folder.yaml")
    assert made.table.table == table
    assert_rows(made.landed(), RECORDS)


def test_takes_standard_input(init):
    assert_rows(init("-", stdin=LINES).landed(stdin=LINES), RECORDS)


def test_limit_ends_the_sample_of_a_pipe_that_stays_open(weir):
    running = weir.start("init", "-", "--limit", "2", stdin=subprocess.PIPE)
    with running.process.stdin as pipe:
        pipe.write(LINES)
        pipe.flush()
        assert "the first 2 records of standard input" in running.wait().stdout


def test_limit_leaves_later_lines_unread(weir, sample):
    assert weir.json("init", sample([*RECORDS, "broken"]), "--limit", "2").data["records"] == 2


def test_a_run_with_no_input_names_the_sample(init, weir, sample):
    made = init(sample(RECORDS))
    assert "--input orders.jsonl" in weir("run", made.path, expect=1).stderr


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        (['{"id": 1}', "", '{"id": 2,}'], "bad-record", "orders.jsonl line 3"),
        (['{"id": 1}', "7"], "bad-record", "orders.jsonl line 2"),
        ([], "empty-sample", "orders.jsonl"),
        (['[{"id": 1},'], "input-damaged", "before its array is closed"),
    ],
)
def test_a_bad_sample_writes_nothing(weir, sample, tmp_path, lines, code, words):
    [error] = weir.json("init", sample(lines), "--out", "c.yaml", expect=1).errors
    assert error["code"] == code
    assert words in error["message"]
    assert not (tmp_path / "c.yaml").exists()


def test_odd_keys_stay_inside_their_yaml(init, sample):
    keys = ["user-id", "@timestamp", "no", "a: b # c", "x\u2028y\x85", "access-token"]
    # Values of one type would make it a map.
    nested = dict.fromkeys(keys, 1) | {"flag": True}
    record = {"nested": [nested], "odd": {"${HOME}": 1, "b": "c"}}
    made = init(sample([record], "it's #1\u2028.jsonl"))
    settings = made.document["build"]["properties"]["parameters"]["weir"]
    assert settings["source_names"]["nested[].user_id"] == "user-id"
    [row] = made.landed()
    assert list(row["nested"][0].values()) == list(nested.values())
    assert list(row["odd"].values()) == [1, "c"]


def test_remarks_become_comments(init, sample):
    lines = init(sample([{"box": [{"unknown": None}]}])).text.splitlines()
    field = next(number for number, line in enumerate(lines) if "name: unknown" in line)
    assert lines[field - 1].strip().startswith("# only null")


def test_out_replaces_only_with_force(weir, sample, tmp_path):
    kept = tmp_path / "c.yaml"
    kept.write_text("mine")
    refused = weir.json("init", sample(RECORDS), "--out", kept, expect=2)
    assert refused.error_codes == ["file-exists"]
    weir("init", sample(["broken"], "bad.jsonl"), "--out", kept, "--force", expect=1)
    assert kept.read_text() == "mine"

    with kept.open() as reader:
        weir("init", "orders.jsonl", "--out", kept, "--force")
        assert reader.read() == "mine"
    assert "fluidVersion" in kept.read_text()
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "needs something"),
        ("--topic t", "--topic needs --brokers"),
        ("--subject s", "--subject needs --registry"),
        ("--fluss a.b", "--fluss needs --brokers"),
        ("--fluss b --brokers {server}", "--fluss cannot be 'b'"),
        ("--fluss a.b --brokers {server} --topic t", "--topic does not go with --fluss"),
        ("--fluss a.b --brokers {server} --property client.idd=1", "client.idd"),
        ("--topic a/b --brokers {server}", "--topic cannot be 'a/b'"),
        ("--topic t --brokers {server} --property bare", "NAME=VALUE"),
        ("--topic t --brokers {server} --property client.id=${{NOT_SET}}", "NOT_SET"),
        ("--topic t --brokers {server} --property registry.token=abc", "needs --registry"),
        ("--subject s --registry http://{server} --property registry.tokn=a", "registry.tokn"),
        ("--subject s --registry http://{server} --limit 5", "--limit does not go"),
        ("orders.jsonl --subject s", "--subject does not go"),
        ("orders.jsonl --registry http://{server}", "--registry does not go"),
        ("orders.jsonl --message M", "--message does not go"),
        ("orders.jsonl --brokers {server}", "--brokers needs --topic"),
        ("orders.jsonl --property client.id=a", "needs --brokers"),
        ("orders.jsonl --force", "--force needs --out"),
        ("orders.jsonl --out orders.jsonl --force", "SAMPLE itself"),
        ("orders.jsonl --out . --force", "no plain file"),
        ("orders.avro --topic t", "--topic does not go"),
    ],
)
def test_flags_that_make_no_sense_are_named(weir, sample, arguments, words):
    sample(RECORDS)
    given = arguments.format(server=f"127.0.0.1:{free_port()}").split()
    outcome = weir("init", *given, expect=2)
    assert words in outcome.stderr
    assert outcome.stdout == ""


def test_a_kafka_property_is_checked_with_no_broker(weir, sample):
    flags = ["--topic=t", f"--brokers=127.0.0.1:{free_port()}", "--property=sasl.usernam=a"]
    assert weir.json("init", sample(RECORDS), *flags, expect=1).error_codes == ["kafka-property"]


@pytest.mark.parametrize(
    ("path", "records", "rows"),
    [
        pytest.param(
            "items",
            [{"id": 1, "items": [{"ID": 7, "item_ID": 8, "sku": "a"}]}, {"id": 2, "items": []}],
            [{"id": 1, "item_ID_2": 7, "item_ID": 8, "sku": "a"}],
            id="names that clash",
        ),
        pytest.param(
            "order.line-items",
            [{"order": {"by": "x", "line-items": [{"unit-price": 2}, None]}}],
            [{"order": {"by": "x"}, "unit_price": 2}, {"order": {"by": "x"}, "unit_price": None}],
            id="nested, by its keys",
        ),
        pytest.param(
            "order.line_items[]",
            [{"id": 1, "order": {"line-items": [{"id": 2}]}}],
            [{"id": 1, "line_item_id": 2}],
            id="a struct with nothing else",
        ),
        pytest.param(
            "a.b.c",
            [{"a": {"b": {"x": 1, "c": [5]}}}, {"a": {"b": None}}],
            [{"a": {"b": {"x": 1}}, "c_item": 5}],
            id="in an optional struct",
        ),
        pytest.param(
            "tags",
            [{"tag": 1, "tags": ["a", "b"]}],
            [{"tag": 1, "tags_item": "a"}, {"tag": 1, "tags_item": "b"}],
            id="scalars",
        ),
        pytest.param(
            "rows", [{"rows": [[1, 2], [3]]}], [{"row": [1, 2]}, {"row": [3]}], id="arrays"
        ),
    ],
)
def test_explode(init, sample, path, records, rows):
    assert_rows(init(sample(records), "--explode", path).landed(), rows)


@pytest.mark.parametrize(
    ("path", "words"),
    [("id", "not an array"), ("lines.tags", "inside the array 'lines'"), ("line", "no field")],
)
def test_explode_needs_an_array(weir, sample, path, words):
    file = sample([{"id": 1, "lines": [{"tags": ["a"]}]}])
    stderr = weir("init", file, "--explode", path, expect=1).stderr
    assert words in stderr
    assert "the arrays are: lines" in stderr


def test_a_new_contract_has_a_version_to_export(init, weir):
    made = init("-", stdin=b'{"id": 1}\n')
    exported = weir("docs", "odcs", made.path, "--contract-id=events", "--status=draft")
    assert yaml.safe_load(exported.stdout)["version"] == "1.0.0"
