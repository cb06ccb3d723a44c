#include "weir/format/delimited/encoder.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/columnar/values.h"
#include "weir/format/delimited/syntax.h"
#include "weir/format/trail.h"
#include "weir/format/utf8.h"
#include "weir/model/file_format.h"

namespace weir {
namespace {

using delimited::SeparatorAt;

/// The fewest digits that keep the fraction of a second, so that a whole second has none.
int FractionDigits(Instant instant) {
  int digits = 9;
  for (std::int32_t nanos = instant.nanos; digits > 0 && nanos % 10 == 0; nanos /= 10) --digits;
  return digits;
}

/// Appends one record, a value at a time. Its calls return false for what the text cannot hold.
class RecordWriter {
 public:
  RecordWriter(const DelimitedFormat& format, bool is_line, std::string& out)
      : format_(&format), out_(&out), begin_(out.size()), is_line_(is_line) {}

  bool Row(const arrow::ArrayDataVector& columns, const Schema& fields, std::int64_t row) {
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const std::size_t begin = out_->size();
      const bool last = i + 1 == fields.size();
      if (columns[i]->IsNull(row)) {
        if (!last) *out_ += format_->delimiter;
      } else if (!Value(*columns[i], fields[i].type, row, 0) || !EndCell(begin, last)) {
        return trail_.InField(fields[i].name);
      }
    }
    return true;
  }

  bool Names(const Schema& fields) {
    for (const Field& field : fields) {
      const std::size_t begin = out_->size();
      *out_ += field.name;
      if (!EndCell(begin, &field == &fields.back())) return trail_.InField(field.name);
    }
    return true;
  }

  [[nodiscard]] Fault TakeFault() {
    Fault fault = trail_.Take();
    fault.reason = fmt::format("{} cannot hold it, though JSON can: {}", FileFormatName(*format_),
                               fault.reason);
    return fault;
  }

  [[nodiscard]] std::unexpected<Error> TakeError() {
    constexpr std::size_t kShownCharacters = 80;
    const Fault fault = TakeFault();
    return Fail(ErrorKind::kInvalid, "unwritable-value",
                fmt::format("the column {} has '{}', and {}", Printable(fault.field),
                            Printable(fault.value, kShownCharacters), Printable(fault.reason)),
                "choose another delimiter or format");
  }

 private:
  [[nodiscard]] std::string_view Since(std::size_t begin) const {
    return std::string_view(*out_).substr(begin);
  }

  /// Quotes the text since `begin` if it needs that, and appends the delimiter.
  bool EndCell(std::size_t begin, bool last) {
    const std::size_t size = out_->size() - begin;
    if (!last) *out_ += format_->delimiter;
    const std::string_view text = Since(begin).substr(0, size);
    // A delimiter of several characters may begin in the value, and end in the real one.
    const bool splits = Since(begin).find(format_->delimiter) < size;
    const bool marked = begin == begin_ && text.starts_with(kByteOrderMark);
    if (!format_->quoted) {
      if (text.empty()) return trail_.Refuse(text, "an empty value would read back as null");
      if (marked) return trail_.Refuse(text, "a reader would drop its byte order mark");
      if (is_line_ && (text.contains('\n') || text.contains('\r'))) {
        return trail_.Refuse(text, "a reader would end the row at its line break");
      }
      return !splits || RefuseSplit(text, format_->delimiter);
    }
    const auto is_special = [](char c) { return c == '"' || c == '\n' || c == '\r'; };
    if (!splits && !marked && !text.empty() && std::ranges::none_of(text, is_special)) return true;
    const std::string bare(text);
    out_->resize(begin);
    *out_ += '"';
    for (const char c : bare) out_->append(c == '"' ? 2 : 1, c);
    *out_ += '"';
    if (!last) *out_ += format_->delimiter;
    return true;
  }

  bool RefuseSplit(std::string_view text, std::string_view separator) {
    return trail_.Refuse(text, fmt::format("a reader would split it at '{}'", separator));
  }

  bool Value(const arrow::ArrayData& column, const Type& type, std::int64_t row, int depth) {
    switch (type.kind) {
      case TypeKind::kStruct: return Struct(column, type, row, depth);
      case TypeKind::kList:
      case TypeKind::kMap: return Sequence(column, type, row, depth);
      case TypeKind::kBinary:
        if (!IsValidUtf8(BytesAt(column, row))) {
          return trail_.Refuse(BytesAt(column, row), "its bytes are not UTF-8");
        }
        [[fallthrough]];
      case TypeKind::kString: *out_ += BytesAt(column, row); return true;
      case TypeKind::kTime:
      case TypeKind::kTimestamp: Clock(InstantAt(column, type, row), type); return true;
      default: *out_ += TextAt(column, type, row); return true;
    }
  }

  void Clock(Instant instant, const Type& type) {
    const int digits = FractionDigits(instant);
    *out_ += type.kind == TypeKind::kTime ? FormatTime(instant, digits)
                                          : FormatTimestamp(instant, digits, ' ');
    if (type.zoned) *out_ += 'Z';
  }

  /// A part of a nested value at `depth`. It has no quotes of its own.
  bool Part(const arrow::ArrayData& column, const Type& type, std::int64_t row, int depth) {
    if (column.IsNull(row)) return true;
    const std::size_t begin = out_->size();
    if (!Value(column, type, row, depth + 1)) return false;
    if (out_->size() == begin) {
      return trail_.Refuse({}, "an empty value inside another would read back as null");
    }
    return Lacks(begin, SeparatorAt(depth));
  }

  bool Lacks(std::size_t begin, char separator) {
    return !Since(begin).contains(separator) || RefuseSplit(Since(begin), {&separator, 1});
  }

  bool Struct(const arrow::ArrayData& column, const Type& type, std::int64_t row, int depth) {
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      if (i > 0) *out_ += SeparatorAt(depth);
      if (!Part(*column.child_data[i], type.children[i].type, column.offset + row, depth)) {
        return trail_.InField(type.children[i].name);
      }
    }
    return true;
  }

  bool Sequence(const arrow::ArrayData& column, const Type& type, std::int64_t row, int depth) {
    const auto* const offsets = column.GetValues<std::int32_t>(1);
    const arrow::ArrayData& items = *column.child_data[0];
    const std::size_t begin = out_->size();
    for (std::int64_t item = offsets[row]; item < offsets[row + 1]; ++item) {
      if (item > offsets[row]) *out_ += SeparatorAt(depth);
      const bool written = type.kind == TypeKind::kMap
                               ? Entry(items, type, items.offset + item, depth)
                               : Part(items, type.children[0].type, item, depth);
      if (!written) return trail_.InElement(item - offsets[row]);
    }
    return out_->size() > begin || offsets[row] == offsets[row + 1] ||
           trail_.Refuse("[null]", "it would read back without its element");
  }

  bool Entry(const arrow::ArrayData& entries, const Type& map, std::int64_t entry, int depth) {
    const std::size_t begin = out_->size();
    if (!Part(*entries.child_data[0], map.children[0].type, entry, depth) ||
        !Lacks(begin, SeparatorAt(depth + 1))) {
      return false;
    }
    *out_ += SeparatorAt(depth + 1);
    return Part(*entries.child_data[1], map.children[1].type, entry, depth);
  }

  const DelimitedFormat* format_;
  std::string* out_;
  std::size_t begin_;
  bool is_line_;
  Trail trail_;
};

class DelimitedEncoder final : public Encoder {
 public:
  DelimitedEncoder(DelimitedFormat format, Schema fields)
      : format_(std::move(format)), fields_(std::move(fields)) {}

  [[nodiscard]] const Schema& stored_schema() const override { return fields_; }

  Status Append(const arrow::RecordBatch& batch, std::int64_t row, std::string& out) override {
    RecordWriter writer(format_, false, out);
    return writer.Row(batch.column_data(), fields_, row) ? Status() : writer.TakeError();
  }

 private:
  DelimitedFormat format_;
  Schema fields_;
};

}  // namespace

Result<std::unique_ptr<Encoder>> MakeDelimitedEncoder(const DelimitedFormat& format,
                                                      const Schema& fields) {
  WEIR_TRY(delimited::CheckFields(format, fields));
  return std::make_unique<DelimitedEncoder>(format, fields);
}

RowScreen MakeDelimitedScreen(const Format& format, const Schema& fields, bool lines) {
  const auto* const text = std::get_if<DelimitedFormat>(&format);
  const auto quotes_suffice = [](const Field& field) {
    return !field.type.is_nested() && field.type.kind != TypeKind::kBinary;
  };
  if (text == nullptr || (text->quoted && std::ranges::all_of(fields, quotes_suffice))) return {};
  return [format = *text, fields, lines](const arrow::RecordBatch& batch,
                                         std::span<const ChangeKind> changes,
                                         const RefuseRow& refuse) {
    std::string record;
    for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
      // A topic gets only its key.
      if (!lines && !changes.empty() && Retracts(changes[row])) continue;
      record.clear();
      RecordWriter writer(format, lines, record);
      if (!writer.Row(batch.column_data(), fields, row)) refuse(row, writer.TakeFault());
    }
  };
}

Result<std::string> DelimitedHeader(const DelimitedFormat& format, const Schema& fields) {
  std::string header;
  RecordWriter writer(format, true, header);
  if (!writer.Names(fields)) return writer.TakeError();
  return header;
}

}  // namespace weir
