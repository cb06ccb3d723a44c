#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir {

/// What the command line says, which beats the file.
struct Overrides {
  /// `PATH=VALUE`, applied to the file before anything reads it.
  std::vector<std::string> assignments;
  /// What `-i` gave for the variables of a SeaTunnel job, as it was typed.
  std::vector<std::string> variables;
  std::optional<std::string> build;
  std::optional<std::string> input;
  std::optional<std::string> warehouse;
  std::optional<Start> start;
  std::optional<BadData> bad_data;
  std::optional<std::chrono::milliseconds> commit_interval;
  std::optional<int> threads;
  std::optional<std::int64_t> memory_limit;
  /// A folder, `kafka:TOPIC` or `iceberg:DB.TABLE`.
  std::optional<std::string> dead_letter;
  std::optional<std::string> state_folder;
};

/// What the caller will do with the job, and so which addresses and secrets it must have.
struct Needs {
  bool source = false;
  bool target = false;
  /// The job is for Flink: `Pipeline::flink` is read, and its restrictions apply.
  bool flink = false;
};

/// Gives the fields of a source whose file leaves them to be inferred.
using FieldInference = std::function<Result<SourceShape>(const SourceSpec&)>;

/// Reads a file and translates it. Faults in the file go to `diagnostics`, all of them; the job
/// then holds the pipelines that are still worth checking, and must not run. Fails only where the
/// overrides are wrong usage, or an outside system fails `infer`, which is asked nothing that
/// takes a server unless the caller `needs` one.
Result<Job> LoadJob(const std::string& path, const Overrides& overrides, Needs needs,
                    const FieldInference& infer, Diagnostics& diagnostics);

}  // namespace weir
