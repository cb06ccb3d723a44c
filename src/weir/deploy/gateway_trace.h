#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weir::deploy {

/// The exceptions of a Java stack trace, outermost first. Each is one line that is safe to print,
/// with no package before its class.
std::vector<std::string> Causes(std::string_view trace);

/// The innermost of Causes(); empty for an empty trace.
std::string RootCause(std::string_view trace);

/// Whether a job threw over a record's content, as it will again after every restart.
bool BlamesRecord(std::string_view trace);

/// Whether a job asked for records that the topic no longer has, which no restart brings back.
bool HasLostOffsets(std::string_view trace);

}  // namespace weir::deploy
