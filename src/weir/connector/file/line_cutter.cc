#include "weir/connector/file/line_cutter.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/utf16.h"
#include "weir/connector/file/wrong_format.h"
#include "weir/connector/source.h"

namespace weir::file {
namespace {

constexpr std::size_t kBlockBytes = kChunkBytes;
constexpr std::size_t kLongestText = kMaxRecordBytes + 1;
/// Of an oversized line: it stays oversized without a byte order mark and a carriage return.
constexpr std::size_t kKeptBytes = kLongestText + kByteOrderMark.size() + 1;

bool IsBlank(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
}

std::int64_t CountNewlines(std::string_view text) {
  std::int64_t count = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    ++count;
  }
  return count;
}

}  // namespace

LineCutter::LineCutter(ByteStream stream, LineKind kind)
    : stream_(std::move(stream)), kind_(kind) {}

Result<std::unique_ptr<Cutter>> OpenTextCutter(const Input& input) {
  WEIR_ASSIGN(ByteStream stream, ByteStream::OpenText(input, Utf16::kByMark));
  return std::make_unique<LineCutter>(std::move(stream), LineKind::kText);
}

Result<bool> LineCutter::SkipTo(const FilePosition& position) {
  while (progress_.bytes() < position.bytes && !stream_ended_) {
    const auto left = static_cast<std::size_t>(position.bytes - progress_.bytes());
    WEIR_TRY(Fill(std::min(left, kReadStep), kNoDeadline));
    progress_.AddBytes(Between(0, filled_));
    lines_passed_ += CountNewlines(Between(0, filled_));
    if (filled_ > 0) continued_line_ = buffer_[filled_ - 1] == '\n' ? 0 : lines_passed_ + 1;
    filled_ = 0;
  }
  progress_.AddRecords(position.records - progress_.records());
  return progress_.HasBytesOf(position);
}

Result<bool> LineCutter::HasMore() {
  if (filled_ == 0) WEIR_TRY(Fill(1, kNoDeadline));
  return filled_ > 0;
}

Result<bool> LineCutter::Cut(Block& block, Deadline deadline) {
  if (hashed_ == 0) block_start_ = progress_;
  block.pieces.clear();
  block.may_grow = false;
  for (FindLines(block); !IsFull(block); FindLines(block)) {
    if (stream_ended_) {
      TakeUnterminatedLine(block);
      break;
    }
    if (filled_ > kKeptBytes) DropExcess();
    Result<bool> in_time = Fill(kReadStep, deadline);
    if (in_time.value_or(false)) continue;
    // In an outage the lines so far go out, and the next call meets it again.
    if (taken_ == 0 || (!in_time && in_time.error().kind != ErrorKind::kUnavailable))
      return in_time;
    break;
  }
  HandOver(block);
  WEIR_TRY(CheckStart(block));
  return true;
}

Status LineCutter::CheckStart(const Block& block) const {
  if (block.pieces.empty()) return {};
  if (kind_ == LineKind::kText && block.pieces.front().line == continued_line_) {
    Log(LogLevel::kWarning,
        fmt::format("{} line {} has grown since it landed, and its rest is a record of its own",
                    stream_.name(), continued_line_));
  }
  if (kind_ == LineKind::kText || block.start.records() > 0) return {};
  return CheckFirstLine(stream_.name(), block.Text(block.pieces.front()));
}

Result<bool> LineCutter::Fill(std::size_t count, Deadline deadline) {
  if (buffer_.size() < filled_ + count) buffer_.resize(filled_ + count);
  WEIR_ASSIGN(const auto read, stream_.Read(std::span(buffer_).subspan(filled_, count), deadline));
  filled_ += read.value_or(0);
  stream_ended_ = read == 0;
  return read.has_value();
}

void LineCutter::FindLines(Block& block) {
  // An oversized line has a block to itself, because After() could not hash across it.
  const std::size_t most_lines = hashed_ == 0 ? kChunkRecords : 1;
  while (block.pieces.size() < most_lines) {
    const std::size_t newline = Between(0, filled_).find('\n', searched_);
    if (newline == std::string_view::npos) {
      searched_ = filled_;
      return;
    }
    TakeLine(block, newline, newline + 1);
  }
}

void LineCutter::TakeLine(Block& block, std::size_t text_end, std::size_t line_end) {
  std::string_view text = Between(taken_, text_end);
  // Files that were concatenated have a mark on later lines too.
  if (text.starts_with(kByteOrderMark) && (kind_ == LineKind::kJson || lines_passed_ == 0)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  if (text.ends_with('\r')) text.remove_suffix(1);
  ++lines_passed_;
  taken_ = searched_ = line_end;
  const bool no_record = kind_ == LineKind::kJson
                             ? text.size() < kLongestText && IsBlank(text)
                             : text.empty() && lines_passed_ == continued_line_;
  if (no_record) return;
  if (text == "{" && kind_ == LineKind::kJson && !std::exchange(warned_of_layout_, true)) {
    Log(LogLevel::kWarning,
        fmt::format("{} line {} may begin a pretty-printed record, but each line is read as a "
                    "record, as the first was; `jq -c .` puts every record on a line",
                    stream_.name(), lines_passed_));
  }
  block.pieces.push_back({.begin = static_cast<std::uint32_t>(text.data() - buffer_.data()),
                          .size = static_cast<std::uint32_t>(std::min(text.size(), kLongestText)),
                          .end = static_cast<std::uint32_t>(line_end),
                          .line = lines_passed_});
}

void LineCutter::TakeUnterminatedLine(Block& block) {
  if (!block.pieces.empty() || taken_ == filled_) return;
  TakeLine(block, filled_, filled_);
  // No later run can see the rest of a pipe.
  block.may_grow = stream_.unread().has_value();
}

bool LineCutter::IsFull(const Block& block) const {
  return block.pieces.size() == kChunkRecords || (taken_ > 0 && filled_ >= kBlockBytes);
}

void LineCutter::DropExcess() {
  progress_.AddBytes(Between(hashed_, filled_));
  hashed_ = searched_ = filled_ = kKeptBytes;
}

void LineCutter::HandOver(Block& block) {
  progress_.AddBytes(Between(hashed_, taken_));
  progress_.AddRecords(std::ssize(block.pieces));
  block.start = block_start_;
  block.end = progress_.ToPosition(stream_ended_ && taken_ == filled_);

  // The block takes the buffer, and its old one takes the bytes that are left over.
  const std::string_view rest = Between(taken_, filled_);
  std::swap(block.bytes, buffer_);
  if (buffer_.size() > 4 * kBlockBytes) buffer_ = std::vector<char>();
  if (buffer_.size() < rest.size()) buffer_.resize(rest.size());
  std::ranges::copy(rest, buffer_.begin());
  filled_ = rest.size();
  searched_ -= taken_;
  taken_ = hashed_ = 0;
}

}  // namespace weir::file
