#pragma once

#include <string>
#include <vector>

#include "weir/plan/plan.h"

namespace weir::flink {

struct JobFile {
  /// From the folder that holds them all.
  std::string path;
  std::string text;
  std::string sha256;
};

/// The SQL of a job that starts as its file says, its manifests if it has a deployment, and last
/// manifest.json, which lists the others.
std::vector<JobFile> WriteJobFiles(const Plan& plan);

}  // namespace weir::flink
