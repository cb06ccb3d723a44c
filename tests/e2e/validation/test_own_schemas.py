"""`validate` reads the schemas in a format's options, also where the fields are listed."""

import json

import pytest

from support import pipeline
from support.avro import record

PROTO = 'syntax = "proto3"; message Row { int64 id = 1; } message Other { int64 id = 1; }'
UNREADABLE = {
    "avro": ({"avro": {"readerSchema": '{"type": "nope"}'}}, "does not define the type 'nope'"),
    "proto": ({"protobuf": {"compiledSchema": "cut.proto", "messageName": "Row"}}, "cut.proto:1"),
    "message": ({"protobuf": {"compiledSchema": "row.proto", "messageName": "Nope"}}, "Nope"),
}
READABLE = [
    {"avro": {"readerSchema": json.dumps(record(id="long"))}},
    {"protobuf": {"compiledSchema": "row.proto", "messageName": "Row"}},
]


@pytest.fixture(params=["format", "sink_format"])
def warnings_for(request, weir, tmp_path):
    (tmp_path / "row.proto").write_text(PROTO)
    (tmp_path / "cut.proto").write_text(PROTO[:30])

    def warnings_for(format):
        if "protobuf" in format:
            format = {"protobuf": format["protobuf"] | {"lengthDelimited": True}}
        formats = {"sink_format": {"json": {}}} | {request.param: format}
        return weir.json("validate", pipeline({"id": "long!"}, "in", "out", **formats)).warnings

    return warnings_for


@pytest.mark.parametrize(("format", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_warns_of_a_schema_that_a_run_could_not_read(warnings_for, format, cause):
    (warning,) = warnings_for(format)
    assert warning["message"].startswith("a run would fail: ")
    assert cause in "{location} {message}".format_map(warning)


@pytest.mark.parametrize("format", READABLE)
def test_says_nothing_of_a_sound_one(warnings_for, format):
    assert warnings_for(format) == []
