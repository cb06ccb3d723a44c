// A user's files through their dialect, the checker and the exports.

#include <string>
#include <tuple>
#include <vector>

#include "samples.h"
#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/dialect/catalog.h"
#include "weir/dialect/load.h"
#include "weir/dialect/schema_only.h"
#include "weir/dialect/streamt/project.h"
#include "weir/document/emit.h"
#include "weir/export/flink/check.h"
#include "weir/export/flink/files.h"
#include "weir/export/odcs/document.h"
#include "weir/export/odcs/lineage.h"
#include "weir/export/odcs/streamt.h"
#include "weir/format/infer.h"
#include "weir/model/format_traits.h"
#include "weir/plan/check.h"
#include "weir/plan/diff.h"

namespace weir::fuzz {
namespace {

/// Asks no source: one whose format has no schema has the fields of the sample.
Result<SourceShape> InferOffline(const SourceSpec& source) {
  const auto* protobuf = std::get_if<ProtobufFormat>(&source.format);
  if (protobuf != nullptr && !protobuf->schema_path.empty() && !IsInFolder(protobuf->schema_path)) {
    return Fail(ErrorKind::kInvalid, "cannot-infer", "the schema is outside the folder");
  }
  const Format sample = AvroFormat{.reader_schema = kSampleAvro};
  WEIR_ASSIGN(Schema fields, InferFields(HasOwnSchema(source.format) ? source.format : sample, {}));
  return SourceShape{.fields = std::move(fields)};
}

void RequireNoChangeFromItself(const Plan& plan) {
  const std::vector outlines = {
      diff::OutlineOf(plan, [](const std::string& path) { return path; })};
  Require(diff::Compare(outlines, outlines).empty(), "a plan does not differ from itself");
}

void CheckJob(const std::string& path, const Overrides& overrides, Needs needs) {
  Diagnostics diagnostics;
  const Result<Job> job = LoadJob(path, overrides, needs, InferOffline, diagnostics);
  if (!job) return;
  for (const Pipeline& pipeline : *job) {
    const std::optional<Plan> plan = CheckPipeline(pipeline, diagnostics);
    Require(plan || diagnostics.has_errors(), "a pipeline has a plan or an error");
    if (diagnostics.has_errors()) continue;
    RequireNoChangeFromItself(*plan);
    if (!needs.flink) continue;
    flink::CheckPlan(*plan, diagnostics);
    if (!diagnostics.has_errors()) std::ignore = flink::WriteJobFiles(*plan);
  }
}

void Export(const Catalog& catalog) {
  const auto exported = odcs::BuildDocument(catalog, {"id", "1", "draft"});
  if (exported) std::ignore = EmitYaml(exported->document);
}

void ExportFile(const std::string& path, const Overrides& overrides) {
  Diagnostics diagnostics;
  Result<Catalog> catalog = LoadCatalog(path, overrides, InferOffline, diagnostics);
  if (!catalog || diagnostics.has_errors()) return;
  odcs::TraceLineage(*catalog, diagnostics);
  if (!diagnostics.has_errors()) Export(*catalog);
}

}  // namespace

/// The parts are a file of any dialect, the file part.yaml beside it, and each `--set`. The choice
/// picks the command.
void FuzzJobFile(Input input) {
  static const std::string proto = PutFile("sample.proto", kSampleProto);
  const std::string path = PutFile("job", TakePart(input.bytes));
  PutFile("part.yaml", TakePart(input.bytes));
  Overrides overrides;
  while (!input.bytes.empty()) overrides.assignments.emplace_back(TakePart(input.bytes));

  switch (input.choice % 6) {
    case 0: return CheckJob(path, overrides, {});
    case 1: return CheckJob(path, overrides, {.source = true, .target = true});
    case 2:
      overrides.input = "records.jsonl";
      overrides.warehouse = "lake";
      return CheckJob(path, overrides, {.source = true, .target = true});
    case 3: return ExportFile(path, overrides);
    case 4: return CheckJob(path, overrides, {.flink = true});
    default: std::ignore = CheckSchemaOnly(path, overrides.assignments, Mistyped::kEveryKeyword);
  }
}

/// The parts are the files of a project.
void FuzzStreamt(Input input) {
  for (const std::string_view name :
       {"stream_project.yml", "environments/dev.yml", "sources/a.yml", "models/a.yml", ".env"}) {
    PutFile(name, TakePart(input.bytes));
  }
  Diagnostics diagnostics;
  const auto project = streamt::LoadProject(Folder().path(), "dev", diagnostics);
  Require(project.has_value() != diagnostics.has_errors(), "it has a project or an error");
  if (project) Export(odcs::FromStreamt(*project));
}

}  // namespace weir::fuzz
