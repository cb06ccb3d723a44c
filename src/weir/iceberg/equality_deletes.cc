#include "weir/iceberg/equality_deletes.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/file_rows.h"
#include "weir/iceberg/key_bytes.h"
#include "weir/iceberg/layout.h"

namespace weir::iceberg {
namespace {

/// What a hash table spends on an entry, besides its key.
constexpr std::int64_t kEntryBytes = 80;

/// A column for each id, also if it has been dropped since. They are optional, because a file from
/// before a column was added has nulls in it.
Result<Schema> KeyColumns(const TableMetadata& table, const std::set<int>& ids,
                          const LiveFile& deletes) {
  if (ids.empty()) return Damaged(deletes.uri, "its manifest names no columns to compare");
  Schema columns;
  for (const int id : ids) {
    WEIR_ASSIGN(std::optional<Field> column, ColumnWithOnly(table, id));
    Field* field = column ? &*column : nullptr;
    for (; field != nullptr && field->id != id; field = field->type.children.data()) {
      field->required = false;
    }
    if (field == nullptr || field->type.is_nested()) {
      return Damaged(deletes.uri, fmt::format("no column to compare has the id {}", id));
    }
    field->required = false;
    columns.push_back(*std::move(column));
  }
  return columns;
}

/// Calls `visit` with the key of each row in turn. Equal keys have equal bytes.
Status ForEachKey(const Table& table, const LiveFile& file, const Schema& columns,
                  const std::function<Status(const std::string&)>& visit) {
  WEIR_ASSIGN(FileRows rows, FileRows::Open(table, file, columns));
  std::string key;
  while (true) {
    WEIR_ASSIGN(const auto batch, rows.Next());
    if (!batch) return {};
    arrow::ArrayVector leaves = batch->columns();
    for (std::shared_ptr<arrow::Array>& leaf : leaves) {
      while (leaf->type_id() == arrow::Type::STRUCT) {
        const auto parent = std::static_pointer_cast<arrow::StructArray>(leaf);
        WEIR_ASSIGN(leaf, FromArrow(parent->GetFlattenedField(0), "read a key"));
      }
    }
    std::vector<arrow::ArraySpan> spans;
    for (const auto& leaf : leaves) spans.emplace_back(*leaf->data());
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      key.clear();
      for (const arrow::ArraySpan& span : spans) AppendKeyValue(span, row, key);
      WEIR_TRY(visit(key));
    }
  }
}

/// A share of the keys that are deleted.
struct DeletedKeys {
  /// The highest sequence number that deletes each, and any.
  std::unordered_map<std::string, std::int64_t> sequences;
  std::int64_t newest = 0;
  std::int64_t bytes = 0;

  void Add(const std::string& key, std::int64_t sequence) {
    const auto [place, is_new] = sequences.try_emplace(key, sequence);
    place->second = std::max(place->second, sequence);
    newest = std::max(newest, sequence);
    if (is_new) bytes += std::ssize(key) + kEntryBytes;
  }
};

Status Mark(const Table& table, const Schema& columns, const DeletedKeys& keys,
            std::span<MaskedFile* const> data) {
  for (MaskedFile* masked : data) {
    const std::int64_t sequence = masked->file.sequence;
    if (sequence >= keys.newest) continue;
    std::int64_t position = 0;
    WEIR_TRY(ForEachKey(table, masked->file, columns, [&](const std::string& key) {
      const auto found = keys.sequences.find(key);
      if (found != keys.sequences.end() && sequence < found->second) masked->Delete(position);
      ++position;
      return Status();
    }));
  }
  return {};
}

}  // namespace

Status ApplyEqualityDeletes(const Table& table, std::span<const LiveFile> deletes,
                            std::span<MaskedFile* const> data, std::int64_t key_bytes) {
  std::map<std::set<int>, std::vector<const LiveFile*>> by_columns;
  for (const LiveFile& file : deletes) {
    const auto is_older = [&](const MaskedFile* each) {
      return each->file.sequence < file.sequence;
    };
    if (std::ranges::none_of(data, is_older)) continue;
    WEIR_TRY(CheckParquet(file));
    by_columns[std::set(file.equality_ids.begin(), file.equality_ids.end())].push_back(&file);
  }
  for (auto& [ids, files] : by_columns) {
    // A share of old deletes passes over the newer data files.
    std::ranges::stable_sort(files, {}, &LiveFile::sequence);
    WEIR_ASSIGN(const Schema columns, KeyColumns(table.metadata, ids, *files.front()));
    DeletedKeys keys;
    for (const LiveFile* file : files) {
      WEIR_TRY(ForEachKey(table, *file, columns, [&](const std::string& key) {
        keys.Add(key, file->sequence);
        if (keys.bytes < key_bytes) return Status();
        return Mark(table, columns, std::exchange(keys, {}), data);
      }));
    }
    WEIR_TRY(Mark(table, columns, keys, data));
  }
  return {};
}

}  // namespace weir::iceberg
