#pragma once

#include <string>
#include <string_view>

namespace weir::cli {

/// `text` as one word of a command for any POSIX shell.
std::string ShellWord(std::string_view text);

/// The same for a file, which must not pass for a flag.
std::string ShellPath(std::string_view path);

/// A command of such words with escapes for what cannot be shown, which bash and zsh read back.
std::string ShownCommand(std::string_view command);

}  // namespace weir::cli
