#include "weir/runtime/status.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/cli/commands.h"
#include "weir/cli/commands/status_flink.h"
#include "weir/cli/commands/status_job.h"
#include "weir/cli/job.h"
#include "weir/cli/presentation/table.h"

namespace weir::cli {
namespace {

constexpr std::int64_t kMillisPerSecond = 1000;

struct PipelineStatus {
  std::string id;
  std::string output;
  TargetStatus target;
  SourceHealth lag;
  FlinkStatus flink;
};

/// Clocks differ, so a commit may seem to lie ahead.
std::int64_t SecondsSince(std::int64_t millis) {
  return std::max<std::int64_t>(NowMillis() - millis, 0) / kMillisPerSecond;
}

std::string FormatAge(std::int64_t seconds) {
  constexpr std::int64_t kMinute = 60;
  constexpr std::int64_t kHour = 60 * kMinute;
  if (seconds < 2 * kMinute) return fmt::format("{}s", seconds);
  if (seconds < 2 * kHour) return fmt::format("{}m", seconds / kMinute);
  if (seconds < 2 * kSecondsPerDay) return fmt::format("{}h", seconds / kHour);
  return fmt::format("{}d", seconds / kSecondsPerDay);
}

std::string DescribeLastCommit(const TargetStatus& target) {
  if (!target.keeps_positions) return "unknown: this target keeps no positions";
  if (!target.positions) return "none: nothing has landed yet";
  const std::optional<std::int64_t> millis = target.survey.committed_millis;
  if (!millis) return "at a time that the target no longer keeps";
  return fmt::format("{}, {} ago", FormatMoment(*millis), FormatAge(SecondsSince(*millis)));
}

std::string DescribeLag(const SourceHealth& lag) {
  if (lag.lag_records) return Counted(*lag.lag_records, "record");
  return lag.lag_bytes ? FormatSize(*lag.lag_bytes) : "unknown";
}

std::string FormatSplits(const std::vector<SplitStanding>& splits) {
  if (splits.empty()) return "";
  const auto cell = [](std::optional<std::int64_t> number) {
    return number ? fmt::to_string(*number) : "-";
  };
  Table table({{"source"}, {"partition"}, {"stored", true}, {"end", true}, {"lag", true}});
  for (const SplitStanding& split : splits) {
    table.AddRow({split.source, split.split, cell(split.stored_offset), cell(split.end_offset),
                  cell(split.lag)});
  }
  return "\n" + table.Render();
}

std::string FormatFiles(const Positions& positions) {
  constexpr std::int64_t kMostFiles = 20;
  if (positions.files.empty()) return "";
  Table table({{"file"}, {"records", true}, {"read to its end"}});
  for (const auto& [path, file] : positions.files | std::views::take(kMostFiles)) {
    table.AddRow({path, fmt::to_string(file.records), file.finished ? "yes" : "no"});
  }
  const std::int64_t rest = std::ssize(positions.files) - kMostFiles;
  return "\n" + table.Render() +
         (rest > 0 ? fmt::format("and {} more; --output json lists all\n", WithCommas(rest)) : "");
}

std::string FormatStatus(const PipelineStatus& status) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    text += fmt::format("{:<13}{}\n", label, Printable(value));
  };
  line("pipeline", status.id);
  line("output", status.output);
  line("target", status.target.description);
  line("last commit", DescribeLastCommit(status.target));
  line("lag", status.target.flink_has_committed() ? "unknown: Flink's snapshots hold no offsets"
                                                  : DescribeLag(status.lag));
  for (const auto& [label, value] : DescribeFlink(status.target, status.flink)) line(label, value);
  if (const std::optional<TableSurvey>& table = status.target.survey.table) {
    line("data",
         fmt::format("{} in {}, in {}", Counted(table->rows, "row"),
                     Counted(table->data_files, "file"), Counted(table->partitions, "partition")));
    if (table->delete_files > 0) {
      line("deletes", fmt::format("{} in {}", Counted(table->deletes, "delete"),
                                  Counted(table->delete_files, "file")));
    }
    line("size", FormatSize(table->bytes));
    line("metadata", fmt::format("{}, {}", Counted(table->snapshots, "snapshot"),
                                 Counted(table->manifests, "manifest")));
  }
  text += FormatSplits(ListSplits(status.target, status.lag));
  return status.target.positions ? text + FormatFiles(*status.target.positions) : text;
}

Json TableData(const std::optional<TableSurvey>& table) {
  if (!table) return {};
  return Json::Object({{"snapshots", table->snapshots},
                       {"manifests", table->manifests},
                       {"partitions", table->partitions},
                       {"data_files", table->data_files},
                       {"delete_files", table->delete_files},
                       {"rows", table->rows},
                       {"deletes", table->deletes},
                       {"bytes", table->bytes}});
}

Json StatusData(const PipelineStatus& status) {
  const TargetStatus& target = status.target;
  std::vector<Json> partitions;
  for (const SplitStanding& split : ListSplits(target, status.lag)) {
    partitions.push_back(Json::Object({{"source", split.source},
                                       {"partition", split.split},
                                       {"stored_offset", split.stored_offset},
                                       {"end_offset", split.end_offset},
                                       {"lag", split.lag}}));
  }
  std::vector<Json> files;
  const Positions positions = target.positions.value_or(Positions());
  for (const auto& [path, file] : positions.files) {
    files.push_back(Json::Object({{"path", path},
                                  {"records", file.records},
                                  {"bytes", file.bytes},
                                  {"finished", file.finished}}));
  }
  const std::optional<std::int64_t> millis = target.survey.committed_millis;
  return Json::Object(
      {{"id", status.id},
       {"output", status.output},
       {"target", target.description},
       {"landed", target.keeps_positions ? Json(target.positions.has_value()) : Json()},
       {"last_commit", millis.transform(FormatMoment)},
       {"last_commit_age_seconds", millis.transform(SecondsSince)},
       {"lag_records", status.lag.lag_records},
       {"lag_bytes", status.lag.lag_bytes},
       {"partitions", Json::Array(partitions)},
       {"files", Json::Array(files)},
       {"table", TableData(target.survey.table)},
       {"owner", OwnerOf(target)},
       {"flink", FlinkData(target, status.flink)}});
}

void WarnOfUnknownLag(Diagnostic cause, Report& report) {
  cause.message.insert(0, "the lag is unknown: ");
  report.Warn(std::move(cause));
}

}  // namespace

Status ShowStatus(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const StatusJob job, LoadStatusJob(invocation, report));
  if (job.plans.empty()) return {};
  if (job.source_fault) WarnOfUnknownLag(*job.source_fault, report);
  std::vector<Json> pipelines;
  for (const Plan& plan : job.plans) {
    PipelineStatus status;
    status.id = plan.pipeline.id;
    status.output = NameAmong(job.plans, plan);
    report.console().SetSubject({.pipeline = status.id, .output = status.output});
    const auto placed = [&](const Error& error) {
      return job.plans.size() > 1 ? InPipelines({status.output}, error) : error;
    };
    Result<TargetStatus> target = ReadTargetStatus(plan.pipeline);
    if (!target) {
      report.Fail(placed(target.error()));
      continue;
    }
    status.target = *std::move(target);
    if (!job.source_fault) {
      const Result<SourceHealth> lag = MeasureSourceLag(plan.pipeline, status.target);
      if (!lag) WarnOfUnknownLag(placed(lag.error()), report);
      status.lag = lag.value_or(SourceHealth());
    }
    status.flink = ReadFlinkStatus(invocation, plan.pipeline, status.target, report);
    report.Print((pipelines.empty() ? "" : "\n") + FormatStatus(status));
    pipelines.push_back(StatusData(status));
  }
  report.SetData(Json::Object({{"pipelines", Json::Array(pipelines)}}));
  return {};
}

}  // namespace weir::cli
