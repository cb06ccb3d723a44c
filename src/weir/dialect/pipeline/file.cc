#include "weir/dialect/pipeline/file.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <utility>

#include "weir/dialect/addresses.h"
#include "weir/dialect/fluid/mapping.h"
#include "weir/dialect/fluid/schema_check.h"
#include "weir/dialect/pipeline/fluss.h"
#include "weir/dialect/pipeline/options.h"
#include "weir/dialect/pipeline/sink.h"
#include "weir/dialect/pipeline/source.h"
#include "weir/dialect/run_settings.h"
#include "weir/dialect/source_paths.h"
#include "weir/model/format_traits.h"

namespace weir::pipeline_file {
namespace {

void CheckOutline(SettingsReader& reader, const Node& root) {
  reader.CheckKeys(root, {"weir", "name", "source", "mapping", "sink", "bad_data", "dead_letter",
                          "commit_interval", "threads", "memory_limit"});
  for (const std::string_view key : {"source", "sink"}) {
    reader.RequireObject(root[key]);
    if (root[key].exists() || !reader.IsIntact(root, {key})) continue;
    reader.Blame(root, {.code = "missing-setting",
                        .message = fmt::format("the file needs '{}'", key),
                        .location = root.place()});
  }
}

RunSettings ReadSettings(SettingsReader& reader, const Node& root, const SourceSection& source,
                         const SinkSection& sink) {
  const RunSettings defaults{
      .bad_data = source.bad_data.value_or(BadData::kFail),
      .commit_interval = DefaultCommitInterval(sink.spec.value_or(SinkSpec()), reader.overrides(),
                                               kShortIntervalOfPipelineFile)};
  if (source.bad_data == BadData::kFail && !root["bad_data"].exists()) {
    RefuseFailWithDeadLetter(reader, root, Option(*source.schema, "bad_data"));
  }
  return ReadRunSettings(reader, root, defaults);
}

bool IsLocalFile(const SourceSpec& source) {
  const auto* file = std::get_if<FileSourceSpec>(&source.connector);
  return file != nullptr && !IsOnS3(file->path);
}

/// Gives the source its fields, unless they are listed or cannot be had. Returns what it said.
Result<std::optional<SourceShape>> AskSource(SettingsReader& reader, const Node& root,
                                             const FieldInference& infer, SourceSection& source) {
  const Node& fluss = root["source"]["fluss"];
  const Node& node = fluss.exists() ? fluss["table"] : Option(*source.schema, "inferred");
  const bool has_schema = HasOwnSchema(source.spec.format);
  const auto warn_unchecked = [&](std::string_view reason) {
    reader.AddWarning(node, "not-checked", fmt::format("the mapping was not checked: {}", reason),
                      "`weir plan` infers the fields, and checks it");
  };
  if (reader.is_offline() && !has_schema && !IsLocalFile(source.spec)) {
    warn_unchecked("the source's fields are inferred from a server");
    return std::nullopt;
  }
  SourceSpec asked = source.spec;
  if (reader.is_offline()) asked.registry.reset();
  Result<SourceShape> shape = infer(asked);
  if (shape) {
    SetLocations(shape->fields, node.key_location);
    if (source.inferred)
      source.spec.fields = SelectColumns(reader, fluss["columns"], shape->fields);
    return *std::move(shape);
  }
  if (reader.is_offline() && !has_schema && shape.error().code != "cannot-infer") {
    // As with listed fields, the input need not be there yet.
    warn_unchecked(shape.error().message);
  } else if (shape.error().kind == ErrorKind::kInvalid) {
    reader.AddError(node, shape.error().code, shape.error().message, shape.error().hint);
  } else if (!reader.has_errors()) {
    // The file's own faults would be lost with a failure, and come first.
    return std::unexpected(std::move(shape).error());
  }
  return std::nullopt;
}

}  // namespace

bool IsPipelineFile(const Node& root) { return root["weir"].exists(); }

Result<Job> Translate(SettingsReader& reader, const Node& root, const FieldInference& infer) {
  if (const Node& version = root["weir"]; version.text != "1") {
    reader.Refuse(version, "a pipeline file whose version is " + Describe(version),
                  "write weir: 1");
    return Job();
  }
  if (reader.overrides().build) {
    return Fail(ErrorKind::kUsage, "unknown-build", "a pipeline file has no builds",
                "remove --build");
  }
  CheckOutline(reader, root);
  const std::string name =
      reader.Require(root, "name", true, "the target stores its positions under this name");
  SourceSection source = ReadSource(reader, root);
  const bool source_is_sound = !reader.has_errors();
  fluid::CheckAgainstDefinition(reader, std::array{&root, &root["mapping"]}, {"recordMapping"});
  std::optional<Mapping> mapping = fluid::ReadMapping(reader, root);
  SinkSection sink = ReadSink(reader, root, name);
  const RunSettings settings = ReadSettings(reader, root, source, sink);

  if (!source.uses_registry) source.spec.registry.reset();
  if (!source.uses_registry && !sink.uses_source_registry) {
    reader.WarnNoEffect(root["source"]["registry"], "where no format asks a registry");
  }
  std::optional<SourceShape> shape;
  if ((source.inferred || source.asks_for_key) && source_is_sound) {
    WEIR_ASSIGN(shape, AskSource(reader, root, infer, source));
  }
  const bool is_checkable = !source.spec.fields.empty() && mapping;
  if (is_checkable) ApplySourcePaths(reader, root["source"], *mapping, source.spec);
  if (is_checkable && shape && source.asks_for_key) {
    AdoptTableKey(reader, Option(*source.schema, "primary_keys"), *shape, source.spec);
  }
  if (!sink.spec) return Job();

  Pipeline pipeline{.id = name,
                    .source = std::move(source.spec),
                    .mapping = std::move(mapping).value_or(Mapping()),
                    .sink = *std::move(sink.spec),
                    .settings = settings};
  WEIR_TRY(CompletePipeline(reader, root, pipeline));
  return is_checkable ? Job{std::move(pipeline)} : Job();
}

}  // namespace weir::pipeline_file
