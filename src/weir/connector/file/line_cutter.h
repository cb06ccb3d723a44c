#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/file/cutter.h"

namespace weir::file {

enum class LineKind : std::uint8_t {
  /// A blank line is no record, and the first line must not show another format.
  kJson,
  kText,
};

/// Takes each line for a record.
class LineCutter final : public Cutter {
 public:
  LineCutter(ByteStream stream, LineKind kind);

  [[nodiscard]] Result<bool> SkipTo(const FilePosition& position) override;
  [[nodiscard]] Result<bool> HasMore() override;
  [[nodiscard]] Result<bool> Cut(Block& block, Deadline deadline) override;
  [[nodiscard]] std::int64_t unread_bytes() const override { return stream_.unread().value_or(0); }

 private:
  /// Reads up to `count` more bytes. Returns false if none came by the deadline.
  [[nodiscard]] Result<bool> Fill(std::size_t count, Deadline deadline);
  void FindLines(Block& block);
  void TakeLine(Block& block, std::size_t text_end, std::size_t line_end);
  void TakeUnterminatedLine(Block& block);
  [[nodiscard]] bool IsFull(const Block& block) const;
  void DropExcess();
  [[nodiscard]] Status CheckStart(const Block& block) const;
  void HandOver(Block& block);
  [[nodiscard]] std::string_view Between(std::size_t begin, std::size_t end) const {
    return {buffer_.data() + begin, end - begin};
  }

  /// Before `buffer_`, but for `hashed_`.
  Progress progress_;
  /// Where the next block starts.
  Progress block_start_;
  ByteStream stream_;
  std::int64_t lines_passed_ = 0;
  /// The number of a line whose beginning an earlier run took for a record, or 0.
  std::int64_t continued_line_ = 0;
  std::vector<char> buffer_;
  // Places in `buffer_`: the end of the lines taken, of the search for a newline, and of the bytes.
  std::size_t taken_ = 0;
  std::size_t searched_ = 0;
  std::size_t filled_ = 0;
  /// Not 0 only in an oversized line, whose bytes must be hashed before their excess is dropped.
  std::size_t hashed_ = 0;
  bool stream_ended_ = false;
  bool warned_of_layout_ = false;
  LineKind kind_;
};

Result<std::unique_ptr<Cutter>> OpenTextCutter(const Input& input);

}  // namespace weir::file
