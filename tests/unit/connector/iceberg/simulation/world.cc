#include "connector/iceberg/simulation/world.h"

#include <fmt/format.h>

#include <deque>
#include <filesystem>
#include <utility>

#include "connector/iceberg/simulation/faulty_catalog.h"
#include "connector/iceberg/simulation/memory_lake.h"
#include "connector/iceberg/simulation/runner.h"
#include "support/temp_folder.h"
#include "weir/base/repeatable.h"
#include "weir/connector/iceberg/maintenance.h"
#include "weir/iceberg/hadoop_catalog.h"
#include "weir/model/partition_term.h"

namespace weir::simulation {
namespace {

namespace fs = std::filesystem;

constexpr int kTurns = 45;

/// Any 12 seeds in a row have each kind of table, with partitions and without, in both catalogs.
Pipeline PipelineOf(std::uint64_t seed, std::string id) {
  IcebergSinkSpec spec{.catalog = CatalogKind::kHadoop, .database = "db", .table = "t"};
  spec.deletes = seed % 3 == 2 ? DeleteMode::kEquality : DeleteMode::kPosition;
  if (seed % 2 == 1) spec.partitions = {{ParsePartitionTerm("region").value()}};
  spec.table_properties = {{"commit.manifest.min-count-to-merge", std::to_string(2 + (seed % 5))},
                           {"write.metadata.previous-versions-max", "2"}};
  // Or else a file's size, which compaction goes by, would depend on the folder's random name.
  spec.table_properties["write.parquet.compression-codec"] = "uncompressed";
  spec.upkeep.min_snapshots = 1 + (seed % 7 / 2);
  spec.upkeep.max_snapshot_age = std::chrono::milliseconds(1);
  Pipeline pipeline{.id = std::move(id)};
  pipeline.sink.connector = spec;
  for (const char* name : {"id", "region", "serial"}) {
    pipeline.sink.fields.push_back({name, Type::Of(TypeKind::kInt64), true});
  }
  if (seed % 3 != 0) pipeline.sink.primary_key = {"id"};
  return pipeline;
}

class World {
 public:
  explicit World(std::uint64_t seed)
      : repeatable_(seed),
        random_(seed),
        sink_(PipelineOf(seed, "").sink),
        catalog_(seed % 4 < 2 ? MakeMemoryCatalog()
                              : iceberg::MakeHadoopCatalog(folder_.path(), {}).value()),
        oracle_(random_(), !sink_.primary_key.empty()),
        network_(random_()) {
    for (const char* id : kPipelines) {
      runners_.emplace_back(PipelineOf(seed, id), oracle_,
                            [this](Process& process) { return Connect(process); });
    }
    network_.run_rival = [this](const Process& interrupted) {
      // Enough, at times, to replace and expire all that the other has read.
      for (int turns = 1 + Below(3); turns > 0; --turns) TakeTurn(&interrupted);
    };
    network_.on_crash = [this] { SaveLocalFiles(); };
  }

  Outcome Run() {
    for (int turn = 0; turn < kTurns && verdict_; ++turn) {
      TakeTurn(nullptr);
      Audit(/*reads_rows=*/turn % 3 == 0);
    }
    network_.Calm();
    for (Runner& runner : runners_) {
      // It may have to be fenced by its own late commit, and to start again.
      const std::int64_t before = runner.acknowledged();
      for (int turn = 0; turn < 4 && runner.acknowledged() == before; ++turn) Advance(runner, 1);
      if (runner.acknowledged() == before) Judge(Violation("it does not go on after the faults"));
      runner.Stop();
    }
    Judge(MaintainOnce());
    Audit(/*reads_rows=*/true);
    return {verdict_, network_.trace(), network_.hits()};
  }

 private:
  int Below(int end) { return static_cast<int>(random_() % end); }

  std::unique_ptr<iceberg::Catalog> Connect(Process& process) {
    return MakeFaultyCatalog(*catalog_, network_, process,
                             [this](const auto& update) { oracle_.NoteLanding(update); });
  }

  void TakeTurn(const Process* interrupted) {
    const int lot = Below(interrupted == nullptr ? 20 : 8);
    Runner* runner = &runners_[lot % 4 == 1 ? 1 : 0];
    if (&runner->process() == interrupted) runner = &runners_[lot % 4 == 1 ? 0 : 1];
    if (lot != 0 || interrupted == &maintainer_) {
      Advance(*runner, Below(7));
    } else if (catalog_->Load(name_).value()) {
      Excuse(MaintainOnce());
      if (std::exchange(maintainer_.is_dead, false)) RestoreLocalFiles();
    }
  }

  void Advance(Runner& runner, int events) {
    const Status status =
        runner.Advance(events, Below(2) == 0 ? Tending::kAtEnd : Tending::kBetweenCommits);
    const bool has_crashed = runner.process().is_dead;
    if (has_crashed || (!status && status.error().kind != ErrorKind::kUnavailable)) runner.Stop();
    // It may also crash while it stops.
    RestoreLocalFiles();
    if (status || status.error().kind != ErrorKind::kFenced || !runner.WasOvertaken()) {
      Excuse(status);
    }
  }

  Status MaintainOnce() {
    Maintenance done;
    return MaintainIcebergTable(sink_, std::get<IcebergSinkSpec>(sink_.connector),
                                Connect(maintainer_), {}, done);
  }

  /// A process may fail only with the error that was injected.
  void Excuse(const Status& status) {
    if (status) return;
    network_.Note(fmt::format("fails with {}: {}", status.error().code, status.error().message));
    if (!status.error().message.contains(kInjected)) Judge(status);
  }

  void Judge(const Status& status) {
    if (verdict_) verdict_ = status;
  }

  void Audit(bool reads_rows) {
    const std::optional<iceberg::Table> table = catalog_->Load(name_).value();
    if (!table) return;
    Judge(oracle_.CheckFiles(*table));
    if (reads_rows) Judge(oracle_.CheckRows(*table));
    for (const Runner& runner : runners_) {
      if (runner.acknowledged() <= oracle_.Landed(runner.process().name)) continue;
      Judge(Violation(runner.process().name + " was told of a commit that has not landed"));
    }
  }

  // A writer reaches a local table's data files without the store. These two undo what a dead one
  // does to them.
  void SaveLocalFiles() {
    if (!fs::exists(folder_ / "db/t/data")) return;
    fs::copy(folder_ / "db/t/data", folder_ / "saved",
             fs::copy_options::recursive | fs::copy_options::create_hard_links);
  }

  void RestoreLocalFiles() {
    if (!fs::exists(folder_ / "saved")) return;
    fs::remove_all(folder_ / "db/t/data");
    fs::rename(folder_ / "saved", folder_ / "db/t/data");
  }

  /// Its name is random even in a replay, so it is made first.
  TempFolder folder_;
  Repeatable repeatable_;
  std::mt19937_64 random_;
  iceberg::TableName name_{"db", "t"};
  SinkSpec sink_;
  std::unique_ptr<iceberg::Catalog> catalog_;
  Oracle oracle_;
  Network network_;
  Process maintainer_{"maintain", Phase::kMaintain};
  std::deque<Runner> runners_;
  Status verdict_;
};

}  // namespace

Outcome Simulate(std::uint64_t seed) { return World(seed).Run(); }

}  // namespace weir::simulation
