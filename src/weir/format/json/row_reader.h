#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "weir/columnar/batch.h"
#include "weir/format/json/node.h"
#include "weir/format/json/tokens.h"

namespace weir::json {

/// Walks the tokens of an object, and appends its values straight to their columns.
class RowReader {
 public:
  virtual ~RowReader() = default;

  [[nodiscard]] virtual Tokens& tokens() = 0;

  /// Appends the object between the cursor and `end`. `bytes` is the text of the tokens.
  [[nodiscard]] virtual std::optional<Fault> Append(Node& root, Tokens::Mark end,
                                                    std::string_view bytes,
                                                    std::vector<Verdict>& adjusted) = 0;
};

std::unique_ptr<RowReader> MakeRowReader();

/// What a value that begins with `first` is, as in "an array".
std::string_view KindOf(char first);

Fault NotJson(std::string_view bytes, std::string_view reason);
/// After a walk that stopped at the faulty token.
Fault SyntaxFault(std::string_view bytes, const Tokens& tokens);

}  // namespace weir::json
