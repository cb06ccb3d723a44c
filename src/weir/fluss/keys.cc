#include "weir/fluss/keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "weir/base/murmur.h"
#include "weir/base/text.h"
#include "weir/columnar/number.h"
#include "weir/fluss/property.h"
#include "weir/fluss/row_format.h"
#include "weir/format/binary_numbers.h"

namespace weir::fluss {
namespace {

using enum TypeRoot;

std::unexpected<Error> Unsupported(const Table& table, std::string_view what) {
  return Fail(ErrorKind::kInvalid, "not-supported",
              fmt::format("cannot write the keys of {}: it has {}", Describe(table), what));
}

Result<KeyFormat> LakeKeyFormat(const Table& table) {
  const std::string lake = PropertyOf(table, "table.datalake.format");
  if (lake.empty() || lake == "lance") return KeyFormat::kFluss;
  if (lake == "paimon") return KeyFormat::kPaimon;
  if (lake == "iceberg") return KeyFormat::kIceberg;
  return Unsupported(table, "the table.datalake.format " + Printable(lake));
}

bool CanHold(KeyFormat format, const TableColumn& column) {
  if (format == KeyFormat::kFluss) return true;
  if (!column.children.empty()) return false;
  return format == KeyFormat::kPaimon || (column.root != kBoolean && column.root != kTinyInt &&
                                          column.root != kSmallInt && column.root != kTimestampLtz);
}

/// The bytes that Iceberg's bucket transform hashes.
void AppendIcebergKey(const ValueView& view, std::int64_t row, std::string& out) {
  switch (view.root()) {
    case kInt:
    case kDate: return AppendFixed<std::int64_t>(view.At<std::int32_t>(row), out);
    case kFloat: return AppendFixed(view.At<std::int32_t>(row), out);
    case kBigInt:
    case kDouble: return AppendFixed(view.At<std::int64_t>(row), out);
    case kDecimal: return AppendTwosComplement(view.At<Int128>(row), out);
    case kTime: return AppendFixed(view.MomentAt(row).millis * 1000, out);
    case kTimestamp: {
      const Moment moment = view.MomentAt(row);
      return AppendFixed((moment.millis * 1000) + (moment.nanos / 1000), out);
    }
    default: out += view.BytesAt(row);
  }
}

/// Unlike the standard, it mixes each last byte as a signed word of its own.
std::int32_t FlussMurmur(std::string_view bytes) {
  constexpr std::uint32_t kSeed = 42;
  std::string_view tail = bytes;
  std::uint32_t hash = murmur::MixWords(kSeed, tail);
  for (const char byte : tail) hash = murmur::Mix(hash, static_cast<std::int8_t>(byte));
  return murmur::Finish(hash, bytes.size());
}

}  // namespace

Result<KeyEncoder> KeyEncoder::Make(const Table& table, KeyFormat format,
                                    std::vector<int> columns) {
  if (format == KeyFormat::kIceberg && columns.size() > 1) {
    return Unsupported(table, "a key of several columns, which its lake format does not allow");
  }
  for (const int index : columns) {
    const TableColumn& column = table.columns[index];
    if (CanHold(format, column)) continue;
    return Unsupported(table, fmt::format("the key column '{}' of type {}, which its lake format "
                                          "does not allow",
                                          Printable(column.name), Printable(TypeName(column))));
  }
  return KeyEncoder(format, std::move(columns));
}

Result<KeyEncoder> KeyEncoder::OfPrimaryKey(const Table& table) {
  std::vector<int> columns = table.primary_key;
  std::erase_if(columns,
                [&](int index) { return std::ranges::contains(table.partition_key, index); });
  if (columns.empty()) return KeyEncoder(KeyFormat::kFluss, {});
  WEIR_ASSIGN(KeyFormat format, LakeKeyFormat(table));
  const std::string version = PropertyOf(table, "table.kv.format-version");
  if (version == "2") {
    // Only Fluss's own bytes can be looked up by a prefix.
    if (columns != table.bucket_key) format = KeyFormat::kFluss;
  } else if (!version.empty() && version != "1") {
    return Unsupported(table, "the table.kv.format-version " + Printable(version));
  }
  return Make(table, format, std::move(columns));
}

Result<KeyEncoder> KeyEncoder::OfBucketKey(const Table& table) {
  if (table.bucket_key.empty()) return KeyEncoder(KeyFormat::kFluss, {});
  WEIR_ASSIGN(const KeyFormat format, LakeKeyFormat(table));
  return Make(table, format, table.bucket_key);
}

void KeyEncoder::Encode(const RowView& view, std::int64_t row, std::string& key) const {
  key.clear();
  switch (format_) {
    case KeyFormat::kFluss:
      for (const int index : columns_) AppendCompacted(view[index], row, key);
      return;
    case KeyFormat::kPaimon: return AppendPaimonRow(view, columns_, row, key);
    case KeyFormat::kIceberg: return AppendIcebergKey(view[columns_[0]], row, key);
  }
}

std::int32_t BucketOfKey(KeyFormat format, std::string_view key, std::int32_t bucket_count) {
  constexpr std::int32_t kLargest = std::numeric_limits<std::int32_t>::max();
  if (format == KeyFormat::kIceberg) return (murmur::Hash(key) & kLargest) % bucket_count;
  std::int32_t hash = FlussMurmur(key);
  if (format == KeyFormat::kFluss) {
    hash = murmur::Finish(murmur::Mix(0, hash), sizeof hash);
    if (hash < -kLargest) return 0;
  }
  return std::abs(hash % bucket_count);
}

}  // namespace weir::fluss
