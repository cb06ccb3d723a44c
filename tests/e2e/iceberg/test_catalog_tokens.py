"""Bearer tokens and OAuth2, with Apache's catalog behind a gate."""

import base64
import dataclasses
from urllib.parse import quote

import pytest

from support.catalogs import LiveRun, amend_reply, land, with_properties
from support.numbered import assert_holds
from testbed.gates import TokenGate, is_commit, yields_table
from testbed.process import free_port
from testbed.proxy import HttpProxy, json_reply, refuse

TABLE = "/tables/events$"


@pytest.fixture
def proxied(rest_table, catalog_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url)


@pytest.fixture
def gate():
    return TokenGate()


@pytest.fixture
def token_server():
    with HttpProxy(free_port()) as server:
        yield server


@pytest.fixture
def guarded(proxied, catalog_proxy, token_server, gate):
    """Puts the gate behind the rules that a test has made, and gives a contract that passes it."""

    def guard(**properties):
        token_server.on("POST", "^/token$", gate.issue, times=None)
        catalog_proxy.on(".*", "", gate.admit, times=None)
        login = {"credential": gate.CREDENTIAL, "oauth2-server-uri": f"{token_server.url}/token"}
        return with_properties(proxied, login | properties)

    return guard


def test_one_token_and_one_connection_serve_a_run(weir, guarded, gate, proxied, catalog_proxy):
    wishes = {"scope": "PRINCIPAL_ROLE:ALL read", "audience": "lake", "resource": "urn:lake?a=b"}
    land(weir, guarded(**wishes, **{"rest.auth.type": "oauth2"}))

    client = {"client_id": gate.CLIENT, "client_secret": gate.SECRET}
    assert gate.forms == [{"grant_type": "client_credentials", **client, **wishes}]
    assert len({request.client_port for request in catalog_proxy.requests}) == 1
    assert_holds(proxied, [0])


def test_by_default_the_catalog_issues_tokens(weir, gate, proxied, catalog_proxy):
    catalog_proxy.on("POST", "^/v1/oauth/tokens$", gate.issue, times=None)
    catalog_proxy.on(".*", "", gate.admit, times=None)
    land(weir, with_properties(proxied, {"credential": gate.CREDENTIAL, "header.Realm": "eu"}))

    assert gate.forms[0]["scope"] == "catalog"
    assert catalog_proxy.requests[0].header("Realm") == "eu"
    assert_holds(proxied, [0])


@pytest.mark.parametrize("status", [401, 419])
def test_a_commit_whose_token_has_expired_lands_once(
    weir, guarded, gate, proxied, catalog_proxy, status
):
    commits = []

    def expire_at_every_third(request, forward):
        commits.append(request)
        if len(commits) % 3 == 1:
            gate.expire()
        return gate.admit(request, forward)

    gate.refusal = status
    catalog_proxy.on("POST", TABLE, expire_at_every_third, times=None)
    run = LiveRun(weir, guarded(), proxied)
    for _ in range(5):
        run.commit()
    outcome = run.finish()

    assert sum(map(is_commit, gate.refused)) >= 3
    assert commits[0].body == commits[1].body
    assert "stalled" not in outcome.stderr
    assert_holds(proxied, range(5))


def test_a_token_is_renewed_before_it_expires(weir, guarded, gate, proxied, catalog_proxy):
    gate.expires_in = 1
    run = LiveRun(weir, guarded(), proxied)
    run.running.until(lambda: run.commit() or len(gate.issued) >= 2)
    run.finish()

    assert gate.refused == []
    assert catalog_proxy.requests[-1].header("Authorization") == f"Bearer {gate.issued[-1]}"
    assert_holds(proxied, range(run.sent))


@pytest.mark.parametrize("status", [503, None])
def test_an_outage_of_the_token_server_stalls_a_run(
    weir, guarded, gate, proxied, token_server, status
):
    outage = token_server.on("POST", "", refuse(status), times=0)
    run = LiveRun(weir, guarded(), proxied)
    run.commit()
    outage.times = None
    gate.expire()
    run.send()
    run.running.until_logged("stalled")
    outage.lift()
    run.settle()

    assert f"the token server at {token_server.url}/token" in run.finish().stderr
    assert_holds(proxied, [0, 1])


def test_without_refresh_an_expired_token_ends_the_run(weir, guarded, gate, proxied):
    run = LiveRun(weir, guarded(**{"token-refresh-enabled": "false"}), proxied)
    run.commit()
    gate.expire()
    run.send()
    outcome = run.finish(expect=3)

    assert "401: Bearer *** has expired" in outcome.stderr
    assert len(gate.issued) == 1
    assert_holds(proxied, [0])


def test_a_token_that_is_never_accepted_is_renewed_once(weir, guarded, gate, catalog_proxy):
    catalog_proxy.on(".*", "", refuse(401), times=None)

    assert land(weir, guarded(), expect=3).error_codes == ["catalog-refused"]
    assert len(gate.issued) == 2


def test_a_given_token_serves_until_the_credential_is_needed(weir, guarded, gate, proxied):
    run = LiveRun(weir, guarded(token=gate.new_token()), proxied)
    run.commit()
    assert gate.forms == []
    gate.expire()
    run.commit()
    run.finish()

    assert len(gate.forms) == 1


def test_a_wrong_secret_is_explained_and_not_printed(weir, guarded, gate, catalog_proxy):
    secret = "wr0ng s3cret/+"
    outcome = land(weir, guarded(credential=f"{gate.CLIENT}:{secret}"), expect=3)

    assert outcome.error_codes == ["token-refused"]
    assert "401: invalid_client (no client has ***" in outcome.errors[0]["message"]
    for spelling in (secret, quote(secret, safe="")):
        assert spelling not in outcome.stdout + outcome.stderr
    assert catalog_proxy.requests == []


@pytest.mark.parametrize(
    ("answer", "code", "status"),
    [
        ({"id_token": "t0p-s3cret"}, "token-refused", 3),
        ({"access_token": "t0p-s3cret", "token_type": "mac"}, "token-refused", 3),
        ({"access_token": "t0p-s3cret\r\nX-More: 1"}, "bad-setting", 1),
    ],
)
def test_a_useless_token_is_not_sent(
    weir, guarded, token_server, catalog_proxy, answer, code, status
):
    token_server.on("POST", "", lambda *_: json_reply(200, answer))
    outcome = land(weir, guarded(), expect=status)

    assert outcome.error_codes == [code]
    assert "t0p-s3cret" not in outcome.stdout + outcome.stderr
    assert catalog_proxy.requests == []


def test_credentials_go_only_where_the_user_sends_them(
    weir, guarded, gate, proxied, catalog_proxy, token_server
):
    def name_another_token_server(request, forward):
        overrides = {"oauth2-server-uri": f"{catalog_proxy.url}/elsewhere"}
        reply = amend_reply(lambda config: config["overrides"].update(overrides))(request, forward)
        gate.expire()
        return reply

    catalog_proxy.on("GET", "^/v1/config", name_another_token_server)
    land(weir, guarded(**{"header.X-Api-Key": "for-the-catalog"}))

    assert [request.header("X-Api-Key") for request in token_server.requests] == ["", ""]
    assert not any(b"client_secret" in request.body for request in catalog_proxy.requests)


def test_a_table_has_a_token_of_its_own(weir, proxied, catalog_proxy, gate):
    def hand_out_token(request, forward):
        assert yields_table(request) and request.header("Authorization") == "Bearer catalog-wide"
        config = {"token": gate.new_token()}
        return amend_reply(lambda answer: answer.update(config=config))(request, forward)

    def expire_first(request, forward):
        gate.expire()
        return gate.admit(request, forward)

    catalog_proxy.on("GET", TABLE, hand_out_token, times=None)
    catalog_proxy.on("POST", TABLE, expire_first)
    admitted = catalog_proxy.on("POST", TABLE, gate.admit, times=None)
    land(weir, with_properties(proxied, {"token": "catalog-wide"}))

    assert (len(gate.refused), admitted.hits) == (1, 1)
    assert_holds(proxied, [0])


def test_a_user_and_password(weir, proxied, catalog_proxy):
    login = {"rest.auth.basic.username": "ada", "rest.auth.basic.password": "pa:55word"}
    land(weir, with_properties(proxied, {"rest.auth.type": "basic", **login}))

    expected = "Basic " + base64.b64encode(b"ada:pa:55word").decode()
    assert {request.header("Authorization") for request in catalog_proxy.requests} == {expected}


@pytest.mark.parametrize(
    ("properties", "named"),
    [
        ({"scope": "catalog"}, "'scope' needs 'credential'"),
        ({"credential": "id:s3cret", "oauth2-server-uri": "tokens"}, "'oauth2-server-uri' needs"),
        ({"credential": "id:s3cret", "token-refresh-enabled": "often"}, "is 'often'"),
        ({"token": "s3cret", "rest.auth.type": "none"}, "'token' needs 'rest.auth.type'"),
        ({"rest.auth.type": "oauth2"}, "needs 'credential' or 'token'"),
        ({"rest.auth.type": "basic"}, "'rest.auth.basic.username'"),
        ({"rest.auth.type": "google"}, "'google', which is not supported"),
        ({"rest.signing-name": "glue"}, "needs 'rest.sigv4-enabled'"),
        ({"rest.sigv4-enabled": "true", "rest.access-key-id": "A"}, "'rest.secret-access-key'"),
        ({"s3.remote-signing-enabled": "true"}, "remote signing"),
        ({"header.X-Iceberg-Access-Delegation": "remote-signing"}, "remote signing"),
    ],
)
def test_settings_that_would_not_work_are_refused(weir, proxied, catalog_proxy, properties, named):
    (error,) = land(weir, with_properties(proxied, properties), expect=1).errors

    assert named in error["message"]
    assert catalog_proxy.requests == []
