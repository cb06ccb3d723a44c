"""Vended credentials. S3 is behind a gate at which only the keys in force are good."""

import dataclasses
import json
import time

import pytest

from support import assert_rows, iceberg
from support.catalogs import NO_AWS_KEYS, LiveRun, amend_reply, land, with_properties
from support.numbered import assert_holds, numbered
from testbed.gates import DELEGATION, KeyVendor, catalog_error, yields_table
from testbed.process import free_port
from testbed.proxy import HttpProxy, Reply, refuse

TABLE = "/tables/events$"
REFRESH = "client.refresh-credentials-endpoint"


@pytest.fixture
def proxied(rest_table, catalog_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url)


@pytest.fixture
def vendor(s3_proxy):
    return KeyVendor(s3_proxy)


@pytest.fixture
def vended(proxied, vendor, catalog_proxy, s3_proxy):
    """Puts the vendor behind the rules that a test has made, and gives a contract with no keys."""

    def vend():
        catalog_proxy.on(".*", "", vendor.vend, times=None)
        s3_proxy.on(".*", "", vendor.admit, times=None)
        return with_properties(proxied, own_keys=False)

    return vend


@pytest.fixture
def three_files(weir, rest_table):
    land(weir, with_properties(rest_table))
    for record in numbered([1, 2]):
        iceberg.append(rest_table, [record])


def show(weir, document, **options):
    return weir("show", document, "--format", "jsonl", env=NO_AWS_KEYS, **options)


def assert_shows_all(outcome):
    assert_rows([json.loads(line) for line in outcome.stdout.splitlines()], numbered(range(3)))


def expire_first(vendor):
    """An action of S3 that refuses each kind of request for each file once."""
    seen = set()

    def action(request, forward):
        if (request.method, request.path) not in seen:
            seen.add((request.method, request.path))
            vendor.expire()
        return vendor.admit(request, forward)

    return action


def test_a_run_outlives_its_keys(weir, vended, vendor, proxied, s3_proxy):
    s3_proxy.on("PUT", "", expire_first(vendor), times=None)
    run = LiveRun(weir, vended(), proxied, env=NO_AWS_KEYS)
    for _ in range(3):
        run.commit()
    outcome = run.finish()

    assert sum(".parquet" in request.path for request in vendor.refused) >= 3
    assert "stalled" not in outcome.stderr
    assert_holds(proxied, range(3))


def test_a_compaction_in_a_run_outlives_its_keys(weir, vended, vendor, proxied, s3_proxy):
    def is_compacted():
        return any(each.summary.operation.value == "replace" for each in proxied.load().snapshots())

    s3_proxy.on("GET", "parquet", expire_first(vendor), times=None)
    run = LiveRun(weir, vended(), proxied, env=NO_AWS_KEYS)
    run.running.until(lambda: run.commit() or is_compacted())
    outcome = run.finish()

    assert any(each.method == "GET" and ".parquet" in each.path for each in vendor.refused)
    assert "warning" not in outcome.stderr
    assert_holds(proxied, range(run.sent))


def test_new_keys_need_no_new_connections(weir, vended, vendor, proxied, s3_proxy):
    run = LiveRun(weir, vended(), proxied, env=NO_AWS_KEYS)
    for _ in range(3):
        run.commit()
    run.finish()

    uploads = [request for request in s3_proxy.requests if ".parquet" in request.path]
    assert len({request.header("x-amz-security-token") for request in uploads}) >= 3
    assert len({request.client_port for request in uploads if request.method == "PUT"}) == 1


@pytest.mark.usefixtures("three_files")
@pytest.mark.parametrize("endpoint", ["none", "relative", "absolute", "another host"])
def test_a_reader_outlives_its_keys(
    weir, vended, vendor, proxied, catalog_proxy, s3_proxy, endpoint
):
    path = f"v1/namespaces/{proxied.database}/tables/events/credentials"
    s3_proxy.on("GET|HEAD", "", expire_first(vendor), times=None)
    with HttpProxy(free_port()) as other:
        bases = {"relative": "", "absolute": f"{proxied.uri}/", "another host": f"{other.url}/"}
        if endpoint in bases:
            vendor.config[REFRESH] = bases[endpoint] + path
        assert_shows_all(show(weir, vended()))

    refused = {(request.method, request.path.rpartition(".")[2]) for request in vendor.refused}
    assert refused >= {("HEAD", "avro"), ("GET", "avro"), ("GET", "parquet")}
    uses_endpoint = catalog_proxy.requests[-1].path == f"/{path}"
    assert uses_endpoint == (endpoint in {"relative", "absolute"})
    assert other.requests == []


@pytest.mark.usefixtures("three_files")
def test_keys_are_renewed_before_they_expire(weir, vended, vendor, s3_proxy):
    def outlast_the_keys(request, forward):
        reply = vendor.admit(request, forward)
        vendor.lifetime_seconds = 3600
        time.sleep(1.1)
        vendor.expire()
        return reply

    vendor.lifetime_seconds = 1
    s3_proxy.on(".*", "", outlast_the_keys)

    assert_shows_all(show(weir, vended()))
    assert vendor.refused == []


@pytest.mark.usefixtures("three_files")
@pytest.mark.parametrize(("status", "code"), [(503, "s3-unavailable"), (403, "parquet-unreadable")])
def test_keys_that_expire_within_a_file_and_cannot_be_renewed(
    weir, vended, vendor, catalog_proxy, s3_proxy, status, code
):
    outage = catalog_proxy.on(".*", "", refuse(status), times=0)

    def expire_for_good(request, forward):
        outage.times = None
        vendor.expire()
        return vendor.admit(request, forward)

    s3_proxy.on("GET", "parquet", expire_for_good)
    outcome = weir.json("show", vended(), env=NO_AWS_KEYS, expect=3)

    assert outcome.error_codes == [code]
    assert "cannot renew the table's S3 keys" in outcome.errors[0]["message"]


def test_an_outage_of_the_catalog_during_a_renewal_stalls_a_run(
    weir, vended, vendor, proxied, catalog_proxy, s3_proxy
):
    outage = catalog_proxy.on(".*", "", refuse(503), times=0)

    def expire_in_an_outage(request, forward):
        outage.times = None
        vendor.expire()
        return vendor.admit(request, forward)

    s3_proxy.on("PUT", "parquet", expire_in_an_outage)
    run = LiveRun(weir, vended(), proxied, env=NO_AWS_KEYS)
    run.send()
    run.running.until_logged("cannot renew the table's S3 keys")
    outage.lift()
    run.settle()
    run.finish()

    assert_holds(proxied, [0])


def test_keys_that_s3_forbids_end_the_run_and_are_not_printed(weir, vended, vendor, s3_proxy):
    def forbid(request, _forward):
        token = request.header("x-amz-security-token")
        error = f"<Error><Code>AccessDenied</Code><Message>Not for {token}</Message></Error>"
        return Reply(403, error.encode())

    s3_proxy.on("PUT", "", forbid, times=None)
    outcome = land(weir, vended(), env=NO_AWS_KEYS, expect=3)

    assert outcome.error_codes == ["s3-refused"]
    assert "Not for ***" in outcome.errors[0]["message"]


@pytest.mark.parametrize(
    ("properties", "own_keys"), [({}, True), ({f"header.{DELEGATION}": ""}, False)]
)
def test_a_user_with_keys_asks_for_none(weir, proxied, catalog_proxy, properties, own_keys):
    land(weir, with_properties(proxied, properties, own_keys))

    assert not any(request.header(DELEGATION) for request in catalog_proxy.requests)


def test_a_catalog_that_cannot_vend_is_asked_no_more(weir, proxied, catalog_proxy):
    def refuse_to_vend(request, forward):
        reply = forward(request) if request.method == "GET" else None
        if request.header(DELEGATION) and (reply is None or reply.status == 200):
            return catalog_error(400, "no credentials are available")
        return reply or forward(request)

    catalog_proxy.on(".*", "", refuse_to_vend, times=None)
    land(weir, with_properties(proxied, own_keys=False))

    last_load = [request for request in catalog_proxy.requests if yields_table(request)][-1]
    assert last_load.header(DELEGATION) == ""
    assert_holds(proxied, [0])


def test_a_table_that_asks_for_remote_signing_gets_the_chains_keys(weir, proxied, catalog_proxy):
    flag = "s3.remote-signing-enabled"
    action = amend_reply(lambda answer: answer.update(config={flag: "true"}))
    catalog_proxy.on("GET|POST", "/tables(/events)?$", action, times=None)
    warned = land(weir, with_properties(proxied, own_keys=False))
    quiet = land(weir, with_properties(proxied, {flag: "false"}, own_keys=False))

    assert [each.stderr.count("remote signing") for each in (warned, quiet)] == [1, 0]
    assert_holds(proxied, [0, 0])


def test_an_answer_that_is_cut_short_shows_no_key(weir, proxied, catalog_proxy):
    catalog_proxy.on(
        "GET", TABLE, lambda *_: Reply(200, b'{"config": {"s3.session-token": "t0p-s3')
    )
    outcome = land(weir, with_properties(proxied), expect=3)

    assert outcome.error_codes == ["table-damaged"]
    assert "t0p-s3" not in outcome.stdout + outcome.stderr
