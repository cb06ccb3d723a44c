"""Prints pipeline.schema.json. The reader that it follows is in src/weir/dialect/pipeline.

python schema/generate.py > schema/pipeline.schema.json
"""

import json

import fluid_parts
import schema_object
from notation import (
    NULL,
    STRING,
    TEXT,
    Schema,
    about,
    any_case,
    any_of,
    choice,
    choice_in_any_case,
    closed,
    link_spellings,
    list_of,
    map_of,
    matching,
    or_null,
    or_placeholder,
    ref,
    whole,
)


def _quantity(units: str) -> Schema:
    return matching(rf"^\s*[0-9.]+\s*({'|'.join(map(any_case, units.split('|')))})\s*$")


def _exactly_one_of(keys: dict[str, Schema]) -> Schema:
    return {"oneOf": [{"required": [key]} for key in keys]}


_VALUES = {
    "placeholder": matching(r"\$\{[A-Za-z_]\w*\}|\{\{\s*env\.[A-Za-z_]\w*\s*\}\}"),
    "flag": or_placeholder(
        {"type": "boolean"}, matching(f"^({any_case('true')}|{any_case('false')})$")
    ),
    "duration": or_placeholder(_quantity("ms|s|m|min|h|d")),
    "size": or_placeholder(
        {"type": "number", "exclusiveMinimum": 0}, _quantity("|b|k|kib|kb|m|mib|mb|g|gib|gb")
    ),
    "names": list_of(TEXT),
    "properties": map_of(TEXT),
}

_STREAM = {
    "key": about("The columns in a Kafka record's key.", ref("key")),
    "metadata": about("Columns that say where a record is.", ref("metadata")),
}
_KAFKA = {
    "bootstrap_servers": about("The brokers, as host:port, with commas between several.", TEXT),
    "topic": about("The topic's name.", TEXT),
    "properties": about("The client's settings, by librdkafka's names.", ref("properties")),
}
_KAFKA_SOURCE = _KAFKA | {
    "group_id": about("The consumer group that is told of each commit.", TEXT),
    "start": about(
        "If no position is stored: earliest, latest, group, a timestamp, or 0:120,1:98.", STRING
    ),
    **_STREAM,
}
_KAFKA_KEY = {
    "format": about(
        "How the key is encoded; json by default.",
        choice(
            *("raw", "json", "avro", "protobuf"),
            *("avro-confluent", "protobuf-confluent", "json-confluent"),
        ),
    ),
    "columns": about("Its output columns; the primary key by default.", ref("names")),
}
_KAFKA_SINK = _KAFKA | {"key": about("Each record's key.", closed(_KAFKA_KEY))}

_S3 = {"properties": about("S3's settings, by Iceberg's names.", ref("properties"))}
_FILE_SOURCE = {
    "path": about("A file, a folder or a glob, local or s3://; or - for standard input.", TEXT),
    **_S3,
}
_FILE_SINK = {
    "path": about("A folder, or one file with its format's extension; local or s3://.", TEXT),
    **_S3,
}

_FLUSS = {
    "bootstrap_servers": about("The servers, as host:port, with commas between.", STRING),
    "database": about("The table's database.", TEXT),
    "table": about("The table, which must exist.", TEXT),
    "properties": about("The Java client's settings.", {"type": ["object", "null"]}),
}
_FLUSS_SOURCE = _FLUSS | {
    "start": about(
        "If no position is stored: earliest, latest, a timestamp, or 0:120,1:98.", STRING
    ),
    "poll_timeout": about("The longest that one fetch waits; 10s by default.", ref("duration")),
    "columns": about("The only columns to read, in this order.", ref("names")),
}
_FLUSS_SINK = _FLUSS | {"replicas": about("How many senders share the buckets.", whole(1, 1024))}

_UPKEEP = {
    "enabled": about("Whether a run tends the table.", ref("flag")),
    "compaction": about("Whether small files are merged.", ref("flag")),
    "target_file_size": about("The size to merge them to, such as 256MiB.", ref("size")),
    "max_snapshot_age": about("Older snapshots expire.", ref("duration")),
    "min_snapshots": about("So many are kept, whatever their age.", whole(1, 2**31 - 1)),
}
_ICEBERG = {
    "catalog": about(
        "The kind of catalog; rest by default. hadoop is a local folder.",
        choice_in_any_case("rest", "glue", "hadoop", "lakekeeper", "polaris", "unity", "nessie"),
    ),
    "uri": about("The REST catalog's address.", TEXT),
    "warehouse": about("Hadoop's folder, or what the REST catalog calls the warehouse.", TEXT),
    "region": about("Glue's AWS region.", TEXT),
    "account": about("Glue's AWS account.", TEXT),
    "database": about("The table's namespace.", TEXT),
    "table": about("The table's name.", TEXT),
    "location": about("Where a new table's files go.", TEXT),
    "table_properties": about("By Iceberg's names.", ref("properties")),
    "catalog_properties": about("By Iceberg's names.", ref("properties")),
    "partition_by": about('Such as [country, "day(created_at)"].', list_of(TEXT)),
    "deletes": about(
        "How a keyed table is told that a row is gone.", choice("position", "equality")
    ),
    "evolve": about("Whether a run changes the table's schema to fit.", ref("flag")),
    "upkeep": about("Compaction and expiry.", any_of(ref("flag"), closed(_UPKEEP))),
}

_REGISTRY = {
    "url": about("The registry's address.", TEXT),
    "username": about("For basic authentication.", TEXT),
    "password": about("For basic authentication.", TEXT),
    "token": about("A bearer token, in the place of a user.", TEXT),
    "ca_file": about("A PEM file of the certificates to trust.", TEXT),
}
_ENDPOINT = {
    "schema": about(
        "A schema object, or the path of a file that holds one.",
        any_of(ref("schemaObject"), STRING, NULL),
    ),
    "registry": about("The schema registry.", ref("registry")),
    "envelope": about("debezium: the records are change events.", choice("debezium", "none")),
}

_SOURCES = {
    "kafka": about("Read a topic.", closed(_KAFKA_SOURCE, "topic")),
    "file": about("Read files.", closed(_FILE_SOURCE)),
    "fluss": about("Read a Fluss table.", closed(_FLUSS_SOURCE, "database", "table")),
}
_LITERAL = closed({"literal": about("A key that looks like a placeholder.", STRING)}, "literal")
_SOURCE_PATHS = {
    "timestamp_units": about(
        "For a source path, what a bare number counts.",
        map_of(choice("seconds", "millis", "micros", "nanos")),
    ),
    "source_names": about(
        "For a source path, its key in the record.", map_of(any_of(TEXT, _LITERAL))
    ),
}
_SOURCE = (
    closed(_SOURCES | _ENDPOINT | _STREAM | _SOURCE_PATHS)
    | _exactly_one_of(_SOURCES)
    | any_of({"required": ["schema"]}, {"required": ["fluss"]})
)

_SINKS = {
    "iceberg": about("Write an Iceberg table.", closed(_ICEBERG)),
    "file": about("Write files.", closed(_FILE_SINK)),
    "kafka": about("Write a topic.", closed(_KAFKA_SINK, "topic")),
    "fluss": about("Write a Fluss table.", closed(_FLUSS_SINK, "database", "table")),
    "console": about("Print the rows.", or_null(closed({}))),
}
_SINK = closed(_SINKS | _ENDPOINT) | _exactly_one_of(_SINKS)

_FILE = {
    "weir": about("Marks a pipeline file, and gives its version.", {"enum": [1, "1"]}),
    "name": about("The target stores its positions under it, so keep it.", TEXT),
    "source": about("Where the records come from: kafka, file or fluss.", _SOURCE),
    "mapping": about("How records become rows.", ref("mapping")),
    "sink": about("Where the rows go: iceberg, file, kafka, fluss or console.", _SINK),
    "bad_data": about("What a bad record does; fail by default.", choice("fail", "drop")),
    "dead_letter": about("Keeps bad records: a folder, kafka:TOPIC or iceberg:DB.TABLE.", TEXT),
    "commit_interval": about("The time between commits, such as 10s.", ref("duration")),
    "threads": about("How many workers run.", whole(1, 1024)),
    "memory_limit": about("The memory for buffers, such as 512MiB.", ref("size")),
}


def pipeline_schema() -> Schema:
    registry = {"registry": or_null(closed(_REGISTRY))}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$comment": "Written by schema/generate.py.",
        "title": "weir pipeline file",
        "description": "Keys and values only: `weir validate` also checks how they fit together.",
        **closed(_FILE, "weir", "name", "source", "sink"),
        "definitions": _VALUES | registry | schema_object.DEFINITIONS | fluid_parts.DEFINITIONS,
    }


if __name__ == "__main__":
    print(json.dumps(link_spellings(pipeline_schema()), indent=2))
