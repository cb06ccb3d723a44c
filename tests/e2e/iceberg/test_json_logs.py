"""`--log-format json`."""

import json
from copy import deepcopy
from datetime import UTC, datetime

import pytest

from support import contract, pipeline, write_jsonl

IDS = {"id": "long!"}
AS_JSON = ("--log-format", "json")


def lines(stderr):
    assert "\ufffd" not in stderr
    found = [json.loads(line) for line in stderr.split("\n")[:-1]]
    for line in found:
        assert datetime.fromisoformat(line["time"]) <= datetime.now(UTC)
        assert line["level"] in ("info", "warning", "error")
        assert line["message"]
    return found


@pytest.mark.parametrize(
    "line",
    ["rnu c.yaml --log-format json", "--log-format=json run", "run c --log-format json --limit 1"],
)
def test_a_wrong_command_line(weir, line):
    (error,) = lines(weir(*line.split(), expect=2).stderr)
    assert (error["level"], error["code"]) == ("error", "usage")
    assert error["hint"]


def test_a_fault_in_a_file_has_its_place(weir):
    file = contract(IDS, output={"idd": "long!"})
    (expected,) = weir.json("validate", file, expect=1).errors
    error = lines(weir("validate", file, *AS_JSON, expect=1).stderr)[0]
    assert (error["code"], error["message"]) == (expected["code"], expected["message"])
    assert error["location"].split(":")[1:] == expected["location"].split(":")[1:]


def test_any_bytes_of_a_record_and_the_summary(weir, tmp_path):
    records = [{"id": 1}, b'{"id": "\xff\x00\x1b\\"}', {"id": 'a"\\\n\u2028'}]
    file = pipeline(IDS, write_jsonl(tmp_path / "in.jsonl", records))
    *others, summary = lines(weir("run", file, "--bad-data", "drop", *AS_JSON).stderr)
    assert [line["pipeline"] for line in others if line["level"] == "warning"] == ["events"] * 2
    assert (summary["summary"]["rows"], summary["summary"]["bad_records"]) == (1, 2)

    failed = lines(weir("run", file, "--state", "other", *AS_JSON, expect=1).stderr)
    (error,) = (line for line in failed if line["level"] == "error")
    assert (error["code"], error["pipeline"]) == ("bad-record", "events")


def test_each_message_names_its_output(weir, tmp_path, local_table):
    file = contract(IDS, local_table)
    copy = deepcopy(file["exposes"][0])
    copy["exposeId"] = copy["binding"]["location"]["table"] = "copy"
    file["exposes"].append(copy)
    file["build"]["outputs"].append("copy")
    flags = ["--input", write_jsonl(tmp_path / "in.jsonl", ["bad"]), "--bad-data", "drop"]
    found = lines(weir("run", file, *flags, *AS_JSON).stderr)
    for level in ("info", "warning"):
        outputs = [line.get("output") for line in found if line["level"] == level]
        assert sorted(filter(None, outputs)) == ["copy", "events"]


def test_progress_and_the_kafka_client_with_secrets_masked(weir, topic, local_table):
    secret = 'sword"fish\\9'
    topic.produce([{"id": 1}, {"id": "swordfish-8"}])
    properties = {"debug": "broker", "client.id": "{{ env.A_TOKEN }}"}
    file = contract(IDS, local_table, topic=topic, settings={"kafka": {"properties": properties}})
    assignment = "build.properties.parameters.weir.kafka.properties['sasl.password']=swordfish-8"
    flags = ["--bad-data", "drop", "--set", assignment, *AS_JSON]
    running = weir.start("run", file, *flags, env={"A_TOKEN": secret})
    running.until_logged('"progress"')
    found = lines(running.stop().stderr)
    messages = [line["message"] for line in found]
    assert any(message.startswith("kafka: ") for message in messages)
    assert any("bad record" in message and "***" in message for message in messages)
    assert not any("sword" in message for message in messages)
    assert next(line["progress"] for line in found if "progress" in line)["records"] == 2
