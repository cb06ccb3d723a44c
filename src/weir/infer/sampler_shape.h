#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "weir/infer/sampler_scalars.h"

namespace weir::sampler {

/// The kinds of JSON value, as bits.
enum Kind : std::uint8_t {
  kBoolean = 1U << 0U,
  kNumber = 1U << 1U,
  kString = 1U << 2U,
  kArray = 1U << 3U,
  kObject = 1U << 4U,
};

/// All that was seen at one place in the records. Its size does not grow with their number.
struct Shape {
  /// Notes a value that is not null. False if its content no longer matters.
  bool Note(Kind kind);
  /// Forgets the content: only `json` takes these values.
  void GiveUp(std::string_view why);

  /// The member with this key, or null.
  Shape* Find(std::string_view wanted);
  Shape& AddMember(std::string_view new_key);
  /// The shape of an array's elements or of a map's values.
  Shape& Inner();

  void Merge(const Shape& other);
  /// The shape that all the members have together.
  [[nodiscard]] Shape MergedMembers() const;
  /// Makes a map of an object.
  void Fold(std::string_view why);

  [[nodiscard]] bool is_struct() const { return kinds == kObject && !is_json && !is_map; }

  /// In the object that has this member.
  std::string key;
  /// Those that are not null.
  std::int64_t values = 0;
  std::int64_t nulls = 0;
  unsigned kinds = 0;
  bool is_json = false;
  bool is_map = false;
  /// An object had `key` more than once.
  bool repeated = false;
  /// Why it is JSON or a map. A literal.
  std::string_view reason;
  Numbers numbers;
  Texts texts;
  /// A struct's members, in the order of their first appearance; or else Inner(), once it is used.
  std::vector<Shape> children;
  std::map<std::string, std::size_t, std::less<>> positions;
};

/// About the most bytes that a member with this key takes, in memory or in a contract.
std::int64_t Weight(std::string_view key, int depth);

/// Makes maps of the widest objects, and at last JSON of whole columns, until `record` weighs at
/// most `limit`, which its keys alone must not exceed. Returns its weight.
std::int64_t Shrink(Shape& record, std::int64_t limit);

}  // namespace weir::sampler
