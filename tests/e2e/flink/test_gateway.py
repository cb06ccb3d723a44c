"""`weir run --engine flink` against a real SQL Gateway."""

import copy
import json
import re
import shlex
import signal
from dataclasses import replace

import pytest

from support import assert_rows, contract, eventually, scale
from support.flink import for_flink
from testbed.process import HOST, free_port
from testbed.proxy import Hold, HttpProxy, json_reply, refuse

FIELDS = {"id": "long!"}


def numbered(first, end):
    return [{"id": number} for number in range(first, end)]


class Run:
    """One contract, and a gateway behind a proxy."""

    def __init__(self, weir, flink, topic, table, proxy):
        self.weir, self.flink, self.topic, self.table, self.proxy = weir, flink, topic, table, proxy
        self.document = for_flink(contract(FIELDS, table, topic=topic))

    def start(self, *flags, output="json"):
        engine = ("--engine", "flink", "--gateway", self.proxy.url)
        return self.weir.start("--output", output, "run", self.document, *engine, *flags)

    def job_of(self, running):
        """Also has the job cancelled after the test."""
        found = running.until(lambda: re.search(r"job ([0-9a-f]{32})", running.stderr))
        return self.flink.job(found[1])

    def start_and_land(self, count, output="json"):
        self.topic.produce(numbered(0, count))
        running = self.start(output=output)
        job = self.job_of(running)
        job.until(lambda: self.table.count() == count)
        return running, job

    def jobs_named_as(self, job):
        return [
            each for each in self.flink.get("/jobs/overview")["jobs"] if each["name"] == job.name
        ]

    def on_statement(self, start, action):
        """Applies `action` to the first statement that begins so. Gives the list of those hit."""
        hit = []

        def choose(request, forward):
            if hit or not json.loads(request.body)["statement"].startswith(start):
                return forward(request)
            hit.append(request)
            return action(request, forward)

        self.proxy.on("POST", "/statements$", choose, times=None)
        return hit

    def hide_cluster(self):
        """Has the gateway name a REST port at which nothing listens."""

        def rewrite(request, forward):
            answer = json.loads(forward(request).body)
            answer["properties"]["rest.port"] = str(free_port())
            return json_reply(200, answer)

        self.proxy.on("GET", r"/sessions/[^/]+$", rewrite, times=None)


@pytest.fixture
def run(weir, flink, topic, rest_table):
    with HttpProxy(flink.gateway_port) as proxy:
        yield Run(weir, flink, topic, rest_table, proxy)


def lose_reply_at_once(request, forward):
    """The gateway is still planning when weir hears nothing."""
    forward(request)


def lose_reply_when_done(request, forward):
    """The statement has had its effect when weir hears nothing."""
    handle = json.loads(forward(request).body)["operationHandle"]
    path = request.path.replace("/statements", f"/operations/{handle}/status")
    status = replace(request, method="GET", path=path, body=b"")
    eventually(lambda: json.loads(forward(status).body)["status"] == "FINISHED")


@pytest.mark.parametrize(
    "fault", scale([lose_reply_when_done], [lose_reply_when_done, lose_reply_at_once, refuse(503)])
)
def test_one_job_lands_to_the_end_though_its_submission_gets_no_reply(run, fault):
    run.topic.produce(numbered(0, 3))
    run.weir("run", run.document, "--until-end")
    run.topic.produce(numbered(3, 10))
    hit = run.on_statement("INSERT", fault)

    data = run.start("--until-end").wait().data

    assert hit
    assert_rows(run.table.rows(), numbered(0, 10))
    assert (data["state"], data["submitted"], data["savepoint"]) == ("FINISHED", True, None)
    assert data["hand_over"]["took_over"]
    assert data["hand_over"]["offsets"]["0"] == 3
    assert len(run.jobs_named_as(run.flink.job(data["job_id"]))) == 1
    assert run.proxy.requests[-1].method == "DELETE"


def test_a_job_is_followed_through_faults_stopped_and_resumed_with_every_record_once(run):
    run.topic.produce(numbered(0, 5))
    detached = run.start("--detach").wait().data
    job = run.flink.job(detached["job_id"])
    assert detached["state"] == "RUNNING"
    job.until(lambda: run.table.count() == 5)

    status = run.weir.json("status", run.document, "--engine", "flink", "--gateway", run.proxy.url)
    assert job.id in status.stdout

    following = run.start(output="text")
    following.until_logged(f"job {job.id} is RUNNING")
    assert "a changed contract" in following.stderr

    outage = run.proxy.on(".*", "", refuse(None), times=3)
    following.until(lambda: outage.hits == 3)

    def expire(request, forward):
        session = request.path.removesuffix("/statements")
        forward(replace(request, method="DELETE", path=session, body=b""))
        return forward(request)

    run.proxy.on("POST", "/statements$", expire)
    reopened = run.proxy.on("POST", "/sessions$", lambda request, forward: forward(request))
    following.until(lambda: reopened.hits)
    assert len(run.jobs_named_as(job)) == 1

    run.topic.produce(numbered(5, 10))
    printed = following.stop(signal.SIGINT).stdout
    assert job.wait("FINISHED")
    run.topic.produce(numbered(10, 15))

    # Without its savepoint, the job would land the first records again.
    assert run.start().wait(expect=None).code != 0
    assert len(run.jobs_named_as(job)) == 1

    program, *arguments = shlex.split(printed.splitlines()[-1])
    assert program == "weir"
    resumed = run.flink.job(run.weir.json(*arguments, "--detach").data["job_id"])
    resumed.until(lambda: run.table.count() >= 15)
    resumed.wait_for_checkpoint()
    assert_rows(run.table.rows(), numbered(0, 15))


def a_bad_record(run):
    running, job = run.start_and_land(3)
    run.topic.produce([{"id": "seven"}])

    outcome = running.wait(expect=1)

    [error] = outcome.errors
    assert error["code"] == "bad-record"
    assert '{"id": "seven"}' in outcome.data["trace"]
    innermost = job.exceptions()[0].rpartition("Caused by: ")[2].splitlines()[0]
    assert error["message"].endswith(innermost.partition(": ")[2])
    assert innermost in outcome.data["trace"]
    assert job.state() == outcome.data["state"] == "CANCELED"
    assert outcome.data["savepoint"] == job.checkpoints()["latest"]["completed"]["external_path"]


def a_cancellation_by_another(run):
    running, job = run.start_and_land(3)
    job.cancel()

    outcome = running.wait(expect=3)

    assert outcome.error_codes == ["flink-job-cancelled"]
    run.topic.produce(numbered(3, 6))
    again = run.start("--detach", "--from-savepoint", outcome.data["savepoint"]).wait()
    run.flink.job(again.data["job_id"]).until(lambda: run.table.count() >= 6)
    assert_rows(run.table.rows(), numbered(0, 6))


def a_failure_of_the_job(run):
    """Flink is told to give up at once, and is given a topic name that Kafka refuses."""

    def break_job(request, forward):
        body = json.loads(request.body)
        body["statement"] = body["statement"].replace(run.topic.name, run.topic.name + " gone")
        body["executionConfig"]["restart-strategy.type"] = "none"
        return forward(replace(request, body=json.dumps(body).encode()))

    run.proxy.on("POST", "/statements$", break_job, times=None)

    outcome = run.start().wait(expect=3)

    assert outcome.error_codes == ["flink-job-failed"]
    assert "InvalidTopicException" in outcome.errors[0]["message"]


def a_refused_submission(run):
    def break_options(request, forward):
        body = json.loads(request.body)
        body["executionConfig"]["execution.checkpointing.dir"] = "nowhere://checkpoints/x"
        return forward(replace(request, body=json.dumps(body).encode()))

    run.on_statement("INSERT", break_options)

    outcome = run.start().wait(expect=3)

    assert outcome.error_codes == ["flink-refused"]
    assert 'scheme "nowhere"' in outcome.errors[0]["message"]


def a_stop_whose_reply_is_lost(run):
    running, job = run.start_and_land(3)
    hit = run.on_statement("STOP JOB", lose_reply_when_done)

    data = running.stop().data

    assert hit
    assert data["savepoint"] == job.checkpoints()["latest"]["savepoint"]["external_path"]


def a_stop_with_no_folder_for_savepoints(run):
    def drop_folder(request, forward):
        body = json.loads(request.body)
        del body["properties"]["execution.checkpointing.savepoint-dir"]
        return forward(replace(request, body=json.dumps(body).encode()))

    run.proxy.on("POST", "/sessions$", drop_folder, times=None)
    running, job = run.start_and_land(3)

    outcome = running.stop()

    assert "flink-left-running" in [warning["code"] for warning in outcome.warnings]
    assert job.state() == outcome.data["state"] == "RUNNING"


def a_stop_with_only_the_gateway_in_reach(run):
    run.hide_cluster()
    running, job = run.start_and_land(3)

    data = running.stop().data

    assert "exceptions and checkpoints are unknown" in running.stderr
    assert data["savepoint"] == job.checkpoints()["latest"]["savepoint"]["external_path"]


def a_second_signal(run):
    running, job = run.start_and_land(3)
    hold = Hold()
    run.on_statement("STOP JOB", lambda request, _: hold(request, lambda _: None))
    running.process.send_signal(signal.SIGINT)
    running.until(hold.arrived.is_set)

    def is_gone():
        running.process.send_signal(signal.SIGINT)
        return not running.alive

    eventually(is_gone)
    hold.release()
    assert running.process.returncode == -signal.SIGINT
    run.weir.started.remove(running)
    assert job.state() == "RUNNING"


def two_runs_at_once(run):
    run.topic.produce(numbered(0, 5))
    hold = Hold()
    run.on_statement("INSERT", hold)
    slow = run.start("--detach")
    slow.until(hold.arrived.is_set)
    quick = run.start("--detach")
    job = run.job_of(quick)
    hold.release()

    outcomes = [quick.wait().data, slow.wait().data]

    assert [(data["job_id"], data["submitted"]) for data in outcomes] == [
        (job.id, True),
        (job.id, False),
    ]
    assert [each["jid"] for each in run.jobs_named_as(job) if each["state"] == "RUNNING"] == [
        job.id
    ]
    job.until(lambda: run.table.count() >= 5)
    assert_rows(run.table.rows(), numbered(0, 5))


EVENTS = [
    a_bad_record,
    a_cancellation_by_another,
    a_failure_of_the_job,
    a_refused_submission,
    a_stop_whose_reply_is_lost,
    a_stop_with_no_folder_for_savepoints,
    a_stop_with_only_the_gateway_in_reach,
    a_second_signal,
    two_runs_at_once,
]


@pytest.mark.parametrize("event", scale(EVENTS[:1], EVENTS))
def test_a_run_meets(run, event):
    event(run)


@pytest.mark.parametrize("has_table", [True, False])
def test_bad_sql_is_found_at_its_place_before_the_hand_over(run, has_table):
    run.topic.produce(numbered(0, 2))
    native = copy.deepcopy(run.document)
    if has_table:
        run.weir("run", native, "--until-end")
    run.document["build"]["properties"]["sql"] = "SELECT id FROM source_events WHERE absent > 0"

    [error] = run.start().wait(expect=1).errors

    assert error["code"] == "flink-bad-sql"
    assert error["message"].endswith("Column 'absent' not found in any table")
    file, line, _ = error["location"].split(":")
    assert "sql:" in (run.weir.folder / file).read_text().splitlines()[int(line) - 1]
    assert run.table.exists() == has_table
    run.topic.produce(numbered(2, 4))
    run.weir("run", native, "--until-end")
    assert_rows(run.table.rows(), numbered(0, 4))


def test_a_gateway_that_is_of_no_use_is_named_before_the_hand_over(run):
    def fail_at(url):
        flags = ("--engine", "flink", "--gateway", url)
        [error] = run.weir.json("run", run.document, *flags, expect=3).errors
        assert url in error["message"]
        return error["code"]

    def lose_cluster(request, forward):
        body = json.loads(request.body)
        body["properties"]["rest.port"] = str(free_port())
        return forward(replace(request, body=json.dumps(body).encode()))

    run.proxy.on("POST", "/sessions$", lose_cluster)

    assert fail_at(f"http://{HOST}:{free_port()}") == "http-unreachable"
    assert fail_at(run.flink.rest_url) == "flink-no-gateway"
    assert fail_at(run.proxy.url) == "flink-no-cluster"
    assert not run.table.exists()


@pytest.mark.parametrize("url", ["http://ann:hunter2@{}", "http://{}?t=hunter2", "ftp://{}", "{}"])
def test_a_url_with_credentials_or_another_scheme_is_refused(weir, url):
    flags = ("--engine", "flink", "--gateway", url.format(f"{HOST}:{free_port()}"))

    outcome = weir("run", for_flink(contract(FIELDS)), *flags, expect=2)

    assert "the URL of --gateway" in outcome.stderr
    assert "hunter2" not in outcome.stderr
