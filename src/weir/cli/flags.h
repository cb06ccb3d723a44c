#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "weir/cli/commands.h"
#include "weir/cli/invocation.h"

namespace weir::cli {

struct Flag {
  /// Returns false for a value that is not what `expected` describes.
  using Store = std::function<bool(const std::string&)>;

  /// "--yes", or with a short one "-y,--yes".
  std::string names;
  /// Its value in the help: "DIR", or the choices as in "fail|drop". Empty for a switch.
  std::string value;
  std::string help;
  std::string expected;
  /// A value, a switch, or values that may be repeated.
  std::variant<Store, bool*, std::vector<std::string>*> target;
  bool required = false;
  /// It is one of those that most commands take.
  bool shared = false;
  /// It is known only so that it can be refused with a reason.
  bool hidden = false;
};

/// The flags of `invocation.command`, which store their values in `invocation`.
std::vector<Flag> FlagsOf(Invocation& invocation);

/// Whether the command takes `--engine flink`.
bool KnowsEngines(const Command& command);

}  // namespace weir::cli
