"""Contracts that are fit for Flink."""

import copy
import uuid

import yaml

from support.contracts import FIXTURES
from testbed.s3 import BUCKET

IMAGE = "registry.test/weir-flink@sha256:" + "0" * 64
_CATALOG_PROPERTIES = ("s3.endpoint", "s3.path-style-access", "client.region")


def flink_parameters(document):
    return document["build"]["properties"]["parameters"]["flink"]


def for_flink(document, *, source=None, deployment=None, **keys):
    """A copy of a `contract(...)` with all that `parameters.flink` needs.

    The arguments are laid over that; None removes a key.
    """
    document = copy.deepcopy(document)
    build = document["build"]
    build |= {"engine": "flink", "execution": {"trigger": {"type": "continuous"}}}
    build["properties"]["language"] = "flink_sql"
    parameters = build["properties"].setdefault("parameters", {})
    given = parameters.get("flink", {})
    # Nothing listens on port 1.
    new_source = {"bootstrapServers": "127.0.0.1:1", "groupId": _new_name("group")}
    new_deployment = {
        "name": "events",
        "namespace": "data",
        "context": "test",
        "serviceAccount": "flink",
        "image": IMAGE,
        "checkpointIntervalMs": 1000,
        **_new_state_uris(),
    }
    made = {
        "management": "operator",
        "source": _laid(new_source, given.get("source"), source),
        "deployment": _laid(new_deployment, given.get("deployment"), deployment),
        "catalogProperties": _take_catalog_properties(parameters) or given.get("catalogProperties"),
    }
    parameters["flink"] = _laid(given, made, keys)
    return document


def complete_contract(topic=None, table=None, *, source=None, deployment=None, **keys):
    """The specification's, with the addresses of `topic` and `table`, and the changes given."""
    document = yaml.safe_load((FIXTURES / "contracts/order_items.yaml").read_text())
    flink = flink_parameters(document)
    if topic:
        document["build"]["properties"]["stream"]["topic"] = topic.name
        flink["source"]["bootstrapServers"] = topic.kafka.bootstrap_servers
        flink["source"]["groupId"] = _new_name("group")
    if table:
        document["exposes"][0]["binding"] = table.binding()
        flink["deployment"] |= _new_state_uris()
        flink["catalogProperties"] = _take_catalog_properties({"weir": table.settings()})
    changed = {
        "source": _laid(flink["source"], source),
        "deployment": _laid(flink["deployment"], deployment),
    }
    document["build"]["properties"]["parameters"]["flink"] = _laid(flink, changed, keys)
    return document


def _take_catalog_properties(parameters):
    """Takes those that Flink has a key for, and drops S3's keys, which the environment has too."""
    settings = parameters.get("weir", {})
    iceberg = settings.get("iceberg", {})
    properties = iceberg.get("catalog_properties", {})
    taken = {name: properties.pop(name) for name in _CATALOG_PROPERTIES if name in properties}
    for name in ("s3.access-key-id", "s3.secret-access-key"):
        properties.pop(name, None)
    for holder, name in (
        (iceberg, "catalog_properties"),
        (settings, "iceberg"),
        (parameters, "weir"),
    ):
        if holder.get(name) == {}:
            del holder[name]
    return taken


def _new_state_uris():
    folder = f"s3://{BUCKET}/flink/{_new_name('job')}"
    return {
        "checkpointUri": f"{folder}/checkpoints",
        "savepointUri": f"{folder}/savepoints",
        "haUri": f"{folder}/ha",
    }


def _new_name(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:12]}"


def _laid(*layers):
    merged = {name: value for layer in layers for name, value in (layer or {}).items()}
    return {name: value for name, value in merged.items() if value is not None}
