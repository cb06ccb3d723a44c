#pragma once

#include <string_view>

#include "weir/base/result.h"

namespace weir::cli {

/// Standard output, buffered. After a failure it takes nothing more.
class StandardOutput {
 public:
  StandardOutput();

  void Write(std::string_view text);
  /// JSON or YAML: byte for byte, but with more escapes on a terminal.
  void WriteDocument(std::string_view text);
  /// A reader that has left, as `head` does, is no failure.
  Status Flush();

  [[nodiscard]] bool is_open() const { return error_number_ == 0; }
  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

 private:
  bool is_terminal_;
  int error_number_ = 0;
};

}  // namespace weir::cli
