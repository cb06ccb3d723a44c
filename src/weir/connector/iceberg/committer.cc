#include "weir/connector/iceberg/committer.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <thread>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/iceberg/stored_record.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using iceberg::Table;

std::vector<IcebergStaged*> SealedOf(const Commit& commit) {
  std::vector<IcebergStaged*> all;
  for (const std::unique_ptr<Staged>& staged : commit.staged) {
    if (auto* sealed = dynamic_cast<IcebergStaged*>(staged.get())) all.push_back(sealed);
  }
  return all;
}

std::vector<iceberg::NewFile> TakeFiles(const std::vector<IcebergStaged*>& staged) {
  std::vector<iceberg::NewFile> files;
  for (IcebergStaged* sealed : staged) {
    std::ranges::move(std::exchange(sealed->files, {}), std::back_inserter(files));
  }
  return files;
}

bool Overtakes(const Standing& now, const Standing& basis) {
  return now.record && (!basis.record || now.record->sequence > basis.record->sequence);
}

}  // namespace

Result<StoredProgress> IcebergCommitter::Recover() {
  const std::string& where = target_.description();
  WEIR_ASSIGN(const std::optional<Table> table, target_.Load());
  StoredProgress progress;
  if (!table) return progress;
  WEIR_ASSIGN(Standing own, FindStanding(*table, pipeline_, where));
  flink_ = ReadFlinkHistory(table->metadata, pipeline_, own);
  WEIR_TRY(CheckOwnership(own, flink_));
  // Also in doubt, so that a reset can commit on top of it.
  basis_ = std::move(own);
  if (!basis_.doubt.empty()) {
    return Fail(
        ErrorKind::kInvalid, "positions-unreconciled",
        fmt::format("cannot tell where pipeline '{}' stands in {}: {}", Printable(pipeline_), where,
                    basis_.doubt),
        "look at what the table holds, and say where to go on with `weir reset --to START`");
  }
  if (basis_.record) progress.own = basis_.record->positions;
  if (flink_.has_pipeline()) progress.hand_over = {.last_commit = flink_.last_commit};

  for (const std::string& other : StoredPipelines(table->metadata)) {
    if (other == pipeline_) continue;
    Result<Standing> standing = FindStanding(*table, other, where);
    // Only a new pipeline needs the others, so a record that it cannot read stops no old one.
    if (!standing && !progress.own) return std::unexpected(std::move(standing).error());
    if (standing && standing->record) progress.others[other] = standing->record->positions;
  }
  return progress;
}

Status IcebergCommitter::Publish(Commit& commit, iceberg::ManifestMerging merging) {
  if (!pending_ || pending_->id != commit.id) {
    const std::vector<IcebergStaged*> staged = SealedOf(commit);
    pending_.emplace(commit.id, KeyChanges::Take(staged));
    pending_->snapshot = std::make_unique<iceberg::PendingSnapshot>(
        TakeFiles(staged), iceberg::SnapshotOptions{.merging = merging});
  }
  WEIR_TRY(AttemptUntilSettled(commit));
  if (keys_ && !pending_->changes.latest.empty()) {
    keys_->NoteLanded(pending_->changes, pending_->snapshot->snapshot_id());
  }
  pending_.reset();
  return {};
}

Status IcebergCommitter::IndexKeys(TableKeys::Options options) {
  if (keys_) return {};
  keys_.emplace(std::move(options));
  Status read =
      target_.LoadExisting().and_then([&](const Table& table) { return keys_->Follow(table); });
  if (read) {
    if (keys_->rows() > 0) {
      Log(LogLevel::kInfo, fmt::format("indexed the keys of {} of {}",
                                       Counted(keys_->rows(), "row"), target_.description()));
    }
    return {};
  }
  // The first commit reads the rest, and knows how to wait for it.
  const bool may_pass =
      read.error().kind == ErrorKind::kUnavailable || read.error().code == kFileMissing;
  return may_pass ? Status() : read;
}

Status IcebergCommitter::AttemptUntilSettled(Commit& commit) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  Backoff backoff(10ms, 500ms);
  while (true) {
    WEIR_ASSIGN(const bool landed, Attempt(commit));
    if (landed) return {};
    if (std::chrono::steady_clock::now() > deadline) return target_.Busy();
    std::this_thread::sleep_for(backoff.NextPause());
  }
}

/// Returns false after a conflict. That is no proof that the request did not land: a proxy may have
/// sent it twice.
Result<bool> IcebergCommitter::Attempt(Commit& commit) {
  iceberg::PendingSnapshot& pending = *pending_->snapshot;
  WEIR_ASSIGN(const Table table, target_.LoadExisting());
  pending.Reconcile(table.metadata);
  WEIR_ASSIGN(const bool landed, HasLanded(commit, table.metadata));
  if (landed) return true;
  WEIR_ASSIGN(const std::optional<std::int64_t> as_of, Rebase(commit, table));
  WEIR_TRY(target_.CheckStillFits(table.metadata));

  Result<iceberg::Snapshot> snapshot =
      pending.Stage(table, [&](const Table& base) { return Revise(base); });
  if (!snapshot) return AfterFailedStaging(table.metadata, std::move(snapshot).error());
  PositionRecord record = RecordOf(commit, snapshot->sequence);
  WEIR_ASSIGN(const iceberg::TableUpdate update,
              StoreRecord(table.metadata, *snapshot, pending.leaves_table_empty(), record, as_of,
                          target_.description()));
  pending.Sending();
  Result<bool> committed = target_.Commit(table, update);
  if (committed == true) basis_ = {.record = std::move(record)};
  if (committed || committed.error().kind == ErrorKind::kUnavailable) return committed;
  return AfterRefusal(commit, table.metadata, std::move(committed).error());
}

Result<iceberg::Revision> IcebergCommitter::Revise(const Table& base) {
  const KeyChanges& changes = pending_->changes;
  iceberg::Revision revision;
  if (changes.latest.empty()) return revision;
  if (keys_) {
    WEIR_ASSIGN(revision.added, keys_->WriteDeletes(base, changes));
    return revision;
  }
  // An equality delete spares the rows of its own commit.
  DeadRows dead;
  dead.Add(changes.superseded, changes.files);
  WEIR_ASSIGN(revision.added, dead.Write(base.metadata));
  return revision;
}

/// Another engine may have replaced the base and expired it, with its files, while they were read.
Result<bool> IcebergCommitter::AfterFailedStaging(const iceberg::TableMetadata& base,
                                                  Error failure) {
  if (failure.code == kFileMissing) {
    WEIR_ASSIGN(const Table table, target_.LoadExisting());
    if (table.metadata.current_snapshot_id != base.current_snapshot_id) return false;
  }
  return std::unexpected(std::move(failure));
}

/// A local commit may fail after its link, and some catalogs call a stale sequence number a bad
/// request rather than a conflict.
Result<bool> IcebergCommitter::AfterRefusal(const Commit& commit,
                                            const iceberg::TableMetadata& base, Error refusal) {
  WEIR_ASSIGN(const Table table, target_.LoadExisting());
  WEIR_ASSIGN(const bool landed, HasLanded(commit, table.metadata));
  if (landed) return true;
  if (table.metadata.last_sequence != base.last_sequence) return false;
  pending_->snapshot->Refused();
  return std::unexpected(std::move(refusal));
}

Result<bool> IcebergCommitter::HasLanded(const Commit& commit,
                                         const iceberg::TableMetadata& table) {
  WEIR_ASSIGN(const std::optional<std::int64_t> sequence,
              FindCommit(table, pipeline_, commit.id, target_.description()));
  if (sequence) basis_ = {.record = RecordOf(commit, *sequence)};
  return sequence.has_value();
}

Status IcebergCommitter::CheckOwnership(const Standing& standing, const FlinkHistory& flink) const {
  const std::string& where = target_.description();
  if (standing.record && !flink.is_owner) WEIR_TRY(CheckOwner(*standing.record, where));
  return accepts_hand_over_ ? Status() : CheckNotFlinks(flink, pipeline_, where);
}

Result<std::optional<std::int64_t>> IcebergCommitter::Rebase(Commit& commit, const Table& table) {
  WEIR_ASSIGN(const Standing now, FindStanding(table, pipeline_, target_.description()));
  const FlinkHistory flink = ReadFlinkHistory(table.metadata, pipeline_, now);
  WEIR_TRY(CheckOwnership(now, flink));
  if (commit.hands_over && now.record && Overtakes(now, basis_) && now.doubt.empty() &&
      !flink.has_pipeline() && !flink_.has_pipeline()) {
    commit.positions = now.record->positions;
    basis_ = now;
  }
  WEIR_TRY(CheckBasis(now));
  if (!flink.last_commit) return std::nullopt;
  if (commit.hands_over) return now.positions_as_of();
  if (flink_.last_commit &&
      flink_.last_commit->committed_millis == flink.last_commit->committed_millis) {
    return std::nullopt;
  }
  return Fail(ErrorKind::kFenced, "fenced",
              fmt::format("pipeline '{}' in {} is still being written: {}", Printable(pipeline_),
                          target_.description(), Describe(*flink.last_commit)),
              "stop the Flink job first");
}

Status IcebergCommitter::CheckBasis(const Standing& now) const {
  if (now == basis_) return {};
  const std::string& where = target_.description();
  const bool overtaken = Overtakes(now, basis_);
  return Fail(
      ErrorKind::kFenced, "fenced",
      fmt::format(
          "the positions of pipeline '{}' in {} have changed: {}", Printable(pipeline_), where,
          overtaken ? "another writer has committed" : "the table was rolled back or replaced"),
      overtaken ? "run one weir for each pipeline"
                : "run weir again, which goes on from what the table now holds");
}

PositionRecord IcebergCommitter::RecordOf(const Commit& commit, std::int64_t sequence) const {
  return {.pipeline = pipeline_,
          .commit = commit.id,
          .sequence = sequence,
          .owner = std::string(commit.hands_over ? kFlinkOwner : kNativeOwner),
          .positions = commit.positions};
}

}  // namespace weir
