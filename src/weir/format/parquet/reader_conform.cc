#include "weir/format/parquet/reader_conform.h"

#include <arrow/api.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/extension_type.h>
#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/columnar/arrow_type.h"
#include "weir/format/parquet/allowance.h"

namespace weir {
namespace {

using Id = arrow::Type;
using ArrayPtr = std::shared_ptr<arrow::Array>;

int StoredId(const arrow::Field& stored) {
  if (!stored.metadata()) return -1;
  return static_cast<int>(
      ParseInt64(stored.metadata()->Get("PARQUET:field_id").ValueOr("")).value_or(-1));
}

template <typename Temporal>
int Digits(const arrow::DataType& type) {
  return 3 * static_cast<int>(dynamic_cast<const Temporal&>(type).unit());
}

Type FromStoredType(const arrow::DataType& type);

Type FromStoredNested(const arrow::DataType& type) {
  if (type.id() == Id::MAP) {
    const auto& map = dynamic_cast<const arrow::MapType&>(type);
    return Type::Map(FromStored(*map.key_field()), FromStored(*map.item_field()));
  }
  if (type.id() != Id::STRUCT) return Type::List(FromStored(*type.field(0)));
  std::vector<Field> fields;
  for (const auto& field : type.fields()) fields.push_back(FromStored(*field));
  return Type::Struct(std::move(fields));
}

Type FromStoredExtension(const arrow::ExtensionType& type) {
  if (type.extension_name() == "arrow.json") return Type::Of(TypeKind::kJson);
  return FromStoredType(*type.storage_type());
}

Type FromStoredType(const arrow::DataType& type) {
  if (arrow::is_nested(type.id())) return FromStoredNested(type);
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type);
      decimal != nullptr && decimal->precision() <= kMaxDecimalPrecision) {
    return Type::Decimal(decimal->precision(), decimal->scale());
  }
  switch (type.id()) {
    case Id::BOOL: return Type::Of(TypeKind::kBoolean);
    case Id::INT8: return Type::Of(TypeKind::kInt8);
    case Id::UINT8:
    case Id::INT16: return Type::Of(TypeKind::kInt16);
    case Id::UINT16:
    case Id::INT32: return Type::Of(TypeKind::kInt32);
    case Id::UINT32: return Type::Of(TypeKind::kUInt32);
    case Id::INT64: return Type::Of(TypeKind::kInt64);
    case Id::UINT64: return Type::Of(TypeKind::kUInt64);
    case Id::HALF_FLOAT:
    case Id::FLOAT: return Type::Of(TypeKind::kFloat);
    case Id::DOUBLE: return Type::Of(TypeKind::kDouble);
    case Id::STRING:
    case Id::LARGE_STRING:
    case Id::STRING_VIEW: return Type::Of(TypeKind::kString);
    case Id::BINARY:
    case Id::LARGE_BINARY:
    case Id::BINARY_VIEW: return Type::Of(TypeKind::kBinary);
    case Id::FIXED_SIZE_BINARY:
      return Type::Of(type.byte_width() == 16 ? TypeKind::kUuid : TypeKind::kBinary);
    case Id::DATE32:
    case Id::DATE64: return Type::Of(TypeKind::kDate);
    case Id::TIME32:
    case Id::TIME64: return Type::Time(Digits<arrow::TimeType>(type));
    case Id::TIMESTAMP:
      return Type::Timestamp(Digits<arrow::TimestampType>(type),
                             !dynamic_cast<const arrow::TimestampType&>(type).timezone().empty());
    case Id::DICTIONARY:
      return FromStoredType(*dynamic_cast<const arrow::DictionaryType&>(type).value_type());
    case Id::EXTENSION: return FromStoredExtension(dynamic_cast<const arrow::ExtensionType&>(type));
    default: return {.kind = TypeKind::kUnsupported, .name = type.ToString()};
  }
}

bool HoldsBytes(const Type& type) {
  return type.kind == TypeKind::kString || type.kind == TypeKind::kJson ||
         type.kind == TypeKind::kBinary || type.kind == TypeKind::kUuid;
}

/// Whether a cast means the same values. The cast itself then refuses any that it would change.
bool IsReadableAs(const Type& stored, const Type& wanted) {
  return stored.kind == wanted.kind || (stored.is_integer() && wanted.is_integer()) ||
         (stored.kind == TypeKind::kUInt64 && wanted.kind == TypeKind::kDecimal) ||
         (stored.kind == TypeKind::kFloat && wanted.kind == TypeKind::kDouble) ||
         (HoldsBytes(stored) && HoldsBytes(wanted));
}

/// A cast spells out a dictionary, and so needs an allowance as much as reading does.
arrow::Result<ArrayPtr> CastTo(const arrow::Array& stored,
                               const std::shared_ptr<arrow::DataType>& type) {
  arrow::compute::ExecContext context(pq::Allowance::pool());
  return arrow::compute::Cast(stored, type, arrow::compute::CastOptions::Safe(), &context);
}

arrow::Result<ArrayPtr> Nulls(const Type& type, std::int64_t length) {
  return arrow::MakeArrayOfNull(ToArrow(type), length, pq::Allowance::pool());
}

/// A field that is being read.
struct Place {
  const Field& field;
  std::string path;
  /// The slots in which a struct around it is null, and so the field too, whatever it is declared.
  std::int64_t hidden_slots = 0;

  [[nodiscard]] Place Child(const Field& child, std::int64_t hidden = 0) const {
    return {.field = child,
            .path = path.empty() ? child.name : path + "." + child.name,
            .hidden_slots = hidden};
  }

  [[nodiscard]] std::unexpected<Error> Misfit(std::string_view reason) const {
    return Fail(ErrorKind::kExternal, "parquet-unreadable",
                Printable(fmt::format("field '{}' {}", path, reason)));
  }

  [[nodiscard]] Result<ArrayPtr> Take(arrow::Result<ArrayPtr> array) const {
    if (!array.ok()) return Misfit("cannot be converted: " + array.status().message());
    return std::move(array).ValueUnsafe();
  }
};

Result<ArrayPtr> ConformField(ArrayPtr stored, const Place& place);

/// The buffers of `stored`, as another type over other children.
ArrayPtr WithChildren(const arrow::Array& stored, std::shared_ptr<arrow::DataType> type,
                      const arrow::ArrayVector& children) {
  const std::shared_ptr<arrow::ArrayData> data = stored.data()->Copy();
  data->type = std::move(type);
  data->child_data.clear();
  for (const ArrayPtr& child : children) data->child_data.push_back(child->data());
  return arrow::MakeArray(data);
}

ArrayPtr ChildOf(const arrow::Array& array, int index) {
  return arrow::MakeArray(array.data()->child_data[index]);
}

Result<ArrayPtr> ConformStruct(const arrow::Array& stored, const Place& place) {
  const std::int64_t hidden = std::max(place.hidden_slots, stored.null_count());
  arrow::ArrayVector children;
  std::size_t next = 0;
  for (const Field& field : place.field.type.children) {
    const Place child = place.Child(field, hidden);
    ArrayPtr values;
    if (const auto index = FindStored(stored.type()->fields(), field, next)) {
      values = ChildOf(stored, *index);
      next = *index + 1;
    } else if (field.required) {
      return child.Misfit("is required, and the file lacks it");
    } else {
      WEIR_ASSIGN(values, child.Take(Nulls(field.type, stored.offset() + stored.length())));
    }
    WEIR_ASSIGN(children.emplace_back(), ConformField(std::move(values), child));
  }
  return WithChildren(stored, ToArrow(place.field.type), children);
}

Result<ArrayPtr> ConformList(const arrow::Array& stored, const Place& place) {
  // Large and fixed-size lists have offsets of another form.
  WEIR_ASSIGN(const ArrayPtr list,
              place.Take(CastTo(stored, arrow::list(stored.type()->field(0)))));
  WEIR_ASSIGN(const ArrayPtr elements,
              ConformField(ChildOf(*list, 0), place.Child(place.field.type.children[0])));
  return WithChildren(*list, ToArrow(place.field.type), {elements});
}

Result<ArrayPtr> ConformMap(const arrow::Array& stored, const Place& place) {
  const std::vector<Field>& fields = place.field.type.children;
  const ArrayPtr entries = ChildOf(stored, 0);
  WEIR_ASSIGN(const ArrayPtr keys, ConformField(ChildOf(*entries, 0), place.Child(fields[0])));
  WEIR_ASSIGN(const ArrayPtr values, ConformField(ChildOf(*entries, 1), place.Child(fields[1])));
  const std::shared_ptr<arrow::DataType> type = ToArrow(place.field.type);
  return WithChildren(stored, type,
                      {WithChildren(*entries, type->field(0)->type(), {keys, values})});
}

Result<ArrayPtr> ConformValues(const arrow::Array& stored, const Place& place) {
  const Type& wanted = place.field.type;
  if (const Type found = FromStoredType(*stored.type()); !IsReadableAs(found, wanted)) {
    return place.Misfit(fmt::format("is {}, and not {}", ToString(found), ToString(wanted)));
  }
  switch (wanted.kind) {
    case TypeKind::kStruct: return ConformStruct(stored, place);
    case TypeKind::kList: return ConformList(stored, place);
    case TypeKind::kMap: return ConformMap(stored, place);
    default: return place.Take(CastTo(stored, ToArrow(wanted)));
  }
}

Result<ArrayPtr> ConformField(ArrayPtr stored, const Place& place) {
  const Field& field = place.field;
  if (field.type.kind == TypeKind::kUnsupported) {
    return place.Misfit(fmt::format("is {}, which weir cannot read", field.type.name));
  }
  if (stored->type_id() == Id::NA) {
    WEIR_ASSIGN(stored, place.Take(Nulls(field.type, stored->length())));
  }
  if (const auto* extension = dynamic_cast<const arrow::ExtensionArray*>(stored.get())) {
    stored = ArrayPtr(extension->storage());
  }
  WEIR_ASSIGN(ArrayPtr array, ConformValues(*stored, place));
  if (!field.required || array->null_count() == 0) return array;
  if (array->null_count() > place.hidden_slots) return place.Misfit("is required, and has nulls");
  const std::shared_ptr<arrow::ArrayData> data = array->data()->Copy();
  data->buffers[0] = nullptr;
  data->null_count = 0;
  return arrow::MakeArray(data);
}

}  // namespace

Field FromStored(const arrow::Field& stored) {
  return {.name = stored.name(),
          .type = FromStoredType(*stored.type()),
          .required = !stored.nullable(),
          .id = StoredId(stored)};
}

std::optional<int> FindStored(const arrow::FieldVector& stored, const Field& wanted,
                              std::size_t guess) {
  const auto matches = [&](const auto& field) {
    const int id = wanted.id >= 0 ? StoredId(*field) : -1;
    return id >= 0 ? id == wanted.id : field->name() == wanted.name;
  };
  if (guess < stored.size() && matches(stored[guess])) return static_cast<int>(guess);
  const auto found = std::ranges::find_if(stored, matches);
  if (found == stored.end()) return std::nullopt;
  return static_cast<int>(found - stored.begin());
}

Result<std::shared_ptr<arrow::RecordBatch>> Conform(const arrow::RecordBatch& stored,
                                                    const Schema& schema) {
  const Field row{.type = Type::Struct(schema)};
  const arrow::StructArray rows(arrow::struct_(stored.schema()->fields()), stored.num_rows(),
                                stored.columns());
  WEIR_ASSIGN(const ArrayPtr conformed, ConformStruct(rows, {.field = row}));
  return arrow::RecordBatch::Make(ToArrow(schema), stored.num_rows(),
                                  conformed->data()->child_data);
}

}  // namespace weir
