"""The console sink: lines on standard output, and positions in the state folder."""

import json
import sys

import pytest

from support import pipeline, write_jsonl
from support.numbered import numbered

FIELDS = {"id": "long!", "note": "string"}
TEXT = {"rawString": {}}
ON_A_TERMINAL = [sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])"]
INTO_HEAD = ["bash", "-c", 'set -o pipefail; "$@" | head -n 1', "bash"]


def printed(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def test_prints_rows_in_order_and_goes_on_from_its_state(weir, tmp_path):
    rows = numbered(range(50_000))
    write_jsonl(tmp_path / "a", rows)
    job = pipeline(FIELDS, "a", threads=4)
    assert printed(weir("run", job)) == rows
    assert weir("run", job).stdout == ""

    write_jsonl(tmp_path / "a", numbered([-1]), append=True)
    assert printed(weir("run", job)) == numbered([-1])
    assert printed(weir("run", job, "--state", "elsewhere")) == rows + numbered([-1])


def test_a_changelog_has_prefixes_or_its_envelope(weir, tmp_path):
    old, new = {"id": 1, "note": "old"}, {"id": 1, "note": "new"}
    events = [
        {"before": None, "after": old, "op": "c"},
        {"before": old, "after": new, "op": "u"},
        {"before": new, "after": None, "op": "d"},
    ]
    write_jsonl(tmp_path / "a", events)
    envelope = {"envelope": "debezium"}
    options = {"primary_keys": ["id"], "source_settings": envelope}

    lines = weir("run", pipeline(FIELDS, "a", **options)).stdout.splitlines()
    changes = [(line[:3], json.loads(line[3:])) for line in lines]
    assert changes == [("+I ", old), ("-U ", old), ("+U ", new), ("-D ", new)]
    enveloped = pipeline(FIELDS, "a", name="enveloped", sink_settings=envelope, **options)
    assert printed(weir("run", enveloped)) == events


def test_control_characters_are_escaped_only_on_a_terminal(weir, tmp_path):
    write_jsonl(tmp_path / "a", [{"value": "é\x1b[2Jb"}])
    job = pipeline({"value": "string!"}, "a", sink_format=TEXT)
    assert weir("run", job).stdout == "é\x1b[2Jb\n"
    assert r"é\x1b[2Jb" in weir("run", job, "--state", "new", wrapper=ON_A_TERMINAL).stdout

    write_jsonl(tmp_path / "a", [{"value": "two\nlines"}], append=True)
    assert "has a line break" in weir("run", job, expect=1).stderr


def test_a_closed_pipe_moves_no_position(weir, tmp_path):
    rows = numbered(range(50_000))
    write_jsonl(tmp_path / "a", rows)
    job = pipeline(FIELDS, "a")
    cut = weir("run", job, wrapper=INTO_HEAD, expect=3)
    assert printed(cut) == rows[:1]
    assert "output-closed" in cut.stderr
    assert printed(weir("run", job)) == rows


@pytest.mark.parametrize(
    ("key", "name"), [("avro", "Avro"), ("parquet", "Parquet"), ("rawBytes", "raw bytes")]
)
def test_a_binary_format_is_refused_by_name(weir, tmp_path, key, name):
    write_jsonl(tmp_path / "a", [{"value": "AA=="}])
    job = pipeline({"value": "binary!"}, "a", sink_format={key: {}})
    assert name in weir.json("run", job, expect=1).errors[0]["message"]


def test_there_is_nothing_to_show(weir):
    (error,) = weir.json("show", pipeline(FIELDS, "a"), expect=1).errors
    assert "`weir show`" in error["message"]
