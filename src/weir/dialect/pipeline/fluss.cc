#include "weir/dialect/pipeline/fluss.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/dialect/fluss_settings.h"

namespace weir::pipeline_file {
namespace {

FlussSettings ReadClient(SettingsReader& reader, const Node& fluss, bool needed) {
  // A stand-in needs no address, and is not warned of its lack.
  const bool has_stand_in = reader.overrides().input || reader.overrides().warehouse;
  if (needed || !has_stand_in) reader.Require(fluss, "bootstrap_servers", needed);
  return ReadFlussSettings(reader, fluss["bootstrap_servers"], fluss["properties"], needed);
}

std::string ReadName(SettingsReader& reader, const Node& fluss, std::string_view key, bool needed) {
  return reader.Require(fluss, key, needed || !fluss[key].exists());
}

std::optional<Start> ParseFlussStart(std::string_view text) {
  Result<Start> start = ParseStart(text);
  if (!start || start->kind == Start::Kind::kGroup) return std::nullopt;
  return *std::move(start);
}

Diagnostic NoColumn(const std::string& name, const Schema& table, const Location& location) {
  return {.code = "unknown-source",
          .message = "the table has no column " + Quoted(name),
          .location = location,
          .hint = SuggestChoice(name, FieldNames(table))};
}

const std::string& ColumnOf(const Field& field) {
  return field.source_name ? *field.source_name : field.name;
}

/// The fields that read `columns`. Empty unless there is one for each.
std::vector<std::string> FieldsReading(const std::vector<std::string>& columns,
                                       const Schema& fields) {
  std::vector<std::string> names;
  for (const std::string& column : columns) {
    const auto field = std::ranges::find(fields, column, ColumnOf);
    if (field == fields.end()) return {};
    names.push_back(field->name);
  }
  return names;
}

}  // namespace

void ReadFlussSource(SettingsReader& reader, const Node& fluss, bool needed, SourceSpec& source) {
  reader.CheckKeys(fluss, {"bootstrap_servers", "database", "table", "start", "poll_timeout",
                           "columns", "properties"});
  FlussSourceSpec spec{.client = ReadClient(reader, fluss, needed),
                       .database = ReadName(reader, fluss, "database", needed),
                       .table = ReadName(reader, fluss, "table", needed),
                       .may_narrow = source.fields.empty()};
  spec.poll_timeout = reader
                          .Parsed(fluss["poll_timeout"], reader.opens_source(), ParseDuration,
                                  "write a duration with its unit, such as 500ms or 10s")
                          .value_or(spec.poll_timeout);
  source.start =
      reader
          .Parsed(fluss["start"], reader.opens_source() && !reader.overrides().start,
                  ParseFlussStart,
                  "use earliest, latest, a timestamp, or each bucket's offset, as in 0:120,1:98")
          .value_or(Start());
  source.topic = spec.database + "." + spec.table;
  source.connector = std::move(spec);

  const Node& columns = fluss["columns"];
  if (!source.fields.empty()) {
    reader.AddError(columns, "conflicting-settings", "the schema lists the fields already",
                    "remove 'columns': only the listed fields are read");
  } else if (reader.ReadNames(columns).empty()) {
    reader.AddError(columns, "bad-setting", "'columns' names no column", "remove it to read all");
  }
}

FlussSinkSpec ReadFlussSink(SettingsReader& reader, const Node& fluss, bool needed) {
  reader.CheckKeys(fluss, {"bootstrap_servers", "database", "table", "replicas", "properties"});
  return {.client = ReadClient(reader, fluss, needed),
          .database = ReadName(reader, fluss, "database", needed),
          .table = ReadName(reader, fluss, "table", needed),
          .replicas = static_cast<int>(
              reader.Integer(fluss["replicas"], true, 1, kMostReplicas).value_or(1))};
}

void CheckFlussMetadata(SettingsReader& reader, const Node& metadata) {
  for (const Node& column : metadata.items()) {
    const Node& from = column["from"];
    if (from.text != "timestamp-type" && from.text != "headers" && from.text != "leader-epoch") {
      continue;
    }
    reader.AddError(from, "conflicting-settings", "a Fluss record has no " + Quoted(from.text),
                    "it has topic (the table), partition (the bucket), offset and timestamp");
  }
}

Schema SelectColumns(SettingsReader& reader, const Node& columns, const Schema& table) {
  if (!columns.exists()) return table;
  Schema fields;
  for (const Node& name : columns.items()) {
    if (const std::optional<int> index = FindField(table, name.text)) {
      fields.push_back(table[*index]);
    } else {
      reader.Blame(name, NoColumn(name.text, table, name.place()));
    }
  }
  return fields.size() == columns.items().size() ? fields : Schema();
}

void AdoptTableKey(SettingsReader& reader, const Node& primary_keys, const SourceShape& table,
                   SourceSpec& source) {
  for (const Field& field : source.fields) {
    if (FindField(table.fields, ColumnOf(field))) continue;
    reader.Blame(primary_keys, NoColumn(ColumnOf(field), table.fields, field.location));
  }
  std::vector<std::string> key = FieldsReading(table.primary_key, source.fields);
  if (!source.primary_key.empty() && !std::ranges::is_permutation(source.primary_key, key)) {
    reader.AddError(primary_keys, "bad-key",
                    table.primary_key.empty()
                        ? "the table has no primary key"
                        : Printable(fmt::format("the table's primary key is ({})",
                                                fmt::join(table.primary_key, ", "))),
                    "remove 'primary_keys': the key comes from the table");
  }
  source.primary_key = std::move(key);
  source.yields_changes = !table.primary_key.empty();
}

}  // namespace weir::pipeline_file
