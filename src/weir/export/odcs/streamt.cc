#include "weir/export/odcs/streamt.h"

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir::odcs {
namespace {

bool IsBetween(std::string_view digits, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = ParseInt64(digits);
  return number && *number >= least && *number <= most;
}

/// Whether the type `name` takes these parameters, of which the second or both may be empty.
bool Takes(std::string_view name, TypeKind kind, std::string_view first, std::string_view second) {
  constexpr int kMostSecondDigits = 9;
  if (name.ends_with("char")) {
    return second.empty() && IsBetween(first, 1, std::numeric_limits<std::int32_t>::max());
  }
  if (first.empty()) return true;
  if (kind == TypeKind::kDecimal) {
    return IsBetween(first, 1, kMaxDecimalPrecision) && IsBetween(second, 0, *ParseInt64(first));
  }
  return name.starts_with("time") && second.empty() && IsBetween(first, 0, kMostSecondDigits);
}

std::optional<TypeKind> KindOfFlinkType(std::string_view text) {
  using enum TypeKind;
  static const std::map<std::string, TypeKind> kinds = {
      {"string", kString},   {"char", kString},         {"varchar", kString},
      {"tinyint", kInt8},    {"smallint", kInt16},      {"int", kInt32},
      {"integer", kInt32},   {"bigint", kInt64},        {"real", kFloat},
      {"float", kFloat},     {"double", kDouble},       {"decimal", kDecimal},
      {"numeric", kDecimal}, {"boolean", kBoolean},     {"bool", kBoolean},
      {"date", kDate},       {"timestamp", kTimestamp}, {"timestamp_ltz", kTimestamp},
      {"time", kTime}};
  static const Regex shape(R"((*UCP)\A\s*(\w+)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+)\s*)?\)\s*)?\z)");
  const std::vector<Regex::Match> matches = shape.FindAll(text);
  if (matches.empty()) return std::nullopt;
  const Regex::Match& match = matches.front();
  const auto known = kinds.find(Lowercase(match[1]));
  if (known == kinds.end() || !Takes(known->first, known->second, match[2], match[3])) {
    return std::nullopt;
  }
  return known->second;
}

}  // namespace

Catalog FromStreamt(const DatasetProject& project) {
  Catalog catalog{.name = project.name, .version = project.version};
  for (const Dataset& dataset : project.datasets) {
    CatalogEntry entry{.kind = dataset.kind,
                       .name = dataset.name,
                       .physical_type = dataset.physical_type,
                       .physical_name = dataset.physical_name,
                       .description = dataset.description,
                       .tags = dataset.tags,
                       .primary_key = dataset.primary_key,
                       .contract_enforced = dataset.contract_enforced,
                       .location = dataset.location};
    for (const DatasetColumn& column : dataset.columns) {
      entry.columns.push_back({column, column.declared_type.and_then(KindOfFlinkType)});
    }
    catalog.entries.push_back(std::move(entry));
  }
  return catalog;
}

}  // namespace weir::odcs
