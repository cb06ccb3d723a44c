#include "weir/format/rows_decoder.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/arrow_status.h"
#include "weir/columnar/arrow_type.h"
#include "weir/columnar/convert.h"
#include "weir/columnar/navigate.h"
#include "weir/columnar/values.h"
#include "weir/format/parquet/reader_conform.h"
#include "weir/format/utf8.h"

namespace weir {
namespace {

/// Valid text that is cut only before a character leaves valid parts.
bool AllAreUtf8(const arrow::ArrayData& strings) {
  if (strings.length == 0) return true;
  const std::span<const std::int32_t> offsets = ItemOffsets(strings);
  const char* const bytes = strings.GetValues<char>(2, 0);
  const std::int32_t end = offsets.back();
  return IsValidUtf8({bytes + offsets.front(), bytes + end}) &&
         std::ranges::none_of(
             offsets, [&](std::int32_t at) { return at < end && (bytes[at] & 0xC0) == 0x80; });
}

/// A column as the source holds it, within those around it.
struct Place {
  const arrow::ArrayData& column;
  const Field& field;
  const Place* parent = nullptr;

  /// The row that a slot is a part of; absent if a null around the slot hides it.
  [[nodiscard]] std::optional<std::int64_t> Row(std::int64_t slot) const {
    if (parent == nullptr) return slot;
    const std::int64_t outer = OuterSlot(slot);
    return parent->column.IsNull(outer) ? std::nullopt : parent->Row(outer);
  }

  [[nodiscard]] std::string Path(std::int64_t slot) const {
    if (parent == nullptr) return field.name;
    const std::int64_t outer = OuterSlot(slot);
    const std::string path = parent->Path(outer);
    const TypeKind kind = parent->field.type.kind;
    if (kind == TypeKind::kStruct) return path + "." + field.name;
    return fmt::format("{}[{}]{}", path, slot - ItemOffsets(parent->column)[outer],
                       kind == TypeKind::kMap ? "." + field.name : "");
  }

  [[nodiscard]] std::int64_t OuterSlot(std::int64_t slot) const {
    return parent->field.type.kind == TypeKind::kStruct ? slot : RowOfItem(parent->column, slot);
  }
};

/// Converts a column at a time, and notes in the batch what did not go exactly.
class Converter {
 public:
  explicit Converter(Batch& batch) : batch_(&batch) {}

  Column Convert(const Place& place) {
    if (place.field.required) RejectNulls(place);
    return place.field.type.is_nested() ? ConvertNested(place) : ConvertScalars(place);
  }

 private:
  void Reject(const Place& place, std::int64_t slot, std::string value, std::string reason) {
    const std::optional<std::int64_t> row = place.Row(slot);
    if (!row) return;
    // Only a record's first fault is told, and a list may have millions.
    const std::int32_t record = batch_->record_of_row[*row];
    if (!batch_->rejects.empty() && batch_->rejects.back().record == record) return;
    batch_->rejects.push_back(
        {.record = record,
         .fault = {
             .field = place.Path(slot), .value = std::move(value), .reason = std::move(reason)}});
  }

  void RejectNulls(const Place& place) {
    if (place.column.GetNullCount() == 0) return;
    for (std::int64_t slot = 0; slot < place.column.length; ++slot) {
      if (place.column.IsNull(slot)) Reject(place, slot, {}, "required, but null or absent");
    }
  }

  /// A file's word that its bytes are text is not checked by its reader.
  void RejectBrokenText(const Place& place) {
    if (AllAreUtf8(place.column)) return;
    for (std::int64_t slot = 0; slot < place.column.length; ++slot) {
      const std::string_view text = BytesAt(place.column, slot);
      if (IsValidUtf8(text)) continue;
      Reject(place, slot, std::string(text), Explain(Verdict::kNotUtf8, place.field.type));
    }
  }

  Column ConvertScalars(const Place& place) {
    Field from = FromStored(arrow::Field({}, place.column.type));
    from.epoch_unit = place.field.epoch_unit;
    if (from.type.kind == TypeKind::kString) RejectBrokenText(place);
    const auto report = [&](std::int64_t slot, Verdict verdict, const std::string& /*value*/,
                            const Type& type) {
      // Unlike a cast, reading does not round to a whole number.
      if (verdict == Verdict::kRounded && type.is_integer()) verdict = Verdict::kNotWhole;
      if (!Landed(verdict)) {
        Reject(place, slot, TextAt(place.column, from.type, slot), Explain(verdict, type));
      } else if (const std::optional<std::int64_t> row = place.Row(slot)) {
        batch_->adjustments.push_back({batch_->record_of_row[*row], verdict});
      }
    };
    return ConvertColumn(place.column, from, place.field, report);
  }

  Column ConvertNested(const Place& place) {
    const Type& type = place.field.type;
    Column converted = place.column.Copy();
    converted->type = ToArrow(type);
    if (place.field.required) {
      converted->buffers[0] = nullptr;
      converted->null_count = 0;
    }
    Column owner = converted;
    if (type.kind == TypeKind::kMap) {
      owner = converted->child_data[0] = converted->child_data[0]->Copy();
      owner->type = converted->type->field(0)->type();
    }
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      Column& child = owner->child_data[i];
      child = Convert({.column = *child, .field = type.children[i], .parent = &place});
    }
    return converted;
  }

  Batch* batch_;
};

constexpr std::int64_t kSlotBytes = 8;

/// About what the slots from `begin` to `end` hold.
std::int64_t BytesBetween(const arrow::ArrayData& column, std::int64_t begin, std::int64_t end) {
  std::int64_t bytes = (end - begin) * kSlotBytes;
  if (arrow::is_binary_like(column.type->id()) || arrow::is_list_like(column.type->id())) {
    if (begin == end) return 0;
    begin = column.GetValues<std::int32_t>(1)[begin];
    end = column.GetValues<std::int32_t>(1)[end];
    if (column.child_data.empty()) return bytes + end - begin;
  }
  for (const Column& child : column.child_data) bytes += BytesBetween(*child, begin, end);
  return bytes;
}

std::int64_t LargestValueBytes(const arrow::ArrayData& column) {
  if (arrow::is_binary_like(column.type->id())) return kSlotBytes + LongestBytes(column);
  if (column.child_data.empty()) return kSlotBytes;
  std::int64_t largest = 0;
  for (std::int64_t row = 0; row < column.length; ++row) {
    largest = std::max(largest, BytesBetween(column, row, row + 1));
  }
  return largest;
}

/// Bytes are text or JSON if they are declared so.
void AdoptKindsOfBytes(Schema& stored, const Schema& declared) {
  for (std::size_t i = 0; i < stored.size(); ++i) {
    Type& type = stored[i].type;
    const TypeKind kind = declared[i].type.kind;
    if ((type.kind == TypeKind::kString || type.kind == TypeKind::kBinary) &&
        (kind == TypeKind::kString || kind == TypeKind::kJson || kind == TypeKind::kBinary)) {
      type.kind = kind;
    }
    AdoptKindsOfBytes(type.children, declared[i].type.children);
  }
}

}  // namespace

bool IsReadableInto(const Type& stored, const Field& field) {
  using enum TypeKind;
  const Type& wanted = field.type;
  if (stored.is_nested() || wanted.is_nested()) return false;
  if (stored.kind == wanted.kind) return true;
  if (stored.kind == kString || stored.kind == kJson) return wanted.kind != kBoolean;
  if (stored.is_numeric()) {
    return wanted.is_numeric() || wanted.kind == kString ||
           (wanted.kind == kTimestamp && field.epoch_unit.has_value());
  }
  return wanted.kind == kString && (stored.kind == kBinary || stored.kind == kUuid);
}

Schema DescribeRows(const arrow::RecordBatch& rows, const Schema& fields) {
  Schema stored;
  for (const auto& field : rows.schema()->fields()) stored.push_back(FromStored(*field));
  AdoptKindsOfBytes(stored, fields);
  return stored;
}

Status DecodeRows(const arrow::RecordBatch& rows, const Schema& fields, Batch& batch) {
  const std::int64_t count = std::ssize(batch.record_of_row);
  Converter converter(batch);
  std::vector<Column> columns;
  for (int index = 0; index < std::ssize(fields); ++index) {
    Column stored = rows.column_data(index);
    // Nothing downstream takes a sliced column.
    if (stored->offset != 0 || stored->length != count) {
      const arrow::ArrayVector slice = {rows.column(index)->Slice(0, count)};
      WEIR_ASSIGN(const auto copy, FromArrow(arrow::Concatenate(slice), "copy a column"));
      stored = copy->data();
    }
    columns.push_back(converter.Convert({.column = *stored, .field = fields[index]}));
  }
  // No row is larger than one with the largest value of each column.
  for (const Column& column : columns) batch.largest_record_bytes += LargestValueBytes(*column);
  batch.columns.insert(batch.columns.begin(), columns.begin(), columns.end());
  return {};
}

}  // namespace weir
