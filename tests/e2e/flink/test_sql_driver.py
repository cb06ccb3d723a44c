"""The entry point, arguments and settings of the generated manifests, run outside Kubernetes."""

import pytest
import yaml
from pyarrow.fs import FileType

from support import assert_rows, scale
from support.flink import complete_contract, flink_parameters
from support.orders import order_items, produce_orders
from testbed.flink_servers import gateway_jar

_ONLY_IN_KUBERNETES = ("kubernetes.", "high-availability.")


def _mount(config_map, pod, root):
    """Writes the files below `root`, where the pod would see them below `/`."""
    [container], [volume] = pod["containers"], pod["volumes"]
    [mount] = container["volumeMounts"]
    assert volume["configMap"]["name"] == config_map["metadata"]["name"]
    assert mount["name"] == volume["name"]
    folder = root / mount["mountPath"].lstrip("/")
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in config_map["data"].items():
        (folder / name).write_text(text)


def _deploy(flink, folder, savepoint):
    """What the operator does with the manifests in `folder`."""
    manifests = {
        manifest["kind"]: manifest
        for file in folder.rglob("*.yaml")
        for manifest in yaml.safe_load_all(file.read_text())
    }
    spec = manifests["FlinkDeployment"]["spec"]
    job, root = spec["job"], folder / "pod"
    _mount(manifests["ConfigMap"], spec["podTemplate"]["spec"], root)
    arguments = [argument.replace("file://", f"file://{root}") for argument in job["args"]]
    configuration = {
        name: value
        for name, value in spec["flinkConfiguration"].items()
        if not name.startswith(_ONLY_IN_KUBERNETES)
    }
    # The testbed would fill these in, which no operator does.
    assert {"s3.endpoint", "s3.path.style.access"} <= set(configuration)
    configuration["parallelism.default"] = job["parallelism"]
    if savepoint:
        configuration["execution.state-recovery.path"] = savepoint
    # The image has the gateway's jar under this name.
    assert job["jarURI"].endswith("/sql-gateway.jar")
    return flink.run_application(
        arguments, configuration, entry_class=job["entryClass"], jar=gateway_jar()
    )


def _is_stored(s3, uri):
    found = s3.filesystem().get_file_info(f"{uri.removeprefix('s3://')}/_metadata")
    return found.type == FileType.File


# The operator upgrades a job by stopping it with a savepoint, and starting the next from there.
@pytest.mark.parametrize("upgrades", [scale(0, 1)])
def test_runs_the_generated_deployment(weir, flink, new_topic, rest_table, s3, rng, upgrades):
    topic = new_topic(partitions=2)
    tuning = {"parallelism": 2, "checkpointIntervalMs": 1000}
    document = complete_contract(topic, rest_table, deployment=tuning)
    uris = flink_parameters(document)["deployment"]
    weir("generate", "flink", document, "--out", "out")

    savepoint = None
    for _ in range(1 + upgrades):
        produce_orders(topic, rng, 50)
        expected = order_items(topic)
        with _deploy(flink, weir.folder / "out", savepoint) as application:
            job = application.job()
            job.until(lambda expected=expected: rest_table.count() >= len(expected))

            assert len(job.subtasks()) == 2
            taken = job.configuration()["checkpoints"]
            assert (taken["mode"], taken["interval"]) == ("exactly_once", 1000)
            assert taken["externalization"] == {"enabled": True, "delete_on_cancellation": False}
            assert job.wait_for_checkpoint().startswith(f"{uris['checkpointUri']}/{job.id}/")
            # Each checkpoint removes the one before it.
            job.until(lambda job=job: _is_stored(s3, job.wait_for_checkpoint()))
            restored = job.checkpoints()["latest"]["restored"]
            assert (restored and restored["external_path"]) == savepoint
            savepoint = job.stop(folder=None)

        assert savepoint.startswith(f"{uris['savepointUri']}/")
        assert _is_stored(s3, savepoint)
        assert_rows(rest_table.rows(), expected)
