#pragma once

#include <chrono>
#include <expected>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace weir::deploy {

struct Finished {
  /// As a shell gives it: 128 and the signal's number, if one ended the program.
  int status = 0;
  std::string output;
  std::string errors;
};

/// Runs `command[0]` from PATH, with no shell, and with `input` as its standard input. Once
/// `patience` is over, kills it and fails with std::errc::timed_out.
std::expected<Finished, std::error_code> RunSubprocess(std::vector<std::string> command,
                                                       std::string_view input,
                                                       std::chrono::milliseconds patience);

}  // namespace weir::deploy
