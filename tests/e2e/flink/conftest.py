"""The fixtures of the tests that run Flink or Kubernetes, which docs/testing.md describes."""

import pytest

from testbed.flink import Flink, SessionCluster
from testbed.kubernetes import OPEN_CRD, Kubernetes


@pytest.fixture(scope="session")
def flink_cluster(testbed):
    # It takes only the address of S3, so it needs no lock on the shared servers.
    with SessionCluster(testbed.lane_folder("flink"), testbed.keeper.server("s3")) as cluster:
        yield cluster


@pytest.fixture
def flink(flink_cluster, shared_server):
    """Holds the shared servers until the test's jobs, which use them, are cancelled."""
    with Flink(flink_cluster) as view:
        yield view


@pytest.fixture(scope="session")
def kubernetes(testbed):
    """For tests in the xdist group of this name."""
    with Kubernetes(testbed.lane_folder("kubernetes")) as cluster:
        cluster.install(OPEN_CRD)
        yield cluster
