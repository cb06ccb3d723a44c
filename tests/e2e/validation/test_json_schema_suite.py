"""The validator against the official JSON-Schema-Test-Suite's required cases."""

import json
import subprocess
from collections import Counter
from functools import cache
from urllib.parse import urldefrag, urljoin

import pytest

from support.json_schemas import VERSIONS, fluid_schema, official_file
from support.program import BINARY
from testbed.packages import JSONSCHEMA

DRAFTS = ["2019-09", "2020-12"]
METASCHEMAS = [f"https://json-schema.org/draft/{draft}/schema" for draft in DRAFTS]
# Only a name for the suite's folder remotes/. Nothing is fetched.
REMOTES = "http://localhost:1234/"
HOLD_SCHEMAS = {"additionalProperties", "allOf", "anyOf", "else", "if", "items", "not", "oneOf"}
HOLD_SCHEMAS |= {"propertyNames", "then", "unevaluatedProperties"}


def subschemas(schema, base=""):
    """Each schema object within `schema`, with its base URI."""
    if not isinstance(schema, dict):
        return
    base = urljoin(base, schema.get("$id", ""))
    yield schema, base
    for keyword, value in schema.items():
        if keyword in {"$defs", "properties"}:
            inner = value.values()
        elif keyword in HOLD_SCHEMAS or keyword.endswith("Server"):
            inner = value if isinstance(value, list) else [value]
        else:
            continue
        for each in inner:
            yield from subschemas(each, base)


def keywords(schema):
    """A metaschema counts as a keyword where it is referred to, or is not the draft's own."""
    found = set()
    for each, _ in subschemas(schema):
        # ODCS keeps its definitions of servers where keywords belong.
        found |= {keyword for keyword in each if not keyword.endswith("Server")}
        found |= {each.get("$ref")} & set(METASCHEMAS)
        found |= {each.get("$schema")} - {None, *METASCHEMAS}
    return found


@cache
def embedded_keywords():
    odcs = json.loads(official_file("providers/odcs/odcs-schema-v3.1.0.json").read_bytes())
    return set().union(*map(keywords, [odcs, *map(fluid_schema, VERSIONS)]))


def bundled(schema):
    """With the documents that it refers to in `$defs`, since weir never fetches a schema."""
    while True:
        parts = list(subschemas(schema))
        named = {urldefrag(urljoin(base, s["$ref"])).url for s, base in parts if "$ref" in s}
        missing = {uri for uri in named - {base for _, base in parts} if uri.startswith(REMOTES)}
        if not missing:
            return schema
        uri = min(missing)
        file = JSONSCHEMA.folder() / "json/remotes" / uri.removeprefix(REMOTES)
        remote = {"$id": uri} | json.loads(file.read_bytes())
        if remote["$id"] != uri:
            remote = {"$id": uri, "allOf": [remote]}
        schema = schema | {"$defs": schema.get("$defs", {}) | {uri: remote}}


def judge(groups, folder):
    """The validator's line for each pair of a schema and its instances."""
    files = [folder / f"{number}.json" for number in range(len(groups))]
    for file, (schema, instances) in zip(files, groups, strict=True):
        texts = [json.dumps(instance) for instance in instances]
        file.write_text(json.dumps({"schema": json.dumps(schema), "instances": texts}))
    command = [BINARY.with_name("json_schema_cases"), *files]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


@pytest.mark.parametrize(("draft", "counts"), [("2019-09", (826, 401)), ("2020-12", (818, 439))])
def test_each_case_passes_or_has_a_keyword_that_is_refused(tmp_path, draft, counts):
    """`counts` are the passed and the refused cases, which docs/validation.md gives."""
    files = sorted((JSONSCHEMA.folder() / f"json/tests/draft{draft}").glob("*.json"))
    groups = [group for file in files for group in json.loads(file.read_bytes())]
    cases = [(bundled(g["schema"]), [case["data"] for case in g["tests"]]) for g in groups]
    tally, exercised = Counter(), set()
    for group, (schema, _), line in zip(groups, cases, judge(cases, tmp_path), strict=True):
        foreign = keywords(schema) - embedded_keywords()
        if foreign:
            assert line.startswith("refused: "), group["description"]
            assert any(f"'{each}'" in line for each in foreign), group["description"]
        else:
            expected = "".join("+" if case["valid"] else "-" for case in group["tests"])
            assert line == expected, group["description"]
            exercised |= keywords(schema)
        tally["refused" if foreign else "passed"] += len(group["tests"])
    assert (tally["passed"], tally["refused"]) == counts
    # The suite has no case for these, which are only annotations.
    assert embedded_keywords() - exercised <= {"deprecated", "errorMessage", "examples", "title"}


def test_keywords_that_the_suite_lacks_are_refused_too(tmp_path):
    others = ["$vocabulary", "definitions", "dependencies", "readOnly", "x-own", "Required"]
    lines = judge([({"items": {keyword: {}}}, []) for keyword in others], tmp_path)
    assert lines == [
        f"refused: a JSON Schema with the keyword '{each}' is not supported" for each in others
    ]
