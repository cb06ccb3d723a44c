"""SigV4, against SeaweedFS's own catalog and a stand-in for Glue. Nothing here reaches AWS."""

import dataclasses
import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from pyiceberg.table import StaticTable

from support import assert_rows
from support.catalogs import NO_AWS_KEYS, LiveRun, land, with_properties
from support.numbered import assert_holds, numbered
from testbed import sigv4
from testbed.gates import GlueStandIn, is_commit
from testbed.proxy import HttpProxy
from testbed.s3 import ACCESS_KEY, REGION, SECRET_KEY


def location_of(document):
    return document["exposes"][0]["binding"]["location"]


def test_seaweedfs_accepts_the_signatures(weir, s3, rest_table):
    bucket = f"tables-{uuid.uuid4().hex[:12]}"
    s3.create_table_bucket(bucket)
    commit_replies = []

    def note_reply(request, forward):
        commit_replies.append(reply := forward(request))
        return reply

    def signing(**more):
        properties = {"rest.sigv4-enabled": "true", "rest.signing-name": "s3", **more}
        # Its configuration gives no prefix.
        document = with_properties(rest_table, {**properties, "prefix": bucket})
        location_of(document).update(uri=proxy.url, warehouse=f"s3://{bucket}/")
        return document

    with HttpProxy(s3.catalog_port) as proxy:
        proxy.on("POST", "/tables/events$", note_reply, times=None)
        land(weir, signing(), [0])
        land(weir, signing(), [1])
        wrong = {"rest.access-key-id": ACCESS_KEY, "rest.secret-access-key": "wr0ng-s3cret"}
        (error,) = land(weir, signing(**wrong), [2], expect=3).errors

    assert "AWS keys" in error["hint"]
    newest = json.loads(commit_replies[-1].body)["metadata-location"]
    table = StaticTable.from_metadata(newest, {**s3.properties(), "s3.region": REGION})
    assert_rows(table.scan().to_arrow().to_pylist(), numbered([0, 1]))


@pytest.fixture
def glue(rest_table, catalog_proxy):
    """Makes a contract for `catalog: glue`, whose `uri` and `s3.endpoint` are on this machine."""

    def make(secrets_by_key, properties=None, table=rest_table):
        catalog_proxy.on(".*", "", GlueStandIn(secrets_by_key), times=None)
        document = with_properties(table, properties)
        location = location_of(document)
        del location["warehouse"]
        location.update(catalog="glue", uri=f"{catalog_proxy.url}/iceberg")
        location.update(region=GlueStandIn.REGION, account=GlueStandIn.ACCOUNT)
        settings = document["build"]["properties"]["parameters"]["weir"]["iceberg"]
        settings["location"] = f"s3://warehouse/glue/{table.database}"
        return document

    return make


def test_glue_with_the_keys_of_the_environment(weir, glue, rest_table, catalog_proxy):
    land(weir, glue({ACCESS_KEY: SECRET_KEY}))

    assert rest_table.load().location() == f"s3://warehouse/glue/{rest_table.database}"
    (commit,) = filter(is_commit, catalog_proxy.requests)
    assert commit.header("Content-Type") == "application/json"
    assert len({request.client_port for request in catalog_proxy.requests}) == 1
    assert_holds(rest_table, [0])


def test_glue_needs_a_location_only_for_a_new_table(weir, glue, rest_table):
    document = glue({ACCESS_KEY: SECRET_KEY})
    settings = document["build"]["properties"]["parameters"]["weir"]["iceberg"]
    location = settings.pop("location")
    for command in (["plan"], ["run", "--input", "-"]):
        assert weir.json(*command, document, expect=1).error_codes == ["missing-setting"]
    assert not rest_table.exists()

    settings["location"] = location
    weir("run", document, "--input", "-")
    del settings["location"]
    land(weir, document)
    assert_holds(rest_table, [0])


def test_a_session_and_a_token_and_a_path_with_escapes(weir, glue, rest_table, catalog_proxy):
    table = dataclasses.replace(rest_table, table="évents:1")
    keys = {"rest.access-key-id": "TEMPORARY", "rest.secret-access-key": "s3:cr/et+"}
    properties = {**keys, "rest.session-token": "se55ion", "token": "b3arer"}
    land(weir, glue({"TEMPORARY": "s3:cr/et+"}, properties, table))

    for request in catalog_proxy.requests:
        assert request.header("X-Amz-Security-Token") == "se55ion"
        assert request.header("Original-Authorization") == "Bearer b3arer"
        assert "x-amz-security-token" in sigv4.claim_of(request).headers
    assert_holds(table, [0])


def test_the_keys_of_the_aws_chain_are_renewed(weir, glue, rest_table, catalog_proxy, tmp_path):
    def hand_out(key):
        expiry = (datetime.now(UTC) + timedelta(seconds=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
        keys = {"AccessKeyId": key, "SecretAccessKey": f"{key}-secret", "SessionToken": "se55ion"}
        staged = tmp_path / "staged.json"
        staged.write_text(json.dumps({"Version": 1, **keys, "Expiration": expiry}))
        staged.rename(tmp_path / "keys.json")

    def last_key():
        return sigv4.claim_of(catalog_proxy.requests[-1]).key

    (tmp_path / "config").write_text(f"[default]\ncredential_process = cat {tmp_path}/keys.json\n")
    hand_out("FIRST")
    document = glue({key: f"{key}-secret" for key in ("FIRST", "SECOND")})
    env = NO_AWS_KEYS | {"AWS_CONFIG_FILE": str(tmp_path / "config")}
    run = LiveRun(weir, document, rest_table, env=env)
    run.commit()
    assert last_key() == "FIRST"
    hand_out("SECOND")
    run.running.until(lambda: run.commit() or last_key() == "SECOND")
    run.finish()

    assert_holds(rest_table, range(run.sent))


def test_missing_and_wrong_keys_are_explained(weir, glue, catalog_proxy):
    document = glue({ACCESS_KEY: "another secret"})
    missing = land(weir, document, env=NO_AWS_KEYS, expect=1)
    assert (missing.error_codes, catalog_proxy.requests) == (["aws-keys-missing"], [])

    (error,) = land(weir, document, expect=3).errors
    assert error["message"].endswith("answered 403: The signature does not match.")
    assert "'rest.signing-region'" in error["hint"]
