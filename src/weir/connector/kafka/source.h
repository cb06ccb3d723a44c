#pragma once

#include <memory>

#include "weir/base/result.h"
#include "weir/connector/source.h"
#include "weir/model/pipeline.h"

namespace weir {

/// Reaches the brokers and finds the topic, or says within ten seconds why it cannot.
Result<std::unique_ptr<Source>> OpenKafkaSource(const KafkaSourceSpec& spec,
                                                const SourceOptions& options);

/// Where a run would begin in each partition, after the checks of Source::Resume().
Result<TopicPosition> FindKafkaStart(const KafkaSourceSpec& spec, const Positions& stored,
                                     const Start& start);

}  // namespace weir
