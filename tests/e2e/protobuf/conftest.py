"""The messages of the Protobuf tests, and pipelines between files of them."""

from itertools import count

import pytest

from support import pipeline, scale, write_jsonl
from support.protobuf import compile_protos, delimited, fill_randomly
from testbed.tables import ParquetFolder

FILES = {
    "parts/item.proto": """
        syntax = "proto3";
        package parts;
        enum Color { RED = 0; GREEN = 1; BELOW = -1; }
        message Item { string sku = 1; optional sint32 count = 2; repeated Color colors = 3; }
    """,
    "all.proto": """
        syntax = "proto3";
        package shop;
        import "google/protobuf/timestamp.proto";
        import "google/protobuf/wrappers.proto";
        import "parts/item.proto";
        message All {
          int32 i32 = 1; int64 i64 = 2; uint32 u32 = 3; uint64 u64 = 4; sint32 s32 = 5;
          sint64 s64 = 6; fixed32 f32 = 7; fixed64 f64 = 8; sfixed32 sf32 = 9; sfixed64 sf64 = 10;
          float single = 11; double twice = 12; bool flag = 13; string text = 14; bytes blob = 15;
          parts.Color color = 16; optional int32 maybe = 17; parts.Item item = 18;
          oneof choice { int32 number = 19; string word = 20; parts.Item picked = 21; }
          repeated sint64 packed = 22; repeated double loose = 23 [packed = false];
          repeated string words = 24; repeated parts.Item items = 25;
          map<string, int64> by_name = 26; map<sint32, parts.Item> by_number = 27;
          map<bool, string> by_flag = 28; google.protobuf.Timestamp at = 29;
          google.protobuf.StringValue wrapped = 536870911;
        }
    """,
    # Confluent's, which weir is to know without being given it.
    "confluent/type/decimal.proto": """
        syntax = "proto3";
        package confluent.type;
        message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
    """,
    "known.proto": """
        syntax = "proto3";
        package shop;
        import "confluent/type/decimal.proto";
        import "google/protobuf/any.proto";
        import "google/protobuf/duration.proto";
        import "google/protobuf/empty.proto";
        import "google/protobuf/field_mask.proto";
        import "google/protobuf/struct.proto";
        import "google/protobuf/timestamp.proto";
        import "google/type/date.proto";
        import "google/type/decimal.proto";
        import "google/type/timeofday.proto";
        message Known {
          google.protobuf.Duration took = 1; google.protobuf.FieldMask mask = 2;
          google.protobuf.Struct extra = 3; google.protobuf.Value anything = 4;
          google.protobuf.Empty nothing = 5; repeated google.protobuf.Any details = 6;
          google.type.Date day = 7; google.type.TimeOfDay clock = 8;
          google.type.Decimal price = 9; confluent.type.Decimal amount = 10;
        }
        message Tree { int32 value = 1; repeated Tree children = 2; }
        message Deep {
          Deep next = 1; repeated Deep list = 2; map<string, Deep> by = 3;
          google.protobuf.Any any = 4;
        }
        message Faults {
          oneof k { int32 a = 1; string b = 2; }
          uint32 u = 3; google.protobuf.Timestamp at = 4;
        }
        message Plain {
          int64 id = 1; string user_name = 2; repeated int32 counts = 3; map<string, int32> by = 4;
          double price = 5; int32 days = 6; Kind kind = 7; bytes blob = 8;
          enum Kind { NONE = 0; SOME = 1; }
        }
    """,
    "old.proto": """
        syntax = "proto2";
        package old;
        message Old {
          required int32 id = 1; optional string name = 2 [default = "x"];
          repeated group Line = 3 { optional int32 n = 4; }
        }
    """,
    "new.proto": """
        edition = "2023";
        package new;
        message New {
          int32 id = 1; int32 plain = 2 [features.field_presence = IMPLICIT];
          Part part = 3 [features.message_encoding = DELIMITED];
          message Part { repeated int32 n = 1 [features.repeated_field_encoding = EXPANDED]; }
        }
    """,
    "nested.proto": """
        syntax = "proto3";
        package nest;
        import "parts/item.proto";
        message First { int32 x = 1; }
        message Second {
          message Inner { int32 x = 1; parts.Item item = 2; }
          message Other { int32 y = 1; int32 x = 2; }
          map<string, int32> by = 1;
          message Last { int32 x = 3; }
        }
    """,
}


@pytest.fixture(scope="module")
def protos(tmp_path_factory):
    compiled = compile_protos(tmp_path_factory.mktemp("protos"), FILES)
    (compiled.folder / "confluent/type/decimal.proto").unlink()
    return compiled


class Files:
    """Runs pipelines between files, each in new places."""

    def __init__(self, weir, folder, protos):
        self.weir, self.protos = weir, protos
        self._paths = (folder / f"place{number}" for number in count())

    def format(self, name, **options):
        file = self.protos.folder / self.protos[name].DESCRIPTOR.file.name
        given = {"messageName": name, "compiledSchema": str(file), "lengthDelimited": True}
        return {"protobuf": given | options}

    def holding(self, messages):
        path = next(self._paths)
        path.write_bytes(delimited(messages))
        return path

    def lines(self, records):
        return write_jsonl(next(self._paths), records)

    def run(self, fields, source, expect=0, **more):
        """Returns the folder that was written."""
        folder = next(self._paths)
        self.outcome = self.weir("run", pipeline(fields, source, folder, **more), expect=expect)
        return folder

    def read(self, fields, messages, format, **more):
        return ParquetFolder(self.run(fields, self.holding(messages), format=format, **more)).rows()

    def write(self, fields, source, sink_format, **more):
        """On one thread, which keeps the messages in their order."""
        folder = self.run(fields, source, sink_format=sink_format, threads=1, **more)
        return b"".join(path.read_bytes() for path in sorted(folder.iterdir()) if path.is_file())

    def refusal(self, fields, source, **more):
        self.run(fields, source, expect=1, **more)
        return self.outcome.stderr


@pytest.fixture
def files(weir, tmp_path, protos):
    return Files(weir, tmp_path, protos)


@pytest.fixture
def random_messages(protos, rng):
    return [fill_randomly(protos["shop.All"](), rng) for _ in range(scale(150, 5000))]
