#include "weir/export/flink/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <utility>

#include "weir/document/emit.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/digest.h"
#include "weir/export/flink/manifests.h"
#include "weir/export/flink/script.h"
#include "weir/model/flink.h"

namespace weir::flink {
namespace {

constexpr int kListingVersion = 1;

JobFile MakeFile(std::string path, std::string text) {
  std::string sha256 = Sha256Hex(text);
  return {.path = std::move(path), .text = std::move(text), .sha256 = std::move(sha256)};
}

std::string Listing(const std::string& pipeline_id, const std::vector<JobFile>& files) {
  std::vector<std::string> lines;
  lines.reserve(files.size());
  for (const JobFile& file : files) {
    lines.push_back(
        fmt::format(R"(    {{"path": {}, "sha256": "{}"}})", JsonLiteral(file.path), file.sha256));
  }
  return fmt::format("{{\n  \"version\": {},\n  \"pipeline\": {},\n  \"files\": [\n{}\n  ]\n}}\n",
                     kListingVersion, JsonLiteral(pipeline_id), fmt::join(lines, ",\n"));
}

}  // namespace

std::vector<JobFile> WriteJobFiles(const Plan& plan) {
  const Pipeline& pipeline = plan.pipeline;
  Script script = WriteScript(plan, {});
  // The SQL must also run by itself, and a job without checkpoints never commits.
  script.settings.merge(JobConfiguration(pipeline));
  const std::string sql = ToText(script);

  std::vector<JobFile> files;
  if (const std::optional<FlinkDeployment>& deployment = pipeline.flink->deployment) {
    const std::string stem = fmt::format("{}/{}", deployment->kube_namespace, deployment->name);
    files.push_back(MakeFile(stem + ".sql", sql));
    files.push_back(MakeFile(stem + ".yaml", WriteManifests(pipeline, sql).yaml));
  } else {
    files.push_back(MakeFile("job.sql", sql));
  }
  files.push_back(MakeFile("manifest.json", Listing(pipeline.id, files)));
  return files;
}

}  // namespace weir::flink
