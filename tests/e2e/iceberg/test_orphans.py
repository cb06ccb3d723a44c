"""`weir maintain --remove-orphans`, and all that it must spare."""

import json
import os
import time

import pytest
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from tended import SCHEMA, appending, contents, edit, fill, live, maintain, rows

from support import assert_rows, iceberg
from testbed.tables import LocalTable

DAY_SECONDS = 86_400
AT_ONCE = ["--remove-orphans", "--older-than", "1ms", "--force"]


def quiet(table, **properties):
    """So that only orphans change the table."""
    properties = {"commit.manifest-merge.enabled": "false", **properties}
    return appending(table, table_properties=properties, upkeep={"compaction": False})


@pytest.fixture
def file(weir, local_table):
    fill(weir, quiet(local_table), local_table, [rows([0]), rows([1])])
    return quiet(local_table)


def plant(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("stray")
    return sorted(map(str, paths))


def make_old(folder, days=4):
    moment = time.time() - days * DAY_SECONDS
    for path in folder.rglob("*"):
        os.utime(path, (moment, moment))


def test_only_old_files_that_nothing_names_are_removed(weir, local_table, file):
    root = local_table.path
    plant(root / "notes.txt", root / "export/a.parquet", root / "data/_SUCCESS")
    plant(root.parent / "events2/data/a.parquet", root / "metadata/stats.puffin")
    statistics = {"snapshot-id": 1, "file-size-in-bytes": 5, "file-footer-size-in-bytes": 1}
    statistics |= {"statistics-path": f"{root}/metadata/stats.puffin", "blob-metadata": []}
    before = iceberg.raw_metadata(local_table)
    logged = {"timestamp-ms": before["last-updated-ms"]}
    logged["metadata-file"] = local_table.load().metadata_location
    more = {"statistics": [statistics], "metadata-log": [*before["metadata-log"], logged]}
    edit(local_table, lambda document: document.update(more))
    kept = contents(root.parent)
    old = plant(root / "data/_p=a/x.parquet", root / "metadata/x.avro", root / "metadata/.x.tmp")
    make_old(root.parent)
    plant(young := root / "data/young.parquet")

    assert maintain(weir, file)["orphans"] is None
    assert old[0] in weir("maintain", file, "--remove-orphans", "--dry-run").stdout
    assert maintain(weir, file, "--remove-orphans", "--older-than", "5d")["orphans"]["files"] == []
    done = maintain(weir, file, "--remove-orphans")

    assert done["orphans"] == {"files": old, "bytes": 15, "too_young": 1}
    assert contents(root.parent) == kept | {young: b"stray"}


@pytest.mark.parametrize(
    "flags", [["--remove-orphans", "--older-than", "23h"], ["--older-than", "7d"], ["--force"]]
)
def test_an_unsafe_or_idle_flag_is_refused(weir, local_table, flags):
    assert weir.json("maintain", quiet(local_table), *flags, expect=2).error_codes == ["usage"]


def test_a_table_within_the_location_is_spared(weir, local_table, file):
    inner = LocalTable(local_table.path, database="data", table="inner")
    iceberg.create(inner, SCHEMA)
    iceberg.append(inner, rows([7]))
    plant(local_table.path / "data/delta/_delta_log/0.json", local_table.path / "data/delta/a")
    stray = plant(local_table.path / "data/stray.parquet")
    make_old(local_table.path)

    outcome = weir.json("maintain", file, "--remove-orphans")

    assert outcome.data["tables"][0]["orphans"]["files"] == stray
    assert ["holds another table" in each["message"] for each in outcome.warnings] == [True] * 2
    assert inner.rows() == rows([7])


def test_a_location_that_another_table_shares_is_refused(weir, local_table, file):
    other = new_table_metadata(SCHEMA, PartitionSpec(), UNSORTED_SORT_ORDER, str(local_table.path))
    (local_table.path / "metadata/00000-other.metadata.json").write_text(other.model_dump_json())
    plant(local_table.path / "data/of-the-other.parquet")
    before = contents(local_table.path)

    assert weir.json("maintain", file, *AT_ONCE, expect=1).error_codes == ["location-shared"]
    assert contents(local_table.path) == before


def test_a_data_path_outside_the_location_is_not_searched(weir, local_table, tmp_path):
    file = quiet(local_table, **{"write.data.path": str(tmp_path / "shared")})
    fill(weir, file, local_table, [rows([0])])
    plant(tmp_path / "shared/of-another.parquet")

    outcome = weir.json("maintain", file, *AT_ONCE)

    assert outcome.data["tables"][0]["orphans"]["files"] == []
    assert str(tmp_path / "shared") in outcome.warnings[0]["message"]


@pytest.mark.parametrize("spelling", ["file:{}/data", "file://{}//data", "{}/../link/data"])
def test_another_spelling_of_a_live_file_is_no_orphan(weir, local_table, spelling):
    fill(weir, quiet(local_table), local_table, [rows([0])])
    (local_table.path.parent / "link").symlink_to(local_table.path)
    spelled = quiet(local_table, **{"write.data.path": spelling.format(local_table.path)})
    fill(weir, spelled, local_table, [rows([1])])
    assert len({each.file_path.rsplit("/", 1)[0] for each in live(local_table)}) == 2

    assert maintain(weir, spelled, *AT_ONCE)["orphans"]["files"] == []


def test_on_s3_an_object_has_an_age_and_two_schemes(weir, java, rest_table, s3):
    fill(weir, quiet(rest_table), rest_table, [rows([0])])
    location = rest_table.load().location()
    file = quiet(rest_table, **{"write.data.path": location.replace("s3:", "s3a:") + "/data"})
    fill(weir, file, rest_table, [rows([1])])
    stray = f"{location}/data/stray.parquet"
    with s3.filesystem().open_output_stream(stray.removeprefix("s3://")) as out:
        out.write(json.dumps("stray").encode())

    young = maintain(weir, file, "--remove-orphans")["orphans"]
    assert (young["files"], young["too_young"]) == ([], 1)
    assert maintain(weir, file, *AT_ONCE)["orphans"]["files"] == [stray]

    assert stray not in iceberg.stored_files(rest_table, ".parquet")
    assert_rows(java.rows(rest_table), rows(range(2)))
