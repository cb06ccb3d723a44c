#pragma once

#include <string>
#include <vector>

#include "weir/model/type.h"

namespace weir::iceberg {

/// How the fields that a writer has go into a table's, by name.
struct Fit {
  /// The writer's fields, in their order, with the table's types and ids.
  Schema fields;
  /// Every way in which they do not fit, a sentence each; `fields` is then of no use.
  std::vector<std::string> misfits;
};

/// `prefix` goes before each name in a sentence.
Fit FitFields(const Schema& written, const Schema& table, const std::string& prefix = {});

/// Whether a table that both fits were made for reads the files of either alike.
bool SameFieldIds(const Schema& left, const Schema& right);

}  // namespace weir::iceberg
