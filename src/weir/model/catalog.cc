#include "weir/model/catalog.h"

#include <algorithm>

namespace weir {
namespace {

/// A nested type by its first word, since its parts are listed beside it.
std::string TypeName(const Type& type) {
  const std::string text = ToString(type);
  return type.is_nested() ? text.substr(0, text.find('<')) : text;
}

}  // namespace

void CompleteColumns(std::vector<CatalogColumn>& columns, const Schema& fields) {
  for (const Field& field : fields) {
    const auto known = std::ranges::find(columns, field.name, &CatalogColumn::name);
    CatalogColumn& column = known == columns.end() ? columns.emplace_back() : *known;
    if (!column.declared_type) {
      column.name = field.name;
      column.declared_type = TypeName(field.type);
      column.kind = field.type.kind;
      column.location = field.location;
    }
    if (!column.description && !field.description.empty()) column.description = field.description;
    column.required = field.required;
    column.physical_name = field.source_name;
    CompleteColumns(column.parts, field.type.children);
  }
}

}  // namespace weir
