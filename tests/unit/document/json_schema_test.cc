#include "weir/document/json_schema.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "support/matchers.h"
#include "weir/document/parse.h"

namespace weir {
namespace {

using testing::ElementsAre;

std::vector<Diagnostic> Validate(std::string_view schema, std::string_view yaml) {
  const Node instance = ParseDocument(yaml, Syntax::kYaml, "f").value();
  std::vector<Diagnostic> found;
  for (const SchemaError& error : JsonSchema::Compile(schema).value().Validate(instance)) {
    found.push_back(error.diagnostic);
  }
  return found;
}

/// Each error as `pointer keyword detail`.
std::vector<std::string> Violations(std::string_view schema, std::string_view yaml) {
  std::vector<std::string> found;
  for (const Diagnostic& error : Validate(schema, yaml)) {
    const auto& [pointer, keyword, detail] = error.violation.value();
    found.push_back(fmt::format("{} {} {}", pointer, keyword, detail));
  }
  return found;
}

TEST(JsonSchema, AppliesEachKeyword) {
  struct Case {
    std::string_view schema, valid, invalid, violation;
  };
  const Case cases[] = {
      {R"({"type": "integer"})", "1.0", "1.5", " type "},
      {R"({"type": ["string", "null"]})", "~", "1", " type "},
      {R"({"enum": [1, {"a": [true], "b": 2}]})", "{b: 2.0, a: [true]}", "true", " enum "},
      {R"({"const": "1"})", "'1'", "1", " const "},
      {R"({"minimum": 1, "maximum": 2})", "x", "0.5", " minimum "},
      {R"({"minimum": 1, "maximum": 2})", "2", "3", " maximum "},
      {R"({"minLength": 2})", "éé", "é", " minLength "},
      {R"({"pattern": "(?i)^a(?!b)[^\\u0000-\\u001f]"})", "Ac", "\"a\\t\"", " pattern "},
      {R"({"minItems": 1})", "[1]", "[]", " minItems "},
      {R"({"uniqueItems": true})", "[1, '1', true]", "[1, 1.0]", " uniqueItems "},
      {R"({"items": {"type": "string"}})", "[a]", "[a, 1]", "/1 type "},
      {R"({"properties": {"a/~": {"minItems": 1}}})", "{}", "a/~: []", "/a~1~0 minItems "},
      {R"({"required": ["a"]})", "a:", "{}", " required a"},
      {R"({"dependentRequired": {"a": ["b"]}})", "b: 1", "a: 1", " dependentRequired b"},
      {R"({"minProperties": 1})", "a: 1", "{}", " minProperties "},
      {R"({"propertyNames": {"minLength": 2}})", "ab: 1", "a: 1", " minLength "},
      {R"({"additionalProperties": {"const": 1}})", "a: 1", "a: 2", "/a const "},
      {R"({"allOf": [true, {"minimum": 1}]})", "1", "0", " minimum "},
      {R"({"anyOf": [{"const": 1}, {"const": 2}]})", "2", "3", " anyOf "},
      {R"({"oneOf": [{"minimum": 1}, {"minimum": 2}]})", "1", "2", " oneOf "},
      {R"({"not": {"const": 1}, "format": "uri"})", "no uri", "1", " not "},
      {R"({"if": {"minimum": 5}, "then": {"const": 5}})", "4", "6", " const "},
      {R"({"if": {"minimum": 5}, "else": {"const": 1}})", "6", "4", " const "},
      {R"({"$ref": "#/$defs/a~1%25", "$defs": {"a/%": {"const": 1}}})", "1", "2", " const "},
      {R"({"type": "array", "items": {"$ref": "#"}})", "[[[]]]", "[[1]]", "/0/0 type "},
  };
  for (const auto& [schema, valid, invalid, violation] : cases) {
    EXPECT_THAT(Violations(schema, valid), ElementsAre()) << schema;
    EXPECT_THAT(Violations(schema, invalid), ElementsAre(violation)) << schema;
  }
}

TEST(JsonSchema, PointsAtEachUnknownKeyAndSuggestsAnother) {
  constexpr std::string_view kSchema =
      R"({"properties": {"topic": {}}, "additionalProperties": false})";
  EXPECT_THAT(Violations(kSchema, "z: 1\ntopci: 2"),
              ElementsAre(" additionalProperties topci, z", " additionalProperties topci, z"));
  const Diagnostic first = Validate(kSchema, "z: 1\ntopci: 2")[0];
  EXPECT_EQ(ToString(first.location), "f:2:1");
  EXPECT_EQ(first.hint, "did you mean 'topic'?");
}

TEST(JsonSchema, ExplainsAlternativesInOneSentence) {
  constexpr std::string_view kSchema = R"({"oneOf": [{"type": "array"}, {"enum": ["json"]}]})";
  const Diagnostic error = Validate(kSchema, "jsno").at(0);
  EXPECT_EQ(error.message, "the document cannot be 'jsno'");
  EXPECT_EQ(error.hint, "did you mean 'json'?");
  EXPECT_EQ(
      Validate(R"({"anyOf": [{"required": ["a"]}, {"required": ["b"]}]})", "{}").at(0).message,
      "the document needs 'a' or 'b'");
}

TEST(JsonSchema, TheClosestBranchIsOfTheSameKindThoughItHasMoreErrors) {
  constexpr std::string_view kSchema = R"({"oneOf": [
    {"type": "string"},
    {"properties": {"kind": {"const": "file"}}},
    {"properties": {"kind": {"const": "kafka"}, "port": {"type": "integer"}}, "required": ["topic"]}
  ]})";
  const std::vector<Diagnostic> errors = Validate(kSchema, "kind: kafka\nport: x");
  ASSERT_EQ(errors.size(), 2);
  EXPECT_EQ(errors[0].message, "'port' must be a whole number, but is the string 'x'");
  EXPECT_EQ(ToString(errors[0].location), "f:2:7");
  EXPECT_EQ(errors[1].message, "the document needs 'topic'");
  EXPECT_THAT(Violations(kSchema, "kind: kafka\nport: x"), ElementsAre(" oneOf ", " oneOf "));
}

TEST(JsonSchema, PoolsTheChoicesOfAllBranches) {
  EXPECT_EQ(Validate(R"({"anyOf": [{"const": "csv"}, {"enum": ["json"]}]})", "jsno").at(0).hint,
            "did you mean 'json'?");
}

TEST(JsonSchema, RefusesWhatItWouldNotEnforce) {
  const auto refuses = [](std::string_view schema, const std::string& text) {
    const Status status = JsonSchema::Compile(schema).transform([](const auto&) {});
    EXPECT_THAT(status, FailsWith("not-supported", text));
  };
  refuses(R"({"properties": {"a": {"contains": {}}}})", "'contains'");
  refuses(R"({"items": [{}]})", "a list");
  refuses(R"({"items": {"$anchor": "x"}})", "'$anchor'");
  refuses(R"({"Unused": {}})", "'Unused'");
  refuses(R"({"$ref": "other.json"})", "'other.json'");
  refuses(R"({"$ref": "#/$defs/none"})", "dangling");
  refuses(R"({"pattern": "["})", "pattern");
  refuses(R"({"$schema": "http://json-schema.org/draft-04/schema#"})", "draft");
}

}  // namespace
}  // namespace weir
