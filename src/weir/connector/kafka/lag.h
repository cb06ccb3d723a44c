#pragma once

#include "weir/connector/kafka/topic.h"
#include "weir/connector/source.h"
#include "weir/model/pipeline.h"
#include "weir/model/positions.h"

namespace weir::kafka {

SourceHealth LagBehind(const TopicPosition& position, const Offsets& ends);

/// `ends` less the transaction markers and aborted records that follow each partition's last
/// record, and at least `position`. An end that cannot be read in a few seconds stays as it is.
Offsets EndsOfRecords(const KafkaSourceSpec& spec, const TopicPosition& position, Offsets ends);

}  // namespace weir::kafka
