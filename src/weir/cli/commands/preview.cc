#include "weir/runtime/preview.h"

#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/job.h"
#include "weir/cli/presentation/rows.h"
#include "weir/cli/signals.h"
#include "weir/columnar/change_sign.h"

namespace weir::cli {
namespace {

constexpr std::int64_t kDefaultRecords = 20;

Json ReportRejects(const Preview& preview, BadData policy, Report& report) {
  std::vector<Json> rejects;
  for (const BadRecord& record : preview.bad_records) {
    Error error = Fail(ErrorKind::kInvalid, "bad-record", ToString(record)).error();
    if (policy != BadData::kFail) error.severity = Severity::kWarning;
    report.Fail(error);
    rejects.push_back(Json::Object({{"position", record.position},
                                    {"field", Json::StringOrNull(record.field)},
                                    {"value", Json::StringOrNull(record.value)},
                                    {"reason", record.reason}}));
  }
  return Json::Array(rejects);
}

/// Gives the rows a first column, which says what each does.
Status AddChangeColumn(Schema& fields, Preview& preview) {
  std::string name = "change";
  while (FindField(fields, name)) name.insert(0, "_");
  fields.insert(fields.begin(), {.name = name, .required = true});
  auto change = preview.changes.begin();
  for (std::shared_ptr<arrow::RecordBatch>& batch : preview.batches) {
    arrow::StringBuilder signs;
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      WEIR_TRY(FromArrow(signs.Append(SignOf(*change++)), "show the changes"));
    }
    WEIR_ASSIGN(const auto column, FromArrow(signs.Finish(), "show the changes"));
    WEIR_ASSIGN(batch, FromArrow(batch->AddColumn(0, name, column), "show the changes"));
  }
  return {};
}

Result<Json> PrintPreview(const Pipeline& pipeline, const std::string& output, Preview preview,
                          RowFormat format, Report& report) {
  Schema fields = pipeline.sink.fields;
  if (pipeline.source.has_changes()) WEIR_TRY(AddChangeColumn(fields, preview));
  const std::unique_ptr<RowPrinter> printer = RowPrinter::Make(format, fields, report);
  for (const auto& batch : preview.batches) {
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) printer->Print(*batch, row);
  }
  Json::Members members = printer->Finish();
  members.insert(members.begin(), {{"id", pipeline.id}, {"output", output}});
  members.emplace_back("records", preview.tally.records);
  members.emplace_back("rejects", ReportRejects(preview, pipeline.settings.bad_data, report));
  report.Note(fmt::format(
      "{} gave {} and {}; nothing was written", Counted(preview.tally.records, "record"),
      Counted(preview.tally.rows, "row"), Counted(preview.tally.bad_records, "reject")));
  return Json::Object(members);
}

}  // namespace

Status Sample(const Invocation& invocation, Report& report) {
  const StopSignals signals;
  WEIR_ASSIGN(const std::vector<Plan> plans, LoadNativeBuild(invocation, {.source = true}, report));
  std::vector<Json> pipelines;
  return ForEachPlan(plans, [&](const Plan& plan) -> Status {
    const std::string output = NameAmong(plans, plan);
    if (plans.size() > 1) report.Note(Printable(output) + ":");
    WEIR_ASSIGN(Preview preview, PreviewPipeline(plan, invocation.limit.value_or(kDefaultRecords),
                                                 signals.stop_source().get_token()));
    WEIR_ASSIGN(Json data,
                PrintPreview(plan.pipeline, output, std::move(preview), invocation.format, report));
    pipelines.push_back(std::move(data));
    report.SetData(Json::Object({{"pipelines", Json::Array(pipelines)}}));
    return {};
  });
}

}  // namespace weir::cli
