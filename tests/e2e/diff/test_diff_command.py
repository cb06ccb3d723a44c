"""`weir diff`: its files, flags, output and exit status."""

import copy
import re
import shutil

import pytest
from diffs import BREAKING, COMPATIBLE, NEW_TABLE, compare, files, iceberg, kafka, verdicts

from support import contract, pipeline
from support.program import REPOSITORY

FIELDS = {"id": "long!", "n": "int"}
EXAMPLES = [
    "orders/contract.yaml",
    "avro-files/pipeline.yaml",
    "debezium/pipeline.yaml",
    "seatunnel/console.conf",
    "seatunnel/fluss-to-iceberg.conf",
]
JOB = """
env { job.mode = "STREAMING", checkpoint.interval = 1000 }
source {
  Kafka {
    bootstrap.servers = "localhost:9092"
    topic = "orders"
    consumer.group = ${DIFF_GROUP}
    schema { fields { id = bigint, n = int } }
  }
}
sink {
  Iceberg {
    namespace = "shop"
    table = "${table:orders}"
    iceberg.catalog.config { type = "hadoop", warehouse = "lake" }
  }
}
"""


@pytest.mark.parametrize("example", EXAMPLES)
def test_a_copy_in_another_folder_is_unchanged(weir, tmp_path, example):
    original = REPOSITORY / "examples" / example
    shutil.copytree(original.parent, tmp_path / "old")
    assert verdicts(weir, f"old/{original.name}", original) == {}


def test_no_changes(weir):
    outcome = weir("diff", contract(FIELDS), contract(FIELDS))
    assert (outcome.stdout, outcome.stderr) == ("no changes\n", "")


def test_the_envelope(weir, tmp_path):
    outcome = compare(weir, contract(FIELDS), contract(FIELDS, output={"id": "long!", "n": "long"}))
    assert (outcome.envelope["status"], outcome.envelope["command"]) == ("ok", "diff")
    assert list(outcome.data) == ["verdict", "complete", "counts", "changes"]
    (change,) = outcome.data["changes"]
    assert change.pop("reason")
    assert "name: n" in line_at(tmp_path, change.pop("location"))
    assert change == {
        "verdict": COMPATIBLE,
        "output": "events",
        "pipeline": "test.events/land",
        "path": "columns.n",
        "kind": "widened",
        "old": "int",
        "new": "long",
    }


def line_at(folder, location):
    file, line = re.fullmatch(r"(.*):(\d+):\d+", location).groups()
    return (folder / file).read_text().splitlines()[int(line) - 1].strip()


def test_a_setting_is_located_at_its_key(weir, tmp_path):
    old = pipeline(FIELDS, kafka("a"), kafka("b"), threads=2)
    new = pipeline(FIELDS, kafka("c"), kafka("d"), name="other")
    changes = compare(weir, old, new).data["changes"]
    assert {each["path"]: line_at(tmp_path, each["location"]) for each in changes} == {
        "pipeline.id": "name: other",
        "source.topic": "topic: c",
        "target.topic": "topic: d",
        "threads": "threads: 2",
    }


def test_the_faults_of_both_files_are_reported(weir):
    wrong = contract(FIELDS, output={"missing": "int"})
    outcome = weir.json("diff", *files(weir, wrong, wrong), expect=1)
    assert len({error["location"].split(":")[0] for error in outcome.errors}) == 2
    assert "changes" not in outcome.data
    assert weir.json("diff", "none.yaml", contract(FIELDS), expect=1).error_codes == [
        "unreadable-file"
    ]


def test_wrong_usage(weir):
    file = contract(FIELDS)
    weir("diff", file, expect=2)
    weir("diff", file, file, file, expect=2)
    weir("diff", file, file, "-i", "a=1", expect=2)
    assert weir.json("diff", file, file, "--build", "x", expect=2).error_codes == ["unknown-build"]


def test_set_applies_to_both_files(weir):
    old, new = (pipeline(FIELDS, kafka(each), iceberg()) for each in "ab")
    assert verdicts(weir, old, new, "--set", "source.kafka.topic=c") == {}


def test_the_old_file_may_be_standard_input(weir):
    text = (REPOSITORY / "examples/orders/contract.yaml").read_text()
    new = REPOSITORY / "examples/orders/contract.yaml"
    assert verdicts(weir, "/dev/stdin", new, stdin=text) == {}


def with_second_build(file):
    file = copy.deepcopy(file)
    build = file.pop("build")
    file["builds"] = [build, copy.deepcopy(build) | {"id": "again", "outputs": ["more"]}]
    file["exposes"].append(copy.deepcopy(file["exposes"][0]) | {"exposeId": "more"})
    file["exposes"][1]["binding"]["location"]["table"] = "more"
    return file


def test_outputs_come_and_go(weir):
    one = contract(FIELDS)
    two = with_second_build(one)
    assert verdicts(weir, one, two) == {"output added": COMPATIBLE}
    assert verdicts(weir, two, one) == {"output removed": BREAKING}
    assert verdicts(weir, two, one, "--build", "land") == {}
    turned = two | {"builds": two["builds"][::-1], "exposes": two["exposes"][::-1]}
    assert verdicts(weir, two, turned) == {}


def test_a_contract_with_no_build(weir):
    old, new = contract(FIELDS), contract({"id": "string!", "n": "int"})
    assert verdicts(weir, old, {k: v for k, v in old.items() if k != "build"}) == {
        "pipeline removed": BREAKING
    }
    del old["build"], new["build"]
    assert verdicts(weir, old, new) == {"columns.id retyped": NEW_TABLE}


def test_a_contract_against_a_pipeline_file(weir):
    old = contract(FIELDS, settings={"kafka": {"bootstrap_servers": "localhost:9092"}})
    sink = {"iceberg": old["exposes"][0]["binding"]["location"]}
    assert verdicts(weir, old, pipeline(FIELDS, kafka(), sink, name="test.events/land")) == {}


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ("n = int", "n = int", {}),
        (
            "n = int",
            "n = bigint",
            {"columns.n widened": COMPATIBLE, "source.fields.n widened": COMPATIBLE},
        ),
        ('"shop"', '"store"', {"target.database changed": NEW_TABLE}),
        ("1000", "5000", {"commit_interval changed": COMPATIBLE}),
        ("STREAMING", "BATCH", {"job.mode changed": BREAKING}),
        ("DIFF_GROUP", "DIFF_OTHER", {"source.group_id changed": COMPATIBLE}),
        ("sink {", "sink {\n  Console {}", {"output added": COMPATIBLE}),
    ],
)
def test_a_seatunnel_job(weir, tmp_path, was, now, expected):
    (tmp_path / "old.conf").write_text(JOB)
    (tmp_path / "new.conf").write_text(JOB.replace(was, now))
    assert verdicts(weir, "old.conf", "new.conf") == expected


def test_variables_apply_to_both_jobs(weir, tmp_path):
    (tmp_path / "old.conf").write_text(JOB)
    (tmp_path / "new.conf").write_text(JOB.replace("${table:orders}", "sales"))
    assert verdicts(weir, "old.conf", "new.conf") == {"target.table changed": NEW_TABLE}
    assert verdicts(weir, "old.conf", "new.conf", "-i", "table=sales") == {}


def test_a_contract_that_weir_cannot_run_has_its_exposes_compared(weir):
    old, new = contract(FIELDS), contract({"id": "long!"})
    for each in (old, new):
        each["build"]["properties"] = {"sql": "select 1"}
    outcome = compare(weir, old, new)
    assert [change["path"] for change in outcome.data["changes"]] == ["columns.n"]
    assert {warning["code"] for warning in outcome.warnings} == {"not-compared"}
    new["exposes"][0]["contract"] = {"$ref": "columns.yaml"}
    assert weir.json("diff", *files(weir, old, new), expect=1).error_codes[0] == "not-supported"
    weir("diff", *files(weir, old, old | {"fluidVersion": "9.9.9"}), expect=1)
