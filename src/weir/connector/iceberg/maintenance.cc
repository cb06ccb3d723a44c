#include "weir/connector/iceberg/maintenance.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <thread>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/connector/iceberg/compaction_commit.h"
#include "weir/connector/iceberg/expirer.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/iceberg/sink.h"
#include "weir/connector/iceberg/target_rules.h"
#include "weir/iceberg/manifest_merging.h"
#include "weir/iceberg/upkeep/expired_files.h"
#include "weir/iceberg/upkeep/orphans.h"
#include "weir/iceberg/upkeep/stop.h"
#include "weir/iceberg/upkeep_properties.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using iceberg::ManifestMerging;
using iceberg::Table;
using Outcome = CompactionCommit::Outcome;

CompactionTally Foresee(const iceberg::CompactionPlan& plan) {
  CompactionTally tally{.delete_files_removed = plan.idle_deletes};
  for (const iceberg::CompactionJob& job : plan.jobs) {
    for (const iceberg::CompactionTask& task : job) {
      const bool is_data = task.inputs.front().content == iceberg::FileContent::kData;
      (is_data ? tally.data_files_removed : tally.delete_files_removed) += std::ssize(task.inputs);
      ++(is_data ? tally.data_files_added : tally.delete_files_added);
    }
  }
  return tally;
}

bool AppliesDeletes(const iceberg::CompactionJob& job) {
  return std::ranges::any_of(job, [](const auto& task) { return !task.deletes.empty(); });
}

/// How many of the current snapshot's manifests could be merged into fewer.
Result<std::int64_t> CountMergeable(const Table& table) {
  if (table.metadata.current() == nullptr) return 0;
  WEIR_ASSIGN(const auto options, iceberg::ReadManifestOptions(table.metadata.properties));
  WEIR_ASSIGN(const auto all, iceberg::ReadManifestList(*table.store, *table.metadata.current()));
  const auto due = iceberg::ManifestsToMerge(table.metadata, all, ManifestMerging::kAll, options);
  // A compaction leaves up to three of a kind: for its new files, its carried deletes, and the
  // rest.
  const Properties& summary = table.metadata.current()->summary;
  const int tolerated =
      summary.contains("operation") && summary.at("operation") == "replace" ? 3 : 1;
  std::map<std::pair<std::int64_t, std::int64_t>, int> small;
  for (const iceberg::ManifestFile& manifest : due) {
    if (manifest.bytes > options.target_bytes / 2) continue;
    if (++small[{manifest.content, manifest.spec_id}] > tolerated) return std::ssize(due);
  }
  return 0;
}

class Maintainer {
 public:
  Maintainer(IcebergTarget& target, const IcebergSinkSpec& spec, const MaintenanceOptions& options,
             Maintenance& done)
      : target_(target), spec_(spec), options_(options), done_(done) {}

  Status Run() {
    Begin("loading the table");
    WEIR_TRY(Load());
    iceberg::WarnOfUpkeepProperties(table_.metadata.properties, spec_.table_properties);
    if (options_.orphan_age && !policy_.removes_files) {
      return Fail(ErrorKind::kInvalid, "gc-disabled",
                  target_.description() + " forbids removing its files, by 'gc.enabled'",
                  "leave out --remove-orphans; other tables may use those files");
    }
    if (policy_.compacts) WEIR_TRY(Persist([&] { return Compact(); }));
    WEIR_TRY(Persist([&] { return MergeManifests(); }));
    WEIR_TRY(Expire());
    if (options_.orphan_age) WEIR_TRY(Persist([&] { return RemoveOrphans(); }));
    return {};
  }

 private:
  void Begin(const std::string& step) const {
    if (options_.on_step) options_.on_step(fmt::format("{}: {}", target_.description(), step));
  }

  Status Load() {
    WEIR_TRY(iceberg::CheckNotStopped(options_.stop));
    WEIR_ASSIGN(Table table, target_.LoadExisting());
    table_ = iceberg::Stoppable(std::move(table), options_.stop);
    WEIR_TRY(CheckFormatVersion(table_.metadata, target_.description()));
    WEIR_ASSIGN(policy_, iceberg::ReadUpkeepPolicy(spec_.upkeep, table_.metadata,
                                                   options_.memory_limit, spec_.table_properties));
    return {};
  }

  /// Repeats `step` until it returns true: through conflicts, a few outages, and files that another
  /// writer's expiry takes away while they are read.
  Status Persist(const std::function<Result<bool>()>& step) {
    constexpr int kMostOutages = 3;
    constexpr int kMostMisses = 10;
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    Backoff backoff(5ms, 500ms);
    for (int outages = 0, misses = 0, conflicts = 0;;) {
      WEIR_TRY(iceberg::CheckNotStopped(options_.stop));
      Result<bool> is_done = step();
      if (is_done == true) return {};
      if (is_done) {
        if (++conflicts > 2 && std::chrono::steady_clock::now() > deadline) return target_.Busy();
      } else if (const Error& error = is_done.error();
                 !(error.code == kFileMissing && ++misses < kMostMisses) &&
                 !(error.kind == ErrorKind::kUnavailable && error.code != "table-busy" &&
                   ++outages < kMostOutages)) {
        return std::unexpected(error);
      }
      std::this_thread::sleep_for(backoff.NextPause());
    }
  }

  /// Returns whether it has landed, and was not dropped.
  Result<bool> Land(CompactionCommit& commit) {
    Outcome outcome = Outcome::kConflict;
    WEIR_TRY(Persist([&]() -> Result<bool> {
      WEIR_ASSIGN(outcome, commit.Attempt(target_));
      return outcome != Outcome::kConflict;
    }));
    return outcome == Outcome::kLanded;
  }

  Result<bool> Compact() {
    constexpr int kMostPlans = 3;
    Begin("planning the compaction");
    WEIR_TRY(Load());
    WEIR_ASSIGN(const auto plan, compactor_.Plan(table_, policy_, iceberg::Effort::kThorough));
    bool is_whole = true;
    if (options_.dry_run) {
      done_.compaction = Foresee(plan);
      done_.may_add_fewer = std::ranges::any_of(plan.jobs, AppliesDeletes);
    } else {
      for (const iceberg::CompactionJob& job : plan.jobs) {
        Begin(fmt::format("compacting, part {} of {}", &job - plan.jobs.data() + 1,
                          plan.jobs.size()));
        WEIR_ASSIGN(iceberg::Rewrite rewrite, compactor_.Run(table_, job, policy_, options_.stop));
        is_whole = is_whole && rewrite.is_whole;
        const bool is_last = &job == &plan.jobs.back();
        CompactionCommit commit(compactor_, std::move(rewrite),
                                is_last ? ManifestMerging::kAll : ManifestMerging::kWhenMany);
        WEIR_ASSIGN(const bool landed, Land(commit));
        if (landed) done_.compaction += commit.tally();
        is_whole = is_whole && landed;
      }
    }
    if (!is_whole && ++plans_ < kMostPlans) return false;
    for (const std::string& obstacle : compactor_.obstacles()) {
      done_.skipped.push_back("compaction skips files: " + obstacle);
    }
    if (!is_whole) done_.skipped.emplace_back("another writer kept replacing the files to compact");
    return true;
  }

  Result<bool> MergeManifests() {
    // A compaction merges those that it found, and writes one of its own.
    if (done_.compaction != CompactionTally()) return true;
    Begin("merging manifests");
    WEIR_TRY(Load());
    WEIR_ASSIGN(const std::int64_t mergeable, CountMergeable(table_));
    if (mergeable > 0 && !options_.dry_run) {
      CompactionCommit commit(compactor_, std::nullopt, ManifestMerging::kAll);
      WEIR_TRY(Land(commit));
    }
    done_.merged_manifests = mergeable;
    return true;
  }

  Status Expire() {
    iceberg::Expiry sent;
    std::int64_t held = 0;
    for (bool has_more = true; has_more;) {
      Begin(fmt::format("expiring snapshots, {} so far", WithCommas(done_.expired_snapshots)));
      WEIR_TRY(Persist([&]() -> Result<bool> {
        WEIR_TRY(Load());
        if (NoteExpired(sent)) return true;
        sent = iceberg::PlanExpiry(table_.metadata, policy_.retention, NowMillis(),
                                   NewestFlinkSnapshots(table_.metadata));
        held = sent.held_for_sinks;
        has_more = !options_.dry_run && sent.snapshots.size() > IcebergExpirer::kBatch;
        if (options_.dry_run) return ForeseeExpiry(sent);
        if (sent.empty()) return true;
        WEIR_TRY(expirer_.Commit(target_, table_, sent));
        // Whatever the answer, the next version tells.
        return false;
      }));
      WEIR_TRY(Persist([&] { return Sweep(); }));
    }
    if (held > 0) {
      done_.skipped.push_back(
          fmt::format("expiry keeps {} more, back to the last commit of another engine's sink",
                      Counted(held, "snapshot")));
    }
    return {};
  }

  /// Counts what the table has lost of `sent`, and returns whether that is a whole batch.
  bool NoteExpired(iceberg::Expiry& sent) {
    const iceberg::TableMetadata& table = table_.metadata;
    const std::size_t batch = std::min(sent.snapshots.size(), IcebergExpirer::kBatch);
    const std::size_t gone = std::erase_if(sent.snapshots, [&](const auto& snapshot) {
      return !table.snapshots.contains(snapshot.id);
    });
    done_.expired_snapshots += static_cast<std::int64_t>(gone);
    const std::size_t refs = std::erase_if(sent.refs, [&](const std::string& name) {
      if (!table.refs.contains(name)) done_.expired_refs.push_back(name);
      return !table.refs.contains(name);
    });
    const bool is_whole = gone + refs > 0 && gone >= batch && sent.refs.empty();
    if (is_whole) sent = {};
    return is_whole;
  }

  Result<bool> ForeseeExpiry(const iceberg::Expiry& expiry) {
    WEIR_ASSIGN(const auto files, iceberg::FindExpiredFiles(table_, expiry.snapshots, policy_));
    done_.expired_snapshots = std::ssize(expiry.snapshots);
    done_.expired_refs = expiry.refs;
    done_.expired_files = std::ssize(files);
    return true;
  }

  Result<bool> Sweep() {
    Begin("removing the files of expired snapshots");
    WEIR_TRY(Load());
    WEIR_ASSIGN(const std::int64_t files, expirer_.Sweep(table_, policy_, options_.stop));
    done_.expired_files += files;
    return true;
  }

  Result<bool> RemoveOrphans() {
    Begin("looking for orphans");
    const std::int64_t before = NowMillis() - options_.orphan_age->count();
    const std::string location = table_.metadata.location;
    // Listing comes first, so that whatever has been committed since is known to be in use.
    WEIR_ASSIGN(const auto listed, table_.store->List(location, ListDepth::kRecursive));
    WEIR_TRY(Load());
    if (table_.metadata.location != location) return false;
    WEIR_ASSIGN(const auto found, iceberg::FindOrphans(table_, listed, policy_, before));
    if (!options_.dry_run) Begin("removing " + Counted(std::ssize(found.old), "orphan"));
    for (const iceberg::Orphan& orphan : found.old) {
      WEIR_TRY(iceberg::CheckNotStopped(options_.stop));
      if (!options_.dry_run) WEIR_TRY(table_.store->Remove(orphan.uri));
      done_.orphans.push_back(orphan.uri);
      done_.orphan_bytes += orphan.bytes;
    }
    done_.young_orphans = found.too_young;
    for (const std::string& reason : found.passed_over) {
      done_.skipped.push_back("orphan removal skips a folder: " + reason);
    }
    return true;
  }

  IcebergTarget& target_;
  const IcebergSinkSpec& spec_;
  const MaintenanceOptions& options_;
  Maintenance& done_;
  /// As of the last Load().
  Table table_;
  iceberg::UpkeepPolicy policy_;
  iceberg::Compactor compactor_;
  IcebergExpirer expirer_;
  int plans_ = 0;
};

}  // namespace

Status MaintainIcebergTable(const SinkSpec& sink, const IcebergSinkSpec& spec,
                            const MaintenanceOptions& options, Maintenance& done) {
  WEIR_ASSIGN(auto catalog, MakeIcebergCatalog(spec));
  return MaintainIcebergTable(sink, spec, std::move(catalog), options, done);
}

Status MaintainIcebergTable(const SinkSpec& sink, const IcebergSinkSpec& spec,
                            std::unique_ptr<iceberg::Catalog> catalog,
                            const MaintenanceOptions& options, Maintenance& done) {
  WEIR_ASSIGN(IcebergTarget target, IcebergTarget::Make(sink, spec, std::move(catalog)));
  done.target = target.description();
  return Maintainer(target, spec, options, done).Run();
}

}  // namespace weir
