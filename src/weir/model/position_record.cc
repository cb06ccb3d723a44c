#include "weir/model/position_record.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/base/text.h"

namespace weir {
namespace {

using Json = nlohmann::json;

Json TopicJson(const TopicPosition& topic) {
  Json partitions = Json::array();
  for (const auto& [partition, position] : topic.partitions) {
    Json entry = {{"partition", partition}, {"next_offset", position.next_offset}};
    if (position.leader_epoch) entry["leader_epoch"] = *position.leader_epoch;
    partitions.push_back(std::move(entry));
  }
  return {{"kind", "kafka"},
          {"cluster_id", topic.cluster_id},
          {"topic", topic.topic},
          {"topic_id", topic.topic_id},
          {"partitions", std::move(partitions)}};
}

TopicPosition ReadTopic(const Json& json) {
  TopicPosition topic{.cluster_id = json.at("cluster_id").get<std::string>(),
                      .topic = json.at("topic").get<std::string>(),
                      .topic_id = json.at("topic_id").get<std::string>()};
  for (const Json& entry : json.at("partitions").get_ref<const Json::array_t&>()) {
    PartitionPosition& position =
        topic.partitions[entry.at("partition").get<Exact<std::int32_t>>()];
    position.next_offset = entry.at("next_offset").get<Exact<std::int64_t>>();
    if (entry.contains("leader_epoch")) {
      position.leader_epoch = entry.at("leader_epoch").get<Exact<std::int32_t>>();
    }
  }
  return topic;
}

Json FlussJson(const FlussPosition& table) {
  Json partitions = Json::array();
  for (const auto& [id, partition] : table.partitions) {
    Json buckets = Json::array();
    for (const auto& [bucket, next_offset] : partition.next_offsets) {
      buckets.push_back({{"bucket", bucket}, {"next_offset", next_offset}});
    }
    partitions.push_back({{"partition_id", id},
                          {"name", partition.name},
                          {"behind", partition.behind},
                          {"buckets", std::move(buckets)}});
  }
  return {{"kind", "fluss"},
          {"database", table.database},
          {"table", table.table},
          {"table_id", table.table_id},
          {"created_millis", table.created_millis},
          {"partitions", std::move(partitions)}};
}

FlussPosition ReadFluss(const Json& json) {
  FlussPosition table{.database = json.at("database").get<std::string>(),
                      .table = json.at("table").get<std::string>(),
                      .table_id = json.at("table_id").get<Exact<std::int64_t>>(),
                      .created_millis = json.at("created_millis").get<Exact<std::int64_t>>()};
  for (const Json& entry : json.at("partitions").get_ref<const Json::array_t&>()) {
    auto& partition = table.partitions[entry.at("partition_id").get<Exact<std::int64_t>>()];
    partition.name = entry.at("name").get<std::string>();
    partition.behind = entry.at("behind").get<bool>();
    for (const Json& bucket : entry.at("buckets").get_ref<const Json::array_t&>()) {
      partition.next_offsets[bucket.at("bucket").get<Exact<std::int32_t>>()] =
          bucket.at("next_offset").get<Exact<std::int64_t>>();
    }
  }
  return table;
}

NumberRanges ReadRanges(const Json& json) {
  const auto ranges = json.get<std::vector<std::pair<Exact<std::int64_t>, Exact<std::int64_t>>>>();
  return {ranges.begin(), ranges.end()};
}

std::unexpected<Error> FromLaterRelease(std::string_view where, std::string_view what) {
  return Fail(ErrorKind::kInvalid, "positions-version",
              fmt::format("the position record in {} has {}, which this release does not know",
                          where, Printable(what)),
              "run the release of weir that wrote it, or a later one");
}

Result<PositionRecord> ReadMembers(const Json& json, std::string_view where) {
  if (json.at("version") != kPositionRecordVersion) {
    return FromLaterRelease(where, "version " + json.at("version").dump());
  }
  PositionRecord record{.pipeline = json.at("pipeline").get<std::string>(),
                        .commit = json.at("commit").get<std::string>(),
                        .sequence = json.at("sequence").get<Exact<std::int64_t>>(),
                        .owner = json.at("owner").get<std::string>()};
  for (const Json& source : json.at("sources").get_ref<const Json::array_t&>()) {
    const Json& kind = source.at("kind");
    if (kind == "kafka") {
      record.positions.topics.push_back(ReadTopic(source));
    } else if (kind == "fluss") {
      record.positions.fluss_tables.push_back(ReadFluss(source));
    } else if (kind == "file") {
      record.positions.files[source.at("path").get<std::string>()] = ReadFilePosition(source);
    } else if (kind == "dead_letters") {
      record.positions.letters[source.at("run").get<std::string>()] =
          ReadRanges(source.at("ranges"));
    } else {
      return FromLaterRelease(where, "a source of kind " + kind.dump());
    }
  }
  return record;
}

}  // namespace

Json ToJson(const std::string& path, const FilePosition& position) {
  return {{"kind", "file"},          {"path", path},          {"records", position.records},
          {"bytes", position.bytes}, {"hash", position.hash}, {"finished", position.finished}};
}

Json ToJson(const PositionRecord& record) {
  Json sources = Json::array();
  for (const TopicPosition& topic : record.positions.topics) sources.push_back(TopicJson(topic));
  for (const auto& table : record.positions.fluss_tables) sources.push_back(FlussJson(table));
  for (const auto& [path, file] : record.positions.files) sources.push_back(ToJson(path, file));
  for (const auto& [run, ranges] : record.positions.letters) {
    sources.push_back({{"kind", "dead_letters"}, {"run", run}, {"ranges", ranges}});
  }
  return {{"version", kPositionRecordVersion},
          {"pipeline", record.pipeline},
          {"commit", record.commit},
          {"sequence", record.sequence},
          {"owner", record.owner},
          {"sources", std::move(sources)}};
}

FilePosition ReadFilePosition(const Json& json) {
  return {.records = json.at("records").get<Exact<std::int64_t>>(),
          .bytes = json.at("bytes").get<Exact<std::int64_t>>(),
          .hash = json.at("hash").get<std::string>(),
          .finished = json.at("finished").get<bool>()};
}

Result<PositionRecord> ReadPositionRecord(const Json& json, std::string_view where) {
  try {
    return ReadMembers(json, where);
  } catch (const Json::exception& error) {
    return Fail(ErrorKind::kInvalid, "positions-damaged",
                fmt::format("the position record in {} is damaged: {}", where, error.what()),
                "restore it from the target's history; weir does not guess where to go on");
  }
}

Status CheckOwner(const PositionRecord& record, std::string_view where) {
  if (record.owner == kNativeOwner) return {};
  return Fail(ErrorKind::kFenced, "positions-owned",
              fmt::format("pipeline '{}' in {} is owned by '{}'", Printable(record.pipeline), where,
                          Printable(record.owner)),
              "stop that engine, and take the pipeline back with the release that handed it over");
}

}  // namespace weir
