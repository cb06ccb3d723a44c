"""schema/pipeline.schema.json, which must say of a pipeline file what weir does."""

import copy
import json
import re
import subprocess
import sys

import pytest
from jsonschema import Draft7Validator

from support.json_schemas import fluid_schema
from support.pipeline_schema import SCHEMA, SCHEMA_FILE, VALIDATOR, load_yaml
from support.program import REPOSITORY

# Nothing is near enough to be suggested in its place, so weir lists all its choices.
STRANGER = "zzzzzzzzzzzz"
VARIABLES = {"NUMBER": "2", "FLAG": "true", "MODE": "drop", "TIME": "5s", "TYPE": "Int64"}
PLAIN = """
weir: 1
name: events
source:
  file: { path: in.jsonl }
  schema: { format: json, fields: [{ name: id, type: int64 }] }
sink: { console: {} }
"""
KAFKA = "{ bootstrap_servers: '127.0.0.1:9', topic: events"
FLUSS = "{ bootstrap_servers: '127.0.0.1:9', database: db, table: events"
LAKE = "{ catalog: hadoop, warehouse: lake, database: db, table: events"
SCHEMA_OBJECT = "schema: { format: json, fields: [{ name: id, type: int64 }] }"


def at(value, path):
    for step in path:
        value = value[step]
    return value


def changed(*changes):
    """PLAIN with each `dotted.path=YAML`. No YAML removes the key."""
    document = load_yaml(PLAIN)
    for change in changes:
        path, text = change.split("=", 1)
        *way, last = path.split(".")
        if text:
            at(document, way)[last] = load_yaml(text)
        else:
            del at(document, way)[last]
    return document


def field(text):
    return f"source.schema.fields=[{text}]"


def typed(text):
    return field(f"{{ field_name: a, field_type: {{ type: {text} }} }}")


def formats(kind, options):
    """In both spellings, written to files."""
    return [
        changed(f"sink={{ file: {{ path: out }}, schema: {{ format: {text} }} }}")
        for text in (f"{{ {kind}: {{ {options} }} }}", f"{{ type: {kind}, {options} }}")
    ]


# Between them they have each object of the schema, and each key that has choices.
SAMPLES = [
    changed(
        "bad_data=drop",
        "source.envelope=none",
        "source.timestamp_units={ id: millis }",
        "source.source_names={ id: { literal: x } }",
        "source.schema.bad_data={ Drop: {} }",
        "source.schema.framing={ newline: {} }",
    ),
    changed("source.schema.bad_data={ Fail: {} }", "source.schema.framing={ method: newline }"),
    changed("source.schema.bad_data={ behavior: Fail }"),
    changed("source.schema.bad_data={ behavior: Drop }"),
    changed(
        "source.file=",
        f"source.kafka={KAFKA} }}",
        "source.registry={ url: 'http://127.0.0.1:9' }",
        "source.metadata=[{ name: at, from: offset }]",
        "source.key={ format: json, schema: [{ name: k, type: array, element: { type: int } }] }",
        "mapping={ explode: { path: k, as: e }, columns: [{ name: n, from: e, cast: long }] }",
        "sink={ kafka: { topic: copy, key: { format: json, columns: [id] } } }",
    ),
    changed(f"source={{ fluss: {FLUSS} }} }}", f"sink={{ fluss: {FLUSS} }} }}"),
    changed(f"sink={{ iceberg: {LAKE}, deletes: position, upkeep: {{ enabled: true }} }} }}"),
    *formats("json", "timestampFormat: rfc3339, decimalEncoding: bytes, compression: uncompressed"),
    *formats("avro", "compression: zstd"),
    *formats("protobuf", "lengthDelimited: true"),
    *formats("parquet", "compression: zstd"),
    *formats("csv", "header: true"),
    *(
        changed(f"source.schema={{ format: {text} }}", "sink={ file: { path: out } }")
        for kind in ("rawString", "rawBytes")
        for text in (kind, f"{{ {kind}: {{}} }}", f"{{ type: {kind} }}")
    ),
    changed(typed("{ struct: { fields: [{ name: b, type: time, unit: second }] } }")),
    changed(typed("{ map: { key: { primitive: Utf8 }, value: { time: { unit: second } } } }")),
    changed(typed("{ list: { decimal: { precision: 9, scale: 2 } } }")),
    changed(typed("{ timestamp: { unit: second, zone: UTC } }")),
    changed(field("{ name: a, type: struct, fields: [{ name: b, type: timestamp }] }")),
    changed(field("{ name: a, type: list, items: { type: decimal, precision: 9, scale: 2 } }")),
    changed(field("{ name: a, type: map, key: { type: string }, value: { type: bool } }")),
]
RIGHT = [
    ["weir='1'", "name=2026"],
    ["threads=${NUMBER}", "bad_data='{{ env.MODE }}'", "commit_interval=${TIME}"],
    ["threads='4'", "commit_interval=1.5 MIN", "memory_limit=1073741824"],
    ["memory_limit=1.5gib", "dead_letter=./dead"],
    ["sink.console=null", "sink.schema=null", "source.file.properties=null"],
    ["source.schema.format=JSON", "source.schema.inferred='${FLAG}'"],
    ["source.schema.format={ JSON: null }", "source.schema.primaryKeys=[id]"],
    ["source.schema.format={ json: { timestamp_format: unix_millis, schemaId: null } }"],
    ["source.schema.format={ Type: Json, INCLUDE_SCHEMA: 'False' }"],
    ["source.schema={ format: { raw_string: {} }, fields: [], badData: { drop: {} } }"],
    ["source.schema.bad_data=drop", "source.schema.framing=newline"],
    [field("{ fieldName: a, fieldType: { Type: { PRIMITIVE: unix_millis } }, nullable: null }")],
    [field("{ Name: a, TYPE: TIMESTAMP, Unit: SECOND, zone: utc, required: True }")],
    [field("{ name: 7, type: '${TYPE}' }")],
    [field("{ name: a, type: { list: { primitive: F64 } } }")],
    [field("{ name: a, type: DECIMAL128, precision: '${NUMBER}', scale: '0' }")],
    [typed("{ timestamp: null }")],
    ["mapping={ columns: [{ name: a.b, from: id, cast: 'DECIMAL(20, 2)' }] }"],
    ["mapping={ columns: [{ name: a, from: id, cast: Double  Precision }] }"],
    [f"source={{ kafka: {KAFKA}, start: 2026-01-01, properties: {{ a: 1 }} }}, {SCHEMA_OBJECT} }}"],
    [f"source={{ fluss: {FLUSS}, start: '0:12', properties: {{ client: {{ id: a }} }} }} }}"],
    ["sink={ iceberg: { catalog: HADOOP, upkeep: 'FALSE', evolve: '${FLAG}' } }"],
    [f"sink={{ iceberg: {LAKE}, partition_by: ['bucket(4, id)'], upkeep: {{}} }} }}"],
]
WRONG = [
    *([f"{key}="] for key in ("name", "source", "sink", "source.schema", "source.file")),
    ["weir=2"],
    ["thread=2"],
    ["Threads=2"],
    ["threads=0"],
    ["threads=1025"],
    ["threads=many"],
    ["name=[a]"],
    ["commit_interval=10"],
    ["commit_interval=10 seconds"],
    ["memory_limit=1TB"],
    ["bad_data=skip"],
    ["bad_data=Drop"],
    ["mapping=null"],
    ["mapping={ columns: [] }"],
    ["mapping={ columns: [{ name: a }] }"],
    ["mapping={ columns: [{ name: a, from: 'id[0]' }] }"],
    ["mapping={ columns: [{ name: a, from: id, cast: strng }] }"],
    ["mapping={ columns: [{ name: a, from: id, cast: '${TYPE}' }] }"],
    [f"source.kafka={KAFKA} }}"],
    ["source.schema.format=jsno"],
    ["source.schema.format={}"],
    ["source.schema.format={ json: {}, avro: {} }"],
    ["source.schema.format={ json: { Type: avro } }"],
    ["source.schema.format={ json: { rawDatums: true } }"],
    ["source.schema.format={ type: json, debezium: yes }"],
    ["source.schema.primary_keys=id"],
    ["source.schema.feilds=[]"],
    [field("id")],
    [field("{ name: a }")],
    [field("{ type: int64 }")],
    [field("{ name: a, type: int46 }")],
    [field("{ name: a, type: int64, nullable: false }")],
    [field("{ name: a, type: int64, unit: second }")],
    [field("{ name: a, type: decimal, precision: 9 }")],
    [field("{ name: a, type: struct, fields: [] }")],
    [typed("Int64")],
    [typed("{ decimal: { precision: 39, scale: 0 } }")],
    [typed("{ timestamp: { zone: Europe/Oslo } }")],
    [typed("{ list: { list: { primitive: Int } } }")],
    ["source={ fluss: { bootstrap_servers: ['127.0.0.1:9'], database: a, table: b } }"],
    ["sink={}"],
    ["sink.file={ path: out }"],
    ["sink={ kafka: { bootstrap_servers: '127.0.0.1:9' } }"],
    [f"sink={{ kafka: {KAFKA}, properties: {{ a: {{ b: 1 }} }} }} }}"],
    [f"sink={{ fluss: {FLUSS}, replicas: 0 }} }}"],
    [f"sink={{ iceberg: {LAKE}, partition_by: id }} }}"],
    ["sink={ iceberg: { catalog: hive } }"],
]


def walk(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for step in value if isinstance(value, dict) else range(len(value)):
            yield from walk(value[step], (*path, step))


def with_value(document, path, value):
    document = copy.deepcopy(document)
    at(document, path[:-1])[path[-1]] = value
    return document


def weir_errors(weir, documents):
    """Those of each document, from one run."""
    names = [f"{number}.json" for number in range(len(documents))]
    for name, document in zip(names, documents, strict=True):
        (weir.folder / name).write_text(json.dumps(document))
    errors = weir.json("validate", *names, env=VARIABLES, expect=None).errors
    return [[each for each in errors if each["location"].split(":")[0] == name] for name in names]


def failed_parts(document, path, keyword):
    """The parts of the schema whose `keyword` fails at `path`, in every branch."""
    errors, parts = list(VALIDATOR.iter_errors(document)), []
    for error in errors:
        errors.extend(error.context)
        if (tuple(error.absolute_path), error.validator) == (path, keyword):
            parts.append(error.schema)
    return parts


def listed_by(errors):
    """The choices in weir's hint, which ends in `...` where it has more."""
    hints = [each.get("hint", "") for each in errors]
    found = re.search(r"^(?:the choices are|write one of): (.*)", "\n".join(hints), re.MULTILINE)
    return set(found[1].split(", ")) if found else set()


def parts_with(keyword):
    return [part for _, part in walk(SCHEMA) if isinstance(part, dict) and keyword in part]


def test_it_is_a_schema_that_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)
    for path, part in walk(SCHEMA):
        if path[-2:-1] == ("properties",) and "additionalProperties" in at(SCHEMA, path[:-2]):
            assert part["description"], path


def test_it_is_what_its_generator_prints():
    generator = SCHEMA_FILE.with_name("generate.py")
    assert subprocess.check_output([sys.executable, generator]) == SCHEMA_FILE.read_bytes()


def test_it_accepts_the_examples_and_the_files_in_the_manual():
    files = [path.read_text() for path in REPOSITORY.glob("examples/**/*.y*ml")]
    pages = [*REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("examples/**/*.md")]
    fenced = re.compile(r"^```yaml\n(.*?)^```", re.MULTILINE | re.DOTALL)
    shown = [text for page in pages for text in fenced.findall(page.read_text())]
    for texts in (files, shown):
        pipelines = [load_yaml(text) for text in texts if re.search("(?m)^weir: 1", text)]
        assert len(pipelines) >= 2
        for pipeline in pipelines:
            VALIDATOR.validate(pipeline)


def test_both_accept_a_right_file(weir):
    documents = [changed(*changes) for changes in RIGHT] + SAMPLES
    for document, errors in zip(documents, weir_errors(weir, documents), strict=True):
        assert not errors, document
        VALIDATOR.validate(document)


def test_both_refuse_a_wrong_file(weir):
    documents = [changed(*changes) for changes in WRONG]
    verdicts = zip(WRONG, documents, weir_errors(weir, documents), strict=True)
    for changes, document, errors in verdicts:
        assert errors and not VALIDATOR.is_valid(document), (changes, errors)


def test_each_object_has_the_keys_that_weir_lists(weir):
    open_objects = ("timestamp_units", "source_names")
    probes = [
        (path, with_value(sample, (*path, STRANGER), 1))
        for sample in SAMPLES
        for path, value in walk(sample)
        if isinstance(value, dict) and not (path and path[-1] in open_objects)
    ]
    compared = set()
    verdicts = weir_errors(weir, [document for _, document in probes])
    for (path, document), errors in zip(probes, verdicts, strict=True):
        assert errors and not VALIDATOR.is_valid(document), path
        # Below the name of its kind, weir lists the key that would name the kind beside it.
        is_keyed = path[-2:-1] in (("format",), ("bad_data",), ("framing",))
        listed = listed_by(errors) - ({"type", "behavior", "method"} if is_keyed else set())
        parts = failed_parts(document, path, "additionalProperties")
        same = {id(part) for part in parts if set(part["properties"]) == listed}
        assert same, (path, errors)
        compared |= same
    closed = [p for p in parts_with("additionalProperties") if p["additionalProperties"] is False]
    assert [list(part["properties"]) for part in closed if id(part) not in compared] == []


@pytest.fixture(scope="module")
def choices():
    """Each place in a sample for which the schema has a list of words, and those words."""
    found = {}
    for sample in SAMPLES:
        for path, value in walk(sample):
            if not isinstance(value, str) or path in found:
                continue
            parts = failed_parts(with_value(sample, path, STRANGER), path, "enum")
            if parts:
                found[path] = sample, {word for part in parts for word in part["enum"]}
    return [(sample, path, words) for path, (sample, words) in found.items()]


def test_it_has_each_word_that_weir_lists(weir, choices):
    documents = [with_value(sample, path, STRANGER) for sample, path, _ in choices]
    lists = [listed_by(errors) - {"..."} for errors in weir_errors(weir, documents)]
    assert sum(map(bool, lists)) >= 15
    for (_, path, words), listed in zip(choices, lists, strict=True):
        assert listed <= words, path


def test_weir_knows_each_of_its_words(weir, choices):
    cases = [(sample, path, word) for sample, path, words in choices for word in words]
    # A word of one branch need not fit the keys beside it.
    cases = [case for case in cases if VALIDATOR.is_valid(with_value(*case))]
    assert len(cases) >= 100
    verdicts = weir_errors(weir, [with_value(*case) for case in cases])
    for (_, path, word), errors in zip(cases, verdicts, strict=True):
        unknown = re.compile(rf"cannot be '{re.escape(word)}'$|'{re.escape(word)}' is not ")
        assert not [each for each in errors if unknown.search(each["message"])], path


def test_it_takes_each_name_of_a_type_that_fluid_does():
    names = fluid_schema("0.7.7")["$defs"]["column"]["properties"]["type"]["anyOf"][0]["enum"]
    for name in names:
        cast = f"mapping={{ columns: [{{ name: a, from: id, cast: {name.upper()} }}] }}"
        VALIDATOR.validate(changed(cast))
