#include "weir/connector/fluss/sink_scan.h"

#include <arrow/record_batch.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "weir/connector/choose_rows.h"
#include "weir/connector/open.h"
#include "weir/fluss/errors.h"
#include "weir/fluss/row_format.h"
#include "weir/fluss/value_view.h"

namespace weir::fluss {
namespace {

using Rows = std::shared_ptr<arrow::RecordBatch>;

/// The last row of each key of a changelog.
class CurrentRows {
 public:
  /// The table must outlive it.
  explicit CurrentRows(const Table& table) : table_(&table) {}

  Status Apply(const Rows& rows, std::span<const ChangeKind> changes) {
    const RowView view = ViewRows(table_->columns, *rows);
    std::string key;
    for (std::int32_t row = 0; row < rows->num_rows(); ++row) {
      key.clear();
      for (const int index : table_->primary_key) AppendCompacted(view[index], row, key);
      if (!changes.empty() && Retracts(changes[row])) {
        places_.erase(key);
      } else {
        places_[key] = {.batch = batches_.size(), .row = row};
      }
    }
    batches_.push_back(rows);
    held_rows_ += rows->num_rows();
    return held_rows_ > (2 * places_.size()) + kChunkRecords ? DropOutdated() : Status();
  }

  Result<std::deque<Rows>> Finish() {
    WEIR_TRY(DropOutdated());
    return std::move(batches_);
  }

 private:
  struct Place {
    std::size_t batch = 0;
    std::int32_t row = 0;
  };

  Status DropOutdated() {
    std::vector<std::vector<Place*>> by_batch(batches_.size());
    for (auto& [key, place] : places_) by_batch[place.batch].push_back(&place);
    std::deque<Rows> kept;
    for (std::size_t batch = 0; batch < by_batch.size(); ++batch) {
      const Rows old = std::move(batches_[batch]);
      if (by_batch[batch].empty()) continue;
      std::ranges::sort(by_batch[batch], {}, &Place::row);
      std::vector<std::int32_t> chosen;
      for (Place* place : by_batch[batch]) {
        chosen.push_back(place->row);
        *place = {.batch = kept.size(), .row = static_cast<std::int32_t>(chosen.size() - 1)};
      }
      WEIR_ASSIGN(kept.emplace_back(), ChooseRows(*old, chosen));
    }
    batches_ = std::move(kept);
    held_rows_ = places_.size();
    return {};
  }

  const Table* table_;
  std::deque<Rows> batches_;
  std::size_t held_rows_ = 0;
  std::unordered_map<std::string, Place> places_;
};

/// Fluss stores a null whatever a column says, and `weir show` shows what is there.
void AllowNulls(Field& field) {
  field.required = false;
  for (Field& child : field.type.children) AllowNulls(child);
  if (field.type.kind == TypeKind::kMap) field.type.children[0].required = true;
}

class TableScan final : public Scan {
 public:
  explicit TableScan(Table table) : table_(std::move(table)), schema_(ToSchema(table_.columns)) {
    std::ranges::for_each(schema_, AllowNulls);
  }

  Status Open(const FlussSettings& settings) {
    spec_ = {
        .connector =
            FlussSourceSpec{.client = settings, .database = table_.database, .table = table_.name},
        .yields_changes = !table_.primary_key.empty(),
        .fields = schema_};
    WEIR_ASSIGN(source_, OpenSource(spec_, {.until_end = true}));
    WEIR_TRY(source_->Resume({}, {}));
    WEIR_ASSIGN(reader_, source_->NewReader(0));
    if (table_.primary_key.empty()) return {};

    CurrentRows current(table_);
    while (!ended_) {
      WEIR_ASSIGN(const Chunk chunk, Read());
      if (chunk.rows) WEIR_TRY(current.Apply(chunk.rows, chunk.changes));
    }
    WEIR_ASSIGN(ready_, current.Finish());
    return {};
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  Result<Rows> Next() override {
    while (!ended_) {
      WEIR_ASSIGN(const Chunk chunk, Read());
      if (chunk.rows) return chunk.rows;
    }
    if (ready_.empty()) return nullptr;
    Rows rows = std::move(ready_.front());
    ready_.pop_front();
    return rows;
  }

 private:
  /// It has no rows if none came in time.
  Result<Chunk> Read() {
    WEIR_ASSIGN(Chunk chunk, reader_->Read());
    ended_ = chunk.last;
    if (!chunk.records.empty() && reader_->Accept(chunk.records.size())) return chunk;
    // A run waits for an outage to end, but nobody would wait for this.
    if (std::string outage = source_->health().outage; !ended_ && !outage.empty()) {
      return Fail(ErrorKind::kUnavailable, std::string(kUnreachable), std::move(outage));
    }
    return Chunk();
  }

  Table table_;
  Schema schema_;
  SourceSpec spec_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<Reader> reader_;
  bool ended_ = false;
  std::deque<Rows> ready_;
};

}  // namespace

Result<std::unique_ptr<Scan>> OpenTableScan(const FlussSettings& settings, const Table& table) {
  auto scan = std::make_unique<TableScan>(table);
  WEIR_TRY(scan->Open(settings));
  return scan;
}

}  // namespace weir::fluss
