#include "weir/connector/fluss/sink_writer.h"

#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/arrow_status.h"
#include "weir/base/units.h"
#include "weir/connector/choose_rows.h"
#include "weir/connector/fluss/sink_router.h"
#include "weir/connector/fluss/sink_spool.h"
#include "weir/fluss/kv_batch.h"
#include "weir/fluss/log_encoder.h"

namespace weir::fluss {
namespace {

using Rows = std::shared_ptr<arrow::RecordBatch>;

/// Half of a writer's memory is for its spool, and the rest for the rows in hand and their copies.
class TableWriter : public Writer {
 public:
  TableWriter(std::shared_ptr<const SinkTarget> target, std::int64_t buffer_bytes)
      : target_(std::move(target)), router_(*target_), buffer_bytes_(buffer_bytes) {}

  Result<std::unique_ptr<Staged>> Seal() final {
    WEIR_TRY(Flush());
    return std::move(staged_);
  }

 protected:
  /// Stages all the rows that are in hand.
  virtual Status Flush() = 0;

  Status Stage(std::size_t route, std::string_view batch) {
    if (!staged_) {
      staged_ = std::make_unique<StagedBatches>(target_->spec.replicas, buffer_bytes_ / 2);
    }
    return staged_->Add(router_.DestinationOf(route), batch);
  }

  [[nodiscard]] const SinkTarget& target() const { return *target_; }
  [[nodiscard]] Router& router() { return router_; }
  [[nodiscard]] std::int64_t most_in_hand() const { return buffer_bytes_ / 4; }

 private:
  std::shared_ptr<const SinkTarget> target_;
  Router router_;
  std::int64_t buffer_bytes_;
  std::unique_ptr<StagedBatches> staged_;
};

/// Rows wait until they make batches of a good size. Those that are enough by themselves, and all
/// go to one bucket, are never copied.
class AppendWriter final : public TableWriter {
 public:
  AppendWriter(std::shared_ptr<const SinkTarget> target, std::int64_t buffer_bytes,
               LogEncoder encoder)
      : TableWriter(std::move(target), buffer_bytes), encoder_(std::move(encoder)) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> changes) override {
    WEIR_ASSIGN(Rows rows, WithoutRetractions(batch, changes));
    if (rows->num_rows() == 0) return {};
    // A trickle of rows is mostly the objects that describe them.
    constexpr std::int64_t kBytesPerColumn = 512;
    waiting_bytes_ += arrow::util::TotalBufferSize(*rows) + (kBytesPerColumn * rows->num_columns());
    waiting_.push_back(std::move(rows));
    return waiting_bytes_ >= Enough() ? Flush() : Status();
  }

 private:
  static Result<Rows> WithoutRetractions(const arrow::RecordBatch& batch,
                                         std::span<const ChangeKind> changes) {
    if (std::ranges::none_of(changes, Retracts)) {
      return arrow::RecordBatch::Make(batch.schema(), batch.num_rows(), batch.column_data());
    }
    std::vector<std::int32_t> kept;
    for (std::int32_t row = 0; row < batch.num_rows(); ++row) {
      if (!Retracts(changes[row])) kept.push_back(row);
    }
    return ChooseRows(batch, kept);
  }

  [[nodiscard]] std::int64_t Enough() {
    // From this size on, a request costs little beside the compression of its rows.
    constexpr std::int64_t kGoodBatchBytes = 256 * kKiB;
    const Table& table = target().table;
    if (!table.partition_key.empty()) return most_in_hand();
    const std::int64_t batches = router().scatters() ? table.bucket_count : 1;
    return std::min(most_in_hand(),
                    batches * std::min(kGoodBatchBytes, target().spec.client.batch_bytes));
  }

  Status Flush() override {
    if (waiting_.empty()) return {};
    Rows rows = waiting_.front();
    if (waiting_.size() > 1) {
      WEIR_ASSIGN(rows, FromArrow(arrow::ConcatenateRecordBatches(waiting_), "join batches"));
    }
    waiting_.clear();
    waiting_bytes_ = 0;

    const RowView view = ViewRows(target().table.columns, *rows);
    WEIR_TRY(router().scatters() ? Scatter(*rows, view) : Encode(router().Route(view, 0), *rows));
    router().Restart();
    return {};
  }

  Status Scatter(const arrow::RecordBatch& rows, const RowView& view) {
    std::vector<std::vector<std::int32_t>> by_route;
    const std::int64_t count = rows.num_rows();
    for (std::int32_t row = 0; row < count; ++row) {
      const std::size_t route = router().Route(view, row);
      if (route >= by_route.size()) by_route.resize(route + 1);
      by_route[route].push_back(row);
    }
    for (std::size_t route = 0; route < by_route.size(); ++route) {
      if (by_route[route].empty()) continue;
      WEIR_ASSIGN(const Rows part, ChooseRows(rows, by_route[route]));
      WEIR_TRY(Encode(route, *part));
    }
    return {};
  }

  Status Encode(std::size_t route, const arrow::RecordBatch& rows) {
    return encoder_.Encode(rows, [&](std::string_view batch) { return Stage(route, batch); });
  }

  LogEncoder encoder_;
  arrow::RecordBatchVector waiting_;
  std::int64_t waiting_bytes_ = 0;
};

class UpsertWriter final : public TableWriter {
 public:
  using TableWriter::TableWriter;

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> changes) override {
    const RowView view = ViewRows(target().table.columns, batch);
    const bool one_key = target().primary_key == target().bucket_key;
    const std::int64_t count = batch.num_rows();
    for (std::int64_t row = 0; row < count; ++row) {
      const Effect effect = changes.empty() ? Effect::kWrite : target().EffectOf(changes[row]);
      if (effect == Effect::kNone) continue;
      const std::size_t route = router().Route(view, row);
      if (!one_key) target().primary_key.Encode(view, row, key_);
      row_.clear();
      if (effect == Effect::kWrite) AppendRow(target().row_format, view, row, row_);
      WEIR_TRY(Add(route, one_key ? router().bucket_key() : key_));
    }
    return open_bytes_ >= most_in_hand() ? Flush() : Status();
  }

 private:
  Status Add(std::size_t route, std::string_view key) {
    if (route >= open_.size()) open_.resize(route + 1);
    KvBatchBuilder& builder = open_[route];
    if (builder.BytesWith(key, row_) > target().spec.client.batch_bytes) WEIR_TRY(Close(route));
    open_bytes_ -= builder.bytes();
    builder.Add(key, row_);
    open_bytes_ += builder.bytes();
    return {};
  }

  Status Close(std::size_t route) {
    KvBatchBuilder& builder = open_[route];
    if (builder.bytes() == 0) return {};
    open_bytes_ -= builder.bytes();
    return Stage(route, builder.Finish(target().table.schema_id));
  }

  Status Flush() override {
    for (std::size_t route = 0; route < open_.size(); ++route) WEIR_TRY(Close(route));
    open_.clear();
    router().Restart();
    return {};
  }

  /// By route.
  std::vector<KvBatchBuilder> open_;
  std::int64_t open_bytes_ = 0;
  std::string key_;
  std::string row_;
};

}  // namespace

Result<std::unique_ptr<Writer>> MakeTableWriter(std::shared_ptr<const SinkTarget> target,
                                                std::int64_t buffer_bytes) {
  if (target->is_keyed()) return std::make_unique<UpsertWriter>(std::move(target), buffer_bytes);
  WEIR_ASSIGN(LogEncoder encoder, LogEncoder::Make(target->table, target->spec.client.batch_bytes));
  return std::make_unique<AppendWriter>(std::move(target), buffer_bytes, std::move(encoder));
}

}  // namespace weir::fluss
