#pragma once

#include "weir/model/pipeline.h"

namespace weir {

/// The properties on which reading each record once depends, and which so have one value on either
/// engine. In librdkafka's spelling.
inline Properties FixedConsumerProperties() {
  return {
      {"allow.auto.create.topics", "false"},
      {"auto.offset.reset", "error"},
      {"check.crcs", "true"},
      {"enable.auto.commit", "false"},
      {"enable.auto.offset.store", "false"},
      {"enable.partition.eof", "true"},
      {"isolation.level", "read_committed"},
  };
}

}  // namespace weir
