"""SeaTunnel's Iceberg sink."""

import pytest

from support import assert_rows
from support.plugin_jobs import assert_refused, block, fake, iceberg_block, write_job
from testbed.tables import LocalTable

SOURCE = fake("id = int, name = string", "rows = [{ fields = [1, a] }, { fields = [2, null] }]")
ROWS = [{"id": 1, "name": "a"}, {"id": 2, "name": None}]


def test_creates_a_table_with_its_properties(weir, tmp_path, table, java):
    options = """
        catalog_name = lake, data_save_mode = APPEND_DATA, case_sensitive = true
        iceberg.table.upsert-mode-enabled = false, iceberg.table.primary-keys = ""
        iceberg.table.write-props {
          write.format.default = parquet, write.parquet.compression-codec = gzip
        }
    """
    outcome = weir.json("run", write_job(tmp_path, SOURCE, iceberg_block(table, options)))
    assert outcome.warnings == []
    assert_rows(table.rows(), ROWS)
    assert_rows(java.rows(table), ROWS)
    assert table.load().properties["write.parquet.compression-codec"] == "gzip"


def test_a_mode_that_creates_nothing_needs_the_table(weir, tmp_path, table):
    def job(mode):
        return write_job(tmp_path, SOURCE, iceberg_block(table, f"schema_save_mode = {mode}"))

    for command, mode in ("plan", "IGNORE"), ("run", "ERROR_WHEN_SCHEMA_NOT_EXIST"):
        assert weir.json(command, job(mode), expect=1).error_codes == ["table-missing"]
    assert not table.exists()
    weir("run", job("CREATE_SCHEMA_WHEN_NOT_EXIST"))
    weir("run", job("ERROR_WHEN_SCHEMA_NOT_EXIST"))
    assert_rows(table.rows(), ROWS * 2)


def test_names_default_to_the_sources_and_a_warehouse_stands_in(weir, tmp_path):
    source = block("FakeSource", 'schema { table = "shop.orders", fields { id = int } }')
    sink = "Iceberg { iceberg.catalog.config { type = hadoop, warehouse = lake } }"
    weir("run", write_job(tmp_path, source, sink))
    weir("run", write_job(tmp_path, source, sink.replace("hadoop", "hive")), "--warehouse", "trial")
    for folder in "lake", "trial":
        assert LocalTable(tmp_path / folder, "shop", "orders").count() == 5


def test_upserts_into_a_partitioned_table(weir, tmp_path, local_table, java):
    rows = "rows = [{ fields = [1, a] }, { fields = [2, b] }, { fields = [1, c] }]"
    layout = """
        iceberg.table.primary-keys = id
        iceberg.table.partition-keys = "name, bucket(4, id)"
    """

    def run(options):
        sink = iceberg_block(local_table, options)
        return weir.json("run", write_job(tmp_path, fake("id = int, name = string", rows), sink))

    assert run(layout + "iceberg.table.upsert-mode-enabled = true").warnings == []
    assert [warning["code"] for warning in run(layout).warnings] == ["always-upserts"]
    assert_rows(java.rows(local_table), [{"id": 1, "name": "c"}, {"id": 2, "name": "b"}])
    fields = local_table.load().spec().fields
    assert [str(field.transform) for field in fields] == ["identity", "bucket[4]"]


def test_upserts_need_a_key(weir, tmp_path, local_table):
    option = "iceberg.table.upsert-mode-enabled = true"
    file = write_job(tmp_path, SOURCE, iceberg_block(local_table, option))
    assert_refused(weir, file, "bad-key", option, "primary key")


def test_a_schema_evolves_only_when_asked(weir, tmp_path, local_table):
    weir("run", write_job(tmp_path, SOURCE, iceberg_block(local_table)))
    wider = fake("id = int, name = string, note = string", "rows = [{ fields = [3, c, new] }]")
    file = write_job(tmp_path, wider, iceberg_block(local_table))
    assert weir.json("run", file, expect=1).error_codes == ["table-mismatch"]
    option = "iceberg.table.schema-evolution-enabled = true"
    weir("run", write_job(tmp_path, wider, iceberg_block(local_table, option)))
    new = {"id": 3, "name": "c", "note": "new"}
    assert_rows(local_table.rows(), [*(row | {"note": None} for row in ROWS), new])


@pytest.mark.parametrize(
    "option",
    [
        "schema_save_mode = RECREATE_SCHEMA",
        "data_save_mode = DROP_DATA",
        "data_save_mode = ERROR_WHEN_DATA_EXISTS",
        "iceberg.table.commit-branch = audit",
        "iceberg.hadoop-conf-path = conf",
    ],
)
def test_what_weir_cannot_do_is_refused_by_name(weir, tmp_path, local_table, option):
    file = write_job(tmp_path, SOURCE, iceberg_block(local_table, option))
    assert_refused(weir, file, "not-supported", option, option.split()[0])


@pytest.mark.parametrize(
    ("config", "code", "words"),
    [
        ("type = hive", "not-supported", "'hive'"),
        ('type = hadoop, warehouse = "hdfs://127.0.0.1/lake"', "not-supported", "Hadoop catalog"),
        ("warehouse = lake", "missing-setting", "'type'"),
    ],
)
def test_other_catalogs_are_refused(weir, tmp_path, config, code, words):
    file = write_job(tmp_path, SOURCE, block("Iceberg", f"iceberg.catalog.config {{ {config} }}"))
    assert_refused(weir, file, code, config, words)
