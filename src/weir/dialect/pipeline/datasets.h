#pragma once

#include "weir/base/result.h"
#include "weir/dialect/load.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/catalog.h"

namespace weir::pipeline_file {

/// The source and the sink. There is no flow if only a server knows the source's fields.
Result<Catalog> ReadDatasets(SettingsReader& reader, const Node& root, const FieldInference& infer);

}  // namespace weir::pipeline_file
