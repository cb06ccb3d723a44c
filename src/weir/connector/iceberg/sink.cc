#include "weir/connector/iceberg/sink.h"

#include <optional>
#include <utility>

#include "weir/base/random.h"
#include "weir/connector/iceberg/committer.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/connector/iceberg/survey.h"
#include "weir/connector/iceberg/target.h"
#include "weir/connector/iceberg/tender.h"
#include "weir/connector/iceberg/writers.h"
#include "weir/connector/owner_watch.h"
#include "weir/iceberg/hadoop_catalog.h"
#include "weir/iceberg/partitioner.h"
#include "weir/iceberg/rest_catalog.h"
#include "weir/iceberg/scan.h"

namespace weir {
namespace {

class IcebergScan final : public Scan {
 public:
  explicit IcebergScan(iceberg::TableScan scan) : scan_(std::move(scan)) {}

  [[nodiscard]] const Schema& schema() const override { return scan_.schema(); }
  Result<std::shared_ptr<arrow::RecordBatch>> Next() override { return scan_.Next(); }

 private:
  iceberg::TableScan scan_;
};

class IcebergSink final : public Sink, public OwnerWatch {
 public:
  IcebergSink(IcebergTarget target, Pipeline pipeline, const IcebergSinkSpec& spec,
              bool tends_in_background)
      : pipeline_(std::move(pipeline)),
        deletes_(spec.deletes),
        tends_in_background_(tends_in_background),
        target_(std::move(target)),
        committer_(target_, pipeline_.id) {
    pipeline_.sink.connector = spec;
  }

  [[nodiscard]] std::string Describe() const override { return target_.description(); }

  [[nodiscard]] std::string Guarantee() const override {
    std::string guarantee = "exactly once: each snapshot stores the source positions with its rows";
    if (!is_keyed()) return guarantee;
    return guarantee + ", and deletes those that they replace by " +
           (deletes_ == DeleteMode::kPosition ? "position" : "equality");
  }

  [[nodiscard]] bool keeps_order() const override { return is_keyed(); }
  [[nodiscard]] bool indexes_keys() const override {
    return is_keyed() && deletes_ == DeleteMode::kPosition;
  }
  void LimitKeyIndex(std::int64_t bytes) override { key_bytes_ = bytes; }

  Result<TargetOutlook> Inspect() override { return target_.Inspect(); }

  Result<Schema> Prepare() override {
    WEIR_TRY(target_.Prepare());
    if (!tender_) tender_ = IcebergTender::Make(target_, pipeline_, tends_in_background_);
    return target_.fields();
  }

  void AcceptHandOver() override { committer_.AcceptHandOver(); }
  Result<StoredProgress> Recover() override { return committer_.Recover(); }

  Status CheckNotHandedOver() override {
    const Result<iceberg::Table> table = target_.LoadExisting();
    return table ? CheckNotFlinks(*table, pipeline_.id, target_.description()) : Status();
  }

  [[nodiscard]] RowScreen screen() const override {
    RowScreen partitions = iceberg::PartitionScreen(target_.fields(), target_.prepared().spec());
    if (!is_keyed()) return partitions;
    return [partitions, keys = MakeKeyScreen(target_)](const auto&... arguments) {
      keys(arguments...);
      if (partitions) partitions(arguments...);
    };
  }

  Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) override {
    if (!is_keyed()) return MakeAppendWriter(target_, buffer_bytes);
    // Not in Prepare(), since a reset writes no rows and so needs no keys.
    if (indexes_keys()) {
      TableKeys::Options options{.seed = seed_, .most_bytes = key_bytes_};
      options.key = KeyFields(target_);
      options.description = target_.description();
      WEIR_TRY(committer_.IndexKeys(std::move(options)));
    }
    return MakeUpsertWriter(target_, deletes_, seed_, buffer_bytes);
  }

  Status Publish(Commit& commit) override {
    using enum iceberg::ManifestMerging;
    WEIR_TRY(committer_.Publish(commit, tender_ ? kWhenMany : kNone));
    if (tender_) tender_->NoteCommit();
    return {};
  }

  void Tend(Tending occasion) override {
    if (tender_) tender_->Tend(occasion);
  }

  Result<std::unique_ptr<Scan>> OpenScan() override {
    WEIR_ASSIGN(const iceberg::Table table, target_.LoadExisting());
    WEIR_ASSIGN(iceberg::TableScan scan, iceberg::TableScan::Plan(table));
    return std::make_unique<IcebergScan>(std::move(scan));
  }

  Result<TargetSurvey> Survey() override { return SurveyIcebergTable(target_, pipeline_.id); }

 private:
  [[nodiscard]] bool is_keyed() const { return !pipeline_.sink.primary_key.empty(); }

  Pipeline pipeline_;
  DeleteMode deletes_;
  bool tends_in_background_;
  std::uint64_t seed_ = RandomBits();
  std::optional<std::int64_t> key_bytes_;
  IcebergTarget target_;
  IcebergCommitter committer_;
  std::unique_ptr<IcebergTender> tender_;
};

Result<std::unique_ptr<Sink>> MakeSinkOn(Result<std::unique_ptr<iceberg::Catalog>> catalog,
                                         const Pipeline& pipeline, const IcebergSinkSpec& spec,
                                         bool tends_in_background) {
  Result<IcebergTarget> target = std::move(catalog).and_then(
      [&](auto made) { return IcebergTarget::Make(pipeline.sink, spec, std::move(made)); });
  if (!target) {
    if (target.error().location.file.empty()) target.error().location = pipeline.sink.location;
    return std::unexpected(std::move(target).error());
  }
  return std::make_unique<IcebergSink>(*std::move(target), pipeline, spec, tends_in_background);
}

}  // namespace

Result<std::unique_ptr<Sink>> MakeIcebergSink(const Pipeline& pipeline,
                                              const IcebergSinkSpec& spec) {
  return MakeSinkOn(MakeIcebergCatalog(spec), pipeline, spec, /*tends_in_background=*/true);
}

Result<std::unique_ptr<Sink>> MakeIcebergSink(const Pipeline& pipeline, const IcebergSinkSpec& spec,
                                              std::unique_ptr<iceberg::Catalog> catalog) {
  return MakeSinkOn(std::move(catalog), pipeline, spec, /*tends_in_background=*/false);
}

Result<std::unique_ptr<iceberg::Catalog>> MakeIcebergCatalog(const IcebergSinkSpec& spec) {
  if (spec.catalog == CatalogKind::kHadoop) {
    return iceberg::MakeHadoopCatalog(spec.warehouse, spec.catalog_properties);
  }
  return iceberg::MakeRestCatalog(spec.uri, spec.warehouse, spec.catalog_properties);
}

}  // namespace weir
