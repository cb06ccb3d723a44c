#pragma once

#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/dialect/load.h"
#include "weir/document/node.h"
#include "weir/plan/diff.h"

namespace weir::cli {

/// One of the two files of `weir diff`.
struct DiffFile {
  std::string path;
  Node root;
  bool is_seatunnel = false;
  /// Only a source knows its columns, so the file has no outlines.
  bool lacks_columns = false;
  std::vector<diff::Outline> outlines;
  /// Its errors, and a warning for each part that cannot be compared.
  Diagnostics findings;
};

/// Reads the file once, and contacts nothing. A SeaTunnel job with no name takes that of
/// `named_as`. `--build` is left to the caller, and `-i` ignored by the other dialects.
Result<DiffFile> ReadDiffFile(const std::string& path, const std::string& named_as,
                              Overrides overrides);

}  // namespace weir::cli
