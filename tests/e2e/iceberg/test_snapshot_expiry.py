"""Which snapshots and files expire, and where each pipeline stands afterwards."""

import json
from pathlib import Path

import pytest
from tended import (
    HOUR_MILLIS,
    SCHEMA,
    Folder,
    age,
    appending,
    assert_stores_what_it_reaches,
    edit,
    fill,
    keeping,
    live,
    maintain,
    metadata,
    roll_back,
    rows,
    snapshot_ids,
    tag,
)

from support import assert_rows, contract, iceberg
from support.upserts import FIELDS


def only_expiry(table, **upkeep):
    properties = {"commit.manifest-merge.enabled": "false"}
    return appending(table, table_properties=properties, upkeep={"compaction": False, **upkeep})


@pytest.fixture
def six(weir, local_table):
    """The ids of six snapshots, which are two hours old."""
    fill(weir, only_expiry(local_table), local_table, [rows([key]) for key in range(6)])
    age(local_table, 2 * HOUR_MILLIS)
    return snapshot_ids(local_table)


def set_properties(table, **properties):
    named = {f"history.expire.{name.replace('_', '-')}": str(v) for name, v in properties.items()}
    edit(table, lambda document: document["properties"].update(named))


def test_the_file_beats_the_table_which_beats_the_defaults(weir, local_table, six):
    assert maintain(weir, only_expiry(local_table))["expiry"]["snapshots"] == 0
    set_properties(local_table, min_snapshots_to_keep=5)
    maintain(weir, only_expiry(local_table))
    assert snapshot_ids(local_table) == six[1:]
    set_properties(local_table, max_snapshot_age_ms=3 * HOUR_MILLIS)
    maintain(weir, only_expiry(local_table, min_snapshots=2))
    assert snapshot_ids(local_table) == six[1:]
    maintain(weir, only_expiry(local_table, min_snapshots=2, max_snapshot_age="90m"))
    assert snapshot_ids(local_table) == six[4:]
    assert_stores_what_it_reaches(local_table)


def test_a_contracts_retention_is_honoured(weir, local_table, six):
    file = contract(FIELDS, local_table)
    retention = {"minSnapshotsToKeep": 3, "maxSnapshotAgeMs": 60_000}
    file["exposes"][0]["iceberg"] = {
        "snapshotRetention": retention,
        "compaction": {"enabled": False},
    }
    maintain(weir, file)
    assert snapshot_ids(local_table) == six[3:]


def test_tags_and_branches_keep_what_their_own_settings_say(weir, java, local_table, six):
    refs = {
        "kept": {"type": "tag", "snapshot-id": six[0]},
        "lapsed": {"type": "tag", "snapshot-id": six[1], "max-ref-age-ms": HOUR_MILLIS},
        "side": {"type": "branch", "snapshot-id": six[3], "min-snapshots-to-keep": 2},
    }
    edit(local_table, lambda document: document["refs"].update(refs))
    file = only_expiry(local_table, **keeping(1))
    foreseen = maintain(weir, file, "--dry-run")

    assert maintain(weir, file) == foreseen
    assert foreseen["expiry"] == {"snapshots": 2, "refs": ["lapsed"], "files": 2}
    assert snapshot_ids(local_table) == [six[0], six[2], six[3], six[5]]
    assert set(metadata(local_table)["refs"]) == {"main", "kept", "side"}
    assert_rows(java.rows(local_table), rows(range(6)))

    set_properties(local_table, max_ref_age_ms=HOUR_MILLIS)
    maintain(weir, file)
    assert snapshot_ids(local_table) == six[5:]
    assert_stores_what_it_reaches(local_table)


def test_a_tag_keeps_its_files_through_compaction(weir, table):
    file = appending(table, upkeep=keeping(1))
    fill(weir, file, table, [rows([key]) for key in range(4)])
    tagged = snapshot_ids(table)[1]
    tag(table, "audit", tagged)

    maintain(weir, file)

    assert len(snapshot_ids(table)) == 2
    assert_rows(table.load().scan(snapshot_id=tagged).to_arrow().to_pylist(), rows(range(2)))
    assert_stores_what_it_reaches(table)


def test_what_was_rolled_back_goes_with_its_files(weir, local_table, six):
    roll_back(local_table, six[3])
    maintain(weir, only_expiry(local_table, min_snapshots=3))
    assert snapshot_ids(local_table) == six[1:], "what is in no branch stays for five days"
    age(local_table, 5 * 24 * HOUR_MILLIS)
    maintain(weir, only_expiry(local_table, min_snapshots=3))
    assert snapshot_ids(local_table) == six[1:4]
    assert_rows(local_table.rows(), rows(range(4)))
    assert_stores_what_it_reaches(local_table)


def test_a_file_that_was_added_again_stays(weir, local_table):
    iceberg.create(local_table, SCHEMA)
    iceberg.append(local_table, rows([1]))
    (first,) = live(local_table)
    iceberg.writable(local_table).delete()
    transaction = iceberg.writable(local_table).transaction()
    with transaction, transaction.update_snapshot().fast_append() as append:
        append.append_data_file(first)

    maintain(weir, only_expiry(local_table, **keeping(2)))

    assert len(snapshot_ids(local_table)) == 2
    assert local_table.rows() == rows([1])


def test_a_table_without_gc_loses_no_file(weir, local_table, six):
    edit(local_table, lambda document: document["properties"].update({"gc.enabled": "false"}))
    before = iceberg.stored_files(local_table, ".avro") + [f.file_path for f in live(local_table)]
    file = appending(local_table, upkeep=keeping(1))

    assert maintain(weir, file)["expiry"] == {"snapshots": 6, "refs": [], "files": 0}

    assert all(Path(each).exists() for each in before)
    assert weir.json("maintain", file, "--remove-orphans", expect=1).error_codes == ["gc-disabled"]


def test_flink_still_finds_its_last_commit_among_the_ancestors(weir, java, local_table):
    java.create(local_table, SCHEMA, {"commit.manifest-merge.enabled": "false"})
    for key, operator in enumerate(["a", "b", "a", "b", "a", None, None]):
        flink = operator and {"flink.job-id": "job", "flink.operator-id": operator}
        java.append(local_table, rows([key]), flink)
    before = snapshot_ids(local_table)

    (warning,) = weir.json("maintain", only_expiry(local_table, **keeping(1))).warnings

    assert snapshot_ids(local_table) == before[3:]
    assert "3 snapshots more" in warning["message"]


@pytest.mark.parametrize(
    ("key", "values", "outlasts"),
    [
        ("flink.job-id", ["job", "job"], True),
        ("spark.sql.streaming.queryId", ["query", "query"], False),
        ("kafka.connect.offsets.control.group", ['{"0":1}', '{"0":2}'], False),
    ],
)
def test_a_sinks_last_commit_holds_later_ones_for_five_days(
    weir, local_table, key, values, outlasts
):
    def mark(document):
        for snapshot, value in zip(document["snapshots"], values, strict=False):
            snapshot["summary"][key] = value

    file = only_expiry(local_table, **keeping(1))
    fill(weir, file, local_table, [rows([each]) for each in range(4)])
    ids = snapshot_ids(local_table)
    edit(local_table, mark)
    age(local_table, 119 * HOUR_MILLIS)
    maintain(weir, file)
    assert snapshot_ids(local_table) == ids[1:]

    age(local_table, HOUR_MILLIS)
    for _ in range(2):
        maintain(weir, file)
        assert snapshot_ids(local_table) == ([ids[1], ids[3]] if outlasts else [ids[3]])
    assert_stores_what_it_reaches(local_table)


def test_the_files_properties_count_before_a_run_stores_them(weir, local_table, six):
    set_properties(local_table, min_snapshots_to_keep=1)
    file = only_expiry(local_table)
    file["sink"]["iceberg"]["table_properties"]["history.expire.min-snapshots-to-keep"] = "4"
    maintain(weir, file)
    assert snapshot_ids(local_table) == six[2:]


@pytest.mark.parametrize(("in_file", "in_table"), [("false", "true"), ("true", "false")])
@pytest.mark.usefixtures("six")
def test_the_file_or_the_table_may_forbid_gc(weir, local_table, in_file, in_table):
    edit(local_table, lambda document: document["properties"].update({"gc.enabled": in_table}))
    file = only_expiry(local_table, **keeping(1))
    file["sink"]["iceberg"]["table_properties"]["gc.enabled"] = in_file

    assert weir.json("maintain", file, "--remove-orphans", expect=1).error_codes == ["gc-disabled"]
    assert maintain(weir, file)["expiry"] == {"snapshots": 5, "refs": [], "files": 0}


class TestPositions:
    @pytest.fixture
    def table(self, local_table):
        return local_table

    @pytest.fixture
    def folder(self, weir, table):
        folder = Folder(weir, table, upkeep=False)
        for key in range(3):
            folder.land(rows([key]))
        return folder

    @staticmethod
    def bury(weir, table, keys):
        """Another pipeline commits, and upkeep leaves one snapshot."""
        file = appending(table, name="other", upkeep=keeping(1))
        fill(weir, file, table, [rows([key]) for key in keys])
        maintain(weir, file)

    def test_an_idle_pipeline_resumes_though_a_tag_keeps_its_commit(self, weir, table, folder):
        tag(table, "last", snapshot_ids(table)[-1])
        self.bury(weir, table, [10, 11])
        self.bury(weir, table, [12])
        assert folder.land(rows([3])).data["records"] == 1
        assert_rows(table.rows(), rows([0, 1, 2, 3, 10, 11, 12]))

    def test_and_after_another_engines_expiry_on_top(self, weir, java, table, folder):
        tag(table, "last", snapshot_ids(table)[-1])
        self.bury(weir, table, [10, 11])
        for _ in range(2):
            java.commit(table)
        java.expire(table)
        assert folder.land(rows([3])).data["records"] == 1

    def test_expiry_hides_no_rollback(self, weir, rest_table):
        table = rest_table
        folder = Folder(weir, table, upkeep=False)
        for key in range(3):
            folder.land(rows([key]))
        roll_back(table, snapshot_ids(table)[0])
        self.bury(weir, table, [10, 11])
        self.bury(weir, table, [12])
        assert folder.run().data["records"] == 2
        assert_rows(table.rows(), rows([0, 1, 2, 10, 11, 12]))

    def test_nor_one_to_before_the_first_commit(self, weir, local_table):
        self.bury(weir, local_table, [10])
        folder = Folder(weir, local_table, upkeep=False)
        folder.land(rows([0]))
        roll_back(local_table, snapshot_ids(local_table)[0])
        self.bury(weir, local_table, [11, 12])
        assert folder.run().data["records"] == 1
        assert_rows(local_table.rows(), rows([0, 10, 11, 12]))

    def test_a_rollback_to_a_tagged_compaction_lands_the_rest_again(self, weir, table, folder):
        file = appending(table, upkeep=keeping(1))
        maintain(weir, file)
        (compaction,) = snapshot_ids(table)
        tag(table, "good", compaction)
        folder.land(rows([3]))
        maintain(weir, file)
        folder.land(rows([4]))
        roll_back(table, compaction)
        assert folder.run().data["records"] == 2
        assert_rows(table.rows(), rows(range(5)))

    def test_a_doubt_outlasts_expiry(self, weir, java, local_table):
        folder = Folder(weir, local_table, upkeep=False)
        folder.land(rows([0]))
        java.commit(local_table)
        foreign = snapshot_ids(local_table)[-1]
        java.expire(local_table)
        folder.land(rows([1]))
        roll_back(local_table, foreign)
        self.bury(weir, local_table, [10, 11])
        assert folder.run(expect=1).error_codes == ["positions-unreconciled"]

    def test_a_merge_and_another_engines_expiry_leave_a_sign(self, weir, java, local_table):
        folder = Folder(weir, local_table, upkeep={"enabled": False, "compaction": False})
        for key in range(2):
            folder.land(rows([key]))
        tag(local_table, "last", snapshot_ids(local_table)[-1])
        assert maintain(weir, folder.file)["merged_manifests"] == 2
        java.commit(local_table)
        java.expire(local_table)
        assert folder.land(rows([2])).data["records"] == 1

    def test_the_stored_form_of_an_anchor(self, weir, local_table):
        folder = Folder(weir, local_table, upkeep=False)
        for key in range(2):
            folder.land(rows([key]))
        record = json.loads(
            metadata(local_table)["snapshots"][-1]["summary"]["weir.positions.events"]
        )
        maintain(weir, appending(local_table, upkeep=keeping(1)))
        (kept,) = snapshot_ids(local_table)
        anchor = {"snapshot_id": str(kept), "sequence": 3, "record": record}
        stored = json.loads(metadata(local_table)["properties"]["weir.anchors.events"])
        assert stored == {"version": 1, "anchors": [anchor | {"idle_after": record["commit"]}]}
