#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/avro/binary.h"
#include "weir/format/avro/container.h"
#include "weir/format/avro/schema.h"

namespace weir::avro {

/// How deep a value of a recursive type may go, in records, arrays, maps and unions.
inline constexpr int kMaxValueDepth = 512;
inline constexpr std::string_view kTooDeep = "it is nested too deeply";

/// Bounds the work on values, some of which take no bytes: a null, or a record of nothing else. A
/// few bytes could otherwise claim billions. It also bounds what a message grows to beyond its own
/// bytes, by decompression, names and defaults.
class Budget {
 public:
  explicit Budget(std::size_t bytes = 0) : left_(kFree) { Earn(bytes); }

  void Earn(std::size_t bytes) { left_ += kPerByte * static_cast<std::int64_t>(bytes); }

  /// Pays for `count` values of `type`, or fails the input.
  bool Spend(std::int64_t count, const Node& type, Decoder& input) {
    const bool affordable = count <= left_ && (left_ -= count * type.weight) >= 0;
    if (!affordable) input.Fail("it claims more values than its bytes can hold");
    return !input.failed();
  }

  /// Spend, for values that take room in a column.
  bool Keep(std::int64_t count, const Node& type, Decoder& input) {
    return Spend(count, type, input) && Grow(count * sizeof(std::int64_t), input);
  }

  /// Counts bytes that were made, or fails the input.
  bool Grow(std::size_t bytes, Decoder& input) {
    grown_ += static_cast<std::int64_t>(bytes);
    if (grown_ > kMaxGrowth) input.Fail("it expands to more than 256 MiB");
    return !input.failed();
  }

 private:
  static constexpr std::int64_t kMaxGrowth = 256 * kMiB;
  static constexpr std::int64_t kFree = 65'536;
  static constexpr std::int64_t kPerByte = 16;

  std::int64_t left_;
  std::int64_t grown_ = 0;
};

/// Moves past a value that has been paid for, or fails the input.
void Skip(const Node& type, Decoder& input, Budget& budget, int depth = 0);

/// Appends a view of each datum of the block to `datums`. After a failure, which leaves the rest of
/// the block unreadable, those before it are there.
Status SplitBlock(const Schema& schema, const Block& block, std::vector<std::string_view>& datums);

}  // namespace weir::avro
