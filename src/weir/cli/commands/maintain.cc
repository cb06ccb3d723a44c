#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/cli/commands.h"
#include "weir/cli/job.h"
#include "weir/cli/signals.h"
#include "weir/connector/iceberg/maintenance.h"

namespace weir::cli {
namespace {

constexpr std::chrono::milliseconds kDefaultOrphanAge = std::chrono::days(3);
constexpr std::chrono::milliseconds kLeastSafeOrphanAge = std::chrono::days(1);
constexpr std::chrono::seconds kProgressInterval(10);

/// Logs the step that is under way, from a thread of its own, since one step may take minutes.
class StepLog {
 public:
  void Begin(std::string step) {
    const std::scoped_lock lock(mutex_);
    step_ = std::move(step);
  }

 private:
  void Repeat(const std::stop_token& stop) {
    std::condition_variable_any alarm;
    std::unique_lock lock(mutex_);
    while (!alarm.wait_for(lock, stop, kProgressInterval, [&] { return stop.stop_requested(); })) {
      if (!step_.empty()) Log(LogLevel::kInfo, step_);
    }
  }

  std::mutex mutex_;
  std::string step_;
  std::jthread thread_{[this](const std::stop_token& stop) { Repeat(stop); }};
};

Result<std::optional<std::chrono::milliseconds>> OrphanAge(const Invocation& invocation) {
  if (!invocation.removes_orphans) {
    if (!invocation.orphan_age && !invocation.force) return std::nullopt;
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("{} applies only to --remove-orphans",
                            invocation.orphan_age ? "--older-than" : "--force"),
                "add --remove-orphans; the age of snapshots is `upkeep.max_snapshot_age`");
  }
  const std::chrono::milliseconds age = invocation.orphan_age.value_or(kDefaultOrphanAge);
  if (age >= kLeastSafeOrphanAge || invocation.force) return age;
  return Fail(ErrorKind::kUsage, "usage",
              fmt::format("--older-than {} is under a day, and could remove the files of a commit "
                          "that is still to land",
                          FormatDuration(age)),
              "allow at least 1d; or stop every writer of the table, and add --force");
}

struct NamedTable {
  const SinkSpec* sink;
  const IcebergSinkSpec* spec;
  const RunSettings* settings;
  /// A table of dead letters is there only once a run has had any.
  bool may_be_missing;
};

/// Each once, with the settings of the first pipeline that names it.
std::vector<NamedTable> TablesOf(const std::vector<Plan>& plans) {
  std::vector<NamedTable> tables;
  std::set<std::tuple<std::string, std::string, std::string, std::string>> seen;
  for (const Plan& plan : plans) {
    const auto add = [&](const SinkSpec& sink, bool may_be_missing) {
      const auto* spec = std::get_if<IcebergSinkSpec>(&sink.connector);
      if (spec == nullptr) return;
      if (!seen.emplace(spec->uri, spec->warehouse, spec->database, spec->table).second) return;
      tables.push_back({&sink, spec, &plan.pipeline.settings, may_be_missing});
    };
    add(plan.pipeline.sink, /*may_be_missing=*/false);
    if (plan.pipeline.dead_letter) add(*plan.pipeline.dead_letter, /*may_be_missing=*/true);
  }
  return tables;
}

std::vector<std::string> Lines(const Maintenance& done, const MaintenanceOptions& options) {
  std::vector<std::string> lines;
  const auto add = [&](const char* foreseen, const char* past, const std::string& what) {
    lines.push_back(options.dry_run ? fmt::format("would {} {}", foreseen, what)
                                    : fmt::format("{} {}", past, what));
  };
  const CompactionTally& files = done.compaction;
  if (files.data_files_removed > 0) {
    add("rewrite", "rewrote",
        fmt::format("{} as {}{}", Counted(files.data_files_removed, "data file"),
                    done.may_add_fewer ? "at most " : "", WithCommas(files.data_files_added)));
  }
  if (files.delete_files_added > 0) {
    add("replace", "replaced",
        fmt::format("{} with {}", Counted(files.delete_files_removed, "delete file"),
                    WithCommas(files.delete_files_added)));
  } else if (files.delete_files_removed > 0) {
    add("drop", "dropped", Counted(files.delete_files_removed, "delete file"));
  }
  if (done.merged_manifests > 0) add("merge", "merged", Counted(done.merged_manifests, "manifest"));
  for (const std::string& ref : done.expired_refs) {
    add("expire", "expired", fmt::format("the ref '{}'", Printable(ref)));
  }
  if (done.expired_snapshots > 0) {
    add("expire", "expired",
        fmt::format("{}, with {}", Counted(done.expired_snapshots, "snapshot"),
                    Counted(done.expired_files, "file")));
  }
  if (!done.orphans.empty()) {
    add("remove", "removed",
        fmt::format("{} of {}", Counted(std::ssize(done.orphans), "orphan"),
                    FormatSize(done.orphan_bytes)));
    for (const std::string& uri : done.orphans) lines.push_back("  " + Printable(uri));
  }
  if (done.young_orphans > 0) {
    add("spare", "spared",
        fmt::format("{} that no snapshot names, younger than {}",
                    Counted(done.young_orphans, "file"), FormatDuration(*options.orphan_age)));
  }
  return lines;
}

Json ToJson(const Maintenance& done, const MaintenanceOptions& options) {
  const CompactionTally& files = done.compaction;
  const Json data_files_added = done.may_add_fewer ? Json() : Json(files.data_files_added);
  const Json orphans = Json::Object({{"files", Json::Strings(done.orphans)},
                                     {"bytes", done.orphan_bytes},
                                     {"too_young", done.young_orphans}});
  return Json::Object(
      {{"target", done.target},
       {"compaction", Json::Object({{"data_files_removed", files.data_files_removed},
                                    {"data_files_added", data_files_added},
                                    {"delete_files_removed", files.delete_files_removed},
                                    {"delete_files_added", files.delete_files_added}})},
       {"merged_manifests", done.merged_manifests},
       {"expiry", Json::Object({{"snapshots", done.expired_snapshots},
                                {"refs", Json::Strings(done.expired_refs)},
                                {"files", done.expired_files}})},
       {"orphans", options.orphan_age ? orphans : Json()}});
}

void Tell(const Maintenance& done, const MaintenanceOptions& options, bool has_failed,
          Report& report) {
  std::vector<std::string> lines = Lines(done, options);
  if (lines.empty() && !has_failed) lines.emplace_back("nothing to do");
  if (!lines.empty()) {
    report.Print(fmt::format("{}:\n  {}\n", Printable(done.target), fmt::join(lines, "\n  ")));
  }
  Diagnostics warnings;
  for (const std::string& skipped : done.skipped) {
    warnings.AddWarning("upkeep-skipped", {}, fmt::format("in {}, {}", done.target, skipped));
  }
  report.Add(warnings);
}

}  // namespace

Status Maintain(const Invocation& invocation, Report& report) {
  MaintenanceOptions options{.dry_run = invocation.dry_run};
  WEIR_ASSIGN(options.orphan_age, OrphanAge(invocation));
  WEIR_ASSIGN(const std::vector<Plan> plans, LoadPlans(invocation, {.target = true}, report));
  if (plans.empty()) return {};
  const std::vector<NamedTable> tables = TablesOf(plans);
  if (tables.empty()) {
    return Fail(ErrorKind::kInvalid, "not-supported",
                "`weir maintain` is for Iceberg tables, and the file writes none",
                "if it ran with --warehouse, pass the same here",
                plans.front().pipeline.sink.location);
  }

  const StopSignals signals;
  options.stop = signals.stop_source().get_token();
  StepLog steps;
  options.on_step = [&steps](std::string step) { steps.Begin(std::move(step)); };
  std::vector<Json> outcomes;
  // One table's fault is no reason to neglect the next.
  for (const NamedTable& table : tables) {
    options.memory_limit = table.settings->memory_limit;
    Maintenance done;
    const Status status = MaintainIcebergTable(*table.sink, *table.spec, options, done);
    steps.Begin({});
    if (!status && table.may_be_missing && status.error().code == "table-missing") continue;
    Tell(done, options, !status, report);
    if (!done.target.empty()) outcomes.push_back(ToJson(done, options));
    if (!status) report.Fail(status.error());
    if (!status && options.stop.stop_requested()) break;
  }
  report.SetData(Json::Object({{"dry_run", options.dry_run}, {"tables", Json::Array(outcomes)}}));
  return {};
}

}  // namespace weir::cli
