#include "weir/dialect/pipeline/datasets.h"

#include <utility>

#include "weir/dialect/fluid/datasets.h"
#include "weir/dialect/pipeline/file.h"
#include "weir/dialect/pipeline/sink.h"

namespace weir::pipeline_file {
namespace {

CatalogEntry ReadEntry(DatasetKind kind, const std::string& name, const Node& section) {
  CatalogEntry entry{.kind = kind, .name = name, .location = section.place()};
  if (section["kafka"].exists()) fluid::SetPhysical(entry, "topic", section["kafka"], {"topic"});
  if (section["file"].exists()) entry.physical_type = "file";
  for (const Node* table : {&section["iceberg"], &section["fluss"]}) {
    if (table->exists()) fluid::SetPhysical(entry, "table", *table, {"database", "table"});
  }
  return entry;
}

}  // namespace

Result<Catalog> ReadDatasets(SettingsReader& reader, const Node& root,
                             const FieldInference& infer) {
  WEIR_ASSIGN(Job job, Translate(reader, root, infer));
  if (reader.has_errors()) return Catalog();
  Catalog catalog{.name = root["name"].text};
  CatalogEntry source = ReadEntry(DatasetKind::kSource, catalog.name, root["source"]);
  source.name = source.physical_name.value_or(source.name);
  CatalogEntry output = ReadEntry(DatasetKind::kModel, catalog.name, root["sink"]);
  if (!job.empty()) {
    CatalogFlow& flow = catalog.flows.emplace_back();
    flow.output = 1;
    flow.pipeline = std::move(job.front());
    flow.descriptions = fluid::ReadMappingDescriptions(root["mapping"]);
  } else if (const auto sink = ReadSink(reader, root, catalog.name).spec; sink && !sink->inferred) {
    CompleteColumns(output.columns, sink->fields);
    output.primary_key = sink->primary_key;
  }
  catalog.entries = {std::move(source), std::move(output)};
  return catalog;
}

}  // namespace weir::pipeline_file
