#include "weir/infer/sampler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <functional>

#include "support/matchers.h"

namespace weir {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

InferredFields Infer(const Texts& records) {
  JsonSampler sampler;
  for (const std::string& record : records) EXPECT_THAT(sampler.Add(record), IsOk()) << record;
  return sampler.Finish().value();
}

InferredFields InferColumn(Texts values, std::string_view key = "v") {
  for (std::string& value : values) value = fmt::format(R"({{"{}": {}}})", key, value);
  return Infer(values);
}

std::string TypeOf(const Texts& values, std::string_view key = "v") {
  return ToString(InferColumn(values, key).fields[0].type);
}

void ExpectTypes(const std::vector<std::pair<Texts, std::string>>& cases) {
  for (const auto& [values, type] : cases) {
    EXPECT_EQ(TypeOf(values), type) << testing::PrintToString(values);
  }
}

Texts Generate(int count, const std::function<std::string(int)>& make) {
  Texts texts;
  for (int i = 0; i < count; ++i) texts.push_back(make(i));
  return texts;
}

/// 0 is "xa", and no such key looks like data.
std::string Word(int number) {
  std::string word = "x";
  for (const char digit : std::to_string(number)) word += static_cast<char>(digit - '0' + 'a');
  return word;
}

std::string WideObject(int width, const std::string& value) {
  std::string object;
  for (int i = 0; i < width; ++i) object += fmt::format(R"(,"{}":{})", Word(i), value);
  return "{" + object.substr(1) + "}";
}

TEST(JsonSampler, LeavesIntegersRoomToGrow) {
  ExpectTypes({{{"0", "-9999999"}, "int"},
               {{"10000000"}, "long"},
               {{"9223372036854775807", "-9223372036854775808"}, "long"},
               {{"1", "9223372036854775808"}, "decimal(38,0)"},
               {{std::string(38, '9')}, "decimal(38,0)"},
               {{"1" + std::string(38, '0')}, "json"}});
  for (const char* key : {"id", "user-id", "orderId", "ID", "offset"}) {
    EXPECT_EQ(TypeOf({"1"}, key), "long") << key;
  }
  EXPECT_EQ(TypeOf({"1"}, "paid"), "int");
}

TEST(JsonSampler, LosesNoDigitOfAFraction) {
  ExpectTypes({{{"12.5", "3"}, "decimal(18,2)"},
               {{"1.0"}, "decimal(18,2)"},
               {{"0.125"}, "decimal(18,4)"},
               {{"-118.6671667"}, "decimal(18,9)"},
               {{"9007199254740993", "0.5"}, "decimal(38,2)"},
               {{"0.30000000000000004"}, "double"},
               {{"1e3", "9007199254740992"}, "double"},
               {{"-0.0"}, "double"},
               {{"5e-324", "1.7976931348623157E+308", "0e999999999999999999999"}, "double"},
               {{"1e3", "9007199254740993"}, "decimal(38,11)"},
               {{"0.10000000000000001"}, "decimal(38,27)"},
               {{"0." + std::string(38, '1')}, "decimal(38,38)"},
               {{"0." + std::string(39, '1')}, "json"},
               {{"1e300", "0.10000000000000001"}, "json"},
               {{"4e-324"}, "json"},
               {{"1e309"}, "json"},
               {{"1e-99999999999999999999"}, "json"}});
}

TEST(JsonSampler, TakesATimeOnlyIfEveryValueIsKept) {
  const std::string day = R"("2026-03-01")";
  const std::string local = R"("2026-03-01 12:00:00.123456000")";
  const std::string zoned = R"("2026-03-01T12:00:00-05:00")";
  ExpectTypes({{{day}, "date"},
               {{local}, "timestamp"},
               {{zoned, R"("2026-03-01T12:00:00\u005a")"}, "timestamptz"},
               {{day, local}, "string"},
               {{local, zoned}, "string"},
               {{day, R"("")"}, "string"},
               {{R"("2026-02-30")"}, "string"},
               {{R"("0000-01-01")"}, "string"},
               {{R"("9999-12-31T23:59:59-01:00")"}, "string"},
               {{R"("2026-03-01T12:00:00.1234567Z")"}, "string"},
               {{R"("2016-12-31T23:59:60Z")"}, "string"},
               {{R"("007")", R"("12")"}, "string"}});
}

TEST(JsonSampler, NamesTheUnitOfAnEpochNumber) {
  EXPECT_THAT(InferColumn({"1772366400"}).remarks["v"], HasSubstr("'seconds' in timestamp_units"));
  EXPECT_THAT(InferColumn({"1772366400000000000"}).remarks["v"], HasSubstr("'nanos'"));
  EXPECT_TRUE(InferColumn({"1772366400", "7"}).remarks.empty());
}

TEST(JsonSampler, KeepsMixedAndUnknownValuesAsWritten) {
  ExpectTypes({{{R"("Alien")", "1984", "true"}, "string"},
               {{"1", "true"}, "json"},
               {{"1", "[1]", "2"}, "json"},
               {{R"({"a": 1})", "[]"}, "json"},
               {{R"("\ud800")", R"("a")"}, "json"},
               {{R"({"a": 1, "\ud800": {"b": 2}, "c": 3})"}, "json"},
               {{"null"}, "json"},
               {{"[]"}, "array<json>"},
               {{"{}"}, "map<string, json>"},
               {{R"([1, "a"])"}, "array<json not null>"},
               {{"[[], [1, null]]"}, "array<array<int> not null>"}});
}

TEST(JsonSampler, RequiresWhatEveryObjectHas) {
  InferredFields inferred = Infer({R"({"a": 1, "b": 1, "c": 1, "d": {"e": 1}})",
                                   R"({"b": null, "a": 2, "f": [{"g": 1, "h": 1}, {"g": 2}]})"});
  EXPECT_EQ(ToString(Type::Struct(inferred.fields)),
            "struct<a: int not null, b: int, c: int, d: struct<e: int not null>, "
            "f: array<struct<g: int not null, h: int> not null>>");
  EXPECT_THAT(inferred.remarks["d"], HasSubstr("only 1 object"));
}

TEST(JsonSampler, LearnsOnlyTheLastOfRepeatedKeys) {
  InferredFields inferred = Infer({R"({"a": [1], "\u0061": 2, "b": 1, "b": null})"});
  EXPECT_EQ(ToString(Type::Struct(inferred.fields)), "struct<a: int not null, b: json>");
  EXPECT_THAT(inferred.remarks["a"], HasSubstr("repeats"));
}

TEST(JsonSampler, TellsMapsFromStructs) {
  const auto one_key_each = [](int count, const std::function<std::string(int)>& value) {
    return Generate(count, [&](int i) { return fmt::format(R"({{"{}":{}}})", Word(i), value(i)); });
  };
  const auto mixed = [](int i) { return i % 2 == 0 ? "1" : "true"; };
  ExpectTypes({{{R"({"2026-03-01": 1, "17": 2.5})"}, "map<string, decimal(18,2) not null>"},
               {{R"({"ann@example.com": 1, "10.0.0.1": "a"})"}, "map<string, json not null>"},
               {{R"({"u123": null})", R"({"u456": true})"}, "map<string, boolean>"},
               {{R"({"iso3166": "DE"})"}, "struct<iso3166: string not null>"},
               {{R"({"a": 1})", R"({"b": 1})", "{}"}, "struct<a: int, b: int>"},
               {one_key_each(6, [](int) { return R"({"n": 1})"; }),
                "map<string, struct<n: int not null> not null>"},
               {one_key_each(50, mixed), "map<string, json not null>"}});
  EXPECT_THAT(TypeOf(one_key_each(12, mixed)), testing::StartsWith("struct<"));
  EXPECT_THAT(TypeOf(Texts(40, WideObject(100, "1"))), testing::StartsWith("struct<"));
}

TEST(JsonSampler, GivesOddKeysAColumn) {
  InferredFields inferred = Infer({R"({"line-items": [{"Id": 1, "id": null}], "": 1})"});
  EXPECT_EQ(inferred.fields[0].source_name, "line-items");
  EXPECT_EQ(inferred.fields[1].source_name, "");
  const Schema& item = inferred.fields[0].type.children[0].type.children;
  EXPECT_EQ(item[0].source_name, std::nullopt);
  EXPECT_EQ(item[1].source_name, "id");
  EXPECT_THAT(inferred.remarks["line_items.id_2"], HasSubstr("only null"));
}

TEST(JsonSampler, KeepsWhatIsTooDeepAsJson) {
  const Schema fields = InferColumn({std::string(100'000, '[') + std::string(100'000, ']')}).fields;
  const Field* field = fields.data();
  int depth = 0;
  for (; field->type.kind == TypeKind::kList; ++depth) field = field->type.children.data();
  EXPECT_EQ(depth, kMaxNestingDepth);
  EXPECT_EQ(field->type.kind, TypeKind::kJson);
}

TEST(JsonSampler, FoldsWhatIsTooWideIntoMaps) {
  EXPECT_EQ(TypeOf({WideObject(1001, "1")}), "map<string, int not null>");
  EXPECT_EQ(TypeOf({WideObject(600, WideObject(600, "true"))}),
            "map<string, map<string, boolean not null> not null>");
}

TEST(JsonSampler, LearnsNothingFromARefusedRecord) {
  JsonSampler sampler;
  EXPECT_THAT(sampler.Finish(), FailsWith("cannot-infer", "no record"));
  EXPECT_THAT(sampler.Add("{}"), IsOk());
  EXPECT_THAT(sampler.Add(R"({"a": 1, "b": tru})"), FailsWith("bad-record", "byte 15"));
  EXPECT_THAT(sampler.Add(R"({"a": 1} {})"), FailsWith("bad-record", "byte 10"));
  EXPECT_THAT(sampler.Add(R"({"a": 1)"), FailsWith("bad-record", "cut off"));
  EXPECT_THAT(sampler.Add("{\"a\": \"\xFF\"}"), FailsWith("bad-record", "UTF-8"));
  EXPECT_THAT(sampler.Add(R"([{"a": 1}])"), FailsWith("bad-record", "found an array"));
  EXPECT_THAT(sampler.Add(R"({"a": 1, "\ud800": 1})"), FailsWith("cannot-infer", "surrogate"));
  EXPECT_THAT(sampler.Add(WideObject(10'000, "1")), FailsWith("cannot-infer", "top-level keys"));
  EXPECT_EQ(sampler.record_count(), 1);
  EXPECT_THAT(sampler.Finish(), FailsWith("cannot-infer", "has a field"));
}

}  // namespace
}  // namespace weir
