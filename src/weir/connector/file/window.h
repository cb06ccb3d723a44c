#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/file/byte_stream.h"
#include "weir/connector/file/progress.h"

namespace weir::file {

/// The bytes of an input that are read and not yet consumed, for a cutter to look into.
class Window {
 public:
  explicit Window(ByteStream stream) : stream_(std::move(stream)) {}

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data() + begin_, end_ - begin_}; }
  /// No byte follows bytes().
  [[nodiscard]] bool ended() const { return ended_; }
  /// Before bytes().
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const ByteStream& stream() const { return stream_; }

  /// Reads until it holds `size` bytes or has ended, and takes memory only as they come. Returns
  /// false if the deadline came first.
  [[nodiscard]] Result<bool> Extend(std::size_t size, Deadline deadline = kNoDeadline);
  /// Whether any byte is left.
  [[nodiscard]] Result<bool> HasMore();

  void Consume(std::size_t size, std::int64_t records);
  /// Consumes all up to `position`, and returns whether that is what it describes.
  [[nodiscard]] Result<bool> SkipTo(const FilePosition& position);

  /// `what`, such as "message", begins at bytes() and is cut short. Its writer may yet finish a
  /// file, so that is a warning. No later run can see the rest of a pipe, so that is an error.
  [[nodiscard]] Status ReportTorn(std::string_view what) const;
  /// The error for a part that begins at bytes(), and cannot be read.
  [[nodiscard]] std::unexpected<Error> Damaged(std::string_view what,
                                               std::string_view reason) const;

 private:
  Progress progress_;
  ByteStream stream_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool ended_ = false;
};

}  // namespace weir::file
