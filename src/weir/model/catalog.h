#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/dataset.h"
#include "weir/model/pipeline.h"
#include "weir/model/type.h"

namespace weir {

/// Where an output's values come from.
struct ColumnOrigin {
  /// The topic or table.
  std::string source;
  /// As a contract spells it. Empty for a struct that is built field by field.
  std::string path;
  /// What is done on the way, in words; may be empty.
  std::string remark;
};

/// A column, or a part of a nested one.
struct CatalogColumn : DatasetColumn {
  /// Absent where the declared type is not understood.
  std::optional<TypeKind> kind;
  /// The key in the record, where that is not the name.
  std::optional<std::string> physical_name;
  std::optional<std::string> business_name;
  std::vector<std::string> tags;
  /// As in Type::children.
  std::vector<CatalogColumn> parts;
  /// One for each pipeline that writes it.
  std::vector<ColumnOrigin> origins;
};

/// A Dataset whose columns may nest and have lineage.
struct CatalogEntry {
  DatasetKind kind = DatasetKind::kSource;
  std::string name;
  std::optional<std::string> physical_type;
  std::optional<std::string> physical_name;
  std::optional<std::string> business_name;
  std::optional<std::string> description;
  /// What one row stands for, where that is not one record.
  std::optional<std::string> granularity;
  std::vector<std::string> tags;
  std::vector<CatalogColumn> columns;
  std::vector<std::string> primary_key;
  std::optional<bool> contract_enforced;
  Location location;
};

/// A pipeline between two entries, which are given by their index.
struct CatalogFlow {
  std::size_t source = 0;
  std::size_t output = 0;
  Pipeline pipeline;
  /// What the mapping says of its columns, by their dotted names.
  std::map<std::string, std::string> descriptions;
};

/// What one project or file has to tell a data catalog.
struct Catalog {
  std::string name;
  std::optional<std::string> version;
  std::vector<CatalogEntry> entries;
  std::vector<CatalogFlow> flows;
};

/// Adds to `columns` the `fields` that they lack, and to each column what only its field says.
void CompleteColumns(std::vector<CatalogColumn>& columns, const Schema& fields);

}  // namespace weir
