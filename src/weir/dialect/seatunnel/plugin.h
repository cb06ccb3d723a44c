#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/dialect/seatunnel/options.h"
#include "weir/dialect/seatunnel/table_id.h"
#include "weir/model/pipeline.h"

// A plugin translates one block of `source` or `sink`. The job reads the options that all plugins
// have (`plugin_name`, `plugin_input`, `plugin_output`, their former names, and `parallelism`),
// calls RejectRest afterwards, and applies the command line's flags. So a plugin asks for each of
// its options on every path, also after a fault, and reports faults through `options.reader()`.

namespace weir::seatunnel {

/// What `env` says, as far as it matters to a plugin.
struct Env {
  /// `job.name`, or else the file's name.
  std::string job_name;
  bool is_streaming = false;
  /// The plugin's own, or else the job's.
  int parallelism = 1;
};

/// One of the tables that a source yields.
struct SourceTable {
  TableId id;
  /// The job sets `location` if the plugin does not.
  SourceSpec source;
  /// If not empty, the only fields that go on, in this order.
  std::vector<Written> columns;
  std::optional<BadData> bad_data;
  /// The job asks FieldInference for the fields and the key. Otherwise a table with no fields is
  /// one whose fault has been reported.
  bool inferred = false;
  /// What the placeholders of these names give. An empty `primary_key` stands for the source's.
  std::vector<std::string> primary_key;
  std::vector<std::string> unique_key;
};

struct SourceContext {
  Env env;
  /// Empty if the block has none.
  std::string plugin_output;
};

struct SinkContext {
  /// Its fields are empty where they are not known: offline, or after a fault.
  const SourceTable& upstream;
  /// The names of the columns that arrive, in order. Empty where they are not known.
  std::vector<std::string> columns;
};

/// Where one table goes.
struct SinkTable {
  /// The job sets `name` and `location`, and `inferred` if it has no fields.
  SinkSpec sink;
  /// If not empty, the only columns that are written, in this order.
  std::vector<Written> columns;
};

/// After a fault it still returns the tables that it can name, so that their sinks are checked.
using SourcePlugin = std::vector<SourceTable> (*)(Options& options, const SourceContext& context);

/// The placeholders in `options` are already resolved for the table. Nothing after a fault that
/// leaves no target worth checking.
using SinkPlugin = std::optional<SinkTable> (*)(Options& options, const SinkContext& context);

struct Plugin {
  /// As SeaTunnel spells it. A job may use any case.
  std::string_view name;
  /// Null if it is no source, or no sink.
  SourcePlugin source = nullptr;
  SinkPlugin sink = nullptr;
};

std::span<const Plugin> Plugins();

/// Refuses `node` if the `count` of tables that it leads to is more than a job may have.
bool CheckTableCount(SettingsReader& reader, const Node& node, std::size_t count);

}  // namespace weir::seatunnel
