"""`weir diff`: sources, targets, settings and secrets."""

import pytest
from diffs import BREAKING, COMPATIBLE, NEW_TABLE, compare, files, fluss, iceberg, kafka, verdicts

from support import contract, pipeline

FIELDS = {"id": "long!"}
AVRO = {"avro": {"rawDatums": True}}


def flow(**changes):
    return pipeline(FIELDS, **{"source": kafka(), "sink": iceberg()} | changes)


@pytest.mark.parametrize(
    ("changes", "change", "verdict"),
    [
        ({"source": kafka("other")}, "source.topic changed", BREAKING),
        ({"source": "in.jsonl"}, "source.kind changed", BREAKING),
        ({"source": kafka(servers="localhost:1")}, "source.bootstrap_servers changed", COMPATIBLE),
        ({"source": kafka(start="latest")}, "source.start changed", COMPATIBLE),
        ({"format": AVRO}, "source.format changed", BREAKING),
        ({"sink": iceberg(table="other")}, "target.table changed", NEW_TABLE),
        ({"sink": iceberg(database="other")}, "target.database changed", NEW_TABLE),
        ({"sink": iceberg(warehouse="other")}, "target.warehouse changed", NEW_TABLE),
        ({"sink": kafka("out")}, "target.kind changed", NEW_TABLE),
        ({"sink": None, "commit_interval": "10s"}, "target.kind changed", BREAKING),
        (
            {"sink": iceberg(table_properties={"owner": "shop"})},
            "target.table_properties.owner added",
            COMPATIBLE,
        ),
        ({"name": "other"}, "pipeline.id changed", BREAKING),
        ({"bad_data": "drop"}, "bad_data changed", COMPATIBLE),
        ({"threads": 3}, "threads added", COMPATIBLE),
    ],
)
def test_one_setting(weir, changes, change, verdict):
    assert verdicts(weir, flow(), flow(**changes)) == {change: verdict}


@pytest.mark.parametrize(
    ("old", "new", "change", "verdict"),
    [
        ("a", "b", "path", NEW_TABLE),
        ("a.jsonl", "b.jsonl", "path", BREAKING),
        (kafka("a"), kafka("b"), "topic", NEW_TABLE),
        (fluss(), fluss(table="b"), "table", NEW_TABLE),
        (kafka("a"), kafka("a", "localhost:1"), "bootstrap_servers", BREAKING),
        (kafka("a"), kafka("a", "localhost:1,localhost:9092"), "bootstrap_servers", COMPATIBLE),
    ],
)
def test_a_target_moves(weir, old, new, change, verdict):
    assert verdicts(weir, flow(sink=old), flow(sink=new)) == {f"target.{change} changed": verdict}


def test_the_format_of_a_target(weir):
    old, new = (flow(sink=kafka("out"), sink_format=each) for each in (None, AVRO))
    assert verdicts(weir, old, new) == {"target.format changed": NEW_TABLE}
    old, new = (
        flow(sink="landed", sink_format={"parquet": {"compression": each}})
        for each in ("zstd", "gzip")
    )
    assert verdicts(weir, old, new) == {"target.format.compression changed": COMPATIBLE}


def test_other_spellings_are_no_change(weir):
    old = flow(source=kafka(servers="localhost:1,localhost:2"), commit_interval="60s")
    new = flow(
        source=kafka(servers="localhost:2, localhost:1"),
        sink=iceberg(warehouse="./lake/"),
        commit_interval="1m",
        bad_data="fail",
    )
    assert verdicts(weir, old, new) == {}


def test_the_settings_of_a_contract(weir):
    old = contract(FIELDS, settings={"commit_interval": "5s"})
    new = contract(FIELDS, settings={"commit_interval": "1m"}, id="test.other")
    new["exposes"][0]["description"] = "All events"
    assert verdicts(weir, old, new) == {
        "pipeline.id changed": BREAKING,
        "commit_interval changed": COMPATIBLE,
        "expose.description added": COMPATIBLE,
    }


def test_inferred_fields_are_compared_key_by_key(weir):
    def inferred(**changes):
        return pipeline(None, fluss(), **{"sink": "landed"} | changes)

    outcome = compare(weir, inferred(), inferred())
    assert not outcome.data["complete"]
    assert {warning["code"] for warning in outcome.warnings} == {"not-compared"}
    assert verdicts(weir, inferred(), inferred(sink="other", threads=2)) == {
        "sink.file.path changed": BREAKING,
        "threads added": COMPATIBLE,
    }
    as_json, as_avro = (inferred(sink_format={name: {}}) for name in ("json", "avro"))
    assert verdicts(weir, as_json, as_avro) == {
        "sink.schema.format.json removed": BREAKING,
        "sink.schema.format.avro added": BREAKING,
    }
    packed = inferred(sink_format={"avro": {"compression": "zstd"}})
    assert verdicts(weir, as_avro, packed) == {
        "sink.schema.format.avro.compression added": BREAKING
    }


def rest(**changes):
    return {"iceberg": {"uri": "http://localhost:8181", "database": "d", "table": "t", **changes}}


SECRETS = {
    "kafka": lambda secret: flow(source=kafka(properties={"sasl.password": secret})),
    "token": lambda secret: flow(sink=rest(catalog_properties={"token": secret})),
    "header": lambda secret: flow(sink=rest(catalog_properties={"header.X-Key": secret})),
    "url": lambda secret: flow(sink=rest(uri=f"http://me:{secret}@localhost:8181")),
    "key by key": lambda secret: pipeline(
        None, fluss(), kafka("out", properties={"sasl.password": secret})
    ),
}


@pytest.mark.parametrize("file", SECRETS.values(), ids=list(SECRETS))
@pytest.mark.parametrize("output", ["text", "json"])
def test_a_changed_secret_is_told_of_and_not_printed(weir, file, output):
    paths = files(weir, file("hunter-one"), file("hunter-two"))
    outcome = weir("--output", output, "diff", *paths, expect=None)
    assert "***" in outcome.stdout
    assert "hunter" not in outcome.stdout + outcome.stderr


def test_a_secret_need_not_be_set(weir):
    old, new = (SECRETS["kafka"](each) for each in ("${DIFF_PASS}", "{{ env.DIFF_PASS }}"))
    for value in (None, "hunter-one"):
        outcome = compare(weir, old, new, env={"DIFF_PASS": value})
        assert (outcome.data["verdict"], outcome.data["complete"]) == ("unchanged", True)


def test_an_unset_variable_is_compared_by_its_name(weir):
    old, new = (flow(sink=iceberg(warehouse=each)) for each in ("${DIFF_A}", "${DIFF_B}"))
    assert verdicts(weir, old, old) == {}
    assert verdicts(weir, old, new) == {"target.warehouse changed": NEW_TABLE}
