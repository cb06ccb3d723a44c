#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/cli/commands.h"
#include "weir/cli/job.h"
#include "weir/cli/presentation/table.h"
#include "weir/connector/fluss/sink_key.h"
#include "weir/connector/open.h"
#include "weir/model/format_traits.h"
#include "weir/plan/type_rules.h"

namespace weir::cli {
namespace {

/// An output column, or a field of a struct that is built.
struct Lineage {
  std::string name;
  const Field* field = nullptr;
  /// One of these is set, unless a query makes the rows.
  const ReadOutput* read = nullptr;
  const BuiltOutput* built = nullptr;
  /// The query's column list lacks it.
  bool is_left_out = false;
};

void Flatten(const std::vector<Output>& outputs, const std::string& prefix,
             std::vector<Lineage>& lines) {
  for (const Output& output : outputs) {
    const std::string name = prefix + output.field.name;
    const auto* built = std::get_if<BuiltOutput>(&output.origin);
    lines.push_back({name, &output.field, std::get_if<ReadOutput>(&output.origin), built});
    if (built != nullptr) Flatten(built->fields, name + ".", lines);
  }
}

std::vector<Lineage> LineageOf(const Plan& plan) {
  std::vector<Lineage> lines;
  Flatten(plan.outputs, "", lines);
  if (!plan.pipeline.query) return lines;
  const std::vector<std::string>& listed = plan.pipeline.query->columns;
  for (const Field& field : plan.pipeline.sink.fields) {
    lines.push_back({.name = field.name,
                     .field = &field,
                     .is_left_out = !listed.empty() && !std::ranges::contains(listed, field.name)});
  }
  return lines;
}

bool IsWidened(const ReadOutput& read, const Field& output) {
  return Widens(read.cast.value_or(read.source.type), output.type);
}

std::vector<std::string> ToCells(const Lineage& line) {
  const char* nulls = line.field->required ? "required" : "nullable";
  if (line.read == nullptr && line.built == nullptr) {
    return {line.name, ToString(line.field->type), nulls,
            line.is_left_out ? "(always null)" : "(the query)", ""};
  }
  if (line.read == nullptr) {
    const auto& null_with = line.built->null_with;
    return {line.name, "struct", nulls, "(its fields)",
            null_with ? "null with " + null_with->text : "never null"};
  }
  std::string conversion;
  if (line.read->cast) conversion += ", cast to " + ToString(*line.read->cast);
  if (IsWidened(*line.read, *line.field)) conversion += ", widened";
  if (!conversion.empty()) conversion = ToString(line.read->source.type) + conversion;
  return {line.name, ToString(line.field->type), nulls, line.read->from.text, conversion};
}

Json ToJson(const Lineage& line) {
  Json::Members members = {{"name", line.name},
                           {"type", ToString(line.field->type)},
                           {"required", line.field->required}};
  if (const ReadOutput* read = line.read) {
    members.emplace_back("from", read->from.text);
    members.emplace_back("source_type", ToString(read->source.type));
    members.emplace_back("source_required", read->source.required);
    members.emplace_back("cast", read->cast ? Json(ToString(*read->cast)) : Json());
    members.emplace_back("widened", IsWidened(*read, *line.field));
  } else if (line.built != nullptr) {
    const auto& null_with = line.built->null_with;
    members.emplace_back("null_with", null_with ? Json(null_with->text) : Json());
  }
  return Json::Object(members);
}

std::string DescribeSource(const SourceSpec& source) {
  if (const auto* file = std::get_if<FileSourceSpec>(&source.connector)) {
    return file->path == "-" ? "standard input" : file->path;
  }
  if (const auto* fake = std::get_if<FakeSourceSpec>(&source.connector)) {
    return fake->rows.empty() ? "rows that are made up" : "the rows that the file lists";
  }
  if (const auto* fluss = std::get_if<FlussSourceSpec>(&source.connector)) {
    return fmt::format("Fluss table {}.{} at {}, from {} if nothing is stored", fluss->database,
                       fluss->table, fluss->client.bootstrap_servers, ToString(source.start));
  }
  const auto& kafka = std::get<KafkaSourceSpec>(source.connector);
  return fmt::format("Kafka topic {}{}{}, from {} if nothing is stored", kafka.topic,
                     kafka.bootstrap_servers.empty() ? "" : " at ", kafka.bootstrap_servers,
                     ToString(source.start));
}

std::string DescribeKey(const SinkSpec& sink) {
  const auto* kafka = std::get_if<KafkaSinkSpec>(&sink.connector);
  if (kafka == nullptr || !kafka->key) return fmt::to_string(fmt::join(sink.primary_key, ", "));
  return fmt::format("{} as {}", fmt::join(kafka->key->columns, ", "),
                     DescribeFormat(kafka->key->format));
}

std::string DescribeDeadLetters(const Pipeline& pipeline) {
  if (!pipeline.dead_letter) return {};
  const auto& connector = pipeline.dead_letter->connector;
  if (const auto* kafka = std::get_if<KafkaSinkSpec>(&connector)) {
    return fmt::format("Kafka topic {} at {}", kafka->topic, kafka->bootstrap_servers);
  }
  if (const auto* table = std::get_if<IcebergSinkSpec>(&connector)) {
    return fmt::format("Iceberg table {}.{}", table->database, table->table);
  }
  return std::get<FileSinkSpec>(connector).path;
}

std::string DescribeBadData(const Pipeline& pipeline) {
  if (pipeline.dead_letter) return "dead letters to " + DescribeDeadLetters(pipeline);
  return pipeline.settings.bad_data == BadData::kFail ? "fail" : "drop";
}

std::string DescribeFormatOf(const SourceSpec& source) {
  if (std::holds_alternative<FlussSourceSpec>(source.connector) ||
      std::holds_alternative<FakeSourceSpec>(source.connector)) {
    return source.yields_changes ? "a changelog" : "rows";
  }
  return DescribeFormat(source.format, source.envelope);
}

std::string DescribeFormatOf(const SinkSpec& sink) {
  if (std::holds_alternative<FlussSinkSpec>(sink.connector)) return "rows, by position";
  const auto* console = std::get_if<ConsoleSinkSpec>(&sink.connector);
  if (console == nullptr || !console->row_log) return DescribeFormat(sink.format, sink.envelope);
  return console->row_log->prints ? "SeaTunnel's log lines" : "nothing";
}

/// The columns that are asked of the server; none if the source sends whole records.
std::vector<std::string> FetchedColumns(const SourceSpec& source) {
  std::vector<std::string> names;
  if (!std::holds_alternative<FlussSourceSpec>(source.connector)) return names;
  for (const Field& field : source.fields) names.push_back(field.source_name.value_or(field.name));
  return names;
}

std::string DescribeExplode(const Mapping& mapping) {
  if (!mapping.explode) return {};
  return fmt::format("{} as {}", mapping.explode->path.text, mapping.explode->alias.text);
}

std::vector<std::string> DescribeChanges(const Pipeline& pipeline,
                                         const Result<TargetOutlook>& outlook) {
  if (!outlook) {
    const bool unreachable = outlook.error().kind == ErrorKind::kUnavailable;
    return {unreachable ? "unknown: the target cannot be reached" : "none: a run would fail"};
  }
  if (!outlook->changes.empty()) return outlook->changes;
  if (pipeline.source.is_changelog()) return {"none: it is ready for the changelog"};
  const auto& connector = pipeline.sink.connector;
  if (std::holds_alternative<IcebergSinkSpec>(connector) && !pipeline.sink.primary_key.empty()) {
    return {"none: rows are upserted by their key"};
  }
  // Whether a Fluss table appends depends on its key.
  const bool appends = !std::holds_alternative<FlussSinkSpec>(connector);
  return {appends ? "none: rows are appended" : "none: it is ready for the rows"};
}

/// What only an Iceberg table has. Of a table that cannot be inspected, only `deletes` is known.
struct TableTraits {
  std::optional<std::vector<std::string>> partitions;
  /// Empty if there is no key.
  std::string deletes;
  std::optional<bool> has_upkeep;
};

TableTraits TraitsOf(const SinkSpec& sink, const Result<TargetOutlook>& outlook) {
  TableTraits traits;
  const auto* table = std::get_if<IcebergSinkSpec>(&sink.connector);
  if (table == nullptr) return traits;
  if (!sink.primary_key.empty()) {
    traits.deletes = table->deletes == DeleteMode::kPosition ? "position" : "equality";
  }
  if (!outlook) return traits;
  traits.partitions = outlook->partitions;
  traits.has_upkeep = outlook->has_upkeep;
  return traits;
}

/// `output` is empty if the plan is the only one.
std::string FormatPlan(const Plan& plan, const std::string& output, const Sink& sink,
                       const Result<TargetOutlook>& outlook, const std::vector<Lineage>& lines) {
  const Pipeline& pipeline = plan.pipeline;
  std::string text;
  const auto add = [&](std::string_view label, std::string_view value) {
    if (!value.empty()) text += fmt::format("{:<11}{}\n", label, Printable(value));
  };
  add("pipeline", pipeline.id);
  add("output", output);
  add("source", DescribeSource(pipeline.source));
  add("reads", DescribeFormatOf(pipeline.source));
  add("fetches", fmt::to_string(fmt::join(FetchedColumns(pipeline.source), ", ")));
  add("explode", DescribeExplode(pipeline.mapping));
  add("target", sink.Describe());
  add("writes", DescribeFormatOf(pipeline.sink));
  add("key", DescribeKey(pipeline.sink));
  const TableTraits traits = TraitsOf(pipeline.sink, outlook);
  add("deletes", traits.deletes);
  if (const auto& terms = traits.partitions) {
    add("partitions", terms->empty() ? "none" : fmt::to_string(fmt::join(*terms, ", ")));
  }
  if (traits.has_upkeep) add("upkeep", *traits.has_upkeep ? "on" : "off");
  std::string_view label = "changes";
  for (const std::string& change : DescribeChanges(pipeline, outlook)) {
    add(std::exchange(label, ""), change);
  }
  if (pipeline.query) {
    add("engine", "only Flink, since the SQL has " + pipeline.query->beyond_mapping);
    label = "query";
    for (const std::string_view line : Split(pipeline.query->text, '\n')) {
      add(std::exchange(label, ""), line);
    }
  } else {
    add("bad data", DescribeBadData(pipeline));
    add("commits", sink.replaces_whole()
                       ? "once, at the end of the input"
                       : "every " + FormatDuration(pipeline.settings.commit_interval));
    add("guarantee", sink.Guarantee());
  }

  Table table({{"column"}, {"type"}, {"nulls"}, {"from"}, {"conversion"}});
  for (const Lineage& line : lines) table.AddRow(ToCells(line));
  return text + "\n" + table.Render();
}

Json ToJson(const Plan& plan, const std::string& output, const Sink& sink,
            const Result<TargetOutlook>& outlook, const std::vector<Lineage>& lines) {
  std::vector<Json> columns;
  columns.reserve(lines.size());
  for (const Lineage& line : lines) columns.push_back(ToJson(line));
  const std::vector<std::string> fetched = FetchedColumns(plan.pipeline.source);
  const TableTraits traits = TraitsOf(plan.pipeline.sink, outlook);
  return Json::Object(
      {{"id", plan.pipeline.id},
       {"output", output},
       {"build", Json::StringOrNull(plan.pipeline.build)},
       {"source", DescribeSource(plan.pipeline.source)},
       {"source_format", DescribeFormatOf(plan.pipeline.source)},
       {"changelog", plan.pipeline.source.is_changelog()},
       {"fetched_columns", fetched.empty() ? Json() : Json::Strings(fetched)},
       {"explode", plan.explode ? Json(plan.explode->text) : Json()},
       {"target", sink.Describe()},
       {"target_format", DescribeFormatOf(plan.pipeline.sink)},
       {"key", Json::StringOrNull(DescribeKey(plan.pipeline.sink))},
       {"deletes", Json::StringOrNull(traits.deletes)},
       {"partitions", traits.partitions ? Json::Strings(*traits.partitions) : Json()},
       {"upkeep", traits.has_upkeep},
       {"dead_letter", Json::StringOrNull(DescribeDeadLetters(plan.pipeline))},
       {"target_exists", outlook ? Json(outlook->exists) : Json()},
       {"changes", outlook ? Json::Strings(outlook->changes) : Json()},
       {"guarantee", plan.pipeline.query ? Json() : Json(sink.Guarantee())},
       {"query", plan.pipeline.query ? Json(plan.pipeline.query->text) : Json()},
       {"columns", Json::Array(columns)}});
}

}  // namespace

Status Explain(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::vector<Plan> plans, LoadPlans(invocation, {.target = true}, report));
  std::vector<Json> pipelines;
  return ForEachPlan(plans, [&](const Plan& plan) -> Status {
    WEIR_ASSIGN(const std::unique_ptr<Sink> sink, MakeSink(plan.pipeline));
    const Result<TargetOutlook> outlook = sink->Inspect();
    if (Diagnostics warnings; outlook && WithFlussKey(plan, warnings)) report.Add(warnings);
    const std::vector<Lineage> lines = LineageOf(plan);

    const std::string output = NameAmong(plans, plan);
    report.Print((pipelines.empty() ? "" : "\n") +
                 FormatPlan(plan, plans.size() > 1 ? output : "", *sink, outlook, lines));
    pipelines.push_back(ToJson(plan, output, *sink, outlook, lines));
    report.SetData(Json::Object({{"pipelines", Json::Array(pipelines)}}));
    if (!outlook) {
      Error error = outlook.error();
      if (error.kind == ErrorKind::kUnavailable) error.severity = Severity::kWarning;
      report.Fail(plans.size() > 1 ? InPipelines({output}, error) : error);
    }
    return {};
  });
}

}  // namespace weir::cli
