#include "weir/dialect/seatunnel/fluss.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include "weir/dialect/fluss_settings.h"

namespace weir::seatunnel {
namespace {

/// SeaTunnel leaves a variable that has no value as it was written, but no name in Fluss has `${`.
void CheckVariablesAreSet(Options& options, std::string_view key, bool needed) {
  const Node& node = options[key];
  if (!node.text.contains("${")) return;
  options.reader().AddFault(
      needed, node, "unset-variable",
      fmt::format("'{}' is {}, whose variable has no value", key, Quoted(node.text)),
      "pass it with -i NAME=VALUE; in quotes, ${NAME} does not read the "
      "environment");
}

FlussSettings ReadClient(Options& options, bool needed) {
  options.Require("bootstrap.servers");
  CheckVariablesAreSet(options, "bootstrap.servers", needed);
  return ReadFlussSettings(options.reader(), options["bootstrap.servers"], options["client.config"],
                           needed);
}

std::optional<Start> ReadOffsets(Options& options) {
  SettingsReader& reader = options.reader();
  const Node& offsets = options["start_mode.offsets"];
  reader.RequireObject(offsets);
  std::string text;
  for (const Node& member : offsets.members()) {
    const std::string pair = member.key + ":" + member.text;
    const Result<Start> one = ParseStart(pair);
    if (!one || one->kind != Start::Kind::kOffsets || pair.contains(',')) {
      reader.AddError(member, "bad-setting",
                      fmt::format("{} and {} are not a bucket and its offset", Quoted(member.key),
                                  Describe(member)),
                      R"(write "0" = 120, or "PARTITION/0" = 120 in a partitioned table)");
      continue;
    }
    text += (text.empty() ? "" : ",") + pair;
  }
  if (!offsets.is_object() || text.empty() != offsets.children.empty()) return std::nullopt;
  Result<Start> start = ParseStart(text);
  if (start) return *std::move(start);
  reader.AddError(offsets, "bad-setting", "'start_mode.offsets' must name buckets, each once",
                  R"(write { "0" = 120, "1" = 98 })");
  return std::nullopt;
}

/// Nothing if the block has no `start_mode`, or a fault.
std::optional<Start> ReadStart(Options& options, const Env& env) {
  using enum Start::Kind;
  SettingsReader& reader = options.reader();
  const auto kind = options.Choice<Start::Kind>("start_mode", {{"earliest", kEarliest},
                                                               {"latest", kLatest},
                                                               {"timestamp", kTimestamp},
                                                               {"specific_offsets", kOffsets}});
  const auto millis = options.Integer("start_mode.timestamp", 0, Options::kMostLong);
  std::optional<Start> offsets = ReadOffsets(options);
  const Node& mode = options["start_mode"];
  if (reader.IsBlamed(mode)) return std::nullopt;

  const auto check_detail = [&](Start::Kind owner, std::string_view name, std::string_view key) {
    if (kind != owner) {
      reader.AddError(options[key], "conflicting-settings",
                      fmt::format("'{}' needs start_mode = \"{}\" beside it", key, name));
    } else if (!options[key].exists()) {
      reader.AddError(mode, "missing-setting", fmt::format("this start_mode needs '{}'", key));
    }
  };
  check_detail(kTimestamp, "timestamp", "start_mode.timestamp");
  check_detail(kOffsets, "specific_offsets", "start_mode.offsets");
  if (kind == kLatest && !env.is_streaming) {
    reader.AddError(mode, "conflicting-settings",
                    "a BATCH job that has start_mode 'latest' would read nothing",
                    R"(set job.mode = "STREAMING" in env, or start at earliest)");
  }
  if (!kind) return std::nullopt;
  if (kind == kOffsets) return offsets;
  return Start{.kind = *kind, .timestamp_millis = millis.value_or(0)};
}

class SourceReader {
 public:
  SourceReader(Options& options, const Env& env)
      : options_(options), reader_(options.reader()), env_(env) {}

  std::vector<SourceTable> Read() && {
    // The fields come from the cluster, whichever command needs them.
    fluss_.client = ReadClient(options_, !reader_.is_offline());
    if (const auto millis = options_.Integer("poll.timeout.ms", 1)) {
      fluss_.poll_timeout = std::chrono::milliseconds(*millis);
    }
    options_.Refuse({"schema"}, "the schema comes from the cluster; 'columns' picks some of it");
    start_ = ReadStart(options_, env_).value_or(Start());
    columns_ = options_.List("columns");

    const Node& list = options_.AnyOf({"table_list", "tables_configs"});
    if (!list.exists()) {
      fluss_.database = options_.Require("database");
      Add(options_.block(), fluss_.database, options_.Require("table"), start_, columns_);
    } else {
      fluss_.database = options_.Text("database").value_or("");
      ReadList(list);
    }
    CheckNames(options_);
    return std::move(tables_);
  }

 private:
  void CheckNames(Options& options) {
    for (const std::string_view key : {"database", "table"}) {
      CheckVariablesAreSet(options, key, !reader_.is_offline());
    }
  }

  void ReadList(const Node& list) {
    reader_.AddError(options_["table"], "conflicting-settings",
                     fmt::format("a source has 'table' or '{}', but not both", list.key),
                     "move this table into the list");
    if (list.items().empty()) {
      reader_.AddError(list, "bad-setting", Quoted(list.key) + " must be a list of tables",
                       R"(write [{ database = "shop", table = "orders" }], or ["shop.orders"])");
    }
    for (const Node& item : list.items()) item.is_object() ? ReadEntry(item) : ReadPath(item);
  }

  void ReadEntry(const Node& item) {
    Options entry(reader_, item, "a table of the Fluss source");
    const std::string database = fluss_.database.empty()
                                     ? entry.Require("database")
                                     : entry.Text("database").value_or(fluss_.database);
    const std::string table = entry.Require("table");
    const Start start = ReadStart(entry, env_).value_or(start_);
    Add(item, database, table, start, entry["columns"].exists() ? entry.List("columns") : columns_);
    CheckNames(entry);
    entry.RejectRest();
  }

  void ReadPath(const Node& item) {
    const std::optional<TableId> id = ParseTableId(item.text);
    if (!id || !id->schema.empty() || (id->database.empty() && fluss_.database.empty())) {
      reader_.AddError(item, "bad-setting", Describe(item) + " does not name a table",
                       R"(write "DATABASE.TABLE")");
      return;
    }
    Add(item, id->database.empty() ? fluss_.database : id->database, id->table, start_, columns_);
  }

  void Add(const Node& node, const std::string& database, const std::string& table,
           const Start& start, std::vector<Written> columns) {
    if (database.empty() || table.empty()) return;
    const TableId id{.database = database, .table = table};
    if (std::ranges::contains(tables_, id, &SourceTable::id)) {
      reader_.AddError(node, "bad-setting", Quoted(ToString(id)) + " is in the list already");
      return;
    }
    FlussSourceSpec fluss = fluss_;
    fluss.database = database;
    fluss.table = table;
    tables_.push_back({.id = id,
                       .source = {.connector = std::move(fluss),
                                  .start = start,
                                  .topic = ToString(id),
                                  .location = node.place()},
                       .columns = std::move(columns),
                       .inferred = true});
  }

  Options& options_;
  SettingsReader& reader_;
  const Env& env_;
  /// What the tables of a list have unless they say otherwise.
  FlussSourceSpec fluss_{.may_narrow = true};
  Start start_;
  std::vector<Written> columns_;
  std::vector<SourceTable> tables_;
};

/// The sink's `key`, which is `inherited` from the upstream table unless it is given.
std::string ReadTargetName(Options& options, std::string_view key, const std::string& inherited,
                           const TableId& upstream) {
  CheckVariablesAreSet(options, key, options.reader().needs().target);
  if (!options[key].exists() && !inherited.empty()) return inherited;
  return options.Require(key, true,
                         fmt::format("give it a value that is not empty for the table {}",
                                     Quoted(ToString(upstream))));
}

}  // namespace

std::vector<SourceTable> ReadFlussSource(Options& options, const SourceContext& context) {
  return SourceReader(options, context.env).Read();
}

std::optional<SinkTable> ReadFlussSink(Options& options, const SinkContext& context) {
  const TableId& id = context.upstream.id;
  FlussSinkSpec fluss{
      .client = ReadClient(options, options.reader().opens_target()),
      .database = ReadTargetName(options, "database", id.database, id),
      .table = ReadTargetName(options, "table", id.table, id),
      .replicas = static_cast<int>(
          options.Integer("multi_table_sink_replica", 1, kMostReplicas).value_or(1))};
  options.Refuse({"schema_save_mode", "data_save_mode"},
                 "the sink adds rows to a table that exists; remove it");
  if (fluss.database.empty() || fluss.table.empty()) return std::nullopt;
  SinkTable result;
  result.sink.connector = std::move(fluss);
  return result;
}

}  // namespace weir::seatunnel
