#pragma once

#include "weir/base/diagnostic.h"
#include "weir/model/pipeline.h"

namespace weir::flink {

/// The source's librdkafka properties as those of Java's client, with secrets by reference. Those
/// that have no counterpart are left out, and told of by name.
Properties TranslateKafkaProperties(const Pipeline& pipeline, Diagnostics& diagnostics);

}  // namespace weir::flink
