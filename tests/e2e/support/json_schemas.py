"""The schemas that weir embeds, and seeded contracts that are valid or nearly so."""

import copy
import json
import re
import runpy
from collections import defaultdict
from functools import cache

import jsonschema

from support.program import REPOSITORY
from testbed.packages import DATA_PRODUCT_FORGE

VERSIONS = [f"0.7.{minor}" for minor in range(1, 8)]
_STRINGS = ["orders", "a.b", "1.2.3", "^1.2.0", "alias/key", "dbt-trino", "PT5M", "10:30", "99.5%"]
_STRINGS += ["https://example.com/a", "user:a@example.com", "TOKEN", "5m", "m['k']", "env://KEY"]
_ODD_VALUES = [None, True, 0, -1, 2.0, 2.5, 10**6, "", "No such!", "int", "gcp", [], ["a", "a"]]
_ODD_VALUES += [[{}], {}, {"name": 1}, "timestamp (3)", "projects/p", "struct", "1", "a\n", ".."]
_ODD_VALUES += ["continuous", "embedded-logic", "oauth2", "DOUBLE  precision", "a[0]", [1, 1.0]]
_NEW_KEYS = ["cron", "description", "tags", "type", "fields", "required", "a/b~c", "", "é", "sql"]
_NEW_KEYS += ["stream", "mapping", "element", "pattern", "tokenEnv", "properties"]


def official_file(path):
    return DATA_PRODUCT_FORGE.folder() / "fluid_build" / path


@cache
def fluid_schema(version):
    if version != "0.7.7":
        return json.loads(official_file(f"schemas/fluid-schema-{version}.json").read_bytes())
    merge_patch = runpy.run_path(REPOSITORY / "cmake/embed_schemas.py")["merge_patch"]
    overlay = REPOSITORY / "src/weir/dialect/fluid/overlay-0.7.7.json"
    return merge_patch(fluid_schema("0.7.6"), json.loads(overlay.read_bytes()))


@cache
def oracle(version):
    return jsonschema.Draft202012Validator(fluid_schema(version))


def random_contract(version, rng):
    """A valid contract with any of the schema's parts. A part that comes out wrong is dropped."""
    root = fluid_schema(version)
    while True:
        document = _example(root, root, rng, depth=0) | {"fluidVersion": version}
        while error := next(oracle(version).iter_errors(document), None):
            if not error.absolute_path:
                break
            *way, last = error.absolute_path
            container = document
            for step in way:
                container = container[step]
            del container[last]
        else:
            return document


def _resolved(schema, root):
    while "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[step]
        schema = target
    return schema


def _example(schema, root, rng, depth):
    schema = _resolved(schema, root)
    if branches := schema.get("anyOf") or schema.get("oneOf"):
        schema = schema | _resolved(rng.choice(branches), root)
    if "const" in schema or "enum" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    kind = schema.get("type", "object" if "properties" in schema else "string")
    match rng.choice(kind) if isinstance(kind, list) else kind:
        case "object":
            return _example_object(schema, root, rng, depth)
        case "array":
            return [_example(schema.get("items", {}), root, rng, depth)]
        case "integer" | "number":
            return schema.get(rng.choice(["minimum", "maximum"]), 1)
        case "boolean":
            return rng.random() < 0.5
    texts = [each for each in [*_STRINGS, *schema.get("examples", [])] if isinstance(each, str)]
    return rng.choice([each for each in texts if re.search(schema.get("pattern", ""), each)] or [0])


def _example_object(schema, root, rng, depth):
    members = schema.get("properties", {})
    names = rng.sample(list(members), min(len(members), max(0, 4 - depth // 2)))
    if "pattern" in members:
        names.append("properties")
    names += [*schema.get("required", []), *({"pattern", "build"} & set(members))]
    example = {
        name: _example(members.get(name, {}), root, rng, depth + 1) for name in sorted(set(names))
    }
    if isinstance(others := schema.get("additionalProperties"), dict):
        example["other"] = _example(others, root, rng, depth + 1)
    for rule in schema.get("allOf", []):
        if "if" in rule and oracle("0.7.6").evolve(schema=rule["if"]).is_valid(example):
            example |= _example_object(rule["then"], root, rng, depth)
    return example


def _slots(node):
    """Every (container, key) in a document."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _slots(node[key])


def mutated(document, rng):
    """A copy with a few random changes, and the same version."""
    document = copy.deepcopy(document)
    version = document.pop("fluidVersion")
    for _ in range(rng.randint(1, 3)):
        slots = list(_slots(document))
        container, key = rng.choice(slots)
        other, other_key = rng.choice(slots)
        value = copy.deepcopy(rng.choice([*_ODD_VALUES, *[other[other_key]] * 8]))
        match rng.choice(["replace", "replace", "remove", "add"]):
            case "replace":
                container[key] = value
            case "remove":
                del container[key]
            case "add" if isinstance(container, dict):
                container[rng.choice(_NEW_KEYS)] = value
            case "add":
                container.append(rng.choice([value, copy.deepcopy(container[key])]))
    return {"fluidVersion": version} | document


def validate_all(weir, documents, *flags):
    """weir's errors for each document, which becomes the file `N.json`."""
    names = [f"{number}.json" for number in range(len(documents))]
    for name, document in zip(names, documents, strict=True):
        (weir.folder / name).write_text(json.dumps(document, indent=1))
    outcome = weir.json("validate", *flags, *names, expect=None)
    errors = defaultdict(list)
    for error in outcome.errors:
        errors[error["location"].split(":")[0]].append(error)
    assert [each["valid"] for each in outcome.data["files"]] == [not errors[n] for n in names]
    assert outcome.code == (1 if outcome.errors else 0)
    return [errors[name] for name in names]
