"""What the tests of evolution share: versions of one contract, and what a table looks like."""

from dataclasses import dataclass
from pathlib import Path

from support import Weir, assert_rows, columns, contract, write_jsonl
from testbed.tables import IcebergTable


def version(table, fields, key=(), *, topic=None, id="test.events", **settings):
    """A contract. `settings` are those under `iceberg`."""
    output = [
        each | {"tags": ["primary-key"]} if each["name"] in key else each
        for each in columns(fields)
    ]
    settings = settings and {"iceberg": settings}
    return contract(fields, table, topic=topic, output=output, settings=settings, id=id)


@dataclass
class Lander:
    """Runs versions of a contract on one growing file, so each must resume where the last ended."""

    weir: Weir
    table: IcebergTable
    path: Path

    def __call__(self, fields, records, *key, expect=0, **settings):
        write_jsonl(self.path, records, append=True)
        document = version(self.table, fields, key, **settings)
        return self.weir.json("run", document, "--input", self.path, expect=expect)

    def plan(self, fields, *key, **settings):
        document = version(self.table, fields, key, **settings)
        return self.weir.json("plan", document).data["pipelines"][0]

    def refusals(self, fields, *key, **settings):
        """Those of a run, which `plan` must share. Neither may touch the table."""
        before = self.table.load().metadata_location
        (error,) = self(fields, [], *key, expect=1, **settings).errors
        document = version(self.table, fields, key, **settings)
        (planned,) = self.weir.json("plan", document, expect=1).errors
        assert (error["code"], error["message"]) == ("table-mismatch", planned["message"])
        assert self.table.load().metadata_location == before
        return error["message"].split("the output: ")[1].split("; ")


def assert_both_read(table, java, expected):
    assert_rows(table.rows(), expected)
    assert_rows(java.rows(table), expected)


def partition_fields(table):
    """Those of the default spec."""
    return [(each.field_id, each.name, str(each.transform)) for each in table.load().spec().fields]


def identifiers(table):
    return table.load().schema().identifier_field_names()
