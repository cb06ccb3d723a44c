#include "weir/dialect/schema_only.h"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "weir/dialect/fluid/contract.h"
#include "weir/dialect/fluid/includes.h"
#include "weir/dialect/fluid/schema_errors.h"
#include "weir/dialect/pipeline/file.h"
#include "weir/dialect/seatunnel/file.h"
#include "weir/document/load.h"
#include "weir/document/text_file.h"

namespace weir {
namespace {

std::unexpected<Error> OtherDialect(std::string_view dialect, const std::string& path) {
  return Fail(ErrorKind::kInvalid, "not-a-contract",
              fmt::format("--schema-only checks FLUID contracts, and this is {}", dialect),
              "validate it without --schema-only", {path});
}

Result<std::vector<Diagnostic>> Check(const std::string& path,
                                      std::span<const Assignment> assignments, Mistyped mistyped) {
  WEIR_ASSIGN(const std::string text, ReadTextFile(path));
  if (seatunnel::IsJob(text, path)) return OtherDialect("a SeaTunnel job", path);
  WEIR_ASSIGN(Node contract, ReadDocument(text, path, {}));
  if (!fluid::IsContract(contract) && pipeline_file::IsPipelineFile(contract)) {
    return OtherDialect("a pipeline file", path);
  }
  Diagnostics of_includes;
  fluid::ExpandIncludes(contract, path, of_includes);
  if (of_includes.has_errors()) return of_includes.all();
  for (const Assignment& assignment : assignments) WEIR_TRY(assignment.ApplyTo(contract));

  WEIR_ASSIGN(std::vector<SchemaError> errors, fluid::FindSchemaErrors(contract, mistyped));
  const Node& version = contract["fluidVersion"];
  const bool is_unknown = fluid::IsUnknownVersion(version);
  std::vector<Diagnostic> findings;
  for (SchemaError& error : errors) {
    if (is_unknown && error.node == &version) {
      error.diagnostic.message = "there is no schema for the FLUID version " + Quoted(version.text);
      error.diagnostic.hint = fluid::KnownVersions();
    } else if (is_unknown && mistyped == Mistyped::kTypeOnly) {
      // What another version's schema finds would only mislead people.
      continue;
    }
    findings.push_back(std::move(error.diagnostic));
  }
  return findings;
}

}  // namespace

Result<std::vector<Diagnostic>> CheckSchemaOnly(const std::string& path,
                                                std::span<const std::string> assignments,
                                                Mistyped mistyped) {
  WEIR_ASSIGN(const std::vector<Assignment> parsed, Assignment::ParseAll(assignments));
  Result<std::vector<Diagnostic>> findings = Check(path, parsed, mistyped);
  if (findings || findings.error().kind == ErrorKind::kUsage) return findings;
  return std::vector<Diagnostic>{findings.error()};
}

}  // namespace weir
