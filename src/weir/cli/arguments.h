#pragma once

#include <span>
#include <string>
#include <variant>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"

namespace weir::cli {

/// What even a wrong command line says, so that its error can come in the form that was asked for.
struct Opening {
  /// As typed; empty if there is none.
  std::string command;
  bool wants_json = false;
  bool logs_json = false;
};

Opening ReadOpening(std::span<const std::string> arguments);

/// The reply to `--help` or `--version`.
struct Answer {
  /// For the envelope.
  std::string topic;
  std::string value;
  /// For people.
  std::string text;
};

using Request = std::variant<Invocation, Answer>;

/// Also registers the secrets among the arguments, which an error might quote.
Result<Request> ParseArguments(std::span<const std::string> arguments);

}  // namespace weir::cli
