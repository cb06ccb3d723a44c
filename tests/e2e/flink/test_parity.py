"""weir and Flink land the same rows from the same topic."""

import re

import pytest
from parity import Engines
from parity_cases import ALL, WIDE
from parity_notation import METADATA

from support import assert_rows, columns, scale


@pytest.mark.parametrize("case", scale(WIDE, ALL), ids=lambda case: case.name)
def test_both_engines_land_the_same_rows(weir, flink, registry, new_topic, rest_table, java, case):
    engines = Engines(weir, flink, registry, new_topic(partitions=2), rest_table)
    engines.produce(case)

    engines.run_natively(case)
    engines.run_on_flink(case)

    # PyIceberg cannot read the equality deletes that Flink writes.
    read = java.rows if case.primary_key else lambda table: table.rows()
    expected = read(engines.native_table)
    assert len(expected) == (case.rows or len(case.records))
    assert_rows(read(engines.flink_table), expected)


def kinds(column):
    yield re.sub(r"\(.*", "", column["type"])
    inner = [column[part] for part in ("element", "value") if part in column]
    for child in [*column.get("fields", []), *inner]:
        yield from kinds(child)


def source_kinds(cases):
    return {kind for case in cases for column in columns(case.fields) for kind in kinds(column)}


def mapping_forms(case):
    if case.explode:
        yield "explode"
    if not case.mapped:
        yield "same path"
    for name, how in case.mapped.items():
        path = how if isinstance(how, str) else how[0]
        forms = {
            "cast": path != how,
            "built struct": "." in name,
            "struct field": "." in path,
            "map entry": "[" in path,
            "bare alias": path == "item",
            "alias field": path.startswith("item."),
        }
        yield from (form for form, is_used in forms.items() if is_used)


def test_the_contracts_cover_every_type_mapping_key_and_metadata_column():
    scalars = {"boolean", "tinyint", "smallint", "int", "long", "float", "double", "decimal"}
    scalars |= {"string", "binary", "uuid", "json", "date", "time", "timestamp", "timestamptz"}
    nested = {"struct", "array", "map"}
    casts = [(case, how) for case in ALL for how in case.mapped.values() if isinstance(how, tuple)]
    cast_from = {case.fields.get(path, "").split("(")[0] for case, (path, _) in casts}

    assert len({case.name for case in ALL}) == len(ALL) >= 30
    assert source_kinds(case for case in ALL if not case.avro) >= scalars | nested
    assert source_kinds(case for case in ALL if case.avro) >= scalars - {"json"} | nested
    assert cast_from >= scalars - {"tinyint", "smallint"}
    assert {target.split("(")[0] for _, (_, target) in casts} >= scalars - {"uuid"}
    assert {form for case in ALL for form in mapping_forms(case)} == {
        *("same path", "struct field", "map entry", "cast", "built struct"),
        *("explode", "bare alias", "alias field"),
    }
    assert {case.key["format"] for case in ALL if case.key} == {"raw", "json", "avro-confluent"}
    assert len(set(METADATA.values())) == 7
    assert {bool(case.avro) for case in ALL if case.metadata == METADATA} == {False, True}
    assert {bool(case.avro) for case in ALL if case.primary_key} == {False, True}
