"""The REST protocol, against Apache's own catalog. The proxy plays what that one cannot."""

import dataclasses
import json
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support import assert_rows, contract, iceberg
from support.catalogs import amend_reply
from testbed.process import HOST
from testbed.proxy import Reply, lose_reply, refuse

IDS = {"id": "long!"}
ROW = '{"id": 1}\n'
LOAD = "/tables/events$"


@pytest.fixture
def proxied(rest_table, catalog_proxy):
    return dataclasses.replace(rest_table, uri=catalog_proxy.url)


def run(weir, table, properties=None, fields=IDS, records=ROW, **options):
    settings = {"iceberg": {"catalog_properties": properties or {}}}
    document = contract(fields, table, settings=settings)
    return weir.json("run", document, "--input", "-", stdin=records, **options)


def test_the_configuration_is_fetched_and_obeyed(weir, proxied, catalog_proxy):
    def configure(config):
        config["defaults"] |= {"header.X-Default": "server", "header.X-Chosen": "server"}
        config["overrides"] |= {"prefix": "ws/main", "header.X-Forced": "server"}

    def without_prefix(request, forward):
        return forward(dataclasses.replace(request, path=request.path.replace("/ws/main", "")))

    catalog_proxy.on("GET", "^/v1/config", amend_reply(configure))
    catalog_proxy.on(".*", "^/v1/ws/main/", without_prefix, times=None)
    mine = {"header.X-Chosen": "client", "header.X-Forced": "client", "token": "s3cr3t-t0ken"}
    run(weir, proxied, mine)

    first, *others = catalog_proxy.requests
    assert first.path == "/v1/config?warehouse=s3%3A%2F%2Fwarehouse%2F"
    assert first.headers["Authorization"] == "Bearer s3cr3t-t0ken"
    expected = {"X-Default": "server", "X-Chosen": "client", "X-Forced": "server"}
    for request in others:
        assert request.path.startswith("/v1/ws/main/namespaces")
        assert request.headers.items() >= expected.items()
    assert proxied.rows() == [{"id": 1}]


@pytest.mark.parametrize("member", ["config", "storage-credentials"])
def test_the_table_may_say_how_to_reach_its_storage(
    weir, proxied, catalog_proxy, s3, s3_proxy, member
):
    config = s3.properties() | {"s3.endpoint": s3_proxy.url}
    vended = config if member == "config" else [{"prefix": "s3://warehouse", "config": config}]
    action = amend_reply(lambda answer: answer.update({member: vended}))
    catalog_proxy.on("GET|POST", "/tables(/events)?$", action, times=None)
    run(weir, proxied, {"s3.access-key-id": "someone-else", "s3.secret-access-key": "wrong"})

    assert any(".parquet" in request.path for request in s3_proxy.requests)
    assert proxied.rows() == [{"id": 1}]


def test_ids_that_the_catalog_renumbers_are_used(weir, proxied, catalog_proxy, java):
    def reverse_columns(request, forward):
        body = json.loads(request.body)
        body["schema"]["fields"].reverse()
        return forward(dataclasses.replace(request, body=json.dumps(body).encode()))

    catalog_proxy.on("POST", "/tables$", reverse_columns)
    record = {"s": {"xs": [{"k": 1}]}, "t": {"n": 3}, "z": 2}
    fields = {"s": {"xs": [{"k": "int"}]}, "t": {"n": "int"}, "z": "int"}
    run(weir, proxied, fields=fields, records=json.dumps(record))

    assert proxied.load().schema().find_field("z").field_id == 1
    assert_rows(proxied.rows(), [record])
    assert_rows(java.rows(proxied), [record])


def test_a_namespace_of_several_levels_and_a_location(weir, rest_table, catalog):
    table = dataclasses.replace(rest_table, database=f"{rest_table.database}.eu.shop")
    location = f"s3://warehouse/elsewhere/{rest_table.database}"
    document = contract(IDS, table, settings={"iceberg": {"location": location}})
    weir("run", document, "--input", "-", stdin=ROW)

    client = catalog.client()
    assert client.list_namespaces(rest_table.database) == [(rest_table.database, "eu")]
    loaded = client.load_table((rest_table.database, "eu", "shop", "events"))
    assert loaded.location() == location
    assert loaded.scan().to_arrow().to_pylist() == [{"id": 1}]


@pytest.mark.parametrize("status", [409, 500])
def test_losing_the_race_to_create_is_no_failure(weir, proxied, catalog_proxy, status):
    rules = [
        catalog_proxy.on("POST", path, lose_reply(status)) for path in ("/namespaces$", "/tables$")
    ]
    run(weir, proxied)

    assert [rule.hits for rule in rules] == [1, 1]
    assert proxied.rows() == [{"id": 1}]


def test_a_commit_that_is_forbidden_leaves_no_file(weir, proxied, catalog_proxy):
    catalog_proxy.on("POST", LOAD, refuse(403))

    assert run(weir, proxied, expect=3).error_codes == ["catalog-refused"]
    assert iceberg.stored_files(proxied, ".parquet") + iceberg.stored_files(proxied, ".avro") == []


def test_a_wrong_token_is_explained_and_not_printed(weir, proxied, catalog_proxy):
    def echo(request, _forward):
        error = {"message": f"{request.headers['Authorization']} has expired", "code": 401}
        return Reply(401, json.dumps({"error": error}).encode())

    catalog_proxy.on("GET", "", echo)
    outcome = run(weir, proxied, {"token": "s3cr3t-t0ken"}, expect=3)

    (error,) = outcome.errors
    assert "401: Bearer *** has expired" in error["message"]
    assert "'token'" in error["hint"]
    assert "s3cr3t" not in outcome.stdout + outcome.stderr


def test_a_wrong_path_is_explained(weir, rest_table, catalog):
    table = dataclasses.replace(rest_table, uri=f"{catalog.uri}/v1")
    (error,) = run(weir, table, expect=3).errors

    assert table.uri in error["message"]
    assert "without /v1" in error["hint"]


def test_a_catalog_that_never_answers_is_named(weir, rest_table):
    with socket.create_server((HOST, 0)) as silent:
        uri = f"http://{HOST}:{silent.getsockname()[1]}"
        (error,) = run(weir, dataclasses.replace(rest_table, uri=uri), expect=3).errors

    assert error["message"] == f"cannot reach the catalog at {uri}: no answer for 7s"


@pytest.mark.parametrize("name", ["s3.signer.uri", "s3.endpont", "io-impl"])
def test_a_catalog_property_that_would_not_work_is_refused(weir, proxied, catalog_proxy, name):
    (error,) = run(weir, proxied, {name: "true"}, expect=1).errors

    assert (error["code"], f"'{name}'" in error["message"]) == ("not-supported", True)
    assert catalog_proxy.requests == []


class EmptyCatalog(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if "/config" in self.path else 404)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"{}")


def test_https_trusts_only_the_authorities_that_it_is_given(weir, rest_table, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    names = ["-subj", "/CN=catalog", "-addext", f"subjectAltName=IP:{HOST}"]
    request = ["openssl", "req", "-x509", "-noenc", *names, "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer((HOST, 0), EmptyCatalog) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        table = dataclasses.replace(rest_table, uri=f"https://{HOST}:{server.server_port}")
        show = ("show", contract(IDS, table))
        untrusted = weir.json(*show, env={"SSL_CERT_FILE": None}, expect=3)
        trusted = weir.json(*show, env={"SSL_CERT_FILE": str(certificate)}, expect=1)
        server.shutdown()

    assert untrusted.error_codes == ["http-untrusted"]
    assert trusted.error_codes == ["table-missing"]
