"""Builds with `sql` on a real Flink, which is also the oracle for the SQL that weir runs itself."""

from collections import Counter
from datetime import datetime

import pytest

from support import Map, assert_rows, contract, scale
from support.flink import for_flink
from testbed.catalog import WAREHOUSE

ORDER = {
    "id": "long!",
    "buyer": {"id": "string", "home": {"city": "string", "zip": "int"}},
    "labels": Map("string"),
    "lines": [{"sku": "string", "price": "string"}],
    "tags": ["string"],
    "notes": [{"body": "string"}],
    "seen": "string",
}
# The same, written by hand for Flink.
ORDER_COLUMNS = """
    id BIGINT NOT NULL, buyer ROW<id STRING, home ROW<city STRING, zip INT>>,
    labels MAP<STRING, STRING>, lines ARRAY<ROW<sku STRING, price STRING>>, tags ARRAY<STRING>,
    notes ARRAY<ROW<body STRING>>, seen STRING, pos BIGINT METADATA FROM 'offset' VIRTUAL
"""
ORDERS = [
    {
        "id": 1,
        "buyer": {"id": "b1", "home": {"city": "Oslo", "zip": 150}},
        "labels": {"channel": "web", "a.b c": "odd"},
        "lines": [{"sku": "x", "price": "1.005"}, {"sku": "y", "price": "22.5"}, {}],
        "tags": ["new", None, "new"],
        "notes": [{"body": "ring twice"}],
        "seen": "2026-03-01 12:00:00.123456",
    },
    {"id": 2, "buyer": {"id": "b2"}, "labels": {}, "lines": [], "tags": []},
    {"id": 3, "lines": [{"sku": "z", "price": "-0.5"}]},
]
FLINK_TYPES = {"long": "BIGINT", "timestamp": "TIMESTAMP(6)", "timestamptz": "TIMESTAMP_LTZ(6)"}
TEXTS = {"a": "string", "b": "string"}
NUMBERED = {"n": "long", "a": "string"}

MAPPINGS = {
    "all at once": (
        """-- The names of the UNNEST go by position, and so do those of the list.
        INSERT INTO events (cost, n, city, channel, item)
        SELECT CAST(sku AS DECIMAL(9, 2)), o.id, buyer.home.city, `labels`['channel'], l.price
        FROM orders AS o CROSS JOIN UNNEST(o.lines) AS l (price, sku) /* renamed */;""",
        {
            "n": "long",
            "item": "string",
            "cost": "decimal(9,2)",
            "city": "string",
            "channel": "string",
        },
    ),
    "star": ("INSERT INTO events SELECT * FROM orders", ORDER | {"pos": "long"}),
    "aliases do not place": ("INSERT INTO events SELECT seen b, buyer.id a FROM orders", TEXTS),
    "star of a struct": (
        "INSERT INTO events SELECT o.buyer.home.* FROM orders o",
        {"a": "string", "n": "long"},
    ),
    "alias hides column": (
        "INSERT INTO events SELECT buyer.id, buyer.buyer.id FROM orders buyer",
        NUMBERED,
    ),
    "odd key": ("INSERT INTO events SELECT ALL (pos), labels['a.b c'] FROM orders", NUMBERED),
    "no alias": ("INSERT INTO events SELECT price, sku FROM orders, UNNEST(lines)", TEXTS),
    "star of an unnest": ("INSERT INTO events SELECT l.* FROM orders, UNNEST(lines) l", TEXTS),
    "scalars": ("INSERT INTO events SELECT id, tag FROM orders, UNNEST(tags) AS tag", NUMBERED),
    "named scalars": (
        "INSERT INTO events SELECT id, t.x FROM orders CROSS JOIN LATERAL UNNEST(tags) t (x)",
        NUMBERED,
    ),
    "one field": ("INSERT INTO events SELECT id, note FROM orders, UNNEST(notes) note", NUMBERED),
    "default decimal": (
        "INSERT INTO events SELECT CAST(price AS DECIMAL) FROM orders, UNNEST(lines)",
        {"n": "decimal(10,0)"},
    ),
    "numbers": (
        """INSERT INTO events SELECT CAST(id AS VARCHAR), CAST(id AS INTEGER), CAST(pos AS BOOLEAN),
        CAST(id AS DOUBLE PRECISION), CAST(id AS FLOAT), CAST(id AS NUMERIC(5, 1)) FROM orders""",
        dict(
            zip(
                "abcdef",
                ["string", "int", "boolean", "double", "float", "decimal(5,1)"],
                strict=True,
            )
        ),
    ),
    "times": (
        """INSERT INTO events SELECT CAST(seen AS TIMESTAMP), CAST(seen AS TIMESTAMP(3)),
        CAST(seen AS TIMESTAMP WITH LOCAL TIME ZONE), CAST(seen AS DATE) FROM orders""",
        {"a": "timestamp", "b": "timestamp", "c": "timestamptz", "d": "date"},
    ),
}


def with_sql(sql, fields, table, topic, **options):
    document = contract(fields, table, topic=topic, **options)
    document["build"]["properties"]["sql"] = sql
    return document


def flink_type(short):
    match short:
        case str():
            return FLINK_TYPES.get(short.rstrip("!"), short)
        case Map(value):
            return f"MAP<STRING, {flink_type(value)}>"
        case [element]:
            return f"ARRAY<{flink_type(element)}>"
    return f"ROW<{flink_columns(short)}>"


def flink_columns(fields):
    return ", ".join(f"`{name}` {flink_type(short)}" for name, short in fields.items())


def land_verbatim(flink, sql, topic, table, output):
    """Nothing here comes from weir."""
    catalog = {"type": "iceberg", "catalog-type": "rest", "uri": table.catalog.uri}
    catalog |= {"warehouse": WAREHOUSE, **table.catalog.s3.properties()}
    kafka = {
        "connector": "kafka",
        "topic": topic.name,
        "properties.bootstrap.servers": topic.kafka.bootstrap_servers,
        "scan.startup.mode": "earliest-offset",
        "scan.bounded.mode": "latest-offset",
        "format": "json",
    }
    catalog, kafka = (
        ", ".join(f"'{name}' = '{value}'" for name, value in options.items())
        for options in (catalog, kafka)
    )
    statements = [
        f"CREATE CATALOG lake WITH ({catalog})",
        f"CREATE DATABASE IF NOT EXISTS lake.`{table.database}`",
        f"USE lake.`{table.database}`",
        f"CREATE TABLE events ({flink_columns(output)})",
        f"CREATE TEMPORARY TABLE orders ({ORDER_COLUMNS}) WITH ({kafka})",
        sql,
    ]
    flink.submit(statements, {"table.local-time-zone": "UTC"}).wait("FINISHED")


@pytest.mark.parametrize("case", list(MAPPINGS)[: scale(1, len(MAPPINGS))])
def test_a_mapping_means_what_it_does_in_flink(weir, flink, topic, rest_table, local_table, case):
    sql, output = MAPPINGS[case]
    topic.produce(ORDERS)
    land_verbatim(flink, sql, topic, rest_table, output)
    document = with_sql(sql, ORDER, local_table, topic, output=output, metadata={"pos": "offset"})
    weir("run", document, "--until-end")
    assert rest_table.count() > 0
    assert_rows(local_table.rows(), rest_table.rows())


def run_on(flink, weir, document):
    weir("run", document, "--engine", "flink", "--gateway", flink.gateway_url, "--until-end")


def test_a_query_runs_on_flink(weir, flink, topic, rest_table):
    topic.produce(ORDERS)
    sql = """INSERT INTO events (a, n) // it's by position; b stays null
        WITH events AS (SELECT * FROM orders WHERE id <> 2)
        SELECT UPPER(sku) || ';', id * 10 FROM events, UNNEST(lines) WHERE sku IS NOT NULL; --"""
    output = NUMBERED | {"b": "string"}
    document = for_flink(with_sql(sql, ORDER, rest_table, topic, output=output))
    warnings = weir.json("validate", document, "--engine", "flink").warnings
    assert "needs-flink" not in [warning["code"] for warning in warnings]
    run_on(flink, weir, document)
    expected = [(10, "X;"), (10, "Y;"), (30, "Z;")]
    assert_rows(rest_table.rows(), [{"n": n, "a": a, "b": None} for n, a in expected])


def count_by_minute(weir, flink, topic, table):
    times = [datetime(2026, 3, 1, 12, second // 60, second % 60) for second in range(0, 200, 7)]
    topic.produce([{"seen": time.isoformat()} for time in times])
    sql = """SELECT window_start AS opened, COUNT(*) AS n
        FROM TABLE(TUMBLE(TABLE source_events, DESCRIPTOR(seen), INTERVAL '1' MINUTE))
        GROUP BY window_start, window_end"""
    output = {"opened": "timestamp", "n": "long"}
    document = with_sql(sql, {"seen": "timestamp(3)!"}, table, topic, output=output)
    run_on(
        flink,
        weir,
        for_flink(document, source={"eventTime": {"column": "seen", "delaySeconds": 0}}),
    )
    counts = Counter(time.replace(second=0) for time in times)
    return [{"opened": minute, "n": count} for minute, count in counts.items()]


def sum_by_key(weir, flink, topic, table):
    topic.produce([{"a": "ab"[n % 2], "n": n} for n in range(5)])
    sql = "SELECT a, SUM(n) AS n FROM t GROUP BY a"
    document = with_sql(sql, {"a": "string!", "n": "long"}, table, topic)
    document["exposes"][0]["contract"]["schema"][0]["tags"] = ["primary-key"]
    run_on(flink, weir, for_flink(document))
    return [{"a": "a", "n": 6}, {"a": "b", "n": 4}]


def keep_empty_arrays(weir, flink, topic, table):
    topic.produce([{"id": 1, "tags": ["x", "y"]}, {"id": 2, "tags": []}])
    sql = f"SELECT id n, a FROM `{topic.name}` LEFT JOIN UNNEST(tags) AS t (a) ON TRUE"
    run_on(flink, weir, for_flink(with_sql(sql, ORDER, table, topic, output=NUMBERED)))
    return [{"n": 1, "a": "x"}, {"n": 1, "a": "y"}, {"n": 2, "a": None}]


def join_with_itself(weir, flink, topic, table):
    topic.produce([{"n": n, "a": name} for n, name in enumerate("xyz")])
    sql = f"SELECT p.n, q.a FROM source_events p JOIN `{topic.name}` q ON q.n = p.n + 1"
    run_on(flink, weir, for_flink(with_sql(sql, NUMBERED, table, topic)))
    return [{"n": 0, "a": "y"}, {"n": 1, "a": "z"}]


def number_the_elements(weir, flink, topic, table):
    topic.produce([{"id": 1, "tags": ["x", "y"]}])
    sql = "INSERT INTO events SELECT `ORDINALITY` n, 'p' a FROM t, UNNEST(tags) WITH ORDINALITY"
    run_on(flink, weir, for_flink(with_sql(sql, ORDER, table, topic, output=NUMBERED)))
    return [{"n": 1, "a": "p"}, {"n": 2, "a": "p"}]


QUERIES = [sum_by_key, number_the_elements, count_by_minute, keep_empty_arrays, join_with_itself]


@pytest.mark.parametrize("land", QUERIES[: scale(1, len(QUERIES))])
def test_a_query_with_state_or_a_join(weir, flink, topic, rest_table, java, land):
    expected = land(weir, flink, topic, rest_table)
    assert_rows(java.rows(rest_table), expected)
