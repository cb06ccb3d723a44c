#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/iceberg.h"
#include "weir/model/type.h"

namespace weir::iceberg {

struct PartitionField {
  int source_id = 0;
  int id = 0;
  std::string name;
  PartitionTransform transform;
  /// Of its values, by the newest type that the source column has had.
  Type type;
};

struct PartitionSpec {
  int id = 0;
  std::vector<PartitionField> fields;
};

/// In Iceberg's binary form of a single value of the field's type, so that equal values have equal
/// bytes. Absent for null.
using PartitionValue = std::optional<std::string>;

/// Where a file belongs.
struct Partition {
  int spec_id = 0;
  /// One for each field of the spec.
  std::vector<PartitionValue> values;

  std::strong_ordering operator<=>(const Partition&) const = default;
};

}  // namespace weir::iceberg
