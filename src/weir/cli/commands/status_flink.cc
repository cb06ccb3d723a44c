#include "weir/cli/commands/status_flink.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <variant>

#include "weir/base/datetime.h"
#include "weir/base/units.h"
#include "weir/connector/iceberg/flink_history.h"
#include "weir/dialect/load.h"
#include "weir/model/flink.h"

namespace weir::cli {
namespace {

/// The pipeline once more, with its Flink settings as far as they can be read.
struct ForFlink {
  std::optional<Pipeline> pipeline;
  /// Why its job cannot be looked for.
  std::optional<Diagnostic> fault;
};

Error NotForFlink() {
  return Fail(ErrorKind::kInvalid, "not-supported",
              "Flink runs only a contract's Kafka stream into an Iceberg table in a REST catalog")
      .error();
}

ForFlink ReadForFlink(const Invocation& invocation, const Pipeline& pipeline) {
  const std::string& path = invocation.files.front();
  const auto* table = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector);
  std::error_code unreadable;
  // A pipe cannot be read again.
  if (table == nullptr || table->catalog != CatalogKind::kRest ||
      !std::filesystem::is_regular_file(path, unreadable)) {
    return {.fault = NotForFlink()};
  }
  const auto infer = [](const SourceSpec&) -> Result<SourceShape> {
    return std::unexpected(NotForFlink());
  };
  Diagnostics diagnostics;
  const Result<Job> job =
      LoadJob(path, invocation.overrides, {.source = true, .target = true, .flink = true}, infer,
              diagnostics);
  if (!job) return {.fault = job.error()};
  ForFlink read;
  const auto same = std::ranges::find(*job, pipeline.id, &Pipeline::id);
  if (same != job->end() && same->flink) read.pipeline = *same;
  if (diagnostics.has_errors()) {
    read.fault = *std::ranges::find(diagnostics.all(), Severity::kError, &Diagnostic::severity);
  } else if (!read.pipeline) {
    read.fault = NotForFlink();
  }
  return read;
}

void WarnOfAge(const FlinkSpec& flink, const TargetStatus& target, Report& report) {
  if (!flink.max_snapshot_age || !target.survey.committed_millis) return;
  const std::chrono::milliseconds age(NowMillis() - *target.survey.committed_millis);
  if (age <= *flink.max_snapshot_age) return;
  report.Warn(
      {.code = "snapshot-too-old",
       .message = fmt::format("the last commit to {} was {} ago, and maxSnapshotAgeSeconds is {}",
                              target.description,
                              FormatDuration(std::chrono::floor<std::chrono::seconds>(age)),
                              flink.max_snapshot_age->count()),
       .hint = "check that the pipeline is running, and that its topic gets records"});
}

FlinkStatus WarnOfUnknownJob(Diagnostic cause, Report& report) {
  cause.message.insert(0, "the Flink job is unknown: ");
  report.Warn(std::move(cause));
  return {};
}

Json CommitData(const std::optional<FlinkCommit>& commit) {
  if (!commit) return {};
  const bool is_known = !commit->job_id.empty();
  const bool has_checkpoint = is_known && commit->checkpoint != kEndOfInput;
  return Json::Object({{"job_id", Json::StringOrNull(commit->job_id)},
                       {"checkpoint", has_checkpoint ? Json(commit->checkpoint) : Json()},
                       {"time", is_known ? Json(FormatMoment(commit->committed_millis)) : Json()}});
}

Json JobData(const std::optional<deploy::JobStatus>& job) {
  if (!job) return {};
  return Json::Object({{"place", job->place},
                       {"id", Json::StringOrNull(job->id)},
                       {"state", Json::StringOrNull(job->state)},
                       {"started", job->started_millis.transform(FormatMoment)},
                       {"savepoint", Json::StringOrNull(job->savepoint)},
                       {"error", Json::StringOrNull(job->error)}});
}

std::string DescribeJob(const deploy::JobStatus& job) {
  std::string text = job.state.empty() ? "not started" : job.state;
  if (!job.id.empty()) text = fmt::format("{}, {}", job.id, text);
  if (job.started_millis) text += ", started " + FormatMoment(*job.started_millis);
  return fmt::format("{}, says {}", text, job.place);
}

}  // namespace

FlinkStatus ReadFlinkStatus(const Invocation& invocation, const Pipeline& pipeline,
                            const TargetStatus& target, Report& report) {
  const ForFlink read = ReadForFlink(invocation, pipeline);
  if (read.pipeline) WarnOfAge(*read.pipeline->flink, target, report);

  const std::optional<std::string>& gateway = invocation.flink.gateway;
  if (!gateway && !invocation.flink.chosen && !target.hand_over) return {};
  if (read.fault || !read.pipeline) {
    return WarnOfUnknownJob(read.fault.value_or(NotForFlink()), report);
  }
  if (!gateway && !read.pipeline->flink->deployment) {
    if (!invocation.flink.chosen) return {};
    return WarnOfUnknownJob(Fail(ErrorKind::kInvalid, "missing-setting",
                                 "the contract has no parameters.flink.deployment",
                                 "give the address of a SQL Gateway with --gateway")
                                .error(),
                            report);
  }
  Result<std::optional<deploy::JobStatus>> job =
      gateway ? deploy::FindGatewayJob(*read.pipeline, *gateway)
              : deploy::FindOperatorJob(*read.pipeline);
  if (!job) return WarnOfUnknownJob(std::move(job).error(), report);
  return {.is_known = true, .job = *std::move(job)};
}

std::string OwnerOf(const TargetStatus& target) {
  return std::string(target.hand_over ? kFlinkOwner : kNativeOwner);
}

std::vector<std::pair<std::string, std::string>> DescribeFlink(const TargetStatus& target,
                                                               const FlinkStatus& flink) {
  std::vector<std::pair<std::string, std::string>> lines;
  if (target.hand_over || flink.is_known) lines.emplace_back("owner", OwnerOf(target));
  if (target.hand_over) {
    const std::optional<FlinkCommit>& commit = target.hand_over->last_commit;
    lines.emplace_back("checkpoint", commit ? Describe(*commit) : "none: Flink has not committed");
  }
  if (flink.is_known) lines.emplace_back("job", flink.job ? DescribeJob(*flink.job) : "none");
  if (!flink.job) return lines;
  if (!flink.job->savepoint.empty()) lines.emplace_back("savepoint", flink.job->savepoint);
  if (!flink.job->error.empty()) lines.emplace_back("job error", flink.job->error);
  return lines;
}

Json FlinkData(const TargetStatus& target, const FlinkStatus& flink) {
  if (!target.hand_over && !flink.is_known) return {};
  return Json::Object(
      {{"last_commit", CommitData(target.hand_over.value_or(HandOver()).last_commit)},
       {"job", JobData(flink.job)}});
}

}  // namespace weir::cli
