"""Runs against a REST catalog with chosen catalog properties."""

import json
import subprocess

from support.numbered import numbered, numbered_contract
from support.records import encode
from testbed.proxy import json_reply

NO_AWS_KEYS = {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}


def with_properties(table, properties=None, own_keys=True):
    """A contract of numbered records. Without `own_keys` it says only where S3 is."""
    document = numbered_contract(table, iceberg={"catalog_properties": properties or {}})
    if not own_keys:
        settings = document["build"]["properties"]["parameters"]["weir"]["iceberg"]
        for name in ("s3.access-key-id", "s3.secret-access-key"):
            del settings["catalog_properties"][name]
    return document


def lines(numbers):
    return b"".join(encode(record) + b"\n" for record in numbered(numbers))


def land(weir, document, numbers=(0,), **options):
    return weir.json("run", document, "--input", "-", stdin=lines(numbers), **options)


class LiveRun:
    """A run that is given one record at a time, numbered from 0."""

    def __init__(self, weir, document, table, **options):
        self.running = weir.start("run", document, "--input", "-", stdin=subprocess.PIPE, **options)
        self.sent = 0
        self._table = table

    def send(self):
        self.running.process.stdin.write(lines([self.sent]))
        self.running.process.stdin.flush()
        self.sent += 1

    def settle(self):
        self.running.until(lambda: self._table.count() >= self.sent)

    def commit(self):
        self.send()
        self.settle()

    def finish(self, expect=0):
        self.running.process.stdin.close()
        return self.running.wait(expect)


def amend_reply(change):
    """A proxy action in which `change` edits each successful reply's JSON."""

    def action(request, forward):
        reply = forward(request)
        if reply.status != 200:
            return reply
        body = json.loads(reply.body)
        change(body)
        return json_reply(200, body)

    return action
