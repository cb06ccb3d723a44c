#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/iceberg/finished_files.h"
#include "weir/iceberg/catalog.h"
#include "weir/model/position_record.h"

// How a position record is stored in an Iceberg table: see docs/position-record.md.

namespace weir {

/// The key of a pipeline's record, in a snapshot's summary and in the table's properties.
std::string PositionsKey(std::string_view pipeline);

/// What a snapshot's summary holds.
struct SummaryRecord {
  /// Without the finished files.
  PositionRecord record;
  std::int64_t finished_count = 0;
  std::string finished_digest;
  /// As in Standing.
  std::optional<std::int64_t> as_of;
};

/// What the table property holds: the latest commit, on whichever branch of history it is now.
struct PropertyRecord {
  SummaryRecord latest;
  std::int64_t snapshot_id = 0;
  /// That snapshot had no manifest.
  bool table_was_empty = false;
  /// No commit of the pipeline has a lower sequence number.
  std::int64_t first_sequence = 0;
  FinishedFiles finished;
};

/// Where a pipeline stood at a snapshot whose ancestors weir has expired.
struct Anchor {
  std::int64_t snapshot_id = 0;
  std::int64_t sequence = 0;
  /// Absent if the snapshot holds nothing of the pipeline.
  std::optional<SummaryRecord> summary;
  /// As in Standing.
  std::string doubt;
  /// The commit that was in the table property, if the head stood where this snapshot does.
  std::string idle_after;
};

/// The key of a pipeline's anchors in the table's properties.
std::string AnchorsKey(std::string_view pipeline);
Result<std::vector<Anchor>> ReadAnchors(const iceberg::TableMetadata& table,
                                        const std::string& pipeline, std::string_view where);
Result<std::string> EncodeAnchors(const std::vector<Anchor>& anchors);

/// These two yield nothing if the pipeline has no record there. `where` names the table.
Result<std::optional<SummaryRecord>> ReadSummaryRecord(const iceberg::Snapshot& snapshot,
                                                       const std::string& pipeline,
                                                       std::string_view where);
Result<std::optional<PropertyRecord>> ReadPropertyRecord(const iceberg::TableMetadata& table,
                                                         const std::string& pipeline,
                                                         std::string_view where);

/// The pipelines that have a record anywhere in the table.
std::set<std::string> StoredPipelines(const iceberg::TableMetadata& table);

/// The update of `table` that adds `snapshot`, and with it stores `record`. `as_of` is as in
/// Standing.
Result<iceberg::TableUpdate> StoreRecord(const iceberg::TableMetadata& table,
                                         iceberg::Snapshot snapshot, bool table_is_empty,
                                         PositionRecord record, std::optional<std::int64_t> as_of,
                                         std::string_view where);

}  // namespace weir
