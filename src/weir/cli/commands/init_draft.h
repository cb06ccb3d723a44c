#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/cli/commands/init_input.h"
#include "weir/cli/commands/init_servers.h"
#include "weir/cli/invocation.h"
#include "weir/infer/draft.h"

namespace weir::cli {

struct Drafted {
  Draft draft;
  /// How many records the fields were taken from, unless they come from a schema alone.
  std::optional<std::int64_t> records;
  /// What the user must do before the first run; empty if nothing.
  std::string prerequisite;
  Diagnostics warnings;
};

/// Reads the input, and describes its source.
Result<Drafted> MakeDraft(const Invocation& invocation, InitInput input,
                          const GivenServers& servers);

}  // namespace weir::cli
