#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/model/positions.h"

namespace weir {

/// A stored format, described in docs/position-record.md. Every later release must read it.
inline constexpr int kPositionRecordVersion = 1;
inline constexpr std::string_view kNativeOwner = "native";
inline constexpr std::string_view kFlinkOwner = "flink";

/// What a sink stores of one pipeline, in the same commit as its rows.
struct PositionRecord {
  std::string pipeline;
  /// The UUID of the commit that stored it.
  std::string commit;
  /// That commit's place in the target's history.
  std::int64_t sequence = 0;
  /// The engine that may write next.
  std::string owner{kNativeOwner};
  Positions positions;

  bool operator==(const PositionRecord&) const = default;
};

/// A sink may add members of its own, which ReadPositionRecord passes over.
nlohmann::json ToJson(const PositionRecord& record);
nlohmann::json ToJson(const std::string& path, const FilePosition& position);

/// Refuses a version or a kind of source that this release does not know. `where` names the place
/// in which the record was found.
Result<PositionRecord> ReadPositionRecord(const nlohmann::json& json, std::string_view where);
/// Throws nlohmann::json::exception if a member is missing or has the wrong type.
FilePosition ReadFilePosition(const nlohmann::json& json);

/// Fails with kFenced if another engine has taken the pipeline over.
Status CheckOwner(const PositionRecord& record, std::string_view where);

}  // namespace weir
