"""`parameters.flink`, as the Flink commands read it. Nothing here needs a server."""

import pytest
import yaml

from support.flink import complete_contract, flink_parameters

HTTPS_CATALOG = "https://catalog.test"
BEARER = {"type": "bearer", "tokenEnv": "LAKE_LOGIN"}
OAUTH2 = {
    "type": "oauth2",
    "credentialEnv": "LAKE_LOGIN",
    "oauth2ServerUri": "https://login.test/token",
    "scope": "catalog",
}
SECRET = "hunter2-hunter2"
SASL = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}


def changed(*, uri=None, own=None, **changes):
    """The specification's contract, with the catalog's `uri`, and `own` as `parameters.weir`."""
    document = complete_contract(**changes)
    properties = document["build"]["properties"]
    properties["stream"]["schema"] += [
        {"name": "seen_millis", "type": "timestamp(3)"},
        {"name": "seen_micros", "type": "timestamp"},
    ]
    properties["stream"]["metadata"].append({"name": "sent_at", "from": "timestamp"})
    if uri:
        document["exposes"][0]["binding"]["location"]["uri"] = uri
    if own:
        properties["parameters"]["weir"] = own
    return document


def deployed(**keys):
    return {"deployment": keys}


def timed(**keys):
    return {"source": {"eventTime": keys}}


def catalog(properties):
    return {"own": {"iceberg": {"catalog_properties": properties}}}


def kafka(properties):
    return {"own": {"kafka": {"properties": SASL | properties}}}


def generate(weir, document, *flags, **options):
    return weir.json("generate", "flink", document, "--out", "out", *flags, **options)


def written(weir):
    return "".join(file.read_text() for file in sorted((weir.folder / "out").rglob("*.*")))


def line_of(weir, diagnostic):
    file, line, _ = diagnostic["location"].split(":")
    return (weir.folder / file).read_text().splitlines()[int(line) - 1]


BAD, CONFLICT, MISSING = "bad-setting", "conflicting-settings", "missing-setting"
UNKNOWN, REFUSED, UNSET = "unknown-key", "not-supported", "unset-variable"
STATE = "s3://flink-state/order-items"
REQUIRED = ["name", "namespace", "context", "serviceAccount", "image"]
REQUIRED += ["checkpointUri", "savepointUri", "haUri"]

# The changes, the one error's code, and a part of the line that it points at.
FAULTS = [
    ({"deploymnet": {}}, UNKNOWN, "deploymnet"),
    ({"source": {"groupID": "a"}}, UNKNOWN, "groupID"),
    (deployed(replicas=2), UNKNOWN, "replicas"),
    (timed(column="sent_at", delaySeconds=1, unit="s"), UNKNOWN, "unit"),
    ({"catalogProperties": {"io-impl": "a.B"}}, UNKNOWN, "io-impl"),
    ({"catalogAuth": BEARER | {"scope": "a"}, "uri": HTTPS_CATALOG}, UNKNOWN, "scope"),
    ({"management": "none"}, BAD, "management"),
    ({"source": {"bootstrapServers": None}}, MISSING, "stream"),
    ({"source": {"startupMode": "timestamp"}}, BAD, "startupMode"),
    *[(deployed(**{key: None}), MISSING, "deployment") for key in REQUIRED],
    *[(deployed(name=name), BAD, "name") for name in ("A", "1a", "a-", "a" * 46, "a\n")],
    *[(deployed(namespace=name), BAD, "namespace") for name in ("a.b", "-a", "a" * 64)],
    (deployed(serviceAccount="a b"), BAD, "serviceAccount"),
    (deployed(context="a\nb"), BAD, "context"),
    (deployed(image="flink:2.1"), BAD, "image"),
    (deployed(image="a b@sha256:" + "0" * 64), BAD, "image"),
    *[
        (deployed(haUri=uri), BAD, "haUri")
        for uri in ("s3://bucket", "s3://bucket/", "file:///ha", "s3://b//a", "s3://b/a/../c")
    ],
    (deployed(savepointUri=f"{STATE}/checkpoints/"), CONFLICT, "savepointUri"),
    (deployed(haUri=f"{STATE}/savepoints/ha"), CONFLICT, "haUri"),
    (deployed(haUri=STATE), CONFLICT, "haUri"),
    ({"own": {"iceberg": {"location": f"{STATE}/ha"}}}, CONFLICT, "haUri"),
    *[(deployed(parallelism=count), BAD, "parallelism") for count in (0, 1.5, 32769, [1])],
    (deployed(taskSlots=0), BAD, "taskSlots"),
    (deployed(checkpointIntervalMs=999), BAD, "checkpointIntervalMs"),
    (deployed(checkpointIntervalMs=120000), CONFLICT, "checkpointIntervalMs"),
    (deployed(checkpointTimeoutMs=10000), CONFLICT, "checkpointTimeoutMs"),
    (deployed(idleTimeoutMs=-1), BAD, "idleTimeoutMs"),
    (deployed(state="paused"), BAD, "state"),
    (deployed(secretRefs="a"), BAD, "secretRefs"),
    (deployed(secretRefs=["twice", "twice"]), BAD, "twice"),
    (deployed(secretRefs=["Upper"]), BAD, "Upper"),
    (deployed(jobManagerMemory="1Gi"), BAD, "jobManagerMemory"),
    (deployed(taskManagerMemory=2048), BAD, "taskManagerMemory"),
    ({"own": {"commit_interval": "5ms"}}, BAD, "commit_interval"),
    ({"maxSnapshotAgeSeconds": 0}, BAD, "maxSnapshotAgeSeconds"),
    (timed(column="sent_at"), MISSING, "eventTime"),
    (timed(delaySeconds=1), MISSING, "eventTime"),
    (timed(column="sent_at", delaySeconds=-1), BAD, "delaySeconds"),
    (timed(column="sent_at", delaySeconds=1000 * 86_400), BAD, "delaySeconds"),
    *[
        (timed(column=name, delaySeconds=0), BAD, "column")
        for name in ("absent", "event_id", "seen_micros", "kafka_offset", "customer.id")
    ],
    ({"source": {"schemaRegistryUrl": "registry.test"}}, BAD, "schemaRegistryUrl"),
    ({"catalogProperties": {"s3.endpoint": "s3.test:9000"}}, BAD, "s3.endpoint"),
    ({"catalogProperties": {"s3.path-style-access": "yes"}}, BAD, "path-style"),
    ({"catalogProperties": {"client.region": "env:HOME"}}, BAD, "client.region"),
    (catalog({"header.X": "${env:HOME}"}), BAD, "header.X"),
    (kafka({"client.id": "${env:HOME}"}), BAD, "client.id"),
    ({"catalogAuth": BEARER}, BAD, "uri"),
    ({"catalogAuth": BEARER, "uri": "http://localhost.test"}, BAD, "uri"),
    ({"catalogAuth": {"type": "basic"}}, BAD, "catalogAuth"),
    (
        {"catalogAuth": OAUTH2 | {"oauth2ServerUri": "http://login.test"}, "uri": HTTPS_CATALOG},
        BAD,
        "oauth2ServerUri",
    ),
    ({"catalogAuth": OAUTH2 | {"scope": ""}, "uri": HTTPS_CATALOG}, MISSING, "catalogAuth"),
    ({"source": {"groupId": "${NOT_SET}"}}, UNSET, "groupId"),
    ({"uri": "${NOT_SET}"}, UNSET, "uri"),
    (deployed(image="{{ env.NOT_SET }}"), UNSET, "image"),
]


@pytest.mark.parametrize(("changes", "code", "line"), FAULTS)
def test_a_wrong_setting_is_one_error_at_its_place(weir, changes, code, line):
    [error] = generate(weir, changed(**changes), expect=1).errors
    assert error["code"] == code
    assert line in line_of(weir, error)
    assert not (weir.folder / "out").exists()


def test_all_errors_come_at_once_and_bind_no_native_command(weir):
    document = changed(
        management="none",
        source={"eventTime": {"column": "event_id", "delaySeconds": 1}, "groupID": "a"},
        deployment={"name": "A", "image": None, "haUri": None, "parallelism": 0},
        catalogAuth=BEARER,
        maxSnapshotAgeSeconds=0,
        **catalog({"s3.secret-access-key": SECRET}),
    )
    errors = generate(weir, document, expect=1).error_codes
    assert sorted(errors) == [BAD] * 6 + [MISSING] * 2 + [REFUSED, UNKNOWN]
    assert weir.json("validate", document).errors == []


@pytest.mark.parametrize(
    "changes",
    [
        {},
        deployed(name="a" * 45, namespace="0" * 63, idleTimeoutMs=0, parallelism=32768),
        deployed(haUri=f"{STATE}/checkpoints-ha"),
        timed(column="sent_at", delaySeconds=0),
        timed(column="seen_millis", delaySeconds=3600),
        {"catalogAuth": BEARER, "uri": "http://127.0.0.1:1"},
        {"catalogAuth": OAUTH2 | {"audience": "a", "resource": "b"}, "uri": HTTPS_CATALOG},
    ],
)
def test_settings_at_their_bounds_pass(weir, changes):
    outcome = generate(weir, changed(**changes))
    assert {each["code"] for each in outcome.warnings}.isdisjoint({UNSET, UNKNOWN, MISSING})


def test_without_a_deployment_any_management_and_no_group_will_do(weir):
    document = changed(management="none", source={"groupId": None})
    del flink_parameters(document)["deployment"], document["build"]["execution"]
    assert weir.json("validate", document, "--engine", "flink").errors == []


@pytest.mark.parametrize(
    ("changes", "variables"),
    [
        ({"catalogAuth": BEARER}, ["LAKE_LOGIN"]),
        ({"catalogAuth": OAUTH2}, ["LAKE_LOGIN"]),
        (catalog({"token": "{{ env.LAKE_LOGIN }}"}), ["LAKE_LOGIN"]),
        (catalog({"header.X-Key": "${LAKE_TOKEN}"}), ["LAKE_TOKEN"]),
        (catalog({"s3.access-key-id": "${WHO}", "s3.secret-access-key": "${PW}"}), ["WHO", "PW"]),
        (kafka({"sasl.username": "${WHO}", "sasl.password": "${PW}"}), ["WHO", "PW"]),
    ],
)
def test_a_secret_goes_by_its_variable_whether_that_is_set_or_not(weir, changes, variables):
    document = changed(uri=HTTPS_CATALOG, **changes)
    warnings = generate(weir, document, env=dict.fromkeys(variables)).warnings
    assert UNSET not in [warning["code"] for warning in warnings]
    unset = written(weir)
    generate(weir, document, env=dict.fromkeys(variables, SECRET))
    assert written(weir) == unset
    for variable in variables:
        assert f"env:{variable}" in unset


@pytest.mark.parametrize(
    ("changes", "code", "line"),
    [
        (catalog({"token": SECRET}), REFUSED, "token"),
        (catalog({"header.Authorization": "Bearer ${PW}"}), REFUSED, "Authorization"),
        (catalog({"header.X-Key": "key ${LAKE_TOKEN}"}), REFUSED, "X-Key"),
        (kafka({"sasl.username": "lander", "sasl.password": SECRET}), REFUSED, "sasl.password"),
        ({"own": {"iceberg": {"table_properties": {"a": "${LAKE_TOKEN}"}}}}, REFUSED, "a:"),
        ({"own": {"registry": {"url": "https://r.test", "token": "${PW}"}}}, REFUSED, "token"),
        ({"uri": f"https://me:{SECRET}@catalog.test"}, REFUSED, "uri"),
        ({"uri": "https://me:${PW}@catalog.test"}, REFUSED, "uri"),
        ({"catalogProperties": {"s3.endpoint": f"http://a:{SECRET}@s3.test"}}, REFUSED, "endpoint"),
        ({"source": {"schemaRegistryUrl": f"http://a:{SECRET}@r.test"}}, REFUSED, "RegistryUrl"),
        ({"catalogAuth": BEARER | {"tokenEnv": SECRET}, "uri": HTTPS_CATALOG}, BAD, "tokenEnv"),
    ],
)
def test_a_secret_that_would_be_written_out_is_refused(weir, changes, code, line):
    environment = {"PW": SECRET, "LAKE_TOKEN": SECRET}
    outcome = generate(weir, changed(**changes), expect=1, env=environment)
    [error] = outcome.errors
    assert error["code"] == code
    assert line in line_of(weir, error)
    assert SECRET not in outcome.stdout + outcome.stderr


def test_a_variable_that_no_kubernetes_secret_gives_is_warned_of(weir):
    document = changed(catalogAuth=BEARER, uri=HTTPS_CATALOG, **deployed(secretRefs=None))
    [warning] = [each for each in generate(weir, document).warnings if each["code"] == MISSING]
    assert "LAKE_LOGIN" in warning["message"]


def test_a_deployed_job_has_no_schedule(weir):
    document = changed()
    document["build"]["execution"]["trigger"] = {"type": "manual"}
    [error] = generate(weir, document, expect=1).errors
    assert (error["code"], line_of(weir, error).strip()) == (REFUSED, "type: manual")


def test_a_job_has_one_output(weir):
    document = changed()
    second = yaml.safe_load(yaml.safe_dump(document["exposes"][0]))
    second["exposeId"] = second["binding"]["location"]["table"] = "copy"
    document["exposes"].append(second)
    document["build"]["outputs"].append("copy")
    [error] = generate(weir, document, expect=1).errors
    assert "several outputs" in error["message"]


def test_a_contract_needs_a_build(weir):
    document = changed()
    del document["build"]
    [error] = generate(weir, document, expect=1).errors
    assert (error["code"], "no build" in error["message"]) == (MISSING, True)


@pytest.mark.parametrize(
    ("text", "dialect"),
    [
        ("weir: 1\nname: events\n", "pipeline file"),
        ("source { FakeSource {} }\nsink { Console {} }\n", "SeaTunnel job"),
    ],
)
def test_only_a_contract_runs_on_flink(weir, text, dialect):
    (weir.folder / "job").write_text(text)
    [error] = generate(weir, "job", expect=1).errors
    assert error["code"] == REFUSED
    assert dialect in error["message"]
