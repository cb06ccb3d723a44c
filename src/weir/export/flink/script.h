#pragma once

#include <string>
#include <vector>

#include "weir/plan/plan.h"

namespace weir::flink {

struct ScriptOptions {
  /// weir has made the table, and has put the start of every partition in ConsumerGroup(). The job
  /// starts there, and fails rather than reset an offset. Otherwise it starts as the file says.
  bool handed_over = false;
  /// The job ends at the offsets that it sees at its start.
  bool until_end = false;
};

/// A job in Flink SQL. No statement ends in a semicolon.
struct Script {
  /// For SET. They are those that the rows depend on; configuration.h has the rest.
  Properties settings;
  std::vector<std::string> definitions;
  std::string insert;
  /// Two parts of `insert`: the output columns that it names, unquoted, and the query.
  std::vector<std::string> columns;
  std::string query;
};

Script WriteScript(const Plan& plan, const ScriptOptions& options);

/// The file that Flink's SqlDriver runs.
std::string ToText(const Script& script);

/// The group as which the job reads. Never empty.
std::string ConsumerGroup(const Pipeline& pipeline);

}  // namespace weir::flink
