#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/document/node.h"
#include "weir/document/regex.h"

namespace weir {

/// Nobody reads more, and a hostile file could have a hundred thousand.
inline constexpr std::size_t kMostSchemaErrors = 500;

struct SchemaError {
  /// The value at fault. For an unknown key it is that member, and for a missing one the object.
  const Node* node = nullptr;
  Diagnostic diagnostic;
  /// The member of the schema that failed.
  const Node* keyword = nullptr;
};

/// What is said of a value of the wrong type, whose other errors tell people nothing new.
enum class Mistyped : std::uint8_t { kTypeOnly, kEveryKeyword };

/// A JSON Schema of draft 2019-09 or 2020-12, as far as the embedded schemas use them.
/// `format` is an annotation, and `errorMessage` gives the hint of the keywords beside it.
class JsonSchema {
 public:
  /// Refuses a keyword that it does not implement, and a `$ref` that leaves the schema.
  static Result<JsonSchema> Compile(std::string_view json);

  /// The errors point into `instance`. A failed `$ref`, `allOf`, `then` or `else` reports the
  /// keyword inside it; `anyOf`, `oneOf` and `not` report themselves.
  [[nodiscard]] std::vector<SchemaError> Validate(const Node& instance,
                                                  Mistyped mistyped = Mistyped::kTypeOnly) const;
  /// The same for a part of a document, against the schema that `definition` leads to from
  /// `$defs`. `way` goes from the document's root to that part.
  [[nodiscard]] std::vector<SchemaError> ValidatePart(
      std::span<const Node* const> way, std::span<const std::string_view> definition) const;

 private:
  class Compiler;
  class Validator;

  /// On the heap, so that the pointers into it survive a move.
  std::unique_ptr<const Node> root_;
  /// Both by the keyword's node.
  std::unordered_map<const Node*, const Node*> references_;
  std::unordered_map<const Node*, Regex> patterns_;
  bool has_unevaluated_properties_ = false;
};

}  // namespace weir
