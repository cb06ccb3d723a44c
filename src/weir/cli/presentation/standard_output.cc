#include "weir/cli/presentation/standard_output.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "weir/base/inert.h"

namespace weir::cli {

StandardOutput::StandardOutput() : is_terminal_(isatty(STDOUT_FILENO) != 0) {}

void StandardOutput::Write(std::string_view text) {
  if (is_open() && std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    error_number_ = errno;
  }
}

void StandardOutput::WriteDocument(std::string_view text) {
  if (is_terminal_) return Write(Inert(text));
  Write(text);
}

Status StandardOutput::Flush() {
  if (is_open() && std::fflush(stdout) != 0) error_number_ = errno;
  if (is_open() || error_number_ == EPIPE) return {};
  return Fail(ErrorKind::kExternal, "output-failed",
              "cannot write to standard output: " + std::generic_category().message(error_number_));
}

}  // namespace weir::cli
