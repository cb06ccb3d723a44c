#include "weir/cli/monitoring/metrics.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <optional>

#include "weir/base/secrets.h"
#include "weir/base/text.h"

namespace weir::cli {
namespace {

using Value = std::optional<double>;

struct PipelineMetric {
  std::string_view name;
  std::string_view help;
  Value (*read)(const Reading&);
};

constexpr std::array<PipelineMetric, 12> kPipelineMetrics = {{
    {"weir_records_read_total", "Records read, bad ones and tombstones too.",
     [](const Reading& at) -> Value { return at.status.read.records; }},
    {"weir_records_committed_total", "Records that a commit has passed.",
     [](const Reading& at) -> Value { return at.status.committed.records; }},
    {"weir_rows_committed_total", "Rows committed to the target.",
     [](const Reading& at) -> Value { return at.status.committed.rows; }},
    {"weir_bad_records_total", "Bad records read.",
     [](const Reading& at) -> Value { return at.status.read.bad_records; }},
    {"weir_dead_letters_total", "Dead letters committed.",
     [](const Reading& at) -> Value { return at.status.committed.dead_letters; }},
    {"weir_tombstones_total", "Tombstones read.",
     [](const Reading& at) -> Value { return at.status.read.tombstones; }},
    {"weir_commits_total", "Commits to the target.",
     [](const Reading& at) -> Value { return at.status.commits; }},
    {"weir_last_commit_age_seconds", "Time since the last commit, or since the run began.",
     [](const Reading& at) -> Value { return at.commit_age_seconds; }},
    {"weir_last_commit_timestamp_seconds", "Unix time of this run's last commit.",
     [](const Reading& at) -> Value {
       return at.status.last_commit_millis.transform([](double millis) { return millis / 1000; });
     }},
    {"weir_unread_bytes", "Bytes of the input files that are not yet read.",
     [](const Reading& at) -> Value { return at.status.lag_bytes; }},
    {"weir_stalled", "1 while the run waits for an outside system.",
     [](const Reading& at) -> Value { return at.status.stall.empty() ? 0 : 1; }},
    {"weir_healthy", "0 while this pipeline makes /healthz fail.",
     [](const Reading& at) -> Value { return at.fault.empty() ? 1 : 0; }},
}};

struct SplitMetric {
  std::string_view name;
  std::string_view help;
  /// It is the distance from here to the end.
  std::int64_t SplitStatus::* offset;
};

constexpr std::array<SplitMetric, 2> kSplitMetrics = {{
    {"weir_lag_records", "Records of a partition or bucket that are not yet committed.",
     &SplitStatus::committed_offset},
    {"weir_unread_records", "Records of a partition or bucket that are not yet read.",
     &SplitStatus::read_offset},
}};

std::string Label(std::string_view name, std::string_view value) {
  const std::string masked = MaskSecrets(value);
  std::string escaped;
  for (const char c : IsUtf8(masked) ? masked : Printable(masked)) {
    if (c == '\\' || c == '"' || c == '\n') escaped += '\\';
    escaped += c == '\n' ? 'n' : c;
  }
  return fmt::format("{}=\"{}\"", name, escaped);
}

std::string Labels(const Reading& reading) {
  return Label("pipeline", reading.subject.pipeline) + "," +
         Label("output", reading.subject.output);
}

std::string Family(std::string_view name, std::string_view help, const std::string& samples) {
  if (samples.empty()) return "";
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n{3}", name, help,
                     name.ends_with("_total") ? "counter" : "gauge", samples);
}

std::string MemoryFamily() {
  constexpr std::string_view kName = "process_resident_memory_bytes";
  std::int64_t mapped_pages = 0;
  std::int64_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages)) return "";
  return Family(kName, "Memory that the process holds.",
                fmt::format("{} {}\n", kName, resident_pages * sysconf(_SC_PAGESIZE)));
}

}  // namespace

std::string FormatMetrics(std::span<const Reading> readings) {
  std::string text;
  for (const PipelineMetric& metric : kPipelineMetrics) {
    std::string samples;
    for (const Reading& reading : readings) {
      const Value value = metric.read(reading);
      if (value) samples += fmt::format("{}{{{}}} {}\n", metric.name, Labels(reading), *value);
    }
    text += Family(metric.name, metric.help, samples);
  }
  for (const SplitMetric& metric : kSplitMetrics) {
    std::string samples;
    for (const Reading& reading : readings) {
      const std::string labels = Labels(reading);
      for (const SplitStatus& split : reading.status.splits) {
        samples +=
            fmt::format("{}{{{},{},{}}} {}\n", metric.name, labels, Label("source", split.source),
                        Label("partition", split.split), split.end_offset - split.*metric.offset);
      }
    }
    text += Family(metric.name, metric.help, samples);
  }
  return text + MemoryFamily();
}

}  // namespace weir::cli
