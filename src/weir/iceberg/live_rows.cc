#include "weir/iceberg/live_rows.h"

#include <arrow/array.h>
#include <arrow/builder.h>
#include <arrow/compute/api_vector.h>
#include <arrow/datum.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/iceberg/equality_deletes.h"
#include "weir/iceberg/file_rows.h"
#include "weir/iceberg/layout.h"
#include "weir/iceberg/name_mapping.h"
#include "weir/iceberg/position_deletes.h"

namespace weir::iceberg {
namespace {

/// Data files, and the delete files for them that are not yet applied.
struct Scope {
  std::vector<MaskedFile*> data;
  std::vector<LiveFile> position_deletes;
  std::vector<LiveFile> equality_deletes;
};

/// Reads each delete file once, when the first data file that it may apply to is reached, and keeps
/// only a bit for each row of the files to come.
class MaskedRows final : public LiveRows {
 public:
  MaskedRows(Table table, Schema fields, std::vector<MaskedFile> data_files)
      : table_(std::move(table)), fields_(std::move(fields)), data_(std::move(data_files)) {
    for (MaskedFile& masked : data_) {
      whole_.data.push_back(&masked);
      partitions_[masked.file.partition].data.push_back(&masked);
      files_[masked.file.uri].data.push_back(&masked);
    }
  }

  Status AddDeletes(LiveFile deletes) {
    Scope* scope = ScopeOf(deletes);
    if (scope == nullptr) return {};
    WEIR_TRY(CheckParquet(deletes));
    const bool by_position = deletes.content == FileContent::kPositionDeletes;
    (by_position ? scope->position_deletes : scope->equality_deletes).push_back(std::move(deletes));
    return {};
  }

  Result<Rows> Next() override {
    while (next_ < data_.size()) {
      if (!reader_) WEIR_TRY(OpenFile());
      WEIR_ASSIGN(const auto stored, reader_->Next());
      if (!stored) {
        reader_.reset();
        data_[next_++].deleted = std::vector<bool>();
        continue;
      }
      WEIR_ASSIGN(Rows rows, WithoutDeleted(stored));
      if (!rows.positions.empty()) return rows;
    }
    return Rows();
  }

 private:
  /// Null if it applies to none of the data files.
  Scope* ScopeOf(const LiveFile& deletes) {
    if (!deletes.referenced_file.empty()) {
      const auto file = files_.find(deletes.referenced_file);
      return file == files_.end() ? nullptr : &file->second;
    }
    const auto spec = table_.metadata.specs.find(deletes.partition.spec_id);
    if (deletes.content == FileContent::kEqualityDeletes && spec != table_.metadata.specs.end() &&
        IsUnpartitioned(spec->second)) {
      return &whole_;
    }
    const auto partition = partitions_.find(deletes.partition);
    return partition == partitions_.end() ? nullptr : &partition->second;
  }

  Status OpenFile() {
    const LiveFile& file = data_[next_].file;
    WEIR_TRY(Apply(whole_));
    WEIR_TRY(Apply(partitions_.at(file.partition)));
    WEIR_TRY(Apply(files_.at(file.uri)));
    WEIR_ASSIGN(reader_, FileRows::Open(table_, file, fields_));
    rows_read_ = 0;
    return {};
  }

  Status Apply(Scope& scope) {
    for (const LiveFile& deletes : scope.position_deletes) {
      WEIR_TRY(ApplyPositions(deletes, scope));
    }
    WEIR_TRY(ApplyEqualityDeletes(table_, scope.equality_deletes, scope.data));
    scope = {};
    return {};
  }

  Status ApplyPositions(const LiveFile& deletes, const Scope& scope) {
    const auto applies = [&](const MaskedFile* masked) {
      return masked->file.sequence <= deletes.sequence &&
             (masked->file.partition == deletes.partition ||
              masked->file.uri == deletes.referenced_file);
    };
    if (std::ranges::none_of(scope.data, applies)) return {};
    std::string last_uri;
    std::vector<MaskedFile*> targets;
    const auto mark = [&](std::string_view uri, std::int64_t position) {
      if (uri != last_uri) {
        last_uri = uri;
        const auto found = files_.find(uri);
        targets = found == files_.end() ? std::vector<MaskedFile*>() : found->second.data;
        std::erase_if(targets, std::not_fn(applies));
      }
      for (MaskedFile* target : targets) target->Delete(position);
    };
    return ForEachPositionDelete(*table_.store, deletes, mark);
  }

  Result<Rows> WithoutDeleted(const std::shared_ptr<arrow::RecordBatch>& stored) {
    constexpr std::string_view kAction = "apply deletes";
    const std::vector<bool>& deleted = data_[next_].deleted;
    Rows rows{.batch = stored, .file = next_};
    std::vector<bool> is_live(stored->num_rows());
    for (std::int64_t row = 0; row < stored->num_rows(); ++row, ++rows_read_) {
      is_live[row] = rows_read_ >= std::ssize(deleted) || !deleted[rows_read_];
      if (is_live[row]) rows.positions.push_back(rows_read_);
    }
    if (rows.positions.empty() || rows.positions.size() == is_live.size()) return rows;
    arrow::BooleanBuilder builder;
    WEIR_TRY(FromArrow(builder.AppendValues(is_live), kAction));
    WEIR_ASSIGN(const auto filter, FromArrow(builder.Finish(), kAction));
    WEIR_ASSIGN(const arrow::Datum live,
                FromArrow(arrow::compute::Filter(stored, filter), kAction));
    rows.batch = live.record_batch();
    return rows;
  }

  Table table_;
  Schema fields_;
  /// Never resized, since the scopes point into it.
  std::vector<MaskedFile> data_;
  Scope whole_;
  std::map<Partition, Scope> partitions_;
  std::map<std::string_view, Scope> files_;

  std::size_t next_ = 0;
  std::optional<FileRows> reader_;
  std::int64_t rows_read_ = 0;
};

}  // namespace

Result<std::unique_ptr<LiveRows>> LiveRows::Open(const Table& table, const Schema& fields,
                                                 std::vector<LiveFile> data_files,
                                                 std::vector<LiveFile> delete_files) {
  std::vector<MaskedFile> masked;
  masked.reserve(data_files.size());
  for (LiveFile& file : data_files) masked.push_back({.file = std::move(file)});
  return OpenMasked(table, fields, std::move(masked), std::move(delete_files));
}

Result<std::unique_ptr<LiveRows>> LiveRows::OpenMasked(const Table& table, const Schema& fields,
                                                       std::vector<MaskedFile> data_files,
                                                       std::vector<LiveFile> delete_files) {
  for (const MaskedFile& masked : data_files) WEIR_TRY(CheckParquet(masked.file));
  Table needed{.store = table.store};
  const auto mapping = table.metadata.properties.find(kNameMapping);
  if (mapping != table.metadata.properties.end()) needed.metadata.properties.insert(*mapping);
  needed.metadata.schema = table.metadata.schema;
  needed.metadata.specs = table.metadata.specs;
  needed.metadata.document = table.metadata.document;
  auto rows = std::make_unique<MaskedRows>(std::move(needed), fields, std::move(data_files));
  for (LiveFile& file : delete_files) WEIR_TRY(rows->AddDeletes(std::move(file)));
  return rows;
}

}  // namespace weir::iceberg
