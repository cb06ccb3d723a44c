#include "weir/cli/commands/diff_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <utility>
#include <variant>

#include "weir/cli/commands/diff_document.h"
#include "weir/connector/infer.h"
#include "weir/dialect/fluid/columns.h"
#include "weir/dialect/fluid/contract.h"
#include "weir/dialect/fluid/schema_errors.h"
#include "weir/dialect/load_text.h"
#include "weir/dialect/seatunnel/file.h"
#include "weir/dialect/seatunnel/placeholders.h"
#include "weir/document/hocon/parse.h"
#include "weir/document/load.h"
#include "weir/document/placeholders.h"
#include "weir/document/text_file.h"
#include "weir/plan/check.h"

namespace weir::cli {
namespace {

using diff::Outline;

/// A job's document. A variable with no value gets its own name for one, in `overrides`, since a
/// comparison needs no secret.
Result<Node> ReadJobDocument(const std::string& text, const std::string& path,
                             Overrides& overrides) {
  hocon::Scope scope;
  WEIR_ASSIGN(scope.variables, ParseVariables(overrides.variables));
  for (const std::string_view name : seatunnel::kPlaceholders) scope.reserved.emplace(name);
  WEIR_ASSIGN(hocon::Document document, hocon::Parse(text, path, scope));
  if (document.unset.empty()) return std::move(document.root);
  ReplaceMentions(text, [&](const Mention& mention) -> std::optional<std::string> {
    const auto is_about = [&](const Diagnostic& unset) {
      return unset.message.contains(Quoted(mention.name));
    };
    const std::string stand_in = fmt::format("${{{}}}", mention.name);
    if (std::ranges::any_of(document.unset, is_about) &&
        scope.variables.emplace(mention.name, stand_in).second) {
      overrides.variables.push_back(fmt::format("{}={}", mention.name, stand_in));
    }
    return std::nullopt;
  });
  WEIR_ASSIGN(document, hocon::Parse(text, path, scope));
  return std::move(document.root);
}

Result<Node> ReadRoot(const std::string& text, const DiffFile& file, Overrides& overrides) {
  WEIR_ASSIGN(const auto assignments, Assignment::ParseAll(overrides.assignments));
  if (!file.is_seatunnel) return ReadDocument(text, file.path, assignments);
  WEIR_ASSIGN(Node root, ReadJobDocument(text, file.path, overrides));
  for (const Assignment& assignment : assignments) WEIR_TRY(assignment.ApplyToJob(root));
  return root;
}

/// What a schema's file holds counts, and not where it is.
void InlineSchema(Format& format) {
  auto* protobuf = std::get_if<ProtobufFormat>(&format);
  if (protobuf == nullptr || protobuf->schema_path.empty()) return;
  const std::string path = std::exchange(protobuf->schema_path, {});
  std::ifstream stream(path, std::ios::binary);
  (path.ends_with(".proto") ? protobuf->schema_text : protobuf->descriptor_set)
      .assign(std::istreambuf_iterator<char>(stream), {});
}

void AddPlan(Plan plan, const std::string& named_as, DiffFile& file) {
  Pipeline& pipeline = plan.pipeline;
  InlineSchema(pipeline.source.format);
  InlineSchema(pipeline.sink.format);
  if (file.is_seatunnel && !file.root["env"]["job.name"].exists()) {
    const auto name = [](const std::string& path) {
      return std::filesystem::path(path).filename().string();
    };
    if (pipeline.id.starts_with(name(file.path))) {
      pipeline.id.replace(0, name(file.path).size(), name(named_as));
    }
  }
  Outline& outline =
      file.outlines.emplace_back(diff::OutlineOf(std::move(plan), [&](const std::string& path) {
        return PathAsWritten(file.root, file.path, path);
      }));
  for (auto& [path, setting] : outline.settings)
    setting.value = WithPlainPlaceholders(setting.value);
}

void AddWrittenKeys(const Node& expose, Outline& outline) {
  constexpr auto kElsewhere = diff::NewTable("it is another target, which readers must move to");
  constexpr auto kRemark = diff::Compatible("no column and no row changes with it");
  const auto add = [](const Node& node, const std::string& section, diff::Ruling ruling,
                      diff::Settings& settings) {
    AddWritten(node, fmt::format("{}.{}", section, node.key), ruling, settings);
  };
  outline.is_expose = true;
  for (const Node& member : expose.members()) {
    if (member.key == "exposeId" || member.key == "binding" || member.key == "contract") continue;
    add(member, "expose", kRemark, outline.remarks);
  }
  for (const Node& member : expose["contract"].members()) {
    if (member.key != "schema") add(member, "expose.contract", kRemark, outline.remarks);
  }
  const Node& binding = expose["binding"];
  AddWritten(binding, "binding", kRemark, outline.written);
  for (const std::string_view key : {"platform", "format", "serialization", "location"}) {
    add(binding[key], "binding", kElsewhere, outline.written);
  }
  for (const auto& [section, key] :
       {std::pair("location", "partitionBy"), std::pair("icebergConfig", "partitionSpec")}) {
    add(binding[section][key], fmt::format("binding.{}", section),
        binding["format"].text == "iceberg"
            ? diff::Compatible("Iceberg keeps the old partition spec for the old files")
            : diff::NewTable("the rows so far are laid out in other partitions"),
        outline.written);
  }
}

/// Adds the exposes that no plan writes, and to each of the others what the model leaves out.
void AddExposes(DiffFile& file, Diagnostics& found) {
  const Overrides none;
  SettingsReader reader(none, Needs(), found);
  for (const Node& expose : file.root["exposes"].items()) {
    const std::string& name = expose["exposeId"].text;
    const auto is_it = [&](const Outline& outline) { return outline.sink.name == name; };
    if (std::ranges::none_of(file.outlines, is_it)) {
      const Node& columns = expose["contract"]["schema"];
      SinkSpec& sink = file.outlines.emplace_back().sink;
      sink.name = name;
      sink.fields = fluid::ReadColumns(reader, columns).value_or(Schema());
      sink.primary_key = fluid::ReadPrimaryKey(columns);
      sink.location = expose.place();
      file.findings.AddWarning(
          "not-compared", expose["exposeId"].location,
          fmt::format("no stream that weir can run writes {}, so how its rows are made is not "
                      "compared",
                      Quoted(name)),
          "its columns, key and binding are compared, by the rules for a table");
    }
    for (Outline& outline : file.outlines) {
      if (is_it(outline)) AddWrittenKeys(expose, outline);
    }
  }
}

bool HasStream(const Node& contract) {
  const auto has = [](const Node& build) { return build["properties"]["stream"].exists(); };
  return has(contract["build"]) || std::ranges::any_of(contract["builds"].items(), has);
}

/// What a `$ref` stands for is not read, so a change in it would go unseen.
bool HasInclude(const Node& node) {
  const Node& target = node["$ref"];
  return (target.is_string() && !target.text.starts_with('#')) ||
         std::ranges::any_of(node.children, HasInclude);
}

/// Whether a setting that an unset variable left as it was written is among those compared.
bool IsComparedAsWritten(const DiffFile& file, const Location& location) {
  diff::Settings written;
  AddWritten(file.root, "", {}, written);
  const auto node =
      std::ranges::find(written, location, [](const auto& entry) { return entry.second.location; });
  if (node == written.end() || !HasPlaceholder(node->second.value)) return true;
  return std::ranges::any_of(file.outlines, [&](const Outline& outline) {
    return std::ranges::any_of(outline.settings, [&](const auto& entry) {
      return node->second.value.contains(entry.second.value)
                 ? HasPlaceholder(entry.second.value)
                 : entry.second.value.contains(node->second.value);
    });
  });
}

/// Keeps the errors, and of the warnings those that hide a change. `weir validate` has the rest.
void KeepFindings(const Diagnostics& found, DiffFile& file) {
  for (Diagnostic finding : found.all()) {
    if (finding.severity == Severity::kError) {
      if (finding.code == "unreadable-file" && finding.location.line != 0) {
        finding.hint =
            "each version needs its own copy of the files that it names; "
            "`git worktree add` gives an old one with them";
      }
    } else if (finding.code == "not-checked") {
      file.lacks_columns = true;
      finding.message += "; so the files are compared key by key";
      finding.hint = "list the source's fields to have each change judged";
      finding.code = "not-compared";
    } else if (finding.code == "unset-variable" && !IsComparedAsWritten(file, finding.location)) {
      finding.message += ", so it is not compared";
      finding.code = "not-compared";
    } else if (finding.code != "not-supported") {
      continue;
    }
    file.findings.Add(std::move(finding));
  }
}

}  // namespace

Result<DiffFile> ReadDiffFile(const std::string& path, const std::string& named_as,
                              Overrides overrides) {
  const Result<std::string> text = ReadTextFile(path);
  DiffFile file{.path = path, .is_seatunnel = text && seatunnel::IsJob(*text, path)};
  overrides.build.reset();
  if (!file.is_seatunnel) overrides.variables.clear();
  // The loader meets any fault of this again, and reports it.
  if (text) file.root = ReadRoot(*text, file, overrides).value_or(Node());

  Diagnostics found;
  WEIR_ASSIGN(const Job job, LoadJobText(text, path, overrides, Needs(), InferSourceFields, found));
  for (const Pipeline& pipeline : job) {
    if (auto plan = CheckPipeline(pipeline, found)) AddPlan(*std::move(plan), named_as, file);
  }
  const bool is_contract = !file.is_seatunnel && fluid::IsContract(file.root);
  const auto is_beyond_weir = [](const Diagnostic& finding) {
    return finding.severity != Severity::kError || finding.code == "not-supported" ||
           (finding.code == "missing-setting" && finding.message.contains("needs columns"));
  };
  // A contract that weir could not run still has exposes.
  if (is_contract && !HasStream(file.root) && found.has_errors() &&
      std::ranges::all_of(found.all(), is_beyond_weir) && !HasInclude(file.root) &&
      !fluid::IsUnknownVersion(file.root["fluidVersion"])) {
    found = Diagnostics();
    file.outlines.clear();
  }
  if (is_contract && !found.has_errors()) AddExposes(file, found);
  KeepFindings(found, file);
  if (file.outlines.empty() && !file.lacks_columns && !file.findings.has_errors()) {
    file.findings.AddError("no-pipeline", {.file = path},
                           "the file describes no output to compare");
  }
  return file;
}

}  // namespace weir::cli
