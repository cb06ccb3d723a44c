"""An export is the same each time, opens no socket, holds no secret, and passes the linter."""

import signal
import socket
import sys

import pytest
import yaml

from support import Map, contract, pipeline
from support.odcs import ODCS, VERSION, export, official_schema, run_reader, write_project
from support.program import REPOSITORY

PASSWORD = "correct-horse"
# Runs a program under a seccomp filter that kills it with SIGSYS at its first socket(2).
WITHOUT_SOCKETS = """
import ctypes, os, platform, struct, sys
SOCKET = {"x86_64": 41, "aarch64": 198}[platform.machine()]
LOAD_NUMBER, SKIP_UNLESS, RETURN, KILL, ALLOW = 0x20, 0x15, 0x06, 0x80000000, 0x7FFF0000
steps = [(LOAD_NUMBER, 0, 0, 0), (SKIP_UNLESS, 0, 1, SOCKET), (RETURN, 0, 0, KILL),
         (RETURN, 0, 0, ALLOW)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
NO_NEW_PRIVS, SET_SECCOMP, FILTER = 38, 22, 2
prctl = ctypes.CDLL(None).prctl
assert prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
SANDBOX = ["prlimit", "--core=0", sys.executable, "-S", "-c", WITHOUT_SOCKETS]
# Without it, a library that Arrow loads asks glibc for the user's name, which tries nscd's socket.
NAMED_USER = {"USER": "tests"}
FIELDS = {"id": "long!", "lines": [{"sku": "string", "size": "int"}], "labels": Map("binary")}


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture
def address(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def streamt_project(address, folder):
    write_project(
        folder,
        kafka={"bootstrap_servers": address, "sasl_password": "${SHOP_PASSWORD:-correct-horse}"},
        sources=[{"name": "tills", "topic": "t", "owner": "hidden", "columns": [{"name": "id"}]}],
        models=[
            {"name": "sums", "sql": "SELECT hidden FROM tills"},
            {
                "name": "archive",
                "from": "sums",
                "sink": {"connector": "jdbc", "config": {"url": address, "password": PASSWORD}},
            },
        ],
    )
    return []


def fluid_contract(address, folder):
    client = {"sasl.username": "hidden", "sasl.password": "${SHOP_PASSWORD}"}
    settings = {
        "kafka": {"bootstrap_servers": address, "group_id": "hidden", "properties": client},
        "registry": {"url": f"http://{address}", "username": "hidden", "password": PASSWORD},
    }
    file = contract(FIELDS, settings=settings)
    file["build"]["properties"]["stream"]["format"] = "avro-confluent"
    table = {"catalog": "rest", "uri": f"http://{address}", "warehouse": "s3://hidden"}
    file["exposes"][0]["binding"]["location"] |= table
    return [file]


def pipeline_file(address, folder):
    s3 = {"s3.endpoint": f"http://{address}", "s3.secret-access-key": "${SHOP_PASSWORD}"}
    source = {"file": {"path": "s3://hidden/in", "properties": s3}}
    sink = {"kafka": {"bootstrap_servers": address, "topic": "out"}}
    return [pipeline(FIELDS, source, sink, dead_letter="hidden")]


def inferred_from_registry(address, folder):
    source = {"kafka": {"bootstrap_servers": address, "topic": "in"}}
    registry = {"registry": {"url": f"http://{address}", "token": PASSWORD}}
    avro = {"avro": {"confluentSchemaRegistry": True}}
    return [pipeline(None, source, format=avro, source_settings=registry)]


def inferred_from_fluss(address, folder):
    table = {"bootstrap_servers": address, "database": "shop", "table": "users"}
    return [pipeline(None, {"fluss": table}, "hidden")]


INPUTS = [streamt_project, fluid_contract, pipeline_file]


@pytest.mark.parametrize("make", [*INPUTS, inferred_from_registry, inferred_from_fluss])
def test_no_socket_no_secret_and_the_same_bytes(weir, tmp_path, listener, address, make):
    command = (*ODCS, *VERSION, *make(address, tmp_path))
    elsewhere = {"SHOP_PASSWORD": PASSWORD, "TZ": "Asia/Tokyo", "LC_ALL": "tr_TR.UTF-8"}
    for flags in [], ["--format", "json"], ["--output", "json"]:
        first = weir(*command, *flags, wrapper=SANDBOX, env=NAMED_USER | {"SHOP_PASSWORD": None})
        second = weir(*command, *flags, env=elsewhere)
        assert first.stdout == second.stdout
        printed = second.stdout + second.stderr
        assert [text for text in ("127.0.0.1", PASSWORD, "hidden", "***") if text in printed] == []
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_the_sandbox_stops_a_command_that_does_connect(weir, tmp_path, address):
    [file] = inferred_from_fluss(address, tmp_path)
    running = weir.start("plan", file, wrapper=SANDBOX, env=NAMED_USER)
    weir.started.remove(running)
    assert running.process.wait(60) == -signal.SIGSYS


def test_a_column_that_is_named_like_a_password_keeps_its_name(weir):
    settings = {"kafka": {"properties": {"sasl.password": "object", "ssl.key.password": "odcs"}}}
    file = contract({"object": "string"}, settings=settings)
    document = export(weir, file, *VERSION)
    assert document["schema"][0]["properties"][0]["name"] == "object"
    data = weir.json(*ODCS, *VERSION, file).data
    assert (data["standard"], data["document"]) == ("odcs", document)


LINT_EACH = """
import sys
from datacontract.cli import app
for file in sys.argv[2:]:
    code = app(["lint", "--json-schema", sys.argv[1], file], standalone_mode=False)
    print("lint:", file, code or 0)
"""


def test_datacontract_lint_passes_them(weir, tmp_path, address):
    inputs = [make(address, tmp_path) for make in INPUTS]
    inputs.append([REPOSITORY / "examples/orders/contract.yaml"])
    expected = {}
    for number, arguments in enumerate(inputs):
        extension = "json" if number == 2 else "yaml"
        file = f"{number}.odcs.{extension}"
        weir(*ODCS, *VERSION, *arguments, "--format", extension, "--output-file", file)
        expected[file] = "0"
    broken = yaml.safe_load((tmp_path / "0.odcs.yaml").read_text())
    broken["schema"][0]["properties"][0]["logicalType"] = "long"
    (tmp_path / "broken.yaml").write_text(yaml.safe_dump(broken))
    expected["broken.yaml"] = "1"

    # In one process, since the program takes seconds to start.
    lint = run_reader("python", "-c", LINT_EACH, official_schema(), *expected, cwd=tmp_path)
    verdicts = [line.split()[1:] for line in lint.stdout.splitlines() if line.startswith("lint:")]
    assert dict(verdicts) == expected, lint.stdout + lint.stderr
