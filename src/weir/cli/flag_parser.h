#pragma once

#include <span>
#include <string>

#include "weir/base/result.h"
#include "weir/cli/arguments.h"
#include "weir/cli/commands.h"

namespace weir::cli {

/// Reads the files and flags of one command.
Result<Request> ParseFlags(const Command& command, std::span<const std::string> arguments);

}  // namespace weir::cli
