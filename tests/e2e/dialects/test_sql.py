"""Builds with `sql`, as far as they need no Flink."""

import copy
from decimal import Decimal

import pytest
import yaml

from support import Map, assert_rows, contract
from support.odcs import VERSION, export, named

ORDER = {
    "id": "long!",
    "buyer": {"city": "string"},
    "labels": Map("string"),
    "lines": [{"sku": "string", "price": "string"}],
}
ROW = {"id": "long!", "city": "string", "channel": "string", "price": "decimal(9,2)"}
AS_SQL = """INSERT INTO events
SELECT id, o.buyer.city, labels['channel'], CAST(line.price AS DECIMAL(9, 2))
FROM orders o CROSS JOIN UNNEST(o.lines) AS line;
"""
AS_MAPPING = {
    "explode": {"path": "lines", "as": "line"},
    "columns": [
        {"name": "city", "from": "buyer.city"},
        {"name": "channel", "from": "labels['channel']"},
        {"name": "price", "from": "line.price", "cast": "decimal(9,2)"},
    ],
}
PAIR = {"id": "long!", "name": "string"}
QUERY = "SELECT id, UPPER(name) AS name FROM orders WHERE id > 0"


def with_sql(sql, fields=PAIR, target=None, **options):
    document = contract(fields, target, **options)
    document["build"]["properties"] |= {"language": "flink_sql", "sql": sql}
    return document


def codes(findings):
    return [finding["code"] for finding in findings]


def changes(weir, old, new):
    (weir.folder / "old.yaml").write_text(yaml.safe_dump(old))
    found = weir.json("diff", "old.yaml", new, expect=None).data["changes"]
    return {f"{each['path']} {each['kind']}": each["verdict"] for each in found}


def test_the_specifications_statement_needs_no_cluster(weir, local_table):
    sql = "INSERT INTO order_items SELECT event_id FROM orders\n"
    document = with_sql(sql, {"event_id": "string"}, local_table)
    document["build"]["outputs"] = ["order_items"]
    document["exposes"][0]["exposeId"] = "order_items"
    document["build"]["properties"]["stream"]["topic"] = "orders.v1"
    del document["build"]["properties"]["parameters"]
    assert weir.json("validate", document).warnings == []
    weir("run", document, "--input", "-", stdin='{"event_id": "e1"}\n')
    assert local_table.rows() == [{"event_id": "e1"}]


def test_sql_that_is_a_mapping_lands_from_kafka(weir, topic, local_table):
    lines = [{"price": "1.5"}, {"price": "2.005"}]
    topic.produce(
        [
            {"id": 1, "buyer": {"city": "Oslo"}, "labels": {"channel": "web"}, "lines": lines},
            {"id": 2, "lines": []},
            {"id": 3, "lines": [{}]},
        ]
    )
    weir("run", with_sql(AS_SQL, ORDER, local_table, topic=topic, output=ROW), "--until-end")
    first = {"id": 1, "city": "Oslo", "channel": "web"}
    assert_rows(
        local_table.rows(),
        [
            first | {"price": Decimal("1.50")},
            first | {"price": Decimal("2.01")},
            {"id": 3, "city": None, "channel": None, "price": None},
        ],
    )


def test_it_is_compared_and_exported_as_that_mapping(weir):
    by_sql = with_sql(AS_SQL, ORDER, output=ROW)
    by_mapping = contract(ORDER, output=ROW, mapping=AS_MAPPING)
    assert changes(weir, by_mapping, by_sql) == {}
    assert export(weir, by_sql, *VERSION) == export(weir, by_mapping, *VERSION)


def test_a_fault_points_into_the_block_of_sql(weir):
    text = yaml.safe_dump(with_sql("HERE", output={"id": "int", "name": "string!"}))
    block = "|\n      SELECT id,\n         name FROM orders"
    text = text.replace("HERE", block)
    (weir.folder / "c.yaml").write_text(text)
    mismatch, nullable = weir.json("validate", "c.yaml", expect=1).errors
    assert codes([mismatch, nullable]) == ["type-mismatch", "nullable-source"]
    line = text.splitlines().index("      SELECT id,") + 1
    assert mismatch["location"] == f"c.yaml:{line}:14"
    assert "CAST it" in weir("validate", "c.yaml", expect=1).stderr
    (weir.folder / "c.yaml").write_text(text.replace("name FROM", "Name FROM"))
    [unknown] = weir.json("validate", "c.yaml", expect=1).errors
    assert (unknown["code"], unknown["location"]) == ("unknown-source", f"c.yaml:{line + 1}:10")


@pytest.mark.parametrize(
    ("properties", "code", "text"),
    [
        ({"language": "pyspark"}, "not-supported", "'pyspark'"),
        ({"mapping": {}}, "conflicting-settings", "'sql' and 'mapping'"),
        ({"sql": "DROP TABLE events"}, "not-supported", "'DROP'"),
        ({"sql": "INSERT INTO other SELECT * FROM t"}, "bad-sql", "'other'"),
        ({"sql": "SELECT name, id FROM t"}, "filled-by-position", "and not its 'name'"),
        ({"sql": 7}, "schema-violation", "sql"),
    ],
)
def test_refusals(weir, properties, code, text):
    document = with_sql(QUERY)
    document["build"]["properties"] |= properties
    errors = weir.json("validate", document, expect=1).errors
    assert set(codes(errors)) == {code} and text in errors[0]["message"]


def test_a_table_whose_variable_is_not_set_may_have_any_name(weir):
    document = with_sql("INSERT INTO landed SELECT id, name FROM orders")
    document["exposes"][0]["binding"]["location"]["table"] = "${WEIR_TEST_TABLE}"
    assert codes(weir.json("validate", document).warnings) == ["unset-variable"]
    weir("validate", document, env={"WEIR_TEST_TABLE": "landed"})
    other = weir.json("validate", document, env={"WEIR_TEST_TABLE": "other"}, expect=1)
    assert other.error_codes == ["bad-sql"]


def test_reserved_words_are_names_in_backticks(weir, local_table):
    fields = {"select": "long", "offset": "string", "from": {"table": "string"}}
    sql = "INSERT INTO events (`order`, `group`) SELECT `select`, `from`.`table` FROM `a``;'b`"
    document = with_sql(sql, fields, local_table, output={"group": "string", "order": "long"})
    weir("run", document, "--input", "-", stdin='{"select": 1, "from": {"table": "t"}}\n')
    assert local_table.rows() == [{"group": "t", "order": 1}]


def test_one_statement_fills_one_output(weir):
    document = with_sql(QUERY)
    document["exposes"].append(copy.deepcopy(document["exposes"][0]) | {"exposeId": "more"})
    document["build"]["outputs"].append("more")
    assert "'sql' with several outputs" in weir("validate", document, expect=1).stderr


def test_a_query_is_valid_and_is_sent_to_flink(weir, local_table):
    document = with_sql(QUERY, target=local_table)
    [warning] = weir.json("validate", document).warnings
    assert warning["code"] == "needs-flink" and "types" in warning["message"]
    for command in (
        ["run", "--input", "-"],
        ["preview", "--input", "-"],
        ["replay", "--from", "letters"],
    ):
        told = weir(*command, document, expect=1).stderr
        assert "the function UPPER" in told and "weir run --engine flink" in told
        assert "weir apply" in told
    assert not local_table.exists()


def test_a_query_into_files_is_not_sent_to_flink(weir):
    document = with_sql(QUERY)
    files = {"platform": "local", "format": "parquet", "location": {"path": "out"}}
    document["exposes"][0]["binding"] = files
    assert "only Iceberg tables" in weir("validate", document).stderr
    assert weir.json("validate", document, "--engine", "flink", expect=1).errors


def test_the_key_and_partitions_of_a_query_are_checked(weir):
    document = with_sql(QUERY, output={"id": "double", "name": "string"})
    document["exposes"][0]["contract"]["schema"][0]["tags"] = ["primary-key"]
    by_day = "build.properties.parameters.weir.iceberg.partition_by=['day(name)']"
    outcome = weir.json("validate", document, "--set", by_day, expect=1)
    assert sorted(outcome.error_codes) == ["bad-key", "bad-partition"]


def test_a_query_of_a_changelog_needs_a_key(weir):
    document = with_sql(QUERY, settings={"envelope": "debezium"})
    assert weir.json("validate", document, expect=1).error_codes == ["bad-key"]
    document["exposes"][0]["contract"]["schema"][0]["tags"] = ["primary-key"]
    assert codes(weir.json("validate", document).warnings) == ["needs-flink"]


def test_the_commands_that_make_no_rows_take_a_query(weir, topic, local_table):
    topic.produce([{"id": 1, "name": "a"}])
    weir("run", contract(PAIR, local_table, topic=topic), "--until-end")
    document = with_sql(QUERY, target=local_table, topic=topic)
    [plan] = weir.json("plan", document).data["pipelines"]
    assert (plan["query"], [each["name"] for each in plan["columns"]]) == (QUERY, list(PAIR))
    assert "only Flink" in weir("plan", document).stdout
    assert weir.json("show", document).data["rows"] == [{"id": 1, "name": "a"}]
    assert topic.name in weir("status", document).stdout
    weir("maintain", document)
    weir("reset", document, "--to", "earliest", "--yes")
    weir("run", contract(PAIR, local_table, topic=topic), "--until-end")
    assert local_table.count() == 2


def test_a_changed_query_is_a_finding(weir):
    old = with_sql(QUERY)
    assert changes(weir, old, with_sql(QUERY.replace(" FROM", " -- all\n  FROM") + ";")) == {}
    assert changes(weir, old, with_sql(QUERY.replace("(name)", "(\n  name\n)"))) == {}
    texts = [with_sql(f"{QUERY} AND name <> '{text}'") for text in ("( a", "(a")]
    assert changes(weir, *texts) == {"sql changed": "breaking"}
    assert changes(weir, old, with_sql(QUERY + "1")) == {"sql changed": "breaking"}
    assert changes(weir, contract(PAIR), old) == {"sql added": "breaking"}
    assert changes(weir, old, contract(PAIR)) == {"sql removed": "breaking"}
    swapped = with_sql(f"INSERT INTO events (name, id) {QUERY}")
    assert changes(weir, old, swapped) == {"sql.columns changed": "breaking"}


def test_so_is_a_change_in_what_a_query_reads(weir):
    def found(fields=ORDER, kind="offset", **settings):
        sql = "INSERT INTO events SELECT pos, a FROM t, UNNEST(lines) l (a, b) WHERE id > 0"
        old = with_sql(sql, ORDER, output=PAIR, metadata={"pos": "offset"})
        new = with_sql(sql, fields, output=PAIR, metadata={"pos": kind}, settings=settings)
        return [name for name, verdict in changes(weir, old, new).items() if verdict == "breaking"]

    assert found(ORDER | {"more": "string"}) == []
    assert found(kind="partition") == ["sql.stream.pos source-changed"]
    assert found(source_names={"buyer": "seller"}) == ["sql.stream.buyer source-changed"]
    assert found({name: ORDER[name] for name in list(ORDER)[1:]}) == ["sql.stream.id removed"]
    [moved] = found(ORDER | {"lines": [{"price": "string", "sku": "string"}]})
    assert moved.startswith("sql.stream.lines")


def test_a_query_is_the_logic_of_the_columns_that_it_fills(weir):
    def logic(sql):
        output = named(export(weir, with_sql(sql), *VERSION)["schema"])["events"]
        return [each.get("transformLogic") for each in output["properties"]]

    assert logic(QUERY) == [QUERY, QUERY]
    assert logic("INSERT INTO events (id) SELECT id + 1 FROM t") == ["SELECT id + 1 FROM t", None]
    for refused in ("CREATE VIEW v AS SELECT 1", "INSERT INTO events SELECT name, id FROM t"):
        assert logic(refused) == [None, None]
