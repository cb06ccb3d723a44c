"""The manifests against the operator's own CRD, which no package holds: `make crd CRD=FILE`."""

import os
from pathlib import Path

import pytest
import yaml

from support import contract
from support.flink import IMAGE, complete_contract, for_flink
from support.kubernetes import (
    SECRETS,
    SQL,
    allow_lists,
    changes,
    deployment_of,
    versions,
)
from testbed.kubernetes import CONTEXT, KubectlError, Kubernetes

STRICT = ("apply", "--dry-run=server", "--validate=strict", "--filename=-")
FIELDS = {"id": "long!", "note": "string"}


@pytest.fixture(scope="session")
def kubernetes(testbed):
    with Kubernetes(testbed.folder / "kubernetes") as cluster:
        cluster.install(Path(os.environ["WEIR_CRD"]))
        yield cluster


@pytest.fixture
def namespace(kubernetes):
    return kubernetes.new_namespace()


def complete(topic, table):
    return complete_contract(topic, table, deployment={"context": CONTEXT, "image": IMAGE})


def plain(topic, table):
    return for_flink(contract(FIELDS, table, topic=topic))


def tuned(topic, table):
    deployment = {
        "name": "n" * 45,
        "parallelism": 8,
        "taskSlots": 4,
        "checkpointIntervalMs": 60_000,
        "checkpointTimeoutMs": 600_000,
        "idleTimeoutMs": 5000,
        "state": "suspended",
        "secretRefs": ["flink-storage", "123"],
        "jobManagerMemory": "2g",
        "taskManagerMemory": "8192m",
    }
    return for_flink(contract(FIELDS, table, topic=topic), deployment=deployment)


def with_sql(topic, table):
    document = plain(topic, table)
    sql = "SELECT id, note FROM source_events WHERE note <> '\n---\nkind: \"Pod\" # é'"
    document["build"]["properties"]["sql"] = sql
    return document


@pytest.fixture(params=[complete, plain, tuned, with_sql])
def document(request, namespace, topic, rest_table):
    made = request.param(topic, rest_table)
    deployment_of(made)["namespace"] = namespace.name
    return made


@pytest.fixture
def generated(weir, document):
    weir("generate", "flink", document, "--out", "out")
    [file] = (weir.folder / "out").rglob("*.yaml")
    return file.read_text()


def test_generated_manifests_pass_and_a_misspelt_field_does_not(kubernetes, generated):
    accepted = kubernetes.kubectl(*STRICT, "--output=name", stdin=generated).split()
    kinds = [name.partition("/")[0] for name in accepted]
    assert kinds == ["configmap", "flinkdeployment.flink.apache.org"]

    with pytest.raises(KubectlError, match=r'unknown field "spec\.job\.entryKlass"'):
        kubernetes.kubectl(*STRICT, stdin=generated.replace("entryClass:", "entryKlass:"))


def test_apply_stores_every_field_and_is_idempotent(weir, kubernetes, namespace, document):
    allowed = {SECRETS: "flink-storage,123", SQL: "test.events"}
    env = kubernetes.environment() | allow_lists(namespace.name) | allowed
    first = weir.json("apply", document, env=env)
    assert changes(first) == ["created", "created"]
    _, sent = yaml.safe_load_all(first.data["manifests"])
    assert namespace.deployments()[sent["metadata"]["name"]]["spec"] == sent["spec"]

    before = versions(namespace)
    assert changes(weir.json("apply", document, env=env)) == ["unchanged", "unchanged"]
    assert versions(namespace) == before
