#include "weir/iceberg/partitioner.h"

#include <arrow/array/array_nested.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <cstring>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"
#include "weir/columnar/values.h"
#include "weir/iceberg/errors.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

bool Locate(const Schema& fields, int id, PartitionSource& source) {
  for (int index = 0; index < std::ssize(fields); ++index) {
    const Field& field = fields[index];
    if (field.id == id) {
      source.name = field.name;
      source.type = field.type;
    } else if (field.type.kind == TypeKind::kStruct && Locate(field.type.children, id, source)) {
      source.name = field.name + "." + source.name;
    } else {
      continue;
    }
    source.path.insert(source.path.begin(), index);
    return true;
  }
  return false;
}

PartitionSource SourceOf(const PartitionField& field, const Schema& schema) {
  PartitionSource source{.transform = field.transform};
  if (field.transform.kind != TransformKind::kVoid) Locate(schema, field.source_id, source);
  return source;
}

/// Null also where a struct that holds it is.
Result<std::shared_ptr<arrow::Array>> ColumnOf(const PartitionSource& source,
                                               const arrow::RecordBatch& batch) {
  std::shared_ptr<arrow::Array> column = batch.column(source.path.front());
  for (const int index : std::span(source.path).subspan(1)) {
    const auto& parent = static_cast<const arrow::StructArray&>(*column);
    WEIR_ASSIGN(column, FromArrow(parent.GetFlattenedField(index), "partition a batch"));
  }
  return column;
}

std::string OverflowReason(const PartitionSource& source) {
  return fmt::format("its partition value by {} is out of range", ToString(source.transform));
}

void AppendToKey(std::optional<std::string_view> value, std::string& key) {
  const std::int32_t length = value ? static_cast<std::int32_t>(value->size()) : -1;
  key.append(reinterpret_cast<const char*>(&length), sizeof length);
  if (value) key += *value;
}

}  // namespace

Result<Partitioner> Partitioner::Make(const Schema& schema, const PartitionSpec& spec) {
  Partitioner partitioner;
  for (const PartitionField& field : spec.fields) {
    PartitionSource source = SourceOf(field, schema);
    if (field.transform.kind == TransformKind::kUnknown ||
        (!source.path.empty() && !TransformResult(field.transform, source.type))) {
      return NotSupported(
          fmt::format("weir cannot apply the transform of the table's partition field '{}'",
                      Printable(field.name)),
          "give the table other partitions with `partition_by`");
    }
    partitioner.sources_.push_back(std::move(source));
  }
  partitioner.columns_.resize(spec.fields.size());
  return partitioner;
}

Result<std::span<const std::int32_t>> Partitioner::Assign(const arrow::RecordBatch& batch) {
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const PartitionSource& source = sources_[index];
    if (source.path.empty()) continue;
    WEIR_ASSIGN(const auto column, ColumnOf(source, batch));
    columns_[index].Fill(source.transform, source.type, *column->data());
    if (const auto& overflows = columns_[index].overflows(); !overflows.empty()) {
      return NotSupported(fmt::format("cannot write {} in '{}': {}",
                                      TextAt(*column->data(), source.type, overflows.front()),
                                      Printable(source.name), OverflowReason(source)));
    }
  }
  assigned_.resize(batch.num_rows());
  std::string key;
  std::int32_t number = -1;
  for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
    key.clear();
    for (std::size_t index = 0; index < sources_.size(); ++index) {
      AppendToKey(sources_[index].path.empty() ? std::nullopt : columns_[index].at(row), key);
    }
    if (number < 0 || key != *keys_[number]) {
      const auto [entry, is_new] = numbers_.try_emplace(key, count());
      if (is_new) keys_.push_back(&entry->first);
      number = entry->second;
    }
    assigned_[row] = number;
  }
  return assigned_;
}

std::vector<PartitionValue> Partitioner::ValuesOf(std::int32_t number) const {
  std::vector<PartitionValue> values(sources_.size());
  std::string_view key = *keys_[number];
  for (PartitionValue& value : values) {
    std::int32_t length = 0;
    std::memcpy(&length, key.data(), sizeof length);
    key.remove_prefix(sizeof length);
    if (length < 0) continue;
    value = key.substr(0, length);
    key.remove_prefix(length);
  }
  return values;
}

void Partitioner::Clear() {
  keys_.clear();
  numbers_.clear();
}

RowScreen PartitionScreen(const Schema& schema, const PartitionSpec& spec) {
  std::vector<PartitionSource> sources;
  for (const PartitionField& field : spec.fields) {
    PartitionSource source = SourceOf(field, schema);
    if (!source.path.empty() && MayOverflow(source.transform, source.type) &&
        TransformResult(source.transform, source.type)) {
      sources.push_back(std::move(source));
    }
  }
  if (sources.empty()) return {};
  return [sources](const arrow::RecordBatch& batch, std::span<const ChangeKind> /*changes*/,
                   const RefuseRow& refuse) {
    TransformedColumn values;
    for (const PartitionSource& source : sources) {
      // The writer meets the same failure, and reports it.
      const auto column = ColumnOf(source, batch);
      if (!column) continue;
      const arrow::ArrayData& data = *(*column)->data();
      values.Fill(source.transform, source.type, data);
      for (const std::int64_t row : values.overflows()) {
        refuse(row, {.field = source.name,
                     .value = TextAt(data, source.type, row),
                     .reason = OverflowReason(source)});
      }
    }
  };
}

}  // namespace weir::iceberg
