#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "weir/base/result.h"
#include "weir/storage/file_store.h"

namespace weir::deploy {

/// What can be told of a savepoint or checkpoint without Flink.
struct Savepoint {
  std::string path;
  /// The id of the job that took it, or the start of that; empty if the path does not say.
  std::string job_prefix;
  std::optional<std::int64_t> checkpoint;
  /// Why `checkpoint` is absent.
  std::string obstacle;
};

/// From the names that Flink gives: `JOB/chk-N` and `savepoint-JOB-RANDOM`.
Savepoint SavepointNamed(const std::string& path);

/// Also reads the start of its `_metadata`, if need be. Fails only if that is no file of Flink's.
Result<Savepoint> InspectSavepoint(const std::string& path, FileStore& store);

}  // namespace weir::deploy
