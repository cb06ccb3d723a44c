"""Follows a table's commits through the REST catalog."""

from typing import Any

from testbed.flink_jobs import ask
from testbed.tables import RestTable

type Snapshot = dict[str, Any]


def snapshots(table: RestTable) -> list[Snapshot]:
    """The oldest first. PyIceberg would take far more of the machine to ask for them."""
    url = f"{table.catalog.uri}/v1/namespaces/{table.database}/tables/{table.table}"
    found = ask(url)["metadata"].get("snapshots", [])
    return sorted(found, key=lambda snapshot: snapshot["sequence-number"])


def added_rows(snapshot: Snapshot) -> int:
    summary = snapshot["summary"]
    return 0 if summary["operation"] == "replace" else int(summary.get("added-records", 0))
