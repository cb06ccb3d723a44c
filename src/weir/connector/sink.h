#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/screen.h"
#include "weir/model/change.h"
#include "weir/model/positions.h"
#include "weir/model/type.h"

namespace weir {

/// Sealed rows, in a form that only their sink knows. Destroying them removes their files, unless
/// a commit that names them has landed or may have.
class Staged {
 public:
  virtual ~Staged() = default;
};

/// Stages one worker's rows, which stay invisible until the sink commits. It uses no network, so
/// that every outage is met in Publish(). Destroying it discards what is not sealed.
class Writer {
 public:
  virtual ~Writer() = default;
  /// The batch has the Arrow form of the schema that Prepare() returned. A changelog has a change
  /// for each row, and anything else none.
  [[nodiscard]] virtual Status Write(const arrow::RecordBatch& batch,
                                     std::span<const ChangeKind> changes) = 0;
  /// Hands over what was written since the last seal; null if that is nothing.
  [[nodiscard]] virtual Result<std::unique_ptr<Staged>> Seal() = 0;
  /// What it has staged takes so much memory that the next commit should not wait for its time.
  [[nodiscard]] virtual bool wants_commit() const { return false; }
};

struct Commit {
  /// A UUID, by which a retry knows whether the first attempt landed.
  std::string id;
  std::vector<std::unique_ptr<Staged>> staged;
  Positions positions;
  /// The run has read its bounded source to the end.
  bool completes_input = false;
  /// The commit gives the pipeline to Flink, and so fences every run. Only an Iceberg table can.
  bool hands_over = false;
};

/// A checkpoint that a Flink job has committed to a table. It holds no offsets.
struct FlinkCommit {
  std::string job_id;
  std::int64_t checkpoint = 0;
  std::int64_t committed_millis = 0;
};

/// The state of a pipeline that has been given to Flink.
struct HandOver {
  /// Flink's newest since then. With one, the stored positions no longer say what has landed.
  std::optional<FlinkCommit> last_commit;
};

struct StoredProgress {
  /// Absent if this pipeline has never committed here.
  std::optional<Positions> own;
  /// Those of the other pipelines that write here, by pipeline id.
  std::map<std::string, Positions> others;
  /// Set only after AcceptHandOver().
  std::optional<HandOver> hand_over;
};

/// What `weir plan` says of a target.
struct TargetOutlook {
  bool exists = false;
  /// What a run would do to it, a sentence each.
  std::vector<std::string> changes;
  /// Of an Iceberg table, as the run would leave it: `day(created_at)`.
  std::vector<std::string> partitions;
  /// Whether the run would do an Iceberg table's upkeep.
  bool has_upkeep = false;
};

/// The files of a table's current snapshot, and its history.
struct TableSurvey {
  std::int64_t snapshots = 0;
  std::int64_t manifests = 0;
  std::int64_t partitions = 0;
  std::int64_t data_files = 0;
  std::int64_t delete_files = 0;
  /// Those in the data files, deleted or not.
  std::int64_t rows = 0;
  std::int64_t deletes = 0;
  std::int64_t bytes = 0;
};

/// What `weir status` says of a target, besides its positions. What is absent, it does not keep.
struct TargetSurvey {
  /// Of this pipeline's last commit.
  std::optional<std::int64_t> committed_millis;
  std::optional<TableSurvey> table;
};

enum class Tending : std::uint8_t {
  kBetweenCommits,
  /// The input has ended, so there is time to finish what is due.
  kAtEnd,
};

/// The committed rows of a target.
class Scan {
 public:
  virtual ~Scan() = default;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// In the Arrow form of schema(); null after the last.
  [[nodiscard]] virtual Result<std::shared_ptr<arrow::RecordBatch>> Next() = 0;
};

/// Publishes rows and their source positions atomically. Committer thread only. Making one
/// contacts nothing. A call that meets an outage fails with kUnavailable within ten seconds.
class Sink {
 public:
  virtual ~Sink() = default;

  /// For people: "Iceberg table commerce.order_items in ./warehouse".
  [[nodiscard]] virtual std::string Describe() const = 0;
  /// For people: what is promised of delivery, and how.
  [[nodiscard]] virtual std::string Guarantee() const = 0;
  /// The target is replaced by the one commit of a bounded run, and stores no positions.
  [[nodiscard]] virtual bool replaces_whole() const { return false; }
  /// Readers depend on the order of its rows, so no two workers may share a split.
  [[nodiscard]] virtual bool keeps_order() const { return false; }
  /// It holds the target's keys in memory, and so needs a share of the run's limit.
  [[nodiscard]] virtual bool indexes_keys() const { return false; }
  /// Before Prepare(): that share. The run stops rather than outgrow it.
  virtual void LimitKeyIndex(std::int64_t /*bytes*/) {}

  /// Changes nothing. Fails as Prepare() would if the target does not fit.
  [[nodiscard]] virtual Result<TargetOutlook> Inspect() = 0;

  /// Creates the target, or checks that it fits. Returns the pipeline's output fields, in their
  /// order, with the types in which the target stores them.
  [[nodiscard]] virtual Result<Schema> Prepare() = 0;

  /// Lets Recover() and Publish() go on where Flink owns the pipeline, which else fences them.
  virtual void AcceptHandOver() {}

  /// Reads where each split resumes, which the next commit builds on. Creates nothing.
  [[nodiscard]] virtual Result<StoredProgress> Recover() = 0;

  /// After Prepare(); empty if the target takes every row. Any thread may call the screen, and a
  /// writer gets only the rows that have passed it.
  [[nodiscard]] virtual RowScreen screen() const { return {}; }

  /// After Prepare(). The writer holds about `buffer_bytes` at most.
  [[nodiscard]] virtual Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) = 0;

  /// Fails with kFenced unless the stored record is still the one last recovered or committed.
  /// After kUnavailable the commit may have landed: pass it again, and it lands once in all.
  [[nodiscard]] virtual Status Publish(Commit& commit) = 0;

  /// After Prepare(), about twice a second, and never while a commit is unsettled: the target's
  /// upkeep. It is brief between commits, and its failure is only a warning.
  virtual void Tend(Tending /*occasion*/) {}

  [[nodiscard]] virtual Result<std::unique_ptr<Scan>> OpenScan() = 0;
  /// Changes nothing.
  [[nodiscard]] virtual Result<TargetSurvey> Survey() { return TargetSurvey(); }
};

}  // namespace weir
