"""Fluss in pipeline files: changelogs into each sink, projection, stand-ins and dead letters."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from support import assert_rows, fluss_connector, pipeline, write_jsonl
from testbed.process import free_port

PEOPLE = {"id": "INT NOT NULL", "name": "STRING", "age": "STRING"}
ANN = {"id": 1, "name": "Ann", "age": "30"}
OLDER_ANN = ANN | {"age": "31"}
BO = {"id": 2, "name": "Bo", "age": "40"}
AGE_AS_INT = {"columns": [{"name": "age", "from": "age", "cast": "int"}]}
DEBEZIUM = {"envelope": "debezium"}


@pytest.fixture
def people(fluss):
    """A keyed table whose changelog has each kind of row."""
    table = fluss.create_table(PEOPLE, primary_key=["id"])
    table.upsert([ANN, BO, OLDER_ANN])
    table.delete([{"id": 2}])
    return table


def run(weir, job, *flags, **options):
    __tracebackhide__ = True
    return weir("run", job, "--until-end", *flags, **options)


def changes(outcome):
    return [(line[:2], json.loads(line[3:])) for line in outcome.stdout.splitlines()]


def plan_of(weir, job, *flags):
    [plan] = weir.json("plan", job, *flags).data["pipelines"]
    return plan


def test_a_changelog_goes_to_the_console_and_is_previewed_with_its_kinds(weir, people):
    expected = [(record.kind, record.row) for record in people.scan()]
    assert [kind for kind, _ in expected] == ["+I", "+I", "-U", "+U", "-D"]
    job = pipeline(None, people)
    del job["source"]["schema"]
    [preview] = weir.json("preview", job).data["pipelines"]
    assert preview["rows"] == [{"change": kind, **row} for kind, row in expected]
    assert changes(run(weir, job)) == expected
    assert run(weir, job).stdout == ""

    text = weir("plan", job).stdout
    assert f"Fluss table {people.path} at " in text and "a changelog" in text
    assert "appended" not in text


def test_a_changelog_without_its_key_suits_the_console_but_no_topic(weir, people, topic):
    names = fluss_connector(people, columns=["name"])
    assert changes(run(weir, pipeline(None, names)))[-1] == ("-D", {"name": "Bo"})
    assert weir.json("plan", pipeline(None, names, topic), expect=1).error_codes == ["bad-key"]


def test_a_changelog_goes_to_a_topic_as_upserts_and_tombstones(weir, people, topic):
    run(weir, pipeline(None, people, topic))
    messages = [
        (json.loads(each.key()), each.value() and json.loads(each.value()))
        for each in topic.messages()
    ]
    one, two = {"id": 1}, {"id": 2}
    assert messages == [(one, ANN), (two, BO), (one, OLDER_ANN), (two, None)]


def test_a_changelog_goes_through_debezium_files_into_a_keyed_table(weir, fluss, people, tmp_path):
    run(weir, pipeline(None, people, "events.jsonl", sink_settings=DEBEZIUM))
    assert [json.loads(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()] == [
        {"before": None, "after": ANN, "op": "c"},
        {"before": None, "after": BO, "op": "c"},
        {"before": ANN, "after": OLDER_ANN, "op": "u"},
        {"before": BO, "after": None, "op": "d"},
    ]
    copy = fluss.create_table(PEOPLE, primary_key=["id"], buckets=2)
    fields = {"id": "int!", "name": "string", "age": "string"}
    run(weir, pipeline(fields, "events.jsonl", copy, primary_keys=["id"], source_settings=DEBEZIUM))
    assert copy.rows() == [OLDER_ANN]


def test_a_changelog_into_plain_files_is_refused(weir, people):
    [error] = weir.json("run", pipeline(None, people, "folder"), expect=1).errors
    assert error["code"] == "not-supported" and "with a primary key" in error["hint"]


def test_a_changelog_goes_into_a_keyed_iceberg_table(weir, people, local_table):
    keyless = pipeline(None, fluss_connector(people, columns=["name"]), local_table)
    assert weir.json("run", keyless, expect=1).error_codes == ["bad-key"]
    job = pipeline(None, people, local_table, mapping=AGE_AS_INT)
    run(weir, job)
    assert local_table.rows() == [ANN | {"age": 31}]
    people.upsert([BO, BO | {"age": "41"}])
    people.delete([{"id": 1}])
    run(weir, job)
    assert local_table.rows() == [BO | {"age": 41}]


def test_only_what_is_read_is_fetched(weir, any_fluss, local_table):
    table = any_fluss.create_table(PEOPLE | {"city": "STRING"}, buckets=2)
    table.append([ANN | {"city": "Oslo"}, BO])
    metadata = [{"name": name, "from": name} for name in ("topic", "partition", "offset")]
    options = {
        "output": {"town": "string", "id": "int", "topic": "string"}
        | {"partition": "int", "offset": "long"},
        "mapping": {"columns": [{"name": "town", "from": "city"}]},
        "source_settings": {"metadata": metadata},
    }
    job = pipeline(None, table, local_table, **options)
    assert plan_of(weir, job)["fetched_columns"] == ["id", "city"]
    assert "fetches    id, city\n" in weir("plan", job).stdout
    run(weir, job)
    assert_rows(
        local_table.rows(),
        [
            {"town": each.row["city"], "id": each.row["id"], "topic": table.path}
            | {"partition": each.bucket, "offset": each.offset}
            for each in table.scan()
        ],
    )

    offsets = pipeline(None, table, **options | {"output": {"offset": "long"}, "mapping": {}})
    assert plan_of(weir, offsets)["fetched_columns"] == ["id"]
    assert len(run(weir, offsets).stdout.splitlines()) == 2


def test_listed_fields_are_checked_though_nothing_reads_them(weir, fluss):
    table = fluss.create_table(PEOPLE)
    table.append([ANN, BO | {"age": None}])
    job = pipeline({"age": "int!", "id": "long"}, table, output={"id": "long"})
    assert plan_of(weir, job)["fetched_columns"] == ["age", "id"]
    outcome = run(weir, job, expect=1)
    assert outcome.stdout == '{"id":1}\n'
    assert "offset 1, field age: required" in outcome.stderr


def test_names_and_keys_are_checked_against_the_table(weir, people):
    for job, code, words in [
        (pipeline({"nmae": "string"}, people), "unknown-source", "did you mean 'name'"),
        (pipeline(None, fluss_connector(people, columns=["aeg"])), "unknown-source", "'age'"),
        (pipeline(None, people, primary_keys=["name"]), "bad-key", "primary key is (id)"),
    ]:
        [error] = weir.json("plan", job, expect=1).errors
        assert error["code"] == code and words in error["message"] + error["hint"]

    renamed = pipeline({"key": "int!"}, people, source_settings={"source_names": {"key": "id"}})
    assert plan_of(weir, renamed)["key"] == "key"
    assert changes(run(weir, renamed))[-1] == ("-D", {"key": 2})


def test_an_update_lands_whole_or_as_its_new_row(weir, fluss):
    table = fluss.create_table(PEOPLE, primary_key=["id"])
    table.upsert([ANN, ANN | {"age": "old"}, OLDER_ANN])
    job = pipeline(None, table, mapping=AGE_AS_INT)
    stopped = run(weir, job, expect=1)
    assert changes(stopped) == [("+I", ANN | {"age": 30})]
    assert "offset 2, field age" in stopped.stderr
    assert changes(run(weir, job, "--bad-data", "drop")) == [("+U", ANN | {"age": 31})]


def test_a_letter_keeps_the_whole_row_and_lands_once(weir, fluss):
    values = {
        "price": Decimal("12.50"),
        "day": date(2026, 3, 1),
        "at": time(1, 2, 3, 4000),
        "seen": datetime(2026, 3, 1, 1, 2, 3, 456789, UTC),
        "blob": b"\x00\xff",
    }
    types = ["DECIMAL(9,2)", "DATE", "TIME(3)", "TIMESTAMP_LTZ(6)", "BYTES"]
    table = fluss.create_table(PEOPLE | dict(zip(values, types, strict=True)))
    table.append([ANN, BO | values | {"age": "old"}])
    strict = pipeline(None, table, mapping=AGE_AS_INT, output={"age": "int"}, dead_letter="dead")
    assert run(weir, strict).stdout == '{"age":30}\n'
    assert weir("replay", strict, expect=1).stdout == ""
    [line] = weir("replay", pipeline(None, table, dead_letter="dead")).stdout.splitlines()
    assert json.loads(line, parse_float=Decimal) == BO | {
        "age": "old",
        "price": Decimal("12.50"),
        "day": "2026-03-01",
        "at": "01:02:03.004",
        "seen": "2026-03-01T01:02:03.456789Z",
        "blob": "AP8=",
    }
    assert weir("replay", pipeline(None, table, dead_letter="dead")).stdout == ""


def test_the_letters_of_a_changelog_keep_their_kinds(weir, fluss):
    table = fluss.create_table(PEOPLE, primary_key=["id"])
    bad, worse = ANN | {"age": "old"}, ANN | {"age": "older"}
    table.upsert([bad, worse])
    table.delete([{"id": 1}])
    assert run(weir, pipeline(None, table, mapping=AGE_AS_INT, dead_letter="dead")).stdout == ""
    mended = pipeline(None, table, dead_letter="dead")
    assert "replay-keyed" in weir("replay", mended, expect=1).stderr
    assert changes(weir("replay", mended, "--force")) == [("+I", bad), ("+U", worse), ("-D", worse)]


def test_a_replay_into_a_keyed_table_needs_force(weir, fluss, tmp_path):
    write_jsonl(tmp_path / "a", [{"id": 1, "name": "Ann"}])
    table = fluss.create_table(PEOPLE, primary_key=["id"])
    fields = {"id": "int!", "name": "string", "age": "string"}
    run(weir, pipeline(fields | {"age": "string!"}, "a", table, dead_letter="dead"))
    mended = pipeline(fields, "a", table, dead_letter="dead")
    assert weir.json("replay", mended, expect=1).error_codes == ["replay-keyed"]
    weir("replay", mended, "--force")
    assert table.rows() == [ANN | {"age": None}]


def test_a_backfill_and_a_table_share_a_target(weir, fluss, local_table, tmp_path):
    table = fluss.create_table(PEOPLE)
    table.append([ANN])
    write_jsonl(tmp_path / "a", [BO])
    job = pipeline(None, table, local_table)
    for flags in ([], ["--input", "a"], [], ["--input", "a"]):
        run(weir, job, *flags)
    assert_rows(local_table.rows(), [ANN, BO])


def test_stand_ins_and_validate_need_no_cluster(weir, tmp_path):
    address = {"bootstrap_servers": f"127.0.0.1:{free_port()}", "database": "hr", "table": "people"}
    table = {"fluss": address}
    [warning] = weir.json("validate", pipeline(None, table, table)).warnings
    assert warning["code"] == "not-checked"

    write_jsonl(tmp_path / "a", [ANN])
    fields = {"id": "int!", "name": "string", "age": "string"}
    keyed = pipeline(fields, table, primary_keys=["id"])
    assert changes(weir("run", keyed, "--input", "a")) == [("+I", ANN)]
    job = pipeline(fields, table, table)
    weir("run", job, "--input", "a", "--warehouse", "lake")
    assert (tmp_path / "lake/hr/people/metadata").is_dir()
    shown = weir.json("show", job, "--input", "a", "--warehouse", "lake")
    assert shown.data["rows"] == [ANN]
