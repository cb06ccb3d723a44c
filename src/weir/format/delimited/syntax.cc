#include "weir/format/delimited/syntax.h"

#include <fmt/format.h>

#include <algorithm>

#include "weir/base/text.h"
#include "weir/model/delimiter.h"

namespace weir::delimited {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr int kSeparators = 6;

int SeparatorsNeeded(const Type& type) {
  if (!type.is_nested()) return 0;
  int below = type.kind == TypeKind::kMap ? 1 : 0;
  for (const Field& child : type.children) below = std::max(below, SeparatorsNeeded(child.type));
  return below + 1;
}

std::size_t FindClosingQuote(std::string_view bytes, std::size_t opening) {
  std::size_t at = bytes.find('"', opening + 1);
  while (at != kNone && bytes.substr(at + 1).starts_with('"')) at = bytes.find('"', at + 2);
  return at;
}

std::size_t FindDelimiter(std::string_view bytes, std::string_view delimiter, std::size_t from) {
  return delimiter.size() == 1 ? bytes.find(delimiter[0], from) : bytes.find(delimiter, from);
}

}  // namespace

Status CheckFields(const DelimitedFormat& format, const Schema& fields) {
  if (!IsDelimiter(format.delimiter, format.quoted)) {
    return Fail(ErrorKind::kInvalid, "bad-setting",
                fmt::format("'{}' cannot be a delimiter", Printable(format.delimiter)),
                std::string(kDelimiterRule));
  }
  for (const Field& field : fields) {
    if (SeparatorsNeeded(field.type) <= kSeparators) continue;
    return Fail(ErrorKind::kInvalid, "not-supported",
                fmt::format("'{}' is nested deeper than the {} levels of delimited text",
                            Printable(field.name), kSeparators),
                "use json, or map its parts to columns", field.location);
  }
  return {};
}

std::size_t FindRecordEnd(std::string_view bytes, const DelimitedFormat& format) {
  std::size_t newline = bytes.find('\n');
  if (!format.quoted || !bytes.substr(0, newline).contains('"')) return newline;
  for (std::size_t at = 0; newline != kNone; at += format.delimiter.size()) {
    // A quote is special only at the beginning of a value.
    if (bytes[at] == '"') {
      at = FindClosingQuote(bytes, at);
      if (at == kNone) return kNone;
      if (at > newline) newline = bytes.find('\n', at);
    }
    at = FindDelimiter(bytes.substr(0, newline), format.delimiter, at);
    if (at == kNone) break;
  }
  return newline;
}

std::string_view Cell::Text(std::string& buffer) const {
  if (!quoted || !written.contains('"')) return written;
  buffer.clear();
  for (std::size_t at = 0; at < written.size(); at += written[at] == '"' ? 2 : 1) {
    buffer += written[at];
  }
  return buffer;
}

Splitting SplitRecord(std::string_view record, const DelimitedFormat& format,
                      std::vector<Cell>& cells) {
  cells.clear();
  for (std::int64_t count = 0; count < kMaxCells; ++count) {
    std::size_t end = 0;
    if (format.quoted && record.starts_with('"')) {
      const std::size_t closing = FindClosingQuote(record, 0);
      if (closing == kNone) return Splitting::kUnclosed;
      end = closing + 1;
      if (end < record.size() && !record.substr(end).starts_with(format.delimiter)) {
        return Splitting::kTextAfterQuote;
      }
      cells.push_back({.written = record.substr(1, closing - 1), .quoted = true});
    } else {
      end = FindDelimiter(record, format.delimiter, 0);
      cells.push_back({.written = record.substr(0, end)});
    }
    if (end >= record.size()) return Splitting::kSound;
    record.remove_prefix(end + format.delimiter.size());
  }
  return Splitting::kTooManyValues;
}

}  // namespace weir::delimited
