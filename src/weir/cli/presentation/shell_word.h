#pragma once

#include <string>
#include <string_view>

namespace weir::cli {

/// `text` as one word of a command that is shown to the user.
std::string ShellWord(std::string_view text);

/// The same for a file, which must not pass for a flag.
std::string ShellPath(std::string_view path);

}  // namespace weir::cli
