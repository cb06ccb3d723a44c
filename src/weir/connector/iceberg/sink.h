#pragma once

#include <memory>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/model/pipeline.h"

namespace weir {

namespace iceberg {
class Catalog;
}

/// Refuses the settings that it cannot honour, and contacts nothing.
Result<std::unique_ptr<Sink>> MakeIcebergSink(const Pipeline& pipeline,
                                              const IcebergSinkSpec& spec);

/// The same on a catalog of the caller's. With no thread of its own, it repeats itself exactly.
Result<std::unique_ptr<Sink>> MakeIcebergSink(const Pipeline& pipeline, const IcebergSinkSpec& spec,
                                              std::unique_ptr<iceberg::Catalog> catalog);

/// Contacts nothing.
Result<std::unique_ptr<iceberg::Catalog>> MakeIcebergCatalog(const IcebergSinkSpec& spec);

}  // namespace weir
