#pragma once

#include <cstdint>

#include "weir/base/result.h"
#include "weir/cli/invocation.h"

namespace weir::cli {

/// Where `weir init` takes the fields from.
enum class InitInput : std::uint8_t {
  kJsonLines,
  kAvroSchema,
  kAvroFiles,
  kProtobufSchema,
  kTopic,
  kSubject,
  kFlussTable,
};

/// Refuses flags that do not go with it, or that lack another.
Result<InitInput> ChooseInput(const Invocation& invocation);

}  // namespace weir::cli
