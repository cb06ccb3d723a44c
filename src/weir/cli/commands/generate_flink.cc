#include <fmt/format.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/flink_job.h"
#include "weir/export/flink/check.h"
#include "weir/export/flink/files.h"
#include "weir/model/flink.h"
#include "weir/storage/local.h"

namespace weir::cli {
namespace {

/// No file is replaced until all are written, and they appear in their order.
Status WriteFiles(const std::filesystem::path& folder, const std::vector<flink::JobFile>& files) {
  std::vector<ScratchFile> drafts;
  for (const flink::JobFile& file : files) {
    const std::string path = folder / file.path;
    WEIR_TRY(CreateFolders(FolderOf(path)));
    drafts.push_back(ScratchFile::Beside(path));
    WEIR_TRY(WriteFile(drafts.back().path(), file.text));
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    WEIR_TRY(RenameFile(drafts[i].path(), folder / files[i].path));
  }
  return {};
}

}  // namespace

Status GenerateFlink(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::optional<Plan> plan, LoadFlinkPlan(invocation, Needs(), report));
  if (!plan) return {};
  Diagnostics warnings;
  flink::WarnOfStandaloneJob(*plan, warnings);
  report.Add(warnings);

  const std::filesystem::path folder = invocation.flink.out_folder.value_or(".");
  const std::vector<flink::JobFile> files = flink::WriteJobFiles(*plan);
  WEIR_TRY(WriteFiles(folder, files));

  std::vector<Json> listed;
  for (const flink::JobFile& file : files) {
    report.Print(fmt::format("wrote {}\n", Printable((folder / file.path).string())));
    listed.push_back(Json::Object({{"path", file.path}, {"sha256", file.sha256}}));
  }
  if (!plan->pipeline.flink->deployment) {
    report.Note("the build has no parameters.flink.deployment, so there is SQL, and no manifests");
  }
  report.Note(
      "this job starts as the contract says; for a table that weir has been writing, use `weir "
      "apply` or `weir run --engine flink`, which hand it over without a gap");
  report.SetData(Json::Object(
      {{"out", folder.string()}, {"pipeline", plan->pipeline.id}, {"files", Json::Array(listed)}}));
  return {};
}

}  // namespace weir::cli
