#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/limits.h"

namespace weir {

inline constexpr int kMaxDecimalPrecision = 38;
inline constexpr int kMaxTimePrecision = 9;
inline constexpr int kUInt64Digits = 20;

enum class TypeKind : std::uint8_t {
  kBoolean,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt32,
  kUInt64,
  kFloat,
  kDouble,
  kDecimal,
  kString,
  kBinary,
  kUuid,
  /// Any JSON value, kept as text.
  kJson,
  kDate,
  kTime,
  kTimestamp,
  kStruct,
  kList,
  kMap,
  /// A name that the dialect allows and weir cannot land, such as `geometry`.
  kUnsupported,
};

/// What a bare number counts, where it stands for a timestamp.
enum class EpochUnit : std::uint8_t { kSeconds, kMillis, kMicros, kNanos };

struct Field;

struct Type {
  TypeKind kind = TypeKind::kString;
  /// Decimal: all digits. Time and timestamp: the digits after the second, 0 to 9.
  int precision = 0;
  int scale = 0;
  /// String: the most characters. Binary: the most bytes. 0 is no limit.
  int max_length = 0;
  /// Timestamp: an instant, rather than a reading of a clock.
  bool zoned = false;
  /// Struct: its fields. List: `element`. Map: `key` and `value`.
  std::vector<Field> children;
  /// Unsupported: the name as written.
  std::string name;

  static Type Of(TypeKind kind);
  static Type Decimal(int precision, int scale);
  static Type Time(int precision);
  static Type Timestamp(int precision, bool zoned);
  static Type Struct(std::vector<Field> fields);
  /// These two give their children the names above.
  static Type List(Field element);
  static Type Map(Field key, Field value);

  [[nodiscard]] bool is_nested() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_floating() const;
  [[nodiscard]] bool is_numeric() const;
};

struct Field {
  std::string name;
  Type type;
  bool required = false;
  std::string description;
  /// Source fields: the key in the record, where that is not `name`.
  std::optional<std::string> source_name;
  /// Source fields: lets a number stand for a timestamp, in decoding or in a cast.
  std::optional<EpochUnit> epoch_unit;
  /// Target fields: the id that the table gave the field, or -1.
  int id = -1;
  Location location;
};

using Schema = std::vector<Field>;

/// The same kinds, parameters, field names and `required` flags, at every level.
bool operator==(const Type& left, const Type& right);

/// Case-sensitive.
std::optional<int> FindField(std::span<const Field> fields, std::string_view name);
std::vector<std::string> FieldNames(std::span<const Field> fields);

/// Gives the fields, at every depth, one place in a file.
void SetLocations(Schema& fields, const Location& location);
/// Without what says how a record spells it.
Field AsOutput(Field field);

/// In a contract's spelling: `decimal(18,2)`, `array<struct<sku: string not null>>`.
std::string ToString(const Type& type);

}  // namespace weir
