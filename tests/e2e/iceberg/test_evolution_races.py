"""Evolution beside other runs, and through a catalog that loses replies or renumbers fields."""

import dataclasses
import json
import subprocess

import pytest
from evolving import Lander, assert_both_read, partition_fields, version

from support import iceberg, write_jsonl
from testbed.proxy import Hold, lose_reply, refuse

IDS = {"id": "int!"}
NOTES = {"id": "long!", "note": "string"}
COMMIT = ("POST", "/tables/events$")


@pytest.fixture
def proxied(weir, rest_table, catalog_proxy, tmp_path):
    """Lands through the proxy, in a table that has one row."""
    table = dataclasses.replace(rest_table, uri=catalog_proxy.url)
    land = Lander(weir, table, tmp_path / "input.jsonl")
    land(IDS, [{"id": 1}])
    return land


@pytest.mark.parametrize("status", [409, 504, None])
def test_a_lost_reply_evolves_the_table_once(proxied, rest_table, catalog_proxy, java, status):
    rule = catalog_proxy.on(*COMMIT, lose_reply(status))
    proxied(NOTES, [{"id": 2, "note": "a"}], partition_by=["note"])

    metadata = rest_table.load().metadata
    assert rule.hits == 1
    assert (len(metadata.schemas), len(metadata.partition_specs)) == (2, 2)
    assert_both_read(rest_table, java, [{"id": 1, "note": None}, {"id": 2, "note": "a"}])


def test_an_outage_leaves_the_table_as_it_was(proxied, rest_table, catalog_proxy):
    before = rest_table.load().metadata_location
    catalog_proxy.on(*COMMIT, refuse(503), times=None)
    proxied(NOTES, [{"id": 2}], expect=3)

    assert rest_table.load().metadata_location == before
    assert len(iceberg.stored_files(rest_table, ".parquet")) == 1


def test_the_loser_of_a_race_adds_its_column_after_the_winners(
    weir, proxied, rest_table, catalog_proxy, java, tmp_path
):
    hold = Hold()
    catalog_proxy.on(*COMMIT, hold)
    document = version(proxied.table, IDS | {"late": "int"}, id="test.late")
    path = write_jsonl(tmp_path / "late.jsonl", [{"id": 3, "late": 4}])
    loser = weir.start("run", document, "--input", path)
    loser.until(hold.arrived.is_set)
    proxied(NOTES, [{"id": 2, "note": "a"}])
    hold.release()
    loser.wait()

    empty = {"note": None, "late": None}
    rows = [{"id": 1}, {"id": 2, "note": "a"}, {"id": 3, "late": 4}]
    assert_both_read(rest_table, java, [empty | row for row in rows])


def test_runs_that_start_together_each_get_their_column(weir, local_table, java, tmp_path):
    names = "abcd"
    runs = []
    for number, name in enumerate(names):
        terms = [f"bucket({number + 2}, id)"]
        document = version(local_table, IDS | {name: "int"}, id=f"test.{name}", partition_by=terms)
        path = write_jsonl(tmp_path / f"{name}.jsonl", [{"id": number, name: 1}])
        runs.append(weir.start("run", document, "--input", path))
    for run in runs:
        run.wait()

    rows = [dict.fromkeys(names) | {"id": number, name: 1} for number, name in enumerate(names)]
    assert_both_read(local_table, java, rows)


def test_files_carry_the_ids_that_the_catalog_gave(proxied, rest_table, catalog_proxy, java):
    def shifted(members):
        ids = {"id", "element-id", "last-column-id"}
        return {k: v + 100 if k in ids and v > 1 else v for k, v in members.items()}

    def renumber(request, forward):
        body = json.dumps(json.loads(request.body, object_hook=shifted)).encode()
        return forward(dataclasses.replace(request, body=body))

    catalog_proxy.on(*COMMIT, renumber)
    record = {"id": 2, "s": {"xs": [{"k": 1}]}, "z": 2}
    proxied(IDS | {"s": {"xs": [{"k": "int"}]}, "z": "int"}, [record])

    assert rest_table.load().schema().find_field("s.xs.element.k").field_id > 100
    assert_both_read(rest_table, java, [{"id": 1, "s": None, "z": None}, record])


def send(running, table, record):
    before = table.load().current_snapshot() if table.exists() else None
    running.process.stdin.write(json.dumps(record).encode() + b"\n")
    running.process.stdin.flush()
    running.until(lambda: table.exists() and table.load().current_snapshot() != before)


def start_on_stdin(weir, document):
    flags = ("--input", "-", "--commit-interval", "50ms")
    return weir.start("run", document, *flags, stdin=subprocess.PIPE)


@pytest.mark.parametrize("key", [(), ("id",)], ids=["appends", "upserts"])
def test_a_run_goes_on_in_its_spec_while_a_newer_one_evolves(weir, table, java, tmp_path, key):
    old = version(table, IDS, key, id="test.old", partition_by=["id"], upkeep=False)
    running = start_on_stdin(weir, old)
    send(running, table, {"id": 1})
    newer = Lander(weir, table, tmp_path / "input.jsonl")
    newer(NOTES, [{"id": 2**40, "note": "a"}], *key, partition_by=["note"])
    send(running, table, {"id": 1 if key else -2})
    running.stop()

    assert partition_fields(table) == [(1001, "note", "identity")]
    rows = [{"id": number, "note": None} for number in ([1] if key else [1, -2])]
    assert_both_read(table, java, [*rows, {"id": 2**40, "note": "a"}])
    assert java.rows(table, {"id": rows[-1]["id"]}) == rows[-1:]


def test_a_run_that_appends_stops_once_the_table_has_a_key(weir, local_table, tmp_path):
    running = start_on_stdin(weir, version(local_table, IDS, id="test.old"))
    send(running, local_table, {"id": 1})
    Lander(weir, local_table, tmp_path / "input.jsonl")(IDS, [], "id")
    running.process.stdin.write(b'{"id": 1}\n')
    running.process.stdin.close()

    assert "identifier fields (id)" in running.wait(expect=1).stderr
    assert local_table.rows() == [{"id": 1}]


def test_a_run_that_reloads_its_positions_leaves_a_newer_spec(weir, local_table, topic, tmp_path):
    old = version(local_table, IDS, topic=topic, partition_by=["id"])
    running = weir.start("run", old, "--commit-interval", "50ms")
    running.until(local_table.exists)
    newer = Lander(weir, local_table, tmp_path / "input.jsonl")
    newer(NOTES, [{"id": 1, "note": "a"}], partition_by=["note"])
    topic.produce([{"id": 2}])
    running.until(lambda: local_table.count() == 2)

    assert "reloading" in running.stop().stderr
    assert partition_fields(local_table) == [(1001, "note", "identity")]
