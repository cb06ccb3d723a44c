"""`weir validate --schema-only`: the schema's verdict, and how it is put to people."""

import json
import re

import pytest
import yaml

from support import FIXTURES, contract, pipeline, scale
from support.json_schemas import (
    VERSIONS,
    mutated,
    official_file,
    oracle,
    random_contract,
    validate_all,
)

SHIPMENTS = yaml.safe_load((FIXTURES / "contracts/shipments_0.7.6.yaml").read_text())
STREAM = contract(
    {"id": "long!", "lines": [{"sku": "string"}]},
    output={"id": "long!", "sku": "string"},
    mapping={
        "explode": {"path": "lines", "as": "line"},
        "columns": [{"name": "sku", "from": "line.sku", "cast": "string"}],
    },
)


def in_corpus_terms(error):
    """An error of jsonschema as (pointer, keyword, detail)."""
    steps = (str(step).replace("~", "~0").replace("/", "~1") for step in error.absolute_path)
    detail = None
    if error.validator in {"required", "dependentRequired"}:
        detail = re.match(r"'(.*?)' is a", error.message)[1]
    elif error.validator == "additionalProperties":
        detail = ", ".join(sorted(set(error.instance) - set(error.schema.get("properties", {}))))
    return "".join("/" + step for step in steps), error.validator, detail or None


def violations(errors):
    return {(error["pointer"], error["keyword"], error.get("detail")) for error in errors}


def errors_of(weir, document, *assignments):
    flags = [each for assignment in assignments for each in ("--set", assignment)]
    return weir.json("validate", "--schema-only", document, *flags, expect=1).errors


@pytest.mark.parametrize("version", VERSIONS)
def test_errors_are_those_of_jsonschema(weir, rng, version):
    """The seven versions come to over 5,000 mutations."""
    templates = sorted(official_file("templates").glob("*/contract.fluid.yaml"))
    written = [SHIPMENTS, STREAM, *(yaml.safe_load(each.read_text()) for each in templates[::3])]
    written = [each | {"fluidVersion": version} for each in written]
    valid = [each for each in written if oracle(version).is_valid(each)]
    valid += [random_contract(version, rng) for _ in range(scale(40, 200))]
    mutations = [mutated(rng.choice(valid), rng) for _ in range(scale(715, 3000))]

    documents = [*written, *valid, *mutations]
    verdicts = validate_all(weir, documents, "--schema-only")
    for document, errors in zip(documents, verdicts, strict=True):
        expected = set(map(in_corpus_terms, oracle(version).iter_errors(document)))
        assert violations(errors) == expected, json.dumps(document)
    assert 0 < sum(map(bool, verdicts[-len(mutations) :])) < len(mutations)


def test_a_contract_that_weir_cannot_run_is_valid(weir):
    assert weir.json("validate", SHIPMENTS, expect=1).error_codes == ["not-supported"]
    outcome = weir("validate", "--schema-only", SHIPMENTS)
    assert (outcome.stdout, outcome.stderr) == ("weir-2.yaml: valid by the schema\n", "")


@pytest.mark.parametrize(
    ("assignment", "expected"),
    [
        ("stream.topic=..", ("/stream/topic", "pattern", None)),
        ("stream.kind=pulsar", ("/stream/kind", "const", None)),
        ("stream.schema=[]", ("/stream/schema", "minItems", None)),
        ("stream.key={format: raw}", ("/stream/key", "required", "schema")),
        (
            "stream.schema[1].element.name=x",
            ("/stream/schema/1/element", "additionalProperties", "name"),
        ),
        ("mapping.columns[0].from=lines[0]", ("/mapping/columns/0/from", "pattern", None)),
        ("mapping.columns[0].cast=words", ("/mapping/columns/0/cast", "anyOf", None)),
        ("parameters={}", ("", "required", "sql")),
    ],
)
def test_the_rules_that_0_7_7_adds(weir, assignment, expected):
    pointer, *rest = expected
    errors = errors_of(weir, STREAM, f"build.properties.{assignment}")
    assert violations(errors) == {(f"/build/properties{pointer}", *rest)}


def test_people_hear_of_a_wrong_type_once_and_scripts_of_each_keyword(weir):
    wrong = SHIPMENTS | {"kind": 5}
    assert {error["keyword"] for error in errors_of(weir, wrong)} == {"type", "enum"}
    assert weir("validate", "--schema-only", wrong, expect=1).stderr.count("error[") == 1


@pytest.mark.parametrize(
    ("assignment", "keyword", "message", "hint"),
    [
        ("builds[0].engine=flnik", "anyOf", "'engine' cannot be 'flnik'", "did you mean 'flink'?"),
        ("builds[0].engine=dbt-Trino", "anyOf", "'engine' cannot be 'dbt-Trino'", "match ^dbt-"),
        ("exposes[0].binding.encryption.kms=alias/a b", "anyOf", "'alias/a b'", "match ^alias/"),
        ("exposes[0].contract={}", "anyOf", "'contract' needs 'schema' or 'openapiRef'", ""),
        ("exposes[0].contract.schema[0].type=strng", "anyOf", "'strng' is not a type", "'string'"),
        (
            "builds[0].execution.trigger={type: dataset, datasets: [{productId: a.b}]}",
            "oneOf",
            "an item of 'datasets' needs 'exposeId'",
            "",
        ),
    ],
)
def test_alternatives_are_explained_by_the_closest(weir, assignment, keyword, message, hint):
    [error] = errors_of(weir, SHIPMENTS, assignment)
    assert error["keyword"] == keyword
    assert message in error["message"] and hint in error.get("hint", "")


def test_a_value_of_no_branchs_type_is_told_them_all(weir):
    [error] = errors_of(weir, SHIPMENTS | {"description": ["a"]})
    assert error["message"] == "'description' must be a string or an object, but is a list"


def test_an_error_within_a_branch_is_shown_where_it_is(weir, tmp_path):
    document = json.loads(json.dumps(SHIPMENTS))
    document["exposes"][0]["binding"]["principals"]["readers"].append("somebody")
    lines = yaml.safe_dump(document).splitlines()
    (tmp_path / "c.yaml").write_text("\n".join(lines))
    [error] = errors_of(weir, "c.yaml")
    assert (error["pointer"], error["keyword"]) == (
        "/exposes/0/binding/principals/readers",
        "anyOf",
    )
    assert "somebody" in lines[int(error["location"].split(":")[1]) - 1]


@pytest.mark.parametrize("flags", [[], ["--schema-only"]])
@pytest.mark.parametrize("version", VERSIONS[:-1])
def test_a_feature_of_0_7_7_says_so_under_an_older_version(weir, version, flags):
    nested = contract({"at": {"x": "int"}}, mapping=STREAM["build"]["properties"]["mapping"]) | {
        "fluidVersion": version,
        "nmae": "x",
    }
    errors = weir.json("validate", nested, *flags, expect=1).errors
    hints = {error["message"]: error.get("hint") for error in errors}
    for key in ["stream", "mapping", "fields"]:
        message = f"'{key}' needs FLUID 0.7.7, but the contract declares {version}"
        assert hints[message] == 'set fluidVersion: "0.7.7"'
    assert (
        f"in FLUID {version}, 'properties' needs 'sql'; as written, it needs FLUID 0.7.7" in hints
    )
    assert hints["unknown key 'nmae' in the document"] == "did you mean 'name'?"


def test_the_first_version_with_a_feature_is_named(weir):
    errors = errors_of(weir, SHIPMENTS, "fluidVersion=0.7.3")
    [error] = [each for each in errors if each["pointer"].endswith("/trigger/type")]
    assert error["hint"] == 'set fluidVersion: "0.7.6"'


def test_an_unknown_or_missing_version_is_judged_by_the_newest_schema(weir, tmp_path):
    [error] = errors_of(weir, SHIPMENTS, "fluidVersion=0.8.0")
    assert violations([error]) == {("/fluidVersion", "enum", None)}
    assert error["hint"] == "weir reads 0.7.1 to 0.7.7"
    assert ("", "required", "fluidVersion") in violations(errors_of(weir, {"name": "x"}))
    (tmp_path / "list.yaml").write_text("[]")
    assert violations(errors_of(weir, "list.yaml")) == {("", "type", None)}


def test_a_build_with_no_pattern_is_told_so(weir):
    document = SHIPMENTS | {"builds": [{"properties": {"sql": "SELECT 1"}}]}
    assert all("give the build a 'pattern'" in each["hint"] for each in errors_of(weir, document))


def test_a_placeholder_is_judged_as_written(weir):
    weir("validate", "--schema-only", SHIPMENTS | {"name": "{{ env.UNSET }}"})
    document = SHIPMENTS | {"kind": "{{ env.KIND }}"}
    outcome = weir("validate", "--schema-only", document, env={"KIND": "DataProduct"}, expect=1)
    assert "no placeholder here" in outcome.stderr


def test_other_dialects_and_their_flags_are_refused(weir, tmp_path):
    (tmp_path / "job.conf").write_text("source { FakeSource {} }\nsink { Console {} }\n")
    for file, name in [("job.conf", "SeaTunnel job"), (pipeline({"a": "int"}, "in"), "pipeline")]:
        [error] = errors_of(weir, file)
        assert error["code"] == "not-a-contract" and name in error["message"]
    for flag in [["--build", "gather"], ["-i", "a=b"]]:
        assert flag[0] in weir("validate", "--schema-only", SHIPMENTS, *flag, expect=2).stderr


@pytest.fixture
def product(tmp_path):
    """A folder whose contract includes its expose from parts/, which includes its columns."""
    (tmp_path / "product/parts").mkdir(parents=True)
    expose = SHIPMENTS["exposes"][0] | {"contract": {"schema": {"$ref": "all.json#/columns"}}}
    files = {
        "c.yaml": SHIPMENTS | {"exposes": [{"$ref": "./parts/expose.yaml"}]},
        "parts/expose.yaml": expose,
        "parts/all.json": {"columns": [{"name": "id", "type": "long"}]},
    }
    for name, document in files.items():
        (tmp_path / "product" / name).write_text(json.dumps(document, indent=1))
    return tmp_path / "product"


def test_includes_are_followed(weir, product):
    weir("validate", "--schema-only", "product/c.yaml")
    (product / "parts/all.json").write_text('{"columns": [\n{"name": "id", "type": "lng"}]}')
    [error] = errors_of(weir, "product/c.yaml")
    assert error["location"] == "product/parts/all.json:2:24"
    assert error["pointer"] == "/exposes/0/contract/schema/0/type"


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("none.yaml", "is no file"),
        ("all.json#/rows", "names nothing"),
        ("expose.yaml", "includes itself"),
        ("../../outside.yaml", "outside the contract's folder"),
        ("link.yaml", "outside the contract's folder"),
        ("file:///outside.yaml", "outside the contract's folder"),
    ],
)
def test_a_wrong_include_is_named(weir, product, target, reason):
    (product.parent / "outside.yaml").write_text("{}")
    (product / "parts/link.yaml").symlink_to(product.parent / "outside.yaml")
    (product / "parts/expose.yaml").write_text(f"$ref: {target}")
    [error] = errors_of(weir, "product/c.yaml")
    assert (error["code"], error["location"]) == ("bad-include", "product/parts/expose.yaml:1:7")
    assert reason in error["message"]
