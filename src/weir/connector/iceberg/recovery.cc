#include "weir/connector/iceberg/recovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "weir/connector/iceberg/stored_record.h"
#include "weir/iceberg/manifest.h"

namespace weir {
namespace {

using iceberg::ManifestFile;
using iceberg::Snapshot;
using History = std::vector<const Snapshot*>;

/// What a table's properties hold of one pipeline.
struct Stored {
  std::string pipeline;
  std::string_view where;
  std::optional<PropertyRecord> property;
  std::vector<Anchor> anchors;
};

/// A Standing without its finished files.
struct Trace {
  std::optional<SummaryRecord> summary;
  std::string doubt;
};

/// A snapshot at which the pipeline's positions are known.
struct Landmark {
  std::int64_t snapshot_id = 0;
  std::int64_t sequence = 0;
  bool table_was_empty = false;
};

Result<Stored> ReadStored(const iceberg::TableMetadata& table, const std::string& pipeline,
                          std::string_view where) {
  Stored stored{.pipeline = pipeline, .where = where};
  WEIR_ASSIGN(stored.property, ReadPropertyRecord(table, pipeline, where));
  WEIR_ASSIGN(stored.anchors, ReadAnchors(table, pipeline, where));
  return stored;
}

/// The record of a commit, with its finished files put back.
Standing Complete(const SummaryRecord& summary, const FinishedFiles& history) {
  Standing standing{.record = summary.record, .as_of = summary.as_of};
  if (summary.finished_count == 0) return standing;
  FilePositions finished = FinishedAt(history, summary.record.sequence);
  if (Digest(finished) != summary.finished_digest) {
    standing.doubt = fmt::format(
        "the table property no longer lists the files that were finished at sequence number {}",
        summary.record.sequence);
  }
  standing.record->positions.files.merge(finished);
  return standing;
}

/// A first snapshot has only files that it added itself.
bool ShowsPredecessor(const Snapshot& snapshot, const std::vector<ManifestFile>& manifests) {
  return std::ranges::any_of(manifests, [&](const ManifestFile& manifest) {
    return manifest.added_snapshot_id != snapshot.id || manifest.existing_files > 0 ||
           manifest.deleted_files > 0;
  });
}

/// A merge of manifests forgets who wrote them, but each file keeps its sequence number.
Result<bool> ShowsFilesOf(const iceberg::Table& table, const Landmark& landmark,
                          const std::vector<ManifestFile>& manifests) {
  if (std::ranges::contains(manifests, landmark.snapshot_id, &ManifestFile::added_snapshot_id)) {
    return true;
  }
  for (const ManifestFile& manifest : manifests) {
    if (manifest.min_sequence > landmark.sequence || manifest.sequence < landmark.sequence)
      continue;
    WEIR_ASSIGN(const auto files, iceberg::ReadLiveFiles(*table.store, table.metadata, manifest));
    if (std::ranges::contains(files, landmark.sequence, &iceberg::LiveFile::sequence)) return true;
  }
  return false;
}

/// Why `oldest`, the last of the retained ancestors, may not descend from the landmark; empty if
/// only expiry seems to part them.
Result<std::string> DoubtDescent(const iceberg::Table& table, const Snapshot& oldest,
                                 const Landmark& landmark) {
  const bool is_sibling = oldest.sequence == landmark.sequence + 1 && oldest.parent_id &&
                          oldest.parent_id != landmark.snapshot_id;
  if (oldest.sequence <= landmark.sequence || is_sibling) {
    return "the table was rolled back, and the snapshot with the positions of that time has "
           "expired";
  }
  const bool is_retained = table.metadata.FindSnapshot(landmark.snapshot_id) != nullptr;
  if (oldest.parent_id && !is_retained) return "";

  // A tag may have kept the landmark from expiring, or expiry may have cleared the parent's id.
  WEIR_ASSIGN(const auto manifests, iceberg::ReadManifestList(*table.store, oldest));
  bool descends = landmark.table_was_empty || ShowsPredecessor(oldest, manifests);
  if (is_retained) {
    WEIR_ASSIGN(descends, ShowsFilesOf(table, landmark, manifests));
  }
  if (descends) return "";
  return "the table was replaced or rolled back, and nothing shows which of the pipeline's rows it "
         "still holds";
}

/// Where another engine has expired all that came before `oldest`.
Result<Trace> TraceAcrossGap(const iceberg::Table& table, const Snapshot& oldest,
                             const PropertyRecord& property, const std::vector<Anchor>& anchors) {
  Trace trace{.summary = property.latest};
  Landmark landmark{.snapshot_id = property.snapshot_id,
                    .sequence = property.latest.record.sequence,
                    .table_was_empty = property.table_was_empty};
  // They ascend, so the nearest wins.
  for (const Anchor& anchor : anchors) {
    if (anchor.idle_after != property.latest.record.commit) continue;
    if (anchor.sequence >= oldest.sequence) break;
    trace = {.summary = anchor.summary, .doubt = anchor.doubt};
    landmark.snapshot_id = anchor.snapshot_id;
    landmark.sequence = anchor.sequence;
  }
  WEIR_ASSIGN(std::string doubt, DoubtDescent(table, oldest, landmark));
  if (!doubt.empty()) trace.doubt = std::move(doubt);
  // A doubt needs a record, by which a reset knows that nobody else has committed.
  if (!trace.summary && !trace.doubt.empty()) trace.summary = property.latest;
  return trace;
}

/// `history` is a snapshot and its retained ancestors, newest first.
Result<Trace> TraceThrough(const iceberg::Table& table, std::span<const Snapshot* const> history,
                           const Stored& stored) {
  for (const Snapshot* snapshot : history) {
    WEIR_ASSIGN(auto summary, ReadSummaryRecord(*snapshot, stored.pipeline, stored.where));
    if (summary) return Trace{.summary = std::move(summary)};
    const auto anchor = std::ranges::find(stored.anchors, snapshot->id, &Anchor::snapshot_id);
    if (anchor != stored.anchors.end()) return Trace{anchor->summary, anchor->doubt};
  }
  // What has expired is older still than the oldest ancestor, so none of it was this pipeline's.
  if (!stored.property || history.empty() ||
      history.back()->sequence < stored.property->first_sequence) {
    return Trace();
  }
  return TraceAcrossGap(table, *history.back(), *stored.property, stored.anchors);
}

/// The anchors of one pipeline once `expired` are gone, in the order of their sequence numbers.
Result<std::vector<Anchor>> MoveAnchors(const iceberg::Table& table,
                                        const std::set<std::int64_t>& expired,
                                        const Stored& stored) {
  const iceberg::TableMetadata& metadata = table.metadata;
  const std::string key = PositionsKey(stored.pipeline);
  const History ancestry = metadata.Ancestry();
  const History since_last_commit(ancestry.begin(),
                                  std::ranges::find_if(ancestry, [&](const Snapshot* snapshot) {
                                    return snapshot->summary.contains(key);
                                  }));
  std::vector<Anchor> anchors = stored.anchors;
  std::erase_if(anchors, [&](const Anchor& anchor) {
    return expired.contains(anchor.snapshot_id) || !metadata.snapshots.contains(anchor.snapshot_id);
  });
  for (const auto& [id, snapshot] : metadata.snapshots) {
    const bool loses_parent = snapshot.parent_id && expired.contains(*snapshot.parent_id);
    if (!loses_parent || expired.contains(id) || snapshot.summary.contains(key)) continue;
    WEIR_ASSIGN(Trace trace, TraceThrough(table, metadata.AncestryOf(id), stored));
    Anchor& anchor = anchors.emplace_back(id, snapshot.sequence, std::move(trace.summary),
                                          std::move(trace.doubt));
    if (stored.property && std::ranges::contains(since_last_commit, &snapshot)) {
      anchor.idle_after = stored.property->latest.record.commit;
    }
  }
  std::ranges::stable_sort(anchors, {}, &Anchor::sequence);
  return anchors;
}

}  // namespace

Result<Standing> FindStanding(const iceberg::Table& table, const std::string& pipeline,
                              std::string_view where) {
  WEIR_ASSIGN(const Stored stored, ReadStored(table.metadata, pipeline, where));
  WEIR_ASSIGN(Trace trace, TraceThrough(table, table.metadata.Ancestry(), stored));
  if (!trace.summary) return Standing();
  Standing standing = stored.property ? Complete(*trace.summary, stored.property->finished)
                                      : Complete(*trace.summary, {});
  if (!trace.doubt.empty()) standing.doubt = std::move(trace.doubt);
  return standing;
}

Result<iceberg::Properties> AnchorPipelines(const iceberg::Table& table,
                                            const std::set<std::int64_t>& expired,
                                            std::string_view where) {
  iceberg::Properties properties;
  for (const std::string& pipeline : StoredPipelines(table.metadata)) {
    WEIR_ASSIGN(const Stored stored, ReadStored(table.metadata, pipeline, where));
    WEIR_ASSIGN(const std::vector<Anchor> anchors, MoveAnchors(table, expired, stored));
    // An anchor that another engine's expiry has passed still counts, until there is a newer one.
    if (anchors.empty()) continue;
    WEIR_ASSIGN(properties[AnchorsKey(pipeline)], EncodeAnchors(anchors));
  }
  return properties;
}

Result<std::optional<std::int64_t>> FindCommit(const iceberg::TableMetadata& table,
                                               const std::string& pipeline,
                                               const std::string& commit, std::string_view where) {
  WEIR_ASSIGN(const auto property, ReadPropertyRecord(table, pipeline, where));
  if (property && property->latest.record.commit == commit) return property->latest.record.sequence;
  const std::string key = PositionsKey(pipeline);
  for (const auto& [id, snapshot] : table.snapshots) {
    // Searching the text spares parsing the record of every snapshot.
    if (!snapshot.summary.contains(key) || !snapshot.summary.at(key).contains(commit)) continue;
    WEIR_ASSIGN(const auto summary, ReadSummaryRecord(snapshot, pipeline, where));
    if (summary && summary->record.commit == commit) return snapshot.sequence;
  }
  return std::nullopt;
}

}  // namespace weir
