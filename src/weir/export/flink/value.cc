#include "weir/export/flink/value.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/text.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/types.h"

namespace weir::flink {

Value Value::As(std::string other_sql) const { return {.sql = std::move(other_sql), .path = path}; }

std::string Cast(std::string_view sql, const Type& type) {
  return fmt::format("CAST({} AS {})", sql, ValueType(type));
}

std::string CastToText(std::string_view sql) { return Cast(sql, Type::Of(TypeKind::kString)); }

std::string Checked(const Value& value, std::string_view condition, std::string_view fault,
                    std::string_view result) {
  // Flink has no function that raises an error, but a failed cast quotes its operand.
  return fmt::format("CASE WHEN {} OR CAST({} || {} AS BOOLEAN) THEN {} END", condition,
                     QuoteText(fmt::format("{} {}: ", Printable(value.path), fault)),
                     CastToText(value.sql), result);
}

std::string PowerOfTen(int exponent) {
  std::string digits = "1" + std::string(exponent, '0');
  // A literal must fit in 64 bits.
  return ParseInt64(digits) ? digits : Cast(QuoteText(digits), Type::Decimal(exponent + 1, 0));
}

}  // namespace weir::flink
