#include "weir/dialect/catalog.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "weir/dialect/fluid/contract.h"
#include "weir/dialect/fluid/datasets.h"
#include "weir/dialect/pipeline/datasets.h"
#include "weir/dialect/pipeline/file.h"
#include "weir/dialect/seatunnel/file.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/load.h"
#include "weir/document/text_file.h"

namespace weir {
namespace {

/// These files give a source no name, and its topic's is often that of the table too.
Catalog WithSourcesSetApart(Catalog catalog) {
  for (CatalogEntry& source : catalog.entries) {
    const auto has_its_name = [&](const CatalogEntry& entry) {
      return entry.kind == DatasetKind::kModel && entry.name == source.name;
    };
    if (source.kind == DatasetKind::kSource && std::ranges::any_of(catalog.entries, has_its_name)) {
      source.name += "_source";
    }
  }
  return catalog;
}

}  // namespace

Result<Catalog> LoadCatalog(const std::string& path, const Overrides& overrides,
                            const FieldInference& infer, Diagnostics& diagnostics) {
  WEIR_ASSIGN(const auto assignments, Assignment::ParseAll(overrides.assignments));
  WEIR_ASSIGN(const std::string text, ReadTextFile(path));
  if (seatunnel::IsJob(text, path)) {
    return Fail(ErrorKind::kUsage, "not-supported",
                "the export of a SeaTunnel job is not supported",
                "give a FLUID contract or a pipeline file", {path});
  }
  WEIR_ASSIGN(const Node root, ReadDocument(text, path, assignments));
  SettingsReader reader(overrides, Needs(), diagnostics);
  if (fluid::IsContract(root)) {
    return fluid::ReadDatasets(reader, root).transform(WithSourcesSetApart);
  }
  if (pipeline_file::IsPipelineFile(root)) {
    return pipeline_file::ReadDatasets(reader, root, infer).transform(WithSourcesSetApart);
  }
  return Fail(ErrorKind::kInvalid, "not-a-contract",
              "this is neither a FLUID contract nor a pipeline file",
              "for a streamt project, give its folder with --project-dir", {path});
}

}  // namespace weir
