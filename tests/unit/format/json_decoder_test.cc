#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>

#include "weir/format/decoder.h"
#include "weir/format/json/encoder.h"

namespace weir {
namespace {

using testing::StartsWith;

Field Optional(std::string name, Type type) {
  return {.name = std::move(name), .type = std::move(type)};
}

class Harness {
 public:
  explicit Harness(Schema fields) : root_{.type = Type::Struct(std::move(fields))} {}

  /// The record as it landed, or "field: reason".
  std::string Decode(std::string_view record) {
    // An exact allocation lets the sanitizer see a read past the end.
    const std::vector<char> bytes(record.begin(), record.end());
    std::vector<Verdict> adjusted;
    if (const auto fault = decoder_->Append({.bytes = {bytes.data(), bytes.size()}}, adjusted)) {
      builder_.Truncate(0);
      return fault->field + ": " + fault->reason;
    }
    const std::shared_ptr<arrow::Array> array = arrow::MakeArray(builder_.Finish());
    EXPECT_TRUE(array->ValidateFull().ok()) << record;
    EXPECT_EQ(array->length(), 1);
    return CellText(*array, root_.type, 0);
  }

 private:
  Field root_;
  ColumnBuilder builder_{root_};
  std::unique_ptr<Decoder> decoder_ = *MakeDecoder(JsonFormat(), {}, builder_);
};

Schema Nested() {
  const Type text = Type::Of(TypeKind::kString);
  const Type number = Type::Of(TypeKind::kInt32);
  return {Optional("a", number), Optional("s", text),
          Optional("l", Type::List({.type = Type::Struct({{"k", number, true}})})),
          Optional("m", Type::Map({.type = text, .required = true}, {.type = number}))};
}

TEST(JsonDecoder, TheLastOfRepeatedKeysWinsEvenOverAWrongOne) {
  Harness harness(Nested());
  EXPECT_EQ(
      harness.Decode(R"({"a":"x","l":[{}],"\u0061":2,"l":[{"k":1,"k":3}],"m":{"x":1,"x":4}})"),
      R"({"a":2,"s":null,"l":[{"k":3}],"m":{"x":4}})");
  EXPECT_EQ(harness.Decode(R"({"a":1,"a":"x"})"), "a: not a valid int");
}

TEST(JsonDecoder, NamesThePathToAFault) {
  Harness harness(Nested());
  EXPECT_EQ(harness.Decode(R"({"l":[{"k":1},{}]})"), "l[1].k: required, but missing");
  EXPECT_EQ(harness.Decode(R"({"l":[{"k":null}]})"), "l[0].k: required, but null");
  EXPECT_EQ(harness.Decode(R"({"m":{"x":[]}})"), "m['x']: expected int, found an array");
  EXPECT_EQ(harness.Decode("[1]"), ": expected an object, found an array");
  EXPECT_EQ(harness.Decode("null"), ": expected an object, found null");
}

TEST(JsonDecoder, ChecksWhatItSkips) {
  Harness harness(Nested());
  for (const char* record : {"",
                             " ",
                             "{",
                             R"({"a":1}})",
                             R"({"a":1} {})",
                             R"({"z":tru})",
                             R"({"z":01})",
                             R"({"z":1.})",
                             R"({"z":[1,]})",
                             R"({"z":{"y"}})",
                             R"({"z":[}})",
                             R"({"z":"\q"})",
                             R"({"\u12":1})",
                             R"({"z":NaN})",
                             R"({"a":1,})",
                             R"({"z":"a":1})",
                             "{\"z\":\"\xff\"}",
                             "{\"z\":\"\t\"}",
                             "{\"z\":1\f}",
                             R"({"a":"wrong type first","z":-})"}) {
    EXPECT_THAT(harness.Decode(record), StartsWith(": not valid JSON")) << record;
  }
}

TEST(JsonDecoder, UnescapesStrings) {
  Harness harness({Optional("s", Type::Of(TypeKind::kString))});
  EXPECT_EQ(harness.Decode(R"({"s":"\u00e9\u20ac\ud83d\ude00\/\n\u0000"})"),
            R"({"s":"é€😀/\n\u0000"})");
  EXPECT_EQ(harness.Decode(R"({"s":"\ud83d"})"), "s: not valid UTF-8");
  EXPECT_EQ(harness.Decode(R"({"other":"\ud83d"})"), R"({"s":null})");
}

TEST(JsonDecoder, ShortNumbersLandAsThoseWithAnExponentDo) {
  std::mt19937_64 random(3);
  const auto digits = [&](unsigned most) {
    return std::to_string(random()).substr(0, 1 + (random() % most));
  };
  for (const Type& type :
       {Type::Of(TypeKind::kInt32), Type::Of(TypeKind::kInt64), Type::Of(TypeKind::kDouble),
        Type::Decimal(9, 2), Type::Decimal(3, 3), Type::Decimal(38, 25)}) {
    Harness harness({Optional("n", type)});
    for (int i = 0; i < 4000; ++i) {
      std::string record = random() % 2 == 0 ? R"({"n":)" : R"({"n":-)";
      record += random() % 4 == 0 ? "0" : digits(19);
      if (random() % 2 == 0) record += "." + std::string(random() % 3, '0') + digits(12);
      ASSERT_EQ(harness.Decode(record + "}"), harness.Decode(record + "e0}")) << record;
    }
  }
}

TEST(JsonDecoder, RoundsLongDoublesAsStrtodDoes) {
  Harness harness({Optional("n", Type::Of(TypeKind::kDouble))});
  const auto check = [&](const std::string& number) {
    const auto landed = nlohmann::json::parse(harness.Decode(R"({"n":)" + number + "}"));
    ASSERT_EQ(landed["n"].get<double>(), std::strtod(number.c_str(), nullptr)) << number;
  };
  // Halfway between two doubles, and just beside that.
  for (const char* number : {"9007199254740993", "9007199254740995", "9007199254740993.1",
                             "4503599627370496.5", "4503599627370497.5", "999999999999999999"}) {
    check(number);
  }
  std::mt19937_64 random(7);
  for (int i = 0; i < 20'000; ++i) {
    std::string number = std::to_string(random() | (1ULL << 63U)).substr(0, 16 + (i % 2));
    check(number.insert(1 + (random() % (number.size() - 1)), "."));
  }
}

TEST(JsonDecoder, AnExpectedKeyIsStillReadAsJson) {
  const Type number = Type::Of(TypeKind::kInt32);
  Harness harness({Optional(R"(a\n)", number), Optional(R"(b":1,"c)", number)});
  const std::string both = R"({"a\\n":1,"b\":1,\"c":2})";
  for (const char* lookalike : {R"({"a\n":1})", R"({"a\\n":null,"b":1,"c":2})"}) {
    EXPECT_EQ(harness.Decode(both), both);
    EXPECT_EQ(harness.Decode(lookalike), R"({"a\\n":null,"b\":1,\"c":null})");
  }
}

TEST(JsonDecoder, FindsKeysInAnyOrder) {
  Schema fields;
  nlohmann::json all;
  for (int i = 0; i < 70; ++i) {
    fields.push_back(
        Optional(std::string(i % 35, 'k') + (i < 35 ? "a" : "b"), Type::Of(TypeKind::kInt32)));
    all[fields.back().name] = nullptr;
  }
  Harness harness(fields);
  std::mt19937 random(5);
  for (int i = 0; i < 300; ++i) {
    if (i % 3 == 0) std::ranges::shuffle(fields, random);
    nlohmann::ordered_json record = nlohmann::ordered_json::object();
    nlohmann::json expected = all;
    for (const Field& field : fields) {
      if (random() % 9 == 0) record["x" + field.name.substr(1)] = -1;
      if (random() % 5 != 0) expected[field.name] = record[field.name] = random() % 1000;
    }
    ASSERT_EQ(nlohmann::json::parse(harness.Decode(record.dump())), expected);
  }
}

TEST(JsonDecoder, SkipsAMillionLevels) {
  Harness harness({Optional("a", Type::Of(TypeKind::kInt32))});
  const std::string deep = std::string(1'000'000, '[') + std::string(1'000'000, ']');
  EXPECT_EQ(harness.Decode(R"({"z":)" + deep + R"(,"a":1})"), R"({"a":1})");
}

TEST(JsonDecoder, AgreesWithAnotherParserOnWhatIsJson) {
  const std::string seed_record =
      R"({"a":-12,"s":"x\n\u00e9é","l":[{"k":1},null],"m":{"p":1,"q":null},)"
      R"( "z":[true,false,{"y":[0.5e-3,"\\"]},{}],"j":{"i":[]}})";
  constexpr std::string_view kAlphabet = "{}[]\":,\\ \t-+.01eutrnlas\x01\x0c\x1a\xc3";
  Schema fields = Nested();
  fields.push_back(Optional("j", Type::Of(TypeKind::kJson)));
  Harness harness(fields);
  std::mt19937 random(7);
  const int count = std::getenv("WEIR_SOAK") != nullptr ? 2'000'000 : 20'000;
  int valid_count = 0;
  for (int i = 0; i < count; ++i) {
    std::string record = seed_record;
    for (unsigned edits = 1 + (random() % 3); edits > 0; --edits) {
      const std::size_t at = random() % (record.size() + 1);
      record.replace(at, random() % 20 == 0 ? record.size() : random() % 3, random() % 2,
                     kAlphabet[random() % kAlphabet.size()]);
    }
    const bool valid = nlohmann::json::accept(record);
    valid_count += valid ? 1 : 0;
    const bool taken_as_json = !harness.Decode(record).starts_with(": not valid JSON");
    // The other parser also refuses numbers beyond a double, which the grammar allows.
    if (taken_as_json && !valid) {
      EXPECT_THROW(std::ignore = nlohmann::json::parse(record), nlohmann::json::out_of_range)
          << record;
    } else {
      ASSERT_EQ(taken_as_json, valid) << record;
    }
  }
  EXPECT_GT(valid_count, count / 50);
}

}  // namespace
}  // namespace weir
