"""Landing records in a partitioned table, and what its files then hold."""

import base64
import sys
from datetime import date, time
from decimal import Decimal
from uuid import UUID

import pyarrow.parquet as pq

from support import contract, write_jsonl

_MEASURE = """
import pathlib, resource, subprocess, sys
code = subprocess.call(sys.argv[2:])
pathlib.Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))
sys.exit(code)
"""


def measuring_peak(report):
    """A wrapper that leaves in `report` the most KiB that the program had in memory."""
    return [sys.executable, "-S", "-c", _MEASURE, report]


def as_json(value):
    match value:
        case dict():
            return {name: as_json(member) for name, member in value.items()}
        case list():
            return [as_json(element) for element in value]
        case bytes():
            return base64.b64encode(value).decode()
        case date() | time():
            return value.isoformat()
        case Decimal() | UUID():
            return str(value)
        case float():
            special = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
            return special.get(repr(value), value)
    return value


def partitioned_contract(fields, table, terms, properties=None):
    """Without upkeep, so that the files stay as they were written."""
    settings = {"upkeep": False, "table_properties": properties or {}}
    if terms is not None:
        settings["partition_by"] = terms
    return contract(fields, table, settings={"iceberg": settings})


def land(weir, document, rows, *flags, threads=1, **options):
    """In one commit."""
    path = write_jsonl(weir.folder / f"input-{len(weir.started)}.jsonl", map(as_json, rows))
    flags = ("--threads", threads, "--commit-interval", "1h", *flags)
    return weir.json("run", document, "--input", path, *flags, **options)


def rows_by_file(table):
    """Each data file's manifest entry, and the rows that it holds."""
    loaded = table.load()
    for task in loaded.scan().plan_files():
        with loaded.io.new_input(task.file.file_path).open() as stream:
            rows = pq.ParquetFile(stream, arrow_extensions_enabled=True).read(use_threads=False)
        yield task.file, rows.to_pylist(maps_as_pydicts="strict")


def partition_of(file):
    return tuple(file.partition[index] for index in range(len(file.partition)))


def folder_of(file):
    """Below `data`."""
    return file.file_path.partition("/data/")[2].rpartition("/")[0]
