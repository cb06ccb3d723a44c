#include "weir/cli/landing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <future>
#include <latch>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/log_subject.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/cli/exceptions.h"
#include "weir/cli/job.h"
#include "weir/cli/monitoring/endpoints.h"
#include "weir/cli/presentation/progress.h"
#include "weir/cli/signals.h"
#include "weir/runtime/health.h"

namespace weir::cli {
namespace {

LogSubject SubjectOf(const std::vector<Plan>& plans, const Plan& plan) {
  return {.pipeline = plan.pipeline.id, .output = NameAmong(plans, plan)};
}

std::vector<RunStatus> Statuses(std::vector<RunMonitor>& monitors) {
  std::vector<RunStatus> statuses;
  statuses.reserve(monitors.size());
  for (RunMonitor& monitor : monitors) statuses.push_back(monitor.Measure());
  return statuses;
}

/// Lands one of several pipelines. None reads before all have counted `unready` down, so that a job
/// with one wrong target writes to none.
Status RunWithOthers(const Plan& plan, const Landing& land, int pipelines, std::latch& unready,
                     std::stop_source stop, RunMonitor& monitor) {
  bool has_arrived = false;
  const auto may_start = [&] {
    has_arrived = true;
    unready.arrive_and_wait();
    return pipelines == 1 || !stop.stop_requested();
  };
  Status status = CatchExceptions([&] {
    return land(plan, {.stop = stop.get_token(), .pipelines = pipelines, .may_start = may_start},
                monitor);
  });
  monitor.Update([](RunStatus& run) { run.has_ended = true; });
  if (!status) stop.request_stop();
  if (!has_arrived) unready.count_down();
  return status;
}

/// Runs each pipeline on a thread of its own, and shows their progress until all have ended.
std::vector<Status> RunAll(const std::vector<Plan>& plans, const Landing& land,
                           const std::stop_source& stop, std::vector<RunMonitor>& monitors,
                           Console& console) {
  const auto count = static_cast<int>(plans.size());
  std::latch unready(count);
  std::vector<std::future<Status>> runs;
  runs.reserve(plans.size());
  for (std::size_t i = 0; i < plans.size(); ++i) {
    try {
      runs.push_back(std::async(std::launch::async, [&, i] {
        log_subject = SubjectOf(plans, plans[i]);
        return RunWithOthers(plans[i], land, count, unready, stop, monitors[i]);
      }));
    } catch (...) {
      // Those that have a thread would wait for the others for ever.
      std::stop_source(stop).request_stop();
      unready.count_down(count - std::ssize(runs));
      throw;
    }
  }

  ProgressDisplay display(console);
  std::vector<Status> outcomes;
  for (std::future<Status>& run : runs) {
    do {
      display.Update(Combine(Statuses(monitors)));
    } while (run.wait_for(display.interval()) == std::future_status::timeout);
    outcomes.push_back(run.get());
  }
  return outcomes;
}

/// An error that several pipelines share, such as a server that is down, is told once.
void ReportFailures(const std::vector<Plan>& plans, std::vector<Status> outcomes, Report& report) {
  for (std::size_t first = 0; first < plans.size(); ++first) {
    if (outcomes[first]) continue;
    const Error error = outcomes[first].error();
    std::vector<std::string> names;
    for (std::size_t i = first; i < plans.size(); ++i) {
      if (outcomes[i] || outcomes[i].error().message != error.message) continue;
      names.push_back(NameAmong(plans, plans[i]));
      outcomes[i] = {};
    }
    report.console().SetSubject(names.size() == 1 ? SubjectOf(plans, plans[first]) : LogSubject());
    report.Fail(plans.size() > 1 ? InPipelines(names, error) : error);
  }
}

/// What may replace or delete a row is not counted as one, since the target may hold fewer.
std::string_view UnitOf(const Pipeline& pipeline) {
  const SinkSpec& sink = pipeline.sink;
  const bool is_table = std::holds_alternative<IcebergSinkSpec>(sink.connector) ||
                        std::holds_alternative<FlussSinkSpec>(sink.connector);
  const bool upserts = is_table && !sink.primary_key.empty();
  return upserts || pipeline.source.has_changes() ? "change" : "row";
}

void Summarize(const std::vector<Plan>& plans, const std::vector<RunStatus>& statuses,
               Clock::duration elapsed, Report& report) {
  std::vector<Json> pipelines;
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const std::string output = NameAmong(plans, plans[i]);
    const std::string heading = plans.size() > 1 ? Printable(output) + ": " : "";
    Json::Members members = SummaryData(statuses[i], elapsed);
    report.console().SetSubject(SubjectOf(plans, plans[i]));
    report.Note(heading + FormatSummary(statuses[i], UnitOf(plans[i].pipeline), elapsed),
                {{"summary", Json::Object(members)}});
    members.insert(members.begin(), {{"id", plans[i].pipeline.id},
                                     {"output", output},
                                     {"target", Json::StringOrNull(statuses[i].target)}});
    pipelines.push_back(Json::Object(members));
  }
  Json::Members data = SummaryData(Combine(statuses), elapsed);
  data.emplace_back("pipelines", Json::Array(pipelines));
  report.SetData(Json::Object(data));
}

Status CheckStandardOutputIsFree(const std::vector<Plan>& plans, const Report& report) {
  const auto prints = [](const Plan& plan) {
    const auto* console = std::get_if<ConsoleSinkSpec>(&plan.pipeline.sink.connector);
    return console != nullptr && (!console->row_log || console->row_log->prints);
  };
  if (!report.wants_json() || std::ranges::none_of(plans, prints)) return {};
  return Fail(ErrorKind::kUsage, "usage",
              "a console sink and --output json would both write to standard output",
              "remove --output json; `weir --output json preview` puts rows in the envelope");
}

/// Null unless they were asked for.
Result<std::unique_ptr<Endpoints>> OpenEndpoints(const Invocation& invocation,
                                                 const std::vector<Plan>& plans,
                                                 std::vector<RunMonitor>& monitors) {
  if (!invocation.listen) return nullptr;
  auto endpoints = std::make_unique<Endpoints>();
  for (std::size_t i = 0; i < plans.size(); ++i) {
    const auto interval = plans[i].pipeline.settings.commit_interval;
    const auto limit = invocation.unhealthy_after.value_or(DefaultHealthLimit(interval));
    if (limit <= interval) {
      Log(LogLevel::kWarning,
          fmt::format("--unhealthy-after is within the commit interval of {}, so /healthz can fail "
                      "between sound commits",
                      FormatDuration(interval)));
    }
    endpoints->Add(SubjectOf(plans, plans[i]), monitors[i], limit);
  }
  WEIR_TRY(endpoints->Listen(*invocation.listen));
  return endpoints;
}

}  // namespace

Status LandBuild(const Invocation& invocation, Needs needs, const Landing& land, Report& report) {
  const StopSignals signals;
  WEIR_ASSIGN(const std::vector<Plan> plans, LoadNativeBuild(invocation, needs, report));
  if (plans.empty()) return {};
  WEIR_TRY(CheckStandardOutputIsFree(plans, report));

  if (plans.size() == 1) report.console().SetSubject(SubjectOf(plans, plans.front()));
  std::vector<RunMonitor> monitors(plans.size());
  WEIR_ASSIGN(const auto endpoints, OpenEndpoints(invocation, plans, monitors));

  const Clock::time_point start = Clock::now();
  ReportFailures(plans, RunAll(plans, land, signals.stop_source(), monitors, report.console()),
                 report);
  Summarize(plans, Statuses(monitors), Clock::now() - start, report);
  return {};
}

}  // namespace weir::cli
