#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/connector/infer.h"
#include "weir/dialect/catalog.h"
#include "weir/dialect/streamt/project.h"
#include "weir/document/emit.h"
#include "weir/export/odcs/document.h"
#include "weir/export/odcs/lineage.h"
#include "weir/export/odcs/streamt.h"
#include "weir/export/odcs/validate.h"
#include "weir/storage/local.h"

namespace weir::cli {
namespace {

Status RefuseIdleFlags(const Invocation& invocation) {
  struct Flag {
    std::string_view name;
    bool is_idle;
    std::string_view is_for;
  };
  constexpr std::string_view kProject = "a streamt project, which is exported without FILE";
  constexpr std::string_view kFile = "a FILE, and none is given";
  const bool has_file = !invocation.files.empty();
  const Overrides& overrides = invocation.overrides;
  const std::array<Flag, 5> flags = {{
      {"--project-dir", has_file && invocation.odcs.project_folder, kProject},
      {"--env", has_file && invocation.odcs.environment, kProject},
      {"--build", !has_file && overrides.build, kFile},
      {"--set", !has_file && !overrides.assignments.empty(), kFile},
      {"-i", !overrides.variables.empty(), "a SeaTunnel job, whose export is not supported"},
  }};
  for (const auto& [name, is_idle, is_for] : flags) {
    if (is_idle) return Fail(ErrorKind::kUsage, "usage", fmt::format("{} is for {}", name, is_for));
  }
  return {};
}

/// `location` is streamt's name for the setting.
Result<std::string> Require(const std::optional<std::string>& value, std::string_view what,
                            std::string location, std::string hint) {
  if (value && !odcs::IsBlank(*value)) return *value;
  std::string_view fault = "missing";
  if (value) fault = IsUtf8(*value) ? "blank" : "not UTF-8";
  return odcs::Invalid({std::move(location)}, fmt::format("the contract's {} is {}", what, fault),
                       std::move(hint));
}

Result<std::string> ChooseVersion(const Invocation& invocation, const Catalog& catalog) {
  const std::optional<std::string>& flag = invocation.odcs.contract_version;
  if (flag) return Require(flag, "version", "contract_version", "pass --contract-version VERSION");
  if (invocation.files.empty()) {
    return Require(catalog.version, "version", "project.version",
                   "set project.version, or pass --contract-version");
  }
  return Require(catalog.version, "version", "contract_version",
                 "pass --contract-version, or give all exposes of a FLUID contract one 'version'");
}

/// In streamt's envelope a finding has no member but code, message and location, and a warning is
/// printed as well.
void Tell(Diagnostic finding, Report& report) {
  if (report.wants_json()) {
    if (finding.severity == Severity::kWarning) {
      report.console().Tell(finding);
    }
    if (!finding.hint.empty()) finding.message += "; " + std::exchange(finding.hint, {});
    finding.violation.reset();
  }
  report.Add(std::move(finding));
}

/// The warnings about a file concern its runs, and are left to `weir validate`.
Result<Catalog> ReadFileCatalog(const Invocation& invocation, Diagnostics& diagnostics) {
  Diagnostics found;
  Result<Catalog> catalog =
      LoadCatalog(invocation.files.front(), invocation.overrides, InferSourceFields, found);
  if (!catalog && catalog.error().kind == ErrorKind::kUsage) return catalog;
  if (!catalog) found.Add(catalog.error());
  if (!found.has_errors()) odcs::TraceLineage(*catalog, found);
  for (Diagnostic finding : found.all()) {
    finding.code = "E501_PARSE_ERROR";
    if (finding.severity == Severity::kError) diagnostics.Add(std::move(finding));
  }
  return std::move(catalog).value_or(Catalog());
}

Result<Catalog> ReadCatalog(const Invocation& invocation, Diagnostics& diagnostics) {
  if (!invocation.files.empty()) return ReadFileCatalog(invocation, diagnostics);
  const OdcsFlags& flags = invocation.odcs;
  return streamt::LoadProject(flags.project_folder.value_or("."), flags.environment, diagnostics)
      .transform(odcs::FromStreamt)
      .value_or(Catalog());
}

Status WriteDocument(const Invocation& invocation, std::string_view text) {
  const std::string& path = *invocation.odcs.output_file;
  const auto refuse = [&](std::string_view reason) {
    return odcs::Invalid({"output_file"}, fmt::format("the document was not written to {}: {}",
                                                      Quoted(path), reason));
  };
  std::error_code ignored;
  const std::filesystem::file_status present = std::filesystem::status(path, ignored);
  if (path.empty() || path.ends_with('/') || (exists(present) && !is_regular_file(present))) {
    return refuse("it is not a regular file");
  }
  for (const std::string& file : invocation.files) {
    if (std::filesystem::equivalent(file, path, ignored)) return refuse("it is the file to export");
  }
  const Status written =
      CreateFolders(FolderOf(path)).and_then([&] { return ReplaceFile(path, text); });
  if (!written) return refuse(written.error().message);
  return {};
}

/// The document goes round the masking of secrets: it holds no setting, and a column that is named
/// like some password must keep its name.
Status Deliver(const Invocation& invocation, const Node& document, Report& report) {
  const OdcsFlags& flags = invocation.odcs;
  const std::string text = flags.as_json ? EmitJson(document) : EmitYaml(document);
  if (flags.output_file) {
    WEIR_TRY(WriteDocument(invocation, text));
    report.Print(fmt::format("ODCS document written to {}\n", Printable(*flags.output_file)));
  } else if (!report.wants_json()) {
    report.output().WriteDocument(text);
  }
  report.SetData(Json::Object(
      {{"standard", Json::Unmasked("odcs")},
       {"standard_version", Json::Unmasked(odcs::kStandardVersion)},
       {"document", Json::Raw(ToJsonText(document))},
       {"serialization", Json::Unmasked(flags.as_json ? "json" : "yaml")},
       {"output_file", flags.output_file.transform(Json::Unmasked).value_or(Json())}}));
  return {};
}

Status Export(const Invocation& invocation, Report& report) {
  const OdcsFlags& flags = invocation.odcs;
  odcs::Identity identity;
  WEIR_ASSIGN(identity.id, Require(flags.contract_id, "id", "contract_id",
                                   "pass --contract-id, such as urn:shop:orders"));
  WEIR_ASSIGN(identity.status,
              Require(flags.status, "status", "status", "pass --status, such as draft or active"));
  Diagnostics diagnostics;
  WEIR_ASSIGN(const Catalog catalog, ReadCatalog(invocation, diagnostics));
  for (const Diagnostic& finding : diagnostics.all()) Tell(finding, report);
  if (diagnostics.has_errors()) return {};
  WEIR_ASSIGN(identity.version, ChooseVersion(invocation, catalog));
  WEIR_ASSIGN(const odcs::Export exported, odcs::BuildDocument(catalog, identity));
  for (const Diagnostic& warning : exported.warnings) Tell(warning, report);
  return Deliver(invocation, exported.document, report);
}

}  // namespace

Status ExportOdcs(const Invocation& invocation, Report& report) {
  WEIR_TRY(RefuseIdleFlags(invocation));
  Status status = Export(invocation, report);
  if (status || status.error().kind != ErrorKind::kInvalid) return status;
  Tell(status.error(), report);
  return {};
}

}  // namespace weir::cli
