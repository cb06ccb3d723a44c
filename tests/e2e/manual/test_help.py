"""The example in each command's --help. That of `apply` is in flink/test_manual.py."""

import csv

from manual.help import commands, example_of
from manual.reader import Reader
from support.program import REPOSITORY
from testbed.tables import LocalTable

ORDERS = REPOSITORY / "examples/orders/orders.jsonl"
ON_FLINK = {"generate flink", "apply"}


def test_each_example_runs_on_what_init_wrote(weir, kafka, new_topic):
    examples = [example_of(weir, name) for name in commands(weir) if name not in ON_FLINK]
    reader = Reader(weir, examples, kafka=kafka)
    topic = new_topic(name=reader.own("topic", "orders"))
    orders = ORDERS.read_text().splitlines()
    topic.produce(orders)
    for name in ("orders.jsonl", "sample.jsonl"):
        reader.copy(ORDERS, name)
    reader.run_to("weir validate")
    reader.type(
        "mkdir contracts released && tee {contracts,released}/contract.yaml < contract.yaml"
    )

    reader.run_to("weir replay")
    reader.type("echo '{}' | weir run contract.yaml --input - --dead-letter ./dead")
    reader.type("sed -i 's/, required: true//; /^ *required: true/d' contract.yaml released/*")
    reader.finish()

    assert LocalTable(weir.folder / "warehouse", "default", topic.name).count() == len(orders) + 1
    with (weir.folder / "orders.csv").open() as shown:
        assert len(list(csv.DictReader(shown))) == len(orders)
