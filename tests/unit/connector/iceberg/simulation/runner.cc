#include "connector/iceberg/simulation/runner.h"

#include <arrow/builder.h>
#include <arrow/record_batch.h>

#include <array>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/random.h"
#include "weir/base/repeatable.h"
#include "weir/base/units.h"
#include "weir/columnar/arrow_type.h"
#include "weir/connector/iceberg/sink.h"

namespace weir::simulation {

Runner::Runner(Pipeline pipeline, Oracle& oracle, Connect connect)
    : pipeline_(std::move(pipeline)),
      oracle_(oracle),
      connect_(std::move(connect)),
      process_{.name = pipeline_.id} {}

Status Runner::Advance(int events, Tending occasion) {
  if (!writer_) WEIR_TRY(Start());
  process_.phase = Phase::kCommit;
  if (!commit_) WEIR_TRY(Seal(events));
  WEIR_TRY(sink_->Publish(*commit_));
  commit_.reset();
  ++known_commits_;
  if (!process_.is_dead) acknowledged_ = offset_;
  process_.phase = Phase::kUpkeep;
  // After a quiet spell, compaction is due for even two files.
  if (occasion == Tending::kAtEnd) Repeatable::Current()->PassTime(std::chrono::hours(1));
  sink_->Tend(occasion);
  // A run tends far more often than it commits, and so takes up what a fault has put off.
  sink_->Tend(occasion);
  return {};
}

void Runner::Stop() {
  commit_.reset();
  writer_.reset();
  sink_.reset();
  process_.is_dead = false;
}

Status Runner::Start() {
  Stop();
  process_.phase = Phase::kStart;
  known_commits_ = oracle_.Commits(pipeline_.id);
  const auto& spec = std::get<IcebergSinkSpec>(pipeline_.sink.connector);
  WEIR_ASSIGN(sink_, MakeIcebergSink(pipeline_, spec, connect_(process_)));
  WEIR_ASSIGN(const StoredProgress stored, sink_->Recover());
  offset_ = stored.own ? stored.own->topics.at(0).partitions.at(0).next_offset : 0;
  if (offset_ < acknowledged_) return Violation("it resumes before a commit that had landed");
  WEIR_ASSIGN(schema_, sink_->Prepare());
  WEIR_ASSIGN(writer_, sink_->NewWriter(16 * kMiB));
  return {};
}

/// Each batch has two events, so a key may change again within a batch, or in the next.
Status Runner::Seal(int events) {
  for (int left = events; left > 0; left -= 2) {
    std::array<arrow::Int64Builder, 3> builders;
    std::vector<ChangeKind> changes;
    while (std::ssize(changes) < std::min(left, 2)) {
      const auto [row, deletes] = oracle_.EventAt(pipeline_.id, offset_++);
      WEIR_TRY(FromArrow(builders[0].Append(row.id) & builders[1].Append(row.region) &
                             builders[2].Append(row.serial),
                         "build a row"));
      changes.push_back(deletes ? ChangeKind::kDelete : ChangeKind::kUpdateAfter);
    }
    arrow::ArrayVector columns;
    for (arrow::Int64Builder& builder : builders) columns.push_back(builder.Finish().ValueOrDie());
    const auto batch = arrow::RecordBatch::Make(ToArrow(schema_), std::ssize(changes), columns);
    if (pipeline_.sink.primary_key.empty()) changes.clear();
    WEIR_TRY(writer_->Write(*batch, changes));
  }
  Commit& commit = commit_.emplace(NewUuid());
  commit.positions.topics = {{"cluster", pipeline_.id, "id", {{0, {offset_}}}}};
  WEIR_ASSIGN(std::unique_ptr<Staged> staged, writer_->Seal());
  if (staged) commit.staged.push_back(std::move(staged));
  return {};
}

}  // namespace weir::simulation
