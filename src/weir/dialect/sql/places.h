#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir::sql {

/// Where each byte of a YAML or JSON string stands in its file.
class Places {
 public:
  /// `value` was read from the scalar that begins at `start` of `file_text`. From where the two no
  /// longer agree, as after a `\u` escape, every byte has the last place that is known.
  Places(std::string_view value, Location start, std::string_view file_text);

  [[nodiscard]] Location At(std::size_t offset) const;

 private:
  Location start_;
  /// Lines and columns.
  std::vector<std::pair<int, int>> places_;
};

}  // namespace weir::sql
