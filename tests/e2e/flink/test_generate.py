"""`weir generate flink` and `weir validate --engine flink`, with no Flink."""

import hashlib
import json
import socket

import pytest
import yaml

from support import FIXTURES, contract
from support.flink import complete_contract, flink_parameters, for_flink
from testbed.environments import OFFLINE

COMPLETE = FIXTURES / "contracts/order_items.yaml"
FIELDS = {"id": "long!", "country": "string", "at": "timestamp", "place": {"city": "string"}}
KEYED = [
    {"name": "id", "type": "long", "required": True, "tags": ["primary-key"]},
    {"name": "country", "type": "string"},
]
SASL = {"security.protocol": "SASL_SSL", "sasl.username": "reader"}
PASSWORD = "correct-horse"


def events(fields=None, location=None, **settings):
    document = for_flink(contract(fields or FIELDS, settings=settings))
    address = {"catalog": "rest", "uri": "http://127.0.0.1:1", "warehouse": "s3://lake/"}
    document["exposes"][0]["binding"]["location"] |= address | (location or {})
    return document


def kafka(properties):
    return events(kafka={"properties": properties})


def into_files():
    document = events()
    binding = {"platform": "local", "format": "parquet", "location": {"path": "rows"}}
    document["exposes"][0]["binding"] = binding
    return document


def generate(weir, document, *flags, out="out", **options):
    return weir.json("generate", "flink", document, "--out", out, *flags, **options)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def sql_of(weir):
    return (weir.folder / "out/data/events.sql").read_text()


def test_the_complete_contract_gives_sql_manifests_and_their_digests(weir):
    outcome = generate(weir, COMPLETE)

    files = files_in(weir.folder / "out")
    digests = [
        {"path": path, "sha256": hashlib.sha256(files[path]).hexdigest()}
        for path in (f"data-products/commerce-order-items.{kind}" for kind in ("sql", "yaml"))
    ]
    assert json.loads(files["manifest.json"]) == {
        "version": 1,
        "pipeline": "commerce.order_items/ingest-order-items",
        "files": digests,
    }
    assert outcome.data["files"][:2] == digests
    assert {file["path"] for file in outcome.data["files"]} == set(files)
    config_map, _ = yaml.safe_load_all(files[digests[1]["path"]])
    assert list(config_map["data"].values()) == [files[digests[0]["path"]].decode()]
    assert len(outcome.warnings) <= 1


def test_people_are_told_of_the_files_and_of_the_hand_over(weir):
    outcome = weir("generate", "flink", COMPLETE, "--out", "out")

    assert "out/data-products/commerce-order-items.sql" in outcome.stdout
    assert "weir apply" in outcome.stderr


def test_without_a_deployment_there_is_only_sql(weir):
    document = complete_contract()
    del flink_parameters(document)["deployment"]

    outcome = weir("generate", "flink", document, "--out", "out")

    assert set(files_in(weir.folder / "out")) == {"job.sql", "manifest.json"}
    assert "no parameters.flink.deployment" in outcome.stderr


def test_no_connection_no_secret_and_the_same_bytes(weir):
    secrets = dict.fromkeys(("KAFKA_PASSWORD", "LAKE_TOKEN", "LAKE_SECRET"), PASSWORD)
    login = SASL | {"sasl.mechanism": "PLAIN", "sasl.password": "{{ env.KAFKA_PASSWORD }}"}
    keys = {"header.X-Api-Key": "${LAKE_SECRET}"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        document = for_flink(
            events(
                location={"uri": f"http://{address}"},
                kafka={"properties": login},
                iceberg={"catalog_properties": keys},
            ),
            source={"bootstrapServers": address},
            deployment={"secretRefs": ["logins"]},
            catalogAuth={"type": "bearer", "tokenEnv": "LAKE_TOKEN"},
        )
        without = generate(weir, document, out="a", wrapper=OFFLINE)
        elsewhere = secrets | {"TZ": "Asia/Tokyo", "LC_ALL": "tr_TR.UTF-8"}
        with_secrets = generate(weir, document, out="b", env=elsewhere)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()

    files = files_in(weir.folder / "b")
    assert files == files_in(weir.folder / "a")
    assert without.warnings == with_secrets.warnings == []
    assert not any(PASSWORD.encode() in text for text in files.values())
    assert all(f"env:{name}".encode() in files["data/events.sql"] for name in secrets)


def test_a_failure_to_write_replaces_no_file(weir):
    generate(weir, events())
    before = files_in(weir.folder / "out")
    longer = events({f"column_{number}": "string" for number in range(40)})
    generate(weir, longer, out="whole")
    limit = (weir.folder / "whole/data/events.sql").stat().st_size

    # The SQL fits below the limit, and the manifests do not.
    wrapper = ["sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", "prlimit", f"--fsize={limit}"]
    outcome = generate(weir, longer, wrapper=wrapper, expect=3)

    assert outcome.error_codes == ["io-failed"]
    assert files_in(weir.folder / "out") == before


REFUSED = {
    "an output to files": into_files(),
    "the catalog 'hadoop'": events(location={"catalog": "hadoop", "warehouse": "lake"}),
    "bad_data: drop": events(bad_data="drop"),
    "dead_letter": events(dead_letter="letters"),
    "the table 'a$b'": events(location={"table": "a$b"}),
    "the table 'a\\nb'": events(location={"table": "a\nb"}),
    "the table 'a.b'": events(location={"table": "a.b"}),
    "the database 'a..b'": events(location={"database": "a..b"}),
    "the column 'ccc": events({"c" * 257: "string"}),
    "the partition 'country'": events(KEYED, iceberg={"partition_by": ["country"]}),
    "the partition 'place.city'": events(iceberg={"partition_by": ["place.city"]}),
    "'overwrite-enabled'": events(iceberg={"table_properties": {"overwrite-enabled": "true"}}),
    "'write.format.default'": events(iceberg={"table_properties": {"write.format.default": "orc"}}),
    "'catalog-impl'": events(iceberg={"catalog_properties": {"catalog-impl": "my.Catalog"}}),
    "'io-impl'": events(iceberg={"catalog_properties": {"io-impl": "${UNSET_TOKEN}"}}),
    "'bootstrap.servers'": kafka({"bootstrap.servers": "127.0.0.1:2"}),
    "'group.id'": kafka({"group.id": "other"}),
    "'plugin.library.paths'": kafka({"plugin.library.paths": "no-such-library"}),
    "GSSAPI": kafka(SASL),
    "OAUTHBEARER": kafka(SASL | {"sasl.mechanism": "OAUTHBEARER"}),
    "'sasl.password'": kafka(SASL | {"sasl.mechanism": "PLAIN", "sasl.password": PASSWORD}),
    "'isolation.level'": kafka({"isolation.level": "read_uncommitted"}),
    "'ssl.key.location'": kafka({"ssl.key.location": "key.pem"}),
    "'ssl.crl.location'": kafka({"ssl.crl.location": "revoked.pem"}),
}


@pytest.mark.parametrize("named", REFUSED)
def test_what_flink_cannot_do_is_refused_by_name(weir, named):
    generated = generate(weir, REFUSED[named], expect=1)
    validated = weir.json("validate", REFUSED[named], "--engine", "flink", expect=1)

    for outcome in (generated, validated):
        assert any(named in error["message"] and error["hint"] for error in outcome.errors)
        assert PASSWORD not in outcome.stdout
    assert not (weir.folder / "out").exists()
    weir("validate", REFUSED[named])


WARNED = {
    "'threads'": events(threads=4),
    "'memory_limit'": events(memory_limit="1GiB"),
    "'a b'": events(location={"table": "a b"}),
    "snapshot retention": events(iceberg={"upkeep": {"min_snapshots": 5}}),
    "compaction": events(iceberg={"upkeep": {"compaction": True}}),
    "equality deletes": events(KEYED),
    "'queued.min.messages'": kafka({"queued.min.messages": "5"}),
    "'ssl.ca.location'": kafka({"security.protocol": "SSL", "ssl.ca.location": "/etc/ca.pem"}),
}


@pytest.mark.parametrize("named", WARNED)
def test_what_flink_does_otherwise_is_warned_of_by_name(weir, named):
    outcome = weir.json("validate", WARNED[named], "--engine", "flink")

    assert any(named in warning["message"] for warning in outcome.warnings)
    assert not any(
        named in each["message"] for each in weir.json("validate", WARNED[named]).warnings
    )


def test_what_flink_does_anyway_is_not_warned_of(weir):
    document = events(
        KEYED,
        iceberg={"deletes": "equality", "upkeep": False, "evolve": False, "partition_by": ["id"]},
        kafka={"properties": {"isolation.level": "read_committed", "client.rack": "a"}},
    )

    on_flink, native = generate(weir, document), weir.json("validate", document)

    assert [each["message"] for each in on_flink.warnings] == [
        each["message"] for each in native.warnings
    ]


def test_a_pipeline_file_is_refused(weir):
    source = {"file": {"path": "in.jsonl"}, "format": "json"}
    file = {"weir": 1, "source": source | {"fields": [{"name": "id", "type": "long"}]}}

    assert "not-supported" in generate(weir, file, expect=1).error_codes


@pytest.mark.parametrize("term", ["day(at)", "country as land"])
def test_a_table_that_flinks_ddl_cannot_say_is_left_to_apply(weir, term):
    outcome = generate(weir, events(iceberg={"partition_by": [term]}))

    [warning] = (each for each in outcome.warnings if term in each["message"])
    assert "weir apply" in warning["hint"]
    assert "CREATE TABLE" not in sql_of(weir)


def test_an_address_that_is_not_known_is_an_error(weir):
    document = events(location={"uri": "{{ env.LAKE_URI }}"})

    assert generate(weir, document, expect=1).error_codes == ["unset-variable"]
    generate(weir, document, env={"LAKE_URI": "http://127.0.0.1:2"})
    assert "'http://127.0.0.1:2'" in sql_of(weir)


def test_a_contract_without_brokers_or_a_table_is_refused(weir):
    no_brokers, no_table = events(), events()
    del flink_parameters(no_brokers)["source"]["bootstrapServers"]
    del no_table["exposes"][0]["binding"]["location"]["table"]

    for document in (no_brokers, no_table):
        assert generate(weir, document, expect=1).error_codes == ["missing-setting"]
