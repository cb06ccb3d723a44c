#pragma once

#include <cstdint>
#include <string_view>

#include "weir/columnar/builder.h"
#include "weir/columnar/verdict.h"
#include "weir/model/format.h"
#include "weir/model/type.h"

namespace weir::json {

/// What a JSON value stands for, where an option or a Kafka Connect schema says more than JSON can.
struct Logical {
  enum class Kind : std::uint8_t {
    kNone,
    /// A number of days since the epoch.
    kDays,
    /// The same, or the milliseconds of a midnight, which no count of days is as large as.
    kDaysOrMillis,
    /// A date and then `Z`.
    kIsoDate,
    /// A number of units since midnight, or since the epoch.
    kTime,
    kTimestamp,
    /// The unscaled value in big-endian two's complement, as base64.
    kDecimal,
    /// An object of `scale` and such a `value`.
    kVariableDecimal,
    /// A string that holds JSON.
    kJsonText,
  };

  Kind kind = Kind::kNone;
  EpochUnit unit = EpochUnit::kMillis;
  int scale = 0;

  /// Otherwise it gives strings their meaning, and a number is what it seems.
  [[nodiscard]] bool is_count() const {
    return kind == Kind::kDays || kind == Kind::kDaysOrMillis || kind == Kind::kTime ||
           kind == Kind::kTimestamp;
  }
};

/// The type that Connect or Debezium calls `name`, without its scale.
Logical LogicalNamed(std::string_view name);
/// Connect's own name if it has one, and otherwise Debezium's; empty for kNone.
std::string_view NameOf(const Logical& logical);

/// What the options make of a column's values.
Logical WrittenAs(const Type& type, const JsonFormat& format);
Logical ReadAs(const Field& field, const JsonFormat& format, Envelope envelope);

/// Whether a column takes what such a value stands for. Any other takes it as it is written.
bool Concerns(const Logical& logical, const Type& type);

/// A count's digits, or the inside of a string, into a column that it concerns.
Verdict AppendLogical(ColumnBuilder& column, const Logical& logical, std::string_view text);

}  // namespace weir::json
