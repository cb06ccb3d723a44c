#include "weir/iceberg/partition_path.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <ranges>
#include <string_view>

#include "weir/base/base64.h"
#include "weir/base/datetime.h"
#include "weir/base/random.h"
#include "weir/columnar/java_scalars.h"
#include "weir/columnar/number.h"
#include "weir/iceberg/bounds.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

/// A key on S3 has 1,024 bytes at most, and also holds the table's location and the file's name.
constexpr std::size_t kLongestPath = 640;
constexpr std::size_t kShortestCut = 16;

/// From two's complement, with the most significant byte first.
Int128 Signed(const auto& bytes) {
  if (bytes.empty()) return 0;
  Int128 number = static_cast<std::int8_t>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) number = (number << 8) | static_cast<unsigned char>(byte);
  return number;
}

std::int64_t Integer(std::string_view little_endian) {
  return static_cast<std::int64_t>(Signed(std::views::reverse(little_endian)));
}

Instant FromMicros(std::int64_t micros) {
  constexpr std::int64_t kPerSecond = 1'000'000;
  return {.seconds = FloorDivide(micros, kPerSecond),
          .nanos = static_cast<std::int32_t>(FloorModulo(micros, kPerSecond) * 1000)};
}

std::string TimestampText(std::int64_t micros, bool zoned) {
  std::string text = FormatTimestamp(FromMicros(micros), 6);
  text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return zoned ? text + "+00:00" : text;
}

std::string ValueText(const Type& type, std::string_view bytes) {
  switch (type.kind) {
    case TypeKind::kBoolean: return Integer(bytes) != 0 ? "true" : "false";
    case TypeKind::kInt32:
    case TypeKind::kInt64: return std::to_string(Integer(bytes));
    case TypeKind::kFloat:
    case TypeKind::kDouble:
      // By its size, since a value may be older than its column's widening.
      return bytes.size() == sizeof(float)
                 ? FormatFloating(std::bit_cast<float>(static_cast<std::int32_t>(Integer(bytes))))
                 : FormatFloating(std::bit_cast<double>(Integer(bytes)));
    case TypeKind::kDecimal: return JavaDecimalText(Signed(bytes), type.scale);
    case TypeKind::kString: return std::string(bytes);
    case TypeKind::kUuid: return FormatUuid(bytes);
    case TypeKind::kDate: return FormatDate(static_cast<std::int32_t>(Integer(bytes)));
    case TypeKind::kTime: return JavaTimeText(FromMicros(Integer(bytes)));
    case TypeKind::kTimestamp: return TimestampText(Integer(bytes), type.zoned);
    default: return EncodeBase64(bytes);
  }
}

std::string HumanText(const PartitionField& field, const PartitionValue& value) {
  constexpr std::int64_t kEpochYear = 1970;
  if (!value) return "null";
  const std::int64_t ordinal = field.type.kind == TypeKind::kInt32 ? Integer(*value) : 0;
  switch (field.transform.kind) {
    case TransformKind::kYear: return fmt::format("{:04}", kEpochYear + ordinal);
    case TransformKind::kMonth:
      return fmt::format("{:04}-{:02}", kEpochYear + FloorDivide(ordinal, 12),
                         1 + FloorModulo(ordinal, 12));
    case TransformKind::kDay: return FormatDate(static_cast<std::int32_t>(Integer(*value)));
    case TransformKind::kHour:
      return fmt::format("{}-{:02}",
                         FormatDate(static_cast<std::int32_t>(FloorDivide(ordinal, 24))),
                         FloorModulo(ordinal, 24));
    default: return ValueText(field.type, *value);
  }
}

/// As in a form's data, and only so many whole characters as leave `out` within `limit`.
void AppendEscaped(std::string_view text, std::size_t limit, std::string& out) {
  while (!text.empty()) {
    const std::size_t before = out.size();
    const std::string_view character = FirstCodePoints(text, 1);
    text.remove_prefix(character.size());
    for (const char byte : character) {
      if ((byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
          (byte >= '0' && byte <= '9') || std::string_view(".-*_").contains(byte)) {
        out += byte;
      } else {
        out += byte == ' ' ? "+" : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
      }
    }
    if (out.size() > limit) return out.resize(before);
  }
}

}  // namespace

std::string PartitionFolders(const PartitionSpec& spec, std::span<const PartitionValue> values) {
  std::string path;
  const std::size_t count = std::min(spec.fields.size(), values.size());
  for (std::size_t index = 0; index < count && path.size() < kLongestPath; ++index) {
    const std::size_t share = (kLongestPath - path.size()) / (count - index);
    const std::size_t limit = path.size() + std::clamp(share, kShortestCut, kLongestFileName);
    AppendEscaped(spec.fields[index].name, limit - 1, path);
    // With this in it, no name is `.` or `..`.
    path += '=';
    AppendEscaped(HumanText(spec.fields[index], values[index]), limit, path);
    path += '/';
  }
  return path;
}

}  // namespace weir::iceberg
