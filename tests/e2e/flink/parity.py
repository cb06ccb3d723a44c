"""One topic, landed by both engines."""

from dataclasses import dataclass, field, replace
from typing import Any

from support import columns, contract
from support.avro import datum, framed
from support.flink import for_flink


@dataclass
class Message:
    value: Any
    key: Any = None
    headers: Any = None
    partition: int = 0


@dataclass
class Case:
    """A contract and its records. `avro` and `key_avro` are the writer's schemas."""

    name: str
    fields: dict
    records: list
    # How many rows they give, if not one each.
    rows: int | None = None
    output: dict | None = None
    # For each output, its path, or its path and a cast.
    mapped: dict = field(default_factory=dict)
    explode: str | None = None
    key: dict | None = None
    metadata: dict | None = None
    settings: dict = field(default_factory=dict)
    primary_key: tuple = ()
    avro: Any = None
    key_avro: Any = None
    event_time: dict | None = None
    # Flink runs it in the place of the mapping, which says the same.
    sql: str | None = None

    def mapping(self):
        lines = [
            {"name": name, "from": how}
            if isinstance(how, str)
            else {"name": name, "from": how[0], "cast": how[1]}
            for name, how in self.mapped.items()
        ]
        explode = {"explode": {"path": self.explode, "as": "item"}} if self.explode else {}
        return explode | ({"columns": lines} if lines else {})


def key(form, fields, prefix="key_"):
    return {"format": form, "schema": columns(fields)} | ({"prefix": prefix} if prefix else {})


class Engines:
    def __init__(self, weir, flink, registry, topic, table):
        self._weir, self._flink, self._registry, self._topic = weir, flink, registry, topic
        self.native_table = replace(table, table="native")
        self.flink_table = replace(table, table="flink")

    def produce(self, case):
        for record in case.records:
            message = record if isinstance(record, Message) else Message(record)
            self._topic.produce(
                [self._encoded("value", case.avro, message.value)],
                partition=message.partition,
                key=self._encoded("key", case.key_avro, message.key),
                headers=message.headers,
            )

    def run_natively(self, case, **options):
        document = self.document(case, self.native_table)
        return self._weir.json("run", document, "--until-end", **options)

    def run_on_flink(self, case, **options):
        source = {"startupMode": "earliest-offset", "eventTime": case.event_time}
        document = for_flink(self.document(case, self.flink_table), source=source)
        if case.sql:
            document["build"]["properties"].pop("mapping", None)
            document["build"]["properties"]["sql"] = case.sql
        engine = ["--engine", "flink", "--gateway", self._flink.gateway_url]
        return self._weir.json("run", document, *engine, "--until-end", **options)

    def document(self, case, table):
        return document(case, table, self._topic, self._registry.settings())

    def _encoded(self, part, schema, value):
        if schema is None or value is None:
            return value
        schema_id = self._registry.register(f"{self._topic.name}-{part}", schema)
        return framed(schema_id, datum(schema, value))


def document(case, table, topic, registry):
    output = [
        column | {"tags": ["primary-key"]} if column["name"] in case.primary_key else column
        for column in columns(case.output or case.fields)
    ]
    made = contract(
        case.fields,
        table,
        topic=topic,
        output=output,
        mapping=case.mapping(),
        key=case.key,
        metadata=case.metadata,
        settings=({"registry": registry} if case.avro or case.key_avro else {}) | case.settings,
    )
    if case.avro:
        made["build"]["properties"]["stream"]["format"] = "avro-confluent"
    return made
