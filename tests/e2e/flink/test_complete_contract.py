"""The specification's complete contract on a Flink cluster, from Kafka to the REST catalog."""

from pathlib import PurePosixPath

from support import assert_rows, scale
from support.flink import complete_contract
from support.orders import order_items, produce_orders


def test_lands_on_two_task_managers(weir, flink, new_topic, rest_table, java, rng):
    topic = new_topic(partitions=4)
    produce_orders(topic, rng, scale(50, 5000))
    expected = order_items(topic)
    # Beside the addresses, only this differs: the default of 1 would leave a task manager idle.
    document = complete_contract(topic, rest_table, deployment={"parallelism": 2})

    run = weir.start(
        "--output", "json", "run", document, "--engine", "flink", "--gateway", flink.gateway_url
    )
    [job] = run.until(flink.jobs)
    job.until(lambda: rest_table.count() >= len(expected))
    assert len(job.task_managers()) == 2
    outcome = run.stop()

    assert (outcome.data["job_id"], outcome.warnings) == (job.id, [])
    assert job.state() == "FINISHED"
    assert_rows(rest_table.rows(), expected)
    assert_rows(java.rows(rest_table), expected)
    table = rest_table.load()
    assert [
        (field.name, str(field.field_type), field.required) for field in table.schema().fields
    ] == [
        ("event_id", "string", True),
        ("customer_id", "string", False),
        ("sku", "string", False),
        ("price", "decimal(18, 2)", False),
        ("kafka_offset", "long", True),
    ]
    assert table.current_snapshot().summary["flink.job-id"] == job.id
    # The name of a file begins with the number of the subtask that wrote it.
    files = [PurePosixPath(task.file.file_path) for task in table.scan().plan_files()]
    assert {int(file.name.split("-")[0]) for file in files} == {0, 1}
