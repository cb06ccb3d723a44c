#include "weir/connector/fluss/sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/fluss/sink_delivery.h"
#include "weir/connector/fluss/sink_scan.h"
#include "weir/connector/fluss/sink_screen.h"
#include "weir/connector/fluss/sink_target.h"
#include "weir/connector/fluss/sink_writer.h"
#include "weir/connector/state_file.h"
#include "weir/fluss/client.h"
#include "weir/storage/local.h"

namespace weir {
namespace {

using fluss::SinkTarget;

/// Position decides, but a name that stands elsewhere in the table is most likely a slip.
void WarnOfCrossedNames(const SinkTarget& target) {
  const fluss::Columns& columns = target.table.columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = target.stored[i].name;
    if (name == columns[i].name ||
        !std::ranges::contains(columns, name, &fluss::TableColumn::name)) {
      continue;
    }
    Log(LogLevel::kWarning,
        Printable(fmt::format("columns are written by position, so '{}' goes into '{}' of {}, and "
                              "not into its '{}'",
                              name, columns[i].name, Describe(target.table), name)));
  }
}

class FlussSink final : public Sink {
 public:
  FlussSink(const Pipeline& pipeline, const FlussSinkSpec& spec)
      : pipeline_(pipeline.id),
        state_folder_(pipeline.settings.state_folder),
        sink_(pipeline.sink),
        spec_(spec),
        client_(spec.client) {}

  [[nodiscard]] std::string Describe() const override {
    return Printable(fmt::format("Fluss table {}.{}", spec_.database, spec_.table));
  }

  [[nodiscard]] std::string Guarantee() const override {
    if (state_folder_.empty()) return "each run writes all that it reads, and keeps no positions";
    return "at least once: each commit writes its rows, and then stores their positions in " +
           Printable(state_folder_);
  }

  [[nodiscard]] bool keeps_order() const override { return true; }

  Result<TargetOutlook> Inspect() override {
    WEIR_TRY(Load());
    WEIR_ASSIGN(const SinkTarget target, FitTarget(*table_, sink_));
    WarnOfCrossedNames(target);
    TargetOutlook outlook{.exists = true};
    if (!table_->partition_key.empty() && spec_.client.create_partitions) {
      outlook.changes.emplace_back("creates each partition that a row needs");
    }
    return outlook;
  }

  Result<Schema> Prepare() override {
    WEIR_TRY(Load());
    WEIR_ASSIGN(SinkTarget target, FitTarget(*table_, sink_));
    WarnOfCrossedNames(target);
    WEIR_TRY(state_->Prepare());
    target_ = std::make_shared<const SinkTarget>(std::move(target));
    delivery_.emplace(target_, client_);
    return target_->stored;
  }

  Result<StoredProgress> Recover() override {
    WEIR_TRY(Load());
    WEIR_ASSIGN(StoredProgress stored, state_->Recover());
    if (stored.own || state_->path().empty()) return stored;
    WEIR_ASSIGN(const std::vector<std::string> names, ListFolder(FolderOf(state_->path())));
    if (!std::ranges::all_of(names, ScratchFile::IsBesideName)) {
      Log(LogLevel::kWarning,
          fmt::format("{} is not the table of that name for which positions are stored: it was "
                      "created again, or is on another cluster; it starts with none",
                      Describe()));
    }
    return stored;
  }

  [[nodiscard]] RowScreen screen() const override { return MakeRowScreen(target_); }

  Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) override {
    return MakeTableWriter(target_, buffer_bytes);
  }

  Status Publish(Commit& commit) override {
    return state_->Publish(commit, [&] { return delivery_->Deliver(commit); });
  }

  Result<TargetSurvey> Survey() override {
    WEIR_TRY(Load());
    return state_->Survey();
  }

  Result<std::unique_ptr<Scan>> OpenScan() override {
    WEIR_TRY(Load());
    return OpenTableScan(spec_.client, *table_);
  }

 private:
  /// Once, so that the positions and the rows are those of one and the same table.
  Status Load() {
    if (table_) return {};
    WEIR_ASSIGN(table_, client_.LoadTable(spec_.database, spec_.table));
    // Positions say what one table holds, so another of the same name has a file of its own.
    const std::string key = fmt::format("{}\n{}.{}", pipeline_, spec_.database, spec_.table);
    state_.emplace(state_folder_,
                   fmt::format("fluss-{}/{}-{}.json", StateFile::Hash(key), table_->id,
                               table_->created_millis),
                   pipeline_);
    return {};
  }

  std::string pipeline_;
  std::string state_folder_;
  SinkSpec sink_;
  FlussSinkSpec spec_;
  fluss::Client client_;
  /// After Load().
  std::optional<fluss::Table> table_;
  std::optional<StateFile> state_;
  /// After Prepare().
  std::shared_ptr<const SinkTarget> target_;
  std::optional<fluss::Delivery> delivery_;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeFlussSink(const Pipeline& pipeline, const FlussSinkSpec& spec) {
  return std::make_unique<FlussSink>(pipeline, spec);
}

}  // namespace weir
