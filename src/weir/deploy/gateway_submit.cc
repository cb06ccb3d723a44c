#include "weir/deploy/gateway_submit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <thread>
#include <vector>

#include "weir/base/backoff.h"
#include "weir/base/datetime.h"
#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/deploy/gateway_jobs.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/digest.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/types.h"

namespace weir::deploy {
namespace {

using namespace std::chrono_literals;

constexpr int kMostAttempts = 8;

bool LacksJar(const std::string& trace) {
  return trace.contains("Could not find any factory for identifier") ||
         trace.contains("Could not find any format factory") ||
         trace.contains("ClassNotFoundException") || trace.contains("NoClassDefFoundError");
}

/// Says what Flink was doing when it refused. Other errors pass.
std::unexpected<Error> Refused(const Gateway& gateway, Error error, std::string_view what) {
  if (error.code == kFlinkRefused) {
    error.message = fmt::format("Flink cannot {}: {}", what, error.message);
    error.hint = LacksJar(gateway.trace())
                     ? "give the gateway and the cluster the jars that docs/flink.md lists"
                     : "remove the cause, and run again";
  }
  return std::unexpected(std::move(error));
}

/// As Refused(), but blames the contract's own SQL if it has some that Flink cannot make sense of.
std::unexpected<Error> NotPlanned(const Gateway& gateway, const Pipeline& pipeline, Error error) {
  constexpr std::array<std::string_view, 5> kSigns = {"SqlParserException", "ValidationException",
                                                      "CalciteContextException", "TableException",
                                                      "CodeGenException"};
  const std::string& trace = gateway.trace();
  const bool is_of_tables = LacksJar(trace) || trace.contains("Unable to create a s") ||
                            trace.contains("org.apache.iceberg.exceptions");
  if (!pipeline.query || error.code != kFlinkRefused || is_of_tables ||
      std::ranges::none_of(kSigns, [&](auto sign) { return trace.contains(sign); })) {
    return Refused(gateway, std::move(error), "plan the job");
  }
  return Fail(ErrorKind::kInvalid, "flink-bad-sql",
              "Flink cannot plan the build's SQL: " + error.message,
              "mend the SQL; `weir generate flink FILE --out DIR` writes the tables that it sees",
              pipeline.query->location);
}

Status Define(Gateway& gateway, const flink::Script& script) {
  for (const std::string& definition : script.definitions) {
    const Result<Gateway::Rows> done = gateway.Execute(definition);
    if (!done) return Refused(gateway, done.error(), "define the job's catalog and tables");
  }
  return {};
}

/// Plans the query into a table that has the output's columns, and keeps nothing.
Status PlanQuery(Gateway& gateway, const Pipeline& pipeline, const flink::Script& script) {
  std::vector<std::string> columns;
  for (const std::string& name : script.columns) {
    const auto field = std::ranges::find(pipeline.sink.fields, name, &Field::name);
    if (field == pipeline.sink.fields.end()) continue;
    columns.push_back(fmt::format("{} {}", flink::QuoteName(name), flink::ColumnType(*field)));
  }
  const std::string table = flink::QuoteName("the contract's output");
  WEIR_TRY(
      gateway.Execute(fmt::format("CREATE TEMPORARY TABLE {} ({}) WITH ('connector' = 'blackhole')",
                                  table, fmt::join(columns, ", "))));
  WEIR_TRY(gateway.Execute(fmt::format("EXPLAIN INSERT INTO {}\n{}", table, script.query)));
  return {};
}

/// Whether the table is missing, or differs from the output. The hand-over mends or refuses that.
bool AwaitsHandOver(const std::string& trace) {
  return trace.contains("Cannot find table") || trace.contains("does not exist") ||
         trace.contains("Unknown target column") ||
         trace.contains("Column types of query result and sink");
}

/// Runs that race choose the same id, and Flink takes an id only once. But no later job may get it:
/// Iceberg knows the commits that it has made by the id, and checkpoints are kept under it.
std::string ChooseJobId(const Submission& submission) {
  constexpr std::int64_t kPeriodMillis = 600'000;
  constexpr std::size_t kIdLength = 32;
  std::string seed = fmt::format("{}\n{}\n{}\n{}", flink::JobName(submission.pipeline),
                                 submission.hand_over.snapshot_id, submission.savepoint,
                                 NowMillis() / kPeriodMillis);
  for (const JobStatus& job : submission.earlier_jobs) seed += job.id;
  return flink::Sha256Hex(seed).substr(0, kIdLength);
}

/// The first job since the hand-over began. Even one that has ended may have landed records.
Result<std::optional<JobStatus>> FindNewJob(Gateway& gateway, const Submission& submission) {
  WEIR_ASSIGN(const auto jobs, ListJobs(gateway, flink::JobName(submission.pipeline)));
  for (const JobStatus& job : jobs) {
    if (!std::ranges::contains(submission.earlier_jobs, job.id, &JobStatus::id)) return job;
  }
  return std::nullopt;
}

/// Catches the rival that chose another id. Both runs see the same order, and the later yields.
Result<SubmittedJob> YieldToRival(Gateway& gateway, const Submission& submission,
                                  const std::string& id) {
  const Result<std::optional<JobStatus>> first = FindNewJob(gateway, submission);
  if (!first || !*first || (*first)->id == id) return SubmittedJob{.id = id};
  if (const Status cancelled = CancelJob(gateway, id); !cancelled) {
    return Fail(ErrorKind::kExternal, "flink-two-jobs",
                fmt::format("the jobs {} and {} were submitted at once, and the second cannot be "
                            "cancelled: {}",
                            Printable((*first)->id), id, cancelled.error().message),
                "cancel it now, since each lands every record");
  }
  Log(LogLevel::kWarning, fmt::format("cancelled job {}, which came just after another", id));
  return SubmittedJob{.id = (*first)->id, .is_rivals = true};
}

/// `was_sent` says whether an INSERT of this run may have reached the cluster.
Result<SubmittedJob> TrySubmitting(Gateway& gateway, const Submission& submission,
                                   const std::string& id, bool& was_sent) {
  // An earlier session's catalog remembers the table as it was before the hand-over.
  gateway.CloseSession();
  WEIR_TRY(Define(gateway, submission.script));
  WEIR_ASSIGN(const std::optional<JobStatus> found, FindNewJob(gateway, submission));
  if (found && was_sent) {
    WEIR_ASSIGN(const auto jobs, ListJobs(gateway, flink::JobName(submission.pipeline)));
    if (std::ranges::contains(jobs, id, &JobStatus::id)) {
      return YieldToRival(gateway, submission, id);
    }
  }
  if (found) return SubmittedJob{.id = found->id, .is_rivals = true};

  // Either of the last two, if the gateway had it on, would end the job with the session.
  Properties options = {{"$internal.pipeline.job-id", id},
                        {"table.dml-sync", "false"},
                        {"execution.shutdown-on-attached-exit", "false"}};
  if (!submission.savepoint.empty())
    options["execution.state-recovery.path"] = submission.savepoint;
  const Result<Gateway::Rows> rows = gateway.Execute(submission.script.insert, options);
  if (rows) {
    const bool names_job = !rows->empty() && !rows->front().empty();
    return YieldToRival(gateway, submission, names_job ? rows->front().front() : id);
  }
  if (gateway.trace().contains("DuplicateJobSubmissionException")) {
    return Fail(ErrorKind::kUnavailable, "flink-unavailable",
                fmt::format("the cluster has had a job {} already", id));
  }
  was_sent = true;
  return Refused(gateway, rows.error(), "start the job");
}

}  // namespace

Status TryPlanning(Gateway& gateway, const Pipeline& pipeline, const flink::Script& script) {
  WEIR_TRY(Define(gateway, script));
  const Result<Gateway::Rows> whole = gateway.Execute("EXPLAIN " + script.insert);
  if (whole) return {};
  if (!AwaitsHandOver(gateway.trace())) return NotPlanned(gateway, pipeline, whole.error());
  const Status query = PlanQuery(gateway, pipeline, script);
  if (!query) return NotPlanned(gateway, pipeline, query.error());
  return {};
}

Result<SubmittedJob> SubmitJob(Gateway& gateway, const Submission& submission) {
  const std::string id = ChooseJobId(submission);
  Backoff backoff(500ms, 10s);
  bool was_sent = false;
  for (int attempt = 1;; ++attempt) {
    Result<SubmittedJob> job = TrySubmitting(gateway, submission, id, was_sent);
    if (job || job.error().kind != ErrorKind::kUnavailable) return job;
    if (attempt == kMostAttempts) {
      job.error().hint = "the job may have started; the same command follows it, or submits it";
      return job;
    }
    Log(LogLevel::kWarning, job.error().message + "; looking for the job before submitting again");
    std::this_thread::sleep_for(backoff.NextPause());
  }
}

}  // namespace weir::deploy
