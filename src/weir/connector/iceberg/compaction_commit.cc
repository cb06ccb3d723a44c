#include "weir/connector/iceberg/compaction_commit.h"

#include <utility>
#include <vector>

#include "weir/storage/local.h"

namespace weir {
namespace {

using iceberg::Table;
using enum CompactionCommit::Outcome;

CompactionTally TallyOf(const std::optional<iceberg::Rewrite>& rewrite) {
  CompactionTally tally;
  if (!rewrite) return tally;
  tally.data_files_removed = std::ssize(rewrite->moved);
  for (const iceberg::NewFile& file : rewrite->files) {
    const bool is_data = file.data.content == iceberg::FileContent::kData;
    ++(is_data ? tally.data_files_added : tally.delete_files_added);
  }
  return tally;
}

}  // namespace

CompactionTally& CompactionTally::operator+=(const CompactionTally& other) {
  data_files_removed += other.data_files_removed;
  data_files_added += other.data_files_added;
  delete_files_removed += other.delete_files_removed;
  delete_files_added += other.delete_files_added;
  return *this;
}

CompactionCommit::CompactionCommit(iceberg::Compactor& compactor,
                                   std::optional<iceberg::Rewrite> rewrite,
                                   iceberg::ManifestMerging merging)
    : compactor_(compactor),
      rewrite_(std::move(rewrite)),
      fixed_(TallyOf(rewrite_)),
      snapshot_(rewrite_ ? std::move(rewrite_->files) : std::vector<iceberg::NewFile>(),
                {.rewrites = true, .merging = merging}) {}

Result<CompactionCommit::Outcome> CompactionCommit::Attempt(IcebergTarget& target) {
  WEIR_ASSIGN(const Table base, target.LoadExisting());
  snapshot_.Reconcile(base.metadata);
  if (base.metadata.snapshots.contains(snapshot_.snapshot_id())) return kLanded;
  Result<Outcome> outcome = AttemptOn(target, base);
  if (outcome || outcome.error().code != kFileMissing) return outcome;
  // Another engine may have replaced the base and expired it, with its files, while they were read.
  WEIR_ASSIGN(const Table now, target.LoadExisting());
  if (now.metadata.current_snapshot_id != base.metadata.current_snapshot_id) return kConflict;
  return outcome;
}

CompactionTally CompactionCommit::tally() const { return CompactionTally(fixed_) += revised_; }

Result<CompactionCommit::Outcome> CompactionCommit::AttemptOn(IcebergTarget& target,
                                                              const Table& base) {
  if (rewrite_) {
    WEIR_ASSIGN(const bool fits, compactor_.Fits(*rewrite_, base));
    if (!fits) return kDropped;
  }
  iceberg::TableUpdate update;
  WEIR_ASSIGN(update.snapshot,
              snapshot_.Stage(base, [&](const Table& table) { return Revise(table); }));
  snapshot_.Sending();
  Result<bool> committed = target.Commit(base, update);
  if (committed) return *committed ? kLanded : kConflict;
  if (committed.error().kind != ErrorKind::kUnavailable) {
    // A local commit may fail after its link, and some catalogs call a conflict a bad request.
    WEIR_ASSIGN(const Table now, target.LoadExisting());
    if (now.metadata.snapshots.contains(snapshot_.snapshot_id())) return kLanded;
    if (now.metadata.last_sequence != base.metadata.last_sequence) return kConflict;
    snapshot_.Refused();
  }
  return std::unexpected(std::move(committed).error());
}

Result<iceberg::Revision> CompactionCommit::Revise(const Table& base) {
  if (!rewrite_) return iceberg::Revision();
  WEIR_ASSIGN(iceberg::Revision revision, compactor_.Revise(*rewrite_, base));
  revised_ = {.delete_files_removed = std::ssize(revision.removed) - fixed_.data_files_removed,
              .delete_files_added = std::ssize(revision.added)};
  return revision;
}

}  // namespace weir
