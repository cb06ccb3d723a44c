#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/document/node.h"
#include "weir/model/catalog.h"

namespace weir::odcs {

inline constexpr std::string_view kStandardVersion = "3.1.0";

struct Identity {
  std::string id;
  std::string version;
  std::string status;
};

struct Export {
  Node document;
  /// One for each object that has no properties, in the document's order.
  std::vector<Diagnostic> warnings;
};

/// A validated document: the sources and then the outputs, each sorted by name.
Result<Export> BuildDocument(const Catalog& catalog, const Identity& identity);

}  // namespace weir::odcs
