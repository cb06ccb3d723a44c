#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir {

/// A column as a catalog describes it. What its file leaves out is absent here too.
struct DatasetColumn {
  std::string name;
  /// Exactly as it was declared.
  std::optional<std::string> declared_type;
  std::optional<std::string> description;
  std::optional<std::string> classification;
  std::optional<bool> required;
  Location location;
};

/// In the order in which they are exported.
enum class DatasetKind : std::uint8_t { kSource, kModel };

/// A source, or an output of a project, with no address and no secret.
struct Dataset {
  DatasetKind kind = DatasetKind::kSource;
  std::string name;
  /// What holds it, such as a topic, and that one's name. A sink has neither.
  std::optional<std::string> physical_type;
  std::optional<std::string> physical_name;
  std::optional<std::string> description;
  std::vector<std::string> tags;
  std::vector<DatasetColumn> columns;
  std::vector<std::string> primary_key;
  /// Only where a model has a contract.
  std::optional<bool> contract_enforced;
  Location location;
};

struct DatasetProject {
  std::string name;
  std::optional<std::string> version;
  std::optional<std::string> description;
  std::vector<Dataset> datasets;
};

}  // namespace weir
