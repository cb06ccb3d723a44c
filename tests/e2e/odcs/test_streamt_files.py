"""Which files make a streamt project, and what they may hold."""

import pydantic
import pytest
import yaml

from support import scale
from support.program import REPOSITORY
from support.streamt_projects import COLUMNS, RUNTIME, SOURCE, Project


@pytest.fixture
def project(weir):
    return Project(weir)


def test_the_example_is_the_same_in_both_environments(project):
    folder = ("--project-dir", REPOSITORY / "examples/streamt")
    dev = project.export(*folder, "--env", "dev")
    variables = {"STREAMT_ENV": "prod", "BIKES_BROKERS": "127.0.0.1:9", "BIKES_PASSWORD": "bikes"}
    assert project.export(*folder, env=variables).stdout == dev.stdout
    assert dev.warnings == []
    document = dev.data["document"]
    assert (document["name"], document["version"]) == ("bike-share", "1.4.0")
    assert [(each["name"], each.get("physicalName")) for each in document["schema"]] == [
        ("dock_events", "bikes.dock-events.v2"),
        ("finished_rides", "bikes.rides.v1"),
        ("ride_archive", None),
    ]


def test_folders_add_to_the_project_file(project):
    project.write("sources/a.yml", {"sources": [{"name": "a", "topic": "a.v1"}]})
    project.write("sources/b.yaml", {"sources": [{"name": "b", "topic": "b.v1"}]})
    project.write("models/c.yml", {"models": [{"name": "c"}, {"name": "d"}]})
    project.write("models/empty.yml", "")
    project.write("models/comments.yaml", "# Nothing yet.\n")
    for ignored in ("models/old/e.yml", "models/e.yml.bak", "models/e.json", "e.yml"):
        project.write(ignored, {"models": [{"name": "e"}]})
    assert list(project.objects()) == ["a", "b", "orders", "c", "d"]


def test_yml_beats_yaml_and_one_is_needed(project, tmp_path):
    (tmp_path / "stream_project.yml").rename(tmp_path / "stream_project.yaml")
    assert list(project.objects()) == ["orders"]
    project.define(sources=[{"name": "other", "topic": "t"}])
    assert list(project.objects()) == ["other"]
    (tmp_path / "empty").mkdir()
    assert "stream_project.yml" in project.refusal("--project-dir", "empty")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("sources/a.yml", "models: []", "unknown key 'models'"),
        ("models/a.yml", "version: 2\nmodels: []", "unknown key 'version'"),
        ("models/a.yml", "models:", "'models' must be a list, but is empty"),
        ("models/a.yml", "models: [orders]", "'models[0]' must be an object"),
        ("models/a.yml", "- name: a", "must hold an object"),
        ("models/a.yml", "models: [{name: a", "not valid YAML"),
        ("models/a.yml", "models: []\nmodels: []", "on line 1 and again on line 2"),
        ("tests/a.yml", "tests: [{name: t, model: m}]", "lacks the key 'type'"),
        ("exposures/a.yaml", "exposures: [{name: e, type: report}]", "must be one of"),
    ],
)
def test_a_wrong_file_in_a_folder(project, name, text, said):
    project.write(name, text)
    assert said in project.refusal()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"apiVersion": "streamt.dev/v1"}, "must be streamt.dev/v1alpha1"),
        ({"apiVersion": None}, "must be streamt.dev/v1alpha1"),
        ({"without": ["project"]}, "lacks the key 'project'"),
        ({"without": ["runtime"]}, "lacks the key 'runtime'"),
        ({"project": {"version": "1"}}, "'project' lacks the key 'name'"),
        ({"project": {"name": "a", "version": 1.0}}, "'project.version' must be a string"),
        ({"runtime": {}}, "'runtime' lacks the key 'kafka'"),
        ({"runtime": RUNTIME | {"spark": {}}}, "unknown key 'spark'"),
        ({"odcs": {}}, "unknown key 'odcs'"),
        ({"sources": [{"name": "a"}]}, "lacks the key 'topic'"),
        ({"sources": [SOURCE | {"tags": None}]}, "'sources[0].tags' must be a list"),
        ({"sources": [SOURCE | {"columns": [{"name": "a", "nullable": True}]}]}, "'nullable'"),
        ({"sources": [SOURCE | {"columns": [{"name": "a", "classification": "pii"}]}]}, "'pii'"),
        ({"models": [{"name": "a", "materialized": "table"}]}, "'table'"),
        ({"models": [{"name": "a", "topic": "a.v1"}]}, "'models[0].topic' must be an object"),
        ({"models": [{"name": "a", "sql": "SELECT 1", "macro": "m"}]}, "both 'macro' and 'sql'"),
        ({"rules": {"topics": {"min_partitions": "few"}}}, "must be a whole number"),
    ],
)
def test_a_wrong_project_file(project, change, said):
    project.define(**change)
    assert said in project.refusal()


def test_every_fault_has_its_place(project):
    project.write("models/a.yml", "models:\n  - name: a\n    descripton: b\n    tags: [c, 4]\n")
    outcome = project.export(output="text", expect=1)
    assert outcome.stdout == ""
    assert "models/a.yml:3:5: " in outcome.stderr
    assert "did you mean 'description'?" in outcome.stderr
    assert "models/a.yml:4:15: " in outcome.stderr


def test_what_is_missing_or_ignored_gets_a_notice(project):
    assert project.notices() == []
    project.define(without=["apiVersion"], environments={"dev": {}})
    project.write("models/orders.sql", "SELECT 1")
    version, environments, scripts = project.notices()
    assert "apiVersion" in version and "'environments'" in environments and ".sql" in scripts


def test_blocks_that_are_not_exported_change_nothing(project):
    model = {"name": "paid", "columns": COLUMNS}
    project.define(models=[model])
    plain = project.export().stdout
    everything = yaml.safe_load((REPOSITORY / "tests/fixtures/streamt/unexported.yml").read_text())
    source, model = SOURCE | everything.pop("source"), model | everything.pop("model")
    project.define(sources=[source], models=[model], **everything)
    assert project.export().stdout == plain


SCALARS = """
    yes No ON off y n t F tRuE true 'yes' "no" 0 1 2 '1' 1.0 '1.0' 0.0 1.5 1.10 1.2.3 1e3 1.0e+3
    .5 -.5 .inf 007 089 0o17 0x1F 0b11 1_000 '1_000' 12:30 12:60 2026-01-31 2026-1-31 '2026-01-31'
    2026-01-31T10:00:00Z ~ null 'null' '' é
""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("key", "kind"), [("description", str | None), ("required", bool), ("partitions", int | None)]
)
def test_scalars_mean_what_pyyaml_and_pydantic_make_of_them(project, rng, key, kind):
    block = "topic: {%s}" if key == "partitions" else "columns: [{name: é, %s}]"

    def write_models(scalars):
        lines = [f"- {{name: m{n:02}, {block % f'{key}: {s}'}}}" for n, s in enumerate(scalars)]
        project.write("models/a.yml", "\n".join(["models:", *lines]))

    scalars = [*rng.sample(SCALARS, len(SCALARS)), "!!str no", "&anchor no"]
    values = {}
    for scalar in scalars:
        try:
            values[scalar] = pydantic.TypeAdapter(kind).validate_python(yaml.safe_load(scalar))
        except pydantic.ValidationError:
            continue
    write_models(scalars)
    report = project.export(output="text", expect=1).stderr
    accepted = [each for n, each in enumerate(scalars) if f"models[{n}]" not in report]
    assert accepted == list(values)

    write_models(accepted)
    models = list(project.objects().values())[1:]
    if key != "partitions":
        assert [model["properties"][0].get(key) for model in models] == list(values.values())


@pytest.mark.parametrize(
    "value",
    [
        "|\n    one\n    two\n",
        "|\n    no newline at the end",
        ">\n    no newline\n    at the end",
        "|+\n    kept\n\n",
        "|-\n    no\n",
        ">\r\n    one\r\n\r\n    two\r\n",
        "one\n    two # comment\n",
        '"one\n  two \\u00e9\\t"\n',
    ],
)
def test_a_description_is_the_text_that_pyyaml_reads(project, value):
    text = f"models:\n- name: a\n  description: {value}"
    project.write("models/a.yml", text)
    assert project.objects()["a"]["description"] == yaml.safe_load(text)["models"][0]["description"]


def test_a_flood_of_faults_is_cut_short(project):
    project.write("models/a.yml", "models:\n" + "- 1\n" * scale(500, 100_000))
    errors = project.export(expect=1).errors
    assert len(errors) == 101 and "first 100" in errors[-1]["message"]
