#include "weir/connector/file/delimited_cutter.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/connector/file/window.h"
#include "weir/connector/file/wrong_format.h"
#include "weir/connector/source.h"
#include "weir/format/delimited/syntax.h"

namespace weir::file {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kLongestRecord = kMaxRecordBytes;

std::string_view WithoutReturn(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

/// What comes before a file's records: a byte order mark, the skipped lines and the header.
struct Preamble {
  std::size_t size = 0;
  std::string_view header;
};

/// Nothing if `bytes` end inside it.
std::optional<Preamble> FindPreamble(std::string_view bytes, const DelimitedFormat& format) {
  Preamble preamble;
  if (bytes.starts_with(kByteOrderMark)) {
    preamble.size = kByteOrderMark.size();
  }
  for (std::int64_t line = 0; line < format.skipped_lines; ++line) {
    const std::size_t newline = bytes.find('\n', preamble.size);
    if (newline == kNone) return std::nullopt;
    preamble.size = newline + 1;
  }
  while (format.header && preamble.header.empty()) {
    const std::size_t size = delimited::FindRecordEnd(bytes.substr(preamble.size), format);
    if (size == kNone) return std::nullopt;
    preamble.header = WithoutReturn(bytes.substr(preamble.size, size));
    preamble.size += size + 1;
  }
  return preamble;
}

class DelimitedCutter final : public Cutter {
 public:
  DelimitedCutter(ByteStream stream, DelimitedFormat format, std::size_t field_count)
      : window_(std::move(stream)), format_(std::move(format)), value_count_(field_count) {}

  Result<bool> SkipTo(const FilePosition& position) override {
    WEIR_TRY(ReadPreamble(kNoDeadline));
    while (window_.progress().bytes() < position.bytes) {
      WEIR_ASSIGN(const bool more, window_.HasMore());
      if (!more) return false;
      Consume(window_.bytes().substr(0, position.bytes - window_.progress().bytes()).size(), 0);
    }
    return window_.SkipTo(position);
  }

  Result<bool> HasMore() override { return window_.HasMore(); }

  Result<bool> Cut(Block& block, Deadline deadline) override {
    WEIR_ASSIGN(const bool begun, ReadPreamble(deadline));
    if (!begun) return false;
    block.pieces.clear();
    block.may_grow = false;
    block.writer_schema = header_;
    if (!preamble_bytes_) return EndInPreamble(block);
    if (const std::int64_t left = *preamble_bytes_ - window_.progress().bytes(); left > 0) {
      Consume(static_cast<std::size_t>(left), 0);
    }
    for (std::size_t wanted = kChunkBytes;; wanted = MoreBytes()) {
      const Result<bool> in_time = window_.Extend(wanted, deadline);
      const std::size_t taken = FindRecords(block);
      // In an outage the records so far go out, and the next call meets it again.
      if (!in_time && (taken == 0 || in_time.error().kind != ErrorKind::kUnavailable)) {
        return in_time;
      }
      if (taken > 0) return HandOver(block, taken);
      if (window_.bytes().size() > kLongestRecord) return TooLarge("record");
      if (window_.ended()) return TakeLastLine(block);
      if (!*in_time) return false;
    }
  }

  [[nodiscard]] std::int64_t unread_bytes() const override {
    return window_.stream().unread().value_or(0);
  }

 private:
  [[nodiscard]] std::size_t MoreBytes() const {
    return std::clamp<std::size_t>(2 * window_.bytes().size(), 1, kLongestRecord + 1);
  }

  [[nodiscard]] std::unexpected<Error> TooLarge(std::string_view what) const {
    return window_.Damaged(what,
                           fmt::format("it does not end within {}{}", FormatSize(kMaxRecordBytes),
                                       format_.quoted ? "; a quote may be left open" : ""));
  }

  /// It consumes nothing. Returns false if the deadline came first.
  Result<bool> ReadPreamble(Deadline deadline) {
    while (!begun_) {
      WEIR_ASSIGN(const bool in_time, window_.Extend(MoreBytes(), deadline));
      const std::string_view bytes = window_.bytes();
      const std::optional<Preamble> preamble = FindPreamble(bytes, format_);
      // Only a whole first line shows whether there is a mark, and whether this is text at all.
      begun_ = (preamble && bytes.contains('\n')) || window_.ended();
      if (begun_) {
        WEIR_TRY(CheckIsText(window_.stream().name(), bytes.substr(0, bytes.find('\n'))));
        if (preamble) WEIR_TRY(Adopt(*preamble));
      } else if (bytes.size() > kLongestRecord) {
        return TooLarge("first record");
      } else if (!in_time) {
        return false;
      }
    }
    return true;
  }

  Status Adopt(const Preamble& preamble) {
    preamble_bytes_ = preamble.size;
    if (!format_.header) return {};
    if (!IsUtf8(preamble.header)) return window_.Damaged("header", "it is not valid UTF-8");
    header_ = std::make_shared<const std::string>(preamble.header);
    std::vector<delimited::Cell> names;
    delimited::SplitRecord(preamble.header, format_, names);
    value_count_ = names.size();
    return {};
  }

  /// Nothing is consumed, so a later run finds the preamble whole.
  Result<bool> EndInPreamble(Block& block) {
    const std::string_view text = Trim(window_.bytes());
    if (format_.header && text.contains('\n')) {
      return window_.Damaged("header", "a quote is left open");
    }
    if (text.contains('\r') && !text.contains('\n')) {
      return window_.Damaged("header", "lines must end in LF or CRLF, and not in a lone CR");
    }
    block.start = window_.progress();
    block.end = window_.progress().ToPosition(true);
    return true;
  }

  /// Returns the count of the bytes that they take.
  std::size_t FindRecords(Block& block) const {
    const std::string_view bytes = window_.bytes();
    std::int64_t line = lines_passed_ + 1;
    std::size_t taken = 0;
    while (std::cmp_less(taken, kChunkBytes) && block.pieces.size() < kChunkRecords) {
      const std::size_t size = delimited::FindRecordEnd(bytes.substr(taken), format_);
      if (size == kNone) break;
      AddPiece(block, taken, size, taken + size + 1, line);
      line += 1 + (format_.quoted ? std::ranges::count(bytes.substr(taken, size), '\n') : 0);
      taken += size + 1;
    }
    return taken;
  }

  void AddPiece(Block& block, std::size_t begin, std::size_t size, std::size_t end,
                std::int64_t line) const {
    const std::string_view text = WithoutReturn(window_.bytes().substr(begin, size));
    const bool continued = begin == 0 && inside_line_;
    if (text.empty() && (value_count_ > 1 || continued)) return;
    if (continued) {
      Log(LogLevel::kWarning,
          fmt::format("{} line {} has grown since it landed, and its rest is a record of its own",
                      window_.stream().name(), line));
    }
    block.pieces.push_back({.begin = static_cast<std::uint32_t>(begin),
                            .size = static_cast<std::uint32_t>(text.size()),
                            .end = static_cast<std::uint32_t>(end),
                            .line = line});
  }

  /// What is left has no newline to end it.
  bool TakeLastLine(Block& block) {
    const std::size_t size = window_.bytes().size();
    if (size > 0) AddPiece(block, 0, size, size, lines_passed_ + 1);
    // No later run can see the rest of a pipe.
    block.may_grow = window_.stream().unread().has_value();
    return HandOver(block, size);
  }

  bool HandOver(Block& block, std::size_t size) {
    const std::string_view taken = window_.bytes().substr(0, size);
    block.bytes.assign(taken.begin(), taken.end());
    block.start = window_.progress();
    Consume(size, std::ssize(block.pieces));
    block.end = window_.progress().ToPosition(window_.ended() && window_.bytes().empty());
    return true;
  }

  void Consume(std::size_t size, std::int64_t records) {
    const std::string_view bytes = window_.bytes().substr(0, size);
    lines_passed_ += std::ranges::count(bytes, '\n');
    const bool ends_line = bytes.ends_with('\n');
    window_.Consume(size, records);
    if (size > 0) inside_line_ = !ends_line && window_.progress().bytes() != preamble_bytes_;
  }

  Window window_;
  DelimitedFormat format_;
  std::size_t value_count_;
  /// The preamble was looked for. It has no size if the input ends inside it.
  bool begun_ = false;
  std::optional<std::int64_t> preamble_bytes_;
  std::shared_ptr<const std::string> header_;
  std::int64_t lines_passed_ = 0;
  /// An earlier run took the beginning of this line for a record.
  bool inside_line_ = false;
};

}  // namespace

Result<std::unique_ptr<Cutter>> OpenDelimitedCutter(const Input& input,
                                                    const DelimitedFormat& format,
                                                    std::size_t field_count) {
  WEIR_ASSIGN(ByteStream stream, ByteStream::OpenText(input, Utf16::kByMark));
  return std::make_unique<DelimitedCutter>(std::move(stream), format, field_count);
}

}  // namespace weir::file
