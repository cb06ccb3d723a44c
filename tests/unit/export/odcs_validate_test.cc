#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string_view>

#include "support/matchers.h"
#include "weir/document/parse.h"
#include "weir/export/odcs/validate.h"

namespace weir::odcs {
namespace {

constexpr const char* kInvalid = "E505_ODCS_INVALID";

/// A document whose one column is an array of structs with these `fields`.
Status ValidateFields(std::string_view fields, std::string_view status = "active") {
  const std::string text = fmt::format(R"(
apiVersion: v3.1.0
kind: DataContract
id: shop
version: "1"
status: "{}"
schema:
  - id: orders
    name: orders
    properties:
      - id: lines
        name: lines
        logicalType: array
        items: {{ id: line, logicalType: object, properties: [{}] }}
)",
                                       status, fields);
  return ParseDocument(text, Syntax::kYaml, "shop.yaml").and_then(Validate);
}

TEST(OdcsValidate, HoldsANestedPropertyToTheOfficialSchema) {
  EXPECT_THAT(ValidateFields("{ id: a, name: sku, logicalType: string }"), IsOk());
  EXPECT_THAT(ValidateFields("{ id: a, name: sku, logicalType: long }"),
              FailsWith(kInvalid, "'long'"));
  EXPECT_THAT(ValidateFields("{ id: a, name: sku, colour: red }"), FailsWith(kInvalid, "'colour'"));
  EXPECT_THAT(ValidateFields("{ id: a }"), FailsWith(kInvalid, "'name'"));
  EXPECT_THAT(ValidateFields("{ id: a, name: sku, logicalType: string, properties: [] }"),
              FailsWith(kInvalid, "'properties'"));
}

TEST(OdcsValidate, RefusesWhatTheSchemaLetsPass) {
  EXPECT_THAT(ValidateFields("{ id: orders, name: sku }"),
              FailsWith(kInvalid, "duplicate generated id 'orders'"));
  EXPECT_THAT(ValidateFields("{ id: a, name: sku }, { id: b, name: sku }"),
              FailsWith(kInvalid, "duplicate property 'sku'"));
  EXPECT_THAT(ValidateFields("{ name: sku }"), FailsWith(kInvalid, "has no id"));
  EXPECT_THAT(ValidateFields("", " "), FailsWith(kInvalid, "status is blank"));
}

}  // namespace
}  // namespace weir::odcs
