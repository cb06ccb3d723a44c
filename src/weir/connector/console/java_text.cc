#include "weir/connector/console/java_text.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/array/util.h>
#include <fmt/format.h>

#include <string_view>

#include "weir/base/datetime.h"
#include "weir/columnar/java_scalars.h"
#include "weir/columnar/navigate.h"
#include "weir/columnar/values.h"
#include "weir/format/json/encoder.h"

namespace weir::console {
namespace {

std::string TimestampText(Instant instant, bool zoned) {
  const auto days = static_cast<std::int32_t>(FloorDivide(instant.seconds, kSecondsPerDay));
  return fmt::format("{}T{}{}", FormatDate(days), JavaTimeText(instant), zoned ? "Z" : "");
}

/// Calls `append` for each index from `begin` to `end`.
void AppendJoined(std::string_view brackets, std::int64_t begin, std::int64_t end, std::string& out,
                  const auto& append) {
  out += brackets.front();
  for (std::int64_t index = begin; index < end; ++index) {
    if (index > begin) out += ", ";
    append(index);
  }
  out += brackets.back();
}

/// A map is JSON as a field, but as an array's element it is printed by Java's own Map.
void AppendElement(const Column& column, const Type& type, std::int64_t row, std::string& out) {
  if (type.kind != TypeKind::kMap || column->IsNull(row)) {
    AppendJavaText(column, type, row, out);
    return;
  }
  const auto* const offsets = column->GetValues<std::int32_t>(1);
  const arrow::ArrayData& entries = *column->child_data[0];
  AppendJoined("{}", offsets[row], offsets[row + 1], out, [&](std::int64_t entry) {
    AppendElement(entries.child_data[0], type.children[0].type, entries.offset + entry, out);
    out += '=';
    AppendElement(entries.child_data[1], type.children[1].type, entries.offset + entry, out);
  });
}

}  // namespace

void AppendJavaText(const Column& column, const Type& type, std::int64_t row, std::string& out) {
  if (column->IsNull(row)) {
    out += "null";
    return;
  }
  switch (type.kind) {
    case TypeKind::kString: out += BytesAt(*column, row); break;
    case TypeKind::kDecimal:
      out += JavaDecimalText(UnscaledAt(*column, type, row), type.scale);
      break;
    case TypeKind::kTime: out += JavaTimeText(InstantAt(*column, type, row)); break;
    case TypeKind::kTimestamp:
      out += TimestampText(InstantAt(*column, type, row), type.zoned);
      break;
    case TypeKind::kBinary: {
      const std::string_view bytes = BytesAt(*column, row);
      AppendJoined("[]", 0, std::ssize(bytes), out, [&](std::int64_t index) {
        out += std::to_string(static_cast<std::int8_t>(bytes[index]));
      });
      break;
    }
    case TypeKind::kStruct:
      AppendJoined("[]", 0, std::ssize(type.children), out, [&](std::int64_t index) {
        AppendJavaText(column->child_data[index], type.children[index].type, column->offset + row,
                       out);
      });
      break;
    case TypeKind::kList: {
      const auto* const offsets = column->GetValues<std::int32_t>(1);
      AppendJoined("[]", offsets[row], offsets[row + 1], out, [&](std::int64_t item) {
        AppendElement(column->child_data[0], type.children[0].type, item, out);
      });
      break;
    }
    case TypeKind::kMap: AppendJson(*arrow::MakeArray(column), type, row, out); break;
    default: out += TextAt(*column, type, row);
  }
}

}  // namespace weir::console
