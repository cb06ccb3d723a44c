#include "weir/plan/stored_types.h"

namespace weir {

Type StoredInIceberg(const Type& type) {
  switch (type.kind) {
    case TypeKind::kInt8:
    case TypeKind::kInt16: return Type::Of(TypeKind::kInt32);
    case TypeKind::kUInt32: return Type::Of(TypeKind::kInt64);
    case TypeKind::kUInt64: return Type::Decimal(kUInt64Digits, 0);
    case TypeKind::kJson:
    case TypeKind::kString: return Type::Of(TypeKind::kString);
    case TypeKind::kBinary: return Type::Of(TypeKind::kBinary);
    case TypeKind::kTime: return Type::Time(kMicrosecondDigits);
    case TypeKind::kTimestamp: return Type::Timestamp(kMicrosecondDigits, type.zoned);
    default: return type;
  }
}

Type StoredInParquet(Type type) {
  constexpr int kNanosecondDigits = 9;
  type.max_length = 0;
  if (type.kind == TypeKind::kJson) type.kind = TypeKind::kString;
  if (type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp) {
    type.precision = type.precision > kMicrosecondDigits ? kNanosecondDigits : kMicrosecondDigits;
  }
  return type;
}

}  // namespace weir
