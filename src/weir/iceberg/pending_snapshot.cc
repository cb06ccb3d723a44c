#include "weir/iceberg/pending_snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/base/random.h"
#include "weir/iceberg/manifest_rewriter.h"
#include "weir/iceberg/manifest_series.h"
#include "weir/iceberg/owned_files.h"
#include "weir/iceberg/properties.h"
#include "weir/iceberg/snapshot_summary.h"

namespace weir::iceberg {
namespace {

/// New files that are stored, with their manifests.
struct Additions {
  std::vector<ManifestFile> manifests;
  std::vector<std::string> uris;
  FileTally tally;
};

struct Attempt {
  Snapshot snapshot;
  /// The new files and manifests that it names, but for the files that every attempt does.
  std::vector<std::string> uris;
  bool has_manifests = false;
  /// Requests that were not refused.
  int requests = 0;
};

Result<Additions> StoreAdditions(const ManifestTarget& target, std::span<NewFile> files) {
  WEIR_TRY(target.files.Adopt(files));
  Additions additions;
  WEIR_ASSIGN(additions.manifests, WriteAdditions(target, files));
  for (const NewFile& file : files) {
    additions.uris.push_back(file.data.uri);
    additions.tally.Add(file.data);
  }
  return additions;
}

/// A table gives out each sequence number once.
bool LostItsSequence(const Snapshot& attempt, const TableMetadata& table) {
  return std::ranges::any_of(table.snapshots, [&](const auto& entry) {
    return entry.second.sequence == attempt.sequence &&
           entry.second.manifest_list != attempt.manifest_list;
  });
}

}  // namespace

struct PendingSnapshot::State {
  SnapshotOptions options;
  std::int64_t snapshot_id = static_cast<std::int64_t>(RandomBits() >> 1U);
  OwnedFiles owned;
  /// The files of every attempt, until they are in `constant`.
  std::vector<NewFile> files;
  std::optional<Additions> constant;
  ManifestRewriter rewriter;
  std::vector<Attempt> attempts;
  /// The last of them is what the last call staged.
  bool is_staged = false;

  Result<Attempt> NewAttempt(const ManifestTarget& target, Revision revision);
};

Result<Attempt> PendingSnapshot::State::NewAttempt(const ManifestTarget& target,
                                                   Revision revision) {
  const TableMetadata& table = target.table;
  const Snapshot* parent = table.current();
  std::vector<ManifestFile> inherited;
  if (parent != nullptr) {
    WEIR_ASSIGN(inherited, ReadManifestList(owned.store(), *parent));
  }
  WEIR_ASSIGN(const ManifestRewriter::Carried carried,
              rewriter.Carry(target, std::move(inherited), revision.removed, options.merging));
  WEIR_ASSIGN(Additions added, StoreAdditions(target, revision.added));
  added.tally.Add(constant->tally);

  Attempt attempt{.uris = std::move(added.uris)};
  Snapshot& snapshot = attempt.snapshot;
  snapshot.id = snapshot_id;
  snapshot.parent_id = table.current_snapshot_id;
  snapshot.sequence = table.last_sequence + 1;
  // Named as by Iceberg's own libraries, since SeaweedFS's table buckets take no other name.
  snapshot.manifest_list =
      fmt::format("{}/snap-{}-1-{}.avro", target.folder, snapshot_id, NewUuid());
  snapshot.summary = Summarize(added.tally, carried.removed, parent, options.rewrites);

  std::vector<ManifestFile> manifests = std::move(added.manifests);
  manifests.insert(manifests.end(), constant->manifests.begin(), constant->manifests.end());
  manifests.insert(manifests.end(), carried.written.begin(), carried.written.end());
  for (ManifestFile& manifest : manifests) {
    AssignSequence(manifest, snapshot.sequence);
    attempt.uris.push_back(manifest.uri);
  }
  manifests.insert(manifests.end(), carried.untouched.begin(), carried.untouched.end());
  WEIR_ASSIGN(const std::string bytes, EncodeManifestList(snapshot, manifests));
  WEIR_TRY(owned.Write(snapshot.manifest_list, bytes));
  attempt.uris.push_back(snapshot.manifest_list);
  attempt.has_manifests = !manifests.empty();
  return attempt;
}

PendingSnapshot::PendingSnapshot(std::vector<NewFile> files, SnapshotOptions options)
    : state_(std::make_unique<State>()) {
  state_->options = options;
  state_->files = std::move(files);
}

PendingSnapshot::~PendingSnapshot() {
  std::set<std::string> kept;
  for (const Attempt& attempt : state_->attempts) {
    if (attempt.requests > 0) kept.insert(attempt.uris.begin(), attempt.uris.end());
  }
  if (!kept.empty()) kept.insert(state_->constant->uris.begin(), state_->constant->uris.end());
  state_->owned.RemoveAllBut(kept);
}

Status PendingSnapshot::Upload(const Table& table) {
  state_->owned.Use(table.store);
  return state_->owned.Adopt(state_->files);
}

Result<Snapshot> PendingSnapshot::Stage(const Table& base, const Revise& revise) {
  State& state = *state_;
  const TableMetadata& table = base.metadata;
  state.owned.Use(base.store);
  if (table.snapshots.contains(state.snapshot_id)) {
    return Fail(ErrorKind::kExternal, std::string(kTableChanged),
                fmt::format("the snapshot {} has landed already", state.snapshot_id), "run again");
  }
  state.is_staged = state.is_staged &&
                    state.attempts.back().snapshot.parent_id == table.current_snapshot_id &&
                    state.attempts.back().snapshot.sequence > table.last_sequence;
  if (!state.is_staged) {
    WEIR_ASSIGN(const WriteOptions writing, ReadWriteOptions(table.properties, table.location));
    WEIR_ASSIGN(const ManifestOptions options, ReadManifestOptions(table.properties));
    const ManifestTarget target{table, state.snapshot_id, writing.metadata_folder, options,
                                state.owned};
    if (!state.constant) {
      WEIR_ASSIGN(state.constant, StoreAdditions(target, state.files));
      state.files.clear();
    }
    WEIR_ASSIGN(Revision revision, revise ? revise(base) : Result<Revision>());
    WEIR_ASSIGN(Attempt attempt, state.NewAttempt(target, std::move(revision)));
    state.attempts.push_back(std::move(attempt));
    state.is_staged = true;
  }
  Snapshot& snapshot = state.attempts.back().snapshot;
  snapshot.timestamp_millis = std::max(NowMillis(), table.last_updated_millis);
  return snapshot;
}

bool PendingSnapshot::leaves_table_empty() const { return !state_->attempts.back().has_manifests; }

void PendingSnapshot::Sending() { ++state_->attempts.back().requests; }

void PendingSnapshot::Refused() {
  if (state_->is_staged) --state_->attempts.back().requests;
}

void PendingSnapshot::Reconcile(const TableMetadata& table) {
  const auto is_lost = [&](const Attempt& attempt) {
    return LostItsSequence(attempt.snapshot, table);
  };
  state_->is_staged = state_->is_staged && !is_lost(state_->attempts.back());
  std::erase_if(state_->attempts, is_lost);
}

std::int64_t PendingSnapshot::snapshot_id() const { return state_->snapshot_id; }

}  // namespace weir::iceberg
