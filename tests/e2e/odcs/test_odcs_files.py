"""What the export makes of a FLUID contract or a pipeline file."""

import copy

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from support import Map, columns, contract, pipeline
from support.odcs import ODCS, VERSION, export, named, stable_id
from support.program import REPOSITORY

KAFKA = {"kafka": {"bootstrap_servers": "localhost:9092", "topic": "orders.v1"}}
ORDER = {
    "id": "long!",
    "buyer": {"name": "string", "home": {"city": "string"}},
    "labels": Map("string"),
    "lines": [{"sku": "string", "price": "string"}],
}
ROW = {
    "id": "long!",
    "home": {"city": "string"},
    "origin": {"channel": "string", "buyer": "string"},
    "price": "decimal(9,2)",
}
MAPPING = {
    "explode": {"path": "lines", "as": "line"},
    "columns": [
        {"name": "home", "from": "buyer.home", "description": "Where it is sent"},
        {"name": "origin.channel", "from": "labels['channel']"},
        {"name": "origin.buyer", "from": "buyer.name"},
        {"name": "price", "from": "line.price", "cast": "decimal(9,2)"},
    ],
}


def flatten(element, path=()):
    """Every property below `element`, by the names on the way to it."""
    parts = named(element.get("properties", []))
    if "items" in element:
        parts["element"] = element["items"]
    found = {}
    for name, part in parts.items():
        found |= {".".join((*path, name)): part} | flatten(part, (*path, name))
    return found


def values(element, key):
    return {path: part.get(key) for path, part in flatten(element).items()}


def objects(weir, file, *flags, **options):
    return export(weir, file, *VERSION, *flags, **options)["schema"]


def physical(element):
    return element["name"], element.get("physicalType"), element.get("physicalName")


@pytest.fixture(params=["contract", "pipeline"])
def orders(request):
    if request.param == "pipeline":
        return pipeline(ORDER, KAFKA, output=ROW, mapping=MAPPING)
    file = contract(ORDER, output=ROW, mapping=MAPPING)
    file["build"]["properties"]["stream"]["topic"] = "orders.v1"
    return file


def test_nested_columns_are_properties_and_items(weir, orders):
    source, _ = objects(weir, orders)
    assert physical(source) == ("orders.v1", "topic", "orders.v1")
    parts = flatten(source)
    assert {path: (each["physicalType"], each["logicalType"]) for path, each in parts.items()} == {
        "id": ("long", "integer"),
        "buyer": ("struct", "object"),
        "buyer.name": ("string", "string"),
        "buyer.home": ("struct", "object"),
        "buyer.home.city": ("string", "string"),
        "labels": ("map", "object"),
        "labels.key": ("string", "string"),
        "labels.value": ("string", "string"),
        "lines": ("array", "array"),
        "lines.element": ("struct", "object"),
        "lines.element.sku": ("string", "string"),
        "lines.element.price": ("string", "string"),
    }
    assert [path for path, each in parts.items() if each["required"]] == ["id", "labels.key"]
    assert values(source, "id") == {
        path: stable_id("source", "orders.v1", *path.split(".")) for path in parts
    }


def test_each_output_column_names_its_source_path(weir, orders):
    _, output = objects(weir, orders)
    assert output["id"] == stable_id("model", "events")
    assert values(output, "transformLogic") == {
        "id": "id",
        "home": "buyer.home",
        "home.city": "buyer.home.city",
        "origin": None,
        "origin.channel": "labels['channel']",
        "origin.buyer": "buyer.name",
        "price": "line.price",
    }
    assert list(values(output, "transformSourceObjects").values()) == [["orders.v1"]] * 7
    remarks = {path: text for path, text in values(output, "transformDescription").items() if text}
    assert remarks == {"home": "Where it is sent", "price": "Cast to decimal(9,2)"}
    assert output["dataGranularityDescription"] == "One row for each element of lines, read as line"


def test_what_a_contract_declares_is_kept_as_written(weir):
    described = {
        "name": "user_id",
        "type": "VarChar( 12 )",
        "required": True,
        "description": "Who",
        "businessName": "Customer",
        "sensitivity": "pii",
        "tags": ["primary-key"],
    }
    file = contract(
        [described],
        key={"format": "raw", "prefix": "key_", "schema": columns({"text": "text!"})},
        metadata={"at": "timestamp"},
        settings={"source_names": {"user_id": "user-id"}},
    )
    file["exposes"][0] |= {"title": "Users", "description": "All", "tags": ["gold"]}
    source, output = objects(weir, file)
    assert physical(source) == ("events_source", "topic", "events")
    assert physical(output) == ("events", "table", "db.events")
    assert [output[key] for key in ("businessName", "description", "tags")] == [
        "Users",
        "All",
        ["gold"],
    ]
    assert source["properties"][0] == {
        "id": stable_id("source", "events_source", "user_id"),
        "name": "user_id",
        "physicalName": "user-id",
        "physicalType": "VarChar( 12 )",
        "logicalType": "string",
        "businessName": "Customer",
        "description": "Who",
        "tags": ["primary-key"],
        "classification": "pii",
        "required": True,
        "primaryKey": True,
        "primaryKeyPosition": 1,
    }
    others = [
        (each["name"], each["physicalType"], each["required"]) for each in source["properties"]
    ]
    assert others[1:] == [("key_text", "text", False), ("at", "timestamptz(3)", True)]
    assert values(output, "primaryKeyPosition") == {"user_id": 1}


def test_a_contract_that_weir_cannot_run_exports_its_exposes(weir):
    types = {"user-id": "uuid", "photo": "bytes", "area": "geometry", "any": "json", "l": "array"}
    file = contract(types | {"odd": "decimal(99,2)", "sum": "number"})
    file["fluidVersion"] = "0.7.2"
    file["build"] = {"pattern": "embedded-logic", "properties": {"sql": "SELECT 1"}}
    file["exposes"][0]["binding"] = {
        "platform": "gcp",
        "format": "bigquery_table",
        "location": {"project": "hidden", "dataset": "sales", "table": "users"},
    }
    [output] = objects(weir, file)
    assert physical(output) == ("events", "table", "sales.users")
    logical = {path: text for path, text in values(output, "logicalType").items() if text}
    assert logical == {"user-id": "string", "sum": "number"}
    assert set(values(output, "transformLogic").values()) == {None}


def two_builds():
    """`land` and `more` read the same stream, into `events` and `copy`."""
    file = contract({"id": "long"})
    first = file.pop("build")
    file["builds"] = [first, copy.deepcopy(first) | {"id": "more", "outputs": ["copy"]}]
    file["exposes"].append(copy.deepcopy(file["exposes"][0]) | {"exposeId": "copy"})
    return file


def test_builds_share_a_stream_only_if_they_declare_it_alike(weir):
    file = two_builds()
    assert list(named(objects(weir, file))) == ["events_source", "copy", "events"]
    file["builds"][1]["properties"]["stream"]["schema"] = columns({"id": "int"})
    assert weir.json(*ODCS, *VERSION, file, expect=1).error_codes == ["E505_ODCS_INVALID"]
    assert list(named(objects(weir, file, "--build", "more"))) == ["events", "copy"]
    assert weir.json(*ODCS, file, "--build", "mroe", expect=2).error_codes == ["unknown-build"]


def test_an_output_of_two_builds_names_both_sources(weir):
    file = two_builds()
    file["builds"][1]["outputs"] = ["events"]
    properties = file["builds"][1]["properties"]
    properties["stream"] |= {"topic": "old", "schema": columns({"number": "int"})}
    properties["mapping"] = {"columns": [{"name": "id", "from": "number"}]}
    [column] = named(objects(weir, file))["events"]["properties"]
    assert column["transformSourceObjects"] == ["events", "old"]
    assert column["transformLogic"] == "id; number"


def test_the_version_is_the_one_that_all_exposes_state(weir):
    file = two_builds()
    file["exposes"][0]["version"] = "1.2.0"
    assert weir.json(*ODCS, file, expect=1).errors[0]["location"] == "contract_version"
    document = export(weir, file, "--set", "exposes[1].version=1.2.0")
    assert (document["name"], document["version"]) == ("Events", "1.2.0")


def test_a_topic_that_is_read_and_written_is_a_collision(weir):
    outcome = weir.json(*ODCS, *VERSION, pipeline({"id": "long"}, KAFKA, KAFKA), expect=1)
    assert outcome.error_codes == ["E505_ODCS_INVALID"]
    assert "physical topic 'orders.v1'" in outcome.errors[0]["message"]


def test_a_pipelines_inferred_sink_has_the_columns_and_key_of_its_source(weir):
    sink = {"kafka": KAFKA["kafka"] | {"topic": "${TOPIC}"}}
    file = pipeline({"id": "long!", "zone": "int!"}, KAFKA, sink, primary_keys=["zone", "id"])
    source, output = objects(weir, file, env={"TOPIC": "elsewhere"})
    assert physical(output) == ("events", "topic", "${TOPIC}")
    for each in source, output:
        assert values(each, "primaryKeyPosition") == {"id": 2, "zone": 1}


def test_fields_are_inferred_from_a_local_file(weir, tmp_path):
    pq.write_table(pa.table({"sizes": [[1.5]]}), tmp_path / "in.parquet")
    source, output = objects(weir, pipeline(None, "in.parquet", "out", format={"parquet": {}}))
    assert physical(source) == ("events_source", "file", None)
    assert physical(output) == ("events", "file", None)
    assert values(output, "logicalType") == {"sizes": "array", "sizes.element": "number"}


def test_fields_that_only_a_server_knows_are_left_out_with_a_warning(weir):
    fluss = {"fluss": {"bootstrap_servers": "localhost:9123", "database": "shop", "table": "users"}}
    outcome = weir.json(*ODCS, *VERSION, pipeline(None, fluss, output={"id": "long"}))
    source, output = outcome.data["document"]["schema"]
    assert (physical(source), flatten(source)) == (("shop.users", "table", "shop.users"), {})
    assert values(output, "physicalType") == {"id": "long"}
    assert [each["location"] for each in outcome.warnings] == ["source.shop.users"]


def test_the_deepest_nesting_is_exported_and_a_deeper_one_refused(weir):
    deep = "int"
    for _ in range(16):
        deep = [{"in": deep}]
    outcome = weir.json(*ODCS, *VERSION, contract({"top": deep}))
    assert len(flatten(outcome.data["document"]["schema"][1])) == 33
    deeper = contract({"top": [deep]})
    del deeper["build"]
    assert "32 levels" in weir(*ODCS, *VERSION, deeper, expect=1).stderr


@pytest.mark.parametrize(
    ("file", "words"),
    [
        (contract({"id": "lnog"}), "lnog"),
        (contract({"id": "string"}, output={"id": "long"}), "cannot feed"),
        (pipeline({"id": "long"}, KAFKA, colour="red"), "colour"),
        ({"hello": "world"}, "neither"),
        ("absent.yaml", "absent.yaml"),
    ],
)
def test_a_wrong_file_is_a_parse_error(weir, file, words):
    outcome = weir.json(*ODCS, *VERSION, file, expect=1)
    assert (set(outcome.error_codes), outcome.data) == ({"E501_PARSE_ERROR"}, {})
    assert set(outcome.errors[0]) == {"code", "message", "location"}
    assert words in yaml.safe_dump(outcome.errors, width=1000)


def test_a_seatunnel_job_is_refused_by_name(weir):
    job = REPOSITORY / "examples/seatunnel/console.conf"
    assert "SeaTunnel job is not supported" in weir(*ODCS, *VERSION, job, expect=2).stderr
