"""What is said, offline, of the rows that Flink cannot land as weir does."""

from dataclasses import replace

import pytest
from parity import Case, document, key
from parity_cases import ORDERS

from support import Map
from support.flink import for_flink

REGISTRY = {"url": "http://127.0.0.1:1"}


def validate(weir, case, **options):
    made = for_flink(document(case, None, None, REGISTRY))
    address = {"catalog": "rest", "uri": "http://127.0.0.1:1", "warehouse": "s3://lake/"}
    made["exposes"][0]["binding"]["location"] |= address
    return weir.json("validate", made, "--engine", "flink", **options)


def fields(columns, **more):
    return Case("", columns, [], **more)


def avro(columns, **more):
    return fields(columns, avro=True, **more)


def test_an_ordinary_contract_gets_no_warning(weir):
    assert validate(weir, ORDERS).warnings == []


def test_a_field_that_no_output_reads_gets_no_warning(weir):
    case = fields({"id": "int", "any": "json", "ids": ["uuid"], "clock": "time"})

    assert validate(weir, replace(case, output={"id": "int"})).warnings == []


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (fields({"a": "json", "b": {"c": "json"}}), "is a string: (a, b.c)"),
        (fields({"a": "time", "b": "time(3)"}), "to milliseconds: (a)"),
        (fields({"a": Map("timestamptz"), "b": "timestamptz"}), "or a space: (a)"),
        (avro({"a": "timestamptz", "b": "decimal(4,2)", "c": "date"}), "if they differ: (a, b)"),
        (
            avro({"a": "int"}, key=key("avro-confluent", {"b": "int"}), output={"key_b": "int"}),
            "drops a record that has no key",
        ),
        (
            fields({"a": "int!"}, primary_key=("a",), settings={"envelope": "debezium"}),
            "Debezium event",
        ),
        (
            fields({"a": "int!"}, primary_key=("a",), key=key("json", {"a": "int"})),
            "tombstones will delete nothing on Flink",
        ),
    ],
)
def test_each_kind_of_difference_gets_one_warning(weir, case, words):
    warnings = validate(weir, case).warnings
    [warning] = (each for each in warnings if "equality deletes" not in each["message"])

    assert words in warning["message"]
    assert warning["hint"]


@pytest.mark.parametrize(
    ("case", "words"),
    [
        (fields({"a": [{"b": "uuid"}], "c": "uuid"}), "write a uuid: (a.b, c)"),
        (
            avro({"a": "int"}, key=key("avro-confluent", {"a": "int"}), output={"key_a": "int"}),
            "'a' from both",
        ),
        (avro({"a": ["timestamptz"]}), "read whole: (a)"),
        (fields({"a": ["timestamp"]}, settings={"timestamp_units": {"a": "millis"}}), "whole: (a)"),
        (fields({"a": "int"}, settings={"source_names": {"a": "x\ny"}}), "source_names"),
        (avro({"a": "int"}, settings={"source_names": {"a": "x-y"}}), "'x-y'"),
        (avro({"a": "int"}, settings={"registry": REGISTRY | {"token": "hidden"}}), "token"),
    ],
)
def test_what_flink_cannot_land_is_refused(weir, case, words):
    [error] = validate(weir, case, expect=None).errors

    assert error["code"] == "not-supported"
    assert words in error["message"]
