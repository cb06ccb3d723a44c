"""A file that describes a pipeline means the same, however an editor has saved it."""

import json
import os
import re

import pytest
import yaml

from support import contract, pipeline, write_jsonl
from support.streamt_projects import Project

BOM = "\ufeff"


def crlf(text):
    return text.replace("\n", "\r\n")


SAVED = {
    "plain": str.encode,
    "bom": lambda text: (BOM + text).encode(),
    "crlf": lambda text: crlf(text).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16le": lambda text: (BOM + crlf(text)).encode("utf-16-le"),
    "utf-16be": lambda text: (BOM + text).encode("utf-16-be"),
    "utf-16, unmarked": lambda text: text.encode("utf-16-le"),
    "blank lines": lambda text: crlf(f"\n \n{text}\n\n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
ALL_FORMS = pytest.mark.parametrize("form", SAVED)
FOLDER = "Mes données [2026]"
RECORDS = [{"id": 1, "città": "Forlì", "price": "2.50"}]
ROWS = [{"id": 1, "city": "Forlì", "price": 2.5}]
HEAD = """\
fluidVersion: "0.7.7"
kind: DataProduct
id: shop.sales
name: Sales
metadata: { owner: { team: shop } }
"""
EXPOSES = """\
- exposeId: sales
  kind: table
  binding:
    platform: local
    format: iceberg
    location: { catalog: hadoop, warehouse: entrepôt 1, database: shop, table: sales }
  contract:
    schema:
    - { name: id, type: long }
    - { name: city, type: string }
    - { name: price, type: "decimal(9,2)" }
"""
CONTRACT = f"""{HEAD}exposes:
{EXPOSES}build:
  pattern: embedded-logic
  engine: flink
  properties:
    stream:
      kind: kafka
      topic: sales
      format: json
      schema:
      - {{ name: id, type: long }}
      - {{ name: city, type: string }}
      - {{ name: price, type: string }}
    parameters:
      weir:
        source_names:
          city: >-
            città
    sql: |
      SELECT id, -- Each line of a comment ends.
        city, CAST(price AS DECIMAL(9, 2))
      FROM sales
"""
SCHEMA_OBJECT = """\
format: { json: {} }
fields:
- { name: id, type: int64 }
- { name: city, type: string }
- { name: price, type: decimal, precision: 9, scale: 2 }
"""
PIPELINE = """\
weir: 1
name: sales
source:
  file: { path: ventes d'été.jsonl }
  source_names: { city: città }
  schema: SCHEMA
sink:
  file:
    path: résultats 1
"""
INLINE = PIPELINE.replace(" SCHEMA\n", re.sub("(?m)^(?=.)", "    ", "\n" + SCHEMA_OBJECT))
JOB = '''\
# The first line is a comment.
source {
  FakeSource {
    schema { fields { id = bigint, note = string } }
    rows = [{ kind = INSERT, fields = [1, """Forlì
😀"""] }]
  }
}
sink { Console {} }
'''


def as_json(text):
    return json.dumps(yaml.safe_load(text), indent=1, ensure_ascii=False) + "\n"


@pytest.fixture
def save(tmp_path):
    """Writes a file beside the records, and returns its path as weir is to be given it."""
    (tmp_path / FOLDER).mkdir()
    write_jsonl(tmp_path / FOLDER / "ventes d'été.jsonl", RECORDS)

    def write(name, text, form="plain"):
        (tmp_path / FOLDER / name).parent.mkdir(exist_ok=True)
        (tmp_path / FOLDER / name).write_bytes(SAVED[form](text))
        return f"{FOLDER}/{name}"

    return write


def landed(weir, file, *flags):
    weir("run", file, *flags)
    shown = weir("show", file, "--format", "jsonl").stdout
    return [json.loads(line) for line in shown.splitlines()]


def previewed(weir, *arguments):
    return weir.json("preview", *arguments).data["pipelines"][0]


@ALL_FORMS
@pytest.mark.parametrize("syntax", ["yaml", "json"])
def test_a_contract_with_sql(weir, tmp_path, save, syntax, form):
    text = CONTRACT if syntax == "yaml" else as_json(CONTRACT)
    file = save(f"contrat é.{syntax}", text, form)
    assert landed(weir, file, "--input", f"{FOLDER}/ventes d'été.jsonl") == ROWS
    assert (tmp_path / FOLDER / "entrepôt 1/shop/sales").is_dir()


@pytest.mark.parametrize("form", ["bom", "crlf", "cr", "utf-16le", "utf-16be", "blank lines"])
def test_a_search_of_a_folder_finds_each_kind(weir, save, form):
    texts = {"a.json": as_json(CONTRACT), "b.yaml": CONTRACT, "c.yaml": INLINE, "d.conf": JOB}
    files = [save(name, text, form) for name, text in texts.items()]
    assert [each["file"] for each in weir.json("validate", FOLDER).data["files"]] == files


@ALL_FORMS
def test_a_pipeline_file(weir, tmp_path, save, form):
    assert landed(weir, save("flux é.yaml", INLINE, form)) == ROWS
    assert list((tmp_path / FOLDER / "résultats 1").glob("*.parquet"))


@ALL_FORMS
@pytest.mark.parametrize("syntax", ["yaml", "json"])
def test_a_schema_object_in_a_file_of_its_own(weir, save, syntax, form):
    name = f"schémas 1/vente é.{syntax}"
    save(name, SCHEMA_OBJECT if syntax == "yaml" else as_json(SCHEMA_OBJECT), form)
    assert previewed(weir, save("p.yaml", PIPELINE.replace("SCHEMA", name)))["rows"] == ROWS


@pytest.mark.parametrize("form", ["bom", "crlf", "utf-16le", "utf-16be", "no final newline"])
def test_a_proto_file_and_its_import(weir, tmp_path, save, form):
    save("schémas 1/city.proto", 'syntax = "proto3";\nmessage City { string name = 1; }\n', form)
    sale = 'syntax = "proto3"; // é\nimport "city.proto";\nmessage Sale { City city = 1; }\n'
    save("schémas 1/vente é.proto", sale, form)
    (tmp_path / FOLDER / "in.binpb").write_bytes(b"\x08\x0a\x06\x0a\x04Oslo")
    options = {"compiledSchema": "schémas 1/vente é.proto", "messageName": "Sale"}
    format = {"protobuf": options | {"lengthDelimited": True}}
    file = save("p.yaml", yaml.safe_dump(pipeline(None, "in.binpb", format=format)))
    assert previewed(weir, file)["rows"] == [{"city": {"name": "Oslo"}}]


@ALL_FORMS
def test_a_job_with_a_string_of_two_lines(weir, save, form):
    rows = previewed(weir, save("tâche 1.conf", JOB, form))["rows"]
    assert rows == [{"id": 1, "note": "Forlì\n😀"}]


@ALL_FORMS
def test_an_included_file(weir, save, form):
    file = save("c.yaml", HEAD + "exposes: { $ref: parties 1/exposé.yaml }\n")
    save("parties 1/exposé.yaml", EXPOSES, form)
    weir("validate", file, "--schema-only")
    save("parties 1/exposé.yaml", EXPOSES.replace("kind: table", "kind: tablé"), form)
    [error] = weir.json("validate", file, "--schema-only", expect=1).errors
    assert error["message"] == "'kind' cannot be 'tablé'"


@ALL_FORMS
def test_a_streamt_project(weir, tmp_path, save, form):
    head = "project: { name: shop, version: 1.0.0 }\n"
    runtime = "runtime:\n  kafka:\n    bootstrap_servers: ${BROKERS}\n"
    save("stream_project.yml", head + runtime, form)
    save(".env", "# Où\nBROKERS=127.0.0.1:9\n", form)
    model = "models:\n- name: sales\n  description: |\n    Forlì\n\n    😀\n  columns:\n"
    columns = "  - name: id\n    type: BigInt\n    required: yes\n"
    save("models/ventes d'été.yml", model + columns, form)
    sales = Project(weir).objects("--project-dir", FOLDER)["sales"]
    [column] = sales["properties"]
    assert sales["description"] == "Forlì\n\n😀\n"
    assert (column["logicalType"], column["required"]) == ("integer", True)


FAULTS = {
    "yaml": ("c.yaml", CONTRACT.replace("table: sales", "table: sales, ¿: 1"), "¿"),
    "yaml syntax": ("c.yaml", CONTRACT.replace("entrepôt 1", "[é, `]"), "`"),
    "json": ("c.json", as_json(CONTRACT).replace('"DataProduct"', '"¿"'), '"¿"'),
    "json syntax": ("c.json", as_json(CONTRACT).replace('"flink"', '["é", `]'), "`"),
    "sql": ("c.yaml", CONTRACT.replace("  city, CAST", "  /* é */ town, CAST"), "town"),
    "hocon": ("j.conf", JOB.replace("Console {}", "Console { é = 1 }"), "é ="),
    "hocon syntax": ("j.conf", JOB.replace('😀"""]', '😀""", @]'), "@"),
}


@pytest.mark.parametrize("form", ["plain", "bom", "crlf", "utf-16le", "utf-16be"])
@pytest.mark.parametrize("fault", FAULTS)
def test_an_error_has_its_line_and_column_and_shows_the_line(weir, save, fault, form):
    name, text, mark = FAULTS[fault]
    [(number, line)] = [each for each in enumerate(text.split("\n"), 1) if mark in each[1]]
    file = save(name, text, form)
    message, excerpt, *_ = weir("validate", file, expect=1).stderr.split("\n")
    assert message.startswith(f"{file}:{number}:{line.index(mark) + 1}: error")
    assert excerpt == f"{number:>5} | {line}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONTRACT.encode("cp1252"), "line 12 is not text in UTF-8 or UTF-16"),
        (CONTRACT.encode("utf-32"), "save the file as UTF-8"),
        (CONTRACT.replace("\n  engine", "\n\tengine").encode(), "line 20 is indented with a tab"),
        (CONTRACT.replace("\n  ", "\n\xa0\xa0").encode(), "no-break space"),
        (CONTRACT.replace("name: Sales", "name:\xa0Sales").encode(), "line 4 has a no-break space"),
        (b"", "the file is empty"),
        (BOM.encode("utf-16-le"), "the file is empty"),
    ],
    ids=["cp1252", "utf-32", "tab", "nbsp indent", "nbsp after a key", "empty", "only a mark"],
)
def test_a_file_that_cannot_be_read_is_told_why(weir, tmp_path, content, cause):
    (tmp_path / "c.yaml").write_bytes(content)
    [error] = weir.json("validate", "c.yaml", expect=1).errors
    assert cause in error["message"] + error.get("hint", "")


def test_a_variable_that_is_not_utf_8_is_no_value(weir, save):
    job = save("j.conf", JOB.replace("Forlì", "${city}"))
    latin = os.fsdecode("city=Forlì".encode("cp1252"))
    [error] = weir.json("validate", job, "-i", latin, expect=1).errors
    assert error["code"] == "bad-setting" and "'note'" in error["message"]


def test_a_no_break_space_within_a_value_stays(weir, save):
    file = save("p.yaml", INLINE.replace("name: id,", "name: n\xa0o,"))
    assert previewed(weir, file)["columns"][0]["name"] == "n\xa0o"


ANY_CASE = pytest.mark.parametrize("case", [str.lower, str.upper, str.title])


def types_of(preview):
    return [column["type"] for column in preview["columns"]]


@ANY_CASE
def test_the_types_of_a_contract(weir, case):
    names = ["bigint", "decimal(9,2)", "timestamp with time zone", "varchar(max)"]
    fields = [{"name": f"c{i}", "type": case(name)} for i, name in enumerate(names)]
    element = {"type": case("struct"), "fields": [{"name": "x", "type": case("bool")}]}
    fields.append({"name": "all", "type": case("array"), "element": element})
    mapping = {"columns": [{"name": "c3", "from": "c0", "cast": case("string")}]}
    document = contract(fields, mapping=mapping)
    weir("validate", document, "--schema-only")
    expected = ["long", "decimal(9,2)", "timestamptz", "string", "array<struct<x: boolean>>"]
    assert types_of(previewed(weir, document, "--input", "-")) == expected


@ANY_CASE
def test_the_types_of_a_schema_object(weir, case):
    instant = {case("unit"): case("second"), case("zone"): case("utc")}
    types = [
        {case("primitive"): case("UInt32")},
        {case("timestamp"): instant},
        {case("list"): {case("primitive"): case("UnixMillis")}},
    ]
    fields = [{"field_name": f"c{i}", "field_type": {"type": t}} for i, t in enumerate(types)]
    fields.append({case("name"): "at", case("type"): case("time"), "unit": case("nanos")})
    preview = previewed(weir, pipeline(fields, "-", format={case("type"): case("json")}))
    assert types_of(preview) == ["uint32", "timestamptz(0)", "array<timestamp(3)>", "time(9)"]


@ANY_CASE
def test_a_description_in_a_schema_object(weir, case):
    document = pipeline([{"name": "id", "type": "int64", case("description"): "Counts"}], "-")
    objects = Project(weir).objects(document, "--contract-version", "1")
    assert objects["events_source"]["properties"][0]["description"] == "Counts"


@ANY_CASE
def test_the_types_of_a_job(weir, save, case):
    names = ["bigint", "decimal(9,2)", "map<string, array<timestamp_tz>>"]
    fields = ", ".join(f'c{i} = "{case(name)}"' for i, name in enumerate(names))
    job = f"source {{ FakeSource {{ schema {{ fields {{ {fields} }} }} }} }}\n"
    preview = previewed(weir, save("j.conf", job + "sink { Console {} }"))
    assert types_of(preview) == ["long", "decimal(9,2)", "map<string, array<timestamptz>>"]
