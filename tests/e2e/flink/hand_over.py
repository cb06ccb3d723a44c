"""A pipeline that is handed over with no Flink behind it, and a gateway that starts nothing."""

import json
import os
from contextlib import closing
from dataclasses import replace

import mmh3
from confluent_kafka import Consumer, TopicPartition

from support.flink import flink_parameters, for_flink
from support.kubernetes import allow_lists
from support.numbered import numbered, numbered_contract
from support.timing import PATIENCE_SECONDS
from testbed.proxy import json_reply
from testbed.s3 import BUCKET

KEY = "weir.positions.test.events/land"
SINK = "weir:test.events/land"
OPERATOR = mmh3.hash_bytes(f"{SINK}: Sink pre-commit aggregator: {SINK}").hex()
JOB = "ab12cd" + "0" * 26
COMMITS = ("POST", "/tables/events$")
KUBECTL = """#!/bin/sh
case "$*" in
  apply*) cat > /dev/null; echo '{}' ;;
  *--ignore-not-found*) ;;
  *) echo '{"items": []}' ;;
esac
"""


class Pipeline:
    """One contract on a topic with two partitions."""

    def __init__(self, weir, topic, table, java):
        self.weir, self.topic, self.table, self.java = weir, topic, table, java
        self.document = for_flink(numbered_contract(table, topic))
        kubectl = weir.folder / "bin/kubectl"
        kubectl.parent.mkdir()
        kubectl.write_text(KUBECTL)
        kubectl.chmod(0o755)
        self.env = allow_lists("data") | {"PATH": f"{kubectl.parent}:{os.environ['PATH']}"}

    def __call__(self, command, *flags, expect=0):
        return self.weir.json(command, self.document, *flags, env=self.env, expect=expect)

    def through(self, proxy):
        """The same contract, with the catalog behind `proxy`."""
        binding = replace(self.table, uri=proxy.url).binding()
        return self.document | {"exposes": [self.document["exposes"][0] | {"binding": binding}]}

    def land(self, expect=0):
        return self("run", "--until-end", expect=expect)

    def hand_over(self, *flags):
        return self("apply", *flags).data["hand_over"]

    def refusal(self, *flags, expect=1):
        """The error of a hand-over, which must leave the table as it is."""
        before = self.table.load().metadata_location
        (error,) = self("apply", *flags, expect=expect).errors
        assert self.table.load().metadata_location == before
        return error

    def flink_commits(self, checkpoint, numbers=(), operator=OPERATOR):
        summary = {"flink.job-id": JOB, "flink.operator-id": operator}
        summary["flink.max-committed-checkpoint-id"] = str(checkpoint)
        self.java.append(self.table, numbered(numbers), summary)

    def record(self):
        return json.loads(self.table.load().properties[KEY])

    def stored_offsets(self):
        (topic,) = (each for each in self.record()["sources"] if each["kind"] == "kafka")
        return {each["partition"]: each["next_offset"] for each in topic["partitions"]}

    def consumer(self):
        group = flink_parameters(self.document)["source"]["groupId"]
        properties = {"group.id": group, "enable.auto.commit": False}
        return closing(Consumer(self.topic.kafka.client_properties() | properties))

    def group_offsets(self):
        partitions = self.topic.kafka.end_offsets(self.topic.name)
        with self.consumer() as consumer:
            asked = [TopicPartition(self.topic.name, each) for each in partitions]
            found = consumer.committed(asked, PATIENCE_SECONDS)
        return {each.partition: each.offset for each in found if each.offset >= 0}

    def flink_tells_group(self, offsets):
        entries = [TopicPartition(self.topic.name, *each) for each in offsets.items()]
        with self.consumer() as consumer:
            consumer.commit(offsets=entries, asynchronous=False)

    def status(self, *flags):
        (found,) = self("status", *flags).data["pipelines"]
        return found


class Gateway:
    """Takes every statement, and lists one job once it has taken an INSERT."""

    def __init__(self, proxy):
        self.flags = ("--engine", "flink", "--gateway", proxy.url)
        self.jobs = []
        self.refuses_jobs = False
        self._name = self._rows = None
        proxy.on(".*", "", self._answer, times=None)

    def _answer(self, request, _forward):
        body = json.loads(request.body or "{}")
        self._name = body.get("properties", {}).get("pipeline.name", self._name)
        statement = body.get("statement", "")
        if statement.startswith("INSERT"):
            if self.refuses_jobs:
                return json_reply(500, {"errors": ["java.io.IOException: no room"]})
            self.jobs = [[JOB, self._name, "RUNNING", "2026-01-01T00:00:00Z"]]
            self._rows = [[JOB]]
        elif statement.startswith("STOP JOB"):
            self.jobs, self._rows = [], [[f"s3://{BUCKET}/savepoint-{JOB[:6]}-1"]]
        elif statement:
            self._rows = self.jobs if statement == "SHOW JOBS" else []
        results = {"data": [{"fields": row} for row in self._rows or []]}
        handles = {"sessionHandle": "session", "operationHandle": "operation"}
        return json_reply(200, handles | {"resultType": "EOS", "results": results})
