"""Contracts that `weir apply` may deploy, and the look-ups that tests of it share."""

from support.flink import IMAGE, flink_parameters
from testbed.kubernetes import CONTEXT
from testbed.process import HOST

CONTEXTS = "FLUID_FLINK_KUBE_CONTEXT_ALLOWLIST"
NAMESPACES = "FLUID_FLINK_NAMESPACE_ALLOWLIST"
IMAGES = "FLUID_FLINK_IMAGE_ALLOWLIST"
SERVICE_ACCOUNTS = "FLUID_FLINK_SERVICE_ACCOUNT_ALLOWLIST"
SECRETS = "FLUID_FLINK_SECRET_ALLOWLIST"
SQL = "FLUID_FLINK_CONTRACT_SQL_ALLOWLIST"
HOSTS = "FLUID_ACQUISITION_DEPLOYMENT_HOST_ALLOWLIST"
SECRET_REFERENCES = "FLUID_ACQUISITION_SECRET_REF_ALLOWLIST"


def allow_lists(namespace="data"):
    """The variables that allow a plain `for_flink(...)`, and nothing more."""
    return {
        CONTEXTS: CONTEXT,
        NAMESPACES: namespace,
        IMAGES: IMAGE.partition("@")[0],
        SERVICE_ACCOUNTS: "flink",
        HOSTS: HOST,
        SECRETS: None,
        SQL: None,
        SECRET_REFERENCES: None,
    }


def deployment_of(document):
    return flink_parameters(document)["deployment"]


def changes(outcome):
    """What `weir apply` did to the ConfigMap, and to the FlinkDeployment."""
    return [each["change"] for each in outcome.data["objects"]]


def versions(namespace):
    """Differs after any write to one of its objects."""
    return {
        name: (each["metadata"]["resourceVersion"], each["metadata"].get("generation"))
        for name, each in (namespace.config_maps() | namespace.deployments()).items()
    }
