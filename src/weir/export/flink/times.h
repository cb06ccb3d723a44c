#pragma once

#include <optional>
#include <string>

#include "weir/export/flink/value.h"
#include "weir/model/type.h"

// Flink's own casts take no offsets, and cut times before 1970 toward the future. These expressions
// follow weir's rules instead. They need a session in UTC. Each `to` is a timestamp's type.
namespace weir::flink {

inline constexpr int kMillisecondDigits = 3;

/// From RFC 3339, or with a `unit` also from the text of a number.
std::string TimestampFromText(const Value& text, std::optional<EpochUnit> unit, const Type& to);
std::string TimestampFromInteger(const Value& count, EpochUnit unit, const Type& to);
/// Keeps microseconds at most.
std::string TimestampFromNumberText(const Value& text, EpochUnit unit, const Type& to);
std::string TimestampFromTimestamp(const std::string& sql, const Type& from, const Type& to);

std::string DateOfTimestamp(const std::string& sql);
/// Keeps `precision` digits after the second, and milliseconds at most.
std::string TimeOfTimestamp(const std::string& sql, int precision);
std::string TimeFromText(const Value& text, std::optional<EpochUnit> unit, int precision);
std::string TimeToText(const std::string& sql, int precision);

/// From a date's text, or that of a number of days.
std::string DateFromTextOrDays(const std::string& sql);

}  // namespace weir::flink
