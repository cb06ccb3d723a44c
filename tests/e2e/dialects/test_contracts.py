"""Reading contracts: what is reported and where, and the file's forms."""

import json

import pyarrow.parquet
import pytest
import yaml

from support import FIXTURES, assert_rows, contract, scale, write_jsonl
from support.json_schemas import mutated, validate_all

SPEC = (FIXTURES / "contracts/order_items.yaml").read_text()


def place(text, marker, file="c.yaml"):
    """Where `marker` begins in `text`, as weir names a place."""
    lines = text[: text.index(marker)].split("\n")
    return f"{file}:{len(lines)}:{len(lines[-1]) + 1}"


def test_every_error_comes_at_once_with_its_place(weir, tmp_path):
    text = (
        SPEC.replace("kind: DataProduct", "kind: DataProdcut")
        .replace("engine: flink", "enigne: flink")
        .replace("from: customer.id", "from: customer.di")
        .replace("      flink:\n", "      weir: { thread: 2, bad_data: dorp }\n      flink:\n")
        .replace("catalog: rest", "catalog: hive")
    )
    (tmp_path / "c.yaml").write_text(text)
    errors = weir.json("validate", "c.yaml", expect=1).errors
    markers = ["DataProdcut", "enigne", "customer.di", "thread:", "dorp", "hive"]
    assert [error["location"] for error in errors] == [place(text, each) for each in markers]
    meant = ["DataProduct", "engine", "id", "threads", "drop", "rest"]
    for error, name in zip(errors, meant, strict=True):
        assert name in error["hint"]


def test_a_wrong_column_is_not_also_a_wrong_mapping(weir, tmp_path):
    text = SPEC.replace("{ name: id, type: string }", "{ name: id, type: strnig }").replace(
        "type: long", "type: 'decimal(40,0)'"
    )
    (tmp_path / "c.yaml").write_text(text)
    errors = weir.json("validate", "c.yaml", expect=1).errors
    assert [(error["code"], error["location"]) for error in errors] == [
        ("schema-violation", place(text, "strnig")),
        ("bad-type", place(text, "'decimal(40")),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_error_quotes_its_line_in_any_encoding(weir, tmp_path, encoding):
    text = SPEC.replace("format: json", "format: jsön")
    (tmp_path / "c.yaml").write_text(text, encoding=encoding, newline="\r\n")
    stderr = weir("validate", "c.yaml", expect=1).stderr
    assert place(text, "jsön") in stderr
    assert "|       format: jsön\n      |               ^\n" in stderr


@pytest.mark.parametrize("indent", ["\t", None])
def test_a_json_contract_means_the_same(weir, tmp_path, indent):
    text = json.dumps(yaml.safe_load(SPEC), indent=indent)
    (tmp_path / "c.json").write_text(text)
    (tmp_path / "c.yaml").write_text(SPEC)
    assert (
        weir.json("plan", "c.json", "--warehouse", "w").data
        == weir.json("plan", "c.yaml", "--warehouse", "w").data
    )
    text = text.replace('"item.sku"', '"item.skus"')
    (tmp_path / "c.json").write_text(text)
    [error] = weir.json("validate", "c.json", expect=1).errors
    assert error["location"] == place(text, '"item.skus"', "c.json")


def test_an_error_in_a_set_value_names_the_flag(weir, tmp_path):
    (tmp_path / "c.yaml").write_text(SPEC)
    path = "build.properties.mapping.columns[0].from"
    [error] = weir.json("validate", "c.yaml", "--set", f"{path}=nowhere", expect=1).errors
    assert error["location"] == f"--set {path}"
    assert weir.json("validate", "c.yaml", "--set", "a[=1", expect=2).error_codes == ["bad-set"]


def test_a_contract_with_no_build_lands_beside_its_file(weir, tmp_path, parquet_folder):
    bare = contract({"id": "long!", "tags": ["string"]}, parquet_folder)
    del bare["build"]
    bare["exposes"][0]["binding"]["location"]["path"] = "./${NAME}.parquet"
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/c.json").write_text(json.dumps(bare))
    records = [{"id": 1, "tags": ["a"]}, {"id": 2, "tags": None}]
    write_jsonl(tmp_path / "in.jsonl", records)

    assert [each["code"] for each in weir.json("validate", "sub/c.json").warnings] == [
        "unset-variable"
    ]
    assert "--input" in weir("run", "sub/c.json", env={"NAME": "out"}, expect=1).stderr
    weir("run", "sub/c.json", "--input", "in.jsonl", env={"NAME": "out"})
    assert_rows(pyarrow.parquet.read_table(tmp_path / "sub/out.parquet").to_pylist(), records)


def test_a_damaged_stream_contract_is_refused_or_has_its_pipeline(weir, rng):
    original = yaml.safe_load(SPEC)
    documents = [mutated(original, rng) for _ in range(scale(400, 5000))]
    verdicts = validate_all(weir, documents)
    valid = [f"{number}.json" for number, errors in enumerate(verdicts) if not errors]
    assert weir("validate", *valid).stdout.count("valid, 1 pipeline") == len(valid)


def test_a_misspelt_type_does_not_hide_the_mapping_errors(weir):
    file = contract(
        {"id": "lng", "at": {"x": "int"}},
        output={"id": "long", "y": "strng"},
        mapping={"columns": [{"name": "y", "from": "at.z"}]},
    )
    codes = weir.json("validate", file, expect=1).error_codes
    assert sorted(codes) == ["schema-violation", "schema-violation", "unknown-source"]
