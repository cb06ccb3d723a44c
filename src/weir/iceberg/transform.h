#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/iceberg.h"
#include "weir/model/type.h"

namespace weir::iceberg {

/// A column's partition values, each in Iceberg's binary form. Its memory serves batch after batch.
class TransformedColumn {
 public:
  /// `source` is in the Arrow form of `type`, a stored type that the transform applies to.
  void Fill(const PartitionTransform& transform, const Type& type, const arrow::ArrayData& source);

  [[nodiscard]] std::optional<std::string_view> at(std::int64_t row) const {
    if (present_[row] == 0) return std::nullopt;
    return std::string_view(bytes_).substr(offsets_[row], offsets_[row + 1] - offsets_[row]);
  }

  /// The rows whose partition value is beyond its type, such as the least integer truncated. They
  /// are null here.
  [[nodiscard]] const std::vector<std::int64_t>& overflows() const { return overflows_; }

 private:
  template <typename Append>
  void ForEachValue(const arrow::ArrayData& source, const Append& append);

  void FillIdentity(const Type& type, const arrow::ArrayData& source);
  void FillBuckets(int count, const Type& type, const arrow::ArrayData& source);
  void FillTruncated(int width, const Type& type, const arrow::ArrayData& source);
  void FillTimes(TransformKind unit, const Type& type, const arrow::ArrayData& source);

  std::string bytes_;
  std::vector<std::size_t> offsets_;
  std::vector<std::uint8_t> present_;
  std::vector<std::int64_t> overflows_;
};

/// Whether the type has values that the transform overflows on.
bool MayOverflow(const PartitionTransform& transform, const Type& type);

}  // namespace weir::iceberg
