#include "weir/export/flink/types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include "weir/export/flink/quote.h"
#include "weir/plan/stored_types.h"

namespace weir::flink {
namespace {

std::string ScalarType(const Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean: return "BOOLEAN";
    case TypeKind::kInt8:
    case TypeKind::kInt16:
    case TypeKind::kInt32: return "INT";
    case TypeKind::kUInt32:
    case TypeKind::kInt64: return "BIGINT";
    case TypeKind::kUInt64: return ScalarType(StoredInIceberg(type));
    case TypeKind::kFloat: return "FLOAT";
    case TypeKind::kDouble: return "DOUBLE";
    case TypeKind::kDecimal: return fmt::format("DECIMAL({}, {})", type.precision, type.scale);
    case TypeKind::kBinary: return "BYTES";
    case TypeKind::kDate: return "DATE";
    // It holds milliseconds, whatever precision it declares.
    case TypeKind::kTime: return "TIME";
    case TypeKind::kTimestamp:
      return fmt::format("TIMESTAMP{}({})", type.zoned ? "_LTZ" : "", type.precision);
    default: return "STRING";
  }
}

std::string NestedType(const Type& type, std::string (*child_type)(const Field&)) {
  std::vector<std::string> children;
  children.reserve(type.children.size());
  for (const Field& child : type.children) {
    const std::string name = type.kind == TypeKind::kStruct ? QuoteName(child.name) + " " : "";
    children.push_back(name + child_type(child));
  }
  const char* collection = type.kind == TypeKind::kList ? "ARRAY" : "MAP";
  return fmt::format("{}<{}>", type.kind == TypeKind::kStruct ? "ROW" : collection,
                     fmt::join(children, ", "));
}

}  // namespace

std::string ColumnType(const Field& field) {
  const Type& type = field.type;
  return (type.is_nested() ? NestedType(type, ColumnType) : ScalarType(StoredInIceberg(type))) +
         (field.required ? " NOT NULL" : "");
}

std::string ValueType(const Type& type) {
  if (!type.is_nested()) return ScalarType(type);
  return NestedType(type, [](const Field& child) { return ValueType(child.type); });
}

}  // namespace weir::flink
