#include "weir/dialect/iceberg_settings.h"

#include <fmt/format.h>

#include <limits>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/model/partition_term.h"

namespace weir {
namespace {

template <typename Setting, typename Value>
void SetIfRead(Setting& setting, const std::optional<Value>& value) {
  if (value) setting = *value;
}

std::optional<std::int64_t> ReadFileSize(SettingsReader& reader, const Node& node) {
  const auto parse = [&](const std::string& text) {
    const std::optional<std::int64_t> bytes = ParseSize(text);
    if (bytes && *bytes < kMiB && ParseInt64(Trim(text))) {
      reader.AddWarning(
          node, "assumed-bytes",
          fmt::format("{} has no unit, and so is {}", Quoted(node.key), Counted(*bytes, "byte")),
          fmt::format("add the unit, as in {}MiB", *bytes));
    }
    return bytes;
  };
  return reader.Parsed(node, reader.needs().target, parse, "give a size such as 256MiB");
}

void ReadUpkeep(SettingsReader& reader, const Node& node, UpkeepSpec& upkeep) {
  const bool needed = reader.needs().target;
  if (!node.is_object()) {
    SetIfRead(upkeep.enabled, reader.Flag(node, needed));
    return;
  }
  reader.CheckKeys(
      node, {"enabled", "compaction", "target_file_size", "max_snapshot_age", "min_snapshots"});
  SetIfRead(upkeep.enabled, reader.Flag(node["enabled"], needed));
  SetIfRead(upkeep.compacts, reader.Flag(node["compaction"], needed));
  SetIfRead(upkeep.target_file_bytes, ReadFileSize(reader, node["target_file_size"]));
  SetIfRead(upkeep.max_snapshot_age, reader.Parsed(node["max_snapshot_age"], needed, ParseDuration,
                                                   "give a duration such as 30m or 7d"));
  SetIfRead(upkeep.min_snapshots,
            ReadPositive(reader, node["min_snapshots"], std::numeric_limits<int>::max()));
}

}  // namespace

void ReadIcebergSettings(SettingsReader& reader, const Node& settings, IcebergSinkSpec& table) {
  const bool needed = reader.needs().target;
  SetIfRead(table.partitions, ReadPartitionTerms(reader, settings["partition_by"]));
  SetIfRead(table.deletes, reader.Choice<DeleteMode>(settings["deletes"], needed,
                                                     {{"position", DeleteMode::kPosition},
                                                      {"equality", DeleteMode::kEquality}}));
  SetIfRead(table.evolves, reader.Flag(settings["evolve"], needed));
  ReadUpkeep(reader, settings["upkeep"], table.upkeep);
}

std::optional<std::vector<PartitionTerm>> ReadPartitionTerms(SettingsReader& reader,
                                                             const Node& list) {
  if (!list.exists()) return std::nullopt;
  if (!list.is_list()) {
    reader.AddError(list, "bad-setting",
                    fmt::format("{} is a list, not {}", Quoted(list.key), Describe(list)),
                    "write it as [country, \"day(created_at)\"], or as [] for no partitions");
    return std::nullopt;
  }
  std::vector<PartitionTerm> terms;
  for (const Node& item : list.items()) {
    const std::optional<std::string> text = reader.Value(item, reader.needs().target);
    if (!text) continue;
    if (text->contains('(') && !text->contains(')')) {
      reader.AddError(item, "bad-setting", Quoted(*text) + " lacks its closing bracket",
                      "in YAML, a term with a comma needs quotes: [\"bucket(16, id)\"]");
      break;
    }
    if (auto term = ReadPartitionTerm(reader, item, {*text, item.location})) {
      terms.push_back(*std::move(term));
    }
  }
  return terms;
}

std::optional<PartitionTerm> ReadPartitionTerm(SettingsReader& reader, const Node& node,
                                               const Written& term) {
  Result<PartitionTerm> parsed = ParsePartitionTerm(term.text);
  if (!parsed) {
    reader.AddError(node, parsed.error().code, parsed.error().message, parsed.error().hint);
    return std::nullopt;
  }
  parsed->location = term.location;
  return *std::move(parsed);
}

std::optional<std::int64_t> ReadPositive(SettingsReader& reader, const Node& node,
                                         std::int64_t most) {
  return reader.Integer(node, reader.needs().target, 1, most);
}

}  // namespace weir
