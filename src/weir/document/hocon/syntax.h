#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/document/hocon/parse.h"
#include "weir/document/node.h"

namespace weir::hocon {

/// A value as it was written, before anything is merged or substituted.
struct Value {
  enum class Kind : std::uint8_t {
    kScalar,
    /// Between the parts of a concatenation.
    kSpace,
    kList,
    kObject,
    kSubstitution,
    kConcatenation,
  };
  struct Field {
    std::string key;
    Location location;
    const Value* value = nullptr;
  };

  Kind kind = Kind::kScalar;
  Location location;
  NodeKind scalar = NodeKind::kString;
  std::string text;
  /// The items of a list, or the parts of a concatenation.
  std::vector<const Value*> parts;
  /// Of an object. A key may repeat.
  std::vector<Field> fields;

  /// What a substitution reads.
  std::vector<std::string> path;
  bool is_optional = false;
  /// Set only in the substitution that `+=` stands for: where its path starts.
  const Value* anchor = nullptr;
};

/// They point at each other, and the first is the root.
using Values = std::deque<Value>;

/// The variables of `scope` are put into quoted strings here, so that no value is expanded twice.
Result<Values> ReadSyntax(std::string_view text, const std::string& file, const Scope& scope);

std::unexpected<Error> TooLarge(const Location& location);
std::unexpected<Error> TooDeep(const Location& location);

}  // namespace weir::hocon
