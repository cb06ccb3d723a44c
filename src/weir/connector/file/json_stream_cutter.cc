#include "weir/connector/file/json_stream_cutter.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/limits.h"
#include "weir/connector/file/json_scanner.h"
#include "weir/connector/file/window.h"
#include "weir/connector/source.h"

namespace weir::file {
namespace {

class JsonStreamCutter final : public Cutter {
 public:
  explicit JsonStreamCutter(ByteStream stream) : window_(std::move(stream)) {}

  Result<bool> SkipTo(const FilePosition& position) override {
    while (window_.progress().bytes() < position.bytes) {
      WEIR_ASSIGN(const bool more, window_.HasMore());
      if (!more) return false;
      const std::string_view bytes =
          window_.bytes().substr(0, position.bytes - window_.progress().bytes());
      while (scanned_ < bytes.size() && scanner_.damage().empty()) Scan(bytes);
      scanned_ = 0;
      window_.Consume(bytes.size(), 0);
    }
    return window_.SkipTo(position);
  }

  Result<bool> HasMore() override {
    WEIR_TRY(window_.Extend(kReadStep));
    JsonScanner ahead = scanner_;
    const std::string_view rest = window_.bytes().substr(scanned_);
    return ahead.Advance(rest) < rest.size() || ahead.in_record() || ahead.in_array() ||
           !window_.ended();
  }

  Result<bool> Cut(Block& block, Deadline deadline) override {
    block.pieces.clear();
    block.may_grow = false;
    for (std::size_t wanted = kChunkBytes;; wanted = scanned_ + kChunkBytes) {
      const Result<bool> in_time = window_.Extend(wanted, deadline);
      FindRecords(block);
      // In an outage the records so far go out, and the next call meets it again.
      if (!in_time && (block.pieces.empty() || in_time.error().kind != ErrorKind::kUnavailable)) {
        return in_time;
      }
      if (!block.pieces.empty()) return HandOver(block, block.pieces.back().end);
      WEIR_TRY(CheckSound());
      if (window_.ended()) return HandOver(block, 0);
      if (!scanner_.in_record() && std::cmp_greater(scanned_, kChunkBytes)) {
        return HandOver(block, scanned_);
      }
      if (!*in_time) return false;
    }
  }

  [[nodiscard]] std::int64_t unread_bytes() const override {
    return window_.stream().unread().value_or(0);
  }

 private:
  /// One step of the scanner through `bytes`, which begin as the window does.
  void Scan(std::string_view bytes) {
    const std::string_view rest = bytes.substr(scanned_);
    const std::size_t count = scanner_.Advance(rest);
    line_ += std::ranges::count(rest.substr(0, count), '\n');
    scanned_ += count;
  }

  void FindRecords(Block& block) {
    const std::string_view bytes = window_.bytes();
    while (scanned_ < bytes.size() && scanner_.damage().empty() &&
           block.pieces.size() < kChunkRecords) {
      const bool was_in_record = scanner_.in_record();
      Scan(bytes);
      if (!was_in_record) {
        record_begin_ = scanned_;
        record_line_ = line_;
      } else if (!scanner_.in_record() && scanned_ > record_begin_) {
        // The end of a number shows only in the next byte, which an earlier run may have left.
        block.pieces.push_back({.begin = static_cast<std::uint32_t>(record_begin_),
                                .size = static_cast<std::uint32_t>(scanned_ - record_begin_),
                                .end = static_cast<std::uint32_t>(scanned_),
                                .line = record_line_});
      }
    }
  }

  /// Where a record's end is in doubt, so is every later record, and none may be dropped as bad.
  [[nodiscard]] Status CheckSound() const {
    const auto damaged = [&](std::string_view reason) {
      return Fail(ErrorKind::kInvalid, "input-damaged",
                  fmt::format("cannot read the JSON that begins on line {} of {}: {}", record_line_,
                              window_.stream().name(), reason),
                  "mend it, or let its writer finish, and the next run goes on there");
    };
    if (!scanner_.damage().empty()) {
      if (line_ == record_line_) return damaged(scanner_.damage());
      return damaged(fmt::format("on line {}, {}", line_, scanner_.damage()));
    }
    if (scanner_.in_record() && std::cmp_greater(scanned_ - record_begin_, kMaxRecordBytes)) {
      return damaged(fmt::format("it does not end within {}; a bracket may be left open",
                                 FormatSize(kMaxRecordBytes)));
    }
    if (!window_.ended()) return {};
    if (scanner_.in_record()) return damaged("the input ends inside it");
    if (!scanner_.in_array()) return {};
    return Fail(ErrorKind::kInvalid, "input-damaged",
                fmt::format("{} ends before its array is closed", window_.stream().name()),
                "let its writer finish, or put the whole file in its place, and run again");
  }

  bool HandOver(Block& block, std::size_t size) {
    const bool finished = window_.ended() && scanned_ == window_.bytes().size() &&
                          !scanner_.in_record() && !scanner_.in_array();
    const std::string_view taken = window_.bytes().substr(0, size);
    block.bytes.assign(taken.begin(), taken.end());
    block.start = window_.progress();
    window_.Consume(size, std::ssize(block.pieces));
    block.end = window_.progress().ToPosition(finished);
    scanned_ -= size;
    record_begin_ -= std::min(record_begin_, size);
    return true;
  }

  Window window_;
  JsonScanner scanner_;
  /// How far into the window the scanner is, and on which line.
  std::size_t scanned_ = 0;
  std::int64_t line_ = 1;
  /// The same for the beginning of the record that it is in.
  std::size_t record_begin_ = 0;
  std::int64_t record_line_ = 1;
};

}  // namespace

std::unique_ptr<Cutter> MakeJsonStreamCutter(ByteStream stream) {
  return std::make_unique<JsonStreamCutter>(std::move(stream));
}

}  // namespace weir::file
