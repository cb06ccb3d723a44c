#include "weir/iceberg/upkeep/rewritable.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/parquet/reader.h"
#include "weir/iceberg/live_rows.h"
#include "weir/iceberg/name_mapping.h"
#include "weir/iceberg/schema.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

std::optional<std::string> FindUnwritable(const Schema& fields, const std::string& prefix) {
  for (const Field& field : fields) {
    const Type& type = field.type;
    const bool is_fixed = type.kind == TypeKind::kBinary && type.max_length > 0;
    if (type.kind == TypeKind::kUnsupported || is_fixed) {
      return Printable(fmt::format("weir does not write the type {} of column '{}{}'",
                                   is_fixed ? TypeName(type) : type.name, prefix, field.name));
    }
    if (auto found = FindUnwritable(type.children, prefix + field.name + ".")) return found;
  }
  return std::nullopt;
}

/// Rather than of the store or its credentials, which may pass.
bool IsFaultOfFile(const Error& error) {
  return error.code == kParquetUnreadable || error.code == kFileMissing ||
         error.code == "not-supported" || error.code == "table-damaged";
}

/// An imported file may have its columns under former names, or its partition only in its path.
Result<std::optional<std::string>> FindImportFault(const Table& table, const LiveFile& file) {
  WEIR_ASSIGN(auto opened, table.store->Open(file.uri));
  WEIR_ASSIGN(const Schema stored, ReadParquetSchema(std::move(opened), file.uri));
  if (std::ranges::none_of(stored, [](const Field& field) { return field.id < 0; })) {
    return std::nullopt;
  }
  return "some files have no field ids";
}

Status ReadThrough(const Table& table, const LiveFile& data, std::vector<LiveFile> deletes) {
  const bool is_about_deletes = !deletes.empty();
  WEIR_ASSIGN(const auto reader,
              LiveRows::Open(table, table.metadata.schema, {data}, std::move(deletes)));
  while (true) {
    WEIR_ASSIGN(const LiveRows::Rows rows, reader->Next());
    if (!rows.batch || is_about_deletes) return {};
  }
}

}  // namespace

std::optional<std::string> Rewritable::FindObstacle(const TableMetadata& table) {
  if (table.schema.empty()) return "the table has no column";
  return FindUnwritable(table.schema, "");
}

std::optional<std::string> Rewritable::FindObstacle(const TableMetadata& table,
                                                    const LiveFile& file) const {
  if (file.format != "parquet") {
    return fmt::format("some files are {}, and not Parquet", Printable(file.format));
  }
  for (const PartitionField& field : table.specs.at(file.partition.spec_id).fields) {
    if (field.transform.kind != TransformKind::kUnknown) continue;
    return fmt::format("weir does not know the transform of partition field '{}'",
                       Printable(field.name));
  }
  return faults_.contains(file.uri) ? faults_.at(file.uri) : std::nullopt;
}

Status Rewritable::Inspect(const Table& table, const TableFiles& files) {
  std::erase_if(faults_, [&](const auto& entry) { return files.Find(entry.first) == nullptr; });
  if (!table.metadata.properties.contains(kNameMapping)) return {};
  for (const auto& [partition, members] : files.partitions()) {
    for (const LiveFile* file : members.data) {
      if (faults_.contains(file->uri) || FindObstacle(table.metadata, *file)) continue;
      auto fault = FindImportFault(table, *file);
      if (!fault && !IsFaultOfFile(fault.error())) return std::unexpected(std::move(fault).error());
      faults_[file->uri] = fault ? *fault : fault.error().message;
    }
  }
  return {};
}

Result<bool> Rewritable::Blame(const Table& table, const CompactionTask& task) {
  bool has_culprit = false;
  const auto judge = [&](const LiveFile& file, const Status& read) -> Status {
    if (read || !IsFaultOfFile(read.error())) return read;
    faults_[file.uri] = read.error().message;
    has_culprit = true;
    return {};
  };
  if (task.inputs.front().content != FileContent::kData) return false;
  for (const LiveFile& file : task.inputs) WEIR_TRY(judge(file, ReadThrough(table, file, {})));
  if (has_culprit) return true;
  // Equality deletes hold for the oldest input if they hold for any.
  const LiveFile& oldest = *std::ranges::min_element(task.inputs, {}, &LiveFile::sequence);
  for (const LiveFile& file : task.deletes) {
    WEIR_TRY(judge(file, ReadThrough(table, oldest, {file})));
  }
  return has_culprit;
}

}  // namespace weir::iceberg
