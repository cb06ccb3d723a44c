#include "weir/iceberg/partition_tuple.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/avro/binary.h"
#include "weir/iceberg/bounds.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/little_endian.h"

namespace weir::iceberg {
namespace {

constexpr std::size_t kUuidBytes = 16;

/// The fewest that hold every decimal of the type, with its sign.
std::size_t DecimalBytes(const Type& type) {
  return static_cast<std::size_t>(std::ceil(((type.precision * std::log2(10.0)) + 1) / 8));
}

std::uint32_t TakeCodePoint(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto ones = static_cast<std::size_t>(std::countl_one(lead));
  const std::string_view bytes = text.substr(0, std::max<std::size_t>(ones, 1));
  std::uint32_t point = lead & (0x7FU >> ones);
  for (const char byte : bytes.substr(1)) {
    point = (point << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  text.remove_prefix(bytes.size());
  return point;
}

/// Escapes as Iceberg's Java library does, and also the letters beyond ASCII that it lets through,
/// which Avro's specification forbids. Readers go by field id.
std::string AvroName(std::string_view name) {
  std::string safe;
  while (!name.empty()) {
    const std::uint32_t point = TakeCodePoint(name);
    const bool is_digit = point >= '0' && point <= '9';
    const bool is_letter = (point >= 'a' && point <= 'z') || (point >= 'A' && point <= 'Z');
    if (is_digit && safe.empty()) safe += '_';
    if (is_digit || is_letter || point == '_') {
      safe += static_cast<char>(point);
    } else {
      safe += fmt::format("_x{:X}", point);
    }
  }
  return safe;
}

Json AvroType(const PartitionField& field) {
  using enum TypeKind;
  const Type& type = field.type;
  // Avro allows a name to be defined once.
  const auto fixed = [&](std::size_t size, Json members) {
    members.update({{"type", "fixed"}, {"name", fmt::format("f{}", field.id)}, {"size", size}});
    return members;
  };
  switch (type.kind) {
    case kBoolean: return "boolean";
    case kInt64: return "long";
    case kFloat: return "float";
    case kDouble: return "double";
    case kString: return "string";
    case kDate: return {{"type", "int"}, {"logicalType", "date"}};
    case kTime: return {{"type", "long"}, {"logicalType", "time-micros"}};
    case kTimestamp:
      return {{"type", "long"}, {"logicalType", "timestamp-micros"}, {"adjust-to-utc", type.zoned}};
    case kUuid: return fixed(kUuidBytes, {{"logicalType", "uuid"}});
    case kBinary:
      return type.max_length == 0 ? Json("bytes") : fixed(type.max_length, Json::object());
    case kDecimal:
      return fixed(
          DecimalBytes(type),
          {{"logicalType", "decimal"}, {"precision", type.precision}, {"scale", type.scale}});
    default: return "int";
  }
}

void AppendValue(const std::string& value, const Type& type, std::string& out) {
  using enum TypeKind;
  if (type.kind == kInt32 || type.kind == kDate) {
    avro::AppendLong(FromLittleEndian<std::int32_t>(value), out);
  } else if (type.kind == kInt64 || type.kind == kTime || type.kind == kTimestamp) {
    avro::AppendLong(FromLittleEndian<std::int64_t>(value), out);
  } else if (type.kind == kString || (type.kind == kBinary && type.max_length == 0)) {
    avro::AppendBytes(value, out);
  } else {
    out += type.kind == kDecimal ? SignExtended(value, DecimalBytes(type)) : value;
  }
}

/// The binary form for the type that the manifest was written with.
std::string StoredValue(const avro::Datum& datum) {
  switch (datum.type->kind) {
    case avro::Kind::kBoolean: return ToLittleEndian(static_cast<std::int8_t>(datum.number));
    case avro::Kind::kInt: return ToLittleEndian(static_cast<std::int32_t>(datum.number));
    case avro::Kind::kLong: return ToLittleEndian(datum.number);
    default: return std::string(datum.bytes);
  }
}

/// All NaNs are one partition.
template <typename Float>
std::string FloatingValue(Float value) {
  return ToLittleEndian(std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value);
}

std::optional<std::string> DecimalValue(std::string_view value, const Type& type) {
  value = WithoutSignExtension(value);
  if (value.empty() || value.size() > DecimalBytes(type)) return std::nullopt;
  return std::string(value);
}

/// Some engines have written a UUID as text.
std::optional<std::string> UuidValue(std::string_view value) {
  if (value.size() == kUuidBytes) return std::string(value);
  std::string digits(value);
  std::erase(digits, '-');
  if (digits.size() != 2 * kUuidBytes) return std::nullopt;
  std::string bytes;
  for (const char* pair = digits.data(); bytes.size() < kUuidBytes; pair += 2) {
    std::uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

/// By id; by place in the oldest manifests, which have none.
const avro::Datum* FindValue(const avro::Datum& record, int id, std::size_t place) {
  if (record.is_null() || record.type->kind != avro::Kind::kRecord) return nullptr;
  const auto& fields = record.type->children;
  for (std::size_t index = 0; index < fields.size(); ++index) {
    if (fields[index].field_id == id) return &record.items[index];
  }
  return place < fields.size() && !fields[place].field_id ? &record.items[place] : nullptr;
}

}  // namespace

bool HasWritableTuples(const PartitionSpec& spec) {
  return std::ranges::none_of(spec.fields, [](const PartitionField& field) {
    return field.type.kind == TypeKind::kUnsupported;
  });
}

Json TupleSchema(const PartitionSpec& spec) {
  Json fields = Json::array();
  std::set<std::string> names;
  for (const PartitionField& field : spec.fields) {
    std::string name = AvroName(field.name);
    while (name.empty() || !names.insert(name).second) name += '_';
    Json json = {{"field-id", field.id},
                 {"name", name},
                 {"type", Json::array({"null", AvroType(field)})},
                 {"default", nullptr}};
    if (name != field.name) json["iceberg-field-name"] = field.name;
    fields.push_back(std::move(json));
  }
  return {{"type", "record"}, {"name", "r102"}, {"fields", std::move(fields)}};
}

void AppendTuple(const PartitionSpec& spec, std::span<const PartitionValue> values,
                 std::string& out) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    avro::AppendLong(values[index] ? 1 : 0, out);
    if (values[index]) AppendValue(*values[index], spec.fields[index].type, out);
  }
}

Result<std::vector<PartitionValue>> ReadTuple(const PartitionSpec& spec,
                                              const avro::Datum& record) {
  std::vector<PartitionValue> values;
  for (const PartitionField& field : spec.fields) {
    const avro::Datum* datum = FindValue(record, field.id, values.size());
    PartitionValue& value = values.emplace_back();
    if (field.transform.kind == TransformKind::kVoid) continue;
    if (datum != nullptr && datum->is_null()) continue;
    if (datum != nullptr) value = Normalized(StoredValue(*datum), field.type);
    if (!value) {
      return avro::Malformed(fmt::format("an entry has no {} for the partition field '{}'",
                                         ToString(field.type), Printable(field.name)));
    }
  }
  return values;
}

std::optional<std::string> Normalized(std::string_view value, const Type& type) {
  using enum TypeKind;
  const auto sized = [&](std::size_t size) {
    return value.size() == size ? std::optional<std::string>(value) : std::nullopt;
  };
  switch (type.kind) {
    case kBoolean: return sized(1);
    case kInt32:
    case kDate: return sized(4);
    case kInt64:
      if (value.size() != 4) return sized(8);
      return ToLittleEndian<std::int64_t>(FromLittleEndian<std::int32_t>(value));
    case kTime:
    case kTimestamp: return sized(8);
    case kFloat:
      if (value.size() != 4) return std::nullopt;
      return FloatingValue(FromLittleEndian<float>(value));
    case kDouble:
      if (value.size() == 4) return FloatingValue<double>(FromLittleEndian<float>(value));
      if (value.size() != 8) return std::nullopt;
      return FloatingValue(FromLittleEndian<double>(value));
    case kDecimal: return DecimalValue(value, type);
    case kUuid: return UuidValue(value);
    case kBinary: return sized(type.max_length == 0 ? value.size() : type.max_length);
    default: return std::string(value);
  }
}

std::string SignExtended(std::string_view value, std::size_t width) {
  const char sign = static_cast<signed char>(value[0]) < 0 ? '\xFF' : '\0';
  return std::string(width - value.size(), sign).append(value);
}

}  // namespace weir::iceberg
