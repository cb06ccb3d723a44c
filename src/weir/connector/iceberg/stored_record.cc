#include "weir/connector/iceberg/stored_record.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/exact_json.h"
#include "weir/base/text.h"
#include "weir/iceberg/json.h"

namespace weir {
namespace {

using iceberg::Json;

constexpr std::string_view kPositionsPrefix = "weir.positions.";
constexpr std::string_view kAnchorsPrefix = "weir.anchors.";
constexpr int kAnchorsVersion = 1;

Json SummaryJson(const SummaryRecord& summary) {
  Json json = ToJson(summary.record);
  json["finished"] = {{"count", summary.finished_count}, {"digest", summary.finished_digest}};
  if (summary.as_of) json["as_of"] = *summary.as_of;
  return json;
}

Json PropertyJson(const PropertyRecord& property) {
  Json files = Json::array();
  for (const FinishedFile& file : property.finished) {
    Json& entry = files.emplace_back(ToJson(file.path, file.position));
    entry["since"] = file.since;
    if (file.until) entry["until"] = *file.until;
  }
  Json json = SummaryJson(property.latest);
  json["finished"]["files"] = std::move(files);
  // As a string, since many JSON readers would round a number this large.
  json["snapshot_id"] = std::to_string(property.snapshot_id);
  json["table_was_empty"] = property.table_was_empty;
  json["first_sequence"] = property.first_sequence;
  return json;
}

Result<SummaryRecord> SummaryFromJson(const Json& json, std::string_view where) {
  WEIR_ASSIGN(PositionRecord record, ReadPositionRecord(json, where));
  SummaryRecord summary{
      .record = std::move(record),
      .finished_count = json.at("finished").at("count").get<Exact<std::int64_t>>(),
      .finished_digest = json.at("finished").at("digest").get<std::string>()};
  if (json.contains("as_of")) summary.as_of = json.at("as_of").get<Exact<std::int64_t>>();
  return summary;
}

std::int64_t SnapshotIdOf(const Json& json) {
  return Json::parse(json.at("snapshot_id").get<std::string>()).get<Exact<std::int64_t>>();
}

Result<std::vector<Anchor>> AnchorsFromJson(const Json& json, std::string_view where) {
  if (json.at("version") != kAnchorsVersion) {
    return Fail(ErrorKind::kInvalid, "positions-version",
                fmt::format("{} has version {}, and this release reads version {}", where,
                            Printable(json.at("version").dump(), 20), kAnchorsVersion),
                "run the release of weir that wrote it, or a later one");
  }
  std::vector<Anchor> anchors;
  for (const Json& entry : json.at("anchors")) {
    Anchor& anchor = anchors.emplace_back();
    anchor.snapshot_id = SnapshotIdOf(entry);
    anchor.sequence = entry.at("sequence").get<Exact<std::int64_t>>();
    anchor.doubt = iceberg::MemberOr<std::string>(entry, "doubt");
    anchor.idle_after = iceberg::MemberOr<std::string>(entry, "idle_after");
    if (entry.at("record").is_null()) continue;
    WEIR_ASSIGN(anchor.summary, SummaryFromJson(entry.at("record"), where));
  }
  return anchors;
}

Result<PropertyRecord> PropertyFromJson(const Json& json, std::string_view where) {
  PropertyRecord property;
  WEIR_ASSIGN(property.latest, SummaryFromJson(json, where));
  property.snapshot_id = SnapshotIdOf(json);
  property.table_was_empty = json.at("table_was_empty").get<bool>();
  property.first_sequence = json.at("first_sequence").get<Exact<std::int64_t>>();
  for (const Json& entry : json.at("finished").at("files")) {
    FinishedFile file{.path = entry.at("path").get<std::string>(),
                      .position = ReadFilePosition(entry),
                      .since = entry.at("since").get<Exact<std::int64_t>>()};
    if (entry.contains("until")) file.until = entry.at("until").get<Exact<std::int64_t>>();
    property.finished.push_back(std::move(file));
  }
  return property;
}

template <typename Record>
Result<std::optional<Record>> ReadStored(const iceberg::Properties& holder, const std::string& key,
                                         const std::string& where,
                                         Result<Record> (*read)(const Json&, std::string_view)) {
  const auto found = holder.find(key);
  if (found == holder.end()) return std::nullopt;
  try {
    return read(Json::parse(found->second), where);
  } catch (const Json::exception& error) {
    return Fail(ErrorKind::kInvalid, "positions-damaged",
                fmt::format("the position record in {} is damaged: {}", where,
                            Printable(error.what(), 200)),
                "restore it from the target's history; weir does not guess where to go on");
  }
}

/// The sequence numbers of the pipeline's commits, to any of which the table may be rolled back.
std::set<std::int64_t> RetainedCommits(const iceberg::TableMetadata& table, const std::string& key,
                                       const std::vector<Anchor>& anchors) {
  std::set<std::int64_t> sequences;
  for (const Anchor& anchor : anchors) {
    if (anchor.summary && table.snapshots.contains(anchor.snapshot_id)) {
      sequences.insert(anchor.summary->record.sequence);
    }
  }
  for (const auto& [id, snapshot] : table.snapshots) {
    if (snapshot.summary.contains(key)) sequences.insert(snapshot.sequence);
  }
  return sequences;
}

}  // namespace

std::string PositionsKey(std::string_view pipeline) {
  return fmt::format("{}{}", kPositionsPrefix, pipeline);
}

std::string AnchorsKey(std::string_view pipeline) {
  return fmt::format("{}{}", kAnchorsPrefix, pipeline);
}

Result<std::vector<Anchor>> ReadAnchors(const iceberg::TableMetadata& table,
                                        const std::string& pipeline, std::string_view where) {
  const std::string key = AnchorsKey(pipeline);
  WEIR_ASSIGN(
      auto anchors,
      ReadStored(table.properties, key,
                 fmt::format("the property '{}' of {}", Printable(key), where), AnchorsFromJson));
  return std::move(anchors).value_or(std::vector<Anchor>());
}

Result<std::string> EncodeAnchors(const std::vector<Anchor>& anchors) {
  Json entries = Json::array();
  for (const Anchor& anchor : anchors) {
    Json& entry = entries.emplace_back(Json::object());
    entry["snapshot_id"] = std::to_string(anchor.snapshot_id);
    entry["sequence"] = anchor.sequence;
    entry["record"] = anchor.summary ? SummaryJson(*anchor.summary) : Json();
    if (!anchor.doubt.empty()) entry["doubt"] = anchor.doubt;
    if (!anchor.idle_after.empty()) entry["idle_after"] = anchor.idle_after;
  }
  return iceberg::WriteJson({{"version", kAnchorsVersion}, {"anchors", std::move(entries)}});
}

Result<std::optional<SummaryRecord>> ReadSummaryRecord(const iceberg::Snapshot& snapshot,
                                                       const std::string& pipeline,
                                                       std::string_view where) {
  const std::string key = PositionsKey(pipeline);
  if (!snapshot.summary.contains(key)) return std::nullopt;
  return ReadStored(snapshot.summary, key, fmt::format("snapshot {} of {}", snapshot.id, where),
                    SummaryFromJson);
}

Result<std::optional<PropertyRecord>> ReadPropertyRecord(const iceberg::TableMetadata& table,
                                                         const std::string& pipeline,
                                                         std::string_view where) {
  const std::string key = PositionsKey(pipeline);
  return ReadStored(table.properties, key,
                    fmt::format("the property '{}' of {}", Printable(key), where),
                    PropertyFromJson);
}

std::set<std::string> StoredPipelines(const iceberg::TableMetadata& table) {
  std::set<std::string> pipelines;
  const auto collect = [&](const iceberg::Properties& holder) {
    for (const auto& [key, value] : holder) {
      for (const std::string_view prefix : {kPositionsPrefix, kAnchorsPrefix}) {
        if (key.starts_with(prefix)) pipelines.insert(key.substr(prefix.size()));
      }
    }
  };
  collect(table.properties);
  for (const auto& [id, snapshot] : table.snapshots) collect(snapshot.summary);
  return pipelines;
}

Result<iceberg::TableUpdate> StoreRecord(const iceberg::TableMetadata& table,
                                         iceberg::Snapshot snapshot, bool table_is_empty,
                                         PositionRecord record, std::optional<std::int64_t> as_of,
                                         std::string_view where) {
  const std::string key = PositionsKey(record.pipeline);
  WEIR_ASSIGN(const std::vector<Anchor> anchors, ReadAnchors(table, record.pipeline, where));
  const std::set<std::int64_t> retained = RetainedCommits(table, key, anchors);
  WEIR_ASSIGN(std::optional<PropertyRecord> previous,
              ReadPropertyRecord(table, record.pipeline, where));
  // Snapshots without the property mean that it was removed, and the first may have expired.
  PropertyRecord property = std::move(previous).value_or(
      PropertyRecord{.first_sequence = retained.empty() ? record.sequence : 0});

  FilePositions finished = record.positions.files;
  std::erase_if(finished, [](const auto& file) { return !file.second.finished; });
  std::erase_if(record.positions.files, [](const auto& file) { return file.second.finished; });
  property.latest = {.record = std::move(record),
                     .finished_count = std::ssize(finished),
                     .finished_digest = Digest(finished),
                     .as_of = as_of};
  property.snapshot_id = snapshot.id;
  property.table_was_empty = table_is_empty;
  property.finished =
      Advance(std::move(property.finished), std::move(finished), snapshot.sequence, retained);

  WEIR_ASSIGN(snapshot.summary[key], iceberg::WriteJson(SummaryJson(property.latest)));
  iceberg::TableUpdate update{.snapshot = std::move(snapshot)};
  WEIR_ASSIGN(update.properties[key], iceberg::WriteJson(PropertyJson(property)));
  return update;
}

}  // namespace weir
