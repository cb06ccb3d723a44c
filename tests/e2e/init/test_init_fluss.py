"""`weir init` from a Fluss table."""

import json
from datetime import UTC, date, datetime, time
from decimal import Decimal

from support import assert_rows

COLUMNS = {
    "id": ("BIGINT NOT NULL", 1),
    "flag": ("BOOLEAN", True),
    "tiny": ("TINYINT", -7),
    "small": ("SMALLINT", 300),
    "single": ("FLOAT", 0.5),
    "price": ("DECIMAL(20,2)", Decimal("12.50")),
    "code": ("CHAR(2)", "eu"),
    "blob": ("BYTES", b"\xff"),
    "day": ("DATE", date(2026, 3, 1)),
    "clock": ("TIME(3)", time(1, 2, 3, 4000)),
    "local": ("TIMESTAMP(2)", datetime(2026, 3, 1, 12, 0, 0, 250_000)),
    "at": ("TIMESTAMP_LTZ(6)", datetime(2026, 3, 1, 12, 0, 0, 1, tzinfo=UTC)),
    "counts": ("MAP<STRING,INT>", {"a": 1}),
    "points": ("ARRAY<ROW<x INT>>", [{"x": 1}]),
}


def from_table(table, servers):
    return ["--fluss", table.path, "--brokers", servers]


def test_a_log_table_lands_with_its_types(init, fluss):
    table = fluss.create_table({name: kind for name, (kind, _) in COLUMNS.items()}, buckets=2)
    row = {name: value for name, (_, value) in COLUMNS.items()}
    table.append([row])
    made = init(*from_table(table, fluss.bootstrap_servers))
    assert made.kind == "pipeline"
    assert_rows(made.landed(), [row])


def test_a_login_and_an_explode(init, fluss):
    table = fluss.create_table({"user-id": "INT", "tags": "ARRAY<STRING>"})
    table.append([{"user-id": 1, "tags": ["a", "b"]}])
    properties = fluss.sasl_properties()
    password = properties["client.security.sasl.password"]
    made = init(
        *from_table(table, fluss.sasl_servers),
        *[f"--property={name}={value}" for name, value in properties.items()],
        "--explode=tags",
        env={"FLUSS_CLIENT_SECURITY_SASL_PASSWORD": password},
    )
    assert password not in made.text
    assert_rows(made.landed(), [{"user_id": 1, "tag": "a"}, {"user_id": 1, "tag": "b"}])


def test_a_keyed_table_gives_a_keyed_table(init, weir, fluss):
    table = fluss.create_table({"user-id": "INT", "name": "STRING"}, primary_key=["user-id"])
    table.upsert([{"user-id": key, "name": name} for name in "ab" for key in (1, 2)])
    table.delete([{"user-id": 1}])
    flags = from_table(table, fluss.bootstrap_servers)
    made = init(*flags)
    assert made.landed() == [{"user_id": 2, "name": "b"}]
    assert made.table.load().schema().identifier_field_names() == {"user_id"}
    assert weir.json("init", *flags, "--explode=name", expect=1).error_codes == ["bad-key"]


def test_a_key_that_iceberg_forbids_lands_as_events(init, fluss, tmp_path):
    table = fluss.create_table({"user-id": "DOUBLE", "name": "STRING"}, primary_key=["user-id"])
    table.upsert([{"user-id": 0.5, "name": "a"}, {"user-id": 0.5, "name": "b"}])
    table.delete([{"user-id": 0.5}])
    made = init(*from_table(table, fluss.bootstrap_servers))
    made.run()
    files = sorted((tmp_path / made.outcome.data["target"]).glob("*.jsonl"))
    events = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    first, second = ({"user_id": 0.5, "name": name} for name in "ab")
    assert events == [
        {"before": None, "after": first, "op": "c"},
        {"before": first, "after": second, "op": "u"},
        {"before": second, "after": None, "op": "d"},
    ]


def test_a_missing_table_is_named(weir, fluss):
    flags = ["--fluss", "no.such", "--brokers", fluss.bootstrap_servers]
    outcome = weir("init", *flags, expect=None)
    assert outcome.code != 0
    assert "no.such" in outcome.stderr
