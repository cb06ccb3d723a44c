"""The pytest plugin that runs tests side by side, while each server still starts once.

pytest's main process keeps the servers that all workers share. A Fluss or Flink cluster is a lane
instead: one worker starts it, and runs its tests one after another.
"""

import os
from pathlib import Path

import pytest

from support import SEED
from testbed.fluss import Fluss
from testbed.keeper import Keeper, SharedServer, connect, serve
from testbed.locks import locked_in_turn
from testbed.process import end_with_parent

_CLUSTERS = {
    "fluss": {},
    "old_fluss": {"version": "0.7.0"},
    "replicated_fluss": {"tablet_servers": 2},
}
_SERVER_FIXTURES = {"shared_server", "any_fluss", *_CLUSTERS}
# Tests mostly wait. Beyond the limit, the longest lane decides how long they take.
_WORKERS_PER_CORE = 3
_MOST_WORKERS = 12
_TESTBED = pytest.StashKey()

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# Workers inherit it, so a random seed is the same in all.
os.environ["WEIR_SEED"] = str(SEED)


class _Testbed:
    """What the processes of one session have in common."""

    def __init__(self, folder, keeper):
        self.folder, self.keeper = folder, keeper

    def lane_folder(self, name):
        """For a server that one worker starts."""
        folder = self.folder / name
        assert not folder.exists(), f"{name} is another worker's: see Lanes in docs/testing.md"
        return folder

    def new_cluster(self, name):
        return Fluss(self.lane_folder(name), **_CLUSTERS[name])


class _MainProcess:
    def __init__(self, testbed):
        self._testbed = testbed
        self._address = serve(testbed.keeper)

    def pytest_configure_node(self, node):
        node.workerinput["testbed"] = (str(self._testbed.folder), self._address)

    # Before pytest removes their folders.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self):
        self._testbed.keeper.close()

    def pytest_terminal_summary(self, terminalreporter):
        terminalreporter.write_line(f"WEIR_SEED={SEED}")


@pytest.hookimpl(tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    """Tests that are named run in one process, which starts sooner and can print and debug."""
    if config.args_source == pytest.Config.ArgsSource.ARGS or config.option.keyword:
        return 0
    return min(_WORKERS_PER_CORE * len(os.sched_getaffinity(0)), _MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    config = session.config
    if hasattr(config, "workerinput"):
        end_with_parent()
        folder, address = config.workerinput["testbed"]
        config.stash[_TESTBED] = _Testbed(Path(folder), connect(address))
    else:
        folder = config._tmp_path_factory.mktemp("servers", numbered=False)
        config.stash[_TESTBED] = _Testbed(folder, Keeper(folder))
        config.pluginmanager.register(_MainProcess(config.stash[_TESTBED]))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SERVER_FIXTURES & set(item.fixturenames):
            item.add_marker("server")
        if lane := _lane_of(item):
            item.add_marker(pytest.mark.xdist_group(lane))
    # Lanes start first. Until the lane `alone` is through, the other workers need no server.
    items.sort(key=lambda item: item.get_closest_marker("server") is not None)


def _lane_of(item):
    """A fixture that picks a cluster at run time has the cluster's name as its parameter."""
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    names = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
    if "flink_cluster" in item.fixturenames:
        return "flink"
    alone = "alone" if item.get_closest_marker("alone") else None
    return next((cluster for cluster in _CLUSTERS if cluster in names), alone)


@pytest.fixture(scope="session")
def testbed(pytestconfig):
    return pytestconfig.stash[_TESTBED]


@pytest.fixture
def shared_server(request, testbed):
    """Gives a server by its name. One lock stands for them all, so no two tests can deadlock."""
    alone = request.node.get_closest_marker("alone") is not None
    with locked_in_turn(testbed.folder / "shared.lock", shared=not alone):
        yield lambda name: SharedServer(testbed.keeper, name, alone=alone)
