#pragma once

#include "weir/dialect/streamt/files.h"
#include "weir/document/node.h"
#include "weir/model/dataset.h"

namespace weir::streamt {

/// Each takes a declaration that has the grammar's shape.
Dataset ReadSource(const Node& source, ProjectFiles& files);
Dataset ReadModel(const Node& model, ProjectFiles& files);

}  // namespace weir::streamt
