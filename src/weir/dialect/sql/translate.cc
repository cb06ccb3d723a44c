#include "weir/dialect/sql/translate.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/sql/bind.h"
#include "weir/dialect/sql/query_text.h"
#include "weir/dialect/sql/tables.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

using Names = std::vector<std::string>;

/// `binding` is of use only where it spells out a `*`.
Status CheckQuery(const Statement& statement, const Mappable<Binding>& binding, const Names& filled,
                  Diagnostics& diagnostics) {
  WEIR_ASSIGN(std::optional<std::vector<Heading>> headings, FindHeadings(statement.query));
  if (!headings && binding) headings = binding->headings;
  if (headings) {
    CheckHeadings(statement, *headings, filled, diagnostics);
  } else if (statement.target.empty()) {
    diagnostics.AddWarning("filled-by-position", statement.query.front().location,
                           "the query fills the output by position, and its names are not checked",
                           "name its columns in the outermost SELECT: " + Listed(filled));
  }
  return {};
}

Result<Translation> TranslateStatement(const Statement& statement, const SourceSpec& source,
                                       const Target& target, Diagnostics& diagnostics) {
  SqlQuery query{.text = QueryText(statement.query), .location = statement.query.front().location};
  WEIR_ASSIGN(query.stream_names, FindStreamNames(statement.query, source.topic));
  WEIR_ASSIGN(const Names filled, FindFilledColumns(statement, target));
  if (!statement.columns.empty()) query.columns = filled;

  Diagnostics of_names;
  const Mappable<Select> select = ParseSelect(statement.query);
  Mappable<Binding> binding =
      select.and_then([&](const Select& parsed) { return Bind(parsed, source, of_names); });
  for (const Diagnostic& fault : of_names.all()) diagnostics.Add(fault);
  if (of_names.has_errors()) return Translation();

  query.beyond_mapping = binding ? select->further_clause : binding.error();
  const auto left_out = std::ranges::find_if_not(
      target.columns, [&](const std::string& name) { return std::ranges::contains(filled, name); });
  if (query.beyond_mapping.empty() && left_out != target.columns.end()) {
    query.beyond_mapping = "a column list that leaves out " + Quoted(*left_out);
  }
  if (!query.beyond_mapping.empty()) {
    WEIR_TRY(CheckQuery(statement, binding, filled, diagnostics));
    return Translation{.query = std::move(query)};
  }
  CheckHeadings(statement, binding->headings, filled, diagnostics);
  std::vector<ColumnMapping>& lines = binding->mapping.columns;
  for (std::size_t i = 0; i < std::min(lines.size(), filled.size()); ++i) {
    lines[i].name.text = filled[i];
  }
  return Translation{.mapping = std::move(binding->mapping)};
}

}  // namespace

std::optional<Translation> Translate(std::string_view sql, const Places& places,
                                     const SourceSpec& source, const Target& target,
                                     Diagnostics& diagnostics) {
  Diagnostics found;
  const auto translate = [&]() -> Result<Translation> {
    WEIR_ASSIGN(const std::vector<Token> tokens, Tokenize(sql, places));
    WEIR_ASSIGN(const Statement statement, ParseStatement(tokens));
    return TranslateStatement(statement, source, target, found);
  };
  Result<Translation> translation = translate();
  if (!translation) found.Add(translation.error());
  for (const Diagnostic& finding : found.all()) diagnostics.Add(finding);
  if (found.has_errors()) return std::nullopt;
  return *std::move(translation);
}

}  // namespace weir::sql
