"""A contract lands Kafka in Iceberg, and two other libraries read back exactly its rows."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from support import FIXTURES, Map, Required, assert_rows, contract, write_jsonl
from testbed.kafka import PASSWORD
from testbed.locks import locked
from testbed.tables import LocalTable, RestTable

COMPLETE_CONTRACT = FIXTURES / "contracts" / "order_items.yaml"
PARAMETERS = "build.properties.parameters"

# As text, so that the prices reach weir with all their digits.
ORDERS = [
    '{"event_id": "e0", "customer": {"id": "c1", "country": "NO"},'
    ' "items": [{"sku": "A", "price": 19.99}, {"sku": "B", "price": "0.1"}]}',
    '{"event_id": "e1", "customer": {"id": "c2"}, "items": []}',
    '{"event_id": "e2", "customer": null, "items": [{"sku": "Å", "price": 9999999999999999.99}]}',
    '{"event_id": "e3", "items": null}',
    '{"items": [{"price": -5}, {"sku": "D", "price": null}], "customer": {}, "event_id": "e4"}',
]
ORDER_ITEMS = [
    dict(zip(["event_id", "customer_id", "sku", "price", "kafka_offset"], values, strict=True))
    for values in [
        ("e0", "c1", "A", Decimal("19.99"), 0),
        ("e0", "c1", "B", Decimal("0.10"), 0),
        ("e2", None, "Å", Decimal("9999999999999999.99"), 2),
        ("e4", None, None, Decimal("-5.00"), 4),
        ("e4", None, "D", None, 4),
    ]
]


def overrides(settings):
    return [word for path, value in settings.items() for word in ("--set", f"{path}={value}")]


def assert_order_items(table, java):
    assert_rows(table.rows(), ORDER_ITEMS)
    assert_rows(java.rows(table), ORDER_ITEMS)
    assert_rows(java.rows(table, {"price": Decimal("0.10")}), [ORDER_ITEMS[1]])
    fields = table.load().schema().fields
    assert [(field.name, str(field.field_type), field.required) for field in fields] == [
        ("event_id", "string", True),
        ("customer_id", "string", False),
        ("sku", "string", False),
        ("price", "decimal(18, 2)", False),
        ("kafka_offset", "long", True),
    ]


def test_the_complete_contract_validates(weir):
    assert weir.json("validate", COMPLETE_CONTRACT).errors == []


def test_the_complete_contract_lands_a_file_in_a_local_warehouse(weir, tmp_path, java):
    table = LocalTable(tmp_path / "lake", "commerce", "order_items")
    orders = write_jsonl(tmp_path / "orders.jsonl", ORDERS)
    for new_rows in (len(ORDER_ITEMS), 0):
        run = weir.json("run", COMPLETE_CONTRACT, "--input", orders, "--warehouse", table.warehouse)
        assert run.data["rows"] == new_rows
        assert_order_items(table, java)


@pytest.fixture
def orders_topic(kafka, new_topic, testbed):
    """The contract fixes the names of the topic and the table, so its tests take turns."""
    with locked(testbed.folder / "complete_contract.lock"):
        topic = new_topic(name="orders.v1")
        topic.produce(ORDERS)
        yield topic
        kafka.delete_topic(topic.name)


@pytest.fixture
def order_items_table(catalog, orders_topic):
    table = RestTable(catalog, "commerce", "order_items")
    yield table
    if table.exists():
        catalog.client().drop_table((table.database, table.table))


def addresses(brokers, catalog):
    return {
        f"{PARAMETERS}.flink.source.bootstrapServers": brokers,
        "exposes[0].binding.location.uri": catalog.uri,
        f"{PARAMETERS}.weir.iceberg.catalog_properties['s3.endpoint']": catalog.s3.endpoint,
    }


def test_the_complete_contract_lands_kafka_in_a_rest_catalog(
    weir, orders_topic, order_items_table, catalog, java
):
    settings = addresses(orders_topic.kafka.bootstrap_servers, catalog)
    for new_rows in (len(ORDER_ITEMS), 0):
        run = weir.json("run", COMPLETE_CONTRACT, "--until-end", *overrides(settings))
        assert run.data["rows"] == new_rows
        assert_order_items(order_items_table, java)
    assert all(file.startswith("s3://warehouse/") for file in java.files(order_items_table))


def test_the_complete_contract_reads_through_sasl_ssl(
    weir, orders_topic, order_items_table, catalog, java
):
    kafka = orders_topic.kafka
    settings = addresses(kafka.sasl_ssl_servers, catalog) | {
        f"{PARAMETERS}.weir.kafka.properties['{name}']": value
        for name, value in kafka.sasl_ssl_properties().items()
    }
    run = weir("run", COMPLETE_CONTRACT, "--until-end", *overrides(settings))
    assert_order_items(order_items_table, java)
    assert PASSWORD not in run.stdout + run.stderr


SHIPMENT = {
    "id": "long!",
    "to": Required({"name": "string", "place": {"lat": "double", "lines": ["string"]}}),
    "parcels": [{"kg": "decimal(9,3)", "scans": [{"at": "timestamptz!", "ok": "boolean"}]}],
    "grid": [["int"]],
    "labels": Map("string"),
    "customs": Map({"due": "date", "codes": Map(["long!"])}),
}
SHIPMENTS = [
    {
        "id": 1,
        "to": {"name": "Zoë", "place": {"lat": -33.5, "lines": ["one", None, ""]}},
        "parcels": [
            {"kg": "1.5", "scans": [{"at": "2024-03-01T05:30:00.123456+05:30", "ok": True}]},
            None,
            {"scans": []},
        ],
        "grid": [[1, None], [], None],
        "labels": {"fragile": "yes", "": None},
        "customs": {"NO": {"due": "2024-02-29", "codes": {"hs": [2**63 - 1]}}, "SE": None},
    },
    {"id": 2, "to": {}, "parcels": [], "grid": [], "labels": {}, "customs": {}},
    {"id": 3, "to": {"place": {}}},
]
FIRST_SCAN = datetime(2024, 3, 1, microsecond=123456, tzinfo=UTC)
SHIPMENT_ROWS = [
    SHIPMENTS[0]
    | {
        "parcels": [
            {"kg": Decimal("1.500"), "scans": [{"at": FIRST_SCAN, "ok": True}]},
            None,
            {"kg": None, "scans": []},
        ],
        "customs": {"NO": {"due": date(2024, 2, 29), "codes": {"hs": [2**63 - 1]}}, "SE": None},
    },
    SHIPMENTS[1] | {"to": {"name": None, "place": None}},
    dict.fromkeys(SHIPMENT)
    | {"id": 3, "to": {"name": None, "place": {"lat": None, "lines": None}}},
]


def test_nested_columns_go_from_kafka_to_iceberg(weir, topic, table, java):
    topic.produce(SHIPMENTS)
    weir("run", contract(SHIPMENT, table, topic=topic), "--until-end")

    assert_rows(java.rows(table), SHIPMENT_ROWS)
    assert_rows(java.rows(table, {"to.place.lat": -33.5}), SHIPMENT_ROWS[:1])
    # PyIceberg makes an empty array or map of structs out of a null one, whoever wrote it.
    last_row = SHIPMENT_ROWS[2] | {"parcels": [], "customs": {}}
    assert_rows(table.rows(), [*SHIPMENT_ROWS[:2], last_row])
