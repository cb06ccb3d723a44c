"""Apache Iceberg's Java library as a second reader, and as the other engine that shares a table."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

from pyiceberg.schema import Schema

from testbed.jvm import java_command
from testbed.process import LineProgram
from testbed.tables import IcebergTable, LocalTable, Row

type Where = Mapping[str, Any] | None


def iceberg_jvm(log: Path) -> LineProgram:
    return LineProgram(java_command("iceberg", "TableTool", heap_megabytes=1024), log)


class IcebergJava:
    """A `where` maps columns, dotted if nested, to the values that they must equal.

    Java passes over the files and row groups whose statistics rule those values out.
    """

    def __init__(self, answer: Callable[[str], bytes]) -> None:
        self._answer = answer

    def rows(self, table: IcebergTable, where: Where = None) -> list[Row]:
        """With the same Python types as `table.rows()`."""
        return [_decode(row) for row in self._ask(table, "rows", where=where or {})]

    def files(self, table: IcebergTable, where: Where = None) -> list[str]:
        """The data files that a scan would open."""
        return list(self._ask(table, "files", where=where or {}))

    def folders(self, table: IcebergTable) -> dict[str, str]:
        """For each data file, the path below `data` that Java gives its partition."""
        return dict(self._ask(table, "folders"))

    def create(
        self, table: LocalTable, schema: Schema, properties: Mapping[str, str] | None = None
    ) -> None:
        described = json.loads(schema.model_dump_json())
        self._ask(table, "create", schema=described, properties=properties or {})

    def commit(self, table: IcebergTable) -> None:
        """Adds a snapshot that changes no row."""
        self._ask(table, "commit")

    def rollback(self, table: IcebergTable, snapshot_id: int) -> None:
        self._ask(table, "rollback", snapshot=snapshot_id)

    def expire(self, table: IcebergTable, keep: int = 1) -> None:
        """Expires every snapshot but the newest `keep`, and deletes what only they used."""
        self._ask(table, "expire", keep=keep)

    def append(
        self, table: IcebergTable, rows: Sequence[Row], summary: Mapping[str, str] | None = None
    ) -> None:
        """One file for each partition. The columns are primitive; an absent one is null."""
        self._ask(table, "append", rows=rows, summary=summary or {})

    def delete(self, table: IcebergTable, keys: Sequence[Row]) -> None:
        """Commits equality deletes on the columns that the first of `keys` has.

        In a partitioned table those include the partition's source columns.
        """
        self._ask(table, "delete", keys=keys)

    def compact(self, table: IcebergTable) -> bool:
        """Rewrites the live rows as one file for each partition, and drops the delete files.

        Returns False if Java gave up, because another writer's commit conflicted with it.
        """
        return bool(self._ask(table, "compact"))

    def _ask(self, table: IcebergTable, action: str, **arguments: Any) -> Any:
        request = {"action": action, **table.java_address(), **arguments}
        answer = self._answer(json.dumps(request, default=_encode))
        reply = json.loads(answer) if answer else {"error": "the JVM has ended"}
        if "error" in reply:
            raise RuntimeError(f"Iceberg's Java library failed: {reply['error']}")
        return reply["result"]


def _encode(value: Decimal | UUID | bytes | date | time) -> str:
    """Iceberg's JSON form of a single value."""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value)


def _decode(value: Any) -> Any:
    """Undoes ExactJson.java."""
    if not isinstance(value, list):
        return value
    kind, content = value
    return _DECODERS[kind](content)


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "struct": lambda fields: {name: _decode(value) for name, value in fields.items()},
    "list": lambda elements: [_decode(element) for element in elements],
    "map": lambda entries: {_decode(key): _decode(value) for key, value in entries},
    "bytes": bytes.fromhex,
    "date": date.fromisoformat,
    "decimal": Decimal,
    "float": float.fromhex,
    "time": time.fromisoformat,
    "timestamp": datetime.fromisoformat,
    "uuid": UUID,
}
