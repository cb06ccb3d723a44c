"""The manifests as PyYAML reads them, their options as Flink reads them, and the job's image."""

import hashlib
import re
from xml.etree import ElementTree

import pytest
import yaml

from support.flink import complete_contract
from support.program import REPOSITORY
from testbed.s3 import BUCKET

IMAGE_FOLDER = REPOSITORY / "docker/flink"


def generate(weir, document):
    """The ConfigMap and the FlinkDeployment."""
    weir("generate", "flink", document, "--out", "out")
    [file] = (weir.folder / "out").rglob("*.yaml")
    config_map, deployment = yaml.safe_load_all(file.read_bytes())
    return config_map, deployment


def options(weir, document):
    return generate(weir, document)[1]["spec"]["flinkConfiguration"]


def test_the_complete_contract_has_the_defaults_of_fluid(weir):
    _, deployment = generate(weir, complete_contract())
    spec = deployment["spec"]
    assert (deployment["apiVersion"], deployment["kind"], spec["flinkVersion"]) == (
        "flink.apache.org/v1beta1",
        "FlinkDeployment",
        "v2_1",
    )
    assert (spec["image"], spec["serviceAccount"]) == ("forge-flink@sha256:" + "0" * 64, "flink")
    assert spec["jobManager"]["resource"]["memory"] == "1024m"
    assert spec["taskManager"]["resource"]["memory"] == "2048m"
    job = {"parallelism": 1, "state": "running", "upgradeMode": "savepoint"}
    assert spec["job"].items() >= (job | {"allowNonRestoredState": False}).items()
    assert "initialSavepointPath" not in spec["job"]
    expected = {
        "execution.checkpointing.interval": "10000 ms",
        "execution.checkpointing.timeout": "120000 ms",
        "table.exec.source.idle-timeout": "60000 ms",
        "taskmanager.numberOfTaskSlots": "2",
        "high-availability.type": "kubernetes",
        "high-availability.storageDir": "s3://flink-state/order-items/ha",
        "kubernetes.operator.job.upgrade.last-state-fallback.enabled": "false",
    }
    assert spec["flinkConfiguration"].items() >= expected.items()


def test_each_key_of_the_deployment_arrives(weir):
    keys = {"parallelism": 6, "taskSlots": 3, "idleTimeoutMs": 5, "state": "suspended"}
    keys |= {"jobManagerMemory": "2g", "taskManagerMemory": "3000m", "secretRefs": ["b", "a"]}
    storage = {"s3.endpoint": "http://127.0.0.1:1", "s3.path-style-access": "true"}
    spec = generate(weir, complete_contract(deployment=keys, catalogProperties=storage))[1]["spec"]
    assert (spec["job"]["parallelism"], spec["job"]["state"]) == (6, "suspended")
    assert spec["jobManager"]["resource"]["memory"] == "2g"
    assert spec["taskManager"]["resource"]["memory"] == "3000m"
    [container] = spec["podTemplate"]["spec"]["containers"]
    assert container["name"] == "flink-main-container"
    assert container["envFrom"] == [{"secretRef": {"name": "b"}}, {"secretRef": {"name": "a"}}]
    expected = {
        "taskmanager.numberOfTaskSlots": "3",
        "table.exec.source.idle-timeout": "5 ms",
        "s3.endpoint": "http://127.0.0.1:1",
        "s3.path.style.access": "true",
    }
    assert spec["flinkConfiguration"].items() >= expected.items()


ENDPOINT = {"s3.endpoint": "http://127.0.0.1:1"}


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({"client.region": "north"}, {}),
        (ENDPOINT, ENDPOINT | {"s3.path.style.access": "true"}),
        (
            ENDPOINT | {"s3.path-style-access": "false", "client.region": "north"},
            ENDPOINT | {"s3.path.style.access": "false", "s3.endpoint.region": "north"},
        ),
    ],
)
def test_state_reaches_the_store_as_the_table_does(weir, properties, expected):
    found = options(weir, complete_contract(catalogProperties=properties))
    assert {name: value for name, value in found.items() if name.startswith("s3.")} == expected


def test_the_job_finds_its_script_in_a_config_map_named_by_its_content(weir):
    name = "a-name-of-forty-five-characters-at-the-utmost"
    config_map, deployment = generate(weir, complete_contract(deployment={"name": name}))
    [(key, script)] = config_map["data"].items()
    [file] = (weir.folder / "out").rglob("*.sql")
    assert script.encode() == file.read_bytes()
    assert config_map["immutable"] is True
    digest = hashlib.sha256(script.encode()).hexdigest()
    assert config_map["metadata"]["name"] == f"{name[:40]}-{digest[:16]}"
    assert deployment["metadata"]["name"] == name

    pod = deployment["spec"]["podTemplate"]["spec"]
    [volume], [mount] = pod["volumes"], pod["containers"][0]["volumeMounts"]
    assert volume == {"name": mount["name"], "configMap": {"name": config_map["metadata"]["name"]}}
    assert deployment["spec"]["job"]["args"] == [
        "--scriptUri",
        f"file://{mount['mountPath']}/{key}",
    ]
    for metadata in (config_map["metadata"], deployment["metadata"]):
        assert metadata["namespace"] == "data-products"
        assert metadata["annotations"]["weir/pipeline"] == "commerce.order_items/ingest-order-items"


@pytest.mark.parametrize(
    ("in_file", "own", "expected"),
    [(2000, None, "2000 ms"), (None, "5m", "300000 ms"), (2000, "3s", "3000 ms")],
)
def test_weirs_commit_interval_beats_the_checkpoint_interval(weir, in_file, own, expected):
    document = complete_contract(deployment={"checkpointIntervalMs": in_file})
    if own:
        document["build"]["properties"]["parameters"]["weir"] = {"commit_interval": own}
    assert options(weir, document)["execution.checkpointing.interval"] == expected


@pytest.mark.parametrize("word", ["no", "null", "on", "007", "1e3", "0x1f", "2026-01-01"])
def test_a_name_that_yaml_could_misread_stays_text(weir, word):
    keys = {"namespace": word, "serviceAccount": word, "secretRefs": [word]}
    _, deployment = generate(weir, complete_contract(deployment=keys))
    spec = deployment["spec"]
    assert deployment["metadata"]["namespace"] == spec["serviceAccount"] == word
    assert spec["podTemplate"]["spec"]["containers"][0]["envFrom"] == [
        {"secretRef": {"name": word}}
    ]


@pytest.mark.parametrize(
    "text", ["a\n---\nkind: Pod", "a: [*b, &c] # d", "'\"`\\", "a\u2028b\u0085c\té😀"]
)
def test_hostile_values_stay_data(weir, text):
    image = "*a:{b}'\"#@sha256:" + "f" * 64
    folder = "s3://state/'\"{a}:[é]\\"
    document = complete_contract(deployment={"image": image, "haUri": folder})
    line = text.replace("\n", " ")
    own = {
        "iceberg": {"catalog_properties": {"s3.endpoint": line}, "table_properties": {"a": text}}
    }
    document["build"]["properties"]["parameters"]["weir"] = own
    config_map, deployment = generate(weir, document)
    [file] = (weir.folder / "out").rglob("*.sql")
    assert list(config_map["data"].values()) == [file.read_bytes().decode()]
    assert deployment["spec"]["image"] == image
    configuration = deployment["spec"]["flinkConfiguration"]
    assert configuration["high-availability.storageDir"] == folder
    assert configuration["s3.endpoint"] == line


def test_flink_takes_the_options_as_they_are_meant(weir, flink, request):
    folder = f"s3://{BUCKET}/flink/{request.node.name}"
    keys = {"checkpointUri": f"{folder}/checkpoints", "savepointUri": f"{folder}/savepoints"}
    keys |= {"parallelism": 2, "checkpointIntervalMs": 1100, "checkpointTimeoutMs": 77000}
    configuration = options(weir, complete_contract(deployment=keys))
    of_cluster = ("high-availability.", "kubernetes.", "taskmanager.")
    job = flink.submit(
        [
            "CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '2')",
            "CREATE TABLE b (n INT) WITH ('connector' = 'blackhole')",
            "INSERT INTO b SELECT n FROM a",
        ],
        {key: value for key, value in configuration.items() if not key.startswith(of_cluster)},
    )
    assert job.wait_for_checkpoint().startswith(keys["checkpointUri"])
    assert job.name == configuration["pipeline.name"]
    checkpoints = flink.get(f"/jobs/{job.id}/checkpoints/config")
    expected = {"mode": "exactly_once", "interval": 1100, "timeout": 77000}
    expected["externalization"] = {"enabled": True, "delete_on_cancellation": False}
    assert checkpoints.items() >= expected.items()
    execution = flink.get(f"/jobs/{job.id}/config")["execution-config"]
    assert execution["job-parallelism"] == 2
    assert "exponential" in execution["restart-strategy"].lower()


def jars(pom):
    names = {"": "http://maven.apache.org/POM/4.0.0"}
    dependencies = ElementTree.parse(pom).iterfind("dependencies/dependency", names)
    return {
        each.findtext("artifactId", "", names): each.findtext("version", "", names)
        for each in dependencies
    }


def test_the_image_has_the_jars_that_the_tests_run(weir):
    tested = jars(REPOSITORY / "tests/testbed/java/flink/pom.xml")
    dockerfile = (IMAGE_FOLDER / "Dockerfile").read_text()
    [version] = re.findall(r"^FROM flink:([\d.]+)-java17$", dockerfile, re.MULTILINE)
    environment = (REPOSITORY / "tests/testbed/java/flink/environment.yml").read_text()
    assert f"apache-flink-libraries={version}\n" in environment
    in_base = {"flink-sql-gateway": version, "flink-s3-fs-hadoop": version}
    for name in in_base:
        assert f"/opt/flink/opt/{name}-*.jar" in dockerfile
    assert jars(IMAGE_FOLDER / "pom.xml") | in_base == tested
    job = generate(weir, complete_contract())[1]["spec"]["job"]
    assert f" {job['jarURI'].removeprefix('local://')}\n" in dockerfile
