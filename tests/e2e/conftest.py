"""The fixtures of the end-to-end tests, which docs/testing.md describes."""

import random
import uuid
from functools import partial

import pytest

from support import SEED, Topic, Weir
from testbed.iceberg_java import IcebergJava
from testbed.proxy import HttpProxy
from testbed.registry import Registry
from testbed.tables import LocalTable, ParquetFolder, RestTable

_REST_TABLE = pytest.param("rest_table", marks=pytest.mark.server)


@pytest.fixture
def weir(tmp_path, tmp_path_factory):
    program = Weir(tmp_path, logs=tmp_path_factory.mktemp("logs"))
    yield program
    # pytest shows this only if the test has failed.
    for running in program.started[-5:]:
        print(running.report())
    for running in program.started:
        running.kill()


@pytest.fixture
def rng(request):
    """Gives a test the same numbers for the same seed, whichever other tests run."""
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def kafka(shared_server):
    return shared_server("kafka")


@pytest.fixture
def s3(shared_server):
    return shared_server("s3")


@pytest.fixture
def catalog(shared_server):
    return shared_server("catalog")


@pytest.fixture(scope="session")
def fluss(testbed):
    with testbed.new_cluster("fluss") as cluster:
        yield cluster


@pytest.fixture(scope="session")
def old_fluss(testbed):
    with testbed.new_cluster("old_fluss") as cluster:
        yield cluster


@pytest.fixture(scope="session")
def replicated_fluss(testbed):
    with testbed.new_cluster("replicated_fluss") as cluster:
        yield cluster


@pytest.fixture(params=["fluss", "old_fluss"], ids=["fluss09", "fluss07"])
def any_fluss(request):
    """Runs a test on each version of Fluss."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def java(testbed):
    return IcebergJava(partial(testbed.keeper.call, "java", "answer"))


@pytest.fixture
def registry():
    with Registry() as server:
        yield server


@pytest.fixture
def new_topic(kafka):
    return lambda **options: Topic(kafka, kafka.create_topic(**options))


@pytest.fixture
def topic(new_topic):
    return new_topic()


@pytest.fixture
def local_table(tmp_path):
    return LocalTable(tmp_path / "warehouse")


@pytest.fixture
def rest_table(catalog):
    return RestTable(catalog, database=f"db_{uuid.uuid4().hex[:12]}")


@pytest.fixture
def parquet_folder(tmp_path):
    return ParquetFolder(tmp_path / "landed")


@pytest.fixture(params=["local_table", _REST_TABLE])
def table(request):
    """Runs a test on each kind of Iceberg catalog."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["local_table", _REST_TABLE, "parquet_folder"])
def target(request):
    """Runs a test on each target that stores positions."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def catalog_proxy(catalog):
    with HttpProxy(catalog.port) as proxy:
        yield proxy


@pytest.fixture
def s3_proxy(s3):
    with HttpProxy(s3.port) as proxy:
        yield proxy
