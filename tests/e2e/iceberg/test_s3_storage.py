"""How a table's files reach S3: settings, large files, outages and refusals."""

import base64
import dataclasses
import json

import pytest

from support import assert_rows, contract, write_jsonl
from testbed.proxy import Reply, refuse

FIELDS = {"text": "string"}
ROWS = [{"text": "one"}]
NO_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None, "AWS_REGION": None}


@pytest.fixture
def proxied(rest_table, s3_proxy, tmp_path):
    write_jsonl(tmp_path / "a", ROWS)
    return dataclasses.replace(rest_table, s3_endpoint=s3_proxy.url)


def with_properties(table, properties):
    return contract(FIELDS, table, settings={"iceberg": {"catalog_properties": properties}})


def s3_error(status, code):
    body = f"<Error><Code>{code}</Code><Message>injected</Message></Error>".encode()
    return lambda _request, _forward: Reply(status, body)


def test_properties_alone_are_enough_and_no_request_is_spare(weir, proxied, s3_proxy):
    job = contract(FIELDS, proxied, settings={"iceberg": {"upkeep": False}})
    weir("run", job, "--input", "a", env=NO_KEYS)
    assert_rows(proxied.rows(), ROWS)
    # The data file, its manifest and the manifest list.
    assert [request.method for request in s3_proxy.requests] == ["PUT"] * 3


def test_the_environment_stands_in_for_the_properties(weir, proxied, s3_proxy):
    job = contract(FIELDS, proxied)
    del job["build"]["properties"]["parameters"]["weir"]
    environment = {"AWS_ENDPOINT_URL": s3_proxy.url, "AWS_REGION": "eu-north-1"}
    weir("run", job, "--input", "a", env=environment)
    assert_rows(proxied.rows(), ROWS)
    headers = {name.lower(): value for name, value in s3_proxy.requests[0].headers.items()}
    assert "/eu-north-1/s3/" in headers["authorization"]


def test_a_large_file_arrives_whole_after_a_failed_part(weir, tmp_path, proxied, s3_proxy, rng):
    rows = [{"text": base64.b64encode(rng.randbytes(100_000)).decode()} for _ in range(250)]
    write_jsonl(tmp_path / "a", rows)
    rule = s3_proxy.on("PUT", "partNumber=2", refuse(500), times=3)
    job = contract(FIELDS, proxied)

    weir("run", job, "--input", "a", "--threads", 1)

    assert rule.hits == 3
    assert_rows(proxied.rows(), rows)
    shown = weir("show", job, "--format", "jsonl").stdout
    assert [json.loads(line) for line in shown.splitlines()] == rows


@pytest.mark.parametrize(
    "fault",
    [refuse(None), refuse(502), s3_error(503, "SlowDown"), s3_error(507, "NoSuchCode")],
    ids=["hang-up", "gateway", "throttled", "unknown"],
)
def test_an_outage_is_named_and_waited_out(weir, proxied, s3_proxy, fault):
    rule = s3_proxy.on("PUT", "", fault, times=None)
    run = weir.start("run", contract(FIELDS, proxied), "--input", "a")
    run.until_logged(s3_proxy.url)
    rule.lift()
    run.wait()
    assert_rows(proxied.rows(), ROWS)


def test_a_wrong_key_stops_the_run_and_is_not_printed(weir, proxied):
    job = with_properties(proxied, {"s3.secret-access-key": "not-the-secret"})
    refused = weir.json("run", job, "--input", "a", expect=3)
    assert refused.error_codes == ["s3-refused"]
    assert "not-the-secret" not in refused.stdout + refused.stderr


@pytest.mark.parametrize(
    "wrong",
    [{"s3.path-style-access": "yes"}, {"s3.access-key-id": ""}, {"s3.endpoint": "ftp://127.0.0.1"}],
)
def test_a_wrong_setting_is_refused(weir, proxied, wrong):
    refused = weir.json("run", with_properties(proxied, wrong), "--input", "a", expect=1)
    assert refused.error_codes == ["s3-settings"]
