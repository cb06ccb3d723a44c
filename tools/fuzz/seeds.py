"""The first inputs of each target of tests/fuzz/main.cc."""

from collections.abc import Callable, Iterator

from tools.fuzz import record_seeds as records
from tools.fuzz import server_seeds as servers
from tools.fuzz import table_seeds as tables
from tools.fuzz import text_seeds as texts

# Each seed is tried with so many values of the first byte, which picks the target's options.
SEEDS: dict[str, tuple[int, Callable[[], Iterator[bytes]]]] = {
    "json": (5, records.json_messages),
    "avro": (4, records.avro_messages),
    "protobuf": (3, records.protobuf_messages),
    "csv": (4, records.csv_messages),
    "from_json": (2, records.json_values),
    "avro_schema": (2, records.avro_schemas),
    "proto_schema": (4, records.proto_schemas),
    "json_schema": (1, records.json_schemas),
    "sampler": (1, records.samples),
    "cutters": (8, records.files),
    "values": (4, texts.values),
    "settings": (1, texts.settings),
    "arguments": (1, texts.arguments),
    "document": (2, texts.documents),
    "hocon": (2, texts.hocon),
    "sql": (4, texts.sql),
    "contract": (6, texts.contracts),
    "pipeline": (4, texts.pipeline_files),
    "seatunnel": (3, texts.seatunnel_jobs),
    "streamt": (1, texts.streamt_projects),
    "positions": (2, tables.positions),
    "letters": (1, tables.letters),
    "table_metadata": (1, tables.metadata),
    "manifest": (2, tables.manifests),
    "fluss_batch": (5, servers.fluss_batches),
    "fluss_frames": (4, servers.fluss_streams),
    "fluss_reply": (1, servers.fluss_replies),
    "fluss_table": (1, servers.fluss_tables),
    "gateway": (2, servers.gateway_replies),
    "registry": (1, servers.registry_replies),
    "catalog": (2, servers.catalog_replies),
}
