#include "weir/dialect/sql/types.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "weir/base/text.h"

namespace weir::sql {
namespace {

constexpr int kDefaultDecimalPrecision = 10;
constexpr int kDefaultTimestampPrecision = 6;

using Parameters = std::vector<int>;

std::optional<Parameters> ParseParameters(Cursor& cursor) {
  Parameters parameters;
  if (!cursor.Take({"("})) return parameters;
  do {
    const std::optional<std::int64_t> number = ParseInt64(cursor.Next().spelling);
    if (!number || *number > kMaxDecimalPrecision) return std::nullopt;
    parameters.push_back(static_cast<int>(*number));
  } while (cursor.Take({","}));
  if (!cursor.Take({")"})) return std::nullopt;
  return parameters;
}

std::optional<Type> DecimalOf(const Parameters& parameters) {
  const int precision = parameters.empty() ? kDefaultDecimalPrecision : parameters[0];
  const int scale = parameters.size() < 2 ? 0 : parameters[1];
  if (parameters.size() > 2 || precision == 0 || scale > precision) return std::nullopt;
  return Type::Decimal(precision, scale);
}

std::optional<Type> TimeOf(const Token& name, const Parameters& parameters, Cursor& cursor) {
  const int usual = name.Is("time") ? 0 : kDefaultTimestampPrecision;
  const int precision = parameters.empty() ? usual : parameters[0];
  if (parameters.size() > 1 || precision > kMaxTimePrecision) return std::nullopt;
  if (name.Is("timestamp_ltz") ||
      (name.Is("timestamp") && cursor.Take({"with", "local", "time", "zone"}))) {
    return Type::Timestamp(precision, /*zoned=*/true);
  }
  cursor.Take({"without", "time", "zone"});
  return name.Is("time") ? Type::Time(precision) : Type::Timestamp(precision, /*zoned=*/false);
}

}  // namespace

std::optional<Type> ParseCastType(Cursor& cursor) {
  using enum TypeKind;
  static const std::map<std::string_view, TypeKind> plain = {
      {"string", kString}, {"varchar", kString}, {"bytes", kBinary},  {"boolean", kBoolean},
      {"tinyint", kInt8},  {"smallint", kInt16}, {"int", kInt32},     {"integer", kInt32},
      {"bigint", kInt64},  {"float", kFloat},    {"double", kDouble}, {"date", kDate}};
  const Token& name = cursor.Next();
  if (name.Is("double")) cursor.Take({"precision"});
  const std::optional<Parameters> parameters = ParseParameters(cursor);
  if (!parameters) return std::nullopt;
  if (name.IsAny({"decimal", "dec", "numeric"})) return DecimalOf(*parameters);
  if (name.IsAny({"time", "timestamp", "timestamp_ltz"})) return TimeOf(name, *parameters, cursor);
  const auto kind = plain.find(name.keyword);
  if (kind == plain.end() || !parameters->empty()) return std::nullopt;
  return Type::Of(kind->second);
}

}  // namespace weir::sql
