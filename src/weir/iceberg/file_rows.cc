#include "weir/iceberg/file_rows.h"

#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"
#include "weir/columnar/arrow_type.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/little_endian.h"
#include "weir/iceberg/name_mapping.h"
#include "weir/iceberg/partition_tuple.h"
#include "weir/iceberg/schema.h"

namespace weir::iceberg {
namespace {

using ArrayPtr = std::shared_ptr<arrow::Array>;
using Constants = std::map<int, std::string>;

bool HoldsConstant(const Field& field, const Constants& constants) {
  return constants.contains(field.id) ||
         std::ranges::any_of(field.type.children,
                             [&](const Field& child) { return HoldsConstant(child, constants); });
}

/// So that those which the file lacks read as null.
void MakeOptional(Schema& fields, const Constants& constants) {
  for (Field& field : fields) {
    if (!HoldsConstant(field, constants)) continue;
    field.required = false;
    MakeOptional(field.type.children, constants);
  }
}

Result<ArrayPtr> Repeated(std::string value, const Type& type, std::int64_t count) {
  constexpr std::string_view kAction = "repeat a partition's value";
  arrow::BufferVector buffers = {nullptr};
  if (type.kind == TypeKind::kDecimal) {
    value = SignExtended(value, 16);
    std::ranges::reverse(value);
  } else if (type.kind == TypeKind::kString || type.kind == TypeKind::kBinary) {
    const auto size = static_cast<std::int32_t>(value.size());
    buffers.push_back(arrow::Buffer::FromString(ToLittleEndian(0) + ToLittleEndian(size)));
  }
  buffers.push_back(arrow::Buffer::FromString(std::move(value)));
  const ArrayPtr one = arrow::MakeArray(arrow::ArrayData::Make(ToArrow(type), 1, buffers, 0));
  WEIR_ASSIGN(const auto scalar, FromArrow(one->GetScalar(0), kAction));
  return FromArrow(arrow::MakeArrayFromScalar(*scalar, count), kAction);
}

/// A partition's value that is not null means that its column, and every struct around it, is not.
Result<ArrayPtr> Filled(const ArrayPtr& read, const Field& field, const Constants& constants) {
  if (!HoldsConstant(field, constants)) return read;
  if (field.type.kind != TypeKind::kStruct) {
    if (read->null_count() == 0) return read;
    return Repeated(constants.at(field.id), field.type, read->length());
  }
  const auto& parent = static_cast<const arrow::StructArray&>(*read);
  arrow::ArrayVector children;
  for (int index = 0; index < parent.num_fields(); ++index) {
    WEIR_ASSIGN(children.emplace_back(),
                Filled(parent.field(index), field.type.children[index], constants));
  }
  return std::make_shared<arrow::StructArray>(ToArrow(field.type), read->length(), children);
}

/// The same values, as a type that differs in the names of its fields.
std::shared_ptr<arrow::ArrayData> Renamed(const arrow::ArrayData& values,
                                          const std::shared_ptr<arrow::DataType>& type) {
  std::shared_ptr<arrow::ArrayData> renamed = values.Copy();
  renamed->type = type;
  for (int index = 0; index < type->num_fields(); ++index) {
    renamed->child_data[index] = Renamed(*values.child_data[index], type->field(index)->type());
  }
  return renamed;
}

}  // namespace

Status CheckParquet(const LiveFile& file) {
  if (file.format == "parquet") return {};
  return NotSupported(fmt::format("the table has the {} file {}, and only Parquet is supported",
                                  Printable(file.format), Printable(file.uri)),
                      "read the table with another engine, or compact it there");
}

Result<bool> HasColumn(const Table& table, const LiveFile& file, const Field& column) {
  WEIR_ASSIGN(auto input, table.store->Open(file.uri));
  WEIR_ASSIGN(const Schema stored, ReadParquetSchema(std::move(input), file.uri));
  WEIR_ASSIGN(const Schema wanted, WithStoredNames(table.metadata, {column}, stored));
  return std::ranges::any_of(stored, [&](const Field& each) {
    return each.id >= 0 ? each.id == column.id : each.name == wanted.front().name;
  });
}

Result<FileRows> FileRows::Open(const Table& table, const LiveFile& file, const Schema& fields) {
  FileRows rows;
  const auto spec = table.metadata.specs.find(file.partition.spec_id);
  const std::size_t count = spec == table.metadata.specs.end() ? 0 : file.partition.values.size();
  for (std::size_t index = 0; index < count; ++index) {
    const PartitionField& field = spec->second.fields[index];
    const PartitionValue& value = file.partition.values[index];
    const std::vector<const Field*> path = PathToField(fields, field.source_id);
    if (field.transform.kind != TransformKind::kIdentity || !value || path.empty()) continue;
    if (auto constant = Normalized(*value, path.back()->type)) {
      rows.constants_[field.source_id] = *std::move(constant);
    }
  }
  rows.fields_ = fields;
  Schema stored = fields;
  MakeOptional(stored, rows.constants_);
  WEIR_ASSIGN(auto input, table.store->Open(file.uri));
  if (table.metadata.properties.contains(kNameMapping)) {
    rows.renamed_ = ToArrow(stored);
    WEIR_ASSIGN(const Schema columns, ReadParquetSchema(input, file.uri));
    WEIR_ASSIGN(stored, WithStoredNames(table.metadata, stored, columns));
  }
  WEIR_ASSIGN(rows.reader_, ParquetReader::Open(std::move(input), stored, file.uri));
  return rows;
}

Result<std::shared_ptr<arrow::RecordBatch>> FileRows::Next() {
  WEIR_ASSIGN(auto batch, reader_->Next());
  if (batch && renamed_) {
    arrow::ArrayDataVector values;
    for (int index = 0; index < batch->num_columns(); ++index) {
      values.push_back(Renamed(*batch->column_data(index), renamed_->field(index)->type()));
    }
    batch = arrow::RecordBatch::Make(renamed_, batch->num_rows(), std::move(values));
  }
  if (!batch || constants_.empty()) return batch;
  arrow::ArrayVector columns;
  for (int index = 0; index < batch->num_columns(); ++index) {
    WEIR_ASSIGN(columns.emplace_back(), Filled(batch->column(index), fields_[index], constants_));
  }
  return arrow::RecordBatch::Make(ToArrow(fields_), batch->num_rows(), std::move(columns));
}

}  // namespace weir::iceberg
