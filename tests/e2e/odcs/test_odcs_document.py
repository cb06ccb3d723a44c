"""What the export makes of a streamt project."""

import json

import pytest
import yaml

from support import scale
from support.odcs import CONTRACT_ID, ODCS, export, named, run_reader, stable_id, write_project


def source(name, **members):
    return {"name": name, "topic": f"{name}.v1", **members}


def model(name, **members):
    return {"name": name, "sql": "SELECT 1", **members}


def role(kind):
    return {"property": "streamtResourceType", "value": kind}


def test_the_whole_document_in_its_order(weir, tmp_path):
    number = {"name": "number", "type": "VARCHAR(20)", "description": "", "required": True}
    promised = [
        {"name": "day", "type": "DATE", "nullable": False},
        {"name": "shop", "type": "int", "nullable": True},
        {"name": "photo", "type": "BYTES"},
    ]
    write_project(
        tmp_path,
        sources=[
            source(
                "tills",
                description="Receipts",
                tags=["raw", "money"],
                columns=[number | {"classification": "internal"}, {"name": "note"}],
            )
        ],
        models=[
            model(
                "daily",
                topic={"name": "daily.v2"},
                primary_key=["shop", "day"],
                columns=[{"name": "ignored"}],
                contract={"enforced": False, "columns": promised},
            ),
            {"name": "archive", "from": "daily", "sink": {"connector": "jdbc", "config": {}}},
        ],
    )

    def column(kind, owner, name, **members):
        return {"id": stable_id(kind, owner, name), "name": name, **members}

    tills = {
        "id": stable_id("source", "tills"),
        "name": "tills",
        "logicalType": "object",
        "physicalName": "tills.v1",
        "physicalType": "topic",
        "description": "Receipts",
        "tags": ["raw", "money"],
        "properties": [
            column("source", "tills", "number", physicalType="VARCHAR(20)", logicalType="string")
            | {"description": "", "classification": "internal", "required": True},
            column("source", "tills", "note", required=False),
        ],
        "customProperties": [role("source")],
    }
    archive = {
        "id": stable_id("model", "archive"),
        "name": "archive",
        "logicalType": "object",
        "customProperties": [role("model")],
    }
    daily = {
        "id": stable_id("model", "daily"),
        "name": "daily",
        "logicalType": "object",
        "physicalName": "daily.v2",
        "physicalType": "topic",
        "properties": [
            column("model", "daily", "day", physicalType="DATE", logicalType="date", required=True)
            | {"primaryKey": True, "primaryKeyPosition": 2},
            column("model", "daily", "shop", physicalType="int", logicalType="integer")
            | {"required": False, "primaryKey": True, "primaryKeyPosition": 1},
            column("model", "daily", "photo", physicalType="BYTES"),
        ],
        "customProperties": [
            role("model"),
            {"property": "streamtContractEnforced", "value": False},
        ],
    }
    expected = {
        "apiVersion": "v3.1.0",
        "kind": "DataContract",
        "id": CONTRACT_ID,
        "name": "shop",
        "version": "2.0.0",
        "status": "active",
        "schema": [tills, archive, daily],
    }
    assert json.dumps(export(weir)) == json.dumps(expected)
    assert weir(*ODCS, "--format", "json").stdout == json.dumps(expected, indent=2) + "\n"


LOGICAL_TYPES = {
    "string": ["STRING", " string ", "CHAR(1)", "varchar ( 2147483647 )", "VARCHAR(007)"],
    "integer": ["TINYINT", "SmallInt", "INT", "INTEGER", "\tBIGINT\n"],
    "number": ["REAL", "FLOAT", "DOUBLE", "DECIMAL", "numeric", "DECIMAL(1,0)", "NUMERIC(38 , 38)"],
    "boolean": ["BOOLEAN", "bool"],
    "date": ["DATE"],
    "time": ["TIME", "TIME(0)", "time (9)"],
    "timestamp": ["TIMESTAMP", "TIMESTAMP(3)", "TIMESTAMP_LTZ", "timestamp_ltz( 9 )"],
    None: [
        *["VARCHAR", "CHAR", "CHAR(0)", "VARCHAR(2147483648)", "VARCHAR(1,1)", "STRING(5)"],
        *["DECIMAL(10)", "DECIMAL(0,0)", "DECIMAL(39,0)", "DECIMAL(5,6)", "DECIMAL()"],
        *["DECIMAL(5,-1)", f"DECIMAL({'9' * 30},1)", "DOUBLE PRECISION", "FLOAT(24)", "INT(11)"],
        *["INT NOT NULL", "LONG", "BYTES", "ARRAY<INT>", "ROW<a INT>", "MAP<STRING, INT>", ""],
        *["TIME(10)", "TIMESTAMP(3,1)", "TIMESTAMP(3", "TIMESTAMP WITH TIME ZONE", "DATE(1)"],
    ],
}


def test_only_an_evident_type_has_a_logical_one(weir, tmp_path):
    expected = [(text, logical) for logical, texts in LOGICAL_TYPES.items() for text in texts]
    columns = [{"name": f"c{i}", "type": text} for i, (text, _) in enumerate(expected)]
    write_project(tmp_path, sources=[source("all", columns=columns)])
    properties = export(weir)["schema"][0]["properties"]
    assert [(each["physicalType"], each.get("logicalType")) for each in properties] == expected


def test_sources_come_first_and_the_order_of_the_file_counts_for_nothing(weir, tmp_path, rng):
    sources = [source(name) for name in ("b", "Z", "a_1", "a1", "é", "a")]
    models = [model(name) for name in ("m10", "m9", "A")]
    printed = set()
    for _ in range(3):
        write_project(tmp_path, sources=rng.sample(sources, 6), models=rng.sample(models, 3))
        printed.add(weir(*ODCS).stdout)
    [text] = printed
    names = list(named(yaml.safe_load(text)["schema"]))
    assert names == ["Z", "a", "a1", "a_1", "b", "é", "A", "m10", "m9"]


TWICE = [{"name": "id"}, {"name": "id"}]
COLLISIONS = {
    "two sources": ([source("a"), source("a", topic="t")], [], "logical name 'a'"),
    "two models": ([], [model("a"), model("a", topic={"name": "t"})], "logical name 'a'"),
    "a source and a model": ([source("a")], [model("a")], "logical name 'a'"),
    "a topic": ([source("a"), source("b", topic="a.v1")], [], "physical topic 'a.v1'"),
    "a default topic": ([source("a", topic="b")], [model("b")], "physical topic 'b'"),
    "a source's columns": ([source("a", columns=TWICE)], [], "property 'id'"),
    "a contract's columns": ([], [model("a", contract={"columns": TWICE})], "property 'id'"),
    "a key's parts": ([], [model("a", columns=TWICE[:1], primary_key=["id", "id"])], "'id' twice"),
    "a key outside the contract": (
        [],
        [model("a", columns=TWICE[:1], contract={"columns": []}, primary_key=["id"])],
        "'id', which is not among",
    ),
    "nothing": ([], [], "nothing to export"),
}


@pytest.mark.parametrize(("sources", "models", "words"), COLLISIONS.values(), ids=COLLISIONS)
def test_a_collision_fails_and_nothing_is_merged(weir, tmp_path, sources, models, words):
    write_project(tmp_path, sources=sources, models=models)
    outcome = weir.json(*ODCS, expect=1)
    assert (outcome.error_codes, outcome.data) == (["E505_ODCS_INVALID"], {})
    assert words in outcome.errors[0]["message"]


# What one version of YAML or both take for something else, and the pieces of more such texts.
AWKWARD = [
    *["no", "No", "NO", "y", "n", "on", "Off", "yes", "true", "False", "null", "Null", "~", ""],
    *["1.10", "1e3", "1_000", "0o17", "017", "0x1F", "0b1", "1:30", "190:20:30.15", "+1", "_1"],
    *[".inf", "-.Inf", ".NaN", "2026-03-01", "2026-03-01T12:00:00Z", "2026-03-01 12:00:00"],
    *["=", "<<", "-", "- a", "---", "...", "? a", "a: b", "a:", "a #b", "#a", "&a", "*a", "!a"],
    *["|", ">", "%a", "@a", "`a", "[a]", "{a}", "a, b", "'", '"', "\\", "\\n", " a", "a ", " "],
    *["\n", "\r\n", "\t", "\b", "\f", "\x01", "\x1b", "\x7f", "\x80", "\x85", "\x9f", "\xa0"],
    *["\u2028", "\u2029", "\ufeff", "\ufffe", "\uffff", "é", "日本", "🌊", "/", "word", "a b"],
]
READ_AS_1_2 = """
import json, sys
from ruamel.yaml import YAML
reader = YAML(typ="safe", pure=True)
reader.version = (1, 2)
json.dump(reader.load(sys.stdin.buffer), sys.stdout)
"""


def test_awkward_texts_and_their_ids_are_the_same_to_every_reader(weir, tmp_path, rng):
    mixed = ("".join(rng.choices(AWKWARD, k=rng.randint(2, 5))) for _ in range(scale(200, 5000)))
    texts = list(dict.fromkeys([*AWKWARD, *mixed]))
    columns = [{"name": text, "description": text} for text in texts]
    write_project(tmp_path, sources=[source("odd", tags=texts, columns=columns)])
    identity = 'urn:"é"\\\n\x7f🌊'
    command = (*ODCS, "--contract-id", identity, "--status", "no", "--contract-version", "1.10")

    printed = weir(*command).stdout
    document = yaml.safe_load(printed)
    assert (document["id"], document["status"], document["version"]) == (identity, "no", "1.10")
    [odd] = document["schema"]
    assert odd["tags"] == texts
    assert [(each["id"], each["name"], each["description"]) for each in odd["properties"]] == [
        (stable_id("source", "odd", text, contract_id=identity), text, text) for text in texts
    ]
    newer = run_reader("python", "-c", READ_AS_1_2, input=printed)
    assert newer.returncode == 0, newer.stderr
    assert json.loads(newer.stdout) == document
    as_json = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    assert weir(*command, "--format", "json").stdout == as_json
    assert weir.json(*command).data["document"] == document
