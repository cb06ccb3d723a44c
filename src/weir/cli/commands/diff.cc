#include "weir/plan/diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/commands/diff_document.h"
#include "weir/cli/commands/diff_file.h"

namespace weir::cli {
namespace {

using diff::Change;
using diff::Outline;
using diff::Verdict;
using Changes = std::vector<Change>;

const char* NameOf(Verdict verdict) {
  return std::array{"compatible", "breaking", "new-table"}.at(std::to_underlying(verdict));
}

std::int64_t Count(const Changes& changes, Verdict verdict) {
  return std::ranges::count(changes, verdict,
                            [](const Change& change) { return change.ruling.verdict; });
}

/// Leaves only what `--build` names, which one of the files may lack.
Status KeepBuild(const std::string& build, DiffFile& before, DiffFile& after) {
  for (DiffFile* file : {&before, &after}) {
    std::erase_if(file->outlines, [&](const Outline& outline) {
      return !outline.plan || outline.plan->pipeline.build != build;
    });
  }
  if (!before.outlines.empty() || !after.outlines.empty()) return {};
  return Fail(ErrorKind::kUsage, "unknown-build",
              "neither file has a stream build " + Quoted(build));
}

/// For files whose columns only their source knows.
Changes CompareKeyByKey(const DiffFile& before, const DiffFile& after) {
  const auto keys_of = [](const DiffFile& file) {
    diff::Settings keys;
    AddWritten(file.root, "", diff::Breaking("without the source's fields, it may do anything"),
               keys);
    for (auto& [path, setting] : keys) {
      const bool concerns_run =
          path == "bad_data" || path == "dead_letter" || path == "commit_interval" ||
          path == "threads" || path == "memory_limit" ||
          (path.starts_with("env.") && path != "env.job.name" && path != "env.job.mode");
      if (concerns_run) setting.ruling = diff::Compatible("it concerns only how a run goes");
    }
    return keys;
  };
  Changes changes = diff::CompareSettings(keys_of(before), keys_of(after));
  const Node& name = after.is_seatunnel ? after.root["env"]["job.name"] : after.root["name"];
  for (Change& change : changes) {
    change.output = change.pipeline = name.exists() ? name.text : after.path;
  }
  return changes;
}

Changes CompareFiles(const DiffFile& before, const DiffFile& after) {
  if (before.lacks_columns || after.lacks_columns) return CompareKeyByKey(before, after);
  Changes changes = diff::Compare(before.outlines, after.outlines);
  for (Change& change : changes) {
    if (!change.is_setting) continue;
    change.location =
        FindSetting((change.location.file == after.path ? after : before).root, change);
  }
  return changes;
}

/// Masked first, since a secret that was escaped or cut would not be recognized.
std::string Shown(const std::string& text) {
  constexpr std::size_t kLongest = 200;
  return Printable(MaskSecrets(text), kLongest);
}

std::string FormatChange(const Change& change) {
  std::string values = Shown(change.after.value_or(change.before.value_or("")));
  if (change.kind != "added" && change.kind != "removed") {
    values = fmt::format("{} -> {}", Shown(change.before.value_or("none")),
                         Shown(change.after.value_or("none")));
  }
  std::string kind(change.kind);
  std::ranges::replace(kind, '-', ' ');
  return fmt::format("  {:<12}{} {}: {}\n{:14}{}\n{:14}{}\n", NameOf(change.ruling.verdict),
                     Shown(change.path), kind, values, "", change.ruling.reason, "",
                     Printable(MaskSecrets(ToString(change.location))));
}

std::string FormatChanges(const Changes& changes, bool is_complete) {
  if (changes.empty()) return is_complete ? "no changes\n" : "no changes in what was compared\n";
  std::string text;
  std::string last_heading;
  for (const Change& change : changes) {
    std::string heading = Shown(change.output);
    if (!change.pipeline.empty() && change.pipeline != change.output) {
      heading += fmt::format(" (pipeline {})", Shown(change.pipeline));
    }
    if (heading != last_heading) text += fmt::format("{}{}\n", text.empty() ? "" : "\n", heading);
    text += FormatChange(change);
    last_heading = std::move(heading);
  }
  return fmt::format("{}\n{}: {} compatible, {} breaking for readers, {} needing a new table\n",
                     text, Counted(std::ssize(changes), "change"),
                     Count(changes, Verdict::kCompatible), Count(changes, Verdict::kBreaking),
                     Count(changes, Verdict::kNewTable));
}

Json ToJson(const Change& change) {
  return Json::Object({{"verdict", NameOf(change.ruling.verdict)},
                       {"output", change.output},
                       {"pipeline", Json::StringOrNull(change.pipeline)},
                       {"path", change.path},
                       {"kind", std::string(change.kind)},
                       {"old", change.before},
                       {"new", change.after},
                       {"reason", std::string(change.ruling.reason)},
                       {"location", ToString(change.location)}});
}

Json ToJson(const Changes& changes, bool is_complete) {
  std::vector<Json> listed;
  Verdict worst = Verdict::kCompatible;
  for (const Change& change : changes) {
    listed.push_back(ToJson(change));
    worst = std::max(worst, change.ruling.verdict);
  }
  Json::Members counts;
  for (const Verdict verdict : {Verdict::kCompatible, Verdict::kBreaking, Verdict::kNewTable}) {
    counts.emplace_back(NameOf(verdict), Count(changes, verdict));
  }
  return Json::Object({{"verdict", changes.empty() ? "unchanged" : NameOf(worst)},
                       {"complete", is_complete},
                       {"counts", Json::Object(counts)},
                       {"changes", Json::Array(listed)}});
}

}  // namespace

Status Diff(const Invocation& invocation, Report& report) {
  const Overrides& overrides = invocation.overrides;
  const std::string& new_path = invocation.files[1];
  WEIR_ASSIGN(DiffFile before, ReadDiffFile(invocation.files[0], new_path, overrides));
  WEIR_ASSIGN(DiffFile after, ReadDiffFile(new_path, new_path, overrides));
  Diagnostics findings = before.findings;
  for (const Diagnostic& finding : after.findings.all()) findings.Add(finding);
  report.Add(findings);
  if (findings.has_errors()) return {};
  if (!overrides.variables.empty() && !before.is_seatunnel && !after.is_seatunnel) {
    return Fail(ErrorKind::kUsage, "usage", "neither file is a SeaTunnel job, which -i is for",
                "use --set, or export the variable and write ${NAME}");
  }
  if (overrides.build) WEIR_TRY(KeepBuild(*overrides.build, before, after));

  const Changes changes = CompareFiles(before, after);
  const bool is_complete = findings.all().empty();
  report.Print(FormatChanges(changes, is_complete));
  report.SetData(ToJson(changes, is_complete));
  if (const std::int64_t count = Count(changes, Verdict::kNewTable); count > 0) {
    return Fail(ErrorKind::kInvalid, "needs-new-table",
                fmt::format("the target cannot take {} in place", Counted(count, "change")),
                "write to a new target, and move the readers there");
  }
  if (const std::int64_t count = Count(changes, Verdict::kBreaking); count > 0) {
    return Fail(ErrorKind::kInvalid, "breaking-change",
                fmt::format("{} may break readers", Counted(count, "change")),
                "agree on it with them first, or add a column in the place of changing one");
  }
  return {};
}

}  // namespace weir::cli
