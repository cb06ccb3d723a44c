#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/commands/validate_files.h"
#include "weir/cli/flink_job.h"
#include "weir/cli/job.h"
#include "weir/cli/own_schemas.h"
#include "weir/cli/presentation/diagnostics.h"
#include "weir/cli/table_properties.h"
#include "weir/dialect/schema_only.h"

namespace weir::cli {
namespace {

struct Verdict {
  std::vector<Diagnostic> findings;
  /// What is said of the file if none of them is an error.
  std::string if_valid;
};

Status CheckFlags(const Invocation& invocation, const Report& report) {
  if (invocation.annotates && report.wants_json()) {
    return Fail(ErrorKind::kUsage, "usage", "--format github and --output json exclude each other",
                "remove one of the flags");
  }
  const Overrides& overrides = invocation.overrides;
  if (invocation.schema_only && (overrides.build || !overrides.variables.empty())) {
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("--schema-only checks whole FLUID contracts, and takes no {}",
                            overrides.build ? "--build" : "-i"),
                "remove one of the flags");
  }
  return {};
}

Result<Verdict> JudgeForFlink(const std::string& path, const Overrides& overrides) {
  Diagnostics diagnostics;
  WEIR_ASSIGN(const auto plans, CheckFileForFlink(path, overrides, Needs(), diagnostics));
  return Verdict{.findings = diagnostics.all(),
                 .if_valid = "valid for Flink, " + Counted(std::ssize(plans), "pipeline")};
}

Result<Verdict> JudgeInFull(const std::string& path, const Invocation& invocation) {
  if (invocation.flink.chosen) return JudgeForFlink(path, invocation.overrides);
  Diagnostics diagnostics;
  WEIR_ASSIGN(const auto plans, CheckFile(path, invocation.overrides, Needs(), diagnostics));
  for (const Plan& plan : plans) {
    WarnOfUnreadableSchemas(plan.pipeline, diagnostics);
    WarnOfRefusedProperties(plan.pipeline.sink, diagnostics);
  }
  Verdict verdict{.findings = diagnostics.all(),
                  .if_valid = "valid, " + Counted(std::ssize(plans), "pipeline")};
  if (std::ranges::contains(verdict.findings, "not-checked", &Diagnostic::code)) {
    verdict.if_valid = "valid as far as it was checked";
  }
  return verdict;
}

/// A script gets every keyword that failed, as the conformance corpus expects. People get each
/// message once.
Result<Verdict> JudgeBySchema(const std::string& path, const Overrides& overrides,
                              bool for_script) {
  Verdict verdict{.if_valid = "valid by the schema"};
  const Mistyped mistyped = for_script ? Mistyped::kEveryKeyword : Mistyped::kTypeOnly;
  WEIR_ASSIGN(verdict.findings, CheckSchemaOnly(path, overrides.assignments, mistyped));
  if (for_script) return verdict;
  Diagnostics distinct;
  for (Diagnostic& finding : verdict.findings) distinct.Add(std::move(finding));
  verdict.findings = distinct.all();
  return verdict;
}

void Tell(const Diagnostic& finding, const std::string& path, bool annotates, Report& report) {
  if (annotates) report.Print(FormatAnnotation(finding, path));
  report.Add(finding);
}

}  // namespace

Status Validate(const Invocation& invocation, Report& report) {
  WEIR_TRY(CheckFlags(invocation, report));
  const FilesToValidate found = FindFilesToValidate(invocation.files, invocation.schema_only);
  for (const Diagnostic& error : found.errors) Tell(error, {}, invocation.annotates, report);

  std::vector<Json> files;
  std::int64_t invalid = 0;
  for (const std::string& path : found.files) {
    WEIR_ASSIGN(const Verdict verdict,
                invocation.schema_only
                    ? JudgeBySchema(path, invocation.overrides, report.wants_json())
                    : JudgeInFull(path, invocation));
    report.SetFile(path);
    for (const Diagnostic& finding : InOrderOfPlace(verdict.findings)) {
      Tell(finding, path, invocation.annotates, report);
    }
    const std::int64_t errors =
        std::ranges::count(verdict.findings, Severity::kError, &Diagnostic::severity);
    const std::int64_t warnings = std::ssize(verdict.findings) - errors;
    invalid += errors == 0 ? 0 : 1;
    report.Print(fmt::format("{}: {}{}\n", LogPath(path),
                             errors == 0 ? verdict.if_valid : Counted(errors, "error"),
                             warnings == 0 ? "" : ", " + Counted(warnings, "warning")));
    files.push_back(Json::Object(
        {{"file", path}, {"valid", errors == 0}, {"errors", errors}, {"warnings", warnings}}));
  }
  if (found.files != invocation.files && !found.files.empty()) {
    const std::string skipped = Counted(std::ssize(found.skipped), "other file");
    report.Note(fmt::format("{} checked, {} invalid{}", Counted(std::ssize(files), "file"),
                            WithCommas(invalid),
                            found.skipped.empty() ? "" : "; " + skipped + " skipped"));
  }
  report.SetData(
      Json::Object({{"files", Json::Array(files)}, {"skipped", Json::Strings(found.skipped)}}));
  return {};
}

}  // namespace weir::cli
