"""What the export takes from a streamt project's sources and models."""

import pytest

from support.streamt_projects import COLUMNS, Project


@pytest.fixture
def project(weir):
    return Project(weir)


def facts(schema_object, key):
    """That key of each property, by name."""
    return {each["name"]: each.get(key) for each in schema_object.get("properties", [])}


def test_a_source_without_columns_uses_its_schema_s_fields(project):
    schema = {"fields": [{"name": "a", "required": True}, {"name": "b"}]}
    project.define(
        sources=[
            {"name": "absent", "topic": "t1", "schema": schema},
            {"name": "empty", "topic": "t2", "schema": schema, "columns": []},
            {"name": "own", "topic": "t3", "schema": schema, "columns": COLUMNS},
        ]
    )
    assert {name: facts(each, "required") for name, each in project.objects().items()} == {
        "absent": {"a": True, "b": False},
        "empty": {"a": True, "b": False},
        "own": {"id": False},
    }


NULLABLES = [{"name": "a", "nullable": False}, {"name": "b", "nullable": True}, {"name": "c"}]


@pytest.mark.parametrize(
    ("contract", "required", "enforced"),
    [
        ({"columns": NULLABLES}, {"a": True, "b": False, "c": None}, [True]),
        ({"enforced": False, "columns": []}, {}, [False]),
        ({}, {}, [True]),
        (None, {"id": False}, []),
    ],
)
def test_a_contract_beats_columns_even_when_empty(project, contract, required, enforced):
    project.define(models=[{"name": "m", "columns": COLUMNS, "contract": contract}])
    model = project.objects()["m"]
    assert facts(model, "required") == required
    assert [each["value"] for each in model["customProperties"]] == ["model", *enforced]


def test_security_fills_in_classifications(project):
    security = {"classification": {"a": "public", "b": "highly_sensitive", "gone": "internal"}}
    columns = [{"name": "a", "classification": "public"}, {"name": "b"}, {"name": "c"}]
    unused = [{"name": "a", "classification": "internal"}]
    contract = {"columns": NULLABLES}
    project.define(
        models=[
            {"name": "m", "security": security, "columns": columns},
            {"name": "n", "security": security, "columns": unused, "contract": contract},
        ]
    )
    objects = project.objects()
    expected = {"a": "public", "b": "highly_sensitive", "c": None}
    assert facts(objects["m"], "classification") == expected
    assert facts(objects["n"], "classification") == expected


def test_conflicting_classifications_are_a_fault_of_the_export(project):
    columns = [{"name": "email", "classification": "public"}]
    security = {"classification": {"email": "sensitive"}}
    project.define(models=[{"name": "m", "columns": columns, "security": security}])
    message = project.refusal(code="E505_ODCS_INVALID")
    assert all(word in message for word in ("'m'", "'email'", "'public'", "'sensitive'"))


GATEWAY = {"gateway": {"virtual_topic": {"name": "alias"}}}


@pytest.mark.parametrize(
    ("keys", "topic"),
    [
        ({}, "m"),
        ({"topic": {"name": "named"}}, "named"),
        ({"topic": {"name": "", "partitions": 3}}, "m"),
        ({"advanced": {"topic": {"name": "named"}}}, "named"),
        ({"materialized": "sink", "topic": {"name": "named"}}, None),
        ({"from": "orders"}, None),
        ({"from": [{"source": "orders"}], "sql": ""}, None),
        ({"from": []}, "m"),
        ({"from": "orders", "sql": "SELECT 1"}, "m"),
        ({"from": "orders", "materialized": "topic"}, "m"),
        ({"sink": {"connector": "jdbc"}}, "m"),
        (GATEWAY, "alias"),
        (GATEWAY | {"materialized": "virtual_topic", "topic": {"name": "named"}}, "alias"),
        (GATEWAY | {"materialized": "flink"}, "m"),
        ({"materialized": "virtual_topic", "topic": {"name": "named"}}, "named"),
    ],
)
def test_a_model_s_topic(project, keys, topic):
    project.define(models=[{"name": "m", **keys}])
    model = project.objects()["m"]
    assert (model.get("physicalName"), model.get("physicalType")) == (topic, topic and "topic")


def test_two_names_for_a_virtual_topic_get_a_notice(project):
    project.define(models=[{"name": "m", "topic": {"name": "named"}} | GATEWAY])
    (notice,) = project.notices()
    assert "'alias'" in notice and "'named'" in notice


def test_variables_stay_as_written_outside_the_runtime(project):
    project.define(sources=[{"name": "s", "topic": "${PREFIX}.s", "description": "${UNSET}"}])
    source = project.objects(env={"PREFIX": "prod"})["s"]
    assert (source["physicalName"], source["description"]) == ("${PREFIX}.s", "${UNSET}")
