#include "weir/iceberg/partition_ranges.h"

#include <cmath>
#include <compare>
#include <cstdint>
#include <string>

#include "weir/iceberg/little_endian.h"
#include "weir/iceberg/partition_tuple.h"

namespace weir::iceberg {
namespace {

/// The strong order puts -0 before 0, as Iceberg does.
template <typename Number>
bool NumberPrecedes(const std::string& left, const std::string& right) {
  return std::is_lt(
      std::strong_order(FromLittleEndian<Number>(left), FromLittleEndian<Number>(right)));
}

/// Makes the order of bytes that of a signed number.
void FlipSign(char& first) { first = static_cast<char>(static_cast<unsigned char>(first) ^ 0x80U); }

std::string DecimalKey(const std::string& value) {
  std::string key = SignExtended(value, 16);
  FlipSign(key[0]);
  return key;
}

/// Java compares a UUID as two signed numbers.
std::string SignedUuidKey(std::string value) {
  FlipSign(value[0]);
  FlipSign(value[8]);
  return value;
}

bool Precedes(TypeKind kind, const std::string& left, const std::string& right) {
  using enum TypeKind;
  switch (kind) {
    case kInt32:
    case kDate: return NumberPrecedes<std::int32_t>(left, right);
    case kInt64:
    case kTime:
    case kTimestamp: return NumberPrecedes<std::int64_t>(left, right);
    case kFloat: return NumberPrecedes<float>(left, right);
    case kDouble: return NumberPrecedes<double>(left, right);
    case kDecimal: return DecimalKey(left) < DecimalKey(right);
    default: return left < right;
  }
}

bool IsNan(TypeKind kind, const std::string& value) {
  return (kind == TypeKind::kFloat && std::isnan(FromLittleEndian<float>(value))) ||
         (kind == TypeKind::kDouble && std::isnan(FromLittleEndian<double>(value)));
}

void Widen(PartitionSummary& summary, const std::string& value, const auto& precedes) {
  if (!summary.lower_bound || precedes(value, *summary.lower_bound)) summary.lower_bound = value;
  if (!summary.upper_bound || precedes(*summary.upper_bound, value)) summary.upper_bound = value;
}

}  // namespace

PartitionRanges::PartitionRanges(const PartitionSpec& spec) {
  for (const PartitionField& field : spec.fields) {
    ranges_.emplace_back(field.type.kind).summary.contains_nan = false;
  }
}

void PartitionRanges::Add(std::span<const PartitionValue> values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    Range& range = ranges_[index];
    const PartitionValue& value = values[index];
    if (!value) {
      range.summary.contains_null = true;
    } else if (IsNan(range.kind, *value)) {
      range.summary.contains_nan = true;
    } else {
      Widen(range.summary, *value,
            [&](const auto& left, const auto& right) { return Precedes(range.kind, left, right); });
    }
    if (value && range.kind == TypeKind::kUuid) {
      Widen(range.signed_summary, *value, [](const auto& left, const auto& right) {
        return SignedUuidKey(left) < SignedUuidKey(right);
      });
    }
  }
}

std::optional<std::vector<PartitionSummary>> PartitionRanges::Summaries() const {
  std::vector<PartitionSummary> summaries;
  for (const auto& [kind, summary, signed_summary] : ranges_) {
    // Leaving out just its bounds would say that all its values are null.
    if (kind == TypeKind::kUuid && (summary.lower_bound != signed_summary.lower_bound ||
                                    summary.upper_bound != signed_summary.upper_bound)) {
      return std::nullopt;
    }
    summaries.push_back(summary);
  }
  return summaries;
}

}  // namespace weir::iceberg
