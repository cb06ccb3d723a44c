"""The schema object: its formats, fields and types."""

from notation import (
    TEXT,
    Schema,
    about,
    any_of,
    choice,
    choice_in_any_case,
    choice_in_any_spelling,
    has,
    list_of,
    one_key_of,
    options,
    or_null,
    ref,
    whole,
)

_PRIMITIVES = (
    "Int8 Int16 Int32 Int64 UInt32 UInt64 F32 F64 Bool Utf8 Bytes DateTime Date32 UnixMillis "
    "UnixMicros UnixNanos Json Uuid String float32 float64 binary"
)
_UNITS = "second millisecond microsecond nanosecond seconds millis micros nanos"


def _flag(description: str) -> Schema:
    return about(description, ref("flag"))


_FRAMING = {
    "confluentSchemaRegistry": _flag("Each Kafka message begins with its schema's id."),
    "schemaId": about("On a sink: use this schema, and register none.", whole(0, 2**31 - 1)),
}
_AS_JSON = {"intoUnstructuredJson": _flag("Each message becomes one Json field.")}
_JSON = _FRAMING | {
    "includeSchema": _flag("Kafka Connect's wrapper of schema and payload."),
    "debezium": _flag("The records are Debezium's change events."),
    "unstructured": _flag("Each message is one Json field."),
    "timestampFormat": about("How timestamps are spelt.", choice("rfc3339", "unix_millis")),
    "decimalEncoding": about("How decimals are spelt.", choice("number", "string", "bytes")),
    "compression": about("Only a file source takes gzip.", choice("uncompressed", "gzip")),
}
_AVRO = _FRAMING | {
    "rawDatums": _flag("Each message is a bare datum, with no container."),
    **_AS_JSON,
    "readerSchema": about(
        "An Avro schema, as JSON text or in place.", {"type": ["string", "object", "array"]}
    ),
    "compression": about(
        "Of the containers that are written; deflate by default.",
        choice("null", "deflate", "snappy", "zstd"),
    ),
}
_PROTOBUF = _FRAMING | {
    "messageName": about("The message's full name.", TEXT),
    "compiledSchema": about(
        "The path of a .proto file or a descriptor set, or such a set in base64 or as bytes.",
        any_of(TEXT, list_of(whole(0, 255))),
    ),
    "lengthDelimited": _flag("Each message follows its length."),
    **_AS_JSON,
}
_PARQUET = {
    "compression": about(
        "Of the files that are written; uncompressed by default.",
        choice("uncompressed", "snappy", "gzip", "zstd", "lz4", "lz4_raw"),
    ),
    "rowGroupBytes": about("The size of a row group, such as 128MiB.", ref("size")),
}
_CSV = {
    "delimiter": about("What stands between values; a comma by default.", TEXT),
    "header": _flag("A file's first line has the names."),
}


def _tagged(tag: str, kinds: dict[str, tuple[str, dict[str, Schema]]]) -> Schema:
    """`{ KIND: OPTIONS }`, `{ tag: KIND, OPTIONS... }` or a bare `KIND`."""
    keyed = {kind: about(text, or_null(options(keys))) for kind, (text, keys) in kinds.items()}
    flat = [
        options({tag: about(text, choice_in_any_spelling(kind)), **keys}, tag)
        for kind, (text, keys) in kinds.items()
    ]
    return any_of(one_key_of(keyed), *flat, choice_in_any_spelling(*kinds))


_FORMAT = _tagged(
    "type",
    {
        "json": ("JSON.", _JSON),
        "avro": ("Avro.", _AVRO),
        "protobuf": ("Protocol Buffers.", _PROTOBUF),
        "parquet": ("Parquet, for files and Iceberg.", _PARQUET),
        "csv": ("CSV.", _CSV),
        "rawString": ("Each message is one Utf8 field.", {}),
        "rawBytes": ("Each message is one Bytes field.", {}),
    },
)

_STRUCT = {"fields": about("The struct's fields.", list_of(ref("namedField"), least=1))}
_MAP = {
    "key": about("The key, which is Utf8.", ref("element")),
    "value": about("The value.", ref("element")),
}
_DECIMAL = {
    "precision": about("All digits.", whole(1, 38)),
    "scale": about("The digits after the point.", whole(0, 38)),
}
_TIME = {"unit": about("The smallest step, which a bare number counts.", ref("unit"))}
_ZONE = any_of(choice_in_any_case("UTC", "+00:00"), ref("flag"))
_TIMESTAMP = _TIME | {"zone": about("UTC makes it an instant.", _ZONE)}
_TYPE = one_key_of(
    {
        "primitive": about("A type with no parameters.", ref("primitive")),
        "struct": about(
            "Fields within a field.",
            options(_STRUCT | {"name": about("It is ignored.", TEXT)}, "fields"),
        ),
        "list": about("A list of this element.", ref("element")),
        "decimal": about("An exact number.", options(_DECIMAL, *_DECIMAL)),
        "timestamp": about("A date with a time.", or_null(options(_TIMESTAMP))),
        "time": about("A time of day.", or_null(options(_TIME))),
        "map": about("Values by a text.", options(_MAP, *_MAP)),
    }
)
_NAME = about("The field's name.", TEXT)
_DESCRIPTION = about("What the field means.", TEXT)
_WRAPPED_FIELD = options(
    {
        "field_name": _NAME,
        "field_type": about(
            "Holds the type.", options({"type": about("The field's type.", ref("type"))}, "type")
        ),
        "nullable": _flag("Whether it may be null; true by default."),
        "description": _DESCRIPTION,
    },
    "field_type",
)


def _flat_field(kind: Schema, parameters: dict[str, Schema], *required: str) -> Schema:
    keys = {
        "name": _NAME,
        "type": about("The field's type.", kind),
        "required": _flag("Whether it is never null; false by default."),
        "description": _DESCRIPTION,
    }
    return options(keys | parameters, "type", *required)


def _named(*names: str) -> Schema:
    return choice_in_any_spelling(*names, placeholder=False)


_FIELD = any_of(
    _WRAPPED_FIELD,
    _flat_field(any_of(ref("primitive"), ref("type")), {}),
    _flat_field(_named("struct"), _STRUCT, "fields"),
    _flat_field(_named("list"), {"items": about("The element.", ref("element"))}, "items"),
    _flat_field(_named("map"), _MAP, *_MAP),
    _flat_field(_named("decimal", "decimal128"), _DECIMAL, *_DECIMAL),
    _flat_field(_named("timestamp"), _TIMESTAMP),
    _flat_field(_named("time"), _TIME),
)
_BAD_DATA = _tagged("behavior", {"Fail": ("Stop the run.", {}), "Drop": ("Count and skip it.", {})})
_SCHEMA_OBJECT = options(
    {
        "format": about("How the records are encoded.", ref("format")),
        "fields": about("What a record holds.", list_of(ref("namedField"))),
        "primary_keys": about("The top-level fields that identify a row.", ref("names")),
        "bad_data": about("On a source: what a bad record does.", _BAD_DATA),
        "inferred": _flag("Infer the fields, unless they are listed."),
        "framing": about(
            "On a file source: how text is cut into records.",
            _tagged("method", {"newline": ("A record a line.", {})}),
        ),
    }
)

DEFINITIONS = {
    "schemaObject": _SCHEMA_OBJECT,
    "format": _FORMAT,
    "namedField": {"allOf": [ref("field"), any_of(has("field_name"), has("name"))]},
    "element": any_of(ref("field"), ref("type")),
    "field": _FIELD,
    "type": _TYPE,
    "primitive": choice_in_any_spelling(*_PRIMITIVES.split()),
    "unit": choice_in_any_case(*_UNITS.split()),
}
