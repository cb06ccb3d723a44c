"""What a REST catalog's configuration and statuses make weir do."""

import dataclasses
import time

import pytest
from tended import appending, fill, keeping, operations, rows, snapshot_ids

from support.catalogs import LiveRun, amend_reply, land, with_properties
from support.numbered import assert_holds
from testbed.gates import is_commit
from testbed.proxy import HttpProxy, Reply, json_reply

TABLE = "/tables/events$"


@pytest.fixture
def proxied(rest_table, catalog_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url)


def override(catalog_proxy, overrides):
    action = amend_reply(lambda config: config["overrides"].update(overrides))
    catalog_proxy.on("GET", "^/v1/config", action, times=None)


def test_the_catalog_may_move_with_a_warning_about_credentials(
    weir, proxied, catalog, catalog_proxy
):
    with HttpProxy(catalog.port) as other:
        override(catalog_proxy, {"uri": other.url})
        for secret in ({"token": "s3cr3t"}, {"header.X-Api-Key": "s3cr3t"}):
            assert f"to {other.url}, which" in land(weir, with_properties(proxied, secret)).stderr
        assert "credentials" not in land(weir, with_properties(proxied)).stderr

    assert sum(map(is_commit, other.requests)) == 3
    assert_holds(proxied, [0, 0, 0])


def test_another_path_and_separator(weir, proxied, catalog, catalog_proxy):
    def as_the_catalog_expects(request, forward):
        assert "%1F" not in request.path
        path = request.path.removeprefix("/moved").replace("%7C", "%1F")
        return forward(dataclasses.replace(request, path=path))

    moved = {"uri": f"{proxied.uri}/moved/", "warehouse": "elsewhere", "clients": 4, "none": None}
    override(catalog_proxy, {**moved, "namespace-separator": "%7C"})
    catalog_proxy.on(".*", "^/moved/v1/", as_the_catalog_expects, times=None)
    table = dataclasses.replace(proxied, database=f"{proxied.database}.eu")
    land(weir, with_properties(table, {"token": "s3cr3t"}))

    path = f"/moved/v1/namespaces/{proxied.database}%7Ceu/tables/events"
    assert catalog_proxy.requests[-1].path == path
    assert catalog.client().load_table((proxied.database, "eu", "events")).scan().count() == 1


def test_only_listed_endpoints_are_used(weir, proxied, catalog, catalog_proxy):
    table = "/v1/{prefix}/namespaces/{namespace}/tables"
    endpoints = [f"GET {table}/{{table}}"]
    action = amend_reply(lambda config: config.update(endpoints=endpoints))
    catalog_proxy.on("GET", "^/v1/config", action, times=None)
    catalog.client().create_namespace(proxied.database)

    (error,) = land(weir, with_properties(proxied), expect=3).errors
    assert error["message"].endswith(f"does not list the endpoint POST {table}")

    endpoints += [f"POST {table}", f"POST {table}/{{table}}"]
    land(weir, with_properties(proxied))
    assert all("/tables" in each.path or "/config" in each.path for each in catalog_proxy.requests)
    assert_holds(proxied, [0])


@pytest.mark.parametrize(
    ("method", "status", "applies", "next_method"),
    [("GET", 503, False, "GET"), ("POST", 429, False, "POST"), ("POST", 503, True, "GET")],
)
def test_retry_after_is_obeyed(weir, proxied, catalog_proxy, method, status, applies, next_method):
    moments, methods = [], []

    def note(request, forward):
        moments.append(time.monotonic())
        methods.append(request.method)
        return forward(request)

    def ask_for_a_pause(request, forward):
        if applies:
            forward(request)
        moments.append(time.monotonic())
        following.times = 1
        return Reply(status, headers={"Retry-After": "1"})

    following = catalog_proxy.on(".*", "", note, times=0)
    catalog_proxy.on(method, TABLE, ask_for_a_pause)
    land(weir, with_properties(proxied))

    assert moments[1] - moments[0] >= 1
    assert methods == [next_method]
    assert_holds(proxied, [0])


def test_a_long_pause_keeps_no_run_from_stopping(weir, proxied, catalog_proxy):
    catalog_proxy.on("POST", TABLE, lambda *_: Reply(429, headers={"Retry-After": "3600"}))
    run = LiveRun(weir, with_properties(proxied), proxied)
    run.send()
    run.running.until_logged("stalled")
    outcome = run.running.stop(expect=3)

    assert "has asked for a pause" in outcome.stderr
    assert is_commit(catalog_proxy.requests[-1])


def test_a_success_without_the_table_is_not_believed(weir, proxied, catalog_proxy):
    rule = catalog_proxy.on("POST", TABLE, lambda *_: json_reply(200, {"Output": "unknown"}))
    land(weir, with_properties(proxied))

    assert rule.hits == 1
    assert_holds(proxied, [0])


def test_damage_that_only_a_commit_reads_is_an_error(weir, proxied, rest_table, catalog_proxy):
    def damage(table):
        table["metadata"]["statistics"] = [{"snapshot-id": 1.5}]

    fill(weir, appending(rest_table), rest_table, [rows([0]), rows([1])])
    before = snapshot_ids(rest_table)
    catalog_proxy.on("GET", TABLE, amend_reply(damage), times=None)
    file = appending(proxied, upkeep=keeping(1, compaction=False))
    (error,) = weir.json("maintain", file, expect=3).errors

    assert error["code"] == "table-damaged"
    assert "1.5 is no whole number" in error["message"]
    # Manifests are merged first, in a commit that does not read the statistics.
    assert snapshot_ids(rest_table)[:-1] == before
    assert operations(rest_table)[-1] == "replace"
