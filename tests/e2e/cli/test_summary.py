"""What the summary of a run calls the things that it has committed."""

from support import contract, pipeline, write_jsonl

KEYED = [{"name": "id", "type": "long", "required": True, "tags": ["primary-key"]}]


def test_upserts_are_counted_as_changes(weir, local_table):
    outcome = weir("run", contract(KEYED, local_table), "--input", "-", stdin='{"id": 1}\n' * 3)
    assert "3 changes committed" in outcome.stderr
    assert local_table.rows() == [{"id": 1}]


def test_a_changelog_is_counted_as_changes(weir, tmp_path):
    events = [{"op": "c", "after": {"id": 1}}, {"op": "d", "before": {"id": 1}}]
    source = write_jsonl(tmp_path / "in", events)
    settings = {"envelope": "debezium"}
    job = pipeline({"id": "long!"}, source, primary_keys=["id"], source_settings=settings)
    assert "2 changes committed" in weir("run", job).stderr
