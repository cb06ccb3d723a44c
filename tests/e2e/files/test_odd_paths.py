"""Names and paths stay text: odd ones work, and none leads out of its folder, URL or key."""

import dataclasses
import json
import uuid
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from pyiceberg.manifest import DataFile

from support import assert_rows, contract, iceberg, pipeline, write_jsonl
from support.plugin_jobs import assert_refused, block, write_job
from testbed.proxy import refuse
from testbed.s3 import BUCKET
from testbed.tables import LocalTable, ParquetFolder

IDS = {"id": "long"}
ODD = "été 100% %2F #1 +? [a]* {b}"
# As a glob, ODD matches this and not itself.
LOOKALIKE = "été 100% %2F #1 +x a {b}"
AT_ONCE = ["--remove-orphans", "--older-than", "1ms", "--force"]
ONE_SNAPSHOT = {"min_snapshots": 1, "max_snapshot_age": "1ms"}


def ids(*numbers):
    return [{"id": number} for number in numbers]


def put(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_jsonl(path, records)


def printed(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def tended(source, table, **upkeep):
    file = pipeline(IDS, source, table)
    file["sink"]["iceberg"]["upkeep"] = ONE_SNAPSHOT | upkeep
    return file


def on_s3(s3, key):
    return {"file": {"path": f"s3://{key}", "properties": s3.properties()}}


def put_object(s3, key, records):
    with s3.filesystem().open_output_stream(key) as out:
        out.write("".join(json.dumps(record) + "\n" for record in records).encode())


@pytest.fixture
def prefix():
    return f"{BUCKET}/{uuid.uuid4()}"


def test_a_table_in_odd_folders_is_landed_tended_and_read_back(weir, tmp_path):
    table = LocalTable(tmp_path / ODD, database=ODD, table=ODD)
    file = tended(tmp_path / "in" / ODD, table)
    for number in range(3):
        put(tmp_path / "in" / ODD / f"{ODD}{number}", ids(number))
        weir("run", file)
    stray = put(table.path / "data" / ODD, ids(9))

    weir("maintain", file, *AT_ONCE)

    assert_rows(table.rows(), ids(0, 1, 2))
    assert not stray.exists()
    assert len(list((table.path / "data").iterdir())) == 1


def test_a_sink_and_its_letters_in_odd_folders(weir, tmp_path):
    folder, dead = ParquetFolder(tmp_path / ODD), tmp_path / f"{ODD} dead"
    source = put(tmp_path / "in", [{"id": 1}, {"id": None}])
    weir("run", pipeline({"id": "long!"}, source, folder, output=IDS), "--dead-letter", dead)
    assert_rows(folder.rows(), ids(1))

    weir("replay", pipeline(IDS, source, folder), "--from", dead)

    assert_rows(folder.rows(), ids(1, None))


def test_an_odd_state_folder_keeps_the_positions(weir, tmp_path):
    run = ("run", pipeline(IDS, put(tmp_path / "in", ids(1))), "--state", ODD)
    assert printed(weir(*run)) == ids(1)
    assert printed(weir(*run)) == []
    assert len(list((tmp_path / ODD).iterdir())) == 1


def test_a_glob_beside_a_file_in_an_odd_folder(weir, tmp_path):
    put(tmp_path / ODD / "in/1.jsonl", ids(1))
    put(tmp_path / LOOKALIKE / "in/1.jsonl", ids(9))
    file = tmp_path / ODD / "pipeline.yaml"
    file.write_text(yaml.safe_dump(pipeline(IDS, "in/*.jsonl")))

    assert printed(weir("run", file)) == ids(1)


def test_a_glob_in_an_odd_folder_knows_that_it_has_begun(weir, tmp_path):
    first = put(tmp_path / ODD / "1.jsonl", ids(1))
    run = ("run", pipeline(IDS, tmp_path / ODD / "*.jsonl"), "--start", "latest")
    assert printed(weir(*run)) == []
    first.unlink()
    put(tmp_path / ODD / "2.jsonl", ids(2))

    assert printed(weir(*run)) == ids(2)


def test_a_folder_named_like_a_star_hides_no_other(weir, tmp_path):
    put(tmp_path / "in/*/a", ids(1))
    put(tmp_path / "in/b/a", ids(2))
    assert printed(weir("run", pipeline(IDS, tmp_path / "in/*/?"))) == ids(1, 2)


@pytest.mark.parametrize("ending", ["", "/", "/*.jsonl", "/1.jsonl"])
def test_an_input_in_an_odd_folder_on_s3(weir, s3, prefix, ending):
    put_object(s3, f"{prefix}/{ODD}/1.jsonl", ids(1))
    put_object(s3, f"{prefix}/{LOOKALIKE}/1.jsonl", ids(9))
    assert printed(weir("run", pipeline(IDS, on_s3(s3, f"{prefix}/{ODD}{ending}")))) == ids(1)


def test_a_sink_in_an_odd_folder_on_s3(weir, tmp_path, s3, prefix):
    file = pipeline(IDS, tmp_path / "in", on_s3(s3, f"{prefix}/{ODD}"))
    for number in range(2):
        put(tmp_path / "in" / str(number), ids(number))
        weir("run", file)

    landed = pq.read_table(f"{prefix}/{ODD}", filesystem=s3.filesystem())
    assert_rows(landed.to_pylist(), ids(0, 1))


@pytest.mark.parametrize("dots", [".", ".."])
@pytest.mark.parametrize("role", ["source", "sink", "letters"])
def test_dots_in_a_key_are_refused(weir, tmp_path, s3, prefix, role, dots):
    key = f"{prefix}/a/{dots}/b"
    source = on_s3(s3, key) if role == "source" else put(tmp_path / "in", ids(1))
    sink = on_s3(s3, key if role == "sink" else f"{prefix}/out")
    flags = ["--dead-letter", f"s3://{key}"] if role == "letters" else []

    (error,) = weir.json("run", pipeline(IDS, source, sink), *flags, expect=1).errors

    assert error["code"] == "bad-setting" and key in error["message"]


@pytest.mark.parametrize("role", ["source", "sink", "letters", "warehouse"])
def test_a_nul_does_not_cut_a_path_short(weir, tmp_path, role):
    source = put(tmp_path / "in", ids(1))
    cut = f"{tmp_path}/cut\0rest"
    file = {
        "source": pipeline(IDS, f"{source}\0rest", tmp_path / "out"),
        "sink": pipeline(IDS, source, cut),
        "letters": pipeline(IDS, source, tmp_path / "out", dead_letter=cut),
        "warehouse": pipeline(IDS, source, LocalTable(tmp_path / "cut\0rest")),
    }[role]

    (error,) = weir.json("run", file, expect=1).errors

    assert error["code"] == "bad-setting" and "NUL" in error["message"]
    assert not (tmp_path / "cut").exists()


@pytest.mark.parametrize("role", ["database", "table"])
@pytest.mark.parametrize("name", [".", "{}/outside", "a\0b", "é" * 128], ids=range(4))
def test_a_name_that_is_no_one_folder_is_refused(weir, tmp_path, local_table, role, name):
    table = dataclasses.replace(local_table, **{role: name.format(tmp_path)})
    source = put(tmp_path / "in", ids(1))

    (error,) = weir.json("run", pipeline(IDS, source, table), expect=1).errors

    assert error["code"] == "bad-setting" and f"the {role} '" in error["message"]
    assert not local_table.warehouse.exists() and not (tmp_path / "outside").exists()


def test_a_name_may_fill_a_folders_255_bytes(weir, tmp_path, local_table):
    table = dataclasses.replace(local_table, table="é" * 127 + "e")
    weir("run", pipeline(IDS, put(tmp_path / "in", ids(1)), table))
    assert_rows(table.rows(), ids(1))


@pytest.mark.parametrize("name", ["../outside.dead", "db./outside"])
def test_a_table_of_letters_stays_in_the_warehouse(weir, tmp_path, local_table, name):
    file = pipeline(IDS, put(tmp_path / "in", ["bad"]), local_table)
    outcome = weir.json("run", file, "--dead-letter", f"iceberg:{name}", expect=1)

    assert outcome.error_codes == ["bad-setting"]
    assert list(tmp_path.rglob("outside")) == []


@pytest.mark.parametrize("name", ["..", "../../up", "/up", "a\0b", ODD], ids=range(5))
def test_a_pipelines_name_is_one_state_folder(weir, tmp_path, name):
    file = pipeline(IDS, put(tmp_path / "in", ids(1)), name=name)
    assert printed(weir("run", file)) == ids(1)
    assert printed(weir("run", file)) == []

    (state,) = tmp_path.rglob("console-*.json")
    assert state.parent.parent == tmp_path / ".weir"
    assert unquote(state.parent.name) == name


def test_a_pipelines_name_is_in_no_path_of_its_target(weir, tmp_path, target):
    file = pipeline(IDS, put(tmp_path / "in", ids(1)), target, name="../../up" + "p" * 300)
    for _ in range(2):
        weir("run", file)

    assert_rows(target.rows(), ids(1))
    assert list(tmp_path.parent.glob("upp*")) + list(tmp_path.rglob("upp*")) == []


@pytest.mark.parametrize("name", ["../up", "{}/up", "a/b", "up\0.parquet"], ids=range(4))
def test_a_commit_log_publishes_nothing_outside_its_folder(weir, tmp_path, parquet_folder, name):
    file = pipeline(IDS, put(tmp_path / "in", ids(1)), parquet_folder)
    weir("run", file)
    (log,) = (parquet_folder.path / "_weir").glob("*.json")
    entry = json.loads(log.read_text())
    staged = put(log.parent / entry["files"][0]["staged"], ids(2))
    entry["files"][0]["name"] = name.format(tmp_path)
    log.write_text(json.dumps(entry))

    assert weir.json("run", file, expect=1).error_codes == ["positions-damaged"]
    assert staged.exists() and list(tmp_path.rglob("up")) == []


@pytest.mark.parametrize(
    "spelling",
    [
        "{outside}/kept.parquet",
        "{table}/data/../../../../outside/kept.parquet",
        "{table}/data/link/../kept.parquet",
        "{outside}/kept.parquet\0/../../warehouse/db/events/data/a.parquet",
    ],
    ids=["imported", "dots", "dots-after-a-link", "nul"],
)
def test_expiry_removes_no_file_outside_the_table(weir, tmp_path, local_table, spelling):
    file = tended(put(tmp_path / "in", ids(1)), local_table, compaction=False)
    weir("run", file)
    outside = tmp_path / "outside"
    (outside / "inner").mkdir(parents=True)
    (local_table.path / "data/link").symlink_to(outside / "inner")
    pq.write_table(pa.Table.from_pylist(ids(2)), outside / "kept.parquet")
    (own,) = iceberg.data_files(local_table)
    uri = spelling.format(outside=outside, table=local_table.path)
    foreign = DataFile.from_args(
        content=own.content,
        file_path=uri,
        file_format=own.file_format,
        partition=own.partition,
        record_count=1,
        file_size_in_bytes=1,
    )
    foreign.spec_id = own.spec_id
    change = iceberg.writable(local_table).transaction()
    with change, change.update_snapshot().fast_append() as append:
        append.append_data_file(foreign)
    iceberg.writable(local_table).delete()

    (done,) = weir.json("maintain", file, *AT_ONCE).data["tables"]

    assert done["expiry"]["snapshots"] == 2
    assert list((local_table.path / "data").glob("*.parquet")) == []
    assert (outside / "kept.parquet").exists()


def test_names_are_one_segment_each_of_a_catalogs_url(weir, rest_table, catalog_proxy):
    odd = "é ?#%2F/+;"
    table = dataclasses.replace(
        rest_table, uri=catalog_proxy.url, database=f"{odd}.{odd}", table=f"..{odd}"
    )
    catalog_proxy.on("GET", "/namespaces/", refuse(404), times=None)

    weir("plan", contract(IDS, table))

    # By RFC 3986, and the levels of a namespace by Iceberg's REST specification.
    escaped = "%C3%A9%20%3F%23%252F%2F%2B%3B"
    tail = catalog_proxy.requests[-1].path.split("/namespaces/")[1]
    assert tail in [f"{escaped}{dot}{escaped}/tables/..{escaped}" for dot in ("%1F", "%2E")]


@pytest.mark.parametrize(
    ("role", "name"),
    [("table", name) for name in (".", "..", "../other/events", "/events", "a\0b")]
    + [("database", name) for name in (".", "..", "../other", "a..b")],
)
def test_a_name_that_would_leave_its_url_or_folder_is_refused(
    weir, tmp_path, rest_table, catalog_proxy, role, name
):
    table = dataclasses.replace(rest_table, uri=catalog_proxy.url, **{role: name})

    (error,) = weir.json("run", pipeline(IDS, put(tmp_path / "in", []), table), expect=1).errors

    assert error["code"] == "bad-setting" and f"the {role} '" in error["message"]
    assert catalog_proxy.requests == []


@pytest.mark.parametrize("name", ["été 1", "100%+"])
def test_odd_names_in_a_rest_catalog(weir, tmp_path, rest_table, java, name):
    table = dataclasses.replace(rest_table, database=rest_table.database + name, table=name)
    file = tended(tmp_path / "in", table)
    for number in range(2):
        put(tmp_path / "in" / str(number), ids(number))
        weir("run", file)
    weir("maintain", file, *AT_ONCE)

    assert_rows(java.rows(table), ids(0, 1))
    assert_rows(table.rows(), ids(0, 1))


@pytest.mark.parametrize("name", ["a#b", "a?b"])
def test_no_row_lands_at_a_key_that_other_engines_cut_short(weir, tmp_path, rest_table, name):
    table = dataclasses.replace(rest_table, table=name)
    file = pipeline(IDS, put(tmp_path / "in", ids(1)), table)

    (error,) = weir.json("run", file, expect=1).errors

    assert error["code"] == "bad-setting" and f"/{name}/" in error["message"]
    assert table.count() == 0


def placeholder_job(folder, path, table, column="id"):
    schema = f'schema {{ table = "{table}", fields {{ "{column}" = int }} }}'
    return write_job(folder, block("FakeSource", schema), block("LocalFile", f'path = "{path}"'))


@pytest.mark.parametrize(
    ("path", "table", "column"),
    [
        ("${table_name}", "/outside", "id"),
        ("${table_name}", "file:/outside", "id"),
        ("${schema_name}/outside", "orders", "id"),
        ("out/${field_names}", "orders", "../../outside"),
    ],
)
def test_a_placeholder_cannot_leave_the_sinks_folder(weir, tmp_path, path, table, column):
    job = placeholder_job(tmp_path, path, table, column)
    assert_refused(weir, job, "bad-setting", "path =", "out of the sink's folder")


def test_a_jobs_own_dots_and_a_name_that_stays_below_them(weir, tmp_path):
    (tmp_path / "jobs").mkdir()
    weir("run", placeholder_job(tmp_path / "jobs", "${schema_name:..}/out/${table_name}", "a/é"))
    assert len(list((tmp_path / "out/a/é").glob("*.csv"))) == 1
