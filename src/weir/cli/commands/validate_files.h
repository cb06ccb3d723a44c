#pragma once

#include <span>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir::cli {

struct FilesToValidate {
  std::vector<std::string> files;
  /// The YAML, JSON and HOCON files of a folder that are something else.
  std::vector<std::string> skipped;
  /// The folders that cannot be read, or hold nothing to check.
  std::vector<Diagnostic> errors;
};

/// `operands` with each folder replaced by the contracts below it, in the order of their names;
/// unless `contracts_only`, also by its pipeline files and jobs. Hidden names are passed over.
FilesToValidate FindFilesToValidate(std::span<const std::string> operands, bool contracts_only);

}  // namespace weir::cli
