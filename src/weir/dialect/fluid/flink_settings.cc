#include "weir/dialect/fluid/flink_settings.h"

#include <fmt/format.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/fluid/flink_deployment.h"
#include "weir/dialect/fluid/flink_secrets.h"
#include "weir/dialect/fluid/flink_values.h"
#include "weir/model/flink.h"

namespace weir::fluid {
namespace {

constexpr std::int64_t kLongestSeconds = std::chrono::seconds(std::chrono::days(3650)).count();
/// Flink keeps event time in milliseconds.
constexpr int kEventTimeDigits = 3;

void CheckBuild(SettingsReader& reader, const Node& build, const Node& flink) {
  if (build["outputs"].items().size() > 1) {
    reader.Refuse(build["outputs"], "on Flink, a build with several outputs",
                  "give each output its own build, and so its own job");
  }
  const bool is_deployed = flink["deployment"].exists();
  if (const Node& type = build["execution"]["trigger"]["type"]; type.text != "continuous") {
    reader.AddFault(is_deployed, type, is_deployed ? "not-supported" : "not-enforced",
                    fmt::format("on Flink, the trigger {} is not supported", Quoted(type.text)),
                    "a job runs until it is stopped; use type: continuous");
  }
  if (is_deployed) {
    static const Regex by_operator(R"(\Aoperator\z)");
    RequireMatching(reader, flink, "management", by_operator,
                    "a 'deployment' goes with management: operator");
  }
}

/// Without their types, for the metadata that is no time.
Schema SourceColumns(const SourceSpec& source) {
  Schema columns = source.fields;
  if (source.key) {
    for (const Field& field : source.key->fields) {
      columns.push_back({.name = source.key->prefix + field.name, .type = field.type});
    }
  }
  for (const MetadataColumn& column : source.metadata) {
    const bool is_time = column.kind == MetadataKind::kTimestamp;
    columns.push_back(
        {.name = column.name, .type = is_time ? Type::Timestamp(kEventTimeDigits, true) : Type()});
  }
  return columns;
}

std::optional<FlinkEventTime> ReadEventTime(SettingsReader& reader, const Node& node,
                                            const SourceSpec& source) {
  // What an interval of Flink's can hold.
  constexpr std::chrono::seconds kLongestDelay = std::chrono::days(999);
  CheckClosed(reader, node, {"column", "delaySeconds"});
  if (!node.is_object()) return std::nullopt;
  const std::string name = reader.Require(node, "column", true, "name a timestamp of the source");
  const bool has_delay =
      !reader.Require(node, "delaySeconds", true, "say how late a record may be").empty();
  const auto delay = has_delay
                         ? reader.Integer(node["delaySeconds"], true, 0, kLongestDelay.count())
                         : std::nullopt;
  if (name.empty()) return std::nullopt;
  const Schema columns = SourceColumns(source);
  const std::optional<int> index = FindField(columns, name);
  if (!index) {
    reader.AddError(node["column"], "bad-setting", "there is no source column " + Quoted(name),
                    SuggestChoice(name, FieldNames(columns)));
    return std::nullopt;
  }
  if (const Type& type = columns[static_cast<std::size_t>(*index)].type;
      type.kind != TypeKind::kTimestamp || type.precision > kEventTimeDigits) {
    reader.AddError(node["column"], "bad-setting",
                    Quoted(name) + " is no timestamp with at most 3 digits after the second",
                    "event time needs a column of timestamp(3) or timestamp_ltz(3)");
    return std::nullopt;
  }
  return FlinkEventTime{.column = name,
                        .delay = std::chrono::seconds(delay.value_or(0)),
                        .location = node["column"].location};
}

/// A value that `parameters.weir` beats is not needed, so it may stay unset.
void CheckUrl(SettingsReader& reader, const Node& node) {
  static const Regex url(R"((?i)\Ahttps?://[^/?#\s]++\S*+\z)");
  const auto parse = [](const std::string& text) {
    return url.Matches(text) ? std::optional(true) : std::nullopt;
  };
  reader.Parsed(node, false, parse, "give a URL that begins http:// or https://");
}

void CheckAddresses(SettingsReader& reader, const Node& flink, const SourceSpec& source) {
  const Node& registry = flink["source"]["schemaRegistryUrl"];
  CheckUrl(reader, registry);
  if (!source.registry) reader.WarnNoEffect(registry, "unless the value or the key is Avro");

  const Node& properties = flink["catalogProperties"];
  CheckClosed(reader, properties, {"s3.endpoint", "s3.path-style-access", "client.region"});
  CheckUrl(reader, properties["s3.endpoint"]);
  reader.Choice<bool>(properties["s3.path-style-access"], false,
                      {{"true", true}, {"false", false}});
}

void WarnOfMissingSecrets(SettingsReader& reader, const Node& deployment, const FlinkSpec& spec) {
  if (!deployment["secretRefs"].items().empty() || reader.has_errors()) return;
  std::vector<std::string> variables;
  for (const SecretVariables* secrets : {&spec.kafka_secrets, &spec.catalog_secrets}) {
    for (const auto& [property, variable] : *secrets) variables.push_back(variable);
  }
  if (variables.empty()) return;
  reader.AddWarning(
      deployment, "missing-setting",
      fmt::format("the job reads the variables {}, but has no 'secretRefs'", Listed(variables)),
      "name the Kubernetes secrets that have those keys");
}

}  // namespace

void ReadFlinkSettings(SettingsReader& reader, const Node& build, const Node& expose,
                       Pipeline& pipeline) {
  const Node& parameters = build["properties"]["parameters"];
  const Node& flink = parameters["flink"];
  CheckClosed(reader, flink,
              {"management", "source", "deployment", "catalogAuth", "catalogProperties",
               "maxSnapshotAgeSeconds"});
  CheckBuild(reader, build, flink);
  CheckAddresses(reader, flink, pipeline.source);

  FlinkSpec spec{.event_time = ReadEventTime(reader, flink["source"]["eventTime"], pipeline.source),
                 .location = flink.exists() ? flink.place() : build.place()};
  if (const auto age = reader.Integer(flink["maxSnapshotAgeSeconds"], true, 1, kLongestSeconds)) {
    spec.max_snapshot_age = std::chrono::seconds(*age);
  }
  ReadFlinkSecrets(reader, parameters, expose["binding"], spec);
  ReadFlinkDeployment(reader, parameters, pipeline, spec);
  WarnOfMissingSecrets(reader, flink["deployment"], spec);
  pipeline.flink = std::make_shared<const FlinkSpec>(std::move(spec));
}

}  // namespace weir::fluid
