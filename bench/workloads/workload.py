"""A workload: a file of JSON records, and the table that every engine must make of them."""

import hashlib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.workloads import values
from bench.workloads.notation import Fields, contract_columns, in_duckdb
from testbed.cache import cache_folder

OFFSET = "kafka_offset"


@dataclass(frozen=True)
class Reshaping:
    """One mapping, as each engine writes it. The queries read `records`."""

    output: Fields
    contract: Mapping[str, Any]
    duckdb: str
    flink: str


@dataclass(frozen=True)
class Workload:
    name: str
    # By their keys in the records.
    fields: Fields
    make_lines: Callable[[int], Iterable[str]]
    records: int
    # How often a topic repeats the file. The benchmark adds more if a peer ends too soon.
    passes: int
    # Without one, records land whole.
    reshaping: Reshaping | None = None
    required: Sequence[str] = ()
    # The first member of each record, a number. The record with the highest `version` lasts.
    key: str | None = None
    # The writer's schema, if a topic holds the records as Avro.
    avro: Mapping[str, Any] | None = field(default=None, repr=False)

    @property
    def source_columns(self) -> Fields:
        return {key.replace(" ", "_"): kind for key, kind in self.fields.items()}

    @property
    def output(self) -> Fields:
        return self.reshaping.output if self.reshaping else self.source_columns

    def file(self) -> Path:
        """It is made once for each version of the modules that write it."""
        modules = (inspect.getfile(self.make_lines), inspect.getfile(values))
        recipe = b"".join(Path(module).read_bytes() for module in modules)
        name = f"{self.make_lines.__name__}-{hashlib.sha256(recipe).hexdigest()[:12]}"
        return made_file(
            cache_folder() / f"bench/{name}-{self.records}.jsonl",
            (f"{line}\n".encode() for line in self._lines()),
        )

    def _lines(self) -> Iterable[str]:
        yield from self.make_lines(self.records)

    def duckdb_query(self) -> str:
        """The table's rows, less the offsets, from the file `$input`."""
        # Declared columns spare DuckDB its sampling, and the fields that are not read.
        declared = ", ".join(f"'{key}': '{in_duckdb(kind)}'" for key, kind in self.fields.items())
        names = ", ".join(f'"{name}"' for name in self.source_columns)
        query = self.reshaping.duckdb if self.reshaping else "SELECT * FROM records"
        if self.key:
            query = f"SELECT DISTINCT ON ({self.key}) * FROM records ORDER BY version DESC"
        return (
            f"WITH records ({names}) AS (FROM read_json($input, format = 'newline_delimited', "
            f"auto_detect = false, columns = {{{declared}}})) {query}"
        )

    def contract(self, binding: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
        stream: dict[str, Any] = {
            "kind": "kafka",
            "topic": self.name,
            "format": "json",
            "schema": self._columns(self.source_columns),
        }
        if OFFSET in self.output:
            stream["metadata"] = [{"name": OFFSET, "from": "offset"}]
        renamed = zip(self.source_columns, self.fields, strict=True)
        source_names = {name: key for name, key in renamed if name != key}
        # No peer compacts.
        iceberg = {**settings.get("iceberg", {}), "upkeep": {"compaction": False}}
        properties = {
            "stream": stream,
            **({"mapping": self.reshaping.contract} if self.reshaping else {}),
            "parameters": {
                "flink": {"management": "none"},
                "weir": {"source_names": source_names, **settings, "iceberg": iceberg},
            },
        }
        output = self._columns(self.output)
        if self.key:
            output[0]["tags"] = ["primary-key"]
        build = {"id": "land", "pattern": "embedded-logic", "engine": "custom"}
        expose = {"exposeId": "rows", "kind": "table", "binding": binding}
        return {
            "fluidVersion": "0.7.7",
            "kind": "DataProduct",
            "id": f"bench.{self.name}",
            "name": self.name,
            "metadata": {"owner": {"team": "weir"}},
            "build": build | {"properties": properties},
            "exposes": [expose | {"contract": {"schema": output}}],
        }

    def _columns(self, fields: Fields) -> list[dict[str, Any]]:
        required = {*self.required, self.key, OFFSET}
        return [each | {"required": each["name"] in required} for each in contract_columns(fields)]


def made_file(path: Path, pieces: Iterable[bytes]) -> Path:
    """Gives `path`, and reads `pieces` only if it is missing."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        with partial.open("wb") as out:
            out.writelines(pieces)
        partial.rename(path)
    return path
