#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "weir/model/type.h"

namespace weir::sampler {

/// A type that takes all that was seen, and why, where that is not evident.
struct Choice {
  Type type;
  std::string remark;
};

/// What decides the type of a field's numbers.
class Numbers {
 public:
  /// `token` is a valid JSON number.
  void Add(std::string_view token);
  void Merge(const Numbers& other);
  /// `name` is the column's, which tells a number that will grow.
  [[nodiscard]] Choice Choose(std::string_view name) const;

 private:
  [[nodiscard]] Choice ChooseInteger(std::string_view name) const;

  /// The most digits that a value needs before the point and after it, and the most written there.
  std::int64_t whole_digits_ = 0;
  std::int64_t places_ = 0;
  std::int64_t written_places_ = 0;
  std::int64_t least_integer_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t greatest_integer_ = std::numeric_limits<std::int64_t>::min();
  bool beyond_long_ = false;
  bool beyond_double_ = false;
  /// An exponent or `-0.0`, which the writers of floating-point numbers use.
  bool written_as_floating_ = false;
};

/// What decides the type of a field's strings.
class Texts {
 public:
  void Add(std::string_view text);
  void Merge(const Texts& other) { forms_ |= other.forms_; }
  [[nodiscard]] Choice Choose() const;

 private:
  unsigned forms_ = 0;
};

}  // namespace weir::sampler
