#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/screen.h"
#include "weir/iceberg/partition.h"
#include "weir/iceberg/transform.h"

namespace weir::iceberg {

/// How one field of a spec is worked out from written rows.
struct PartitionSource {
  PartitionTransform transform;
  /// The indexes that lead to the column through structs; empty if it is not written.
  std::vector<int> path;
  /// Dotted.
  std::string name;
  Type type;
};

/// Numbers the partitions that rows fall in, from 0, in the order in which they are first seen.
class Partitioner {
 public:
  /// The fields have the table's types and ids.
  static Result<Partitioner> Make(const Schema& schema, const PartitionSpec& spec);

  /// The number of each row's partition, until the next call.
  [[nodiscard]] Result<std::span<const std::int32_t>> Assign(const arrow::RecordBatch& batch);
  [[nodiscard]] std::vector<PartitionValue> ValuesOf(std::int32_t number) const;
  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(keys_.size()); }
  void Clear();

 private:
  std::vector<PartitionSource> sources_;
  std::vector<TransformedColumn> columns_;
  /// A key holds each value after its length, which is -1 for null.
  std::unordered_map<std::string, std::int32_t> numbers_;
  std::vector<const std::string*> keys_;
  std::vector<std::int32_t> assigned_;
};

/// Refuses the rows whose partition value is beyond its type, which no reader would find again.
/// Empty if the spec has none such.
RowScreen PartitionScreen(const Schema& schema, const PartitionSpec& spec);

}  // namespace weir::iceberg
