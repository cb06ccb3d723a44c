"""The fixtures of the tests that run Flink, which docs/testing.md describes."""

import pytest

from testbed.flink import Flink, SessionCluster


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
