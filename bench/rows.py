"""Checks the rows that an engine landed against DuckDB's reading of the workload's file."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
from pyiceberg.manifest import DataFileContent
from pyiceberg.table import Table

from bench.workloads.notation import Map
from bench.workloads.workload import OFFSET, Workload

# PyIceberg applies no equality deletes, so the rules of Iceberg's specification are spelled out.
_DATA = """
SELECT * FROM read_parquet([{DATA}], filename = 'place', file_row_number = true)
JOIN files USING (place)
"""
_UNLESS_DELETED_BY_POSITION = """
ANTI JOIN (SELECT file_path, pos FROM read_parquet([{POSITION_DELETES}]))
ON file_path = uri AND pos = file_row_number
"""
_UNLESS_DELETED_BY_KEY = """
ANTI JOIN (
    SELECT {key} AS deleted_key, max(sequence) AS deleted_at
    FROM read_parquet([{EQUALITY_DELETES}], filename = 'place') JOIN files USING (place)
    GROUP BY ALL
) ON deleted_key = {key} AND deleted_at > sequence
"""


def connect() -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    return connection


def local_copy(table: Table, uri: str, folder: Path) -> str:
    if not uri.startswith("s3"):
        return uri.removeprefix("file://")
    copy = folder / uri.rpartition("/")[2]
    with table.io.new_input(uri).open() as stored, copy.open("wb") as out:
        shutil.copyfileobj(stored, out, 1 << 24)
    return str(copy)


class RowCheck:
    """Compares the count of rows, and the sum of their hashes, which no order changes."""

    def __init__(self, workload: Workload, source: Path | None = None) -> None:
        self._workload = workload
        self._connection = connect()
        columns = ", ".join(
            f'list_sort(map_entries("{name}"))' if isinstance(kind, Map) else f'"{name}"'
            for name, kind in workload.output.items()
            if name != OFFSET
        )
        self._fingerprint = f"SELECT count(*), sum(hash({columns})::HUGEINT) FROM "
        self.rows, self._hashes = self._one(
            f"{self._fingerprint} ({workload.duckdb_query()})",
            input=str(source or workload.file()),
        )

    def of_folder(self, folder: Path) -> None:
        self._compare(str(folder), f"read_parquet('{folder}/*.parquet')", passes=1)

    def of_table(self, table: Table, passes: int = 1, offsets: int | None = None) -> None:
        """The rows of the file, so many times over, must have each offset below `offsets`."""
        with tempfile.TemporaryDirectory() as folder:
            rows = f"({self._live_rows(table, Path(folder))})"
            self._compare(table.location(), rows, 1 if self._workload.key else passes)
            if offsets and OFFSET in self._workload.output:
                found = self._one(f"SELECT max({OFFSET}) + 1, count(DISTINCT {OFFSET}) FROM {rows}")
                if found != (offsets, offsets):
                    sys.exit(f"the offsets in {table.location()} do not number the records from 0")

    def _live_rows(self, table: Table, folder: Path) -> str:
        snapshot = table.current_snapshot()
        assert snapshot is not None
        self._connection.execute(
            "CREATE OR REPLACE TABLE files (place TEXT, uri TEXT, sequence INT)"
        )
        places: dict[DataFileContent, list[str]] = {content: [] for content in DataFileContent}
        for manifest in snapshot.manifests(table.io):
            for entry in manifest.fetch_manifest_entry(table.io):
                uri = entry.data_file.file_path
                place = local_copy(table, uri, folder)
                places[entry.data_file.content].append(f"'{place}'")
                row = [place, uri, entry.sequence_number]
                self._connection.execute("INSERT INTO files VALUES (?, ?, ?)", row)
        query = _DATA
        if places[DataFileContent.POSITION_DELETES]:
            query += _UNLESS_DELETED_BY_POSITION
        if places[DataFileContent.EQUALITY_DELETES]:
            query += _UNLESS_DELETED_BY_KEY
        lists = {content.name: ", ".join(found) for content, found in places.items()}
        return query.format(key=self._workload.key, **lists)

    def _compare(self, what: str, rows: str, passes: int) -> None:
        count, hashes = self._one(self._fingerprint + rows)
        if count != passes * self.rows:
            sys.exit(f"{what} has {count:,} rows, and should have {passes * self.rows:,}")
        if hashes != passes * self._hashes:
            sys.exit(f"{what} has other values than DuckDB reads from the input")

    def _one(self, query: str, **parameters: str) -> tuple[Any, ...]:
        [row] = self._connection.execute(query, parameters).fetchall()
        return row


def landed_bytes(table: Table) -> int:
    """Of the data and delete files that commits added, without those of compactions."""
    summaries = (snapshot.summary for snapshot in table.snapshots())
    return sum(
        int(summary["added-files-size"] or 0)
        for summary in summaries
        if summary and summary.operation.value != "replace"
    )
