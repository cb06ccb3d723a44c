#include "weir/cli/presentation/progress.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir::cli {
namespace {

using std::chrono::floor;
using std::chrono::milliseconds;
using std::chrono::seconds;

void AddKnown(std::optional<std::int64_t>& total, std::optional<std::int64_t> part) {
  if (part) total = total.value_or(0) + *part;
}

double Seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

std::int64_t Rate(std::int64_t records, Clock::duration elapsed) {
  return elapsed.count() > 0 ? std::llround(static_cast<double>(records) / Seconds(elapsed)) : 0;
}

std::string CommitAge(const RunStatus& status, Clock::time_point now) {
  if (!status.last_commit) return "no commit yet";
  const seconds age = floor<seconds>(now - *status.last_commit);
  return fmt::format("last commit {} ago", age.count() > 0 ? FormatDuration(age) : "0s");
}

Json ProgressData(const RunStatus& status, std::int64_t records_per_second) {
  return Json::Object({{"records", status.read.records},
                       {"records_per_second", records_per_second},
                       {"bad_records", status.read.bad_records},
                       {"commits", status.commits},
                       {"lag_records", status.lag_records},
                       {"lag_bytes", status.lag_bytes},
                       {"stall", Json::StringOrNull(status.stall)}});
}

}  // namespace

RunStatus Combine(std::span<const RunStatus> statuses) {
  RunStatus total;
  for (const RunStatus& status : statuses) {
    total.read += status.read;
    total.committed += status.committed;
    total.commits += status.commits;
    total.last_commit = std::max(total.last_commit, status.last_commit);
    AddKnown(total.lag_records, status.lag_records);
    AddKnown(total.lag_bytes, status.lag_bytes);
    if (total.stall.empty()) total.stall = status.stall;
  }
  return total;
}

std::string FormatProgress(const RunStatus& status, std::int64_t records_per_second,
                           Clock::time_point now) {
  // A narrow terminal cuts the end, so a stall comes first and its reason last.
  std::vector<std::string> parts = {
      status.stall.empty() ? WithCommas(records_per_second) + " records/s" : "stalled",
      WithCommas(status.read.records) + " read"};
  if (status.lag_records) {
    parts.push_back("lag " + WithCommas(*status.lag_records));
  } else if (status.lag_bytes) {
    parts.push_back("lag " + FormatSize(*status.lag_bytes));
  }
  parts.push_back(WithCommas(status.read.bad_records) + " bad");
  parts.push_back(CommitAge(status, now));
  if (!status.stall.empty()) parts.push_back(status.stall);
  return fmt::to_string(fmt::join(parts, " | "));
}

std::string FormatSummary(const RunStatus& status, std::string_view unit, Clock::duration elapsed) {
  const Tally& read = status.read;
  const std::string letters =
      status.dead_letter_target.empty()
          ? ""
          : fmt::format("\n  {} in {}", Counted(status.committed.dead_letters, "dead letter"),
                        Printable(status.dead_letter_target));
  return fmt::format(
      "{} committed{}{} in {}\n"
      "  {} read in {} ({} records/s)\n"
      "  {}, {}, {}, {}{}",
      Counted(status.committed.rows, unit), status.target.empty() ? "" : " to ",
      Printable(status.target), Counted(status.commits, "commit"), Counted(read.records, "record"),
      FormatDuration(floor<milliseconds>(elapsed)), WithCommas(Rate(read.records, elapsed)),
      Counted(read.bad_records, "bad record"), Counted(read.tombstones, "tombstone"),
      Counted(read.rounded_values, "rounded value"), Counted(read.cut_times, "cut time"), letters);
}

Json::Members SummaryData(const RunStatus& status, Clock::duration elapsed) {
  return {{"records", status.read.records},
          {"records_committed", status.committed.records},
          {"rows", status.committed.rows},
          {"bad_records", status.read.bad_records},
          {"dead_letters", status.committed.dead_letters},
          {"tombstones", status.read.tombstones},
          {"rounded_values", status.read.rounded_values},
          {"cut_times", status.read.cut_times},
          {"commits", status.commits},
          {"seconds", Seconds(floor<milliseconds>(elapsed))},
          {"records_per_second", Rate(status.read.records, elapsed)}};
}

ProgressDisplay::~ProgressDisplay() { console_.SetLiveLine(""); }

milliseconds ProgressDisplay::interval() const {
  constexpr milliseconds kOnTerminal(500);
  constexpr seconds kInLog(10);
  return console_.is_terminal() ? kOnTerminal : kInLog;
}

void ProgressDisplay::Update(const RunStatus& status) {
  const Clock::time_point now = Clock::now();
  // The count starts again if the run reloads its positions.
  const auto new_records = std::max<std::int64_t>(0, status.read.records - previous_.read.records);
  const std::int64_t rate = Rate(new_records, now - previous_time_);
  const std::string line = FormatProgress(status, rate, now);
  if (console_.is_terminal()) {
    console_.SetLiveLine(line);
  } else if (new_records != 0 || status.commits != previous_.commits) {
    console_.Log(LogLevel::kInfo, line, {{"progress", ProgressData(status, rate)}});
  }
  previous_ = status;
  previous_time_ = now;
}

}  // namespace weir::cli
