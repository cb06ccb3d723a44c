"""Debezium's events into a keyed table, which PyIceberg reads."""

import re
from datetime import date, datetime

import pytest

from support import assert_rows, columns, contract, pipeline, write_jsonl

FIELDS = {"id": "long!", "v": "string!"}
ENVELOPE = {"envelope": "debezium"}


def event(op, before=None, after=None):
    return {"before": before, "after": after, "op": op}


def row(key, value):
    return {"id": key, "v": value}


@pytest.fixture
def job(local_table):
    def make(source, fields=FIELDS, **more):
        options = {"primary_keys": ["id"], "source_settings": ENVELOPE} | more
        return pipeline(fields, source, local_table, **options)

    return make


@pytest.fixture
def events(tmp_path):
    """Adds to a file of events, and returns its path."""
    return lambda *more: write_jsonl(tmp_path / "in.jsonl", more, append=True)


def test_a_null_before_and_the_tombstone_after_a_delete(weir, topic, local_table):
    output = columns(FIELDS)
    output[0]["tags"] = ["primary-key"]
    file = contract(FIELDS, local_table, topic=topic, output=output, settings=ENVELOPE)
    topic.produce([event("c", after=row(1, "a")), event("u", after=row(1, "b"))])
    assert weir.json("run", file, "--until-end").warnings == []
    assert local_table.rows() == [row(1, "b")]

    topic.produce([event("d", {"id": 1}), None])
    summary = weir.json("run", file, "--until-end").data
    assert (summary["records"], summary["tombstones"], summary["bad_records"]) == (2, 1, 0)
    assert local_table.rows() == []
    assert weir.json("run", file, "--until-end").data["records"] == 0


def test_the_table_has_the_key_and_keeps_what_is_required(weir, job, events, local_table):
    source = events(event("r", after=row(1, "a")), event("u", {"id": 1}, row(2, "b")))
    file = job(source, FIELDS | {"id": "long"}, output=FIELDS)
    [preview] = weir.json("preview", file).data["pipelines"]
    assert preview["rows"][1] == {"change": "-D", "id": 1, "v": None}
    weir("run", file)
    assert local_table.rows() == [row(2, "b")]
    schema = local_table.load().schema()
    assert schema.identifier_field_names() == {"id"}
    assert [field.required for field in schema.fields] == [True, True]


def test_a_delete_needs_only_its_key_to_be_renamed_and_cast(weir, job, events, local_table):
    created = [event("c", after=row(key, "5")) for key in ("1", "2")]
    # PostgreSQL's default replica identity leaves such a value in a column that is NOT NULL.
    source = events(*created, event("d", row("1", "")))
    lines = [{"name": "key", "from": "id"}, {"name": "n", "from": "v"}]
    mapping = {"columns": [line | {"cast": "long"} for line in lines]}
    file = job(source, {"id": "string!", "v": "string!"}, mapping=mapping)
    weir("run", file)
    assert local_table.rows() == [{"key": 2, "n": 5}]

    events(event("d", row("two", "5")))
    assert "not a valid long" in weir("run", file, expect=1).stderr
    assert local_table.count() == 1


def test_a_null_key_is_a_bad_record(weir, job, events, local_table):
    source = events(*(event("c", after=row(key, "a")) for key in (0, None)), event("d", {}))
    file = job(source, FIELDS | {"id": "long"})
    assert "the table's primary key needs it" in weir("run", file, expect=1).stderr
    assert weir.json("run", file, "--bad-data=drop").data["bad_records"] == 2
    assert local_table.rows() == [row(0, "a")]


def test_logical_types(weir, job, events, local_table):
    described = [
        {"field": "day", "name": "io.debezium.time.Date"},
        {"field": "at", "name": "io.debezium.time.Timestamp"},
    ]
    schema = {"fields": [{"field": side, "fields": described} for side in ("before", "after")]}
    payload = event("c", after={"id": 1, "day": 19783, "at": 1709251200000})
    source = events({"schema": schema, "payload": payload})
    weir("run", job(source, {"id": "long!", "day": "date", "at": "timestamp(3)"}))
    assert local_table.rows() == [{"id": 1, "day": date(2024, 3, 1), "at": datetime(2024, 3, 1)}]


def test_the_placeholder_of_a_large_value_never_replaces_it(weir, job, events, local_table):
    update = event("u", {"id": 1}, row(1, "__debezium_unavailable_value"))
    file = job(events(event("c", after=row(1, "x")), update))
    assert "field after.v" in weir("run", file, expect=1).stderr
    assert weir.json("run", file, "--bad-data=drop").data["bad_records"] == 1
    assert local_table.rows() == [row(1, "x")]


def test_an_update_moves_a_row_to_another_partition(weir, job, events, local_table):
    file = job(events(event("c", after=row(1, "a"))))
    file["sink"]["iceberg"]["partition_by"] = ["v"]
    weir("run", file)
    events(event("u", after=row(1, "b")))
    weir("run", file)
    assert local_table.rows() == [row(1, "b")]
    assert [field.name for field in local_table.load().spec().fields] == ["v"]


def test_a_key_that_changes_often_in_one_commit(weir, job, events, local_table):
    history = [event("c", after=row(1, "a")), event("u", row(1, "a"), row(1, "b"))]
    history += [event("d", {"id": 1}), event("c", after=row(1, "c")), event("r", after=row(1, "d"))]
    assert weir.json("run", job(events(*history))).data["commits"] == 1
    assert local_table.rows() == [row(1, "d")]


def test_a_truncation_stops_the_run_until_a_reset(weir, job, topic, local_table):
    topic.produce([event("c", after=row(1, "a")), event("t"), event("c", after=row(2, "b"))])
    file = job(topic)
    outcome = weir.json("run", file, "--until-end", "--bad-data=drop", expect=1)
    assert outcome.error_codes == ["truncate-event"]
    assert local_table.rows() == [row(1, "a")]
    weir("reset", file, "--to", re.search(r"weir reset \S+ --to (\d+:\d+)", outcome.stdout)[1])
    weir("run", file, "--until-end")
    assert_rows(local_table.rows(), [row(1, "a"), row(2, "b")])


@pytest.mark.parametrize(
    ("fields", "options", "reason"),
    [
        (FIELDS, {"primary_keys": None}, "needs a primary key"),
        (FIELDS, {"output": {"v": "string"}}, "lacks a part of the primary key"),
        ({"id": "float!"}, {}, "which is float"),
        (
            FIELDS | {"tags": ["string"]},
            {"mapping": {"explode": {"path": "tags", "as": "tag"}}},
            "cannot explode",
        ),
    ],
)
def test_what_has_no_sound_key_is_refused(weir, job, events, local_table, fields, options, reason):
    [error] = weir.json("run", job(events(), fields, **options), expect=1).errors
    assert error["code"] == "bad-key" and reason in error["message"]
    assert not local_table.exists()
