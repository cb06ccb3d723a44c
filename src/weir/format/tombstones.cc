#include "weir/format/tombstones.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/arrow_status.h"
#include "weir/columnar/convert.h"
#include "weir/columnar/navigate.h"
#include "weir/columnar/values.h"

namespace weir {
namespace {

/// `column` with its `rows` replaced by `values`.
Result<Column> Overwrite(const Column& column, std::span<const std::int32_t> rows,
                         const Column& values) {
  const arrow::ArrayVector parts = {arrow::MakeArray(column), arrow::MakeArray(values)};
  WEIR_ASSIGN(const auto both, FromArrow(arrow::Concatenate(parts), "give tombstones their keys"));
  std::vector<std::int32_t> places(column->length);
  std::ranges::iota(places, 0);
  auto next = static_cast<std::int32_t>(column->length);
  for (const std::int32_t row : rows) places[row] = next++;
  return Gather(both->data(), places);
}

/// Checks one field of the tombstones' keys, and copies it to `column` if that is of the value.
Status TakeKeyField(const SourceSpec& source, const std::string& column, int key_field,
                    std::span<const std::int32_t> rows, Batch& batch) {
  const Field& from = source.key->fields[key_field];
  WEIR_ASSIGN(const Column keys, Gather(batch.columns[source.fields.size() + key_field], rows));
  const auto reject = [&](std::int64_t index, std::string value, std::string reason) {
    Fault fault{.field = source.key->prefix + from.name,
                .value = std::move(value),
                .reason = std::move(reason)};
    batch.rejects.push_back({batch.record_of_row[rows[index]], std::move(fault)});
  };
  for (std::int64_t index = 0; index < keys->length; ++index) {
    if (keys->IsNull(index)) {
      reject(index, {}, "a tombstone needs its key, but this is null or missing");
    }
  }

  const std::optional<int> to = FindField(source.fields, column);
  if (!to) return {};
  const auto report = [&](std::int64_t index, Verdict verdict, const std::string& /*value*/,
                          const Type& type) {
    // No value has such a key, and the nearest whole number is that of another row.
    if (verdict == Verdict::kRounded && type.is_integer()) verdict = Verdict::kNotWhole;
    if (Landed(verdict)) {
      batch.adjustments.push_back({batch.record_of_row[rows[index]], verdict});
    } else {
      reject(index, TextAt(*keys, from.type, index),
             "in a tombstone's key, " + Explain(verdict, type));
    }
  };
  const Column values = ConvertColumn(*keys, from, source.fields[*to], report);
  WEIR_ASSIGN(batch.columns[*to], Overwrite(batch.columns[*to], rows, values));
  return {};
}

}  // namespace

Status ApplyTombstones(const SourceSpec& source, std::span<const std::int32_t> rows, Batch& batch) {
  batch.changes.assign(batch.record_of_row.size(), ChangeKind::kUpdateAfter);
  if (rows.empty()) return {};
  for (const std::int32_t row : rows) batch.changes[row] = ChangeKind::kDelete;
  for (const auto& [column, field] : source.tombstone_key) {
    WEIR_TRY(TakeKeyField(source, column, *FindField(source.key->fields, field), rows, batch));
  }
  return {};
}

}  // namespace weir
