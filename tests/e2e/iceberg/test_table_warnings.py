"""What weir says of a table's settings that are wrong, or may not do what was meant."""

import pytest
from tended import (
    HOUR_MILLIS,
    Folder,
    age,
    appending,
    contents,
    edit,
    maintain,
    rows,
    snapshot_ids,
    tag,
)

from support import contract, write_jsonl
from support.contracts import columns
from support.upserts import FIELDS, keyed

MAX_AGE = "history.expire.max-snapshot-age-ms"
MIN_SNAPSHOTS = "history.expire.min-snapshots-to-keep"
UNREADABLE = {
    "gc.enabled": "no",
    MAX_AGE: "5d",
    MIN_SNAPSHOTS: "0",
    "history.expire.max-ref-age-ms": "-1",
    "commit.manifest-merge.enabled": "yes",
    "commit.manifest.min-count-to-merge": "few",
    "commit.manifest.target-size-bytes": "8MB",
}


def warnings(weir, file):
    found = weir.json("validate", file).warnings
    return [(each["code"], each["message"]) for each in found]


def set_properties(table, properties):
    edit(table, lambda document: document["properties"].update(properties))


def test_unlisted_and_unreadable_properties_are_stored(weir, local_table):
    unlisted = {"commit.foo": "x", "history.expire.foo": "x", "commit.retry.num-retries": "many"}
    folder = Folder(weir, local_table, table_properties=UNREADABLE | unlisted)
    warned = folder.land(rows([1])).warnings
    assert [each["code"] for each in warned] == ["unreadable-property"] * len(UNREADABLE)
    assert local_table.load().properties.items() >= (UNREADABLE | unlisted).items()
    assert local_table.rows() == rows([1])


def test_unreadable_properties_of_the_table_are_warned_of(weir, local_table):
    folder = Folder(weir, local_table)
    folder.land(rows([1]))
    set_properties(local_table, UNREADABLE)
    for outcome in [folder.land(rows([2])), weir("maintain", folder.file)]:
        for name, value in UNREADABLE.items():
            assert outcome.stderr.count(f"'{name}' is '{value}'") == 1
    assert len(local_table.rows()) == 2


@pytest.mark.parametrize("origin", ["file", "table"])
@pytest.mark.parametrize("name", [MAX_AGE, MIN_SNAPSHOTS, "gc.enabled"])
def test_upkeep_removes_nothing_on_account_of_an_unreadable_value(weir, local_table, name, origin):
    folder = Folder(weir, local_table, upkeep=False)
    for key in range(3):
        folder.land(rows([key]))
    age(local_table, 1000 * HOUR_MILLIS)
    eager = {MAX_AGE: "1", MIN_SNAPSHOTS: "1"}
    unreadable = {name: UNREADABLE[name]}
    set_properties(local_table, eager | (unreadable if origin == "table" else {}))
    file = appending(local_table, table_properties=unreadable if origin == "file" else {})
    before = set(contents(local_table.path))

    expiry = maintain(weir, file)["expiry"]
    assert (expiry["snapshots"] > 0, expiry["files"]) == (name == "gc.enabled", 0)
    assert before <= set(contents(local_table.path))


def test_an_unreadable_age_of_refs_keeps_them(weir, local_table):
    Folder(weir, local_table).land(rows([1]))
    tag(local_table, "kept", snapshot_ids(local_table)[0])
    age(local_table, 1000 * HOUR_MILLIS)
    set_properties(local_table, {"history.expire.max-ref-age-ms": "1y"})
    assert maintain(weir, appending(local_table))["expiry"]["refs"] == []


def test_validate_warns_of_each_property_that_a_run_refuses(weir, local_table):
    refused = {
        "weir.positions.events": "x",
        "write.data.path": "relative",
        "write.parquet.compression-level": "12",
        "write.target-file-size-bytes": "128MB",
        "write.upsert.enabled": "true",
    }
    others = {"write.parquet.compression-codec": "gzip", "write.metadata.path": "${WEIR_UNSET}"}
    found = warnings(weir, appending(local_table, table_properties=refused | others))
    messages = [message for code, message in found if code != "unset-variable"]
    assert [message.split("'")[1] for message in messages] == list(refused)
    assert not local_table.exists()


def test_reset_tells_how_it_changes_the_table(weir, local_table):
    folder = Folder(weir, local_table)
    folder.land(rows([1]))
    file = keyed(folder.path, local_table, FIELDS | {"note": "string"}, envelope=False)
    changes = weir.json("plan", file).data["pipelines"][0]["changes"]
    before = contents(local_table.path)
    said = weir("reset", file, "--to", "earliest", "--dry-run").stdout
    assert len(changes) == 2
    assert all(f"in the target: {change}" in said for change in changes)
    assert contents(local_table.path) == before


def test_a_key_on_the_stream_alone_appends_with_a_warning(weir, local_table):
    plain = columns(FIELDS)
    tagged = [plain[0] | {"tags": ["primary-key"]}, *plain[1:]]
    write_jsonl(weir.folder / "in.jsonl", rows([1, 1]))
    ran = weir.json("run", contract(tagged, local_table, output=plain), "--input", "in.jsonl")
    assert "keys-repeat" in [each["code"] for each in ran.warnings]
    assert local_table.rows() == rows([1, 1])
    assert "keys-repeat" not in dict(warnings(weir, contract(tagged, local_table)))


def test_equality_deletes_need_a_key_to_have_an_effect(weir, local_table):
    assert list(dict(warnings(weir, appending(local_table, deletes="equality")))) == ["no-effect"]
    assert warnings(weir, keyed("in", local_table, envelope=False, deletes="equality")) == []


@pytest.mark.parametrize(
    ("size", "codes"), [(128, ["assumed-bytes"]), ("128KiB", []), (2**20, []), ("128MiB", [])]
)
def test_a_small_file_size_without_a_unit_is_warned_of(weir, local_table, size, codes):
    file = appending(local_table, upkeep={"target_file_size": size})
    assert list(dict(warnings(weir, file))) == codes


@pytest.mark.parametrize(("transform", "key"), [("bucket", "numBuckets"), ("truncate", "width")])
def test_an_incomplete_partition_entry_is_named(weir, local_table, transform, key):
    file = contract(FIELDS, local_table)
    entry = {"sourceColumn": "id", "transform": transform}
    file["exposes"][0]["binding"]["icebergConfig"] = {"partitionSpec": [entry]}
    (error,) = weir.json("validate", file, expect=1).errors
    assert f"entry for 'id' needs '{key}'" in error["message"]


def test_quotes_are_no_part_of_a_partition_name(weir, local_table):
    terms = ['bucket(4,id) as "x"', "truncate(2, \"p\") as 'it''s short'"]
    Folder(weir, local_table, partition_by=terms).land(rows([1]))
    assert [field.name for field in local_table.load().spec().fields] == ["x", "it's short"]


def test_a_taken_partition_name_asks_only_for_another(weir, local_table):
    Folder(weir, local_table, partition_by=["bucket(4,id) as shard"]).land(rows([1]))
    (error,) = Folder(weir, local_table, partition_by=["bucket(8,id) as shard"]).run(1).errors
    assert "another name" in error["hint"]
    Folder(weir, local_table, partition_by=["bucket(8,id) as shard8"]).run()
