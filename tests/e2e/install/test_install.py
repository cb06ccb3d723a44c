"""Each way to install weir, run where the checkout and the build's environment cannot be seen."""

import configparser
import dataclasses
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support import Weir, assert_rows, contract, pipeline, scale, write_jsonl
from support.program import REPOSITORY
from testbed.cache import cache_folder
from testbed.certificates import make_certificates
from testbed.proxy import HttpProxy
from testbed.tables import LocalTable

pytestmark = pytest.mark.xdist_group("install")

GLIBC = re.compile(r"(linux-vdso|ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv))\.so")
# Covers two folders with empty ones, and the system's certificates with a folder of ours.
ELSEWHERE = """
mount --bind "$3" /etc/ssl/certs && mount -t tmpfs tmpfs "$1" && mount -t tmpfs tmpfs "$2" || exit 9
shift 3
exec env -u CONDA_PREFIX -u SSL_CERT_FILE -u SSL_CERT_DIR PATH=/usr/bin:/bin "$@"
"""


def run(*command, cwd=REPOSITORY):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def packages():
    """The files that `make package` wrote, by their ending."""
    written = re.findall(r"^Wrote (.*)", run("make", "package"), re.MULTILINE)
    return {Path(file).suffix: REPOSITORY / file for file in written}


@pytest.fixture(scope="module")
def archive(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    run("tar", "-xzf", packages[".gz"], cwd=folder)
    (unpacked,) = folder.iterdir()
    return unpacked.rename(folder / "moved é")


@pytest.fixture(scope="module")
def conda(packages, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("conda") / "env"
    manager = next(filter(shutil.which, ("micromamba", "mamba", "conda")))
    # A cache of its own, so that no earlier package of the same name is used.
    cache = f"CONDA_PKGS_DIRS={prefix.with_name('cache')}"
    run("env", cache, manager, "create", "--yes", "--offline", "-p", prefix, packages[".conda"])
    return prefix


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Over an earlier version. A clone has to be built, so that waits for the soak."""
    folder = tmp_path_factory.mktemp("installed")
    source = scale(REPOSITORY, folder / "clone")
    if source != REPOSITORY:
        run("git", "clone", REPOSITORY.as_uri(), source)
    prefix = folder / "my prefix"
    for stale in ("lib/weir/libold.so", "bin/weir", "bin/other"):
        (prefix / stale).parent.mkdir(parents=True, exist_ok=True)
        (prefix / stale).write_text("old")
    run("make", "install", f"PREFIX={prefix}", cwd=source)
    shutil.rmtree(folder / "clone", ignore_errors=True)
    return prefix


@pytest.fixture(params=["archive", "conda", "installed"])
def prefix(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def system_certificates(tmp_path_factory):
    """The bundle that weir sees as the system's. It starts with an authority that signs nothing."""
    bundle = tmp_path_factory.mktemp("certs") / "ca-certificates.crt"
    shutil.copy(make_certificates(tmp_path_factory.mktemp("stranger")), bundle)
    return bundle


@pytest.fixture
def elsewhere(system_certificates):
    unshare = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c", ELSEWHERE, "sh"]
    return [*unshare, cache_folder().resolve(), REPOSITORY, system_certificates.parent]


@pytest.fixture
def weir_in(elsewhere, tmp_path, tmp_path_factory):
    def program(prefix):
        logs = tmp_path_factory.mktemp("logs")
        return Weir(tmp_path, logs, command=[*elsewhere, prefix / "bin/weir"])

    return program


def test_lands_the_example_that_it_brings(prefix, weir_in, tmp_path):
    example = prefix / "share/doc/weir/examples/orders"
    records = example / "orders.jsonl"
    weir_in(prefix)("run", example / "contract.yaml", "--input", records, "--warehouse", "lake")

    (hint,) = tmp_path.glob("lake/*/*/metadata/version-hint.text")
    table = LocalTable(tmp_path / "lake", *hint.parts[-4:-2])
    orders = map(json.loads, records.read_text().splitlines())
    expected = [line["sku"] for order in orders for line in order["lines"]]
    assert sorted(row["sku"] for row in table.rows()) == sorted(expected)


def test_needs_only_glibc_and_remembers_no_folder_of_the_build(prefix, elsewhere):
    for file in (prefix / "bin/weir", prefix / "lib/weir/sasl2/libgssapiv2.so"):
        for line in run(*elsewhere, "ldd", file, cwd=prefix).splitlines():
            assert str(prefix) in line or GLIBC.search(line), line
            assert "not found" not in line
    cache = os.fsencode(cache_folder())
    binaries = [prefix / "bin/weir", *prefix.glob("lib/weir/**/*.so*")]
    assert [file.name for file in binaries if cache in file.read_bytes()] == []


def test_loads_its_own_kerberos_plugin(prefix, weir_in, topic, kafka):
    topic.produce([{"id": 1}])
    arguments = ["--topic", topic.name, "--brokers", kafka.bootstrap_servers]
    loaded = weir_in(prefix)("init", *arguments, env={"LD_DEBUG": "libs"}).stderr
    assert f"calling init: {prefix}/lib/weir/sasl2/libgssapiv2.so" in loaded


def test_brings_completions_a_schema_and_licences(prefix):
    assert "complete -F" in (prefix / "share/bash-completion/completions/weir").read_text()
    assert (prefix / "share/zsh/site-functions/_weir").read_text().startswith("#compdef weir")
    assert "complete -c" in (prefix / "share/fish/vendor_completions.d/weir.fish").read_text()
    assert (
        "source"
        in json.loads((prefix / "share/weir/pipeline.schema.json").read_text())["properties"]
    )
    packages = (prefix / "share/doc/weir/third-party/PACKAGES.txt").read_text()
    assert re.search(r"^librdkafka .*: BSD-2-Clause$", packages, re.MULTILINE)


def test_each_link_of_its_manual_resolves(prefix):
    links = [
        page.parent / target
        for page in (prefix / "share/doc/weir").glob("**/*.md")
        if "third-party" not in page.parts
        for target in re.findall(r"`[^`\n]+`|\]\((?!https://)([^)\s#]+)", page.read_text())
        if target
    ]
    assert any(link.name == "weir@.service" for link in links)
    assert [link for link in links if not link.exists()] == []


def test_an_install_replaces_only_its_own_files(installed):
    assert not (installed / "lib/weir/libold.so").exists()
    assert (installed / "bin/other").read_text() == "old"


def test_trusts_the_systems_authorities_for_kafka_the_catalog_and_s3(
    prefix, weir_in, system_certificates, kafka, topic, catalog, s3, rest_table, tmp_path
):
    topic.produce([{"id": 1}])
    properties = kafka.sasl_ssl_properties()
    authority = Path(properties.pop("ssl.ca.location"))
    shutil.copy(authority, system_certificates)
    identity = authority.with_name("server.pem")
    weir = weir_in(prefix)

    with HttpProxy(catalog.port, identity) as rest, HttpProxy(s3.port, identity) as store:
        secure = dataclasses.replace(rest_table, uri=rest.url, s3_endpoint=store.url)
        source = {"bootstrap_servers": kafka.sasl_ssl_servers, "topic": topic.name}
        job = pipeline({"id": "long!"}, {"kafka": source | {"properties": properties}}, secure)
        weir("run", job, "--until-end")

        # A folder is listed by another S3 client than a table is written by.
        folder = f"s3://warehouse/{rest_table.database}-files/"
        sink = {"file": {"path": folder, "properties": {"s3.endpoint": store.url}}}
        write_jsonl(tmp_path / "in", [{"id": 2}])
        weir("run", to_folder := pipeline({"id": "long!"}, "in", sink))
        assert json.loads(weir("show", to_folder, "--format", "jsonl").stdout) == {"id": 2}
    assert_rows(rest_table.rows(), [{"id": 1}])


def test_refuses_a_server_that_the_system_does_not_trust(
    archive, weir_in, catalog, rest_table, tmp_path
):
    identity = make_certificates(tmp_path).with_name("server.pem")
    with HttpProxy(catalog.port, identity) as rest:
        job = contract({"id": "long!"}, dataclasses.replace(rest_table, uri=rest.url))
        outcome = weir_in(archive).json("run", job, "--input", "-", expect=3)
    assert outcome.error_codes == ["http-untrusted"]


def test_the_units_command_lands_a_topic_and_stops_cleanly(
    archive, weir_in, topic, local_table, tmp_path
):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(archive / "lib/systemd/system/weir@.service")
    line = unit["Service"]["ExecStart"].replace("/etc/weir", str(tmp_path)).replace("%i", "orders")
    program, *arguments = shlex.split(line.replace("$WEIR_FLAGS", "--commit-interval 100ms"))
    assert program == "weir"
    weir = weir_in(archive)
    wrong = weir(*arguments, expect=None)
    assert str(wrong.code) in unit["Service"]["RestartPreventExitStatus"].split()

    topic.produce([{"id": 1}])
    document = contract({"id": "long!"}, local_table, topic=topic)
    (tmp_path / "orders.yaml").write_text(json.dumps(document))
    service = weir.start(*arguments)
    service.until(local_table.rows)
    service.stop()
    assert_rows(local_table.rows(), [{"id": 1}])


def test_the_dockerfiles_steps_give_a_program_that_starts(elsewhere, tmp_path):
    """With no container engine, a folder stands for each stage."""

    def step(pattern):
        [found] = re.findall(pattern, (REPOSITORY / "Dockerfile").read_text(), re.MULTILINE)
        return found

    run(*step(r"^ +(make .*)").split(), f"DESTDIR={tmp_path}/build")
    source, target = step(r"^COPY --from=build (\S+) (\S+)")
    shutil.move(f"{tmp_path}/build{source}", f"{tmp_path}/image{target}")
    command = json.loads(step(r"^ENTRYPOINT (.*)")) + json.loads(step(r"^CMD (.*)"))
    path = f"PATH={tmp_path}/image/usr/local/bin"
    assert "Usage: weir" in run(*elsewhere, "env", path, *command, cwd=tmp_path)
