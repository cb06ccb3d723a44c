"""`weir apply` on a real API server. No operator runs, so the tests write its status."""

import json
import shlex

import pytest
import yaml
from hand_over import OPERATOR

from support import contract
from support.flink import flink_parameters, for_flink
from support.kubernetes import CONTEXTS, NAMESPACES, allow_lists, changes, deployment_of, versions
from support.numbered import assert_holds, numbered
from testbed.kubernetes import programs
from testbed.process import free_port

pytestmark = [pytest.mark.server, pytest.mark.xdist_group("kubernetes")]

STARTED = {"reconciliationStatus": {"lastReconciledSpec": "{}"}}
STOPPED = {"lifecycleState": "SUSPENDED"}
SAVEPOINT = "s3://warehouse/savepoints/savepoint-1"


@pytest.fixture
def namespace(kubernetes):
    return kubernetes.new_namespace()


@pytest.fixture
def environment(kubernetes, namespace):
    return kubernetes.environment() | allow_lists(namespace.name)


@pytest.fixture
def document(namespace, topic, rest_table):
    plain = contract({"id": "long!", "note": "string"}, rest_table, topic=topic)
    return for_flink(plain, deployment={"namespace": namespace.name})


@pytest.fixture
def apply(weir, document, environment):
    return lambda *flags, expect=0: weir.json(
        "apply", document, *flags, env=environment, expect=expect
    )


@pytest.fixture
def landed(weir, document, topic, rest_table):
    """A native run has landed three records."""
    topic.produce(numbered(range(3)))
    weir("run", document, "--until-end")


def owner(table):
    return json.loads(table.load().properties["weir.positions.test.events/land"])["owner"]


def history(table):
    return table.load().metadata_location


def job_spec(namespace):
    return namespace.deployments()["events"]["spec"]["job"]


def mounted_script(namespace):
    [volume] = namespace.deployments()["events"]["spec"]["podTemplate"]["spec"]["volumes"]
    return namespace.config_maps()[volume["configMap"]["name"]]["data"]["job.sql"]


@pytest.mark.usefixtures("landed")
def test_hands_over_deploys_and_then_changes_nothing(
    weir, apply, document, environment, namespace, topic, rest_table
):
    first = apply()
    assert changes(first) == ["created", "created"]
    assert first.data["hand_over"]["offsets"] == {"0": 3}
    assert owner(rest_table) == "flink"
    assert topic.name in mounted_script(namespace)
    assert weir.json("run", document, "--until-end", expect=3).error_codes == ["positions-owned"]

    for status in ({}, STARTED):
        namespace.set_status("events", status)
        before = versions(namespace), history(rest_table)
        again = apply()
        assert changes(again) == ["unchanged", "unchanged"]
        assert again.data["changed"] is False
        assert (versions(namespace), history(rest_table)) == before
    assert "FlinkDeployment events unchanged" in weir("apply", document, env=environment).stdout


def test_a_dry_run_tells_what_an_apply_then_does(apply, namespace, rest_table):
    dry = apply("--dry-run")
    assert changes(dry) == ["created", "created"]
    assert dry.data["hand_over"]["took_over"] is True
    assert versions(namespace) == {}
    assert not rest_table.exists()

    apply()
    config_map, deployment = yaml.safe_load_all(dry.data["manifests"])
    assert mounted_script(namespace) == config_map["data"]["job.sql"]
    assert namespace.deployments()["events"]["spec"] == deployment["spec"]


def test_a_changed_contract_changes_the_deployment(apply, document, namespace):
    apply()
    namespace.set_status("events", STARTED)
    deployment_of(document)["parallelism"] = 3
    before = versions(namespace)
    assert "spec.job.parallelism" in apply("--dry-run").data["objects"][1]["fields"]
    assert versions(namespace) == before
    assert changes(apply()) == ["unchanged", "configured"]
    assert job_spec(namespace)["parallelism"] == 3

    namespace.patch("events", {"spec": {"job": {"parallelism": 7}}})
    assert apply().data["objects"][1]["fields"] == ["spec.job.parallelism"]
    assert job_spec(namespace)["parallelism"] == 3

    document["build"]["properties"]["stream"]["schema"].append({"name": "extra", "type": "string"})
    document["exposes"][0]["contract"]["schema"].append({"name": "extra", "type": "string"})
    assert changes(apply()) == ["created", "configured"]
    assert "extra" in mounted_script(namespace)
    assert len(namespace.config_maps()) == 2


@pytest.mark.usefixtures("landed")
def test_a_refused_manifest_fences_no_writer(apply, document, namespace, rest_table):
    deployment_of(document)["parallelism"] = 100
    before = history(rest_table)
    [error] = apply(expect=3).errors
    assert error["code"] == "kubectl-failed"
    assert "spec.job.parallelism" in error["message"]
    assert history(rest_table) == before
    assert versions(namespace) == {}


def test_a_refused_hand_over_deploys_nothing(apply, document, namespace):
    document["build"]["properties"]["stream"]["topic"] = "no-such-topic"
    assert "no-such-topic" in apply(expect=None).errors[0]["message"]
    assert versions(namespace) == {}


def test_a_failure_after_the_hand_over_is_mended_by_applying_again(
    apply, environment, namespace, rest_table, tmp_path
):
    flaky = tmp_path / "kubectl"
    flaky.write_text(
        '#!/bin/sh\ncase "$*" in *--dry-run=none*) echo "lost the server" >&2; exit 1;; esac\n'
        f'exec {shlex.quote(str(programs() / "kubectl"))} "$@"\n'
    )
    flaky.chmod(0o755)
    environment["PATH"] = f"{tmp_path}:{environment['PATH']}"
    [error] = apply(expect=3).errors
    assert "lost the server" in error["message"]
    assert "apply again" in error["hint"]
    assert (owner(rest_table), versions(namespace)) == ("flink", {})

    flaky.unlink()
    assert changes(apply()) == ["created", "created"]


def test_takes_over_no_other_deployment(apply, document, namespace, rest_table):
    def assert_refused(reason):
        before = versions(namespace)
        [error] = apply(expect=1).errors
        assert error["code"] == "deployment-conflict"
        assert reason in error["message"]
        assert versions(namespace) == before

    namespace.create("events", {})
    assert_refused("weir did not write it")
    assert not rest_table.exists()
    namespace.delete("events")
    apply()

    document["id"] = "test.other"
    assert_refused("test.events/land")
    document["id"] = "test.events"

    location = document["exposes"][0]["binding"]["location"]
    location["table"] = "other"
    assert_refused("another table")
    location["table"] = rest_table.table

    deployment_of(document)["name"] = "renamed"
    assert_refused("runs this pipeline already")
    deployment_of(document)["name"] = "events"

    namespace.patch("events", {"metadata": {"finalizers": ["flink.apache.org/finalizer"]}})
    namespace.delete("events")
    assert_refused("being deleted")


@pytest.mark.usefixtures("landed")
def test_a_deployment_that_starts_suspended_leaves_the_table_to_weir(
    weir, apply, document, namespace, topic, rest_table
):
    group = f"'{flink_parameters(document)['source']['groupId']}'"
    deployment_of(document)["state"] = "suspended"
    assert apply().data["hand_over"]["took_over"] is False
    assert job_spec(namespace)["state"] == "suspended"
    assert group not in mounted_script(namespace)
    topic.produce(numbered(range(3, 5)))
    weir("run", document, "--until-end")
    assert_holds(rest_table, range(5))

    deployment_of(document)["state"] = "running"
    assert apply().data["hand_over"]["offsets"] == {"0": 5}
    assert owner(rest_table) == "flink"
    assert group in mounted_script(namespace)


def test_suspending_a_job_needs_only_the_cluster(apply, document, namespace, rest_table):
    apply()
    namespace.set_status("events", STARTED)
    deployment_of(document)["state"] = "suspended"
    rest_table.catalog.client().drop_table((rest_table.database, rest_table.table))
    assert apply().data["objects"][1]["fields"] == ["spec.job.state"]
    assert not rest_table.exists()


def test_a_job_with_state_is_not_resumed_on_a_table_that_weir_took_back(
    weir, apply, document, namespace, rest_table
):
    apply()
    namespace.set_status("events", STARTED)
    deployment_of(document)["state"] = "suspended"
    apply()
    weir("reset", document, "--to", "earliest", "--yes")

    deployment_of(document)["state"] = "running"
    assert apply(expect=None).error_codes == ["flink-job-stale"]
    assert (owner(rest_table), job_spec(namespace)["state"]) == ("native", "suspended")


def test_a_job_is_not_resumed_once_another_has_gone_on_from_its_savepoint(
    apply, document, namespace, rest_table, java
):
    def commit(job, checkpoint):
        summary = {"flink.job-id": job, "flink.operator-id": OPERATOR}
        summary["flink.max-committed-checkpoint-id"] = str(checkpoint)
        java.append(rest_table, numbered([checkpoint]), summary)

    first, second = "a" * 32, "b" * 32
    apply()
    namespace.set_status("events", STARTED)
    commit(first, 5)
    deployment_of(document)["state"] = "suspended"
    apply()
    taken = {"upgradeSavepointPath": f"s3://warehouse/checkpoints/{first}/chk-5"}
    namespace.set_status("events", STOPPED | {"jobStatus": taken})

    deployment_of(document)["state"] = "running"
    assert changes(apply("--dry-run")) == ["unchanged", "configured"]
    commit(second, 6)
    [error] = apply(expect=1).errors
    assert (error["code"], "repeat records" in error["message"]) == ("flink-job-stale", True)
    assert job_spec(namespace)["state"] == "suspended"


def test_another_name_waits_until_the_old_job_has_stopped(apply, document, namespace):
    apply()
    namespace.set_status("events", STARTED)
    deployment_of(document)["state"] = "suspended"
    apply()

    deployment_of(document).update(name="renamed", state="running")
    assert apply(expect=1).error_codes == ["deployment-conflict"]
    namespace.set_status("events", STOPPED)
    assert changes(apply()) == ["created", "created"]


def test_a_kept_savepoint_that_no_longer_fits_is_blamed_on_the_deployment(weir, apply, document):
    apply("--from-savepoint", SAVEPOINT)
    weir("reset", document, "--to", "earliest", "--yes")
    [error] = apply(expect=1).errors
    assert (error["code"], "delete it" in error["hint"]) == ("flink-job-stale", True)
    assert apply("--from-savepoint", SAVEPOINT, expect=1).error_codes == ["savepoint-unfit"]


def test_a_savepoint_stays_and_is_refused_where_it_would_be_ignored(apply, namespace):
    apply()
    assert changes(apply("--from-savepoint", SAVEPOINT)) == ["unchanged", "configured"]
    assert changes(apply()) == ["unchanged", "unchanged"]

    namespace.set_status("events", STARTED)
    assert changes(apply()) == ["unchanged", "unchanged"]
    assert changes(apply("--from-savepoint", SAVEPOINT)) == ["unchanged", "unchanged"]
    assert apply("--from-savepoint", SAVEPOINT + "2", expect=1).error_codes == ["savepoint-ignored"]
    assert job_spec(namespace)["initialSavepointPath"] == SAVEPOINT


@pytest.mark.parametrize("context", ["--help", "-n it's $HOME; `x`"])
def test_a_context_is_data(apply, document, environment, kubernetes, tmp_path, context):
    deployment_of(document)["context"] = environment[CONTEXTS] = context
    environment["KUBECONFIG"] = str(kubernetes.write_config(tmp_path / "config", context))
    assert changes(apply("--dry-run")) == ["created", "created"]


def test_what_kubectl_says_is_reported(apply, environment, kubernetes, rest_table, tmp_path):
    port = free_port()
    for config, cause in [({"context": "other"}, "context"), ({"port": port}, f":{port}")]:
        environment["KUBECONFIG"] = str(kubernetes.write_config(tmp_path / "config", **config))
        [error] = apply(expect=3).errors
        assert error["code"] == "kubectl-failed"
        assert cause in error["message"].partition(": ")[2]
    assert not rest_table.exists()


def test_status_shows_what_the_operator_says(weir, apply, document, environment, namespace):
    def status(**variables):
        return weir.json("status", document, "--engine", "flink", env=environment | variables)

    def job():
        outcome = status()
        assert outcome.warnings == []
        return outcome.data["pipelines"][0]["flink"]["job"]

    assert job() is None
    apply()
    assert job()["state"] == "CREATED"

    running = {"jobId": "ab" * 16, "state": "RUNNING", "startTime": "1767225600000"}
    namespace.set_status("events", STARTED | {"lifecycleState": "STABLE", "jobStatus": running})
    shown = job()
    assert (shown["id"], shown["state"]) == ("ab" * 16, "RUNNING")
    assert shown["started"].startswith("2026-01-01")
    assert namespace.name in shown["place"]

    stopped = {"state": "FINISHED", "upgradeSavepointPath": SAVEPOINT}
    namespace.set_status("events", {"lifecycleState": "SUSPENDED", "jobStatus": stopped})
    shown = job()
    assert (shown["state"], shown["savepoint"]) == ("SUSPENDED", SAVEPOINT)

    error = {"message": "outer", "throwableList": [{"message": "inner"}, {"message": "root"}]}
    namespace.set_status("events", {"lifecycleState": "FAILED", "error": json.dumps(error)})
    shown = job()
    assert (shown["state"], shown["error"]) == ("FAILED", "root")

    [warning] = status(**{CONTEXTS: None, NAMESPACES: "other"}).warnings
    assert warning["code"] == "not-allowed"
    assert CONTEXTS in warning["message"] and NAMESPACES in warning["message"]
