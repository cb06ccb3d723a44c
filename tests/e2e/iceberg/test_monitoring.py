"""/metrics and /healthz."""

import socket
import subprocess
import time
from copy import deepcopy
from dataclasses import replace

from support import contract, pipeline, write_jsonl
from support.fluss_reading import NUMBERED, reading
from support.monitoring import Monitored, transact
from testbed.process import HOST
from testbed.proxy import refuse
from testbed.relay import KafkaRelay

IDS = {"id": "long!"}
OFTEN = ("--commit-interval", "100ms")


def ids(count):
    return [{"id": number} for number in range(count)]


def test_metrics_count_what_became_of_each_record(weir, new_topic, local_table):
    topic = new_topic(partitions=2)
    topic.produce([*ids(5), "not json", {"id": "x"}, None])
    topic.produce(ids(3), partition=1)
    began = time.time()
    run = Monitored(weir, contract(IDS, local_table, topic=topic), "--dead-letter", "dead", *OFTEN)
    run.until(lambda: run.value("weir_records_committed_total") == 11)

    expected = {
        "weir_records_read_total": 11,
        "weir_rows_committed_total": 8,
        "weir_bad_records_total": 2,
        "weir_dead_letters_total": 2,
        "weir_tombstones_total": 1,
        "weir_commits_total": len(local_table.load().snapshots()),
        "weir_stalled": 0,
        "weir_healthy": 1,
    }
    assert {name: run.value(name) for name in expected} == expected
    assert run.lag() == run.by("partition", "weir_unread_records") == {"0": 0, "1": 0}
    assert run.by("source", "weir_lag_records") == {topic.name: 0}
    assert began < run.value("weir_last_commit_timestamp_seconds") < time.time()
    assert 0 < run.value("weir_last_commit_age_seconds") < time.time() - began
    assert 2**20 < run.value("process_resident_memory_bytes") < 2**32
    for family in run.families():
        assert family.documentation
        assert family.type == ("counter" if family.samples[0].name.endswith("_total") else "gauge")
    assert run.request("/healthz") == (200, "ok\n")
    assert run.request("/healthz", "HEAD") == (200, "")
    assert run.request("/other")[0] == 404
    assert run.request("/metrics", "DELETE")[0] == 405
    with socket.create_connection((HOST, run.port)):
        assert run.health() == 200
        run.running.stop()


def test_lag_grows_and_health_fails_while_the_catalog_refuses_commits(
    weir, new_topic, rest_table, catalog_proxy
):
    topic = new_topic(partitions=2)
    topic.produce(ids(2))
    file = contract(IDS, replace(rest_table, uri=catalog_proxy.url), topic=topic)
    run = Monitored(weir, file, "--unhealthy-after", "1s", *OFTEN)
    run.until(lambda: run.value("weir_rows_committed_total") == 2)

    outage = catalog_proxy.on("POST", "/tables/", refuse(503), times=None)
    topic.produce(ids(1))
    run.until(lambda: run.value("weir_stalled") == 1)
    topic.produce(ids(7), partition=1)
    run.until(lambda: run.lag() == {"0": 1, "1": 7})
    assert run.by("partition", "weir_unread_records")["0"] == 0
    run.until(lambda: run.health() == 503)
    reason = run.request("/healthz")[1]
    assert "no commit for more than 1s" in reason
    assert "read but not committed; stalled: " in reason
    assert run.value("weir_healthy") == 0

    outage.lift()
    run.until(lambda: run.lag() == {"0": 0, "1": 0} and run.health() == 200)
    run.running.stop()
    assert rest_table.count() == 10


def test_a_quiet_topic_is_healthy_until_its_first_record_has_waited(weir, topic, local_table):
    file = contract(IDS, local_table, topic=topic)
    run = Monitored(weir, file, "--unhealthy-after", "2s", "--commit-interval", "1h")
    run.until(lambda: run.lag() and run.value("weir_last_commit_age_seconds") > 3)
    assert run.health() == 200
    sent = time.monotonic()
    topic.produce(ids(1))
    run.until(lambda: run.health() == 503)
    assert time.monotonic() - sent > 2
    assert "can fail between sound commits" in run.running.stop().stderr


def test_health_fails_while_the_source_is_away(weir, kafka, topic, local_table):
    with KafkaRelay(kafka.port) as relay:
        source = {"kafka": {"bootstrap_servers": f"{HOST}:{relay.port}", "topic": topic.name}}
        run = Monitored(weir, pipeline(IDS, source, local_table), "--unhealthy-after", "1s", *OFTEN)
        run.until(run.lag)
        with relay.down():
            run.until(lambda: run.health() == 503)
            assert f"{HOST}:{relay.port}" in run.request("/healthz")[1]
        run.until(lambda: run.health() == 200)


def test_markers_and_aborted_records_leave_no_lag(weir, topic, local_table):
    run = Monitored(weir, contract(IDS, local_table, topic=topic), *OFTEN)
    transact(topic, [b"{}"] * 3, commit=False)
    transact(topic, [b'{"id": 1}'] * 2, commit=True)
    run.until(lambda: run.value("weir_rows_committed_total") == 2 and run.lag() == {"0": 0})
    run.running.stop()
    assert topic.kafka.end_offsets(topic.name) == {0: 7}


def test_lag_of_each_bucket_of_a_fluss_table(weir, fluss, local_table):
    table = fluss.create_table(NUMBERED, bucket_key=["id"], buckets=2)
    table.append([{"id": number, "note": "n"} for number in range(9)])
    run = Monitored(weir, reading(table, local_table, commit_interval="1h"))
    ends = {str(bucket): end for bucket, end in table.end_offsets().items()}
    run.until(lambda: run.value("weir_records_read_total") == 9)
    assert run.lag() == ends
    assert run.by("source", "weir_unread_records") == {f"{table.database}.{table.name}": 0}


def test_each_output_has_its_own_series(weir, topic, local_table):
    file = contract(IDS, local_table, topic=topic)
    copy = deepcopy(file["exposes"][0])
    copy["exposeId"] = copy["binding"]["location"]["table"] = "copy"
    file["exposes"].append(copy)
    file["build"]["outputs"].append("copy")
    topic.produce(ids(3))
    run = Monitored(weir, file, *OFTEN, "--log-format", "json")
    run.until(lambda: run.by("output", "weir_rows_committed_total") == {"events": 3, "copy": 3})


def test_labels_are_escaped_and_a_pipe_of_dropped_records_is_healthy(weir):
    name = 'a "b" \\n é'
    file = pipeline(IDS, {"file": {"path": "-"}}, name=name, bad_data="drop")
    run = Monitored(weir, file, "--unhealthy-after", "1s", *OFTEN, stdin=subprocess.PIPE)
    run.running.process.stdin.write(b"{}\n")
    run.running.process.stdin.flush()
    run.until(lambda: run.by("pipeline", "weir_bad_records_total") == {name: 1})
    run.until(lambda: run.value("weir_records_committed_total") == 1 and run.health() == 200)
    run.running.process.stdin.close()
    run.running.wait()


def test_a_port_in_use_stops_the_run_before_it_writes(weir, tmp_path, local_table):
    first = Monitored(weir, pipeline(IDS, {"file": {"path": "-"}}), stdin=subprocess.PIPE)
    records = write_jsonl(tmp_path / "in.jsonl", ids(1))
    flags = ["--input", records, "--listen", f":{first.port}"]
    outcome = weir.json("run", contract(IDS, local_table), *flags, expect=3)
    assert outcome.error_codes == ["listen-failed"]
    assert f"{HOST}:{first.port}: Address already in use" in outcome.errors[0]["message"]
    assert not local_table.warehouse.exists()
    first.running.process.stdin.close()
    first.running.wait()
