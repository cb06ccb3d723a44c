#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "weir/base/result.h"

namespace weir::iceberg {

/// How many requests to S3 are under way at once.
inline constexpr std::size_t kTransfersAtOnce = 8;

/// Calls `transfer` with the index of each URI, and starts no more after a failure. For S3, where
/// most of a request's time is spent waiting, it calls from several threads.
Status TransferEach(std::span<const std::string> uris,
                    const std::function<Status(std::size_t)>& transfer);

}  // namespace weir::iceberg
