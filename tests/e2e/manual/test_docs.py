"""The commands of the README and of docs/. Those that need Flink are in flink/test_manual.py."""

import gzip
import json
import re
from contextlib import closing
from decimal import Decimal

import pyarrow as pa
import yaml
from confluent_kafka import Consumer, TopicPartition

from manual.pages import text_of
from manual.reader import following
from support import assert_rows, contract, write_jsonl
from support.program import REPOSITORY
from testbed.tables import LocalTable, RestTable

CONTRACT = "examples/orders/contract.yaml"
ORDERS = (REPOSITORY / "examples/orders/orders.jsonl").read_text().splitlines()
ORDER_LINES = sum(len(json.loads(order)["lines"]) for order in ORDERS)


def changed_contract(*replacements):
    """The example's, with the last occurrence of each text replaced."""
    text = text_of(CONTRACT)
    for old, new in replacements:
        before, found, after = text.rpartition(old)
        assert found
        text = before + new + after
    return text


def table(weir, database, name):
    return LocalTable(weir.folder / "warehouse", database, name)


def land_until_stopped(reader, command, target, rows):
    running = reader.start(command)
    running.until(lambda: target.count() == rows)
    running.stop()


def test_the_readme(weir, kafka, new_topic):
    order = re.search(r"stream: +# (.*)", text_of("README.md"))[1]
    with following(weir, "README.md", kafka=kafka) as reader:
        topic = new_topic(name=reader.own("topic", "orders"))
        topic.produce([order])
        land_until_stopped(reader, "weir run", table(weir, "default", topic.name), 1)
    assert LocalTable(weir.folder / "lake", "shop", "lines").rows() == [
        {"id": 7, "sku": "KETTLE", "price": Decimal("34.90")},
        {"id": 7, "sku": "MUG", "price": Decimal("6.50")},
    ]


def test_the_quickstart(weir, kafka):
    with following(weir, "docs/quickstart.md", kafka=kafka) as reader:
        landed = table(weir, "default", reader.own("topic", "orders"))
        land_until_stopped(reader, "weir run contract.yaml", landed, 3)
        # `init` names the table after the topic.
        landed.path.with_name("orders").symlink_to(landed.path)
    offline = LocalTable(weir.folder / "offline/warehouse", "default", "orders")
    assert_rows(offline.rows(), landed.rows())


def test_init(weir, kafka, new_topic):
    with following(weir, "docs/init.md", kafka=kafka) as reader:
        topic = new_topic(name=reader.own("topic", "orders"))
        topic.produce(ORDERS)
    assert table(weir, "default", topic.name).count() == len(ORDERS)


def test_commands(weir):
    with following(weir, "docs/commands.md") as reader:
        reader.write("contract.yaml", changed_contract(("customer.country", "customer.contry")))


def test_contracts(weir):
    with following(weir, "docs/contracts.md"):
        assert weir.json("validate", "visits.yaml").warnings == []


def test_validation(weir):
    with following(weir, "docs/validation.md") as reader:
        reader.copy(CONTRACT, "contract.yaml")
        reader.copy(CONTRACT, "contracts/orders.yaml")
        reader.run_to("weir validate old.yaml")
        reader.write("old.yaml", changed_contract(("0.7.7", "0.7.6")))
        reader.write("contracts/orders.yaml", changed_contract(("DataProduct", "DataProdcut")))


def test_diff(weir):
    changed = changed_contract(
        ("quantity, type: int", "quantity, type: long"),
        ("sku, type: string, required: true", "sku, type: string"),
        ("table: order_lines", "table: lines"),
    )
    with following(weir, "docs/diff.md") as reader:
        reader.copy(CONTRACT, "old.yaml")
        reader.write("contract.yaml", changed)
        reader.run_to("git worktree")
        reader.copy(CONTRACT, "contract.yaml")
        git = "git -c user.name=test -c user.email=test@example.com"
        reader.type(f"git init && git add contract.yaml && {git} commit --no-gpg-sign -m First")
        reader.type("git update-ref refs/remotes/origin/main HEAD")
        reader.write("contract.yaml", changed_contract(("type: int", "type: long")))


def test_odcs(weir):
    with following(weir, "docs/odcs.md") as reader:
        reader.copy("examples", "examples")


def test_streamt(weir):
    with following(weir, "docs/streamt.md") as reader:
        reader.copy("examples/streamt", "examples/streamt")
    assert yaml.safe_load((weir.folder / "bikes.odcs.yaml").read_text())["id"] == "urn:bikes"


def test_seatunnel(weir, fluss):
    with following(weir, "docs/seatunnel.md", fluss=fluss) as reader:
        orders = fluss.create_table(
            {"id": "INT", "sku": "STRING"}, database=reader.own("database", "shop"), name="orders"
        )
        orders.append([{"id": 7, "sku": "lamp"}])
        running = reader.start("weir run")
        running.until_logged("INSERT : 7, lamp")
        running.stop()


def test_dead_letters(weir, kafka, new_topic):
    bad = ORDERS[2].replace('"6.5"', '"123456789.5"')
    with following(weir, "docs/dead-letters.md", kafka=kafka) as reader:
        new_topic(name=reader.own("topic", "shop.orders")).produce([*ORDERS, bad])
        reader.copy(CONTRACT, "contract.yaml")
        reader.run_to("weir replay")
        assert table(weir, "shop", "order_lines").count() == ORDER_LINES
        reader.write("contract.yaml", text_of(CONTRACT).replace("(10,2)", "(12,2)"))
    prices = [row["price"] for row in table(weir, "shop", "order_lines").rows()]
    assert (len(prices), max(prices)) == (ORDER_LINES + 1, Decimal("123456789.50"))


def test_architecture(weir):
    with following(weir, "docs/architecture.md") as reader:
        reader.copy("schema", "schema")
    generated = "schema/pipeline.schema.json"
    assert json.loads((weir.folder / generated).read_text()) == json.loads(text_of(generated))


def test_production(weir, kafka, new_topic):
    """The service's flags are run too, as its unit passes them."""
    with following(weir, "docs/production.md", kafka=kafka) as reader:
        new_topic(name=reader.own("topic", "shop.orders")).produce(ORDERS)
        reader.copy(CONTRACT, "orders.yaml")
        reader.run_to("weir maintain")
        reader.type("source ./orders.env && weir run orders.yaml $WEIR_FLAGS --until-end")
    assert table(weir, "shop", "order_lines").count() == ORDER_LINES


def test_guarantees(weir, kafka, new_topic):
    (weir.folder / "archive").mkdir()
    archived = "".join(f"{order}\n" for order in ORDERS[:2]).encode()
    (weir.folder / "archive/march.jsonl.gz").write_bytes(gzip.compress(archived))
    with following(weir, "docs/guarantees.md", kafka=kafka) as reader:
        new_topic(name=reader.own("topic", "shop.orders")).produce(ORDERS[2:])
        reader.copy(CONTRACT, "contract.yaml")
    assert table(weir, "shop", "order_lines").count() == ORDER_LINES


def test_evolution(weir, local_table):
    def document(fields, **settings):
        made = contract(fields | {"created_at": "timestamptz"}, local_table, settings=settings)
        made["exposes"][0]["contract"]["schema"][0]["tags"] = ["primary-key"]
        return made

    before = document({"id": "int!", "customer": {"name": "string"}})
    weir("run", before, "--input", write_jsonl(weir.folder / "in.jsonl", [{"id": 1}]))
    fields = {"id": "long!", "customer": {"name": "string", "country": "string"}}
    after = document(fields, iceberg={"partition_by": ["day(created_at)"]})
    with following(weir, "docs/evolution.md") as reader:
        reader.write("contract.yaml", yaml.safe_dump(after))


def test_upkeep(weir):
    with following(weir, "docs/upkeep.md") as reader:
        reader.copy(CONTRACT, "contract.yaml")
        for order in ORDERS[:3]:
            weir("run", "contract.yaml", "--input", "-", stdin=order)
    assert len(list(table(weir, "shop", "order_lines").load().scan().plan_files())) == 1


def test_monitoring(weir, kafka, new_topic):
    with following(weir, "docs/monitoring.md", kafka=kafka) as reader:
        topic = new_topic(name=reader.own("topic", "shop.orders"), partitions=2)
        topic.produce([ORDERS[1]] * 1200)
        topic.produce([ORDERS[1]] * 900, partition=1)
        reader.copy(CONTRACT, "contract.yaml")
        reader.type("weir run contract.yaml --until-end --threads 2 --commit-interval 1h")
        topic.produce([ORDERS[1]] * 40, partition=1)


def test_kafka_connect(weir, kafka, catalog, s3, new_topic):
    """PyIceberg leaves the table, and a consumer the group, as a stopped connector does."""
    records = [{"id": number, "note": "new"} for number in range(5)]
    with following(weir, "docs/kafka-connect.md", kafka=kafka, catalog=catalog, s3=s3) as reader:
        topic = new_topic(name=reader.own("topic", "orders"))
        orders = RestTable(catalog, reader.own("database", "sales"), "orders")
        topic.produce(records[:3])
        landed = pa.Table.from_pylist(records[:3])
        catalog.client().create_namespace(orders.database)
        catalog.client().create_table((orders.database, "orders"), landed.schema).append(landed)
        group = kafka.client_properties() | {"group.id": "connect-orders-sink"}
        with closing(Consumer(group)) as consumer:
            consumer.commit(offsets=[TopicPartition(topic.name, 0, 3)], asynchronous=False)

        running = reader.start("weir run")
        topic.produce(records[3:])
        running.until(lambda: orders.count() >= len(records))
        running.stop()
    assert_rows(orders.rows(), records)
