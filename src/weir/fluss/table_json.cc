#include "weir/fluss/table_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/base/text.h"

namespace weir::fluss {
namespace {

using Json = nlohmann::json;

constexpr int kMaxInt = std::numeric_limits<int>::max();
/// Well above what a cluster allows by default.
constexpr int kMaxBuckets = 1 << 20;

constexpr auto kRoots = std::to_array<std::pair<std::string_view, TypeRoot>>({
    {"BOOLEAN", TypeRoot::kBoolean},
    {"TINYINT", TypeRoot::kTinyInt},
    {"SMALLINT", TypeRoot::kSmallInt},
    {"INTEGER", TypeRoot::kInt},
    {"BIGINT", TypeRoot::kBigInt},
    {"FLOAT", TypeRoot::kFloat},
    {"DOUBLE", TypeRoot::kDouble},
    {"DECIMAL", TypeRoot::kDecimal},
    {"CHAR", TypeRoot::kChar},
    {"STRING", TypeRoot::kString},
    {"BINARY", TypeRoot::kBinary},
    {"BYTES", TypeRoot::kBytes},
    {"DATE", TypeRoot::kDate},
    {"TIME_WITHOUT_TIME_ZONE", TypeRoot::kTime},
    {"TIMESTAMP_WITHOUT_TIME_ZONE", TypeRoot::kTimestamp},
    {"TIMESTAMP_WITH_LOCAL_TIME_ZONE", TypeRoot::kTimestampLtz},
    {"ARRAY", TypeRoot::kArray},
    {"MAP", TypeRoot::kMap},
    {"ROW", TypeRoot::kRow},
});

// What follows throws, as the JSON library does, and Guarded() makes an error of either.

int ReadNumber(const Json& object, const char* key, int least, int most) {
  const std::int64_t number = object.at(key).get<Exact<std::int64_t>>();
  if (number < least || number > most) {
    throw std::range_error(fmt::format("'{}' is {}", key, number));
  }
  return static_cast<int>(number);
}

TypeRoot ReadRoot(const Json& type, std::string_view column) {
  const auto name = type.at("type").get<std::string>();
  for (const auto& [known, root] : kRoots) {
    if (name == known) return root;
  }
  throw std::range_error(fmt::format("'{}' has the unknown type {}", column, name));
}

TableColumn ReadType(std::string name, const Json& type, int depth) {
  if (depth > kMaxNestingDepth) {
    throw std::range_error(fmt::format("a type has more than {} levels", kMaxNestingDepth));
  }
  TableColumn column{.name = std::move(name), .nullable = type.value("nullable", true)};
  column.root = ReadRoot(type, column.name);
  switch (column.root) {
    case TypeRoot::kChar:
    case TypeRoot::kBinary: column.length = ReadNumber(type, "length", 0, kMaxInt); break;
    case TypeRoot::kDecimal:
      column.precision = ReadNumber(type, "precision", 1, kMaxDecimalPrecision);
      column.scale = ReadNumber(type, "scale", 0, column.precision);
      break;
    case TypeRoot::kTime:
    case TypeRoot::kTimestamp:
    case TypeRoot::kTimestampLtz:
      column.precision = ReadNumber(type, "precision", 0, kMaxTimePrecision);
      break;
    case TypeRoot::kArray:
      column.children.push_back(ReadType("element", type.at("element_type"), depth + 1));
      break;
    case TypeRoot::kMap:
      column.children.push_back(ReadType("key", type.at("key_type"), depth + 1));
      column.children.back().nullable = false;
      column.children.push_back(ReadType("value", type.at("value_type"), depth + 1));
      break;
    case TypeRoot::kRow:
      for (const Json& field : type.at("fields")) {
        TableColumn& child = column.children.emplace_back(
            ReadType(field.at("name").get<std::string>(), field.at("field_type"), depth + 1));
        child.id = field.value("field_id", Exact(-1));
        child.comment = field.value("description", "");
      }
      break;
    default: break;
  }
  return column;
}

Columns ReadColumns(const Json& schema) {
  Columns columns;
  for (const Json& entry : schema.at("columns")) {
    TableColumn column = ReadType(entry.at("name").get<std::string>(), entry.at("data_type"), 0);
    // Before 0.9 a schema never changed, and its columns had no ids.
    column.id = entry.value("id", Exact(-1));
    if (column.id < 0) column.id = static_cast<int>(columns.size());
    column.comment = entry.value("comment", "");
    columns.push_back(std::move(column));
  }
  if (columns.empty()) throw std::range_error("it has no columns");
  return columns;
}

std::vector<int> ReadKey(const Json& object, const char* key, const Columns& columns) {
  std::vector<int> indexes;
  if (!object.contains(key)) return indexes;
  for (const Json& entry : object.at(key)) {
    const auto name = entry.get<std::string>();
    const auto column = std::ranges::find(columns, name, &TableColumn::name);
    if (column == columns.end()) {
      throw std::range_error(fmt::format("'{}' names '{}', which is no column", key, name));
    }
    indexes.push_back(static_cast<int>(column - columns.begin()));
  }
  return indexes;
}

void ReadDescriptor(const Json& descriptor, Table& table) {
  const Json& schema = descriptor.at("schema");
  table.columns = ReadColumns(schema);
  table.primary_key = ReadKey(schema, "primary_key", table.columns);
  table.auto_increment = ReadKey(schema, "auto_increment_column", table.columns);
  table.partition_key = ReadKey(descriptor, "partition_key", table.columns);
  table.bucket_key = ReadKey(descriptor, "bucket_key", table.columns);
  if (table.bucket_key.empty()) {
    table.bucket_key = table.primary_key;
    std::erase_if(table.bucket_key,
                  [&](int index) { return std::ranges::contains(table.partition_key, index); });
  }
  table.bucket_count = ReadNumber(descriptor, "bucket_count", 1, kMaxBuckets);
  for (const auto& [key, value] : descriptor.at("properties").items()) {
    table.properties[key] = value.get<std::string>();
  }
}

template <typename Read>
Status Guarded(const Table& table, std::string_view json, Read read) {
  try {
    read(Json::parse(json));
    return {};
  } catch (const std::exception& error) {
    return Fail(ErrorKind::kExternal, "fluss-protocol",
                fmt::format("cannot read the description of {}: {}", Describe(table),
                            Printable(error.what(), 200)),
                "weir knows the tables of Fluss 0.7 to 0.9");
  }
}

}  // namespace

Result<Table> ParseTableDescriptor(Table table, std::string_view json) {
  WEIR_TRY(Guarded(table, json, [&](const Json& root) { ReadDescriptor(root, table); }));
  return table;
}

Result<Columns> ParseSchema(const Table& table, std::string_view json) {
  Columns columns;
  WEIR_TRY(Guarded(table, json, [&](const Json& root) { columns = ReadColumns(root); }));
  return columns;
}

}  // namespace weir::fluss
