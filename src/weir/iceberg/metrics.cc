#include "weir/iceberg/metrics.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <parquet/exception.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/iceberg/bounds.h"

namespace weir::iceberg {
namespace {

static_assert(std::endian::native == std::endian::little, "bounds are read as Parquet holds them");

template <typename Array>
std::int64_t CountIn(const arrow::Array& array) {
  const auto& numbers = static_cast<const Array&>(array);
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < numbers.length(); ++row) {
    count += std::isnan(numbers.Value(row)) && numbers.IsValid(row) ? 1 : 0;
  }
  return count;
}

bool HasCountedNans(const Field& field) {
  return field.type.is_floating() || (field.type.kind == TypeKind::kStruct &&
                                      std::ranges::any_of(field.type.children, HasCountedNans));
}

Status CountNansOf(const Field& field, const arrow::Array& array, NanCounts& counts) {
  if (field.type.kind == TypeKind::kFloat) counts[field.id] += CountIn<arrow::FloatArray>(array);
  if (field.type.kind == TypeKind::kDouble) counts[field.id] += CountIn<arrow::DoubleArray>(array);
  for (int index = 0; index < std::ssize(field.type.children); ++index) {
    const Field& child = field.type.children[index];
    if (!HasCountedNans(child)) continue;
    // Flattening hides what lies under a null struct.
    const auto& parent = static_cast<const arrow::StructArray&>(array);
    WEIR_ASSIGN(const auto values, FromArrow(parent.GetFlattenedField(index), "count NaNs"));
    WEIR_TRY(CountNansOf(child, *values, counts));
  }
  return {};
}

/// One column of the Parquet file.
struct Leaf {
  const Field* field = nullptr;
  std::string path;
  bool repeated = false;
};

void ListLeaves(const Schema& fields, const std::string& prefix, bool repeated,
                std::vector<Leaf>& leaves) {
  for (const Field& field : fields) {
    const std::string path = prefix + field.name;
    if (!field.type.is_nested()) leaves.push_back({&field, path, repeated});
    ListLeaves(field.type.children, path + ".", repeated || field.type.kind != TypeKind::kStruct,
               leaves);
  }
}

template <typename Physical>
void MergeAs(parquet::Statistics& whole, const parquet::Statistics& part) {
  using Typed = parquet::TypedStatistics<Physical>;
  static_cast<Typed&>(whole).Merge(static_cast<const Typed&>(part));
}

void Merge(parquet::Statistics& whole, const parquet::Statistics& part) {
  switch (whole.physical_type()) {
    case parquet::Type::BOOLEAN: MergeAs<parquet::BooleanType>(whole, part); break;
    case parquet::Type::INT32: MergeAs<parquet::Int32Type>(whole, part); break;
    case parquet::Type::INT64: MergeAs<parquet::Int64Type>(whole, part); break;
    case parquet::Type::FLOAT: MergeAs<parquet::FloatType>(whole, part); break;
    case parquet::Type::DOUBLE: MergeAs<parquet::DoubleType>(whole, part); break;
    case parquet::Type::BYTE_ARRAY: MergeAs<parquet::ByteArrayType>(whole, part); break;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY: MergeAs<parquet::FLBAType>(whole, part); break;
    default: break;
  }
}

/// One column over all row groups.
struct ColumnTotals {
  std::int64_t bytes = 0;
  std::int64_t values = 0;
  std::optional<std::int64_t> nulls = 0;
  /// Null if a row group with values has no bounds.
  std::shared_ptr<parquet::Statistics> range;
};

ColumnTotals SumColumn(const parquet::FileMetaData& footer, int column) {
  ColumnTotals totals{.range = parquet::Statistics::Make(footer.schema()->Column(column))};
  for (int group = 0; group < footer.num_row_groups(); ++group) {
    const auto row_group = footer.RowGroup(group);
    const auto chunk = row_group->ColumnChunk(column);
    const auto statistics = chunk->statistics();
    const bool counted = statistics && statistics->HasNullCount();
    totals.bytes += chunk->total_compressed_size();
    totals.values += chunk->num_values();
    if (!counted) totals.nulls.reset();
    if (totals.nulls) *totals.nulls += statistics->null_count();
    if (counted && statistics->null_count() == chunk->num_values()) continue;
    if (!statistics || !statistics->HasMinMax()) totals.range.reset();
    if (totals.range) Merge(*totals.range, *statistics);
  }
  return totals;
}

/// Parquet's integers are little-endian.
std::string DecimalBound(std::string bytes, parquet::Type::type physical) {
  if (physical == parquet::Type::INT32 || physical == parquet::Type::INT64) {
    std::ranges::reverse(bytes);
  }
  return std::string(WithoutSignExtension(bytes));
}

template <typename Float>
bool EncodesNan(const std::string& bytes) {
  Float value = 0;
  std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  return std::isnan(value);
}

/// But for the cases below, Parquet's plain encoding is Iceberg's encoding of a single value.
void AddBounds(const Field& field, const parquet::Statistics& range, std::size_t length,
               Metrics& metrics) {
  std::string lower = range.EncodeMin();
  std::optional<std::string> upper = range.EncodeMax();
  switch (field.type.kind) {
    // Iceberg's Java library compares UUIDs as signed, and would skip files that hold a match.
    case TypeKind::kUuid: return;
    case TypeKind::kFloat:
      if (EncodesNan<float>(lower) || EncodesNan<float>(*upper)) return;
      break;
    case TypeKind::kDouble:
      if (EncodesNan<double>(lower) || EncodesNan<double>(*upper)) return;
      break;
    case TypeKind::kDecimal:
      lower = DecimalBound(lower, range.physical_type());
      upper = DecimalBound(*upper, range.physical_type());
      break;
    case TypeKind::kString:
      lower = LowerStringBound(lower, length);
      upper = UpperStringBound(*upper, length);
      break;
    case TypeKind::kBinary:
      lower.resize(std::min(lower.size(), length));
      upper = UpperBinaryBound(*upper, length);
      break;
    default: break;
  }
  metrics.lower_bounds.Add(field.id, lower);
  if (upper) metrics.upper_bounds.Add(field.id, *upper);
}

void AddColumn(const Leaf& leaf, const MetricsMode& mode, const ColumnTotals& totals,
               const NanCounts& nans, Metrics& metrics) {
  const int id = leaf.field->id;
  if (!mode.counts) return;
  metrics.column_sizes.Add(id, totals.bytes);
  if (leaf.repeated) return;
  metrics.value_counts.Add(id, totals.values);
  if (totals.nulls) metrics.null_counts.Add(id, *totals.nulls);
  if (nans.contains(id)) metrics.nan_counts.Add(id, nans.at(id));
  if (mode.bound_length > 0 && totals.range && totals.range->HasMinMax()) {
    AddBounds(*leaf.field, *totals.range, mode.bound_length, metrics);
  }
}

}  // namespace

Status CountNans(const Schema& schema, const arrow::RecordBatch& batch, NanCounts& counts) {
  for (int index = 0; index < std::ssize(schema); ++index) {
    if (HasCountedNans(schema[index])) {
      WEIR_TRY(CountNansOf(schema[index], *batch.column(index), counts));
    }
  }
  return {};
}

Result<Metrics> CollectMetrics(const Schema& schema, const WriteOptions& options,
                               const parquet::FileMetaData& footer, const NanCounts& nans) {
  std::vector<Leaf> leaves;
  ListLeaves(schema, "", false, leaves);
  try {
    Metrics metrics;
    for (int column = 0; column < std::ssize(leaves); ++column) {
      const auto own = options.column_metrics.find(leaves[column].path);
      AddColumn(leaves[column],
                own == options.column_metrics.end() ? options.default_metrics : own->second,
                SumColumn(footer, column), nans, metrics);
    }
    return metrics;
  } catch (const parquet::ParquetException& error) {
    return Fail(ErrorKind::kExternal, "io-failed",
                fmt::format("cannot read a new file's statistics: {}", error.what()));
  }
}

std::vector<std::int64_t> SplitOffsets(const parquet::FileMetaData& footer) {
  std::vector<std::int64_t> offsets;
  for (int group = 0; group < footer.num_row_groups(); ++group) {
    const auto row_group = footer.RowGroup(group);
    if (row_group->num_rows() == 0) continue;
    const auto first = row_group->ColumnChunk(0);
    offsets.push_back(first->has_dictionary_page() ? first->dictionary_page_offset()
                                                   : first->data_page_offset());
  }
  return offsets;
}

}  // namespace weir::iceberg
