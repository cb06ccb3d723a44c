#include "weir/connector/iceberg/writers.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <bit>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "weir/columnar/arrow_type.h"
#include "weir/connector/choose_rows.h"
#include "weir/connector/iceberg/key_log.h"
#include "weir/connector/iceberg/staged.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/table_writer.h"

namespace weir {
namespace {

using iceberg::TableWriter;

class AppendWriter final : public Writer {
 public:
  explicit AppendWriter(std::unique_ptr<TableWriter> rows) : rows_(std::move(rows)) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> /*changes*/) override {
    return rows_->Write(batch, {});
  }

  Result<std::unique_ptr<Staged>> Seal() override {
    auto staged = std::make_unique<IcebergStaged>();
    WEIR_ASSIGN(staged->files, rows_->Finish());
    if (staged->files.empty()) return nullptr;
    return staged;
  }

  [[nodiscard]] bool wants_commit() const override { return rows_->is_crowded(); }

 private:
  std::unique_ptr<TableWriter> rows_;
};

/// The rows whose key no later row has, ascending.
std::vector<std::int32_t> LastOfEachKey(const std::vector<KeyHash>& keys) {
  std::vector<std::int32_t> slots(std::bit_ceil(2 * keys.size()), -1);
  const std::size_t mask = slots.size() - 1;
  std::vector<std::int32_t> rows;
  for (auto row = static_cast<std::int32_t>(keys.size()) - 1; row >= 0; --row) {
    std::size_t slot = keys[row].low & mask;
    while (slots[slot] >= 0 && keys[slots[slot]] != keys[row]) slot = (slot + 1) & mask;
    if (slots[slot] >= 0) continue;
    slots[slot] = row;
    rows.push_back(row);
  }
  std::ranges::reverse(rows);
  return rows;
}

/// Deletes keys from all that was committed before, in whichever partition.
struct EqualityDeletes {
  std::shared_ptr<arrow::Schema> schema;
  iceberg::DataWriter writer;
};

class UpsertWriter final : public Writer {
 public:
  UpsertWriter(std::unique_ptr<TableWriter> rows, std::optional<EqualityDeletes> deletes,
               std::vector<int> key, std::uint64_t seed, std::int64_t log_bytes)
      : rows_(std::move(rows)),
        deletes_(std::move(deletes)),
        key_(std::move(key)),
        seed_(seed),
        log_bytes_(log_bytes) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> changes) override {
    if (batch.num_rows() == 0) return {};
    std::vector<Column> key_columns;
    for (const int index : key_) key_columns.push_back(batch.column_data(index));
    const std::vector<KeyHash> keys = HashKeys(key_columns, seed_);
    const std::vector<std::int32_t> lasting = LastOfEachKey(keys);
    if (deletes_) {
      const auto all =
          arrow::RecordBatch::Make(deletes_->schema, batch.num_rows(), std::move(key_columns));
      WEIR_ASSIGN(const auto changed, ChooseRows(*all, lasting));
      WEIR_TRY(deletes_->writer.Write(*changed));
    }

    if (!log_) log_ = std::make_shared<KeyLog>();
    std::vector<std::int32_t> upserts;
    std::vector<std::int64_t> tags;
    for (const std::int32_t row : lasting) {
      const std::int64_t tag = log_->Append(keys[row]);
      if (!changes.empty() && Retracts(changes[row])) continue;
      upserts.push_back(row);
      tags.push_back(tag);
    }
    if (upserts.empty()) return {};
    WEIR_ASSIGN(const auto written, ChooseRows(batch, upserts));
    return rows_->Write(*written, tags);
  }

  Result<std::unique_ptr<Staged>> Seal() override {
    if (!log_) return nullptr;
    auto staged = std::make_unique<IcebergStaged>();
    staged->keys = std::move(log_);
    WEIR_ASSIGN(staged->files, rows_->Finish());
    if (deletes_) {
      WEIR_ASSIGN(std::vector<iceberg::NewFile> files, deletes_->writer.Finish());
      std::ranges::move(files, std::back_inserter(staged->files));
    }
    return staged;
  }

  [[nodiscard]] bool wants_commit() const override {
    return rows_->is_crowded() || (log_ && log_->bytes() >= log_bytes_);
  }

 private:
  std::unique_ptr<TableWriter> rows_;
  std::optional<EqualityDeletes> deletes_;
  std::vector<int> key_;
  std::uint64_t seed_;
  std::int64_t log_bytes_;
  /// Null if nothing was written since the last seal.
  std::shared_ptr<KeyLog> log_;
};

iceberg::WriteOptions OptionsWithin(const IcebergTarget& target, std::int64_t buffer_bytes) {
  iceberg::WriteOptions options = target.write_options();
  options.parquet.row_group_bytes = std::min(options.parquet.row_group_bytes, buffer_bytes);
  return options;
}

Result<std::unique_ptr<TableWriter>> MakeRowWriter(const IcebergTarget& target,
                                                   std::int64_t buffer_bytes) {
  return TableWriter::Make(target.fields(), target.prepared().spec(),
                           OptionsWithin(target, buffer_bytes), buffer_bytes);
}

Result<EqualityDeletes> MakeEqualityDeletes(const IcebergTarget& target,
                                            std::int64_t buffer_bytes) {
  const auto& specs = target.prepared().specs;
  const auto unpartitioned =
      std::ranges::find_if(specs, [](const auto& spec) { return spec.second.fields.empty(); });
  if (unpartitioned == specs.end()) {
    return iceberg::NotSupported(
        target.description() + " has no spec without partitions, which equality deletes need",
        "use `deletes: position`");
  }
  iceberg::FileKind kind;
  kind.content = iceberg::FileContent::kEqualityDeletes;
  kind.spec = unpartitioned->second;
  const Schema key = KeyFields(target);
  for (const Field& field : key) kind.equality_ids.push_back(field.id);
  iceberg::DataWriter writer(key, OptionsWithin(target, buffer_bytes), std::move(kind));
  return EqualityDeletes{.schema = ToArrow(key), .writer = std::move(writer)};
}

}  // namespace

Result<std::unique_ptr<Writer>> MakeAppendWriter(const IcebergTarget& target,
                                                 std::int64_t buffer_bytes) {
  WEIR_ASSIGN(std::unique_ptr<TableWriter> rows, MakeRowWriter(target, buffer_bytes));
  return std::make_unique<AppendWriter>(std::move(rows));
}

Result<std::unique_ptr<Writer>> MakeUpsertWriter(const IcebergTarget& target, DeleteMode deletes,
                                                 std::uint64_t seed, std::int64_t buffer_bytes) {
  std::optional<EqualityDeletes> equality;
  if (deletes == DeleteMode::kEquality) {
    WEIR_ASSIGN(equality, MakeEqualityDeletes(target, buffer_bytes / 8));
  }
  WEIR_ASSIGN(std::unique_ptr<TableWriter> rows, MakeRowWriter(target, buffer_bytes / 2));
  // Only a third of what a log counts is held before its commit, when the rows' buffers are empty.
  return std::make_unique<UpsertWriter>(std::move(rows), std::move(equality), target.key(), seed,
                                        buffer_bytes);
}

RowScreen MakeKeyScreen(const IcebergTarget& target) {
  return [key = target.key()](const arrow::RecordBatch& rows, std::span<const ChangeKind>,
                              const RefuseRow& refuse) {
    for (const int index : key) {
      const Column column = rows.column_data(index);
      if (column->GetNullCount() == 0) continue;
      for (std::int64_t row = 0; row < rows.num_rows(); ++row) {
        if (!column->IsNull(row)) continue;
        Fault fault;
        fault.field = rows.column_name(index);
        fault.value = "null";
        fault.reason = "the table's primary key cannot be null";
        refuse(row, std::move(fault));
      }
    }
  };
}

Schema KeyFields(const IcebergTarget& target) {
  Schema key;
  for (const int index : target.key()) key.push_back(target.fields()[index]);
  return key;
}

}  // namespace weir
