#include "weir/dialect/load.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "weir/dialect/fluid/contract.h"
#include "weir/dialect/load_text.h"
#include "weir/dialect/pipeline/file.h"
#include "weir/dialect/seatunnel/file.h"
#include "weir/dialect/settings_reader.h"
#include "weir/document/load.h"
#include "weir/document/text_file.h"

namespace weir {
namespace {

/// `overrides` with plain paths in place of `file:` URLs.
Result<Overrides> WithLocalPaths(Overrides overrides) {
  if (overrides.input) overrides.input = LocalPath(*overrides.input).value_or(*overrides.input);
  if (!overrides.warehouse) return overrides;
  const std::string folder = LocalPath(*overrides.warehouse).value_or("");
  if (folder.empty()) {
    return Fail(ErrorKind::kUsage, "bad-warehouse",
                "--warehouse needs a local folder, not " + Quoted(*overrides.warehouse),
                "a warehouse on an object store needs a REST catalog");
  }
  overrides.warehouse = folder;
  return overrides;
}

Job RefuseForFlink(std::string_view dialect, const std::string& path, Diagnostics& diagnostics) {
  diagnostics.AddError("not-supported", {path},
                       fmt::format("{} is not supported on Flink", dialect),
                       "only a FLUID contract runs there; `weir init` writes one");
  return {};
}

/// A native run can do without a build, since --input may give its records.
void RequireBuild(SettingsReader& reader, const Node& contract) {
  if (contract["build"].exists() || !contract["builds"].items().empty()) return;
  reader.AddError(contract["exposes"], "missing-setting",
                  "the contract has no build, so it names no records for Flink to read",
                  "add a build with properties.stream");
}

}  // namespace

Result<Job> LoadJob(const std::string& path, const Overrides& overrides, Needs needs,
                    const FieldInference& infer, Diagnostics& diagnostics) {
  return LoadJobText(ReadTextFile(path), path, overrides, needs, infer, diagnostics);
}

Result<Job> LoadJobText(const Result<std::string>& text, const std::string& path,
                        const Overrides& overrides, Needs needs, const FieldInference& infer,
                        Diagnostics& diagnostics) {
  if (overrides.dead_letter && overrides.bad_data == BadData::kFail) {
    return Fail(ErrorKind::kUsage, "usage", "--dead-letter and --bad-data fail exclude each other",
                "a dead letter is a record that was dropped; remove one of the flags");
  }
  WEIR_ASSIGN(const Overrides flags, WithLocalPaths(overrides));
  WEIR_ASSIGN(const std::vector<Assignment> assignments, Assignment::ParseAll(flags.assignments));
  if (!text) {
    diagnostics.Add(text.error());
    return Job();
  }
  if (seatunnel::IsJob(*text, path)) {
    if (needs.flink) return RefuseForFlink("a SeaTunnel job", path, diagnostics);
    return seatunnel::Load({path, *text, assignments}, flags, needs, infer, diagnostics);
  }
  if (!flags.variables.empty()) {
    return Fail(ErrorKind::kUsage, "usage", "-i gives variables only to a SeaTunnel job",
                "use --set, or export the variable and write ${NAME}");
  }
  Result<Node> root = ReadDocument(*text, path, assignments);
  if (!root) {
    if (root.error().kind == ErrorKind::kUsage) return std::unexpected(std::move(root).error());
    diagnostics.Add(root.error());
    return Job();
  }
  SettingsReader reader(flags, needs, diagnostics);
  if (fluid::IsContract(*root)) {
    if (needs.flink) RequireBuild(reader, *root);
    return fluid::Translate(reader, *root);
  }
  if (pipeline_file::IsPipelineFile(*root)) {
    if (needs.flink) return RefuseForFlink("a pipeline file", path, diagnostics);
    return pipeline_file::Translate(reader, *root, infer);
  }
  diagnostics.AddError(
      "not-a-contract", {path},
      fmt::format("{} is neither a FLUID contract nor a pipeline file",
                  root->kind == NodeKind::kNull ? "the file is empty, and so" : "this"),
      "a contract is a YAML or JSON object with 'fluidVersion' and 'exposes'; a "
      "pipeline file has weir: 1, and a SeaTunnel job has source { } and sink { }");
  return Job();
}

}  // namespace weir
