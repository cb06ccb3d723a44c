"""The manual's commands that need Flink or Kubernetes. tests/e2e/manual has the others."""

from contextlib import closing

import pytest
from confluent_kafka import Consumer, TopicPartition

from manual.help import example_of
from manual.reader import following
from support import assert_rows
from support.timing import PATIENCE_SECONDS
from testbed.kubernetes import Namespace
from testbed.tables import RestTable

CONTRACT = "examples/flink/contract.yaml"
CLICK = {"visitor": "v1", "page": "/"}


@pytest.fixture
def servers(kafka, catalog, s3):
    return {"kafka": kafka, "catalog": catalog, "s3": s3}


@pytest.fixture
def clicks(catalog, new_topic):
    """Gives a reader the example's contract, and returns its topic, with one click, and table."""

    def prepare(reader):
        reader.copy(CONTRACT, "contract.yaml")
        topic = new_topic(name=reader.own("topic", "web.clicks"))
        reader.own("groupId", "web-clicks")
        topic.produce([CLICK])
        return topic, RestTable(catalog, reader.own("database", "analytics"), "clicks")

    return prepare


@pytest.fixture
def development(kubernetes, tmp_path):
    """The variables with which kubectl has the manual's context."""
    config = kubernetes.write_config(tmp_path / "kubeconfig", context="development")
    return kubernetes.environment() | {"KUBECONFIG": str(config)}


def group_offset(topic, group):
    with closing(Consumer(topic.kafka.client_properties() | {"group.id": group})) as consumer:
        return consumer.committed([TopicPartition(topic.name, 0)], PATIENCE_SECONDS)[0].offset


def test_the_example(weir, flink, servers):
    with following(weir, "examples/flink/README.md", flink=flink, **servers) as reader:
        reader.own("topic", "web.clicks")
        reader.own("groupId", "web-clicks")
        table = RestTable(servers["catalog"], reader.own("database", "analytics"), "clicks")
        reader.run_to("weir show")
        flink.wait_for_job().until(lambda: table.count() >= 3)
    assert sorted(row["path"] for row in table.rows()) == ["/", "/docs", "/pricing"]


def test_generating(weir):
    with following(weir, "docs/flink.md") as reader:
        reader.copy(CONTRACT, "contract.yaml")
        reader.type(example_of(weir, "generate flink").line)


def test_handing_over_and_back(weir, flink, servers, clicks):
    with following(weir, "docs/flink-hand-over.md", flink=flink, **servers) as reader:
        topic, table = clicks(reader)
        group = reader.own("groupId", "web-clicks")
        native = reader.start("weir run contract.yaml")
        native.until(table.count)

        following_the_job = reader.start("weir run contract.yaml --engine flink")
        job = following_the_job.until(flink.jobs)[0]
        topic.produce([CLICK])
        assert "positions-owned" in native.wait(expect=3).stderr
        job.until(lambda: table.count() >= 2)
        job.until(lambda: group_offset(topic, group) == 2)
        following_the_job.stop()
        topic.produce([CLICK])
    assert_rows(table.rows(), [{"visitor": "v1", "path": "/"}] * 3)


@pytest.mark.xdist_group("kubernetes")
def test_applying(weir, kubernetes, development, servers, clicks):
    kubernetes.kubectl("create", "namespace", "data-products")
    with following(weir, "docs/flink-kubernetes.md", env=development, **servers) as reader:
        clicks(reader)
        reader.run_to("weir apply")
        reader.type(example_of(weir, "apply").line)
    job = Namespace(kubernetes, "data-products").deployments()["web-clicks"]["spec"]["job"]
    assert job["initialSavepointPath"].endswith("savepoint-1a2b3c")
