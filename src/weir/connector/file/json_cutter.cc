#include "weir/connector/file/json_cutter.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/connector/file/json_scanner.h"
#include "weir/connector/file/json_stream_cutter.h"
#include "weir/connector/file/line_cutter.h"

namespace weir::file {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
/// The layout is told from no more than this.
constexpr std::size_t kHeadBytes = 1 * kMiB;

enum class Layout : std::uint8_t { kLines, kStream, kUnknown };

std::string_view TrimStart(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kSpace), text.size()));
}

/// A stray line such as `[INFO] started`, or an array among records, is a bad record of lines.
Layout AfterBracket(std::string_view line, std::string_view rest, bool whole) {
  const std::string_view inside = Trim(line.substr(1));
  if (!inside.empty() && !inside.starts_with('{') && inside != "]") return Layout::kLines;
  if (Trim(rest).empty()) return whole ? Layout::kStream : Layout::kUnknown;
  return inside.ends_with(']') ? Layout::kLines : Layout::kStream;
}

/// A line that was cut short is followed by the next record, and not by more of its own.
Layout AfterBrace(std::string_view line, std::string_view rest, bool whole) {
  JsonScanner scanner;
  scanner.Advance(line);
  const std::string_view after_record = line.substr(scanner.Advance(line));
  // Lines that end in a lone CR.
  if (after_record.starts_with("\r{")) return Layout::kStream;
  const bool stays_open = after_record.empty() && scanner.in_record() && !scanner.in_string();
  if (!stays_open && !rest.empty()) return Layout::kLines;
  const std::size_t next = rest.find_first_not_of(kSpace);
  if (next == std::string_view::npos) return whole ? Layout::kLines : Layout::kUnknown;
  const bool goes_on = rest[next - 1] != '\n' || std::string_view("\",}]").contains(rest[next]);
  return goes_on ? Layout::kStream : Layout::kLines;
}

/// `whole` says that no more of the input will be shown.
Layout LayoutOf(std::string_view head, bool whole) {
  if (!whole && kByteOrderMark.starts_with(head)) return Layout::kUnknown;
  if (head.starts_with(kByteOrderMark)) head.remove_prefix(kByteOrderMark.size());
  head = TrimStart(head);
  if (head.empty()) return whole ? Layout::kLines : Layout::kUnknown;
  const std::string_view line = head.substr(0, head.find('\n'));
  if (head.starts_with('[')) return AfterBracket(line, head.substr(line.size()), whole);
  if (head.starts_with('{')) return AfterBrace(line, head.substr(line.size()), whole);
  return Layout::kLines;
}

/// A pipe may take its time to show its layout, so the choice waits for the first call.
class JsonCutter final : public Cutter {
 public:
  explicit JsonCutter(ByteStream stream) : stream_(std::move(stream)) {}

  Result<bool> SkipTo(const FilePosition& position) override {
    return Choose(kNoDeadline).and_then([&](bool) { return chosen_->SkipTo(position); });
  }

  Result<bool> HasMore() override {
    return Choose(kNoDeadline).and_then([&](bool) { return chosen_->HasMore(); });
  }

  Result<bool> Cut(Block& block, Deadline deadline) override {
    WEIR_ASSIGN(const bool chosen, Choose(deadline));
    return chosen ? chosen_->Cut(block, deadline) : false;
  }

  [[nodiscard]] std::int64_t unread_bytes() const override {
    return chosen_ ? chosen_->unread_bytes() : stream_.unread().value_or(0);
  }

 private:
  /// Returns false if the deadline came first.
  Result<bool> Choose(Deadline deadline) {
    while (!chosen_) {
      WEIR_ASSIGN(const auto count, stream_.PeekFurther(deadline));
      if (!count) return false;
      const std::string_view head = stream_.peeked().substr(0, kHeadBytes);
      const Layout layout = LayoutOf(head, *count == 0 || head.size() == kHeadBytes);
      if (layout == Layout::kLines) {
        chosen_ = std::make_unique<LineCutter>(std::move(stream_), LineKind::kJson);
      } else if (layout == Layout::kStream) {
        chosen_ = MakeJsonStreamCutter(std::move(stream_));
      }
    }
    return true;
  }

  /// Until it is handed to `chosen_`.
  ByteStream stream_;
  std::unique_ptr<Cutter> chosen_;
};

}  // namespace

Result<std::unique_ptr<Cutter>> OpenJsonCutter(const Input& input) {
  WEIR_ASSIGN(ByteStream stream, ByteStream::OpenText(input, Utf16::kByMarkOrZeros));
  return std::make_unique<JsonCutter>(std::move(stream));
}

}  // namespace weir::file
