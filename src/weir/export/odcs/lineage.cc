#include "weir/export/odcs/lineage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "weir/plan/check.h"
#include "weir/plan/sql_lines.h"

namespace weir::odcs {
namespace {

/// A path leads into a struct, and not into an array or a map.
void AddOrigin(CatalogColumn& column, const ColumnOrigin& origin) {
  column.origins.push_back(origin);
  if (column.kind != TypeKind::kStruct || origin.path.empty()) return;
  for (CatalogColumn& field : column.parts) {
    AddOrigin(field, {.source = origin.source, .path = origin.path + "." + field.name});
  }
}

void AddOrigins(std::vector<CatalogColumn>& columns, const std::vector<Output>& outputs,
                const std::string& prefix, const std::string& source, const CatalogFlow& flow) {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::string name = prefix + columns[i].name;
    ColumnOrigin origin{.source = source};
    if (flow.descriptions.contains(name)) origin.remark = flow.descriptions.at(name);
    if (const auto* read = std::get_if<ReadOutput>(&outputs[i].origin)) {
      origin.path = read->from.text;
      if (read->cast && origin.remark.empty()) origin.remark = "Cast to " + ToString(*read->cast);
    } else {
      const auto& built = std::get<BuiltOutput>(outputs[i].origin);
      AddOrigins(columns[i].parts, built.fields, name + ".", source, flow);
    }
    AddOrigin(columns[i], origin);
  }
}

void AddQuery(std::vector<CatalogColumn>& columns, const SqlQuery& query,
              const std::string& source) {
  for (CatalogColumn& column : columns) {
    if (query.columns.empty() || std::ranges::contains(query.columns, column.name)) {
      column.origins.push_back({.source = source, .path = query.text});
    }
  }
}

void Complete(CatalogEntry& entry, const Schema& fields, const std::vector<std::string>& key) {
  CompleteColumns(entry.columns, fields);
  if (entry.primary_key.empty()) entry.primary_key = key;
}

}  // namespace

void TraceLineage(Catalog& catalog, Diagnostics& diagnostics) {
  for (const CatalogFlow& flow : catalog.flows) {
    // SQL that weir would not run still has its datasets exported, with no lineage.
    Diagnostics ignored;
    const auto plan = CheckPipeline(flow.pipeline, HasSql(flow.pipeline) ? ignored : diagnostics);
    if (!plan) continue;
    const Pipeline& pipeline = plan->pipeline;
    CatalogEntry& source = catalog.entries[flow.source];
    CatalogEntry& output = catalog.entries[flow.output];
    Complete(source, plan->source, pipeline.source.primary_key);
    Complete(output, pipeline.sink.fields, pipeline.sink.primary_key);
    const std::string name = source.physical_name.value_or(source.name);
    if (pipeline.query) AddQuery(output.columns, *pipeline.query, name);
    AddOrigins(output.columns, plan->outputs, "", name, flow);
    if (plan->explode) {
      output.granularity = fmt::format("One row for each element of {}, read as {}",
                                       plan->explode->text, pipeline.mapping.explode->alias.text);
    }
  }
}

}  // namespace weir::odcs
