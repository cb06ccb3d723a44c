#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <ranges>
#include <string>
#include <vector>

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/commands/init_draft.h"
#include "weir/cli/presentation/shell_word.h"
#include "weir/connector/infer.h"
#include "weir/dialect/fluid/contract.h"
#include "weir/dialect/pipeline/file.h"
#include "weir/document/parse.h"
#include "weir/document/text_file.h"
#include "weir/plan/check.h"
#include "weir/storage/local.h"

namespace weir::cli {
namespace {

std::unexpected<Error> Exists(const std::string& path) {
  return Fail(ErrorKind::kUsage, "file-exists", fmt::format("{} exists", Printable(path)),
              "replace it with --force, or give --out another name");
}

/// Before the input is read, which may take a while.
Status CheckOutput(const Invocation& invocation) {
  if (!invocation.init.out) return {};
  const std::string& path = *invocation.init.out;
  std::error_code ignored;
  const auto status = std::filesystem::symlink_status(path, ignored);
  const bool exists = std::filesystem::exists(status);
  if (path == "-" || path.ends_with('/') || (exists && !std::filesystem::is_regular_file(status))) {
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("--out cannot be '{}', which is no plain file", Printable(path)),
                "name a file, or remove --out to write to standard output");
  }
  if (!invocation.files.empty() &&
      std::filesystem::equivalent(path, invocation.files.front(), ignored)) {
    return Fail(ErrorKind::kUsage, "usage", "--out names SAMPLE itself", "name another file");
  }
  if (exists && !invocation.force) return Exists(path);
  return {};
}

Status Save(const std::string& path, const std::string& text, bool replaces) {
  if (replaces) return ReplaceFile(path, text);
  WEIR_ASSIGN(const bool created, CreateFileIfAbsent(path, text));
  if (!created) return Exists(path);
  return {};
}

/// What `weir validate` would refuse in `text` if it were at `path`, such as its size.
Status CheckDraft(const std::string& text, const std::string& path) {
  const auto refuse = [](const std::string& reason) {
    return Fail(ErrorKind::kInvalid, "cannot-infer",
                "no valid contract has these fields: " + reason,
                "give a sample or a schema with only the fields that you need");
  };
  if (std::ssize(text) > kMaxDocumentBytes) {
    return refuse(fmt::format("it would be larger than {} MiB", kMaxDocumentBytes / kMiB));
  }
  Result<Node> root = ParseDocument(text, Syntax::kYaml, path);
  if (!root) return refuse(root.error().message);
  const Overrides none;
  Diagnostics diagnostics;
  SettingsReader reader(none, Needs(), diagnostics);
  WEIR_ASSIGN(const Job job, fluid::IsContract(*root)
                                 ? fluid::Translate(reader, *root)
                                 : pipeline_file::Translate(reader, *root, InferSourceFields));
  for (const Pipeline& pipeline : job) CheckPipeline(pipeline, diagnostics);
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    if (diagnostic.severity == Severity::kError) return refuse(diagnostic.message);
  }
  return {};
}

/// The variables that `text` takes, of which the user is warned.
std::vector<std::string> TellOfSecrets(const GivenServers& servers, const std::string& text,
                                       Report& report) {
  std::vector<std::string> variables;
  Diagnostics warnings;
  for (const auto& [variable, secret] : servers.variables) {
    if (!text.contains("env." + variable)) continue;
    variables.push_back(variable);
    warnings.AddWarning("secret-not-written", {},
                        fmt::format("{} is a secret, and was not written", secret),
                        fmt::format("the file takes it from the environment: export {}", variable));
  }
  report.Add(warnings);
  return variables;
}

void Tell(const Drafted& drafted, const std::string& text, const std::optional<std::string>& out,
          const std::vector<std::string>& variables, Report& report) {
  const Draft& draft = drafted.draft;
  const bool is_contract = FitsContract(draft);
  const std::string file = ShellPath(out.value_or(is_contract ? "contract.yaml" : "pipeline.yaml"));
  const std::string next(Trim(fmt::format("weir run {} {}", file, draft.run_flags)));
  const auto columns = std::ssize(draft.explosion ? draft.explosion->columns : draft.source.fields);

  if (!out && !report.wants_json()) report.output().Write(text);
  report.Note(Printable(
      fmt::format("wrote {}{} with {}, from {}", is_contract ? "a contract" : "a pipeline file",
                  out ? ", " + *out + "," : "", Counted(columns, "column"), draft.origin)));
  report.Note(Printable(fmt::format(
      "next: {}{}{}", out ? "" : "save it as " + file + ", then ",
      drafted.prerequisite.empty() ? "" : drafted.prerequisite + ", then ", ShownCommand(next))));
  report.SetData(Json::Object({{"kind", is_contract ? "contract" : "pipeline"},
                               {"file", out},
                               {"text", Json::Unmasked(text)},
                               {"records", drafted.records},
                               {"columns", std::int64_t{columns}},
                               {"target", TargetPath(draft)},
                               {"variables", Json::Strings(variables)},
                               {"next", next}}));
}

}  // namespace

Status Init(const Invocation& invocation, Report& report) {
  // SAMPLE is no contract, so it is not the FILE of any hint.
  report.SetFile({});
  const std::optional<std::string>& out = invocation.init.out;
  WEIR_ASSIGN(const InitInput input, ChooseInput(invocation));
  WEIR_ASSIGN(const GivenServers servers, ReadServers(invocation.init));
  WEIR_TRY(CheckOutput(invocation));
  WEIR_ASSIGN(const Drafted drafted, MakeDraft(invocation, input, servers));

  const Draft& draft = drafted.draft;
  // People read the file too, and it has a sample's keys and a schema's remarks.
  const std::string text =
      Inert(FitsContract(draft) ? WriteContract(draft) : WritePipelineFile(draft));
  if (out) WEIR_TRY(CreateFolders(FolderOf(*out)));
  WEIR_TRY(CheckDraft(text, out.value_or("")));
  if (out) WEIR_TRY(Save(*out, text, invocation.force));
  report.Add(drafted.warnings);
  Tell(drafted, text, out, TellOfSecrets(servers, text, report), report);
  return {};
}

}  // namespace weir::cli
