#pragma once

#include <string>
#include <string_view>

#include "weir/model/type.h"

namespace weir::flink {

/// An expression of Flink SQL that needs no parentheses around it.
struct Value {
  std::string sql;
  /// Its path in the contract, for the message of a job that fails on it.
  std::string path;

  /// The same value in another form.
  [[nodiscard]] Value As(std::string other_sql) const;
};

std::string Cast(std::string_view sql, const Type& type);
std::string CastToText(std::string_view sql);

/// Gives `result` where `condition` holds, and null for a null value. Any other value fails the
/// job with a message that has its path, `fault` and its text.
std::string Checked(const Value& value, std::string_view condition, std::string_view fault,
                    std::string_view result);

/// 10 to that power.
std::string PowerOfTen(int exponent);

}  // namespace weir::flink
