"""A streamt project's environments and variables. Nothing of them may be printed."""

import itertools

import pytest

from support.streamt_projects import RUNTIME, Project


@pytest.fixture
def project(weir):
    return Project(weir)


def brokers(text):
    return {"kafka": {"bootstrap_servers": text}}


@pytest.fixture
def staged(project):
    """`dev` works, and `prod` needs SHOP_BROKERS."""
    project.define(without=["runtime"])
    project.write("environments/dev.yaml", {"runtime": RUNTIME})
    project.write(
        "environments/prod.yml",
        {
            "environment": {"name": "prod", "description": "Live", "protected": True},
            "runtime": brokers("${SHOP_BROKERS}"),
            "safety": {"confirm_apply": True, "allow_destructive": False},
        },
    )
    return project


def test_the_flag_beats_the_variable(staged):
    assert staged.notices(env={"STREAMT_ENV": "dev"}) == []
    assert staged.notices("--env", "dev", env={"STREAMT_ENV": "prod"}) == []
    assert "'SHOP_BROKERS' is not set" in staged.refusal("-e", "prod", env={"STREAMT_ENV": "dev"})


def test_an_environment_must_be_picked_from_the_folder(staged):
    staged.write(".env", "STREAMT_ENV=dev")
    assert "--env or STREAMT_ENV: dev, prod" in staged.refusal()
    assert "no environment 'qa'; the choices are: dev, prod" in staged.refusal("--env", "qa")
    assert "cannot name an environment" in staged.refusal("--env", "../stream_project")


def test_without_environments(project, tmp_path):
    assert "no folder environments/" in project.refusal("--env", "dev")
    (notice,) = project.notices(env={"STREAMT_ENV": "dev"})
    assert "STREAMT_ENV is ignored" in notice
    (tmp_path / "environments").mkdir()
    assert "no .yml or .yaml file" in project.refusal("--env", "dev")


def test_an_environment_replaces_the_whole_runtime(staged):
    staged.define(runtime=brokers("${SHOP_UNSET}"))
    (notice,) = staged.notices("--env", "dev")
    assert "'runtime' is ignored" in notice
    staged.define()
    staged.write("environments/dev.yaml", {"runtime": {"flink": {}}})
    assert "lacks the key 'kafka'" in staged.refusal("--env", "dev")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "lacks the key 'runtime'"),
        ({"runtime": RUNTIME, "models": []}, "unknown key 'models'"),
        ({"runtime": RUNTIME, "environment": {"name": "live"}}, "'live'"),
    ],
)
def test_only_the_picked_environment_is_read(staged, content, said):
    staged.write("environments/prod.yml", content)
    assert said in staged.refusal("--env", "prod")
    assert list(staged.objects("--env", "dev")) == ["orders"]


@pytest.mark.parametrize("values", list(itertools.product([None, "", "127.0.0.1:9"], repeat=3)))
def test_the_process_beats_the_environment_s_file_which_beats_dotenv(staged, values):
    """No value is ever shown, but a blank one is refused, which tells which was taken."""
    process, *in_files = values
    for name, value in zip((".env.prod", ".env"), in_files, strict=True):
        staged.write(name, "" if value is None else f"SHOP_BROKERS={value}\n")
    staged.write(".env.dev", "SHOP_BROKERS=127.0.0.1:9\n")
    winner = next((value for value in values if value is not None), None)
    run = {"env": {"SHOP_BROKERS": process, "STREAMT_ENV": "prod"}}
    if winner:
        assert staged.notices(**run) == []
    else:
        assert ("is not set" if winner is None else "must not be blank") in staged.refusal(**run)


def test_a_default_serves_only_an_unset_variable(project):
    project.define(runtime=brokers("${SHOP_BROKERS:-127.0.0.1:9}"))
    assert list(project.objects()) == ["orders"]
    assert "must not be blank" in project.refusal(env={"SHOP_BROKERS": ""})


def test_a_python_environment_named_dotenv_is_passed_over(project):
    project.write(".env/pyvenv.cfg", "home = /usr/bin")
    assert project.notices() == []


@pytest.mark.parametrize("output", ["text", "json"])
@pytest.mark.parametrize(
    "runtime",
    [
        "\n  kafka:\n    bootstrap_server: hidden:9092",
        "\n  kafka:\n    bootstrap_servers: [hidden:9092]",
        "\n  kafka:\n    bootstrap_servers: hidden:9092,${SHOP_UNSET}",
        "\n  kafka:\n    bootstrap_servers: hidden: 9092",
        "\nkafka: {bootstrap_servers: hidden}",
        "{kafka: hidden}",
        "{kafka: {bootstrap_servers: hidden:9092,hidden:9093}}",
        "{kafka: {bootstrap_servers: a}, flink: {clusters: {a: {timeout: '${SHOP_VALUE}'}}}}",
    ],
)
def test_a_fault_in_the_runtime_shows_no_setting(project, runtime, output):
    project.write("stream_project.yml", f"project: {{name: a}}\nruntime: {runtime}\n")
    project.write(".env", "SHOP_VALUE=hidden\nhidden line\n")
    outcome = project.export(output=output, expect=1)
    printed = outcome.stdout + outcome.stderr
    assert "E501_PARSE_ERROR" in printed and "hidden" not in printed


def test_a_fault_beside_the_runtime_shows_no_setting(project):
    project.write(
        "stream_project.yml",
        "{project: {name: a, version: b}, runtime: {kafka: {bootstrap_servers: hidden}},"
        " models: [{name: m}, {name: m}]}",
    )
    report = project.export(output="text", expect=1).stderr
    assert "E505_ODCS_INVALID" in report and "hidden" not in report
