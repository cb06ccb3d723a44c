#include "weir/iceberg/upkeep/compaction_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "weir/iceberg/upkeep/tiers.h"

namespace weir::iceberg {
namespace {

constexpr std::int64_t kColdMillis = 15L * 60 * 1000;
constexpr std::int64_t kColdCommits = 100;
/// A data file is rewritten once this share of its rows may be deleted.
constexpr double kWarmDeletedShare = 0.3;
constexpr double kColdDeletedShare = 0.1;
/// A job's files wait on the local disk, and are lost if it is dropped.
constexpr std::int64_t kJobBytes = 512 * kMiB;
constexpr std::size_t kJobTasks = 1000;

/// Files up to this sequence number are cold. Counting commits serves where few are retained.
std::int64_t ColdSequence(const TableMetadata& table, std::int64_t now_millis) {
  std::int64_t sequence = table.last_sequence - kColdCommits;
  for (const auto& [id, snapshot] : table.snapshots) {
    if (now_millis - snapshot.timestamp_millis >= kColdMillis) {
      sequence = std::max(sequence, snapshot.sequence);
    }
  }
  return sequence;
}

std::set<std::int64_t> SequencesOf(std::initializer_list<const FileList*> lists) {
  std::set<std::int64_t> sequences;
  for (const FileList* list : lists) {
    for (const LiveFile* file : *list) sequences.insert(file->sequence);
  }
  return sequences;
}

/// The data files that some equality deletes hold for.
struct Scope {
  std::int64_t rows = 0;
  std::set<std::int64_t> sequences;
};

class Planner {
 public:
  Planner(const TableMetadata& table, const TableFiles& files, const UpkeepPolicy& policy,
          Effort effort, std::int64_t now_millis,
          const std::function<bool(const LiveFile&)>& is_rewritable)
      : schema_(table.schema),
        files_(files),
        policy_(policy),
        is_rewritable_(is_rewritable),
        is_thorough_(effort == Effort::kThorough),
        head_(table.current()->sequence),
        cold_(ColdSequence(table, now_millis)) {
    for (const auto& [partition, members] : files.partitions()) {
      for (const LiveFile* file : members.data) {
        for (Scope* scope : {&scopes_[partition], &whole_table_}) {
          scope->rows += file->records;
          scope->sequences.insert(file->sequence);
        }
      }
    }
    for (const LiveFile* file : files.RepeatedData()) {
      scopes_[file->partition].sequences.insert(file->sequence);
      whole_table_.sequences.insert(file->sequence);
    }
    for (const LiveFile* file : files.global_deletes()) global_deletes_->push_back(*file);
  }

  CompactionPlan Plan() {
    for (const auto& [partition, members] : files_.partitions()) PlanData(members);
    std::ranges::stable_sort(tasks_, std::ranges::greater(),
                             [](const CompactionTask& task) { return task.inputs.size(); });
    const FileList idle = files_.IdleDeletes(leaving_, head_);
    idle_.insert(idle.begin(), idle.end());
    // These come last, since a merge takes away files that the tasks above depend on.
    for (const auto& [partition, members] : files_.partitions()) {
      PlanPositionDeletes(members);
      PlanEqualityDeletes(partition, members);
    }
    CompactionPlan plan{.jobs = CutIntoJobs(), .idle_deletes = std::ssize(idle)};
    const std::set<std::int64_t> commits = SequencesOf({&idle});
    if (plan.jobs.empty() && !idle.empty() &&
        (EagernessFor(commits) != Eagerness::kWarm || commits.size() >= kRipeCommits)) {
      plan.jobs.emplace_back();
    }
    return plan;
  }

 private:
  [[nodiscard]] Eagerness EagernessFor(const std::set<std::int64_t>& commits) const {
    if (is_thorough_) return Eagerness::kAll;
    return commits.empty() || *commits.rbegin() <= cold_ ? Eagerness::kCold : Eagerness::kWarm;
  }

  Scope& ScopeOf(const Partition& partition) {
    return files_.IsGlobal(partition) ? whole_table_ : scopes_[partition];
  }

  /// Whether its deletes alone are a reason to rewrite it. Which rows an equality delete meets is
  /// unknown, so each file is taken to lose the same share.
  bool HasManyDeletes(const LiveFile& data, const FileList& deletes, bool is_ripe) {
    const auto share_of = [](std::int64_t part, std::int64_t whole) {
      return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
    };
    if (deletes.empty()) return false;
    double share = share_of(files_.DeletedRows(data), data.records);
    for (const LiveFile* file : deletes) {
      if (file->content != FileContent::kEqualityDeletes) continue;
      share += share_of(file->records, ScopeOf(file->partition).rows);
    }
    const std::set<std::int64_t> commits = SequencesOf({&deletes});
    switch (EagernessFor(commits)) {
      case Eagerness::kWarm:
        return (is_ripe || commits.size() >= kRipeCommits) && share >= kWarmDeletedShare;
      case Eagerness::kCold: return share >= kColdDeletedShare || data.bytes <= kTinyBytes;
      default: return true;
    }
  }

  void PlanData(const PartitionFiles& members) {
    const std::set<std::int64_t> commits =
        SequencesOf({&members.data, &members.position_deletes, &members.equality_deletes});
    const std::int64_t target = policy_.write.target_file_bytes;
    std::vector<Candidate> small;
    std::map<const LiveFile*, Candidate, ByUri> worn;
    for (const LiveFile* file : members.data) {
      const FileList deletes = files_.DeletesOf(*file);
      const auto can_read = [&](const LiveFile* each) { return is_rewritable_(*each); };
      if (!can_read(file) || !std::ranges::all_of(deletes, can_read)) continue;
      const std::int64_t rows =
          std::max<std::int64_t>(file->records - files_.DeletedRows(*file), 0);
      const double share =
          static_cast<double>(rows) / static_cast<double>(std::max<std::int64_t>(file->records, 1));
      const Candidate candidate{
          .file = file,
          .rows = rows,
          .bytes = static_cast<std::int64_t>(share * static_cast<double>(file->bytes))};
      if (candidate.bytes <= target / 2) small.push_back(candidate);
      if (HasManyDeletes(*file, deletes, commits.size() >= kRipeCommits)) worn[file] = candidate;
    }
    std::vector<Candidate> picked = PickTier(std::move(small), EagernessFor(commits));
    std::erase_if(picked, [&](const Candidate& each) { return worn.contains(each.file); });
    for (const auto& [file, candidate] : worn) picked.push_back(candidate);
    for (const auto& group : Pack(std::move(picked), &Candidate::bytes, target)) {
      if (group.size() > 1 || worn.contains(group.front().file)) AddDataTask(group);
    }
  }

  void AddDataTask(const std::vector<Candidate>& group) {
    CompactionTask& task = tasks_.emplace_back();
    task.global_deletes = global_deletes_;
    std::set<const LiveFile*> seen;
    for (const Candidate& candidate : group) {
      task.inputs.push_back(*candidate.file);
      leaving_.insert(candidate.file->uri);
      for (const LiveFile* deletes : files_.DeletesOf(*candidate.file)) {
        const bool is_global = deletes->content == FileContent::kEqualityDeletes &&
                               files_.IsGlobal(deletes->partition);
        if (!is_global && seen.insert(deletes).second) task.deletes.push_back(*deletes);
      }
    }
  }

  void PlanPositionDeletes(const PartitionFiles& members) {
    std::vector<Candidate> candidates;
    for (const LiveFile* file : members.position_deletes) {
      Candidate candidate{.file = file, .bytes = file->bytes};
      bool can_merge = true;
      for (const auto& [data, rows] : files_.TargetsOf(*file)) {
        candidate.rows += rows;
        // A merge raises its sequence number, perhaps past another entry of a repeated file.
        can_merge =
            can_merge && data->partition == file->partition && !files_.IsRepeated(data->uri);
      }
      if (can_merge) candidates.push_back(candidate);
    }
    MergeDeletes(std::move(candidates), EagernessFor(SequencesOf({&members.position_deletes})));
  }

  /// Equality deletes with no data file's sequence number between them hold for the same rows.
  void PlanEqualityDeletes(const Partition& partition, const PartitionFiles& members) {
    const std::set<std::int64_t> commits = SequencesOf({&members.equality_deletes});
    const Eagerness eagerness = EagernessFor(commits);
    if (eagerness == Eagerness::kWarm && commits.size() < kRipeCommits) return;
    const std::set<std::int64_t>& data = ScopeOf(partition).sequences;
    const auto is_column = [&](int id) { return std::ranges::contains(schema_, id, &Field::id); };
    std::map<std::pair<std::int64_t, std::vector<int>>, std::vector<Candidate>> alike;
    for (const LiveFile* file : members.equality_deletes) {
      if (!std::ranges::all_of(file->equality_ids, is_column)) continue;
      const auto next = data.lower_bound(file->sequence);
      alike[{next == data.end() ? -1 : *next, file->equality_ids}].push_back(
          {.file = file, .rows = file->records, .bytes = file->bytes});
    }
    for (auto& [key, candidates] : alike) {
      MergeDeletes(std::move(candidates), std::max(eagerness, Eagerness::kCold));
    }
  }

  void MergeDeletes(std::vector<Candidate> candidates, Eagerness eagerness) {
    std::erase_if(candidates, [&](const Candidate& each) {
      return idle_.contains(each.file) || each.rows > policy_.most_deletes / 2 ||
             !is_rewritable_(*each.file);
    });
    for (const auto& group :
         Pack(PickTier(std::move(candidates), eagerness), &Candidate::rows, policy_.most_deletes)) {
      if (group.size() == 1) continue;
      CompactionTask& task = tasks_.emplace_back();
      for (const Candidate& candidate : group) {
        task.inputs.push_back(*candidate.file);
        if (candidate.file->content != FileContent::kPositionDeletes) continue;
        for (const auto& [data, rows] : files_.TargetsOf(*candidate.file)) {
          task.targets[data->uri] = data->sequence;
        }
      }
    }
  }

  std::vector<CompactionJob> CutIntoJobs() {
    std::vector<CompactionJob> jobs;
    std::int64_t bytes = 0;
    for (CompactionTask& task : tasks_) {
      if (jobs.empty() || bytes >= kJobBytes || jobs.back().size() >= kJobTasks) {
        jobs.emplace_back();
        bytes = 0;
      }
      for (const LiveFile& input : task.inputs) bytes += input.bytes;
      jobs.back().push_back(std::move(task));
    }
    return jobs;
  }

  const Schema& schema_;
  const TableFiles& files_;
  const UpkeepPolicy& policy_;
  const std::function<bool(const LiveFile&)>& is_rewritable_;
  bool is_thorough_;
  std::int64_t head_;
  std::int64_t cold_;
  std::map<Partition, Scope> scopes_;
  Scope whole_table_;
  std::shared_ptr<std::vector<LiveFile>> global_deletes_ =
      std::make_shared<std::vector<LiveFile>>();
  std::vector<CompactionTask> tasks_;
  /// The data files of those tasks, and the deletes that apply to no others.
  std::set<std::string> leaving_;
  std::set<const LiveFile*> idle_;
};

}  // namespace

CompactionPlan PlanCompaction(const TableMetadata& table, const TableFiles& files,
                              const UpkeepPolicy& policy, Effort effort, std::int64_t now_millis,
                              const std::function<bool(const LiveFile&)>& is_rewritable) {
  if (table.current() == nullptr) return {};
  return Planner(table, files, policy, effort, now_millis, is_rewritable).Plan();
}

}  // namespace weir::iceberg
